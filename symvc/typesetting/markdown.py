"""Render the notes in the subset of Markdown that GitHub, Quarto and Jupyter all support."""

import re
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

lazy from pylatexenc.latex2text import LatexNodes2Text

from symvc.kernel.terms import Term
from symvc.printing.exhibits import Figure
from symvc.typesetting.layout import LayoutRow, PageLayout
from symvc.typesetting.model import (
    CITED_RESULTS_TITLE,
    Block,
    BulletList,
    ChainBlock,
    CitationSpan,
    DisplayBlock,
    FloatBlock,
    HeadingBlock,
    MathSpan,
    NotesDocument,
    NumberedLabel,
    ParagraphBlock,
    ReferenceSpan,
    ResultBlock,
    RichText,
    Span,
    StatusMark,
    StyledSpan,
    TableGrid,
    join_list,
)

DEFAULT_WIDTH = 42.0  # in ems, of a README on GitHub
# GitHub reads a backslash before punctuation as Markdown, even in math, and rejects \operatorname.
TOKEN_REPLACEMENTS = {
    r"\,": r"\thinspace ",
    r"\;": r"\ ",
    r"\!": "",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    "*": r"\ast ",
}
TOKEN_REPLACEMENTS |= {r"\|": r"\Vert ", r"\operatorname": r"\mathrm", r"\operatorname*": r"\mathrm"}
COMMAND_PATTERN = re.compile(r"\\operatorname\*?|\\[a-zA-Z]+|\\.|\*")
# Without these spaces there would be emphasis, a link, an HTML tag, and one backslash in place of two.
SPACING_RULES = [
    (re.compile(r"(?<=[^\w\\\s])_"), " _ "),
    (re.compile(r"\]\("), "] ("),
    (re.compile(r"<(?=[A-Za-z/])"), "< "),
    (re.compile(r"\\\\ +"), r"\\\\\n"),
]
ESCAPED_TEXT = re.compile(r"\\text\{(?=[^{}$]*\{?\\)((?:\\.|[^{}\\$]|\{(?:\\.|[^{}\\]|\{[^{}]*\})*\})*)\}")
FULL_WIDTH = frozendict({ord(sign): ord(sign) + 0xFEE0 for sign in "%&_#{}~^\\$*<>[]`"})
MARKS = frozendict(
    {
        StatusMark.NONE: "",
        StatusMark.PROVED: r"\text{✓}",
        StatusMark.REFUTED: r"\textbf{refuted}",
        StatusMark.UNKNOWN: r"\textbf{unproved}",
    }
)
MARK_WIDTH = 3.0
COLUMN_RULES = frozendict(l=":%s-", c=":%s:", r="-%s:")
MATH_SAFE_PATTERN = re.compile(r"[A-Za-z0-9 ,.;:'()/=+?!-]*")


