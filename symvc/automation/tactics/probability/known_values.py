"""Prove that the keys of a conditional expectation determine a random variable, and find the variables that they do."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from symvc.automation.congruence import get_binder_condition, lift_relation
from symvc.automation.context import Context
from symvc.automation.proof_steps import (
    apply_equation,
    derive_rule_equation,
    discharge_premises,
    prove_alpha_equivalent,
)
from symvc.automation.sum_rules import derive_split
from symvc.automation.tactics.probability.universals import list_random_facts, list_universals
from symvc.automation.term_analysis import collect_values, has_subterm, list_outer_subterms
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.probability.conditioning import (
    derive_determined_composition,
    derive_determined_transitivity,
    derive_key_determined,
    derive_known_values,
    make_refinement,
)
from symvc.kernel.terms import BINDERS, INTEGER, ZERO, Term, eq, make_term, replace_body, substitute
from symvc.kernel.theorem import RuleError, Theorem, apply_rewrite


def prove_determined(context: Context, goal: Term) -> Theorem | None:
    labels, *keys = goal.args
    indices = collect_values(INTEGER, labels)
    for key in keys:
        for index in indices if key.op == "history" else [ZERO]:
            rule = derive_key_determined(keys, key, index)
            formula = rule.conclusion.args[1] if rule.conclusion.op == "implies" else rule.conclusion
            if canonicalize_term(formula) is canonicalize_term(goal) and (known := discharge_premises(context, rule)):
                return apply_renaming(known, goal)
    for fact in _iter_determined_facts(context, indices):
        is_same_variable = canonicalize_term(fact.conclusion.args[0]) is canonicalize_term(labels)
        if is_same_variable and canonicalize_term(fact.conclusion) not in context.search.disabled:
            with context.search.disable_tactics(canonicalize_term(fact.conclusion)):
                known = discharge_premises(context, derive_determined_transitivity(fact.conclusion, keys), fact)
            if known:
                return apply_renaming(known, goal)
    if labels.args[1].op == "apply" and labels.args[0] in labels.args[1].args:
        return None
    with suppress(RuleError):
        return discharge_premises(context, derive_determined_composition(goal))
    return None


def _iter_determined_facts(context: Context, indices: list[Term]) -> Iterator[Theorem]:
    facts = list_random_facts(context)
    for universal in list_universals(context):
        if "determined" in universal.body.ops and all(variable.sort == INTEGER for variable in universal.variables):
            for values in product(indices, repeat=len(universal.variables)):
                facts += universal.instantiate_body(context, values)
    return (fact for fact in facts if fact.conclusion.op == "determined")


def simplify_conditional_mean(context: Context, mean: Term) -> Theorem | None:
    """Equate the conditional expectation `mean` with one that is a step closer to normal form, if there is one."""
    variable, body, law = mean.args
    for time in (key.args[3] for key in law.args[2:] if key.op == "history"):
        if not has_subterm(context.normalize(time), time):
            return _rewrite_term(mean, context.simplifier.derive_normal_form(time))
    marker = context.make_fresh_variable(variable, mean, variable)
    for summation in (part for part in list_outer_subterms(body) if part.op == "sum" and part.args[3].sort == INTEGER):
        if split := _split_unknown_summand(context, summation, mean, marker):
            return lift_relation(context, mean, _rewrite_term(body, split))
    template = _mark_known_values(context, body, mean, marker)
    if marker not in template.free:
        return None
    return derive_rule_equation(context, derive_known_values(replace_body(mean, template), marker))


def _rewrite_term(term: Term, equation: Theorem) -> Theorem:
    return apply_rewrite(prove_alpha_equivalent(term, term), equation, eq(term, apply_equation(term, equation)))


def _split_unknown_summand(context: Context, summation: Term, mean: Term, marker: Term) -> Theorem | None:
    """Separate the last term of `summation`, if it is the only one that the keys of `mean` do not determine."""
    index, body, first, last = summation.args
    prefix = make_term("sum", index, body, first, last - 1)
    if (
        context.normalize(last - first) is ZERO
        or mean.args[0] not in _mark_known_values(context, summation, mean, marker).free
    ):
        return None
    if mean.args[0] in _mark_known_values(context, prefix, mean, marker).free:
        return None
    split = discharge_premises(context, derive_split(summation, last - 1))
    return context.restate(split, eq(summation, prefix + substitute(body, {index: last})))


def _mark_known_values(context: Context, term: Term, mean: Term, marker: Term) -> Term:
    """Return `term` with `marker` for the variable of `mean`, wherever the keys of `mean` determine the value."""
    variable, keys = mean.args[0], mean.args[2].args[2:]
    if variable not in term.free or not term.args:
        return term
    if term.op == "posterior":
        is_known = term.args[1] is variable and context.prove(make_refinement(keys, term.args[2:]))
        return make_term("posterior", term.args[0], marker, *term.args[2:]) if is_known else term
    if term.op == "apply" and variable in term.args:
        is_known = context.prove(make_term("determined", make_term("labels", variable, term), *keys))
        return substitute(term, {variable: marker}) if is_known else term
    contexts = [context] * len(term.args)
    if term.op in BINDERS:
        term = context.rename_bound_variable(term, mean, variable, marker)
        contexts[1] = context.with_assumptions(get_binder_condition(term))
    args = (_mark_known_values(inner, arg, mean, marker) for inner, arg in zip(contexts, term.args, strict=True))
    return make_term(term.op, *args, data=term.data)
