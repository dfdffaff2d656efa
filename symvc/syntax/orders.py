"""Build orders of growth in text: `O(g)`, `O(g, (n, oo))`, their relatives, `Lesssim` and `ForSomeConstant`."""

from collections.abc import Sequence

from symvc.kernel.analysis.orders import OrderNotation
from symvc.kernel.terms import INFINITY, ZERO, Term, make_term


def make_order(kind: str, scale: Term, limits: Sequence[tuple[Term, Term]]) -> Term:
    """Return the order `kind` of `scale`. With `limits`, its constant may depend on every other variable."""
    for variable, point in limits:
        if variable.op != "var" or point not in (INFINITY, ZERO):
            raise ValueError(f"each limit of {kind} is a variable and 0 or oo, as in {kind}(log(n), (n, oo))")
    points = {variable.name: "oo" if point is INFINITY else "0" for variable, point in limits}
    if len(points) < len(limits):
        raise ValueError(f"a variable has two limits in {kind}")
    return make_term("order", scale, data=OrderNotation(kind, tuple(points.items()), None if limits else ()))


def make_uniform_bound(small: Term, large: Term) -> Term:
    return make_term("le", small, make_term("order", large, data=OrderNotation(is_uniform=True)))


def make_universal(formula: Term, constants: Sequence[Term]) -> Term:
    if not constants or any(constant.op != "var" or constant not in formula.free for constant in constants):
        raise ValueError("ForSomeConstant takes a formula and its constants, as in ForSomeConstant(x <= C*y, C)")
    return make_term("universal", formula, *constants, data=OrderNotation(is_uniform=True))
