"""Tactics for nested sums."""

from functools import partial

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.tactics.sums.aggregates import find_unexpanded_aggregates, make_body_context, to_atom_combination
from symvc.automation.tactics.sums.closed_forms import iter_known_sums
from symvc.automation.tactics.sums.decorators import RewriteStep, rewrite_tactic, tactic
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    equate_termwise,
    prove_by_rewriting,
    rewrite_right_side,
)
from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition
from symvc.kernel.terms import INFINITY, ZERO, Term, eq, make_term, replace_body, substitute
from symvc.kernel.theorem import Theorem


@rewrite_tactic
def prove_by_inner_closed_form(context: Context, goal: Term) -> RewriteStep | None:
    """Rewrite an inner sum to its closed form."""
    outer_sums = [part for part in find_unexpanded_aggregates(context, goal) if "sum" in part.args[1].ops]
    for aggregate in outer_sums:
        body_context = make_body_context(context, aggregate)
        for part in find_unexpanded_aggregates(body_context, aggregate.args[1]):
            if part.op != "sum" or part.args[0] in body_context.used_variables:
                continue
            if parts := find_decomposition(body_context, part, iter_known_sums):
                value = derive_closed_form(body_context, part, parts)
                other = replace_body(aggregate, substitute(aggregate.args[1], {part: value.conclusion.args[1]}))
                equality = equate_termwise(context, aggregate, other, partial(prove_by_rewriting, equations=[value]))
                return RewriteStep([equality], ("The inner sum is ", value.conclusion, "."))
    return None


@tactic
def prove_by_exchanging_sums(context: Context, goal: Term) -> Theorem | None:
    """Exchange two sums if the new inner sum has a closed form, or another sum in `goal` has the new outer range."""
    for aggregate in find_unexpanded_aggregates(context, goal):
        index, body, _, hi = aggregate.args
        nested = to_atom_combination(body, partial(_is_sum_depending_on, index))
        if aggregate.op != "sum" or hi is INFINITY or len(nested.weights) != 1 or nested.remainder is not ZERO:
            continue
        ((inner_sum, weight),) = nested.weights.items()
        used_variables = aggregate.free | weight.free | context.used_variables | {index}
        if inner_sum.args[3] is INFINITY or inner_sum.args[0] in used_variables:
            continue
        limits = [end for end in inner_sum.args[2:] if index in end.free]
        offset = context.normalize(limits[0] - index) if limits else ZERO
        lo, hi = [index + offset if end in limits else end for end in inner_sum.args[2:]]
        if len(limits) > 1 or index in offset.free:
            continue
        flattened = replace_body(aggregate, make_term("sum", inner_sum.args[0], weight * inner_sum.args[1], lo, hi))
        swap = sum_rules.derive_sum_exchange(flattened, offset)
        swapped = (swap.conclusion.args[1] if swap.conclusion.op == "implies" else swap.conclusion).args[1]
        others = [context.normalize(t) for t in find_unexpanded_aggregates(context, goal) if t is not aggregate]
        is_matched = any(part.args[2:] == context.normalize(swapped).args[2:] for part in others if part.op == "sum")
        if is_matched or _has_closed_form(make_body_context(context, swapped), swapped.args[1]):
            steps = equate_termwise(context, aggregate, flattened), derive_equation(context, swap)
            displayed = eq(aggregate, swapped)
            attempt = partial(prove_by_rewriting, context, goal, [rewrite_right_side(*steps)])
            theorem = context.search.run_with_cost(is_matched, attempt)
            return context.annotate(theorem, t"Exchange the sums: {displayed}.")
    return None


def _is_sum_depending_on(index: Term, term: Term) -> bool:
    return term.op == "sum" and index in term.free


def _has_closed_form(context: Context, aggregate: Term) -> bool:
    index, body = aggregate.args[:2]
    return index not in body.free or find_decomposition(context, aggregate, iter_known_sums) is not None
