"""Inexpensive proof methods. The simplifier also uses them for its side conditions."""

from symvc.automation import logic
from symvc.automation.context import Context
from symvc.automation.order_rules import (
    derive_product_sign,
    derive_strict_inequality,
    derive_sum_sign,
    derive_zero_product,
    make_sign_relation,
)
from symvc.automation.tactics import sums
from symvc.automation.tactics.arithmetic.abstraction import prove_by_polynomials
from symvc.automation.tactics.arithmetic.factors import prove_by_factors
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.evaluator import derive_by_evaluation
from symvc.kernel.oracles.polynomials import CONSTANT_MONOMIAL, poly_to_term, scale_poly, sum_polys
from symvc.kernel.ranges import RELATION_CHECKS
from symvc.kernel.terms import FALSE, RELATIONS, Term, get_relation_difference, make_number, ne, negate_formula
from symvc.kernel.theorem import Theorem, apply_weakening

RANGES_PREFIX = "The signs and ranges of its terms give "


def try_quick_methods(context: Context, goal: Term) -> Theorem | None:
    if context.ranges.is_contradictory:
        return context.ranges.derive_relation(goal)
    if FALSE in context.facts:
        return apply_weakening(context.facts[FALSE], goal)
    if goal.op not in RELATIONS:
        return logic.prove_by_decomposition(context, goal, logic.prove_quickly)
    interval = context.ranges.get_range(get_relation_difference(goal))
    if RELATION_CHECKS[goal.op](interval):
        return context.annotate(context.ranges.derive_relation(goal), t"{RANGES_PREFIX}{goal}.")
    if interval.is_negative and goal.op != "ne":
        return None
    if not goal.free and (theorem := derive_by_evaluation(goal, [128])):
        return context.annotate(theorem, t"Evaluating both sides gives {goal}.")
    if not goal.ops <= INTERPRETED_OPS and (instantiated_facts := logic.instantiate_sequence_facts(context, goal)):
        return context.with_theorems(*instantiated_facts).prove_quickly(goal)
    context.reduce_facts()
    normalized = context.to_sign_form(goal)
    if goal.op in ("le", "eq") and (theorem := context.simplifier.derive_trivial(goal)):
        return context.annotate(theorem, "Both sides simplify to the same expression.")
    if normalized is not goal:
        return context.restate(context.prove_quickly(normalized), goal)
    return _prove_sign(context, goal)


def _prove_sign(context: Context, goal: Term) -> Theorem | None:
    if theorem := context.proved.get(goal):
        return theorem
    if theorem := context.ranges.derive_relation(goal):
        return context.annotate(theorem, t"{RANGES_PREFIX}{goal}.")
    if not goal.free:
        return context.annotate(derive_by_evaluation(goal), t"Evaluating both sides gives {goal}.")
    if context.ranges.derive_relation(negate_formula(goal)) or context.evaluator.is_refuted(goal):
        return None
    return (
        _prove_from_single_fact(context, goal)
        or sums.prove_sign_from_operands(context, goal)
        or prove_by_factors(context, goal, logic.prove_quickly)
        or _prove_strict_relation(context, goal)
        or prove_by_polynomials(context, goal)
    )


def _prove_from_single_fact(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` as a multiple of one fact plus a residual whose sign follows from range analysis."""
    goal_poly = context.simplifier.to_poly(goal.args[1])
    for fact in context.iter_relations():
        relation, fact_poly = fact.conclusion.op, context.simplifier.to_poly(fact.conclusion.args[1])
        ratios = [goal_poly[m] / weight for m, weight in fact_poly.items() if m in goal_poly and m != CONSTANT_MONOMIAL]
        for ratio in {str(ratio): ratio for ratio in ratios}.values():
            residual = poly_to_term(sum_polys([goal_poly, scale_poly(fact_poly, -ratio)]))
            if relation == "eq":
                multiple = derive_zero_product(fact, make_number(ratio))
            elif ratio > 0 or relation == "ne":
                ratio_sign = make_sign_relation("ne" if relation == "ne" else "lt", make_number(ratio))
                multiple = derive_product_sign(fact, context.ranges.derive_relation(ratio_sign) or fact)
            else:
                continue
            combined = multiple if relation == "ne" else _add_residual(context, multiple, residual)
            if theorem := context.restate(combined, goal):
                return context.annotate(theorem, t"This follows from {fact.conclusion}.")
    return None


def _add_residual(context: Context, multiple: Theorem, residual: Term) -> Theorem | None:
    for relation in ("eq", "lt", "le"):
        if sign := context.ranges.derive_relation(make_sign_relation(relation, residual)):
            return derive_sum_sign(multiple, sign)
    return None


def _prove_strict_relation(context: Context, goal: Term) -> Theorem | None:
    """Derive a strict inequality from a weak one and a `!=` fact, or `!=` from a strict inequality."""
    term = goal.args[1]
    if goal.op == "ne" and (sign := context.evaluator.estimate_sign(term)):
        theorem = context.prove_quickly(0 < term if sign > 0 else 0 < -term)
        return context.restate(theorem, goal)
    if goal.op == "lt" and any(fact.conclusion.op == "ne" for fact in context.iter_relations()):
        disequality = context.proved.get(ne(0, term)) or _prove_from_single_fact(context, ne(0, term))
        weak = disequality and context.prove_quickly(0 <= term)
        return weak and disequality and derive_strict_inequality(weak, disequality)
    return None
