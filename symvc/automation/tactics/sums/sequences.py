"""Tactics that reduce a claim about arbitrary sequences to a termwise comparison."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_zero_product, make_sign_relation
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.arithmetic.elimination import prove_by_subtraction
from symvc.automation.tactics.sums.aggregates import (
    find_aggregates,
    get_term_at,
    make_body_context,
    make_fresh_index,
    to_atom_combination,
)
from symvc.automation.tactics.sums.decorators import normal_form_tactic, run_attempts, tactic
from symvc.automation.tactics.sums.estimates import Estimate, iter_estimates, prove_by_estimates
from symvc.automation.tactics.sums.proof_steps import prove_by_adding, require_theorem
from symvc.automation.tactics.sums.reindexing import Reindexing
from symvc.automation.tactics.sums.termwise import prove_member_bound
from symvc.automation.uninterpreted import find_applications, get_function_symbol
from symvc.kernel.terms import ZERO, Term, add, iter_subterms, make_between, ne
from symvc.kernel.theorem import Theorem


@normal_form_tactic
def prove_by_member_bound(context: Context, goal: Term) -> Theorem | None:
    """Bound an entry in `goal` by a sum of nonnegative terms that includes it."""
    facts = []
    for aggregate in find_aggregates(goal, *(fact.conclusion for fact in context.iter_relations())):
        for position in dict.fromkeys(_iter_entry_positions(aggregate, goal)) if aggregate.op == "sum" else ():
            index = make_fresh_index(context, aggregate.args[0], goal, position)
            renamed = Reindexing(aggregate, index).get_result(context)
            if not context.prove_quickly(make_between(position, *aggregate.args[2:])):
                continue
            is_nonnegative = make_body_context(context, renamed).prove_quickly(0 <= renamed.args[1])
            if is_nonnegative and not context.prove_quickly(get_term_at(aggregate, position) <= aggregate):
                bound = prove_member_bound(context, renamed, context.normalize(position))
                facts.append(context.mark_side_condition(bound))
    if not facts:
        return None
    theorem = context.with_theorems(*facts).prove(goal)
    return context.annotate(theorem, t"A term is at most the sum: {facts[0].conclusion}.")


def _iter_entry_positions(aggregate: Term, goal: Term) -> Iterator[Term]:
    """Yield the index values at which `aggregate` contains an entry that occurs in `goal`."""
    index, body = aggregate.args[:2]
    for pattern, entry in product(find_applications(body), find_applications(goal, under_binders=False)):
        is_same_function = get_function_symbol(entry) == get_function_symbol(pattern)
        if index in pattern.args and is_same_function and len(entry.args) == len(pattern.args):
            yield entry.args[pattern.args.index(index)]


@normal_form_tactic
def prove_by_normalisation(context: Context, goal: Term) -> Theorem | None:
    """Rewrite the constant in `goal` as a sum, using a hypothesis such as "the weights add up to 1"."""

    def get_constant(formula: Term) -> Term:
        return context.normalize(to_atom_combination(formula.args[1], lambda part: part.op == "sum").remainder)

    facts = (f for f in context.iter_relations() if f.conclusion.op != "ne" and "sum" in f.conclusion.ops)
    candidates = [f for f in facts if get_constant(f.conclusion) is not ZERO]
    scalar_facts = (f for f in candidates if "sum" not in get_constant(f.conclusion).ops)
    usable_facts = [f for f in scalar_facts if context.prove_quickly(ne(0, get_constant(f.conclusion)))]
    if get_constant(goal) is ZERO or "sum" in get_constant(goal).ops:
        return None
    multipliers = [(fact, get_constant(goal) / get_constant(fact.conclusion)) for fact in usable_facts]

    def prove_with_both_facts() -> Theorem | None:
        scaled_facts = [derive_zero_product(fact, multiplier / 2) for fact, multiplier in multipliers]
        residual = context.normalize(goal.args[1] - add(*(fact.conclusion.args[1] for fact in scaled_facts)))
        remainder = require_theorem(context.prove(make_sign_relation(goal.op, residual)))
        theorem = prove_by_adding(context, goal, remainder, *scaled_facts)
        return context.annotate(theorem, t"By the hypotheses on the sums, it suffices that {remainder.conclusion}.")

    attempts: list[Attempt] = [
        partial(prove_by_subtraction, context, goal, fact, multiplier)
        for fact, multiplier in multipliers
        if goal.op != "eq" or fact.conclusion.op == "eq"
    ]
    if [fact.conclusion.op for fact in usable_facts] == ["eq", "eq"]:
        attempts.append(prove_with_both_facts)
    return run_attempts(context, goal, attempts)


@tactic
def prove_by_linearisation(context: Context, goal: Term) -> Theorem | None:
    """Bound the exponential or logarithm of a sum by its tangent line, so that the terms can be compared."""

    def iter_tangent_estimates(context: Context, goal: Term, atom: Term, is_upper: bool) -> Iterator[Estimate]:
        if is_upper == (atom.op == "log"):
            yield Estimate(atom, atom.args[0] + (-1 if is_upper else 1), is_upper, ("By its tangent line, ",))

    subterms = iter_subterms(goal, under_binders=False)
    atoms = [part for part in subterms if part.op in ("exp", "log") and "sum" in part.ops]
    return prove_by_estimates(context, goal, iter_estimates(context, goal, atoms, iter_tangent_estimates))
