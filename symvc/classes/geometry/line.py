"""Classes on the real line: positive rays, intervals and their unions."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import batched, combinations, count, groupby, pairwise

import numpy as np

from symvc.classes.bounds import sauer_bound
from symvc.classes.effort import WorkBudget
from symvc.classes.geometry.base import StandardClass
from symvc.classes.geometry.certificates import Certificate, Classifier, Obstruction
from symvc.classes.geometry.points import Mask, Points, format_point
from symvc.classes.labels import Labelling
from symvc.errors import SymvcError

MAX_INTERVALS = 100


@dataclass(frozen=True)
class Ray(Classifier):
    start: Fraction

    def labels(self, points: Points) -> Mask:
        return points.select_between(0, self.start, points.axis_ranks[0][0][-1])

    def __str__(self) -> str:
        return f"x >= {self.start}"


@dataclass(frozen=True)
class IntervalUnion(Classifier):
    intervals: tuple[tuple[Fraction, Fraction], ...]  # closed

    def labels(self, points: Points) -> Mask:
        inside = np.zeros(len(points), bool)
        for low, high in self.intervals:
            inside |= points.select_between(0, low, high)
        return inside

    def __str__(self) -> str:
        return " ∪ ".join(f"[{low}, {high}]" for low, high in self.intervals) or "the empty set"


@dataclass(frozen=True)
class Alternation(Obstruction):
    """Points from left to right with the labels +, -, +, ... Each + needs an interval of its own."""

    positions: tuple[int, ...]

    @property
    def support(self) -> tuple[int, ...]:
        return self.positions

    def holds(self, points: Points, labels: Labelling) -> bool:
        in_order = all(points[left] < points[right] for left, right in pairwise(self.positions))
        return in_order and all(labels[index] == (-1) ** rank for rank, index in enumerate(self.positions))

    def explain(self, points: Points) -> str:
        labels = ", ".join("+-"[rank % 2] for rank in range(len(self.positions)))
        chain = " < ".join(format_point(points[index]) for index in self.positions)
        return f"the points {chain} have the labels {labels}"


class _RealLineClass(StandardClass):
    dimension = 1

    def hardest_labellings(self, points: Points) -> Iterator[Labelling]:
        """No labelling changes more often from left to right than one that alternates."""
        ranks = {index: rank for rank, index in enumerate(_argsort_points(points))}
        yield tuple((-1) ** ranks[index] for index in range(len(points)))

    def iter_shattered_points(self) -> Iterator[list[int]]:
        return ([x] for x in count(1))


class PositiveRays(_RealLineClass):
    """The sets x >= a."""

    name = "positive rays"

    def vc_dimension(self) -> int:
        return 1

    def growth(self, m: int) -> int:
        return m + 1

    def find(self, points: Points, labels: Labelling) -> Certificate:
        runs = _find_runs(points, labels)
        if len(runs) > 1:
            return Alternation((runs[0][-1], runs[1][0]))
        return Ray(points[runs[0][0]][0] if runs else max(points)[0] + 1)

    def admits(self, certificate: Certificate) -> bool:
        return isinstance(certificate, Ray) or (isinstance(certificate, Alternation) and len(certificate.positions) > 1)

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[Ray]:
        values = points.axis_ranks[0][0]
        return map(Ray, [*values, values[-1] + 1])


class Intervals(_RealLineClass):
    """Unions of at most k closed intervals."""

    def __init__(self, k: int = 1) -> None:
        if not isinstance(k, int) or not 1 <= k <= MAX_INTERVALS:
            raise SymvcError(f"the number of intervals is a whole number from 1 to {MAX_INTERVALS}, not {k!r}")
        self.k, self.name = k, "intervals" if k == 1 else f"unions of {k} intervals"

    def vc_dimension(self) -> int:
        return 2 * self.k

    def growth(self, m: int) -> int:
        return sauer_bound(m, 2 * self.k)

    def find(self, points: Points, labels: Labelling) -> Certificate:
        runs = _find_runs(points, labels)
        if len(runs) > 2 * self.k:
            return Alternation(tuple(run[0] for run in runs[: 2 * self.k + 1]))
        return IntervalUnion(tuple((points[run[0]][0], points[run[-1]][0]) for run in runs[::2]))

    def admits(self, certificate: Certificate) -> bool:
        if isinstance(certificate, Alternation):
            return len(certificate.positions) > 2 * self.k
        return isinstance(certificate, IntervalUnion) and len(certificate.intervals) <= self.k

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[IntervalUnion]:
        values = points.axis_ranks[0][0]
        self.check_count(self.growth(len(values)), points)
        for intervals in range(min(self.k, len(values)) + 1):
            for gaps in combinations(range(len(values) + 1), 2 * intervals):
                pairs = batched(gaps, 2, strict=True)
                yield IntervalUnion(tuple((values[start], values[stop - 1]) for start, stop in pairs))


def _argsort_points(points: Points) -> list[int]:
    return sorted(range(len(points)), key=points.__getitem__)


def _find_runs(points: Points, labels: Labelling) -> list[list[int]]:
    """Return the maximal runs of points with equal labels, starting at the first positive point."""
    runs = [list(run) for _, run in groupby(_argsort_points(points), key=labels.__getitem__)]
    return runs if labels[runs[0][0]] > 0 else runs[1:]
