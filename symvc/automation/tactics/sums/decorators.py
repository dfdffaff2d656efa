"""Decorators that turn a proof method into a tactic. A method may raise to fail, or to request a case split."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, wraps
from typing import NamedTuple

from symvc.automation import logic, sum_rules
from symvc.automation.context import Context, ProofMethod
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.sums.aggregates import find_aggregates, make_fresh_index
from symvc.automation.tactics.sums.proof_steps import (
    CaseSplitRequired,
    collect_and_prove,
    derive_equation,
    prove_by_rewriting,
)
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.kernel.terms import Term
from symvc.kernel.theorem import RuleError, Theorem

NON_PREFERRED_COST = 2  # the depth that a tactic consumes once another tactic is preferred


class RewriteStep(NamedTuple):
    equations: Sequence[Theorem]
    explanation: tuple[str | Term, ...]


def run_attempt(context: Context, goal: Term, attempt: Attempt) -> Theorem | None:
    """Run `attempt`. If it needs a side condition that may be false, prove `goal` by cases on that condition."""
    try:
        return attempt()
    except NotApplicableError, RuleError:
        return None
    except CaseSplitRequired as error:
        condition = error.formula
    if condition.free <= context.used_variables | goal.free:
        return logic.prove_by_cases(context, condition, goal)
    return None


def run_attempts(context: Context, goal: Term, attempts: Iterable[Attempt]) -> Theorem | None:
    """Return the theorem of the first of `attempts` that succeeds."""
    return context.search.try_in_order(partial(run_attempt, context, goal, attempt) for attempt in attempts)


def tactic(method: ProofMethod, rename_indices: bool = True) -> ProofMethod:
    """Wrap `method`, which may raise as described in `run_attempt`.

    With `rename_indices`, the method may assume that each summation index has a printable name that is unused outside
    the sum.
    """

    def make_renamings(context: Context, goal: Term) -> list[Theorem]:
        used_names = context.used_variables | goal.free
        clashing = [t for t in find_aggregates(goal) if t.args[0] in used_names or "#" in t.args[0].name]
        rules = (sum_rules.derive_reindexing(t, make_fresh_index(context, t.args[0], goal)) for t in clashing)
        return [derive_equation(context, rule) for rule in rules]

    @wraps(method)
    def attempt(context: Context, goal: Term) -> Theorem | None:
        def run_method() -> Theorem | None:
            equations = []
            if rename_indices:
                equations = context.get_or_compute(("renamings", goal), lambda: make_renamings(context, goal))
            return prove_by_rewriting(context, goal, equations, method)

        is_superseded = _get_preferred_tactics(context, goal)[:1] not in ([], [method.__name__])
        cost = NON_PREFERRED_COST if is_superseded else 0
        return context.search.run_with_cost(cost, lambda: run_attempt(context, goal, run_method))

    return attempt


normal_form_tactic = partial(tactic, rename_indices=False)  # keeps the goal in normal form


def rewrite_tactic(find_rewrite: Callable[[Context, Term], RewriteStep | None]) -> ProofMethod:
    """Make a tactic that rewrites the goal to an equivalent one, with the equations from `find_rewrite`."""

    @wraps(find_rewrite)
    def method(context: Context, goal: Term) -> Theorem | None:
        if (step := context.get_or_compute((find_rewrite, goal), lambda: find_rewrite(context, goal))) is None:
            return None
        prefer_tactic(context, goal, find_rewrite.__name__)
        return context.annotate(prove_by_rewriting(context, goal, step.equations, collect_and_prove), *step.explanation)

    return tactic(method)


def prefer_tactic(context: Context, goal: Term, name: str) -> None:
    """Record that the tactic `name` has found a simpler, plausible goal, so that other tactics get less depth."""
    _get_preferred_tactics(context, goal).append(name)


def _get_preferred_tactics(context: Context, goal: Term) -> list[str]:
    return context.get_or_compute(("preferred tactics", context.to_sign_form(goal)), list)
