"""LaTeX rules for numbers, variables and arithmetic operations."""

import re

from symvc.kernel.terms import Term, is_number, iter_subterms, make_term
from symvc.printing.elements import get_printed_size, get_visible_subterms
from symvc.printing.latex.printer import LatexFragment, LatexPrinter, PrintRule, add_delimiters, make_template_rule
from symvc.printing.symbols import is_sequence_name
from symvc.printing.written_form import Precedence, format_sum

BIG_OPERATORS = {"sum": r"\sum", "product": r"\prod", "matrix_sum": r"\sum"}
LOGARITHMS = {"log", "logbase"}
NON_EXPONENT_OPS = {"sum", "product", "sqrt", "binomial", "exp", "max", "min", "sup", "inf", "integral", "lim"}
MAX_EXPONENT_SIZE, MAX_INLINE_FRACTION_SIZE = 16, 7  # in nodes
SELF_SPACING_COMMAND = re.compile(
    r"\\(log|ln|exp|(arc)?(cos|sin|tan)h?|max|min|sup|inf|sum|prod|int|lim|operatorname|left)(?![a-z])"
)


def _format_decimal(printer: LatexPrinter, term: Term) -> LatexFragment:
    digits, _, exponent = term.data.lower().partition("e")
    digits = ("0" + digits if digits.startswith(".") else digits).removesuffix(".")
    if not exponent:
        return LatexFragment(digits)
    power = f"10^{{{int(exponent)}}}"
    if digits == "1":
        return LatexFragment(power, Precedence.POWER)
    return LatexFragment(rf"{digits} \times {power}", Precedence.PRODUCT)


def _format_negation(printer: LatexPrinter, term: Term) -> LatexFragment:
    return LatexFragment("-" + printer.format_term(term.args[0], Precedence.QUOTIENT), Precedence.SIGNED)


def _strip_leading_sign(term: Term) -> Term | None:
    """Return `a*b/c` if `term` is `-a*b/c` with the sign on `a`, or else None."""
    if term.op == "neg":
        return term.args[0]
    if term.op in ("mul", "div", "scale") and (first := _strip_leading_sign(term.args[0])) is not None:
        return make_term(term.op, first, *term.args[1:])
    return None


def _format_product(printer: LatexPrinter, term: Term) -> LatexFragment:
    if (unsigned := _strip_leading_sign(term)) is not None:
        return _format_negation(printer, make_term("matrix_neg" if term.op == "scale" else "neg", unsigned))
    factors = list(term.args)
    while factors[0].op == "mul":
        factors[:1] = factors[0].args
    # A product of matrices that acts as a number keeps its brackets, unless it is the only one and comes last.
    is_ambiguous = any(factor.op == "as_number" for factor in factors[:-1])
    grouped_ops = {"mul", *["as_number"] * is_ambiguous, *["matrix_mul", "scale"] * (term.op == "matrix_mul")}
    printed = [
        printer.format_fragment(f, Precedence.POWER if f.op in grouped_ops else Precedence.PRODUCT) for f in factors
    ]
    texts = [fragment.text for fragment in printed]
    for index, fragment in enumerate(printed[:-1]):
        if fragment.greedy and not {factors[index].op, factors[index + 1].op} <= LOGARITHMS:
            texts[index] = add_delimiters(fragment.text)
    text = texts[0]
    for index, right in enumerate(texts[1:]):
        text += _get_factor_separator(factors[index], texts[index], right) + right
    return LatexFragment(text, Precedence.PRODUCT, printed[-1].greedy)


def _get_factor_separator(factor: Term, left: str, right: str) -> str:
    """Return the separator that keeps two factors from reading as one number, or as a function and its argument."""
    bracketed = right.startswith(("(", r"\left("))
    base = factor.args[0] if factor.op == "pow" else factor
    is_function = factor.op in ("apply", "matrix_apply", "call") or (
        base.op == "var" and is_number(base) and not is_sequence_name(base.name)
    )
    if (
        right[0].isdigit()
        or (bracketed and is_function)
        or (factor.op == "var" and is_number(factor) and right.rstrip("!") == left)
    ):
        return r" \cdot "
    if right.startswith(r"\frac") and (factor.op == "div" or re.match(r"\\frac\{[0-9]+\}\{[0-9]+\}", right)):
        return r" \cdot "
    needs_space = factor.op in ("factorial", "sqrt") or left.startswith(r"\mathit") or right.startswith(r"\mathit")
    needs_space |= right.startswith((r"\mathbb", r"\mathbf{1}"))
    if needs_space and not SELF_SPACING_COMMAND.match(right):
        return r"\,"
    return "" if left.isdigit() or bracketed else " "


