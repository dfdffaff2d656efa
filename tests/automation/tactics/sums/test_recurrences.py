import pytest

from symvc.kernel.problem import Lemma
from symvc.prover import decide
from tests.automation.opaque import parse_opaque_problem


def make_lemma(name, claim, *given):
    return Lemma(name, parse_opaque_problem(claim, given, "n,k"))


BOUNDARY_LEMMA = make_lemma("edge", "f[n, k] <= 1", "n >= 0", "k >= 0", "n*k == 0")
RECURRENCE_LEMMA = make_lemma("split", "f[n, k] <= f[n - 1, k] + f[n - 1, k - 1]", "n >= 1", "k >= 1")


def decide_claim(claim, *lemmas):
    return decide(parse_opaque_problem(claim, ["a >= 0", "b >= 0"], "a,b"), lemmas=lemmas, timeout=30, effort=0.5)


def test_the_hypothesis_is_used_at_other_values_of_the_second_argument():
    verdict = decide_claim("f[a, b] <= 2**a", BOUNDARY_LEMMA, RECURRENCE_LEMMA)
    assert (verdict.status, verdict.cites) == ("proved", ("edge", "split"))
    assert "Induct on a, starting from 0, for all b." in verdict.explain()


@pytest.mark.parametrize(
    ("claim", "lemmas"),
    [
        ("f[a, b] <= 2**a", [RECURRENCE_LEMMA]),
        ("f[a, b] < 2**a", [BOUNDARY_LEMMA, RECURRENCE_LEMMA]),
        ("f[a, b] <= a + 1", [BOUNDARY_LEMMA, RECURRENCE_LEMMA]),
    ],
)
def test_a_failing_base_or_step_proves_nothing(claim, lemmas):
    assert decide_claim(claim, *lemmas).status != "proved"
