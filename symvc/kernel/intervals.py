"""Intervals with rational endpoints, which may be open or infinite. Arb is used only to evaluate at the endpoints."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from symvc.kernel.oracles import balls

BITS = 96
MAX_ENDPOINT_BITS = 2000
RATIONAL_ZERO, RATIONAL_ONE = fmpq(0), fmpq(1)


class Interval(NamedTuple):
    lo: fmpq | None = None  # None is infinite
    hi: fmpq | None = None
    lo_open: bool = False
    hi_open: bool = False

    @property
    def is_nonnegative(self) -> bool:
        return self.lo is not None and self.lo.p >= 0

    @property
    def is_nonpositive(self) -> bool:
        return self.hi is not None and self.hi.p <= 0

    @property
    def is_positive(self) -> bool:
        return self.lo is not None and (self.lo.p >= 0 if self.lo_open else self.lo.p > 0)

    @property
    def is_negative(self) -> bool:
        return self.hi is not None and (self.hi.p <= 0 if self.hi_open else self.hi.p < 0)

    @property
    def is_empty(self) -> bool:
        if self.lo is None or self.hi is None:
            return False
        return bool(self.lo >= self.hi if self.lo_open or self.hi_open else self.lo > self.hi)


REAL_LINE, NONNEGATIVE, POSITIVE = Interval(), Interval(RATIONAL_ZERO), Interval(RATIONAL_ZERO, None, True)


def make_singleton(value: fmpq) -> Interval:
    return Interval(value, value)


def enclose_ball(ball: arb) -> Interval:
    lo, minus_hi = balls.get_rational_lower_bound(ball), balls.get_rational_lower_bound(-ball)
    return Interval(lo, None if minus_hi is None else -minus_hi, lo == 0 and ball > 0, minus_hi == 0 and ball < 0)


def negate(x: Interval) -> Interval:
    return Interval(None if x.hi is None else -x.hi, None if x.lo is None else -x.lo, x.hi_open, x.lo_open)


def add(x: Interval, y: Interval) -> Interval:
    lo = None if x.lo is None or y.lo is None else x.lo + y.lo
    hi = None if x.hi is None or y.hi is None else x.hi + y.hi
    return Interval(lo, hi, x.lo_open or y.lo_open, x.hi_open or y.hi_open)


def scale(x: Interval, factor: fmpq) -> Interval:
    if not factor:
        return make_singleton(RATIONAL_ZERO)
    lo, hi = None if x.lo is None else x.lo * factor, None if x.hi is None else x.hi * factor
    return Interval(lo, hi, x.lo_open, x.hi_open) if factor.p > 0 else Interval(hi, lo, x.hi_open, x.lo_open)


def _has_greater_lower_bound(x: Interval, y: Interval) -> bool:
    return x.lo is not None and (y.lo is None or (x.lo_open if x.lo == y.lo else x.lo > y.lo))


def _has_smaller_upper_bound(x: Interval, y: Interval) -> bool:
    return x.hi is not None and (y.hi is None or (x.hi_open if x.hi == y.hi else x.hi < y.hi))


def _combine_endpoints(start: Interval, end: Interval) -> Interval:
    return Interval(start.lo, end.hi, start.lo_open, end.hi_open)


def intersect(x: Interval, y: Interval) -> Interval:
    return _combine_endpoints(x if _has_greater_lower_bound(x, y) else y, x if _has_smaller_upper_bound(x, y) else y)


def get_hull(x: Interval, y: Interval) -> Interval:
    return _combine_endpoints(y if _has_greater_lower_bound(x, y) else x, y if _has_smaller_upper_bound(x, y) else x)


def maximum(x: Interval, y: Interval) -> Interval:
    return _combine_endpoints(x if _has_greater_lower_bound(x, y) else y, y if _has_smaller_upper_bound(x, y) else x)


def minimum(x: Interval, y: Interval) -> Interval:
    return negate(maximum(negate(x), negate(y)))


def absolute(x: Interval) -> Interval:
    return intersect(maximum(x, negate(x)), NONNEGATIVE)


def multiply(x: Interval, y: Interval) -> Interval:
    if not x.is_nonnegative:
        if x.is_nonpositive:
            return negate(multiply(negate(x), y))
        return get_hull(multiply(intersect(x, NONNEGATIVE), y), multiply(intersect(x, negate(NONNEGATIVE)), y))
    if not y.is_nonnegative:
        return multiply(y, x)
    if x.is_nonpositive or y.is_nonpositive:
        return make_singleton(RATIONAL_ZERO)
    lo, hi = x.lo * y.lo, None if x.hi is None or y.hi is None else x.hi * y.hi  # type: ignore[operator]
    lo_open = (x.lo_open or y.lo_open) and x.is_positive and y.is_positive
    return Interval(lo, hi, lo_open, x.hi_open or y.hi_open)


def round_to_integers(x: Interval) -> Interval:
    lo = None if x.lo is None else fmpq(x.lo.floor() + 1 if x.lo_open else x.lo.ceil())
    hi = None if x.hi is None else fmpq(x.hi.ceil() - 1 if x.hi_open else x.hi.floor())
    return Interval(lo, hi)


def floor(x: Interval) -> Interval:
    return Interval(None if x.lo is None else fmpq(x.lo.floor()), round_to_integers(x).hi)


def map_increasing(function: Callable[[fmpq], fmpq | arb], x: Interval) -> Interval:
    """Return the image of `x` under a strictly increasing `function`. An endpoint with no finite ball becomes
    infinite.
    """

    def enclose_endpoint(end: fmpq | None) -> Interval:
        value = None if end is None else function(end)
        return REAL_LINE if value is None else make_singleton(value) if type(value) is fmpq else enclose_ball(value)

    with balls.WorkingPrecision(BITS):
        start, end = enclose_endpoint(x.lo), enclose_endpoint(x.hi)
    return Interval(start.lo, end.hi, x.lo_open or start.lo_open, x.hi_open or end.hi_open)


def exp(x: Interval) -> Interval:
    return intersect(map_increasing(lambda endpoint: arb(endpoint).exp(), x), POSITIVE)


def log(x: Interval) -> Interval:
    return map_increasing(lambda endpoint: arb(endpoint).log(), x) if x.is_positive else REAL_LINE


def sin(x: Interval) -> Interval:
    return _map_wave(arb.sin, fmpq(1, 2), x)


def cos(x: Interval) -> Interval:
    return _map_wave(arb.cos, RATIONAL_ZERO, x)


def _map_wave(function: Callable[[arb], arb], phase: fmpq, x: Interval) -> Interval:
    """Return the image of `x` under `function`, whose only extrema are the values (-1)**k at (k + `phase`)*pi."""
    unit_interval = Interval(-RATIONAL_ONE, RATIONAL_ONE)
    if x.lo is None or x.hi is None or x.is_empty or x.hi - x.lo > 7 or abs(x.lo) > 2**60:
        return unit_interval
    parts = []
    with balls.WorkingPrecision(BITS):
        for endpoint, is_open in ((x.lo, x.lo_open), (x.hi, x.hi_open)):
            value = enclose_ball(function(arb(endpoint)))
            parts.append(Interval(value.lo, value.hi, is_open, is_open))
        first, last = (arb(endpoint) / arb.pi() - phase for endpoint in (x.lo, x.hi))
        extremum_indices = range(int(first.lower().fmpq().ceil()), int(last.upper().fmpq().floor()) + 1)
    parts += [make_singleton(fmpq(-1 if k % 2 else 1)) for k in extremum_indices]
    return intersect(reduce(get_hull, parts), unit_interval)


def reciprocal(x: Interval) -> Interval:
    if x.is_positive:
        return Interval(
            RATIONAL_ZERO if x.hi is None else 1 / x.hi,
            1 / x.lo if x.lo else None,
            x.hi is None or x.hi_open,
            x.lo_open,
        )
    if x.is_negative:
        return negate(reciprocal(negate(x)))
    return NONNEGATIVE if x.is_nonnegative else negate(NONNEGATIVE) if x.is_nonpositive else REAL_LINE


def power(x: Interval, exponent: fmpq) -> Interval:
    if exponent.p <= 0:
        return reciprocal(power(x, -exponent)) if exponent else make_singleton(RATIONAL_ONE)
    if exponent == RATIONAL_ONE:
        return x
    if exponent.q != 1:
        x = maximum(x, make_singleton(RATIONAL_ZERO))  # a root of a negative number counts as 0
    elif exponent.p % 2 == 0:
        x = absolute(x)

    def raise_endpoint(endpoint: fmpq) -> fmpq | arb:
        if exponent * endpoint.height_bits() <= MAX_ENDPOINT_BITS:
            root = endpoint if exponent.q == 1 else balls.find_exact_root(endpoint, int(exponent.q))
            if root is not None:
                return root ** int(exponent.p)
        return balls.power(arb(endpoint), arb(exponent))

    image = map_increasing(raise_endpoint, x)
    return intersect(image, POSITIVE if x.is_positive else NONNEGATIVE) if x.is_nonnegative else image
