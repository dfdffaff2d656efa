"""Test a property of a function in floating point, at a few points. This only filters candidates for the kernel."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random

from symvc.kernel.budget import spend_effort
from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.linear_algebra.models import Ball, Box
from symvc.kernel.linear_algebra.values import Number, list_entries
from symvc.kernel.terms import Term, coerce_term

TOLERANCE, LOCAL_STEP = 1e-7, 1 / 64
FUNCTIONS: frozendict[str, Callable[..., float]] = frozendict(
    add=lambda *values: sum(values),
    mul=lambda *values: math.prod(values),
    pow=math.pow,
    abs=abs,
    max=lambda *values: max(values),
    min=lambda *values: min(values),
    exp=math.exp,
    log=math.log,
    erf=math.erf,
)

type Point = Sequence[float]
type Function = Callable[[Point], float]


def _compile_term(term: Term, symbols: Sequence[Term]) -> Function:
    if term.op == "num":
        constant = float(term.data)
        return lambda _: constant
    if term in symbols:
        position = symbols.index(term)
        return lambda point: point[position]
    if term.op not in FUNCTIONS:
        raise UndecidedError
    function, operands = FUNCTIONS[term.op], [_compile_term(arg, symbols) for arg in term.args]
    return lambda point: function(*[operand(point) for operand in operands])


def _to_floats(numbers: Sequence[Number]) -> list[float]:
    return [_compile_term(coerce_term(number), ())(()) for number in numbers]


@lru_cache(maxsize=16)
def _list_segments(size: int) -> list[tuple[Point, Point]]:
    """Return pairs of a point and a step. The first points are the origin, where many functions have a kink."""
    random = Random(0)

    def sample_point(scale: float) -> Point:
        return [scale * random.uniform(-1, 1) for _ in range(size)]

    scales = [(0, 0.01), (0, 0.01), (0, 8), *((scale, 0.4) for scale in (0.3, 1, 1, 2, 2, 3, 20)), (2, 2), (2, 2)]
    return [(sample_point(point_scale), sample_point(step_scale)) for point_scale, step_scale in scales]


def _move_point(point: Point, step: Point, factor: float) -> Point:
    return [x + factor * dx for x, dx in zip(point, step, strict=True)]


def _project_point(convex_set: Ball | Box, point: Point) -> Point:
    if isinstance(convex_set, Box):
        ranges = [
            (-math.inf if lo is None else float(lo), math.inf if hi is None else float(hi))
            for lo, hi in convex_set.ranges
        ]
        return [min(max(x, lo), hi) for x, (lo, hi) in zip(point, ranges, strict=True)]
    radius, *center = _to_floats([convex_set.radius, *list_entries(convex_set.center)])
    distance = math.dist(point, center)
    return point if distance <= radius else _move_point(center, _move_point(point, center, -1), radius / distance)


def passes_probes(op: str, symbols: Sequence[Term], body: Term, arguments: Sequence[Number | Ball | Box]) -> bool:
    """Return whether `body` seems to have the property `op`, whose other `arguments` are given entry by entry."""
    function = _compile_term(body, symbols)
    try:
        for left, right in _iter_inequalities(op, function, len(symbols), arguments):
            spend_effort(3 + body.size // 2)
            if left > right + TOLERANCE * (1 + abs(right)):
                return False
    except ArithmeticError, ValueError:
        raise UndecidedError from None
    return True


def _iter_inequalities(
    op: str, function: Function, size: int, arguments: Sequence[Number | Ball | Box]
) -> Iterator[tuple[float, float]]:
    numbers = _to_floats([argument for argument in arguments if not isinstance(argument, Ball | Box)])
    convex_set = next((argument for argument in arguments if isinstance(argument, Ball | Box)), None)
    center, slope = numbers[:size], numbers[size:]
    if convex_set is not None:
        yield math.dist(center, _project_point(convex_set, center)), 0
    for point, step in _list_segments(size):
        length = math.hypot(*step)
        if op in ("minimizer", "subgradient"):
            for factor in (1, LOCAL_STEP / length, -LOCAL_STEP / length):
                other = _move_point(center, step, factor)
                increase = 0 if convex_set else factor * math.sumprod(slope, step)
                yield function(center) + increase, function(_project_point(convex_set, other) if convex_set else other)
            continue
        before, middle, after = (function(_move_point(point, step, factor)) for factor in (-1, 0, 1))
        curvature = (before + after - 2 * middle) / length**2
        if op == "convex":
            yield 0, curvature
        else:
            yield (
                abs(curvature) if op == "smooth" else max(abs(after - middle), abs(middle - before)) / length,
                numbers[0],
            )
