"""Why linear classifiers in R^d have VC dimension d + 1, and why a second layer adds nothing. sign(0) is +1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from symvc.classes.geometry.base import to_labelling
from symvc.classes.geometry.certificates import Classifier, Radon
from symvc.classes.geometry.points import (
    Integers,
    Mask,
    Point,
    Points,
    clear_denominators,
    parse_coordinate,
    to_fmpq,
    to_points,
    validate_dimension,
)
from symvc.classes.labels import Labelling, format_signs
from symvc.errors import InternalError, SymvcError


@dataclass(frozen=True)
class HalfSpace(Classifier):
    """sign(θ·(1, x)). The bias comes first."""

    theta: tuple[Fraction, ...]

    def __post_init__(self) -> None:
        if not all(type(weight) is Fraction for weight in self.theta):
            object.__setattr__(self, "theta", tuple(parse_coordinate(weight, "θ") for weight in self.theta))

    def values(self, points: Points) -> Integers:
        """θ·(1, x) for each point, each times some positive number."""
        if len(points[0]) + 1 != len(self.theta):
            raise SymvcError(f"{self} labels points of R^{len(self.theta) - 1}, not of R^{len(points[0])}")
        values: Integers = points.vectors @ np.array(clear_denominators(self.theta), object)
        return values

    def labels(self, points: Points) -> Mask:
        return self.values(points) >= 0

    def value(self, point: Point) -> Fraction:
        return sum((weight * x for weight, x in zip(self.theta[1:], point, strict=True)), self.theta[0])

    def get_outline(self, frame: list[Point]) -> list[Point]:
        corners = []
        for start, end in zip(frame, [*frame[1:], frame[0]], strict=True):
            start_value, end_value = self.value(start), self.value(end)
            if start_value >= 0:
                corners.append(start)
            if start_value * end_value < 0:
                fraction = start_value / (start_value - end_value)
                corners.append(tuple(a + (b - a) * fraction for a, b in zip(start, end, strict=True)))
        return corners

    def format_inequality(self, names: Sequence[str]) -> str:
        return f"{_format_combination([*self.theta[1:], self.theta[0]], [*names, ''])} >= 0"

    def __str__(self) -> str:
        dimension = len(self.theta) - 1
        names = "xyz"[:dimension] if dimension <= 3 else [f"x{i}" for i in range(1, dimension + 1)]
        return self.format_inequality(names)


def basis_points(dimension: int) -> Points:
    """The origin and the unit vectors."""
    axes = range(validate_dimension(dimension))
    return to_points([int(axis == one) for axis in axes] for one in range(-1, dimension))


class Shattering:
    """d + 1 points whose vectors (1, x) are the rows of an invertible X. As X·X⁻¹ = I, θ = X⁻¹y gives any labels y."""

    def __init__(self, points: Iterable[Any]) -> None:
        self.points = to_points(points)
        size = len(self.points[0]) + 1
        if len(self.points) != size:
            raise SymvcError(f"a shattering in R^{size - 1} takes {size} points, not {len(self.points)}")
        if dependence := find_dependence(self.points):
            raise SymvcError(f"these points are not shattered: with a leading 1, {dependence.equation}")
        matrix = _make_homogeneous_matrix(self.points)
        self._inverse = matrix.inv()
        if (matrix * self._inverse).tolist() != np.eye(size, dtype=int).tolist():
            raise InternalError("a matrix times its inverse is not the identity")

    @property
    def inverse(self) -> list[list[Fraction]]:
        return [list(map(_to_fraction, row)) for row in self._inverse.tolist()]

    def classifier(self, labels: Iterable[Any]) -> HalfSpace:
        y = fmpq_mat([[label] for label in to_labelling(labels, self.points)])
        return HalfSpace(tuple(map(_to_fraction, (self._inverse * y).entries())))


@dataclass(frozen=True)
class AffineDependence:
    """With a leading 1, the point after the last α is Σ α_i x_i. If θ·x_i has the sign of α_i, it is labelled +1."""

    points: Points
    alphas: tuple[Fraction, ...]

    @property
    def labels(self) -> Labelling:
        """The labelling that can't be made: sign(α_i), and -1 for the dependent point. Later points don't matter."""
        later = len(self.points) - len(self.alphas) - 1
        return *(1 if alpha >= 0 else -1 for alpha in self.alphas), -1, *[1] * later

    @property
    def radon(self) -> Radon:
        terms = [*enumerate(self.alphas), (len(self.alphas), Fraction(-1))]
        total = sum(alpha for alpha in self.alphas if alpha > 0)
        return Radon(*({index: sign * a / total for index, a in terms if sign * a > 0} for sign in (1, -1)))

    @property
    def equation(self) -> str:
        names = [f"x{number}" for number in range(1, len(self.alphas) + 1)]
        return f"x{len(names) + 1} = {_format_combination(self.alphas, names)}"

    def __str__(self) -> str:
        return f"with a leading 1, {self.equation}, so {format_signs(self.labels)} is impossible"


def find_dependence(points: Iterable[Any]) -> AffineDependence | None:
    """The first point that depends on those before it. Among d + 2 points in R^d there always is one."""
    exact_points = to_points(points)
    first = exact_points[: len(exact_points[0]) + 2]
    reduced, rank = _make_homogeneous_matrix(first).transpose().rref()
    if rank == len(first):
        return None
    dependent = next(index for index in range(rank + 1) if index == rank or not reduced[index, index])
    alphas = tuple(_to_fraction(reduced[index, dependent]) for index in range(dependent))
    dependence = AffineDependence(exact_points, alphas)
    if not dependence.radon.holds(exact_points, dependence.labels):
        raise InternalError(f"a dependence fails its check: {dependence}")
    return dependence


@dataclass(frozen=True)
class TwoLayers(Classifier):
    """sign(weight·h(x) + bias), where h is a linear classifier."""

    first: HalfSpace
    weight: Fraction
    bias: Fraction

    def labels(self, points: Points) -> Mask:
        return np.where(self.first.labels(points), self.bias + self.weight >= 0, self.bias - self.weight >= 0)

    def collapse(self, points: Iterable[Any]) -> HalfSpace:
        """Return one linear classifier with the same labels on `points`: h itself, a constant, or the negation of h."""
        exact_points = to_points(points, len(self.first.theta) - 1)
        on_positive, on_negative = self.bias + self.weight >= 0, self.bias - self.weight >= 0
        if on_positive == on_negative:
            collapsed = HalfSpace((Fraction(1 if on_positive else -1), *[Fraction()] * len(exact_points[0])))
        elif on_positive:
            collapsed = self.first
        else:
            # The complement of a closed half-space is open, so its boundary moves to the nearest negative point.
            margin = min((-value for value in map(self.first.value, exact_points) if value < 0), default=Fraction(1))
            collapsed = HalfSpace((-self.first.theta[0] - margin, *(-weight for weight in self.first.theta[1:])))
        if not np.array_equal(collapsed.labels(exact_points), self.labels(exact_points)):
            raise InternalError(f"{collapsed} differs from the two layers that it stands for")
        return collapsed


def _to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _make_homogeneous_matrix(points: Sequence[Point]) -> fmpq_mat:
    return fmpq_mat([[1, *map(to_fmpq, point)] for point in points])


def _format_combination(weights: Sequence[Fraction], names: Sequence[str]) -> str:
    """Format a linear combination such as `2 x - y + 1/2`. An empty name marks the constant term."""
    terms = (
        name if name and weight == 1 else f"-{name}" if name and weight == -1 else f"{weight} {name}".rstrip()
        for weight, name in zip(map(to_fmpq, weights), names, strict=True)
        if weight != 0
    )
    return " + ".join(terms).replace("+ -", "- ") or "0"
