"""The mood of a display: whether its sentence asserts, assumes, defines or only mentions it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.syntax import QUANTIFYING, Clause, Mood
from symvc.documents.prose.words import INLINE

MAX_ENDING_WORDS = 5


@dataclass(frozen=True)
class DisplayRole:
    mood: Mood
    is_parsed: bool = True  # False if the mood rests on the first or last words of an unparsed clause
    is_announced: bool = True  # False if nothing shows that a lone relation is a result, and not a condition


def find_role(chart: PhraseChart, clauses: Sequence[Clause], index: int, previous: DisplayRole | None) -> DisplayRole:
    """`clauses[index]` is the display, and `previous` is the role of the display before it in the sentence."""
    display = clauses[index]
    start = index
    while start and not clauses[start - 1].is_display:
        start -= 1
    lead = list(clauses[start:index])
    if not start and chart.get_matches("regimes", 0, "existence") and all(x.mood is not Mood.IF for x in lead[-1:]):
        return DisplayRole(Mood.CONSEQUENCE)
    markers = set(display.markers)
    is_quantified = False
    while lead and lead[-1].mood in QUANTIFYING and lead[-1].statement is not None and "consequence" not in markers:
        markers |= lead.pop().markers
        is_quantified = True
    if "consequence" in markers or markers & {"otherwise", "adoption"}:
        return DisplayRole(Mood.CONSEQUENCE)
    if markers & {"case", "contradiction"} and not lead:
        return DisplayRole(Mood.SUPPOSE)
    if not lead:
        if previous is not None and "contrast" not in markers:
            return previous
        return DisplayRole(Mood.CONSEQUENCE if is_quantified else Mood.NARRATIVE)
    governor = lead[-1]
    if "restatement" in markers:
        return _find_restated_role(chart, lead)
    if governor.is_parsed and governor.statement is None:
        if chart.get_text(governor.start) == "here":
            return DisplayRole(Mood.NARRATIVE)
        return DisplayRole(_get_opener_mood(governor), is_parsed=governor.mood is not Mood.WHERE)
    if "and" in display.separators and governor.mood in (Mood.LET, Mood.SUPPOSE, Mood.IF):
        return DisplayRole(governor.mood, governor.is_parsed)
    if governor.is_parsed:
        if ":" in display.separators and governor.mood in (Mood.LET, Mood.SUPPOSE):
            return DisplayRole(Mood.UNCERTAIN)
        return DisplayRole(Mood.NARRATIVE if governor.mood is Mood.NARRATIVE else Mood.CONSEQUENCE)
    is_set_off = is_quantified or bool(display.separators)
    mood = _find_unparsed_mood(chart, governor, is_set_off, ":" in display.separators)
    is_adjunct = "and" in governor.separators and bool(chart.skip_words(governor.start, "preposition"))
    if mood is Mood.UNCERTAIN and previous is not None and len(lead) == 1 and is_adjunct:  # "and in the middle"
        return replace(previous, is_parsed=False)
    is_marked = any(
        clause.mood in (Mood.CONSEQUENCE, Mood.REASON, *QUANTIFYING) and (clause.is_parsed or clause.markers)
        for clause in lead
    )
    is_announced = not chart.find_cues(lead[0].start, governor.end).isdisjoint({"result", "operation"})
    return DisplayRole(mood, False, mood is not Mood.NARRATIVE or is_announced or is_marked or is_quantified)


def _get_opener_mood(opener: Clause) -> Mood:
    if opener.mood in (*QUANTIFYING, Mood.EXISTS):
        return Mood.GOAL
    return Mood.CONSEQUENCE if opener.mood is Mood.REASON else opener.mood


def _find_restated_role(chart: PhraseChart, lead: Sequence[Clause]) -> DisplayRole:
    """The display spells out the words before it, so it has their mood."""
    if lead[-1].mood in (Mood.SUPPOSE, Mood.IF):
        return DisplayRole(lead[-1].mood, is_parsed=False)
    words = {word.text for word in chart.words[lead[0].start : lead[-1].end]}
    if words & {"want", "need", "require", "case"} or "condition" in chart.find_cues(lead[-1].start, lead[-1].end):
        return DisplayRole(Mood.GOAL, is_parsed=False)
    return DisplayRole(Mood.UNCERTAIN, is_parsed=False)


def _find_unparsed_mood(chart: PhraseChart, clause: Clause, is_set_off: bool, has_colon: bool) -> Mood:
    """`is_set_off` says that punctuation or a quantifier stands between `clause` and the display."""
    matches = chart.find_matches("endings", max(clause.start, clause.end - MAX_ENDING_WORDS), clause.end)
    ending = next((Mood[match.meaning.upper()] for match in matches if match.end == clause.end), None)
    cues = chart.find_cues(clause.start, clause.end)
    is_open = not is_set_off or has_colon  # the display completes the clause
    if ending in (Mood.GOAL, Mood.MENTION) and is_open:
        return ending
    if clause.mood is Mood.SUPPOSE and is_open and ending is not Mood.CONSEQUENCE:
        return Mood.SUPPOSE
    if ending is Mood.LET or (clause.mood is Mood.LET and is_open and ending is not Mood.CONSEQUENCE):
        return Mood.LET
    is_english = any(chart.skip_words(index) for index in range(clause.start, clause.end))
    is_phrase = clause.end - clause.start <= 3 and chart.get_text(clause.start).isascii()
    if "negation" in cues or ("condition" in cues and is_open):
        return Mood.UNCERTAIN
    if ending in (Mood.CONSEQUENCE, Mood.NARRATIVE):
        return ending
    if (is_set_off or chart.get_text(clause.end - 1) == INLINE) and (is_english or is_phrase):
        return Mood.CONSEQUENCE if clause.mood in (Mood.CONSEQUENCE, Mood.REASON) else Mood.NARRATIVE
    return Mood.UNCERTAIN
