"""Select the meaning of arithmetic and of relations by the sorts of the operands.

A 1 x 1 matrix is a number wherever one is expected.
"""

from collections.abc import Callable
from functools import partial

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_zero, multiply_matrices
from symvc.kernel.linear_algebra.operators import MAX_EXPANDED_POWER
from symvc.kernel.lowering import lower_term
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import INFINITY, INTEGER, ONE, ZERO, Term, is_number, make_term
from symvc.printing.text import to_text

MAX_QUOTED_LENGTH = 40
SCALAR_SHAPE = MatrixSort(1)
MATRIX_RELATIONS = frozendict(
    eq="matrix_eq", le="loewner_le", lt="loewner_lt", ge="loewner_ge", gt="loewner_gt"
)  # fmt: skip


def make_operation(op: str, *args: Term) -> Term:
    """Return the written term that applies the scalar operator `op`, or its counterpart for matrices, to `args`."""
    if not any(isinstance(arg.sort, MatrixSort) for arg in args):
        return make_term(op, *args)
    for arg in args:
        if isinstance(arg.sort, MatrixSort) and not is_matrix(arg):
            raise SymvcError(f"expected a number or a matrix, found {describe_term(arg)}")
    if op in _OVERLOADS:
        return _OVERLOADS[op](*args)
    return make_term(op, *map(to_number, args))


def describe_term(term: Term) -> str:
    """Return a noun phrase with the shape of `term`, for an error message."""
    text = to_text(term)
    text = text if len(text) <= MAX_QUOTED_LENGTH else text[:MAX_QUOTED_LENGTH] + "..."
    if not isinstance(term.sort, MatrixSort):
        return f"the number {text}" if is_number(term) else text
    noun = "set" if not is_matrix(term) else "vector" if term.sort.columns == 1 else "matrix"
    return f"the {term.sort.rows} x {term.sort.columns} {noun} {text}"


def to_number(term: Term) -> Term:
    """Return the entry of a 1 x 1 matrix. Raise SymvcError for any other matrix, or a set."""
    if isinstance(term.sort, MatrixSort) and term.sort != SCALAR_SHAPE:
        raise SymvcError(f"expected a number, found {describe_term(term)}")
    return unwrap_scalar(term)


def unwrap_scalar(term: Term) -> Term:
    """Return the entry of a 1 x 1 matrix, and any other term unchanged."""
    return make_term("as_number", term) if term.sort == SCALAR_SHAPE else term


def make_component(matrix: Term, *indices: Term) -> Term:
    """Return the entry of `matrix` at `indices`, which start at 1. One index suffices for a row or a column."""
    shape = get_shape(matrix)
    if len(indices) == 1 and 1 in shape[:2]:
        indices = (indices[0], ONE) if shape.columns == 1 else (ONE, indices[0])
    if len(indices) != 2:
        raise SymvcError(f"{describe_term(matrix)} cannot take {len(indices)} {'indices' if indices[1:] else 'index'}")
    row, column = map(to_number, indices)
    require_valid_index(row, shape.rows)
    require_valid_index(column, shape.columns)
    if shape == SCALAR_SHAPE and row is column is ONE:
        return to_number(matrix)
    return make_term("component", matrix, row, column)


def require_valid_index(index: Term, dimension: Dimension) -> None:
    """Raise SymvcError if `index` is a constant outside the range from 1 to `dimension`."""
    value = lower_term(index)
    if value.op != "num":
        return
    if value.sort != INTEGER or value.data < 1 or (isinstance(dimension, int) and value.data > dimension):
        raise SymvcError(f"the index {value.data} is out of range: indices run from 1 to {dimension}")


def _is_scalar(term: Term) -> bool:
    return not is_matrix(term) or term.sort == SCALAR_SHAPE


def _require_equal_shapes(verb: str, left: Term, right: Term) -> None:
    if left.sort != right.sort:
        number, matrix = (left, right) if is_number(left) else (right, left)
        shape = get_shape(matrix)
        is_identity_missing = is_number(number) and shape.rows == shape.columns
        advice = f"; the identity matrix is Identity({shape.rows})" if is_identity_missing else ""
        raise SymvcError(f"cannot {verb} {describe_term(left)} and {describe_term(right)}{advice}")


