"""The format-independent segments of a document. Macros are already expanded; offsets refer to `SourceMap`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from symvc.documents.sources import DocumentLocation, SourceMap
from symvc.errors import SymvcError
from symvc.syntax.latex import Macros, Token

MAX_INCLUDE_DEPTH = 30
MAX_INCLUDES = 5_000

REFERENCE = "※"  # replaces a cross-reference or a citation in Words
# Kinds of Begin and End that have no printed name.
LIST = "list"
FOOTNOTE = "footnote"
UNDECIDED_BRANCH = "undecided branch"  # of a conditional that cannot be evaluated


@dataclass(frozen=True)
class Words:
    text: str
    offset: int


@dataclass(frozen=True)
class Maths:
    tokens: tuple[Token, ...]
    offset: int
    displayed: bool


@dataclass(frozen=True)
class Break:
    """The end of a paragraph."""


@dataclass(frozen=True)
class Item:
    """The start of a list item. A list is enclosed in a Begin and an End of the kind LIST."""


@dataclass(frozen=True)
class Heading:
    level: int  # a smaller level is higher in the hierarchy
    title: str  # a formula in it is kept as source, between dollar signs


@dataclass(frozen=True)
class Begin:
    """An environment opens. `kind` is its printed name in lower case: "lemma", for one declared as `lem`."""

    kind: str
    title: str
    offset: int


@dataclass(frozen=True)
class End:
    kind: str


@dataclass(frozen=True)
class Directive:
    """A `symvc:` comment."""

    verb: str
    tokens: tuple[Token, ...]
    offset: int


type DocumentSegment = Words | Maths | Break | Item | Heading | Begin | End | Directive


@dataclass
class Document:
    path: Path
    macros: Macros
    segments: list[DocumentSegment] = field(default_factory=list)
    sources: SourceMap = field(default_factory=SourceMap)
    faults: list[tuple[DocumentLocation, str]] = field(default_factory=list)  # what could not be read
    reported_files: set[Path] = field(default_factory=set)  # the files to report on; the others only give context
    root: Path | None = None  # the resolved directory outside which a file supplies only macros
    _included_files: dict[Path, set[Path]] = field(default_factory=dict)  # by the file that includes them
    _open_files: list[Path] = field(default_factory=list)
    _include_count: int = 0

    def is_reported(self, location: DocumentLocation) -> bool:
        return self.sources.resolve_path(location.file) in self.reported_files

    def add_fault(self, offset: int, cause: str) -> None:
        self.faults.append((self.sources.get_location(offset), cause))

    def is_external(self, path: Path) -> bool:
        """Whether `path` is outside the repository, once symbolic links are resolved."""
        return self.root is not None and not self.sources.resolve_path(path).is_relative_to(self.root)

    def is_reading(self, path: Path) -> bool:
        return path.resolve() in self._open_files

    def find_included_files(self, path: Path) -> set[Path]:
        """`path` and the files that it includes at any depth, except the external ones."""
        visited, unvisited = {path}, [path]
        while unvisited:
            children = self._included_files.get(unvisited.pop(), set()) - visited
            visited |= children
            unvisited += children
        return {file for file in visited if not self.is_external(file)}

    @contextmanager
    def enter_file(self, path: Path) -> Iterator[None]:
        """Mark `path` as open. Raise SymvcError on an include cycle, or if the include depth or count exceeds its
        limit.
        """
        self._include_count += 1
        if self.is_reading(path):
            raise SymvcError(f"{path.name} includes itself, through {self._open_files[-1].name}")
        if len(self._open_files) > MAX_INCLUDE_DEPTH or self._include_count > MAX_INCLUDES:
            raise SymvcError(f"includes nest more than {MAX_INCLUDE_DEPTH} deep or number over {MAX_INCLUDES:,}")
        if self._open_files:
            self._included_files.setdefault(self._open_files[-1], set()).add(path.resolve())
        self._open_files.append(path.resolve())
        try:
            yield
        finally:
            self._open_files.pop()
