"""Sums of monomials with rational exponents: the representation of the normal form. FLINT does the factoring.

Invariant: a base with a negative exponent is nonzero, and a base with a fractional exponent is nonnegative. The caller
that builds a monomial must establish it. The laws of exponents then hold, and every operation here preserves it.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb, floor, gcd, lcm

from flint import fmpq, fmpq_mpoly_ctx

from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import MINUS_ONE, Term, add, exp, get_sort_key, make_number, make_term, mul
from symvc.kernel.theorem import is_integer_valued

type Exponent = int | Fraction  # not fmpq, which is slow to hash
type Monomial = frozenset[tuple[Term, Exponent]]
type Poly = dict[Monomial, fmpq]
type Powers = dict[Term, Exponent]

CONSTANT_MONOMIAL: Monomial = frozenset()
UNIT_COEFFICIENT = fmpq(1)
MAX_EXPANDED_TERMS, MAX_EXPANDED_POWER = 500, 24
MAX_FACTORED_TERMS, MAX_FACTORED_DEGREE, MAX_FACTORED_BITS = 400, 48, 1000
MAX_NUMBER_BITS = 20_000


def make_constant_poly(value: fmpq | int) -> Poly:
    return {CONSTANT_MONOMIAL: fmpq(value)} if value else {}


def make_atom_poly(base: Term) -> Poly:
    return {frozenset({(base, 1)}): UNIT_COEFFICIENT}


def get_constant_value(poly: Poly) -> fmpq | None:
    return fmpq(0) if not poly else poly.get(CONSTANT_MONOMIAL) if len(poly) == 1 else None


def rational_to_exponent(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def exponent_to_rational(exponent: Exponent) -> fmpq:
    return fmpq(exponent.numerator, exponent.denominator)


def scale_poly(poly: Poly, factor: fmpq | int) -> Poly:
    return {monomial: coefficient * factor for monomial, coefficient in poly.items()} if factor else {}


def sum_polys(polys: Iterable[Poly]) -> Poly:
    result: Poly = {}
    for poly in polys:
        for monomial, coefficient in poly.items():
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def sort_powers(monomial: Iterable[tuple[Term, Exponent]]) -> list[tuple[Term, Exponent]]:
    return sorted(monomial, key=lambda pair: (pair[0].size, pair[0].key))


def powers_to_term(powers: Iterable[tuple[Term, Exponent]]) -> Term:
    """Return the product of `powers` as a term, with all exponentials merged into one."""
    factors, exponents = [], []
    for base, exponent in sort_powers(powers):
        if base.op == "exp":
            exponents.append(
                base.args[0] if exponent == 1 else mul(make_number(exponent_to_rational(exponent)), base.args[0])
            )
        else:
            factors.append(
                base if exponent == 1 else make_term("pow", base, make_number(exponent_to_rational(exponent)))
            )
    if exponents:
        factors.append(exp(add(*exponents)))
    return factors[0] if len(factors) == 1 else mul(*factors)


monomial_to_term = lru_cache(maxsize=4096)(powers_to_term)


def poly_to_term(poly: Poly) -> Term:
    spend_effort(4 * len(poly))
    summands = sorted(
        ((monomial_to_term(m), coefficient) for m, coefficient in poly.items()), key=lambda p: (p[0].size, p[0].key)
    )
    terms = [
        product if coefficient == UNIT_COEFFICIENT else mul(make_number(coefficient), product)
        for product, coefficient in summands
    ]
    return terms[0] if len(terms) == 1 else add(*terms)


class PolynomialAlgebra:
    """The ring operations. A base can be a sum; `to_poly` returns the polynomial that it denotes."""

    def to_poly(self, term: Term) -> Poly:
        raise NotImplementedError

    def _to_base_term(self, poly: Poly) -> Term:
        raise NotImplementedError

    def make_monomial(self, powers: Powers, coefficient: fmpq = UNIT_COEFFICIENT) -> Poly:
        """Return `coefficient` times the product of `powers`, expanding small integer powers of numbers and of sums."""
        unexpanded, expanded, negated = [], [], []
        for base, exponent in powers.items():
            if base.op == "num" and abs(exponent) * base.data.height_bits() <= MAX_NUMBER_BITS:
                coefficient, exponent = coefficient * base.data ** floor(exponent), exponent % 1
            elif base.op == "add" and 1 <= exponent <= MAX_EXPANDED_POWER:
                if exponent < 2 or comb(len(base.args) + floor(exponent) - 1, floor(exponent)) <= MAX_EXPANDED_TERMS:
                    expanded += [base] * floor(exponent)
                    exponent %= 1
            elif base.op == "mul" and base.args[0] is MINUS_ONE and len(base.args) == 2 and not 0 < exponent < 1:
                integer_part, exponent = floor(exponent), exponent % 1  # an atom negated to take its root
                negated.append(self.make_monomial({base.args[1]: integer_part}, fmpq(-1 if integer_part % 2 else 1)))
            elif base.op == "abs" and 2 <= exponent <= MAX_EXPANDED_POWER:
                expanded += [base.args[0]] * (floor(exponent) // 2 * 2)
                exponent %= 2
            elif base.op == "indicator" and exponent > 1:
                exponent = 1
            elif base.op == "pow" and base.args[0] is MINUS_ONE and exponent.denominator == 1:
                exponent = exponent % 2 if is_integer_valued(base.args[1]) else exponent
            if exponent:
                unexpanded.append((base, exponent.numerator if exponent.denominator == 1 else exponent))
        result = {frozenset(unexpanded): coefficient}
        return reduce(self.multiply, [*negated, *map(self.to_poly, sorted(expanded, key=get_sort_key))], result)

    def multiply(self, left: Poly, right: Poly) -> Poly:
        spend_effort(2 * len(left) * len(right))
        result: Poly = {}
        for first, first_coefficient in left.items():
            first_powers = dict(first)
            for second, second_coefficient in right.items():
                coefficient = first_coefficient * second_coefficient
                if any(base in first_powers for base, _ in second):
                    powers = dict(first_powers)
                    for base, exponent in second:
                        powers[base] = powers.get(base, 0) + exponent
                    product = self.make_monomial(powers, coefficient)
                else:
                    product = {first | second: coefficient}
                for monomial, coefficient in product.items():
                    result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
        return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}

    def reduce_fractions(self, poly: Poly) -> Poly:
        """Apply long division by each denominator, monomial by monomial so that it is additive: x/(x + 1) = 1 - 1/(x +
        1).
        """
        return sum_polys(self._reduce_fraction(monomial, coefficient) for monomial, coefficient in poly.items())

    def _reduce_fraction(self, monomial: Monomial, coefficient: fmpq) -> Poly:
        powers = dict(monomial)
        for base, exponent in sort_powers(monomial):
            if base.op == "add" and exponent <= -1:
                divisor = self.to_poly(base)
                leading_monomial = max(divisor, key=lambda m: (sum(e for _, e in m), sorted((b.key, e) for b, e in m)))
                is_polynomial = all(b.op == "var" and e >= 1 for m in divisor for b, e in m)
                if is_polynomial and all(e <= powers.get(b, 0) <= MAX_EXPANDED_POWER for b, e in leading_monomial):
                    powers.update((b, powers[b] - e) for b, e in leading_monomial)
                    negated_tail = {m: -w for m, w in divisor.items() if m != leading_monomial}
                    quotient = self.make_monomial(
                        {**powers, base: exponent + 1}, coefficient / divisor[leading_monomial]
                    )
                    remainder = self.multiply(
                        self.make_monomial(powers, coefficient / divisor[leading_monomial]), negated_tail
                    )
                    return self.reduce_fractions(sum_polys([quotient, remainder]))
        return {monomial: coefficient}

    def extract_content(self, poly: Poly) -> tuple[Poly, Powers]:
        """Factor out the lowest power of each base. Return the cofactor, with no denominator or common base, and the
        powers.
        """
        content: Powers = {}
        while poly:
            power_maps = [dict(monomial) for monomial in poly]
            min_exponents = {
                base: min(power_map.get(base, 0) for power_map in power_maps)
                for base in {b for power_map in power_maps for b in power_map}
            }
            min_exponents = {base: exponent for base, exponent in min_exponents.items() if exponent}
            if not min_exponents:
                break
            spend_effort(3 * len(power_maps) * len(min_exponents))
            for base, exponent in min_exponents.items():
                content[base] = content.get(base, 0) + exponent
                for power_map in power_maps:
                    power_map[base] = power_map.get(base, 0) - exponent
            poly = sum_polys(map(self.make_monomial, power_maps, poly.values(), strict=False))
        return poly, content

    def is_zero(self, poly: Poly) -> bool:
        has_sum_base = any(base.op == "add" for monomial in poly for base, _ in monomial)
        return not (self.extract_content(poly)[0] if has_sum_base else poly)

    def _factor_poly(self, poly: Poly) -> tuple[fmpq, Powers]:
        """Return a coefficient and powers whose product is `poly`."""
        poly, powers = self.extract_content(poly)
        if len(poly) <= 1:
            return poly.get(CONSTANT_MONOMIAL, fmpq(0)), powers
        coefficient, factors = _find_irreducible_factors(poly)
        for factor, multiplicity in factors:
            leading_coefficient = factor[
                min(factor, key=lambda monomial: (-len(monomial), monomial_to_term(monomial).key))
            ]
            content = fmpq(gcd(*(int(w.p) for w in factor.values())), lcm(*(int(w.q) for w in factor.values())))
            content = content if leading_coefficient > 0 else -content
            base = self._to_base_term(scale_poly(factor, 1 / content))
            coefficient, powers[base] = coefficient * content**multiplicity, powers.get(base, 0) + multiplicity
        return coefficient, {base: exponent for base, exponent in powers.items() if exponent}


def _find_irreducible_factors(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """Factor `poly` with FLINT. A large polynomial is returned unfactored, because FLINT cannot be interrupted."""
    power_maps = [dict(monomial) for monomial in poly]
    bases = sorted({base for power_map in power_maps for base in power_map}, key=get_sort_key)
    if any([power_map[base] for power_map in power_maps if base in power_map] == [1] for base in bases):
        return UNIT_COEFFICIENT, [(poly, 1)]  # of degree one in some base, with a monomial as its coefficient
    steps: list[Exponent] = []
    for base in bases:
        exponents = [power_map[base] for power_map in power_maps if base in power_map]
        denominator = lcm(*(exponent.denominator for exponent in exponents))
        is_large = max(exponents) * denominator > MAX_FACTORED_DEGREE
        numerator = gcd(*(exponent.numerator for exponent in exponents)) if is_large else 1
        steps.append(numerator if denominator == 1 else Fraction(numerator, denominator))
    degrees = [
        tuple(power_map.get(base, 0) // step for base, step in zip(bases, steps, strict=True))
        for power_map in power_maps
    ]
    is_too_large = len(power_maps) > MAX_FACTORED_TERMS or max(map(sum, degrees)) > MAX_FACTORED_DEGREE
    if is_too_large or max(coefficient.height_bits() for coefficient in poly.values()) > MAX_FACTORED_BITS:
        return UNIT_COEFFICIENT, [(poly, 1)]
    spend_effort(40 + 5 * len(power_maps) * len(bases))
    ring = fmpq_mpoly_ctx.get(("x", len(bases)))
    coefficient, factors = ring.from_dict(dict(zip(degrees, poly.values(), strict=True))).factor()

    def restore_monomial(degree: Iterable[int]) -> Monomial:
        exponents = ((base, int(d) * step) for base, d, step in zip(bases, degree, steps, strict=True) if d)
        return frozenset((base, e.numerator if e.denominator == 1 else e) for base, e in exponents)

    return coefficient, [
        ({restore_monomial(degree): w for degree, w in factor.terms()}, int(n)) for factor, n in factors
    ]
