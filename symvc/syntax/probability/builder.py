"""Terms that carry their declarations, and the builder that combines them."""

from collections.abc import Iterable
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.probability.language import RandomBinding
from symvc.kernel.terms import FORMULAS, Term, make_and
from symvc.printing.text import to_text
from symvc.syntax.assumptions import Assumptions, make_assumption_hypotheses
from symvc.syntax.linear_algebra.overloading import to_number, unwrap_scalar
lazy from symvc.printing.latex import to_latex


class DeclaredTerm:
    """A term whose `declarations` become hypotheses of any claim that contains it."""

    term: Term
    declarations: tuple[Term, ...]
    random_bindings: tuple[RandomBinding, ...]  # the law of each random variable in the term
    symbols: tuple[Any, ...]  # the SymPy objects in the term, whose assumptions also become hypotheses
    builder_type: type[TermBuilder]  # the front end that built it, and so converts the arguments of its methods

    def __repr__(self) -> str:
        return to_text(self.term)

    def _sympystr(self, _printer: object = None) -> str:
        return to_text(self.term)

    def _latex(self, _printer: object = None) -> str:
        return to_latex(self.term)


class Element(DeclaredTerm):
    """A non-numeric term: a point, a sample, a member of a class or a distribution."""

    def _sympy_(self) -> Any:
        raise SymvcError(f"{self} is not a number; apply a function to it")


class TextSymbol(DeclaredTerm):
    """A variable in text, with the assumptions that its SymPy counterpart would have."""

    assumptions: Assumptions


class TermBuilder:
    """Converts the operands of one new `DeclaredTerm` to terms, and collects their declarations.

    Here each operand is a `DeclaredTerm`, as in text. `symvc.probability` has a subclass for SymPy operands.
    """

    def __init__(self) -> None:
        self.declarations: dict[Term, None] = {}
        self.laws: dict[Term, Term] = {}
        self.symbols: dict[Any, None] = {}

    def convert_number(self, source: object) -> Term:
        return to_number(self.convert_expression(source))

    def convert_expression(self, source: object) -> Term:
        """Return the term of a number, a matrix or a convex set."""
        if isinstance(source, Element):
            source._sympy_()
        if isinstance(source, float):
            raise SymvcError("'oo' can only be the upper limit of a Sum, or an end of a range")
        if not isinstance(source, DeclaredTerm):
            raise SymvcError(f"expected an expression, found {source!r}")
        if source.term.op in FORMULAS:
            raise SymvcError(f"expected an expression, found the relation {source}")
        return self.unwrap_term(source)

    def convert_formula(self, source: object) -> Term:
        if not isinstance(source, DeclaredTerm) or source.term.op not in FORMULAS:
            raise SymvcError(f"expected a relation such as 'a <= b', found {source!r}")
        return self.unwrap_term(source)

    def convert_argument(self, source: object) -> Term:
        return (
            self.unwrap_term(source) if isinstance(source, Element) else unwrap_scalar(self.convert_expression(source))
        )

    def convert_symbol(self, source: object) -> tuple[Term, Term]:
        """Return the variable of the symbol `source`, and the condition that its assumptions impose."""
        if isinstance(source, DeclaredTerm) and source.term.op == "var" and is_matrix(source.term):
            return self.unwrap_term(source), make_and(
                *(fact for fact in source.declarations if source.term in fact.free)
            )
        if not isinstance(source, TextSymbol):
            raise SymvcError(f"expected a member of a class or a symbol to range over, found {source!r}")
        return source.term, make_and(*make_assumption_hypotheses(source.term, source.assumptions, ()))

    def unwrap_term(self, source: DeclaredTerm) -> Term:
        self.add_declarations(source.declarations, source.random_bindings)
        self.symbols.update(dict.fromkeys(source.symbols))
        return source.term

    def add_declarations(self, declarations: Iterable[Term] = (), bindings: Iterable[RandomBinding] = ()) -> None:
        self.declarations.update(dict.fromkeys(declarations))
        for variable, law in bindings:
            if self.laws.setdefault(variable, law) is not law:
                raise SymvcError(f"two samples of different sizes are both named '{variable.name}'")

    def initialize_wrapper[T: DeclaredTerm](self, target: T, term: Term) -> T:
        target.term, target.declarations, target.symbols = term, tuple(self.declarations), tuple(self.symbols)
        target.random_bindings = tuple(RandomBinding(*pair) for pair in self.laws.items())
        target.builder_type = type(self)
        return target

    def wrap_term(self, term: Term) -> Any:
        """Return the number or formula `term`, with the declarations collected so far."""
        return self.initialize_wrapper(DeclaredTerm(), term)


def validate_name(name: object) -> str:
    if not isinstance(name, str) or not name.rstrip("'").isidentifier():
        raise SymvcError(f"expected a name such as 'X' or \"S'\", found {name!r}")
    return name
