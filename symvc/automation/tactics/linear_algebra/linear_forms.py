"""A number as a linear combination of products of atoms, whose coefficients are rational functions of parameters."""

from collections import Counter
from collections.abc import Callable
from functools import reduce
from itertools import filterfalse
from operator import and_

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.atoms import is_parameter, is_square_root
from symvc.automation.tactics.linear_algebra.coefficients import (
    UNIT_COEFFICIENT,
    Coefficient,
    CoefficientField,
    accumulate,
    make_coefficient,
)
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.linear_algebra.words import Monomial, Polynomial, polynomial_to_number, sort_summands
from symvc.kernel.terms import HALF, MINUS_ONE, Term, add, get_sort_key, make_term, mul

type LinearForm = dict[Monomial, Coefficient]  # the empty monomial is the constant


class Linearizer:
    """The forms are exact where each radicand is nonnegative and each denominator nonzero, which it does not check."""

    def __init__(
        self, context: Context, normalizer: MatrixNormalizer, is_coefficient: Callable[[Term], bool] = is_parameter
    ) -> None:
        self._context, self._normalizer, self._is_coefficient = context, normalizer, is_coefficient
        self.field = CoefficientField()
        self._forms: dict[Term, LinearForm] = {}
        self._roots: dict[Term, tuple[Coefficient, Term]] = {}

    def to_form(self, term: Term) -> LinearForm:
        """Return the form of the number `term`. The caller must not modify it."""
        normal = self._normalizer.normalize(term)
        if normal not in self._forms:
            form: LinearForm = {}
            for (monomial, _), coefficient in self._normalizer.to_polynomial(normal).items():
                accumulate(form, self._convert_monomial(monomial), make_coefficient(coefficient))
            self._forms[normal] = form
        return self._forms[normal]

    def to_term(self, form: LinearForm) -> Term:
        return add(*(mul(self.field.to_term(coefficient), *monomial) for monomial, coefficient in form.items()))

    def simplify(self, term: Term) -> Term:
        return self.to_term(self.to_form(term))

    def multiply_form(self, form: LinearForm, factor: Term) -> LinearForm:
        product: LinearForm = {}
        for monomial, coefficient in form.items():
            accumulate(product, self._convert_monomial((*monomial, factor)), coefficient)
        return product

    def _convert_monomial(self, monomial: Monomial) -> LinearForm:
        coefficient, factors = UNIT_COEFFICIENT, Counter[Term]()
        for factor in monomial:
            if is_square_root(factor) and not is_parameter(factor):
                if factor not in self._roots:
                    self._roots[factor] = self._extract_square(factor)
                multiple, factor = self._roots[factor]
                coefficient *= multiple
            factors[factor] += 1
        for factor in [factor for factor in factors if factor.op == "pow" and factor.args[1] is MINUS_ONE]:
            cancelled = min(factors[factor], factors[factor.args[0]])
            factors.subtract({factor: cancelled, factor.args[0]: cancelled})
        for factor, count in factors.items():
            if count > 1 and (is_square_root(factor) or factor.op == "abs"):
                square = factor.args[0] if factor.op == "pow" else factor.args[0] ** 2
                rest = (factors - Counter({factor: 2})).elements()
                return {key: value * coefficient for key, value in self.to_form(mul(square, *rest)).items()}
        for factor in filter(self._is_coefficient, factors.elements()):
            coefficient *= self.field.from_term(self._remove_abs(factor))
        return {tuple(sorted(filterfalse(self._is_coefficient, factors.elements()), key=get_sort_key)): coefficient}

    def _remove_abs(self, term: Term) -> Term:
        signed = (term.args[0], -term.args[0]) if term.op == "abs" else ()
        return next((value for value in signed if self._context.prove_quickly(0 <= value)), term)

    def _extract_square(self, root: Term) -> tuple[Coefficient, Term]:
        """Return the factors of `root`: the root of the square that divides its radicand, and the root of the rest."""
        summands = sort_summands(self._normalizer.to_polynomial(root.args[0]))
        if not summands:
            return make_coefficient(0), root
        common = reduce(and_, (Counter(filter(is_parameter, monomial)) for monomial, _, _ in summands))
        halves = Counter({factor: count // 2 for factor, count in common.items() if count > 1})
        leading = abs(summands[0][2])
        scale = (
            fmpq(leading.p.isqrt(), leading.q.isqrt()) if leading.p.is_square() and leading.q.is_square() else fmpq(1)
        )
        rest: Polynomial = {
            (tuple((Counter(monomial) - halves - halves).elements()), ()): coefficient / scale**2
            for monomial, _, coefficient in summands
        }
        factor = mul(root.coerce(scale), *(self._remove_abs(make_term("abs", base)) for base in halves.elements()))
        return self.field.from_term(factor), polynomial_to_number(rest) ** HALF
