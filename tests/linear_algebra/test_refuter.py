"""The search for counterexamples, and their description."""

import pickle

import pytest
import sympy

from symvc.automation.refutation.linear_algebra.explanation import explain_countermodel
from symvc.automation.refutation.linear_algebra.refuter import MatrixRefuter
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.printing.text import to_text
from symvc.prover import refute
from tests.linear_algebra.corpus import parse_line, read_lines
from tests.linear_algebra.fuzzer import check_countermodel


@pytest.mark.parametrize("line", read_lines("false_claims.txt"))
def test_false_claim_is_refuted(line):
    refuter = MatrixRefuter(problem := parse_line(line))
    countermodel = refuter.search(0) or refuter.search(1) or refuter.search(2)
    assert check_countermodel(problem, countermodel.model) is None
    witness, lines = explain_countermodel(countermodel)
    assert all(map(to_text, witness.values()))
    assert lines[-1].text().startswith(("The left side is ", "In ", "There, "))


def test_true_claims_are_not_refuted():
    assert [line for line in read_lines("true_claims.txt")[::2] if MatrixRefuter(parse_line(line)).search(0)] == []


@pytest.mark.parametrize(
    ("line", "has_model"),
    [("Trace(A) > 0; pd(A); A <= B; norm(x) == 1", True), ("x == y; pd(A); det(A) <= 0", False)],
)
def test_search_reports_model_of_hypotheses(line, has_model):
    refuter = MatrixRefuter(parse_line(line))
    assert refuter.search(1) is None
    assert refuter.has_model == has_model


def test_counterexample_can_be_repeated_with_sympy():
    verdict = refute(parse_line("Trace(A*B) >= 0; psd(A); symmetric(B)"))
    first, second = verdict.counterexample["A"], verdict.counterexample["B"]
    assert first.shape == (verdict.counterexample["d"],) * 2
    assert sympy.Matrix(first).is_positive_semidefinite
    assert verdict.explain() == f"The left side is {(first * second).trace()}, and the right side is 0."


def test_verdict_can_be_pickled():
    verdict = refute(parse_line("Sup(z, f(z), where=contains(K, z)) <= f(x); contains(K, x)"))
    restored = pickle.loads(pickle.dumps(verdict))
    assert (restored, restored.status) == (verdict, "refuted")
    assert MatrixCountermodel(restored.problem, restored.certificate.model, restored.certificate.find_maximizer)


def test_counterexample_with_defined_sides_is_preferred():
    assert refute(parse_line("Inverse(A*B) == Inverse(A)*Inverse(B)")).explain().startswith("The left side is")
    assert refute(parse_line("Inverse(A)*A == Identity(d)")).explain() == "There, Inverse(A) is undefined."
