"""Hypergeometric terms: a rational function of the index, times factorials, binomials and powers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import mul as times

from symvc.automation.tactics.sums.rational_functions import (
    MAX_DEGREE,
    ONE_FUNCTION,
    NotApplicableError,
    Polynomial,
    RationalFunction,
    RationalFunctionField,
)
from symvc.automation.term_analysis import split_integer_offset
from symvc.kernel.terms import ONE, ZERO, Term, add, exp, make_number, make_term, mul, substitute


@dataclass(frozen=True)
class HypergeometricTerm:
    rational: RationalFunction
    special_factors: Mapping[Term, int]  # maps each non-rational factor to its exponent

    def __mul__(self, other: HypergeometricTerm) -> HypergeometricTerm:
        return HypergeometricTerm(
            self.rational * other.rational, _merge_exponents(self.special_factors, other.special_factors)
        )

    def __pow__(self, n: int) -> HypergeometricTerm:
        return HypergeometricTerm(
            self.rational**n, {factor: power * n for factor, power in self.special_factors.items() if n}
        )


def _merge_exponents(first: Mapping[Term, int], second: Mapping[Term, int], sign: int = 1) -> dict[Term, int]:
    powers = {factor: first.get(factor, 0) + sign * second.get(factor, 0) for factor in (*first, *second)}
    return {factor: power for factor, power in powers.items() if power}


def split_power(power: Term) -> tuple[Term, Term]:
    return (exp(ONE), power.args[0]) if power.op == "exp" else (power.args[0], power.args[1])


class HypergeometricField(RationalFunctionField):
    """Converts terms to hypergeometric terms in an index, and computes their quotients."""

    def split_similarity_classes(self, term: Term) -> list[HypergeometricTerm]:
        """Write `term` as a sum of hypergeometric terms, no two of which have a rational quotient."""
        match term.op, term.args:
            case "add", args:
                return self._collect_similar_terms(part for arg in args for part in self.split_similarity_classes(arg))
            case "mul", args:
                return reduce(self._multiply_sums, map(self.split_similarity_classes, args))
            case "pow", (base, exponent) if exponent.op == "num" and exponent.data.q == 1:
                parts, n = self.split_similarity_classes(base), int(exponent.data.p)
                if len(parts) == 1:
                    return [parts[0] ** n]
                if 0 < n <= 4:
                    return reduce(self._multiply_sums, [parts] * n)
            case "pow", (base, exponent) if self.index not in base.free and exponent.free:
                return [HypergeometricTerm(ONE_FUNCTION, {term: 1})]
            case "exp" | "factorial" | "binomial", _ if term.free:
                return [HypergeometricTerm(ONE_FUNCTION, {term: 1})]
        if self.index in term.free and (normal := self.simplifier.normalize_term(term)) is not term:
            return self.split_similarity_classes(normal)
        return [HypergeometricTerm(self.to_rational_function(term), {})]

    def _multiply_sums(
        self, first: list[HypergeometricTerm], second: list[HypergeometricTerm]
    ) -> list[HypergeometricTerm]:
        return self._collect_similar_terms(a * b for a in first for b in second)

    def _collect_similar_terms(self, parts: Iterable[HypergeometricTerm]) -> list[HypergeometricTerm]:
        classes: list[HypergeometricTerm] = []
        for part in parts:
            for class_index, other in enumerate(classes):
                if (ratio := self.find_rational_quotient(part, other)) is not None:
                    classes[class_index] = HypergeometricTerm(other.rational + ratio, other.special_factors)
                    break
            else:
                classes.append(part)
        return [part for part in classes if part.rational.numerator != 0]

    def to_hypergeometric(self, term: Term) -> HypergeometricTerm:
        if len(parts := self.split_similarity_classes(term)) != 1:
            raise NotApplicableError
        return parts[0]

    def hypergeometric_to_term(self, part: HypergeometricTerm) -> Term:
        return mul(self.to_term(part.rational), *(factor**power for factor, power in part.special_factors.items()))

    def find_rational_quotient(self, part: HypergeometricTerm, other: HypergeometricTerm) -> RationalFunction | None:
        """Return `part` divided by the special factors of `other`, or None if the quotient is not rational."""
        factorials: Counter[Term] = Counter()
        exponents: dict[Term, list[Term]] = {}
        for factor, power in _merge_exponents(part.special_factors, other.special_factors, -1).items():
            if factor.op in ("factorial", "binomial"):
                upper, *lower = factor.args
                factorials[upper] += power
                for argument in (*lower, *(upper - b for b in lower)):
                    factorials[argument] -= power
            else:
                base, exponent = split_power(factor)
                exponents.setdefault(base, []).append(power * exponent)
        try:
            quotients = [*self._iter_factorial_quotients(factorials), *self._iter_power_quotients(exponents)]
            return reduce(times, quotients, part.rational)
        except NotApplicableError:
            return None

    def _iter_factorial_quotients(self, powers: Counter[Term]) -> Iterator[RationalFunction]:
        residual_powers: Counter[Term] = Counter()
        for argument, power in powers.items():
            start, shift = split_integer_offset(self.simplifier.normalize_term(argument))
            if abs(shift) > MAX_DEGREE:
                raise NotApplicableError
            residual_powers[start] += power
            for step in range(min(shift, 0), max(shift, 0)) if power else ():
                yield self.to_rational_function(start + step + 1) ** (power if shift > 0 else -power)
        for start, power in residual_powers.items():
            if power and start is not ZERO:
                yield self.to_rational_function(make_term("factorial", start)) ** power

    def _iter_power_quotients(self, exponents: Mapping[Term, list[Term]]) -> Iterator[RationalFunction]:
        growth = ONE_FUNCTION
        for base, parts in exponents.items():
            exponent = self.simplifier.normalize_term(add(*parts))
            first, second = (substitute(exponent, {self.index: make_number(position)}) for position in (0, 1))
            if self.simplifier.normalize_term(exponent - first - (second - first) * self.index) is not ZERO:
                raise NotApplicableError
            growth *= self._convert_power(base, second - first)
            yield self._convert_power(base, first)
        if growth != ONE_FUNCTION:
            raise NotApplicableError

    def _convert_power(self, base: Term, exponent: Term) -> RationalFunction:
        exponent = self.simplifier.normalize_term(exponent)
        return self.to_rational_function(exp(exponent) if base is exp(ONE) else base**exponent)

    def shift_special_factors(self, part: HypergeometricTerm, variable: Term, steps: int = 1) -> HypergeometricTerm:
        """Return the special factors of `part`, with `variable` shifted by `steps`."""
        substitution = {variable: variable + steps}
        return HypergeometricTerm(
            ONE_FUNCTION, {substitute(factor, substitution): power for factor, power in part.special_factors.items()}
        )

    def get_term_ratio(self, part: HypergeometricTerm) -> RationalFunction:
        """Return the ratio t(k + 1)/t(k) of consecutive terms."""
        if (ratio := self.find_rational_quotient(self.shift_special_factors(part, self.index), part)) is None:
            raise NotApplicableError
        return ratio * part.rational.shift_index(1) / part.rational

    def absorb_singularities(self, part: HypergeometricTerm, is_nonzero: Callable[[Term], bool]) -> HypergeometricTerm:
        """Rewrite `part` so that factorials absorb its poles, and powers absorb factors of a base that may be zero."""
        for factor, power in part.special_factors.items():
            for other, divisor, multiplier in self._iter_contiguous_factors(factor, power):
                if not self._is_divisor(divisor, part.rational.denominator):
                    continue
                if not self._is_divisor(multiplier, part.rational.numerator):
                    continue
                if is_nonzero(multiplier if divisor is ONE else divisor):
                    continue
                sign = 1 if power > 0 else -1
                factors = _merge_exponents(_merge_exponents(part.special_factors, {factor: -sign}), {other: sign})
                rational = self.find_rational_quotient(part, HypergeometricTerm(ONE_FUNCTION, factors))
                if rational is not None and rational != part.rational:
                    return self.absorb_singularities(HypergeometricTerm(rational, factors), is_nonzero)
        return part

    def _is_divisor(self, term: Term, polynomial: Polynomial) -> bool:
        divisor = self.to_rational_function(term).numerator
        return term is ONE or (not divisor.is_constant() and bool(polynomial % divisor == 0))

    def _iter_contiguous_factors(self, factor: Term, power: int) -> Iterator[tuple[Term, Term, Term]]:
        """Yield replacements for `factor`, each with the terms that it removes from the denominator and numerator."""
        match factor.op, factor.args:
            case "binomial", (n, k) if power > 0 and self.index in factor.free:
                yield make_term("binomial", n, k + 1), k + 1, n - k
                yield make_term("binomial", n, k - 1), n - k + 1, k
                yield make_term("binomial", n + 1, k), n - k + 1, ONE
                yield make_term("binomial", n + 1, k + 1), k + 1, ONE
            case "factorial", (n,):
                yield make_term("factorial", n - 1 if power > 0 else n + 1), n if power > 0 else n + 1, ONE
            case "pow", (base, exponent) if power > 0:
                yield make_term("pow", base, exponent + 1), ONE, base
