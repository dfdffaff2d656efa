"""Apply a monotone function to both sides: a logarithm, an exponential or a power."""

from collections.abc import Iterator
from functools import partial
from math import lcm

from symvc.automation.context import Context
from symvc.automation.function_rules import derive_exp_monotonicity
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import A, B, apply_schema, derive_product_sign
from symvc.automation.polynomial_forms import (
    collect_coefficients,
    get_bases,
    multiply_by_monomial,
    split_by_sign,
    split_linear_part,
    subtract_polynomials,
)
from symvc.automation.proof_steps import restate_in_sign_form
from symvc.kernel.oracles.polynomials import Exponent, Poly, monomial_to_term, poly_to_term, scale_poly
from symvc.kernel.terms import ZERO, Term, get_relation_difference, iter_subterms, log, make_number, make_term
from symvc.kernel.theorem import Theorem, apply_modus_ponens, apply_weakening

MAX_EXPONENT, MAX_ROOT_DEGREE = 24, 8


def _apply_equivalence(equivalence: Theorem, theorem: Theorem | None, forward: bool) -> Theorem | None:
    left, right = equivalence.conclusion.args if forward else reversed(equivalence.conclusion.args)
    return theorem and apply_modus_ponens(apply_weakening(equivalence, make_term("implies", left, right)), theorem)


def _is_exponential(base: Term, exponent: Exponent) -> bool:
    is_high_degree = not -MAX_EXPONENT <= exponent <= MAX_EXPONENT or exponent.denominator > MAX_ROOT_DEGREE
    return bool(base.free) and (base.op in ("exp", "factorial") or is_high_degree)


def _split_into_products(context: Context, poly: Poly) -> list[tuple[Term, Term]]:
    """Return the ways to write `poly` as `greater - lesser` where one side has an exponential factor."""
    coefficients = collect_coefficients(poly, _is_exponential)
    groups = [multiply_by_monomial(coefficient, key) for key, coefficient in coefficients.items()]
    if len(groups) < 2:
        return []
    signs = [context.evaluator.estimate_sign(poly_to_term(group)) for group in groups]
    if len(groups) == 2:
        greater, lesser = groups if signs[0] > signs[1] else reversed(groups)
        return [(poly_to_term(scale_poly(lesser, -1)), poly_to_term(greater))]
    splits = []
    for group, sign in zip(groups, signs, strict=True):
        if sign and signs.count(sign) == 1 and any(_is_exponential(*pair) for pair in next(iter(group))):
            remainder = subtract_polynomials(poly, [group])
            greater, lesser = (group, remainder) if sign > 0 else (remainder, group)
            splits.append((poly_to_term(scale_poly(lesser, -1)), poly_to_term(greater)))
    return splits


def score_logarithm_benefit(context: Context, goal: Term) -> int:
    """Return 0 unless `goal` compares two products; 2 if they contain powers like x^y (long derivatives); else 1."""
    if len(collect_coefficients(context.simplifier.to_poly(goal.args[1]), _is_exponential)) != 2:
        return 0
    return 2 if any(part.op == "exp" and "log" in part.ops for part in iter_subterms(goal)) else 1


def prove_by_logarithms(context: Context, goal: Term) -> Theorem | None:
    poly = context.simplifier.to_poly(goal.args[1])
    cost = int(len(collect_coefficients(poly, _is_exponential)) > 2)
    attempts = (partial(_prove_in_log_form, context, goal, *sides) for sides in _split_into_products(context, poly))
    return context.search.run_with_cost(cost, lambda: context.search.try_in_order(attempts))


def _prove_in_log_form(context: Context, goal: Term, lesser: Term, greater: Term) -> Theorem | None:
    def split_on(condition: Term) -> Theorem | None:
        return context.search.run_with_cost(1, lambda: prove_by_cases(context, condition, goal))

    for side in (lesser, greater):
        if not context.prove_quickly(0 < side):
            if not context.evaluator.is_plausible(0 < side):
                can_split = context.evaluator.estimate_sign(side) >= 0 and not context.prove_quickly(side <= 0)
                return split_on(0 < side) if can_split else None
            if not (positive := context.prove(0 < side, cost=1)):
                return None
            context = context.with_theorems(context.mark_side_condition(positive))
    equivalence = derive_exp_monotonicity(log(lesser), log(greater), goal.op)
    subgoal = equivalence.conclusion.args[0]
    for condition in context.simplifier.get_unresolved_conditions(get_relation_difference(subgoal)):
        if condition not in context.simplifier.get_unresolved_conditions(goal.args[1]):
            return split_on(condition)
    theorem = context.restate(_apply_equivalence(equivalence, context.prove(subgoal), forward=True), goal)
    return context.annotate(theorem, t"Taking logarithms, it suffices that {context.to_sign_form(subgoal)}.")


def take_logarithms(context: Context, fact: Theorem) -> Theorem | None:
    poly = context.simplifier.to_poly(fact.conclusion.args[1])
    for lesser, greater in _split_into_products(context, poly) or [split_by_sign(poly)]:
        if lesser is not ZERO and context.prove_quickly(0 < lesser) and context.prove_quickly(0 < greater):
            equivalence = derive_exp_monotonicity(log(lesser), log(greater), fact.conclusion.op)
            restated = context.restate(fact, equivalence.conclusion.args[1])
            theorem = _apply_equivalence(equivalence, restated, forward=False)
            return context.restate(theorem, context.to_sign_form(equivalence.conclusion.args[0]))
    return None


