"""The grammar of noun phrases and predicates.

    item       = [determiner] {adjective} [noun] formulas {postmodifier} | formula {adjective} counted-noun
    predicate  = noun-phrase {postmodifier} | ["not"] property {postmodifier} | property "or" property | opaque
    verb-phrase = copula predicate | "has" features | verb | "satisfies" statement

A rule maps a start index to one tree for each index at which it can end, so parsing takes polynomial time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

from symvc.documents.prose.distributions import is_named_law
from symvc.documents.prose.lexicon import PhraseChart, PhraseMatch
from symvc.documents.prose.syntax import Alternatives, Description, Modifier, Opaque, Property, Statement, SuchThat
from symvc.documents.prose.words import DISPLAY, INLINE, PUNCTUATION, Word

type Parses[T] = Iterator[tuple[T, int]]
type Modifiers = tuple[Modifier, ...]

MAX_OPAQUE_NOUN_WORDS = 3
SUBORDINATING = ("if", "for_all", "exists")
SUBORDINATORS = frozenset({"where", "since", "because", "then"})


def rule[P: PhraseGrammar, T](method: Callable[[P, int], Parses[T]]) -> Callable[[P, int], list[tuple[T, int]]]:
    """Memoize a grammar rule, and keep only its first tree for each end index."""

    @wraps(method)
    def parse(grammar: P, start: int) -> list[tuple[T, int]]:
        key = (method.__name__, start)
        if key not in grammar.memo:
            trees: dict[int, T] = {}
            for tree, end in method(grammar, start):
                trees.setdefault(end, tree)
            grammar.memo[key] = [(tree, end) for end, tree in trees.items()]
        return grammar.memo[key]

    return parse


def create_property(match: PhraseMatch) -> Property:
    return Property(match.meaning, match.arguments)


def is_plural_noun(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def weaken_modifiers(modifiers: Modifiers) -> Modifiers:
    return tuple(
        replace(modifier, is_entailed=False) if isinstance(modifier, Property) else modifier for modifier in modifiers
    )


class PhraseGrammar(ABC):
    def __init__(self, chart: PhraseChart) -> None:
        self.chart = chart
        self.memo: dict[tuple[str, int], list[tuple[Any, int]]] = {}

    @abstractmethod
    def parse_statements(self, start: int, /) -> list[tuple[Statement, int]]: ...

    def skip_optional(self, start: int, *meanings: str) -> list[int]:
        return [*self.chart.skip_words(start, *meanings), start]

    def skip_comma(self, start: int) -> int:
        return start + 1 if self.chart.get_text(start) == "," else start

    def skip_separator(self, start: int) -> list[int]:
        """Return the indices after ",", "and" or ", and"."""
        after_comma = self.skip_comma(start)
        ends = self.chart.skip_words(after_comma, "and")
        return ends or ([after_comma] if after_comma > start else [])

    def is_boundary(self, index: int) -> bool:
        """Return whether a clause ends at `index`, whatever its words are."""
        text = self.chart.get_text(index)
        if text in PUNCTUATION or text in ("", DISPLAY) or text in SUBORDINATORS:
            return True
        if self.chart.get_matches("openers", index, *SUBORDINATING):
            return self.chart.get_text(index - 1) not in ("at", "even", "only", "as")  # "at once", "even if"
        return any(map(self._is_clause_start, self.chart.skip_words(index, "and")))

    def _is_clause_start(self, index: int) -> bool:
        chart = self.chart
        if chart.get_text(index) in ("that", DISPLAY) or chart.get_matches("markers", index):
            return True
        if chart.get_matches("openers", index, "let", "introduce", "denote", "suppose", "consequence", *SUBORDINATING):
            return True
        if any(
            chart.get_text(opener.end) in (INLINE, DISPLAY) for opener in chart.get_matches("openers", index, "iterate")
        ):
            return True
        if chart.get_text(index) != INLINE:
            return False
        if chart.get_text(index - 2) == INLINE and chart.get_text(index + 1) in ("are", "have"):
            return False  # the second half of a plural subject
        if chart.get_matches("adjectives", index + 1):  # "let x be real and y positive"
            return True
        return chart.words[index].is_relation or bool(chart.skip_words(index + 1, "copula", "determiner", "have"))

    def find_boundary(self, start: int) -> int:
        end = start + 1
        while not self.is_boundary(end):
            end += 1
        return end

    def get_formula(self, index: int) -> Word | None:
        """Return the inline formula at `index`, if it was read."""
        if self.chart.get_text(index) == INLINE and self.chart.words[index].value is not None:
            return self.chart.words[index]
        return None

    @rule
    def parse_formulas(self, start: int) -> Parses[tuple[Word, ...]]:
        if (first := self.get_formula(start)) is None:
            return
        yield (first,), start + 1
        for index in self.skip_separator(start + 1):
            for others, end in self.parse_formulas(index):
                yield (first, *others), end

    def match_adjectives(self, start: int) -> list[PhraseMatch]:
        """Return the lexicon's adjectives at `start`. A formula such as N(0, 1) is one too."""
        word = self.get_formula(start)
        laws = [PhraseMatch("law", start, start + 1, (word,))] if word and is_named_law(word.value) else []
        return [*self.chart.get_matches("adjectives", start), *laws]

    @rule
    def parse_adjectives(self, start: int) -> Parses[Modifiers]:
        for match in self.match_adjectives(start):
            for index in (match.end, *self.skip_separator(match.end)):
                for others, end in self.parse_adjectives(index):
                    if others or index == match.end:
                        yield (create_property(match), *others), end
        yield (), start

    @rule
    def parse_noun_phrase(self, start: int) -> Parses[Description]:
        """A noun of the lexicon, with its determiner and adjectives. The description has no subjects yet."""
        for index in self.skip_optional(start, "determiner"):
            for adjectives, noun_start in sorted(self.parse_adjectives(index), key=lambda parse: parse[1]):
                if noun_start == start and self.chart.get_matches("openers", start, "introduce"):
                    continue  # "set" is a verb here
                for noun in self.chart.get_matches("nouns", noun_start):
                    texts = [word.text for word in self.chart.words[noun.start : noun.end] if word.value is None]
                    is_plural = any(
                        map(is_plural_noun, texts[-1:] if "of" not in texts else texts[: texts.index("of")])
                    )
                    yield Description((), (*adjectives, create_property(noun)), is_plural, tuple(texts)), noun.end

    @rule
    def parse_features(self, start: int) -> Parses[Modifiers]:
        matches = self.chart.get_matches("features", start)
        firsts: list[tuple[Modifier, int]] = [(create_property(match), match.end) for match in matches]
        yield from (((first,), end) for first, end in firsts)
        if (formula := self.get_formula(start)) and formula.is_relation:  # "with |Z| <= 1 and variance v"
            firsts.append((SuchThat(Description((formula,))), start + 1))
        for first, middle in firsts:
            # In "a Poisson distribution with mean m", the first feature ends in "with".
            is_open = self.chart.get_text(middle - 1) == "with"
            for index in [middle] if is_open else self.skip_separator(middle):
                for others, end in self.parse_features(index):
                    yield (first, *others), end

    @rule
    def parse_property(self, start: int) -> Parses[Property]:
        for table in ("predicates", "adjectives"):
            matches = self.match_adjectives(start) if table == "adjectives" else self.chart.get_matches(table, start)
            for match in matches:
                is_count = table == "predicates" and match.arguments and self.chart.get_matches("counted", match.end)
                if not is_count and not (
                    match.meaning == "one_of" and any(argument.is_relation for argument in match.arguments)
                ):
                    yield create_property(match), match.end

    @rule
    def parse_postmodifiers(self, start: int) -> Parses[Modifiers]:
        yield (), start
        for index in (start, *self.skip_separator(start)):
            for floated in self.skip_optional(index, "floating"):
                for first, middle in self.parse_property(floated):
                    for others, end in self.parse_postmodifiers(middle):
                        yield (first, *others), end
        index = self.skip_comma(start)
        for middle in self.chart.skip_words(index, "with"):
            for features, end in self.parse_features(middle):
                # A feature ends in a value of its own, to which a predicate after it might attach.
                yield features, end
                for conditions, last in self.parse_such_that(end):
                    yield (*features, *conditions), last
        for middle in self.chart.skip_words(index, "relative"):
            yield from self.parse_known_verb_phrase(middle)
        yield from self.parse_such_that(start)

    @rule
    def parse_such_that(self, start: int) -> Parses[Modifiers]:
        for index in self.chart.skip_words(self.skip_comma(start), "such_that"):
            for statement, end in self.parse_statements(index):
                yield (SuchThat(statement),), end

    @rule
    def parse_known_predicate(self, start: int) -> Parses[Description]:
        for index in self.skip_optional(start, "floating"):
            for phrase, middle in self.parse_noun_phrase(index):
                for modifiers, end in self.parse_postmodifiers(middle):
                    yield replace(phrase, modifiers=(*phrase.modifiers, *modifiers)), end
            for first, middle in self.parse_property(index):
                for modifiers, end in self.parse_postmodifiers(middle):
                    yield Description((), (first, *modifiers)), end
            for negated in self.chart.skip_words(index, "not"):
                for first, end in self.parse_property(negated):
                    yield Description((), (replace(first, is_negated=True),)), end
        for index in self.skip_optional(start, "either"):
            for first, middle in self.parse_property(index):
                for after_or in self.chart.skip_words(middle, "or"):
                    for second, end in self.parse_property(after_or):
                        yield Description((), (Alternatives((first, second)),)), end

    @rule
    def parse_predicate(self, start: int) -> Parses[Description]:
        yield from self.parse_known_predicate(start)
        if self.chart.get_text(start) and (word := self.chart.words[start]).value is not None and not word.value.free:
            yield Description((), (Property("equal", (word,)),)), start + 1
        if self.is_boundary(start):
            return
        has_noun = bool(self.parse_noun_phrase(start))
        for phrase, middle in sorted(self.parse_known_predicate(start), key=lambda parse: -parse[1]):
            if has_noun and not self.is_boundary(middle) and not self.chart.skip_words(middle, "and"):
                end = self.find_boundary(middle)
                is_relative = bool(self.chart.skip_words(middle, "relative"))
                is_head = not is_relative and not self.chart.skip_words(middle, "preposition", "such_that")
                modifiers = phrase.modifiers if is_relative else weaken_modifiers(phrase.modifiers)
                yield replace(phrase, modifiers=(*modifiers, Opaque(middle, end, is_head))), end
                break
        end = self.find_boundary(start)
        nouns = tuple(word.text for word in self.chart.words[start : self.find_head_end(start, end)])
        yield Description((), (Opaque(start, end, is_head=True),), is_plural_noun(nouns[-1]), nouns[-1:]), end

    def find_head_end(self, start: int, end: int) -> int:
        """Return the index of the first preposition or relative pronoun after `start`, or else `end`."""
        indices = range(start + 1, end)
        return next((index for index in indices if self.chart.skip_words(index, "preposition", "relative")), end)

    @rule
    def parse_known_verb_phrase(self, start: int) -> Parses[Modifiers]:
        for index in self.skip_optional(start, "floating"):
            heads: list[tuple[Modifiers, int]] = []
            for middle in self.chart.skip_words(index, "copula"):
                heads += [(phrase.modifiers, end) for phrase, end in self.parse_known_predicate(middle)]
                heads += self.parse_such_that(middle) if self.chart.get_text(middle) == "such" else []
            for middle in self.chart.skip_words(index, "have", "follow"):
                for features, end in self.parse_features(middle):
                    heads += [((*features, *others), last) for others, last in [((), end), *self.parse_such_that(end)]]
            for middle in self.chart.skip_words(index, "satisfy", "have"):
                if self.chart.skip_words(index, "satisfy") or self.get_formula(middle):
                    heads += [((SuchThat(statement),), end) for statement, end in self.parse_statements(middle)]
            heads += [((create_property(match),), match.end) for match in self.chart.get_matches("verbs", index)]
            yield from heads
            for modifiers, middle in heads:
                for after in self.skip_separator(middle):
                    for others, end in self.parse_known_verb_phrase(after):
                        yield (*modifiers, *others), end

    @rule
    def parse_verb_phrase(self, start: int) -> Parses[Description]:
        predicates = [
            parse for index in self.chart.skip_words(start, "copula") for parse in self.parse_predicate(index)
        ]
        yield from (parse for parse in predicates if not isinstance(parse[0].modifiers[-1], Opaque))
        for modifiers, end in self.parse_known_verb_phrase(start):
            yield Description((), modifiers), end
        yield from predicates

    @rule
    def parse_subject(self, start: int) -> Parses[Description]:
        """Formulas, and the words before them."""
        for formulas, end in self.parse_formulas(start):
            yield Description(formulas), end
        for phrase, middle in self.parse_noun_phrase(start):
            for formulas, end in self.parse_formulas(middle):
                if phrase.is_plural or len(formulas) == 1:
                    yield replace(phrase, subjects=formulas), end
        for index in self.skip_optional(start, "determiner"):
            for adjectives, middle in self.parse_adjectives(index):
                for formulas, end in self.parse_formulas(middle) if middle > start else ():
                    is_shared = len(formulas) == 1 or not any(formula.is_relation for formula in formulas)
                    yield Description(formulas, adjectives if is_shared else weaken_modifiers(adjectives)), end
        for index in self.chart.skip_words(start, "determiner"):
            for middle in range(index + 1, index + 1 + MAX_OPAQUE_NOUN_WORDS):
                noun = self.chart.get_text(middle - 1)
                if not noun.isalpha() or self.chart.skip_words(middle - 1) or self.is_boundary(middle - 1):
                    break
                if formula := self.get_formula(middle):
                    yield Description((formula,), (Opaque(index, middle, is_head=True),), nouns=(noun,)), middle + 1

    @rule
    def parse_count(self, start: int) -> Parses[Description]:
        """A number of things, as in "m labelled examples, drawn i.i.d."."""
        if (formula := self.get_formula(start)) is None:
            return
        for _, middle in self.parse_adjectives(start + 1):
            for match in self.chart.get_matches("counted", middle):
                count = Description((formula,), (Property(f"count_{match.meaning}"),))
                yield count, match.end
                for predicate in self.chart.get_matches("predicates", self.skip_comma(match.end), "iid", "nothing"):
                    yield count, predicate.end

    @rule
    def parse_item(self, start: int) -> Parses[Description]:
        yield from self.parse_count(start)
        for subject, middle in self.parse_subject(start):
            for modifiers, end in self.parse_postmodifiers(middle):
                yield replace(subject, modifiers=(*subject.modifiers, *modifiers)), end
            original = self.get_formula(middle + 1) if self.chart.get_text(middle) == "of" else None
            if original is not None and Property("draws") in subject.modifiers:
                yield replace(subject, modifiers=(*subject.modifiers, Property("copy_of", (original,)))), middle + 2
            for index in {middle, self.skip_comma(middle)} if not subject.modifiers else ():
                # An apposition: "X, a random variable", or "y a positive integer" after "let x be real and".
                for phrase, end in self.parse_known_predicate(index):
                    yield attach_predicate(subject, phrase), end


def attach_predicate(subject: Description, predicate: Description) -> Description:
    return Description(
        subject.subjects,
        (*subject.modifiers, *predicate.modifiers),
        subject.is_plural or predicate.is_plural,
        (*subject.nouns, *predicate.nouns),
    )
