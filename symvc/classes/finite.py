"""A class of finitely many hypotheses on finitely many points."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any

from symvc.classes.bits import Subset, deduplicate_rows, find_first_occurrences
from symvc.classes.effort import Bounds, Progress, TooLarge, WorkBudget
from symvc.classes.growth import GrowthBounds
from symvc.classes.labels import Labelling, to_label_table, to_labellings
from symvc.classes.rademacher import RademacherBounds, compute_rademacher
from symvc.classes.summary import Summary
from symvc.errors import SymvcError

type PointName = str | int  # a name, or a zero-based index


class FiniteClass:
    """A row of labels for each hypothesis, a column for each point. A repeated row counts once.

    The methods that give a number give the exact one, or raise `TooLarge`. Those named `..._bounds` always return.
    """

    def __init__(
        self,
        rows: Iterable[Iterable[Any]],
        points: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        *,
        effort: float = 1,
        progress: Progress | None = None,
    ) -> None:
        table = to_label_table(rows)
        original_rows = find_first_occurrences(table)
        self.table = table[original_rows]
        self.table.flags.writeable = False
        self.repeats = len(table) - len(original_rows)
        self.points = make_point_names(points, table.shape[1])
        self._original_rows = original_rows
        self._names = None if names is None else _require_name_count(names, len(table), "hypotheses")
        self.effort = WorkBudget(effort, progress)

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Labelling]:
        return iter(self.dichotomies())

    def __repr__(self) -> str:
        return f"<FiniteClass of {len(self)} hypotheses on {len(self.points)} points>"

    def name(self, row: int) -> str:
        original = int(self._original_rows[row])
        return f"h{original + 1}" if self._names is None else str(self._names[original])

    def columns(self, points: Iterable[PointName]) -> Subset:
        """Return the column index of each of `points`."""
        column_by_name: dict[object, int] = {name: column for column, name in enumerate(self.points)}
        indices = []
        for point in [points] if isinstance(points, str) else points:
            if isinstance(point, Integral) and 0 <= int(point) < len(self.points):
                indices.append(int(point))
            elif point in column_by_name:
                indices.append(column_by_name[point])
            else:
                available = ", ".join(self.points[:8]) + (", ..." if len(self.points) > 8 else "")
                raise SymvcError(f"there is no point {point!r}; the points are {available}")
        return tuple(indices)

    def dichotomies(self, points: Iterable[PointName] | None = None) -> list[Labelling]:
        """The distinct labellings that the class gives to these points, by default all, as tuples of +1 and -1."""
        table = self.table if points is None else deduplicate_rows(self.table[:, list(self.columns(points))])
        return to_labellings(table)

    def shatters(self, points: Iterable[PointName]) -> bool:
        columns = self.columns(points)
        return len(find_first_occurrences(self.table[:, list(columns)])) == 1 << len(columns)

    def witnesses(self, points: Iterable[PointName]) -> dict[Labelling, str]:
        """For each dichotomy on these points, the name of the first hypothesis that gives it."""
        labels = self.table[:, list(self.columns(points))]
        rows = find_first_occurrences(labels)
        return dict(sorted(zip(to_labellings(labels[rows]), map(self.name, rows.tolist()), strict=True)))

    def growth(self, m: int) -> int:
        """Π(m), the most dichotomies on any m of the points."""
        if not isinstance(m, Integral) or m < 0:
            raise SymvcError(f"the growth function takes a whole number of points, not {m!r}")
        self._growth.narrow_bounds(range(m, m + 1))
        return self._growth.get_bounds(m).require_exact(f"Π({m})")

    def growth_function(self) -> list[int]:
        """Π(0), Π(1), ..., Π(n)."""
        return [bounds.require_exact(f"Π({m})") for m, bounds in enumerate(self.growth_bounds())]

    def growth_bounds(self) -> list[Bounds]:
        sizes = range(len(self.points) + 1)
        self._growth.narrow_bounds(sizes)
        return [self._growth.get_bounds(m) for m in sizes]

    def richest_set(self, m: int) -> tuple[str, ...]:
        """m points, or all if there are fewer, on which the class has Π(m) dichotomies."""
        self.growth(m)
        return self._get_point_names(self._growth.get_subset(m))

    def vc_dimension(self) -> int:
        """The size of a largest shattered set. It is -1 for the empty class, which Sauer's split can leave."""
        return self.vc_dimension_bounds().require_exact("the VC dimension")

    def vc_dimension_bounds(self) -> Bounds:
        self._growth.narrow_dimension()
        return self._growth.dimension

    def shattered_set(self) -> tuple[str, ...]:
        """The largest shattered set that is found: a largest one, whenever the VC dimension is exact."""
        return self._get_point_names(self._growth.get_subset(max(0, self.vc_dimension_bounds().lower)))

    def break_point(self) -> int:
        """The least k such that no k points are shattered."""
        return self.vc_dimension() + 1

    def rademacher(self) -> Fraction:
        """The empirical Rademacher complexity on all the points, with labels ±1."""
        bounds = self.rademacher_bounds()
        if bounds.exact is None:
            raise TooLarge(
                f"the Rademacher complexity on {len(self.points)} points is out of reach;"
                " rademacher_bounds() gives proven bounds and an estimate"
            )
        return bounds.exact

    def rademacher_bounds(self, seed: int = 0) -> RademacherBounds:
        if not isinstance(seed, Integral) or seed < 0:
            raise SymvcError(f"the seed is a whole number from 0 up, not {seed!r}")
        if not len(self):
            raise SymvcError("the empty class has no Rademacher complexity")
        return compute_rademacher(self.table, self.effort, seed)

    def summary(self, seed: int = 0) -> Summary:
        """Return all quantities: exact where the work budget suffices, else as proven bounds."""
        rademacher = self.rademacher_bounds(seed)
        growth = self.growth_bounds()
        shattered = self._get_point_names(self._growth.get_subset(self._growth.dimension.lower))
        return Summary(self.points, shattered, self.witnesses(shattered), growth, rademacher, self.repeats)

    @cached_property
    def _growth(self) -> GrowthBounds:
        return GrowthBounds(self.table, self.effort)

    def _get_point_names(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.points[column] for column in columns)


def make_point_names(raw_names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    numbered = (f"x{number}" for number in range(1, count + 1))
    names = tuple(map(str, _require_name_count(numbered if raw_names is None else raw_names, count, "points")))
    if len(set(names)) < count:
        raise SymvcError(f"two points are named {Counter(names).most_common(1)[0][0]!r}")
    return names


def _require_name_count(raw_names: Iterable[object], count: int, noun: str) -> tuple[object, ...]:
    names = tuple(raw_names)
    if len(names) != count:
        raise SymvcError(f"there are {count} {noun}, but {len(names)} names for them")
    return names
