"""Tactics for derivatives, integrals, limits, and the trigonometric and gamma functions."""

from symvc.automation.context import Context
from symvc.automation.scheduler import Tactic
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.terms import RELATIONS, Term
from symvc.kernel.theorem import Theorem
lazy from symvc.automation.tactics.analysis.mean_value import prove_by_mean_value
lazy from symvc.automation.tactics.analysis.special_functions import prove_by_special_values
lazy from symvc.automation.tactics.analysis.strategy import prove_calculus_goal
lazy from symvc.automation.tactics.analysis.tails import prove_by_tail

SPECIAL_OPS = frozenset({"sin", "cos", "atan", "gamma"})
# For `0 R g` in normal form. The function is looked up when it is first needed.
TAIL_TACTIC = Tactic(0, lambda context, goal: prove_by_tail(context, goal), frozenset({"erf", "atan"}))


def prove_by_analysis(context: Context, goal: Term) -> Theorem | None:
    """Reduce `goal` to one without calculus, or with simpler special functions. Return None at once if it has none."""
    theorem = prove_calculus_goal(context, goal) if has_calculus(goal) else None
    if theorem is None and goal.op in RELATIONS and "apply" in goal.ops and has_calculus(*context.facts):
        theorem = prove_by_mean_value(context, goal)
    if theorem or has_calculus(goal):
        return theorem
    if goal.op in RELATIONS and not SPECIAL_OPS.isdisjoint(goal.ops):
        return prove_by_special_values(context, goal)
    return None


def is_reserved_goal(goal: Term) -> bool:
    """Return whether no other tactic can prove `goal`, as none can open a derivative, an integral or a limit."""
    return has_calculus(goal) and goal.op != "or" and goal.ops.isdisjoint({"sum", "forall"})
