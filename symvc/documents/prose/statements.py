"""The grammar of statements.

statement  = quantifier statement | atom {"or" atom} | atom [quantifier | "if" statement]
atom       = relation | subject verb-phrase | "there are" items | noun-phrase copula item | remark
quantifier = "for all" items
"""

from collections.abc import Iterator
from dataclasses import replace

from symvc.documents.formulas.relations import get_subjects, is_range
from symvc.documents.prose.phrases import MAX_OPAQUE_NOUN_WORDS, Parses, PhraseGrammar, attach_predicate, rule
from symvc.documents.prose.syntax import Conjunction, Description, Disjunction, Guarded, Property, Remark, Statement
from symvc.syntax.surface import Node, is_statement


def iterate_descriptions(statement: Statement) -> Iterator[Description]:
    match statement:
        case Description():
            yield statement
        case Conjunction(parts) | Disjunction(parts):
            for part in parts:
                yield from iterate_descriptions(part)
        case Guarded(body):
            yield from iterate_descriptions(body)


def get_subject_terms(statement: Statement) -> list[Node]:
    """Return the formulas that `statement` describes."""
    words = (word for description in iterate_descriptions(statement) for word in description.subjects)
    return [word.value for word in words if word.value is not None]


class StatementGrammar(PhraseGrammar):
    @rule
    def parse_items(self, start: int) -> Parses[Statement]:
        firsts: list[tuple[Statement, int]] = [*self.parse_item(start)]
        for count, _ in self.parse_count(start)[:1]:  # "n independent draws X_1, ..., X_n"
            firsts += [(Conjunction((count, item)), end) for item, end in self.parse_item(start + 1)]
        yield from firsts
        for first, middle in firsts:
            for index in self.skip_separator(middle):
                is_comma = index == middle + 1 and self.chart.get_text(middle) == ","
                for others, end in self.parse_items(index):
                    if not is_comma or _is_new_item(others, first):
                        yield Conjunction((first, others)), end

    @rule
    def parse_atom(self, start: int) -> Parses[Statement]:
        chart = self.chart
        for match in chart.get_matches("remarks", start):
            yield Remark(match.meaning, match.arguments), match.end
        if (formula := self.get_formula(start)) and formula.is_relation:
            for end in self.skip_optional(start + 1, "surely"):
                yield Description((formula,)), end
        for subject, middle in self.parse_subject(start):
            # In "x > 0 and y is even", the verb has one subject.
            is_singular = chart.get_text(middle) in ("is", "has", "denotes", "lies", "takes", "satisfies")
            for predicate, end in self.parse_verb_phrase(middle):
                is_singular_noun = chart.get_text(middle + 1) in ("a", "an", "the") and not predicate.is_plural
                if len(subject.subjects) == 1 or not (is_singular or is_singular_noun):
                    yield attach_predicate(subject, predicate), end
        yield from self._parse_coordinated_subjects(start)
        for index in chart.skip_words(start, "exists"):
            for items, end in self.parse_items(index):
                if all(description.modifiers for description in iterate_descriptions(items)):
                    yield items, end
        for phrase, middle in self.parse_noun_phrase(start):
            for index in chart.skip_words(middle, "copula"):
                for item, end in self.parse_item(index):
                    if all(word.value is not None and get_subjects(word.value) for word in item.subjects):
                        yield attach_predicate(item, phrase), end
        for index in chart.skip_words(start, "every"):  # "every example has |x| <= R"
            for middle in range(index + 1, index + 1 + MAX_OPAQUE_NOUN_WORDS):
                for verb_end in chart.skip_words(middle, "have", "satisfy"):
                    if (formula := self.get_formula(verb_end)) and formula.is_relation:
                        yield Description((formula,), (Property("generic", is_entailed=False),)), verb_end + 1

    def _parse_coordinated_subjects(self, start: int) -> Parses[Statement]:
        """Parse "the matrix A and the vector b are fixed"."""
        for first, middle in self.parse_subject(start):
            for index in self.chart.skip_words(middle, "and") if first.nouns else ():
                for second, verb in self.parse_subject(index):
                    is_plural = bool(second.nouns) and self.chart.get_text(verb) == "are"
                    for modifiers, end in self.parse_known_verb_phrase(verb) if is_plural else ():
                        if all(isinstance(item, Property) and item.meaning == "constant" for item in modifiers):
                            parts = (
                                attach_predicate(subject, Description((), modifiers)) for subject in (first, second)
                            )
                            yield Conjunction(tuple(parts)), end

    @rule
    def parse_quantifier(self, start: int) -> Parses[Statement]:
        for match in self.chart.get_matches("openers", start, "for_all", "for"):
            if self.chart.get_text(start) == "for":
                yield from self.parse_items(match.end)

    def attach_guards(self, body: Statement, start: int) -> Parses[Statement]:
        """Parse a quantifier or a condition that follows `body`."""
        index = self.skip_comma(start)
        names = {variable for term in get_subject_terms(body) for variable in term.free}
        for guard, end in self.parse_quantifier(index):
            if any(names & term.free for term in get_subject_terms(guard)):
                yield Guarded(body, guard, is_universal=True), end
        for match in self.chart.get_matches("openers", start, "if"):
            for guard, end in self.parse_statements(match.end):
                yield Guarded(body, guard, is_universal=False), end

    @rule
    def parse_disjunction(self, start: int) -> Parses[tuple[Statement, ...]]:
        for first, middle in self.parse_atom(start):
            yield (first,), middle
            if self.chart.get_text(middle) == ",":  # "x = 0, x = 1 or x = 2"
                for others, end in self.parse_disjunction(middle + 1):
                    if len(others) > 1 and _have_same_subjects(first, others[0]):
                        yield (first, *others), end
            for index in self.chart.skip_words(self.skip_comma(middle), "or"):
                for others, end in self.parse_disjunction(index):
                    yield (first, *others), end

    @rule
    def parse_statement(self, start: int) -> Parses[Statement]:
        for atom, middle in self.parse_atom(start):
            yield atom, middle
            yield from self.attach_guards(atom, middle)
        for guard, middle in self.parse_quantifier(start):
            for body, end in self.parse_statement(self.skip_comma(middle)):
                yield Guarded(body, guard, is_universal=True), end

    @rule
    def parse_statements(self, start: int) -> Parses[Statement]:
        """Statements joined by "and" or by "or". A mixture of the two is ambiguous, and is not parsed."""
        yield from self.parse_conjunction(start)
        for index in self.skip_optional(start, "either"):
            for options, end in self.parse_disjunction(index):
                if len(options) > 1:
                    yield Disjunction(options), end

    @rule
    def parse_conjunction(self, start: int) -> Parses[Statement]:
        for first, middle in self.parse_statement(start):
            yield first, middle
            for index in self.chart.skip_words(middle, "and"):
                index += self.chart.get_text(index) == "that"
                for others, end in self.parse_conjunction(index):
                    yield _join_statements(first, others), end

    @rule
    def parse_declarations(self, start: int) -> Parses[Statement]:
        """What follows "let" or "fix"."""
        yield from self.parse_statements(start)
        for items, middle in self.parse_items(start):
            yield items, middle
            yield from self.attach_guards(items, middle)
        for subject, middle in self.parse_subject(start):
            if self.chart.skip_words(middle, "determiner"):
                for predicate, end in self.parse_predicate(middle):
                    yield attach_predicate(subject, predicate), end

    @rule
    def parse_naming(self, start: int) -> Parses[Statement]:
        """What follows "write" or "denote by": a formula, and the words that it stands for."""
        if (formula := self.get_formula(start)) is None:
            return
        index = start + 2 if self.chart.get_text(start + 1) == "for" else start + 1
        if not self.chart.skip_words(index, "determiner"):
            return
        for predicate, middle in self.parse_predicate(index):
            first = replace(predicate, subjects=(formula,))
            yield first, middle
            for after in self.skip_separator(middle):
                for others, end in self.parse_naming(after + (self.chart.get_text(after) == "by")):
                    yield Conjunction((first, others)), end


def _list_subject_names(statement: Statement) -> set[Node]:
    return {name for term in get_subject_terms(statement) for name in get_subjects(term)}


def _have_same_subjects(first: Statement, second: Statement) -> bool:
    return _list_subject_names(first) == _list_subject_names(second)


def _is_new_item(item: Statement, previous: Statement) -> bool:
    """In "for p < 1, p^2 < p", what follows the comma is the conclusion."""
    term = get_subject_terms(item)[0]
    if not is_statement(term):
        return True
    return is_range(term) and not _list_subject_names(previous).issuperset(get_subjects(term))


def _join_statements(first: Statement, second: Statement) -> Statement:
    """In "a_i > 0 and b_i > 0 for i > 1", the guard may govern both relations."""
    if isinstance(second, Guarded) and not isinstance(first, Guarded):
        guarded = {variable for term in get_subject_terms(second.guard) for variable in term.free}
        if not second.is_universal or any(guarded & term.free for term in get_subject_terms(first)):
            return replace(second, body=Conjunction((first, second.body)))
    return Conjunction((first, second))
