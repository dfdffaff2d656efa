"""The facts of a context by kind, and the instances of universally quantified facts at a function application."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from symvc.automation.context import Context
from symvc.automation.expectation_rules import (
    derive_expectation_monotonicity,
)
from symvc.automation.order_rules import A, apply_schema
from symvc.automation.proof_steps import discharge_premises, split_conjunction
from symvc.automation.refutation.point_sampler import split_quantifiers
from symvc.automation.term_analysis import AVERAGE_OPERATORS, is_scalar, list_outer_subterms
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.suprema import derive_binary_growth_bound, derive_growth_bound
from symvc.kernel.terms import INTEGER, REAL, Term, get_conjuncts, is_number, substitute
from symvc.kernel.theorem import Theorem, apply_modus_ponens, apply_specialisation, is_integer_valued
from symvc.library.schemas import instantiate_entry


@dataclass(frozen=True)
class UniversalHypothesis:
    theorem: Theorem
    variables: tuple[Term, ...]
    body: Term  # under the quantifiers and their guards
    triggers: tuple[Term, ...]  # the applications that bind every variable, if the body contains no average

    @staticmethod
    def from_theorem(theorem: Theorem) -> UniversalHypothesis:
        variables, body = split_quantifiers(theorem.conclusion)
        parts = list_outer_subterms(body) if body.ops.isdisjoint(AVERAGE_OPERATORS) else ()
        triggers = (part for part in parts if part.op == "apply" and set(variables) <= set(part.args))
        return UniversalHypothesis(theorem, tuple(variables), body, tuple(dict.fromkeys(triggers)))

    @property
    def has_real_variable(self) -> bool:
        return any(variable.sort == REAL for variable in self.variables)

    def match_application(self, application: Term) -> Iterator[list[Term]]:
        for pattern in self.triggers:
            if len(pattern.args) == len(application.args):
                values = [application.args[pattern.args.index(variable)] for variable in self.variables]
                substitution = dict(zip(self.variables, values, strict=True))
                is_well_sorted = all(map(_has_compatible_sort, self.variables, values, strict=True))
                if is_well_sorted and substitute(pattern, substitution) is application:
                    yield values

    def instantiate_body(self, context: Context, values: Sequence[Term]) -> list[Theorem]:
        """Return the conjuncts of the body at `values`. An unproved final guard remains as an antecedent."""
        theorem, pending = self.theorem, list(values)
        while (formula := theorem.conclusion).op in ("forall", "implies"):
            if formula.op == "forall":
                theorem = apply_specialisation(theorem, pending.pop(0))
            elif guard := context.prove_quickly(formula.args[0]):
                theorem = apply_modus_ponens(theorem, guard)
            else:
                return [] if pending else [theorem]
        return split_conjunction(theorem)


def list_scalar_facts(context: Context) -> list[Theorem]:
    return [fact for formula, fact in context.facts.items() if is_scalar(formula)]


def list_random_facts(context: Context) -> list[Theorem]:
    """Return the facts that are neither scalar, nor universally quantified, nor trivial equations."""
    return [
        fact
        for formula, fact in context.facts.items()
        if not is_scalar(formula) and formula.op != "forall" and (formula.op != "eq" or len(set(formula.args)) > 1)
    ]


def list_universals(context: Context) -> list[UniversalHypothesis]:
    """Return the universally quantified facts that are not scalar."""

    def collect_universals() -> list[UniversalHypothesis]:
        facts = (fact for formula, fact in context.facts.items() if formula.op == "forall" and not is_scalar(formula))
        return [context.inherit_or_compute(fact, partial(UniversalHypothesis.from_theorem, fact)) for fact in facts]

    return context.get_or_compute("universals", collect_universals)


def _has_compatible_sort(variable: Term, value: Term) -> bool:
    if variable.sort in (REAL, INTEGER):
        return is_number(value) and (variable.sort == REAL or is_integer_valued(value))
    return value.sort == variable.sort


def iter_constraints(context: Context, application: Term) -> Iterator[Term]:
    """Yield the constraints that universal hypotheses put on `application`, wherever their guards hold."""
    for universal in list_universals(context):
        for values in universal.match_application(application):
            yield from get_conjuncts(substitute(universal.body, dict(zip(universal.variables, values, strict=True))))


def get_enumerated_values(formula: Term, application: Term) -> list[Term]:
    """Return the numbers in a formula such as `f = -1 or f = 1`, in ascending order."""
    if formula.op != "or" or not all(part.op == "eq" and part.args[0] is application for part in formula.args):
        return []
    values = [part.args[1] for part in formula.args]
    return sorted(values, key=lambda number: number.data) if all(value.op == "num" for value in values) else []


def iter_value_lists(context: Context, application: Term) -> Iterator[list[Term]]:
    """Yield the values that each constraint on `application` enumerates."""
    return (get_enumerated_values(formula, application) for formula in iter_constraints(context, application))


def get_atom_facts(context: Context, atom: Term) -> list[Theorem]:
    """Return inexpensive facts about `atom`: the range of a function, or that a mean of an exponential is positive."""
    if atom.op == "expect" and atom.args[1].op == "exp":
        mean = context.rename_bound_variable(atom)
        positive = context.inherit_or_compute(
            ("positive", atom), lambda: discharge_premises(context, derive_expectation_monotonicity(mean, "lt"))
        )
        return [apply_renaming(positive, 0 < atom)] if positive else []
    return context.inherit_or_compute(("atom facts", atom), lambda: _derive_atom_facts(context, atom))


def _derive_atom_facts(context: Context, atom: Term) -> list[Theorem]:
    match atom.op:
        case "sign":
            facts = [instantiate_entry("sign_values", s=atom.args[0])]
        case "apply":
            facts = []
            for universal in list_universals(context):
                for values in universal.match_application(atom):
                    facts += universal.instantiate_body(context, values)
        case "count" if atom.args[1].op == "restricted":
            facts = split_conjunction(discharge_premises(context, derive_growth_bound(atom)))
        case "growth":
            value_lists = iter_value_lists(context, atom.args[1].args[1])
            labels = next((values for values in value_lists if len(values) == 2), None)
            if labels is None:
                return []
            facts = split_conjunction(discharge_premises(context, derive_binary_growth_bound(atom, *labels)))
        case _:
            return []
    for fact in [*facts]:
        if values := get_enumerated_values(fact.conclusion, atom):
            premise = substitute(fact.conclusion, {atom: A}), fact
            facts += [apply_schema(bound, {A: atom}, premise) for bound in (values[0] <= A, A <= values[-1])]
    return facts
