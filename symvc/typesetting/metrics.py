"""Estimate the size of a formula or a phrase in ems of Computer Modern, without running TeX."""

import re
from functools import lru_cache, reduce
from math import ceil
from typing import NamedTuple

TOKEN_PATTERN = re.compile(r"\\text\{[^{}]*\}|\\[a-zA-Z]+|\\.|\S", re.DOTALL)
MATRIX_PATTERN = re.compile(r"\\begin\{(p|small)matrix\}(?P<rows>.*?)\\end\{\1matrix\}")
LINE_HEIGHT = 1.2  # the distance between lines of text
AXIS_HEIGHT = 0.25  # the height of a fraction's bar, on which brackets are centred
SCRIPT_HEIGHT_SCALE, SCRIPT_WIDTH_SCALE = 0.7, 0.8  # small letters are wider than their size suggests
DISPLAY_STYLE, TEXT_STYLE, SCRIPT_STYLE = range(3)  # TeX's styles


def _make_command_set(names: str) -> set[str]:
    return {"\\" + name for name in names.split()}


RELATIONS = {
    "=",
    "<",
    ">",
    ":",
    *_make_command_set("le ge leq geq ne neq in sim to mid subseteq approx preceq succeq prec succ"),
}
ARROWS = _make_command_set("implies iff")
OPERATORS = {"+", "-", *_make_command_set("cdot times cup cap pm")}
NAMED_OPERATORS = _make_command_set("det log ln exp cosh sinh tanh")
LIMIT_OPERATORS = _make_command_set("max min sup inf lim Pr")
BIG_OPERATORS = _make_command_set("sum prod int bigcup")
FRACTIONS = _make_command_set("frac binom tfrac dfrac")
TEXT_COMMANDS = _make_command_set("text mathrm mathit operatorname textrm")
ACCENTS = _make_command_set("hat widehat bar overline tilde widetilde vec dot check")
FONTS = _make_command_set("mathop mathbb mathbf mathcal mathfrak mathsf boldsymbol")
BRACKET_SIZES = frozendict(
    {rf"\{size}{side}": 1.2 + 0.6 * k for k, size in enumerate(("big", "Big", "bigg", "Bigg")) for side in "lr"}
)
COMPOUND_TOKENS = {"{", r"\sqrt", r"\left", *BRACKET_SIZES, *FRACTIONS, *TEXT_COMMANDS, *ACCENTS, *FONTS}
WIDTHS = frozendict(
    {
        **dict.fromkeys([*"|.!'[]", *_make_command_set("lvert rvert ;"), "\\ "], 0.28),
        **dict.fromkeys([*"ilt()", r"\iota"], 0.37),
        **dict.fromkeys([*"0123456789/bcdeorspqzI", *_make_command_set("{ } varepsilon delta")], 0.49),
        **dict.fromkeys([*",;", *_make_command_set("lfloor rfloor lceil rceil")], 0.45),
        **dict.fromkeys("mwHNKX", 0.88),
        **dict.fromkeys([*"MW", *_make_command_set("infty quad")], 1.03),
        **dict(zip((r"\,", r"\!", r"\dots", r"\qquad"), (0.17, -0.17, 1.35, 2.0), strict=True)),
    }
)


class BoxSize(NamedTuple):
    width: float
    height: float = 0.7  # above the baseline
    depth: float = 0.1


def measure_string_width(text: str) -> float:
    return sum(map(_get_character_width, text))


@lru_cache(256)
def _get_character_width(character: str) -> float:
    if character in " ijlft.,;:'!()[]|-rsI":
        return 0.33
    return 0.83 if character in "mwMW%&#@" else 0.73 if character.isupper() else 0.5


@lru_cache(4096)
def measure_formula(latex: str, display: bool = True) -> BoxSize:
    tokens = TOKEN_PATTERN.findall(MATRIX_PATTERN.sub(_replace_matrix, latex))[::-1]
    size = _measure_group(tokens, DISPLAY_STYLE if display else TEXT_STYLE)
    while tokens:  # after a closing brace or bracket that has no partner
        size = _concatenate_boxes(size, _measure_group(tokens, DISPLAY_STYLE if display else TEXT_STYLE))
    return size


def _replace_matrix(match: re.Match[str]) -> str:
    """Return a formula of about the size of the matched matrix: its rows, stacked as nested fractions."""
    first, *rest = (row.replace("&", r"\quad") for row in match["rows"].split(r"\\"))
    return reduce(lambda upper, lower: rf"\binom{{{upper}}}{{{lower}}}", rest, first)


def _concatenate_boxes(left: BoxSize, right: BoxSize) -> BoxSize:
    return BoxSize(left.width + right.width, max(left.height, right.height), max(left.depth, right.depth))


def _measure_group(tokens: list[str], style: int) -> BoxSize:
    """Pop and measure tokens from the end of `tokens`, up to the closing brace or bracket."""
    width = height = depth = 0.0
    while tokens and (token := tokens.pop()) not in ("}", r"\right"):
        if token in COMPOUND_TOKENS:
            size = _measure_compound(token, tokens, style)
        else:
            is_sign = token == "-" and not width  # a sign has no space around it
            size = _measure_symbol(token, SCRIPT_STYLE if is_sign else style)
        if tokens and tokens[-1] in "_^":
            size = _add_scripts(size, tokens, style == DISPLAY_STYLE and token in BIG_OPERATORS | LIMIT_OPERATORS)
        width += size.width
        height = size.height if size.height > height else height
        depth = size.depth if size.depth > depth else depth
    return BoxSize(width, height, depth)


