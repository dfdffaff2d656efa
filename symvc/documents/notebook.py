"""A Jupyter notebook to segments. Only its Markdown cells are read; nothing in it is run."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat.reader

from symvc.documents.markdown import MarkdownReader
from symvc.documents.sources import UnreadableFileError, read_file
from symvc.documents.writer import SegmentWriter

MAX_NOTEBOOK = 100_000_000  # bytes; it holds pictures beside its text
STRING_OR_NEWLINE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|\n')


def read_notebook(writer: SegmentWriter, path: Path) -> None:
    text = read_file(path, MAX_NOTEBOOK)
    reader, strings = MarkdownReader(writer), _iter_json_strings(text)
    with writer.open_file(path, include_offset=None):
        reader.read_configuration(path)
        for cell in _parse_markdown_cells(text, path):
            rows = cell.replace("\r\n", "\n").replace("\r", "\n")
            reader.read_text(path, rows, _find_line_numbers(rows, strings))


def _parse_markdown_cells(text: str, path: Path) -> list[str]:
    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    except Exception as error:  # nbformat raises many exception types on a damaged file
        if isinstance(cause := error.__cause__, json.JSONDecodeError):
            raise UnreadableFileError(path, f"not a notebook: {cause.msg}", cause.lineno) from None
        raise UnreadableFileError(path, "not a notebook: it is JSON, but its cells are missing or damaged") from None


def _iter_json_strings(text: str) -> Iterator[tuple[str, int]]:
    """Yield each line of text in the JSON strings, with its line number in the file."""
    line = 1
    for match in STRING_OR_NEWLINE.finditer(text):
        if match[0] == "\n":
            line += 1
        else:
            yield from ((row, line) for row in re.split("\r\n?|\n", json.loads(match[0])) if row)


def _find_line_numbers(cell: str, strings: Iterator[tuple[str, int]]) -> list[int]:
    """Return the line number in the .ipynb file of each line of `cell`, for editors and annotations."""
    lines, line = [], 1
    for row in cell.split("\n"):
        if row:
            line = next((line_number for text, line_number in strings if text == row), line)
        lines.append(line)
    return lines
