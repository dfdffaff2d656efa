"""One entry of the operator table makes a function work from input to verdict."""

import pytest
import sympy

from symvc import parse_latex, prove
from symvc.numeric import cross_check_numerically
from symvc.printing.latex import to_latex
from symvc.printing.sympy import to_sympy
from symvc.printing.text import to_text
from symvc.probability import Expect, RandomVariable


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("erf(x) <= 2*x/sqrt(pi)", ["x >= 0"]),
        ("-1 < erf(x) < 1", []),
        ("erf(x) < erf(y)", ["x < y"]),
        ("erf(0) == 0", []),
        ("erf(1 - y) + erf(y - 1) == 0", []),
        ("erf(-1) == -erf(1)", []),
        ("erf(x) <= erf(2*x)", ["x >= 0"]),
        ("0.8427 < erf(1) < 0.8428", []),
        ("1 - erf(x) <= exp(-x**2)", ["0 <= x <= 2"]),
    ],
)
def test_true_claim_is_proved_and_checked_numerically(claim, given):
    verdict, numeric_check = cross_check_numerically(prove(claim, given))
    assert verdict.status == "proved"
    assert numeric_check.points > 0


@pytest.mark.parametrize(
    "claim", ["erf(x) <= 2*x/sqrt(pi)", "erf(x) < 0.999999", "erf(x + y) == erf(x) + erf(y)", "erf(1) < 0.8427"]
)
def test_false_claim_is_refuted(claim):
    assert prove(claim).status == "refuted"


def test_erf_is_read_and_printed_in_each_notation():
    x = sympy.Symbol("x")
    term = prove(sympy.erf(x) < 2).problem.claim.args[0]
    assert to_text(term) == "erf(x)"
    assert to_latex(term) == r"\operatorname{erf}(x)"
    assert to_sympy(term) == parse_latex(to_latex(term)) == sympy.erf(x)


def test_steps_with_erf_in_notes_are_decided(save, cli):
    text = r"Let $x \ge 0$. Then \[ \operatorname{erf}(x) \le \frac{2x}{\sqrt{\pi}}. \]"
    assert "1 proved" in cli("check", save("notes.tex", text)).out


def test_expectation_of_erf_exists():
    assert prove(Expect(sympy.erf(RandomVariable("X"))) <= 1).status == "proved"
