"""Proofs by cases."""

from collections.abc import Iterable
from functools import partial

from symvc.automation.context import Context
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import apply_antisymmetry, derive_sum_sign, make_sign_relation
from symvc.automation.tactics.arithmetic.factors import factorize_goal
from symvc.kernel.terms import Term, negate_formula
from symvc.kernel.theorem import Theorem, apply_case_split


def try_case_splits(context: Context, conditions: Iterable[Term], goal: Term) -> Theorem | None:
    return context.search.try_in_order(partial(prove_by_cases, context, condition, goal) for condition in conditions)


def _is_undecided(context: Context, condition: Term) -> bool:
    return condition not in context.facts and negate_formula(condition) not in context.facts


def prove_by_side_condition_cases(context: Context, goal: Term) -> Theorem | None:
    """Split on an undecided condition under which `goal`, or a related fact, could be simplified."""
    terms = [goal.args[1], *(f.conclusion.args[1] for f in context.iter_relations() if f.conclusion.free & goal.free)]
    conditions = dict.fromkeys(c for term in terms for c in context.simplifier.get_unresolved_conditions(term))
    undecided = [condition for condition in conditions if _is_undecided(context, condition)]
    return try_case_splits(context, undecided[:3], goal)


def prove_by_branch(context: Context, goal: Term) -> Theorem | None:
    """Replace an absolute value, maximum or minimum with a branch for which `goal` holds in both cases."""
    if goal.op not in ("lt", "le") or goal.ops.isdisjoint({"abs", "max", "min"}):
        return None
    if goal.ops.isdisjoint({"exp", "log", "sum"}) and context.search.depth == 0:  # Z3 is quicker at these
        context.search.depth_limit_reached = True
        return None
    for condition in context.simplifier.get_unresolved_conditions(goal.args[1])[:2]:
        case_contexts = [context.with_assumptions(case) for case in (condition, negate_formula(condition))]
        branches = [inner.to_sign_form(goal) for inner in case_contexts]
        if goal in branches or any(branch.size > 2 * goal.size + 20 for branch in branches):
            continue
        plausible_branches = [branch for branch in branches if context.evaluator.is_plausible(branch)]
        if len(plausible_branches) == 2:
            first = case_contexts[0].restate(context.prove(branches[0]), goal)
            second = first and case_contexts[1].restate(context.prove(branches[1]), goal)
            theorem = first and second and apply_case_split(condition, first, second)
            return context.annotate(theorem, t"It suffices that {branches[0]} and that {branches[1]}.")
        for branch in plausible_branches:
            slack = 0 <= goal.args[1] - branch.args[1]
            if context.evaluator.is_plausible(slack) and (weaker := context.prove(branch, cost=1)):
                above = prove_by_cases(context, condition, slack)
                theorem = context.restate(above and derive_sum_sign(weaker, context.mark_side_condition(above)), goal)
                return context.annotate(theorem, t"It suffices that {branch}.")
    return None


def find_zero_factor_case(context: Context, goal: Term) -> Term | None:
    """Return a condition `0 == factor` to split on if a fact states that a product is zero, else None."""
    for fact in context.iter_relations() if any(formula.op == "eq" for formula in context.facts) else ():
        factorization = factorize_goal(context, fact.conclusion) if fact.conclusion.op == "eq" else None
        if factorization and len(factorization.unknown_factors) > 1 and fact.conclusion.free & goal.free:
            case = make_sign_relation("eq", factorization.unknown_factors[0][0])
            if _is_undecided(context, case):
                return case
    return None


def prove_by_two_inequalities(context: Context, goal: Term) -> Theorem | None:
    """Prove `==` by antisymmetry, or `!=` from a strict inequality."""
    term = goal.args[1]
    if goal.op == "ne":
        sign = context.evaluator.estimate_sign(term)
        return context.restate(context.prove(0 < sign * term), goal) if sign else _split_on_nonzero_term(context, goal)
    if goal.op != "eq":
        return None
    above = context.prove(0 <= term, cost=1)
    below = above and context.restate(context.prove(make_sign_relation("le", -term), cost=1), term <= 0)
    return context.annotate(above and below and apply_antisymmetry(above, below), "Each side is at most the other.")


def _split_on_nonzero_term(context: Context, goal: Term) -> Theorem | None:
    nonzero_terms = (fact.conclusion.args[1] for fact in context.iter_relations() if fact.conclusion.op == "ne")
    conditions = (0 < t for t in nonzero_terms if t.free & goal.free and not context.evaluator.estimate_sign(t))
    return try_case_splits(context, conditions, goal)
