"""Decompose polynomials in normal form."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from symvc.kernel.oracles.polynomials import (
    Exponent,
    Monomial,
    Poly,
    monomial_to_term,
    poly_to_term,
    scale_poly,
    sort_powers,
    sum_polys,
)
from symvc.kernel.terms import Term


class LinearPart(NamedTuple):
    """A polynomial as `coefficient * base**exponent + remainder`, where `base` occurs in neither part."""

    exponent: Exponent
    coefficient: Poly
    remainder: Poly


def get_bases(poly: Poly) -> list[Term]:
    return [base for base, _ in sort_powers({(base, 1) for monomial in poly for base, _ in monomial})]


def collect_coefficients(poly: Poly, is_selected: Callable[[Term, Exponent], bool]) -> dict[Monomial, Poly]:
    """Group `poly` by the powers that `is_selected` accepts, and return the coefficient of each product of them."""
    groups: dict[Monomial, Poly] = {}
    for monomial, coefficient in poly.items():
        key = frozenset(pair for pair in monomial if is_selected(*pair))
        groups.setdefault(key, {})[monomial - key] = coefficient
    return dict(sorted(groups.items(), key=lambda group: (len(group[0]), monomial_to_term(group[0]).key)))


def split_linear_part(poly: Poly, base: Term) -> LinearPart | None:
    """Decompose `poly` if exactly one power of `base` occurs in it, else return None."""
    groups = collect_coefficients(poly, lambda candidate, _: candidate is base)
    remainder = groups.pop(frozenset(), {})
    if len(groups) != 1:
        return None
    ((((_, exponent),), coefficient),) = groups.items()
    return LinearPart(exponent, coefficient, remainder)


def multiply_by_monomial(poly: Poly, monomial: Monomial) -> Poly:
    """Multiply `poly` by a `monomial` that `collect_coefficients` factored out of it."""
    return {key | monomial: coefficient for key, coefficient in poly.items()}


def split_by_sign(poly: Poly) -> tuple[Term, Term]:
    """Return the negated sum of the negative terms of `poly`, and the sum of its positive terms."""
    return (
        poly_to_term({monomial: -coefficient for monomial, coefficient in poly.items() if coefficient < 0}),
        poly_to_term({monomial: coefficient for monomial, coefficient in poly.items() if coefficient > 0}),
    )


def subtract_polynomials(first: Poly, others: Iterable[Poly]) -> Poly:
    return sum_polys([first, *(scale_poly(other, -1) for other in others)])
