"""Intervals of the real line, each labelled with the outcome of a claim."""

from dataclasses import dataclass
from enum import StrEnum

from flint import fmpq

from symvc.kernel import intervals
from symvc.kernel.intervals import RATIONAL_ZERO, Interval, intersect, make_singleton
from symvc.kernel.theorem import Theorem


class RegionOutcome(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"  # the claim is false or undefined
    EXCLUDED = "excluded"  # by the hypotheses
    CROSSING = "crossing"  # a narrow interval in which the sides of a relation cross
    ROOT = "root"  # a narrow interval in which an equation has a solution
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Region:
    span: Interval
    outcome: RegionOutcome
    theorem: Theorem | None = None  # proves the outcome, under the hypothesis that the variable is in the span


def get_magnitude_band(span: Interval) -> int:
    """Return 0 for magnitudes up to 2**16, and one more for each squaring.

    Each band has its own segment budget, so that large magnitudes cannot exhaust the budget of the others.
    """
    min_magnitude = intervals.absolute(span).lo or RATIONAL_ZERO
    return max(int(min_magnitude.floor().bit_length()).bit_length() - 4, 0)


def is_point(span: Interval) -> bool:
    return span.lo is not None and span.lo == span.hi


def split_around(span: Interval, start: fmpq, end: fmpq) -> list[Region]:
    """Split `span` in three around the point `start == end`, or around the open interval (`start`, `end`)."""
    is_single_point = bool(start == end)
    if is_single_point:
        centre = Region(make_singleton(start), RegionOutcome.UNKNOWN)
    else:
        centre = Region(Interval(start, end, True, True), RegionOutcome.CROSSING)
    left = intersect(span, Interval(None, start, False, is_single_point))
    right = intersect(span, Interval(end, None, is_single_point))
    return [Region(left, RegionOutcome.UNKNOWN), centre, Region(right, RegionOutcome.UNKNOWN)]
