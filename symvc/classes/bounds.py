"""Closed-form bounds on growth and Rademacher complexity. Non-integer bounds are rounded up."""

from decimal import Decimal
from fractions import Fraction

from flint import arb, ctx

from symvc.classes.formatting import round_up


def sauer_bound(m: int, d: int) -> int:
    """Return κ(m, d), the number of subsets of m points with at most d elements."""
    if d >= m:
        return 1 << m
    total, subsets = 0, 1
    for size in range(d + 1):
        total, subsets = total + subsets, subsets * (m - size) // (size + 1)
    return total


def exponential_bound(m: int, d: int) -> Decimal | None:
    """(em/d)^d, where it bounds κ(m, d): for m >= d >= 1."""
    with ctx.workprec(64):
        return _round_ball_up((arb.const_e() * m / d) ** d) if m >= d >= 1 else None


def massart_bound(dichotomies: int, m: int) -> Decimal:
    """sqrt(2 log(dichotomies) / m), which bounds the Rademacher complexity on m points."""
    with ctx.workprec(64):
        return _round_ball_up((2 * arb(dichotomies).log() / m).sqrt())


def _round_ball_up(value: arb) -> Decimal:
    mantissa, exponent = map(int, value.upper().man_exp())
    return round_up(mantissa * Fraction(2) ** exponent)
