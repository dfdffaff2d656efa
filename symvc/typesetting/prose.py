"""Parse docstrings into paragraphs, lists and math. Anything outside this small markup is literal text.

This is not Markdown, which would alter a backslash before `#`, `_x_` and `<b>`.
"""

import re
from collections.abc import Iterator, Mapping
from inspect import cleandoc

from symvc.printing.escaping import to_ascii_math
from symvc.printing.latex.probability import OPERATORS
from symvc.printing.symbols import Notation, format_symbol
from symvc.typesetting.model import (
    Block,
    BulletList,
    DisplayBlock,
    HeadingBlock,
    MathSpan,
    ParagraphBlock,
    ReferenceSpan,
    RichText,
    Span,
    StyledSpan,
)

# As in pandoc, math has no space inside its dollar signs and no digit after them: "$5 and $10" is text.
INLINE_PATTERN = re.compile(
    r"(?<!\\)\$(?P<math>(?!\s)(?:[^$\\]|\\.)+(?<!\s))\$(?!\d)"
    r"|`(?P<name>[^`]+)`"
    r"|(?<![\w*])\*\*(?P<bold>[^\s*](?:[^*]*[^\s*])?)\*\*(?![\w*])"
    r"|(?<![\w*])\*(?P<emphasis>[^\s*](?:[^*]*[^\s*])?)\*(?![\w*])"
)
DISPLAY_PATTERN = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
HEADING_PATTERN = re.compile(r"#{2,3} +(.+)")
BULLET_PATTERN = re.compile(r"^ *[-*] +", re.MULTILINE)
PRESERVED_PATTERN = r"\\(?:text[a-z]*|math[a-z]+|operatorname\*?|begin|end)\s*(?:\{[^{}]*\}|\w)|\\[a-zA-Z]+|\\."


class DocstringParser:
    """Parses user text, and rewrites its math in the configured notation."""

    def __init__(self, notation: Notation, default_latex: Mapping[str, str]) -> None:
        """`default_latex` maps names to the custom LaTeX that the source uses for them."""
        self.aliases: Mapping[str, str] = {}  # resolves a name shared by two files to the current file's result
        default_latex = {**OPERATORS, **default_latex}
        overrides = {default_latex.get(name) or format_symbol(name): latex for name, latex in notation.symbols.items()}
        if default_latex["growth"] == r"\Pi" and (growth := notation.symbols.get("growth")):
            overrides[r"\Pi"] = notation.format_name("Pi")  # without a subscript it is a variable
            overrides[r"\Pi_"] = re.split("[_(]", growth)[0] + "_"
        if r"\varepsilon" in overrides:
            overrides.setdefault(r"\epsilon", overrides[r"\varepsilon"])
        if notation.log == "ln":
            overrides[r"\log"] = r"\ln"
        pairs = [(_strip_arguments(old), _strip_arguments(new)) for old, new in overrides.items()]
        self.replacements = {old: new for old, new in pairs if "#" not in old + new}
        alternatives = "|".join(map(_make_token_pattern, sorted(self.replacements, key=len, reverse=True))) or "(?!)"
        self.symbol_pattern = re.compile(rf"\\log_|({alternatives})|{PRESERVED_PATTERN}")

    def parse_blocks(self, text: str) -> list[Block]:
        blocks: list[Block] = []
        for index, part in enumerate(DISPLAY_PATTERN.split(cleandoc(text))):
            if index % 2 == 0:
                for paragraph in re.split(r"\n\s*\n", part):
                    blocks += self._parse_paragraph(paragraph.strip())
            elif _is_balanced(part):
                blocks.append(DisplayBlock(self.rewrite_math(_make_nestable(part))))
            else:
                blocks.append(ParagraphBlock((f"$${part}$$",)))
        return blocks

    def parse_paragraphs(self, text: str) -> list[Block]:
        """Parse `text` for a context that cannot contain headings, which become bold paragraphs."""
        return [
            ParagraphBlock((StyledSpan("bold", block.text),)) if isinstance(block, HeadingBlock) else block
            for block in self.parse_blocks(text)
        ]

    def _parse_paragraph(self, text: str) -> Iterator[Block]:
        if heading := HEADING_PATTERN.match(text):
            yield HeadingBlock(2, self.parse_inline(heading[1]))
            text = text[heading.end() :]
        opening, *items = BULLET_PATTERN.split(text)
        if opening.strip():
            yield ParagraphBlock(self.parse_inline(opening))
        if items:
            yield BulletList(tuple(map(self.parse_inline, items)))

    def parse_inline(self, text: str) -> RichText:
        text, start = " ".join(text.split()), 0
        spans: list[Span] = []
        for match in INLINE_PATTERN.finditer(text):
            spans += [text[start : match.start()], self._parse_span(match)]
            start = match.end()
        spans.append(text[start:])
        return tuple(span.replace(r"\$", "$") if isinstance(span, str) else span for span in spans if span != "")

    def _parse_span(self, match: re.Match[str]) -> Span:
        if match["math"]:
            return MathSpan(self.rewrite_math(match["math"])) if _is_balanced(match["math"]) else match[0]
        if match["name"]:
            return ReferenceSpan(self.aliases.get(match["name"], match["name"]))
        text = self.parse_inline(match["bold"] or match["emphasis"])
        return StyledSpan("bold" if match["bold"] else "emphasis", text)

    def rewrite_math(self, latex: str) -> str:
        latex = re.sub(r"\\.|([%#])", lambda match: ("\\" if match[1] else "") + match[0], " ".join(latex.split()))
        return self.symbol_pattern.sub(self._replace_symbol, to_ascii_math(latex))

    def _replace_symbol(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        replacement, following = self.replacements[match[1]], match.string[match.end() : match.end() + 1]
        if replacement.endswith("_") or replacement == match[1] or len(replacement) <= 1:
            return replacement
        if match.string[: match.start()].endswith(("_", "^")) or following in ("_", "^"):
            return f"{{{replacement}}}"
        return replacement + " " if following.isalpha() else replacement


def _make_nestable(latex: str) -> str:
    """Convert `align` and similar environments, which notebooks allow between dollars but LaTeX does not."""
    latex = re.sub(r"\\(begin|end)\{(align|gather)\*?\}", r"\\\1{\2ed}", latex)
    return re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)


def _strip_arguments(latex: str) -> str:
    """Return a function's LaTeX template without its trailing parenthesized arguments."""
    return re.sub(r"\(#1(, ?#\d)*\)$", "", latex)


def _make_token_pattern(latex: str) -> str:
    return re.escape(latex) + ("(?![a-zA-Z])" if re.search(r"\\[a-zA-Z]+$", latex) else "")


def _is_balanced(latex: str) -> bool:
    depth = 0
    for token in re.findall(r"\\.|[{}]", latex):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            return False
    return depth == 0
