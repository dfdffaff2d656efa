"""Decimal enclosures of real numbers."""

from dataclasses import dataclass
from decimal import Decimal

from flint import arb, fmpq, fmpz

from symvc.errors import SymvcError
from symvc.kernel.evaluator import (
    Evaluator,
    Point,
    PrecisionError,
    UndecidedError,
    UndefinedError,
    Value,
    run_with_increasing_precision,
)
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import Term, make_number, make_term

DEFAULT_DIGITS, MAX_DIGITS = 15, 10_000
GUARD_DIGITS = 5
TEN = fmpq(10)


@dataclass(frozen=True)
class Enclosure:
    """A number in [`low`, `high`] * 10**`exponent`. The exponent may exceed the range of a float."""

    low: int
    high: int
    exponent: int
    nearest: int  # the mantissa of the best estimate, with low <= nearest <= high

    @classmethod
    def from_bounds(cls, low: fmpq, high: fmpq, digits: int, exponent: int = 0) -> Enclosure:
        shift = get_decimal_exponent(max(abs(low), abs(high))) + 1 - digits
        scale = TEN**-shift
        low, high = low * scale, high * scale
        return cls(int(low.floor()), int(high.ceil()), exponent + shift, int(((low + high + 1) / 2).floor()))

    @classmethod
    def from_value(cls, value: Value, digits: int) -> Enclosure:
        if not isinstance(value, arb):
            return cls.from_bounds(value, value, digits)
        midpoint, radius, exponent = value.mid_rad_10exp(digits + GUARD_DIGITS)
        return cls.from_bounds(fmpq(midpoint - radius), fmpq(midpoint + radius), digits, int(exponent))

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def is_at_least_one(self) -> bool:
        return self.low > 0 and get_decimal_exponent(fmpq(self.low)) + self.exponent >= 0

    @property
    def sort_key(self) -> tuple[int, int, fmpq]:
        """A key that orders the best estimates, even at exponents where a float would underflow or overflow."""
        return _make_sort_key(self.nearest, self.exponent)

    def is_below(self, other: Enclosure) -> bool:
        """Whether every number in this enclosure is less than every number in `other`."""
        return _make_sort_key(self.high, self.exponent) < _make_sort_key(other.low, other.exponent)

    @property
    def lo(self) -> Decimal:
        return Decimal(_format_decimal(self.low, self.exponent))

    @property
    def hi(self) -> Decimal:
        return Decimal(_format_decimal(self.high, self.exponent))

    @property
    def endpoints(self) -> tuple[str, str]:
        return _format_decimal(self.low, self.exponent), _format_decimal(self.high, self.exponent)

    @property
    def term(self) -> Term:
        """The best estimate as a decimal term, for printing."""
        if not self.nearest:
            return make_number(0)
        magnitude = make_term("decimal", data=_format_decimal(abs(self.nearest), self.exponent))
        return make_term("neg", magnitude) if self.nearest < 0 else magnitude

    def __float__(self) -> float:
        return float(str(self))

    def __str__(self) -> str:
        return _format_decimal(self.nearest, self.exponent)

    def __repr__(self) -> str:
        return str(self) if self.is_exact else "[{}, {}]".format(*self.endpoints)


def _make_sort_key(mantissa: int, exponent: int) -> tuple[int, int, fmpq]:
    sign = (mantissa > 0) - (mantissa < 0)
    shift = get_decimal_exponent(fmpq(abs(mantissa)))
    return sign, sign * (exponent + shift), mantissa / TEN**shift


def validate_digits(digits: int) -> int:
    if not 1 <= digits <= MAX_DIGITS:
        raise SymvcError(f"digits must be from 1 to {MAX_DIGITS:,}")
    return digits


def digits_to_bits(digits: int) -> int:
    return 64 + digits * 10 // 3


def compute_enclosure(term: Term, digits: int, point: Point | None = None) -> Enclosure:
    """Enclose `term` at `point` to `digits` digits, or raise `UndefinedError` or `UndecidedError`.

    A term that equals 0 but is not evaluated exactly gives a tiny interval around 0.
    """
    precisions = [digits_to_bits(digits) << step for step in (0, 2, 4)] + [digits_to_bits(digits) + 2**16]

    def enclose_value(evaluator: Evaluator) -> Enclosure:
        value = evaluator.evaluate_term(term)
        if not is_accurate(value, digits) and evaluator.bits != precisions[-1]:
            raise PrecisionError
        return Enclosure.from_value(value, digits)

    return run_with_increasing_precision(enclose_value, point or {}, precisions)


def try_enclose(written_term: Term, digits: int, point: Point) -> Enclosure | None:
    try:
        return compute_enclosure(lower_term(written_term), digits, point)
    except UndefinedError, UndecidedError:
        return None


def is_accurate(value: Value, digits: int) -> bool:
    return not isinstance(value, arb) or bool(value.rel_accuracy_bits() >= (digits + 2) * 10 // 3)


def get_decimal_exponent(value: fmpq) -> int:
    """Return the power of ten of the leading digit of `value`."""
    if value == 0:
        return 0
    exponent = (value.p.bit_length() - value.q.bit_length() - 1) * 301029996 // 10**9 - 1
    while value >= TEN ** (exponent + 1):
        exponent += 1
    return int(exponent)


def _format_decimal(mantissa: int, exponent: int) -> str:
    mantissa_text = str(fmpz(abs(mantissa)))  # str(int) has a digit limit
    digits, point_index = mantissa_text.rstrip("0"), len(mantissa_text) + exponent
    sign = "-" if mantissa < 0 else ""
    if not digits:
        return "0"
    if not -5 < point_index <= max(len(mantissa_text), 12):
        return f"{sign}{digits[0]}.{digits[1:]}".removesuffix(".") + f"e{point_index - 1}"
    if point_index <= 0:
        return f"{sign}0.{'0' * -point_index}{digits}"
    return f"{sign}{digits[:point_index].ljust(point_index, '0')}.{digits[point_index:]}".removesuffix(".")
