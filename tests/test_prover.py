import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

import symvc
from symvc.kernel.problem import Lemma
from symvc.printing.text import to_text
from symvc.prover import decide, refute
from symvc.syntax.problem import parse_problem
from tests.automation.corpus import parse_claim
from tests.automation.opaque import parse_opaque_problem

# A true claim that the prover cannot prove.
HARD_CLAIM = parse_claim("(1-p)*exp(-t*p) + p*exp(t*(1-p)) <= exp((1-2*p)*t**2/(4*log((1-p)/p))) | 0 < p < 1/2")


def make_problem(line):
    claim = parse_claim(line)
    return parse_problem(claim.text, claim.given, claim.integers)


def test_a_verdict_has_no_truth_value():
    with pytest.raises(TypeError, match="three values"):
        bool(symvc.prove("1 < 2"))


def test_a_counterexample_gives_every_variable_an_exact_value():
    verdict = symvc.prove("x < 1/2", given=["0 < x <= 1/2", "y == sqrt(2)"])
    assert verdict.counterexample == {"x": sympy.Rational(1, 2), "y": sympy.sqrt(2)}


def test_a_false_claim_without_variables_has_an_empty_counterexample():
    verdict = symvc.prove("pi == 3.14159265358979323846")
    assert (verdict.status, verdict.counterexample) == ("refuted", {})
    assert "3.141592653589793238462" in verdict.explain()


def test_a_refutation_names_the_part_that_is_undefined():
    assert symvc.prove("x*log(x) <= x**2", given="x >= 0").explain() == "There, log(x) is undefined."


@pytest.mark.parametrize(
    "line",
    [
        "x == 42 | x > 1; x < 0",
        "x == 42 | x < y; y < z; z < x",
        "n == 42 | 0 < n < 1 | n",
        "x == 42 | exp(x) < x",
        "x == 42 | log(x) > 0; x**2 <= 1",
        "x == 42 | 1/0 > x",
    ],
)
def test_contradictory_hypotheses_are_an_error(line):
    with pytest.raises(symvc.ContradictoryHypotheses):
        parse_claim(line).decide()


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf"), "5", None])
def test_invalid_timeout_is_rejected(timeout):
    with pytest.raises(symvc.SymvcError, match="timeout"):
        symvc.prove("1 < 2", timeout=timeout)


def test_unknown_verdict_describes_attempts():
    verdict = HARD_CLAIM.decide(timeout=3)
    assert verdict.status == "unknown"
    assert "It held at all" in verdict.explain()


def test_timeout_gives_unknown_verdict():
    assert HARD_CLAIM.decide(timeout=1e-6).status == "unknown"


def test_the_refuter_alone_never_proves():
    assert refute(make_problem("x <= x + 1")).status == "unknown"
    assert refute(make_problem("x <= x**2")).status == "refuted"


def test_explanation_lists_proof_steps():
    verdict = symvc.prove("exp(-x) <= 1 - x + x**2/2", given="x >= 0")
    assert "At x == 0 the two sides are equal." in verdict.explain()
    assert "derivative" in verdict.explain()
    assert "$x = 0$" in verdict.explain(latex=True)


def test_verdict_is_picklable():
    verdict = symvc.prove("x <= x**2", given="x > 0")
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_prove_is_thread_safe():
    def get_status(n):
        return symvc.prove(f"x**2 - 2*x*y + {n}*y**2/10 >= 0").status

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(get_status, range(5, 15))) == ["refuted"] * 5 + ["proved"] * 5


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_prove_works_after_fork():
    claim = "x**2 + y**2 >= x*y"
    assert symvc.prove(claim).status == "proved"
    if (child := os.fork()) == 0:
        os._exit(symvc.prove(claim).status != "proved")
    assert os.waitpid(child, 0)[1] == 0
    assert symvc.prove(claim).status == "proved"


class TestLemmas:
    hard_lemma = Lemma("kearns_saul", make_problem(str(HARD_CLAIM)))

    def test_lemma_is_instantiated_and_cited(self):
        goal = make_problem("(1-q)*exp(-s*q) + q*exp(s*(1-q)) <= exp((1-2*q)*s**2/(4*log((1-q)/q))) + q | 0 < q < 1/4")
        verdict = decide(goal, lemmas=[self.hard_lemma])
        assert (verdict.status, verdict.cites) == ("proved", ("kearns_saul",))

    def test_lemma_hypotheses_must_hold(self):
        false_beyond_one = Lemma("small", parse_opaque_problem("f[1]*x <= 1", "0 < x < 1"))
        assert decide(parse_opaque_problem("f[1]*y <= 1", "0 < y < 1/2"), lemmas=[false_beyond_one]).status == "proved"
        assert (
            decide(parse_opaque_problem("f[1]*y <= 1", "0 < y < 2"), lemmas=[false_beyond_one], timeout=1).status
            == "unknown"
        )

    def test_a_lemma_about_integers_is_not_used_for_reals(self):
        integer_lemma = Lemma("whole", make_problem("n <= n**2 | | n"))
        assert decide(make_problem("x <= x**2"), lemmas=[integer_lemma]).status == "refuted"

    def test_unused_lemma_is_not_cited(self):
        assert decide(make_problem("x < x + 1"), lemmas=[self.hard_lemma]).cites == ()


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("sqrt(2*d*log(E*m/d)/m) >= 0 | d >= 1; m >= 1 | m,d", "It holds if m >= d."),
        ("4*((2*n)**3 + 1)*exp(-n*0.1**2/8) <= 0.1 | n >= 1 | n", "It holds for n >= 29300."),
        ("exp(x) > 1 + x", "It holds in the weaker form exp(x) >= 1 + x."),
        ("x*(1 - x) <= 1/8", "It holds with another constant: x*(1 - x) <= 1/4."),
        ("x**2 <= 8/n <==> n <= 4/x**2 | n > 0; x > 0", "It holds with another constant: n <= 8/x**2."),
        ("log(x) >= x | x > 0", "It holds the other way round: log(x) <= x."),
    ],
)
def test_a_refuted_claim_gets_a_proved_repair(line, hint):
    verdict = parse_claim(line).decide()
    assert hint in [sentence.text() for sentence in verdict.hints]
    assert all(decide(repair.problem).status == "proved" for repair in verdict.repairs)


def test_no_hint_has_unsatisfiable_hypothesis():
    assert not [hint for hint in symvc.prove("exp(x) <= 0").hints if "if" in hint.text()]


def test_a_step_expands_into_proved_links():
    verdict = symvc.prove(
        "h*(1 - eps)**m <= delta", ["h >= 1", "0 < eps < 1", "0 < delta < 1", "m >= log(h/delta)/eps"]
    )
    assert to_text(verdict.chain[0]) == "h*(1 - eps)**m <= h*exp(-eps)**m"
    assert to_text(verdict.chain[-1].args[1]) == "delta"
    assert all(a.args[1] is b.args[0] for a, b in zip(verdict.chain, verdict.chain[1:], strict=False))
