"""A sentence as a sequence of clauses, each parsed whole or left unparsed."""

from collections.abc import Iterator

from symvc.documents.formulas.relations import is_range
from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.statements import StatementGrammar, get_subject_terms, iterate_descriptions
from symvc.documents.prose.syntax import CONDITIONING, QUANTIFYING, Clause, Mood, Opaque, Statement
from symvc.documents.prose.words import DISPLAY, PUNCTUATION

MAX_PARSED_WORDS = 200  # a longer sentence is left unparsed
OPENER_MOODS = frozendict(
    {"let": Mood.LET, "introduce": Mood.LET, "iterate": Mood.LET, "name": Mood.LET, "denote": Mood.LET}
    | {mood.name.lower(): mood for mood in Mood}
)
# A clause with one of these openers keeps its mood even if the rest of it is not parsed.
UNAMBIGUOUS_OPENERS = ("let", "denote", "suppose", "if", "for_all", "exists", "consequence")
UNAMBIGUOUS_WORDS = frozenset({"where", "since", "because", "fix", "pick", "choose", "define", "for", "here"})
MARKER_MOODS = frozendict(
    consequence=Mood.CONSEQUENCE,
    restatement=Mood.CONSEQUENCE,
    case=Mood.SUPPOSE,
    contradiction=Mood.SUPPOSE,
    without_loss=Mood.SUPPOSE,
    standing=Mood.SUPPOSE,
    contrast=Mood.NARRATIVE,
    general=Mood.NARRATIVE,
    otherwise=Mood.CONSEQUENCE,
    adoption=Mood.CONSEQUENCE,
) | {"global": Mood.SUPPOSE}


