"""Constructors for the core terms of linear algebra, which `operators.py` defines."""

from symvc.kernel.linear_algebra.operators import LINEAR_ALGEBRA_OPERATORS, make_dimension
from symvc.kernel.linear_algebra.operators import get_shape as get_shape
from symvc.kernel.sorts import MATRIX, Dimension, MatrixSort, get_kind
from symvc.kernel.terms import MINUS_ONE, ONE, Operand, Term, coerce_term, iter_subterms, make_term

LINEAR_ALGEBRA_OPS = frozenset({*LINEAR_ALGEBRA_OPERATORS, "matrix_variable"})


def has_linear_algebra(*terms: Term) -> bool:
    return any(not LINEAR_ALGEBRA_OPS.isdisjoint(term.ops) for term in terms)


def is_matrix(term: Term) -> bool:
    return get_kind(term.sort) == MATRIX


def get_dimension_names(*terms: Term) -> set[str]:
    """Return the names of the dimensions that occur in `terms`."""
    dimensions: set[Dimension] = set()
    for part in iter_subterms(*terms):
        if isinstance(part.sort, MatrixSort):
            dimensions.update(part.sort[:2])
        elif part.op == "dimension":
            dimensions.add(part.data)
    return {dimension for dimension in dimensions if isinstance(dimension, str)}


def make_size(dimension: Dimension) -> Term:
    """Return `dimension` as a number."""
    return make_dimension(ONE, dimension)


def make_zero(shape: MatrixSort) -> Term:
    return make_term("zero_matrix", data=shape)


def make_identity(dimension: Dimension) -> Term:
    return make_term("identity", data=MatrixSort(dimension, dimension))


def transpose(matrix: Term) -> Term:
    return make_term("transpose", matrix)


def scale(coefficient: Operand, matrix: Term) -> Term:
    coefficient = coerce_term(coefficient)
    return matrix if coefficient is ONE else make_term("scale", coefficient, matrix)


def add_matrices(first: Term, *rest: Term) -> Term:
    return make_term("matrix_add", first, *rest) if rest else first


def subtract_matrices(left: Term, right: Term) -> Term:
    return add_matrices(left, scale(MINUS_ONE, right))


def multiply_matrices(first: Term, *rest: Term) -> Term:
    return make_term("matrix_mul", first, *rest) if rest else first


def make_trace(*factors: Term) -> Term:
    return make_term("trace", multiply_matrices(*factors))


def make_inner_product(left: Term, right: Term) -> Term:
    return make_trace(transpose(left), right)


def make_matrix_equation(left: Term, right: Term) -> Term:
    return make_term("matrix_eq", left, right)
