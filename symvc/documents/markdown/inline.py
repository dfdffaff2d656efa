"""The inline syntax of Markdown: code, links, references, footnotes, HTML, and the delimiters of formulas."""

import html
import re

from symvc.documents.markdown.formulas import PARAGRAPH_END, SECTION_END, add_formula, find_closer, read_formula
from symvc.documents.markdown.raw_latex import RawLatex
from symvc.documents.markdown.state import PageState
from symvc.documents.segments import FOOTNOTE, LIST, REFERENCE
from symvc.documents.tex.formulas import DISPLAYS

_ATTRIBUTES = r"\{(?:[#:.]|-\}|\w+=)[^{}\n]{0,500}\}?"
_EMPHASIS = r"(?<![\s*])\*++|\*++(?![\s*])|(?<![^\W_])_++|_++(?![^\W_])"
_KEY = r"@[A-Za-z_](?:[\w:.#/-]{0,100}\w)?"
_DESTINATION = r"\((?:<[^<>\n]{0,2000}>|(?:[^\s()]|\([^\s()]{0,200}\)){0,2000}+)(?:\s+\"[^\"\n]{0,500}\")?\)"
SYNTAX = {
    "newline": r"\\?\n",
    "comment": r"<!--",
    "math": r"\$`(?!r |\{)|\$\$?|\\{1,2}[\[(]",
    "code": r"(?:\{(?P<role>[\w:-]{1,40})\}|:(?P<rest_role>\w{1,40}):)?(?P<backticks>`++)",
    "include": r"\{\{<\s*include\s+(?P<file>[^>\n]{1,500})>\}\}",
    "reference": rf"\\@ref\([^()\s]{{1,200}}\)|\[[^\[\]@$\n]{{0,80}}(?<!\w){_KEY}[^\[\]$]{{0,300}}\]|(?<![\w\\]){_KEY}"
    r"|\[\]\([^()\s]{1,200}\)|\{%\s*cite[^{}%]{0,500}%\}|<https?://[^\s<>]{1,2000}>|\bhttps?://[^\s<>()]*[^\s<>().,;:]",
    "footnote": r"\[\^(?P<label>[^\]\s]{1,200})\]",
    "inline_footnote": r"\^\[",
    "strikeout": r"~~",
    "boundary": r"\\(?:begin|end)\{(?P<environment>[A-Za-z]{1,40}\*?)\}",
    "command": r"\\[A-Za-z]+",
    "escape": r"\\[^\w\n]|\\_|&#?\w{1,30};",
    "tag": r"<(?P<slash>/?)(?P<element>[A-Za-z][A-Za-z0-9-]{0,30})"
    r"(?:\s(?:=\"[^\"<>\n]{0,2000}\"|[^<>$]){0,500}+)?/?>",
    "markup": rf"\{{\{{<[^<>\n]{{0,500}}>\}}\}}|\{{%[^{{}}%]{{0,500}}%\}}|{_ATTRIBUTES}|{_EMPHASIS}"
    rf"|!?\[(?=[^\[\]]{{0,500}}\](?:{_DESTINATION}|\{{[#.]))|\](?:{_DESTINATION}|(?=\{{[#.]))",
    "brace": r"\}",
}
# The lookahead lets the search pass quickly over ordinary letters.
TOKEN = re.compile(r"(?=[^A-Za-gi-z0-9 ,.])(?:" + "|".join(f"(?P<{k}>{v})" for k, v in SYNTAX.items()) + ")")
TITLE_MARKUP = re.compile(rf"(\$[^$]*\$)|</?[A-Za-z][^<>\n]*>|{_ATTRIBUTES}|{_EMPHASIS}")
BRACKET = re.compile(r"\$[^$]{0,2000}\$|\\.|[\[\]]")
SCOPE = re.compile(r"\s*symvc:\s*(?:begin\s+(\w+)|end)\s*")  # an environment that no renderer shows
REFERENCE_ROLE = re.compile(r"(?:prf:|py:)?(?:eq|\w*ref|doc|cite\w*)(?::\w+)?")
CODE_ELEMENTS = frozenset({"pre", "code", "script", "style"})
BLOCK_ELEMENTS = frozenset({"div", "center", "details", "blockquote", "section", "figure", "table", "ul", "ol"})
MAX_INLINE_FOOTNOTE = 5_000  # characters


def render_title(source: str) -> str:
    return TITLE_MARKUP.sub(lambda match: match[1] or "", source).strip()


