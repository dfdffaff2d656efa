"""Convex sets in the plane."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from symvc.classes.effort import WorkBudget
from symvc.classes.geometry.base import StandardClass, iter_single_negative_labellings
from symvc.classes.geometry.certificates import Certificate, Classifier, Radon
from symvc.classes.geometry.exact_lp import find_hull_intersection
from symvc.classes.geometry.points import Mask, Point, Points, format_point
from symvc.classes.geometry.rectangles import BoxClassifier
from symvc.classes.labels import Labelling


@dataclass(frozen=True)
class Polygon(Classifier):
    """The intersection of the half-planes to the left of the edges, which is convex for any `corners`."""

    corners: tuple[Point, ...]  # anticlockwise; two make a segment

    def labels(self, points: Points) -> Mask:
        corners = self.corners
        if len(corners) > 2:
            inside = np.ones(len(points), bool)
        else:
            inside = BoxClassifier.from_points(list(corners)).labels(points)
        for index, corner in enumerate(corners):
            inside &= points.select_left_of(corners[index - 1], corner)
        return inside

    def get_outline(self, frame: list[Point]) -> list[Point]:
        return list(self.corners)

    def __str__(self) -> str:
        shape = ("the empty set", "the point", "the segment", "the polygon")[min(len(self.corners), 3)]
        return f"{shape} {', '.join(map(format_point, self.corners))}".rstrip()


def compute_convex_hull(points: Iterable[Point]) -> tuple[Point, ...]:
    """Return the vertices of the convex hull, anticlockwise, by Andrew's monotone chain."""

    def build_chain(ordered: list[Point]) -> list[Point]:
        chain: list[Point] = []
        for x, y in ordered:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    ordered = sorted(set(points))
    return tuple(build_chain(ordered) + build_chain(ordered[::-1]) or ordered)


class ConvexSets(StandardClass):
    name = "convex sets"
    dimension = 2

    def vc_dimension(self) -> float:
        return math.inf

    def growth(self, m: int) -> int:
        return 1 << m

    def iter_shattered_points(self) -> Iterator[list[int]]:
        return ([x, x * x] for x in count())

    def find(self, points: Points, labels: Labelling) -> Certificate:
        positive = {point: index for index, point in enumerate(points) if labels[index] > 0}
        hull = Polygon(compute_convex_hull(positive))
        if not len(misclassified := np.flatnonzero(hull.labels(points) & (np.array(labels) < 0))):
            return hull
        indices = [int(misclassified[0]), *(positive[corner] for corner in hull.corners)]
        return find_hull_intersection(points, labels, indices)

    def admits(self, certificate: Certificate) -> bool:
        return isinstance(certificate, Polygon) or (isinstance(certificate, Radon) and len(certificate.negative) == 1)

    def hardest_labellings(self, points: Points) -> Iterator[Labelling]:
        return iter_single_negative_labellings(points)

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[Polygon]:
        """Each dichotomy has one convex hull. Its corners, from the least on, turn left and fan out anticlockwise."""
        ordered = Points(sorted(set(points)))

        @cache
        def is_strictly_left(start: int, end: int) -> Mask:
            return ~ordered.select_left_of(ordered[end], ordered[start])

        yield Polygon(())
        chains: list[tuple[int, ...]] = [(first,) for first in range(len(ordered))]
        for chain in chains:
            yield Polygon(tuple(ordered[index] for index in chain))
            first, last = chain[0], chain[-1]
            following = np.arange(len(ordered)) > first
            if len(chain) > 1:
                following &= is_strictly_left(chain[-2], last) & is_strictly_left(first, last)
            chains += ((*chain, index) for index in np.flatnonzero(following).tolist())
            self.check_count(len(chains), points)
