"""The scheduler: runs the tactics that apply to a goal within their budgets, and never repeats a failed attempt."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from symvc.automation.context import Context, ProofMethod
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.terms import Term
from symvc.kernel.theorem import RuleError, Theorem

BASE_EFFORT = 20_000  # the effort limit of one tactic at depth 0


class Tactic(NamedTuple):
    cost: int  # the depth budget that it consumes
    method: ProofMethod
    operators: frozenset[str] = frozenset()  # if not empty, the tactic is tried only on a goal with one of these


class GoalFailed(Exception):
    """A tactic reduced the goal to equivalent subgoals and failed on them, so no other tactic should be tried."""


def commit_to(theorem: Theorem | None) -> Theorem:
    """Return `theorem` as the final result for the goal: raise GoalFailed if there is none."""
    if theorem is None:
        raise GoalFailed
    return theorem


@dataclass
class GoalHistory:
    """The failed attempts on one goal."""

    depth: int = -1  # the largest depth budget with which the goal failed
    depth_limit_reached: bool = False
    exhausted: set[ProofMethod] = field(default_factory=set)  # the tactics that failed within the depth limit


def schedule_goal(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Run `method` on `goal`, unless that goal is in progress or has failed with the same or a sufficient budget."""
    search = context.search
    history, depth = _get_history(context, goal), search.depth or 0
    if history.depth >= 0 and (history.depth >= depth or not history.depth_limit_reached):
        search.depth_limit_reached |= history.depth_limit_reached
        return None
    outer_limit_reached, search.depth_limit_reached = search.depth_limit_reached, False
    previous_state = history.depth, history.depth_limit_reached
    history.depth, history.depth_limit_reached = depth, False  # set first, to prevent recursion on the same goal
    try:
        theorem = method(context, goal)
        history.depth_limit_reached = search.depth_limit_reached
        return theorem
    except BaseException:
        history.depth, history.depth_limit_reached = previous_state
        raise
    finally:
        search.depth_limit_reached |= outer_limit_reached


def run_tactics(context: Context, goal: Term, tactics: Iterable[Tactic]) -> Theorem | None:
    """Return the theorem of the first of `tactics` that succeeds on `goal`.

    During iterative deepening, each tactic has an effort limit that grows with the remaining depth budget.
    """
    history = _get_history(context, goal)
    for tactic in tactics:
        if tactic.method in history.exhausted or (tactic.operators and tactic.operators.isdisjoint(goal.ops)):
            continue
        try:
            if context.search.depth is None:
                theorem = tactic.method(context, goal)
            else:
                theorem = _run_within_budget(context, goal, tactic, history)
        except RuleError:
            continue
        except GoalFailed:
            return None
        if theorem:
            return theorem
    return None


def _run_within_budget(context: Context, goal: Term, tactic: Tactic, history: GoalHistory) -> Theorem | None:
    search = context.search
    outer_limit_reached, search.depth_limit_reached = search.depth_limit_reached, False
    effort = BASE_EFFORT * 3 ** min(search.depth or 0, 8)
    try:
        result = run_with_effort_limit(
            effort, lambda: [search.run_with_cost(tactic.cost, lambda: tactic.method(context, goal))]
        )
        if result is None:
            search.depth_limit_reached = True
            return None
        if not result[0] and not search.depth_limit_reached:
            history.exhausted.add(tactic.method)
        return result[0]
    finally:
        search.depth_limit_reached |= outer_limit_reached


def _get_history(context: Context, goal: Term) -> GoalHistory:
    """Return the history of `goal`. A goal that failed with some tactics disabled may succeed with others."""
    return context.get_or_compute(("history", goal, context.search.disabled), GoalHistory)


def schedule_nested_goal(context: Context, goal: Term, method: ProofMethod, max_nesting: int) -> Theorem | None:
    """Like `schedule_goal`, for a strategy without a depth budget: fail if `max_nesting` goals are in progress."""
    search = context.search
    if search.nesting >= max_nesting:
        return None
    search.nesting += 1
    try:
        return schedule_goal(context, goal, method)
    finally:
        search.nesting -= 1
