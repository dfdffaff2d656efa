"""Candidate half-spaces and Radon partitions from HiGHS in floating point, for when exact pivoting is slow."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
lazy import highspy

from symvc.classes.geometry.certificates import Radon
from symvc.classes.geometry.exact_lp import LP_TIMEOUT_SECONDS
from symvc.classes.geometry.linear import HalfSpace, find_dependence
from symvc.classes.geometry.points import Points, clear_denominators
from symvc.classes.labels import Labelling

DIGITS = (1, 2, 3, 5, 8, 12)  # the shortest θ that works is the easiest to read
WEIGHT_TOLERANCE = 1e-12


def find_float_certificate(points: Points, labels: Labelling) -> HalfSpace | Radon | None:
    """Return a certificate that passes the exact check, or None if rounding error prevents one."""
    origin = points[0]
    scales = [_round_to_power_of_ten(max(axis) - min(axis)) for axis in zip(*points, strict=True)]
    rows = [[1, *((x - o) / scale for x, o, scale in zip(point, origin, scales, strict=True))] for point in points]
    theta, weights = _maximize_margin(np.array(rows, float) * np.array(labels)[:, None])
    for digits in DIGITS:
        bias, *rounded = (round(weight * 10**digits) for weight in theta.tolist())
        slopes = [weight / scale for weight, scale in zip(rounded, scales, strict=True)]
        bias -= sum(slope * o for slope, o in zip(slopes, origin, strict=True))
        classifier = HalfSpace(tuple(map(Fraction, clear_denominators([bias, *slopes]))))
        if np.array_equal(classifier.labels(points), np.array(labels) > 0):
            return classifier
    support = np.flatnonzero(abs(weights) > WEIGHT_TOLERANCE).tolist()
    return next((radon for radon in _iter_radon_partitions(points, support) if radon.holds(points, labels)), None)


def _maximize_margin(signed: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the θ in the unit cube that maximizes min θ·row, and dual weights that cancel the rows if that is 0."""
    count, size = signed.shape
    matrix, unbounded = np.hstack([signed, -np.ones((count, 1))]), highspy.kHighsInf
    program = highspy.Highs()  # type: ignore[no-untyped-call]
    program.silent()
    program.setOptionValue("time_limit", LP_TIMEOUT_SECONDS)
    program.addVars(size + 1, np.array([-1.0] * size + [-unbounded]), np.array([1.0] * size + [unbounded]))
    program.changeColCost(size, -1)
    starts, columns = np.arange(count, dtype=np.int32) * (size + 1), np.tile(np.arange(size + 1, dtype=np.int32), count)
    program.addRows(count, np.zeros(count), np.full(count, unbounded), matrix.size, starts, columns, matrix.ravel())
    program.run()
    highspy.Highs.resetGlobalScheduler(True)  # joins its threads, which would prevent forking workers
    solution = program.getSolution()
    return np.array(solution.col_value[:size]), np.array(solution.row_dual)


def _iter_radon_partitions(points: Points, support: list[int]) -> Iterator[Radon]:
    """Yield the Radon partition of the exact dependence among the points in `support`, in both orientations."""
    if support and (dependence := find_dependence(Points(points[index] for index in support))):
        radon = dependence.radon
        one, other = ({support[index]: w for index, w in side.items()} for side in (radon.positive, radon.negative))
        yield from (Radon(one, other), Radon(other, one))


def _round_to_power_of_ten(number: Fraction) -> Fraction:
    """Return a power of ten within a factor of ten of `number`, or 1 if it is 0."""
    return Fraction(10) ** (Decimal(number.numerator) / number.denominator).adjusted()
