"""Lemmas as patterns: their variables become metavariables, and their premises are proved at each use."""

from dataclasses import dataclass
from functools import lru_cache

from symvc.automation.context import Context
from symvc.automation.matching import Substitution, make_metavariable
from symvc.automation.search_state import LemmaInstance
from symvc.kernel.certificate import derive_citation
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.binding import apply_sort_instantiation, get_named_sorts, substitute_sorts
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.problem import Lemma
from symvc.kernel.terms import (
    RELATIONS,
    Sort,
    Term,
    get_conjuncts,
    get_sort_key,
    iter_subterms,
    make_and,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, apply_modus_ponens, derive_conjunction


@dataclass(frozen=True)
class LemmaPattern:
    name: str
    theorem: Theorem
    claim: Term  # in core form
    hypotheses: tuple[Term, ...]  # in core form
    displayed_claim: Term  # for the explanation


@lru_cache(maxsize=4096)
def make_pattern(lemma: Lemma) -> LemmaPattern:
    """Return `lemma` with a metavariable for each of its variables."""
    statement, theorem = lemma.statement, derive_citation(lemma)
    is_random = is_probabilistic(statement.claim, *statement.given)
    variables = (part for part in iter_subterms(theorem.conclusion) if part.op == "var")
    sorts = {sort: Sort(sort.kind, f"?{sort.of}") for variable in variables for sort in get_named_sorts(variable.sort)}
    if sorts:
        theorem = apply_sort_instantiation(theorem, sorts)
    metavariables = {variable: make_metavariable(variable) for variable in theorem.conclusion.free}
    claim, *hypotheses = (
        substitute(substitute_sorts(lower_term(formula), sorts), metavariables)
        for formula in (statement.claim, *statement.given)
    )
    displayed_claim = claim if is_random else substitute(statement.claim, metavariables)
    theorem = apply_instantiation(theorem, metavariables)
    return LemmaPattern(lemma.name, theorem, claim, tuple(hypotheses), displayed_claim)


def derive_instance(
    context: Context, pattern: LemmaPattern, substitution: Substitution, quickly: bool = False
) -> Theorem | None:
    """Return the conclusion of `pattern` under `substitution`, if its premises are proved in `context`."""
    instance = substitution.instantiate(pattern.theorem)
    integrality_goal = make_and(*sorted(instance.hypotheses, key=get_sort_key))
    if not (integrality := context.prove_quickly(integrality_goal)):
        context.search.record_unproved_premise(pattern.name, integrality_goal)
        return None
    instance = apply_cut(instance, integrality)
    if pattern.hypotheses and instance.conclusion.op == "implies":
        if not (premises := _prove_premises(context, pattern.name, instance.conclusion.args[0], quickly)):
            return None
        instance = apply_modus_ponens(instance, context.mark_side_condition(premises))
    context.search.lemma_instances[instance] = LemmaInstance(
        pattern.name, substitution.apply_to(pattern.displayed_claim)
    )
    return instance


def _prove_premises(context: Context, name: str, condition: Term, quickly: bool) -> Theorem | None:
    """Prove the conjuncts of `condition` in order. Each may simplify the next, so it becomes a fact."""
    theorems = []
    for premise in get_conjuncts(condition):
        theorem = context.prove_quickly(premise)
        if theorem is None and not quickly and (theorem := context.prove(premise)) and premise.op in RELATIONS:
            context = context.with_theorems(theorem)
        if theorem is None:
            context.search.record_unproved_premise(name, premise)
            return None
        theorems.append(theorem)
    return derive_conjunction(*theorems)
