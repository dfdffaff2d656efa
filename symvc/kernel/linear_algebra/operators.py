"""The entries of the operator table for vectors, matrices and convex functions.

A vector is a matrix with one column, and a 1 x 1 matrix is not a number: `trace` converts it. Indices start at 1.
A named dimension is an arbitrary integer >= 1. It is a constant, not a variable, so that no substitution can separate
it from the sorts that mention it; a hypothesis `d == dimension` ties a variable to it.

    matrices    zero_matrix, identity and matrix_apply (f, arguments), whose data is their sort
                basis (i), whose data is its dimension; matrix_add; matrix_mul; scale (number, matrix); transpose
                inverse; matrix_sqrt (the positive semidefinite root); matrix_power (A, n), for an integer n >= 0
                matrix_sum (index, body, lo, hi); matrix_expect (element, body, law), entry by entry
                gradient and hessian (x, body, point); projection (set, point), in the Euclidean norm
    numbers     dimension; trace; det; max_eigenvalue, min_eigenvalue, eigenvalue (A, i): the i-th largest
                p_norm (A, p) and max_norm, of the entries; operator_norm (the largest singular value)
                named_norm and dual_norm: the arbitrary norm that the data names, and its dual
    sets        a variable; whole_space, whose data is its sort; ball (center, radius), which is closed and Euclidean
    formulas    matrix_eq; psd and pd (symmetric, and positive semidefinite or definite); contains (set, point)
                has_gradient and has_hessian (x, body, point): Frechet differentiable once, or twice, at the point
                matrix_integrable (element, body, law)
                convex (x, body); lipschitz (x, body, L); smooth (x, body, L): it has an L-Lipschitz gradient
                subgradient (x, body, point, g); minimizer (x, body, point, set)

The last five formulas speak of `body` as a function of x on the whole space, in the Euclidean norm. Outside its
domain, a number or a matrix is zero, and a ball is its center.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from flint import fmpq

from symvc.kernel.intervals import NONNEGATIVE, RATIONAL_ONE, Interval
from symvc.kernel.operator_definition import Operator, Parameter
from symvc.kernel.sorts import (
    BOOL,
    CONVEX_SET,
    ELEMENT_KINDS,
    FUNCTION,
    INTEGER,
    MATRIX,
    NUMERIC_SORTS,
    REAL,
    Dimension,
    MatrixSort,
    Sort,
    SortError,
    TermSort,
)
from symvc.kernel.trees import Tree, substitute

MAX_EXPANDED_POWER = 8
# These depend on their body near their point only, so the body need not be defined elsewhere.
LOCAL_BINDERS = frozenset({"gradient", "hessian", "has_gradient", "has_hessian"})
_NUMBER, _MATRIX, _SET = NUMERIC_SORTS, (MATRIX,), (CONVEX_SET,)


def get_shape(matrix: Tree) -> MatrixSort:
    if not isinstance(matrix.sort, MatrixSort):
        raise SortError(f"{matrix!r} is not a vector or a matrix")
    return matrix.sort


def _format_shape(matrix: Tree) -> str:
    shape = get_shape(matrix)
    return f"{shape.rows} x {shape.columns}"


def _is_dimension(data: object) -> bool:
    return isinstance(data, str) or (type(data) is int and data >= 1)


def _is_sort(data: object, kind: str = MATRIX) -> bool:
    return isinstance(data, MatrixSort) and data.kind == kind and all(map(_is_dimension, data[:2]))


def _get_common_shape(*matrices: Tree) -> MatrixSort:
    for left, right in pairwise(matrices):
        if get_shape(left)[:2] != get_shape(right)[:2]:
            raise SortError(f"expected equal shapes, got {_format_shape(left)} and {_format_shape(right)}")
    return MatrixSort(*get_shape(matrices[0])[:2])


def _get_square_shape(*matrices: Tree) -> MatrixSort:
    shape = _get_common_shape(*matrices)
    if shape.rows != shape.columns:
        raise SortError(f"expected a square matrix, got the shape {_format_shape(matrices[0])}")
    return shape


def _infer_product(_: None, *factors: Tree) -> MatrixSort:
    for left, right in pairwise(factors):
        if get_shape(left).columns != get_shape(right).rows:
            raise SortError(f"cannot multiply the shapes {_format_shape(left)} and {_format_shape(right)}")
    return MatrixSort(get_shape(factors[0]).rows, get_shape(factors[-1]).columns)


def _infer_hessian(_: None, variable: Tree, body: Tree, point: Tree) -> MatrixSort:
    shape = _get_common_shape(variable, point)
    if shape.columns != 1:
        raise SortError(f"a Hessian needs a vector variable, got the shape {_format_shape(variable)}")
    return MatrixSort(shape.rows, shape.rows)


def _infer_explicit_matrix(shape: MatrixSort, *entries: Tree) -> MatrixSort:
    if isinstance(shape.rows, str) or isinstance(shape.columns, str) or shape.rows * shape.columns != len(entries):
        raise SortError(f"the shape {shape.rows} x {shape.columns} does not fit {len(entries)} entries")
    return shape


def _define(
    parameters: tuple[Parameter, ...],
    result: TermSort | None = None,
    check: Callable[..., MatrixSort] = _get_common_shape,
    **fields: Any,
) -> Operator:
    """Define an operator whose matrix and set arguments must pass `check`. The result has their shape by default."""

    def infer(_: object, *args: Tree) -> TermSort:
        shape = check(*(arg for arg in args if isinstance(arg.sort, MatrixSort)))
        return result or shape

    fields.setdefault("infer", infer)
    return Operator(parameters, result or REAL, **fields)


_define_square = partial(_define, check=_get_square_shape)
_define_norm = partial(_define, result=REAL, range=lambda *_: NONNEGATIVE)
_define_property = partial(_define, result=BOOL, is_binder=True)
_define_written = partial(_define, is_written=True, domain=None)


def make_dimension[T: Tree](like: T, dimension: Dimension) -> T:
    """Return `dimension` as a number in the language of `like`."""
    return like.make("dimension", data=dimension) if isinstance(dimension, str) else like.coerce(dimension)


def _make_integer_bounds(index: Tree, lo: int, dimension: Dimension | None = None) -> Tree:
    conditions = [] if index.sort == INTEGER else [index.make("integer", index)]
    conditions.append(lo <= index)
    if dimension is not None:
        conditions.append(index <= make_dimension(index, dimension))
    return index.make_and(*conditions)


def _make_symmetry(_: Tree, matrix: Tree) -> Tree:
    return matrix.make("matrix_eq", matrix.make("transpose", matrix), matrix)


def _make_difference(left: Tree, right: Tree) -> Tree:
    return left.make("matrix_add", left, left.make("scale", left.coerce(-1), right))


def _make_inner_product(left: Tree, *right: Tree) -> Tree:
    return left.make("trace", left.make("matrix_mul", left.make("transpose", left), *right))


def is_euclidean_norm(term: Tree) -> bool:
    """Return whether the core `term` is the square root of the inner product of a matrix with itself."""
    if term.op != "pow" or term.args[1] is not term.make_number(1, 2) or term.args[0].op != "trace":
        return False
    product = term.args[0].args[0]
    if product.op != "matrix_mul" or len(product.args) != 2:
        return False
    return product.args[0] is term.make("transpose", product.args[1])


def _make_identity(matrix: Tree) -> Tree:
    size = get_shape(matrix).columns
    return matrix.make("identity", data=MatrixSort(size, size))


def _lower_power(term: Tree, matrix: Tree, exponent: Tree) -> Tree:
    """Expand a small integer or half-integer exponent. Any other exponent must be a natural number."""
    if exponent.op != "num" or exponent.data.q > 2 or not 0 < abs(exponent.data.p) <= MAX_EXPANDED_POWER:
        return term
    base = term.make("matrix_sqrt", matrix) if exponent.data.q == 2 else matrix
    base = term.make("inverse", base) if exponent.data < 0 else base
    return term.make("matrix_mul", *[base] * int(abs(exponent.data.p)))


def _lower_component(term: Tree, matrix: Tree, row: Tree, column: Tree) -> Tree:
    shape = get_shape(matrix)
    return _make_inner_product(
        term.make("basis", row, data=shape.rows), matrix, term.make("basis", column, data=shape.columns)
    )


def _lower_explicit_matrix(term: Tree, *entries: Tree) -> Tree:
    rows, columns, _ = term.data
    summands = []
    for position, entry in enumerate(entries):
        row = term.make("basis", term.coerce(position // columns + 1), data=rows)
        column = term.make("basis", term.coerce(position % columns + 1), data=columns)
        summands.append(term.make("scale", entry, term.make("matrix_mul", row, term.make("transpose", column))))
    return term.make("matrix_add", *summands)


def _lower_strong_convexity(term: Tree, variable: Tree, body: Tree, modulus: Tree) -> Tree:
    return term.make("convex", variable, body - modulus * _make_inner_product(variable, variable) / 2)


def _lower_bregman_divergence(term: Tree, variable: Tree, body: Tree, point: Tree, center: Tree) -> Tree:
    linear_part = _make_inner_product(term.make("gradient", variable, body, center), _make_difference(point, center))
    return substitute(body, {variable: point}) - substitute(body, {variable: center}) - linear_part


def _lower_conjugate(term: Tree, variable: Tree, body: Tree, point: Tree) -> Tree:
    return term.make(
        "sup", variable, term.make("where", term.make("true"), _make_inner_product(point, variable) - body)
    )


def _lower_orthogonality(term: Tree, matrix: Tree) -> Tree:
    transposed, identity = term.make("transpose", matrix), _make_identity(matrix)
    products = (term.make("matrix_mul", transposed, matrix), term.make("matrix_mul", matrix, transposed))
    return term.make_and(*(term.make("matrix_eq", product, identity) for product in products))


_EXPECTATION: tuple[Parameter, ...] = (ELEMENT_KINDS, _MATRIX, partial(Sort, "law"))
_AT_POINT: tuple[Parameter, ...] = (_MATRIX, _NUMBER, _MATRIX)

_MATRICES = {
    "zero_matrix": Operator((), accepts_data=_is_sort, infer=lambda sort: sort),
    "identity": Operator((), accepts_data=lambda sort: _is_sort(sort) and sort[0] == sort[1], infer=lambda sort: sort),
    "basis": Operator(
        accepts_data=_is_dimension,
        infer=lambda dimension, _: MatrixSort(dimension),
        domain=lambda term, index: _make_integer_bounds(index, 1, term.data),
    ),
    "matrix_apply": Operator(
        ((FUNCTION,), (*_NUMBER, *ELEMENT_KINDS, MATRIX)),
        rest=((*_NUMBER, *ELEMENT_KINDS, MATRIX),),
        accepts_data=_is_sort,
        infer=lambda sort, *_: sort,
    ),
    "matrix_add": _define((_MATRIX,), rest=(_MATRIX,)),
    "matrix_mul": Operator((_MATRIX,), rest=(_MATRIX,), infer=_infer_product),
    "scale": _define((_NUMBER, _MATRIX)),
    "transpose": _define((_MATRIX,), check=lambda x: MatrixSort(get_shape(x).columns, get_shape(x).rows)),
    "inverse": _define_square((_MATRIX,), domain=lambda term, x: term.make("ne", term.coerce(0), term.make("det", x))),
    "matrix_sqrt": _define_square((_MATRIX,), domain=lambda term, x: term.make("psd", x)),
    "matrix_power": _define_square(
        (_MATRIX, _NUMBER), lower=_lower_power, domain=lambda _, x, exponent: _make_integer_bounds(exponent, 0)
    ),
    "matrix_sum": _define(((INTEGER,), _MATRIX, _NUMBER, _NUMBER), is_binder=True),
    "matrix_expect": _define(
        _EXPECTATION, is_binder=True, domain=lambda term, *args: term.make("matrix_integrable", *args)
    ),
    "gradient": _define(_AT_POINT, is_binder=True, domain=lambda term, *args: term.make("has_gradient", *args)),
    "hessian": Operator(
        _AT_POINT, is_binder=True, infer=_infer_hessian, domain=lambda term, *args: term.make("has_hessian", *args)
    ),
    "projection": _define((_SET, _MATRIX)),
    "whole_space": Operator((), accepts_data=partial(_is_sort, kind=CONVEX_SET), infer=lambda sort: sort),
    "ball": _define(
        (_MATRIX, _NUMBER),
        check=lambda center: get_shape(center)._replace(kind=CONVEX_SET),
        domain=lambda _, center, radius: 0 <= radius,
    ),
}

_NUMBERS = {
    "dimension": Operator(
        (), INTEGER, accepts_data=lambda name: isinstance(name, str), range=lambda *_: Interval(RATIONAL_ONE)
    ),
    **dict.fromkeys(("trace", "det"), _define_square((_MATRIX,), REAL)),
    **dict.fromkeys(("max_eigenvalue", "min_eigenvalue"), _define_square((_MATRIX,), REAL, domain=_make_symmetry)),
    "eigenvalue": _define_square(
        (_MATRIX, _NUMBER),
        REAL,
        domain=lambda term, x, index: term.make_and(
            _make_symmetry(term, x), _make_integer_bounds(index, 1, get_shape(x).rows)
        ),
    ),
    "p_norm": _define_norm((_MATRIX, _NUMBER), domain=lambda _, x, exponent: 1 <= exponent),
    **dict.fromkeys(("max_norm", "operator_norm"), _define_norm((_MATRIX,))),
    **dict.fromkeys(
        ("named_norm", "dual_norm"), _define_norm((_MATRIX,), accepts_data=lambda name: isinstance(name, str))
    ),
}

_FORMULAS = {
    "matrix_eq": _define((_MATRIX, _MATRIX), BOOL),
    **dict.fromkeys(("psd", "pd"), _define_square((_MATRIX,), BOOL)),
    "contains": _define((_SET, _MATRIX), BOOL),
    "matrix_integrable": _define_property(_EXPECTATION),
    **dict.fromkeys(("has_gradient", "has_hessian"), _define_property(_AT_POINT)),
    "convex": _define_property((_MATRIX, _NUMBER)),
    **dict.fromkeys(("lipschitz", "smooth"), _define_property((_MATRIX, _NUMBER, _NUMBER))),
    "subgradient": _define_property((*_AT_POINT, _MATRIX)),
    "minimizer": _define_property((*_AT_POINT, _SET)),
}

_WRITTEN = {
    "matrix_neg": _define_written((_MATRIX,), lower=lambda term, x: term.make("scale", term.coerce(-1), x)),
    "matrix_div": _define_written((_MATRIX, _NUMBER), lower=lambda term, x, y: term.make("scale", y**-1, x)),
    "inner": _define_written((_MATRIX, _MATRIX), REAL, lower=lambda _, x, y: _make_inner_product(x, y)),
    "as_number": _define_written(  # the entry of a 1 x 1 matrix
        (_MATRIX,),
        REAL,
        lambda x: _get_common_shape(x, x.make("identity", data=MatrixSort(1))),
        lower=lambda term, x: term.make("trace", x),
    ),
    # The Euclidean norm of a vector, and the Frobenius norm of a matrix.
    "norm": _define_written((_MATRIX,), REAL, lower=lambda _, x: _make_inner_product(x, x) ** fmpq(1, 2)),
    "weighted_norm": _define_written(  # (x, A)
        (_MATRIX, _MATRIX),
        REAL,
        lambda x, weight: _get_common_shape(x, x.make("matrix_mul", weight, x)),
        lower=lambda _, x, weight: _make_inner_product(x, weight, x) ** fmpq(1, 2),
    ),
    "component": _define_written((_MATRIX, _NUMBER, _NUMBER), REAL, lower=_lower_component),  # (A, row, column)
    "explicit_matrix": _define_written(  # the entries, row by row
        (_NUMBER,), rest=(_NUMBER,), accepts_data=_is_sort, infer=_infer_explicit_matrix, lower=_lower_explicit_matrix
    ),
    "symmetric": _define_written((_MATRIX,), BOOL, _get_square_shape, lower=_make_symmetry),
    "orthogonal": _define_written((_MATRIX,), BOOL, _get_square_shape, lower=_lower_orthogonality),
    **{
        op: _define_written((_MATRIX, _MATRIX), BOOL, _get_square_shape, lower=lower)
        for op, lower in {
            "loewner_le": lambda term, x, y: term.make("psd", _make_difference(y, x)),
            "loewner_lt": lambda term, x, y: term.make("pd", _make_difference(y, x)),
            "loewner_ge": lambda term, x, y: term.make("psd", _make_difference(x, y)),
            "loewner_gt": lambda term, x, y: term.make("pd", _make_difference(x, y)),
        }.items()
    },
    "bregman": _define_written((*_AT_POINT, _MATRIX), REAL, is_binder=True, lower=_lower_bregman_divergence),
    "conjugate": _define_written(_AT_POINT, REAL, is_binder=True, lower=_lower_conjugate),
    "strongly_convex": _define_written(
        (_MATRIX, _NUMBER, _NUMBER), BOOL, is_binder=True, lower=_lower_strong_convexity
    ),
}

LINEAR_ALGEBRA_OPERATORS = frozendict(_MATRICES | _NUMBERS | _FORMULAS | _WRITTEN)
