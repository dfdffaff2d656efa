"""Select the instances of universal hypotheses, and the witnesses of suprema, that are relevant to a goal."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from symvc.automation.congruence import get_body
from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.tactics.probability.universals import list_random_facts, list_universals
from symvc.automation.term_analysis import collect_values
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.suprema import derive_supremum_upper_bound, make_bounded
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    REAL,
    RELATIONS,
    ZERO,
    Sort,
    Term,
    get_conjuncts,
    get_relation_difference,
    is_number,
    iter_subterms,
    make_term,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_discharge, derive_assumption, is_integer_valued

MAX_INSTANCES = 12


def find_candidates(context: Context, sort: object, *terms: Term) -> list[Term]:
    formulas = (fact.conclusion for fact in reversed(list_random_facts(context)))
    return collect_values(sort, *terms, *formulas)


def iter_relevant_instances(context: Context, *terms: Term) -> Iterator[Theorem]:
    for universal in list_universals(context):
        if not universal.triggers and not universal.has_real_variable:
            choices = [find_candidates(context, variable.sort, *terms) for variable in universal.variables]
            for values in islice(product(*choices), MAX_INSTANCES):
                instantiate = partial(universal.instantiate_body, context, values)
                yield from context.inherit_or_compute((universal, values), instantiate)


def find_witnesses(context: Context, sup: Term, *terms: Term) -> list[Term]:
    """Return values to try for the variable of `sup`. For a number these include its endpoints and interior points."""
    variable, condition = sup.args[0], sup.args[1].args[0]
    if isinstance(variable.sort, Sort):
        return find_candidates(context, variable.sort, sup, *terms)
    options = condition.args if condition.op == "or" else (condition,)
    guards = [guard for option in options for guard in get_conjuncts(option) if guard.op in RELATIONS]
    endpoints = [endpoint for guard in guards for endpoint in guess_solutions(get_relation_difference(guard), variable)]
    points = [*collect_values(INTEGER, *terms), *_list_arguments(sup, *terms)]
    points += [*find_stationary_points(context, get_body(sup), variable), *endpoints]
    if len(endpoints) == 2:
        points.append((endpoints[0] + endpoints[1]) / 2)
    else:
        points += [endpoint + step for endpoint in endpoints for step in (1, -1)] or [ZERO, ONE]
    unique_points = dict.fromkeys(map(context.normalize, points))
    return [point for point in unique_points if variable.sort == REAL or is_integer_valued(point)]


def _list_arguments(sup: Term, *terms: Term) -> list[Term]:
    """Return the numbers to which `terms` apply a function that the body of `sup` applies to its variable."""
    functions = {part.args[0] for part in iter_subterms(sup) if part.op == "apply" and sup.args[0] in part.args}
    calls = (part for part in iter_subterms(*terms, under_binders=False) if part.op == "apply")
    return [argument for call in calls if call.args[0] in functions for argument in filter(is_number, call.args[1:])]


def find_stationary_points(context: Context, term: Term, variable: Term) -> tuple[Term, ...]:
    try:
        slope = context.simplifier.derive_factorization(differentiate_term(term, variable))[0].conclusion.args[1]
    except RuleError:
        return ()
    return guess_solutions(slope, variable)


def find_exceeding_points(context: Context, sup: Term) -> list[Term]:
    """Return points just past the one where the body would equal `sup`, to bound a supremum that is not attained."""
    variable, body = sup.args[0], sup.args[1].args[1]
    if isinstance(variable.sort, Sort) or not (solutions := guess_solutions(body, variable, sup)):
        return []
    point = solutions[0]
    if variable.sort == INTEGER:
        return [make_term("floor", point) + step for step in (1, -1)]
    return [point + 1, point - 1, *((point + witness) / 2 for witness in find_witnesses(context, sup))]


def prove_value_below_supremum(context: Context, sup: Term, witness: Term) -> Theorem | None:
    """Prove that the body at `witness` is at most `sup`, provided that `witness` satisfies the condition of `sup`."""
    fresh_sup = context.rename_bound_variable(sup, witness)
    condition = substitute(fresh_sup.args[1].args[0], {fresh_sup.args[0]: witness})
    existence, condition_proof = context.prove(make_bounded(fresh_sup)), context.prove_quickly(condition)
    if existence is None:
        return None
    assumptions = map(derive_assumption, () if condition_proof else get_conjuncts(condition))
    theorem = discharge_premises(context, derive_supremum_upper_bound(fresh_sup, witness), existence, *assumptions)
    theorem = theorem and apply_renaming(theorem, theorem.conclusion.args[0] <= sup)
    return theorem and (theorem if condition_proof else apply_discharge(condition, theorem))
