"""Every sign pattern that a linear form can give to some integer vectors, whatever their position.

The planes θ·v = 0 cut the space of θ into cells, one for each pattern. A new plane halves the cells that it meets, and
those are the cells that the earlier planes make within it: the same problem, one dimension down.
"""

import numpy as np
from numpy.typing import NDArray

from symvc.classes.bits import make_row_keys
from symvc.classes.effort import WorkBudget
from symvc.classes.geometry.points import Integers

_DEFAULT_BUDGET = WorkBudget()


def enumerate_cells(vectors: Integers, effort: WorkBudget = _DEFAULT_BUDGET) -> tuple[Integers, NDArray[np.bool_]]:
    """Return a row θ for each sign pattern, with θ·v never 0, and the patterns. There are none if a vector is zero."""
    count, dimension = vectors.shape
    if (vectors == 0).all(axis=1).any():
        return np.zeros((0, dimension), object), np.zeros((0, count), bool)
    if dimension == 1:
        positive = vectors.T > 0
        return np.array([[1], [-1]], object), np.vstack([positive, ~positive])
    # -θ has the opposite pattern, so only the cells with θ·v > 0 for the first v are followed.
    forms, patterns = vectors[:1], np.ones((1, count), bool)
    for index in range(1, count):
        effort.report_progress("Listing dichotomies", (index / count) ** dimension)
        vector, earlier = vectors[index], vectors[:index]
        axis = int(np.flatnonzero(vector)[0])
        inside, intersected = _enumerate_cells_in_plane(vector, axis, earlier)
        halved = set(make_row_keys(intersected))
        is_unsplit = np.array([key not in halved for key in make_row_keys(patterns[:, :index])])
        forms, patterns = forms[is_unsplit], patterns[is_unsplit]
        patterns[:, index] = forms @ vector > 0
        # Each |θ·u| is at least 1, so after this scaling a step of 1 along the axis changes no earlier sign.
        inside *= abs(earlier[:, axis]).max() + 1
        step = (np.arange(dimension) == axis) * (1 if vector[axis] > 0 else -1)
        halves = np.zeros((2, len(intersected), count), bool)
        halves[:, :, :index], halves[0, :, index] = intersected, True
        forms, patterns = np.vstack([forms, inside + step, inside - step]), np.vstack([patterns, *halves])
    return np.vstack([forms, -forms]), np.vstack([patterns, ~patterns])


def _enumerate_cells_in_plane(normal: Integers, axis: int, vectors: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The cells in the plane θ·normal = 0, in which θ[axis] follows from the rest, that are positive on vectors[0]."""
    others = np.arange(len(normal)) != axis
    reduced = vectors[:, others] * normal[axis] - vectors[:, [axis]] * normal[others]
    divisors = np.gcd.reduce(reduced, axis=1, initial=0, keepdims=True)
    free, patterns = enumerate_cells(reduced // np.maximum(divisors, 1))
    free, patterns = free[patterns[:, 0]], patterns[patterns[:, 0]]
    forms = np.empty((len(free), len(normal)), object)
    forms[:, others], forms[:, axis] = free * normal[axis], -(free @ normal[others])
    return forms, patterns
