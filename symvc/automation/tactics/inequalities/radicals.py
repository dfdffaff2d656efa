"""Remove the roots from an inequality, by raising both sides to a power or by Hölder's inequality.

For positive terms t and weights w, and r >= 1 or r < 0, `(sum t)**r <= (sum w)**(r - 1) * sum(w**(1 - r) * t**r)`. It
bounds a sum of q-th roots from above with r = q, and from below with r = -q. With r = -1 it bounds a sum of fractions.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import lcm
from typing import NamedTuple

from symvc.automation.context import Context, ProofMethod
from symvc.automation.order_rules import A, B, apply_schema, derive_product_sign, derive_sum_sign, make_sign_relation
from symvc.automation.polynomial_forms import collect_coefficients, multiply_by_monomial
from symvc.automation.tactics.inequalities.problem import make_schematic_variables
from symvc.kernel.oracles.polynomials import Exponent, poly_to_term, scale_poly
from symvc.kernel.terms import Term, add, get_relation_difference, make_term, substitute
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, derive_assumption
lazy from symvc.automation.tactics.inequalities.weights import find_weights

MAX_ROOT_DEGREE, MAX_HOLDER_DEGREE, MAX_SUMMANDS = 8, 4, 6


class _Sides(NamedTuple):
    """An inequality between two sums of positive terms."""

    lesser: list[Term]
    greater: list[Term]
    root_degree: int  # the power of each term that has no root


def _is_root(base: Term, exponent: Exponent) -> bool:
    return exponent.denominator > 1 and base.op != "exp"


def _is_denominator(base: Term, exponent: Exponent) -> bool:
    return exponent <= -1 and exponent.denominator == 1 and base.op == "add"


def _split_sides(context: Context, goal: Term, is_selected: Callable[[Term, Exponent], bool]) -> _Sides | None:
    """Return `goal` with one term for each product of the powers that `is_selected` accepts."""
    groups = collect_coefficients(context.simplifier.to_poly(get_relation_difference(goal)), is_selected)
    sides = _Sides([], [], lcm(*(exponent.denominator for key in groups for _, exponent in key)))
    if len(groups) > MAX_SUMMANDS + 1:
        return None
    for key, coefficient in groups.items():
        term = poly_to_term(coefficient)
        interval = context.ranges.get_range(term)  # there may be no sample point
        if not (sign := interval.is_positive - interval.is_negative or context.evaluator.estimate_sign(term)):
            return None
        side = sides.greater if sign > 0 else sides.lesser
        side.append(poly_to_term(scale_poly(multiply_by_monomial(coefficient, key), sign)))
    return sides if sides.lesser and sides.greater else None


def prove_by_powers(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Raise both sides of `goal` to a power, if that leaves fewer roots."""
    sides = _split_sides(context, goal, _is_root)
    if sides is None or not 2 <= (degree := sides.root_degree) <= MAX_ROOT_DEGREE:
        return None
    if max(len(sides.lesser), len(sides.greater)) > (2 if degree == 2 else 1):
        return None
    values = {A: add(*sides.greater), B: add(*sides.lesser)}
    comparison = make_term(goal.op, B**degree, A**degree)
    subgoal = substitute(comparison, values)
    if not (sign := method(context, 0 <= values[A])) or not (powers := method(context, subgoal)):
        return None
    premises = (0 <= A, context.mark_side_condition(sign)), (comparison, powers)
    theorem = context.restate(apply_schema(make_term(goal.op, B, A), values, *premises), goal)
    return context.annotate(theorem, t"Raising both sides to the power {str(degree)}, it suffices that {subgoal}.")


