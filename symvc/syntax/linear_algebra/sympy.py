"""Convert SymPy's matrix expressions to written terms. SymPy's subscripts start at 0, and those of a term at 1."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, make_identity, make_zero
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import ONE, Term, iter_subterms, make_number, make_term, make_variable
from symvc.syntax.linear_algebra.dimensions import to_dimension
from symvc.syntax.linear_algebra.objects import MATRIX_PROPERTIES
from symvc.syntax.linear_algebra.overloading import make_component, make_operation, to_number

type Reader = Callable[[Any], Term]

MATRIX_TYPES = (
    sympy.MatrixExpr,
    sympy.MatrixBase,
    sympy.Trace,
    sympy.Determinant,
    MatrixElement,
    sympy.AppliedPredicate,
)
_PREDICATES = ("symmetric", "positive_definite", "orthogonal", "invertible")
_UNARY_OPERATORS = {
    sympy.Transpose: "transpose",
    sympy.Inverse: "inverse",
    sympy.Trace: "trace",
    sympy.Determinant: "det",
}


def convert_matrix_expression(source: Any, read: Reader) -> Term:
    """Convert `source`, which has one of `MATRIX_TYPES`. `read` converts its parts."""
    if type(source) in _UNARY_OPERATORS:
        return make_term(_UNARY_OPERATORS[type(source)], read(source.args[0]))
    match source:
        case sympy.MatrixSymbol():
            return make_variable(source.name, _convert_shape(source, read))
        case sympy.Identity():
            return make_identity(_convert_shape(source, read).rows)
        case sympy.ZeroMatrix():
            return make_zero(_convert_shape(source, read))
        case sympy.MatrixBase():
            entries = [to_number(read(entry)) for entry in source]
            return make_term("explicit_matrix", *entries, data=_convert_shape(source, read))
        case sympy.MatAdd():
            summands = sorted(map(read, source.args), key=lambda summand: summand.op == "matrix_neg")
            return make_operation("add", *summands)
        case sympy.MatMul():
            return _convert_product(source.args, read)
        case sympy.MatPow():
            return (
                make_operation("sqrt", read(source.base))
                if source.exp is sympy.S.Half
                else _convert_power(source, read)
            )
        case sympy.AppliedPredicate():
            return _convert_predicate(str(source.function.name), source.arguments, read)
        case MatrixElement():
            return make_component(read(source.parent), *(convert_subscript(index, read) for index in source.args[1:]))
    raise SymvcError(f"unknown matrix function '{type(source).__name__}'; symvc.linalg lists those that symvc reads")


def convert_subscript(subscript: Any, read: Reader) -> Term:
    """Return the index that the zero-based `subscript` denotes."""
    if getattr(subscript, "is_Integer", False) or type(subscript) is int:
        if int(subscript) < 0:
            raise SymvcError(f"the subscript {subscript} is negative; count from 0")
        return make_number(int(subscript) + 1)
    index = to_number(read(subscript))
    if index.op == "add" and len(index.args) == 2 and make_term("neg", ONE) in index.args:
        return index.args[index.args[0] is make_term("neg", ONE)]
    return make_term("add", index, ONE)


def require_subscripts_in_range(indexed_sum: Term) -> None:
    """Raise SymvcError for `Sum(x[i], (i, 1, d))` in Python, whose last subscript is out of range."""
    index, body, _, hi = indexed_sum.args
    for component in iter_subterms(body) if "component" in body.ops else ():
        if component.op != "component":
            continue
        for position, size in zip(component.args[1:], get_shape(component.args[0]), strict=False):
            is_last = (hi.op == "var" and hi.name == size) or (hi.op == "num" and hi.data == size)
            if is_last and position is make_term("add", index, ONE):
                raise SymvcError(
                    f"in Python, subscripts run from 0 to {size} - 1, but {index.name} reaches {size}; "
                    f"write component(x, {index.name}) from symvc.linalg to count from 1"
                )


def _convert_shape(matrix: Any, read: Reader) -> MatrixSort:
    rows, columns = (to_dimension(read(size)) for size in matrix.shape)
    return MatrixSort(rows, columns)


def _convert_predicate(name: str, arguments: tuple[Any, ...], read: Reader) -> Term:
    if name not in _PREDICATES:
        raise SymvcError(f"cannot use Q.{name}; of SymPy's predicates, symvc reads {', '.join(_PREDICATES)}")
    return MATRIX_PROPERTIES[name](read(arguments[0]))


def _convert_power(power: Any, read: Reader) -> Term:
    return make_operation("pow", read(power.base), read(power.exp))


def _convert_product(factors: tuple[Any, ...], read: Reader) -> Term:
    """Convert a product. SymPy represents -A as (-1)*A."""
    first = factors[0]
    if not (first.is_Rational and first.p < 0):
        return make_operation("mul", *map(read, factors))
    magnitude = () if first is sympy.S.NegativeOne else (sympy.Rational(-first.p, first.q),)
    return make_operation("neg", _convert_product((*magnitude, *factors[1:]), read))
