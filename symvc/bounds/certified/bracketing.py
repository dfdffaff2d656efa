"""Heuristic bracketing of the points where the sides of a relation cross, for `TruthPartition` to prove."""

from flint import arb, fmpq, fmpz

from symvc.automation.rationals import find_simplest_between
from symvc.bounds.certified.enclosure import TEN, get_decimal_exponent
from symvc.kernel.evaluator import (
    Evaluator,
    PrecisionError,
    UndecidedError,
    UndefinedError,
    run_with_increasing_precision,
)
from symvc.kernel.oracles import balls
from symvc.kernel.terms import INTEGER, Term, make_number


class RelationDifference:
    """The right side of a relation minus its left side, as a function of `x`."""

    def __init__(self, relation: Term, x: Term, bits: int) -> None:
        self.relation, self.x, self.bits = relation, x, bits

    def evaluate_at(self, position: fmpq) -> arb | None:
        """Return a ball of definite sign; 0 if the sides are equal or undefined; None if precision runs out."""
        bits = self.bits + 2 * position.height_bits()
        point = {self.x: make_number(position)}
        try:
            return run_with_increasing_precision(self._compute_difference, point, (bits, 4 * bits))
        except UndefinedError:
            return arb(0)
        except UndecidedError:
            return None

    def _compute_difference(self, evaluator: Evaluator) -> arb:
        """Use a logarithmic scale if both sides are positive, since a bound is nearly linear on that scale."""
        left, right = map(evaluator.evaluate_term, self.relation.args)
        if left == right:
            return arb(0)
        difference = arb(right / left).log() if left > 0 and right > 0 else arb(right - left)
        difference = difference if difference > 0 or difference < 0 else arb(right - left)
        if not (difference > 0 or difference < 0):
            raise PrecisionError
        return difference

    def bracket_sign_change(self, lo: fmpq, hi: fmpq, digits: int) -> tuple[fmpq, fmpq] | None:
        """Return adjacent grid points that enclose a sign change, or an exact root twice.

        `lo` and `hi` must be nonzero. Return None unless the signs at them differ.
        """
        low, high = self.evaluate_at(lo), self.evaluate_at(hi)
        if low is None or high is None or not low * high < 0:
            return None
        while not 1 / TEN < hi / lo < TEN:
            difference = self.evaluate_at(position := choose_split_point(lo, hi))
            if difference is None or difference == 0:
                break
            lo, hi = (position, hi) if difference * low > 0 else (lo, position)
        unit = fmpq(1) if self.x.sort == INTEGER else TEN ** (get_decimal_exponent(min(abs(lo), abs(hi))) - digits)
        first, last = self._search_grid((lo / unit).floor(), (hi / unit).ceil(), unit, is_increasing=bool(low < 0))
        lo, hi = max(lo, first * unit), min(hi, last * unit)
        if self.x.sort != INTEGER and lo != hi:
            candidate = find_simplest_between(lo, hi)
            if self.evaluate_at(candidate) == 0:
                return candidate, candidate
        return lo, hi

    def _search_grid(self, first: fmpz, last: fmpz, unit: fmpq, is_increasing: bool) -> tuple[fmpz, fmpz]:
        """Apply the secant method, with a bisection step whenever it stops converging."""
        history: list[tuple[fmpz, arb]] = []
        steps = [2 * (last - first)] * 2
        while last - first > 1:
            estimate = self._estimate_by_secant(history)
            if estimate is None or not first <= estimate <= last or 2 * abs(estimate - history[-1][0]) >= steps[-2]:
                estimate = (first + last) // 2
            estimate = min(max(estimate, first + 1), last - 1)
            difference = self.evaluate_at(estimate * unit)
            if difference is None or difference == 0:
                margin = int(difference is None and self.x.sort != INTEGER)
                return estimate - margin, estimate + margin
            first, last = (first, estimate) if (difference > 0) == is_increasing else (estimate, last)
            steps.append(abs(estimate - history[-1][0]) if history else last - first)
            history.append((estimate, difference))
        return first, last

    def _estimate_by_secant(self, history: list[tuple[fmpz, arb]]) -> fmpz | None:
        if len(history) < 2:
            return None
        (previous_index, previous_value), (last_index, last_value) = history[-2:]
        with balls.WorkingPrecision(64 + 2 * last_index.bit_length()):
            estimate = last_index - last_value * (last_index - previous_index) / (last_value - previous_value)
            is_in_range = abs(estimate) < 2 * abs(last_index) + 2 * abs(previous_index)
            return estimate.mid().floor().unique_fmpz() if is_in_range else None


def choose_split_point(lo: fmpq | None, hi: fmpq | None) -> fmpq:
    """Return a split point for an interval whose interior excludes 0: the geometric midpoint, if it is wide."""
    if lo is None or lo < 0:
        assert hi is not None
        return -choose_split_point(-hi, None if lo is None else -lo)
    if hi is None:
        return fmpq(1) if lo < 1 else fmpq(2) ** (2 * _estimate_log2(lo) + 4)
    if lo == 0:
        return 1 / choose_split_point(1 / hi, None)
    if hi > 32 * lo:
        return fmpq(2) ** ((_estimate_log2(lo) + _estimate_log2(hi)) // 2)
    return find_simplest_between((2 * lo + hi) / 3, (lo + 2 * hi) / 3)


def _estimate_log2(value: fmpq) -> int:
    return int(value.p.bit_length() - value.q.bit_length())
