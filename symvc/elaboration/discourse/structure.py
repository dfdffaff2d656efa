"""Sections, environments and lists as frames of the scope, and the link between a theorem and its proof."""

import re
from dataclasses import dataclass, field, replace

from symvc.documents.prose.lexicon import PhraseChart
from symvc.documents.prose.syntax import CONDITIONING, HYPOTHESIZING
from symvc.documents.prose.words import tokenize_text
from symvc.documents.segments import LIST, Begin, End, Heading
from symvc.elaboration.discourse.appeals import AppealInspector, set_strength
from symvc.elaboration.discourse.facts import DocumentStep, Fact, Lifetime, MarkStrength, StepContext, serial_numbers
from symvc.elaboration.discourse.frames import FrameKind, ScopeFrame
from symvc.elaboration.discourse.marks import create_scope_mark
from symvc.elaboration.discourse.scopes import DocumentScope

MAX_FRAME_DEPTH = 100
MAX_PROOF_CLAIMS = 40  # that the statement of the theorem may use

# Environments by their printed names, or by those that authors give them in a preamble that is not at hand.
CITABLE = re.compile(r"theorem|thm|theo|lem(ma)?|prop(osition)?|fact")
EXERCISE = re.compile(r"exercises?|exer?|problem|prob|question|quiz|homework")
FIXING_TITLE = re.compile(r"[=∈]|\\(?:in|equiv)\b")
FRAME_KINDS = frozendict(
    {
        re.compile(rf"{CITABLE.pattern}|{EXERCISE.pattern}|cor(ollary)?|claim|conjecture"): FrameKind.STATEMENT,
        re.compile(r"proof|pf|solution|sol"): FrameKind.PROOF,
        re.compile(r"def(inition|n|i)?"): FrameKind.DEFINITION,
        re.compile(r"frame"): FrameKind.SLIDE,
        re.compile(LIST): FrameKind.LIST,
        # What these say belongs to the text around them.
        re.compile(r"ass(umption|ump)?|notation|document|abstract|minipage|columns?|multicols"): None,
    }
)


@dataclass
class TheoremEnvironment:
    frame: ScopeFrame
    title: str
    steps: list[DocumentStep] = field(default_factory=list)
    condition_frames: list[ScopeFrame] = field(default_factory=list)  # of its sentences that have "if" or "for all"
    first_conclusion: int | None = None  # the serial number at which its first claim starts
    proof_marker: ScopeFrame | None = None  # open during its proof, which may not use its conclusion
    conclusion_count: int = 0  # of the sentences that make claims


