"""Constant matrices, norms, spectra and predicates. Each function takes a builder, and then the user's arguments."""

import math
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_identity, make_zero
from symvc.kernel.lowering import lower_term
from symvc.kernel.sorts import CONVEX_SET, MatrixSort, get_kind
from symvc.kernel.terms import TWO, ZERO, Term, make_term
from symvc.syntax.linear_algebra.objects import convert_shape
from symvc.syntax.linear_algebra.overloading import describe_term, make_component, require_valid_index, to_number
from symvc.syntax.probability.builder import TermBuilder
from symvc.syntax.probability.operators import make_matrix_expectation


def convert_matrix(builder: TermBuilder, source: object) -> Term:
    term = builder.convert_expression(source)
    if not is_matrix(term):
        advice = f"; declare it, as in {term.name} = Vector(d)" if term.op == "var" else ""
        raise SymvcError(f"expected a vector or a matrix, found {describe_term(term)}{advice}")
    return term


def convert_set(builder: TermBuilder, source: object) -> Term:
    term = builder.convert_expression(source)
    if get_kind(term.sort) != CONVEX_SET:
        raise SymvcError(f"expected a ConvexSet, a Ball or a WholeSpace, found {describe_term(term)}")
    return term


def make_identity_matrix(builder: TermBuilder, dimension: object) -> Any:
    return builder.wrap_term(make_identity(convert_shape(builder, dimension).rows))


def make_zero_matrix(builder: TermBuilder, rows: object, columns: object = None) -> Any:
    return builder.wrap_term(make_zero(convert_shape(builder, rows, columns)))


def make_basis_vector(builder: TermBuilder, index: object, dimension: object) -> Any:
    index_term, size = builder.convert_number(index), convert_shape(builder, dimension).rows
    require_valid_index(index_term, size)
    return builder.wrap_term(make_term("basis", index_term, data=size))


def make_explicit_matrix(builder: TermBuilder, rows: object) -> Any:
    """Return the matrix with a list of `rows`, or the vector with a list of entries."""
    items = rows if isinstance(rows, list) else []
    table = [row if isinstance(row, list) else [row] for row in items]
    if not table or not table[0] or any(len(row) != len(table[0]) for row in table):
        raise SymvcError("expected nonempty rows of equal length, as in Matrix([[1, 2], [3, 4]])")
    entries = [builder.convert_number(entry) for row in table for entry in row]
    return builder.wrap_term(make_term("explicit_matrix", *entries, data=MatrixSort(len(table), len(table[0]))))


def make_whole_space(builder: TermBuilder, dimension: object, columns: object = None) -> Any:
    sort = convert_shape(builder, dimension, columns)._replace(kind=CONVEX_SET)
    return builder.wrap_term(make_term("whole_space", data=sort))


def make_ball(builder: TermBuilder, center: object, radius: object) -> Any:
    if builder.convert_expression(center) is ZERO:
        raise SymvcError("the center of a Ball needs a shape; write ZeroMatrix(d, 1) for the origin")
    return builder.wrap_term(make_term("ball", convert_matrix(builder, center), builder.convert_number(radius)))


def apply_unary(op: str, builder: TermBuilder, matrix: object) -> Any:
    return builder.wrap_term(make_term(op, convert_matrix(builder, matrix)))


def apply_to_set(op: str, builder: TermBuilder, convex_set: object, point: object) -> Any:
    set_term = convert_set(builder, convex_set)
    is_origin = builder.convert_expression(point) is ZERO
    point_term = make_zero(MatrixSort(*get_shape(set_term)[:2])) if is_origin else convert_matrix(builder, point)
    return builder.wrap_term(make_term(op, set_term, point_term))


def apply_inner_product(builder: TermBuilder, left: object, right: object) -> Any:
    return builder.wrap_term(make_term("inner", convert_matrix(builder, left), convert_matrix(builder, right)))


def apply_component(builder: TermBuilder, matrix: object, *indices: object) -> Any:
    return builder.wrap_term(make_component(convert_matrix(builder, matrix), *map(builder.convert_number, indices)))


def apply_eigenvalue(builder: TermBuilder, matrix: object, index: object) -> Any:
    term, index_term = convert_matrix(builder, matrix), builder.convert_number(index)
    require_valid_index(index_term, get_shape(term).rows)
    return builder.wrap_term(make_term("eigenvalue", term, index_term))


def apply_norm(builder: TermBuilder, vector: object, order: object = None) -> Any:
    """Return the Euclidean or Frobenius norm, the norm of a given `order`, or the norm that a matrix induces."""
    term = convert_matrix(builder, vector)
    if order is None:
        return builder.wrap_term(make_term("norm", term))
    if order != math.inf and is_matrix(weight := builder.convert_expression(order)):
        return builder.wrap_term(make_term("weighted_norm", term, weight))
    if 1 not in get_shape(term)[:2]:
        raise SymvcError(
            f"norm(A, p) is ambiguous for {describe_term(term)}; write operator_norm(A), entrywise_norm(A, p), "
            "or norm(A) for the Frobenius norm"
        )
    return apply_entrywise_norm(builder, vector, order)


def apply_entrywise_norm(builder: TermBuilder, matrix: object, order: object) -> Any:
    term = convert_matrix(builder, matrix)
    if order == math.inf:
        return builder.wrap_term(make_term("max_norm", term))
    exponent = builder.convert_number(order)
    if (value := lower_term(exponent)).op == "num" and value.data < 1:
        raise SymvcError(f"the order of a norm is at least 1, not {value.data}")
    return builder.wrap_term(make_term("norm", term) if exponent is TWO else make_term("p_norm", term, exponent))


def apply_named_norm(op: str, builder: TermBuilder, vector: object, norm_name: object = "N") -> Any:
    if not isinstance(norm_name, str):
        symbol = builder.convert_expression(norm_name)
        norm_name = symbol.name if symbol.op == "var" and not is_matrix(symbol) else describe_term(symbol)
    if not norm_name.isidentifier():
        raise SymvcError(f"expected the name of a norm, such as N, found {norm_name}")
    return builder.wrap_term(make_term(op, convert_matrix(builder, vector), data=norm_name))


def apply_integrable(builder: TermBuilder, body: object, over: object = None) -> Any:
    term = builder.convert_expression(body)
    term = term if is_matrix(term) else make_term("explicit_matrix", to_number(term), data=MatrixSort(1))
    expectation = make_matrix_expectation(builder, term, over)
    return builder.wrap_term(make_term("matrix_integrable", *expectation.args))
