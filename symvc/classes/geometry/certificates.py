"""Certificates that a labelling is realizable (classifiers) or impossible (obstructions)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symvc.classes.geometry.points import Mask, Point, Points, format_point, to_fmpq, to_points
from symvc.classes.labels import Labelling, format_signs


class Classifier(ABC):
    @abstractmethod
    def labels(self, points: Points) -> Mask:
        """True at the points that get the label +1."""

    def __call__(self, *coordinates: object) -> int:
        """The label of one point, given as its coordinates or as a sequence of them."""
        point = coordinates[0] if len(coordinates) == 1 else coordinates
        return 1 if self.labels(to_points([point]))[0] else -1

    def get_outline(self, frame: list[Point]) -> list[Point] | None:
        """In the plane: the corners of the positive part of a convex `frame`, if that part is a polygon."""
        return None


@dataclass(frozen=True)
class Rule(Classifier):
    """A user-defined classifier: a predicate on a point's coordinates, and its description."""

    accepts: Callable[..., object]
    description: str = "a rule"

    def labels(self, points: Points) -> Mask:
        return np.array([bool(self.accepts(*point)) for point in points])

    def __str__(self) -> str:
        return self.description


class Obstruction(ABC):
    """A fact about a few of the points and their labels, which no classifier of the class can agree with."""

    @property
    @abstractmethod
    def support(self) -> tuple[int, ...]:
        """The indices of the points involved."""

    @abstractmethod
    def holds(self, points: Points, labels: Labelling) -> bool: ...

    @abstractmethod
    def explain(self, points: Points) -> str: ...

    def get_outline(self, points: Points) -> list[Point] | None:
        """Return a polygon in the plane to draw instead of the convex hulls of the support, or None."""
        return None


type Certificate = Classifier | Obstruction


@dataclass(frozen=True)
class LabelConflict(Obstruction):
    """One point has both labels. This obstructs every class."""

    positive: int
    negative: int

    @property
    def support(self) -> tuple[int, ...]:
        return self.positive, self.negative

    def holds(self, points: Points, labels: Labelling) -> bool:
        return points[self.positive] == points[self.negative] and labels[self.positive] > labels[self.negative]

    def explain(self, points: Points) -> str:
        return f"the point {format_point(points[self.positive])} is repeated, with both labels"


@dataclass(frozen=True)
class Radon(Obstruction):
    """A weighted mean of positive points that is also a weighted mean of negative ones."""

    positive: Mapping[int, Fraction]  # the weight of the point at each index
    negative: Mapping[int, Fraction]

    @property
    def support(self) -> tuple[int, ...]:
        return *self.positive, *self.negative

    def holds(self, points: Points, labels: Labelling) -> bool:
        if _compute_weighted_mean(self.positive, points) != _compute_weighted_mean(self.negative, points):
            return False
        return _are_convex_weights(self.positive, labels, 1) and _are_convex_weights(self.negative, labels, -1)

    def explain(self, points: Points) -> str:
        positive, negative = _format_mean(self.positive, points), _format_mean(self.negative, points)
        return f"a mean of positive points is a mean of negative ones: {positive} = {negative}"


def _are_convex_weights(weights: Mapping[int, Fraction], labels: Labelling, label: int) -> bool:
    """Whether `weights` are positive, add up to 1, and belong to points that have `label`."""
    return sum(weights.values()) == 1 and all(weights[index] > 0 and labels[index] == label for index in weights)


def _format_mean(weights: Mapping[int, Fraction], points: Points) -> str:
    factors = {index: "" if weight == 1 else f"{to_fmpq(weight)}·" for index, weight in weights.items()}
    return " + ".join(factor + format_point(points[index]) for index, factor in factors.items())


def _compute_weighted_mean(weights: Mapping[int, Fraction], points: Points) -> list[Fraction]:
    axes = range(len(points[0]))
    return [sum((weight * points[index][axis] for index, weight in weights.items()), Fraction()) for axis in axes]


@dataclass(frozen=True, repr=False)
class Decision:
    """A labelling of some points, and its certificate, which has been checked."""

    points: Points
    labels: Labelling
    certificate: Certificate

    @property
    def possible(self) -> bool:
        return isinstance(self.certificate, Classifier)

    @property
    def reason(self) -> str:
        certificate = self.certificate
        return certificate.explain(self.points) if isinstance(certificate, Obstruction) else str(certificate)

    def as_dict(self) -> dict[str, Any]:
        return {"labels": list(self.labels), "possible": self.possible, "certificate": self.reason}

    def __repr__(self) -> str:
        return f"{format_signs(self.labels)} is {'made by' if self.possible else 'impossible:'} {self.reason}"
