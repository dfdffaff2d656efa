"""Compute line breaks and heights for a page of a given width. All lengths are in ems."""

from collections.abc import Callable
from functools import cache
from math import ceil, inf
from typing import NamedTuple

from symvc.kernel.terms import Term
from symvc.typesetting.line_breaking import CONTINUATION_INDENT, break_lines, make_breakable
from symvc.typesetting.metrics import LINE_HEIGHT, measure_formula, measure_string_width
from symvc.typesetting.model import (
    MARK_WARNINGS,
    Block,
    BulletList,
    ChainBlock,
    ChainLink,
    CitationSpan,
    DisplayBlock,
    MathSpan,
    NotesDocument,
    ParagraphBlock,
    ReferenceSpan,
    RichText,
    Span,
    StatusMark,
    StyledSpan,
)
lazy from symvc.syntax.latex import Macros, detokenize, tokenize

USABLE_FRACTION = 0.975  # of the page width: the estimates are accurate to a few per cent
NOTE_SCALE = 0.88  # reasons are set small
NOTE_GAP = 2.4  # between a step and its reason, with space for a mark or the end-of-proof box
MARK_WIDTH = 1.0
MIN_NOTE_WIDTH, MAX_NOTE_WIDTH = 7.5, 16.0
ROW_SKIP, DISPLAY_SKIP, PARAGRAPH_SKIP, BULLET_INDENT = 0.35, 0.6, 0.6, 2.5


class LayoutRow(NamedTuple):
    """One line of an `align`. The last line of a step has its `link`."""

    left: str
    right: str
    height: float
    link: ChainLink | None = None
    note_width: float | None = None  # set if the reason has to be wrapped
    note_below: bool = False  # the reason does not fit beside the step
    shrunk_to: float | None = None  # set if the line is too wide, and cannot be broken


