"""The files that may include a given one, so that it is read with their macros."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symvc.documents.project import find_repository, list_ancestors, normalize_path
from symvc.documents.sources import read_file
from symvc.errors import SymvcError

TEX_SUFFIXES = (".tex", ".ltx")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
HEIGHT_WITHOUT_REPOSITORY = 2
MAX_SUBDIRECTORIES = 200  # of one directory, in which masters are looked for
MAX_ROOT_CHAIN = 5  # magic comments that lead to other magic comments

COMMENT = re.compile(r"(?<!\\)%.*")
DOCUMENT_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[([^\[\]]*)\]\s*)?\{\s*([^{}\s]*)")
BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
MARKDOWN_INCLUDE = re.compile(r"\{\{<\s*include|\{include\}|\bchild\s*[=:]")
MAGIC_ROOT = re.compile(
    r"""^[ \t]*%+[ \t]*(?:!\s?TeX[ \t]+root[ \t]*[=:][ \t]*(.+)|(?:-\*-.*)?TeX-master:[ \t]*"(.+)")""",
    re.IGNORECASE | re.MULTILINE,
)


class MasterSearch:
    """Each directory is listed once."""

    def __init__(self) -> None:
        self._masters: dict[tuple[Path, bool], dict[Path, str]] = {}
        self._subdirectories: dict[Path, list[Path]] = {}

    def list_candidates(self, path: Path) -> Iterator[Path]:
        """The likeliest first. A candidate is the master only if reading it reaches `path`."""
        is_tex = path.suffix.lower() in TEX_SUFFIXES
        if is_tex:
            if declared := find_declared_master(path):
                yield declared
            if has_own_preamble(path):
                return
        elif path.suffix.lower() not in MARKDOWN_SUFFIXES or not _is_partial(path):
            return
        ancestors = list(list_ancestors(path))
        if find_repository(path) is None:
            del ancestors[HEIGHT_WITHOUT_REPOSITORY + 1 :]
        for directory in ancestors:
            yield from self._list_masters(directory, is_tex)
        names = (path.stem, path.resolve().parent.name + "/")
        for directory in ancestors[:HEIGHT_WITHOUT_REPOSITORY]:
            for sibling in self._list_subdirectories(directory):
                for master, text in self._list_masters(sibling, is_tex).items():
                    if "../" in text and any(name in text for name in names):
                        yield master

    def _list_subdirectories(self, directory: Path) -> list[Path]:
        if directory not in self._subdirectories:
            entries = (entry for entry in _list_entries(directory) if os.path.isdir(entry))
            self._subdirectories[directory] = [entry for entry in entries if not entry.is_symlink()]
        return self._subdirectories[directory][:MAX_SUBDIRECTORIES]

    def _list_masters(self, directory: Path, is_tex: bool) -> dict[Path, str]:
        """The text of each file in `directory` that may be a master."""
        if (directory, is_tex) not in self._masters:
            masters = self._masters[directory, is_tex] = {}
            for file in _list_entries(directory):
                if is_tex and file.suffix.lower() in TEX_SUFFIXES:
                    text = COMMENT.sub("", _read_text(file))
                    if _is_tex_master(text):
                        masters[file] = text
                elif not is_tex and file.suffix.lower() in MARKDOWN_SUFFIXES and not file.name.startswith("_"):
                    text = _read_text(file)
                    if MARKDOWN_INCLUDE.search(text):
                        masters[file] = text
        return self._masters[directory, is_tex]


def find_declared_master(path: Path) -> Path | None:
    """The master that a magic comment or the option of the subfiles class names."""
    master = path
    for _ in range(MAX_ROOT_CHAIN):
        if (parent := _find_declared_parent(master)) is None:
            break
        master = parent
    return None if master.resolve() == path.resolve() else master


def _find_declared_parent(path: Path) -> Path | None:
    text = _read_text(path)
    names = [first or second for first, second in MAGIC_ROOT.findall(text)]
    if (match := DOCUMENT_CLASS.search(COMMENT.sub("", text))) and match[2] == "subfiles":
        names.insert(0, match[1] or "")
    for name in names:
        stem = name.strip().strip('"').replace("\\", "/")
        for candidate in (path.parent / f"{stem}.tex", path.parent / stem):
            if os.path.isfile(candidate) and candidate.suffix.lower() in TEX_SUFFIXES:
                return normalize_path(candidate)
    return None


def has_own_preamble(path: Path) -> bool:
    return _is_tex_master(COMMENT.sub("", _read_text(path)))


def _is_tex_master(text: str) -> bool:
    """`text` has no comments. A file whose class is in an included preamble is a master too."""
    if match := DOCUMENT_CLASS.search(text):
        return match[2] != "subfiles"
    return BEGIN_DOCUMENT.search(text) is not None


def _is_partial(path: Path) -> bool:
    """Quarto's convention for a file that is only included."""
    return path.name.startswith("_") or path.parent.name.startswith("_")


def _list_entries(directory: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(entry for entry in directory.iterdir() if not entry.name.startswith("."))
    return []


def _read_text(path: Path) -> str:
    try:
        return read_file(path)
    except SymvcError:
        return ""  # reported if and when the file is read as a document
