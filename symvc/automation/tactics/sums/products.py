"""Bounds for products."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.order_rules import derive_product_sign
from symvc.automation.tactics.sums.aggregates import get_term_at, replace_limits, to_atom_combination
from symvc.automation.tactics.sums.decorators import prefer_tactic, tactic
from symvc.automation.tactics.sums.envelopes import PREFIX_LENGTHS
from symvc.automation.tactics.sums.estimates import (
    Estimate,
    make_entry_estimate,
    make_termwise_estimate,
    prove_by_estimates,
)
from symvc.automation.tactics.sums.proof_steps import (
    prove_by_adding,
    prove_by_rewriting,
    prove_side_condition,
    require_premises,
    require_theorem,
    to_difference_form,
)
from symvc.automation.tactics.sums.reindexing import normalize_limit, split_range
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import ONE, ZERO, Term, add, exp, make_term, mul
from symvc.kernel.theorem import Theorem


def iter_product_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Bound the factors after a prefix: from above by 1 + x <= e^x, and from below by Weierstrass's inequality."""
    if aggregate.op != "product":
        return
    index, body, lo, hi = aggregate.args
    if is_upper and "apply" in body.ops:
        yield _make_tangent_estimate(context, aggregate, ONE)
        total = make_term("sum", *aggregate.args)
        estimate = _make_tangent_estimate(context, aggregate, total / (hi - lo + 1))
        yield replace(estimate, explanation=("By the inequality of the means, ",), conditions=(lo <= hi, 0 < total))
    for prefix_length in PREFIX_LENGTHS if "apply" not in body.ops else ():
        prefix_product = mul(*(get_term_at(aggregate, lo + step) for step in range(prefix_length)))
        tail = replace_limits(aggregate, normalize_limit(context, lo + prefix_length), hi)
        excess = make_term("sum", index, body - 1, *tail.args[2:])
        bound = exp(excess) if is_upper else 1 + excess
        explanation = "As x <= exp(x - 1), " if is_upper else "By Weierstrass's product inequality, "
        prove = partial(_prove_tail_bound, context, aggregate, tail, prefix_product, bound, is_upper)
        conditions = (lo + prefix_length - 1 <= hi,)
        yield Estimate(aggregate, prefix_product * bound, is_upper, (explanation,), prove, conditions=conditions)


def _make_tangent_estimate(context: Context, product: Term, point: Term) -> Estimate:
    """Bound each factor of `product` by the exponential that touches it where it equals `point`."""
    index, body, lo, hi = product.args
    factor = Lambda((index,), body)
    return make_entry_estimate(context, "product_tangent_bound", product, k=index, f=factor, m=lo, n=hi, t=point)


def _prove_tail_bound(
    context: Context, aggregate: Term, tail: Term, prefix_product: Term, bound: Term, is_upper: bool
) -> Theorem | None:
    splits, _ = split_range(context, aggregate, *tail.args[2:])
    if is_upper:
        rule = sum_rules.instantiate_for_sum("product_tangent_bound", tail, t=ONE)
        tail_bound = context.restate(require_premises(context, rule), tail <= bound)
    else:
        tail_bound = context.prove(bound <= tail)
    difference = to_difference_form(require_theorem(tail_bound))
    scaled = derive_product_sign(difference, prove_side_condition(context, 0 <= prefix_product))
    claim = aggregate <= prefix_product * bound if is_upper else prefix_product * bound <= aggregate
    theorem = prove_by_rewriting(context, claim, splits, lambda inner, goal: prove_by_adding(inner, goal, scaled))
    return context.mark_side_condition(require_theorem(theorem))


@tactic
def prove_factorwise(context: Context, goal: Term) -> Theorem | None:
    """Compare a product factor by factor with another product, a power, or the exponential of a sum."""
    left, right = goal.args
    for aggregate, other, is_upper in ((left, right, True), (right, left, False)):
        if aggregate.op != "product" or goal.op != "le":
            continue
        if (factor := _find_factor(context, other, aggregate)) is not None:
            estimate = make_termwise_estimate(context, aggregate, factor, is_upper, "Factor by factor, ")
            if estimate.is_plausible and estimate.is_plausible():
                prefer_tactic(context, goal, prove_factorwise.__name__)
            if theorem := prove_by_estimates(context, goal, [[estimate]]):
                return theorem
    return None


def _find_factor(context: Context, term: Term, aggregate: Term) -> Term | None:
    """Return the factor whose product over the range of `aggregate` is `term`, or None."""
    index, _, lo, hi = aggregate.args
    if term.op == "product":
        return get_term_at(term, index) if term.args[2:] == (lo, hi) else None
    if term.op == "pow" and context.normalize(term.args[1] - (hi - lo + 1)) is ZERO:
        return term.args[0]
    if term.op == "exp":
        form = to_atom_combination(term.args[0], lambda part: part.op == "sum" and part.args[2:] == (lo, hi))
        share = form.remainder if form.remainder is ZERO else form.remainder / (hi - lo + 1)
        return exp(add(share, *(weight * get_term_at(part, index) for part, weight in form.weights.items())))
    return None
