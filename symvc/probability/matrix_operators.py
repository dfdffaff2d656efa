"""Python's operators on a wrapped matrix. Unlike SymPy's, they simplify nothing: `A*A**-1` still needs an inverse."""

from collections.abc import Callable
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.terms import ONE, ZERO, Term, make_term
from symvc.syntax.linear_algebra.overloading import make_component, make_operation
from symvc.syntax.linear_algebra.sympy import convert_subscript
from symvc.syntax.probability.builder import DeclaredTerm


def _make_sum(left: Term, right: Term) -> Term:
    if ZERO in (left, right):  # as in Python's sum
        return right if left is ZERO else left
    return make_operation("add", *(left.args if left.op == "matrix_add" else (left,)), right)


def _make_difference(left: Term, right: Term) -> Term:
    return left if right is ZERO else _make_sum(left, make_operation("neg", right))


def _make_product(left: Term, right: Term) -> Term:
    if left is ONE:  # SymPy's Sum multiplies its body by 1
        return right
    factors: tuple[Term, ...] = left.args if left.op == "scale" else (left,)
    if factors[-1].op == "matrix_mul" and right.op != "matrix_mul":  # (A*B)*(C*D) keeps its brackets
        factors = (*factors[:-1], *factors[-1].args)
    return make_operation("mul", *factors, right)


def _make_method(build: Callable[..., Term] | str, is_reflected: bool = False) -> Callable[..., Any]:
    """Return a method that applies `build`, a function or an overloaded operator, to its operands."""

    def apply_operator(self: DeclaredTerm, *others: object) -> Any:
        builder = self.builder_type()
        terms = [builder.convert_expression(operand) for operand in (self, *others)][:: -1 if is_reflected else 1]
        return builder.wrap_term(make_operation(build, *terms) if isinstance(build, str) else build(*terms))

    return apply_operator


class MatrixOperators(DeclaredTerm):
    __add__, __radd__ = _make_method(_make_sum), _make_method(_make_sum, is_reflected=True)
    __sub__, __rsub__ = _make_method(_make_difference), _make_method(_make_difference, is_reflected=True)
    __mul__ = __matmul__ = _make_method(_make_product)
    __rmul__ = __rmatmul__ = _make_method(_make_product, is_reflected=True)
    __truediv__, __rtruediv__ = _make_method("div"), _make_method("div", is_reflected=True)
    __pow__, __rpow__ = _make_method("pow"), _make_method("pow", is_reflected=True)
    __neg__, __abs__ = _make_method("neg"), _make_method("abs")
    __le__, __lt__, __ge__, __gt__ = map(_make_method, ("le", "lt", "ge", "gt"))
    transpose = _make_method(lambda matrix: make_term("transpose", matrix))
    inverse = _make_method(lambda matrix: make_term("inverse", matrix))
    trace = _make_method(lambda matrix: make_term("trace", matrix))
    det = _make_method(lambda matrix: make_term("det", matrix))

    def __getitem__(self, key: object) -> Any:
        builder, subscripts = self.builder_type(), key if isinstance(key, tuple) else (key,)
        if any(isinstance(subscript, slice) for subscript in subscripts):
            raise SymvcError(f"a subscript of {self} cannot be a slice; multiply by a Basis vector")
        matrix = builder.unwrap_term(self)
        indices = [convert_subscript(subscript, builder.convert_expression) for subscript in subscripts]
        return builder.wrap_term(make_component(matrix, *indices))
