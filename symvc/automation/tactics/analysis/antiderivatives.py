"""Propose an antiderivative, by rules on the monomials of the normal form. The kernel differentiates the result."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.inversion import get_coefficients, guess_solutions
from symvc.automation.polynomial_forms import collect_coefficients
from symvc.automation.tactics.analysis.special_functions import WAVE_OPS
from symvc.automation.tactics.analysis.steps import StepFailed, attempt, expect, factor_term
from symvc.kernel.budget import spend_effort
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.oracles.polynomials import Monomial, exponent_to_rational, monomial_to_term, poly_to_term, sort_powers
from symvc.kernel.terms import (
    HALF,
    MINUS_ONE,
    PI,
    ZERO,
    Term,
    add,
    exp,
    iter_subterms,
    log,
    make_and,
    make_number,
    make_term,
    mul,
    ne,
    substitute,
)

MAX_SUBSTITUTIONS, MAX_NESTING, MAX_SIZE, MAX_CANDIDATES = 2, 24, 400, 4
INVERSE_OPS = frozenset({"log", "atan", "erf"})  # differentiation makes these simpler
type Factors = dict[Term, Term]  # the exponent of each base


class Product(NamedTuple):
    """A product of powers and exp(`exponent`), all of which depend on the variable of integration."""

    factors: Factors
    exponent: Term = ZERO

    def to_term(self) -> Term:
        return mul(*(base**power for base, power in self.factors.items() if power is not ZERO), exp(self.exponent))

    def multiply(self, base: Term, power: int) -> Product:
        """Return the product times an integer power of `base`."""
        return Product(self.factors | {base: self.factors.get(base, ZERO) + power}, self.exponent)

    def remove(self, base: Term) -> Product:
        return Product({other: power for other, power in self.factors.items() if other is not base}, self.exponent)


def split_product(context: Context, monomial: Monomial, x: Term) -> Product:
    """Return `monomial`, whose bases all depend on `x`, with each exp(p*log(u)) as a power of u."""
    factors: Factors = {}
    exponent = ZERO
    for base, multiplicity in sort_powers(monomial):
        power = make_number(exponent_to_rational(multiplicity))
        if base.op == "exp":
            parts = base.args[0].args if base.args[0].op == "mul" else base.args
            dependent = [part for part in parts if x in part.free]
            if len(dependent) > 1 or dependent[0].op != "log":
                exponent += power * base.args[0]
                continue
            base, power = dependent[0].args[0], mul(power, *(part for part in parts if x not in part.free))
        elif base.op == "pow" and x not in base.args[1].free:
            base, power = base.args[0], power * base.args[1]
        factors[base] = context.normalize(factors.get(base, ZERO) + power)
    return Product(factors, exponent)


def find_antiderivative(context: Context, term: Term, x: Term) -> Term | None:
    """Return a candidate antiderivative of `term`, for the values of `x` that the facts of `context` allow."""
    antiderivative = attempt(AntiderivativeSearch(context, x, MAX_SUBSTITUTIONS).integrate, term)
    if antiderivative is None:
        return None
    signs = {
        part: sign * part.args[0]
        for part in iter_subterms(antiderivative)
        if part.op == "abs" and (sign := context.evaluator.estimate_sign(part.args[0]))
    }
    return substitute(antiderivative, signs)


def _is_natural(term: Term) -> bool:
    return term.op == "num" and term.data.q == 1 and term.data >= 0


def _is_negative_integer(term: Term) -> bool:
    return term.op == "num" and term.data.q == 1 and term.data < 0


def _make_log_magnitude(term: Term) -> Term:
    return log(make_term("abs", term))


class AntiderivativeSearch:
    def __init__(self, context: Context, x: Term, substitution_count: int) -> None:
        self.context, self.x, self.substitution_count = context, x, substitution_count
        self._results: dict[Monomial, Term | None] = {}
        self._nesting = 0

    def integrate(self, term: Term) -> Term:
        if self._nesting >= MAX_NESTING or term.size > MAX_SIZE:
            raise StepFailed
        spend_effort(50)
        self._nesting += 1
        try:
            result = attempt(self._integrate_termwise, term)
            return self._integrate_as_whole(self.context.normalize(term)) if result is None else result
        finally:
            self._nesting -= 1

    def _integrate_termwise(self, term: Term) -> Term:
        groups = collect_coefficients(self.context.simplifier.to_poly(term), lambda base, _: self.x in base.free)
        return add(*(poly_to_term(weight) * self._integrate_monomial(monomial) for monomial, weight in groups.items()))

    def _integrate_monomial(self, monomial: Monomial) -> Term:
        if monomial not in self._results:
            self._results[monomial] = None  # set first, to prevent recursion on the same monomial
            product = split_product(self.context, monomial, self.x)
            rules = self._integrate_algebraic, self._integrate_gaussian, self._integrate_waves, self._integrate_by_parts
            steps = [*(partial(rule, product) for rule in rules), partial(self._substitute, monomial_to_term(monomial))]
            self._results[monomial] = next((r for step in steps if (r := attempt(step)) is not None), None)
        return expect(self._results[monomial])

    def _get_coefficients(self, term: Term) -> list[Term]:
        """Return the coefficients of `term` in ascending order, if it is at most quadratic."""
        coefficients = get_coefficients(self.context.normalize(term), self.x, 2)
        return [self.context.normalize(coefficient) for coefficient in expect(coefficients or None)]

    def _differentiate(self, term: Term) -> Term:
        return self.context.normalize(differentiate_term(term, self.x))

    # Powers of linear and quadratic functions

    def _integrate_algebraic(self, product: Product) -> Term:
        x, factors = self.x, product.factors
        if product.exponent is not ZERO:
            raise StepFailed
        degree = factors[x] if x in factors and _is_natural(factors[x]) else ZERO
        bases = {base: self._get_coefficients(base) for base in factors if base is not x or degree is ZERO}
        match list(bases):
            case []:
                return x ** (degree + 1) / (degree + 1)
            case [base] if len(bases[base]) == 3:
                return self._integrate_quadratic(base, factors[base], int(degree.data.p))
            case [base] if degree is ZERO:
                power, slope = self.context.normalize(factors[base] + 1), bases[base][1]
                return _make_log_magnitude(base) / slope if power is ZERO else base**power / power / slope
            case [base]:
                (intercept, slope), reduced = bases[base], product.multiply(x, -1)
                return self.integrate((reduced.multiply(base, 1).to_term() - intercept * reduced.to_term()) / slope)
            case [first, second] if factors[first] is factors[second] and not _is_negative_integer(factors[first]):
                return self._integrate_quadratic(first * second, factors[first], int(degree.data.p))
        return self._integrate_partial_fractions(product, bases)

    def _integrate_partial_fractions(self, product: Product, bases: dict[Term, list[Term]]) -> Term:
        """Separate two denominators u and v, where v = q*u + r with a constant r."""
        if not all(_is_negative_integer(product.factors[base]) for base in bases):
            raise StepFailed
        first, second, *_ = sorted(bases, key=lambda base: len(bases[base]))
        divisor, dividend = bases[first], bases[second]
        quotient = dividend[-1] / divisor[-1]
        if len(dividend) > len(divisor):
            quotient = quotient * self.x + (dividend[1] - quotient * divisor[0]) / divisor[1]
        remainder = self.context.normalize(second - quotient * first)
        if self.x in remainder.free:
            raise StepFailed
        without_second, without_first = (product.multiply(base, 1).to_term() for base in (second, first))
        return self.integrate((without_second - quotient * without_first) / remainder)

    def _integrate_quadratic(self, base: Term, power: Term, degree: int) -> Term:
        """Integrate x**`degree` times a `power` of the quadratic `base`."""
        coefficients = self._get_coefficients(base)
        if len(coefficients) != 3 or power.op != "num" or abs(power.data) + degree > 12:
            raise StepFailed
        spend_effort(50)
        c, b, a = coefficients
        integrate = partial(self._integrate_quadratic, base)
        slope, discriminant = 2 * a * self.x + b, self.context.normalize(b**2 - 4 * a * c)
        if _is_natural(power):
            return self.integrate(self.x**degree * base**power)
        if degree >= 2:
            lower_terms = b * integrate(power, degree - 1) if b is not ZERO else ZERO
            return (integrate(power + 1, degree - 2) - lower_terms - c * integrate(power, degree - 2)) / a
        if degree == 1:
            composite = _make_log_magnitude(base) if power is MINUS_ONE else base ** (power + 1) / (power + 1)
            return (composite - (b * integrate(power, 0) if b is not ZERO else ZERO)) / (2 * a)
        if power.data < -1:
            weight = 2 * a * (2 * power + 3)
            remainder = weight * integrate(power + 1, 0) if power.data != fmpq(-3, 2) else ZERO
            return (slope * base ** (power + 1) - remainder) / ((power + 1) * discriminant)
        if power.data > 0:
            return (slope * base**power - power * discriminant * integrate(power - 1, 0)) / (2 * a * (2 * power + 1))
        if power is MINUS_ONE and self.context.evaluator.estimate_sign(discriminant) > 0:
            root = discriminant**HALF
            return (_make_log_magnitude(slope - root) - _make_log_magnitude(slope + root)) / root
        if power is MINUS_ONE:
            root = self.context.normalize((-discriminant) ** HALF)
            return 2 * make_term("atan", slope / root) / root
        if power.data != fmpq(-1, 2):
            raise StepFailed
        if self.context.evaluator.estimate_sign(a) > 0:
            return _make_log_magnitude(slope + 2 * a**HALF * base**HALF) / a**HALF
        return -2 * make_term("atan", slope / (discriminant**HALF + 2 * (-a) ** HALF * base**HALF)) / (-a) ** HALF

    # Exponentials, sines and cosines

    def _integrate_gaussian(self, product: Product) -> Term:
        """Integrate an integer power of x times the exponential of a quadratic."""
        x, coefficients = self.x, self._get_coefficients(product.exponent)
        degree, exponential = product.factors.get(x, ZERO), exp(product.exponent)
        if len(coefficients) != 3 or product.factors.keys() - {x} or degree.op != "num" or degree.data.q != 1:
            raise StepFailed
        c, b, a = coefficients
        if degree.data < -1:
            primitive = x ** (degree + 1) / (degree + 1)
            return primitive * exponential - self.integrate(primitive * (2 * a * x + b) * exponential)
        if degree.data > 0:
            polynomial = x ** (degree - 1) / (2 * a)
            remainder = (self._differentiate(polynomial) + b * polynomial) * exponential
            return polynomial * exponential - self.integrate(remainder)
        if degree is not ZERO or self.context.evaluator.estimate_sign(a) >= 0:
            raise StepFailed
        root = self.context.normalize((-a) ** HALF)
        return PI**HALF / (2 * root) * exp(c - b**2 / (4 * a)) * make_term("erf", root * (x + b / (2 * a)))

    def _integrate_waves(self, product: Product) -> Term:
        """Integrate a product of sines and cosines of linear functions, and the exponential of one."""
        if not all(base.op in WAVE_OPS and _is_natural(power) for base, power in product.factors.items()):
            raise StepFailed
        waves = [base for base, power in product.factors.items() for _ in range(min(int(power.data.p), 12))]
        rate, *frequencies = map(self._differentiate, (product.exponent, *(wave.args[0] for wave in waves)))
        if any(self.x in constant.free for constant in (rate, *frequencies)) or len(waves) > 8:
            raise StepFailed
        exponential = exp(product.exponent)
        if not waves:
            return exponential / rate
        if len(waves) == 1:
            return exponential * (rate * waves[0] - self._differentiate(waves[0])) / (rate**2 + frequencies[0] ** 2)
        first, second = sorted(waves[:2], key=lambda wave: wave.op != "sin")
        op = "cos" if first.op == second.op else "sin"
        difference, total = (make_term(op, first.args[0] + sign * second.args[0]) for sign in (-1, 1))
        linear = (difference - total if second.op == "sin" else difference + total) / 2
        return self.integrate(mul(linear, *waves[2:], exponential))

    # Parts and substitution

    def _integrate_by_parts(self, product: Product) -> Term:
        natural_bases = [base for base, power in product.factors.items() if _is_natural(power)]
        differentiated = next((base for base in natural_bases if base.op in INVERSE_OPS), self.x)
        if differentiated not in natural_bases:
            raise StepFailed
        if differentiated is self.x and any(
            base.op not in (*WAVE_OPS, "derivative", "var") for base in product.factors
        ):
            raise StepFailed
        factor = differentiated ** product.factors[differentiated]
        primitive = self.integrate(product.remove(differentiated).to_term())
        return factor * primitive - self.integrate(self._differentiate(factor) * primitive)

    def _integrate_as_whole(self, term: Term) -> Term:
        """Integrate a sum whose terms may have no antiderivatives of their own."""
        if term.op != "add":
            raise StepFailed
        for summand in term.args:
            for derivative in (part for part in iter_subterms(summand, under_binders=False) if part.op == "derivative"):
                variable, function, point = derivative.args
                guess = substitute(summand, {derivative: substitute(function, {variable: point})})
                remainder = self.context.normalize(term - self._differentiate(guess))
                if remainder.size < term.size - summand.size:
                    return guess + self.integrate(remainder)
        return self._substitute(term)

    def _substitute(self, term: Term) -> Term:
        if term.op == "derivative" and term.args[2] is self.x and self.x not in term.args[1].free:
            return substitute(term.args[1], {term.args[0]: self.x})
        candidates = list(dict.fromkeys(self._iter_inner_functions(term))) if self.substitution_count else []
        for function in candidates[:MAX_CANDIDATES]:
            if (result := attempt(self._integrate_composition, term, function)) is not None:
                return result
        return self._substitute_half_angle(term)

    def _substitute_half_angle(self, term: Term) -> Term:
        """Integrate a rational function of the sine and cosine of one angle, by the tangent of half the angle."""
        context, x = self.context, self.x
        angles = {part.args[0] for part in iter_subterms(term) if part.op in WAVE_OPS and x in part.free}
        if len(angles) != 1 or not self.substitution_count:
            raise StepFailed
        angle, y = angles.pop(), context.make_fresh_variable(x, term, x)
        sine, cosine = (make_term(op, angle) for op in WAVE_OPS)
        rational = substitute(term, {sine: 2 * y / (1 + y**2), cosine: (1 - y**2) / (1 + y**2)})
        integrand = 2 * rational / (1 + y**2) / self._differentiate(angle)
        if x in integrand.free:
            raise StepFailed
        inner = context.enter_binder(y, make_and(ne(0, y), ne(1, y), ne(-1, y)))
        result = AntiderivativeSearch(inner, y, 0).integrate(factor_term(inner, integrand))
        return substitute(result, {y: sine / (1 + cosine)})

    def _iter_inner_functions(self, term: Term) -> Iterator[Term]:
        """Yield candidates for a new variable, the outermost first."""
        x = self.x
        for part in reversed(list(iter_subterms(term, under_binders=False))):
            if x not in part.free:
                continue
            if part.op == "pow" and part.args[1].op == "num" and part.args[1].data.q > 1:
                yield part.args[0] ** make_number(1, int(part.args[1].data.q))
            elif part.op == "pow" and part.args[0].op == "add":
                yield part.args[0]
            elif part.op == "exp" and x not in self._differentiate(part.args[0]).free:
                yield part
            elif part.op in ("exp", *WAVE_OPS) and x in self._differentiate(part.args[0]).free:
                yield part.args[0]
            elif part.op in (*INVERSE_OPS, *WAVE_OPS, "apply"):
                yield part

    def _integrate_composition(self, term: Term, function: Term) -> Term:
        context, x = self.context, self.x
        sign = context.evaluator.estimate_sign(function)
        function = -function if sign < 0 else function
        y, slope = context.make_fresh_variable(x, term, x), self._differentiate(function)
        if slope is ZERO:
            raise StepFailed
        generic = context.with_assumptions(ne(0, slope))
        quotient = substitute(generic.normalize(term / slope), {function: y})
        if x in quotient.free:
            solutions = guess_solutions(function, x, y)
            valid = (s for s in solutions if context.evaluator.is_always_zero(substitute(s, {y: function}) - x))
            quotient = substitute(quotient, {x: expect(next(valid, solutions[0] if solutions else None))})
        inner = context.enter_binder(y, 0 < y if sign else y <= y)
        result = AntiderivativeSearch(inner, y, self.substitution_count - 1).integrate(quotient)
        antiderivative = substitute(result, {y: function})
        magnitudes = {p: context.normalize(p) for p in iter_subterms(antiderivative) if p.op == "abs"}
        error = attempt(differentiate_term, substitute(antiderivative, magnitudes), x)
        if error is not None and context.evaluator.is_refuted(make_term("eq", error, term)):
            raise StepFailed
        return antiderivative