class InlineScanner:
    def __init__(self, page: PageState) -> None:
        self.page, self.text, self.writer = page, page.text, page.writer
        self.latex = RawLatex(page)
        self._footnote_ends: list[int] = []  # the index of the closing bracket of each open inline footnote
        self._strikeout_end = -1
        self._last_comment_end = self.text.rfind("-->")

    def scan_line(self, index: int, stop: int) -> int:
        """Read to the end of the line, or of a later one if a construct spans lines. Returns the index of that end."""
        while True:
            while self._footnote_ends and index > self._footnote_ends[-1]:
                self._end_footnote()
            if 0 <= self._strikeout_end < index:  # its closing mark was inside another construct
                self._read_strikeout(index, stop)
            limit = min([stop, *self._footnote_ends[-1:]])
            match = TOKEN.search(self.text, index, limit)
            self._add_words(self.text[index : match.start() if match else limit], index)
            if match is None and limit < stop:
                index = limit + 1
            elif match is None:
                return stop
            elif match.lastgroup == "newline":
                self._add_words("\n", match.start())
                return match.end() - 1
            else:
                index = self._read_token(match, limit)

    def _add_words(self, text: str, index: int) -> None:
        self.writer.add_words(text, self.page.start + index)

    def _read_token(self, match: re.Match[str], stop: int) -> int:
        """Returns the index after the construct that `match` starts."""
        start, end = match.span()
        offset = self.page.start + start
        match match.lastgroup:
            case "math":
                return self._read_math(match, stop)
            case "boundary" if match[0].startswith(r"\begin") and match["environment"] in (*DISPLAYS, "math"):
                return self._read_math(match, stop)
            case "boundary":
                return self.latex.read_environment(match, stop)
            case "command":
                return self.latex.read_command(match, stop)
            case "comment":
                return self._read_comment(start, end)
            case "code":
                return self._read_code(match, stop)
            case "tag":
                return self._read_tag(match, stop)
            case "include":
                self.page.reader.include_file(match["file"], self.page.path, offset, is_quarto=True)
            case "reference":
                self._add_words(REFERENCE, start)
            case "footnote":
                self.page.read_footnote(match["label"], offset)
            case "inline_footnote":
                self._begin_footnote(match, stop)
            case "strikeout":
                self._read_strikeout(start, stop)
            case "escape":
                self._add_words(match[0][1:] if match[0][0] == "\\" else html.unescape(match[0]), start)
            case "brace" if self.latex.open_groups:
                self.latex.open_groups -= 1
            case "brace":
                self._add_words("}", start)
        return end

    def _read_math(self, match: re.Match[str], stop: int) -> int:
        if (end := read_formula(self.page, match, stop)) is not None:
            return end
        if match[0] == "$`":
            self._add_words("$", match.start())
            return match.start() + 1
        self._add_words(match[0].lstrip("\\") if len(match[0]) < 4 else match[0], match.start())
        return match.end()

    def _read_comment(self, start: int, content_start: int) -> int:
        """For Pandoc, a comment that is never closed is text."""
        page = self.page
        if content_start > self._last_comment_end:
            self._add_words("<!", start)
            return content_start
        end = self.text.index("-->", content_start)
        if (scope := SCOPE.fullmatch(self.text, content_start, end)) is None:
            self.writer.add_comment(self.text[content_start:end], page.start + content_start)
        elif scope[1]:
            page.begin_division(scope[1].lower(), "", page.start + start)
        else:
            page.end_division()
        return end + len("-->")

    def _read_code(self, match: re.Match[str], stop: int) -> int:
        """A code span is literal text, unless it is the content of a role such as {eq} or {math}."""
        backticks, start = match["backticks"], match.end()
        end = find_closer(self.text, backticks, start, stop, PARAGRAPH_END)
        if end is None:
            self._add_words(match[0], match.start())
            return start
        role = match["role"] or match["rest_role"] or ""
        if role == "math":
            add_formula(self.page, self.page.get_line(start), start, end, is_displayed=False)
        elif REFERENCE_ROLE.fullmatch(role):
            self._add_words(REFERENCE, start)
        elif not role.endswith(("label", "_tab")):
            self._add_words(self.text[start:end], start)
        return end + len(backticks)

    def _read_tag(self, match: re.Match[str], stop: int) -> int:
        element, is_opening, end = match["element"].lower(), not match["slash"], match.end()
        offset = self.page.start + match.start()
        if element in CODE_ELEMENTS and is_opening:
            closer = f"</{match['element']}>"
            index = find_closer(self.text, closer, end, stop, SECTION_END)
            if index is not None and element == "code":
                self._add_words(self.text[end:index], end)
            return end if index is None else index + len(closer)
        if element in BLOCK_ELEMENTS:
            self.page.html_depth = max(0, self.page.html_depth + (1 if is_opening else -1))
        if element in ("ul", "ol") and is_opening:
            self.writer.begin_block(element, LIST, "", offset)
        elif element in ("ul", "ol"):
            self.writer.end_block(element)
        elif element == "li" and is_opening:
            self.writer.add_item(offset)
        elif element in ("br", "p", "td", "th", "summary"):
            self._add_words(" ", end)
        return end

    def _begin_footnote(self, match: re.Match[str], stop: int) -> None:
        depth = 0
        for bracket in BRACKET.finditer(self.text, match.start(), min(stop, match.start() + MAX_INLINE_FOOTNOTE)):
            depth += (bracket[0] == "[") - (bracket[0] == "]")
            if depth == 0:
                self._footnote_ends.append(bracket.start())
                self.writer.begin_block(FOOTNOTE, FOOTNOTE, "", self.page.start + match.start())
                return
            if depth > 10:
                break
        self._add_words(match[0], match.start())

    def _end_footnote(self) -> None:
        self._footnote_ends.pop()
        self.writer.end_block(FOOTNOTE)

    def _read_strikeout(self, start: int, stop: int) -> None:
        """The author withdrew the text between the marks, so nothing may depend on it."""
        if 0 <= self._strikeout_end <= start:
            self._strikeout_end = -1
            self.writer.end_undecided()
        elif self._strikeout_end < 0 and (end := find_closer(self.text, "~~", start + 2, stop, PARAGRAPH_END)):
            self._strikeout_end = end
            self.writer.begin_undecided(self.page.start + start)
        else:
            self._add_words("~~", start)
