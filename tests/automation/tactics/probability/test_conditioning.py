"""Claims with conditioning, and the tail bounds that the search finds with no `using`."""

import re
from pathlib import Path
from random import Random

import pytest

from symvc.errors import SymvcError
from symvc.library.selection import list_standard_lemmas
from symvc.printing.latex import to_latex
from symvc.printing.text import to_text
from symvc.prover import decide
from symvc.syntax.problem import parse_problem
from tests.automation.tactics.probability.conditioning_fuzzer import run_conditioning_fuzzer

DECLARATIONS = {
    **dict.fromkeys("XYZ", "RandomVariable(range=(0, 1))"),
    "U": "RandomVariable(range=(0, 1), independent=True)",
    "W": "RandomVariable(mean=mu)",
    "V": "RandomVariable(mean=mu, variance=v)",
    "M": "RandomSequence(range=(-1, 1))",
    "F": "Filtration()",
    "B": "RandomVariable(range=(0, 1), mean=p).copies(n)",
    "C": "RandomVariable(range=(-b, b), mean=0, variance=v).copies(n)",
}
LINES = Path(__file__).with_name("conditioning_claims.txt").read_text("utf-8").splitlines()[1:]


def make_problem(claim, given=""):
    names = set(re.findall(r"\w+", f"{claim} {given}"))
    declarations = [f"{name} = {value}" for name, value in DECLARATIONS.items() if name in names]
    return parse_problem(claim, given.split("; ") if given else [], sorted(names & {"i", "k", "n"}), declarations)


@pytest.mark.parametrize("line", LINES)
def test_verdict(line):
    expected, *parts = line.split(" | ")
    problem = make_problem(*parts)
    verdict = decide(problem, lemmas=list_standard_lemmas(problem), timeout=120)
    assert verdict.status == expected
    assert verdict.explain()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Expect(Expect(X*U, given=[Y, Z])) == 0", r"\mathbb{E}[\mathbb{E}[X U \mid Y, Z]] = 0"),
        (
            "Var(Expect(X, given=Y), given=F[k - 1]) == 0",
            r"\operatorname{Var}(\mathbb{E}[X \mid Y] \mid F_{k - 1}) = 0",
        ),
        ("Prob(X > 0, given=M.up_to(k)) == 0", r"\mathbb{P}(X > 0 \mid M_1, \dots, M_k) = 0"),
        ("Measurable(M[k], given=F[k])", r"M_k \in \sigma(F_k)"),
    ],
)
def test_a_claim_prints_as_written(text, latex):
    claim = make_problem(text).claim
    assert (to_text(claim), to_latex(claim)) == (text, latex)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("Expect(X, given=t) == 0", "not random"),
        ("Expect(X, given=F) == 0", "write F"),
        ("Expect(X, given=F[t]) == 0", "must be an integer"),
        ("Expect(X, given=t*Y) == 0", "parameters must be integers"),
        ("Expect(X, given=Y + U) == 0", "mix of independent variables"),
        ("Expect(X, given=[Y, Z > 0]) == 0", "cannot be listed"),
        ("Expect(M[X]) == 0", "is random"),
        ("Expect(X, given=Y, over=X) == 0", "cannot be combined"),
        ("Expect(Expect(X, given=[Y, Z]), over=Y) == 0", "cannot select"),
        ("Expect(X, given=Y) == 0 ==> Expect(X) == 0", "make it a hypothesis"),
        ("Martingale(X, F)", "expected a RandomSequence"),
    ],
)
def test_invalid_conditioning_is_an_error(claim, message):
    with pytest.raises(SymvcError, match=message):
        make_problem(claim)


def test_fuzzer_finds_no_wrong_proof():
    counts = run_conditioning_fuzzer(Random(0), 8)
    assert counts["proved"]
    assert counts["refuted"]
