"""Test the tactics for sums on claims that require them, and on false variants of those claims."""

from pathlib import Path

import pytest

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.scalar_decision import ScalarProver
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.oracles.z3_process import stop_all_solvers
from symvc.syntax.problem import parse_problem
from tests.automation import corpus

CLAIMS = corpus.load_claims(Path(__file__).with_name("claims.txt"))
NEGATED_RELATIONS = {" == ": " == 1/1000 + ", " <= ": " > ", " >= ": " < ", " < ": " >= ", " > ": " <= "}
FALSE_VARIANTS = [
    "Sum(x**k, (k, 0, n)) == (x**(n + 1) - 1)/(x - 1) | n >= 0 | n",
    "Sum((-1)**k*binomial(n, k), (k, 0, n)) == 0 | n >= 0 | n",
    "Sum(1/((k - 50)*(k - 49)), (k, 1, n)) == n/(49*(49 - n)) | n >= 60 | n",
    "Sum(k, (k, m, n)) == (n*(n + 1) - m*(m - 1))/2 | | m,n",
    "Sum(x**k, (k, 0, oo)) == 1/(1 - x) | -1 <= x < 1",
    "Sum(1/k - 1/k, (k, 0, oo)) == 0",
    "Sum(1/k, (k, 1, oo)) >= 0",
    "Sum(1/k**2, (k, 1, oo)) <= 1.64",
    "Sum(1/k, (k, 1, n)) <= log(n) + 0.99 | n >= 1 | n",
    "binomial(n, k) == binomial(n, n - k) | k >= 0 | n,k",
    "factorial(n) > 3**n | n >= 6 | n",
    "Sum(binomial(m, i), (i, 0, d)) <= (E*m/d)**d | d >= 1; m >= 1 | m,d",
    "Sum(a[i], (i, 1, n))*Sum(1/a[i], (i, 1, n)) >= n**2 | n >= 1; a[i] != 0 | n",
    "Product(1 - a[i], (i, 1, n)) >= 1 - Sum(a[i], (i, 1, n)) | n >= 1; a[i] >= 0 | n",
]


@pytest.mark.parametrize("claim", CLAIMS, ids=str)
def test_a_true_claim_is_proved(claim):
    verdict = claim.decide(timeout=60)
    assert verdict.status == "proved"
    assert "#" not in verdict.explain()


@pytest.mark.parametrize(
    "claim", [claim for claim in CLAIMS if "[" not in claim.text or "oo" not in str(claim)], ids=str
)
def test_a_negated_claim_is_refuted(claim):
    sign = next(sign for sign in NEGATED_RELATIONS if sign in claim.text)
    assert claim._replace(text=claim.text.replace(sign, NEGATED_RELATIONS[sign])).decide(timeout=60).status == "refuted"


@pytest.mark.parametrize("line", FALSE_VARIANTS)
def test_a_false_variant_is_refuted(line):
    assert corpus.parse_claim(line).decide(timeout=60).status == "refuted"


@pytest.mark.parametrize("line", FALSE_VARIANTS)
def test_a_false_variant_is_not_proved_with_sampling_disabled(line, monkeypatch):
    monkeypatch.setattr(BatchEvaluator, BatchEvaluator.is_refuted.__name__, lambda *_: False)
    claim = corpus.parse_claim(line)
    decision = ScalarProver(parse_problem(claim.text, claim.given, claim.integers))
    assert run_with_effort_limit(60_000, lambda: decision.context.prove(decision.goal)) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Sum(1/t, (t, 1, n)) <= 1 + log(n) | n >= 1 | n", "with an integral"),
        ("Sum(binomial(n, k)*x**k, (k, 0, n)) == (1 + x)**n | n >= 0 | n", "By the binomial theorem"),
        ("factorial(n) >= 2**(n - 1) | n >= 1 | n", "Induct on n, starting from 1."),
        ("Sum(a[i], (i, 1, n))**2 <= n*Sum(a[i]**2, (i, 1, n)) | n >= 1 | n", "By Cauchy-Schwarz"),
    ],
)
def test_the_explanation_names_the_method(line, expected):
    assert expected in corpus.parse_claim(line).decide().explain()


def test_cases_by_residue_succeed_with_a_new_solver_process():
    stop_all_solvers()
    claim = corpus.parse_claim("Sum(binomial(n, k), (k, 0, floor(n/2))) >= 2**(n - 1) | n >= 1 | n")
    assert "Case n == 2*q" in claim.decide(timeout=60).explain()
