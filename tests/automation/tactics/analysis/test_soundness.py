"""No verdict on a random integral, derivative or limit contradicts mpmath."""

from fractions import Fraction

import pytest

from tests.automation.tactics.analysis import fuzzer


def test_verdicts_agree_with_mpmath():
    results = [fuzzer.check_seed(seed, effort=0.05) for seed in range(12)]
    assert [claim for claim, _, is_confirmed in results if is_confirmed is False] == []
    assert {status for _, status, is_confirmed in results if is_confirmed} == {"proved", "refuted"}


@pytest.mark.parametrize(("integrand", "expected"), [("1/sqrt(Abs(x))", True), ("1/x**2", False), ("sqrt(x)", False)])
def test_reference_detects_divergent_and_undefined_integrals(integrand, expected):
    function = fuzzer.compile_factors([[integrand]])
    value = fuzzer.estimate_integral(lambda x: function(x, None), fuzzer.mp.mpf(-1), fuzzer.mp.mpf(1), integrand)
    assert fuzzer.evaluate_relation(value, ">=", Fraction(-2)) is expected