def _measure_argument(tokens: list[str], style: int) -> BoxSize:
    token = tokens.pop() if tokens else "."
    return _measure_compound(token, tokens, style) if token in COMPOUND_TOKENS else _measure_symbol(token, style)


def _add_scripts(base: BoxSize, tokens: list[str], as_limits: bool) -> BoxSize:
    script_width, height, depth = 0.0, base.height, base.depth
    while tokens and tokens[-1] in "_^":
        is_superscript = tokens.pop() == "^"
        script = _measure_argument(tokens, SCRIPT_STYLE)
        script_width = max(script_width, SCRIPT_WIDTH_SCALE * script.width)
        script_height = SCRIPT_HEIGHT_SCALE * (script.height + script.depth)
        if is_superscript:
            height = base.height + (script_height + 0.15 if as_limits else max(script_height - 0.42, 0.1))
        else:
            depth = base.depth + (script_height + 0.2 if as_limits else max(script_height - 0.45, 0))
    width = max(base.width, script_width + 0.2) if as_limits else base.width + script_width + 0.05
    return BoxSize(width, height, depth)


def _measure_compound(token: str, tokens: list[str], style: int) -> BoxSize:
    if token == "{":
        return _measure_group(tokens, style)
    if token in FRACTIONS:
        return _measure_fraction(token, tokens, style)
    if token in TEXT_COMMANDS:
        return BoxSize(measure_string_width(_pop_text_argument(tokens)) + (0.17 if token == r"\operatorname" else 0))
    first = _measure_argument(tokens, style)
    if token == r"\left":
        inside, last = _measure_group(tokens, style), _measure_argument(tokens, style)
        extent = _round_bracket_extent(1.8 * max(inside.height - AXIS_HEIGHT, inside.depth + AXIS_HEIGHT))
        opening, closing = _scale_bracket(first, extent), _scale_bracket(BoxSize(last.width + 0.25), extent)
        return _concatenate_boxes(_concatenate_boxes(opening, inside), closing)
    if token == r"\sqrt":
        extent = _round_bracket_extent(first.height + first.depth + (0.19 if style == DISPLAY_STYLE else 0.09))
        padding = (extent - first.height - first.depth) / 2
        width = first.width + (1.0 if extent > 1 else 0.84)
        return BoxSize(width, first.height + padding + 0.13, first.depth + padding - 0.05)
    if token in BRACKET_SIZES:
        return _scale_bracket(first, BRACKET_SIZES[token])
    return first._replace(height=first.height + 0.25) if token in ACCENTS else first


def _measure_fraction(token: str, tokens: list[str], style: int) -> BoxSize:
    numerator, denominator = (_measure_argument(tokens, min(style + 1, SCRIPT_STYLE)) for _ in range(2))
    width = max(numerator.width, denominator.width)
    if style == DISPLAY_STYLE:
        height = numerator.height + max(0.68, numerator.depth + 0.39)
        depth = denominator.depth + max(0.69, denominator.height - 0.11)
        size = BoxSize(width + 0.24, height, depth)
    else:
        height = SCRIPT_HEIGHT_SCALE * (numerator.height + numerator.depth) + 0.33
        depth = SCRIPT_HEIGHT_SCALE * (denominator.height + denominator.depth) - 0.15
        size = BoxSize(SCRIPT_WIDTH_SCALE * width + 0.24, height, depth)
    if token != r"\binom":
        return size
    return _concatenate_boxes(size, BoxSize(1.23, 1.45, 0.95) if style == DISPLAY_STYLE else BoxSize(0.68, 0.85, 0.35))


def _round_bracket_extent(min_extent: float) -> float:
    """Round `min_extent` up to an available size of brackets and root signs."""
    return 1.0 if min_extent <= 1 else 0.6 * ceil(min_extent / 0.6)


def _scale_bracket(base_size: BoxSize, extent: float) -> BoxSize:
    growth = min(0.5, 0.23 * (extent - 1)) * (1 if base_size.width > 0.3 else 0.5)
    return BoxSize(base_size.width + growth, AXIS_HEIGHT + extent / 2, extent / 2 - AXIS_HEIGHT)


@lru_cache(1024)
def _measure_symbol(token: str, style: int) -> BoxSize:
    is_spaced = style != SCRIPT_STYLE
    if token.startswith(r"\text{"):
        return BoxSize(measure_string_width(token[6:-1]))
    if token in NAMED_OPERATORS or token in LIMIT_OPERATORS:
        return BoxSize(measure_string_width(token[1:]) + 0.25, 0.7, 0.2)
    if token in BIG_OPERATORS:
        return BoxSize(1.7, 1.05, 0.55) if style == DISPLAY_STYLE else BoxSize(1.3, 0.75, 0.25)
    if token in RELATIONS or token in ARROWS:
        return BoxSize((2.4 if token in ARROWS else 0.78) + (0.56 if is_spaced else 0))
    if token in OPERATORS:
        return BoxSize((0.28 if token == r"\cdot" else 0.78) + (0.45 if is_spaced else 0), 0.6)
    width = WIDTHS.get(token) or (0.8 if token.lstrip("\\")[:1].isupper() else 0.56)
    if token in "()[]/|":
        return BoxSize(width, 0.75, 0.25)
    return BoxSize(width, 0.45 if token in "acegmnopqrsuvwxyz" else 0.68, 0.2 if token in "fgjpqy," else 0)


def _pop_text_argument(tokens: list[str]) -> str:
    characters, depth = [], 0
    while tokens:
        token = tokens.pop()
        depth += (token == "{") - (token == "}")
        if token not in ("{", "}"):
            characters.append(token[6:-1] if token.startswith(r"\text{") else token[-1])
        if depth <= 0:
            break
    return "".join(characters)
