"""Conditioning on random variables or on the past, and the definitions of adapted sequences and martingales."""

from collections.abc import Iterator, Sequence
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.definedness import encode_truth
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import RandomBinding, is_random, make_application
from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import (
    FORMULAS,
    INFINITY,
    INTEGER,
    ONE,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    iter_subterms,
    make_and,
    make_forall,
    make_fresh_variable,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.text import to_text
from symvc.syntax.probability.builder import DeclaredTerm, Element, TermBuilder, validate_name
from symvc.syntax.probability.random_variables import DeclaredFunction, make_outcome

SHARED_OUTCOME = make_outcome("", independent=False)


class RandomSequence:
    """The random variables `X[k]`, for each integer k. They may depend on each other and on all other variables."""

    def __init__(
        self,
        builder: TermBuilder,
        name: str,
        range: Sequence[object] | None = None,
        values: Sequence[object] | None = None,
    ) -> None:
        self.name, self.builder_type = validate_name(name), type(builder)
        self.function = DeclaredFunction(type(builder), name, range, values)

    def __repr__(self) -> str:
        return f"the sequence {self.name}"

    def __getitem__(self, index: object) -> Any:
        builder = self.builder_type()
        return builder.wrap_term(self.make_entry(builder, _convert_index(builder, self.name, index)))

    __iter__ = None  # otherwise iteration would fall back to __getitem__ and never terminate

    def make_entry(self, builder: TermBuilder, index: Term) -> Term:
        limits = [
            builder.convert_number(end) for end in (*self.function.range, *self.function.values) if end is not None
        ]
        any_index = make_fresh_variable(make_variable("j", INTEGER), limits)
        self.function.declare_constraints(builder, any_index, SHARED_OUTCOME.variable)
        builder.add_declarations(bindings=[SHARED_OUTCOME])
        return make_application(self.name, index, SHARED_OUTCOME.variable)

    def up_to(self, last: object) -> Element:
        """Return the information in `X[1]`, ..., `X[last]`."""
        builder = self.builder_type()
        last_index = _convert_index(builder, self.name, last)
        self.make_entry(builder, last_index)
        return builder.initialize_wrapper(Element(), make_history(self.name, SHARED_OUTCOME.variable, ONE, last_index))


class Filtration:
    """An arbitrary filtration. `F[k]` is the information at time k, which is trivial before time 0."""

    def __init__(self, builder: TermBuilder, name: str) -> None:
        self.name, self.builder_type = validate_name(name), type(builder)

    def __repr__(self) -> str:
        return f"the filtration {self.name}"

    def __getitem__(self, index: object) -> Element:
        builder = self.builder_type()
        return builder.initialize_wrapper(Element(), self.make_key(builder, _convert_index(builder, self.name, index)))

    __iter__ = None

    def make_key(self, builder: TermBuilder, index: Term) -> Term:
        """Return the history of one arbitrary random variable per time, which can generate any filtration."""
        builder.add_declarations(bindings=[SHARED_OUTCOME])
        return make_history(self.name, SHARED_OUTCOME.variable, ZERO, index)


def make_history(name: str, outcome: Term, first: Term, last: Term) -> Term:
    index = make_fresh_variable(make_variable("j", INTEGER), [first, last])
    return make_term(
        "history", index, make_term("labels", outcome, make_application(name, index, outcome)), first, last
    )


def _convert_index(builder: TermBuilder, name: str, index: object) -> Term:
    term = builder.convert_number(index)
    if any(map(is_random, term.free)):
        raise SymvcError(f"the index {index} of {name} is random; a sequence takes only a fixed index")
    return term


def is_event(source: object) -> bool:
    if isinstance(source, DeclaredTerm):
        return source.term.op in FORMULAS
    return isinstance(source, bool) or getattr(source, "is_Relational", False) or getattr(source, "is_Boolean", False)


def convert_keys(builder: TermBuilder, given: object) -> dict[Term, list[Term]]:
    """Return the keys for the random variables and histories in `given`, by the outcome that they depend on."""
    sources = given if isinstance(given, tuple | list) else [given]
    if not sources:
        raise SymvcError("given must name at least one random variable")
    keys: dict[Term, list[Term]] = {}
    for source in sources:
        if isinstance(source, Filtration | RandomSequence):
            raise SymvcError(f"cannot condition on all of {source}; write F[k] for a filtration, or X.up_to(k)")
        if is_event(source):
            raise SymvcError(f"the event {source} cannot be listed here; join events with &, or list its Indicator")
        if isinstance(source, Element) and source.term.op == "history":
            key = builder.unwrap_term(source)
        else:
            key = _make_labels(source.term if isinstance(source, Element) else builder.convert_number(source))
        keys.setdefault((key.args[1] if key.op == "history" else key).args[0], []).append(key)
    return keys


def _make_labels(value: Term) -> Term:
    variables = [variable for variable in get_free_variables(value) if is_random(variable)]
    if not variables:
        raise SymvcError(
            "given must be an event, a random variable or a level F[k] of a filtration; this is not random"
        )
    if get_kind(variables[0].sort) != "outcome" or variables[1:]:
        raise SymvcError(
            "cannot condition on a sample, a point, a sign or a mix of independent variables; "
            "list each RandomVariable by itself, or average over the others with over="
        )
    return make_term("labels", variables[0], value)


def get_conditional_bindings(builder: TermBuilder, body: Term, over: object, given: object) -> list[RandomBinding]:
    """Return a binding for each random variable of `body` or `given`, with its law given the keys that depend on it."""
    if over is not None:
        raise SymvcError("over cannot be combined with conditioning on a random variable")
    keys = convert_keys(builder, given)
    bindings = [RandomBinding(v, builder.laws[v]) for v in get_free_variables(body) if is_random(v) and v not in keys]
    for outcome in get_free_variables(*keys):
        bindings.append(RandomBinding(outcome, make_term("posterior", builder.laws[outcome], outcome, *keys[outcome])))
    return bindings


def apply_measurability(builder: TermBuilder, variable: object, given: object) -> Any:
    labels = _make_labels(builder.convert_number(variable))
    keys = convert_keys(builder, given)
    if list(keys) != [labels.args[0]]:
        raise SymvcError(f"{variable} is declared independent of {given}, so Measurable cannot relate them")
    return builder.wrap_term(make_term("determined", labels, *keys[labels.args[0]]))


def apply_adaptedness(builder: TermBuilder, sequence: object, filtration: object, last: object = None) -> Any:
    return builder.wrap_term(_make_process_definition("", builder, sequence, filtration, last))


def apply_martingale(
    relation: str, builder: TermBuilder, sequence: object, filtration: object, last: object = None
) -> Any:
    return builder.wrap_term(_make_process_definition(relation, builder, sequence, filtration, last))


def _make_process_definition(
    relation: str, builder: TermBuilder, sequence: object, filtration: object, last: object
) -> Term:
    """Return that `sequence` is adapted from time 0 to `last`, and E(X[k] | F[k - 1]) `relation` X[k - 1], if given."""
    if not isinstance(sequence, RandomSequence) or not isinstance(filtration, Filtration):
        raise SymvcError(f"expected a RandomSequence and a Filtration, found {sequence} and {filtration}")
    last_index = INFINITY if last is None else _convert_index(builder, sequence.name, last)
    outcome, law = SHARED_OUTCOME
    index = make_fresh_variable(make_variable("k", INTEGER), [last_index])
    entry = sequence.make_entry(builder, index)
    known = make_term("determined", make_term("labels", outcome, entry), filtration.make_key(builder, index))
    adapted = make_term("every", index, known, ZERO, last_index)
    if not relation:
        return adapted
    posterior = make_term("posterior", law, outcome, filtration.make_key(builder, index - 1))
    step = make_term(relation, make_term("expect", outcome, entry, posterior), sequence.make_entry(builder, index - 1))
    return make_and(adapted, make_term("every", index, make_forall(outcome, step), ONE, last_index))


def close_hypotheses(claim: Term, hypotheses: Sequence[Term]) -> list[Term]:
    """Return the hypotheses of a problem with conditioning, each quantified over the outcomes that are free in it.

    A mean that exists also exists conditionally, outside a null set. As for a range, that is assumed at every outcome.
    """
    _validate_problem(claim, hypotheses)
    fixed_variables = {hypothesis.args[0] for hypothesis in hypotheses if hypothesis.op == "fixed"}
    closed = []
    for hypothesis in hypotheses:
        for part in get_conjuncts(hypothesis) if "determined" in hypothesis.ops else [hypothesis]:
            outcomes = [v for v in get_free_variables(part) if get_kind(v.sort) == "outcome"]
            closed.append(_quantify_formula([v for v in outcomes if v not in fixed_variables], part))
    return [*closed, *_iter_conditional_existence([claim, *closed])]


def _validate_problem(claim: Term, hypotheses: Sequence[Term]) -> None:
    for part in iter_subterms(claim, *hypotheses):
        if part.op == "history" and lower_term(part.args[3]).sort != INTEGER:
            raise SymvcError(f"the time {to_text(part.args[3])} in {to_text(part)} must be an integer")
    are_random = [any(map(is_random, side.free)) for side in claim.args]
    if (claim.op, are_random) in (("implies", [True, False]), ("iff", [True, False]), ("iff", [False, True])):
        raise SymvcError("only one side of the claim is random; to assume it almost surely, make it a hypothesis")


def _quantify_formula(variables: Sequence[Term], formula: Term) -> Term:
    for variable in variables:
        formula = make_forall(variable, formula)
    return formula


def _iter_conditional_existence(formulas: Sequence[Term]) -> Iterator[Term]:
    free = frozenset().union(*(formula.free for formula in formulas))
    posteriors = [part for part in iter_subterms(*formulas) if part.op == "posterior"]
    for hypothesis in formulas[1:]:
        for condition in get_conjuncts(encode_truth(lower_term(hypothesis))):
            if condition.op != "integrable" or condition.args[1].op == "indicator":
                continue
            variable, body, law = condition.args
            for posterior in posteriors:
                outcome = posterior.args[1]
                bound_variables = [v for v in get_free_variables(posterior) if v not in free and v is not outcome]
                if posterior.args[0] is law and all(v.sort == INTEGER for v in bound_variables):
                    existence = make_term("integrable", outcome, substitute(body, {variable: outcome}), posterior)
                    if outcome not in condition.free:
                        yield _quantify_formula([outcome, *bound_variables], existence)
