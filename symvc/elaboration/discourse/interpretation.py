"""Interpret the clauses of one sentence: the facts that each states or assumes, and the marks that it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from symvc.documents.formulas.declarations import MARKS, MATRIX_PROPERTIES, PROPERTIES, THEORIES, make_declaration
from symvc.documents.formulas.formula import Formula
from symvc.documents.formulas.relations import get_subjects
from symvc.documents.formulas.surface_terms import get_symbol, list_mentions
from symvc.documents.prose.clauses import MAX_PARSED_WORDS, ClauseSplitter
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.statements import get_subject_terms, iterate_descriptions
from symvc.documents.prose.syntax import (
    CONDITIONING,
    HYPOTHESIZING,
    Clause,
    Description,
    Disjunction,
    Mood,
    Opaque,
    Property,
    Remark,
)
from symvc.documents.prose.words import DISPLAY, INLINE, tokenize_words
from symvc.elaboration.discourse.appeals import set_strength
from symvc.elaboration.discourse.assertions import FactBuilder
from symvc.elaboration.discourse.descriptions import StatementTranslator
from symvc.elaboration.discourse.facts import Fact, Lifetime, MarkStrength
from symvc.elaboration.discourse.marks import Uncertainty, create_marks
from symvc.elaboration.discourse.modified_facts import has_law_phrase, has_named_law, remove_laws, remove_properties
from symvc.elaboration.discourse.notation import NotationInspector
from symvc.elaboration.discourse.sentences import Sentence
from symvc.elaboration.discourse.unparsed import ClauseInspector, inspect_opaque
from symvc.syntax.surface import Node

UNDECODED = "\N{REPLACEMENT CHARACTER}"
ANAPHORIC_PROPERTIES = MATRIX_PROPERTIES - {"projector"} | {"convex", "concave", "differentiable", "closed"}
STANDING_MARKERS = frozenset({"standing", "global"})


class ParsedSentence:
    def __init__(self, sentence: Sentence, formulas: Sequence[Formula]) -> None:
        self.sentence, self.formulas = sentence, formulas
        self.chart = PhraseChart(tokenize_words(sentence.text, formulas))
        splitter = ClauseSplitter(self.chart)
        self.clauses, self.grammar = splitter.split_sentence(), splitter.grammar
        self.cues = self.chart.cues
        self.markers = {marker for clause in self.clauses for marker in clause.markers}
        self.is_question = any(word.text == "?" for word in self.chart.words)
        self.has_display = any(clause.is_display for clause in self.clauses)

    def find_segment(self, index: int) -> range:
        """Return the indices of the clauses between the two displays around `clauses[index]`."""
        start, end = index, index + 1
        while start and not self.clauses[start - 1].is_display:
            start -= 1
        while end < len(self.clauses) and not self.clauses[end].is_display:
            end += 1
        return range(start, end)

    def list_modifying_spans(self, index: int) -> list[tuple[int, int]]:
        """Return the unparsed spans in the segment of `clauses[index]`, up to the conclusion that follows it."""
        spans = []
        for other in self.find_segment(index):
            if other > index and self._is_conclusion(self.clauses[other]):
                break
            spans += _list_unparsed_spans(self.clauses[other])
        return spans

    def _is_conclusion(self, clause: Clause) -> bool:
        """Return whether `clause` starts a conclusion, as "then" and "the variance is DISPLAY" do."""
        if "consequence" in clause.markers or (clause.mood is Mood.CONSEQUENCE and clause.has_opener):
            return True
        chart, cues = self.chart, self.chart.find_cues(clause.start, clause.end)
        endings = chart.find_matches("endings", clause.start, clause.end)
        is_lead = chart.get_text(clause.end) == DISPLAY and any(ending.end == clause.end for ending in endings)
        has_subject = bool(chart.skip_words(clause.start, "subject")) or not cues.isdisjoint({"method", "operation"})
        return is_lead and has_subject and "nonveridical" not in cues


@dataclass
class ClauseMeaning:
    """What one clause says."""

    facts: list[Fact] = field(default_factory=list)
    subjects: list[list[Node]] = field(default_factory=list)  # the names of each formula that it introduces
    nouns: dict[str, list[Node]] = field(default_factory=dict)
    uncertainty: Uncertainty = field(default_factory=Uncertainty)

    def weaken_facts(self, offset: int) -> None:
        """The clause may not be part of the argument, so it states nothing and replaces nothing."""
        names = [name for group in self.subjects for name in group]
        self.facts, self.subjects = [fact.as_assumed for fact in self.facts], []
        self.uncertainty.demoted_names += names
        self.uncertainty.marks += create_marks("tied", names, offset)


@dataclass
class SentenceInterpreter:
    parsed: ParsedSentence
    is_known: Callable[[Node], bool]  # whether an open scope has introduced a name
    referents: dict[str, list[Node]]
    is_in_theorem: bool = False  # where a sentence with no opener is a conclusion
    next_sentence: ParsedSentence | None = None

    def __post_init__(self) -> None:
        self.chart, self.clauses = self.parsed.chart, self.parsed.clauses
        markers = self.chart.find_matches("markers", 0, len(self.chart.words))
        is_standing = any(match.meaning in STANDING_MARKERS for match in markers)
        self.notation = NotationInspector(self.chart, self.parsed.sentence.offset, is_standing)
        self.assumed_indices: set[int] = set()  # of the words that `_assume_phrases` has parsed
        terms = [word.value for word in self.chart.words if word.text == INLINE and word.value is not None]
        self.sentence_names = {name for term in terms for name in get_subjects(term)}

    def interpret_clause(self, index: int) -> ClauseMeaning:
        clause, result = self.clauses[index], ClauseMeaning()
        if clause.statement is not None:
            self._interpret_statement(index, result)
        elif not clause.is_parsed:
            following = self.clauses[index + 1 : index + 2]
            is_lead = any(item.is_display and "consequence" not in item.markers for item in following)
            self._assume_phrases(clause.body_start, clause.end, result)
            self._assume_anaphor(clause, result)
            inspector = ClauseInspector(
                self.notation, clause, is_lead, self.assumed_indices, self.referents, result.uncertainty
            )
            inspector.inspect_clause()
            words = self.chart.words[clause.start : clause.end]
            if names := [
                get_symbol(name) for word in words if word.value is not None for name in get_subjects(word.value)
            ]:
                result.nouns[""] = names
            first = self.chart.words[clause.body_start : clause.end][:1]
            if clause.mood in (Mood.LET, Mood.FOR_ALL) and clause.has_opener and first and first[0].value is not None:
                result.uncertainty.demoted_names += map(get_symbol, get_subjects(first[0].value))
        self._remove_modified_facts(index, result)
        result.uncertainty.marks += self.notation.list_vector_marks(clause.start, clause.end)
        result.uncertainty.marks += self.notation.list_outcome_marks(clause.start, clause.end)
        if self.chart.get_text(0) in ("here", "where"):  # the sentence explains the display before it
            result.uncertainty.sentence_marks += result.uncertainty.next_display_marks
            result.uncertainty.next_display_marks = []
        sentence = self.parsed.sentence
        if sentence.is_footnote or sentence.is_undecided or UNDECODED in sentence.text:
            result.weaken_facts(sentence.offset)
        return result

    def interpret_qualifying_display(self, index: int) -> ClauseMeaning:
        """Return what the display at `index` says of an earlier one, after "where" or "if"."""
        word, result = self.chart.words[self.clauses[index].start], ClauseMeaning()
        if (formula := word.formula) is not None and formula.term is not None:
            builder = FactBuilder(formula.offset, Mood.WHERE, False, self._is_introduced)
            result.facts += builder.build_facts(formula.term)
        elif formula is not None:
            result.uncertainty.marks += create_marks("tied", formula.list_variables(), formula.offset)
        return result

    def _remove_modified_facts(self, index: int, result: ClauseMeaning) -> None:
        """Remove the distributions and properties in `clauses[index]` that unparsed words may modify."""
        offset = self.parsed.sentence.offset
        has_law = has_named_law(result.facts) or has_law_phrase(self.chart, self.clauses[index])
        if has_law and self.may_modify_law(index):
            result.facts = remove_laws(result.facts, offset)
        if any("exception" in self.chart.find_cues(*span) for span in self.parsed.list_modifying_spans(index)):
            result.facts = remove_properties(result.facts, offset)

    def may_modify_law(self, index: int) -> bool:
        """Return whether unparsed words in this sentence or the next may modify a distribution in `clauses[index]`."""
        if self.parsed.list_modifying_spans(index):
            return True
        spans = [
            span for other in self.parsed.find_segment(index) for span in _list_unparsed_spans(self.clauses[other])
        ]
        if any("law_modifier" in self.chart.find_cues(*span) for span in spans):  # "then, after truncation,"
            return True
        following = self.next_sentence
        if following is None or not following.clauses:
            return False
        chart, spans = following.chart, following.list_modifying_spans(0)
        is_explanation = chart.get_text(0) in ("here", "where") and not following.has_display
        return any(is_explanation or "law_modifier" in chart.find_cues(*span) for span in spans)

    def _is_introduced(self, name: Node) -> bool:
        """An index that the sentence itself describes, as in "for some i", does not stand for every index."""
        return self.is_known(name) or (name in self.sentence_names and name.name in "ijklst")

    def _interpret_statement(self, index: int, result: ClauseMeaning) -> None:
        clause = self.clauses[index]
        statement, offset = clause.statement, self.parsed.sentence.offset
        assert statement is not None
        descriptions = list(iterate_descriptions(statement))
        subjects = [[get_symbol(name) for name in get_subjects(term)] for term in get_subject_terms(statement)]
        names = [name for group in subjects for name in group]
        is_entailed = self._is_entailed(index) and clause.mood is not Mood.UNCERTAIN
        is_stated = clause.mood in HYPOTHESIZING or isinstance(statement, Remark)
        is_opaque, is_new = bool(_list_unparsed_spans(clause)), not any(map(self.is_known, names))
        if clause.mood is Mood.NARRATIVE and descriptions:  # it introduces new names, or else it is a claim
            is_stated = (
                all(item.modifiers for item in descriptions) and is_new and not (is_opaque or self.is_in_theorem)
            )
        elif clause.mood is Mood.WHERE and is_opaque:  # "where x < 1 is the hard case"
            is_stated = is_new
        translator = StatementTranslator(
            FactBuilder(offset, clause.mood, is_stated and is_entailed, self._is_introduced)
        )
        result.facts = translator.translate_statement(statement)
        defined = [fact.formula.args[0] for fact in result.facts if fact.is_definition]
        if len(set(defined)) < len(defined):  # "for x = 0 and x = 1"
            result.weaken_facts(offset)
            result.uncertainty.marks += create_marks("tied", map(get_symbol, defined), offset)
        if "fix" in (word.text for word in self.chart.words[clause.start : clause.body_start]):
            result.facts += (
                translator.builder.create_fact(make_declaration("fixed", group[0])) for group in subjects if group
            )
        if clause.mood in (Mood.REASON, Mood.CONSEQUENCE):
            result.facts = [_limit_to_paragraph(fact) for fact in result.facts]
        for opaque, described in translator.opaque:
            head_end = self.parsed.grammar.find_head_end(opaque.start, opaque.end)
            inspect_opaque(self.notation, opaque, described, head_end, result.uncertainty)
            self._assume_phrases(opaque.start + 1, opaque.end, result)
        if clause.mood is Mood.EXISTS:
            result.uncertainty.marks += create_marks("chosen", (group[0] for group in subjects if group), offset)
        elif not is_entailed and clause.mood not in CONDITIONING:
            mentions = [name for term in get_subject_terms(statement) for name in list_mentions(term)]
            lifetime = Lifetime.DOCUMENT if clause.mood in HYPOTHESIZING else Lifetime.PARAGRAPH
            marks = create_marks("bounded", mentions, offset, lifetime)
            result.uncertainty.marks += set_strength(marks, MarkStrength.INCIDENTAL)
        elif not is_entailed:
            marks = create_marks("bounded", names, offset, Lifetime.PARAGRAPH)
            result.uncertainty.sentence_marks += set_strength(marks, MarkStrength.INCIDENTAL)
        if self._has_apposition(index):
            marks = create_marks("underspecified", subjects[-1] if subjects else (), offset)
            following = self.clauses[index + 1]
            is_imperative = bool(self.chart.get_matches("cues", following.start, "imperative"))
            strength = MarkStrength.INCIDENTAL if is_imperative else MarkStrength.DESCRIPTIVE
            result.uncertainty.marks += set_strength(marks, strength)
        if self._is_continued(index) and descriptions[-1:] and descriptions[-1].modifiers:
            result.uncertainty.marks += create_marks("continued", subjects[-1] if subjects else (), offset)
        is_described = "contrast" in clause.markers or any(item.modifiers for item in descriptions)
        if clause.mood in (Mood.NARRATIVE, Mood.UNCERTAIN) and not is_stated and is_described:
            result.uncertainty.demoted_names += names
        if clause.mood is not Mood.REASON and clause.mood is not Mood.CONSEQUENCE:
            result.subjects = subjects
            result.nouns = _map_nouns(descriptions)

    def _is_entailed(self, index: int) -> bool:
        """Return whether the sentence entails the parsed `clauses[index]`, whatever its unparsed words mean."""
        clause, segment = self.clauses[index], self.parsed.find_segment(index)
        if self.parsed.is_question and clause.mood not in (*CONDITIONING, Mood.LET, Mood.SUPPOSE):
            return False
        spans = (span for other in segment for span in _list_unparsed_spans(self.clauses[other]))
        if any("nonveridical" in self.chart.find_cues(*span) for span in spans):
            return False
        if self._is_ambiguous_disjunction(index) or (
            index + 1 < segment.stop and self._is_ambiguous_disjunction(index + 1)
        ):
            return False
        is_subordinate = not clause.separators and not clause.markers and index > segment.start
        if is_subordinate and not self.clauses[index - 1].is_parsed and clause.mood is not Mood.WHERE:
            return False
        if index + 1 == segment.stop:
            # A condition that is the whole sentence was parsed together with its conclusion.
            return not (
                clause.mood in CONDITIONING and len(self.clauses) == 1 and self.chart.get_text(clause.end) == "."
            )
        following = self.clauses[index + 1]
        is_new = bool(following.markers - {"neutral", "example"}) or not following.separators.isdisjoint(";:")
        if is_new or following.mood in (Mood.REASON, Mood.CONSEQUENCE):
            return True
        if "and" in following.separators:
            # In "a_i > 0 and b_i > 0 for even indices", the unparsed words may govern both relations.
            return following.is_parsed or not self.chart.words[following.start].is_relation
        if following.mood in (*CONDITIONING, Mood.EXISTS) and following.has_opener and clause.mood not in CONDITIONING:
            return False
        is_main_clause = bool(self.chart.skip_words(following.start, "subject", "such_that"))
        return following.is_parsed or following.has_opener or is_main_clause or clause.mood in CONDITIONING

    def _is_ambiguous_disjunction(self, index: int) -> bool:
        """Return whether `clauses[index]` is the second half of "A and B or C", or of "A or B and C"."""
        clause = self.clauses[index]
        if clause.separators != {"and"} or clause.has_opener or self.chart.get_text(clause.start) == "either":
            return False
        return any(isinstance(item.statement, Disjunction) for item in self.clauses[max(index - 1, 0) : index + 1])

    def _is_continued(self, index: int) -> bool:
        """Return whether unparsed words go on describing `clauses[index]`, as in "has mean zero and covariance..."."""
        following = next(iter(self.clauses[index + 1 : index + 2]), None)
        if following is None or following.is_parsed or following.has_opener:
            return False
        if following.markers - {"neutral", "contrast", "addition"}:  # "first" and "second" are adjectives too
            return False
        has_subject = self.chart.get_text(following.start) == INLINE or self.chart.skip_words(
            following.start, "subject"
        )
        return "and" in following.separators and not has_subject

    def _has_apposition(self, index: int) -> bool:
        """Return whether unparsed words may go on describing `clauses[index]`, as in "let q > 0, the rest of it"."""
        clause, following = self.clauses[index], self.clauses[index + 1 : index + 3]
        if not following or following[0].is_parsed:
            return False
        if following[0].mood is Mood.WHERE and self.chart.get_text(following[0].body_start) != INLINE:
            return clause.mood in HYPOTHESIZING  # "let x be a vector, where one entry dominates"
        if following[0].has_opener or following[0].separators != {","}:
            return False
        is_lead = following[-1].is_display
        return not following[0].markers and not is_lead and clause.mood not in CONDITIONING

    def _assume_anaphor(self, clause: Clause, result: ClauseMeaning) -> None:
        """Assume the properties in a clause such as "it is symmetric" of the names that were introduced last."""
        names = list(dict.fromkeys(self.referents.get("", ())))
        for index in self.chart.skip_words(clause.body_start, "anaphor"):
            is_plural = self.chart.get_text(index) in ("are", "have")
            parses = self.parsed.grammar.parse_known_verb_phrase(index)
            modifiers = next((modifiers for modifiers, end in parses if end == clause.end), ())
            kinds = [
                item.meaning
                for item in modifiers
                if isinstance(item, Property) and not item.is_negated and not item.arguments
            ]
            if not names or not kinds or len(kinds) < len(modifiers) or not ANAPHORIC_PROPERTIES.issuperset(kinds):
                continue
            if is_plural or len({name.name for name in names}) == 1:
                builder = FactBuilder(self.parsed.sentence.offset, Mood.UNCERTAIN, is_stated=False)
                result.facts += (builder.create_fact(make_declaration(kind, name)) for kind in kinds for name in names)
                self.assumed_indices.update(range(clause.start, clause.end))

    def _assume_phrases(self, start: int, end: int, result: ClauseMeaning) -> None:
        """Assume the formulas and the whole noun phrases in unparsed words.

        A counterexample must meet them, and a proof that needs them is conditional.
        """
        chart, grammar = self.chart, self.parsed.grammar
        builder = FactBuilder(self.parsed.sentence.offset, Mood.UNCERTAIN, False, self._is_introduced)
        is_veridical = "nonveridical" not in chart.find_cues(start, end) and len(chart.words) <= MAX_PARSED_WORDS
        index = start
        while index < end:
            is_phrase_start = chart.get_text(index) == INLINE or bool(chart.skip_words(index, "determiner"))
            parses = grammar.parse_items(index) if is_phrase_start and is_veridical else []
            parses = [parse for parse in parses if isinstance(parse[0], Description)] or parses
            if parses:
                statement, phrase_end = max(parses, key=lambda parse: parse[1])
                translator = StatementTranslator(builder)
                facts = translator.translate_statement(statement)
                self.assumed_indices.update(
                    range(max([index, *(item.end for item, _ in translator.opaque)]), phrase_end)
                )
                index = phrase_end
            else:
                facts = list(StatementTranslator(builder).translate_formula(chart.words[index]))
                index += 1
            result.facts += (
                fact if is_veridical and not fact.is_value else _limit_to_paragraph(fact) for fact in facts
            )


def _limit_to_paragraph(fact: Fact) -> Fact:
    is_lasting = fact.kind in (*MARKS, *THEORIES, *PROPERTIES) or (fact.is_definition and not fact.is_value)
    return fact if is_lasting else replace(fact, lifetime=Lifetime.PARAGRAPH)


def _list_unparsed_spans(clause: Clause) -> list[tuple[int, int]]:
    if not clause.is_parsed:
        return [(clause.body_start, clause.end)]
    descriptions = iterate_descriptions(clause.statement) if clause.statement is not None else ()
    modifiers = (modifier for description in descriptions for modifier in description.modifiers)
    return [(modifier.start, modifier.end) for modifier in modifiers if isinstance(modifier, Opaque)]


def _map_nouns(descriptions: Sequence[Description]) -> dict[str, list[Node]]:
    nouns: dict[str, list[Node]] = {}
    for description in descriptions:
        names = [get_symbol(name) for term in get_subject_terms(description) for name in get_subjects(term)]
        for noun in ("", *description.nouns):
            nouns.setdefault(noun.removesuffix("s") or noun, []).extend(names)
    return nouns
