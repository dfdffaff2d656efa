"""The formulas of a Markdown text: where each ends, and its tokens."""

import re

from symvc.documents.markdown.state import PageState
from symvc.documents.tex.formulas import get_display_signature
from symvc.syntax.latex import tokenize

MAX_FORMULA = 20_000  # characters searched for a closing delimiter

PARAGRAPH_END = re.compile(r"\n[ \t>]*\n")
SECTION_END = re.compile(r"\n#{1,6} ")
BOOKDOWN_LABEL = re.compile(r"\(\\#eq:[^()\s]*\)")
# After a display: Quarto's {#eq-name}, or MyST's (name).
TRAILING_LABEL = re.compile(r"[ \t]*(?:\{#[^{}\n]*\}|\([A-Za-z][\w:.-]+\)(?=[ \t]*(?:\n|\Z)))")
ARGUMENTS = {"": "", "m": r"\s*\{[^{}]*\}", "om": r"\s*(?:\[(?:[^\[\]{}]|\{[^{}]*\})*\]\s*)?\{[^{}]*\}"}
ESCAPED_TEXT = re.compile(r"[\w\s,.;:'-]*")  # between \[ and \], it is more likely in escaped square brackets


def find_closer(text: str, closer: str, start: int, stop: int, boundary: re.Pattern[str]) -> int | None:
    stop = min(stop, start + MAX_FORMULA)
    index = text.find(closer, start, stop)
    while index > 0 and closer == "$" and (text[index - 1] == "\\" or _is_inside_text(text, start, index)):
        index = text.find(closer, index + 1, stop)
    return None if index < 0 or boundary.search(text, start, index) else index


def _is_inside_text(text: str, start: int, index: int) -> bool:
    r"""Whether `index` is in the argument of \text, where a dollar sign does not end the formula."""
    opener = text.rfind(r"\text{", max(start, index - 200), index)
    if opener < 0 or "}" not in text[index : index + 200]:
        return False
    depth = 0
    for character in text[opener:index]:
        depth += (character == "{") - (character == "}")
        if character == "}" and depth == 0:
            return False
    return True


def read_formula(page: PageState, opener: re.Match[str], stop: int) -> int | None:
    """Returns the index after the formula, or None if `opener` is ordinary text."""
    text, delimiter, start = page.text, opener[0], opener.end()
    closer = delimiter.replace("begin", "end").replace("[", "]").replace("(", ")")
    if "`" in delimiter:
        closer = delimiter[::-1]
    is_environment = "begin" in delimiter
    is_displayed = delimiter == "$$" or "[" in delimiter or (is_environment and "{math}" not in delimiter)
    end = find_closer(text, closer, start, stop, SECTION_END if is_displayed else PARAGRAPH_END)
    if end is None:
        if (delimiter == "$$" or is_environment) and not page.writer.is_muted:
            page.document.add_fault(page.start + opener.start(), "this formula is never closed")
        return None
    if delimiter == "$" and _is_currency(text, start, end):
        return None
    if delimiter == r"\[" and ESCAPED_TEXT.fullmatch(text, start, end):
        return None
    if is_environment:
        arguments = re.compile(ARGUMENTS[get_display_signature(delimiter[7:-1])]).match(text, start, end)
        start = arguments.end() if arguments else start
    add_formula(page, page.get_line(opener.start()), start, end, is_displayed)
    end += len(closer)
    label = TRAILING_LABEL.match(text, end, stop) if is_displayed else None
    return label.end() if label else end


def _is_currency(text: str, start: int, end: int) -> bool:
    """Pandoc refuses any space inside the dollar signs. MathJax does not, so only likely prices are refused here."""
    if text[start].isdigit() and text[end + 1 : end + 2].isdigit():
        return True
    opens_another = text[end - 1].isspace() and text[end + 1 : end + 2].strip(" \n.,;:)") != ""
    is_price = text[start].isdigit() or (text[start].isspace() and text[start - 2 : start - 1].isalnum())
    return (opens_another and is_price) or (text.startswith("$$", end) and text[end - 1].isspace())


def add_math_block(page: PageState, opening_line: int, start: int, end: int) -> None:
    """In a MyST directive, a blank line separates two equations."""
    is_directive = "{math}" in page.lines[opening_line] and r"\begin" not in page.text[start:end]
    for separator in PARAGRAPH_END.finditer(page.text, start, end) if is_directive else ():
        add_formula(page, opening_line, start, separator.start(), is_displayed=True)
        start = separator.end()
    add_formula(page, opening_line, start, end, is_displayed=True)


def add_formula(page: PageState, opening_line: int, start: int, end: int, is_displayed: bool) -> None:
    """Each line loses as many quotation marks as `opening_line` has. A further `>` is a relation sign."""
    source = BOOKDOWN_LABEL.sub(lambda match: " " * len(match[0]), page.text[start:end])
    if opening_line in page.blocks.quoted_lines:
        depth = page.text.count(">", page.line_starts[opening_line], page.skip_markers(opening_line))
        first_line = "" if start == page.line_starts[page.get_line(start)] else r"(?<=\n)"
        marks = re.compile(rf"^{first_line}(?:[ \t]*>){{0,{depth}}}", re.MULTILINE)
        source = marks.sub(lambda match: " " * len(match[0]), source)
    tokens = list(page.document.macros.expand(tokenize(source, page.start + start), has_groups=False))
    for token in tokens:
        if token.text[0] == "%":
            page.writer.add_comment(token.text.lstrip("%"), token.offset)
    page.writer.add_formula(tokens, page.start + start, is_displayed)
