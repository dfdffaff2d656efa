"""Break a long formula into lines, preferring outer and low-precedence operators."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from symvc.kernel.terms import ONE, TWO, Term, iter_subterms, make_term
from symvc.typesetting.metrics import ARROWS, RELATIONS

type WidthFunction = Callable[[str], float]

TOKEN_PATTERN = re.compile(r"\\text\{ \w+|\\(?:left|right)(?![a-z])\s*(?:\\[a-zA-Z]+|\\?.)|\\[a-zA-Z]+|\\?.", re.DOTALL)
OPENING_BRACKETS = {"(", "[", r"\{", r"\lvert", r"\lVert", r"\langle", r"\lfloor", r"\lceil"}
CLOSING_BRACKETS = {")", "]", r"\}", r"\rvert", r"\rVert", r"\rangle", r"\rfloor", r"\rceil"}
SPACES = (" ", r"\,")
TALL_COMMANDS = {r"\frac", r"\sqrt", r"\binom"}
# The costs of a line and of each kind of break. Each enclosing bracket adds NESTING_COST.
LINE_COST, NESTING_COST, BRACKET_BREAK_COST, FACTOR_BREAK_COST = 10, 16, 9, 35
OPERATOR_COSTS = frozendict(
    {
        **dict.fromkeys(ARROWS, 0),
        **dict.fromkeys(RELATIONS - {r"\in", ":"}, 1),
        "+": 3,
        "-": 3,
        r"\cdot": 7,
    }
)
NEEDS_ARGUMENT = re.compile(
    r"(\\(middle|quad|vert|forall|exists|neg|nabla|partial|colon|big|log|ln|exp|cosh|sinh|tanh|max|min|sup|inf|sum|prod|mathbb|mathbf)|[-+=<>:,(\[/]$)"
)
CONTINUATION_INDENT = 2.0  # of the lines after the first, in ems


@dataclass(frozen=True)
class BreakPoint:
    index: int  # of the first token of the next line
    cost: float
    prefix: str = ""  # prefix of the next line, to show that a product continues


def break_lines(latex: str, max_width: float, get_width: WidthFunction) -> list[str]:
    """Split `latex` into lines of at most `max_width`, at minimal cost. An unbreakable segment may exceed it."""
    if get_width(latex) <= max_width:
        return [latex]
    tokens = TOKEN_PATTERN.findall(latex)
    candidates = [BreakPoint(0, 0), *_find_break_points(tokens), BreakPoint(len(tokens), 0)]
    breaks = _select_breaks(candidates, tokens, max_width, get_width)
    _resize_split_brackets(tokens, [point.index for point in breaks[1:-1]])
    return [start.prefix + "".join(tokens[start.index : end.index]).strip() for start, end in pairwise(breaks)]


def _is_opening(token: str) -> bool:
    return token in OPENING_BRACKETS or bool(re.match(r"\\left(?![a-z])", token))


def _is_closing(token: str) -> bool:
    return token in CLOSING_BRACKETS or bool(re.match(r"\\right(?![a-z])", token))


def _find_break_points(tokens: list[str]) -> list[BreakPoint]:
    breaks, brace_depth, depth = [], 0, 0
    last_token = ""  # the last token outside braces and scripts
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else ""
        if not brace_depth and last_token and previous not in ("^", "_"):
            ends_operand = not (
                NEEDS_ARGUMENT.match(last_token)
                or _is_opening(last_token)
                or last_token in OPERATOR_COSTS
                or last_token.startswith(r"\text")
            )
            if token.startswith(r"\text{ "):
                breaks.append(BreakPoint(index, NESTING_COST * depth))
            elif token in OPERATOR_COSTS and ends_operand:
                breaks.append(BreakPoint(index, OPERATOR_COSTS[token] + NESTING_COST * depth))
            elif ends_operand and _is_factor_start(token, previous):
                is_at_bracket = _is_opening(token) or _is_closing(last_token) or last_token in TALL_COMMANDS
                cost = BRACKET_BREAK_COST if is_at_bracket else FACTOR_BREAK_COST
                breaks.append(BreakPoint(index, cost + NESTING_COST * depth, r"\cdot "))
            elif last_token == "," and previous == " ":
                breaks.append(BreakPoint(index, BRACKET_BREAK_COST + NESTING_COST * (depth - 1)))
        if not brace_depth:
            depth += _is_opening(token) - _is_closing(token)
            last_token = last_token if token in (*SPACES, "{", "^", "_") or previous in ("^", "_") else token
        brace_depth += (token == "{" or token.startswith(r"\text{")) - (token == "}")
    return breaks


def _is_factor_start(token: str, previous: str) -> bool:
    """Return whether `token` starts a factor. The printer separates factors with a space, except before a bracket."""
    if _is_opening(token):
        return previous in SPACES or _is_closing(previous)
    is_operand = (token.isalnum() or token.startswith("\\")) and not _is_closing(token) and token != r"\in"
    return previous in SPACES and is_operand


def _select_breaks(
    breaks: list[BreakPoint], tokens: list[str], max_width: float, get_width: WidthFunction
) -> list[BreakPoint]:
    # The leading x makes a segment's first sign binary, as it is in the whole formula.
    segment_widths = [get_width("x" + "".join(tokens[a.index : b.index])) - get_width("x") for a, b in pairwise(breaks)]
    best = [(0.0, 0)]  # for each break, the least cost of ending a line there, and where that line starts
    for end in range(1, len(breaks)):
        best.append((inf, 0))
        line_width = 0.0
        for start in reversed(range(end)):
            line_width += segment_widths[start]
            slack = max_width - line_width - (CONTINUATION_INDENT + bool(breaks[start].prefix) if start else 0)
            if slack < 0 and start < end - 1:
                break
            cost = best[start][0] + LINE_COST + breaks[end].cost + 2 * (slack / max_width) ** 2
            best[end] = min(best[end], (cost, start))
    selected = [len(breaks) - 1]
    while selected[-1]:
        selected.append(best[selected[-1]][1])
    return [breaks[index] for index in reversed(selected)]


def _resize_split_brackets(tokens: list[str], breaks: list[int]) -> None:
    """Give a fixed size to each bracket pair that spans lines, because TeX cannot size it automatically."""
    line, open_brackets, line_starts = 0, [], set(breaks)
    for index, token in enumerate(tokens):
        line += index in line_starts
        if _is_opening(token) and token not in OPENING_BRACKETS:
            open_brackets.append((index, line))
        elif _is_closing(token) and token not in CLOSING_BRACKETS and open_brackets:
            opening_index, opening_line = open_brackets.pop()
            if opening_line != line:
                size = r"\Bigg" if {r"\sum", r"\prod", r"\sqrt"}.intersection(tokens[opening_index:index]) else r"\bigg"
                tokens[opening_index] = tokens[opening_index].replace(r"\left", size + "l")
                tokens[index] = token.replace(r"\right", size + "r")
                for middle in (position for position in range(opening_index, index) if tokens[position] == r"\middle"):
                    tokens[middle] = size


def make_breakable(term: Term, is_too_wide: Callable[[Term], bool]) -> Term:
    """Rewrite each root or fraction of `term` that satisfies `is_too_wide` as a breakable power or product."""
    rewritten: dict[Term, Term] = {}
    for subterm in iter_subterms(term):
        args = [rewritten[arg] for arg in subterm.args]
        replacement = make_term(subterm.op, *args, data=subterm.data) if args else subterm
        if replacement.op == "sqrt" and is_too_wide(replacement):
            replacement = make_term("pow", replacement.args[0], make_term("div", ONE, TWO))
        elif replacement.op == "div" and is_too_wide(replacement):
            numerator, denominator = replacement.args
            inverse = make_term("div", ONE, denominator)
            if is_too_wide(inverse):
                inverse = make_term("pow", denominator, make_term("neg", ONE))
            replacement = inverse if numerator is ONE else make_term("mul", inverse, numerator)
        rewritten[subterm] = replacement
    return rewritten[term]
