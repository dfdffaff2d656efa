"""Bound a sum or product by a simpler one: with more terms, with larger terms, or with a telescoping envelope."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.tactics.sums.aggregates import (
    find_aggregates,
    find_unexpanded_aggregates,
    get_term_at,
    list_divisor_conditions,
    make_body_context,
    simplify_in_context,
    to_sum_combination,
)
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.envelopes import iter_envelope_estimates
from symvc.automation.tactics.sums.estimates import (
    Estimate,
    iter_estimates,
    make_entry_estimate,
    make_termwise_estimate,
    prove_by_estimates,
)
from symvc.automation.tactics.sums.means import iter_root_mean_square_estimates
from symvc.automation.tactics.sums.products import iter_product_estimates
from symvc.automation.tactics.sums.remainders import iter_full_series_estimates
from symvc.automation.tactics.sums.stirling import eliminate_factorial, iter_entropy_estimates
from symvc.automation.tactics.sums.tails import iter_chernoff_estimates
from symvc.automation.tactics.sums.termwise import prove_member_bound
from symvc.kernel.oracles.polynomials import exponent_to_rational
from symvc.kernel.terms import (
    INFINITY,
    TWO,
    Term,
    get_relation_difference,
    iter_subterms,
    make_number,
    make_term,
    substitute,
)
from symvc.kernel.theorem import Theorem


@tactic
def prove_by_comparison(context: Context, goal: Term) -> Theorem | None:
    estimators = (
        _iter_hypothesis_estimates,
        iter_chernoff_estimates,
        iter_root_mean_square_estimates,
        iter_entropy_estimates,
        _iter_partial_fraction_estimates,
        _iter_logarithm_estimates,
        _iter_factorial_estimates,
        _iter_single_term_estimates,
        _iter_extremum_estimates,
        iter_full_series_estimates,
        iter_envelope_estimates,
        iter_product_estimates,
        _iter_isolation_estimates,
    )
    atoms = find_unexpanded_aggregates(context, goal)
    choices = chain(*(iter_estimates(context, goal, atoms, estimator) for estimator in estimators))
    return prove_by_estimates(context, goal, choices)


def _iter_isolation_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Yield the bound from solving `goal` for a sum that is nested in a function, such as a logarithm or a root."""
    if find_aggregates(goal) != [aggregate]:
        return
    if aggregate in to_sum_combination(context, goal).weights or aggregate in goal.args:
        return
    for solution in guess_solutions(get_relation_difference(goal), aggregate)[:1]:
        bound, conditions = simplify_in_context(context, solution), tuple(list_divisor_conditions(solution))
        estimate = Estimate(aggregate, bound, is_upper, ("It suffices that ",), conditions=conditions)
        yield replace(estimate, is_strict=goal.op == "lt", is_proof_shown=True)


def _iter_hypothesis_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Yield estimates that replace a sequence entry by a bound that holds for every entry."""
    entries = [part for part in iter_subterms(aggregate.args[1], under_binders=False) if part.op == "apply"]
    body_context = make_body_context(context, aggregate)
    for entry in entries if len(entries) == 1 else ():
        for fact in body_context.facts:
            if fact.op in ("lt", "le", "eq") and entry in fact.args and aggregate.args[0] in fact.free:
                bound = fact.args[fact.args[0] is entry]
                body = substitute(aggregate.args[1], {entry: bound})
                sides = (aggregate.args[1], body)[:: 1 if is_upper else -1]
                if entry.args[0] not in bound.free and body_context.evaluator.is_plausible(make_term("le", *sides)):
                    yield make_termwise_estimate(context, aggregate, body, is_upper, "By the hypothesis on each term, ")


def _iter_partial_fraction_estimates(
    context: Context, goal: Term, aggregate: Term, is_upper: bool
) -> Iterator[Estimate]:
    """Bound 1/(uv)^p by a multiple of 1/u^p + 1/v^p, where u + v is constant."""
    index, body = aggregate.args[:2]
    if not is_upper or aggregate.op != "sum" or not body.ops <= {"num", "var", "pi", "add", "mul", "pow"}:
        return
    body_context = make_body_context(context, aggregate)
    factors = body_context.simplifier.derive_factorization(body)[2]
    varying = [(base, power) for base, power in factors.items() if index in base.free]
    if len(varying) == 2 and varying[0][1] == varying[1][1] < 0:
        u, v = (base if body_context.prove_quickly(0 <= base) else -base for base, _ in varying)
        p, constant_sum = make_number(exponent_to_rational(-varying[0][1])), body_context.normalize(u + v)
        if index not in constant_sum.free:
            scale = body * u**p * v**p / constant_sum**p * TWO ** make_number(max(p.data - 1, 0))
            bound = body_context.normalize(scale) * (u**-p + v**-p)
            yield make_termwise_estimate(context, aggregate, bound, is_upper, "As with partial fractions, ")


def _find_varying_subterms(aggregate: Term, *ops: str) -> list[Term]:
    """Return the subterms of the summand that have one of `ops` and depend on the index, but on no sequence."""
    index, body = aggregate.args[:2]
    parts = iter_subterms(body, under_binders=False)
    return [part for part in parts if part.op in ops and index in part.free and "apply" not in part.ops]


def _iter_logarithm_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Fix the logarithms in the summand, which vary slowly, at an endpoint."""
    index, body, lo, hi = aggregate.args
    logs = _find_varying_subterms(aggregate, "log")
    for end in (hi, lo) if logs and hi is not INFINITY else ():
        fixed = substitute(body, {part: substitute(part, {index: end}) for part in logs})
        if index in fixed.free:
            yield make_termwise_estimate(context, aggregate, fixed, is_upper, "Fixing the logarithm at its extreme, ")


def _iter_factorial_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Bound the factorial of the index from below, so that the sum starts at 0! or has no factorial."""
    index, body, lo, _ = aggregate.args
    factorial = make_term("factorial", index)
    if not is_upper or factorial not in _find_varying_subterms(aggregate, "factorial"):
        return
    if lo.free:
        body_context = make_body_context(context, aggregate)
        estimate = make_entry_estimate(body_context, "factorial_supermultiplicative", factorial, m=lo, n=index)

        def prove_term(inner: Context, term_goal: Term) -> Theorem | None:
            is_direct = inner is body_context and term_goal.op == "le"
            return prove_by_estimates(inner, term_goal, [[estimate]]) if is_direct else inner.prove(term_goal)

        shifted = substitute(body, {factorial: estimate.bound})
        yield make_termwise_estimate(context, aggregate, shifted, is_upper, str(estimate.explanation[0]), prove_term)
    if (larger := eliminate_factorial(context, aggregate)) is not None:
        yield make_termwise_estimate(context, aggregate, larger, is_upper, "As k! is at least (k/e)^k, ")


def _iter_single_term_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Bound a finite sum of binomial coefficients from below by its last or first term."""
    _, body, lo, hi = aggregate.args
    if is_upper or aggregate.op != "sum" or hi is INFINITY or "binomial" not in body.ops:
        return
    for end in (hi, lo):
        prove = partial(prove_member_bound, context, aggregate, end)
        bound = get_term_at(aggregate, end)
        yield Estimate(aggregate, bound, is_upper, ("Keeping one term, ",), prove, conditions=(lo <= hi,))


def _iter_extremum_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Replace a minimum or a maximum in the summand by one of its arguments."""
    for extremum in _find_varying_subterms(aggregate, "min", "max"):
        for arg in extremum.args:
            body = substitute(aggregate.args[1], {extremum: arg})
            yield make_termwise_estimate(context, aggregate, body, is_upper, "Term by term, ")
