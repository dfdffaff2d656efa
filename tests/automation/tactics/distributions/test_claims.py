"""Claims about named distributions and tails, as text and as SymPy objects."""

import pickle
from pathlib import Path

import pytest
from sympy import Eq, Symbol, stats

import symvc
from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.probability.distribution_models import DistributionCounterexample
from symvc.printing.latex import to_latex
from symvc.probability import Expect, Exponential
from symvc.prover import decide
from symvc.syntax.problem import parse_problem

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()
s = Symbol("s", positive=True)


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_claim_has_expected_status(line):
    expected, declarations, claim, *given = line.split(" | ")
    hypotheses = [hypothesis for items in given for hypothesis in items.split("; ")]
    verdict = decide(parse_problem(claim, hypotheses, "n, k, j", declarations.split("; ")), timeout=120)
    assert verdict.status == expected


def test_a_counterexample_names_its_distribution_and_can_be_pickled():
    verdict = symvc.prove("Prob(X == 0) > 0", let="X = Normal(0, 1)", timeout=120)
    assert isinstance(verdict.certificate, DistributionCounterexample)
    assert pickle.loads(pickle.dumps(verdict)).explain().startswith("Let X ~ Normal(0, 1).")


def test_a_hypothesis_that_contradicts_the_distribution_is_an_error():
    with pytest.raises(ContradictoryHypotheses):
        symvc.prove("Expect(X**2) == 5", given="Expect(X) == 0", let="X = Poisson(1)", timeout=120)


def test_sympy_stats_variables_are_independent():
    X, Y = stats.Normal("X", 0, s), stats.Exponential("Y", 2)
    assert symvc.prove(Eq(stats.Expectation(X**2 * Y), s**2 / 2), timeout=120).status == "proved"
    assert symvc.prove(Eq(Expect(X**2), s), timeout=120).status == "refuted"
    assert symvc.prove(Eq(Expect(Exponential("W", s)), 1 / s), timeout=120).status == "proved"


def test_latex_gives_the_variance_of_a_gaussian():
    problem = parse_problem("Expect(X) == 0", let="X = Normal(0, s)")
    assert r"X \sim \mathcal{N}(0, s^2)" in map(to_latex, problem.given)


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        (["X = Normal(0, -1)"], "must satisfy 0 < -1"),
        (["X = Binomial(1/2, 1/2)"], "must satisfy"),
        (["X = Bernoulli(2)"], "must satisfy 2 <= 1"),
        (["Y = RandomVariable()", "X = Poisson(Y)"], "is random"),
        (["X = Normal(0)"], "missing a required argument"),
    ],
)
def test_invalid_parameters_are_an_error(declarations, message):
    with pytest.raises(SymvcError, match=message):
        parse_problem("Expect(X) == 0", let=declarations)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (stats.Cauchy("X", 0, 1), "is not one of"),
        (stats.Bernoulli("X", s / (1 + s), 1, -1), "default values"),
        (stats.Normal("X", 0, 1) + stats.Normal("X", 1, 1), "both named"),
    ],
)
def test_unsupported_sympy_variables_are_an_error(expression, message):
    with pytest.raises(SymvcError, match=message):
        parse_problem(Eq(stats.Expectation(expression), 0, evaluate=False))
