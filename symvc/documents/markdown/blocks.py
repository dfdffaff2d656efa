"""The block structure of a Markdown text, by line number."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from symvc.documents.markdown.attributes import Attributes, Content, parse_fence

MAX_DIRECTIVE_DEPTH = 10  # deeper fenced directives are read as plain lines

# Pandoc reads the Markdown inside HTML blocks, so HTML is left to the inline scanner.
PARSER = MarkdownIt("commonmark", {"html": False}).use(footnote_plugin, inline=False, move_to_end=False)
PARSER.use(admon_plugin).disable(["inline", "text_join", "reference"])

_PANDOC_NUMBER = r"[a-z]|[ivx]{1,6}|#|@[\w-]{0,6}"
# Pandoc's markers: (a), a., iv), #., (@), (1), a capital letter before two spaces, and the colon of a definition.
PANDOC_MARKER = rf"\((?:{_PANDOC_NUMBER}|[A-Z]|\d{{1,3}})\)|(?:{_PANDOC_NUMBER})[.)]|[A-Z](?:\)|\.(?=  ))|[:~](?= )"
PANDOC_ITEM = re.compile(rf"^([ \t>]*+)({PANDOC_MARKER})(?=[ \t]+\S)")
LIST_MARKER = re.compile(rf"[ \t]*(?:[-+*]|\d{{1,9}}[.)]|{PANDOC_MARKER})(?:[ \t]+|$)", re.MULTILINE)
DIVISION = re.compile(r"^([ \t>]*+):{3,}+")
DIRECTIVE_OPTION = re.compile(r"[ \t>]*:[\w-]+:(?:\s.*)?")
NOT_A_TITLE = re.compile(r"\$\$|\\begin|\\\[|<!--|\n")
CODE, PROSE = Attributes(Content.CODE), Attributes(Content.PROSE)


class LeafKind(Enum):
    SKIPPED = auto()
    INDENTED_CODE = auto()
    FENCE = auto()
    HEADING = auto()
    FOOTNOTE = auto()


@dataclass(frozen=True)
class Leaf:
    """Lines that are not scanned in sequence."""

    kind: LeafKind
    end_line: int
    text: str = ""  # the title of a heading, or the label of a footnote
    level: int = 0
    attributes: Attributes = CODE
    content_lines: range = range(0)


@dataclass(frozen=True, eq=False)
class Container:
    """A list item, or a directive whose content is Markdown."""

    first_line: int
    list_key: object = None  # the same for the items of one list
    attributes: Attributes = PROSE


@dataclass
class Blocks:
    containers: list[tuple[Container, ...]]  # for each line, the outermost first
    leaves: dict[int, Leaf] = field(default_factory=dict)
    footnotes: dict[int, Leaf] = field(default_factory=dict)
    paragraph_lines: set[int] = field(default_factory=set)
    quoted_lines: set[int] = field(default_factory=set)
    marker_counts: Counter[int] = field(default_factory=Counter)  # of the items that start on each line


def parse_blocks(lines: list[str], first_line: int) -> Blocks:
    """The lines before `first_line` are front matter."""
    blocks = Blocks([() for _ in lines])
    _parse_range(blocks, lines[first_line:], first_line, depth=0)
    return blocks


def _convert_to_commonmark(lines: list[str]) -> str:
    """Replace Pandoc's list markers and division fences by CommonMark's nearest equivalents, line for line."""
    converted = []
    previous, is_in_list = "", False
    for line in lines:
        if division := DIVISION.match(line):
            line = division[1] + "***"
        elif (item := PANDOC_ITEM.match(line)) and (is_in_list or not previous.strip(" \t>") or item[2] == ":"):
            marker = "-" if len(item[2]) == 1 else "1)".rjust(len(item[2]), "0")
            line = item[1] + marker + line[item.end() :]
        if LIST_MARKER.match(line) and line.strip():
            is_in_list = True
        elif not previous.strip() and line[:1].strip():
            is_in_list = False
        converted.append(line)
        previous = "" if division else line
    return "\n".join(converted)


def _parse_range(blocks: Blocks, lines: list[str], base: int, depth: int) -> None:
    tokens = PARSER.parse(_convert_to_commonmark(lines), {})
    list_keys: list[object] = []
    for index, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        span = range(base + first, base + min(end, len(lines)))
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                list_keys.append(object())
            case "bullet_list_close" | "ordered_list_close":
                list_keys.pop()
            case "list_item_open":
                blocks.marker_counts[span.start] += 1
                _add_container(blocks, Container(span.start, list_keys[-1]), span)
            case "blockquote_open":
                blocks.quoted_lines.update(span)
            case "paragraph_open":
                blocks.paragraph_lines.add(span.start)
            case "admonition_open":
                attributes = Attributes(Content.PROSE, token.meta["tag"].lower(), token.content)
                _add_container(blocks, Container(span.start, attributes=attributes), span)
                blocks.leaves[span.start] = Leaf(LeafKind.SKIPPED, span.start + 1)
            case "footnote_reference_open":
                blocks.footnotes[span.start] = Leaf(LeafKind.FOOTNOTE, span.stop, token.meta["label"])
            case "hr" if not DIVISION.match(lines[first]):
                blocks.leaves[span.start] = Leaf(LeafKind.SKIPPED, span.stop)
            case "code_block":
                blocks.leaves[span.start] = Leaf(LeafKind.INDENTED_CODE, span.stop)
            case "heading_open":
                _add_heading(blocks, token, tokens[index + 1].content, span)
            case "fence":
                _add_fence(blocks, token, lines[first + 1 : end], span, depth)


def _add_container(blocks: Blocks, container: Container, span: range) -> None:
    for line in span:
        blocks.containers[line] += (container,)


def _add_heading(blocks: Blocks, token: Token, title: str, span: range) -> None:
    """For Pandoc, only a single line can be underlined. Otherwise the underline is a rule after a paragraph."""
    if token.markup[0] == "#" or not NOT_A_TITLE.search(title):
        blocks.leaves[span.start] = Leaf(LeafKind.HEADING, span.stop, title, int(token.tag[1]))
    else:
        blocks.paragraph_lines.add(span.start)
        blocks.leaves[span.stop - 1] = Leaf(LeafKind.SKIPPED, span.stop)


def count_option_lines(lines: list[str]) -> int:
    """The lines at the start of a MyST directive that hold its options, as `:key: value` or as a YAML block."""
    stripped = [line.strip(" \t>") for line in lines[:50]]
    if stripped[:1] == ["---"] and "---" in stripped[1:]:
        return stripped.index("---", 1) + 1
    count = 0
    while count < len(lines) and DIRECTIVE_OPTION.fullmatch(lines[count]):
        count += 1
    return count


def _add_fence(blocks: Blocks, token: Token, following_lines: list[str], span: range, depth: int) -> None:
    attributes = parse_fence(token.info, token.content)
    body = token.content.removesuffix("\n").split("\n") if token.content else []
    option_count = count_option_lines(body)
    content = range(span.start + 1 + option_count, span.start + 1 + len(body))
    if attributes.content is not Content.PROSE:
        is_closed = len(following_lines) > len(body) and token.markup in following_lines[-1]
        leaf = Leaf(LeafKind.FENCE, span.stop, "" if is_closed else "unclosed", 0, attributes, content)
        blocks.leaves[span.start] = leaf
        return
    _add_container(blocks, Container(span.start, attributes=attributes), span)
    blocks.leaves[span.start] = Leaf(LeafKind.SKIPPED, content.start)
    if content.stop < span.stop:
        blocks.leaves[content.stop] = Leaf(LeafKind.SKIPPED, span.stop)
    if depth < MAX_DIRECTIVE_DEPTH:
        _parse_range(blocks, body[option_count:], content.start, depth + 1)
