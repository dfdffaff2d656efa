"""Rerun a check whenever a file is saved."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from symvc.checking.dispatch import SUFFIXES
from symvc.cli.streams import print_error, print_lines
from symvc.derivations.cache import ResultCache
from symvc.derivations.discovery import find_files, is_python, walk_directory
from symvc.errors import SymvcError
lazy from symvc.documents import read_documents

POLL_INTERVAL = 0.2  # seconds; unlike file events, polling works in containers and on network drives
WATCHED_SUFFIXES = frozenset({*SUFFIXES, ".sty", ".cls"})

type FileSnapshot = dict[Path, tuple[int, int]]


def watch_paths(paths: Sequence[str], check_once: Callable[[ResultCache], object]) -> NoReturn:
    """Call `check_once` after each change, until interrupted. Bad input is reported and does not end the loop."""
    find_files(paths, SUFFIXES)  # raises at once for a path that does not exist
    cache, directories = ResultCache(), set[Path]()
    while True:
        before = _take_snapshot(paths, directories)
        click.clear()
        cache.start_check()
        try:
            check_once(cache)
        except SymvcError as error:
            print_error(error)
        directories = _find_source_directories(paths) or directories
        before = _take_snapshot(paths, directories) | before  # a save during the check counts as a change
        summary = f"{cache.miss_count:,} checked afresh; watching (Ctrl-C to stop)"
        print_lines([f"{time.strftime('%H:%M:%S')} {summary}"], error=True)
        _wait_for_change(before, lambda: _take_snapshot(paths, directories))  # noqa: B023


def _wait_for_change(previous: FileSnapshot, take_snapshot: Callable[[], FileSnapshot]) -> None:
    """Return once the snapshot differs from `previous` and is stable, since an editor may save in several writes."""
    current = previous
    while current == previous:
        time.sleep(POLL_INTERVAL)
        current = take_snapshot()
    while current != previous:
        time.sleep(POLL_INTERVAL / 4)
        previous, current = current, take_snapshot()


def _find_source_directories(paths: Sequence[str]) -> set[Path]:
    """Return the directories of the documents' master, macro and included files, which may be outside `paths`."""
    try:
        document_paths = [file for file in find_files(paths, SUFFIXES) if not is_python(file)]
    except SymvcError:
        return set()
    return {source.parent for document in read_documents(document_paths) for source in document.sources.files}


def _take_snapshot(paths: Sequence[str], directories: set[Path]) -> FileSnapshot:
    snapshot = {}
    for file in _iter_watched_files(map(Path, paths), directories):
        with suppress(OSError):  # it is being replaced
            status = file.stat()
            snapshot[file] = status.st_mtime_ns, status.st_size
    return snapshot


def _iter_watched_files(paths: Iterable[Path], directories: set[Path]) -> Iterator[Path]:
    """Yield the files to poll, including each file's siblings, which it may import or include once they exist."""
    parent_directories = set(directories)
    for path in paths:
        if path.is_dir():
            with suppress(OSError):
                yield from walk_directory(path, WATCHED_SUFFIXES)
        else:
            parent_directories.add(path.resolve().parent)
    for directory in parent_directories:
        yield from (file for file in directory.glob("[!.]*") if file.suffix.lower() in WATCHED_SUFFIXES)
