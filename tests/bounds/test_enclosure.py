from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from symvc.bounds.certified.enclosure import Enclosure, compute_enclosure
from tests.kernel.oracle import parse_core_term


@given(st.fractions(), st.integers(-400, 400), st.integers(1, 30))
def test_endpoints_are_rounded_outward(number, power, digits):
    number *= Fraction(10) ** power
    enclosure = Enclosure.from_value(fmpq(number.numerator, number.denominator), digits)
    assert Fraction(enclosure.lo) <= number <= Fraction(enclosure.hi)
    assert enclosure.high - enclosure.low <= 1
    assert not number or 10 ** (digits - 1) <= abs(enclosure.nearest) <= 10**digits


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1/8", "0.125"),
        ("-2/3", "-0.6667"),
        ("exp(-10**12)", "5.6e-434294481904"),
        ("sqrt(10**40 + 1) - 10**20", "5e-21"),
    ],
)
def test_a_value_prints_to_its_digits(text, printed):
    assert str(compute_enclosure(parse_core_term(text), 4)) == printed
