"""What is printed as proved stays true where a bound is undefined, vacuous, unsolvable or outside its conditions."""

from itertools import pairwise

import mpmath
import pytest

import symvc
from symvc import Bound

KL_BOUND = Bound(
    "p*log(p/(p + eps)) + (1 - p)*log((1 - p)/(1 - p - eps)) >= (K + log(2*sqrt(m)/delta))/m",
    ["0 < p < 1", "eps < 1 - p", "K >= 0"],
    name="kl",
)


def get_outcomes(comparison):
    return [(interval.outcome, interval.lo, interval.hi) for interval in comparison.pairs[0].intervals]


def invert_kl(m):
    """KL_BOUND's eps at p = 0.1, K = 5 and delta = 0.05, by bisection."""
    p, low, high = mpmath.mpf("0.1"), mpmath.mpf(0), mpmath.mpf("0.9")
    for _ in range(40):
        eps = (low + high) / 2
        divergence = p * mpmath.log(p / (p + eps)) + (1 - p) * mpmath.log((1 - p) / (1 - p - eps))
        low, high = (low, eps) if divergence >= (5 + mpmath.log(40 * mpmath.sqrt(m))) / m else (eps, high)
    return high


@pytest.mark.parametrize(
    ("formula", "evaluate"), [("3/sqrt(m)", lambda m: 3 / mpmath.sqrt(m)), ("20/m", lambda m: mpmath.mpf(20) / m)]
)
def test_an_implicit_bound_is_ordered_correctly_where_the_other_is_outside_its_domain(formula, evaluate):
    comparison = symvc.compare(KL_BOUND, Bound(formula, "m <= 300"), p=0.1, K=5, delta=0.05, timeout=120)
    outcomes = {m: outcome for outcome, lo, hi in get_outcomes(comparison) for m in range(lo, hi + 1)}
    assert outcomes == {m: "holds" if invert_kl(m) < evaluate(m) else "fails" for m in range(1, 301)}


def test_an_inequality_that_changes_sign_twice_is_not_compared_by_substitution():
    bound = Bound("(eps - 1)**2*exp(eps) >= 1/m")  # holds for small eps, fails near 1, and holds from above 1 on
    assert get_outcomes(symvc.compare(bound, "1/sqrt(m)")) == [("unknown", 1, None)]
    assert get_outcomes(symvc.compare(bound, Bound("1/sqrt(m)", "m <= 9"))) == [("fails", 1, 9)]


def test_printed_intervals_have_exact_endpoints_and_do_not_overlap():
    comparison = symvc.compare(Bound("(eps - 1)**2*exp(eps) >= 1/m", "m >= 123456789012"), "1/sqrt(m)")
    assert "not decided for m >= 123456789012\n" in str(comparison)
    solution = symvc.solve("(x**2 - 2)**2*(exp(x) + x**4) > 0", "x", "x > 0")
    assert [interval.outcome for interval in solution.stretches] == ["holds", "unknown", "holds"]
    assert [part.op for part in solution.stretches[1].formula.args] == ["lt", "lt"]


def test_a_gap_in_the_domain_is_no_crossover():
    comparison = symvc.compare("1/m", "1/(m - 5)**2")
    assert comparison.crossovers == [4, 8]
    assert all(left[2] < right[1] for left, right in pairwise(get_outcomes(comparison)))


def test_bounds_without_a_common_sample_size_are_not_decided():
    comparison = symvc.compare(Bound("1/m", "m <= 10"), Bound("2/m", "m >= 20"))
    assert comparison.status == "unknown" and "not decided" in str(comparison)


@pytest.mark.parametrize(
    ("bound", "expected"),
    [(Bound("1/m", "m <= 10"), None), (Bound("1/m", "eps <= 1/10"), 10), (Bound("1/(100*(m - 5)**2)"), 6)],
)
def test_a_bound_is_called_not_vacuous_only_where_it_applies(bound, expected):
    assert dict(symvc.compare(bound, "2/m").nonvacuous_thresholds)[bound] == expected


def test_conditions_on_eps_apply_to_a_closed_form():
    capped = Bound("1/m", "eps <= 1/10")
    assert symvc.bound(capped, m=2).status == "never"
    assert float(symvc.bound(capped, m=10).eps) == 0.1
    assert float(symvc.bound(Bound("1/m", "eps >= 1/10"), m=200).eps) == 0.1
    assert get_outcomes(symvc.compare(capped, "2/m")) == [("holds", 10, None)]
    assert [m for m, _ in symvc.plot(capped, m=(1, 100), points=3).lines[0].points] == [10, 100]


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("m/100", {"eps": 0.5}, "unknown"),  # holds for m <= 50
        ("eps*(1 - eps) >= 1/m", {"m": 10}, "unknown"),  # holds at eps = 1/2
        ("eps*(1 - eps) >= 1/m", {"m": 3}, "never"),
        ("1/(m - 1)", {"m": 1}, "never"),
        ("1 + 1/m", {"eps": 1}, "never"),
    ],
)
def test_never_means_that_no_value_meets_the_inequality(formula, values, expected):
    assert symvc.bound(formula, **values).status == expected