def _make_sum(*summands: Term) -> Term:
    if all(map(_is_scalar, summands)) and not all(map(is_matrix, summands)):
        return make_term("add", *map(to_number, summands))
    reference = next((summand for summand in summands if not _is_scalar(summand)), summands[0])
    for summand in summands:
        _require_equal_shapes("add", reference, summand)
    return make_term("matrix_add", *summands)


def _make_product(*factors: Term) -> Term:
    """Multiply from left to right. A 1 x 1 matrix whose shape does not fit is a coefficient."""
    coefficients: list[Term] = []
    matrices: list[Term] = []
    for factor in factors:
        if not is_matrix(factor):
            coefficients.append(factor)
        elif not matrices or get_shape(matrices[-1]).columns == get_shape(factor).rows:
            matrices.append(factor)
        elif _is_scalar(factor):
            coefficients.append(to_number(factor))
        elif _is_scalar(product := multiply_matrices(*matrices)):
            coefficients.append(to_number(product))
            matrices = [factor]
        else:
            raise SymvcError(f"cannot multiply {describe_term(product)} by {describe_term(factor)}")
    product = multiply_matrices(*matrices)
    if not coefficients:
        return product
    if any(coefficient.op == "var" and coefficient.name == "I" for coefficient in coefficients):
        raise SymvcError("'I' would be a number here; declare I = Identity(d), or rename the number")
    return make_term("scale", make_term("mul", *coefficients) if coefficients[1:] else coefficients[0], product)


def _make_quotient(dividend: Term, divisor: Term) -> Term:
    if not _is_scalar(divisor):
        raise SymvcError(f"cannot divide by {describe_term(divisor)}; multiply by an Inverse, or divide by a norm")
    return make_term("matrix_div" if is_matrix(dividend) else "div", dividend, to_number(divisor))


def _make_power(base: Term, exponent: Term) -> Term:
    exponent = to_number(exponent)
    if exponent.op == "var" and exponent.name == "T" and exponent.sort != INTEGER:
        raise SymvcError("a transpose is written A.T; for a power, declare T as an integer")
    if _is_scalar(base):
        return make_term("pow", to_number(base), exponent)
    if get_shape(base).rows != get_shape(base).columns:
        raise SymvcError(f"a power needs a square matrix, found {describe_term(base)}")
    value = lower_term(exponent)
    if value.op == "num" and value.data.q <= 2 and abs(value.data.p) <= MAX_EXPANDED_POWER:
        return make_term("matrix_power", base, exponent)
    if value.op == "num" and value.sort != INTEGER:
        raise SymvcError(f"the exponent of a matrix is an integer or a small multiple of 1/2, not {value.data}")
    if exponent.op == "neg":
        return make_term("matrix_power", make_term("inverse", base), exponent.args[0])
    return make_term("matrix_power", base, exponent)


def _make_root(radicand: Term) -> Term:
    return make_term("sqrt", to_number(radicand)) if _is_scalar(radicand) else make_term("matrix_sqrt", radicand)


def _make_relation(op: str, left: Term, right: Term) -> Term:
    if _is_scalar(left) and _is_scalar(right):
        return make_term(op, to_number(left), to_number(right))
    left = make_zero(get_shape(right)) if left is ZERO else left
    right = make_zero(get_shape(left)) if right is ZERO else right
    _require_equal_shapes("compare", left, right)
    if op == "ne":
        return make_term("not", make_term("matrix_eq", left, right))
    if op != "eq" and get_shape(left).rows != get_shape(left).columns:
        raise SymvcError(f"the Loewner order compares square matrices, not {describe_term(left)}; compare its entries")
    return make_term(MATRIX_RELATIONS[op], left, right)


def _make_indexed_sum(index: Term, body: Term, lo: Term, hi: Term) -> Term:
    if _is_scalar(body):
        return make_term("sum", index, *map(to_number, (body, lo, hi)))
    if hi is INFINITY:
        raise SymvcError("a Sum of vectors or matrices needs a finite upper limit")
    return make_term("matrix_sum", index, body, to_number(lo), to_number(hi))


_OVERLOADS: dict[str, Callable[..., Term]] = {
    "add": _make_sum,
    "neg": partial(make_term, "matrix_neg"),
    "mul": _make_product,
    "div": _make_quotient,
    "pow": _make_power,
    "sqrt": _make_root,
    "sum": _make_indexed_sum,
    "apply": lambda *args: make_term("apply", *map(unwrap_scalar, args)),
    **{op: partial(_make_relation, op) for op in (*MATRIX_RELATIONS, "ne")},
}