class DocumentStructure:
    def __init__(self, scope: DocumentScope) -> None:
        self.scope = scope
        self.open_theorem: TheoremEnvironment | None = None
        self.last_theorem: TheoremEnvironment | None = None  # which a proof that opens next belongs to
        self.proofs: dict[ScopeFrame, TheoremEnvironment] = {}
        self.title_cues: dict[ScopeFrame, frozenset[str]] = {}
        self.environment = ""  # the innermost one that has no frame
        self.paragraph = scope.open_frame(FrameKind.PARAGRAPH)
        self.paragraph_start = self.section_start = 0  # their first serial numbers

    def start_paragraph(self) -> None:
        self.scope.close_frames(self.paragraph)
        self._open_paragraph()

    def _open_paragraph(self) -> None:
        self.paragraph = self.scope.open_frame(FrameKind.PARAGRAPH)
        self.scope.start_passage()
        self.paragraph_start = self.scope.passage_start

    def _resume_paragraph(self) -> None:
        """After a list, the paragraph that introduced it goes on."""
        frames = self.scope.current.iterate_ancestors()
        frame = next(frame for frame in frames if frame.kind is not FrameKind.SUPPOSITION)
        if frame.kind is FrameKind.PARAGRAPH:
            self.paragraph = frame
        else:
            self._open_paragraph()

    def start_section(self, heading: Heading) -> None:
        scope = self.scope
        frames = list(scope.current.iterate_ancestors())
        parent = next(f for f in frames if f is scope.root or (f.kind is FrameKind.SECTION and f.level < heading.level))
        scope.close_frames(frames[frames.index(parent) - 1])
        self._read_title(scope.open_frame(FrameKind.SECTION, level=heading.level), heading.title)
        self.open_theorem = self.last_theorem = None
        self.section_start = next(serial_numbers)
        self._open_paragraph()

    def start_item(self) -> None:
        frames = list(self.scope.current.iterate_ancestors())
        if (parent := self.scope.find_frame(FrameKind.LIST)) is not None:
            self.scope.close_frames(frames[frames.index(parent) - 1])
            self.scope.open_frame(FrameKind.ITEM)
            self._open_paragraph()
        else:
            self.start_paragraph()

    def begin_environment(self, begin: Begin) -> ScopeFrame | None:
        kind = next((kind for pattern, kind in FRAME_KINDS.items() if pattern.fullmatch(begin.kind)), FrameKind.BLOCK)
        if kind is None or len(list(self.scope.current.iterate_ancestors())) > MAX_FRAME_DEPTH:
            self.environment = begin.kind
            self.start_paragraph()
            return None
        if kind is FrameKind.PROOF and self.open_theorem is not None:  # some authors put the proof inside
            self.end_environment(End(self.open_theorem.frame.name))
        if kind is not FrameKind.LIST:
            self.scope.close_frames(self.paragraph)
        theorem = self._begin_proof(begin.title) if kind is FrameKind.PROOF else None
        frame = self.scope.open_frame(kind, begin.kind)
        if theorem is not None:
            self.proofs[frame] = theorem
            self.scope.add_facts(_list_conditions(theorem), frame)
        elif kind is FrameKind.STATEMENT:
            self.open_theorem = TheoremEnvironment(frame, begin.title)
        self._read_title(frame, f"{begin.kind} {begin.title}")
        self._open_paragraph()
        return frame

    def end_environment(self, end: End) -> None:
        frame = next(
            (ancestor for ancestor in self.scope.current.iterate_ancestors() if ancestor.name == end.kind), None
        )
        if frame is None:
            self.environment = ""
            self.start_paragraph()
            return
        self.scope.close_frames(frame)
        if self.open_theorem is not None and not self.open_theorem.frame.is_open:
            self.last_theorem, self.open_theorem = self.open_theorem, None
        if (theorem := self.proofs.pop(frame, None)) is not None:
            self._end_proof(theorem, frame)
        self._resume_paragraph()

    def _read_title(self, frame: ScopeFrame, title: str) -> None:
        chart = PhraseChart(tokenize_text(title))
        self.title_cues[frame] = chart.cues
        if kind := _classify_title(title, chart):
            appeals = AppealInspector(chart, 0, len(chart.words))
            is_restricting = appeals.is_restricting or not appeals.properties
            strength = MarkStrength.RESTRICTING if is_restricting else MarkStrength.INCIDENTAL
            self.scope.add_facts(set_strength([create_scope_mark(kind, self.scope.offset)], strength), frame)
            self.scope.add_facts(appeals.create_marks(self.scope.offset, Lifetime.SECTION), frame)
        for match in chart.find_matches("theories", 0, len(chart.words)):
            mark = create_scope_mark(match.meaning, self.scope.offset)
            self.scope.add_facts([mark.as_assumed], frame)

    def get_title_cues(self) -> set[str]:
        """Return the cues in the titles of the open environments and of the innermost section."""
        cues: set[str] = set()
        for frame in self.scope.current.iterate_ancestors():
            cues |= self.title_cues.get(frame, set())
            if frame.kind is FrameKind.SECTION:
                break
        return cues

    def _begin_proof(self, title: str) -> TheoremEnvironment | None:
        """A proof has its theorem's hypotheses, but not its conclusion."""
        theorem, self.last_theorem = self.last_theorem, None
        if theorem is None or re.search(r"\bof\b|※", title):
            # It proves an earlier theorem, which it must not use.
            self.scope.demote_cited_claims()
            return None
        self.scope.reopen_frame(theorem.frame)
        during_proof = self.scope.create_frame(FrameKind.PREVIEW)
        theorem.proof_marker = during_proof
        for entry in theorem.frame.iterate_entries():
            is_later = theorem.first_conclusion is not None and entry.fact.serial > theorem.first_conclusion
            is_conclusion = entry.fact.mood not in HYPOTHESIZING and not entry.fact.is_stated and not entry.fact.kind
            if entry.fact.steps or (is_conclusion and not entry.fact.is_definition):
                entry.hide(during_proof)
            elif is_later and theorem.conclusion_count > 1 and not entry.fact.is_definition:
                entry.demote(during_proof)
        for step in theorem.steps:
            step.theorem = ""
        return theorem

    def _end_proof(self, theorem: TheoremEnvironment, proof: ScopeFrame) -> None:
        self.scope.close_frames(theorem.frame)
        if theorem.proof_marker is not None:
            theorem.proof_marker.is_open = False
        claims = [entry.fact for entry in proof.iterate_entries() if entry.fact.steps]
        claims = sorted(claims, key=lambda fact: fact.serial)[-MAX_PROOF_CLAIMS:]
        for step in theorem.steps:
            step.context = StepContext((*step.context.facts, *claims), step.context.expired)
            step.serial = next(serial_numbers)


def _classify_title(title: str, chart: PhraseChart) -> str:
    """Return the kind of mark that `title` leaves on every name in its scope, or an empty string.

    "The case $x < 0$" may make an inequality true, and "The case $p = 1/2$" or "The symmetric case" an identity too.
    """
    words = {word.text for word in chart.words}
    if "constraint" in chart.cues or FIXING_TITLE.search(title) or not words.isdisjoint({"case", "cases"}):
        return "underspecified"
    return "bounded" if "$" in title or "bound" in chart.cues else ""


def _list_conditions(theorem: TheoremEnvironment) -> list[Fact]:
    """Return the "if" and "for all" hypotheses of `theorem`. They are stated only if it makes a single claim."""
    facts = [entry.fact for frame in theorem.condition_frames for entry in frame.entries]
    is_single = theorem.conclusion_count <= 1 and len(theorem.condition_frames) == 1
    is_single &= not any(entry.demoted_in for frame in theorem.condition_frames for entry in frame.entries)
    parents = (parent for frame in theorem.condition_frames for parent in frame.iterate_ancestors())
    is_single &= not any(parent.kind is FrameKind.LIST for parent in parents)
    conditions = (fact for fact in facts if fact.mood in CONDITIONING or fact.kind)
    return [replace(fact, is_stated=fact.is_stated and is_single) for fact in conditions]
