"""LaTeX rules for derivatives, integrals, limits and piecewise functions."""

from itertools import groupby

from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.terms import INFINITY, Term, is_number, make_term
from symvc.printing.calculus import get_limit_equation, list_pieces, split_derivative
from symvc.printing.latex.printer import LatexFragment, LatexPrinter, PrintRule, add_delimiters, make_template_rule
from symvc.printing.symbols import brace_script
from symvc.printing.written_form import Precedence


def _format_order(order: int) -> str:
    return "" if order == 1 else f"^{brace_script(str(order))}"


def _format_derivative(printer: LatexPrinter, term: Term) -> LatexFragment:
    body, variables, point = split_derivative(term)
    is_partial = len({variable for variable in (*body.free, *variables) if is_number(variable)}) > 1
    sign = r"\partial " if is_partial else "d"
    denominator = r"\,".join(
        sign + printer.format_term(variable) + _format_order(len(list(group)))
        for variable, group in groupby(reversed(variables))
    )
    text = rf"\frac{{{sign.strip()}{_format_order(len(variables))}}}{{{denominator}}} "
    text += printer.format_term(body, Precedence.POWER)
    if point is None:
        return LatexFragment(text, Precedence.PRODUCT, greedy=True)
    value = f"{printer.format_term(variables[-1])}={printer.inline_printer.format_term(point)}"
    return LatexFragment(rf"\left.{text}\right|_{{{value}}}", Precedence.PRODUCT)


def _format_integral(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, body, lo, hi = term.args
    limits = f"_{printer.format_script(lo)}^{printer.format_script(hi)}"
    integrand = printer.format_term(body, Precedence.SIGNED)
    return LatexFragment(rf"\int{limits} {integrand} \,d{printer.format_term(variable)}", Precedence.PRODUCT, True)


def _format_limit(printer: LatexPrinter, term: Term) -> LatexFragment:
    variable, body, point = (*term.args, INFINITY)[:3]
    if is_infinite(point) or term.data == "+-":
        target = printer.inline_printer.format_term(point)
    else:
        target = f"{printer.inline_printer.format_term(point, Precedence.ATOM)}^{term.data}"
    text = rf"\lim_{{{printer.format_term(variable)} \to {target}}} {printer.format_term(body, Precedence.QUOTIENT)}"
    return LatexFragment(text, Precedence.PRODUCT, greedy=True)


def _format_limit_equation(printer: LatexPrinter, term: Term) -> LatexFragment:
    return LatexFragment(" = ".join(map(printer.format_term, get_limit_equation(term))), Precedence.RELATION)


def _format_piecewise(printer: LatexPrinter, term: Term) -> LatexFragment:
    rows = []
    for value, condition in list_pieces(term):
        case = r"\text{otherwise}" if condition is None else rf"\text{{if }} {printer.format_term(condition)}"
        rows.append(f"{printer.format_term(value)} & {case}")
    return LatexFragment(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", Precedence.SUM)


def _make_existence_rule(op: str, verb: str) -> PrintRule:
    return lambda printer, term: LatexFragment(
        rf"{printer.format_term(make_term(op, *term.args))} \text{{ {verb}}}", Precedence.RELATION
    )


def _make_quantifier_rule(template: str) -> PrintRule:
    def format_quantifier(printer: LatexPrinter, term: Term) -> LatexFragment:
        variable, formula, *limits = map(printer.format_term, term.args)
        return LatexFragment(template % (formula, variable, *limits), Precedence.QUANTIFIER)

    return format_quantifier


def _format_growth_order(printer: LatexPrinter, term: Term) -> LatexFragment:
    kind = term.data.kind
    symbol = r"\tilde{O}" if kind == "O_tilde" else kind if len(kind) == 1 else rf"\{kind}"
    return LatexFragment(symbol + add_delimiters(printer.format_term(term.args[0])))


def _format_universal(printer: LatexPrinter, term: Term) -> LatexFragment:
    formula, constants = printer.format_term(term.args[0]), printer.format_list(term.args[1:])
    return LatexFragment(rf"{formula} \text{{ for some universal }} {constants}", Precedence.QUANTIFIER)


RULES: dict[str, PrintRule] = {
    "minus_oo": make_template_rule(r"-\infty", Precedence.SIGNED),
    "derivative": _format_derivative,
    "integral": _format_integral,
    **dict.fromkeys(("lim", "limit"), _format_limit),
    **dict.fromkeys(("tendsto", "tends"), _format_limit_equation),
    "order": _format_growth_order,
    "universal": _format_universal,
    "piecewise": _format_piecewise,
    "convergent": _make_existence_rule("integral", "converges"),
    "differentiable": _make_existence_rule("derivative", "exists"),
    "eventually": _make_quantifier_rule(r"%s \text{ for all large } %s"),
    "near": _make_quantifier_rule(r"%s \text{ for all } %s \text{ near } %s"),
    "almost": _make_quantifier_rule(r"%s \text{ for almost all } %s \text{ between } %s \text{ and } %s"),
}
