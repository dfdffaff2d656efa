import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import binomial, e, exp, log, mpf, sqrt, workdps

import symvc
from symvc.bounds.catalogue import CATALOGUE

REFERENCE_SAMPLE_SIZES = {
    (3, 0.1, 0.1): [29300, 27735, 29042, 7197],
    (10, 0.05, 0.05): [452957, 400700, 407924, 97747],
    (1000, 0.001, 1e-9): [214452901758, 165061710435, 165098475318, 38184025727],
}


def sum_binomials(n, d):
    """Sum the last 31 terms. Any omitted terms are below 10**-100 of the sum."""
    assert d < 30 or n > 10**5 * d
    return sum(binomial(n, i) for i in range(max(0, d - 30), d + 1))


# Whether each bound holds, in mpmath. `p` is its one parameter.
PREDICATES = {
    "vc-polynomial": lambda m, eps, delta, p: 4 * ((2 * m) ** p + 1) * exp(-m * eps**2 / 8) <= delta,
    "vc-sauer": lambda m, eps, delta, p: 4 * sum_binomials(2 * m, int(p)) * exp(-m * eps**2 / 8) <= delta,
    "vc-exponential": lambda m, eps, delta, p: 4 * (2 * e * m / p) ** p * exp(-m * eps**2 / 8) <= delta,
    "vc-rademacher": lambda m, eps, delta, p: sqrt(2 * p * log(e * m / p) / m) + sqrt(log(2 / delta) / m / 2) <= eps,
    "hoeffding": lambda m, eps, delta, p: 2 * exp(-2 * m * eps**2) <= delta,
    "bernstein": lambda m, eps, delta, p: 2 * exp(-m * eps**2 / 2 / (p + eps / 3)) <= delta,
    "finite-agnostic": lambda m, eps, delta, p: 2 * p * exp(-2 * m * eps**2) <= delta,
    "finite-realizable": lambda m, eps, delta, p: p * exp(-m * eps) <= delta,
    "rademacher": lambda m, eps, delta, p: 2 * p + 3 * sqrt(log(2 / delta) / m / 2) <= eps,
    "devroye": lambda m, eps, delta, p: 4 * exp(4 * eps + 4 * eps**2 - 2 * m * eps**2) * (m ** (2 * p) + 1) <= delta,
    "parrondo": lambda m, eps, delta, p: 6 * exp(2 * eps - m * eps**2) * ((2 * m) ** p + 1) <= delta,
}


def make_parameter(name, d):
    """Return the bound's parameter as keyword arguments, and as an mpmath number."""
    values = {v.name: {"variance": "0.01", "complexity": "1e-13"}.get(v.name, d) for v in CATALOGUE[name].parameters}
    return values, mpf(next(iter(values.values()), 0))


def assert_is_least(name, d, eps, delta):
    with workdps(120):
        values, p = make_parameter(name, d)
        m = mpf(symvc.bound(name, eps=eps, delta=delta, **values).m)
        is_satisfied = [
            PREDICATES[name](sample_size, mpf(eps), mpf(delta), p) for sample_size in (m - 1, m, m + 1, 7 * m)
        ]
    assert is_satisfied == [False, True, True, True]


@pytest.mark.parametrize(("d", "eps", "delta"), REFERENCE_SAMPLE_SIZES)
def test_the_reference_values(d, eps, delta):
    names = ["vc-polynomial", "vc-sauer", "vc-exponential", "vc-rademacher"]
    assert [symvc.bound(name, d=d, eps=eps, delta=delta).m for name in names] == REFERENCE_SAMPLE_SIZES[d, eps, delta]


def make_decimal_strategy(exponents):
    return st.builds("{}e-{}".format, st.integers(1, 9), exponents)


@settings(max_examples=40)
@given(
    st.sampled_from(list(PREDICATES)),
    st.integers(1, 29),
    make_decimal_strategy(st.integers(2, 6)),
    make_decimal_strategy(st.integers(1, 30)),
)
def test_sample_size_is_minimal(name, d, eps, delta):
    assert_is_least(name, d, eps, delta)


@pytest.mark.parametrize("name", PREDICATES)
def test_extreme_parameters(name):
    assert_is_least(name, 10**6, "1e-12", "1e-300")


