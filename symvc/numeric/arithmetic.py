"""Real arithmetic in mpmath. Small rationals stay exact, so that boundary cases and floors are evaluated correctly."""

import math
import operator
import threading
from fractions import Fraction
from functools import lru_cache, reduce
from time import monotonic
from typing import Any

from mpmath.ctx_mp import MPContext
from mpmath.libmp import from_rational

from symvc.kernel.terms import Term

GUARD_DIGITS = 20
EXACT_BITS = 4_000  # larger rationals are rounded
MAX_EXPONENT = 10**60

type Value = Any  # int, Fraction or mpf


class InconclusiveEvaluationError(Exception):
    """Evaluation exceeds the budget, or the point lacks a value for a variable."""


class UndefinedValueError(Exception):
    """The value is undefined over the reals."""


@lru_cache(maxsize=64)
def _get_context(digits: int, _thread: int) -> Any:
    """Return a private mpmath context, since the precision of `mpmath.mp` belongs to the user.

    There is one per thread, because mpmath functions modify their context while they run.
    """
    context = MPContext()
    context.dps = digits + GUARD_DIGITS
    return context


def is_exact(value: Value) -> bool:
    return type(value) in (int, Fraction)


def _get_bit_length(value: int | Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


class MultiprecisionArithmetic:
    """Real arithmetic in which two inexact values that agree to `digits` digits are equal."""

    def __init__(self, digits: int, budget: int, deadline: float) -> None:
        self.digits, self.budget, self.deadline, self.operation_count = digits, budget, deadline, 0
        self.context = _get_context(digits, threading.get_ident())
        self.tolerance = self.context.ldexp(1, -math.ceil(digits * math.log2(10)))

    def consume_budget(self, cost: int) -> None:
        if self.operation_count + cost > self.budget or (self.digits > 1000 and monotonic() > self.deadline):
            raise InconclusiveEvaluationError
        self.operation_count += cost

    def normalize_value(self, value: Value) -> Value:
        if not is_exact(value):
            return value
        if _get_bit_length(value) > EXACT_BITS + self.context.prec:
            return self.to_float(value)
        return value.numerator if value.denominator == 1 else value

    def apply_operator(self, term: Term, x: Value, *other_args: Value) -> Value:
        match term.op:
            case "add":
                return self.add_values([x, *other_args])
            case "mul":
                return self.multiply_values([x, *other_args])
            case "neg" | "abs":
                return -x if term.op == "neg" else abs(x)
            case "div":
                if not other_args[0]:
                    raise UndefinedValueError
                x, divisor = self.coerce_values([x, *other_args])
                return Fraction(x, divisor) if is_exact(x) else x / divisor
            case "max" | "min":
                return (max if term.op == "max" else min)(self.coerce_values([x, *other_args]))
            case "floor" | "ceiling":
                return self.floor(x) if term.op == "floor" else -self.floor(-x)
            case "pow" | "sqrt":
                return self.power(x, other_args[0] if other_args else Fraction(1, 2))
            case "log" | "logbase":
                return self.multiply_values([self.log(x), *(self.power(self.log(base), -1) for base in other_args)])
            case "factorial":
                return self.factorial(self.require_integer(x))
            case "binomial":
                return self.binomial(x, self.require_integer(other_args[0]))
            case "lambertw":
                return self.lambertw(self.to_float(x), term.data)
        if abs(x) > MAX_EXPONENT:
            raise InconclusiveEvaluationError
        try:
            value = getattr(self.context, term.op)(self.to_float(x))
        except ValueError:  # a pole
            raise UndefinedValueError from None
        if isinstance(value, self.context.mpc) or not self.context.isfinite(value):
            raise UndefinedValueError
        is_rounded_zero = term.op in ("sin", "cos", "tan") and abs(value) < self.tolerance * min(abs(x), 1) ** 2
        return 0 if is_rounded_zero else value

    def to_float(self, value: Value) -> Any:
        if not is_exact(value):
            return value
        return self.context.make_mpf(from_rational(value.numerator, value.denominator, self.context.prec, "n"))

    def coerce_values(self, values: list[Value]) -> list[Value]:
        """Return `values` unchanged if all are exact and cheap to combine; otherwise convert all of them to floats."""
        if all(map(is_exact, values)) and (len(values) < 10 or sum(map(_get_bit_length, values)) < 25 * EXACT_BITS):
            return values
        return list(map(self.to_float, values))

    def add_values(self, addends: list[Value]) -> Value:
        """Return the sum of `addends`. A residue below the tolerance is rounding error, and becomes 0."""
        addends = self.coerce_values(addends)
        total = reduce(operator.add, addends) if addends else 0
        return total if is_exact(total) or abs(total) > self.tolerance * max(map(abs, addends)) else 0

    def multiply_values(self, factors: list[Value]) -> Value:
        return reduce(operator.mul, self.coerce_values(factors)) if factors else 1

    def find_equal_integer(self, value: Value) -> int | None:
        """Return the integer that equals `value` within the tolerance, or None."""
        if is_exact(value):
            return int(value) if value.denominator == 1 else None
        if abs(value) * self.tolerance > 0.001:
            raise InconclusiveEvaluationError
        nearest = int(self.context.nint(value))
        return None if self.add_values([value, -nearest]) else nearest

    def require_integer(self, value: Value) -> int:
        integer = self.find_equal_integer(value)
        if integer is None:
            raise UndefinedValueError
        return integer

    def floor(self, value: Value) -> int:
        integer = self.find_equal_integer(value)
        if integer is not None:
            return integer
        return int(math.floor(value) if is_exact(value) else self.context.floor(value))

    def log(self, x: Value) -> Value:
        if x <= 0:
            raise UndefinedValueError
        x_minus_one = self.add_values([x, -1])
        if is_exact(x_minus_one) and abs(x_minus_one) < Fraction(1, 1000):
            return x_minus_one and self.context.log(self.context.fadd(1, self.to_float(x_minus_one), exact=True))
        return self.context.log(self.to_float(x))

    def power(self, base: Value, exponent: Value) -> Value:
        if not base:
            if exponent < 0:
                raise UndefinedValueError
            return int(not exponent)
        if base < 0:
            exponent = self.require_integer(exponent)
        if is_exact(base) and type(exponent) is int and (abs(exponent) - 1) * _get_bit_length(base) <= EXACT_BITS:
            return Fraction(base) ** exponent
        base = self.to_float(base)
        if abs(exponent) > MAX_EXPONENT or abs(self.context.mag(base)) > MAX_EXPONENT:
            raise InconclusiveEvaluationError
        return base ** (exponent if type(exponent) is int else self.to_float(exponent))

    def factorial(self, n: int) -> Value:
        if n < 0:
            raise UndefinedValueError
        if n <= 5_000:
            return math.factorial(n)
        if n > MAX_EXPONENT or self.digits > 1000:
            raise InconclusiveEvaluationError
        return self.context.factorial(n)

    def binomial(self, n: Value, k: int) -> Value:
        if k < 0:
            return 0
        if type(n) is int and n >= 0 and min(k, n - k) * n.bit_length() <= 10 * EXACT_BITS:
            return math.comb(n, k)
        self.consume_budget(k)
        return self.multiply_values([*(self.add_values([n, -i]) for i in range(k)), Fraction(1, math.factorial(k))])

    def lambertw(self, x: Any, branch: int) -> Value:
        branch_point_offset = self.add_values([x, self.context.exp(-1)])
        if branch_point_offset < 0 or (branch and x >= 0):
            raise UndefinedValueError
        return self.context.re(self.context.lambertw(x, branch)) if branch_point_offset else -1
