"""Convert balls and closed terms to the simplest exact values."""

from functools import partial

from flint import arb, fmpq

from symvc.kernel.evaluator import UndecidedError, UndefinedError, run_with_increasing_precision
from symvc.kernel.oracles import balls
from symvc.kernel.terms import Term, add, is_number, make_number, make_term, mul


def find_simplest_between(lo: fmpq, hi: fmpq) -> fmpq:
    """Return the rational with the smallest denominator in the closed interval from `lo` to `hi`."""
    if lo <= 0 <= hi:
        return fmpq(0)
    if hi < 0:
        return -find_simplest_between(-hi, -lo)
    lo_p, lo_q, hi_p, hi_q = int(lo.p), int(lo.q), int(hi.p), int(hi.q)  # Python's integers are faster here
    p, q, next_p, next_q = 0, 1, 1, 0
    while (ceiling := -(-lo_p // lo_q)) * hi_q > hi_p:
        floor = ceiling - 1
        p, q, next_p, next_q = next_p, next_q, floor * next_p + p, floor * next_q + q
        lo_p, lo_q, hi_p, hi_q = hi_q, hi_p - floor * hi_q, lo_q, lo_p - floor * lo_q
    return fmpq(ceiling * next_p + p, ceiling * next_q + q)


def find_simplest_in_ball(ball: arb) -> fmpq:
    lo, minus_hi = balls.get_rational_lower_bound(ball), balls.get_rational_lower_bound(-ball)
    return fmpq(0) if lo is None or minus_hi is None else find_simplest_between(lo, -minus_hi)


def evaluate_closed_term(term: Term) -> fmpq | arb | None:
    """Return the value of `term`, or None if it is undefined or the evaluator cannot determine it."""
    try:
        return run_with_increasing_precision(lambda evaluator: evaluator.evaluate_term(term), {})
    except UndefinedError, UndecidedError:
        return None


def fold_constants(term: Term) -> Term:
    """Return `term` with each rational-valued subterm replaced by its value."""
    value = evaluate_closed_term(term)
    if value is None:
        return term
    if type(value) is fmpq:
        return make_number(value)
    args = [fold_constants(arg) if arg.args and not arg.free and is_number(arg) else arg for arg in term.args]
    return {"add": add, "mul": mul}.get(term.op, partial(make_term, term.op, data=term.data))(*args)
