"""Prove a relation about a random sequence by induction on time."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.tactics.probability.goal_forms import on_normal_form
from symvc.automation.tactics.probability.scalar_abstraction import prove_from_facts
from symvc.automation.term_analysis import is_scalar
from symvc.kernel.axioms import derive_induction
from symvc.kernel.terms import (
    INTEGER,
    ZERO,
    Term,
    get_free_variables,
    iter_subterms,
    make_and,
    make_implies,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_specialisation,
    derive_assumption,
)


def prove_by_time_induction(context: Context, goal: Term) -> Theorem | None:
    """Induct on a time that runs up to an index of `goal`, so that the hypotheses can still mention that index."""
    if "time induction" in context.search.disabled or goal.op not in ("le", "eq"):
        return None
    with context.search.disable_tactics("time induction"):
        for last in _list_time_variables(goal):
            for first in _iter_start_times(context, goal, last):
                if theorem := _prove_from_start(context, goal, first, last):
                    return theorem
    return None


def _list_time_variables(goal: Term) -> list[Term]:
    """Return the variables in the upper limit of a random sum or the index of a random variable, outside any key."""
    indices = []
    for part in iter_subterms(goal):
        if part.op in ("sum", "apply") and not is_scalar(part):
            indices.append(part.args[3 if part.op == "sum" else 1])
    key_variables = get_free_variables(*(part for part in iter_subterms(goal) if part.op == "history"))
    return [v for v in get_free_variables(*indices) if v.sort == INTEGER and v in goal.free and v not in key_variables]


def _iter_start_times(context: Context, goal: Term, last: Term) -> Iterator[Term]:
    """Yield the latest time before `last` that `goal` conditions on, or else 0."""
    times = [part.args[3] for part in iter_subterms(goal) if part.op == "history" and part.free <= goal.free]
    for time in times[:1] or [ZERO]:
        if context.prove(time <= last):
            yield time


def _prove_from_start(context: Context, goal: Term, first: Term, last: Term) -> Theorem | None:
    time = context.make_fresh_variable(make_variable("t", INTEGER), goal, first)
    current = substitute(goal, {last: time})
    statement = make_implies(time <= last, current)
    base = context.prove(substitute(current, {time: first}))
    if base is None:
        return None
    inner = context.with_assumptions(first <= time, time + 1 <= last)
    step = _prove_step(inner, current, substitute(current, {time: time + 1}))
    in_range = step and inner.prove(time <= last)
    if step is None or in_range is None:
        return None
    step = apply_cut(step, apply_modus_ponens(derive_assumption(statement), in_range))
    step = apply_discharge(make_and(first <= time, statement), apply_discharge(time + 1 <= last, step))
    known = apply_discharge(first <= last, base), apply_generalisation(time, step)
    universal = discharge_premises(context, derive_induction(statement, time, first), *known)
    in_range_theorem = universal and discharge_premises(context, apply_specialisation(universal, last))
    return in_range_theorem and discharge_premises(context, in_range_theorem)


def _prove_step(context: Context, current: Term, following: Term) -> Theorem | None:
    """Prove `following` from the assumption `current`, by comparing the increments or the ratios of both sides."""
    (old_left, old_right), (new_left, new_right) = current.args, following.args
    if is_scalar(old_right) and "exp" in old_right.ops and "exp" in old_left.ops:
        comparison = make_term(current.op, new_left, context.normalize(new_right / old_right) * old_left)
    else:
        comparison = make_term(current.op, new_left - old_left, new_right - old_right)
    theorem = context.prove(comparison)
    if theorem is None:
        return None
    facts = [theorem, derive_assumption(current)]
    prove_normal_form = on_normal_form(lambda inner, normal: prove_from_facts(inner, normal, facts))
    return context.restate(prove_normal_form(context, following), following)
