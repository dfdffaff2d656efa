"""The format-independent document model of the notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from symvc.kernel.terms import Term
from symvc.printing.exhibits import Figure
from symvc.printing.latex.printer import LatexPrinter
from symvc.typesetting.settings import ExportSettings


@dataclass(frozen=True)
class MathSpan:
    latex: str


@dataclass(frozen=True)
class StyledSpan:
    style: Literal["emphasis", "bold"]
    text: RichText


@dataclass(frozen=True)
class ReferenceSpan:
    """Rendered as a link if `name` is a label in the document, and otherwise as code."""

    name: str
    is_number: bool = False  # "1.2", not "Lemma 1.2"


@dataclass(frozen=True)
class CitationSpan:
    source: str
    where: str = ""


type Span = str | Term | MathSpan | StyledSpan | ReferenceSpan | CitationSpan
type RichText = tuple[Span, ...]


class StatusMark(StrEnum):
    NONE = "none"
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


MARK_WARNINGS = frozendict({StatusMark.REFUTED: "false", StatusMark.UNKNOWN: "not proved"})


@dataclass(frozen=True)
class HeadingBlock:
    level: int  # 1 for a section
    text: RichText


@dataclass(frozen=True)
class ParagraphBlock:
    text: RichText


@dataclass(frozen=True)
class BulletList:
    items: tuple[RichText, ...]


@dataclass(frozen=True)
class DisplayBlock:
    formula: Term | str
    punctuation: str = ""


@dataclass(frozen=True)
class ChainLink:
    """One step of a chain. With no `sign`, `term` is a whole statement."""

    sign: str
    term: Term
    reason: RichText = ()
    mark: StatusMark = StatusMark.NONE
    left: Term | None = None  # set if the link does not continue the previous one, as in a list of definitions


@dataclass(frozen=True)
class ChainBlock:
    start: Term | None
    links: tuple[ChainLink, ...]
    punctuation: str = "."


@dataclass(frozen=True)
class TableGrid:
    header: tuple[RichText, ...]
    rows: tuple[tuple[RichText, ...], ...]
    align: str
    groups: tuple[tuple[RichText, int], ...] = ()
    rules: tuple[int, ...] = ()


@dataclass(frozen=True)
class NumberedLabel:
    kind: str  # "lemma", "table"...
    number: str
    anchor: str

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.number}".strip()


@dataclass(frozen=True)
class FloatBlock:
    label: NumberedLabel
    caption: RichText
    content: TableGrid | Figure


@dataclass(frozen=True)
class ResultBlock:
    """A definition, a theorem with its proof, or a remark."""

    label: NumberedLabel
    title: RichText
    statement: tuple[Block, ...]
    proof: tuple[Block, ...] = ()
    established: bool = True
    directives: tuple[str, ...] = ()  # directives for running `symvc check` on the exported notes

    @property
    def proof_directives(self) -> tuple[str, ...]:
        """The directives for the proof. Displays in a prose proof are skipped, since they hold only in context."""
        return self.directives if any(isinstance(block, ChainBlock) for block in self.proof) else ("skip",)


type Block = HeadingBlock | ParagraphBlock | BulletList | DisplayBlock | ChainBlock | FloatBlock | ResultBlock

WE_HAVE = ParagraphBlock(("We have",))
CITED_RESULTS_TITLE = "What is taken on trust"


def join_list(items: Sequence[RichText], last_separator: str = " and ") -> RichText:
    """Join `items` as an English list: a, b and c."""
    spans: list[Span] = []
    for index, item in enumerate(items):
        if index:
            spans.append(last_separator if index == len(items) - 1 else ", ")
        spans += item
    return tuple(spans)


def join_texts(separator: str, *texts: RichText) -> RichText:
    """Join the nonempty `texts` with `separator`."""
    return tuple(span for text in texts if text for span in (separator, *text))[1:]


def make_paragraphs(text: Sequence[Span]) -> list[ParagraphBlock]:
    """Return one paragraph, or none if `text` is empty."""
    return [ParagraphBlock(tuple(text))] if text else []


def concatenate_blocks(before: Sequence[Block], after: Sequence[Block]) -> tuple[Block, ...]:
    """Concatenate `before` and `after`, merging the two paragraphs at the boundary, if any."""
    if before and after and isinstance(before[-1], ParagraphBlock) and isinstance(after[0], ParagraphBlock):
        return (*before[:-1], ParagraphBlock((*before[-1].text, " ", *after[0].text)), *after[1:])
    return (*before, *after)


@dataclass(frozen=True)
class NotesDocument:
    printer: LatexPrinter
    settings: ExportSettings
    blocks: tuple[Block, ...]
    title: RichText = ()
    preface: tuple[Block, ...] = ()
    legend: RichText = ()  # explains the status marks
    cited_results: tuple[Block, ...] = ()  # the dependents of each cited theorem
    labels: Mapping[str, NumberedLabel] = field(default_factory=dict)  # by name
    sources: Mapping[str, RichText] = field(default_factory=dict)  # the bibliography, keyed by source string
    numbered_by_section: bool = False

    def iter_bibliography(self) -> Iterator[tuple[int, RichText]]:
        return enumerate(self.sources.values(), 1)

    def get_source_number(self, source: str) -> int:
        return list(self.sources).index(source) + 1

    def get_sections(self) -> list[HeadingBlock]:
        return [block for block in self.blocks if isinstance(block, HeadingBlock) and block.level == 1]

    def iter_floats(self) -> Iterator[FloatBlock]:
        return (block for block in self.blocks if isinstance(block, FloatBlock))
