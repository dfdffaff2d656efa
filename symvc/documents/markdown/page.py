"""One Markdown text, line by line. A block counts only if it starts outside every formula and comment."""

import re
from pathlib import Path

from symvc.documents.markdown.attributes import THEOREM_KINDS, Attributes, Content, parse_division
from symvc.documents.markdown.blocks import Container, Leaf, LeafKind, count_option_lines
from symvc.documents.markdown.formulas import add_math_block
from symvc.documents.markdown.inline import InlineScanner, render_title
from symvc.documents.markdown.state import MarkdownState, PageState
from symvc.documents.segments import FOOTNOTE, LIST, REFERENCE, Break, Heading
from symvc.syntax.latex.tokens import describe_internal_error

MAX_FOOTNOTE_DEPTH = 10

DIVISION = re.compile(r"[ \t]*(:{3,})(.*)")
LINK_DEFINITION = r"\[[^\]^\n][^\]\n]*\]:[ \t]+[^\s$]+(?:[ \t]+[\"'(].*[\"')])?"
SILENT_LINE = re.compile(rf"[ \t]*(?:{LINK_DEFINITION}|\([\w:.-]+\)=|\+\+\+.*|\|?[ \t:]*-{{3,}}[-:| \t]*)[ \t]*$", re.M)
MYST_SYNTAX = re.compile(r"^(?:```+|:::+)\{(?:prf:\w+|math|note|admonition|code-cell)\}|\{(?:eq|math)\}`", re.MULTILINE)


