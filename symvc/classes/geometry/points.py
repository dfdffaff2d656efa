"""Points with exact rational coordinates."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Rational
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from symvc.classes.formatting import format_count
from symvc.classes.labels import MAX_POINTS
from symvc.errors import SymvcError

MAX_DIMENSION = 200

type Point = tuple[Fraction, ...]
type Mask = NDArray[np.bool_]  # True at the points labelled +1
type Features = Callable[..., Iterable[Any]]  # from a point's coordinates to exact numbers
type Integers = NDArray[Any]  # Python ints, which don't overflow

_NUMBER = re.compile(r"[-+]?(\d{1,300}/\d{1,300}|(\d{1,300}\.?\d{0,300}|\.\d{1,300})([eE][-+]?\d{1,3})?)")


class Points(tuple[Point, ...]):
    """Points in order, with the tests that classifiers make on all of them at once."""

    @cached_property
    def vectors(self) -> Integers:
        """A row for each point: (1, x), times the positive number that clears its denominators."""
        return np.array([clear_denominators((Fraction(1), *point)) for point in self], object)

    def select_between(self, axis: int, low: Fraction, high: Fraction) -> Mask:
        values, ranks = self.axis_ranks[axis]
        return (bisect_left(values, low) <= ranks) & (ranks < bisect_right(values, high))

    def select_left_of(self, start: Point, end: Point) -> Mask:
        """In the plane: the points on the line from `start` to `end`, or to its left."""
        mask = self._side_cache.get((start, end))
        if mask is None:
            (ax, ay), (bx, by) = start, end
            line = np.array(clear_denominators((ax * by - ay * bx, ay - by, bx - ax)), object)
            mask = self._side_cache[start, end] = self.vectors @ line >= 0
        return mask

    def map_features(self, features: Features) -> Points:
        """The features of each point, as a point."""
        if features not in self._feature_cache:
            self._feature_cache[features] = to_points(features(*point) for point in self)
        return self._feature_cache[features]

    @cached_property
    def axis_ranks(self) -> list[tuple[list[Fraction], NDArray[np.intp]]]:
        """For each axis, its sorted distinct coordinates and the rank of each point among them."""
        axes = [(sorted(set(column)), column) for column in zip(*self, strict=True)]
        return [(values, np.array([bisect_left(values, x) for x in column])) for values, column in axes]

    @cached_property
    def _feature_cache(self) -> dict[Features, Points]:
        return {}

    @cached_property
    def _side_cache(self) -> dict[tuple[Point, Point], Mask]:
        return {}


def to_points(points: Iterable[Any], dimension: int | None = None) -> Points:
    """Each point is a sequence of coordinates or, on the line, a bare number."""
    if isinstance(points, str) or not isinstance(points, Iterable):
        raise SymvcError(f"expected a list of points, found {points!r}")
    if not isinstance(points, Points):
        points = Points(_parse_point(point, f"point {number}") for number, point in enumerate(points, 1))
    if not 0 < len(points) <= MAX_POINTS:
        raise SymvcError(f"give from 1 to {MAX_POINTS:,} points, not {len(points):,}")
    dimension = dimension or validate_dimension(len(points[0]))
    for number, point in enumerate(points, 1):
        if len(point) != dimension:
            raise SymvcError(f"point {number} has {format_count(len(point), 'coordinate')}, not {dimension}")
    return points


def validate_dimension(dimension: int) -> int:
    if not isinstance(dimension, int) or not 1 <= dimension <= MAX_DIMENSION:
        raise SymvcError(f"the dimension is a whole number from 1 to {MAX_DIMENSION}, not {dimension!r}")
    return dimension


def parse_coordinate(value: object, location: str) -> Fraction:
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    text = str(value).strip().replace("−", "-")
    if not isinstance(value, str | float | Decimal | np.floating) or not _NUMBER.fullmatch(text):
        raise SymvcError(f"{location}: {value!r:.40} is not a number such as 3, -0.25 or 1/3")
    try:
        exact = Fraction(text)
    except ZeroDivisionError:
        raise SymvcError(f"{location}: {text} divides by zero") from None
    # Which points are collinear depends on the last digit.
    if isinstance(value, float | np.floating) and exact != Fraction(float(value)):
        raise SymvcError(f"{location}: the float {text} is not exactly {text}; write '{text}' in quotes, or a Fraction")
    return exact


def clear_denominators(numbers: Sequence[Fraction]) -> list[int]:
    """Multiply `numbers` by the least positive integer that makes them all integers."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers]


def to_fmpq(number: Fraction) -> fmpq:
    """Convert to a FLINT rational, which has no digit limit when printed, unlike a Fraction."""
    return fmpq(number.numerator, number.denominator)


def format_point(point: Point) -> str:
    coordinates = ", ".join(str(to_fmpq(x)) for x in point)
    return coordinates if len(point) == 1 else f"({coordinates})"


def _parse_point(point: object, location: str) -> Point:
    coordinates = point if isinstance(point, Iterable) and not isinstance(point, str) else [point]
    return tuple(parse_coordinate(value, location) for value in coordinates)
