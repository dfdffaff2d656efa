"""Chernoff's bound, for the tails of binomial and Poisson sums."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.tactics.sums.aggregates import list_divisor_conditions, make_body_context, replace_limits
from symvc.automation.tactics.sums.estimates import Estimate
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.kernel.terms import INFINITY, ZERO, Term, exp, iter_subterms, make_term, substitute


def iter_chernoff_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Weight a binomial or Poisson tail by t^(k - d), which is at least 1 there, and add the other terms."""
    index, body, lo, hi = aggregate.args
    parts = [part for part in iter_subterms(body) if part.op in ("binomial", "factorial") and part.args[-1] is index]
    if aggregate.op != "sum" or not is_upper or len(parts) != 1:
        return
    n = parts[0].args[0] if parts[0].op == "binomial" else INFINITY
    is_lower_tail = lo is ZERO
    is_upper_tail = hi is n or (INFINITY not in (hi, n) and context.normalize(hi - n) is ZERO)
    if index in n.free or (is_lower_tail and is_upper_tail):
        return
    if n is not INFINITY:
        row = replace_limits(aggregate, ZERO, n)
        is_strict = goal.op == "lt" and bool(context.prove_quickly(hi < n))
        yield Estimate(aggregate, row, is_upper, ("Adding the rest of the row, ",), is_strict=is_strict)
    field = HypergeometricField(index, make_body_context(context, aggregate).simplifier)
    threshold = _remove_floors(hi if is_lower_tail else lo)
    try:
        unit = (index + 1) if n is INFINITY else (index + 1) / (n - index)
        odds = field.to_term(field.get_term_ratio(field.to_hypergeometric(body)) * field.to_rational_function(unit))
    except NotApplicableError:
        return
    if index in odds.free or not (is_lower_tail or is_upper_tail) or not threshold.free:
        return
    for tilt in map(context.normalize, [threshold / odds] if n is INFINITY else _iter_tilts(n, threshold, odds)):
        weight = tilt ** (index - threshold)
        explanation = ("Weight each term by ", weight, ", which is at least 1, and add the other terms: ")
        conditions = (*list_divisor_conditions(tilt), 0 < tilt, tilt <= 1 if is_lower_tail else 1 <= tilt)
        bound = make_term("sum", index, body * weight, ZERO, n)
        yield Estimate(aggregate, bound, is_upper, explanation, conditions=conditions)


def _remove_floors(limit: Term) -> Term:
    return substitute(limit, {part: part.args[0] for part in iter_subterms(limit) if part.op == "floor"})


def _iter_tilts(n: Term, threshold: Term, odds: Term) -> Iterator[Term]:
    """Yield the tilting parameters of the Poisson, relative entropy and Hoeffding bounds."""
    yield threshold / (n * odds)
    yield threshold / ((n - threshold) * odds)
    yield exp(4 * (threshold / n - odds / (1 + odds)))