class MarkdownWriter:
    def __init__(
        self, document: NotesDocument, image_urls: Mapping[NumberedLabel, str] | None = None, is_standalone: bool = True
    ) -> None:
        """`image_urls` maps each figure's label to its image. `is_standalone` is false for notebook output."""
        self.document, self.image_urls, self.is_standalone = document, image_urls or {}, is_standalone
        self.layout = PageLayout(document, document.settings.width or DEFAULT_WIDTH)
        self.section_count = 0
        self.directives: Sequence[str] = ()  # of the result that is being written

    def render_document(self) -> str:
        document, settings = self.document, self.document.settings
        byline = ", ".join(_escape_markdown(part) for part in (settings.author, settings.date) if part)
        parts = [
            f"# {self.render_text(document.title)}" if document.title else "",
            byline,
            self.render_text(document.legend),
            self.render_blocks((*document.preface, *document.blocks)),
            f"## {CITED_RESULTS_TITLE}" if document.cited_results else "",
            self.render_blocks(document.cited_results),
        ]
        if document.sources:
            entries = [f"{number}. {self.render_text(text)}" for number, text in document.iter_bibliography()]
            parts += [self.render_anchor("references"), "## References", "\n".join(entries)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def render_anchor(self, name: str) -> str:
        return f'<a id="{name}"></a>' if self.is_standalone else ""

    def escape_math(self, latex: str) -> str:
        """Return equivalent LaTeX that contains no Markdown syntax."""
        latex = ESCAPED_TEXT.sub(_convert_text_to_unicode, self.layout.expand_macros(latex))
        latex = COMMAND_PATTERN.sub(lambda token: TOKEN_REPLACEMENTS.get(token[0], token[0]), latex)
        for pattern, replacement in SPACING_RULES:
            latex = pattern.sub(replacement, latex)
        return latex.strip()

    def render_text(self, text: RichText) -> str:
        return re.sub(r"^(\d*)([-+.)]) ", r"\1\\\2 ", "".join(map(self.render_span, text)))  # not the start of a list

    def render_span(self, span: Span) -> str:
        match span:
            case Term():
                return self.render_span(MathSpan(self.layout.format_term(span, inline=True)))
            case MathSpan(latex):
                # A bar would end a table's cell.
                return "$" + " ".join(self.escape_math(latex).replace("|", r"\vert ").split()) + "$"
            case StyledSpan(style, text):
                return "{0}{1}{0}".format("**" if style == "bold" else "*", self.render_text(text))
            case ReferenceSpan(name, is_number) if name in self.document.labels:
                label = self.document.labels[name]
                link_text = label.number if is_number else str(label)
                return f"[{link_text}](#{label.anchor})" if self.is_standalone else link_text
            case ReferenceSpan(name):
                return f"`{name}`"
            case CitationSpan(source, where):
                number = self.document.get_source_number(source)
                return rf"\[[{number}](#references){', ' if where else ''}{_escape_markdown(where)}\]"
        return _escape_markdown(span)

    def render_blocks(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(map(self.render_block, blocks))

    def render_block(self, block: Block) -> str:
        match block:
            case HeadingBlock(level, text):
                self.section_count += level == 1
                number = f"{self.section_count}. " if level == 1 and self.document.numbered_by_section else ""
                depth = 1 + level if self.document.numbered_by_section else 2
                return f"{'#' * depth} {number}{self.render_text(text)}"
            case ParagraphBlock(text):
                return self.render_text(text)
            case BulletList(items):
                return "\n".join(f"- {self.render_text(item)}" for item in items)
            case DisplayBlock(formula, punctuation):
                return self.render_rows(self.layout.lay_out_display(formula, punctuation))
            case ChainBlock():
                return self.render_rows([row for rows in self.layout.lay_out_chain(block) for row in rows])
            case FloatBlock():
                return self.render_float(block)
        return self.render_result(block)

    def render_directives(self, directives: Iterable[str]) -> str:
        return "\n".join(f"<!-- symvc: {directive} -->" for directive in directives if self.is_standalone)

    def render_rows(self, rows: list[LayoutRow]) -> str:
        """Render `rows`. A reason with links or special characters cannot be in math, so it is listed below."""
        lines, references = [], []
        footnotes: list[str] = []
        # The reasons share one column, which starts after the widest line.
        columns = [row.left for row in rows], [row.right for row in rows]
        widths = [max(map(self.layout.measure_math_width, column)) for column in columns]
        max_reason_width = max(self.layout.width - sum(widths) - MARK_WIDTH, 0)
        for row in rows:
            cells = [row.left, row.right]
            if link := row.link:
                is_short = self.layout.measure_text_width(link.reason) <= max_reason_width
                reason = self.render_reason_in_math(link.reason) if is_short else None
                if reason is None:
                    key = f"({ascii_lowercase[len(footnotes) % 26] * (len(footnotes) // 26 + 1)})"
                    footnotes.append(f"- *{key}* {self.render_text(link.reason)}")
                    reason = rf"\text{{{key}}}"
                else:
                    references += [span for span in link.reason if isinstance(span, ReferenceSpan)]
                cells += [reason, MARKS[link.mark]]
            lines.append(cells)
        display = f"$$\n{self.escape_math(_align_rows(lines))}\n$$"
        parts = [self.render_directives(self.directives), display, "\n".join(footnotes)]
        linked = [(span,) for span in dict.fromkeys(references) if span.name in self.document.labels]
        if self.is_standalone and linked:
            parts.append(f"This uses {self.render_text(join_list(linked))}.")
        return "\n\n".join(filter(None, parts))

    def render_reason_in_math(self, text: RichText) -> str | None:
        """Render `text` in parentheses for math mode, or return None if math mode cannot contain it."""
        latex = r"\text{("
        for span in text:
            content = str(self.document.labels.get(span.name, span.name)) if isinstance(span, ReferenceSpan) else span
            if isinstance(span, Term | MathSpan):
                math = span.latex if isinstance(span, MathSpan) else self.layout.format_term(span, inline=True)
                latex += "}" + math + r"\text{"
            elif isinstance(content, str) and MATH_SAFE_PATTERN.fullmatch(content):
                latex += content
            else:
                return None
        return latex + ")}" if text else ""

    def render_result(self, result: ResultBlock) -> str:
        label, title = result.label, self.render_text(result.title)
        heading = f"{self.render_anchor(label.anchor)}**{label}**" + (f" ({title})." if title else ".")
        self.directives = result.directives
        parts = [self.render_directives([f"begin {label.kind}"]), self.render_with_heading(heading, result.statement)]
        if result.proof:
            self.directives = result.proof_directives
            heading = "*Proof.*" if result.established else "*Attempted proof.*"
            parts.append(self.render_with_heading(heading, result.proof))
        self.directives = ()
        return "\n\n".join(filter(None, [*parts, self.render_directives(["end"])]))

    def render_with_heading(self, heading: str, blocks: tuple[Block, ...]) -> str:
        return heading + (" " if isinstance(blocks[0], ParagraphBlock) else "\n\n") + self.render_blocks(blocks)

    def render_float(self, float_block: FloatBlock) -> str:
        label = float_block.label
        anchor = self.render_anchor(label.anchor)
        caption = f"**{label}.** {self.render_text(float_block.caption)}".strip()
        if not isinstance(float_block.content, Figure):
            return f"{anchor}{caption}\n\n{self.render_table(float_block.content)}"
        if label not in self.image_urls:
            return f"{anchor}{caption} *(This figure is drawn only in the LaTeX formats.)*"
        return f"{anchor}![{label}]({self.image_urls[label]})\n\n{caption}"

    def render_table(self, grid: TableGrid) -> str:
        """Render `grid`. Markdown has no spanning cells, so a group heading prefixes its first column's header."""
        header, column = list(grid.header), 0
        for heading, span in grid.groups:
            header[column] = (*heading, ": ", *header[column]) if heading else header[column]
            column += span
        rows = [list(map(self.render_text, row)) for row in (header, *grid.rows)]
        # Quarto sizes the columns by the lengths of their rules.
        widths = (max(map(self.layout.measure_text_width, column)) for column in zip(header, *grid.rows, strict=True))
        dashes = ("-" * (1 + round(2 * width)) for width in widths)
        rows.insert(1, [COLUMN_RULES[alignment] % rule for alignment, rule in zip(grid.align, dashes, strict=True)])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _align_rows(rows: list[list[str]]) -> str:
    """Align `rows`. Each contains the two halves of a line, optionally followed by a reason and a mark."""
    if len(rows) == 1:
        return r" \qquad ".join(filter(None, [" ".join(rows[0][:2]), *rows[0][2:]]))
    lines = (" && ".join([f"{left} &{right}", *notes]).rstrip("& ").strip() for left, right, *notes in rows)
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def _convert_text_to_unicode(text: re.Match[str]) -> str:
    """Convert accents to Unicode and special characters to full-width forms: MathJax ignores commands in text."""
    return rf"\text{{{LatexNodes2Text().latex_to_text(text[1]).translate(FULL_WIDTH)}}}"


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>#|~^&$@]", r"\\\g<0>", text)
