"""The claims of a display as facts, for the steps after them. Whether they are established is settled later."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from symvc.documents.formulas.declarations import PROPERTIES
from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, PROBABILITY_OPS, iter_numeric_variables
from symvc.documents.prose.syntax import Mood
from symvc.elaboration.discourse.facts import DocumentStep, Fact
from symvc.elaboration.discourse.unfolding import Unfolder
from symvc.kernel.trees import REAL, iter_subterms
from symvc.syntax.surface import ZERO, Node, is_order_statement, make_and, make_node

ORDERS = (("lt", "le"), ("gt", "ge"), ("tex.prec", "tex.preceq"), ("tex.succ", "tex.succeq"))  # the strict one first
PARAMETER_PATTERN = re.compile(r"(?:epsilon|delta|lambda|s|t|u|r)'*")  # a tail bound is meant for each value of these


def build_claims(steps: Sequence[DocumentStep]) -> Iterator[Fact]:
    """Yield each link of a chain, and what each run of links says of its two ends."""
    for are_claims, group in groupby(steps, _is_usable_claim):
        run = tuple(group) if are_claims else ()
        yield from (_build_claim(step.readings[0], (step,)) for step in run)
        ops = {step.readings[0].op for step in run} - {"eq"}
        if len(run) > 1 and (orders := next((pair for pair in ORDERS if ops <= set(pair)), None)):
            op = next((op for op in orders if op in ops), "eq")
            yield _build_claim(make_node(op, run[0].readings[0].args[0], run[-1].readings[0].args[1]), run)


def _is_usable_claim(step: DocumentStep) -> bool:
    return bool(step.readings) and not step.reason and not is_order_statement(step.readings[0])


def _build_claim(reading: Node, steps: tuple[DocumentStep, ...]) -> Fact:
    """Return `reading` as a fact, for all values of its arguments and parameters that satisfy their hypotheses."""
    facts = dict.fromkeys(fact for step in steps for fact in step.context.facts)
    formula = Unfolder(facts)(reading)
    hypotheses = tuple(fact for fact in facts if not fact.steps)
    relations = [fact for fact in hypotheses if not fact.is_definition]
    constrained = {name for fact in relations for name in fact.formula.free}
    # A name that is described in words, or related to another, stands for one value.
    particular = (fact for fact in relations if len(fact.formula.free) > 1 or not fact.is_range)
    tied = {name for fact in particular if fact.kind not in ("member", "parameter") for name in fact.formula.free}
    probability_variables = {
        name for part in iter_subterms(formula) if part.op in PROBABILITY_OPS for name in part.free & formula.free
    }
    parameters = sorted(
        (v for v in probability_variables - tied if PARAMETER_PATTERN.fullmatch(v.name) and v.sort == REAL), key=repr
    )
    described = {
        name
        for fact in relations
        if fact.kind in ("minimiser", "tied", "chosen", *PROPERTIES)
        for name in fact.subjects
    }
    described |= {
        name for fact in relations if fact.kind == "unsorted" and fact.mood is Mood.LET for name in fact.subjects
    }
    arguments = {
        v
        for v in formula.free - set(iter_numeric_variables(formula)) - described
        if v.sort == REAL and v.name.islower()
    }
    generic = frozenset({*(name for name in arguments if name.name.isalpha()), *parameters})
    limits = (f.formula for f in relations if f.formula.op in ORDER_RELATIONS and f.formula.free & generic - f.generic)
    guard = make_and(*limits, *(ZERO < name for name in parameters if name not in constrained))
    return Fact(formula, steps[-1].offset, Mood.CONSEQUENCE, True, generic, guard, steps, hypotheses)
