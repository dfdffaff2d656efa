"""Subtract a known inequality from the goal so that a term cancels, or separate the goal by its variables."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import combinations, takewhile

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.function_rules import derive_exp_tangent
from symvc.automation.order_rules import (
    derive_floor_bounds,
    derive_product_sign,
    derive_sum_sign,
    derive_zero_product,
    make_sign_relation,
)
from symvc.automation.polynomial_forms import collect_coefficients, get_bases, split_linear_part
from symvc.automation.proof_steps import restate_in_sign_form, split_conjunction
from symvc.automation.tactics.arithmetic.abstraction import iter_range_facts
from symvc.automation.tactics.arithmetic.powers import take_logarithms
from symvc.kernel.oracles.polynomials import CONSTANT_MONOMIAL, Poly, monomial_to_term, poly_to_term, scale_poly
from symvc.kernel.ranges import decompose_linear
from symvc.kernel.terms import ZERO, Term, add, exp, get_conjuncts, make_number, make_variable
from symvc.kernel.theorem import Theorem, apply_weakening

type SentenceParts = tuple[str | Term, ...]
type ScaledFact = tuple[Theorem, Term]  # a fact `0 R f`, and the multiple of f to subtract


def prove_by_elimination(context: Context, goal: Term) -> Theorem | None:
    return _try_scaled_facts(context, goal, _iter_eliminations)


def prove_by_tangents(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by subtracting an instance of e^x >= 1 + x, which also bounds a logarithm from both sides."""
    t = make_variable("t")
    return _try_scaled_facts(context, goal, _iter_tangent_facts, (" (a case of ", 1 + t <= exp(t), ")"))


def _try_scaled_facts(
    context: Context,
    goal: Term,
    find_candidates: Callable[[Context, Term], Iterator[ScaledFact]],
    citation: SentenceParts = (),
) -> Theorem | None:
    if goal.op == "ne":
        return None
    key = find_candidates, goal
    candidates = context.get_or_compute(key, lambda: _rank_candidates(context, goal, find_candidates(context, goal)))
    attempts = (partial(prove_by_subtraction, context, goal, *candidate, citation) for candidate in candidates)
    return context.search.try_in_order(attempts)


def _rank_candidates(context: Context, goal: Term, candidates: Iterator[ScaledFact]) -> list[ScaledFact]:
    """Return the `candidates` that leave a subgoal not refuted by sampling, smallest subgoal first."""
    by_remainder: dict[Term, ScaledFact] = {}
    for fact, multiple in candidates:
        remainder = goal.args[1] - multiple * fact.conclusion.args[1]
        refutations = (context.evaluator.is_refuted(0 <= term) for term in (multiple, remainder))
        if fact.conclusion.op == "eq" or (goal.op != "eq" and not any(refutations)):
            by_remainder.setdefault(context.normalize(remainder), (fact, multiple))
    remainders = sorted(by_remainder, key=lambda remainder: remainder.size)
    return [by_remainder[remainder] for remainder in remainders if remainder is not goal.args[1]]


def prove_by_subtraction(
    context: Context, goal: Term, fact: Theorem, multiple: Term, citation: SentenceParts = ()
) -> Theorem | None:
    """Prove `0 R g` from the fact `0 R f` by proving the signs of `multiple` and `g - multiple * f`."""
    if fact.conclusion.op == "eq":
        scaled_fact = derive_zero_product(fact, multiple)
    else:
        strict = context.prove_quickly(0 < multiple) if goal.op == fact.conclusion.op == "lt" else None
        if not (multiple_sign := strict or context.prove(0 <= multiple)):
            return None
        scaled_fact = derive_product_sign(fact, context.mark_side_condition(multiple_sign))
    remainder = context.normalize(goal.args[1] - multiple * fact.conclusion.args[1])
    subgoal = make_sign_relation("le" if scaled_fact.conclusion.op == "lt" else goal.op, remainder)
    theorem = context.prove(subgoal)
    theorem = context.restate(theorem and derive_sum_sign(context.mark_side_condition(scaled_fact), theorem), goal)
    if context.simplifier.is_zero(context.simplifier.to_poly(remainder)):
        return context.annotate(
            theorem and context.with_reasons(theorem), "This follows from ", fact.conclusion, *citation, "."
        )
    return context.annotate(theorem, "Since ", fact.conclusion, *citation, ", it suffices that ", subgoal, ".")


def _iter_eliminations(context: Context, goal: Term) -> Iterator[ScaledFact]:
    goal_poly = context.simplifier.to_poly(goal.args[1])
    for fact in _iter_relevant_facts(context, goal, goal_poly):
        fact_poly = context.simplifier.to_poly(fact.conclusion.args[1])
        for base in get_bases(fact_poly):
            in_goal, in_fact = split_linear_part(goal_poly, base), split_linear_part(fact_poly, base)
            if base.free and in_goal and in_fact and in_goal.exponent == in_fact.exponent:
                divisor = poly_to_term(in_fact.coefficient)
                parts = in_goal.coefficient, in_goal.remainder, in_fact.coefficient, in_fact.remainder
                base_remains = base.op == "var" and any(base in poly_to_term(part).free for part in parts)
                if not base_remains and context.prove_quickly(make_sign_relation("ne", divisor)):
                    yield fact, context.normalize(poly_to_term(in_goal.coefficient) / divisor)
        for monomial, coefficient in fact_poly.items():
            if monomial in goal_poly and monomial != CONSTANT_MONOMIAL and len(monomial) > 1:
                yield fact, make_number(goal_poly[monomial] / coefficient)


