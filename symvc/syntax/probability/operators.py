"""Expectation, probability, suprema and quantifiers."""

from collections.abc import Sequence
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.probability.binding import EXISTENCE_OPS
from symvc.kernel.probability.language import (
    RADEMACHER_SORT,
    RandomBinding,
    make_cardinality,
    make_expectation,
    make_supremum,
    make_variance,
)
from symvc.kernel.terms import TRUE, Sort, Term, iter_subterms, make_and, make_implies, make_term
from symvc.syntax.linear_algebra.overloading import to_number, unwrap_scalar
from symvc.syntax.probability.builder import DeclaredTerm, Element, TermBuilder
from symvc.syntax.probability.classes import Member
from symvc.syntax.probability.conditioning import get_conditional_bindings, is_event
from symvc.syntax.probability.random_variables import Sample
from symvc.syntax.sequences import iter_accesses


def apply_expectation(builder: TermBuilder, body: object, over: object = None, given: object = None) -> Any:
    term = unwrap_scalar(builder.convert_expression(body))
    if is_matrix(term) and given is None:
        return builder.wrap_term(make_matrix_expectation(builder, term, over))
    return builder.wrap_term(_make_expectation(builder, to_number(term), over, given))


def make_matrix_expectation(builder: TermBuilder, body: Term, over: object) -> Term:
    for variable, law in reversed(_get_bindings(builder, body, over)):
        body = make_term("matrix_expect", variable, body, law)
    return body


def apply_probability(builder: TermBuilder, event: object, over: object = None, given: object = None) -> Any:
    indicator = make_term("indicator", builder.convert_formula(event))
    return builder.wrap_term(_make_expectation(builder, indicator, over, given))


def apply_variance(builder: TermBuilder, body: object, over: object = None, given: object = None) -> Any:
    term = builder.convert_number(body)
    if given is not None:
        return builder.wrap_term(make_variance(term, *get_conditional_bindings(builder, term, over, given)))
    return builder.wrap_term(make_variance(term, *_get_bindings(builder, term, over)))


def apply_confidence(builder: TermBuilder, confidence: object, event: object) -> Any:
    probability = builder.unwrap_term(apply_probability(type(builder)(), event))
    return builder.wrap_term(make_term("ge", probability, builder.convert_number(confidence)))


def _make_expectation(builder: TermBuilder, body: Term, over: object, given: object) -> Term:
    if given is None:
        return make_expectation(body, *_get_bindings(builder, body, over))
    if not is_event(given):
        return make_expectation(body, *get_conditional_bindings(builder, body, over, given))
    where = make_term("where", builder.convert_formula(given), body)
    return make_term(
        "conditional", make_expectation(where, *_get_bindings(builder, where if over is None else body, over))
    )


def _get_bindings(builder: TermBuilder, body: Term, over: object) -> list[RandomBinding]:
    if over is None:
        free = (variable for variable in builder.laws if variable in body.free)
        variables = sorted(free, key=lambda v: (v.sort in (RADEMACHER_SORT, Sort("sample", RADEMACHER_SORT)), v.name))
        if not variables:
            raise SymvcError(
                "nothing here is random; declare a RandomVariable (in text, with --let or let=), "
                "or, to average a constant, name a random object, as in over=S"
            )
    else:
        sources = over if isinstance(over, tuple | list) else [over]
        if not sources:
            raise SymvcError("over must name at least one random object")
        variables = list(dict.fromkeys(_get_random_variable(builder, source) for source in sources))
        if any(part.op == "posterior" and part.args[1] in variables for part in iter_subterms(body)):
            raise SymvcError("over cannot select among the variables that an inner expectation conditions on")
        _require_independence(body, variables, sources)
        _require_no_copies(body, variables, sources)
    return [RandomBinding(variable, builder.laws[variable]) for variable in variables]


def _require_independence(body: Term, variables: list[Term], sources: Sequence[Any]) -> None:
    """Raise SymvcError if `body` holds a variable fixed that may depend on one in `sources`.

    Variables that are not declared independent share an outcome, so none can be fixed while another varies.
    """
    averaged_symbols = {part for source in sources for part in getattr(source, "model", source).term.free}
    for term, binders in iter_accesses(body):
        outcome = term.args[-1].args[0] if term.args[-1].op == "entry" else term.args[-1]
        is_free = outcome in variables and all(binder.args[0] is not outcome for binder in binders)
        if is_free and getattr(term.args[-1].sort, "kind", "") == "outcome" and term.args[0] not in averaged_symbols:
            raise SymvcError(
                f"{term.args[0].name} cannot be held fixed, since it may depend on what is averaged over; "
                "list it in over=[...] too, or declare it with independent=True"
            )


