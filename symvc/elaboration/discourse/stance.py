"""Decide whether the author asserts a display: not if it is a question, a quoted mistake or part of an indirect
proof.
"""

from collections.abc import Sequence

from symvc.documents.prose.lexicon import PhraseMatch
from symvc.elaboration.discourse.facts import DocumentStep
from symvc.elaboration.discourse.frames import ScopeFrame
from symvc.elaboration.discourse.interpretation import ParsedSentence

INDIRECT_PROOF = "it may be a line in a proof by contradiction"


def find_cue(parsed: ParsedSentence, cues: Sequence[str], start: int = 0, end: int | None = None) -> str:
    """Return a blocking reason that quotes the first phrase of `cues` between the words `start` and `end`, or ""."""
    matches = parsed.chart.find_matches("cues", start, len(parsed.chart.words) if end is None else end)
    return next((_quote_match(parsed, match) for match in matches if match.meaning in cues), "")


def _quote_match(parsed: ParsedSentence, match: PhraseMatch) -> str:
    words = (word.text if word.formula is None else "..." for word in parsed.chart.words[match.start : match.end])
    return f"the text says '{' '.join(words)}'"


class StanceTracker:
    def __init__(self) -> None:
        self.paragraph_reason = ""  # from a sentence of this paragraph
        self.next_reason = ""  # from the last sentence, which may introduce the next paragraph
        self.indirect_frame: ScopeFrame | None = None  # in which a proof by contradiction is under way

    def start_paragraph(self) -> None:
        self.paragraph_reason, self.next_reason = self.next_reason, ""

    def start_section(self) -> None:
        self.paragraph_reason = self.next_reason = ""

    def read_sentence(self, parsed: ParsedSentence, container: ScopeFrame) -> None:
        reason = find_cue(parsed, ("disclaimer", "task")) or ("it is part of a question" if parsed.is_question else "")
        self.paragraph_reason = reason or self.paragraph_reason
        self.next_reason = "" if parsed.has_display else reason
        if is_opening_contradiction(parsed):
            self.indirect_frame = container

    def find_blocking_reason(self, parsed: ParsedSentence, index: int, following: Sequence[ParsedSentence]) -> str:
        """Return why the display at word `index` may not be the author's claim, or ""."""
        if self.indirect_frame is not None and self.indirect_frame.is_open:
            return INDIRECT_PROOF
        reasons = [self.paragraph_reason, find_cue(parsed, ("rebuttal",), index)]
        for distance, other in enumerate(following):
            end = next((clause.start for clause in other.clauses if clause.is_display), None)
            reasons.append(
                find_cue(other, ("disclaimer", "task") if distance else ("disclaimer", "task", "rebuttal"), 0, end)
            )
            if other.is_question and not distance:
                reasons.append("a question follows it")
            if other.has_display:
                break
        return next(filter(None, reasons), "")

    def close_contradiction(self, steps: Sequence[DocumentStep], start: int) -> None:
        """A contradiction is announced, so the steps from the serial number `start` were hypothetical."""
        self.indirect_frame = None
        for step in reversed(steps):
            if step.serial < start:
                break
            if not step.is_explicit_claim:
                step.blocking_reason, step.is_disclaimed = INDIRECT_PROOF, True


def is_opening_contradiction(parsed: ParsedSentence) -> bool:
    return "contradiction" in parsed.markers or "indirect_proof" in parsed.cues
