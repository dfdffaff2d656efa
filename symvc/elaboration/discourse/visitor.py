"""Visit a document from top to bottom, and collect its steps with the facts in scope at each."""

from collections.abc import Iterable

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.prose.roles import DisplayRole
from symvc.documents.prose.syntax import Mood
from symvc.documents.segments import LIST, Begin, Break, Document, End, Heading, Item
from symvc.elaboration.discourse.displays import ChainState
from symvc.elaboration.discourse.facts import DocumentStep, Fact, serial_numbers
from symvc.elaboration.discourse.frames import FrameKind
from symvc.elaboration.discourse.inline_claims import announces_results
from symvc.elaboration.discourse.interpretation import ParsedSentence
from symvc.elaboration.discourse.marks import create_scope_mark
from symvc.elaboration.discourse.names import find_new_variables
from symvc.elaboration.discourse.regimes import RegimeTracker
from symvc.elaboration.discourse.sentence_visitor import SentenceVisitor
from symvc.elaboration.discourse.sentences import Passage, Sentence, split_passages
from symvc.elaboration.discourse.stance import is_opening_contradiction
from symvc.elaboration.discourse.state import ReaderState
from symvc.syntax.surface import make_variable

LOOKAHEAD = 3  # sentences after a display that may qualify it or take it back


