"""Solving methods that replace a relation by a simpler sufficient condition, or that prepare for such a replacement."""

from functools import cache

from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.symbolic import lemmas
from symvc.bounds.symbolic.assumptions import DEFAULT_EFFORT, prove_or_fail, require_proof
from symvc.bounds.symbolic.collection import clear_denominators, collect_terms
from symvc.bounds.symbolic.lemmas import LESS_OPS, A, B, C, N
from symvc.bounds.symbolic.monomials import get_exponents, sum_monomials
from symvc.bounds.symbolic.oriented_relation import OrientedRelation
from symvc.bounds.symbolic.transformations import Transformation
from symvc.kernel.binomial_sums import match_binomial_sum
from symvc.kernel.budget import suspend_effort_count
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Term,
    add,
    exp,
    iter_subterms,
    make_and,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation
from symvc.printing.simplification import get_summands, is_syntactically_negative, simplify_term

D = make_variable("#d", INTEGER)


def relax_by_equal_split(relation: OrientedRelation) -> Transformation | None:
    """Bound a sum of k terms by requiring each term to be at most 1/k of the limit."""
    if relation.sense == "eq":
        return None
    relation = relation if relation.sense in LESS_OPS else relation.swap_sides()
    parts = get_summands(simplify_term(relation.left - relation.right))
    if sum(not is_syntactically_negative(part) for part in parts) < 2:
        terms, constant = collect_terms(relation)
        summands = [simplify_term(coefficient * part) for part, coefficient in terms.items()]
        parts = (*summands, *get_summands(simplify_term(-constant)))
    positive = [part for part in parts if part is not ZERO and not is_syntactically_negative(part)]
    for bounded_terms in ([part for part in positive if relation.x in part.free], positive):
        limit = simplify_term(-add(*(part for part in parts if part not in bounded_terms)))
        is_plausible = limit is not ZERO and limit.op != "add" and not is_syntactically_negative(limit)
        if len(bounded_terms) > 1 and (is_plausible or relation.assumptions.is_provable(0 < limit)):
            lemma = lemmas.get_equal_split_lemma(relation.sense, len(bounded_terms))
            transformation = relation.apply_lemma(lemma, {A: bounded_terms[0], B: add(*bounded_terms[1:]), C: limit})
            return transformation.with_justification("give each term an equal share")
    return None


def clear_denominators_if_rootless(relation: OrientedRelation) -> Transformation | None:
    """Clear denominators if no term has a root. The tangent bound, tighter than an equal split, may then apply."""
    is_rootless = all(e.q == 1 for part in collect_terms(relation)[0] for e in get_exponents(part).values())
    return clear_denominators(relation) if is_rootless else None


def exponentiate_log_of_sum(relation: OrientedRelation) -> Transformation | None:
    """Isolate and exponentiate the logarithm of a sum. It is reversible, but only useful before an equal split."""
    terms, constant = collect_terms(relation)
    part = next((part for part in terms if part.op == "log" and part.args[0].op == "add"), None)
    if part is None:
        return None
    other_terms = sum_monomials({other: coefficient for other, coefficient in terms.items() if other is not part})
    isolated = relation.with_sides(terms[part] * part, constant - other_terms)
    step, reduced = isolated.divide_sides(terms[part], part)
    return relation.rearrange_to(isolated).compose(step).compose(reduced.apply_exp()[0])


def relax_by_sauer(relation: OrientedRelation) -> Transformation | None:
    """Replace a partial sum of binomials by its upper bound (e*n/d)**d."""
    binomial_sums = [
        (part, parameters)
        for part in iter_subterms(relation.formula)
        if (parameters := match_binomial_sum(part)) and relation.x in parameters[0].free
    ]
    if not binomial_sums or relation.sense == "eq":
        return None
    summation, (n, d) = binomial_sums[0]
    bound, assumptions = simplify_term((exp(ONE) * n / d) ** d), relation.assumptions
    assumptions.ensure(1 <= d)
    relaxed = make_and(d <= n, substitute(relation.formula, {summation: bound}))
    context = assumptions.context.with_assumptions(relaxed)
    fact = apply_instantiation(_get_sauer_lemma(summation.args[0]), {N: n, D: d})
    conditions = [prove_or_fail(context, hypothesis) for hypothesis in fact.hypotheses]
    instance = require_proof(context.restate(apply_cut(fact, *conditions), summation <= bound))
    proof = prove_or_fail(context.with_theorems(instance), relation.formula)
    return Transformation(relation.formula, relaxed, None, proof).with_justification("bound the sum of binomials")


@cache
def _get_sauer_lemma(index: Term) -> Theorem:
    summation = make_term("sum", index, make_term("binomial", N, index), ZERO, D)
    with suspend_effort_count():
        return prove_or_fail(create_context(1 <= D, D <= N), summation <= (exp(ONE) * N / D) ** D, 10 * DEFAULT_EFFORT)
