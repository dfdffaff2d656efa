"""Notes in LaTeX, Markdown and notebooks to prose, formulas and structure, each with its location."""

from collections.abc import Sequence
from pathlib import Path

from symvc.documents.masters import (
    MARKDOWN_SUFFIXES,
    TEX_SUFFIXES,
    MasterSearch,
    find_declared_master,
    has_own_preamble,
)
from symvc.documents.project import find_repository, find_root
from symvc.documents.segments import Document
from symvc.documents.sources import DocumentLocation, UnreadableFileError
from symvc.documents.tex import TexReader, create_macros
from symvc.documents.writer import SegmentWriter
from symvc.syntax.latex.tokens import describe_internal_error
lazy from symvc.documents.markdown import MarkdownReader
lazy from symvc.documents.notebook import read_notebook

SUFFIXES = frozenset({*TEX_SUFFIXES, *MARKDOWN_SUFFIXES, ".ipynb"})


def read_document(path: Path, root: Path | None = None, preamble_file: Path | None = None) -> Document:
    """Never raises: what cannot be read is among the document's faults.

    Files outside the directory `root` supply only macros. `preamble_file` is a master whose preamble is read first.
    """
    document = Document(path, create_macros(), root=root or find_root(preamble_file or path))
    writer = SegmentWriter(document)
    try:
        _read_by_suffix(writer, path, preamble_file)
    except UnreadableFileError as error:
        document.faults.append((error.location, error.cause))
    except Exception as error:
        document.faults.append((DocumentLocation(path, 1), describe_internal_error(error, "this file")))
    writer.finish()
    document.sources.add_calls(document.macros.context.call_ends)
    document.sources.files[path.resolve()] = None
    return document


def _read_by_suffix(writer: SegmentWriter, path: Path, preamble_file: Path | None) -> None:
    if path.suffix.lower() in TEX_SUFFIXES:
        TexReader(writer).read_document(path, preamble_file)
    elif path.suffix.lower() == ".ipynb":
        read_notebook(writer, path)
    else:
        MarkdownReader(writer).read_document(path)


def read_documents(paths: Sequence[Path]) -> list[Document]:
    """Each file is reported by exactly one document: a chapter is read through its master, for the macros."""
    requested = {path.resolve(): path for path in paths}
    finder = _DocumentFinder(requested)
    documents = {file: finder.find_document(path) for file, path in requested.items()}
    assigned: set[Path] = set()
    for file, document in sorted(documents.items(), key=lambda item: -len(item[1].sources.files)):
        files = document.find_included_files(file)
        document.reported_files |= files - assigned
        assigned |= files
    distinct = {id(document): document for document in documents.values()}
    return [document for document in distinct.values() if document.reported_files]


class _DocumentFinder:
    """Reads each master once."""

    def __init__(self, requested: dict[Path, Path]) -> None:
        self.requested = requested
        self.search = MasterSearch()
        self.documents: dict[tuple[Path, Path | None], Document] = {}

    def find_document(self, path: Path) -> Document:
        file, repository = path.resolve(), find_repository(path)
        if repository is not None and not file.is_relative_to(repository):
            return _create_link_placeholder(path)
        for master in self.search.list_candidates(path):
            document = self.read_once(master, repository)
            if file in document.sources.files and not document.is_external(file):
                return document
        is_chapter = path.suffix.lower() in TEX_SUFFIXES and not has_own_preamble(path)
        if is_chapter and (master_path := find_declared_master(path)):
            return read_document(path, find_root(path), master_path)
        return self.read_once(path, repository)

    def read_once(self, path: Path, repository: Path | None) -> Document:
        key = path.resolve(), repository
        if key not in self.documents:
            self.documents[key] = read_document(self.requested.get(key[0], path), repository)
        return self.documents[key]


def _create_link_placeholder(path: Path) -> Document:
    """For a symbolic link that leads out of its repository. The target is not opened."""
    document = Document(path, create_macros())
    SegmentWriter(document).add_external_placeholder(document.sources.add_file(path, ""))
    return document
