"""Errors that carry a source location in the user's file."""

from symvc.derivations.model import SourceLocation
from symvc.errors import ContradictoryHypotheses, ParseError, SymvcError

# Replacement messages for common Python and SymPy errors, keyed by a substring of the original message.
_ERROR_EXPLANATIONS = {
    "truth value of Relational": "Python cannot chain or test SymPy relations; write 'a <= b <= c' as text, and use "
    "Max and Min for max and min",
    "operand type(s) for ^": "in Python, a power is written x**2",
    "Cannot convert expression to float": "this needs a number; take exp, log and sqrt from sympy, not from math",
    "'CalcChain'": "a calc goes on with .eq, .le, .lt, .ge, .gt, .iff or .implies",
    "maximum recursion depth": "endless recursion; if it is in SymPy's simplify, expand or solve, call that outside "
    "the body of the derivation",
}


class LocatedError(SymvcError):
    location: SourceLocation

    def __str__(self) -> str:
        return f"{self.location}: {super().__str__()}"


class LocatedParseError(LocatedError, ParseError):
    pass


class LocatedContradiction(LocatedError, ContradictoryHypotheses):
    pass


def attach_location(error: BaseException, location: SourceLocation) -> SymvcError:
    """Convert `error` to a one-line error prefixed with `location`, unless it has a location already."""
    located_error: LocatedError
    match error:
        case LocatedError():
            return error
        case ParseError():
            located_error = LocatedParseError(error.cause, error.text, error.column)
        case ContradictoryHypotheses():
            located_error = LocatedContradiction(str(error))
        case SymvcError():
            located_error = LocatedError(str(error))
        case _:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ")
            explanations = (text for substring, text in _ERROR_EXPLANATIONS.items() if substring in cause)
            located_error = LocatedError(next(explanations, cause))
    located_error.location = location
    return located_error
