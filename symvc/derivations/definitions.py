"""`define`: an abbreviation such as κ(m, d), for use in SymPy expressions and in text."""

import re
import sys
from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import sympy

from symvc.derivations.model import DefinitionItem, SourceLocation
from symvc.derivations.recording import get_frame_location, record_item
from symvc.derivations.scope import get_function_metadata, open_unevaluated_scope
from symvc.errors import ParseError, SymvcError
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import Definition
from symvc.kernel.terms import FUNCTION, Term, get_free_variables, make_variable, substitute
from symvc.printing.sympy import to_sympy
from symvc.syntax.sympy import convert_sympy_expression

_SIGNATURE_PATTERN = re.compile(r"\s*(?P<name>\w+)\s*\((?P<parameters>[\w\s,']+)\)\s*(?::=|==?)")


class DefinedFunction(sympy.Function):  # type: ignore[misc]
    """A user-defined function. The prover unfolds it to its body; the notes print its name."""

    definition: Definition

    def to_term(self, read: Callable[[Any], Term]) -> Term:
        return self.definition(*map(read, self.args))

    def doit(self, **hints: Any) -> Any:
        return to_sympy(convert_sympy_expression(self)).doit(**hints)


def define(
    source: str | Callable[..., Any] | None = None, /, *, latex: str = "", title: str = "", prose: str = ""
) -> Any:
    r"""`define("kappa(m, d) = ...")`, or a decorator of a function that returns the body.

    `latex` is a symbol such as `\kappa`, or a template such as `\Pi_H(#1)`.
    """
    frame = sys._getframe(1)

    def decorate(function: Callable[..., Any]) -> Any:
        name, docstring, location = get_function_metadata(function)
        names = list(signature(function).parameters)
        with open_unevaluated_scope(frame) as scope:
            body = scope.parse_expression(function(*map(sympy.Symbol, names)))
        return _create_function_class(name, names, body, latex, location, title, docstring or prose)

    if not isinstance(source, str):
        return decorate if source is None else decorate(source)
    signature_match = _SIGNATURE_PATTERN.match(source)
    if not signature_match:
        raise ParseError("expected a definition such as 'f(x, y) = x + y'", source, 1)
    with open_unevaluated_scope(frame) as scope:
        try:
            body = scope.parse_expression(source[signature_match.end() :])
        except ParseError as error:
            raise ParseError(error.cause, source, error.column + signature_match.end()) from None
    names = signature_match["parameters"].replace(",", " ").split()
    return _create_function_class(signature_match["name"], names, body, latex, get_frame_location(frame), title, prose)


def _create_function_class(
    name: str, parameter_names: Sequence[str], body: Term, latex: str, location: SourceLocation, title: str, prose: str
) -> Any:
    if not parameter_names or len(set(parameter_names)) < len(parameter_names):
        raise SymvcError(f"{name} needs at least one parameter, and a different name for each")
    if has_linear_algebra(body):
        raise SymvcError(f"the body of {name} uses a vector or a matrix, which only a plain Python function may")
    free_variables = get_free_variables(body)
    for variable in free_variables:
        if variable.name not in parameter_names or variable.sort == FUNCTION:
            advice = "a plain Python function may" if variable.sort == FUNCTION else "add it to the parameters"
            raise SymvcError(f"the body of {name} uses '{variable.name}', which a definition may not; {advice}")
    body = substitute(body, {variable: make_variable(variable.name) for variable in free_variables})
    definition = Definition(name, tuple(map(make_variable, parameter_names)), body, latex)
    record_item(DefinitionItem(definition, location, title, prose))
    return type(name, (DefinedFunction,), {"definition": definition, "nargs": len(parameter_names), "__doc__": prose})
