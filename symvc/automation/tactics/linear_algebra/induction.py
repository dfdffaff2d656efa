"""Induction on the index of a sequence of vectors or matrices that a recurrence defines."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.tactics.linear_algebra.entries import get_sum_values, try_entry
from symvc.automation.tactics.linear_algebra.subterms import list_free_subterms
from symvc.automation.tactics.linear_algebra.universals import relates_consecutive_terms
from symvc.kernel.axioms import derive_induction
from symvc.kernel.terms import (
    INTEGER,
    Term,
    add,
    get_free_variables,
    make_and,
    make_implies,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_specialisation,
    derive_conjunction,
)

INDUCTION = "induction"


def prove_by_induction(context: Context, goal: Term) -> Theorem | None:
    if INDUCTION in context.search.disabled:
        return None
    with context.search.disable_tactics(INDUCTION):
        attempts = (
            _induct(context, goal, variable, base) for variable, base in dict.fromkeys(_iter_bases(context, goal))
        )
        return next(filter(None, attempts), None)


def _iter_bases(context: Context, goal: Term) -> Iterator[tuple[Term, Term]]:
    """Yield each integer in an index of a recursive sequence, with its value at which the sequence starts."""
    recurrences = [fact for fact in context.facts if fact.op == "forall" and relates_consecutive_terms(fact)]
    known = [term for term in list_free_subterms(goal, *context.facts) if term.op == "matrix_apply"]
    for term in (term for term in list_free_subterms(goal) if term.op == "matrix_apply"):
        sequence, index = term.args[:2]
        variables = get_free_variables(index)
        if len(variables) == 1 and variables[0].sort == INTEGER and any(sequence in fact.free for fact in recurrences):
            offset = add(*(part for part in index.args if part is not variables[0])) if index.op == "add" else add()
            starts = [other.args[1] for other in known if other.args[0] is sequence and other.args[1].op == "num"]
            if starts and offset.op == "num":
                yield variables[0], min(starts, key=lambda start: start.data) - offset


def _induct(context: Context, goal: Term, variable: Term, base: Term) -> Theorem | None:
    """Prove `goal` for each value from `base` to `variable`, so that the hypotheses may mention `variable`."""
    if not context.prove_quickly(base <= variable):
        return None
    n = context.make_fresh_variable(make_variable("n", INTEGER), goal)
    rule = derive_induction(make_implies(n <= variable, substitute(goal, {variable: n})), n, base)
    base_case, step = rule.conclusion.args[0].args[-2:]
    if not (base_theorem := context.prove(base_case)):
        return None
    hypothesis, (bound, successor) = step.args[1].args[0], step.args[1].args[1].args
    inner = context.enter_binder(n, make_and(hypothesis, bound))
    if not (previous := discharge_premises(inner, inner.facts[hypothesis.args[1]])):
        return None
    step_theorem = inner.with_theorems(previous, *_iter_last_terms(inner, successor, n)).prove(successor)
    if not step_theorem:
        return None
    universal = apply_generalisation(n, apply_discharge(hypothesis, apply_discharge(bound, step_theorem)))
    instance = apply_specialisation(apply_modus_ponens(rule, derive_conjunction(base_theorem, universal)), variable)
    guarded = discharge_premises(context, instance)
    return guarded and discharge_premises(context, guarded)


def _iter_last_terms(context: Context, formula: Term, n: Term) -> Iterator[Theorem]:
    """Yield the equations that split the last term off each sum of matrices up to `n`."""
    for term in list_free_subterms(formula):
        if term.op == "matrix_sum" and n in term.args[3].free:
            yield from filter(None, [try_entry(context, "matrix_sum_successor", get_sum_values(term))])