@pytest.mark.parametrize("name", PREDICATES)
def test_eps_and_delta_are_enclosed(name):
    with workdps(60):
        values, p = make_parameter(name, 4)
        eps = symvc.bound(name, m=5000, delta="0.05", digits=30, **values).eps
        delta = symvc.bound(name, m=5000, eps="0.3", digits=30, **values).delta
        assert [PREDICATES[name](mpf(5000), mpf(endpoint), mpf("0.05"), p) for endpoint in eps.endpoints] == [
            False,
            True,
        ]
        assert [PREDICATES[name](mpf(5000), mpf("0.3"), mpf(endpoint), p) for endpoint in delta.endpoints] == [
            False,
            True,
        ]


def test_the_lower_bounds():
    assert symvc.bound("lower-realizable", d=33, eps=0.01).m == 100
    assert symvc.bound("lower-agnostic", d=32, eps=0.001).m == 100_000
    result = symvc.bound("lower-agnostic", d=32, m=1000)
    assert (result.eps.lo, result.delta.lo) == (Decimal("0.01"), Decimal(1) / 64)


def test_threshold_of_a_nonmonotonic_bound_is_its_last_crossing():
    assert symvc.bound("m**10*exp(-m*eps)/10**6", eps=0.1, delta=0.5).m == 488


def test_a_users_bound_may_be_a_formula_for_any_of_the_three():
    forms = ["2*exp(-2*n*ε**2)", "sqrt(log(2/δ)/(2*n))", "log(2/delta)/(2*epsilon**2)", "exp(2*m*eps**2) >= 2/delta"]
    assert [symvc.bound(form, eps=0.1, delta=0.1).m for form in forms] == [150] * 4


def test_a_bound_with_no_closed_form_for_eps():
    result = symvc.bound("exp(-m*eps**2) + exp(-m*eps)", m=100, delta=0.01, digits=5)
    assert result.eps.endpoints == ("0.21459", "0.2146")


def test_a_vacuous_value_is_marked():
    assert symvc.bound("vc-polynomial", d=10, m="10*d", delta=0.05).vacuous
    assert symvc.bound("vc-polynomial", d=10, m=1000, eps=0.05).vacuous
    assert not symvc.bound("vc-polynomial", d=10, m=1000, delta=0.05).vacuous


def test_unattainable_accuracy_has_status_never():
    result = symvc.bound("rademacher", complexity=0.1, eps=0.2, delta=0.05)
    assert (result.status, result.m) == ("never", None)


def test_each_cited_derivation_exists():
    for bound in CATALOGUE.values():
        assert bound.sides
        if derived := re.match(r"derived as (\w+) in ([\w/.]+)", bound.source):
            assert f"def {derived[1]}(" in (Path(symvc.__file__).parents[1] / derived[2]).read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("vc-sauer", {"d": 3, "eps": 0, "delta": 0.1}, "eps > 0 is required, but eps = 0"),
        ("vc-sauer", {"d": 3, "eps": 0.1, "delta": 1}, "0 < delta < 1 is required"),
        ("vc-sauer", {"d": 2.5, "eps": 0.1, "delta": 0.1}, "d must be an integer"),
        ("vc-sauer", {"d": 3, "eps": "log(-1)", "delta": 0.1}, "not a real number"),
        ("vc-sauer", {"d": 3, "eps": float("nan"), "delta": 0.1}, "not a number"),
        ("vc-sauer", {"eps": 0.1, "delta": 0.1}, "needs a value for d"),
        ("vc-sauer", {"d": 3, "eps": 0.1}, "give all but one"),
        ("vc-sauer", {"d": 3, "eps": 0.1, "detla": 0.1}, "no parameter 'detla'"),
        ("vc-saur", {}, "did you mean 'vc-sauer'"),
        ("vc-rademacher", {"d": 30, "m": 10, "delta": 0.1}, "m >= d is required, but d = 30, m = 10"),
        ("lower-agnostic", {"d": 10, "eps": 0.1}, "eps <= 1/64 is required"),
        ("lower-realizable", {"d": 10, "eps": 0.1, "delta": 0.05}, "delta <= 1/100 is required"),
        ("x + y", {"x": 1}, "a bound is a formula in m, eps or delta"),
    ],
)
def test_bad_input_names_its_cause(name, values, cause):
    with pytest.raises(symvc.SymvcError, match=cause):
        symvc.bound(name, **values)
