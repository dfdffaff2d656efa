"""Branch and bound: split a box into cases until range analysis or Taylor's theorem proves the goal in each."""

from collections.abc import Sequence

from flint import fmpq

from symvc.automation.order_rules import derive_contradiction
from symvc.kernel.intervals import Interval
from symvc.kernel.ranges import RELATION_CHECKS, RangeAnalysis
from symvc.kernel.taylor import derive_by_taylor_bound
from symvc.kernel.terms import Term, get_free_variables, make_number, negate_formula
from symvc.kernel.theorem import Theorem, apply_case_split, apply_weakening, derive_assumption

MAX_DEPTH = 60  # of case splits, per variable


def prove_by_bisection(ranges: RangeAnalysis, constraints: Sequence[Theorem], goal: Term) -> Theorem | None:
    """Prove the inequality `goal` on the box that `ranges` gives its variables, wherever `constraints` hold."""
    variables = get_free_variables(goal)
    relations = [constraint for constraint in constraints if constraint.conclusion.op in RELATION_CHECKS]

    def prove_on_box(box: RangeAnalysis, depth: int) -> Theorem | None:
        theorem, bound = derive_by_taylor_bound(box, goal)
        if theorem := theorem or box.derive_relation(goal) or _prove_infeasible(box, relations, goal):
            return theorem
        splittable = [x for x in variables if not _is_singleton(box.get_range(x))]
        if not splittable or depth > MAX_DEPTH * len(splittable) or (not relations and bound.value < 0):
            return None
        # A constraint can exclude the face to which the errors refer, and only a split of its variable shows that.
        if (errors := bound.errors) and (not relations or len(errors) == len(splittable)):
            x = max(errors, key=lambda x: errors[x].upper())
        else:
            x = splittable[depth % len(splittable)]
        condition = x <= make_number(_get_split_point(box.get_range(x)))
        below = prove_on_box(restrict_ranges(box, condition), depth + 1)
        above = below and prove_on_box(restrict_ranges(box, negate_formula(condition)), depth + 1)
        return below and above and apply_case_split(condition, below, above)

    return prove_on_box(ranges, 0)


def restrict_ranges(ranges: RangeAnalysis, condition: Term) -> RangeAnalysis:
    """Return a copy of `ranges` that assumes the relation `condition`."""
    restricted = RangeAnalysis(ranges)
    restricted.add_fact(derive_assumption(condition))
    return restricted


def _prove_infeasible(box: RangeAnalysis, constraints: Sequence[Theorem], goal: Term) -> Theorem | None:
    """Prove `goal` vacuously, if one of `constraints` is false on the entire `box`."""
    for constraint in constraints:
        if negation := box.derive_relation(negate_formula(constraint.conclusion)):
            return apply_weakening(derive_contradiction(constraint, negation), goal)
    return None


def _is_singleton(interval: Interval) -> bool:
    return interval.lo is not None and interval.lo == interval.hi


def _get_split_point(interval: Interval) -> fmpq:
    if interval.lo is None:
        return fmpq(0) if interval.hi is None else interval.hi - 1 - abs(interval.hi)
    if interval.hi is None:
        return interval.lo + 1 + abs(interval.lo)
    return (interval.lo + interval.hi) / 2
