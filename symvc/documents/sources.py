"""The files of one document, concatenated so that an offset identifies a file, a line and a column."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symvc.errors import SymvcError
from symvc.syntax.latex.tokens import INTERNAL_TOKEN, Token

MAX_TEXT = 5_000_000  # characters in a document, with all that it includes


@dataclass(frozen=True)
class DocumentLocation:
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class SourcePosition(NamedTuple):
    """A 1-based line and column. Every character is one column wide, a tab too."""

    line: int
    column: int


class SourceSpan(NamedTuple):
    file: Path
    start: SourcePosition
    end: SourcePosition  # after the last character


class UnreadableFileError(SymvcError):
    def __init__(self, file: Path, cause: str, line: int = 1) -> None:
        super().__init__(f"{file}:{line}: {cause}")
        self.location, self.cause = DocumentLocation(file, line), cause


def read_file(path: Path, max_bytes: int = 4 * MAX_TEXT) -> str:
    """A byte that is not valid UTF-8 becomes U+FFFD."""
    try:
        if path.exists() and not path.is_file():
            raise UnreadableFileError(path, "not a regular file")
        if path.stat().st_size > max_bytes:
            raise UnreadableFileError(path, f"larger than {max_bytes // 1_000_000} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UnreadableFileError(path, f"cannot read: {error.strerror}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableFileError(path, "not UTF-8 text: it holds a NUL byte, as binary and UTF-16 files do", line)
    return text


class SourceMap:
    def __init__(self) -> None:
        self.files: dict[Path, None] = {}  # resolved, in the order of reading
        self.resolve_path = cache(Path.resolve)
        self._size = 0
        self._text_starts: list[int] = []
        self._texts: list[str] = []
        self._call_ends: dict[int, int] = {}
        self._call_starts: dict[int, int] = {}  # of the outermost call that ends at each offset
        self._line_starts: list[int] = []
        self._lines: list[tuple[Path, int]] = []

    def add_file(self, path: Path, text: str, lines: Sequence[int] = ()) -> int:
        """Append `text` and return its start offset. `lines` gives its line numbers, if it is not the whole file."""
        if self._size + len(text) > MAX_TEXT:
            raise UnreadableFileError(path, f"the document has more than {MAX_TEXT:,} characters; check it in parts")
        start = self._size
        starts = [start, *(start + newline.end() for newline in re.finditer("\n", text))]
        self._text_starts.append(start)
        self._texts.append(text)
        self._line_starts += starts
        self._lines += ((path, lines[row] if lines else row + 1) for row in range(len(starts)))
        self._size += len(text) + 1
        self.files[path.resolve()] = None
        return start

    def get_location(self, offset: int) -> DocumentLocation:
        return DocumentLocation(*self._lines[bisect_right(self._line_starts, offset) - 1])

    def get_position(self, offset: int) -> SourcePosition:
        row = bisect_right(self._line_starts, offset) - 1
        return SourcePosition(self._lines[row][1], offset - self._line_starts[row] + 1)

    def add_calls(self, call_ends: Mapping[int, int]) -> None:
        """Record the macro calls of the document. `call_ends` maps the offset of each to that of its last token."""
        self._call_ends |= call_ends
        self._call_starts |= {last: first for first, last in sorted(call_ends.items(), reverse=True)}

    def locate_tokens(self, tokens: Iterable[Token], anchor: int) -> SourceSpan:
        """Return the span of those `tokens` that are in the same file as the offset `anchor`, or else of `anchor`.

        A token from the body of a macro stands for the whole call. A span that overlaps one end of a call is widened to
        contain the call.
        """
        index = bisect_right(self._text_starts, anchor) - 1
        start, text = self._text_starts[index], self._texts[index]
        offsets = [token.offset for token in tokens if not token.is_blank and 0 <= token.offset - start < len(text)]
        covered = range(min(offsets, default=anchor), max(offsets, default=anchor) + 1)
        first = min((self._call_starts.get(offset, offset) for offset in covered[:-1]), default=covered[0])
        last = max(self._call_ends.get(offset, offset) for offset in covered)
        last_token = INTERNAL_TOKEN.match(text, last - start)
        end = start + (last_token.end() if last_token else len(text))
        return SourceSpan(self.get_location(anchor).file, self.get_position(max(first, start)), self.get_position(end))
