"""A lemma applies under binders and in monotone positions, and only where its premises hold."""

import pytest
from sympy import Abs, Rational, Sum, exp, log, sqrt, symbols

from symvc.automation.lemma_index import MAX_CANDIDATES, LemmaIndex
from symvc.kernel.problem import Lemma
from symvc.printing.text import to_text
from symvc.probability import Distribution, Every, Expect, FunctionClass, Signs, SumOver, Sup
from symvc.prover import decide
from symvc.syntax.problem import parse_problem
from tests.automation.opaque import parse_opaque_problem
from tests.automation.tactics.probability.claims import ProbabilityClaim

# No tactic knows anything about the function f, so each proof needs the lemma.
UPPER_BOUND = Lemma("upper", parse_opaque_problem("f[x] <= x**2", ["x >= 1"]))
NONNEGATIVE = Lemma("nonnegative", parse_opaque_problem("f[x] >= 0"))
EQUATION = Lemma("equation", parse_opaque_problem("f[x] == x**2 + exp(x)"))
# The prover cannot prove the Kearns-Saul inequality.
KEARNS_SAUL = "(1-{p})*exp(-{t}*{p}) + {p}*exp({t}*(1-{p}))", "exp((1-2*{p})*{t}**2/(4*log((1-{p})/{p})))"
MOMENT, MOMENT_BOUND = (side.format(p="q[i]", t="s") for side in KEARNS_SAUL)
MOMENT_LEMMA = Lemma("moment", parse_problem(" <= ".join(KEARNS_SAUL).format(p="p", t="t"), ["0 < p < 1/2"]))


def decide_text(claim, given, *lemmas, timeout=30):
    return decide(parse_opaque_problem(claim, given, "n"), lemmas=lemmas, timeout=timeout)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("Sum(f[i], (i, 1, n)) <= Sum(i**2, (i, 1, n))", []),
        ("Sum(f[i], (i, 1, n)) <= n**3", ["n >= 1"]),
        ("Sum(f[a[i]], (i, 1, n)) <= 5", ["a[i] >= 1", "Sum(a[i]**2, (i, 1, n)) <= 5"]),
        ("Sum(c*f[i], (i, 1, n)) >= Sum(c*i**2, (i, 1, n))", ["c < 0"]),
        ("Sum(exp(-f[i]), (i, 1, n)) >= Sum(exp(-i**2), (i, 1, n))", []),
        ("exp(Sum(Sum(f[i + j], (j, 0, i)), (i, 1, n))) <= exp(Sum(Sum((i + j)**2, (j, 0, i)), (i, 1, n)))", []),
        ("Product(exp(f[i]), (i, 1, n)) <= Product(exp(i**2), (i, 1, n))", []),
        ("Max(Sum(f[i], (i, 1, n)), y) <= Max(Sum(i**2, (i, 1, n)), y)", []),
        ("ForAll(f[i + 1] <= 4*i**2, (i, 1, n))", []),
    ],
)
def test_an_inequality_applies_under_a_binder(claim, given):
    verdict = decide_text(claim, given, UPPER_BOUND)
    assert (verdict.status, verdict.cites) == ("proved", ("upper",))


@pytest.mark.parametrize(
    "claim",
    [
        f"Sum({MOMENT}, (i, 1, n)) <= Sum({MOMENT_BOUND}, (i, 1, n))",
        f"Product({MOMENT}, (i, 1, n)) <= Product({MOMENT_BOUND}, (i, 1, n))",
        f"1 - Sum(log({MOMENT}), (i, 1, n)) >= 1 - Sum(log({MOMENT_BOUND}), (i, 1, n))",
        f"Sum(Indicator({MOMENT} > c), (i, 1, n)) <= Sum(Indicator({MOMENT_BOUND} > c), (i, 1, n))",
        f"Indicator({MOMENT} > c) <= Indicator({MOMENT_BOUND} > c)",
        f"ForAll({MOMENT} <= {MOMENT_BOUND}, (i, 1, n))",
    ],
)
def test_a_lemma_about_numbers_applies_to_the_terms_of_a_sequence(claim):
    verdict = decide_text(claim, ["0 < q[i] < 1/2"], MOMENT_LEMMA)
    assert (verdict.status, verdict.cites) == ("proved", ("moment",))


def test_an_equation_applies_in_a_position_that_is_not_monotone():
    claim = "Sum(Abs(f[i] - y), (i, 1, n)) == Sum(Abs(i**2 + exp(i) - y), (i, 1, n))"
    assert decide_text(claim, [], EQUATION).status == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "Sum(f[i], (i, 0, n)) <= Sum(i**2, (i, 0, n))",  # the premise fails at 0
        "Sum(f[i], (i, 1, n)) >= Sum(i**2, (i, 1, n))",
        "Sum(c*f[i], (i, 1, n)) <= Sum(c*i**2, (i, 1, n))",  # c may be negative
        "Sum(f[i]**2, (i, 1, n)) <= Sum(i**4, (i, 1, n))",  # f may be negative
        "Product(f[i], (i, 1, n)) <= Product(i**2, (i, 1, n))",
        "Sum(g[i], (i, 1, n)) <= Sum(i**2, (i, 1, n))",  # the lemma describes f only
    ],
)
def test_an_inequality_does_not_apply_without_its_conditions(claim):
    assert decide_text(claim, [], UPPER_BOUND, timeout=1).status != "proved"


