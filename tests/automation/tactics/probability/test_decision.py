import pickle
from random import Random

import pytest
from sympy import Abs, Eq, Rational, exp

import symvc
from symvc import theory
from symvc.kernel.problem import Lemma, Problem
from symvc.library import list_standard_lemmas
from symvc.probability import Every, Expect, Prob, RandomVariable, SumOver, Sup, fixed
from symvc.prover import decide, refute
from tests.automation.tactics.probability import fuzzer
from tests.automation.tactics.probability.claims import (
    FALSE,
    TRUE,
    TRUE_ONLY_IF_FINITE,
    A,
    B,
    H,
    ProbabilityClaim,
    S,
    T,
    X,
    g,
    h,
    i,
    m,
    make_generalization_gap,
    make_mean,
    make_tail_bound,
    t,
    z,
)


def decide_claim(claim):
    return decide(claim.problem, lemmas=claim.lemmas, timeout=60)


@pytest.mark.parametrize("name", TRUE)
def test_a_true_step_is_proved(name):
    assert decide_claim(TRUE[name]).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_step_is_refuted(name):
    assert decide_claim(FALSE[name]).status == "refuted"


@pytest.mark.parametrize("name", TRUE_ONLY_IF_FINITE)
def test_claim_true_only_in_finite_models_is_not_proved(name):
    assert decide_claim(TRUE_ONLY_IF_FINITE[name]).status == "unknown"


def test_random_claims_that_are_proved_hold_in_random_models():
    counts = fuzzer.run_fuzzer(Random(0), 40)
    assert counts["proved"] >= 10 and counts["refuted"] >= 3


def test_verdict_cites_only_used_lemmas():
    claim = ProbabilityClaim(
        make_tail_bound(Sup(g, make_generalization_gap(g)), -2 * m * t**2), using=(theory.massart, theory.mcdiarmid)
    )
    verdict = pickle.loads(pickle.dumps(decide_claim(claim)))
    assert verdict.cites == ("mcdiarmid",)
    assert "By mcdiarmid" in verdict.explain()


def test_cited_theorem_is_not_used_unless_passed():
    claim = ProbabilityClaim(make_tail_bound(Sup(g, make_generalization_gap(g)), -2 * m * t**2))
    assert decide_claim(claim).status == "unknown"


def test_standard_lemmas_prove_step_without_hints():
    problem = ProbabilityClaim(Prob(Abs(make_generalization_gap(g)) >= t) <= 2 * exp(-2 * m * t**2)).problem
    assert decide(problem, lemmas=list_standard_lemmas(problem)).cites == ("hoeffding_two_sided",)


def test_user_lemma_premises_are_proved():
    Y = RandomVariable("Y", range=(0, 1))
    user_lemma = Lemma("own", ProbabilityClaim(Expect(Y**3) <= Expect(Y) ** 2 + Rational(1, 4)).problem)
    for upper_bound, cites in ((1, ("own",)), (2, ())):
        W = RandomVariable("W", range=(0, upper_bound))
        claim = ProbabilityClaim(Expect(W**3) <= Expect(W) ** 2 + Rational(1, 4))
        verdict = decide(claim.problem, lemmas=[user_lemma])
        assert (verdict.status, verdict.cites) == ("proved" if cites else "refuted", cites)


def test_a_model_is_printed_in_full():
    verdict = symvc.prove(Expect(Sup(g, g(z))) <= Sup(g, Expect(g(z))))
    lines = verdict.explain().splitlines()
    assert lines[0].startswith("The class G has the members g_1")
    assert lines[1].startswith("The distribution D puts")
    assert lines[2].startswith("g_1 is ") and " at p_1" in lines[2]
    assert lines[-1].startswith("Then the left side is ")


def test_an_undefined_claim_is_refuted():
    assert symvc.prove(Prob(B, given=A) <= 1).explain().endswith("Then the claim is not defined.")


