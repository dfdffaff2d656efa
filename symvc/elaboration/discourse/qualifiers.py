"""What is said of a display after it: in the rest of its sentence, or in the next one."""

from collections.abc import Iterator, Sequence

from symvc.documents.prose.syntax import CONDITIONING, HYPOTHESIZING, QUANTIFYING, Clause, Mood
from symvc.elaboration.discourse.appeals import AppealInspector, set_strength
from symvc.elaboration.discourse.facts import MarkStrength
from symvc.elaboration.discourse.interpretation import ClauseMeaning, SentenceInterpreter
from symvc.elaboration.discourse.marks import Uncertainty, create_scope_mark

QUALIFYING_CUES = ("validity", "nonveridical", "condition")
QUALIFYING_MOODS = frozenset({*CONDITIONING, Mood.WHERE, Mood.EXISTS})


def find_qualifiers(clauses: Sequence[Clause], index: int, has_conditions: bool) -> range:
    """Return the clauses that qualify the display at `index`: "for all x", "where x > 0", "if n > 1".

    `has_conditions` says that a condition stands before the display too.
    """
    start = end = index + 1
    for clause in clauses[start:]:
        if clause.is_display or clause.mood not in QUALIFYING_MOODS or clause.markers - {"neutral"}:
            break
        if (clause.has_opener and clause.is_coordinated) or (end == start and not clause.has_opener):
            break
        end += 1
    # In "if x < 0, A, if x > 0, B", the second condition belongs to the next display.
    rest = clauses[end:]
    if has_conditions and any(clause.is_display for clause in rest) and not rest[0].is_coordinated:
        is_prefix = rest[0].is_display or rest[0].mood is Mood.CONSEQUENCE
        return range(start, start if is_prefix else end)
    return range(start, end)


def preview_clauses(
    sentence: SentenceInterpreter, start: int, next_sentence: SentenceInterpreter | None
) -> Iterator[ClauseMeaning]:
    """Yield what the clauses from `start` on, and the next sentence, may be saying of the display before them."""
    clauses = sentence.clauses
    last_display = max(index for index, clause in enumerate(clauses) if clause.is_display)
    for index, clause in enumerate(clauses[start:], start):
        is_next_condition = index < last_display and clause.mood in CONDITIONING and clause.statement is not None
        if "consequence" in clause.markers or is_next_condition:
            break
        if clause.is_display and clauses[index - 1].mood in QUALIFYING_MOODS:
            yield sentence.interpret_qualifying_display(index)
        elif not clause.is_display and clause.mood is not Mood.CONSEQUENCE:
            yield sentence.interpret_clause(index)
    if next_sentence is not None and last_display < start:
        yield from _preview_sentence(next_sentence)


def _preview_sentence(sentence: SentenceInterpreter) -> Iterator[ClauseMeaning]:
    parsed = sentence.parsed
    is_about_display = bool(parsed.chart.get_matches("cues", 0, "reference"))  # "here...", "this holds..."
    if not parsed.clauses or (parsed.has_display and not is_about_display):
        return
    for index in parsed.find_segment(0):
        clause, meaning = parsed.clauses[index], sentence.interpret_clause(index)
        if clause.mood is Mood.CONSEQUENCE:
            meaning.facts = []
        if is_about_display:
            if clause.mood in QUANTIFYING:  # "this holds for all x"
                meaning.uncertainty.demoted_names += (name for group in meaning.subjects for name in group)
            if not clause.is_parsed and "operation" not in parsed.chart.find_cues(clause.start, clause.start + 1):
                mark = create_scope_mark("underspecified", parsed.sentence.offset)
                appeals = AppealInspector(parsed.chart, clause.start, clause.end)
                is_restricting = appeals.is_restricting or not appeals.cues.isdisjoint(QUALIFYING_CUES)
                is_restricting |= clause.mood in HYPOTHESIZING or parsed.chart.get_text(0) in ("here", "where")
                strength = MarkStrength.RESTRICTING if is_restricting else MarkStrength.INCIDENTAL
                meaning.uncertainty.marks += set_strength([mark], strength)
            yield meaning
        elif clause.mood is not Mood.LET and "contrast" not in parsed.markers:  # it may be an afterthought
            facts = [fact for fact in meaning.facts if not fact.is_definition]
            marks = [mark for mark in meaning.uncertainty.marks if not mark.is_transient_mark]
            marks += meaning.uncertainty.standing_marks
            if not parsed.formulas:
                marks += meaning.uncertainty.next_display_marks
            yield ClauseMeaning(facts, uncertainty=Uncertainty(marks))