class Page(PageState):
    def __init__(self, reader: MarkdownState, path: Path, text: str, start: int, first_line: int) -> None:
        super().__init__(reader, path, text, start, first_line)
        self.inline = InlineScanner(self)
        self.has_percent_comments = MYST_SYNTAX.search(text) is not None
        self.footnote_depth = 0
        self._unread_footnotes = {leaf.text: line for line, leaf in self.blocks.footnotes.items()}
        self._footnote_lines = set(self._unread_footnotes.values())
        self._visited_lines: set[int] = set()
        self._open_containers: list[Container] = []
        self._untitled_division: object = None  # it has just begun, so a heading is its title

    def read(self) -> None:
        self._read_lines(self.first_line, len(self.lines))
        while self._unread_footnotes:
            self.read_footnote(next(iter(self._unread_footnotes)), self.start)
        self.inline.latex.close_conditionals()

    def _read_lines(self, line: int, end_line: int) -> None:
        stop = min(self.line_starts[end_line], len(self.text))
        while line < end_line:
            try:
                line = self._read_line(line, stop)
            except Exception as error:
                self.document.add_fault(
                    self.start + self.line_starts[line], describe_internal_error(error, "this line")
                )
                line += 1
        self._enter_containers([], 0)

    def _read_line(self, line: int, stop: int) -> int:
        """Returns the next line to read."""
        blocks = self.blocks
        if line in self._footnote_lines:
            return blocks.footnotes[line].end_line
        self._visited_lines.add(line)
        index = self.skip_markers(line)
        if not self.lines[line].strip():
            return line + 1
        containers = [enclosing for enclosing in blocks.containers[line] if enclosing.first_line in self._visited_lines]
        if self.footnote_depth:
            containers = [enclosing for enclosing in containers if enclosing.first_line >= self.first_line]
        self._enter_containers(containers, self.start + index)
        untitled_division, self._untitled_division = self._untitled_division, None
        leaf = blocks.leaves.get(line)
        if leaf is not None and not (leaf.kind is LeafKind.INDENTED_CODE and self.html_depth):
            self._read_leaf(leaf, line, untitled_division)
            return max(leaf.end_line, line + 1)
        if division := DIVISION.match(self.text, index):
            return self._read_division(division, line)
        if SILENT_LINE.match(self.text, index):
            return line + 1
        if self.has_percent_comments and self.lines[line].startswith("%"):
            self.writer.add_comment(self.lines[line].lstrip("%"), self.start + index)
            return line + 1
        if line in blocks.paragraph_lines and not blocks.marker_counts[line] and line not in blocks.footnotes:
            self.writer.add_segment(Break())
        return max(self.get_line(self.inline.scan_line(index, stop)), line) + 1

    def _enter_containers(self, containers: list[Container], offset: int) -> None:
        writer, opened = self.writer, self._open_containers
        common = 0
        while common < min(len(opened), len(containers)) and opened[common] is containers[common]:
            common += 1
        next_list = containers[common].list_key if common < len(containers) else None
        while len(opened) > common:
            container = opened.pop()
            if container.list_key is None:
                writer.end_block(container)
            elif container.list_key is not next_list:
                writer.end_block(container.list_key)
        for container in containers[common:]:
            opened.append(container)
            if container.list_key is None:
                writer.begin_block(container, container.attributes.kind, container.attributes.title, offset)
                continue
            if not writer.is_open(container.list_key):
                writer.begin_block(container.list_key, LIST, "", offset)
            writer.add_item(offset)

    def _read_leaf(self, leaf: Leaf, line: int, untitled_division: object) -> None:
        if leaf.kind is LeafKind.HEADING and untitled_division is not None:
            self.writer.set_title(untitled_division, render_title(leaf.text))
        elif leaf.kind is LeafKind.HEADING:
            self.writer.add_segment(Heading(leaf.level, render_title(leaf.text)))
        elif leaf.kind is LeafKind.FENCE:
            if leaf.text and leaf.attributes.content is Content.CODE:
                self._check_unclosed_code(leaf, line)
            self._read_fenced_content(leaf.attributes, line, leaf.content_lines)
        else:
            self.writer.add_segment(Break())

    def _check_unclosed_code(self, leaf: Leaf, line: int) -> None:
        if any(text.lstrip().startswith("$$") for text in self.lines[line : leaf.end_line]):
            self.document.add_fault(self.start + self.line_starts[line], "this code block is never closed")

    def _read_fenced_content(self, attributes: Attributes, line: int, content: range) -> None:
        start = self.line_starts[min(content.start, len(self.lines))]
        end = min(self.line_starts[min(max(content.stop, content.start), len(self.lines))], len(self.text))
        if attributes.content is Content.MATH:
            if attributes.title:
                title_start = self.text.rindex(attributes.title, self.line_starts[line], self.line_starts[line + 1])
                add_math_block(self, line, title_start, title_start + len(attributes.title))
            add_math_block(self, line, start, end)
        elif attributes.content is Content.LATEX:
            self.reader.tex.read_text(self.path, self.text[start:end], self.start + start)
        elif attributes.content is Content.INCLUDE:
            for name in attributes.files:
                self.reader.include_file(name, self.path, self.start + self.line_starts[line], is_quarto=False)
        else:
            self.writer.add_segment(Break())

    def _read_division(self, match: re.Match[str], line: int) -> int:
        if not match[2].strip():
            self.end_division()
            return line + 1
        attributes = parse_division(match[2])
        content_line = line + 1 + count_option_lines(self.lines[line + 1 : line + 50])
        if attributes.content is Content.PROSE:
            key = self.begin_division(attributes.kind, render_title(attributes.title), self.start + match.start())
            if attributes.kind in THEOREM_KINDS or attributes.kind.startswith("callout"):
                self._untitled_division = None if attributes.title else key
            return content_line
        end_line = content_line
        while end_line < len(self.lines) and not self.lines[end_line].lstrip(" \t>").startswith(match[1]):
            end_line += 1
        if end_line == len(self.lines):
            self.document.add_fault(self.start + match.start(), "this directive is never closed")
        self._read_fenced_content(attributes, line, range(content_line, end_line))
        return end_line + 1

    def read_footnote(self, label: str, offset: int) -> None:
        """Read the definition of a footnote where it is first referred to."""
        if self.footnote_depth >= MAX_FOOTNOTE_DEPTH or label not in self._unread_footnotes:
            self.writer.add_words(REFERENCE, offset)
            return
        line = self._unread_footnotes.pop(label)
        outer_state = self._open_containers, self.first_line
        self._open_containers, self.first_line = [], line
        self._footnote_lines.remove(line)
        self.footnote_depth += 1
        self.writer.begin_block(FOOTNOTE, FOOTNOTE, "", offset)
        self._read_lines(line, min(self.blocks.footnotes[line].end_line, len(self.lines)))
        self.writer.end_block(FOOTNOTE)
        self.footnote_depth -= 1
        self._footnote_lines.add(line)
        self._open_containers, self.first_line = outer_state
