"""Half-spaces, that is, linear classifiers; and the classes that are half-spaces after a change of features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz_mat

from symvc.classes.bounds import sauer_bound
from symvc.classes.effort import WorkBudget
from symvc.classes.geometry.arrangement import enumerate_cells
from symvc.classes.geometry.base import GeometricClass, StandardClass
from symvc.classes.geometry.certificates import Certificate, Classifier, Decision, Obstruction, Radon
from symvc.classes.geometry.exact_lp import find_hull_intersection, find_separator
from symvc.classes.geometry.float_lp import find_float_certificate
from symvc.classes.geometry.linear import HalfSpace, basis_points, find_dependence
from symvc.classes.geometry.points import Features, Mask, Points, to_points, validate_dimension
from symvc.classes.labels import Labelling

MAX_EXACT_LP_DIMENSION = 4  # up to this dimension the exact solver is quick, and its numbers are simpler


class HalfSpaces(StandardClass):
    """The sets b + w·x >= 0 in R^dimension. With w = 0, these include everything and nothing."""

    def __init__(self, dimension: int = 2) -> None:
        self.dimension = validate_dimension(dimension)
        self.name = "half-planes" if dimension == 2 else f"half-spaces in R^{dimension}"

    def vc_dimension(self) -> int:
        return self.dimension + 1

    def growth(self, m: int) -> int:
        """Cover's count, which points in general position reach."""
        return 2 * sauer_bound(m - 1, self.dimension) if m else 1

    def iter_shattered_points(self) -> Iterator[Iterable[Any]]:
        return iter(basis_points(self.dimension))

    def find(self, points: Points, labels: Labelling) -> Certificate:
        """Find a certificate by constraint generation: start with a few points, and add the misclassified ones."""
        if self.dimension > MAX_EXACT_LP_DIMENSION and (certificate := find_float_certificate(points, labels)):
            return certificate
        expected, batch_size = np.array(labels) > 0, 2 * self.dimension + 4
        indices = list(range(min(batch_size, len(points))))
        while (theta := find_separator(points, labels, indices)) is not None:
            classifier = HalfSpace(tuple(theta))
            misclassified = np.flatnonzero(classifier.labels(points) != expected)
            if not len(misclassified) or misclassified[0] in indices:  # the latter fails the check, rather than loop
                return classifier
            indices += misclassified[np.argsort(-abs(classifier.values(points)[misclassified]))[:batch_size]].tolist()
        return find_hull_intersection(points, labels, indices)

    def admits(self, certificate: Certificate) -> bool:
        return isinstance(certificate, HalfSpace | Radon)

    def impossible_labelling(self, points: Iterable[Any]) -> Decision | None:
        """Points are shattered exactly when their vectors (1, x) are independent."""
        exact_points = to_points(points, self.dimension)
        dependence = find_dependence(exact_points)
        return self.check_certificate(exact_points, dependence.labels, dependence.radon) if dependence else None

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[HalfSpace]:
        vectors = Points(dict.fromkeys(points)).vectors
        rank = fmpz_mat(vectors.tolist()).rank()
        self.check_count(2 * sauer_bound(len(vectors) - 1, rank - 1), points)
        return (HalfSpace(tuple(map(Fraction, theta))) for theta in enumerate_cells(vectors, effort)[0])


@dataclass(frozen=True)
class LiftedHalfSpace(Classifier):
    features: Features
    half_space: HalfSpace

    def labels(self, points: Points) -> Mask:
        return self.half_space.labels(points.map_features(self.features))

    def __str__(self) -> str:
        return self.half_space.format_inequality([f"f{number}" for number in range(1, len(self.half_space.theta))])


@dataclass(frozen=True)
class LiftedObstruction(Obstruction):
    features: Features
    obstruction: Obstruction

    @property
    def support(self) -> tuple[int, ...]:
        return self.obstruction.support

    def holds(self, points: Points, labels: Labelling) -> bool:
        return self.obstruction.holds(points.map_features(self.features), labels)

    def explain(self, points: Points) -> str:
        return f"in the space of features, {self.obstruction.explain(points.map_features(self.features))}"


class FeatureClass(GeometricClass):
    """The sets b + w·features(x) >= 0. `features` takes a point's coordinates, and gives exact numbers."""

    def __init__(self, features: Features, dimension: int = 2, name: str = "half-spaces of features") -> None:
        self.features, self.dimension, self.name = features, validate_dimension(dimension), name

    def find(self, points: Points, labels: Labelling) -> Certificate:
        lifted = points.map_features(self.features)
        return self._wrap_certificate(HalfSpaces(len(lifted[0])).decide(lifted, labels).certificate)

    def admits(self, certificate: Certificate) -> bool:
        return isinstance(certificate, LiftedHalfSpace | LiftedObstruction) and certificate.features is self.features

    def hardest_labellings(self, points: Points) -> list[Labelling]:
        dependence = find_dependence(points.map_features(self.features))
        return [dependence.labels] if dependence else []

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterator[Classifier]:
        lifted = points.map_features(self.features)
        half_spaces = HalfSpaces(len(lifted[0])).classifiers(lifted, effort)
        return (LiftedHalfSpace(self.features, half_space) for half_space in half_spaces)

    def _wrap_certificate(self, certificate: Certificate) -> Certificate:
        if isinstance(certificate, Obstruction):
            return LiftedObstruction(self.features, certificate)
        assert isinstance(certificate, HalfSpace)
        return LiftedHalfSpace(self.features, certificate)
