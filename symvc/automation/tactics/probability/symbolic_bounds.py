"""Heuristic symbolic lower and upper bounds of a term. The caller must prove any bound that it uses."""

from collections.abc import Callable
from functools import partial

from symvc.automation.congruence import get_body
from symvc.automation.context import Context
from symvc.automation.tactics.probability.universals import get_enumerated_values, iter_constraints
from symvc.automation.term_analysis import is_scalar
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.probability.suprema import make_growth_for_count
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import MINUS_ONE, ONE, ZERO, Term, add, make_number, make_term, mul

type SymbolicBounds = tuple[Term | None, Term | None]
UNBOUNDED: SymbolicBounds = None, None


def estimate_bounds(context: Context, term: Term, varying: frozenset[Term] | None = None) -> SymbolicBounds:
    """Return bounds on `term` over all values of the `varying` variables; by default, of all non-scalar subterms."""
    if is_scalar(term) if varying is None else varying.isdisjoint(term.free):
        return term, term
    return _map_bounds(context.normalize, _estimate_by_operator(context, term, varying))


def _map_bounds(function: Callable[[Term], Term], bounds: SymbolicBounds) -> SymbolicBounds:
    lo, hi = (None if bound is None else function(bound) for bound in bounds)
    return lo, hi


def _estimate_by_operator(context: Context, term: Term, varying: frozenset[Term] | None) -> SymbolicBounds:
    match term.op, term.args:
        case "sign" | "indicator", _:
            return MINUS_ONE if term.op == "sign" else ZERO, ONE
        case "apply", _:
            return _get_declared_bounds(context, term)
        case "count", (_, key) if key.op == "restricted":
            return ONE, make_growth_for_count(term)
        case "expect" | "sup" | "sum", (variable, *_):
            bounds = estimate_bounds(context, get_body(term), varying and varying | {variable})
            if any(bound is not None and variable in bound.free for bound in bounds):
                return UNBOUNDED
            first, last = (get_index_limits(term) if term.op == "sum" else None) or (ONE, ONE)
            return _multiply_bounds(context, bounds, estimate_bounds(context, last - first + 1, varying))
        case "add" | "max" | "min", args:
            lows, highs = zip(*(estimate_bounds(context, arg, varying) for arg in args), strict=True)
            return _combine_bounds(term.op, lows), _combine_bounds(term.op, highs)
        case "mul", (first, *rest):
            first_bounds = estimate_bounds(context, first, varying)
            return _multiply_bounds(context, first_bounds, estimate_bounds(context, mul(*rest), varying))
        case "exp" | "log", (argument,):
            lo, hi = _map_bounds(partial(make_term, term.op), estimate_bounds(context, argument, varying))
            return ZERO if lo is None and term.op == "exp" else lo, hi
        case "abs", (argument,):
            lo, hi = estimate_bounds(context, argument, varying)
            return ZERO, None if lo is None or hi is None else make_term("max", -lo, hi)
        case "pow", (base, exponent) if exponent.op == "num":
            if exponent.data.p % 2 == 0 and exponent.data > 0:
                base = make_term("abs", base)
            lo, hi = _map_bounds(lambda bound: bound**exponent, estimate_bounds(context, base, varying))
            return (lo, hi) if exponent.data > 0 else (hi, lo)
        case op, _ if OPERATORS[op].derivative:
            lo, hi = (None if end is None else make_number(end) for end in RangeAnalysis().get_range(term)[:2])
            return lo, hi
    return UNBOUNDED


def _combine_bounds(op: str, bounds: tuple[Term | None, ...]) -> Term | None:
    known = [bound for bound in bounds if bound is not None]
    if len(known) < len(bounds):
        return None
    return add(*known) if op == "add" else make_term(op, *known)


def _multiply_bounds(context: Context, first: SymbolicBounds, second: SymbolicBounds) -> SymbolicBounds:
    for (lo, hi), other in ((first, second), (second, first)):
        if lo is hi and lo is not None:
            low, high = (None if bound is None else lo * bound for bound in other)
            if context.prove_quickly(0 <= lo):
                return low, high
            if context.prove_quickly(lo <= 0):
                return high, low
            if other[0] is not None and other[1] is not None and context.normalize(other[0] + other[1]) is ZERO:
                return make_term("abs", lo) * other[0], make_term("abs", lo) * other[1]
    corners = tuple(None if a is None or b is None else a * b for a in first for b in second)
    if all(lo is not None and context.prove_quickly(0 <= lo) for lo, _ in (first, second)):
        return corners[0], corners[-1]
    return _combine_bounds("min", corners), _combine_bounds("max", corners)


def _get_declared_bounds(context: Context, application: Term) -> SymbolicBounds:
    lo, hi = UNBOUNDED
    for formula in iter_constraints(context, application):
        if values := get_enumerated_values(formula, application):
            return values[0], values[-1]
        if formula.op in ("lt", "le"):
            left, right = formula.args
            if left is make_term("abs", application):
                return -right, right
            if right is application and lo is None:
                lo = left
            if left is application and hi is None:
                hi = right
    return lo, hi
