"""The rules for sums that take any number of arguments. The others are entries of the library."""

from collections.abc import Collection, Sequence

from symvc.kernel.terms import (
    INFINITY,
    TRUE,
    Term,
    add,
    eq,
    make_and,
    make_between,
    make_forall,
    make_implies,
    make_term,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_integer_condition, make_theorem, require


def unpack_sum(summation: Term, *constants: Term, ops: Collection[str] = ("sum",)) -> tuple[Term, Term, Term, Term]:
    """Return the index, body and limits of `summation`, whose index must not be free in its limits or in
    `constants`.
    """
    require(summation.op in ops, t"expected an operator in {ops}, got {summation}")
    index, body, lo, hi = summation.args
    require(
        all(index not in term.free for term in (lo, hi, *constants)),
        t"summation index {index} occurs free in one of {(lo, hi, *constants)}",
    )
    return index, body, lo, hi


def quantify_over_range(summation: Term, formula: Term) -> Term:
    index, _, lo, hi = summation.args
    return make_forall(index, make_implies(make_between(index, lo, hi), formula))


def make_convergence_condition(summation: Term) -> Term:
    """Return the formula that `summation` converges, which is TRUE for a finite sum."""
    return make_term("converges", *summation.args[:3]) if summation.args[3] is INFINITY else TRUE


def derive_sum_linearity(weighted_sums: Sequence[tuple[Term, Term]]) -> Theorem:
    """Derive that a linear combination of sums with the same index and limits is a single sum."""
    weights, summations = zip(*weighted_sums, strict=True)
    index, _, lo, hi = unpack_sum(summations[0], *weights)
    has_same_range = all(
        summation is make_term("sum", index, unpack_sum(summation)[1], lo, hi) for summation in summations
    )
    require(has_same_range, t"sums {summations} differ in index or limits")
    merged = make_term("sum", index, add(*(weight * summation.args[1] for weight, summation in weighted_sums)), lo, hi)
    value = make_and(
        make_convergence_condition(merged),
        eq(add(*(weight * summation for weight, summation in weighted_sums)), merged),
    )
    return make_theorem(
        "linearity",
        make_implies(make_and(make_integer_condition(lo, hi), *map(make_convergence_condition, summations)), value),
    )


def derive_ratio_test(
    summation: Term, numerator_coefficients: Sequence[Term], denominator_coefficients: Sequence[Term]
) -> Theorem:
    """Derive convergence by d'Alembert's or Raabe's test.

    The ratio of consecutive terms is a quotient of polynomials with the given coefficients, in ascending order of
    degree.
    """
    index, body, lo, hi = unpack_sum(summation, *numerator_coefficients, *denominator_coefficients)
    require(hi is INFINITY, t"expected an infinite series, got {summation}")
    require(
        len(numerator_coefficients) == len(denominator_coefficients) > 0,
        t"coefficient lists {numerator_coefficients} and {denominator_coefficients} need the same positive length",
    )
    numerator, denominator = (
        add(*(c * index**n for n, c in enumerate(coefficients)))
        for coefficients in (numerator_coefficients, denominator_coefficients)
    )
    ratio = quantify_over_range(summation, eq(denominator * substitute(body, {index: index + 1}), numerator * body))
    decay_condition = make_term("abs", numerator_coefficients[-1]) < make_term("abs", denominator_coefficients[-1])
    if numerator_coefficients[-1] is denominator_coefficients[-1] and len(numerator_coefficients) > 1:
        decay_condition = make_and(
            0 < denominator_coefficients[-1],
            denominator_coefficients[-1] < denominator_coefficients[-2] - numerator_coefficients[-2],
        )
    return make_theorem(
        "ratio test",
        make_implies(
            make_and(make_integer_condition(lo), decay_condition, ratio), make_convergence_condition(summation)
        ),
    )