def _iter_relevant_facts(context: Context, goal: Term, goal_poly: Poly) -> Iterator[Theorem]:
    for fact in context.iter_relations():
        if fact.conclusion.op != "ne" and not fact.conclusion.free.isdisjoint(goal.free):
            yield fact
            needs_log_form = "log" in goal.ops and fact.conclusion.ops.isdisjoint({"exp", "log"})
            compute = partial(take_logarithms, context, fact)
            if needs_log_form and (log_fact := context.get_or_compute(("log_form", fact), compute)):
                yield log_fact
    for base in get_bases(goal_poly):
        bounds = [f for f in iter_range_facts(context, base) if base.free and _has_small_constants(f.conclusion)]
        if base.op == "floor":
            bounds += split_conjunction(derive_floor_bounds(base.args[0]))
        yield from filter(None, (restate_in_sign_form(context, bound) for bound in bounds))


def _has_small_constants(bound: Term) -> bool:
    return all(side.op != "num" or side.data.height_bits() < 12 for side in bound.args)


def _iter_tangent_facts(context: Context, goal: Term) -> Iterator[ScaledFact]:
    poly = context.simplifier.to_poly(goal.args[1])
    for exponent, coefficient in (*_iter_exponentials(poly), *_iter_logarithms(context, poly)):
        axiom = derive_exp_tangent(exponent, ZERO)
        weak, strict = get_conjuncts(axiom.conclusion)
        is_strict = goal.op == "lt" and not context.evaluator.has_zero(exponent)
        theorem = context.discharge_condition(apply_weakening(axiom, strict)) if is_strict else None
        theorem = theorem or apply_weakening(axiom, weak)
        if fact := restate_in_sign_form(context, theorem):
            yield fact, coefficient


def _iter_exponentials(poly: Poly) -> Iterator[tuple[Term, Term]]:
    for key, coefficient in collect_coefficients(poly, lambda base, _: base.op == "exp" and bool(base.free)).items():
        if key:
            yield monomial_to_term(key).args[0], poly_to_term(coefficient)


def _iter_logarithms(context: Context, poly: Poly) -> Iterator[tuple[Term, Term]]:
    """Yield `(exponent, coefficient)` for tangent bounds, combining logarithms with proportional coefficients."""
    groups: dict[Term, list[tuple[Term, fmpq]]] = {}
    for base in get_bases(poly):
        if base.op == "log" and (linear := split_linear_part(poly, base)) and linear.exponent == 1:
            weight = linear.coefficient[min(linear.coefficient, key=lambda monomial: monomial_to_term(monomial).key)]
            monic_coefficient = poly_to_term(scale_poly(linear.coefficient, 1 / weight))
            groups.setdefault(monic_coefficient, []).append((base, weight))
    has_roots = any(exponent.denominator == 2 and base.free for monomial in poly for base, exponent in monomial)
    for coefficient, logs in groups.items():
        sign = context.evaluator.estimate_sign(coefficient)
        pairs = combinations(logs, 2) if 2 < len(logs) < 5 else ()
        subsets = [logs, *pairs, *combinations(logs, 1)] if len(logs) > 1 else [logs]
        for subset in subsets if sign else ():
            if any(base.free for base, _ in subset):
                unit = min(abs(weight) for base, weight in subset if base.free)
                if all((weight / unit).height_bits() < 4 for _, weight in subset):
                    exponent = add(*(make_number(-sign * weight / unit) * base for base, weight in subset))
                    for scale in (1, 2, 4) if has_roots else (1,):
                        yield exponent / scale, make_number(sign * unit * scale) * coefficient


def prove_by_separation(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by proving each group of terms with disjoint variables nonnegative."""
    weights, constant = decompose_linear(goal.args[1])
    groups: list[Term] = []
    for part, weight in weights.items():
        linked = [group for group in groups if not group.free.isdisjoint(part.free)]
        groups = [*(group for group in groups if group not in linked), add(*linked, make_number(weight) * part)]
    if goal.op != "le" or len(groups) < 2:
        return None
    # The constant is divided evenly among the groups, which suits a symmetric goal.
    subgoals = [0 <= group + constant / len(groups) for group in groups]
    if not all(map(context.evaluator.is_plausible, subgoals)):
        return None
    theorems = list(takewhile(bool, map(context.prove, subgoals)))
    theorem = reduce(derive_sum_sign, filter(None, theorems)) if len(theorems) == len(subgoals) else None
    return context.annotate(context.restate(theorem, goal), "The terms in different variables are compared separately.")
