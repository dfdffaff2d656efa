"""The normal form in coordinates, in which each matrix of a small explicit shape is a sum of its entries."""

from itertools import combinations, permutations, product
from typing import override

from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    make_trace,
    multiply_matrices,
    scale,
    transpose,
)
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.linear_algebra.words import Polynomial, add_polynomials
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import Term, add, make_number, make_term, mul

MAX_SIZE = 4


def is_small(shape: MatrixSort) -> bool:
    return all(isinstance(size, int) and size <= MAX_SIZE for size in shape[:2])


def _list_basis(size: Dimension) -> list[Term]:
    return [make_term("basis", make_number(index), data=size) for index in range(1, int(size) + 1)]


def _expand_determinant(rows: list[list[Term]]) -> Term:
    summands = []
    for columns in permutations(range(len(rows))):
        sign = (-1) ** sum(left > right for left, right in combinations(columns, 2))
        summands.append(mul(make_number(sign), *(row[column] for row, column in zip(rows, columns, strict=True))))
    return add(*summands)


def _list_entries(matrix: Term) -> list[list[Term]]:
    basis = _list_basis(get_shape(matrix).rows)
    return [[make_trace(transpose(row), matrix, column) for column in basis] for row in basis]


class CoordinateNormalizer(MatrixNormalizer):
    @override
    def _expand_matrix(self, term: Term) -> Polynomial:
        polynomial, shape = super()._expand_matrix(term), get_shape(term)
        if not is_small(shape) or (term.args[0] if term.op == "transpose" else term).op == "basis":
            return polynomial
        summands = []
        for row, column in product(_list_basis(shape.rows), _list_basis(shape.columns)):
            left, right = self.to_polynomial(transpose(row)), self.to_polynomial(column)
            unit = self.to_polynomial(row), self.to_polynomial(transpose(column))
            summands.append(self.multiply([self.multiply([left, polynomial, right]), *unit]))
        return add_polynomials(summands)

    @override
    def _normalize_determinant(self, matrix: Term) -> Term:
        if not is_small(get_shape(matrix)):
            return super()._normalize_determinant(matrix)
        return self._expand_argument(_expand_determinant(_list_entries(matrix)))

    @override
    def _expand_inverse(self, matrix: Term) -> Polynomial:
        """Use Cramer's rule, which gives zero for a singular matrix too."""
        if not is_small(get_shape(matrix)):
            return super()._expand_inverse(matrix)
        entries, basis, summands = _list_entries(matrix), _list_basis(get_shape(matrix).rows), []
        for i, j in product(range(len(basis)), repeat=2):
            minor = _expand_determinant([row[:j] + row[j + 1 :] for row in entries[:i] + entries[i + 1 :]])
            summands.append(scale((-1) ** (i + j) * minor, multiply_matrices(basis[j], transpose(basis[i]))))
        return self.to_polynomial(scale(make_term("det", matrix) ** -1, add_matrices(*summands)))
