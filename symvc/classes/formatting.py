"""Text formatting of numbers."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from symvc.printing.formatting import pluralize

DIGITS = 6


def round_up(number: Fraction | int) -> Decimal:
    return Context(DIGITS, ROUND_CEILING).divide(number.numerator, number.denominator)


def round_down(number: Fraction | int) -> Decimal:
    return Context(DIGITS, ROUND_FLOOR).divide(number.numerator, number.denominator)


def format_count(count: int, noun: str) -> str:
    return f"{count} {pluralize(noun, count)}"
