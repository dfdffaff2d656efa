"""Rational functions of an index, built on FLINT's polynomials. Every subterm that is free of the index is a parameter.

The arithmetic is formal: it cancels factors that may be zero. Its results are candidates that the kernel then checks.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add as plus
from operator import mul as times
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symvc.kernel.budget import spend_effort
from symvc.kernel.normal_form import Simplifier
from symvc.kernel.oracles.polynomials import Exponent, exponent_to_rational, sort_powers
from symvc.kernel.terms import ZERO, Term, add, make_number, mul

type Polynomial = Any  # fmpq_mpoly
RING = fmpq_mpoly_ctx.get(("x", 14))
INDEX, *PARAMETERS = RING.gens()
ZERO_POLYNOMIAL, ONE_POLYNOMIAL = RING.constant(0), RING.constant(1)
MAX_DEGREE, MAX_TERMS = 60, 3000


class NotApplicableError(Exception):
    """A term does not have the form that a proof method requires."""


def get_degree(polynomial: Polynomial) -> int:
    """Return the degree in the index, or -1 for the zero polynomial."""
    return int(polynomial.degrees()[0])


def get_coefficient(polynomial: Polynomial, power: int) -> Polynomial:
    return (polynomial // INDEX**power).subs({0: 0})


def shift_polynomial(polynomial: Polynomial, steps: int) -> Polynomial:
    return polynomial.compose(INDEX + steps, *PARAMETERS)


def factor_polynomial(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    spend_effort(30 + 10 * len(polynomial))
    weight, factors = polynomial.factor()
    return weight, [(factor, int(count)) for factor, count in factors]


def check_size(polynomial: Polynomial) -> Polynomial:
    """Return `polynomial`, or raise `NotApplicableError` if it is too large, since FLINT cannot be interrupted."""
    spend_effort(2 + len(polynomial))
    if len(polynomial) > MAX_TERMS or polynomial.total_degree() > 2 * MAX_DEGREE:
        raise NotApplicableError
    return polynomial


@dataclass(frozen=True)
class RationalFunction:
    numerator: Polynomial
    denominator: Polynomial

    @staticmethod
    def from_polynomials(numerator: Polynomial, denominator: Polynomial = ONE_POLYNOMIAL) -> RationalFunction:
        if denominator == 0:
            raise NotApplicableError
        common = check_size(numerator).gcd(check_size(denominator))
        common *= denominator.leading_coefficient() / common.leading_coefficient()
        return RationalFunction(numerator / common, denominator / common)

    def __add__(self, other: RationalFunction) -> RationalFunction:
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return RationalFunction.from_polynomials(numerator, self.denominator * other.denominator)

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator)

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction.from_polynomials(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction.from_polynomials(self.numerator * other.denominator, self.denominator * other.numerator)

    def __pow__(self, n: int) -> RationalFunction:
        if abs(n) > MAX_DEGREE or max(len(self.numerator), len(self.denominator), 2) ** min(abs(n), 4) > MAX_TERMS:
            raise NotApplicableError
        if n < 0:
            return RationalFunction.from_polynomials(self.denominator**-n, self.numerator**-n)
        return RationalFunction.from_polynomials(self.numerator**n, self.denominator**n)

    def shift_index(self, steps: int) -> RationalFunction:
        return RationalFunction.from_polynomials(
            shift_polynomial(self.numerator, steps), shift_polynomial(self.denominator, steps)
        )


ONE_FUNCTION = RationalFunction(ONE_POLYNOMIAL, ONE_POLYNOMIAL)


class RationalFunctionField:
    """Converts between terms and rational functions."""

    def __init__(self, index: Term, simplifier: Simplifier) -> None:
        self.index, self.simplifier = index, simplifier
        self._generators = {index: INDEX}

    def to_rational_function(self, term: Term) -> RationalFunction:
        match term.op, term.args:
            case "num", _:
                return RationalFunction(RING.constant(term.data), ONE_POLYNOMIAL)
            case "add" | "mul", args:
                return reduce(plus if term.op == "add" else times, map(self.to_rational_function, args))
            case "pow", (base, exponent) if exponent.op == "num" and exponent.data.q == 1:
                return self.to_rational_function(base) ** int(exponent.data.p)
            case "var", _:
                return self._get_generator(term)
        total = RationalFunction.from_polynomials(ZERO_POLYNOMIAL)
        for monomial, weight in self.simplifier.to_poly(term).items():
            factors = (self._convert_factor(*pair) for pair in sort_powers(monomial))
            total += reduce(times, factors, self.to_rational_function(make_number(weight)))
        return total

    def _convert_factor(self, base: Term, exponent: Exponent) -> RationalFunction:
        converted_base = self.to_rational_function(base) if base.op in ("num", "add") else self._get_generator(base)
        root = self._get_generator(base ** exponent_to_rational(exponent % 1)) if exponent % 1 else ONE_FUNCTION
        return converted_base ** int(exponent // 1) * root

    def _get_generator(self, term: Term) -> RationalFunction:
        if term not in self._generators:
            if self.index in term.free or len(self._generators) > len(PARAMETERS):
                raise NotApplicableError
            self._generators[term] = PARAMETERS[len(self._generators) - 1]
        return RationalFunction(self._generators[term], ONE_POLYNOMIAL)

    def polynomial_to_term(self, polynomial: Polynomial) -> Term:
        spend_effort(10 * len(polynomial))
        monomials = (
            mul(make_number(weight), *(base ** int(n) for base, n in zip(self._generators, powers, strict=False) if n))
            for powers, weight in polynomial.terms()
        )
        return add(*monomials)

    def to_term(self, function: RationalFunction) -> Term:
        """Convert `function` to a term in factored form, whose sign is easier to prove."""
        if function.numerator == 0:
            return ZERO
        numerator_content, numerator = factor_polynomial(function.numerator)
        denominator_content, denominator = factor_polynomial(function.denominator)
        powers = [*numerator, *((factor, -count) for factor, count in denominator)]
        content = make_number(numerator_content / denominator_content)
        return mul(content, *(self.polynomial_to_term(factor) ** count for factor, count in powers))
