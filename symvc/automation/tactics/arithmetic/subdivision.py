"""Branch and bound, and subdivision of an interval into segments that each suit one tactic."""

from functools import partial
from itertools import pairwise

from flint import arb, fmpq

from symvc.automation.batch_evaluator import PRECISION_BITS, BatchEvaluator
from symvc.automation.context import Context
from symvc.automation.inversion import find_critical_points
from symvc.automation.order_rules import derive_product_sign, make_sign_relation
from symvc.automation.rationals import find_simplest_between, find_simplest_in_ball
from symvc.automation.tactics.arithmetic.calculus import (
    find_smooth_variables,
    get_derivative,
    iter_endpoints,
    iter_scaled_forms,
    iter_zeros,
)
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.intervals import Interval
from symvc.kernel.oracles import balls
from symvc.kernel.oracles.polynomials import powers_to_term, sort_powers
from symvc.kernel.ranges import RELATION_CHECKS
from symvc.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Term,
    get_free_variables,
    get_relation_difference,
    make_number,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_case_split, apply_cut
lazy from symvc.automation.bisection import prove_by_bisection, restrict_ranges

MAX_DIMENSION, SCAN_STEPS = 3, 40
SUPPORTED_OPS = INTERPRETED_OPS - {"sum", "product", "factorial", "binomial"}
type Singularity = tuple[fmpq | None, int]  # a point, or None for an infinite endpoint, and the inward direction


def prove_by_branch_and_bound(context: Context, goal: Term) -> Theorem | None:
    term, unknowns = goal.args[1], get_free_variables(goal)
    if goal.op not in ("lt", "le") or not goal.ops <= SUPPORTED_OPS or not 0 < len(unknowns) <= MAX_DIMENSION:
        return None
    intervals = [context.ranges.get_range(x) for x in unknowns]
    is_bounded = all(interval.lo is not None and interval.hi is not None for interval in intervals)
    if context.evaluator.has_zero(term) or not (is_bounded or len(unknowns) == 1):
        return None
    if len(unknowns) > 1 and not _has_wide_margin(context, term, intervals) and (context.search.depth or 0) < 3:
        context.search.depth_limit_reached = True
        return None
    if len(unknowns) == 1:
        points = [point for point, _ in _find_singularities(context, term, unknowns[0], intervals[0])]
        if any(point is not None and points.count(point) > 1 for point in points):  # an interior singularity
            return None
    constraints = [fact for fact in context.iter_relations() if fact.conclusion.free <= goal.free]
    divisor = ONE if len(unknowns) > 1 else _find_dominant_divisor(context, term, unknowns[0])
    if divisor is None or not (divisor_positive := context.prove_quickly(0 < divisor)):
        return None
    scaled_goal = make_sign_relation(goal.op, context.normalize(term / divisor))
    theorem = prove_by_bisection(context.ranges, constraints, scaled_goal)
    theorem = context.restate(theorem and derive_product_sign(theorem, divisor_positive), goal)
    return context.annotate(
        theorem and context.with_reasons(theorem), t"Interval arithmetic on small pieces gives {goal}."
    )


def _has_wide_margin(context: Context, term: Term, intervals: list[Interval]) -> bool:
    """Return whether the sampled values of `term` are far from zero. At an open endpoint the limit is often zero."""
    values = [float(value) for value in context.evaluator.evaluate(term) if value.is_finite()]
    max_ratio = 20 if any(interval.lo_open or interval.hi_open for interval in intervals) else 1000
    return bool(values) and max_ratio * min(values) > max(values)


def _find_dominant_divisor(context: Context, term: Term, x: Term) -> Term | None:
    """Return the dominant factor of `term`. Interval arithmetic needs it divided out at infinity or a singularity."""
    interval, scale = context.ranges.get_range(x), fmpq(2) ** 40
    boundary_conditions = (
        x <= make_number(-scale if interval.lo is None else interval.lo + 1 / scale),
        x >= make_number(scale if interval.hi is None else interval.hi - 1 / scale),
    )
    range_functions = [restrict_ranges(context.ranges, condition).get_range for condition in boundary_conditions]
    excluded = [negate_formula(fact.conclusion) for fact in context.iter_relations() if fact.conclusion.free == {x}]
    range_functions = [
        get_range
        for get_range in range_functions
        if not any(RELATION_CHECKS[formula.op](get_range(get_relation_difference(formula))) for formula in excluded)
    ]
    poly = context.simplifier.to_poly(term)
    candidates = (powers_to_term(pair for pair in sort_powers(m) if pair[0].free and pair[0].op != "log") for m in poly)
    for divisor in list(dict.fromkeys([ONE, *candidates]))[:8]:
        limit_ranges = (get_range(context.normalize(term / divisor)) for get_range in range_functions)
        if context.ranges.get_range(divisor).is_positive and all(limit.is_positive for limit in limit_ranges):
            return divisor
    return None


