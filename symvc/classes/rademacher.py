"""The empirical Rademacher complexity, with labels ±1: exact, or proven bounds and an estimate.

A row's correlation with the signs is 1 - 2·(their Hamming distance)/n, so only the nearest row matters.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symvc.classes import hypercube
from symvc.classes.bits import LabelTable, pack_rows
from symvc.classes.bounds import massart_bound
from symvc.classes.effort import WorkBudget
from symvc.classes.greedy import order_greedily

CONFIDENCE = 0.99
MAX_DRAWS = 100_000
SAMPLING_FRACTION = 0.1  # of the work budget
PARTITION_SIZE = 20  # points per block of the partition whose exact values give the bounds
BLOCK_SIZE = 1 << 17


@dataclass(frozen=True)
class RademacherEstimate:
    """The mean over random signs. For the fraction `confidence` of all seeds, `interval` contains the true value."""

    value: float
    interval: tuple[float, float]
    confidence: float
    draws: int
    seed: int

    def __str__(self) -> str:
        low, high = self.interval
        interval = f"{math.floor(low * 1e4) / 1e4:.4f} to {math.ceil(high * 1e4) / 1e4:.4f}"
        draws = f"{self.draws:,} draws with seed {self.seed}"
        return f"{self.value:.4f} ({self.confidence:.0%} confidence interval {interval}; {draws})"


@dataclass(frozen=True)
class RademacherBounds:
    """The complexity is proven to lie from `lower` to `upper`. If they differ, there is an estimate."""

    lower: Fraction
    upper: Fraction
    estimate: RademacherEstimate | None = None

    @property
    def exact(self) -> Fraction | None:
        return self.lower if self.lower == self.upper else None


def compute_rademacher(table: LabelTable, effort: WorkBudget, seed: int = 0) -> RademacherBounds:
    point_count = table.shape[1]
    varying = table[:, (table != table[0]).any(axis=0)]  # a constant label is uncorrelated with its sign
    max_work = max(effort.work, hypercube.estimate_distance_work(PARTITION_SIZE))
    if hypercube.estimate_distance_work(varying.shape[1]) <= max_work:
        value = _compute_expected_max_sum(varying, effort) / max(point_count, 1)
        return RademacherBounds(value, value)
    lower, upper = _bound_expected_max_sum(varying)
    estimate = None if lower == upper else _estimate_by_sampling(varying, point_count, effort, seed)
    return RademacherBounds(lower / point_count, upper / point_count, estimate)


def _compute_expected_max_sum(table: LabelTable, effort: WorkBudget) -> Fraction:
    point_count: int = table.shape[1]
    return point_count - Fraction(2 * hypercube.sum_nearest_distances(table, effort), 1 << point_count)


def _bound_expected_max_sum(table: LabelTable) -> tuple[Fraction, Fraction]:
    """Bound the expected maximum sum by partitioning the points.

    It is at least that of any block (Jensen's inequality), and at most the sum over the blocks and Massart's bound.
    """
    hypothesis_count, point_count = table.shape
    massart = point_count * Fraction(massart_bound(hypothesis_count, point_count))
    # With only two rows that differ at k points, the expected maximum is the mean distance of a k-step random walk.
    steps = int((table != table[0]).sum(axis=1).max())
    pair_bound = Fraction(steps * math.comb(steps - 1, (steps - 1) // 2), 1 << (steps - 1))
    if hypothesis_count == 2:
        return pair_bound, pair_bound
    order, parts = order_greedily(table), list[Fraction]()
    for start in range(0, point_count, PARTITION_SIZE):
        parts.append(_compute_expected_max_sum(table[:, order[start : start + PARTITION_SIZE]], WorkBudget()))
        if sum(parts) >= massart:
            break
    return max(pair_bound, *parts), min(sum(parts, Fraction()), massart)


def _estimate_by_sampling(table: LabelTable, point_count: int, effort: WorkBudget, seed: int) -> RademacherEstimate:
    rows, varying_count = np.ascontiguousarray(pack_rows(table).T), table.shape[1]
    draws = int(min(MAX_DRAWS * effort.factor, SAMPLING_FRACTION * effort.work / (rows.size + varying_count))) + 1
    generator, batch_size, total = np.random.default_rng(seed), BLOCK_SIZE // max(len(table), len(rows)) + 1, 0
    for start in range(0, draws, batch_size):
        effort.report_progress("Estimating the Rademacher complexity", start / draws)
        signs = pack_rows(generator.integers(2, size=(min(batch_size, draws - start), varying_count), dtype=bool))
        distances = np.zeros((len(signs), len(table)), np.int32)
        for word, column in zip(signs.T, rows, strict=True):
            distances += np.bitwise_count(word[:, None] ^ column)
        total += int(distances.min(axis=1).sum())
    mean = (varying_count - 2 * total / draws) / point_count
    # McDiarmid's inequality: each of the draws·varying signs moves the mean by at most 2/(draws·points).
    margin = math.sqrt(2 * varying_count * math.log(2 / (1 - CONFIDENCE)) / draws) / point_count
    return RademacherEstimate(mean, (max(mean - margin, 0.0), min(mean + margin, 1.0)), CONFIDENCE, draws, seed)
