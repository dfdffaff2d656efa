from random import Random

import pytest

from tests.automation import fuzzer
from tests.automation.corpus import parse_claim


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_no_verdict_is_contradicted_by_independent_evaluation(first):
    outcomes, failures = fuzzer.run_fuzzer(range(first, first + 100), timeout=0.5)
    assert not failures
    assert outcomes["proved"] > 20
    assert outcomes["refuted"] > 20


@pytest.mark.parametrize(
    ("line", "status", "witness"),
    [
        ("sqrt(x**2) == x", "proved", {}),
        ("x/x == 1", "proved", {}),
        ("exp(x) <= 1 + x + x**2 | x <= 1.8", "proved", {}),
        ("x <= 1 | x <= 1", "refuted", {"x": "2"}),
        ("x <= 1", "refuted", {"x": "1"}),
        ("n <= n**2 | | n", "refuted", {"n": "1/2"}),
        ("x == 0 | x >= 1; x <= 1", "contradictory", {}),
    ],
)
def test_reference_evaluator_detects_wrong_verdict(line, status, witness):
    assert fuzzer.find_discrepancy(Random(0), parse_claim(line), status, witness)
