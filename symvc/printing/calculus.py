"""The parts of derivatives, integrals and limits that every printer displays."""

from typing import NamedTuple

from symvc.kernel.terms import Term, make_fresh_variable, make_term, substitute


class DerivativeParts(NamedTuple):
    body: Term
    variables: tuple[Term, ...]  # in the order of differentiation
    point: Term | None  # the value of the last variable, unless that is the variable itself


def split_derivative(derivative: Term) -> DerivativeParts:
    """Return `derivative` as Leibniz's notation shows it, with nested derivatives merged."""
    bound_variable, body, point = derivative.args
    is_at_variable = point.op == "var" and point not in body.free - {bound_variable}
    variable = point if is_at_variable else make_fresh_variable(bound_variable, [derivative])
    body = substitute(body, {bound_variable: variable})
    variables: tuple[Term, ...] = (variable,)
    if body.op == "derivative" and (inner := split_derivative(body)).point is None:
        body, variables = inner.body, (*inner.variables, variable)
    return DerivativeParts(body, variables, None if is_at_variable else point)


def get_limit_equation(term: Term) -> tuple[Term, Term]:
    """Return the written limit and its value, for a "tendsto" or "tends" formula."""
    if term.op == "tendsto":
        return make_term("lim", *term.args[:3], data=term.data), term.args[3]
    return make_term("limit", *term.args[:2]), term.args[2]


def list_pieces(term: Term) -> list[tuple[Term, Term | None]]:
    """Return the values of nested "piecewise" terms with their conditions. The last has none."""
    if term.op != "piecewise":
        return [(term, None)]
    return [(term.args[1], term.args[0]), *list_pieces(term.args[2])]