def prove_by_exponentials(context: Context, goal: Term) -> Theorem | None:
    """Exponentiate a rational linear combination of logarithms. If other terms occur, the step is speculative."""
    poly = context.simplifier.to_poly(goal.args[1])
    nonconstant_terms = {monomial_to_term(m): weight for m, weight in poly.items() if monomial_to_term(m).free}
    weights = [weight for part, weight in nonconstant_terms.items() if part.op == "log"]
    others = [part for part in nonconstant_terms if part.op != "log"]
    if not weights or any("log" in part.ops for part in others):
        return None
    if others and not any("exp" in part.ops or "max" in part.ops for part in nonconstant_terms if part.op == "log"):
        return None
    unit = min(map(abs, weights))
    scale = lcm(*(int((weight / unit).q) for weight in weights)) / unit
    if any(abs(weight) * scale > MAX_EXPONENT for weight in weights):
        return None
    equivalence = derive_exp_monotonicity(ZERO, make_number(scale) * goal.args[1], goal.op)
    subgoal = context.to_sign_form(equivalence.conclusion.args[1])
    theorem = context.restate(context.prove(subgoal, cost=int(bool(others))), equivalence.conclusion.args[1])
    theorem = _apply_equivalence(equivalence, theorem, forward=False)
    scale_positive = context.prove_quickly(0 < make_number(1 / scale))
    product = theorem and scale_positive and derive_product_sign(theorem, context.mark_side_condition(scale_positive))
    theorem = context.restate(product, goal)
    return context.annotate(theorem, t"Exponentiating, it suffices that {subgoal}.")


def prove_by_squaring_products(context: Context, goal: Term) -> Theorem | None:
    """Square both sides if `goal` compares two products, where squaring gives an equivalent goal."""
    return prove_by_squaring(context, goal) if len(context.simplifier.to_poly(goal.args[1])) == 2 else None


def prove_by_squaring(context: Context, goal: Term) -> Theorem | None:
    if goal.op == "ne":
        return None
    splits = dict.fromkeys(_isolate_roots(context, context.simplifier.to_poly(goal.args[1])))
    return context.search.try_in_order(partial(_prove_by_power, context, goal, *split) for split in splits)


def square_fact(context: Context, fact: Theorem) -> Theorem | None:
    """Square both sides of a `fact` that compares two products, one of which contains a square root."""
    poly, relation = context.simplifier.to_poly(fact.conclusion.args[1]), fact.conclusion.op
    root_degrees = {e.denominator for monomial in poly for base, e in monomial if base.free and base.op != "exp"}
    lesser, greater = split_by_sign(poly)
    if len(poly) != 2 or root_degrees - {1} != {2} or lesser is ZERO:
        return None
    if not (sign := context.ranges.derive_relation(0 <= lesser)):
        return None
    if not (comparison := context.restate(fact, make_term(relation, lesser, greater))):
        return None
    premises = (0 <= B, sign), (make_term(relation, B, A), comparison)
    squares = apply_schema(make_term(relation, B**2, A**2), {A: greater, B: lesser}, *premises)
    return restate_in_sign_form(context, squares)


def _isolate_roots(context: Context, poly: Poly) -> Iterator[tuple[Term, Term, int]]:
    """Yield `(lesser, greater, degree)` such that raising both sides to `degree` eliminates a root from one side."""
    groups = collect_coefficients(poly, lambda base, exponent: exponent.denominator != 1 and base.op != "exp")
    roots = [key for key in groups if any(base.free for base, _ in key)]
    if not roots:
        return
    roots.sort(key=lambda key: -monomial_to_term(key).size)
    parts = [multiply_by_monomial(groups[key], key) for key in roots]
    if len(groups) > 2:
        positive_keys = [key for key in groups if context.evaluator.estimate_sign(poly_to_term(groups[key])) > 0]
        parts.insert(0, {m: w for key in positive_keys for m, w in multiply_by_monomial(groups[key], key).items()})
    for base in get_bases(poly):
        if base.op == "add" and (linear := split_linear_part(poly, base)) and linear.exponent.denominator != 1:
            parts.append(subtract_polynomials(poly, [linear.remainder]))
    degree = lcm(*(exponent.denominator for key in groups for _, exponent in key))
    for part in parts if degree <= MAX_ROOT_DEGREE else ():
        remainder = subtract_polynomials(poly, [part])
        for greater, lesser in ((part, remainder), (remainder, part)):
            split = poly_to_term(scale_poly(lesser, -1)), poly_to_term(greater), degree
            if lesser and greater and context.evaluator.estimate_sign(split[1]) > 0:
                yield split


def _prove_by_power(context: Context, goal: Term, lesser: Term, greater: Term, degree: int) -> Theorem | None:
    subgoal = make_term(goal.op, lesser**degree, greater**degree)
    if context.evaluator.is_refuted(subgoal):
        is_split = context.evaluator.estimate_sign(lesser) == 0
        return context.search.run_with_cost(1, lambda: prove_by_cases(context, 0 < lesser, goal)) if is_split else None
    premises = []
    for variable, side in ((A, greater), (B, lesser)) if goal.op == "eq" else ((A, greater),):
        if not (nonnegative := context.prove(0 <= side)):
            return None
        premises.append((0 <= variable, context.mark_side_condition(nonnegative)))
    subgoal = make_term(goal.op, *(make_term("pow", side, make_number(degree)) for side in (lesser, greater)))
    if not (powers := context.prove(subgoal)):
        return None
    premises.append((make_term(goal.op, B**degree, A**degree), powers))
    theorem = apply_schema(make_term(goal.op, B, A), {A: greater, B: lesser}, *premises)
    action = "Squaring both sides" if degree == 2 else f"Raising both sides to the power {degree}"
    return context.annotate(
        context.restate(theorem, goal), f"{action}, it suffices that ", context.to_sign_form(subgoal), "."
    )
