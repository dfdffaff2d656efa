"""Sweeps over the cube of all 2^n labellings, held as one bit each. Their cost doesn't grow with the class."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symvc.classes.bits import WORD_BITS, LabelTable, Subset, Words, count_set_bits, pack_rows
from symvc.classes.effort import WorkBudget

MAX_GROWTH_POINTS = 28  # whatever the effort, these keep memory under 1 GB
MAX_DISTANCE_POINTS = 31
BLOCK_WORDS = 1 << 15  # words that are dilated at once
MAX_FACES = 1 << 20  # words that are counted at once

# For each of the six points that index the bits of a word, the bits at which its label is -1.
_LOW_HALVES = [np.uint64(sum(1 << bit for bit in range(WORD_BITS) if not bit >> point & 1)) for point in range(6)]


def estimate_growth_work(point_count: int) -> float:
    return 3.0**point_count / WORD_BITS if point_count <= MAX_GROWTH_POINTS else np.inf


def estimate_distance_work(point_count: int) -> float:
    return point_count**2 * 2.0**point_count / WORD_BITS if point_count <= MAX_DISTANCE_POINTS else np.inf


def sum_nearest_distances(table: LabelTable, effort: WorkBudget) -> int:
    """The sum, over all labellings, of the Hamming distance to the nearest row.

    A labelling at distance k lies outside k of the balls of radius 0, 1, 2, ... around the class.
    """
    point_count = table.shape[1]
    codes = pack_rows(table)[:, 0]
    ball = np.zeros(max(1, (1 << point_count) // WORD_BITS), np.uint64)
    np.bitwise_or.at(ball, codes // WORD_BITS, np.uint64(1) << codes % WORD_BITS)
    total = 0
    while outside := (1 << point_count) - count_set_bits(ball):
        effort.report_progress("Rademacher complexity", 1 - outside / (1 << point_count))
        total += outside
        ball = _dilate_ball(ball, point_count)
    return total


def _dilate_ball(ball: Words, point_count: int) -> Words:
    dilated = ball.copy()
    for start in range(0, len(ball), BLOCK_WORDS):
        block, target = ball[start : start + BLOCK_WORDS], dilated[start : start + BLOCK_WORDS]
        for point, low in enumerate(_LOW_HALVES[:point_count]):
            target |= (block & low) << (1 << point) | block >> (1 << point) & low
    for point in range(point_count - len(_LOW_HALVES)):
        dilated.reshape(-1, 2, 1 << point)[...] |= ball.reshape(-1, 2, 1 << point)[:, ::-1]
    return dilated


def find_max_dichotomy_subsets(table: LabelTable, sizes: range, effort: WorkBudget) -> dict[int, tuple[int, Subset]]:
    """Return, for each of `sizes`, the maximum dichotomy count of a subset of the points, and such a subset."""
    point_count = table.shape[1]
    cube = np.zeros((1 << point_count, 1), np.uint8)
    cube[pack_rows(table)[:, 0]] = 1
    best: dict[int, tuple[int, Subset]] = dict.fromkeys(sizes, (0, ()))
    for projection, selected, decided, completed_fraction in _iter_projections(cube, (), 0, sizes, 0.0):
        effort.report_progress("Counting on every subset", completed_fraction)
        counts = _count_by_subset(projection)
        for extra, masks in enumerate(_group_masks_by_size(point_count - decided)):
            size = len(selected) + extra
            if size in sizes and counts[mask := masks[counts[masks].argmax()]] > best[size][0]:
                added = (point for point in range(decided, point_count) if mask >> (point - decided) & 1)
                best[size] = int(counts[mask]), (*selected, *added)
    return best


def _iter_projections(
    cube: NDArray[Any], selected: Subset, point: int, sizes: range, completed_fraction: float
) -> Iterator[tuple[NDArray[Any], Subset, int, float]]:
    """Select or drop each point in turn, until the remainder fits in one block.

    `cube` has a row for each labelling of the points from `point` on, with a bit for each labelling of `selected`.
    """
    undecided = len(cube).bit_length() - 1
    if len(selected) > sizes[-1] or len(selected) + undecided < sizes[0]:
        return
    if 3**undecided * cube.shape[1] <= MAX_FACES or not undecided:
        yield cube, selected, point, completed_fraction
        return
    negative, positive = cube[0::2], cube[1::2]
    yield from _iter_projections(negative | positive, selected, point + 1, sizes, completed_fraction)
    if (width := 1 << len(selected)) < WORD_BITS:
        both = negative | positive.astype(f"u{max(1, width // 4)}") << width
    else:
        both = cube.reshape(len(positive), -1)
    completed_fraction += width / 3 ** (point + 1)
    yield from _iter_projections(both, (*selected, point), point + 1, sizes, completed_fraction)


def _count_by_subset(cube: NDArray[Any]) -> NDArray[np.uint32]:
    """Return the dichotomy count on the selected points plus each subset of the others, indexed by its bit mask."""
    point_count, words = len(cube).bit_length() - 1, cube.shape[1]
    # Along each point's axis: is there a row that labels it -1, that labels it +1, that labels it either way?
    faces = np.empty((*[3] * point_count, words), cube.dtype)
    faces[(slice(2),) * point_count] = cube.reshape(*[2] * point_count, words)
    for axis in reversed(range(point_count)):
        filled: tuple[Any, ...] = (slice(2),) * axis
        np.bitwise_or(faces[(*filled, 0)], faces[(*filled, 1)], out=faces[(*filled, 2)])
    counts = np.bitwise_count(faces)
    for axis in range(point_count):
        thirds = counts.reshape(1 << axis, 3, -1)
        counts = np.empty((1 << axis, 2, thirds.shape[2]), np.min_scalar_type(2 * WORD_BITS << axis))
        counts[:, 0] = thirds[:, 2]
        np.add(thirds[:, 0], thirds[:, 1], out=counts[:, 1], dtype=counts.dtype)
    total: NDArray[np.uint32] = counts.reshape(-1, words).sum(axis=1, dtype=np.uint32)
    return total


@cache
def _group_masks_by_size(point_count: int) -> list[NDArray[np.intp]]:
    sizes = np.bitwise_count(np.arange(1 << point_count))
    return [np.flatnonzero(sizes == size) for size in range(point_count + 1)]
