"""Adapters that run a tactic on a relation as `0 R g`, with `g` in written form or in normal form.

The written form guides the search better; in the normal form, expectations are split by linearity and independence.
"""

from contextlib import suppress
from typing import NamedTuple

from symvc.automation.context import Context, ProofMethod
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.kernel.terms import ZERO, Term, get_relation_difference, make_term
from symvc.kernel.theorem import RuleError, Theorem, apply_rewrite


class GoalForms(NamedTuple):
    equation: Theorem  # equates the two forms of `g`
    written: Term
    normal: Term


def get_goal_forms(context: Context, goal: Term) -> GoalForms:
    def make_forms() -> GoalForms:
        equation = derive_normal_form(context, get_relation_difference(goal))
        return GoalForms(equation, *(make_term(goal.op, ZERO, side) for side in equation.conclusion.args))

    return context.get_or_compute(("goal forms", goal), make_forms)


def on_written_form(method: ProofMethod) -> ProofMethod:
    return lambda context, goal: method(context, get_goal_forms(context, goal).written)


def on_normal_form(method: ProofMethod) -> ProofMethod:
    def prove_normal_form(context: Context, goal: Term) -> Theorem | None:
        equation, written, normal = get_goal_forms(context, goal)
        theorem = method(context, normal)
        return theorem if theorem is None or normal is written else apply_rewrite(theorem, equation, written)

    return prove_normal_form


def on_both_forms(method: ProofMethod) -> ProofMethod:
    def prove_either_form(context: Context, goal: Term) -> Theorem | None:
        _, written, normal = get_goal_forms(context, goal)
        attempts = [on_written_form(method), on_normal_form(method)]
        if "iid" in written.ops - normal.ops:  # normalization used independence to eliminate the sample
            attempts.reverse()
        elif context.normalize(written.args[1]) is normal.args[1]:
            attempts.pop()
        for attempt in attempts:
            with suppress(RuleError):
                if theorem := attempt(context, goal):
                    return theorem
        return None

    return prove_either_form
