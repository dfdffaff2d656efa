"""Enclose the integral of a bounded function between finite limits, by Taylor's theorem on each of many pieces."""

import heapq
from itertools import count

from flint import arb, fmpq

from symvc.kernel import intervals
from symvc.kernel.analysis.language import is_infinite, make_convergent
from symvc.kernel.evaluator import UndecidedError, UndefinedError, enclose_term
from symvc.kernel.oracles import balls
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.taylor import compute_taylor_coefficients
from symvc.kernel.terms import Term, iter_subterms, make_and, make_number
from symvc.kernel.theorem import Theorem, derive_assumption, make_theorem, require

BITS, ORDER = 128, 8  # the order is even, so the remainder's weight (x - centre)**ORDER has one sign


def derive_integral_enclosure(integral: Term, tolerance: float, max_pieces: int) -> Theorem | None:
    """Derive that the closed `integral` converges, with rational bounds on it. Return None if it may be unbounded.

    The least accurate piece is bisected until the relative error is below `tolerance`, or there are `max_pieces`.
    """
    require(integral.op == "integral" and not integral.free, t"expected a closed integral, got {integral}")
    x, body, *limits = integral.args
    require(not any(map(is_infinite, limits)), t"{integral} has an infinite limit")
    with balls.WorkingPrecision(BITS):
        try:
            start, end = (enclose_term(limit, BITS) for limit in limits)
        except UndefinedError, UndecidedError:
            return None
        lo, hi = start.mid().fmpq(), end.mid().fmpq()
        total = _integrate_adaptively(x, body, min(lo, hi), max(lo, hi), tolerance, max_pieces)
        total = total if lo <= hi else -total
        for centre, radius in ((lo, start.rad().fmpq()), (hi, end.rad().fmpq())):
            if radius:  # the part between a limit and its rational approximation
                total += arb(0, 1) * radius * _enclose_values(x, body, centre - radius, centre + radius)
        lower_bound, upper_bound, _, _ = intervals.enclose_ball(total)
    if lower_bound is None or upper_bound is None:
        return None
    bounds = make_number(lower_bound) <= integral, integral <= make_number(upper_bound)
    return make_theorem("quadrature", make_and(make_convergent(integral), *bounds))


def _integrate_adaptively(x: Term, body: Term, lo: fmpq, hi: fmpq, tolerance: float, max_pieces: int) -> arb:
    subterms, serial_numbers = list(iter_subterms(body, under_binders=False)), count()
    pieces: list[tuple[float, int, fmpq, fmpq, arb]] = []

    def add_piece(start: fmpq, end: fmpq) -> None:
        value = _integrate_taylor_series(subterms, x, start, end)
        if not value.is_finite():
            value = (end - start) * _enclose_values(x, body, start, end)
        error = float(value.rad()) if value.is_finite() else float("inf")
        heapq.heappush(pieces, (-error, next(serial_numbers), start, end, value))

    add_piece(lo, hi)
    while True:
        total = sum((piece[-1] for piece in pieces), arb(0))
        if len(pieces) >= max_pieces or total.rad() < tolerance * abs(total.mid()):
            return total
        _, _, start, end, _ = heapq.heappop(pieces)
        add_piece(start, (start + end) / 2)
        add_piece((start + end) / 2, end)


def _integrate_taylor_series(subterms: list[Term], x: Term, lo: fmpq, hi: fmpq) -> arb:
    """Enclose the integral of the last of `subterms` from `lo` to `hi`. The result is NaN unless it is analytic."""
    centre, radius = arb((lo + hi) / 2), arb((hi - lo) / 2)
    on_piece = compute_taylor_coefficients(subterms, {x: centre + radius * arb(0, 1)}, x, ORDER + 1)
    at_centre = on_piece and compute_taylor_coefficients(subterms, {x: centre}, x, ORDER)
    if not (on_piece and at_centre):
        return balls.NAN
    coefficients = [*at_centre, on_piece[ORDER]]
    return sum((2 * coefficients[n] * radius ** (n + 1) / (n + 1) for n in range(0, ORDER + 1, 2)), arb(0))


def _enclose_values(x: Term, body: Term, lo: fmpq, hi: fmpq) -> arb:
    ranges = RangeAnalysis()
    ranges.add_fact(derive_assumption(make_number(lo) <= x))
    ranges.add_fact(derive_assumption(x <= make_number(hi)))
    lower_bound, upper_bound, _, _ = ranges.get_range(body)
    return balls.NAN if lower_bound is None or upper_bound is None else arb(lower_bound).union(arb(upper_bound))
