"""The state that the files of one LaTeX document share, and the state of reading one file."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from symvc.documents.sources import read_file
from symvc.documents.tex.stream import ExpandedStream
from symvc.documents.writer import SegmentWriter
from symvc.errors import SymvcError
from symvc.syntax.latex import Token

_LISTS = """itemize enumerate description list compactitem compactenum compactdesc inparaitem inparaenum asparaitem
    asparaenum questions parts subparts tasks"""
LISTS = frozenset(name + star for name in _LISTS.split() for star in ("", "*"))


class TexState(ABC):
    def __init__(self, writer: SegmentWriter) -> None:
        self.writer, self.document = writer, writer.document
        self.context = self.document.macros.context
        self.base_directory = self.document.path.parent  # where TeX runs
        self.import_directories: list[Path] = []
        self.generated_files: dict[str, tuple[Path, str, int]] = {}  # by filecontents: its file, text and offset
        self.class_options: list[str] = []
        self.passed_options: dict[str, list[str]] = {}
        self.theorem_kinds: dict[str, str] = {}  # the printed name of each declared theorem environment
        self.boxed_theorems: set[str] = set()
        self.lists = set(LISTS)
        self.environments: list[str] = []  # those that are open
        self.unread_environments: list[tuple[str, int]] = []  # the name and the offset of each that is open
        self.undecided_environments: Counter[str] = Counter()
        self.titled_environment = ""  # the one whose title the writer is collecting
        self.has_begun_document = False
        self.has_ended_document = False
        self.stops_after_preamble = False

    def read_file(self, path: Path, include_offset: int | None, package_options: list[str] | None = None) -> int:
        """Returns the offset of the file. It is a package or a class if `package_options` is not None."""
        with self.writer.open_file(path, include_offset):
            text = read_file(path)
            start = self.document.sources.add_file(path, text)
            self.read_text(path, text, start, package_options)
        return start

    def read_generated_file(self, name: str, package_options: list[str] | None) -> None:
        path, text, start = self.generated_files[name]
        line = self.document.sources.get_location(start).line
        with self.document.enter_file(path.with_name(f"{path.name}#{Path(name).name}")):
            if self.document.is_external(path) and not self.writer.is_external:
                raise SymvcError(f"{name} is written by a file outside the repository")
            start = self.document.sources.add_file(path, text, range(line, line + text.count("\n") + 1))
            self.read_text(path, text, start, package_options)

    @abstractmethod
    def read_text(self, path: Path, text: str, start: int, package_options: list[str] | None = None) -> None:
        """Read `text`, which is already at the offset `start` of the document's sources."""

    def begin_preamble(self) -> None:
        if not self.context.is_in_preamble:
            self.context.is_in_preamble = True
            self.writer.mute_depth += 1

    def end_preamble(self) -> None:
        self.has_begun_document = True
        if self.context.is_in_preamble:
            self.context.is_in_preamble = False
            self.writer.mute_depth -= 1


class FileState(ABC):
    def __init__(self, shared: TexState, path: Path, tokens: list[Token], is_package: bool = False) -> None:
        self.shared, self.path, self.is_package = shared, path, is_package
        self.writer, self.document, self.context = shared.writer, shared.document, shared.context
        self.expander = self.document.macros.create_expander(tokens, self.has_file)
        self.stream = ExpandedStream(self.expander.run())
        self.is_subdocument = False  # it has its own document environment, inside that of its master
        self._branch_depth = 0
        self._brace_depth = 0
        self._deferred: list[tuple[int, Callable[[], None]]] = []

    @abstractmethod
    def has_file(self, name: str) -> bool: ...

    def add_fault(self, offset: int, cause: str) -> None:
        """Preambles, packages and pictures use more of TeX than is read here, so their faults are not reported."""
        if not self.writer.is_muted:
            self.document.add_fault(offset, cause)

    def defer_to_group_end(self, action: Callable[[], None]) -> None:
        """Run `action` at the end of the group whose opening brace was just consumed."""
        self._brace_depth += 1
        self._deferred.append((self._brace_depth, action))

    def begin_document(self) -> None:
        self.is_subdocument |= self.shared.has_begun_document
        self.shared.end_preamble()
        if self.shared.stops_after_preamble:
            self.shared.has_ended_document = True
            self.expander.end_input(finishes_line=False)

    def end_document(self) -> None:
        if not self.is_subdocument and not self.context.table.is_in_undecided_branch:
            self.shared.has_ended_document = True
        self.expander.end_input(finishes_line=False)
