"""Recover a matrix product from the sum over dummy indices into which SymPy expands `(x.T*A*x)[0, 0]`."""

from typing import Any, NamedTuple

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from symvc.kernel.linear_algebra.language import get_shape, transpose
from symvc.kernel.terms import Term, make_term
from symvc.syntax.linear_algebra.overloading import SCALAR_SHAPE, make_component, make_operation, to_number
from symvc.syntax.linear_algebra.sympy import Reader, convert_subscript


class _Entry(NamedTuple):
    """The entry of `matrix` at two SymPy subscripts."""

    matrix: Term
    row: Any
    column: Any

    def transpose(self) -> _Entry:
        matrix = self.matrix.args[0] if self.matrix.op == "transpose" else transpose(self.matrix)
        return _Entry(matrix, self.column, self.row)


class _NoContractionError(Exception):
    """The sum is not an entry of a matrix product."""


def contract_sum(source: Any, read: Reader) -> Term | None:
    """Return the SymPy sum `source` as a multiple of an entry of a matrix product, or None if it is not one."""
    dummies = [limit[0] for limit in source.limits]
    if not all(isinstance(dummy, sympy.Dummy) for dummy in dummies) or not source.function.has(MatrixElement):
        return None
    try:
        coefficients, entries = _split_product(source.function, dummies, read)
        for limit in source.limits:
            entries = _contract_index(entries, limit, read)
    except _NoContractionError:
        return None
    numbers = [
        to_number(matrix)
        if matrix.sort == SCALAR_SHAPE and row == column == 0
        else make_component(matrix, convert_subscript(row, read), convert_subscript(column, read))
        for matrix, row, column in entries
    ]
    return make_term("mul", *coefficients, *numbers) if coefficients or numbers[1:] else numbers[0]


def _split_product(product: Any, dummies: list[Any], read: Reader) -> tuple[list[Term], list[_Entry]]:
    """Return the factors of `product` that have none of `dummies`, and the others as entries."""
    coefficients, entries = [], []
    for factor in sympy.Mul.make_args(product):
        if not factor.has(*dummies):
            coefficients.append(to_number(read(factor)))
        elif factor.is_Pow and factor.exp == 2:
            entries += [_match_entry(factor.base, dummies, read)] * 2
        else:
            entries.append(_match_entry(factor, dummies, read))
    return coefficients, entries


def _match_entry(expression: Any, dummies: list[Any], read: Reader) -> _Entry:
    """Return `expression`, a linear combination of entries at the same subscripts, as one entry."""
    if isinstance(expression, MatrixElement):
        parent, *subscripts = expression.args
        if parent.has(*dummies) or any(index.has(*dummies) and index not in dummies for index in subscripts):
            raise _NoContractionError
        return _Entry(read(parent), *subscripts)
    if expression.is_Mul and expression.args[0] is sympy.S.NegativeOne:
        entry = _match_entry(sympy.Mul(*expression.args[1:]), dummies, read)
        return entry._replace(matrix=make_term("matrix_neg", entry.matrix))
    if expression.is_Mul:
        coefficients, entries = _split_product(expression, dummies, read)
        if len(entries) == 1:
            return entries[0]._replace(matrix=make_operation("mul", *coefficients, entries[0].matrix))
    if expression.is_Add:
        summands = (_match_entry(summand, dummies, read) for summand in expression.args)
        first, *rest = sorted(summands, key=lambda entry: entry.matrix.op == "matrix_neg")
        rest = [entry if entry[1:] == first[1:] else entry.transpose() for entry in rest]
        if all(entry[1:] == first[1:] and entry.matrix.sort == first.matrix.sort for entry in rest):
            return first._replace(matrix=make_term("matrix_add", first.matrix, *(entry.matrix for entry in rest)))
    raise _NoContractionError


def _contract_index(entries: list[_Entry], limit: Any, read: Reader) -> list[_Entry]:
    """Multiply the two `entries` that have the index of `limit`, if it runs over their common dimension."""
    index, *bounds = limit
    pair = [entry for entry in entries for subscript in entry[1:] if subscript == index]
    if len(pair) != 2 or pair[0].row == pair[0].column or len(bounds) != 2 or bounds[0] != 0:
        raise _NoContractionError
    pair.sort(key=lambda entry: (entry.column != index, entry.column != 0))  # A*x, but x.T*A
    left = pair[0] if pair[0].column == index else pair[0].transpose()
    right = pair[1] if pair[1].row == index else pair[1].transpose()
    size, count = get_shape(left.matrix).columns, convert_subscript(bounds[1], read)
    is_full_range = (count.op == "var" and count.name == size) or (count.op == "num" and count.data == size)
    if not is_full_range or size != get_shape(right.matrix).rows:
        raise _NoContractionError
    factors = [
        x for entry in (left, right) for x in (entry.matrix.args if entry.matrix.op == "matrix_mul" else [entry.matrix])
    ]
    product = _Entry(make_term("matrix_mul", *factors), left.row, right.column)
    return [product, *(entry for entry in entries if index not in entry[1:])]
