"""Prove a term positive on a box by Taylor's theorem, with Arb's power series."""

from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

from flint import arb, arb_series, fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles import balls
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import OPERATORS, get_ball_function
from symvc.kernel.terms import INTEGER, REAL, Term, get_free_variables, get_relation_difference, iter_subterms
from symvc.kernel.theorem import Theorem, make_theorem, require

BITS, TAYLOR_ORDER = 160, 7


class TaylorBound(NamedTuple):
    """The minimum of a term on a box is at least `value` minus the sum of `errors`, which has one per variable."""

    value: arb = balls.NAN  # at the centre of the box, or of a face that contains the minimum
    errors: dict[Term, arb] | None = None  # None unless the term is analytic on the box


def derive_by_taylor_bound(ranges: RangeAnalysis, goal: Term) -> tuple[Theorem | None, TaylorBound]:
    """Return a theorem for `goal` if it holds on the box that `ranges` gives its variables, and the bound."""
    require(
        goal.op in ("lt", "le") and all(x.sort in (REAL, INTEGER) for x in goal.free),
        t"expected an inequality in real and integer variables, got {goal}",
    )
    box = {x: ranges.get_range(x)[:2] for x in get_free_variables(goal)}
    if any(lo is None or hi is None for lo, hi in box.values()):
        return None, TaylorBound()
    with balls.WorkingPrecision(BITS):
        bound = _compute_taylor_bound(list(iter_subterms(get_relation_difference(goal), under_binders=False)), box)
        is_positive = bound.errors is not None and bound.value - sum(bound.errors.values()) > 0
    return make_theorem("Taylor's theorem", goal, [ranges.basis]) if is_positive else None, bound


def _compute_taylor_bound(subterms: list[Term], box: dict[Term, tuple[fmpq, fmpq]]) -> TaylorBound:
    """Bound the last of `subterms` from below on `box`, which maps each variable to its endpoints."""
    radii = {x: arb((hi - lo) / 2) for x, (lo, hi) in box.items() if lo != hi}
    centre = {x: arb((lo + hi) / 2) for x, (lo, hi) in box.items()}
    box_balls = {**centre, **{x: centre[x] + radius * arb(0, 1) for x, radius in radii.items()}}
    (value,) = compute_taylor_coefficients(subterms, centre, None, 1) or (balls.NAN,)
    order = TAYLOR_ORDER if len(radii) == 1 else 2
    box_expansions = {x: compute_taylor_coefficients(subterms, box_balls, x, order) for x in radii}
    errors = {}
    for x, coefficients in box_expansions.items():
        if coefficients is None:
            return TaylorBound(value)
        if coefficients[1] >= 0 or coefficients[1] <= 0:  # the minimum is on a face
            endpoint = box[x][0] if coefficients[1] >= 0 else box[x][1]
            return _compute_taylor_bound(subterms, {**box, x: (endpoint, endpoint)})
        errors[x] = abs(coefficients[1]) * radii[x]
        if order > 2 and (centre_expansion := compute_taylor_coefficients(subterms, centre, x, order - 1)):
            terms = (abs(c) * radii[x] ** n for n, c in enumerate([*centre_expansion, coefficients[-1]]) if n)
            errors[x] = errors[x].upper().min(sum(terms, arb(0)).upper())
    return TaylorBound(value, errors)


def compute_taylor_coefficients(
    subterms: list[Term], centre: dict[Term, arb], x: Term | None, order: int
) -> list[arb] | None:
    """Enclose the first `order` Taylor coefficients in `x` of the last of `subterms`, about every point of `centre`.

    Return None unless the term is analytic there.
    """
    spend_effort(len(subterms) * (2 + order))
    values: dict[Term, Any] = {**centre}
    if x is not None:
        values[x] = arb_series([centre[x], 1], prec=order)
    for subterm in subterms:
        if subterm not in values:
            values[subterm] = _evaluate_series(subterm, [values.get(arg, balls.NAN) for arg in subterm.args])
    result = values[subterms[-1]]
    if isinstance(result, arb_series) and result.prec < order:
        return None
    coefficients = (
        [result[n] for n in range(order)] if isinstance(result, arb_series) else [result] + [arb(0)] * (order - 1)
    )
    return coefficients if all(coefficient.is_finite() for coefficient in coefficients) else None


def _evaluate_series(term: Term, args: list[Any]) -> Any:
    if term.op == "num":
        return arb(term.data)
    constant_terms = [arg[0] if isinstance(arg, arb_series) else arg for arg in args]
    function = get_ball_function(term)
    if function is None or not all(constant_term.is_finite() for constant_term in constant_terms):
        return balls.NAN
    if not any(isinstance(arg, arb_series) for arg in args):
        return function(*args)
    match term.op, args:
        case "add" | "mul", _:
            return reduce(add if term.op == "add" else mul, args)
        case op, [u] if (series := OPERATORS[op].series) and function(*constant_terms).is_finite():
            return series(u)
        case "abs", [u] if constant_terms[0] > 0 or constant_terms[0] < 0:
            return u if constant_terms[0] > 0 else -u
        case "pow", [u, _] if term.args[1].op == "num" and term.args[1].data.q == 1 and abs(constant_terms[1]) < 100:
            n = int(term.args[1].data.p)
            if n > 0 or (n < 0 and (constant_terms[0] > 0 or constant_terms[0] < 0)):
                return reduce(mul, [u if n > 0 else u.inv()] * abs(n))
        case "pow", [u, v] if constant_terms[0] > 0:
            return (u.log() * v).exp()
    return balls.NAN
