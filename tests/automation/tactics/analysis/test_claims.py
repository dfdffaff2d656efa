"""Each claim about calculus or special functions gets its expected verdict."""

from pathlib import Path

import pytest

from symvc.prover import decide
from symvc.syntax.problem import parse_problem
from tests.automation import corpus


@pytest.mark.parametrize("claim", corpus.load_claims(Path(__file__).with_name("claims.txt")), ids=str)
def test_claim_has_expected_verdict(claim):
    verdict = decide(parse_problem(claim.text, claim.given, claim.integers), timeout=600, effort=10)
    assert verdict.status == ("proved" if claim.truth else "refuted")
    assert verdict.explain()