def _require_no_copies(body: Term, variables: list[Term], sources: Sequence[Any]) -> None:
    """Raise SymvcError if `sources` has X, but only copies of X vary in `body`. They are independent of X."""
    for source in sources:
        if hasattr(source, "copies") and source.term.args[1] not in body.free:
            function = source.term.args[0]
            for term, _ in iter_accesses(body):
                entry = term.args[-1]
                if term.args[0] is function and entry.op == "entry" and entry.args[0] in body.free - {*variables}:
                    raise SymvcError(f"over={source} does not average its copies; write over={source}.copies(n)")


def _get_random_variable(builder: TermBuilder, source: object) -> Term:
    """Return the underlying random variable of `source`: a point, a sample, a sign or a RandomVariable."""
    if isinstance(source, DeclaredTerm):
        term = builder.unwrap_term(source)
        variable = term.args[-1] if term.op in ("apply", "matrix_apply", "sign") else term
        if variable in builder.laws:
            return variable
    if is_event(source):
        raise SymvcError(
            f"expected a random object, found the event {source}; "
            "write Prob(A & B) for an intersection, or given=B for a condition"
        )
    raise SymvcError(f"{source} is not a sample, a point, a sign or a random variable")


def _get_bound_variable(builder: TermBuilder, source: object) -> tuple[Term, Term]:
    """Return the variable of `source`, and the condition that restricts its values."""
    if isinstance(source, Element) and source.term.op == "var":
        return builder.unwrap_term(source), TRUE
    return builder.convert_symbol(source)


def apply_extremum(op: str, builder: TermBuilder, variable: object, body: object, where: object = None) -> Any:
    """Return a supremum if `op` is "sup", or an infimum if it is "inf"."""
    bound_variable, domain = _get_bound_variable(builder, variable)
    condition = make_and(domain, TRUE if where is None else builder.convert_formula(where))
    return builder.wrap_term(make_supremum(bound_variable, builder.convert_number(body), condition, op))


def apply_class_sum(builder: TermBuilder, member: Member, body: object, on: Sample | Sequence[Sample] = ()) -> Any:
    if not isinstance(member, Member):
        raise SymvcError(f"SumOver takes a member of a class, not {member}; use Sum for an integer index")
    samples = on if isinstance(on, tuple | list) else [on]
    variable, _ = _get_bound_variable(builder, member)
    count = builder.convert_number(member.of.dichotomies(*samples)) if samples else make_cardinality(variable)
    return builder.wrap_term(make_term("over", variable, builder.convert_number(body), count))


def apply_universal(builder: TermBuilder, variable: object, formula: object) -> Any:
    bound_variable, domain = _get_bound_variable(builder, variable)
    body = make_implies(domain, builder.convert_formula(formula))
    return builder.wrap_term(make_term("forall", bound_variable, body))


def apply_existential(builder: TermBuilder, variable: object, formula: object) -> Any:
    bound_variable, domain = _get_bound_variable(builder, variable)
    return builder.wrap_term(make_term("exists", bound_variable, make_and(domain, builder.convert_formula(formula))))


def apply_existence(builder: TermBuilder, quantity: object) -> Any:
    """Return the formula that the expectation or supremum `quantity` is finite."""
    term = builder.convert_number(quantity)
    if term.op not in EXISTENCE_OPS:
        raise SymvcError(f"exists takes Expect(...) or Sup(...), with no given=; found {quantity}")
    return builder.wrap_term(make_term(EXISTENCE_OPS[term.op], *term.args))


def apply_fixed(builder: TermBuilder, random: object) -> Any:
    return builder.wrap_term(make_term("fixed", _get_random_variable(builder, random)))


def apply_name(builder: TermBuilder, name: str, body: object, *arguments: object, latex: str = "") -> Any:
    if not isinstance(name, str) or not isinstance(latex, str):
        raise SymvcError(f"name and latex must be strings, not {name!r} and {latex!r}")
    if latex == "#1" and not arguments:
        raise SymvcError(f"latex='#1' stands for the first argument of {name}, which has none")
    return builder.wrap_term(
        make_term("named", builder.convert_number(body), *map(builder.convert_argument, arguments), data=(name, latex))
    )
