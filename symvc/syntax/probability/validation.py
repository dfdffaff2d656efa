"""Reject constructor arguments that no object can satisfy. Only rational constants are compared."""

import math
from collections.abc import Collection, Sequence

from flint import fmpq

from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.lowering import lower_term
from symvc.syntax.probability.builder import TermBuilder

type Endpoints = tuple[object, object]  # None if that side is unbounded


def evaluate_constant(builder_type: type[TermBuilder], source: object) -> fmpq | None:
    """Return the value of `source`, or None if it is None or not a rational constant."""
    if source is None:
        return None
    term = lower_term(builder_type().convert_number(source))
    return term.data if term.op == "num" else None


def normalize_range(builder_type: type[TermBuilder], name: str, range: Sequence[object] | None) -> Endpoints:
    """Return the endpoints of `range`, with None for an infinite one."""
    if range is None:
        return None, None
    if not isinstance(range, tuple | list) or len(range) != 2:
        raise SymvcError(f"the range of {name} is a pair such as (0, 1); None leaves an end open")
    if range[0] == math.inf or range[1] == -math.inf:
        raise ContradictoryHypotheses(f"the range of {name} is empty: it cannot start at oo or end at -oo")
    endpoints = None if range[0] == -math.inf else range[0], None if range[1] == math.inf else range[1]
    lower, upper = (evaluate_constant(builder_type, endpoint) for endpoint in endpoints)
    if _is_less(upper, lower):
        raise ContradictoryHypotheses(
            f"the range of {name} is empty: its lower bound {lower} exceeds its upper bound {upper}"
        )
    return endpoints


def normalize_values(
    builder_type: type[TermBuilder], name: str, values: Collection[object] | None, endpoints: Endpoints
) -> tuple[object, ...]:
    """Return `values` as a tuple, which is empty if they are not restricted."""
    if values is None:
        return ()
    if not isinstance(values, Collection) or isinstance(values, str):
        raise SymvcError(f"the values of {name} are a tuple such as (-1, 1), not {values!r}")
    if len(values) == 0:
        raise SymvcError(f"the values of {name} cannot be empty; omit values= to allow any value")
    lower, upper = (evaluate_constant(builder_type, endpoint) for endpoint in endpoints)
    constants = [evaluate_constant(builder_type, value) for value in values]
    if all(_is_less(constant, lower) or _is_less(upper, constant) for constant in constants):
        raise ContradictoryHypotheses(f"none of the values of {name} is in its range")
    return tuple(values)


def validate_moments(
    builder_type: type[TermBuilder],
    name: str,
    endpoints: Endpoints,
    values: Sequence[object],
    mean: object,
    variance: object,
) -> None:
    """Reject a `mean` or `variance` that is impossible between `endpoints`, or between the extreme `values`."""
    mean_value, variance_value = evaluate_constant(builder_type, mean), evaluate_constant(builder_type, variance)
    if _is_less(variance_value, fmpq(0)):
        raise ContradictoryHypotheses(f"the variance of {name} cannot be negative, but it is {variance_value}")
    intervals = [[evaluate_constant(builder_type, endpoint) for endpoint in endpoints]]
    constants = [constant for value in values if (constant := evaluate_constant(builder_type, value)) is not None]
    if values and len(constants) == len(values):
        intervals.append([min(constants), max(constants)])
    for lower, upper in intervals:
        if _is_less(mean_value, lower) or _is_less(upper, mean_value):
            raise ContradictoryHypotheses(
                f"the mean of {name} is {mean_value}, which is outside the range of its values"
            )
        if lower is not None and upper is not None:
            center = (lower + upper) / 2 if mean_value is None else mean_value
            max_variance = (upper - center) * (center - lower)  # the Bhatia-Davis inequality
            if _is_less(max_variance, variance_value):
                raise ContradictoryHypotheses(
                    f"the variance of {name} is {variance_value}, but it can be at most {max_variance}"
                )


def _is_less(left: fmpq | None, right: fmpq | None) -> bool:
    return left is not None and right is not None and left < right