def _format_quotient(printer: LatexPrinter, term: Term) -> LatexFragment:
    if (unsigned := _strip_leading_sign(term)) is not None:
        return _format_negation(printer, make_term("neg", unsigned))
    numerator, denominator = term.args
    if not printer.is_inline:
        upper, lower = (_format_fraction_part(printer, part) for part in term.args)
        return LatexFragment(rf"\frac{{{upper}}}{{{lower}}}", Precedence.PRODUCT)
    top = printer.format_fragment(numerator, Precedence.PRODUCT)
    bottom = printer.format_term(denominator, Precedence.PRODUCT if denominator.op in LOGARITHMS else Precedence.POWER)
    return LatexFragment(f"{add_delimiters(top.text) if top.greedy else top.text}/{bottom}", Precedence.QUOTIENT)


def _format_fraction_part(printer: LatexPrinter, term: Term) -> str:
    r"""Format a numerator or a denominator. Small nested fractions use slashes, as in `\log(2/x)`."""
    fractions = (part for part in iter_subterms(term) if part.op == "div")
    has_small_fractions = "div" in term.ops and all(part.size <= MAX_INLINE_FRACTION_SIZE for part in fractions)
    return (printer.inline_printer if has_small_fractions else printer).format_term(term)


def format_base(printer: LatexPrinter, base: Term) -> str:
    """Format `base` so that it can take a superscript."""
    text = printer.format_term(base, Precedence.ATOM)
    if base.op in ("var", "apply", "matrix_apply", "call", "dimension") and "^" in text and not text.endswith(")"):
        return f"({text})"  # a second superscript is an error
    return text


def _format_power(printer: LatexPrinter, term: Term) -> LatexFragment:
    base, exponent = term.args
    return LatexFragment(f"{format_base(printer, base)}^{printer.format_script(exponent)}", Precedence.POWER)


def _format_exponential(printer: LatexPrinter, term: Term) -> LatexFragment:
    argument = term.args[0]
    ops = {part.op for part in get_visible_subterms(argument)} if "named" in argument.ops else argument.ops
    is_large = get_printed_size(argument) > MAX_EXPONENT_SIZE
    if is_large or ops & NON_EXPONENT_OPS or "/(" in printer.format_script(argument):
        return LatexFragment(r"\exp" + add_delimiters(printer.format_term(argument)), Precedence.PRODUCT)
    return _format_power(printer, make_term("pow", make_term("e"), argument))


def _format_big_operator(printer: LatexPrinter, term: Term) -> LatexFragment:
    index, body, lo, hi = term.args
    limits = f"_{{{printer.format_term(index)}={printer.inline_printer.format_term(lo)}}}^{printer.format_script(hi)}"
    text = printer.format_term(body, Precedence.QUOTIENT)
    return LatexFragment(f"{BIG_OPERATORS[term.op]}{limits} {text}", Precedence.PRODUCT, greedy=True)


RULES: dict[str, PrintRule] = {
    **dict.fromkeys(BIG_OPERATORS, _format_big_operator),
    "num": lambda printer, term: LatexFragment(str(term.data)),
    "decimal": _format_decimal,
    "e": lambda printer, term: LatexFragment(printer.euler),
    "pi": make_template_rule(r"\pi"),
    "oo": make_template_rule(r"\infty"),
    "var": lambda printer, term: LatexFragment(printer.notation.format_name(term.name)),
    "add": lambda printer, term: LatexFragment(format_sum(term, printer.format_term), Precedence.SUM),
    "neg": _format_negation,
    "mul": _format_product,
    "div": _format_quotient,
    "pow": _format_power,
    "exp": _format_exponential,
    "sqrt": make_template_rule(r"\sqrt{%s}", Precedence.POWER),
    "binomial": lambda printer, term: make_template_rule(r"\binom{%s}{%s}")(printer.inline_printer, term),
    "factorial": make_template_rule("%s!", Precedence.POWER, Precedence.ATOM),
}
