"""The backend-independent geometry of a picture, with one panel per labelling."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from symvc.classes.geometry.certificates import Classifier, Decision
from symvc.classes.geometry.convex import compute_convex_hull
from symvc.classes.geometry.points import Point, Points

GAP = 0.1  # between panels, which are unit squares
MARGIN = Fraction(1, 3)  # around the points, as a fraction of their extent
MAX_STRETCH = 3  # a point set that is flatter than this is stretched to fill its panel
RASTER_SIZE = 60  # samples along each side, for a classifier that has no outline

type CanvasPoint = tuple[float, float]
type CanvasPolygon = list[CanvasPoint]


@dataclass(frozen=True)
class Panel:
    possible: bool
    border: CanvasPolygon
    positive: list[CanvasPoint]
    negative: list[CanvasPoint]
    region: list[CanvasPolygon]  # what the classifier labels +1
    hulls: list[CanvasPolygon]  # of the positive and of the negative points that obstruct the labelling


class Scene:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        self._points = points = decisions[0].points
        self.columns = min(len(decisions), 1 << (len(points) + 2) // 2, 16)
        self.width = self.columns * (1 + GAP) - GAP
        self.height = math.ceil(len(decisions) / self.columns) * (1 + GAP) - GAP
        ends = [(min(axis), max(axis)) for axis in zip(*points, strict=True)]
        longest = max(high - low for low, high in ends) or Fraction(1)
        extents = [high - low if 0 < MAX_STRETCH * (high - low) < longest else longest for low, high in ends]
        self._size = [extent * (1 + 2 * MARGIN) for extent in extents]
        self._corner = [(low + high - size) / 2 for (low, high), size in zip(ends, self._size, strict=True)]
        self._frame = [self._to_data_point(x, y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        middles = [Fraction(2 * index + 1, 2 * RASTER_SIZE) for index in range(RASTER_SIZE)]
        self._raster = Points(self._to_data_point(x, y) for y in middles for x in middles)
        ordered = sorted(decisions, key=lambda decision: sum(decision.labels))
        self.panels = [self._make_panel(decision, panel_index) for panel_index, decision in enumerate(ordered)]

    def _to_data_point(self, x: Fraction | int, y: Fraction | int) -> Point:
        (left, bottom), (width, height) = self._corner, self._size
        return left + x * width, bottom + y * height

    def _make_panel(self, decision: Decision, panel_index: int) -> Panel:
        row, column = divmod(panel_index, self.columns)
        dx, dy = column * (1 + GAP), self.height - 1 - row * (1 + GAP)

        def to_polygon(corners: Sequence[Point]) -> CanvasPolygon:
            (left, bottom), (width, height) = self._corner, self._size
            return [(dx + float((x - left) / width), dy + float((y - bottom) / height)) for x, y in corners]

        def select_points(label: int, indices: Sequence[int]) -> list[Point]:
            return [self._points[index] for index in indices if decision.labels[index] == label]

        certificate, all_indices = decision.certificate, range(len(self._points))
        region, hulls = [], []
        if isinstance(certificate, Classifier):
            region = [to_polygon(part) for part in self._iter_region_polygons(certificate) if part]
        elif outline := certificate.get_outline(self._points):
            hulls = [to_polygon(outline)]
        else:
            hulls = [to_polygon(compute_convex_hull(select_points(label, certificate.support))) for label in (1, -1)]
        positive, negative = (to_polygon(select_points(label, all_indices)) for label in (1, -1))
        return Panel(decision.possible, to_polygon(self._frame), positive, negative, region, list(filter(None, hulls)))

    def _iter_region_polygons(self, classifier: Classifier) -> Iterator[list[Point]]:
        if (outline := classifier.get_outline(self._frame)) is not None:
            yield outline
            return
        for row, inside in enumerate(classifier.labels(self._raster).reshape(RASTER_SIZE, RASTER_SIZE).tolist()):
            end = 0
            for is_inside, run in groupby(inside):
                start, end = end, end + len(list(run))
                corners = (start, row), (end, row), (end, row + 1), (start, row + 1)
                if is_inside:
                    yield [self._to_data_point(Fraction(x, RASTER_SIZE), Fraction(y, RASTER_SIZE)) for x, y in corners]
