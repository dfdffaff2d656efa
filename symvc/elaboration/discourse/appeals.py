"""Weigh the marks of unparsed words for steps on vectors, and record the properties to which the words appeal."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from symvc.documents.formulas.declarations import MARKS
from symvc.documents.prose.lexicon import PhraseChart, PhraseMatch
from symvc.elaboration.discourse.facts import Fact, Lifetime, MarkStrength
from symvc.elaboration.discourse.marks import create_scope_mark
from symvc.syntax.surface import make_variable

RESTRICTING_CUES = frozenset({"bound", "constraint"})
HEADINGS = ("assumption", "assumptions")
UNKNOWN_STRUCTURE = "structure"


@dataclass(frozen=True)
class AppealInspector:
    """Inspects the words from `start` to `end`, without the `parsed_indices`."""

    chart: PhraseChart
    start: int
    end: int
    parsed_indices: Collection[int] = ()

    def _find_matches(self, table: str) -> list[PhraseMatch]:
        matches = self.chart.find_matches(table, self.start, self.end)
        return [match for match in matches if match.start not in self.parsed_indices]

    @cached_property
    def appeals(self) -> list[PhraseMatch]:
        """The phrases of the table `appeals` that are not inside a longer one."""
        outermost: list[PhraseMatch] = []
        for match in self._find_matches("appeals"):
            if not outermost or match.end > outermost[-1].end:
                outermost.append(match)
        return outermost

    @property
    def properties(self) -> list[str]:
        return list(dict.fromkeys(match.meaning for match in self.appeals if match.meaning != "neutral"))

    def _is_covered(self, index: int) -> bool:
        return any(match.start <= index < match.end for match in self.appeals)

    def is_content_word(self, index: int) -> bool:
        """Return whether the word at `index` is a numeral, or else not a function word."""
        return self.chart.words[index].value is not None or not self.chart.skip_words(index)

    def is_unknown(self, index: int) -> bool:
        """Return whether the word at `index` is a content word that is not parsed, an appeal or an array noun."""
        is_known = index in self.parsed_indices or self._is_covered(index)
        return self.is_content_word(index) and not is_known and not self.chart.get_matches("array_nouns", index)

    @cached_property
    def restricting_cues(self) -> set[str]:
        """The kinds of cue by which the words may restrict a value in a way that no property stands for."""
        words = self.chart.words[self.start : self.end]
        if any(word.is_foreign for word in words) or UNKNOWN_STRUCTURE in self.properties:
            return set(RESTRICTING_CUES)
        if len(words) == 1 and words[0].text in HEADINGS:
            return set()
        return self.cues & RESTRICTING_CUES

    @cached_property
    def cues(self) -> set[str]:
        """The kinds of the cues that are not part of an appeal."""
        return {cue.meaning for cue in self._find_matches("cues") if not self._is_covered(cue.start)}

    @property
    def is_restricting(self) -> bool:
        return bool(self.restricting_cues)

    @property
    def opens_with_appeal(self) -> bool:
        return self._is_covered(self.start)

    @property
    def ends_with_appeal(self) -> bool:
        return self._is_covered(self.end - 1)

    def create_marks(self, offset: int, lifetime: Lifetime) -> list[Fact]:
        return [create_scope_mark("appeal", offset, lifetime, make_variable(name)) for name in self.properties]


def set_strength(marks: Iterable[Fact], strength: MarkStrength) -> list[Fact]:
    return [replace(mark, strength=strength) if mark.kind in MARKS else mark for mark in marks]
