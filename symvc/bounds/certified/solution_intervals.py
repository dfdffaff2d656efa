"""Convert the regions of a `TruthPartition` to intervals with decimal endpoints, for display."""

from dataclasses import dataclass, replace

from flint import fmpq

from symvc.bounds.certified.enclosure import DEFAULT_DIGITS, Enclosure
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.certified.regions import Region, RegionOutcome
from symvc.kernel.intervals import Interval
from symvc.kernel.terms import INTEGER, TRUE, Term, make_and, make_number, make_term
from symvc.printing.written_form import to_written_form

MAX_FRACTION_BITS = 32  # a longer fraction is printed as a decimal


@dataclass(frozen=True)
class SolutionInterval:
    """An interval with an outcome. An endpoint is an enclosure, an int for an integer variable, or None at infinity."""

    outcome: RegionOutcome
    lo: Enclosure | int | None
    hi: Enclosure | int | None
    formula: Term  # membership of the variable in the interval, with inexact endpoints rounded


def compute_solution_intervals(partition: TruthPartition, digits: int) -> list[SolutionInterval]:
    """Return the intervals from left to right.

    A crossing region where the outcome changes becomes an endpoint of both adjacent intervals.
    """
    regions = partition.compute_regions()
    neighbours = [None, *regions, None]
    intervals = []
    for before, region, after in zip(neighbours, regions, neighbours[2:], strict=False):
        if region.outcome == RegionOutcome.ROOT:
            root = Enclosure.from_bounds(region.span.lo, region.span.hi, digits)
            intervals.append(SolutionInterval(RegionOutcome.HOLDS, root, root, make_term("eq", partition.x, root.term)))
        elif region.outcome == RegionOutcome.CROSSING:
            outcomes = [neighbour.outcome for neighbour in (before, after) if neighbour]
            is_boundary = outcomes.count(RegionOutcome.HOLDS) == 1 or RegionOutcome.UNKNOWN in outcomes
            if not is_boundary and not partition.has_no_solution(region):
                undecided = Region(region.span, RegionOutcome.UNKNOWN)
                intervals.append(_make_interval(partition.x, undecided, None, None, digits))
        elif region.outcome != RegionOutcome.EXCLUDED:
            intervals.append(_make_interval(partition.x, _trim_undecided(region, before, after), before, after, digits))
    return intervals


def make_integer_interval(
    x: Term, outcome: RegionOutcome, lo: Enclosure | int | None, hi: Enclosure | int | None
) -> SolutionInterval:
    """Build an interval of the integer variable `x`. `lo` and `hi` are endpoints of other such intervals."""
    assert not isinstance(lo, Enclosure) and not isinstance(hi, Enclosure)
    span = Interval(None if lo is None else fmpq(lo), None if hi is None else fmpq(hi))
    return _make_interval(x, Region(span, outcome), None, None, DEFAULT_DIGITS)


def _trim_undecided(region: Region, before: Region | None, after: Region | None) -> Region:
    """Remove from an undecided `region` any endpoint that it shares with a decided neighbour."""
    span = region.span
    if region.outcome == RegionOutcome.UNKNOWN and span.lo != span.hi:
        if before and before.span.hi == span.lo and not before.span.hi_open:
            span = span._replace(lo_open=True)
        if after and after.span.lo == span.hi and not after.span.lo_open:
            span = span._replace(hi_open=True)
    return replace(region, span=span)


def _make_interval(
    x: Term, region: Region, before: Region | None, after: Region | None, digits: int
) -> SolutionInterval:
    def make_endpoint(position: fmpq | None, neighbour: Region | None) -> tuple[Enclosure | int | None, Term]:
        if position is None:
            return None, TRUE
        if x.sort == INTEGER:
            return int(position.p), to_written_form(make_number(position))
        if neighbour is not None and neighbour.outcome == RegionOutcome.CROSSING:
            crossing = Enclosure.from_bounds(neighbour.span.lo, neighbour.span.hi, digits)
            return crossing, crossing.term
        exact = Enclosure.from_value(position, digits)
        if exact.is_exact or position.height_bits() > MAX_FRACTION_BITS:
            return exact, exact.term
        return exact, to_written_form(make_number(position))

    span = region.span
    (lo, low), (hi, high) = make_endpoint(span.lo, before), make_endpoint(span.hi, after)
    lower_op, upper_op = "lt" if span.lo_open else "le", "lt" if span.hi_open else "le"
    if lo is not None and low is high:
        formula = make_term("eq", x, low)
    elif hi is None:
        formula = TRUE if lo is None else make_term("gt" if span.lo_open else "ge", x, low)
    else:
        formula = make_and(TRUE if lo is None else make_term(lower_op, low, x), make_term(upper_op, x, high))
    return SolutionInterval(region.outcome, lo, hi, formula)
