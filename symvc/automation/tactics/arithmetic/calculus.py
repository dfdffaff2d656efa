"""Prove a function nonnegative by monotonicity from an anchor point, or by concavity between two points."""

from collections.abc import Iterator
from functools import partial
from math import lcm
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.inversion import find_critical_points, guess_solutions
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import derive_product_sign, make_sign_relation
from symvc.automation.polynomial_forms import collect_coefficients, get_bases, split_linear_part
from symvc.automation.tactics.arithmetic.case_splits import try_case_splits
from symvc.automation.tactics.arithmetic.segments import prove_between_endpoints, prove_from_anchor
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.oracles.polynomials import monomial_to_term, poly_to_term
from symvc.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    REAL,
    ZERO,
    Term,
    exp,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_number,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem

NONSMOOTH_OPS = frozenset(
    {
        "abs",
        "max",
        "min",
        "floor",
        "factorial",
        "binomial",
        "sum",
        "product",
        "indicator",
        "apply",
        "piecewise",
        "gamma",
    }
)
MAX_SIZE = 600


class MonotonicityPlan(NamedTuple):
    x: Term
    function: Term  # the goal's term, divided by `divisor`
    divisor: Term
    anchor: Term
    rank: tuple[int, ...]


def prove_by_monotonicity(context: Context, goal: Term) -> Theorem | None:
    if goal.op not in ("lt", "le") or goal.size > MAX_SIZE:
        return None
    plans = context.get_or_compute(("monotonicity_plans", goal), lambda: _rank_plans(context, goal.args[1]))
    return context.search.try_in_order(partial(_execute_plan, context, goal, plan) for plan in plans[:6])


def find_smooth_variables(term: Term) -> list[Term]:
    nonsmooth = [part for part in iter_subterms(term, under_binders=False) if part.op in NONSMOOTH_OPS]
    return [x for x in get_free_variables(term) if is_number(x) and all(_is_smooth_in(part, x) for part in nonsmooth)]


def _is_smooth_in(subterm: Term, x: Term) -> bool:
    """Return whether `subterm`, with an operator of `NONSMOOTH_OPS`, is constant in `x` or a sum with fixed limits."""
    if x not in subterm.free:
        return True
    return subterm.op == "sum" and x.sort == REAL and all(x not in limit.free for limit in subterm.args[2:])


def get_derivative(context: Context, function: Term, x: Term) -> Term | None:
    try:
        key = "derivative", function, x
        return context.get_or_compute(key, lambda: context.normalize(differentiate_term(function, x)))
    except RuleError:
        return None


def _estimate_difficulty(term: Term, x: Term | None = None) -> int:
    """Count the transcendental subterms (weight 3) and roots (weight 1) of `term` that depend on `x`.

    If `x` is None, count those that depend on any variable.
    """
    parts = [part for part in iter_subterms(term) if (part.free if x is None else x in part.free)]
    root_count = sum(part.op == "pow" and (part.args[1].op != "num" or part.args[1].data.q > 1) for part in parts)
    return 3 * sum(part.op in ("log", "exp") for part in parts) + root_count


def iter_scaled_forms(context: Context, term: Term, x: Term) -> Iterator[tuple[Term, Term]]:
    """Yield `(term / divisor, divisor)` for positive divisors that let differentiation remove a log or an exp."""
    yield term, ONE
    poly = context.simplifier.to_poly(term)
    exponentials = collect_coefficients(poly, lambda base, _: base.op == "exp" and x in base.free)
    divisors = [monomial_to_term(key) for key in exponentials if key]
    for base in get_bases(poly):
        is_isolable = x in base.free if base.op == "log" else base is x and divisors
        linear = split_linear_part(poly, base) if is_isolable else None
        if linear and x in poly_to_term(linear.coefficient).free:
            divisors.append(poly_to_term(linear.coefficient))
    for divisor in list(dict.fromkeys(divisors))[:4]:
        sign = context.evaluator.estimate_sign(divisor)
        if sign and context.prove_quickly(0 < (positive_divisor := context.normalize(sign * divisor))):
            yield context.normalize(term / positive_divisor), positive_divisor


def _rank_plans(context: Context, term: Term) -> list[MonotonicityPlan]:
    return sorted(_iter_plans(context, term), key=lambda plan: plan.rank)


def _iter_plans(context: Context, term: Term) -> Iterator[MonotonicityPlan]:
    evaluator = context.evaluator
    for x in find_smooth_variables(term):
        for function, divisor in iter_scaled_forms(context, term, x):
            slope = get_derivative(context, function, x)
            if slope is None:
                continue
            difficulty, plan_count = _estimate_difficulty(slope), 0
            for anchor in _iter_anchors(context, function, slope, x):
                value = substitute(function, {x: anchor})
                if not _is_mostly_finite(context, value):
                    continue
                if evaluator.is_plausible(0 <= slope * (x - anchor)) and evaluator.is_plausible(0 <= value):
                    anchor_difficulty = 0 if evaluator.is_always_zero(value) else _estimate_difficulty(value) + 1
                    rank = difficulty + anchor_difficulty, slope.size + anchor.size
                    yield MonotonicityPlan(x, function, divisor, anchor, rank)
                    plan_count += 1
                    if plan_count == 2 or not anchor_difficulty:
                        break


def _is_mostly_finite(context: Context, term: Term) -> bool:
    column = context.evaluator.evaluate(term)
    return 4 * sum(value.is_finite() for value in column) > 3 * len(column)


