"""The directories around a document: its repository, and the nearest one that has a given file."""

import os
from collections.abc import Iterator
from pathlib import Path

MAX_HEIGHT = 4  # the directories above a file that are searched for its master or its configuration
REPOSITORY_MARKERS = (".git", ".hg", ".jj", ".svn")


def normalize_path(path: Path) -> Path:
    """Remove each `..` from `path`, unless a symbolic link makes that name another file."""
    normalized = Path(os.path.normpath(path))
    return normalized if os.path.realpath(normalized) == os.path.realpath(path) else path


def is_repository(directory: Path) -> bool:
    return any(os.path.exists(directory / marker) for marker in REPOSITORY_MARKERS)


def find_repository(path: Path) -> Path | None:
    """The repository whose directory holds `path`. If `path` is a symbolic link, it is not followed."""
    directory = path.parent.resolve()
    return next(filter(is_repository, (directory, *directory.parents)), None)


def find_root(path: Path) -> Path:
    """The repository of `path`. Without one, the parent of its directory, so that sibling directories are inside."""
    if repository := find_repository(path):
        return repository
    directory = path.resolve().parent
    is_shared = directory.parent in (directory.parent.parent, Path(os.path.expanduser("~")))
    return directory if is_shared else directory.parent


def list_ancestors(path: Path) -> Iterator[Path]:
    """The directory of `path` and those above it, up to the repository. They are relative if `path` is."""
    for height in range(MAX_HEIGHT + 1):
        directory = normalize_path(path.parent.joinpath(*(".." for _ in range(height))))
        yield directory
        if is_repository(directory) or directory.resolve() == directory.resolve().parent:
            return


def find_nearest(path: Path, *names: str) -> Path | None:
    """The nearest file with one of these `names` in the directory of `path`, or above it."""
    candidates = (directory / name for directory in list_ancestors(path) for name in names)
    return next(filter(os.path.isfile, candidates), None)
