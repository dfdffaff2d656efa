"""Serialize results about bounds to JSON. Formulas are text in the syntax of claims."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from symvc.bounds.certified.enclosure import Enclosure
from symvc.kernel.terms import Term
from symvc.printing.text import to_text
lazy from symvc.bounds.bound import Bound
lazy from symvc.bounds.certified.solution_intervals import SolutionInterval
lazy from symvc.bounds.comparison import Comparison, Ranking
lazy from symvc.bounds.guarantee import Guarantee
lazy from symvc.bounds.optimum import Optimum
lazy from symvc.bounds.order import Order
lazy from symvc.bounds.solution import Solution

type JsonObject = dict[str, Any]


def serialize_result(result: object) -> JsonObject:
    """Serialize `result`. Dispatch is by class name, so that a command imports only the result class that it uses."""
    return _SERIALIZERS[type(result).__name__](result)


def _serialize_value(value: Term | Enclosure | int | None) -> str | float | int | None:
    """Serialize `value`. A number outside the float range becomes text; a parser would read it as 0 or infinity."""
    if isinstance(value, Enclosure):
        fits_float = value.nearest == 0 or sys.float_info.min < abs(float(value)) < sys.float_info.max
        return float(value) if fits_float else str(value)
    return to_text(value) if isinstance(value, Term) else value


def _get_endpoints(value: object) -> tuple[str, str] | None:
    return value.endpoints if isinstance(value, Enclosure) else None


def _format_terms(terms: Iterable[Term]) -> list[str]:
    return [to_text(term) for term in terms]


def _serialize_interval(interval: SolutionInterval) -> JsonObject:
    lo, hi = _serialize_value(interval.lo), _serialize_value(interval.hi)
    return {"outcome": interval.outcome.value, "from": lo, "to": hi}


def _serialize_solution(solution: Solution) -> JsonObject:
    inversion, main = solution.inversion, solution.main_relation
    return {
        "status": solution.status,
        "variable": solution.query.x.name,
        "answer": to_text(inversion.answer) if inversion else None,
        "direction": solution.direction,
        "expr": None if main is None else to_text(main.args[1]),
        "conditions": _format_terms(inversion.conditions if inversion else ()),
        "value": _serialize_value(solution.value),
        "enclosures": [value.endpoints for value in solution.values],
        "least": solution.least,
        "stretches": [_serialize_interval(interval) for interval in solution.stretches],
        "sufficient": _serialize_solution(solution.sufficient) if solution.sufficient else None,
    }


def _serialize_bound(bound: Bound) -> JsonObject:
    return {
        "name": bound.name,
        "inequality": to_text(bound.problem.claim),
        "conditions": _format_terms(bound.problem.given),
        "kind": "lower" if bound.failure else "upper",
        "sides": bound.sides or None,
        "says": bound.says or None,
        "source": bound.source or None,
    }


def _serialize_parameter(value: Term) -> int | str:
    return int(value.data.p) if value.op == "num" and value.data.q == 1 else to_text(value)


def _serialize_guarantee(result: Guarantee) -> JsonObject:
    return {
        "m": result.m,
        "eps": _serialize_value(result.eps),
        "delta": _serialize_value(result.delta),
        "parameters": {v.name: _serialize_parameter(result.point[v]) for v in result.bound.parameters},
        "solved_for": result.unknown.name,
        "status": result.status,
        "enclosure": _get_endpoints(result.value),
        "vacuous": result.vacuous,
        **_serialize_bound(result.bound),
    }


def _serialize_comparison(result: Comparison) -> JsonObject:
    pairs = [
        {
            "first": pair.first.bound.name,
            "second": pair.second.bound.name,
            "first_is_smaller": [_serialize_interval(interval) for interval in pair.intervals],
            "crossovers": pair.crossovers,
            "leading_ratio": _serialize_value(pair.ratio),
        }
        for pair in result.pairs
    ]
    thresholds = {bound.name: threshold for bound, threshold in result.nonvacuous_thresholds}
    return {"status": result.status, "pairs": pairs, "below_one_from": thresholds}


def _serialize_ranking(result: Ranking) -> JsonObject:
    return {"status": result.status, "ranking": [_serialize_guarantee(guarantee) for guarantee in result.guarantees]}


def _serialize_optimum(result: Optimum) -> JsonObject:
    return {
        "status": result.status,
        "at": _serialize_value(result.point),
        "value": _serialize_value(result.optimal_value),
        "enclosures": {"at": _get_endpoints(result.point), "value": _get_endpoints(result.optimal_value)},
        "conditions": _format_terms(result.side_conditions),
    }


def _serialize_order(result: Order) -> JsonObject:
    def serialize_claim(constants: tuple[Term, Term] | None) -> JsonObject | None:
        return constants and dict(zip(("constant", "threshold"), _format_terms(constants), strict=True))

    return {
        "status": result.status,
        "leading": _serialize_value(result.leading_term),
        "upper": serialize_claim(result.upper),
        "lower": serialize_claim(result.lower),
        "conditions": _format_terms(result.conditions),
    }


_SERIALIZERS: frozendict[str, Callable[[Any], JsonObject]] = frozendict(
    Solution=_serialize_solution,
    Bound=_serialize_bound,
    Guarantee=_serialize_guarantee,
    Comparison=_serialize_comparison,
    Ranking=_serialize_ranking,
    Optimum=_serialize_optimum,
    Order=_serialize_order,
)
