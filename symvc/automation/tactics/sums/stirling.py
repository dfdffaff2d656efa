"""Stirling's formula, for the factorials in a goal and for those in the terms of a sum."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.tactics.sums.aggregates import (
    get_term_at,
    make_body_context,
    replace_limits,
    simplify_in_context,
)
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.estimates import (
    Estimate,
    is_upper_bound_needed,
    iter_tagged_estimates,
    prove_by_estimates,
)
from symvc.automation.tactics.sums.proof_steps import prove_side_condition
from symvc.kernel.terms import HALF, ONE, PI, ZERO, Term, add, exp, iter_subterms, make_term, replace_body, substitute
from symvc.kernel.theorem import Theorem


@tactic
def prove_by_stirling(context: Context, goal: Term) -> Theorem | None:
    """Prove a goal with logarithms of factorials, trying the coarsest form of Stirling's formula first."""
    subterms = iter_subterms(goal, under_binders=False)
    atoms = [part for part in subterms if part.op == "log" and part.args[0].op == "factorial"]
    sides = {atom: is_upper_bound_needed(context, goal, atom) for atom in atoms if atom.free}
    if not sides or None in sides.values():
        return None
    for atom in sides:
        prove_side_condition(context, 1 <= atom.args[0].args[0])
    candidates = [
        list(iter_tagged_estimates(context, "log factorial", atom, bool(side), n=atom.args[0].args[0]))
        for atom, side in sides.items()
    ]
    level_count = max(map(len, candidates))
    levels = ([estimates[min(level, len(estimates) - 1)] for estimates in candidates] for level in range(level_count))
    return prove_by_estimates(context, goal, levels)


def eliminate_factorial(context: Context, aggregate: Term) -> Term | None:
    """Return the summand with (k/e)^k substituted for k!, if that cancels a power k^k."""
    k, body = aggregate.args[:2]
    if not {make_term("factorial", k), k**k} <= set(iter_subterms(body)):
        return None
    return substitute(body, {make_term("factorial", k): exp(-k), k**k: ONE})


def iter_entropy_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    """Apply Stirling's formula to each interior term of a binomial row, if the summand cancels the resulting powers."""
    index, body, lo, hi = aggregate.args
    rows = [part for part in iter_subterms(body) if part.op == "binomial" and part.args == (hi, index)]
    if not (is_upper and aggregate.op == "sum" and rows and lo.op == "num" and lo.data in (0, 1)):
        return
    n, k, interior = hi, index, replace_limits(aggregate, ONE, context.normalize(hi - 1))
    formula = (n / (2 * PI * k * (n - k))) ** HALF * n**n / (k**k * (n - k) ** (n - k))
    smooth = make_body_context(context, interior).normalize(substitute(body, {rows[0]: formula}))
    if "exp" not in smooth.ops:
        ends = (n, ZERO) if lo is ZERO else (n,)
        end_terms = add(*(simplify_in_context(context, get_term_at(aggregate, end)) for end in ends))
        bound = end_terms + replace_body(interior, smooth)
        yield Estimate(aggregate, bound, is_upper, ("By Stirling's formula for each term, ",), conditions=(2 <= n,))
