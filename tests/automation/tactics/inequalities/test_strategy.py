"""The tactics for inequalities in several variables, run without the refuter and without Z3's direct attempt."""

from pathlib import Path
from random import Random

import pytest

import symvc
from symvc.automation.scalar_decision import ScalarProver
from symvc.automation.tactics.inequalities.strategy import prove_inequality
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Proof
from symvc.syntax.problem import parse_problem
from tests.automation import corpus, fuzzer

CLAIMS = corpus.load_claims(Path(__file__).with_name("claims.txt"))


def is_proved(claim, effort):
    prover = ScalarProver(parse_problem(claim.text, claim.given, claim.integers))
    theorem = run_with_effort_limit(effort, lambda: prove_inequality(prover.context, prover.goal, is_numerical=True))
    return bool(theorem and Proof(prover.problem, theorem))  # Proof checks the hypotheses and the conclusion


@pytest.mark.parametrize("claim", CLAIMS, ids=str)
def test_claim_is_proved_only_if_true(claim):
    assert is_proved(claim, 900_000 if claim.truth else 100_000) == claim.truth


def test_proved_mutants_hold_at_sample_points():
    proved_count = 0
    for seed in range(30):
        rng = Random(seed)
        claim = fuzzer.mutate_claim(rng, rng.choice([claim for claim in CLAIMS if "[" not in claim.text]))
        if is_proved(claim, 40_000):
            proved_count += 1
            assert fuzzer.find_discrepancy(rng, claim, "proved", {}) is None
    assert proved_count >= 3


def test_explanation_names_the_parts_and_the_weights():
    roots = "a/sqrt(a**2 + 8*b*c) + b/sqrt(b**2 + 8*c*a) + c/sqrt(c**2 + 8*a*b)"
    verdict = symvc.prove(f"({roots})*(x + 1/x) >= 2", "0 < a and 0 < b and 0 < c and 0 < x", timeout=30)
    assert verdict.status == "proved"
    assert "It is the product of" in verdict.explain()
    assert "By Hölder's inequality with the weights" in verdict.explain()
