"""Text rules for derivatives, integrals, limits and piecewise functions."""

from collections.abc import Callable

from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.terms import Term, make_term
from symvc.printing.calculus import get_limit_equation, list_pieces, split_derivative
from symvc.printing.written_form import Precedence

type Formatter = Callable[[Term], str]
type Rule = Callable[[Term, Formatter], str]


def _format_derivative(term: Term, format_term: Formatter) -> str:
    body, variables, point = split_derivative(term)
    text = f"Derivative({', '.join(map(format_term, (body, *variables)))})"
    return text if point is None else f"Subs({text}, {format_term(variables[-1])}, {format_term(point)})"


def _format_integral(term: Term, format_term: Formatter) -> str:
    variable, body, lo, hi = map(format_term, term.args)
    return f"Integral({body}, ({variable}, {lo}, {hi}))"


def _format_limit(term: Term, format_term: Formatter) -> str:
    variable, body, point = map(format_term, term.args)
    return f"Limit({body}, {variable}, {point}{'' if is_infinite(term.args[2]) else f', {term.data!r}'})"


def _format_piecewise(term: Term, format_term: Formatter) -> str:
    pieces = (
        f"({format_term(value)}, {'True' if condition is None else format_term(condition)})"
        for value, condition in list_pieces(term)
    )
    return f"Piecewise({', '.join(pieces)})"


def _format_differentiability(term: Term, format_term: Formatter) -> str:
    text = format_term(make_term("derivative", *term.args))
    return text.replace("Derivative", "Differentiable", 1) if text.startswith("Derivative") else f"{text} exists"


def _format_order(term: Term, format_term: Formatter) -> str:
    limits = (f"({name}, {point.removesuffix('+')})" for name, point in term.data.limits)
    return f"{term.data.kind}({', '.join((format_term(term.args[0]), *limits))})"


def _format_universal(term: Term, format_term: Formatter) -> str:
    return f"ForSomeConstant({', '.join(map(format_term, term.args))})"


def _make_template_rule(template: str) -> Rule:
    return lambda term, format_term: template.format(*map(format_term, term.args))


RULES: dict[str, tuple[Rule, Precedence]] = {
    "minus_oo": (_make_template_rule("-oo"), Precedence.SIGNED),
    "derivative": (_format_derivative, Precedence.ATOM),
    "integral": (_format_integral, Precedence.ATOM),
    "lim": (_format_limit, Precedence.ATOM),
    "limit": (_make_template_rule("Limit({1}, {0}, oo)"), Precedence.ATOM),
    "order": (_format_order, Precedence.ATOM),
    "universal": (_format_universal, Precedence.ATOM),
    "piecewise": (_format_piecewise, Precedence.ATOM),
    "tendsto": (lambda term, format_term: " == ".join(map(format_term, get_limit_equation(term))), Precedence.RELATION),
    "tends": (_make_template_rule("Tends({1}, {0}, {2})"), Precedence.ATOM),
    "eventually": (_make_template_rule("Eventually({1}, {0})"), Precedence.ATOM),
    "convergent": (_make_template_rule("Converges(Integral({1}, ({0}, {2}, {3})))"), Precedence.ATOM),
    "differentiable": (_format_differentiability, Precedence.RELATION),
    "near": (_make_template_rule("{1} for all {0} near {2}"), Precedence.QUANTIFIER),
    "almost": (_make_template_rule("{1} for almost all {0} between {2} and {3}"), Precedence.QUANTIFIER),
}
