"""Parse text in a derivation that uses the notation of `symvc.probability`. Its names denote Python objects."""

import re
from collections.abc import Mapping
from typing import Any

import sympy

from symvc.kernel.lowering import Definition
from symvc.probability.wrappers import WrapperBuilder
from symvc.syntax.assumptions import get_symbol_assumptions
from symvc.syntax.declarations import PROBABILITY_FUNCTIONS, parse_scoped_term
from symvc.syntax.linear_algebra.functions import LINEAR_ALGEBRA_FUNCTIONS
from symvc.syntax.linear_algebra.objects import IndexedFunction
from symvc.syntax.probability.builder import DeclaredTerm, TextSymbol
from symvc.syntax.probability.classes import FunctionClass
from symvc.syntax.probability.conditioning import Filtration, RandomSequence
from symvc.syntax.probability.random_variables import DeclaredFunction
from symvc.syntax.scope import TextScope
from symvc.syntax.text import NAME

NAME_AND_SIGN = re.compile(rf"(?P<name>{NAME})\s*(?P<sign>[(.]?)")


def uses_probability_notation(text: str, namespace: Mapping[str, Any], definitions: Mapping[str, Definition]) -> bool:
    """Return whether `text` calls an operator such as `Expect`, or calls or takes an attribute of a declared object.

    Any use of a random sequence, a filtration, a vector, a matrix or a function of them counts too.
    """
    for match in NAME_AND_SIGN.finditer(text):
        name = match["name"]
        if isinstance(namespace.get(name), Filtration | RandomSequence):
            return True
        is_known = name in PROBABILITY_FUNCTIONS or _is_declared_object(namespace.get(name))
        is_known |= name in LINEAR_ALGEBRA_FUNCTIONS
        if (match["sign"] and is_known and name not in definitions) or _is_linear_algebra(namespace.get(name)):
            return True
    return False


def parse_probability_text(
    text: str, namespace: Mapping[str, Any], definitions: Mapping[str, Definition], is_formula: bool
) -> object:
    """Return the object that the same expression in Python would build."""
    scope, builder = TextScope((), ()), WrapperBuilder()
    for name in dict.fromkeys(match["name"] for match in NAME_AND_SIGN.finditer(text)):
        value = namespace.get(name)
        if isinstance(value, sympy.Symbol):
            scope.bind_name(name, _convert_symbol(value), depth=0)
        elif isinstance(value, sympy.MatrixExpr | sympy.MatrixBase) and not isinstance(value, DeclaredTerm):
            matrix_builder = WrapperBuilder()
            scope.bind_name(name, matrix_builder.wrap_term(matrix_builder.convert_expression(value)), depth=0)
        elif _is_declared_object(value):
            scope.bind_name(name, value, depth=0)
    return parse_scoped_term(text, scope, definitions, builder, is_formula)


def _is_declared_object(value: object) -> bool:
    return isinstance(
        value, DeclaredTerm | DeclaredFunction | FunctionClass | IndexedFunction | Filtration | RandomSequence
    )


def _is_linear_algebra(value: object) -> bool:
    return isinstance(value, sympy.MatrixExpr | sympy.MatrixBase | IndexedFunction)


def _convert_symbol(symbol: Any) -> TextSymbol:
    builder = WrapperBuilder()
    result = builder.initialize_wrapper(TextSymbol(), builder.convert_number(symbol))
    result.assumptions = get_symbol_assumptions(result.term.name, symbol)
    return result
