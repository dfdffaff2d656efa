"""Compare a bound that has no closed form with one that has, by testing its inequality at the other's value."""

from collections.abc import Iterator
from dataclasses import replace

from symvc.bounds.bound import M
from symvc.bounds.certified.enclosure import DEFAULT_DIGITS
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.certified.regions import RegionOutcome
from symvc.bounds.certified.solution_intervals import (
    SolutionInterval,
    compute_solution_intervals,
    make_integer_interval,
)
from symvc.bounds.curves import BoundCurve
from symvc.errors import SymvcError
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term, make_and

MAX_POINTWISE_SIZES = 64  # a longer undecided interval is not evaluated at each m


def compare_implicit(implicit: BoundCurve, explicit: BoundCurve, given: tuple[Term, ...]) -> list[SolutionInterval]:
    """Return the outcome of "`implicit` is below `explicit`" for each m that meets `given`, in order."""
    assert explicit.closed_form is not None
    result: list[SolutionInterval] = []
    for coarse in _compare_by_substitution(implicit, explicit.closed_form[0], given):
        for interval in _refine_pointwise(coarse, implicit, explicit):
            if result and result[-1].outcome == interval.outcome and _are_adjacent(result[-1], interval):
                interval = make_integer_interval(M, interval.outcome, result.pop().lo, interval.hi)
            result.append(interval)
    return result


def _are_adjacent(left: SolutionInterval, right: SolutionInterval) -> bool:
    return isinstance(left.hi, int) and left.hi + 1 == right.lo


def _compare_by_substitution(curve: BoundCurve, level: Term, given: tuple[Term, ...]) -> Iterator[SolutionInterval]:
    """Test the inequality at `level`. The outcome is unknown outside its domain, or if it may change sign twice."""
    if not curve.has_single_crossing:
        for interval in _find_intervals(1 <= M, given):
            yield replace(interval, outcome=RegionOutcome.UNKNOWN)
        return
    left, right = curve.get_sides(level)
    for interval in _find_intervals(curve.make_below_claim(level), given):
        if interval.outcome != RegionOutcome.FAILS:
            yield interval
            continue
        for part in _find_intervals(make_and(curve.make_domain(level), right <= left), (interval.formula,)):
            outcome = RegionOutcome.FAILS if part.outcome == RegionOutcome.HOLDS else RegionOutcome.UNKNOWN
            yield replace(part, outcome=outcome)


def _find_intervals(claim: Term, given: tuple[Term, ...]) -> list[SolutionInterval]:
    return compute_solution_intervals(TruthPartition(Problem(claim, given), M, 1), 1)


def _refine_pointwise(interval: SolutionInterval, first: BoundCurve, second: BoundCurve) -> list[SolutionInterval]:
    lo, hi = interval.lo, interval.hi
    if interval.outcome != RegionOutcome.UNKNOWN or not (isinstance(lo, int) and isinstance(hi, int)):
        return [interval]
    if hi - lo >= MAX_POINTWISE_SIZES:
        return [interval]
    return [make_integer_interval(M, _compare_at(m, first, second), m, m) for m in range(lo, hi + 1)]


def _compare_at(sample_size: int, first: BoundCurve, second: BoundCurve) -> RegionOutcome:
    try:
        first_value, second_value = (curve.solve_at(sample_size, DEFAULT_DIGITS) for curve in (first, second))
    except SymvcError:  # an undecided interval can include an m outside the conditions
        return RegionOutcome.UNKNOWN
    if first_value is None or second_value is None:
        return RegionOutcome.UNKNOWN
    if first_value.is_below(second_value):
        return RegionOutcome.HOLDS
    return RegionOutcome.FAILS if second_value.is_below(first_value) else RegionOutcome.UNKNOWN
