"""Text claims about entropies, divergences and orders of growth."""

import pickle
from pathlib import Path

import pytest

import symvc
from symvc.library import list_standard_lemmas
from symvc.printing.latex import to_latex
from symvc.printing.text import to_text
from symvc.prover import decide
from symvc.syntax.problem import parse_problem

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()
CASES = [[field.strip() for field in line.split("|")] for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("expected", "claim", "given", "integers"), CASES)
def test_claim_has_its_status(expected, claim, given, integers):
    problem = parse_problem(claim, given.split(";") if given else (), integers)
    assert decide(problem, lemmas=list_standard_lemmas(problem), effort=2, timeout=120).status == expected


def test_order_verdict_has_its_regime_and_a_checked_constant():
    verdict = pickle.loads(pickle.dumps(symvc.prove("3*n + d == O(n, (n, oo))", given="d >= 1")))
    assert (verdict.status, verdict.regime) == ("proved", "as n -> oo, for fixed d")
    assert all(support.certificate and "order" not in support.problem.claim.ops for support in verdict.supports)
    assert verdict.supports


@pytest.mark.parametrize(
    ("claim", "latex"),
    [("n == Theta(n, (n, oo))", r"n = \Theta(n)"), ("ForSomeConstant(x <= C, C)", r"\text{ for some universal } C")],
)
def test_order_is_printed(claim, latex):
    term = parse_problem(claim).claim
    assert to_text(term) == claim
    assert latex in to_latex(term)


def test_names_of_functions_stay_variables():
    assert symvc.prove("O + KL + o == o + KL + O").status == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("x == O(x, (x, 1))", (), "a variable and 0 or oo"),
        ("n == exp(O(n))", (), "can only be added"),
        ("n >= O(1)", (), "leaves open"),
        ("n > 0", "n == O(1)", "cannot be a hypothesis"),
        ("KL(p[i], q[i]) >= 0", (), "needs the range"),
        ("KL(p[i], (i, 1, n)) >= 0", (), r"as in KL\(p\[i\], q\[i\], \(i, 1, n\)\)"),
    ],
)
def test_bad_input_is_reported(claim, given, message):
    with pytest.raises(symvc.SymvcError, match=message):
        symvc.prove(claim, given)
