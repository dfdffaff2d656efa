"""The prover finds a proof of each claim in claims.txt, and explains what it used."""

import pytest

import symvc
from symvc.automation.linear_algebra_decision import LinearAlgebraProver
from symvc.errors import ContradictoryHypotheses
from tests.automation.tactics.linear_algebra.claims import read_claims

PROOF_EFFORT = 2_000_000


@pytest.mark.parametrize("claim", read_claims(), ids=lambda claim: claim.line)
def test_claim_is_proved(claim):
    assert LinearAlgebraProver(claim.parse()).search_proof(PROOF_EFFORT) is not None


def test_explanation_names_the_inequality():
    verdict = symvc.prove("inner(x, y) <= B*R", given=["norm(x) <= B", "norm(y) <= R"], let="x, y = Vector(d)")
    assert "By the Cauchy-Schwarz inequality: inner(x, y) <= norm(x)*norm(y)." in verdict.explain()


@pytest.mark.parametrize("given", [["norm(x) < 0"], ["norm(x) <= 1", "norm(y) <= 1", "inner(x, y) > 1"]])
def test_contradictory_hypotheses_are_an_error(given):
    with pytest.raises(ContradictoryHypotheses):
        symvc.prove("norm(x + y) <= 2", given=given, let="x, y = Vector(d)", timeout=60)