def test_a_sum_over_a_set_that_depends_on_the_sample_is_rejected():
    deviates = Abs(make_mean(h(S[i]) - h(T[i]))) > t
    with pytest.raises(symvc.SymvcError, match="'S' is random, but stands outside"):
        symvc.prove(Prob(Sup(h, Abs(make_mean(h(S[i]) - h(T[i])))) > t) <= SumOver(h, Prob(deviates), on=(S, T)))


def test_a_random_variable_outside_its_mean_is_rejected_unless_it_is_fixed():
    with pytest.raises(symvc.SymvcError, match="'X' is random, but stands outside"):
        symvc.prove(X <= 1)
    assert symvc.prove(X <= 1, given=[fixed(X)]).status == "proved"
    assert symvc.prove(X <= Expect(X), given=[fixed(X)]).status == "refuted"


@pytest.mark.parametrize(
    "arguments",
    [{"range": (0, 1), "mean": 2}, {"range": (1, 0)}, {"range": (0, t), "mean": t + 1}, {"range": (t + 1, t)}],
    ids=["mean", "range", "symbolic mean", "symbolic range"],
)
def test_contradictory_declarations_raise(arguments):
    with pytest.raises(symvc.ContradictoryHypotheses):
        variable = RandomVariable("X", **arguments)
        symvc.prove(Eq(Expect(variable + 1), Expect(variable) + 1))


@pytest.mark.parametrize(
    ("declaration", "given"),
    [
        ("X = RandomVariable(range=(0, 1), variance=1/2)", []),
        ("X = RandomVariable(range=(0, 1))", ["Var(X) == 1/2"]),
        ("X = RandomVariable(range=(0, 1))", ["Var(X) == 1"]),
        ("X = RandomVariable(range=(0, 1), variance=v)", ["v >= 1"]),
        ("X = RandomVariable(range=(a, a + 1), variance=1)", []),
        ("X = RandomVariable(variance=v)", ["v < 0"]),
        ("X = RandomVariable(range=(0, 1))", ["Expect(X**2) >= Expect(X) + 1/10"]),
        ("X = RandomVariable(range=(0, 1))", ["Prob(X >= 1/2) >= 1/2", "Expect(X) <= 1/10"]),
    ],
)
def test_impossible_moments_raise(declaration, given):
    with pytest.raises(symvc.ContradictoryHypotheses):
        symvc.prove("Var(X) <= 1", given, let=declaration)


def test_contradictory_hypotheses_raise_even_if_the_claim_is_not_proved():
    with pytest.raises(symvc.ContradictoryHypotheses):
        symvc.prove("Expect(X) >= 7", "Var(X) == 1", let="X = RandomVariable(range=(0, 1))")


def test_a_strict_bound_follows_from_a_smaller_weak_one():
    declaration = "X = RandomVariable(range=(0, 1))"
    assert symvc.prove("Var(X) < 1/3", let=declaration).status == "proved"
    assert symvc.prove("Var(X) < 1/4", let=declaration).status == "refuted"


def test_the_refuter_alone_never_proves():
    assert refute(ProbabilityClaim(H.growth(m) <= 2**m, (m >= 0,)).problem).status == "unknown"
    assert refute(ProbabilityClaim(Every(g, Expect(g(z)) < 1)).problem).status == "refuted"


def test_timeout_returns_unknown():
    problem = TRUE["Hoeffding's lemma, m times"].problem
    assert decide(Problem(problem.claim, problem.given), timeout=1e-4).status == "unknown"


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("exists(Expect(X))", [], "unknown"),
        ("exists(Expect(X))", ["exists(Expect(Abs(X)))"], "proved"),
        ("Expect(X + 1) == Expect(X) + 1", ["exists(Expect(X))"], "proved"),
        ("exists(Expect(1/X))", [], "refuted"),
        ("exists(Sup(t, 1 - t, where=t > 0))", [], "proved"),
    ],
)
def test_existence_can_be_stated(claim, given, expected):
    assert symvc.prove(claim, given, let="X = RandomVariable()", timeout=60).status == expected


def test_existence_needs_an_expectation_or_a_supremum():
    with pytest.raises(symvc.ParseError, match="exists takes Expect"):
        symvc.prove("exists(x + 1)")
