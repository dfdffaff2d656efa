"""Find the local modules that a Python file imports, in the directories that the loader adds to `sys.path`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MAX_SOURCE_BYTES = 10_000_000

_FROM_CLAUSE = re.compile(r"from\s*(\.*)\s*([\w.]*)[\s\\]+import\b")
_IMPORTED_NAMES = re.compile(r"import\b\s*(\([^)]*\)|(?:\\\r?\n|[^\n;#])*)")


def read_source(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_SOURCE_BYTES)


def get_source_file(module: Path) -> Path:
    """A module is identified by its file, and a package by its directory."""
    return module / "__init__.py" if module.is_dir() else module


def find_top_package(directory: Path) -> Path:
    """Return the outermost package that contains `directory`, or `directory` itself. Its parent is an import root."""
    while (directory.parent / "__init__.py").exists() and directory != directory.parent:
        directory = directory.parent
    return directory


def find_submodule(directory: Path, name: str) -> Path | None:
    """Resolve `name` in Python's order: a regular package, a file, a namespace package."""
    package, file = directory / name, directory / f"{name}.py"
    with suppress(OSError):
        if (package / "__init__.py").is_file():
            return package
        if file.is_file():
            return file
        if package.is_dir():
            return package
    return None


def find_module(importer: Path, dotted_name: str, level: int = 0) -> Path | None:
    """Return the module that the file `importer` imports as `dotted_name`, after `level` leading dots."""
    if level == 0:
        roots = [importer.parent, find_top_package(importer.parent).parent]
    else:
        roots = list(importer.parents[level - 1 : level])
    for root in roots:
        module: Path | None = root
        for name in filter(None, dotted_name.split(".")):
            module = module and find_submodule(module, name)
        if module is not None:
            return module
    return None


def may_import_symvc(path: Path, unrelated_modules: set[Path]) -> bool:
    """Return whether "symvc" occurs in the file or in a local module that it may import, directly or indirectly.

    This text search is far faster than parsing. `unrelated_modules` caches the negative results, and is updated.
    """
    pending, visited = [path], {path}
    while pending:
        module = pending.pop()
        if module in unrelated_modules:
            continue
        file = get_source_file(module)
        with suppress(OSError):
            source = read_source(file).replace(b"\0", b"").decode(errors="replace")  # NUL bytes: UTF-16
            if "symvc" in source:
                return True
            imported = set(_find_possible_imports(file, source)) - visited
            visited |= imported
            pending += imported
    unrelated_modules |= visited
    return False


def _find_possible_imports(file: Path, source: str) -> Iterator[Path]:
    """Each imported name is tried as a module, and as a submodule of each package in a `from` clause."""
    names = {name for clause in _IMPORTED_NAMES.findall(source) for name in re.findall(r"[\w.]+", clause)}
    names |= {name.partition(".")[0] for name in names}
    modules = {find_module(file, name, len(dots)) for dots, name in set(_FROM_CLAUSE.findall(source))}
    packages = [module for module in modules if module and module.is_dir()]
    for directory in {file.parent, find_top_package(file.parent).parent, *packages}:
        with suppress(OSError):
            entries = {entry.removesuffix(".py") for entry in os.listdir(directory)}
            modules |= {find_submodule(directory, name) for name in names & entries}
    modules |= {find_module(file, name) for name in names if "." in name}
    return filter(None, modules)
