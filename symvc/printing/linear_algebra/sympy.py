"""Convert vectors and matrices to SymPy's matrix expressions, without evaluation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.sorts import Dimension
from symvc.kernel.terms import FORMULAS, Term
from symvc.printing.text import to_text

_RELATIONS = {"matrix_eq": "Eq", "loewner_le": "Le", "loewner_lt": "Lt", "loewner_ge": "Ge", "loewner_gt": "Gt"}
_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **{op: partial(getattr(sympy, name), evaluate=False) for op, name in _RELATIONS.items()},
    "matrix_add": sympy.MatAdd,
    "matrix_mul": sympy.MatMul,
    "scale": sympy.MatMul,
    "matrix_neg": partial(sympy.MatMul, sympy.S.NegativeOne),
    "matrix_div": lambda matrix, divisor: sympy.MatMul(sympy.Pow(divisor, -1, evaluate=False), matrix),
    "matrix_power": sympy.MatPow,
    "matrix_sqrt": lambda matrix: sympy.MatPow(matrix, sympy.S.Half),
    "transpose": sympy.Transpose,
    "inverse": sympy.Inverse,
    "trace": sympy.Trace,
    "as_number": sympy.Trace,
    "det": sympy.Determinant,
    "inner": lambda left, right: sympy.Trace(sympy.MatMul(sympy.Transpose(left), right)),
    "component": lambda matrix, row, column: sympy.matrices.expressions.matexpr.MatrixElement(
        matrix, row - 1, column - 1
    ),
}


def convert_dimension(dimension: Dimension) -> Any:
    return sympy.Symbol(dimension, integer=True) if isinstance(dimension, str) else sympy.Integer(dimension)


def convert_matrix_node(term: Term, args: list[Any]) -> Any:
    """Return the counterpart of `term`, whose converted arguments are `args`.

    A matrix or a formula that SymPy cannot express becomes a symbol named by its text. For a number, return None.
    """
    if term.op in _CONSTRUCTORS:
        return _CONSTRUCTORS[term.op](*args)
    if term.op == "dimension":
        return convert_dimension(term.data)
    if term.op in FORMULAS:
        return sympy.Symbol(to_text(term))
    if not is_matrix(term):
        return None
    rows, columns = map(convert_dimension, get_shape(term)[:2])
    match term.op:
        case "explicit_matrix":
            return sympy.ImmutableMatrix(rows, columns, args)
        case "identity":
            return sympy.Identity(rows)
        case "zero_matrix":
            return sympy.ZeroMatrix(rows, columns)
    return sympy.MatrixSymbol(to_text(term), rows, columns)
