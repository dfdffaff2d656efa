"""Render document blocks as LaTeX. Articles, fragments and slides share this base class."""

import re
from collections.abc import Iterable, Sequence

from symvc.kernel.terms import Term
from symvc.printing.latex import escape_latex
from symvc.typesetting.layout import LayoutRow, PageLayout
from symvc.typesetting.model import (
    MARK_WARNINGS,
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
)

# The marks have colours if the document loads xcolor.
COMMANDS = frozendict(
    symvcink=r"\providecommand{\symvcink}[2]{\ifdefined\colorlet\textcolor{#1}{#2}\else#2\fi}",
    symvcwhy=r"\providecommand{\symvcwhy}[1]{{\normalfont\footnotesize\symvcink{black!70}{#1}}}",
    symvcwarn=r"\providecommand{\symvcwarn}[1]{\symvcink{red!75!black}{\textbf{#1}}}",
    symvcproved=r"\providecommand{\symvcproved}{\symvcmark{\symvcink{green!45!black}{$\checkmark$}}}",
    symvcrefuted=r"\providecommand{\symvcrefuted}{\symvcmark{\symvcwarn{\boldmath$\times$}}}",
    symvcunknown=r"\providecommand{\symvcunknown}{\symvcmark{\symvcwarn{?}}}",
    symvcfit=r"""\ifdefined\symvcbox\else
  \newsavebox{\symvcbox}
  \newenvironment{symvcfit}[2] % shrinks its content to at most this width and height
    {\def\symvcwidth{#1}\def\symvcheight{#2}\begin{lrbox}{\symvcbox}}
    {\end{lrbox}%
     \ifdim\wd\symvcbox>\symvcwidth\sbox{\symvcbox}{\resizebox{\symvcwidth}{!}{\usebox{\symvcbox}}}\fi
     \ifdim\dimexpr\ht\symvcbox+\dp\symvcbox>\symvcheight
       \sbox{\symvcbox}{\resizebox*{!}{\symvcheight}{\usebox{\symvcbox}}}\fi
     \usebox{\symvcbox}}
\fi""",
)
PACKAGES = frozendict(
    {
        r"\toprule": r"\usepackage{booktabs}",
        r"\arraybackslash": r"\usepackage{array}",
        r"\begin{symvcfit}": r"\usepackage{graphicx}",
        r"\begin{tikzpicture}": "\\usepackage{pgfplots}\n\\pgfplotsset{compat=1.16}",
    }
)
FONT_PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{lmodern}"
LONG_WORD_PATTERN = re.compile(r"\S{24}")
SEPARATED_BLOCK_TYPES = (ParagraphBlock, HeadingBlock, ResultBlock, FloatBlock)
MAX_COLUMN_WIDTH = 16.0  # in ems; longer cells are wrapped if the table is too wide


def get_required_packages(body: str) -> list[str]:
    return [r"\usepackage{amsmath,amssymb}", *(package for command, package in PACKAGES.items() if command in body)]


def render_environment(name: str, content: Iterable[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *filter(None, content), rf"\end{{{name}}}"])


def scale_to_fit(content: str, height: str, width: str = r"\linewidth") -> str:
    return render_environment("symvcfit", [content + "%"], f"{{{width}}}{{{height}}}")


def _escape_with_breaks(text: str) -> str:
    """Escape `text` and add break points, for a URL or an identifier that TeX cannot hyphenate."""
    return r"\allowbreak{}".join(map(escape_latex, re.split(r"(?<=[_/.(])(?=\w{3})", text)))


