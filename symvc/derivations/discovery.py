"""Find the files to check, without executing any of them."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from symvc.derivations.imports import ImportResolver
from symvc.errors import SymvcError

_EXCLUDED_DIRECTORIES = frozenset({"__pycache__", "node_modules", "site-packages"})
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


def find_files(paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str] = (".py",)) -> list[Path]:
    """Return the files under `paths`, deduplicated. In a directory, a Python file must define a result."""
    files_by_path: dict[Path, Path] = {}
    resolver = ImportResolver()
    for path in map(Path, paths):
        try:
            if path.is_dir():
                files = [f for f in walk_directory(path, suffixes) if not is_python(f) or resolver.defines_result(f)]
            else:
                files = [_validate_file(path, suffixes)]
            for file in files:
                files_by_path.setdefault(file.resolve(), file)
        except OSError as error:
            raise SymvcError(f"{error.filename}: cannot read: {error.strerror}") from None
    return list(files_by_path.values())


def _validate_file(path: Path, suffixes: Collection[str]) -> Path:
    if not path.exists():
        raise SymvcError(f"{path}: no such file or directory")
    if path.suffix.lower() not in suffixes or not path.is_file():
        raise SymvcError(f"{path}: expected a directory, or a file ending in {' '.join(suffixes)}")
    return path


def walk_directory(directory: Path, suffixes: Collection[str]) -> Iterator[Path]:
    for path in sorted(directory.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            is_environment = any((path / marker).exists() for marker in _ENVIRONMENT_MARKERS)
            if not (is_environment or path.is_symlink() or path.name in _EXCLUDED_DIRECTORIES):
                yield from walk_directory(path, suffixes)
        elif path.suffix.lower() in suffixes and path.is_file():
            yield path


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"
