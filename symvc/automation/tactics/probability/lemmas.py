"""Apply lemmas. Their premises are proved at each use."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symvc.automation import logic
from symvc.automation.context import Context
from symvc.automation.matching import Substitution, match_term
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.rewriting import derive_rewrites
from symvc.automation.search_state import LemmaInstance
from symvc.automation.tactics.probability.comparison import prove_linking_inequalities
from symvc.automation.tactics.probability.goal_forms import on_normal_form
from symvc.automation.tactics.probability.lemma_rules import (
    LemmaRule,
    compile_lemma,
    iter_completions,
    iter_rules,
)
from symvc.automation.tactics.probability.scalar_abstraction import prepare_fact, prove_from_facts
from symvc.automation.term_analysis import get_atoms, is_scalar
from symvc.kernel.certificate import derive_citation
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import RELATIONS, Term, get_conjuncts, negate_formula
from symvc.kernel.theorem import (
    TRUE_THEOREM,
    RuleError,
    Theorem,
    apply_case_split,
    apply_discharge,
    apply_weakening,
    derive_assumption,
)

MAX_SUBSTITUTIONS, MAX_MATCHES, MAX_COMPLETIONS = 24, 3, 4


def add_nonrelational_lemmas(context: Context, goal: Term) -> Context:
    """Return `context` extended with each lemma that is not an equation or inequality, such as an existential."""
    for lemma in context.search.index.find_probabilistic_lemmas(goal):
        if not compile_lemma(lemma, context.strategy) and (
            theorem := discharge_premises(context, derive_citation(lemma))
        ):
            context.search.lemma_instances[theorem] = LemmaInstance(lemma.name, theorem.conclusion)
            context = context.with_theorems(theorem)
    return context


def prove_by_lemmas(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` from lemma instances.

    Each instance is tried together with the best one for each earlier atom, since a step may need several.
    """
    if "lemmas" in context.search.disabled:
        return None
    accumulated: list[Theorem] = []
    conditional: list[tuple[Term, list[Theorem]]] = []
    targets = list(get_atoms(goal))
    for atom in targets:
        atom_facts: list[Theorem] = []
        for rule in iter_rules(context, atom):
            for facts in _iter_instances(context, rule, goal, atom):
                if facts[0].conclusion.op == "implies":
                    conditional.append((atom, facts))
                elif facts := _link_facts(context, goal, atom, facts):
                    if theorem := prove_from_facts(context, goal, [*accumulated, *facts]):
                        return theorem
                    atom_facts += facts
                    if len(get_atoms(goal)) > 1 and atom is not get_atoms(goal)[-1]:
                        break
        accumulated += atom_facts
        if atom in get_atoms(goal):  # the bound from one lemma may contain the trigger of another
            targets += dict.fromkeys(
                new for fact in atom_facts for new in get_atoms(fact.conclusion) if new not in targets
            )
    if len(accumulated) > 1 and (theorem := prove_from_facts(context, goal, accumulated)):
        return theorem
    for atom, facts in () if "cases" in context.search.disabled else conditional[:1]:
        if facts := _link_facts(context, goal, atom, facts):
            return _prove_by_premise_cases(context, goal, accumulated, facts)
    return None


