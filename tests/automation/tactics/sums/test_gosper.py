"""Gosper's and Zeilberger's algorithms, checked by exact evaluation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.sums.gosper import find_telescoper
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField
from symvc.kernel.terms import add, eq, substitute
from tests.kernel.oracle import find_counterexample, k, parse_core_formula, parse_core_term

FACTORS = [
    "k",
    "k + 2",
    "1/(k + 1)",
    "1/(2*k + 3)",
    "2**k",
    "(-3)**k",
    "factorial(k)",
    "1/factorial(2*k)",
    "binomial(n + k, k)",
]


def make_forward_difference(potential):
    return substitute(potential, {k: k + 1}) - potential


@given(st.lists(st.sampled_from(FACTORS), min_size=1, max_size=4))
def test_a_generated_potential_is_recovered(factors):
    field, difference = (
        HypergeometricField(k, create_context().simplifier),
        make_forward_difference(parse_core_term("*".join(f"({factor})" for factor in factors))),
    )
    _, potential = find_telescoper(field, [field.to_hypergeometric(difference)])
    assert (
        find_counterexample(
            eq(make_forward_difference(field.hypergeometric_to_term(potential)), difference),
            [parse_core_formula("k >= 3 & n >= 3")],
            64,
        )
        is None
    )


@pytest.mark.parametrize("text", ["1/k", "factorial(k)", "binomial(n, k)", "2**k/(k + 1)", "1/k**2"])
def test_some_terms_have_no_potential(text):
    field = HypergeometricField(k, create_context().simplifier)
    assert find_telescoper(field, [field.to_hypergeometric(parse_core_term(text))]) is None


@pytest.mark.parametrize(("power", "order"), [(1, 1), (2, 1), (3, 2), (4, 2)])
def test_the_least_recurrence_of_a_power_of_a_binomial(power, order):
    field = HypergeometricField(k, create_context().simplifier)
    shifts = [parse_core_term(f"binomial(n + {steps}, k)**{power}") for steps in range(4)]
    weights, potential = find_telescoper(field, [field.to_hypergeometric(shift) for shift in shifts])
    assert len(weights) == order + 1
    combination = add(*(field.to_term(weight) * shift for weight, shift in zip(weights, shifts, strict=False)))
    assert (
        find_counterexample(
            eq(make_forward_difference(field.hypergeometric_to_term(potential)), combination),
            [parse_core_formula("0 <= k < n")],
            64,
        )
        is None
    )
