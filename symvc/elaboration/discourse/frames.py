"""The nested frames of a document, and what remains of a fact once its frame has closed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from symvc.documents.formulas.declarations import ALL_NAMES
from symvc.documents.formulas.surface_terms import get_symbol, is_call
from symvc.elaboration.discourse.facts import Fact, Lifetime


class FrameKind(Enum):
    DOCUMENT = auto()
    SECTION = auto()
    STATEMENT = auto()  # of a theorem or an exercise
    PROOF = auto()
    DEFINITION = auto()
    BLOCK = auto()  # an example, a remark or a footnote
    SLIDE = auto()
    LIST = auto()
    ITEM = auto()
    PARAGRAPH = auto()
    SUPPOSITION = auto()  # a case, or what follows "suppose"
    SENTENCE = auto()
    PREVIEW = auto()  # what is said after a display, while the display is read


OUTER_KINDS = frozenset({FrameKind.DOCUMENT, FrameKind.SECTION})
FLOW_KINDS = frozenset({FrameKind.PARAGRAPH, FrameKind.SUPPOSITION, FrameKind.LIST})
# What these say is local to them.
ENCLOSING_KINDS = frozenset(
    {FrameKind.STATEMENT, FrameKind.PROOF, FrameKind.DEFINITION, FrameKind.BLOCK, FrameKind.ITEM}
)


class EntryStatus(Enum):
    IN_FORCE = auto()
    CARRIED = auto()
    EXPIRED = auto()
    HIDDEN = auto()


@dataclass(eq=False)
class ScopeFrame:
    kind: FrameKind
    parent: ScopeFrame | None = None
    name: str = ""  # of an environment
    level: int = 0  # of a section
    is_open: bool = True
    is_superseded: bool = False  # another case has replaced it
    retracted_before: int = 0  # hypotheses with a smaller serial number are only assumed inside this frame
    entries: list[ScopeEntry] = field(default_factory=list)
    children: list[ScopeFrame] = field(default_factory=list)

    def iterate_entries(self) -> Iterator[ScopeEntry]:
        """Yield the entries of this frame and of the frames inside it."""
        yield from self.entries
        for child in self.children:
            yield from child.iterate_entries()

    def iterate_ancestors(self) -> Iterator[ScopeFrame]:
        frame: ScopeFrame | None = self
        while frame is not None:
            yield frame
            frame = frame.parent

    @property
    def is_final(self) -> bool:
        """Whether it has closed for good. The statement of a theorem is opened again for its proof."""
        return not self.is_open and self.kind is not FrameKind.STATEMENT

    def supersede(self) -> None:
        self.is_superseded = True
        for entry in self.iterate_entries():
            entry.closed_status = None

    def find_container(self) -> ScopeFrame:
        """Return the frame for whose lifetime a change that is made in this one lasts."""
        container = next(frame for frame in self.iterate_ancestors() if frame.kind not in FLOW_KINDS)
        return list(container.iterate_ancestors())[-1] if container.kind in OUTER_KINDS else container


@dataclass(eq=False)
class ScopeEntry:
    fact: Fact
    frame: ScopeFrame
    hidden_in: ScopeFrame | None = None  # while this frame is open, the name means something else
    demoted_in: ScopeFrame | None = None  # while this frame is open, the fact is only assumed

    closed_status: tuple[ScopeFrame, EntryStatus] | None = (
        None  # cached, with the outermost closed frame around the entry
    )

    def get_closed_status(self) -> EntryStatus:
        if self.closed_status is not None:
            outermost, status = self.closed_status
            if not outermost.is_open and is_open_frame(outermost.parent):
                return status
        closed = [frame for frame in self.frame.iterate_ancestors() if not frame.is_open]
        self.closed_status = closed[-1], _find_closed_status(self.fact, closed)
        return self.closed_status[1]

    def hide(self, frame: ScopeFrame) -> None:
        if not is_open_frame(self.hidden_in):
            self.hidden_in = frame

    def demote(self, frame: ScopeFrame) -> None:
        if not is_open_frame(self.demoted_in):
            self.demoted_in = frame


def is_open_frame(frame: ScopeFrame | None) -> bool:
    return frame is not None and frame.is_open


def _find_closed_status(fact: Fact, closed: Sequence[ScopeFrame]) -> EntryStatus:
    """Return what remains of `fact`. `closed` are its own frame and those around it that have closed."""
    kinds = {frame.kind for frame in closed}
    if fact.is_directive or closed[0].kind is FrameKind.PREVIEW:
        return EntryStatus.HIDDEN
    if fact.steps:
        return EntryStatus.IN_FORCE
    is_local = not ENCLOSING_KINDS.isdisjoint(kinds)
    is_superseded = any(frame.is_superseded for frame in closed)
    has_ended = {
        Lifetime.PARAGRAPH: FrameKind.PARAGRAPH in kinds or is_local or ALL_NAMES in fact.subjects,
        Lifetime.SECTION: is_local or is_superseded or not kinds.isdisjoint({FrameKind.SECTION, FrameKind.SENTENCE}),
        Lifetime.DOCUMENT: False,
    }[fact.lifetime]
    if has_ended:
        return EntryStatus.HIDDEN if fact.kind else EntryStatus.EXPIRED
    if fact.kind or fact.formula.op == "integer":
        return EntryStatus.CARRIED
    if is_superseded:
        return EntryStatus.EXPIRED
    if fact.is_definition and not fact.is_value:
        return _get_closed_definition_status(fact, kinds)
    is_condition = FrameKind.SENTENCE in kinds and FrameKind.PARAGRAPH in kinds
    is_old_value = fact.is_value and FrameKind.SECTION in kinds
    return EntryStatus.EXPIRED if is_local or is_condition or is_old_value else EntryStatus.CARRIED


def _get_closed_definition_status(definition: Fact, closed_kinds: set[FrameKind]) -> EntryStatus:
    name = definition.formula.args[0]
    # A plain letter is soon used for something else.
    is_distinctive = get_symbol(name).name not in "fgh" if is_call(name) else "_" in get_symbol(name).name
    is_remote = FrameKind.SECTION in closed_kinds and not is_distinctive
    if closed_kinds <= {FrameKind.PARAGRAPH, FrameKind.SECTION, FrameKind.DEFINITION}:
        return EntryStatus.CARRIED if is_remote else EntryStatus.IN_FORCE
    return EntryStatus.EXPIRED if is_remote and not ENCLOSING_KINDS.isdisjoint(closed_kinds) else EntryStatus.CARRIED
