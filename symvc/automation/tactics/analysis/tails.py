"""Prove a function nonnegative because it decreases to a nonnegative limit, as in bounds on the Gaussian tail."""

from functools import partial

from symvc.automation.context import Context
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import derive_product_sign, derive_sum_sign
from symvc.automation.polynomial_forms import get_bases, split_linear_part
from symvc.automation.tactics.analysis.asymptotics import LIMITED_OPS
from symvc.automation.tactics.analysis.comparison import derive_combination_sign
from symvc.automation.tactics.analysis.integration import integrate_by_antiderivative
from symvc.automation.tactics.analysis.steps import StepFailed, attempt, expect, get_conjunct, rewrite_right_side
from symvc.automation.tactics.arithmetic.calculus import find_smooth_variables, get_derivative, iter_zeros
from symvc.kernel.oracles.polynomials import poly_to_term
from symvc.kernel.terms import INFINITY, ONE, REAL, ZERO, Term, make_term, substitute
from symvc.kernel.theorem import Theorem


def prove_by_tail(context: Context, goal: Term) -> Theorem | None:
    """Prove `0 < g` or `0 <= g`, after dividing by the coefficient of its error function or arctangent."""
    poly = context.simplifier.to_poly(goal.args[1])
    base = next((base for base in get_bases(poly) if base.op in LIMITED_OPS and base.free), None)
    if goal.op not in ("lt", "le") or base is None or not (linear := split_linear_part(poly, base)):
        return None
    coefficient = poly_to_term(linear.coefficient)
    divisor = context.normalize(context.evaluator.estimate_sign(coefficient) * coefficient)
    if not (positivity := context.prove_quickly(0 < divisor)):
        return None
    theorem = _prove_from_limit(context, make_term(goal.op, ZERO, context.normalize(goal.args[1] / divisor)))
    return context.restate(theorem and derive_product_sign(theorem, context.mark_side_condition(positivity)), goal)


def _prove_from_limit(context: Context, goal: Term) -> Theorem | None:
    """Prove `0 R g` by writing g as its limit in one variable, minus the integral of its derivative."""
    for x in find_smooth_variables(goal.args[1]):
        slope = get_derivative(context, goal.args[1], x)
        if slope is None or x.sort != REAL or context.ranges.get_range(x).hi is not None:
            continue
        if context.evaluator.estimate_sign(slope) < 0:
            if theorem := context.search.run_with_cost(1, partial(attempt, _integrate_slope, context, goal, x, slope)):
                return theorem
            continue
        for point in iter_zeros(context, slope, x):
            if context.evaluator.is_plausible(slope * (x - point) <= 0) and context.evaluator.is_refuted(point <= x):
                return context.search.run_with_cost(
                    1, partial(prove_by_cases, context, context.normalize(point) <= x, goal)
                )
    return None


def _integrate_slope(context: Context, goal: Term, x: Term, slope: Term) -> Theorem:
    y = context.make_fresh_variable(x, goal)
    integral = make_term("integral", y, -substitute(slope, {x: y}), x, INFINITY)
    theorem = integrate_by_antiderivative(context, integral, -substitute(goal.args[1], {x: y}))
    limit = context.normalize(goal.args[1] - theorem.conclusion.args[1].args[1])
    if x in limit.free:
        raise StepFailed
    sign = derive_combination_sign(context.with_theorems(get_conjunct(theorem, 0)), [(ONE, integral)], goal.op)
    total = derive_sum_sign(rewrite_right_side(sign, get_conjunct(theorem, 1)), expect(context.prove(0 <= limit)))
    result = context.restate(total, goal)
    return expect(context.annotate(result, t"As {x} increases, {goal.args[1]} decreases to {limit}."))
