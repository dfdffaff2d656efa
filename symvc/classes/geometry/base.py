"""Base classes that derive all operations of a geometric class from a certificate search for one labelling."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from symvc.classes.bits import LabelTable
from symvc.classes.bounds import sauer_bound
from symvc.classes.effort import Progress, TooLarge, WorkBudget
from symvc.classes.finite import FiniteClass, make_point_names
from symvc.classes.geometry.certificates import Certificate, Classifier, Decision, LabelConflict, Obstruction
from symvc.classes.geometry.growth_caps import cap_summary, extend_summary
from symvc.classes.geometry.points import Point, Points, to_points
from symvc.classes.labels import Labelling, format_signs, to_label_table, to_labellings
from symvc.classes.summary import Summary
from symvc.errors import InternalError, SymvcError

MAX_DICHOTOMIES = 200_000
MAX_LABELS = 20_000_000  # dichotomies times points
MAX_DECIDED_POINTS = 12
MAX_GREEDY_ATTEMPTS, MAX_GREEDY_POINTS = 100, 200
SAMPLE_SIZE = 12  # points sampled from a set whose dichotomies are too many to list


class GeometricClass(ABC):
    """A class of subsets of R^dimension. A subclass gives `find` and `admits`; all else is optional."""

    name: str
    dimension: int

    @abstractmethod
    def find(self, points: Points, labels: Labelling) -> Certificate:
        """A classifier that gives these labels, or an obstruction. No point has both labels. The answer is checked."""

    @abstractmethod
    def admits(self, certificate: Certificate) -> bool:
        """Whether a classifier belongs to the class, or an obstruction is of a kind that applies to it."""

    def classifiers(self, points: Points, effort: WorkBudget) -> Iterable[Classifier]:
        """Return at least one classifier per dichotomy. By default, extend the dichotomies one point at a time."""
        certificates = (self.decide(points[:1], [label]).certificate for label in (1, -1))
        classifiers = [certificate for certificate in certificates if isinstance(certificate, Classifier)]
        for count in range(2, len(points) + 1):
            effort.report_progress("Listing dichotomies", count / len(points))
            prefix = Points(points[:count])
            for classifier in classifiers[:]:
                labels = classifier.labels(prefix) ^ (np.arange(count) == count - 1)
                if isinstance(other := self.decide(prefix, labels).certificate, Classifier):
                    classifiers.append(other)
                    self.check_count(len(classifiers), points)
        return classifiers

    def hardest_labellings(self, points: Points) -> Iterable[Labelling]:
        """Return labellings such that `points` are shattered if all are realizable. The default is every labelling."""
        for count, labels in enumerate(product((1, -1), repeat=len(points))):
            if count == 1 << MAX_DECIDED_POINTS:
                raise TooLarge(f"the first {count:,} labellings of these points can be made, and no more are tried")
            yield labels

    def ceiling(self, m: int) -> int:
        """Return an upper bound on the number of dichotomies of any m points."""
        return 1 << m

    def decide(self, points: Iterable[Any], labels: Iterable[Any]) -> Decision:
        """Whether the class can give these labels to these points, and why."""
        exact_points = to_points(points, self.dimension)
        labelling = to_labelling(labels, exact_points)
        certificate = _find_label_conflict(exact_points, labelling) or self.find(exact_points, labelling)
        return self.check_certificate(exact_points, labelling, certificate)

    def decide_all(self, points: Iterable[Any]) -> list[Decision]:
        """A decision for each of the 2^n labellings."""
        exact_points = to_points(points, self.dimension)
        if len(exact_points) > MAX_DECIDED_POINTS:
            raise TooLarge(f"all labellings are decided for up to {MAX_DECIDED_POINTS} points, not {len(exact_points)}")
        decisions, obstructions = [], list[Obstruction]()
        for labels in product((1, -1), repeat=len(exact_points)):
            if cached := next((item for item in obstructions if item.holds(exact_points, labels)), None):
                decisions.append(self.check_certificate(exact_points, labels, cached))
                continue
            decisions.append(self.decide(exact_points, labels))
            if isinstance(certificate := decisions[-1].certificate, Obstruction):
                obstructions.append(certificate)
        return decisions

    def impossible_labelling(self, points: Iterable[Any]) -> Decision | None:
        """A labelling that can't be made, or None if the points are shattered."""
        exact_points = to_points(points, self.dimension)
        decisions = (self.decide(exact_points, labels) for labels in self.hardest_labellings(exact_points))
        return next((decision for decision in decisions if not decision.possible), None)

    def shatters(self, points: Iterable[Any]) -> bool:
        return self.impossible_labelling(points) is None

    def dichotomies(self, points: Iterable[Any]) -> dict[Labelling, Classifier]:
        """Each dichotomy, with a classifier. The labels are those that the classifier gives."""
        classifiers, table = self._list_classifiers(to_points(points, self.dimension), WorkBudget())
        return dict(zip(to_labellings(table), classifiers, strict=True))

    def on(
        self,
        points: Iterable[Any],
        names: Iterable[object] | None = None,
        *,
        effort: float = 1,
        progress: Progress | None = None,
    ) -> FiniteClass:
        """The finite class of all dichotomies of these points."""
        classifiers, table = self._list_classifiers(to_points(points, self.dimension), WorkBudget(effort, progress))
        return FiniteClass(table, names, classifiers, effort=effort, progress=progress)

    def summary(
        self,
        points: Iterable[Any],
        names: Iterable[object] | None = None,
        *,
        seed: int = 0,
        effort: float = 1,
        progress: Progress | None = None,
    ) -> Summary:
        """As `on(points).summary()`; but where the dichotomies are too many to list, it gives proven bounds."""
        exact_points = to_points(points, self.dimension)
        point_names = make_point_names(names, len(exact_points))
        try:
            summary = self.on(exact_points, point_names, effort=effort, progress=progress).summary(seed)
            summary = cap_summary(summary, self.ceiling)
        except TooLarge:
            if len(exact_points) <= SAMPLE_SIZE:
                raise
            indices = [index * len(exact_points) // SAMPLE_SIZE for index in range(SAMPLE_SIZE)]
            sample, sample_names = [exact_points[i] for i in indices], [point_names[i] for i in indices]
            sample_class = self.on(sample, sample_names, effort=effort, progress=progress)
            shattered = tuple(point_names[index] for index in self._find_shattered_greedily(exact_points))
            summary = extend_summary(sample_class.summary(seed), shattered, point_names, self.ceiling)
        return replace(summary, title=self.name, repeats=0)

    def check_certificate(self, points: Points, labels: Labelling, certificate: Certificate) -> Decision:
        if isinstance(certificate, Classifier):
            valid = np.array_equal(certificate.labels(points), np.array(labels) > 0)
        else:
            valid = isinstance(certificate, Obstruction) and certificate.holds(points, labels)
        if not valid or not (isinstance(certificate, LabelConflict) or self.admits(certificate)):
            cause = f"the certificate for {format_signs(labels)} fails its check: {certificate}"
            raise self._make_certificate_error(cause)
        return Decision(points, labels, certificate)

    def check_count(self, dichotomies: int, points: Points) -> None:
        if dichotomies > (limit := _get_dichotomy_limit(points)):
            raise TooLarge(
                f"{self.name} on {len(points)} points: only {limit:,} dichotomies are listed, and there may be more;"
                " decide() and shatters() take more points"
            )

    def _list_classifiers(self, points: Points, effort: WorkBudget) -> tuple[list[Classifier], LabelTable]:
        classifiers = list(islice(self.classifiers(points, effort), _get_dichotomy_limit(points) + 1))
        self.check_count(len(classifiers), points)
        table = np.empty((len(classifiers), len(points)), bool)
        for row, classifier in enumerate(classifiers):
            effort.report_progress("Checking classifiers", row / len(classifiers))
            if not self.admits(classifier):
                raise self._make_certificate_error(f"{classifier} is not in the class")
            table[row] = classifier.labels(points)
        return classifiers, table

    def _find_shattered_greedily(self, points: Points) -> list[int]:
        """Add points in order while the set stays shattered, doubling the batch size after each success."""
        chosen: list[int] = []
        start, step = 0, 1
        with suppress(TooLarge):
            for _ in range(MAX_GREEDY_ATTEMPTS):
                candidate = [*chosen, *range(start, min(start + step, len(points)))]
                may_be_shattered = self.ceiling(len(candidate)) == 1 << len(candidate)
                if may_be_shattered and self.shatters(Points(points[index] for index in candidate)):
                    chosen, start, step = candidate, start + step, 2 * step
                else:
                    start, step = (start + 1 if step == 1 else start), 1
                if start >= len(points) or len(chosen) >= MAX_GREEDY_POINTS:
                    break
        return chosen

    def _make_certificate_error(self, cause: str) -> Exception:
        is_builtin = type(self).__module__.startswith(str(__package__))
        return (InternalError if is_builtin else SymvcError)(f"{self.name}: {cause}")


class StandardClass(GeometricClass):
    """A class whose VC dimension is known."""

    @abstractmethod
    def vc_dimension(self) -> int | float:
        """An integer, or math.inf."""

    @abstractmethod
    def growth(self, m: int) -> int | None:
        """The most dichotomies on any m points, if a closed form is known."""

    @abstractmethod
    def iter_shattered_points(self) -> Iterator[Iterable[int]]:
        """Yield points whose prefixes, up to the VC dimension, are shattered."""

    def ceiling(self, m: int) -> int:
        return self.growth(m) or sauer_bound(m, int(self.vc_dimension()))

    def shattered_set(self, size: int | None = None) -> Points:
        """`size` points, by default as many as the VC dimension, that have been checked to be shattered."""
        max_size = self.vc_dimension()
        if size is None and not isinstance(max_size, int):
            raise SymvcError(f"{self.name} shatter sets of every size; give the size")
        if size is not None and not 1 <= size <= max_size:
            raise SymvcError(f"{self.name} shatter no set of {size} points; their VC dimension is {max_size}")
        points = to_points(islice(self.iter_shattered_points(), size or int(max_size)))
        if failure := self.impossible_labelling(points):
            raise self._make_certificate_error(str(failure))
        return points


def to_labelling(labels: Iterable[Any], points: Points) -> Labelling:
    if isinstance(labels, str) and len(words := labels.replace(",", " ").split()) > 1:
        labels = words
    (labelling,) = to_labellings(to_label_table([labels]))
    if len(labelling) != len(points):
        raise SymvcError(f"there are {len(points)} points, but {len(labelling)} labels")
    return labelling


def iter_single_negative_labellings(points: Points) -> Iterator[Labelling]:
    """Yield the labellings with one negative point, whose intersections give all others that have a negative point."""
    for negative in range(len(points)):
        yield tuple(-1 if index == negative else 1 for index in range(len(points)))


def _get_dichotomy_limit(points: Points) -> int:
    return min(MAX_DICHOTOMIES, MAX_LABELS // len(points))


def _find_label_conflict(points: Points, labels: Labelling) -> LabelConflict | None:
    first_indices: dict[Point, int] = {}
    for index, point in enumerate(points):
        if labels[duplicate := first_indices.setdefault(point, index)] != labels[index]:
            return LabelConflict(index, duplicate) if labels[index] > 0 else LabelConflict(duplicate, index)
    return None
