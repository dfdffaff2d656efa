"""Axis-aligned rectangles, and boxes in any dimension."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

from symvc.classes.effort import WorkBudget
from symvc.classes.geometry.base import StandardClass, iter_single_negative_labellings
from symvc.classes.geometry.certificates import Certificate, Classifier, Obstruction
from symvc.classes.geometry.points import Mask, Point, Points, format_point, validate_dimension
from symvc.classes.labels import Labelling


@dataclass(frozen=True)
class BoxClassifier(Classifier):
    sides: tuple[tuple[Fraction, Fraction], ...]  # a closed interval for each axis; none for the empty box

    @classmethod
    def from_points(cls, points: list[Point]) -> BoxClassifier:
        return cls(tuple((min(column), max(column)) for column in zip(*points, strict=True)))

    def labels(self, points: Points) -> Mask:
        inside = np.full(len(points), bool(self.sides))
        for axis, (low, high) in enumerate(self.sides):
            inside &= points.select_between(axis, low, high)
        return inside

    def get_outline(self, frame: list[Point]) -> list[Point]:
        if not self.sides:
            return []
        (left, right), (bottom, top) = self.sides
        return [(left, bottom), (right, bottom), (right, top), (left, top)]

    def __str__(self) -> str:
        return " × ".join(f"[{low}, {high}]" for low, high in self.sides) or "the empty set"


@dataclass(frozen=True)
class BoxEnclosure(Obstruction):
    """A negative point in the smallest box around some positive ones."""

    negative: int
    positive: tuple[int, ...]

    @property
    def support(self) -> tuple[int, ...]:
        return *self.positive, self.negative

    def holds(self, points: Points, labels: Labelling) -> bool:
        if labels[self.negative] > 0 or any(labels[index] < 0 for index in self.positive):
            return False
        return self._get_bounding_box(points)(points[self.negative]) > 0

    def get_outline(self, points: Points) -> list[Point]:
        return self._get_bounding_box(points).get_outline([])

    def _get_bounding_box(self, points: Points) -> BoxClassifier:
        return BoxClassifier.from_points([points[index] for index in self.positive])

    def explain(self, points: Points) -> str:
        positive = ", ".join(format_point(points[index]) for index in self.positive)
        negative = format_point(points[self.negative])
        return f"every box around the positive points {positive} holds the negative point {negative}"


class Rectangles(StandardClass):
    """Products of closed intervals, one for each axis."""

    def __init__(self, dimension: int = 2) -> None:
        self.dimension = validate_dimension(dimension)
        self.name = "axis-aligned rectangles" if dimension == 2 else f"axis-aligned boxes in R^{dimension}"

    def vc_dimension(self) -> int:
        return 2 * self.dimension

    def growth(self, m: int) -> int | None:
        return 1 << m if m <= self.vc_dimension() else None

    def iter_shattered_points(self) -> Iterator[list[int]]:
        axes = range(self.dimension)
        return ([sign if axis == other else 0 for other in axes] for sign in (1, -1) for axis in axes)

    def find(self, points: Points, labels: Labelling) -> Certificate:
        positive = [index for index, label in enumerate(labels) if label > 0]
        box = BoxClassifier.from_points([points[index] for index in positive])
        if not len(misclassified := np.flatnonzero(box.labels(points) & (np.array(labels) < 0))):
            return box
        extremes = {end(positive, key=ranks.__getitem__) for _, ranks in points.axis_ranks for end in (min, max)}
        return BoxEnclosure(int(misclassified[0]), tuple(sorted(extremes)))

    def admits(self, certificate: Certificate) -> bool:
        return isinstance(certificate, BoxClassifier | BoxEnclosure)

    def hardest_labellings(self, points: Points) -> Iterator[Labelling]:
        return iter_single_negative_labellings(points)

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[BoxClassifier]:
        """Enumerate boxes by restricting one axis at a time. Boxes that contain the same points so far are merged."""
        boxes: dict[int, tuple[tuple[Fraction, Fraction], ...]] = {(1 << len(points)) - 1: ()}
        for axis, (values, ranks) in enumerate(points.axis_ranks):
            below = [0] * (len(values) + 1)  # the points below each value, as bits
            for index, rank in enumerate(ranks.tolist()):
                below[rank + 1] |= 1 << index
            for rank in range(len(values)):
                below[rank + 1] |= below[rank]
            previous_boxes, boxes = boxes, {}
            for box_index, (inside, sides) in enumerate(previous_boxes.items()):
                effort.report_progress("Listing dichotomies", (axis + box_index / len(previous_boxes)) / self.dimension)
                occupied_ranks = [rank for rank in range(len(values)) if inside & (below[rank + 1] ^ below[rank])]
                for low, high in combinations_with_replacement(occupied_ranks, 2):
                    if (restricted := inside & (below[high + 1] ^ below[low])) not in boxes:
                        boxes[restricted] = (*sides, (values[low], values[high]))
                        self.check_count(len(boxes), points)
        return map(BoxClassifier, [(), *boxes.values()])