def iter_endpoints(context: Context, x: Term) -> Iterator[Term]:
    """Yield the bounds that the hypotheses impose on `x`."""
    for fact in context.iter_relations():
        if fact.conclusion.op in ("lt", "le") and x in fact.conclusion.free:
            yield from guess_solutions(fact.conclusion.args[1], x)
    for endpoint in context.ranges.get_range(x)[:2]:
        if endpoint is not None and endpoint.height_bits() < 80:
            yield make_number(endpoint)


def _iter_anchors(context: Context, function: Term, slope: Term, x: Term) -> Iterator[Term]:
    """Yield stationary points unless `function` is monotone, then endpoints, then likely equality cases."""
    seen = set()
    is_monotone = context.evaluator.estimate_sign(slope)
    stationary_points = () if is_monotone else iter_zeros(context, slope, x)
    other_variables = [y for y in get_free_variables(function) if y is not x and is_number(y)]
    for candidates in (
        stationary_points,
        iter_endpoints(context, x),
        (ZERO, ONE, *other_variables),
        (point for arg in function.args for point in find_critical_points(arg, x)),
        (HALF, MINUS_ONE),
    ):
        for anchor in candidates:
            if anchor not in seen and anchor.size < 80 and _is_mostly_finite(context, anchor):
                seen.add(anchor)
                yield anchor


def iter_zeros(context: Context, term: Term, x: Term) -> Iterator[Term]:
    for base, exponent in context.simplifier.derive_factorization(term)[2].items():
        if exponent > 0 and x in base.free:
            roots = guess_solutions(base, x)
            yield from roots
            poly = context.simplifier.to_poly(base)
            weights = {m: weight for m, weight in poly.items() if x in monomial_to_term(m).free}
            if not roots and all(monomial_to_term(m).op == "log" and w.height_bits() < 4 for m, w in weights.items()):
                scale = lcm(*(int(weight.q) for weight in weights.values()))
                yield from iter_zeros(context, context.normalize(exp(scale * base) - 1), x)


def _execute_plan(context: Context, goal: Term, plan: MonotonicityPlan) -> Theorem | None:
    x, function, divisor, anchor, _ = plan
    if not (anchor_defined := context.prove(get_definedness_condition(anchor))):
        return None
    if not all(map(context.ranges.derive_relation, get_conjuncts(anchor_defined.conclusion))):
        context = context.with_theorems(context.mark_side_condition(anchor_defined))
    theorem = prove_from_anchor(context, make_sign_relation(goal.op, function), x, context.normalize(anchor))
    if theorem is None or divisor is ONE:
        return theorem
    divisor_positive = context.prove_quickly(0 < divisor)
    product = divisor_positive and derive_product_sign(theorem, context.mark_side_condition(divisor_positive))
    theorem = context.restate(product, goal)
    return context.annotate(
        theorem, t"Dividing by {divisor}, it suffices that {make_sign_relation(goal.op, function)}."
    )


def prove_by_concavity(context: Context, goal: Term) -> Theorem | None:
    if goal.op not in ("lt", "le") or goal.size > MAX_SIZE:
        return None
    return context.search.try_in_order(_iter_concavity_attempts(context, goal))


def _iter_concavity_attempts(context: Context, goal: Term) -> Iterator[partial[Theorem | None]]:
    evaluator, term = context.evaluator, goal.args[1]
    for x in find_smooth_variables(term):
        candidates = dict.fromkeys(iter_endpoints(context, x))
        endpoints = [point for point in candidates if evaluator.is_plausible(0 <= substitute(term, {x: point}))]
        lower_bounds = [point for point in endpoints if evaluator.estimate_sign(x - point) > 0]
        upper_bounds = [point for point in endpoints if evaluator.estimate_sign(x - point) < 0]
        slope = get_derivative(context, term, x) if lower_bounds and upper_bounds else None
        if slope is not None and (second_derivative := get_derivative(context, slope, x)) is not None:
            is_concave = evaluator.estimate_sign(second_derivative) < 0
            yield partial(prove_between_endpoints, context, goal, x, lower_bounds[0], upper_bounds[0], is_concave)


def prove_by_coefficient_sign(context: Context, goal: Term) -> Theorem | None:
    """Split on the sign of a logarithm's coefficient, so that each case can divide by it."""
    poly = context.simplifier.to_poly(goal.args[1])
    for base in get_bases(poly):
        linear = split_linear_part(poly, base) if base.op == "log" and base.free else None
        if linear and poly_to_term(linear.coefficient).free & base.free:
            for factor in context.simplifier.derive_factorization(poly_to_term(linear.coefficient))[2]:
                sign = context.evaluator.estimate_sign(factor) or 1
                if factor.free and not context.prove_quickly(0 < sign * factor):
                    return prove_by_cases(context, 0 < context.normalize(sign * factor), goal)
    return None


def prove_by_stationary_point(context: Context, goal: Term) -> Theorem | None:
    """Split on whether `goal` holds at a stationary point.

    It can fail at the minimum only where the hypotheses exclude that point.
    """
    term, evaluator = goal.args[1], context.evaluator
    if goal.op not in ("lt", "le") or goal.size > MAX_SIZE or len(goal.free) < 2 or goal.ops.isdisjoint({"exp", "log"}):
        return None
    conditions = []
    for x in find_smooth_variables(term):
        slope = get_derivative(context, term, x)
        if slope is not None and not evaluator.estimate_sign(slope):
            for point in iter_zeros(context, slope, x):
                instance = substitute(goal, {x: point})
                if not _is_mostly_finite(context, instance.args[1]):
                    continue
                if {True, False} <= set(evaluator.evaluate_formula(instance)):
                    is_minimum = evaluator.is_plausible(0 <= slope * (x - point))
                    conditions.append(context.to_sign_form(instance) if is_minimum else x < point)
    return try_case_splits(context, conditions[:2], goal)
