"""Wrappers that embed a kernel term, with the declarations that it depends on, in SymPy as an opaque atom."""

from collections.abc import Callable
from typing import Any, NoReturn

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.relational import _eval_is_eq
from sympy.logic.boolalg import Boolean

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import FORMULAS, Term, make_and
from symvc.printing.linear_algebra.sympy import convert_dimension
from symvc.probability.matrix_operators import MatrixOperators
from symvc.syntax.assumptions import collect_assumptions
from symvc.syntax.probability.builder import DeclaredTerm, TermBuilder
from symvc.syntax.sympy import SympyConverter


class _SympyWrapper(DeclaredTerm):
    def to_term(self, read: Callable[[Any], Term]) -> Term:
        for symbol in self.symbols:
            read(symbol)
        return self.term

    def _hashable_content(self) -> tuple[int, ...]:
        return self.term.key, *map(id, (self.term, *self.declarations, *(law for _, law in self.random_bindings)))

    @property
    def free_symbols(self) -> set[Any]:
        names = {variable.name for variable in self.term.free}
        return {free for symbol in self.symbols for free in symbol.free_symbols if free.name in names}

    def _eval_subs(self, old: Any, _new: Any) -> None:
        if old in self.free_symbols:
            raise SymvcError(f"subs cannot reach {old} inside {self}; write a Python function of {old} instead")


class WrappedQuantity(_SympyWrapper, sympy.AtomicExpr):  # type: ignore[misc]
    is_commutative = True
    is_number = False


class WrappedFormula(_SympyWrapper, Boolean):  # type: ignore[misc]
    is_Atom = True

    def sort_key(self, order: object = None) -> Any:
        """Order the operands of `&` and `|` by their text. SymPy breaks ties by hash, which varies between runs."""
        return sympy.Atom.sort_key(self, order)

    def __bool__(self) -> NoReturn:
        raise SymvcError(f"'{self}' has no truth value in Python; combine events with &, | and ~, not and, or and not")


class WrappedMatrix(_SympyWrapper, MatrixOperators, sympy.MatrixExpr):  # type: ignore[misc]
    is_Atom = True
    _op_priority = 12.0  # above that of SymPy's matrices, so that they defer to these operators

    @property
    def shape(self) -> tuple[Any, ...]:
        symbols = {symbol.name: symbol for symbol in self.symbols if isinstance(symbol, sympy.Symbol)}
        return tuple(symbols.get(size) or convert_dimension(size) for size in get_shape(self.term)[:2])

    def sort_key(self, order: object = None) -> Any:
        return sympy.Atom.sort_key(self, order)

    def doit(self, **_hints: object) -> Any:
        return self

    def _eval_Abs(self) -> Any:
        return abs(self)

    def _eval_power(self, exponent: object) -> Any:
        return self**exponent


# SymPy refuses to compare a term that it knows is not real, which would rule out `a <= x.T*A*x`.
WrappedMatrix.is_extended_real = WrappedMatrix.is_real = property(lambda _: None)

# SymPy decides that a matrix equals no number, which would rule out `Eq(A, 0)`.
# The most specific signature comes first, or SymPy warns of an ambiguity.
for _signature in (
    (WrappedMatrix, WrappedMatrix),
    (WrappedMatrix, sympy.MatrixExpr),
    (sympy.MatrixExpr, WrappedMatrix),
    (WrappedMatrix, sympy.Expr),
):
    _eval_is_eq.add(_signature, lambda *_: None)


class WrapperBuilder(TermBuilder):
    """A builder whose operands and results are SymPy objects."""

    def __init__(self) -> None:
        super().__init__()
        self.reader = SympyConverter()

    def convert_expression(self, source: object) -> Term:
        if isinstance(source, DeclaredTerm) and not isinstance(source, sympy.Basic):  # an element, or from text
            return super().convert_expression(source)
        return self._collect_declarations(self.reader.convert_expression(source), source)

    def convert_formula(self, source: object) -> Term:
        return self._collect_declarations(self.reader.convert_formula(source), source)

    def convert_symbol(self, source: object) -> tuple[Term, Term]:
        if isinstance(source, sympy.MatrixSymbol):
            return self.convert_expression(source), make_and()
        if not isinstance(source, sympy.Symbol):
            return super().convert_symbol(source)
        variable = self.convert_number(source)
        return variable, make_and(*collect_assumptions({variable.name: source}, [variable]))

    def _collect_declarations(self, term: Term, source: object) -> Term:
        for variable in self.reader.random_symbols.values():
            self.unwrap_term(variable)
        if isinstance(source, sympy.Basic | sympy.MatrixBase):
            for part in sympy.preorder_traversal(sympy.Tuple(source)):
                if isinstance(part, DeclaredTerm):
                    self.unwrap_term(part)
                elif isinstance(part, sympy.Indexed | AppliedUndef | sympy.MatrixSymbol) or (
                    isinstance(part, sympy.Symbol) and self.reader.symbols.get(part.name) == part
                ):
                    self.symbols[part] = None
        return term

    def wrap_term(self, term: Term) -> Any:
        if is_matrix(term):
            return self.initialize_wrapper(sympy.Basic.__new__(WrappedMatrix), term)
        if isinstance(term.sort, MatrixSort):  # a set, which is no operand of SymPy's
            return super().wrap_term(term)
        return self.initialize_wrapper(
            sympy.Basic.__new__(WrappedFormula if term.op in FORMULAS else WrappedQuantity), term
        )
