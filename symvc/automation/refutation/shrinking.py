"""Shrink a counterexample to small, round values that can be checked by hand."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import sqrt

from flint import fmpq

from symvc.automation.batch_evaluator import PRECISION_BITS, BatchEvaluator
from symvc.automation.inversion import guess_solutions
from symvc.automation.rationals import find_simplest_between, find_simplest_in_ball, fold_constants
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Term,
    get_free_variables,
    get_relation_difference,
    make_number,
    substitute,
)

type Point = dict[Term, Term]
SIMPLE_VALUES = [fmpq(0), fmpq(1), fmpq(2), fmpq(-1), fmpq(1, 2), fmpq(3), fmpq(4), fmpq(1, 4), fmpq(10), fmpq(1, 10)]
ACCEPTABLE_COST, MAX_ROUNDS = 3.5, 30


def _get_digit_cost(n: int) -> float:
    """Return the cost of writing `n`. Trailing zeros cost little, and ties favor the smaller number."""
    if n.bit_length() > 4000:
        return n.bit_length()
    text = str(n)
    return len(text.rstrip("0")) + sqrt(len(text)) - 1 + float(f"0.{text[:8]}") / 2


def _get_value_cost(value: Term) -> float:
    if value.op != "num":
        return 6 + 2 * value.size
    p, q = int(value.data.p), int(value.data.q)
    return _get_digit_cost(abs(p)) + (p < 0) + (_get_digit_cost(q) if q > 1 else 0)


def get_complexity(point: Mapping[Term, Term]) -> float:
    return sum(map(_get_value_cost, point.values()))


def shrink_point(point: Point, hypotheses: Sequence[Term], goal: Term) -> Point:
    for _ in range(MAX_ROUNDS):
        definitions = _find_definitions(hypotheses, point)
        shrinkable = [x for x, value in point.items() if x not in definitions and value not in (ZERO, ONE)]
        # Variables with equal values are also changed together, since the failure may depend on their equality.
        groups = [[x] for x in shrinkable] + [[x, y] for x, y in combinations(shrinkable, 2) if point[x] is point[y]]
        proposals = [
            point | dict.fromkeys(group, value)
            for group in groups
            for value in _propose_simpler_values(group, point[group[0]])
        ]
        candidates = filter_counterexamples(proposals, hypotheses, goal)
        if not candidates:
            break
        point = min(candidates, key=get_complexity)
    return point


def _find_definitions(hypotheses: Sequence[Term], point: Point) -> dict[Term, Term]:
    """Solve each equation in `hypotheses` for the real variable with the simplest solution."""
    definitions: dict[Term, Term] = {}
    for equation in (hypothesis for hypothesis in hypotheses if hypothesis.op == "eq"):
        used = {*definitions}.union(*(value.free for value in definitions.values()))
        reals = [x for x in get_free_variables(equation) if x in point and x.sort != INTEGER and x not in used]
        roots = [(x, root) for x in reals for root in guess_solutions(get_relation_difference(equation), x)[:1]]
        definitions.update(sorted(roots, key=lambda pair: (pair[0] not in equation.args, pair[1].size))[:1])
    return definitions


def _propose_simpler_values(group: Sequence[Term], value: Term) -> list[Term]:
    exact = value.data if value.op == "num" else find_simplest_in_ball(BatchEvaluator([0], {}).evaluate(value)[0])
    cost, is_integer = _get_value_cost(value), any(x.sort == INTEGER for x in group)
    roundings = _iter_roundings(exact) if cost > ACCEPTABLE_COST or abs(exact) > 4 else ()
    candidates = dict.fromkeys(make_number(r) for r in (*SIMPLE_VALUES, *roundings) if r.q == 1 or not is_integer)
    return [candidate for candidate in candidates if _get_value_cost(candidate) < cost]


def _iter_roundings(value: fmpq) -> Iterator[fmpq]:
    if not value:
        return
    magnitude = (int(value.p).bit_length() - int(value.q).bit_length()) * 3 // 10
    for power in {magnitude // 2, 3 * magnitude // 4, magnitude - 1, magnitude + 1}:
        yield fmpq(10) ** power * (1 if value > 0 else -1)
    for digits in (-1, 0, 1, 2, 3, 4, 6, 9, 14, 22, 35):
        unit = fmpq(10) ** (magnitude - digits)
        yield from (unit * (value / unit).floor(), unit * (value / unit).ceil())
        if digits < 5:
            yield find_simplest_between(value - unit, value + unit)
    yield from (fmpq((value / 2).floor()), fmpq((value * 3 / 4).floor()), fmpq(value.ceil() - 1))


def filter_counterexamples(
    points: list[Point], hypotheses: Sequence[Term], goal: Term, use_tolerance: bool = False
) -> list[Point]:
    """Return the `points` that satisfy `hypotheses` and violate `goal`, after recomputing each defined variable."""
    if not points:
        return []
    height = max((value.data.height_bits() for value in points[0].values() if value.op == "num"), default=0)
    bits = PRECISION_BITS if height < 20 else min(16 * PRECISION_BITS, PRECISION_BITS + 8 * height)
    constant_evaluator, definitions = BatchEvaluator([0], {}, bits=bits), _find_definitions(hypotheses, points[0])
    columns = {x: [constant_evaluator.evaluate(point[x])[0] for point in points] for x in points[0]}
    evaluator = BatchEvaluator(range(len(points)), columns, bits=bits)
    for x, value in definitions.items():
        columns[x] = BatchEvaluator(evaluator.rows, dict(columns), bits=bits).evaluate(value)
    evaluator = evaluator.select_rows([truth is False for truth in evaluator.evaluate_formula(goal, use_tolerance)])
    for hypothesis in hypotheses if len(evaluator) else ():
        evaluator = evaluator.select_satisfying(hypothesis, use_tolerance=True)
    counterexamples = [points[row] for row in evaluator.rows]
    for x, value in definitions.items():
        counterexamples = [{**point, x: fold_constants(substitute(value, point))} for point in counterexamples[:3]]
    return counterexamples