class PageLayout:
    def __init__(self, document: NotesDocument, width: float) -> None:
        self.document, self.width = document, width * USABLE_FRACTION
        self.expand_macros = _make_macro_expander(document.settings.macros)

    def format_term(self, term: Term, inline: bool = False) -> str:
        return self.document.printer.to_latex(term, inline)

    def measure_math_width(self, latex: str, display: bool = True) -> float:
        return measure_formula(self.expand_macros(latex), display).width

    def measure_text_width(self, text: RichText) -> float:
        return sum(map(self._measure_span_width, text))

    def _measure_span_width(self, span: Span) -> float:
        match span:
            case Term():
                return self.measure_math_width(self.format_term(span, inline=True), display=False)
            case MathSpan(latex):
                return self.measure_math_width(latex, display=False)
            case StyledSpan(style, text):
                return self.measure_text_width(text) * (1.15 if style == "bold" else 1)
            case ReferenceSpan(is_number=True):
                return 2
            case ReferenceSpan(name) if name in self.document.labels:
                return measure_string_width(str(self.document.labels[name]))
            case ReferenceSpan(name):
                return len(name) * 0.53
            case CitationSpan(_, where):
                return measure_string_width(f"[10, {where}]")
        return measure_string_width(span)

    def measure_text_height(self, text: RichText, max_width: float | None = None) -> float:
        return LINE_HEIGHT * max(1, ceil(self.measure_text_width(text) / (max_width or self.width)))

    def break_formula(self, formula: Term | str, max_width: float, prefix: str = "", suffix: str = "") -> list[str]:
        if isinstance(formula, str):
            latex = formula + suffix
            return [latex] if r"\begin" in formula else break_lines(latex, max_width, self.measure_math_width)
        latex = prefix + self.format_term(formula) + suffix
        if formula.op == "and" and not any(part.ops & {"and"} for part in formula.args):
            latex = latex.replace(r" \text{ and } ", r" \quad\text{ and }\quad ")
        elif formula.op in ("every", "throughout"):
            latex = latex.replace(r" \text{ for", r" \quad\text{ for", 1)
        if self.measure_math_width(latex) > max_width:
            free_width = max_width - CONTINUATION_INDENT - 1
            formula = make_breakable(formula, lambda part: self.measure_math_width(self.format_term(part)) > free_width)
            latex = prefix + self.format_term(formula) + suffix
        return break_lines(latex, max_width, self.measure_math_width)

    def lay_out_display(self, formula: Term | str, punctuation: str = "") -> list[LayoutRow]:
        return self._make_rows(self.break_formula(formula, self.width, suffix=punctuation), "", self.width)

    def lay_out_chain(self, chain: ChainBlock) -> list[list[LayoutRow]]:
        """Return the rows of each step. The first term is left of the first sign, unless it needs its own line."""
        ends = ["," if link.left is not None else "" for link in chain.links[1:]] + [chain.punctuation]
        starts = [chain.links[0].left if chain.start is None else chain.start, *(link.left for link in chain.links[1:])]
        lefts = ["" if start is None else self.format_term(start) for start in starts]
        margin, opening, indent = max(map(self.measure_math_width, lefts)), [], ""
        if chain.start is not None and self._needs_start_line(chain, margin):
            lefts[0], margin, indent = "", 1, r"\quad "
            opening = self.lay_out_display(chain.start)
        steps = []
        for link, left, end in zip(chain.links, lefts, ends, strict=True):
            max_width = self.width - margin - (MARK_WIDTH if link.mark != StatusMark.NONE else 0)
            lines = self.break_formula(link.term, max_width, f"{link.sign} ".lstrip(), end)
            rows = self._make_rows(lines, indent, max_width)
            rows[0] = rows[0]._replace(left=left, height=max(rows[0].height, self._measure_line_height(left)))
            rows[-1] = self._attach_note(rows[-1], link, self.width - margin)
            steps.append(rows)
        steps[0][:0] = opening
        return steps

    def _needs_start_line(self, chain: ChainBlock, margin: float) -> bool:
        def count_extra_lines(max_width: float) -> int:
            """Lines added by steps that must be broken, and by reasons that must move down."""
            line_count = 0
            for link in chain.links:
                width = self.measure_math_width(f"{link.sign} {self.format_term(link.term)}.")
                if width + MARK_WIDTH > max_width:
                    line_count += 2
                if width + self._get_min_note_width(link) > max_width:
                    line_count += 1
            return line_count

        if margin < 4:
            return False
        if inline_cost := count_extra_lines(self.width - margin):
            return margin > self.width / 4 or inline_cost > count_extra_lines(self.width - 1)
        return margin > self.width / 2 and len(chain.links) > 1

    def _make_rows(self, lines: list[str], indent: str, max_width: float) -> list[LayoutRow]:
        indented = [indent + lines[0], *(indent + r"\qquad {}" + line for line in lines[1:])]
        limit = (max_width + bool(indent)) / USABLE_FRACTION
        rows = []
        for line in indented:
            shrunk_to = max_width if self.measure_math_width(line) > limit else None
            rows.append(LayoutRow("", line, self._measure_line_height(line), shrunk_to=shrunk_to))
        return rows

    def _measure_line_height(self, latex: str) -> float:
        _, height, depth = measure_formula(self.expand_macros(latex))
        return (max(height, 0.7 * LINE_HEIGHT) + max(depth, 0.3 * LINE_HEIGHT)) * (1 + latex.count(r"\\")) + ROW_SKIP

    def measure_block_height(self, block: Block) -> float:
        match block:
            case ParagraphBlock(text):
                return self.measure_text_height(text) + PARAGRAPH_SKIP
            case BulletList(items):
                item_width = self.width - BULLET_INDENT
                return sum(self.measure_text_height(item, item_width) + ROW_SKIP for item in items) + ROW_SKIP
            case DisplayBlock(formula, punctuation):
                return sum(row.height for row in self.lay_out_display(formula, punctuation)) + DISPLAY_SKIP
            case ChainBlock():
                return sum(row.height for rows in self.lay_out_chain(block) for row in rows) + DISPLAY_SKIP
        return inf

    def measure_note_width(self, link: ChainLink) -> float:
        warning = measure_string_width(MARK_WARNINGS[link.mark]) * 1.15 + 1 if link.mark in MARK_WARNINGS else 0
        return NOTE_SCALE * (self.measure_text_width(link.reason) + warning)

    def _get_min_note_width(self, link: ChainLink) -> float:
        """Return the minimum width of the reason of `link` beside its step, wrapped if it is long."""
        width = self.measure_note_width(link)
        return NOTE_GAP + min(width, max(MIN_NOTE_WIDTH, min(0.45 * width, MAX_NOTE_WIDTH))) if width else 0

    def _attach_note(self, row: LayoutRow, link: ChainLink, max_width: float) -> LayoutRow:
        natural_width, free_width = self.measure_note_width(link), max_width - self.measure_math_width(row.right)
        if not natural_width or natural_width + NOTE_GAP <= free_width:
            return row._replace(link=link)
        if self._get_min_note_width(link) <= free_width:
            line_count = ceil(1.05 * natural_width / (free_width - NOTE_GAP))
            width = min(free_width - NOTE_GAP, natural_width / line_count + 2)  # the lines are about equally long
            height = max(row.height, NOTE_SCALE * LINE_HEIGHT * line_count + ROW_SKIP)
            return row._replace(link=link, note_width=width, height=height)
        # TeX moves the reason down to a line of its own.
        max_line_width = self.width - 2 * NOTE_GAP
        wrap_width = max_line_width if natural_width > max_line_width else None
        height = row.height + LINE_HEIGHT * ceil(natural_width / max_line_width)
        return row._replace(link=link, note_width=wrap_width, note_below=True, height=height)


def _make_macro_expander(macros: str) -> Callable[[str], str]:
    if not macros.strip():
        return lambda latex: latex
    macro_table = Macros()
    macro_table.load_definitions(macros)
    return cache(lambda latex: detokenize(macro_table.expand(tokenize(latex))))
