"""Numerical derivatives, integrals and limits. A result that does not pass its error estimate is inconclusive."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from symvc.numeric.arithmetic import InconclusiveEvaluationError, MultiprecisionArithmetic, UndefinedValueError, Value

MAX_QUADRATURE_DEGREE = 6
MAX_PRECISION_DIGITS = 1000

type RealFunction = Callable[[Value], Value]


def _require_agreement(arithmetic: MultiprecisionArithmetic, values: list[Any]) -> Value:
    """Return the first of `values`, if all agree within the tolerance. A negligible value becomes 0."""
    scale = max(map(abs, values))
    if scale < arithmetic.tolerance:
        return 0
    if max(values) - min(values) > arithmetic.tolerance * scale:
        raise InconclusiveEvaluationError
    return values[0]


def get_inner_digits(digits: int) -> int:
    """Return the precision at which to evaluate the body of a derivative or a limit, whose terms may cancel."""
    if digits > MAX_PRECISION_DIGITS // 6:
        raise InconclusiveEvaluationError
    return 6 * digits


def differentiate_numerically(arithmetic: MultiprecisionArithmetic, quotient: RealFunction) -> Value:
    """Return the common limit of `quotient`, the difference quotient for a given step, from both sides."""
    step = Fraction(1, 10 ** (arithmetic.digits + 10))
    return _require_agreement(arithmetic, [arithmetic.to_float(quotient(sign * step)) for sign in (1, -1)])


def find_limit_numerically(arithmetic: MultiprecisionArithmetic, approaches: list[RealFunction]) -> Value:
    """Return the common limit of `approaches` as their argument increases."""
    large = 10 ** (arithmetic.digits + 5)
    values = [function(t) for function in approaches for t in (100 * large + 1, large)]
    return _require_agreement(arithmetic, [arithmetic.to_float(value) for value in values])


def integrate_numerically(arithmetic: MultiprecisionArithmetic, function: RealFunction, lo: Any, hi: Any) -> Value:
    context = arithmetic.context

    def evaluate_integrand(x: Any) -> Any:
        try:
            return arithmetic.to_float(function(x))
        except UndefinedValueError:  # rounding can put a node on a singular endpoint
            raise InconclusiveEvaluationError from None

    points = [lo, context.zero, hi] if min(lo, hi) < 0 < max(lo, hi) else [lo, hi]
    value, error = context.quad(evaluate_integrand, points, error=True, maxdegree=MAX_QUADRATURE_DEGREE)
    return _require_agreement(arithmetic, [value, value + 1000 * error])
