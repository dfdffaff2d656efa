"""Test each scalar tactic on claims that need it, and the refuter on claims with hard-to-find counterexamples."""

from random import Random

import pytest

from symvc.printing.text import to_text
from tests.automation import corpus, fuzzer


@pytest.mark.parametrize("claim", corpus.load_claims(), ids=str)
def test_claim_has_expected_verdict(claim):
    verdict = claim.decide(timeout=30)
    assert verdict.status == ("proved" if claim.truth else "refuted")
    assert verdict.explain()
    if not claim.truth and "_i" not in claim.text and "==>" not in claim.text:  # unsupported by the reference
        witness = {name: to_text(value) for name, value in verdict.witness.items()}
        assert fuzzer.find_discrepancy(Random(0), claim, "refuted", witness) is None


@pytest.mark.parametrize(
    ("line", "witness"),
    [
        ("x*y < x**2 + y**2 - x*y", {"x": "1", "y": "1"}),
        ("log(5*x/7) < 5*x/7 - 1 | x > 0", {"x": "7/5"}),
        ("1/(997*x - 1234) != 0", {"x": "1234/997"}),
        ("log(n) <= 20 | n >= 1 | n", {"n": "1000000000"}),
        ("exp(x) > x**E | x > 0", {"x": "E"}),
    ],
)
def test_counterexample_is_shrunk(line, witness):
    assert {name: to_text(value) for name, value in corpus.parse_claim(line).decide().witness.items()} == witness
