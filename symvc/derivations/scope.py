"""Run user code with SymPy's evaluation disabled, and convert the resulting expressions to terms."""

import threading
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import cleandoc, unwrap
from types import FrameType, FunctionType, GeneratorType
from typing import Any

import sympy

from symvc.derivations.model import SourceLocation
from symvc.derivations.probability_text import parse_probability_text, uses_probability_notation
from symvc.derivations.recording import make_source_location
from symvc.derivations.unevaluated_matrices import keep_matrices_unevaluated
from symvc.errors import SymvcError
from symvc.kernel.lowering import Definition
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, REAL, Term, get_free_variables, substitute
from symvc.probability.wrappers import WrappedQuantity
from symvc.syntax.assumptions import get_symbol_key
from symvc.syntax.problem import parse_problem
from symvc.syntax.sequences import get_index_names
from symvc.syntax.sympy import SympyConverter
from symvc.syntax.text import TextParser

# SymPy's `evaluate` flag is thread-local, but its cache is shared and ignores the flag.
USER_CODE_LOCK = threading.RLock()


class DerivationScope:
    """The names of one result: each is one symbol, and text can call the definitions of the enclosing Python scope."""

    def __init__(self, frame: FrameType) -> None:
        self.converter = SympyConverter()
        self.namespace = ChainMap(frame.f_locals, frame.f_globals)
        self.definitions = _LazyDefinitions(self.namespace)
        self.has_probability_text = False  # if so, a name in any text may denote a quantity such as `risk = Expect(X)`

    def parse_formula(self, source: object) -> Term:
        if isinstance(source, str):
            return self._parse_text(source, is_formula=True)
        return self.converter.convert_formula(source)

    def parse_expression(self, source: object) -> Term:
        if isinstance(source, str):
            return self._parse_text(source, is_formula=False)
        return self.converter.convert_expression(source)

    def _parse_text(self, text: str, is_formula: bool) -> Term:
        if not uses_probability_notation(text, self.namespace, self.definitions):
            return TextParser(text, self.definitions).parse_input(is_formula)
        self.has_probability_text = True
        return self.converter.convert(parse_probability_text(text, self.namespace, self.definitions, is_formula))

    def parse_formulas(self, sources: object) -> list[Term]:
        """Parse one formula or a collection of formulas, each optionally wrapped in a lambda."""
        if isinstance(sources, FunctionType):
            return self.parse_formulas(sources())
        if isinstance(sources, list | tuple | GeneratorType):
            return [formula for source in sources for formula in self.parse_formulas(source)]
        return [self.parse_formula(sources)]

    def build_problem(self, claim: Term, given: list[Term], integers: object) -> Problem:
        """Build a problem. A name in text has the assumptions of the SymPy symbol that it denotes in the namespace."""
        bound_names = self.converter.free | get_index_names(claim, *given)
        unresolved = [v for v in get_free_variables(claim, *given) if get_symbol_key(v) not in bound_names]
        if substitution := {variable: self._resolve_variable(variable) for variable in unresolved}:
            claim, *given = (substitute(formula, substitution) for formula in (claim, *given))
        return parse_problem(claim, [*self.converter.get_assumptions(claim, *given), *given], integers)

    def _resolve_variable(self, variable: Term) -> Term:
        symbol = self.namespace.get(variable.name)
        if isinstance(symbol, sympy.IndexedBase) and variable.sort == FUNCTION:
            return self.converter.convert_sequence(symbol)
        is_quantity = self.has_probability_text and isinstance(symbol, WrappedQuantity)
        if (isinstance(symbol, sympy.Symbol) or is_quantity) and variable.sort == REAL:
            return self.converter.convert(symbol)
        return variable


class _LazyDefinitions(Mapping[str, Definition]):
    """Resolves a name only on lookup, because a long file has thousands of names."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace

    def __getitem__(self, name: str) -> Definition:
        function = self.namespace[name]
        definition = vars(function).get("definition") if isinstance(function, type) else None
        if not isinstance(definition, Definition):
            raise KeyError(name)
        return definition

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.namespace if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True


_scope: ContextVar[DerivationScope | None] = ContextVar("scope", default=None)


@contextmanager
def open_unevaluated_scope(frame: FrameType) -> Iterator[DerivationScope]:
    scope = DerivationScope(frame)
    with _scope.set(scope), USER_CODE_LOCK, sympy.evaluate(False), keep_matrices_unevaluated():
        yield scope


def get_current_scope() -> DerivationScope:
    scope = _scope.get()
    if scope is None:
        raise SymvcError("calc belongs in the body of a @derivation, where SymPy keeps each side as it is written")
    return scope


def get_function_metadata(function: Callable[..., Any]) -> tuple[str, str, SourceLocation]:
    """Return the name, the docstring and the source location of a decorated function."""
    function = unwrap(function)
    if not isinstance(function, FunctionType):
        raise SymvcError(f"expected a function to decorate, found {type(function).__name__}; name each option")
    location = make_source_location(function.__code__.co_filename, function.__code__.co_firstlineno)
    return function.__name__, cleandoc(function.__doc__ or ""), location
