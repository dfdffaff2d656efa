import math

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symvc.errors import InternalError, SymvcError
from symvc.kernel.terms import make_number, make_variable
from symvc.numeric import cross_check_numerically
from symvc.numeric.arithmetic import InconclusiveEvaluationError
from symvc.numeric.evaluate import NumericEvaluator
from symvc.syntax.problem import parse_problem
from symvc.syntax.text import parse_formula
from symvc.verdict import Status, Verdict


def is_true(text, digits=50, **values):
    point = {
        make_variable(name): make_number(*value) if isinstance(value, tuple) else make_number(value)
        for name, value in values.items()
    }
    return NumericEvaluator(point, digits, 5000, math.inf, iter(())).is_true(parse_formula(text))


def run_cross_check(claim, given=(), integers=(), status=Status.PROVED, cites=(), digits=50):
    return cross_check_numerically(Verdict(parse_problem(claim, given, integers), status, cites=cites), digits)[1]


@pytest.mark.parametrize(
    "claim",
    [
        "0**0 == 1",
        "(-2)**3 == -8",
        "0.1 + 0.2 == 0.3",
        "floor(log(8, 2)) == 3",
        "ceiling(-1/2) == 0",
        "binomial(-1, 3) == -1",
        "binomial(1/2, 2) == -1/8",
        "binomial(3, 5) + binomial(3, -1) == 0",
        "Sum(k, (k, 5, 2)) + Product(k, (k, 5, 2)) == 1",
        "Sum(1/factorial(k), (k, 0, oo)) == E",
        "sinh(log(6) - log(2) - log(3)) == 0",
        "log(1 + 10**-100) > 0",
        "LambertW(-2*exp(-2), -1) == -2",
        "ForAll(k**2 >= k, (k, -3, 3))",
        "log(-1) > 0 or 1 > 0",
        "log(-1) > 0 ==> 1 < 0",
        "not (log(-1) > 0 and 1 < 0)",
    ],
)
def test_evaluation_conventions(claim):
    assert is_true(claim)


@pytest.mark.parametrize(
    "claim",
    ["0/0 == 1", "sqrt(-1)**2 == -1", "(-8)**(1/3) == -2", "0*log(0) == 0", "factorial(1/2) > 0",
     "Sum(k, (k, 1, 5/2)) > 0", "Indicator(1 > 0 or log(0) > 0) == 1", "LambertW(-1) < 0"],
)  # fmt: skip
def test_an_undefined_claim_is_neither_true_nor_false(claim):
    assert not is_true(claim) and not is_true(f"not ({claim})")


@pytest.mark.parametrize("claim", ["9**9**9**9 > 0", "Sum(1/k, (k, 1, oo)) > 0", "Sum(k, (k, 1, 10**9)) > 0"])
def test_evaluation_over_budget_is_inconclusive(claim):
    with pytest.raises(InconclusiveEvaluationError):
        is_true(claim)


def test_digits_set_the_equality_tolerance():
    claim = "exp(x) == exp(x) * (1 + 10**-5000)"
    assert is_true(claim, 4000, x=1) and not is_true(claim, 10_000, x=1)
    assert mpmath.mp.dps == 15


@given(st.integers(1, 10**6), st.integers(1, 10**6))
def test_identities_hold_and_perturbed_identities_do_not(p, q):
    assert is_true("log(x**3*sqrt(x)) == 7/2*log(x)", x=(p, q))
    assert not is_true("log(x**3*sqrt(x)) == 7/2*log(x) + 10**-40", x=(p, q))


def test_boundaries_are_among_the_points():
    check = run_cross_check("d/m <= 1", "1 <= d <= m", "m d")
    assert check.points > 5 and check.margin == "0" and check.at["d"] == check.at["m"]


def test_a_margin_of_thousands_of_digits():
    assert run_cross_check("exp(10000) > 0", digits=10_000).margin == "8.81e+4342"


def test_a_series_is_summed_where_it_converges_quickly():
    assert run_cross_check("Sum(x**k, (k, 0, oo)) == 1/(1 - x)", "Abs(x) < 1").points > 1


def test_sequences_are_given_values():
    assert run_cross_check("Sum(a[i], (i, 1, n)) >= a[1]", ["n >= 2", "a[i] > 0"], "n").points > 2
    with pytest.raises(InternalError, match=r"a\[1\] = "):
        run_cross_check("Sum(a[i], (i, 1, n)) >= a[1]", "n >= 2", "n")


def test_the_margin_of_a_closed_claim():
    check = run_cross_check("pi < 22/7", digits=10_000)
    assert str(check) == "holds at 1 point, to 10,000 digits; tightest margin 0.00126"


def test_a_contradicted_proof_raises_an_internal_error():
    with pytest.raises(InternalError, match="yet it was proved"):
        run_cross_check("exp(x) <= 1 + x")


def test_a_contradicted_proof_with_citations_reports_the_cited_theorems():
    with pytest.raises(SymvcError, match="check the theorems that are cited"):
        run_cross_check("exp(x) <= 1 + x", cites=("misquoted",))


def test_a_rounding_error_is_not_a_counterexample():
    assert run_cross_check("exp(2**-400) > 1 + 2**-400").points == 0


@pytest.mark.parametrize(("digits", "status"), [(50, "unknown"), (10_000, "refuted")])
def test_a_confirmed_failure_refutes_an_unknown_claim(digits, status):
    unknown = Verdict(parse_problem("exp(2) == exp(2) + 10**-5000"), Status.UNKNOWN)
    assert cross_check_numerically(unknown, digits)[0].status == status
