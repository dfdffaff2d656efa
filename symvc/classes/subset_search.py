"""Branch and bound for the subset of a given size with the most dichotomies.

A subset of the points partitions the rows into *cells*, one for each dichotomy. Cells are bitsets of rows, and subsets
are extended in batches. With r points still to choose, a cell splits into at most min(its row count, 2^r) cells, which
gives the upper bound.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from symvc.classes.bits import LabelTable, Subset, Words, find_first_occurrences, pack_rows
from symvc.classes.effort import WorkBudget

MAX_SIZE = 40
BLOCK_WORDS = 1 << 16  # words in one operation: they stay in the cache
MAX_WORDS = 1 << 21  # of cells, at each depth
CALL_OVERHEAD = 100_000  # interpreter overhead of one extension, in words
REPACK_THRESHOLD = 2000  # cell count / points^2 from which repacking the rows per first point is faster
MIN_BUDGET_FRACTION = 0.02  # the budget fraction after which a search that is too slow to finish stops


class SubsetSearch:
    """A search for more than `count` dichotomies on `size` points, given the upper bound `ceiling`.

    If the class is `symmetric`, the rows that label a subset's first point -1 negate the others, and are omitted.
    """

    def __init__(self, table: LabelTable, symmetric: bool, size: int, count: int, ceiling: int) -> None:
        self.size, self.count, self.ceiling = size, count, ceiling
        self.subset: Subset | None = None
        self.work = 0.0
        self._table, self._symmetric = table, symmetric
        self._prefix_fractions = _compute_prefix_fractions(table.shape[1], size)
        self._completed_fraction = 0.0  # the fraction of all subsets that has been counted or ruled out

    def run(self, budget: float, effort: WorkBudget) -> bool:
        """Search within `budget`, and return whether `count` is proven to be the maximum."""
        for _ in self._iter_batches():
            effort.report_progress(f"Searching the subsets of {self.size} points", self._completed_fraction)
            if self.count >= self.ceiling:
                return True
            if self.work > budget * max(MIN_BUDGET_FRACTION, 2 * self._completed_fraction) or self.work > budget:
                return False
        return True

    def _iter_batches(self) -> Iterator[None]:
        point_count, no_singletons = self._table.shape[1], np.zeros(1, np.int32)
        if math.comb(point_count, self.size) << self.size < REPACK_THRESHOLD * point_count**2:
            yield from self._extend_subsets(np.empty((0, 1), np.intp), self._load_table(self._table), no_singletons)
            return
        # Rows that differ only before a subset's first point are one row to it, so each first point gets its own.
        for first in range(point_count - self.size + 1):
            rows = self._table[self._table[:, first]] if self._symmetric else self._table
            root_cell = self._load_table(rows[find_first_occurrences(rows[:, first:])])
            cells, _ = self._split_cells(root_cell, np.array([first]), is_first_point=True)
            yield from self._extend_subsets(np.array([[first]]), cells, no_singletons)

    def _load_table(self, table: LabelTable) -> Words:
        """Pack the rows of `table`, and return the single cell that contains them all."""
        self._columns = np.ascontiguousarray(pack_rows(table.T).T)  # word, point
        self.work += CALL_OVERHEAD + table.size
        return pack_rows(np.ones((1, len(table)), bool)).reshape(-1, 1, 1)

    def _extend_subsets(
        self, chosen: NDArray[np.intp], cells: Words, singleton_counts: NDArray[np.int32]
    ) -> Iterator[None]:
        """Extend each subset by each later point, yielding after each batch.

        `chosen` is indexed by depth and subset, `cells` by word, cell and subset. `singleton_counts` counts the one-row
        cells that were removed from `cells`.
        """
        remaining_count = self.size - len(chosen) - 1
        last = chosen[-1] if len(chosen) else np.array([-1])
        points = np.arange(last.min() + 1, self._columns.shape[1] - remaining_count)
        upper_bounds = singleton_counts + self._bound_cell_counts(cells, points, remaining_count)  # point, subset
        if self._symmetric and len(chosen):
            upper_bounds *= 2
        later = points[:, None] > last
        unpruned = later & (upper_bounds > self.count)
        completed = later & ~unpruned if remaining_count else later
        self._completed_fraction += float(completed.sum(axis=1) @ self._prefix_fractions[remaining_count, points])
        if not remaining_count and unpruned.any():
            point, parent = np.unravel_index((upper_bounds * unpruned).argmax(), unpruned.shape)
            self.count = int(upper_bounds[point, parent])
            self.subset = (*chosen[:, parent].tolist(), int(points[point]))
        yield
        if not remaining_count:
            return
        # Ordered by their last point, the children of one batch have nearly the same points left to try.
        offsets, parents = np.nonzero(unpruned)
        start, step = 0, 1
        while start < len(parents):
            later_count = max(1, points[-1] + 1 - points[offsets[start]])
            max_batch_cells = min(MAX_WORDS // len(cells), BLOCK_WORDS // later_count)
            step = max(1, min(step * 8, max_batch_cells // (2 * cells.shape[1])))  # small at first, to exit early
            added, batch = points[offsets[start : start + step]], parents[start : start + step]
            start += step
            children, removed_counts = self._split_cells(cells[:, :, batch], added, is_first_point=not len(chosen))
            extended = np.vstack([chosen[:, batch], added])
            yield from self._extend_subsets(extended, children, singleton_counts[batch] + removed_counts)

    def _bound_cell_counts(self, cells: Words, points: NDArray[np.intp], remaining_count: int) -> NDArray[np.int32]:
        """Return an upper bound on each subset's cell count after adding one of `points` and `remaining_count` more."""
        words, width, subsets = cells.shape
        flat, columns = cells.reshape(words, 1, -1), self._columns[:, points[0] : points[-1] + 1, None]
        positives = np.zeros((len(points), width * subsets), np.int32)
        step = min(BLOCK_WORDS * 2 // positives.size + 1, 1000)
        for word in range(0, words, step):
            shared = np.bitwise_count(flat[word : word + step] & columns[word : word + step])
            positives += shared[0] if len(shared) == 1 else shared.sum(axis=0, dtype=np.uint16)
        negatives = np.bitwise_count(flat).sum(axis=0, dtype=np.int32) - positives
        cap = 1 << min(remaining_count, 30)
        max_counts = np.minimum(positives, cap, out=positives) + np.minimum(negatives, cap, out=negatives)
        self.work += CALL_OVERHEAD + positives.size * (words + 2) + 4 * cells.size
        upper_bounds: NDArray[np.int32] = max_counts.reshape(len(points), width, subsets).sum(axis=1, dtype=np.int32)
        return upper_bounds

    def _split_cells(
        self, cells: Words, points: NDArray[np.intp], is_first_point: bool
    ) -> tuple[Words, NDArray[np.int32] | int]:
        positive = cells & self._columns[:, None, points]
        if is_first_point and self._symmetric:
            return positive, 0
        halves = np.concatenate([positive, cells ^ positive], axis=1)
        if halves.shape[1] <= 8:
            return halves, 0
        sizes = np.bitwise_count(halves).sum(axis=0, dtype=np.int32)
        width = max(1, int((sizes > 1).sum(axis=0).max()))
        if 4 * width > 3 * len(sizes):
            return halves, 0
        order = np.argsort(sizes <= 1, axis=0, kind="stable")
        removed_counts = np.take_along_axis(sizes, order[width:], axis=0).sum(axis=0, dtype=np.int32)
        self.work += 8 * sizes.size
        return np.take_along_axis(halves, order[None, :width], axis=1), removed_counts


def _compute_prefix_fractions(point_count: int, size: int) -> NDArray[np.float64]:
    """Return, at [r, point], the fraction of all subsets that extend by r points a prefix which ends at `point`."""
    after = np.arange(point_count - 1, -1, -1.0)
    ratios = [(after - r) / (r + 1) for r in range(size - 1)]
    return np.cumprod([np.full(point_count, 1 / math.comb(point_count, size)), *ratios], axis=0)
