r"""\input and its relatives, packages and classes."""

import os
import re
from pathlib import Path

from symvc.documents.project import normalize_path
from symvc.documents.sources import read_file
from symvc.documents.tex.lexer import FILE_CONTENTS
from symvc.documents.tex.state import FileState
from symvc.errors import SymvcError
from symvc.syntax.latex import Token, detokenize
from symvc.syntax.latex.expansion.distribution import is_distribution_file, load_command_names
from symvc.syntax.latex.expansion.environments import skip_environment_body
from symvc.syntax.latex.expansion.meanings import Macro
from symvc.syntax.latex.expansion.packages import PACKAGE_DEFINITIONS

MIN_VENDORED_SIZE = 5_000  # characters; a shorter package is always read

INPUTS = frozenset({r"\input", r"\include", r"\@input", r"\@@input"})
SUBFILES = frozenset({r"\subfile", r"\subfileinclude"})
IMPORTS = frozenset({r"\import", r"\inputfrom", r"\includefrom"})
SUBIMPORTS = frozenset({r"\subimport", r"\subinputfrom", r"\subincludefrom"})
INCLUDES = INPUTS | SUBFILES | IMPORTS | SUBIMPORTS
PACKAGE_SUFFIXES = {
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\RequirePackageWithOptions"), ".sty"),
    **dict.fromkeys((r"\documentclass", r"\documentstyle", r"\LoadClass", r"\LoadClassWithOptions"), ".cls"),
}
GENERATED_SUFFIXES = (".aux", ".bbl", ".toc", ".ind", ".lof", ".lot", ".gls", ".nav", ".out")
PUBLISHED = re.compile(r"generated with the docstrip utility|LaTeX\W+Project\W+Public\W+License", re.IGNORECASE)
FILE_CONTENTS_HEADER = re.compile(r"(?:\[[^\]]*\])?\s*\{([^{}]*)\}")


def list_search_directories(reader: FileState) -> list[Path]:
    r"""The directories of \import, the innermost first; then that of the master; then those of \input@path."""
    shared = reader.shared
    directories = [*reversed(shared.import_directories), shared.base_directory]
    if isinstance(paths := reader.context.table.meanings.get(r"\input@path"), Macro):
        names = re.findall(r"\{([^{}]*)\}", "".join(map(str, paths.body)))
        directories += (shared.base_directory / name for name in names)
    return directories


def find_file(names: list[str], directories: list[Path]) -> Path | None:
    candidates = (directory / name for directory in directories for name in names)
    existing_path = next(filter(os.path.isfile, candidates), None)
    return normalize_path(existing_path) if existing_path else None


def has_file(reader: FileState, name: str) -> bool:
    names = [f"{name}.tex", name]
    is_generated = any(candidate_name in reader.shared.generated_files for candidate_name in names)
    return is_generated or find_file(names, list_search_directories(reader)) is not None


def record_file_contents(reader: FileState, token: Token) -> None:
    content = token.text.removeprefix(FILE_CONTENTS)
    if header := FILE_CONTENTS_HEADER.match(content):
        reader.shared.generated_files[header[1].strip()] = (
            reader.path,
            content[header.end() :],
            token.offset + header.end(),
        )


def read_include(reader: FileState, token: Token) -> None:
    stream, shared = reader.stream, reader.shared
    directories = list_search_directories(reader)
    import_directory = None
    if token.text in IMPORTS | SUBIMPORTS:
        stream.accept("*")
        parent = directories[0] if token.text in SUBIMPORTS else shared.base_directory
        import_directory = parent / stream.read_name()
        directories.insert(0, import_directory)
    name = (stream.read_name() or _read_bare_name(reader)).replace('"', "")
    names = [f"{name}.tex", name]
    # TeX does not search the directory of the including file, but a chapter that is read alone needs it.
    path = find_file(names, [*directories, reader.path.parent])
    if path is not None and token.text in SUBFILES:
        import_directory = path.parent
    if import_directory is not None:
        shared.import_directories.append(import_directory)
    try:
        if not _read_found_file(reader, token, path, names):
            _report_missing_file(reader, token, name)
    finally:
        if import_directory is not None:
            shared.import_directories.pop()


