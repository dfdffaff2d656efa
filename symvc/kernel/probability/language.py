"""The terms of probability. Points, samples and members of a class are *elements*: variables with a `Sort`.

An element is never a number. A function maps it to a number, as in `X(w)` and `G(g, z)`.

    numbers     expect (x, body, law); sup (x, where(condition, body)); sign (of a Rademacher variable: 1 or -1)
                count (h, key): how many values the key takes as h varies; 0 if infinitely many
                growth (h, labels, n): the largest count on n points; 0 if there is none
                vcdim (h, labels): -1 if infinite; maxgrowth (n, d): the largest growth at VC dimension d or less
    elements    entry (S, i); replaced (S, i, z); chosen (a function variable, then its arguments)
                representative (h, key, k): a member that has the k-th value of the key
    laws        a variable; coin; iid (law, m): entries 1 to m are independent, and the others are constant
    keys        the member itself; restricted (labels (z, value), S, n, ...): its values on the first n entries
    formulas    integrable (x, body, law); bounded (x, where): not empty, and bounded above
    written     inf; exists; over (h, body, count); fixed; named
                variance and conditional, of an expectation whose own bindings end at a `where`

Every function is taken to be measurable. An expectation or a supremum that does not exist has the value 0, and
`definedness.get_definedness_condition` excludes that case.
"""

from typing import NamedTuple

from symvc.kernel.signature import OPERATORS, get_operator_domain
from symvc.kernel.sorts import RADEMACHER_SORT as RADEMACHER_SORT
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    ONE,
    TRUE,
    Sort,
    Term,
    get_conjuncts,
    iter_subterms,
    make_and,
    make_fresh_variable,
    make_implies,
    make_term,
    make_variable,
    negate_formula,
)

RADEMACHER_LAW = make_term("coin")
CONDITIONING_OPS = frozenset({"posterior", "determined"})
PROBABILISTIC_OPS = frozenset({"element", "sup", "inf", "bounded", "exists"})


class RandomBinding(NamedTuple):
    """A random element with its law."""

    variable: Term
    law: Term


def is_probabilistic(*terms: Term) -> bool:
    return any(not PROBABILISTIC_OPS.isdisjoint(term.ops) for term in terms)


def make_law(space: Sort) -> Term:
    """Return the default law on `space`, which is named after it."""
    return RADEMACHER_LAW if space == RADEMACHER_SORT else make_variable(str(space.of), Sort("law", space))


def make_random_binding(name: str, space: Sort) -> RandomBinding:
    return RandomBinding(make_variable(name, space), make_law(space))


def make_sample_binding(name: str, space: Sort, size: Term) -> RandomBinding:
    return RandomBinding(make_variable(name, Sort("sample", space)), make_term("iid", make_law(space), size))


def make_entry(sample: Term, index: Term) -> Term:
    return make_term("entry", sample, index)


def make_application(name: str, *arguments: Term) -> Term:
    return make_term("apply", make_variable(name, FUNCTION), *arguments)


def make_expectation(body: Term, *bindings: RandomBinding) -> Term:
    """Return the expectation of `body` over the independent `bindings`, the first of which is outermost."""
    for variable, law in reversed(bindings):
        body = make_term("expect", variable, body, law)
    return body


def make_probability(event: Term, *bindings: RandomBinding) -> Term:
    return make_expectation(make_term("indicator", event), *bindings)


def make_variance(body: Term, *bindings: RandomBinding) -> Term:
    """Return the variance of `body`. A `where` term separates `bindings` from those of a body that is an
    expectation.
    """
    return make_term("variance", make_expectation(make_term("where", TRUE, body), *bindings))


def make_supremum(variable: Term, body: Term, condition: Term = TRUE, op: str = "sup") -> Term:
    return make_term(op, variable, make_term("where", condition, body))


def make_cardinality(member: Term) -> Term:
    return make_term("count", member, member)


def unpack_expectations(term: Term, op: str = "expect") -> tuple[list[RandomBinding], Term]:
    """Return the bindings of the directly nested expectations in `term`, and their innermost body."""
    bindings = []
    while term.op == op:
        bindings.append(RandomBinding(term.args[0], term.args[2]))
        term = term.args[1]
    return bindings, term


def is_random(variable: Term) -> bool:
    sort = variable.sort
    return isinstance(sort, Sort) and sort.kind in ("space", "outcome", "toss", "sample")


def make_representative(count: Term, index: Term) -> Term:
    return make_term("representative", *count.args, index)


def _restrict_to_event(event: Term, body: Term) -> Term:
    """Return a term that equals `body` where `event` holds, and 0 elsewhere.

    A partial `body` becomes a sum of one or zero terms, so that it need not be defined outside `event`.
    """
    if not any(_is_partial(subterm) and is_probabilistic(subterm.args[0]) for subterm in iter_subterms(body)):
        return make_term("indicator", event) * body
    return make_term(
        "sum", make_fresh_variable(make_variable("k", INTEGER), [event, body]), body, ONE, make_term("indicator", event)
    )


def _is_partial(term: Term) -> bool:
    return OPERATORS[term.op].ball is not None and get_operator_domain(term) is not TRUE


def _negate_within_bounds(variable: Term, formula: Term) -> Term:
    """Negate `formula`. Its bounds on `variable` become a guard, outside which the other conjuncts need not be
    defined.
    """
    conditions = get_conjuncts(formula)
    bounds = [
        conjunct
        for conjunct in conditions
        if conjunct.op in ("lt", "le") and variable in conjunct.args and "element" not in conjunct.ops
    ]
    other_conditions = [conjunct for conjunct in conditions if conjunct not in bounds]
    return (
        make_implies(make_and(*bounds), negate_formula(make_and(*other_conditions)))
        if bounds and other_conditions
        else negate_formula(formula)
    )


def lower_written_operator(op: str, args: list[Term]) -> Term:
    """Return the core form of the written operator `op` applied to `args`, which are already in core form."""
    match op, args:
        case "exists", [variable, formula]:
            return make_term("not", make_term("forall", variable, _negate_within_bounds(variable, formula)))
        case "variance", [expectation_term]:
            bindings, where = unpack_expectations(expectation_term)
            _, body = where.args
            return make_expectation((body - make_expectation(body, *bindings)) ** 2, *bindings)
        case "conditional", [expectation_term]:
            bindings, where = unpack_expectations(expectation_term)
            event, body = where.args
            return make_expectation(_restrict_to_event(event, body), *bindings) / make_probability(event, *bindings)
    raise SortError(f"'{op}' is printed notation, which cannot occur in a claim")
