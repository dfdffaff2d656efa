"""Functions on Arb balls and on rationals, as the `ball` and `exact` fields of `signature.Operator` specify them."""

import os
import threading
from collections.abc import Callable
from functools import reduce
from math import prod

from flint import arb, ctx, fmpq, fmpz

NAN = arb.nan()
ZERO = arb(0)  # faster to compare with than the integer
_lock = threading.RLock()


class WorkingPrecision:
    """A context manager that sets Arb's precision to `bits`. It holds a lock, because the precision is process-wide."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        self.lock = _lock
        self.lock.acquire()
        self.previous_bits, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.previous_bits
        self.lock.release()


def _reset_lock() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_lock)


def find_exact_root(base: fmpq, degree: int) -> fmpq | None:
    """Return the `degree`-th root of the nonnegative rational `base`, or None if it is irrational."""
    if degree > base.height_bits():
        return base if base in (0, 1) else None
    root = fmpq(base.p.root(degree), base.q.root(degree))
    return root if root**degree == base else None


def power(base: arb, exponent: arb) -> arb:
    if base > ZERO:
        return base**exponent
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if exponent.is_integer() and abs(exponent) < 2**64:
        return _compute_integer_power(base, int(exponent.unique_fmpz()))
    return base if base.is_zero() and exponent > 0 else NAN


def _compute_integer_power(base: arb, n: int) -> arb:
    if n == 0:
        return arb(1)
    if base < 0:
        return -((-base) ** n) if n % 2 else (-base) ** n
    if n < 0:
        return NAN
    magnitude = base.abs_upper() ** n  # Arb's own power is NaN on a ball around 0
    return magnitude.union(-magnitude)


def factorial(n: arb) -> arb:
    return (n + 1).gamma() if n.is_integer() and n >= 0 else NAN


def binomial(n: arb, k: arb) -> arb:
    if not (k.is_integer() and n.is_finite()):
        return NAN
    if k < 0 or (n.is_integer() and n >= 0 and n < k):
        return arb(0)
    if k < 2**32:
        return n.bin(int(k.unique_fmpz()))
    return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp() if n >= k else NAN


def fold_finite(select: Callable[[arb, arb], arb], *values: arb) -> arb:
    return reduce(select, values) if all(value.is_finite() for value in values) else NAN


def compute_exact_power(max_bits: int, base: fmpq, exponent: fmpq) -> fmpq | None:
    if (base == 0 and exponent < 0) or (base < 0 and exponent.q != 1):
        return None
    if base in (0, 1, -1) and exponent.q == 1:
        return fmpq(1) if exponent == 0 else base if exponent.p % 2 else abs(base)
    if abs(exponent) * base.height_bits() > max_bits:
        return None
    root = base if exponent.q == 1 else find_exact_root(base, int(exponent.q))
    return None if root is None else root ** int(exponent.p)


def compute_exact_factorial(max_bits: int, n: fmpq) -> fmpq | None:
    return fmpq(fmpz.fac_ui(int(n.p))) if n.q == 1 and 0 <= n * n.height_bits() <= max_bits else None


def compute_exact_binomial(max_bits: int, n: fmpq, k: fmpq) -> fmpq | None:
    if k.q != 1:
        return None
    if n.q == 1 and 0 <= k <= n < 2**60:
        is_small = min(k, n - k) * n.height_bits() <= 4 * max_bits
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p))) if is_small else None
    return prod(((n - i) / (i + 1) for i in range(int(k.p))), start=fmpq(1)) if 0 <= k <= 200 else None


MAX_MAGNITUDE = fmpq(fmpz(2) ** 1500)
_MAX_BALL, _MIN_BALL = arb(MAX_MAGNITUDE), arb(1 / MAX_MAGNITUDE)


def get_rational_lower_bound(ball: arb) -> fmpq | None:
    """Return a rational lower bound of `ball` with a limited bit length, or None for minus infinity."""
    if not ball.is_finite():
        return None
    endpoint = ball.lower()
    magnitude = abs(endpoint)
    if magnitude > _MAX_BALL:
        return MAX_MAGNITUDE if endpoint > 0 else None
    if magnitude < _MIN_BALL:
        return fmpq(0) if endpoint >= 0 else -1 / MAX_MAGNITUDE
    return endpoint.fmpq()
