from fractions import Fraction
from math import comb

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from symvc.kernel.binomial_sums import evaluate_binomial_sum
from symvc.kernel.interval_derivatives import SegmentAnalysis
from symvc.kernel.intervals import Interval, intersect, round_to_integers
from symvc.kernel.oracles import balls
from symvc.kernel.terms import make_number, make_term, substitute
from symvc.kernel.theorem import RuleError
from symvc.library.schemas import instantiate_entry
from tests.kernel import oracle
from tests.kernel.oracle import assert_condition_required, k, n, parse_core_formula, parse_core_term, x
from tests.kernel.strategies import extend_any, make_term_strategy

endpoints = st.sampled_from([None, *(fmpq(p, 2) for p in (-8, -2, -1, 0, 1, 2, 3, 4, 6, 14, 40))])
segments = st.builds(Interval, endpoints, endpoints, st.booleans(), st.booleans())
GRID = [
    Fraction(p, 8) for p in (-200, -32, -31, -9, -8, -5, -4, -1, 0, 1, 3, 4, 7, 8, 9, 12, 16, 17, 24, 40, 56, 160, 400)
]


def extend_with_sums(operands):
    def make_binomial_sum(top, upper_limit):
        return make_term("sum", k, make_term("binomial", top, k), make_number(0), make_number(upper_limit))

    def make_partial_sum(body, upper_limit):
        return make_term("sum", k, parse_core_term(body), make_number(1), upper_limit)

    bodies = st.sampled_from(["1/k", "k - 3", "sqrt(k)", "1/(k - 2)"])
    lamberts = st.builds(
        lambda u, branch: make_term("lambertw", u / 20, data=branch), operands, st.sampled_from([0, -1])
    )
    return (
        extend_any(operands)
        | lamberts
        | st.builds(make_binomial_sum, operands, st.integers(0, 5))
        | st.builds(make_partial_sum, bodies, operands)
    )


def assert_encloses(expression, variable, interval):
    expression = substitute(expression, {x: variable, n: variable})
    enclosure = intersect(
        *(SegmentAnalysis(variable, interval, 128, logarithmic).get_range(expression) for logarithmic in (True, False))
    )
    with ctx.workprec(160):
        for point in GRID:
            if is_in_interval(interval, point) and (variable is x or point.denominator == 1):
                try:
                    assert is_in_interval(enclosure, oracle.evaluate_term(expression, {variable: point})), (
                        f"{expression} is outside {enclosure} at {point}"
                    )
                except oracle.OracleUndecidedError:
                    continue


def is_in_interval(interval, value):
    value = fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value
    is_below = interval.lo is not None and (value <= interval.lo if interval.lo_open else value < interval.lo)
    return not is_below and not (
        interval.hi is not None and (value >= interval.hi if interval.hi_open else value > interval.hi)
    )


@settings(max_examples=300)
@given(make_term_strategy([x, x, x + 1], extend_with_sums), segments)
def test_range_encloses_every_value_on_real_segment(part, span):
    if not span.is_empty:
        assert_encloses(part, x, span)


@settings(max_examples=200)
@given(make_term_strategy([n, n, 2 * n], extend_with_sums), segments)
def test_range_encloses_every_value_on_integer_segment(part, span):
    if not (span := round_to_integers(span)).is_empty:
        assert_encloses(part, n, span)


@pytest.mark.parametrize(
    ("claim", "start"),
    [
        ("4*((2*n)**3 + 1)*exp(-n/800) <= 1/10", 29300),
        ("4*Sum(binomial(2*n, k), (k, 0, 3))*exp(-n/800) <= 1/10", 27735),
        ("n*log(n) - 5*n >= 100", 230),
        ("2**n >= 8", 3),
        ("Sum(1/k, (k, 1, n)) >= 5", 83),
    ],
)
def test_a_tail_is_proved_from_its_threshold_and_not_from_one_before(claim, start):
    assert SegmentAnalysis(n, Interval(fmpq(start)), 128).derive_relation(parse_core_formula(claim)) is not None
    assert SegmentAnalysis(n, Interval(fmpq(start - 1)), 128).derive_relation(parse_core_formula(claim)) is None


def test_exponential_rates_are_compared_on_linear_scale():
    claim = parse_core_formula("factorial(n) >= 10**n")
    assert SegmentAnalysis(n, Interval(fmpq(25)), 128, logarithmic=False).derive_relation(claim) is not None
    assert SegmentAnalysis(n, Interval(fmpq(24)), 128, logarithmic=False).derive_relation(claim) is None


def test_equality_at_endpoint_is_strict_only_if_endpoint_is_open():
    assert (
        SegmentAnalysis(x, Interval(fmpq(1), None, True), 128).derive_relation(parse_core_formula("log(x) > 0"))
        is not None
    )
    assert SegmentAnalysis(x, Interval(fmpq(1)), 128).derive_relation(parse_core_formula("log(x) > 0")) is None


def test_pole_inside_segment_prevents_proof():
    assert SegmentAnalysis(x, Interval(fmpq(-1), fmpq(1)), 128).derive_relation(parse_core_formula("1/x <= 1")) is None


@pytest.mark.parametrize(("variable", "span"), [(n, Interval(fmpq(1, 2))), (x, Interval(fmpq(1), fmpq(0)))])
def test_empty_segment_and_fractional_integer_endpoint_are_rejected(variable, span):
    with pytest.raises(RuleError):
        SegmentAnalysis(variable, span, 128)


@pytest.mark.parametrize("top", ["x", "m", "3*m + 20"])
def test_binomial_sum_bounds_require_side_condition(top):
    assert_condition_required(instantiate_entry("binomial_partial_sum", x=parse_core_term(top), d=n))


@given(st.integers(0, 700), st.integers(0, 800))
def test_long_binomial_sum_is_enclosed_tightly(top, last):
    exact = sum(comb(top, i) for i in range(last + 1))
    with balls.WorkingPrecision(64):
        assert evaluate_binomial_sum(fmpq(top), last, 10**6) == exact
        enclosure = arb(evaluate_binomial_sum(fmpq(top), last, 0))
        assert enclosure.contains(exact)
        assert not enclosure.contains(exact + exact // 10**12 + 1)