class LatexWriter:
    mark = r"\makebox[1.4em][r]{#1}"  # positions a step's status mark
    list_style = ""

    def __init__(self, document: NotesDocument, width: float) -> None:
        self.document, self.layout = document, PageLayout(document, width)
        self.directives: Sequence[str] = ()  # of the result that is being written

    def get_command_definitions(self, body: str) -> list[str]:
        """Return the definitions of the symvc commands that `body` uses."""
        commands = {"symvcmark": rf"\providecommand{{\symvcmark}}[1]{{{self.mark}}}", **COMMANDS}
        searched_text = body + "".join(command for name, command in commands.items() if name in body)
        return [command for name, command in commands.items() if name in searched_text or name == "symvcink"]

    def render_text(self, text: RichText) -> str:
        # After `\\` or `\item`, an opening square bracket would be read as an option.
        return re.sub(r"^\[", "{[}", "".join(map(self.render_span, text)))

    def render_span(self, span: Span) -> str:
        match span:
            case Term():
                return f"${self.layout.format_term(span, inline=True)}$"
            case MathSpan(latex):
                return f"${latex}$"
            case StyledSpan(style, text):
                return rf"\{'textbf' if style == 'bold' else 'emph'}{{{self.render_text(text)}}}"
            case ReferenceSpan(name, is_number) if name in self.document.labels:
                return self.render_reference(self.document.labels[name], is_number)
            case ReferenceSpan(name):
                return rf"\texttt{{{_escape_with_breaks(name)}}}"
            case CitationSpan(source, where):
                location = re.sub(r" (?=[0-9])", "~", escape_latex(where))
                return self.render_citation(self.document.get_source_number(source), location)
        return _escape_with_breaks(span) if LONG_WORD_PATTERN.search(span) else escape_latex(span)

    def render_reference(self, label: NumberedLabel, is_number: bool = False) -> str:
        return ("" if is_number else f"{label.kind.capitalize()}~") + rf"\ref{{symvc:{label.anchor}}}"

    def render_citation(self, number: int, where: str) -> str:
        return rf"\cite[{{{where}}}]{{source{number}}}" if where else rf"\cite{{source{number}}}"

    def render_title(self, text: RichText) -> str:
        """Render `text` with a plain alternative for PDF bookmarks, which cannot contain math."""
        latex = self.render_text(text)
        if "$" not in latex and r"\ensuremath" not in latex and r"\ref" not in latex:
            return latex
        return rf"\texorpdfstring{{{latex}}}{{{re.sub(r'[^A-Za-z0-9 ,.:()=+/-]', '', latex)}}}"

    def render_front_matter(self) -> list[str]:
        settings = self.document.settings
        names = {"title": self.render_title(self.document.title), "author": self.render_title((settings.author,))}
        return [rf"\{name}{{{value}}}" for name, value in {**names, "date": escape_latex(settings.date)}.items()]

    def render_blocks(self, blocks: Sequence[Block], qed: str = "") -> str:
        latex = ""
        for index, block in enumerate(blocks):
            # A display belongs to the paragraph around it.
            follows_text = index > 0 and isinstance(blocks[index - 1], SEPARATED_BLOCK_TYPES)
            latex += "\n\n" if follows_text and isinstance(block, SEPARATED_BLOCK_TYPES) else "\n"
            latex += self.render_block(block, qed if index == len(blocks) - 1 else "")
        return latex.lstrip("\n")

    def render_block(self, block: Block, qed: str = "") -> str:
        match block:
            case ParagraphBlock(text):
                return self.render_text(text) + qed
            case BulletList(items):
                lines = [rf"\item {self.render_text(item)}" for item in items]
                return render_environment("itemize", lines, self.list_style) + qed
            case DisplayBlock(formula, punctuation):
                return self.render_display([self.layout.lay_out_display(formula, punctuation)], qed)
        assert isinstance(block, ChainBlock)
        return self.render_display(self.layout.lay_out_chain(block), qed)

    def render_display(self, steps: Sequence[Sequence[LayoutRow]], qed: str = "") -> str:
        return "".join(f"% symvc: {directive}\n" for directive in self.directives) + self._render_rows(steps, qed)

    def _render_rows(self, steps: Sequence[Sequence[LayoutRow]], qed: str) -> str:
        if len(steps) == len(steps[0]) == 1 and not qed:
            row = steps[0][0]
            line, note = "  " + f"{row.left} {self.render_cell(row)}".lstrip(), self.render_annotation(row, "")
            return render_environment("equation*", [line, rf"  \tag*{{{note}}}"]) if note else f"\\[\n{line}\n\\]"
        lines = []
        for index, rows in enumerate(steps):
            for row in rows:
                is_last = index == len(steps) - 1 and row is rows[-1]
                note = self.render_annotation(row, qed if is_last else "")
                left, right = self.apply_overlay(row.left, index), self.apply_overlay(self.render_cell(row), index)
                tag = f"\n    \\tag*{{{self.apply_overlay(note, index)}}}" if note else ""
                # A starred row end keeps the lines of one step on one page.
                lines.append(f"  {left} &{right}{tag}" + ("" if is_last else r" \\" if row.link else r" \\*"))
        return render_environment("align*", lines)

    def apply_overlay(self, latex: str, step: int) -> str:
        return latex

    def render_cell(self, row: LayoutRow) -> str:
        if row.shrunk_to is None:
            return row.right
        return scale_to_fit(rf"$\displaystyle {row.right}$", r"\textheight", f"{row.shrunk_to:.1f}em")

    def render_annotation(self, row: LayoutRow, qed: str) -> str:
        if row.link is None:
            return qed
        mark, latex = row.link.mark, self.render_text(row.link.reason)
        if mark in MARK_WARNINGS:
            latex = rf"\symvcwarn{{{MARK_WARNINGS[mark]}}}" + (": " if latex else "") + latex
        latex = latex and rf"\symvcwhy{{{latex}}}"
        if row.note_width:
            position = "[t]" if row.note_below else ""
            latex = rf"\parbox{position}{{{row.note_width:.1f}em}}{{\raggedleft\footnotesize{latex}}}"
        return latex + qed + ("" if mark == StatusMark.NONE else rf"\symvc{mark}")

    def render_tabular(self, grid: TableGrid, rows: range) -> str:
        def render_row(cells: Iterable[RichText]) -> str:
            return re.sub(r"^\*", "{*}", " & ".join(map(self.render_text, cells))) + r" \\"

        lines = [r"\toprule", *self._render_column_groups(grid), render_row(grid.header), r"\midrule"]
        for index in rows:
            rule = r"\midrule " if index in grid.rules and index > rows.start else ""
            lines.append(rule + render_row(grid.rows[index]))
        lines.append(r"\bottomrule")
        columns = (
            rf">{{\raggedright\arraybackslash}}p{{{width:.0f}em}}" if width else alignment
            for alignment, width in zip(grid.align, self.get_wrap_widths(grid), strict=True)
        )
        return render_environment("tabular", lines, f"{{{''.join(columns)}}}")

    def get_wrap_widths(self, grid: TableGrid) -> list[float | None]:
        columns = zip(grid.header, *grid.rows, strict=True)
        widths = [max(map(self.layout.measure_text_width, column)) for column in columns]
        is_too_wide = sum(widths) + len(widths) > self.layout.width
        return [MAX_COLUMN_WIDTH if is_too_wide and width > MAX_COLUMN_WIDTH else None for width in widths]

    def _render_column_groups(self, grid: TableGrid) -> list[str]:
        if not grid.groups:
            return []
        cells, rules, column = [], "", 1
        for heading, span in grid.groups:
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{self.render_text(heading)}}}")
            if heading:
                rules += rf"\cmidrule(lr){{{column}-{column + span - 1}}}"
            column += span
        return [" & ".join(cells) + r" \\", rules]
