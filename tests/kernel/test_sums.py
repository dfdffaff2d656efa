"""The rules for sums, products and series, both in the kernel and as instances of library entries."""

import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from symvc.automation import sum_rules
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.sums.binomial_shifts import derive_binomial_shift, make_shift_equation
from symvc.kernel import axioms, sums
from symvc.kernel.terms import INFINITY, ONE, TWO, ZERO, make_number, make_term
from symvc.kernel.theorem import RuleError
from symvc.library.schemas import instantiate_entry
from tests.kernel import oracle
from tests.kernel.oracle import assert_condition_required, assert_sound, j, k, m, n, parse_core_term, x, y
from tests.kernel.strategies import limits, scalars, summands, summations

SERIES = [
    parse_core_term(text)
    for text in ("(x/5)**k", "k/2**k", "(-1)**k", "x**k/factorial(k)", "2**k", "1", "0", "3**-k - 1")
]
bodies = st.sampled_from(SERIES)
lower_limits = st.sampled_from([ZERO, ONE, TWO])
few_examples = settings(max_examples=8)


def make_series(body, lo=ZERO):
    return make_term("sum", k, body, lo, INFINITY)


@given(summations, limits, st.booleans(), summands, st.sampled_from(["lt", "le"]))
def test_finite_sums_and_products(summation, position, reverse, other, relation):
    assert_sound(sum_rules.derive_split(summation, position), 10)
    assert_sound(sum_rules.derive_reindexing(summation, j, position, reverse), 10)
    assert_sound(
        sum_rules.derive_congruence(summation, make_term(summation.op, k, other, summation.args[2], position)), 10
    )
    assert_sound(sum_rules.derive_product_monotonicity(make_term("product", *summation.args), other), 10)
    assert_sound(sum_rules.derive_sum_sign(summation, relation), 10)


@given(summands, summands, scalars, limits, limits)
def test_finite_sums(f, g, weight, lo, hi):
    assert_sound(
        sums.derive_sum_linearity([(weight, make_term("sum", k, f, lo, hi)), (x, make_term("sum", k, g, lo, hi))]), 10
    )
    assert_sound(sum_rules.derive_telescoping_sum(k, f, lo, hi), 10)
    for inner in ((lo, hi), (j + lo, hi), (hi, j + lo)):
        assert_sound(
            sum_rules.derive_sum_exchange(make_term("sum", j, make_term("sum", k, f * j + g, *inner), ONE, m), lo), 5
        )


@few_examples
@given(bodies, bodies, lower_limits)
def test_series(f, g, lo):
    for theorem in (
        sum_rules.derive_split(make_series(f, lo), TWO),
        sum_rules.derive_reindexing(make_series(f, lo), j, ONE),
        sum_rules.derive_sum_sign(make_series(f, lo), "le"),
        sums.derive_sum_linearity([(TWO, make_series(f, lo)), (x, make_series(g, lo))]),
        sum_rules.derive_telescoping_series(k, f, lo, 2),
        sum_rules.derive_monotone_telescoping(k, f, lo),
        sum_rules.derive_comparison_test(make_series(f, lo), g),
        sum_rules.derive_divergence(make_series(f, lo), ONE),
        sums.derive_ratio_test(make_series(f, lo), [x], [make_number(5)]),
    ):
        assert_sound(theorem, 3)


@pytest.mark.parametrize("name", ["exp", "cosh", "sinh", "log", "artanh", "binomial"])
def test_power_series(name):
    assert_sound(sum_rules.derive_power_series(name, k, x, make_number(-5, 2)))


@pytest.mark.parametrize("power", [2, 4, 6])
def test_eulers_series(power):
    with ctx.workprec(160):
        assert oracle.evaluate_term(instantiate_entry(f"zeta_{power}_series").conclusion.args[1].args[1], {}).overlaps(
            arb(power).zeta()
        )


@given(st.integers(-4, 4), st.integers(-4, 4))
def test_binomial_shifts(n_shift, k_shift):
    theorem = derive_binomial_shift(create_context(), x, n, n_shift, k_shift)
    assert theorem.conclusion is make_shift_equation(x, n, n_shift, k_shift)
    assert_sound(theorem, 72)


@given(scalars, scalars, limits, st.integers(0, 3))
def test_powers(a, b, exponent, shift):
    assert_sound(instantiate_entry("power_add", x=a, n=exponent, m=make_number(shift)))
    assert_sound(axioms.derive_power_of_abs(a, exponent))
    assert_sound(axioms.derive_power_of_product(a * b**m, exponent))


@pytest.mark.parametrize(
    ("power", "converges"), [(make_number(1), False), (make_number(1, 2), False), (make_number(3, 2), True)]
)
def test_raabes_test_stops_at_the_harmonic_series(power, converges):
    """These terms decay like k^-power."""
    rule = sums.derive_ratio_test(make_series(parse_core_term("a[k]")), [ONE, ONE], [1 + power, ONE])
    assert all(oracle.evaluate_formula(part, {}) for part in rule.conclusion.args[0].args[:-1]) == converges