class ClauseSplitter:
    def __init__(self, chart: PhraseChart) -> None:
        self.chart = chart
        self.grammar = StatementGrammar(chart)
        self.clauses: list[Clause] = []
        self.markers: set[str] = set()
        self.separators: set[str] = set()
        self.mood = Mood.NARRATIVE  # of the next clause, if it has no opener

    def split_sentence(self) -> list[Clause]:
        index = 0
        while text := self.chart.get_text(index):
            if text == DISPLAY:
                index = self._add_clause(Clause(index, index + 1, self.mood, is_display=True))
                self.mood = Mood.NARRATIVE
            elif text in PUNCTUATION or self.chart.skip_words(index, "and"):
                self.separators.add(text if text in PUNCTUATION else "and")
                if text == ";" and self.mood is not Mood.LET:
                    self.mood = Mood.NARRATIVE
                index = max(self.chart.skip_words(index, "and"), default=index + 1)
            else:
                index = self._read_clause(index)
        if self.markers:
            self._add_clause(Clause(index, index, self.mood))
        return self.clauses

    def _add_clause(self, clause: Clause) -> int:
        clause.markers, self.markers = self.markers, set()
        clause.separators, self.separators = self.separators, set()
        self.clauses.append(clause)
        self.mood = clause.mood
        return clause.end

    def _read_clause(self, start: int) -> int:
        """Read a marker or a clause at `start`, and return the index after it."""
        markers = self.chart.get_matches("markers", start)
        openers = self.chart.get_matches("openers", start)
        if markers and not (openers and openers[0].end > markers[0].end):
            self._add_marker(markers[0].meaning)
            return markers[0].end
        if self.chart.get_text(start) == "that" and self.clauses:
            return start + 1
        is_too_long = len(self.chart.words) > MAX_PARSED_WORDS
        candidates = (
            [] if is_too_long else [candidate for candidate in self._parse_clauses(start) if self._can_end(candidate)]
        )
        if not candidates:
            return self._add_clause(self._create_unparsed_clause(start))
        known = [candidate for candidate in candidates if not _has_opaque_words(candidate.statement)]
        longest = max(candidates, key=lambda clause: clause.end)
        # Opaque words are a last resort: they do not replace a parse that stops at the end of a clause.
        complete = [
            candidate for candidate in known if self.grammar.is_boundary(candidate.end) and candidate.end >= longest.end
        ]
        return self._add_clause(complete[0] if complete else longest)

    def _add_marker(self, meaning: str) -> None:
        is_continuation = meaning == "contrast" and bool(self.markers)
        self.markers.add(meaning)
        if meaning == "example" and self.clauses:
            self.mood = Mood.UNCERTAIN
        elif not is_continuation:
            self.mood = MARKER_MOODS.get(meaning, self.mood)

    def _parse_clauses(self, start: int) -> Iterator[Clause]:
        grammar = self.grammar
        for opener in self.chart.get_matches("openers", start):
            mood = OPENER_MOODS[opener.meaning]
            body_start = opener.end
            if mood is Mood.SUPPOSE and self.chart.get_text(body_start + 1) == "for":
                body_start = grammar.skip_comma(body_start)
            if opener.meaning in ("name", "denote"):
                parses = grammar.parse_naming(body_start)
            else:
                parses = self._parse_body(mood, body_start)
            for statement, end in parses:
                yield Clause(start, end, mood, statement, has_opener=True, body_start=body_start)
            if opener.meaning not in ("name", "denote") and (
                opener.meaning != "iterate" or self.chart.get_text(opener.end) == DISPLAY
            ):
                yield Clause(start, opener.end, mood, has_opener=True, body_start=opener.end)
        for statement, end in grammar.parse_statements(start):
            yield Clause(start, end, self._inherit_mood(statement, end), statement, body_start=start)
        if self.mood is Mood.LET and self.clauses[-1].is_parsed:
            for statement, end in grammar.parse_declarations(start):
                yield Clause(start, end, Mood.LET, statement, body_start=start)

    def _parse_body(self, mood: Mood, start: int) -> list[tuple[Statement, int]]:
        if mood in QUANTIFYING or mood is Mood.EXISTS:
            return self.grammar.parse_items(start)
        if mood in (Mood.LET, Mood.WHERE):
            return self.grammar.parse_declarations(start)
        return self.grammar.parse_statements(start)

    def _inherit_mood(self, statement: Statement, end: int) -> Mood:
        """Return the mood of a statement with no opener, which ends at `end`."""
        previous = self.clauses[-1] if self.clauses else None
        if previous is None or self.markers & MARKER_MOODS.keys():
            return self.mood
        if not previous.is_parsed and ";" not in self.separators:
            return Mood.UNCERTAIN
        if self.mood in CONDITIONING and "and" not in self.separators:
            # "If x > 0, y > 0, then" lists conditions, and "If x > 0, x^2 > 0" has reached its conclusion.
            following = self.chart.get_text(self.grammar.skip_comma(end))
            is_listed = following in ("then", "and") and all(map(is_range, get_subject_terms(statement)))
            return self.mood if is_listed and self.mood is Mood.IF else Mood.CONSEQUENCE
        return self.mood

    def _can_end(self, clause: Clause) -> bool:
        chart, end = self.chart, clause.end
        if clause.statement is None:
            following = self.grammar.skip_comma(end) + (chart.get_text(end) == ":")
            is_quantified = bool(chart.get_matches("openers", following, "for_all", "for"))
            is_interrupted = following > end or (is_quantified and clause.mood not in QUANTIFYING)
            return is_interrupted or chart.get_text(end) == DISPLAY
        if self.grammar.is_boundary(end) or chart.skip_words(end, "and"):
            return True
        if chart.get_matches("markers", end, "consequence", "addition", "standing", "global", "without_loss"):
            return True
        if chart.get_matches("openers", end, "consequence"):
            return True
        if any(chart.get_text(index) == DISPLAY for index in chart.skip_words(end, "such_that")):
            return True
        if chart.get_text(end) == "with" and (formula := self.grammar.get_formula(end + 1)) and formula.is_relation:
            return clause.mood is Mood.SUPPOSE
        # A condition needs no comma before its main clause.
        is_main_clause = bool(chart.skip_words(end, "subject")) or chart.get_text(end) in ("let", "define")
        return clause.mood in (*CONDITIONING, Mood.REASON) and is_main_clause

    def _create_unparsed_clause(self, start: int) -> Clause:
        openers = self.chart.get_matches("openers", start)
        is_unambiguous = self.chart.get_text(start) in UNAMBIGUOUS_WORDS
        opener = next(
            (candidate for candidate in openers if is_unambiguous or candidate.meaning in UNAMBIGUOUS_OPENERS), None
        )
        if opener is not None:
            end = opener.end if self.grammar.is_boundary(opener.end) else self.grammar.find_boundary(opener.end)
            mood = OPENER_MOODS[opener.meaning]
            return Clause(start, end, mood, is_parsed=False, has_opener=True, body_start=opener.end)
        is_continued = not self.clauses or bool(self.markers) or "and" in self.separators
        is_continued |= self.mood in (Mood.LET, Mood.SUPPOSE, Mood.WHERE)
        mood = self.mood if is_continued or self.mood is Mood.CONSEQUENCE else Mood.NARRATIVE
        return Clause(start, self.grammar.find_boundary(start), mood, is_parsed=False, body_start=start)


def _has_opaque_words(statement: Statement | None) -> bool:
    descriptions = iterate_descriptions(statement) if statement is not None else ()
    return any(isinstance(modifier, Opaque) for description in descriptions for modifier in description.modifiers)