def prove_by_holder(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Compare a cyclic sum of roots or fractions with one term, with weights that a numerical search proposes."""
    for terms, bound, exponent in _iter_cyclic_candidates(context, goal):
        signs = [context.prove_quickly(0 < term) for term in (bound, *terms)]
        for weights in find_weights(context, terms, bound, exponent) if all(signs) else ():
            all_signs = [*signs, *(context.prove_quickly(0 < weight) for weight in weights)]
            subgoal = _make_holder_condition(context, goal.op, terms, weights, bound, exponent)
            if all(all_signs) and (theorem := method(context, subgoal)):
                conditions = [context.mark_side_condition(sign) for sign in all_signs if sign]
                result = _apply_holder(context, [bound, *terms, *weights], exponent, theorem, conditions)
                name = "the Cauchy-Schwarz" if exponent in (-1, 2) else "Hölder's"
                listed = [part for weight in weights for part in (weight, ", ")]
                sentence = f"By {name} inequality with the weights ", *listed, t"it suffices that {subgoal}."
                return context.annotate(context.restate(result, goal), *sentence)
    return None


def _iter_cyclic_candidates(context: Context, goal: Term) -> Iterator[tuple[list[Term], Term, int]]:
    """Yield the terms of a sum, the term that it is compared with, and the exponent r."""
    roots = _split_sides(context, goal, _is_root)
    for sides in (roots, _split_sides(context, goal, _is_denominator)):
        if sides and sides.root_degree <= MAX_HOLDER_DEGREE:
            if len(sides.lesser) == 1 < len(sides.greater):
                yield sides.greater, sides.lesser[0], -sides.root_degree
            elif len(sides.greater) == 1 < len(sides.lesser) and sides.root_degree > 1:
                yield sides.lesser, sides.greater[0], sides.root_degree


def _make_holder_condition(
    context: Context, relation: str, terms: Sequence[Term], weights: Sequence[Term], bound: Term, r: int
) -> Term:
    products = [weight ** (1 - r) * term**r for term, weight in zip(terms, weights, strict=True)]
    *moments, power = (_to_factored_form(context, term) for term in (*products, bound ** abs(r)))
    moment = add(*moments)
    if r > 0:
        return make_term(relation, add(*weights) ** (r - 1) * moment, power)
    return make_term(relation, power * moment, add(*weights) ** (1 - r))


def _to_factored_form(context: Context, term: Term) -> Term:
    return context.simplifier.derive_factorization(term)[0].conclusion.args[1]


def _apply_holder(
    context: Context, values: Sequence[Term], r: int, condition: Theorem, signs: Sequence[Theorem]
) -> Theorem | None:
    """Compare the sum of the terms with the bound. `values` lists the bound, the terms and the weights.

    The proof adds Bernoulli's inequality for each term and its share of the bound.
    """
    bound, *others = variables = make_schematic_variables(len(values))
    terms, weights = others[: len(others) // 2], others[len(others) // 2 :]
    inner = context.make_root(derive_assumption(0 < x) for x in variables)
    scale, relation = bound / add(*weights), condition.conclusion.op
    premise = _make_holder_condition(inner, relation, terms, weights, bound, r)
    margin = inner.restate(derive_assumption(premise), make_sign_relation(relation, get_relation_difference(premise)))
    unit = inner.prove_quickly(0 < (bound ** (1 - r) if r > 0 else scale ** (1 - r) * bound**r) / abs(r))
    if margin is None or unit is None:
        return None
    theorems = [derive_product_sign(margin, unit)]
    for term, weight in zip(terms, weights, strict=True):
        if not (share := inner.prove_quickly(0 < scale * weight)):
            return None
        bernoulli = 0 <= (A**r * B ** (1 - r) - B - r * (A - B)) / abs(r)
        premises = (0 < A, derive_assumption(0 < term)), (0 < B, share)
        theorems.append(apply_schema(bernoulli, {A: term, B: scale * weight}, *premises))
    sides = (add(*terms), bound) if r > 0 else (bound, add(*terms))
    rule = inner.restate(reduce(derive_sum_sign, theorems), make_term(relation, *sides))
    bindings = dict(zip(variables, values, strict=True))
    condition_instance = context.restate(condition, substitute(premise, bindings))
    return rule and condition_instance and apply_cut(apply_instantiation(rule, bindings), condition_instance, *signs)