@pytest.mark.parametrize(
    "theorem",
    [
        sum_rules.derive_split(parse_core_term("Sum(k, (k, 1, n))"), m),
        sum_rules.derive_reindexing(parse_core_term("Sum(k, (k, 1, n))"), k, x),
        sum_rules.derive_congruence(parse_core_term("Sum(k, (k, m, n))"), parse_core_term("Sum(Abs(k), (k, m, n))")),
        sum_rules.derive_congruence(parse_core_term("Sum(k, (k, 1, n))"), parse_core_term("Sum(k, (k, 1, m))")),
        sum_rules.derive_product_monotonicity(parse_core_term("Product(k - 3, (k, 1, n))"), parse_core_term("k - 2")),
        instantiate_entry("power_add", m=ONE),
        instantiate_entry("power_add", n=ONE, m=-ONE),
        sum_rules.derive_telescoping_series(k, parse_core_term("2**k"), ZERO, -2),
        axioms.derive_power_of_abs(x, y),
        axioms.derive_power_of_product(x * m, y),
        sum_rules.derive_sum_sign(parse_core_term("Sum(k**2 + 1, (k, 1, n))"), "lt"),
        sum_rules.derive_sum_sign(parse_core_term("Product(k, (k, m, n))"), "le"),
        sum_rules.derive_telescoping_sum(k, k, m, n),
        sums.derive_sum_linearity([(ONE, make_series(ONE)), (ONE, make_series(parse_core_term("3**-k - 1")))]),
        sum_rules.derive_telescoping_series(k, parse_core_term("1 + 3**-k"), ZERO),
        sum_rules.derive_monotone_telescoping(k, parse_core_term("3**-k - 1"), ZERO),
        sum_rules.derive_comparison_test(make_series(parse_core_term("-1")), parse_core_term("3**-k")),
        sum_rules.derive_divergence(make_series(parse_core_term("3**-k")), ONE),
        sums.derive_ratio_test(make_series(parse_core_term("(-1)**k")), [make_number(-1)], [ONE]),
        sum_rules.derive_power_series("log", k, x),
        sum_rules.derive_power_series("binomial", k, x),
    ],
    ids=lambda theorem: theorem.rule,
)
def test_side_condition_is_required(theorem):
    assert_condition_required(theorem, 64)


INVALID_APPLICATIONS = {
    "a split point that is the index": lambda: sum_rules.derive_split(parse_core_term("Sum(k, (k, 1, n))"), k),
    "a split point at infinity": lambda: sum_rules.derive_split(parse_core_term("Sum(k, (k, 1, n))"), INFINITY),
    "a new index that is free": lambda: sum_rules.derive_reindexing(parse_core_term("Sum(k*m, (k, 1, n))"), m),
    "a new index that is real": lambda: sum_rules.derive_reindexing(parse_core_term("Sum(k, (k, 1, n))"), x),
    "a series reversed": lambda: sum_rules.derive_reindexing(make_series(x**k), k, ZERO, reverse=True),
    "a weight that is the index": lambda: sums.derive_sum_linearity([(k, parse_core_term("Sum(k, (k, 1, n))"))]),
    "different ranges": lambda: sums.derive_sum_linearity(
        [(ONE, parse_core_term("Sum(k, (k, 1, n))")), (ONE, parse_core_term("Sum(k, (k, 2, n))"))]
    ),
    "linearity of a product": lambda: sums.derive_sum_linearity([(TWO, parse_core_term("Product(k, (k, 1, n))"))]),
    "an empty product of zeros": lambda: sum_rules.derive_sum_sign(parse_core_term("Product(0, (k, 1, n))"), "eq"),
    "nonzero terms": lambda: sum_rules.derive_sum_sign(parse_core_term("Sum(k, (k, -1, n))"), "ne"),
    "a steep triangle": lambda: sum_rules.derive_sum_exchange(parse_core_term("Sum(Sum(1, (k, 1, 2*j)), (j, 1, n))")),
    "a band": lambda: sum_rules.derive_sum_exchange(parse_core_term("Sum(Sum(1, (k, j - 1, j)), (j, 1, n))")),
    "exchanging series": lambda: sum_rules.derive_sum_exchange(
        parse_core_term("Sum(Sum(a[j, k], (k, 1, oo)), (j, 1, oo))")
    ),
    "telescoping to infinity": lambda: sum_rules.derive_telescoping_sum(k, k, ZERO, INFINITY),
    "a ratio with the index": lambda: sums.derive_ratio_test(make_series(x**k), [k], [ONE]),
    "a series in its own index": lambda: sum_rules.derive_power_series("exp", k, k),
    "another index": lambda: sum_rules.derive_congruence(
        parse_core_term("Sum(k, (k, 1, n))"), parse_core_term("Sum(k, (j, 1, n))")
    ),
    "a sum and a product": lambda: sum_rules.derive_congruence(
        parse_core_term("Sum(k, (k, 1, n))"), parse_core_term("Product(k, (k, 1, n))")
    ),
    "a finite sum that diverges": lambda: sum_rules.derive_divergence(parse_core_term("Sum(1, (k, 1, n))"), ONE),
    "a finite sum of series": lambda: sum_rules.derive_sum_exchange(
        parse_core_term("Sum(Sum(a[j, k], (k, 1, oo)), (j, 1, n))")
    ),
    "polynomials of different degrees": lambda: sums.derive_ratio_test(make_series(x**k), [ONE, ONE], [TWO]),
    "the ratio test for a finite sum": lambda: sums.derive_ratio_test(parse_core_term("Sum(1, (k, 1, n))"), [x], [y]),
}


@pytest.mark.parametrize("name", INVALID_APPLICATIONS)
def test_invalid_application_is_rejected(name):
    with pytest.raises(RuleError):
        INVALID_APPLICATIONS[name]()
