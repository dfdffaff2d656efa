"""Tactics for sums, products, series, binomials, factorials and sequences, and induction."""

from collections.abc import Sequence

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.scheduler import Tactic
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import INTEGER, Term, iter_subterms
from symvc.kernel.theorem import Theorem
lazy from symvc.automation.tactics.sums.selection import iter_applicable_tactics

DISCRETE_OPS = frozenset({"sum", "product", "converges", "binomial", "factorial", "apply", "maxgrowth"})


def select_tactics(context: Context, goal: Term) -> Sequence[Tactic]:
    """Return the tactics that apply to `goal`, in order of increasing cost."""
    is_discrete = not goal.ops.isdisjoint(DISCRETE_OPS) or _has_integer_exponent(goal)
    if not is_discrete and not any("sum" in fact.ops for fact in context.facts):
        return ()
    return sorted(iter_applicable_tactics(context, goal), key=lambda tactic: tactic.cost)


def prove_sign_from_operands(context: Context, goal: Term) -> Theorem | None:
    """Prove a sign from those of the terms of sums and products, and of the arguments of factorials and binomials."""
    term = goal.args[1]
    if goal.op not in ("lt", "le"):
        return None
    if term.op in ("factorial", "binomial") and (nonnegativity := context.prove_quickly(0 <= term.args[0])):
        ranges = RangeAnalysis(context.ranges)
        ranges.add_fact(nonnegativity)
        return ranges.derive_relation(goal)
    if term.op in ("sum", "product"):
        if term.args[0] in term.free:
            return None
        return context.discharge_condition(sum_rules.derive_sum_sign(term, goal.op), quickly=True)
    parts = iter_subterms(term, under_binders=False) if not term.ops.isdisjoint({"sum", "product"}) else ()
    for aggregate in parts:
        if aggregate.op not in ("sum", "product") or context.ranges.get_range(aggregate).is_nonnegative:
            continue
        if sign := context.prove_quickly(0 < aggregate) or context.prove_quickly(0 <= aggregate):
            context.ranges.add_fact(sign)
    return context.ranges.derive_relation(goal)


def _has_integer_exponent(goal: Term) -> bool:
    if "pow" not in goal.ops or all(variable.sort != INTEGER for variable in goal.free):
        return False
    return any(part.op == "pow" and any(v.sort == INTEGER for v in part.args[1].free) for part in iter_subterms(goal))
