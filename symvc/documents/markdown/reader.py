"""The files of one Markdown document: its includes, and the macros of its project."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from symvc.documents.markdown.metadata import Metadata, parse_front_matter, parse_metadata
from symvc.documents.markdown.page import Page
from symvc.documents.markdown.state import MarkdownState
from symvc.documents.masters import TEX_SUFFIXES
from symvc.documents.project import find_nearest, normalize_path
from symvc.documents.segments import Break
from symvc.documents.sources import read_file
from symvc.errors import SymvcError

QUARTO_PROJECT_FILES = ("_quarto.yml", "_quarto.yaml")
PROJECT_FILES = (*QUARTO_PROJECT_FILES, "myst.yml", "_output.yml")
MACRO_SUFFIXES = (*TEX_SUFFIXES, ".sty")


class MarkdownReader(MarkdownState):
    def read_document(self, path: Path) -> None:
        with self.writer.open_file(path, include_offset=None):
            text = read_file(path)
            self.read_configuration(path)
            self.read_text(path, text)

    def read_configuration(self, path: Path) -> None:
        """Read the macros of the project of `path`. Its renderer, not symvc, reports a damaged project file."""
        if project_file := find_nearest(path, *PROJECT_FILES):
            with suppress(SymvcError):
                self._read_metadata(project_file, parse_metadata(read_file(project_file)) or Metadata())

    def read_text(self, path: Path, text: str, lines: Sequence[int] = ()) -> None:
        """`lines` numbers the lines of `text`, if it is not the whole file."""
        start = self.document.sources.add_file(path, text, lines)
        self.document.macros.context.record_declarations(text)
        metadata = parse_front_matter(text)
        self._read_metadata(path, metadata)
        Page(self, path, text, start, metadata.line_count).read()
        self.writer.add_segment(Break())

    def _read_metadata(self, path: Path, metadata: Metadata) -> None:
        with self.writer.mute():
            for name in metadata.files:
                file = path.parent / name
                if file.suffix.lower() in MACRO_SUFFIXES and os.path.isfile(file):
                    with suppress(SymvcError):
                        self.tex.read_file(normalize_path(file), include_offset=None)
            for source in metadata.definitions:
                start = self.document.sources.add_file(path, source, [1 for _ in source.split("\n")])
                self.tex.read_text(path, source, start)

    def include_file(self, name: str, includer: Path, offset: int, is_quarto: bool) -> None:
        name = name.strip().strip("\"'")
        path = next(filter(os.path.isfile, self._list_candidates(name, includer, is_quarto)), None)
        try:
            if path is None:
                raise SymvcError(f"cannot find the included file {name[:200]!r}")
            path = normalize_path(path)
            if path.suffix.lower() in MACRO_SUFFIXES:
                self.tex.read_file(path, offset)
            else:
                with self.writer.open_file(path, offset):
                    self.read_text(path, read_file(path))
        except SymvcError as error:
            self.document.add_fault(offset, str(error))

    def _list_candidates(self, name: str, includer: Path, is_quarto: bool) -> list[Path]:
        """Quarto resolves a path against the main document, also in a nested include; MyST against the includer."""
        main_directory = self.document.path.parent
        if name.startswith("/"):
            project_file = find_nearest(self.document.path, *QUARTO_PROJECT_FILES, "myst.yml", "_config.yml")
            return [(project_file.parent if project_file else main_directory) / name.lstrip("/"), Path(name)]
        directories = (main_directory, includer.parent) if is_quarto else (includer.parent, main_directory)
        return [directory / name for directory in directories]
