"""Instantiate scalar lemmas at the subterms of a goal, as facts for the arithmetic tactics."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from symvc.automation.context import Context
from symvc.automation.uninterpreted import find_applications, get_function_symbol, has_function_symbol
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import FORMULAS, RELATIONS, Term, iter_subterms
from symvc.kernel.theorem import RuleError, Theorem
lazy from symvc.automation.matching import Substitution, match_exactly
lazy from symvc.automation.patterns import LemmaPattern, derive_instance, make_pattern

ARITHMETIC_OPS = frozenset({"num", "var", "add", "mul", "pi", "oo"})
MAX_INSTANCES, MAX_MATCHES = 4, 3
PREMISE_DEPTH = 4  # the depth budget for the premises of a lemma


def add_lemma_instances(context: Context, goal: Term) -> Context:
    """Return `context` with the lemma instances for `goal` as further facts."""

    def make_context() -> Context:
        with context.search.use_depth(PREMISE_DEPTH):
            instances = instantiate_lemmas(context, goal)
        return context.with_theorems(*instances) if instances else context

    return (
        context.get_or_compute(("lemma instances", goal), make_context)
        if context.search.index.scalar_lemmas
        else context
    )


def instantiate_lemmas(context: Context, goal: Term) -> list[Theorem]:
    """Return lemma instances that match subterms of `goal` or of the facts, or that assign variables by name."""
    goal_subterms = [part for part in iter_subterms(goal, under_binders=False) if part.args]
    all_subterms = [part for part in iter_subterms(goal, *context.facts, under_binders=False) if part.args]
    instances: list[Theorem] = []
    for pattern in map(make_pattern, context.search.index.find_scalar_lemmas(goal, *context.facts)):
        substitutions = islice(iter_substitutions(pattern, goal_subterms, all_subterms), 3 * MAX_INSTANCES)
        theorems = (derive_instance(context, pattern, substitution) for substitution in substitutions)
        with suppress(RuleError, SortError):
            instances += islice(filter(None, theorems), MAX_INSTANCES)
    return instances


def instantiate_rigid_lemmas(context: Context, goal: Term) -> list[Theorem]:
    """Return lemma instances for the applications in `goal` of functions that only the lemmas constrain."""
    index = context.search.index
    if not has_function_symbol(goal, index.rigid_symbols):
        return []
    applications = [
        application
        for application in find_applications(goal, under_binders=False)
        if get_function_symbol(application) in index.rigid_symbols
    ]
    instances = []
    for pattern in map(make_pattern, index.find_scalar_lemmas(goal)):
        for trigger, application in product(find_applications(pattern.claim, under_binders=False)[:1], applications):
            substitution = next(match_exactly(trigger, application), None)
            if substitution and not substitution.find_unassigned(pattern.theorem.conclusion):
                instances.append(derive_instance(context, pattern, substitution, quickly=True))
    return [theorem for theorem in instances if theorem and not context.prove_quickly(theorem.conclusion)]


def _list_triggers(claim: Term) -> list[Term]:
    """Return the relations of `claim`, their sides and its function applications, the largest first."""
    parts = list(iter_subterms(claim, under_binders=False))
    relations = [part for part in parts if part.op in RELATIONS]
    sides = [side for relation in relations for side in relation.args if side.args]
    applications = [part for part in parts if part.op not in ARITHMETIC_OPS | FORMULAS]
    triggers = filter(Substitution().find_unassigned, dict.fromkeys([*relations, *sides, *applications]))
    return sorted(triggers, key=lambda trigger: -trigger.size)


def iter_substitutions(
    pattern: LemmaPattern, goal_subterms: Sequence[Term], all_subterms: Sequence[Term]
) -> Iterator[Substitution]:
    """Yield distinct, complete substitutions for `pattern`, starting with those that match its largest subterms."""
    triggers, statement = _list_triggers(pattern.claim), pattern.theorem.conclusion
    by_name = Substitution().assign_by_name(statement, all_subterms)

    def iter_candidates() -> Iterator[Substitution]:
        if any(by_name.apply_to(trigger) in goal_subterms for trigger in triggers):
            yield by_name
        for targets in (goal_subterms, all_subterms):
            for trigger, target in product(triggers, reversed(targets)):
                if target.op == trigger.op:
                    for match in islice(match_exactly(trigger, target), MAX_MATCHES):
                        yield complete_substitution(match, [*triggers, *pattern.hypotheses], statement, all_subterms)
            yield by_name

    seen = []
    for substitution in iter_candidates():
        assignments = substitution.values, substitution.functions
        if not substitution.find_unassigned(statement) and assignments not in seen:
            seen.append(assignments)
            yield substitution


def complete_substitution(
    substitution: Substitution, patterns: Sequence[Term], statement: Term, targets: Sequence[Term]
) -> Substitution:
    """Assign the other metavariables of `statement`: by matching more of `patterns` to `targets`, or by name."""
    for pattern in patterns:
        is_partly_assigned = not pattern.free.isdisjoint({*substitution.values, *substitution.functions})
        if is_partly_assigned and substitution.find_unassigned(pattern):
            similar_targets = (target for target in targets if target.op == pattern.op)
            extensions = (match for target in similar_targets for match in match_exactly(pattern, target, substitution))
            substitution = next(extensions, substitution)
    return substitution.assign_by_name(statement, targets)
