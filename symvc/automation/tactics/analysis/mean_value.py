"""Prove relations between values of an unnamed function from hypotheses on its derivatives.

Each step is the mean value theorem from an anchor point, so that repeated steps give Taylor's inequalities.
"""

from collections.abc import Iterator
from functools import partial

from symvc.automation.context import Context
from symvc.automation.logic import prove_by_cases
from symvc.automation.tactics.analysis.steps import attempt
from symvc.automation.tactics.arithmetic.case_splits import prove_by_two_inequalities
from symvc.automation.tactics.arithmetic.segments import prove_from_anchor
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.terms import REAL, Term, iter_subterms, substitute
from symvc.kernel.theorem import Theorem

MAX_ANCHORS = 4


def prove_by_mean_value(context: Context, goal: Term) -> Theorem | None:
    functions = frozenset().union(*(fact.free for fact in context.facts if fact.op == "forall" and has_calculus(fact)))
    if not any(part.op == "apply" and part.args[0] in functions for part in iter_subterms(goal)):
        return None
    normalized = context.to_sign_form(goal)
    if goal.op not in ("lt", "le"):
        theorem = prove_by_two_inequalities(context, normalized) if goal.op == "eq" else None
    elif "abs" in normalized.ops and (conditions := context.simplifier.get_unresolved_conditions(normalized.args[1])):
        theorem = prove_by_cases(context, conditions[0], normalized)
    else:
        anchors = list(dict.fromkeys(_iter_anchors(context, normalized.args[1])))[:MAX_ANCHORS]
        attempts = (partial(_prove_from_anchor, context, normalized, *anchor) for anchor in anchors)
        theorem = context.search.run_with_cost(1, lambda: context.search.try_in_order(attempts))
    return context.restate(theorem, goal)


def _prove_from_anchor(context: Context, goal: Term, x: Term, anchor: Term) -> Theorem | None:
    return attempt(prove_from_anchor, context, goal, x, anchor)


def _list_points(*terms: Term) -> list[Term]:
    parts = iter_subterms(*terms, under_binders=False)
    return [part.args[-1] for part in parts if part.op in ("apply", "derivative")]


def _iter_anchors(context: Context, term: Term) -> Iterator[tuple[Term, Term]]:
    """Yield variables at which `term` evaluates a function, each with a point at which more is known of `term`."""
    points, known_points = _list_points(term), _list_points(*(fact for fact in context.facts if fact.op == "eq"))
    # The variable that has the fewest derivatives taken at it is the one to differentiate in.
    for x in sorted((point for point in points if point.op == "var" and point.sort == REAL), key=points.count):
        for anchor in (point for point in (*points, *known_points) if x not in point.free):
            if anchor in known_points or "apply" not in context.normalize(substitute(term, {x: anchor})).ops:
                yield x, anchor