def prove_by_subdivision(context: Context, goal: Term) -> Theorem | None:
    """Split the domain: use monotonicity near an equality case or infinite endpoint, and branch and bound elsewhere."""
    if goal.op not in ("lt", "le") or len(goal.free) != 1 or not find_smooth_variables(goal.args[1]):
        return None
    (x,) = goal.free
    choices = context.get_or_compute(("subdivisions", goal), lambda: _propose_subdivisions(context, goal.args[1], x))
    return context.search.try_in_order(partial(_prove_piecewise, context, goal, x, choice) for choice in choices)


def _propose_subdivisions(context: Context, term: Term, x: Term) -> list[tuple[fmpq, ...]]:
    interval = context.ranges.get_range(x)
    singularities = _find_singularities(context, term, x, interval)
    candidates = (get_derivative(context, function, x) for function, _ in iter_scaled_forms(context, term, x))
    slopes = [slope for slope in candidates if slope is not None]
    choices = []
    for slope in slopes[:3]:
        second_derivative = get_derivative(context, slope, x)
        for derivatives in ([slope, second_derivative], [slope]) if second_derivative is not None else ([slope],):
            breakpoints = {p for start in singularities for p in _find_breakpoints(start, derivatives, x, interval)}
            choices.append(tuple(sorted(breakpoints)))
    return [breakpoints for breakpoints in dict.fromkeys(choices) if breakpoints][:3]


def _find_singularities(context: Context, term: Term, x: Term, interval: Interval) -> list[Singularity]:
    """Return the zeros and singularities of `term` in `interval`, once for each side from which they are approached."""
    slope = get_derivative(context, term, x)
    candidates = [*iter_endpoints(context, x), ZERO, ONE, HALF, TWO, MINUS_ONE, *find_critical_points(term, x)]
    candidates += iter_zeros(context, slope, x) if slope is not None else ()
    singularities: list[Singularity] = [(None, d) for end, d in ((interval.lo, 1), (interval.hi, -1)) if end is None]
    evaluator = BatchEvaluator([0], {})
    for candidate in dict.fromkeys(candidate for candidate in candidates if not candidate.free):
        (position,), (value,) = evaluator.evaluate(candidate), evaluator.evaluate(substitute(term, {x: candidate}))
        if position.is_finite() and not (value > 0 or value < 0):
            point = find_simplest_in_ball(position)
            if (interval.lo is None or interval.lo <= point) and (interval.hi is None or point <= interval.hi):
                singularities += [(point, d) for end, d in ((interval.hi, 1), (interval.lo, -1)) if end != point]
    return singularities


def _find_breakpoints(singularity: Singularity, derivatives: list[Term], x: Term, interval: Interval) -> list[fmpq]:
    """Scan inward from `singularity`, and return a point well before any of `derivatives` changes sign."""
    start, direction = singularity
    if start is None:
        origin = (interval.hi if direction > 0 else interval.lo) or fmpq(0)
        path = [origin - direction * fmpq(2) ** n for n in range(SCAN_STEPS, -SCAN_STEPS // 4, -1)]
    else:
        path = [start + direction * fmpq(2) ** n for n in range(-SCAN_STEPS // 2, SCAN_STEPS // 2)]
    lo, hi, _, _ = interval
    path = [point for point in path if (lo is None or lo < point) and (hi is None or point < hi)]
    with balls.WorkingPrecision(4 * PRECISION_BITS):
        evaluator = BatchEvaluator(range(len(path)), {x: [arb(point) for point in path]}, bits=4 * PRECISION_BITS)
    sign_columns = ([(value > 0) - (value < 0) for value in evaluator.evaluate(term)] for term in derivatives)
    for step, (before, after) in enumerate(pairwise(zip(*sign_columns, strict=True))):
        if before != after and 0 not in before:
            last, earlier = path[max(step - 1, 0)], path[max(step - 2, 0)]
            return [find_simplest_between(min(last, earlier), max(last, earlier)) if start is not None else last]
    return []


def _prove_piecewise(context: Context, goal: Term, x: Term, breakpoints: tuple[fmpq, ...]) -> Theorem | None:
    if not breakpoints:
        return context.prove(goal)
    point = make_number(breakpoints[0])
    below = x <= point
    first_segment = context.with_assumptions(below).prove(goal)
    if first_segment is None:
        return None
    remainder = _prove_piecewise(context.with_assumptions(negate_formula(below)), goal, x, breakpoints[1:])
    if remainder is None:
        return None
    if len(breakpoints) == 1:
        remainder = context.annotate(apply_cut(remainder), t"For {point < x}:") or remainder
    first_segment = context.annotate(apply_cut(first_segment), t"Up to {x} = {point}:") or first_segment
    return apply_case_split(below, first_segment, remainder)
