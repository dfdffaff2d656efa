"""Proven bounds on a table's growth function and VC dimension, narrowed until they meet or the budget runs out."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from symvc.classes import hypercube
from symvc.classes.bits import WORD_BITS, LabelTable, Subset, find_first_occurrences, pack_rows
from symvc.classes.bounds import sauer_bound
from symvc.classes.effort import Bounds, WorkBudget
from symvc.classes.greedy import count_prefix_dichotomies, order_greedily
from symvc.classes.subset_search import MAX_SIZE, MAX_WORDS, SubsetSearch

MIN_SEARCH_WORK = 3e6  # a sweep that costs less than this runs without a prior search
SET_INSERTION_COST = 400  # in words; set high, since the sizes that need it have the lowest priority


class GrowthBounds:
    """Bounds on Π(m) for each m. Each lower bound has a subset that attains it."""

    def __init__(self, table: LabelTable, effort: WorkBudget) -> None:
        self._effort, self._point_count = effort, table.shape[1]
        # A point that is constant, or that equals or negates another, adds no dichotomy to the others.
        changes = (table != table[:1]).T
        columns = find_first_occurrences(changes)
        self._columns = columns[changes[columns].any(axis=1)]
        self._table = table[:, self._columns]
        self._symmetric = len(self._columns) > 0 and _is_closed_under_negation(self._table)
        self._order = order_greedily(self._table)
        self._lower = count_prefix_dichotomies(self._table[:, self._order])
        self._upper = [min(len(table), 1 << min(size, WORD_BITS)) for size in range(len(self._lower))]
        self._subsets: dict[int, Subset] = {}  # those that improve on the greedy order
        self._abandoned: set[tuple[int, int]] = set()
        self._propagate_bounds()

    def get_bounds(self, size: int) -> Bounds:
        size = min(size, len(self._columns))
        return Bounds(self._lower[size], self._upper[size])

    def get_subset(self, size: int) -> Subset:
        """Return `size` columns of the table with at least `get_bounds(size).lower` dichotomies."""
        selected = self._columns[list(self._get_reduced_subset(min(size, len(self._columns))))].tolist()
        others = sorted(set(range(self._point_count)) - set(selected))
        return tuple(sorted(selected + others[: size - len(selected)]))

    @property
    def dimension(self) -> Bounds:
        lower, upper = (
            max((size for size, count in enumerate(counts[:WORD_BITS]) if count == 1 << size), default=-1)
            for counts in (self._lower, self._upper)
        )
        return Bounds(lower, upper)

    def narrow_dimension(self) -> None:
        self._search_dimension()
        if (bounds := self.dimension).exact is None and self._can_sweep():
            self._sweep_sizes(range(bounds.lower + 1, bounds.upper + 1))

    def narrow_bounds(self, sizes: range) -> None:
        if any(self._iter_inexact_sizes(sizes)):
            self._search_dimension()  # Sauer's bound often determines every value
        budget = self._get_search_budget()
        for size in self._iter_inexact_sizes(sizes):
            if not (work := self._search_size(size, self._lower[size], budget)):
                break
            budget -= work
        if self._can_sweep() and (unknown := list(self._iter_inexact_sizes(sizes))):
            self._sweep_sizes(range(unknown[0], unknown[-1] + 1))
        for size in self._iter_inexact_sizes(sizes[::-1]):
            if not (work := self._enumerate_subsets(size, budget)):
                break
            budget -= work

    def _search_dimension(self) -> None:
        """Search upward from the lower bound, then downward: large sets are pruned early, as cells split evenly."""
        budget = self._get_search_budget()
        for upward in (True, False):
            while (bounds := self.dimension).exact is None:
                size = bounds.lower + 1 if upward else bounds.upper
                if not (work := self._search_size(size, (1 << size) - 1, budget)):
                    break
                budget -= work

    def _iter_inexact_sizes(self, sizes: range) -> Iterator[int]:
        return (size for size in sizes if self.get_bounds(size).exact is None)

    def _get_reduced_subset(self, size: int) -> Subset:
        return self._subsets.get(size) or tuple(self._order[:size])

    def _can_sweep(self) -> bool:
        return hypercube.estimate_growth_work(len(self._columns)) <= self._effort.work

    def _get_search_budget(self) -> float:
        """Return the search budget, which is a fraction of the sweep's cost if the sweep is affordable."""
        if not self._can_sweep():
            return self._effort.work
        sweep_cost = hypercube.estimate_growth_work(len(self._columns))
        return sweep_cost / 4 if sweep_cost > MIN_SEARCH_WORK else 0

    def _search_size(self, size: int, threshold: int, budget: float) -> float:
        """Determine whether Π(size) > threshold, and by how much. Return the work spent, or 0 if it is undetermined."""
        words = min(1 << min(size - 1, WORD_BITS), len(self._table)) * len(self._table) / WORD_BITS
        if budget <= 0 or size > MAX_SIZE or words > 8 * MAX_WORDS or (size, threshold) in self._abandoned:
            return 0
        search = SubsetSearch(self._table, self._symmetric, size, threshold, self._upper[size])
        finished = search.run(budget, self._effort)
        if search.subset is not None:
            self._record_subset(search.count, search.subset)
        if finished:
            self._upper[size] = search.count
        else:
            self._abandoned.add((size, threshold))
        self._propagate_bounds()
        return search.work if finished else 0

    def _sweep_sizes(self, sizes: range) -> None:
        for size, (count, subset) in hypercube.find_max_dichotomy_subsets(self._table, sizes, self._effort).items():
            self._record_subset(count, subset)
            self._upper[size] = count
        self._propagate_bounds()

    def _enumerate_subsets(self, size: int, budget: float) -> float:
        """Like `_search_size`, but enumerate the subsets, which are few if `size` is close to the point count."""
        (hypotheses, points), words = self._table.shape, pack_rows(self._table)
        subset_count, subset_cost = math.comb(points, size), hypotheses * (SET_INSERTION_COST + 4 * words.shape[1])
        if subset_count > budget / subset_cost:
            return 0
        rows = [int.from_bytes(row.tobytes(), "little") for row in words]
        best: tuple[int, Subset] = (0, ())
        for index, dropped in enumerate(combinations(range(points), points - size)):
            self._effort.report_progress(f"Searching the subsets of {size} points", index / subset_count)
            mask = sum(1 << point for point in dropped)
            best = max(best, (len({row | mask for row in rows}), dropped))
        self._record_subset(best[0], tuple(point for point in range(points) if point not in best[1]))
        self._upper[size] = self._lower[size]
        self._propagate_bounds()
        return float(subset_count * subset_cost)

    def _record_subset(self, count: int, subset: Subset) -> None:
        """Record that `subset` has `count` dichotomies, and update the lower bounds of other sizes from it."""
        if count <= self._lower[len(subset)]:
            return
        order = order_greedily(self._table, subset)
        for size, prefix_count in enumerate(count_prefix_dichotomies(self._table[:, order])):
            if prefix_count > self._lower[size]:
                self._lower[size], self._subsets[size] = prefix_count, tuple(order[:size])

    def _propagate_bounds(self) -> None:
        upper = self._upper
        d = next((size - 1 for size, count in enumerate(upper) if count < 1 << size), len(upper) - 1)
        for size in range(d + 1, len(upper)):
            # If a symmetric class's rows with one label at a point shatter a set, the class shatters both together.
            sauer = 2 * sauer_bound(size - 1, d - 1) if self._symmetric else sauer_bound(size, d)
            if sauer >= len(self._table) and upper[size - 1] == len(self._table):
                break
            upper[size] = min(upper[size], sauer, 2 * upper[size - 1])
        for size in reversed(range(1, len(upper))):
            upper[size - 1] = min(upper[size - 1], upper[size])


def _is_closed_under_negation(table: LabelTable) -> bool:
    return 2 * int(table[:, 0].sum()) == len(table) == len(find_first_occurrences(np.vstack([table, ~table])))