def prove_from_rewrites(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by arithmetic from lemmas that match its subterms as written."""
    facts = derive_rewrites(context, goal)
    return on_normal_form(partial(prove_from_facts, extra=facts))(context, goal) if facts else None


def prove_after_rewriting(context: Context, goal: Term) -> Theorem | None:
    """Like `prove_from_rewrites`, but with all the other tactics."""
    facts = derive_rewrites(context, goal)
    with context.search.disable_tactics("rewriting"):
        return context.with_theorems(*facts).prove(goal) if facts else None


def prove_defined_by_lemmas(context: Context, goal: Term) -> Theorem | None:
    """Prove a conjunction whose last part is a relation, where only a lemma shows that its terms are defined."""
    if not derive_rewrites(context, goal.args[-1]):
        return None
    return logic.prove_by_decomposition(context, goal, logic.prove_fully)


def _link_facts(context: Context, goal: Term, atom: Term, facts: list[Theorem]) -> list[Theorem]:
    """Return `facts` with the inequalities that link them to `atom`, or an empty list if they are unrelated to it."""
    if any(atom in get_atoms(fact.conclusion) for fact in facts):
        return facts
    links = prove_linking_inequalities(context, goal, [atom], facts) if atom in get_atoms(goal) else []
    return [*facts, *links] if links else []


def _prove_by_premise_cases(context: Context, goal: Term, known: list[Theorem], facts: list[Theorem]) -> Theorem | None:
    """Split on an unproved premise of a lemma. Where it is false, `goal` may hold for a simpler reason."""
    premise = facts[0].conclusion.args[0]
    inner = context.with_assumptions(premise)
    if_true = prove_from_facts(
        inner, goal, [*known, *filter(None, (discharge_premises(inner, fact) for fact in facts))]
    )
    if_false = if_true and _prove_without_cases(context.with_assumptions(negate_formula(premise)), goal, known)
    return if_true and if_false and apply_case_split(premise, if_true, if_false)


def _prove_without_cases(context: Context, goal: Term, known: list[Theorem]) -> Theorem | None:
    with context.search.disable_tactics("cases"):
        return prove_by_lemmas(context, goal) or prove_from_facts(context, goal, [TRUE_THEOREM, *known])


def _iter_instances(context: Context, rule: LemmaRule, goal: Term, atom: Term) -> Iterator[list[Theorem]]:
    seen = set()
    for trigger in rule.triggers if rule.theorem not in context.search.disabled else ():
        with suppress(RuleError, SortError):
            substitutions = islice(
                match_term(trigger, atom, Substitution()) if trigger.op == atom.op else (), MAX_SUBSTITUTIONS
            )
            for match in sorted(substitutions, key=lambda substitution: substitution.cost)[:MAX_MATCHES]:
                for substitution in islice(
                    iter_completions(context, rule, match, trigger, goal, atom), MAX_COMPLETIONS
                ):
                    theorem = substitution.instantiate(rule.theorem)
                    if theorem.conclusion not in seen:
                        seen.add(theorem.conclusion)
                        if facts := _derive_consequences(context, rule, theorem):
                            yield facts


def _derive_consequences(context: Context, rule: LemmaRule, instance: Theorem) -> list[Theorem]:
    """Return the relations that `instance` concludes, after proving its premises.

    One unprovable scalar premise is retained as a condition, to allow a case split.
    """
    theorem = instance
    unresolved: list[Term] = []
    with context.search.disable_tactics(rule.theorem):
        while theorem.conclusion.op == "implies":
            for premise in sorted(get_conjuncts(theorem.conclusion.args[0]), key=lambda part: not is_scalar(part)):
                if not context.prove(premise):
                    if rule.name:
                        context.search.record_unproved_premise(rule.name, premise)
                    if unresolved or not is_scalar(premise) or context.prove_quickly(negate_formula(premise)):
                        return []
                    unresolved, context = [premise], context.with_assumptions(premise)
            if (detached := discharge_premises(context, theorem, *map(derive_assumption, unresolved))) is None:
                return []
            theorem = detached
    if rule.name:
        context.search.lemma_instances[theorem] = LemmaInstance(rule.name, theorem.conclusion)
    parts = [apply_weakening(theorem, part) for part in get_conjuncts(theorem.conclusion)]
    for part in (fact for fact in parts if fact.conclusion.op in ("integrable", "bounded")):
        if not context.prove(part.conclusion):  # otherwise the proof would depend on a lemma that it may not need
            context.cache_theorem(part)
    facts = [
        fact
        for part in parts
        if part.conclusion.op in RELATIONS and not is_scalar(part.conclusion) and (fact := prepare_fact(context, part))
    ]
    return [apply_discharge(unresolved[0], fact) for fact in facts] if unresolved else facts
