"""Relate the averages in a goal to similar averages in the goal or in the facts."""

from collections.abc import Iterator, Sequence
from itertools import islice

from symvc.automation.context import Context
from symvc.automation.tactics.probability.scalar_abstraction import collect_relevant_facts, prove_from_facts
from symvc.automation.term_analysis import AVERAGE_OPERATORS, estimate_polarity, get_atoms, is_linear, orient_relation
from symvc.kernel.probability.language import unpack_expectations
from symvc.kernel.terms import Term, add, get_relation_difference
from symvc.kernel.theorem import Theorem


def prove_linking_inequalities(
    context: Context, goal: Term, targets: Sequence[Term], facts: Sequence[Theorem]
) -> list[Theorem]:
    """Prove inequalities between `targets` and similar atoms in `facts`, such as probabilities of related events."""
    theorems: list[Theorem] = []
    formulas = [fact.conclusion.args[-1] if fact.conclusion.op == "implies" else fact.conclusion for fact in facts]
    for atom in targets:
        if atom.op not in AVERAGE_OPERATORS or any(atom in get_atoms(formula) for formula in formulas):
            continue
        links = (link for formula in formulas for link in _iter_link_candidates(goal, atom, formula))
        with context.search.disable_tactics("lemmas", "compare"):
            theorems += islice(filter(None, map(context.prove, links)), 2 if estimate_polarity(goal, atom) == 0 else 1)
    return theorems


def _iter_link_candidates(goal: Term, atom: Term, formula: Term, sign: int = 1) -> Iterator[Term]:
    polarity = estimate_polarity(goal, atom)
    for other in get_atoms(formula):
        operators = {unpack_expectations(candidate)[1].op for candidate in (atom, other)}
        if other.op != atom.op or other is atom or (len(operators) > 1 and sign > 0):
            continue
        for direction in [polarity] if polarity else [1, -1]:
            if sign * estimate_polarity(formula, other) != -direction:
                yield orient_relation("le", other, atom, direction)
            elif operators == {"indicator"} and sign > 0:
                yield orient_relation("le", 1 - other, atom, direction)


def prove_by_comparison(context: Context, goal: Term) -> Theorem | None:
    """Compare the goal's averages with each other and with those in the hypotheses, or subtract the hypotheses."""
    if "compare" in context.search.disabled:
        return None
    relevant_facts = collect_relevant_facts(context, goal, ())
    facts = [fact for fact in relevant_facts if any(atom.op == "expect" for atom in get_atoms(fact.conclusion))]
    links = prove_linking_inequalities(context, goal, get_atoms(goal), facts)
    with context.search.disable_tactics("compare"):
        for atom in get_atoms(goal):
            if atom.op in AVERAGE_OPERATORS and not is_linear(goal, atom) and estimate_polarity(goal, atom) <= 0:
                links += filter(None, map(context.prove, islice(_iter_link_candidates(goal, atom, goal, -1), 2)))
        if links and (theorem := prove_from_facts(context, goal, links)):
            return theorem
        inequalities = [fact for fact in facts if fact.conclusion.op == "le" and "sup" not in fact.conclusion.ops]
        if inequalities and goal.op == "le":
            negated_differences = (-get_relation_difference(fact.conclusion) for fact in inequalities)
            remainder = context.prove(0 <= add(goal.args[1], *negated_differences))
            return remainder and prove_from_facts(context, goal, [remainder])
    return None
