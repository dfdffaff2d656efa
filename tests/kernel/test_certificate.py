"""A proof must match the problem as written, and a counterexample must falsify it."""

import pytest

from symvc.kernel.certificate import Counterexample, Proof, derive_citation
from symvc.kernel.definedness import make_sequent
from symvc.kernel.problem import Lemma
from symvc.kernel.terms import make_number
from symvc.kernel.theorem import RuleError, derive_assumption, derive_conjunction
from symvc.syntax.problem import parse_problem
from tests.kernel.oracle import n, parse_core_formula, parse_core_term, x
from tests.kernel.strategies import StubScope


def test_proof_covers_definedness_and_uses_only_given_hypotheses():
    problem = parse_problem("1/x > 0", ["x > 0"])
    scope = StubScope([parse_core_formula("x > 0")])
    Proof(problem, derive_conjunction(*map(scope.prove_quickly, make_sequent(problem)[1].args)))
    for theorem in (scope.prove_quickly(parse_core_formula("1/x > 0")), derive_assumption(make_sequent(problem)[1])):
        with pytest.raises(RuleError):
            Proof(problem, theorem)


def test_citation_propagates_to_dependent_theorems():
    assert derive_conjunction(
        derive_citation(Lemma("squares", parse_problem("x**2 >= 0"))), derive_assumption(0 < x)
    ).cites == {"squares"}


@pytest.mark.parametrize("claim", ["x > 0", "x/x == 1", "log(x) <= x"])
def test_a_false_or_undefined_claim_has_a_counterexample(claim):
    Counterexample(parse_problem(claim, ["x >= 0"]), {x: make_number(0)})


@pytest.mark.parametrize(
    ("claim", "given", "point"),
    [
        ("x > 0", [], {x: make_number(1)}),
        ("x > 0", [], {}),
        ("x > 0", ["x > -1"], {x: make_number(-1)}),
        ("x > 0", ["1/x < 1"], {x: make_number(0)}),
        ("x > 0", [], {x: parse_core_term("log(0)")}),
        ("x > 0", [], {x: -x}),
        ("x**2 >= 0", [], {x: make_number(1), x**2: make_number(-1)}),
        ("2*n != 1", [], {n: make_number(1, 2)}),
        ("log(6) == log(2) + log(x)", [], {x: make_number(3)}),
    ],
)
def test_invalid_counterexample_is_rejected(claim, given, point):
    with pytest.raises(RuleError):
        Counterexample(parse_problem(claim, given, "n"), point)


def test_counterexample_ignores_theorems_with_hypotheses():
    problem = parse_problem("log(6) == log(2) + log(3)")
    with pytest.raises(RuleError):
        Counterexample(problem, {}, (derive_assumption(parse_core_formula("log(6) != log(2) + log(3)")),))