def test_a_sequence_in_a_lemma_matches_any_expression():
    statement = parse_problem("Sum(a[i]**3, (i, 1, n))**2 <= Sum(a[i]**2, (i, 1, n))**3", integers="n")
    claim = "Sum((b[j] - j)**3, (j, 1, n))**2 <= Sum((b[j] - j)**2, (j, 1, n))**3"
    assert decide_text(claim, [], Lemma("norms", statement)).cites == ("norms",)


def test_an_unknown_verdict_names_the_unproved_premise():
    verdict = decide_text("f[y] <= y**2", ["y >= 0"], UPPER_BOUND, timeout=2)
    assert [(lemma, to_text(premise)) for lemma, premise in verdict.unproved_premises] == [("upper", "1 <= y")]
    assert "upper needs 1 <= y, which was not proved." in verdict.explain()


def test_an_unknown_verdict_says_whether_more_effort_might_help():
    hard_problem = parse_problem(" <= ".join(KEARNS_SAUL).format(p="p", t="t"), ["0 < p < 1/2"])
    assert decide(hard_problem, effort=0.05).effort_limit_reached
    verdict = decide_text("f[1] <= f[2]", [], NONNEGATIVE)
    assert (verdict.status, verdict.effort_limit_reached) == ("unknown", False)


class TestIndex:
    irrelevant = tuple(Lemma(f"l{k}", parse_problem(f"log(x + {k}) <= x + {k - 1}", ["x > 0"])) for k in range(2, 300))

    def test_a_lemma_is_found_among_many(self):
        lemmas = [*self.irrelevant, MOMENT_LEMMA]
        assert decide_text(f"{MOMENT} <= {MOMENT_BOUND}", ["0 < q[i] < 1/2"], *lemmas).cites == ("moment",)

    def test_lemmas_about_other_functions_are_not_retrieved(self):
        goal = parse_problem("exp(y) >= 1 + y/1000").claim
        assert LemmaIndex(self.irrelevant).find_scalar_lemmas(goal) == []

    def test_the_closest_match_is_among_a_bounded_number_of_candidates(self):
        candidates = LemmaIndex(self.irrelevant).find_scalar_lemmas(parse_problem("log(y + 250) <= 2*y").claim)
        assert len(candidates) == MAX_CANDIDATES
        assert "l250" in [lemma.name for lemma in candidates]


m, i, size = symbols("m i N", integer=True)
u, v, lipschitz, rate = symbols("u v L lambda")
D = Distribution("D")
S, z, sigma = D.sample("S", m), D.point("z"), Signs("sigma", m)
phi, psi = D.function("phi", range=(0, 1)), D.function("psi", range=(0, 1))
h, g = FunctionClass("H", D, range=(0, 1)).member("h"), FunctionClass("G", D, range=(0, 1), size=size).member("g")


def make_contraction(function, member, constant):
    left, right = (
        Expect(Sup(member, Sum(sigma[i] * value, (i, 1, m)))) for value in (function(member(S[i])), member(S[i]))
    )
    hypotheses = [constant > 0, Every(u, Every(v, Abs(function(u) - function(v)) <= constant * Abs(u - v)))]
    return left <= constant * right, hypotheses


def make_moment(function):
    return Expect(exp(rate * (Expect(function(z), over=z) - 1 / m * Sum(function(S[i]), (i, 1, m)))), over=S)


def decide_random(claim, lemma, given=(), timeout=30):
    return decide(ProbabilityClaim(claim, given).problem, lemmas=[lemma], timeout=timeout)


class TestProbabilisticLemmas:
    contraction = Lemma("contraction", ProbabilityClaim(*make_contraction(phi, h, lipschitz)).problem)
    bound = exp(rate**2 / (8 * m))
    moment = Lemma("moment", ProbabilityClaim(make_moment(phi) <= bound, [rate > 0]).problem)

    @pytest.mark.parametrize("arguments", [(phi, h, lipschitz), (psi, g, symbols("K"))])
    def test_a_composition_of_functions_is_matched(self, arguments):
        claim, given = make_contraction(*arguments)
        assert decide_random(claim, self.contraction, given).cites == ("contraction",)

    def test_a_missing_premise_is_reported(self):
        claim, given = make_contraction(phi, h, lipschitz)
        verdict = decide_random(claim, self.contraction, given[1:])
        assert verdict.status == "unknown"
        assert [(lemma, to_text(premise)) for lemma, premise in verdict.unproved_premises] == [("contraction", "0 < L")]

    @pytest.mark.parametrize(
        "claim",
        [
            SumOver(g, make_moment(g)) <= SumOver(g, bound),
            SumOver(g, make_moment(g)) <= size * bound,
            Sup(h, make_moment(h)) <= bound,
            log(Sup(h, sqrt(make_moment(h)))) <= log(bound) / 2,
        ],
    )
    def test_a_lemma_applies_under_a_binder(self, claim):
        assert decide_random(claim, self.moment, [rate > 0]).cites == ("moment",)

    def test_a_scalar_lemma_applies_under_an_expectation(self):
        p = Rational(1, 8) + phi(z) / 4
        moment = (1 - p) * exp(-u * p) + p * exp(u * (1 - p))
        bound = exp((1 - 2 * p) * u**2 / (4 * log((1 - p) / p)))
        assert decide_random(Expect(moment) <= Expect(bound), MOMENT_LEMMA).cites == ("moment",)
