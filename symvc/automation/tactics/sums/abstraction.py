"""Abstract sums, products and sequence entries to variables, so that the tactics for real variables apply."""

from collections.abc import Iterator
from itertools import count

from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.kernel.terms import Term, eq, make_variable
from symvc.kernel.theorem import Theorem

OPAQUE_OPS = AGGREGATE_OPS | {"apply"}


def iter_opaque_subterms(term: Term) -> Iterator[Term]:
    if term.op in OPAQUE_OPS:
        yield term
    elif not term.ops.isdisjoint(OPAQUE_OPS):
        for arg in term.args:
            yield from iter_opaque_subterms(arg)


def prove_by_abstracting_sums(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with a variable for each opaque subterm. It is in normal form, so equal sums are the same term."""
    key = "abstraction", goal
    abstract_context, abstraction, facts = context.get_or_compute(key, lambda: _abstract_context(context, goal))
    theorem = abstract_context.prove(abstraction.abstract_term(goal))
    if theorem is None:
        return None
    definitions = [eq(abstraction.variables[part], part) for part in dict.fromkeys(iter_opaque_subterms(goal))]
    names = [fragment for definition in definitions for fragment in (definition, ", ")][:-1]
    return context.annotate(abstraction.concretize_theorem(theorem, *facts), "Write ", *names, ".")


def _abstract_context(context: Context, goal: Term) -> tuple[Context, Abstraction, list[Theorem]]:
    def make_readable_variable(part: Term, _count: int) -> Term:
        prefix = {"sum": "S", "product": "P"}.get(part.op) or part.args[0].name
        names = (make_variable(f"{prefix}_{n}" if part.op in AGGREGATE_OPS else prefix + "'" * n) for n in count(1))
        used_variables = abstraction.variables.values()
        return next(name for name in names if context.make_fresh_variable(name, goal, *used_variables) is name)

    abstraction = Abstraction(lambda part: part.op in OPAQUE_OPS, make_readable_variable)
    excluded_ops = OPAQUE_OPS | {"forall", "converges"}
    scalar_facts = [fact for formula, fact in context.facts.items() if formula.ops.isdisjoint(excluded_ops)]
    facts = [fact for fact in context.iter_relations() if not fact.conclusion.ops.isdisjoint(OPAQUE_OPS)]
    for formula in (goal, *(fact.conclusion for fact in facts)):
        abstraction.abstract_term(formula)
    for part in abstraction.variables:
        if sign := context.prove_quickly(0 < part) or context.prove_quickly(0 <= part):
            facts.append(context.mark_side_condition(sign))
    abstract_context = context.make_root([*scalar_facts, *map(abstraction.assume_fact, facts)])
    abstract_context.used_variables |= context.used_variables | set(abstraction.variables.values())
    return abstract_context, abstraction, facts