class DocumentVisitor:
    def __init__(self, document: Document, initial_facts: Iterable[Fact]) -> None:
        self.state = ReaderState(document, initial_facts)
        self.passages = split_passages(document.segments)
        self.paragraph_starts = (0, 0)  # the serial numbers at which the last two paragraphs began
        self.list_conditions: list[Fact] = []  # of a sentence that a list completes
        self.regimes = RegimeTracker()
        self._parsed: dict[int, tuple[object, ParsedSentence]] = {}

    def visit_document(self) -> list[DocumentStep]:
        for index, passage in enumerate(self.passages):
            if not isinstance(passage, Sentence):
                self._visit_structure(index, passage)
                continue
            try:
                self._visit_sentence(index, passage)
            except Exception as error:  # an internal error must not prevent the report on the other sentences
                self._recover_from_error(passage, error)
            self._parsed.pop(index, None)
        return self.state.steps

    def _recover_from_error(self, sentence: Sentence, error: Exception) -> None:
        """Report `error` and mark the rest of the paragraph, since `sentence` may have restricted or retracted
        anything.
        """
        self.state.document.add_fault(sentence.offset, f"symvc failed on this sentence: {error!r}")
        for frame in list(self.state.discourse.local_frames):
            self.state.discourse.close_local_frame(frame)
        self.state.scope.start_segment()
        self.state.scope.retract_hypotheses()
        self.state.scope.add_facts([create_scope_mark("tied", sentence.offset)], self.state.structure.paragraph)

    def _visit_structure(self, index: int, passage: Passage) -> None:
        structure = self.state.structure
        match passage:
            case Break() if self._is_continued(index):
                return
            case Break():
                structure.start_paragraph()
                self.state.stance.start_paragraph()
            case Item():
                structure.start_item()
            case Heading():
                structure.start_section(passage)
            case Begin(kind):
                frame = structure.begin_environment(passage)
                if kind == LIST and frame is not None:
                    self.state.scope.add_facts(self.list_conditions, frame)
                else:
                    self.state.stance.start_paragraph()
            case End(kind):
                structure.end_environment(passage)
                self.state.announced_role = None
        self.state.referents.pop("", None)
        self.regimes.start_paragraph()
        if isinstance(passage, Heading):
            self.state.discourse.close_next_display_frame()
        self.paragraph_starts = (self.paragraph_starts[1], next(serial_numbers))
        if isinstance(passage, Heading) or (isinstance(passage, Begin | End) and passage.kind != LIST):
            self.state.chain_state, self.state.discourse.cases = ChainState(), []
            if not isinstance(passage, Begin):
                self.state.stance.start_section()

    def _is_continued(self, index: int) -> bool:
        """Return whether the paragraph after the break at `index` draws a consequence of the sentence before it."""
        previous, following = self.passages[max(index - 1, 0)], self.passages[index + 1 : index + 2]
        has_hypotheses = isinstance(previous, Sentence) and not any(
            math_segment.displayed for math_segment in previous.formulas
        )
        return has_hypotheses and any(
            isinstance(next_passage, Sentence) and next_passage.text.startswith("Then") for next_passage in following
        )

    def _parse_sentence(self, index: int, sentence: Sentence) -> ParsedSentence:
        key = (self.state.names.names, self.state.names.find_variables(), self.state.names.get_log_base())
        if index not in self._parsed or self._parsed[index][0] != key:
            formulas = [self.state.names.parse_formula(math_segment) for math_segment in sentence.formulas]
            self._parsed[index] = key, ParsedSentence(sentence, formulas)
        return self._parsed[index][1]

    def _parse_following(self, index: int) -> list[ParsedSentence]:
        """Return the sentences after the one at `index`, up to the next heading, item or theorem."""
        following: list[ParsedSentence] = []
        for later, passage in enumerate(self.passages[index + 1 : index + 4 * LOOKAHEAD], index + 1):
            if isinstance(passage, Sentence):
                following.append(self._parse_sentence(later, passage))
            elif not isinstance(passage, Break | End):
                break
            if len(following) == LOOKAHEAD or (following and following[-1].has_display):
                break
        return following

    def _visit_sentence(self, index: int, sentence: Sentence) -> None:
        scope, discourse = self.state.scope, self.state.discourse
        scope.offset = sentence.offset
        scope.start_segment()
        parsed = self._parse_sentence(index, sentence)
        if variables := set(find_new_variables(parsed)):
            parsed = ParsedSentence(
                sentence,
                [self.state.names.parse_formula(math_segment, variables) for math_segment in sentence.formulas],
            )
        for offset, cause in (fault for formula in parsed.formulas for fault in formula.iter_syntax_errors()):
            self.state.document.add_fault(offset, cause)
        self.state.stance.read_sentence(parsed, discourse.get_container())
        if parsed.is_question:
            scope.retract_hypotheses(before=scope.display_start)
        if "proof" in parsed.cues:
            scope.demote_cited_claims()
        discourse.open_conditions()
        needs_lookahead = bool(parsed.formulas or self.state.names.names.arrays)
        antecedents = self.state.referents.get("")
        step_count = len(self.state.steps)
        SentenceVisitor(self.state, parsed, self._parse_following(index) if needs_lookahead else []).visit_clauses()
        self.regimes.read_sentence(parsed, self.state.steps[step_count:])
        declarations = (
            Fact(make_declaration("variable", make_variable(name)), sentence.offset) for name in sorted(variables)
        )
        scope.add_facts(declarations, discourse.get_hypothesis_frame())
        if self.state.referents.get("") is antecedents and parsed.has_display:
            self.state.referents.pop("", None)
        is_open = not sentence.text.endswith((".", "?", "!")) and not parsed.has_display
        self.list_conditions = discourse.list_conditions() if is_open else []
        discourse.close_conditions()
        discourse.standing_frame = None
        self._announce_role(parsed, is_open)
        if "contradiction" in parsed.cues and not is_opening_contradiction(parsed):
            start = discourse.supposition_start if discourse.cases else self.paragraph_starts[0]
            self.state.stance.close_contradiction(self.state.steps, min(start, self.paragraph_starts[1]))
            discourse.supersede_cases()
            scope.retract_hypotheses()

    def _announce_role(self, parsed: ParsedSentence, is_open: bool) -> None:
        if self.state.scope.find_frame(FrameKind.LIST) is None:
            self.state.lists_results = announces_results(parsed.chart, parsed.clauses)
        words = {word.text for word in parsed.chart.words}
        if parsed.has_display or not (is_open or words & {"following", "follows", "below"}):
            if self.state.scope.find_frame(FrameKind.LIST) is None:
                self.state.announced_role = None
        elif any(clause.mood in (Mood.SUPPOSE, Mood.IF) and not clause.statement for clause in parsed.clauses[-2:]):
            self.state.announced_role = DisplayRole(Mood.SUPPOSE, is_parsed=False)
        elif not parsed.cues.isdisjoint({"condition", "definition", "bound", "constraint", "equation"}):
            self.state.announced_role = DisplayRole(
                Mood.LET if "definition" in parsed.cues else Mood.UNCERTAIN, is_parsed=False
            )
