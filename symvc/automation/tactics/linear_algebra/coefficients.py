"""Rational functions of arbitrary numeric terms, as the coefficients of a search. Nothing here is trusted."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from math import prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import INTEGER, Term, add, make_number, mul
from symvc.kernel.theorem import require

MAX_GENERATORS = 40
RING = fmpq_mpoly_ctx.get(("p", MAX_GENERATORS), "lex")


@dataclass(frozen=True, slots=True, eq=False)
class Coefficient:
    """A fraction in lowest terms, whose denominator is monic."""

    numerator: fmpq_mpoly
    denominator: fmpq_mpoly

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __neg__(self) -> Coefficient:
        return Coefficient(-self.numerator, self.denominator)

    def __add__(self, other: Coefficient) -> Coefficient:
        if self.denominator == other.denominator:
            return _reduce_fraction(self.numerator + other.numerator, self.denominator)
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return _reduce_fraction(numerator, self.denominator * other.denominator)

    def __mul__(self, other: Coefficient) -> Coefficient:
        return _reduce_fraction(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Coefficient) -> Coefficient:
        require(bool(other), t"a coefficient is divided by zero")
        return _reduce_fraction(self.numerator * other.denominator, self.denominator * other.numerator)

    def get_constant(self) -> fmpq | None:
        if not (self.numerator.is_constant() and self.denominator.is_one()):
            return None
        return self.numerator.leading_coefficient() if self else fmpq(0)


def _reduce_fraction(numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> Coefficient:
    spend_effort(2 + len(numerator) * len(denominator))
    if denominator.is_one():
        return Coefficient(numerator, denominator)
    divisor = numerator.gcd(denominator)
    divisor *= (denominator / divisor).leading_coefficient()
    return Coefficient(numerator / divisor, denominator / divisor)


def make_coefficient(value: fmpq | int) -> Coefficient:
    return Coefficient(RING.constant(value), RING.constant(1))


ZERO_COEFFICIENT, UNIT_COEFFICIENT = make_coefficient(0), make_coefficient(1)


def accumulate[Key: Hashable](
    total: dict[Key, Coefficient], summand: Mapping[Key, Coefficient], factor: Coefficient = UNIT_COEFFICIENT
) -> None:
    """Add `factor` times `summand` to `total`, which keeps no zero."""
    for key, coefficient in summand.items():
        product = coefficient if factor is UNIT_COEFFICIENT else coefficient * factor
        if value := (total[key] + product if key in total else product):
            total[key] = value
        else:
            total.pop(key, None)


class CoefficientField:
    """Converts between terms and coefficients. Each subterm that is not rational arithmetic is a generator."""

    def __init__(self) -> None:
        self.generators: list[Term] = []
        self._coefficients: dict[Term, Coefficient] = {}

    def from_term(self, term: Term) -> Coefficient:
        if term not in self._coefficients:
            self._coefficients[term] = self._convert_term(term)
        return self._coefficients[term]

    def _convert_term(self, term: Term) -> Coefficient:
        match term.op, term.args:
            case "num", _:
                return make_coefficient(term.data)
            case "add", args:
                return sum(map(self.from_term, args), ZERO_COEFFICIENT)
            case "mul", args:
                return prod(map(self.from_term, args), start=UNIT_COEFFICIENT)
            case "pow", (base, exponent) if (
                exponent.op == "num" and exponent.sort == INTEGER and abs(exponent.data) < 9
            ):
                power = prod([self.from_term(base)] * int(abs(exponent.data)), start=UNIT_COEFFICIENT)
                return power if exponent.data > 0 else UNIT_COEFFICIENT / power
        require(len(self.generators) < MAX_GENERATORS, t"there are more than {MAX_GENERATORS} parameters")
        self.generators.append(term)
        return Coefficient(RING.gen(len(self.generators) - 1), RING.constant(1))

    def to_term(self, coefficient: Coefficient) -> Term:
        """Return `coefficient` as a product of powers of irreducible polynomials."""
        if (constant := coefficient.get_constant()) is not None:
            return make_number(constant)
        factors = []
        for polynomial, sign in ((coefficient.numerator, 1), (coefficient.denominator, -1)):
            content, powers = polynomial.factor()
            factors.append(make_number(content**sign))
            factors += [self._polynomial_to_term(base) ** (sign * int(exponent)) for base, exponent in powers]
        return mul(*factors)

    def _polynomial_to_term(self, polynomial: fmpq_mpoly) -> Term:
        summands = []
        for exponents, coefficient in polynomial.terms():
            powers = (base ** int(n) for base, n in zip(self.generators, exponents, strict=False) if n)
            summands.append(mul(make_number(coefficient), *powers))
        return add(*summands)

    def list_generators(self, coefficient: Coefficient) -> list[Term]:
        degrees = zip(self.generators, coefficient.numerator.degrees(), coefficient.denominator.degrees(), strict=False)
        return [generator for generator, upper, lower in degrees if max(upper, lower) > 0]

    def evaluate(self, coefficient: Coefficient, point: Mapping[Term, fmpq]) -> fmpq | None:
        """Return the value of `coefficient`, or None at a pole. A generator that `point` lacks has the value 1."""
        if (constant := coefficient.get_constant()) is not None:
            return constant
        spend_effort(10)
        values = [point.get(generator, fmpq(1)) for generator in self.generators]
        values += [fmpq(0)] * (MAX_GENERATORS - len(values))
        denominator = coefficient.denominator(*values)
        return coefficient.numerator(*values) / denominator if denominator else None
