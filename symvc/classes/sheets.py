"""A CSV file as a grid of text, without titles, comments and empty rows."""

import csv
import io
import re
import sys
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

lazy import chardet

from symvc.classes.formatting import format_count
from symvc.errors import SymvcError

MAX_BYTES = 64_000_000
MAX_LINES = 1 << 20  # as many as a spreadsheet has
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = "\t;|, "  # by preference: commas and spaces also occur inside cells
COMMENT = re.compile(r"\s*(```|#+( |$))")  # but a lone # may head a column of numbers, and #1 may name a row


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: list[list[str]]  # without empty cells at their ends
    lines: list[int]  # the line number of each row
    margin: int  # empty columns on the left

    def format_location(self, row: int, column: int) -> str:
        return f"{self.path}: row {self.lines[row]}, column {self.margin + column + 1}"

    def get_width(self) -> int:
        """Return the most common row length."""
        return Counter(map(len, self.rows)).most_common(1)[0][0]

    def require_width(self, width: int, start: int) -> None:
        for index in range(start, len(self.rows)):
            if (cell_count := len(self.rows[index])) != width:
                location = self.format_location(index, min(cell_count, width))
                raise SymvcError(f"{location}: this row has {format_count(cell_count, 'cell')}, not {width}")


def read_sheet(path: Path) -> Sheet:
    text = _read_text(path)
    if text.count("\n") > MAX_LINES:
        raise SymvcError(f"{path}: the file has more than {MAX_LINES:,} lines")
    separator = _detect_separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    numbered_rows = []
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells and not COMMENT.match(separator.join(cells)):
                numbered_rows.append((reader.line_num, list(map(sys.intern, cells))))  # a million -1s are one string
    except csv.Error as error:
        raise SymvcError(f"{path}: row {reader.line_num}: {error}") from None
    if any(len(cells) > 1 for _, cells in numbered_rows):
        numbered_rows = list(dropwhile(lambda row: _is_title(row[1]), numbered_rows))
    if not numbered_rows:
        raise SymvcError(f"{path}: the file holds no table")
    lines, rows = [line for line, _ in numbered_rows], [cells for _, cells in numbered_rows]
    margin = min(next(column for column, cell in enumerate(cells) if cell.strip()) for cells in rows)
    return Sheet(path, [cells[margin:] for cells in rows] if margin else rows, lines, margin)


def sanitize_name(name: str) -> str:
    """Return `name` on one line, without control characters."""
    printable = "".join(" " if unicodedata.category(character) == "Cc" else character for character in name)
    return " ".join(printable.split())


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SymvcError(f"{path}: the file is larger than {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise SymvcError(f"{path}: cannot read: {error.strerror}") from None
    encoding = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    if encoding is not None:
        with suppress(UnicodeDecodeError):
            return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    raise SymvcError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252; save it as 'CSV UTF-8'")


def _detect_separator(text: str) -> str:
    lines = [line for line in text.rstrip().rsplit("\n", 20)[-20:] if line.strip() and not COMMENT.match(line)]
    for separator in SEPARATORS:
        if 2 * sum(separator in line for line in lines) > len(lines):
            return separator
    return ","


def _is_title(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) == 1 and cells[0] == filled[0] and any(map(str.isalpha, filled[0]))
