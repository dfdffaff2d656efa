"""Closed forms of sums of hypergeometric terms, which telescope after multiples of known sums are subtracted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.sums.aggregates import list_divisor_conditions, make_body_context
from symvc.automation.tactics.sums.contiguity import prove_identity
from symvc.automation.tactics.sums.gosper import find_telescoper
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField, HypergeometricTerm
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    equate_termwise,
    prove_side_condition,
    rewrite_right_side,
    simplify_equation,
)
from symvc.automation.tactics.sums.rational_functions import (
    NotApplicableError,
    RationalFunction,
    get_coefficient,
    get_degree,
)
from symvc.kernel import sums
from symvc.kernel.terms import INFINITY, ONE, ZERO, Term, add, make_between, ne, replace_body
from symvc.kernel.theorem import Theorem


@dataclass(frozen=True)
class KnownSum:
    """A summand whose sum over the current range has a known value."""

    name: str
    body: Term
    derive_value: Callable[[], Theorem]


@dataclass(frozen=True)
class SummandDecomposition:
    """A summand written as F(k) - F(k + 1) plus a linear combination of summands of known sums."""

    potential: Term
    known_sums: tuple[tuple[Term, KnownSum], ...] = ()
    power: int = 1  # for a series: a power of F whose own series converges


type KnownSumLibrary = Callable[[Context, Term, HypergeometricTerm], Iterable[Sequence[KnownSum]]]


def get_no_known_sums(context: Context, aggregate: Term, part: HypergeometricTerm) -> Iterable[Sequence[KnownSum]]:
    return ()


def find_decomposition(
    context: Context, aggregate: Term, library: KnownSumLibrary = get_no_known_sums
) -> SummandDecomposition | None:
    def try_decompose() -> SummandDecomposition | None:
        try:
            return _decompose_summand(context, aggregate, library)
        except NotApplicableError:
            return None

    return context.get_or_compute(("decomposition", aggregate, library), try_decompose)


def _decompose_summand(context: Context, aggregate: Term, library: KnownSumLibrary) -> SummandDecomposition:
    index, body, _, hi = aggregate.args
    field = HypergeometricField(index, make_body_context(context, aggregate).simplifier)
    potentials, known_sums, power = [], [], 1
    for part in field.split_similarity_classes(body):
        for others in chain([()], library(context, aggregate, part)):
            solution = find_telescoper(field, [*(field.to_hypergeometric(other.body) for other in others), part])
            if solution and len(solution[0]) == len(others) + 1:
                break
        else:
            raise NotApplicableError
        weights, potential = solution
        pairs = zip(weights, others, strict=False)
        known_sums += [(field.to_term(-weight), other) for weight, other in pairs if weight.numerator != 0]
        if hi is INFINITY and all(index not in factor.free for factor in potential.special_factors):
            potential, power = HypergeometricTerm(_get_proper_part(potential.rational), potential.special_factors), 2
        if potential.rational.numerator != 0:
            potential = field.absorb_singularities(potential, partial(_is_nonzero, context, aggregate))
            negated = HypergeometricTerm(-potential.rational, potential.special_factors)
            potentials.append(field.hypergeometric_to_term(negated))
    return SummandDecomposition(add(*potentials), tuple(known_sums), power)


def _is_nonzero(context: Context, aggregate: Term, term: Term) -> bool:
    """Return whether `term` is provably nonzero on the range of `aggregate`, extended by one at the upper limit."""
    index, _, lo, hi = aggregate.args
    extended_range = make_between(index, lo, hi if hi is INFINITY else hi + 1)
    return bool(context.enter_binder(index, extended_range).prove_quickly(ne(0, term)))


def _get_proper_part(rational: RationalFunction) -> RationalFunction:
    """Return `rational` minus its limit at infinity."""
    n = get_degree(rational.denominator)
    if get_degree(rational.numerator) > n:
        raise NotApplicableError
    numerator, denominator = get_coefficient(rational.numerator, n), get_coefficient(rational.denominator, n)
    return rational + -RationalFunction.from_polynomials(numerator, denominator)


def derive_closed_form(context: Context, aggregate: Term, parts: SummandDecomposition) -> Theorem:
    """Return the equation between `aggregate` and its closed form."""
    key = "closed form", aggregate, parts.potential
    return context.get_or_compute(key, lambda: _compute_closed_form(context, aggregate, parts))


def _compute_closed_form(context: Context, aggregate: Term, parts: SummandDecomposition) -> Theorem:
    index, _, lo, hi = aggregate.args
    for term in (parts.potential, *(weight for weight, _ in parts.known_sums)):
        for condition in (condition for condition in list_divisor_conditions(term) if index not in condition.free):
            prove_side_condition(context, condition)
    weighted = [(weight, replace_body(aggregate, known.body)) for weight, known in parts.known_sums]
    values = [known.derive_value() for _, known in parts.known_sums]
    if parts.potential is not ZERO or not values:
        if hi is INFINITY:
            rule = sum_rules.derive_telescoping_series(index, parts.potential, lo, parts.power)
        else:
            rule = sum_rules.derive_telescoping_sum(index, parts.potential, lo, hi)
        values.append(derive_equation(context, rule))
        weighted.append((ONE, values[-1].conclusion.args[0]))
    linearity = derive_equation(context, sums.derive_sum_linearity(weighted))
    termwise = equate_termwise(context, aggregate, linearity.conclusion.args[1], prove_identity)
    value = rewrite_right_side(termwise, reverse_equation(linearity), *values)
    return context.mark_side_condition(simplify_equation(context, value))
