"""Gram abstraction: prove an inequality between inner products and norms, which are sums over one range.

Each sum is expanded by bilinearity. Z3 then treats the sums as unknowns that satisfy Cauchy-Schwarz.
"""

from collections.abc import Iterator
from itertools import combinations

from symvc.automation.context import Context
from symvc.automation.tactics.sums.aggregates import find_aggregates, get_term_at, make_fresh_index
from symvc.automation.tactics.sums.decorators import normal_form_tactic
from symvc.automation.tactics.sums.means import SumFamily
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.terms import INFINITY, TWO, Term
from symvc.kernel.theorem import Theorem

MAX_VECTORS = 6
RLIMIT = 15_000  # Z3's resource limit for one query


def is_squared_norm(term: Term) -> bool:
    """Return whether `term` is a finite sum of the squares of an expression in sequences."""
    if term.op != "sum" or term.args[3] is INFINITY:
        return False
    body = term.args[1]
    return body.op == "pow" and body.args[1] is TWO and "apply" in body.ops


@normal_form_tactic
def prove_by_gram_abstraction(context: Context, goal: Term) -> Theorem | None:
    facts = [fact for formula, fact in context.facts.items() if formula.ops.isdisjoint({"forall", "converges"})]
    formulas = [goal, *(fact.conclusion for fact in facts)]
    written_sums = find_aggregates(*formulas)
    entries = find_aggregates(*map(context.normalize, written_sums))
    norms = [aggregate for aggregate in (*written_sums, *entries) if is_squared_norm(aggregate)]
    if not norms:
        return None
    index = make_fresh_index(context, norms[0].args[0], *formulas)
    family = SumFamily(context, norms[0], index, entries)
    squares = dict.fromkeys(get_term_at(norm, index) for norm in norms if norm.args[2:] == family.limits)
    facts += filter(None, (context.prove_quickly(0 <= norm) for norm in norms))
    facts += _iter_expansions(context, written_sums)
    if theorem := derive_by_arithmetic(facts, goal, RLIMIT):
        return context.annotate(theorem, "Expand the sums. A sum of squares is nonnegative.")
    for f, g in combinations(list(squares)[:MAX_VECTORS], 2):
        product = f.args[0] * g.args[0]
        if family.has_sum_of(product):
            bound = family.apply_entry("cauchy_schwarz_sum", f=f, g=g, h=product)
            premises = [*facts, bound, *_iter_expansions(context, find_aggregates(bound.conclusion))]
            if theorem := derive_by_arithmetic(premises, goal, RLIMIT):
                return context.annotate(theorem, t"By Cauchy-Schwarz, {bound.conclusion}.")
    return None


def _iter_expansions(context: Context, aggregates: list[Term]) -> Iterator[Theorem]:
    return (context.mark_side_condition(context.simplifier.derive_normal_form(aggregate)) for aggregate in aggregates)
