"""Candidates for the constant, the threshold and the unbounded factor in a comparison of orders."""

from collections.abc import Collection, Sequence

from flint import arb, fmpq

from symvc.automation.rationals import evaluate_closed_term
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.kernel.definedness import make_sequent
from symvc.kernel.oracles.balls import get_rational_lower_bound
from symvc.kernel.problem import Problem
from symvc.kernel.terms import HALF, ONE, TRUE, Term, log, make_and, make_number, make_term, mul
from symvc.printing.simplification import get_factors, simplify_term

SLACK_FACTORS = (1, 2, 4, 16)  # multiples of the limiting constant to try, when there are parameters
MIN_CONSTANT_RATIO = fmpq(6, 5)  # a constant nearer to the limit could make the threshold very large


def round_up_constant(limit: Term, slack: int) -> Term:
    """Return a constant greater than the positive `limit`: its symbolic factors times a rounded coefficient."""
    symbolic_factors = [factor for factor in get_factors(limit) if factor.free]
    coefficient = evaluate_closed_term(mul(make_number(slack), *(x for x in get_factors(limit) if not x.free)))
    if isinstance(coefficient, arb):
        coefficient = get_rational_lower_bound(coefficient)
    value, unit = MIN_CONSTANT_RATIO * abs(coefficient or fmpq(1)), fmpq(1)
    while value >= 100 * unit:
        unit *= 10
    while value < unit:
        unit /= 10
    return simplify_term(mul(make_number(((value / unit).floor() + 1) * unit), *symbolic_factors))


def list_thresholds(parameters: Sequence[Term], used: Collection[Term], given: tuple[Term, ...]) -> list[Term]:
    """Return candidate thresholds: constants, then the `parameters` that are not `used`, then all of them.

    A parameter in (0, 1] is replaced by its reciprocal.
    """
    context = create_context(make_sequent(Problem(TRUE, given))[0])
    sizes = {v: 1 / v if context.prove_quickly(make_and(0 < v, v <= 1)) else v for v in parameters}
    unused_sizes = [size for v, size in sizes.items() if v not in used]
    choices = (unused_sizes, sizes.values(), [size**2 for size in sizes.values()])
    maxima = [make_term("max", make_number(3), *choice) for choice in choices if choice]
    return list(dict.fromkeys([ONE, make_number(3), *maxima]))


def list_unbounded_factors(x: Term) -> list[Term]:
    """Return terms that tend to infinity with `x`, the fastest first."""
    return [x, x**HALF, log(x), log(x) ** HALF, log(log(x))]
