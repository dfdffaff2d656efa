"""Expand a residual as a quadratic polynomial in its symbols, and solve linear systems."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.values import (
    NUMBER_ONE,
    NUMBER_ZERO,
    Matrix,
    Number,
    add_numbers,
    compute_dot_product,
    is_rational,
    multiply_numbers,
)
from symvc.kernel.terms import TWO, Term, coerce_term

type _Polynomial = dict[tuple[int, ...], Number]  # the coefficient of each product, by its sorted symbol positions


class Quadratic(NamedTuple):
    """The polynomial `constant + <gradient, x> + <x, hessian x> / 2`."""

    constant: Number
    gradient: tuple[Number, ...]
    hessian: Matrix

    @property
    def is_affine(self) -> bool:
        return all(entry == 0 for row in self.hessian for entry in row)


class _DegreeError(Exception):
    pass


def expand_quadratic(number: Number, symbols: Sequence[Term]) -> Quadratic | None:
    """Return `number` as a polynomial in `symbols`, or None unless its degree is at most 2."""
    cache: dict[Term, _Polynomial] = {symbol: {(i,): NUMBER_ONE} for i, symbol in enumerate(symbols)}
    try:
        polynomial = _expand_term(coerce_term(number), frozenset(symbols), cache)
    except _DegreeError:
        return None

    def get_second_derivative(i: int, j: int) -> Number:
        return multiply_numbers(fmpq(1 + (i == j)), polynomial.get((min(i, j), max(i, j)), NUMBER_ZERO))

    positions = range(len(symbols))
    gradient = tuple(polynomial.get((i,), NUMBER_ZERO) for i in positions)
    hessian = tuple(tuple(get_second_derivative(i, j) for j in positions) for i in positions)
    return Quadratic(polynomial.get((), NUMBER_ZERO), gradient, hessian)


def _expand_term(term: Term, symbols: frozenset[Term], cache: dict[Term, _Polynomial]) -> _Polynomial:
    if term.free.isdisjoint(symbols):
        return {(): term.data if term.op == "num" else term}
    if term not in cache:
        if term.op not in ("add", "mul") and not (term.op == "pow" and term.args[1] is TWO):
            raise _DegreeError
        operands = [_expand_term(arg, symbols, cache) for arg in (term.args[:1] * 2 if term.op == "pow" else term.args)]
        if term.op == "add":
            cache[term] = _collect_monomials([item for operand in operands for item in operand.items()])
        else:
            cache[term] = reduce(_multiply_polynomials, operands)
    return cache[term]


def _multiply_polynomials(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    products = [(tuple(sorted(m + n)), multiply_numbers(a, b)) for m, a in left.items() for n, b in right.items()]
    if any(len(monomial) > 2 for monomial, _ in products):
        raise _DegreeError
    return _collect_monomials(products)


def _collect_monomials(items: list[tuple[tuple[int, ...], Number]]) -> _Polynomial:
    spend_effort(3 + 2 * len(items))
    polynomial: _Polynomial = {}
    for monomial, coefficient in items:
        polynomial[monomial] = (
            add_numbers((polynomial[monomial], coefficient)) if monomial in polynomial else coefficient
        )
    return {monomial: coefficient for monomial, coefficient in polynomial.items() if coefficient != 0}


def solve_linear_system(
    rows: Sequence[Sequence[Number]], constants: Sequence[Number], defaults: Sequence[Number]
) -> list[Number] | None:
    """Return an x with `rows x + constants = 0`, whose free entries are `defaults`. The rows must be rational.

    Return None if there is no solution. Constants that are not rational are assumed to be consistent.
    """
    if not all(map(is_rational, rows)):
        return None
    width, height = len(defaults), len(rows)
    spend_effort(3 * height * (width + height))
    augmented = [[*row, *(int(i == j) for j in range(height))] for i, row in enumerate(rows)]
    solution = list(defaults)
    for row in fmpq_mat(augmented).rref()[0].tolist():
        constant = compute_dot_product(row[width:], constants)
        pivot = next((j for j in range(width) if row[j]), None)
        if pivot is not None:
            free_part = compute_dot_product(row[pivot + 1 : width], defaults[pivot + 1 :])
            solution[pivot] = -add_numbers((constant, free_part))
        elif type(constant) is fmpq and constant != 0:
            return None
    return solution