def test_an_inequality_that_is_undefined_for_large_eps_has_a_least_eps():
    result = symvc.bound("m*log(1 - eps) + eps**3 <= log(delta)", m=10, delta=0.1)
    expected = mpmath.findroot(lambda eps: 10 * mpmath.log(1 - eps) + eps**3 - mpmath.log("0.1"), 0.2)
    assert float(result.eps) == pytest.approx(float(expected), rel=1e-12)


def test_the_least_m_names_its_scope():
    assert "within the conditions on m" in str(symvc.bound(Bound("1/m", "m >= 10"), eps=0.5))
    assert "for good" not in str(symvc.solve("1/m <= 0.5", "m", "1 <= m <= 10", "m"))


@pytest.mark.parametrize("m", [10**4, 10**30])
def test_a_ranking_orders_values_beyond_the_range_of_a_float(m):
    ranking = symvc.compare("exp(-m*eps)", "exp(-2*m*eps)", m=m, eps=0.5)
    assert [result.bound.name for result in ranking.guarantees] == ["exp(-2*m*eps)", "exp(-m*eps)"]
    assert "times the first" in str(ranking)


def test_a_ranking_has_no_ratio_to_zero():
    assert str(symvc.compare("log(m)/m", "1/m", m=1)) == "log(m)/m: eps = 0\n1/m: eps = 1 (vacuous)"


@pytest.mark.parametrize(("delta", "is_expected"), [(0.5, True), ("1/64", False)])
def test_a_lower_bound_beyond_its_failure_probability_is_flagged(delta, is_expected):
    names = ("vc-rademacher", "lower-agnostic")
    for result in (
        symvc.compare(*names, d=10, delta=delta),
        symvc.compare(*names, d=10, eps=0.01, delta=delta),
        symvc.table(*names, d=10, eps=0.01, delta=delta),
    ):
        assert ("lower-agnostic is a lower bound only for delta <= 1/64" in str(result)) == is_expected


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("log(m) <= m/100", ["2 <= m <= 10"]),
        ("4*(2*m)**d*exp(-m*eps**2/8) <= delta", ["1 <= m <= 10", "d >= 1", "0 < eps < 1", "0 < delta < 1"]),
        ("m + log(m) + exp(m) <= a", ["m >= 5", "0 < a <= 200"]),
    ],
)
def test_unsatisfiable_sufficient_condition_is_not_returned(claim, given):
    solution = symvc.solve(claim, "m", given)
    assert solution.status != "sufficient" and solution.sufficient is None


def test_solution_at_an_irrational_domain_endpoint_is_not_excluded():
    given = ["x**2 >= 2", "x > 0"]
    solution = symvc.solve("exp(x) + x**4 <= exp(sqrt(2)) + 4", "x", given)  # holds at sqrt(2)
    assert solution.status != "numeric"
    assert symvc.solve("exp(x) + x**4 <= 5", "x", given).status in ("numeric", "equivalent")


@pytest.mark.parametrize(
    ("formula", "given"),
    [
        ("exp(x) + x**4 - 60*x + log(x**2 - 2)/10**40", ["x > 0"]),  # falls without limit towards sqrt(2)
        ("exp(x) + x**4 - 60*x", ["x > 0", "exp(x) + 4*x**3 != 60"]),  # the minimizer is excluded
    ],
)
def test_a_minimum_that_does_not_exist_is_not_certified(formula, given):
    assert symvc.minimize(formula, "x", given).status == "unknown"


@pytest.mark.parametrize("hypothesis", ["m*(m - 10) <= m", "m <= 10 or m <= 20", "1/m >= 1/10"])
def test_order_rejects_hypotheses_that_bound_the_variable(hypothesis):
    with pytest.raises(symvc.SymvcError, match="has to grow without bound"):
        symvc.order("m**2", "m", "m", hypothesis)


@pytest.mark.parametrize(
    ("given", "expected"),
    [(["exp(m) <= m + a"], "unknown"), (["m >= a"], "refuted"), (["m**2 >= 100"], "refuted"), ([], "refuted")],
)
def test_order_refutes_only_if_the_variable_is_unbounded(given, expected):
    assert symvc.order("m**2", "m", "m", given).status == expected


@pytest.mark.parametrize("timeout", [0, float("inf"), float("nan"), True, "5", None])
def test_the_timeout_is_validated_as_in_prove(timeout):
    with pytest.raises(symvc.SymvcError, match="timeout must be a positive number of seconds, not"):
        symvc.solve("2*x <= 1", "x", timeout=timeout)