def _report_missing_file(reader: FileState, token: Token, name: str) -> None:
    if is_distribution_file(name):
        reader.context.has_unlisted_package = True
    elif "\\" in name or reader.context.table.is_in_undecided_branch or token.text == r"\@input":
        reader.writer.add_words(f"{token.text} ", token.offset)  # TeX may never look for this name
    elif not name.endswith(GENERATED_SUFFIXES):
        reader.context.has_unlisted_package = True
        reader.document.add_fault(token.offset, f"cannot find the included file {name[:200]!r}")


def _read_found_file(
    reader: FileState, token: Token, path: Path | None, names: list[str], options: list[str] | None = None
) -> bool:
    """Returns False if neither `path` nor a filecontents environment supplies the file."""
    shared = reader.shared
    generated = next((name for name in names if name in shared.generated_files), None)
    try:
        if path is not None:
            shared.read_file(path, token.offset, options)
        elif generated is not None:
            shared.read_generated_file(generated, options)
    except SymvcError as error:
        reader.document.add_fault(token.offset, str(error))
    return path is not None or generated is not None


def _read_bare_name(reader: FileState) -> str:
    r"""The file name of `\input chapter`."""
    letters: list[str] = []
    for token in reader.stream:
        if token.is_blank and not letters and not token.is_paragraph_break:
            continue
        if token.is_blank or token.is_command or token.text == "}":
            reader.stream.unread([token] if not token.text.isspace() or token.is_paragraph_break else [])
            break
        letters.append(token.text)
    return "".join(letters)


def _split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pass_options(reader: FileState, token: Token) -> None:
    options = _split_list(reader.stream.read_name())
    suffix = ".cls" if token.text.endswith("Class") else ".sty"
    for name in _split_list(reader.stream.read_name()):
        reader.shared.passed_options.setdefault(name + suffix, []).extend(options)


def load_packages(reader: FileState, token: Token) -> None:
    shared, context = reader.shared, reader.context
    options = _split_list(detokenize(reader.stream.read_optional()))
    names = _split_list(reader.stream.read_name())
    if token.text.endswith("WithOptions"):
        options = reader.expander.package_options
    if token.text in (r"\documentclass", r"\documentstyle"):
        if shared.has_begun_document:  # subfiles, standalone and docmute skip the preamble of an included document
            reader.is_subdocument = True
            skip_environment_body(reader.expander, "document", boundary=r"\begin")
            return
        shared.begin_preamble()
        context.document_class, shared.class_options = "".join(names) or "?", options
    for name in names:
        file_name = name + PACKAGE_SUFFIXES[token.text]
        if not context.loaded_files.get(file_name):
            _load_package(reader, token, file_name, [*options, *shared.passed_options.get(file_name, ())])


def _is_vendored(path: Path) -> bool:
    """Whether `path` is a copy of a published package. Such code needs all of TeX, so it is not read."""
    try:
        text = read_file(path)
    except SymvcError:
        return False  # reported when the file is loaded
    is_listed = path.stem in PACKAGE_DEFINITIONS or path.name in load_command_names()
    is_published = PUBLISHED.search(text, 0, MIN_VENDORED_SIZE) is not None
    return len(text) >= MIN_VENDORED_SIZE and (is_listed or is_published)


def _load_package(reader: FileState, token: Token, file_name: str, options: list[str]) -> None:
    name = file_name[:-4]
    path = find_file([file_name], [*list_search_directories(reader), reader.path.parent])
    if path is not None and _is_vendored(path):
        path = None
    is_local = path is not None or file_name in reader.shared.generated_files
    reader.context.record_load(file_name, is_local)
    if path is not None and reader.document.is_reading(path):
        return
    if not _read_found_file(reader, token, path, [file_name], [*reader.shared.class_options, *options]):
        reader.document.macros.load_package(name)
