"""The state that the files of one Markdown document share, and the state of reading one text."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from symvc.documents.markdown.blocks import LIST_MARKER, parse_blocks
from symvc.documents.tex import TexReader
from symvc.documents.writer import SegmentWriter

QUOTE_MARK = re.compile(r"[ \t]*>")
FOOTNOTE_LABEL = re.compile(r"[ \t]*\[\^[^\]\s]+\]:[ \t]*")


class MarkdownState(ABC):
    def __init__(self, writer: SegmentWriter) -> None:
        self.writer, self.document = writer, writer.document
        self.tex = TexReader(writer)
        self.divisions: list[object] = []  # the keys of the open ones, which may span cells and files

    @abstractmethod
    def include_file(self, name: str, includer: Path, offset: int, is_quarto: bool) -> None: ...


class PageState(ABC):
    def __init__(self, reader: MarkdownState, path: Path, text: str, start: int, first_line: int) -> None:
        """`start` is the offset of `text` in the document. The lines before `first_line` are front matter."""
        self.reader, self.writer, self.document = reader, reader.writer, reader.document
        self.path, self.text, self.start, self.first_line = path, text, start, first_line
        self.lines = text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.blocks = parse_blocks(self.lines, first_line)
        self.html_depth = 0  # inside an HTML element, Pandoc does not take indentation for code

    def get_line(self, index: int) -> int:
        return bisect_right(self.line_starts, index) - 1

    def skip_markers(self, line: int) -> int:
        """The index after the quotation marks, list markers and footnote label that start `line`."""
        index, marker_count = self.line_starts[line], self.blocks.marker_counts[line]
        while True:
            match = QUOTE_MARK.match(self.text, index) if line in self.blocks.quoted_lines else None
            if match is None and line in self.blocks.footnotes:
                match = FOOTNOTE_LABEL.match(self.text, index)
            if match is None and marker_count:
                match = LIST_MARKER.match(self.text, index)
                marker_count -= 1
            if match is None:
                return index
            index = match.end()

    def begin_division(self, kind: str, title: str, offset: int) -> object:
        key = object()
        self.reader.divisions.append(key)
        self.writer.begin_block(key, kind, title, offset)
        return key

    def end_division(self) -> None:
        if self.reader.divisions:
            self.writer.end_block(self.reader.divisions.pop())

    @abstractmethod
    def read_footnote(self, label: str, offset: int) -> None: ...
