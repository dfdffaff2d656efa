"""The normal form, and the theorems derived from it."""

import pytest
from hypothesis import given, settings

from symvc.kernel.terms import eq, make_term
from symvc.kernel.theorem import RuleError, derive_assumption
from tests.kernel.oracle import assert_sound, find_counterexample, parse_core_formula, parse_core_term, x
from tests.kernel.strategies import StubScope, hypotheses, inequalities, relations, scalars, terms


@settings(max_examples=250)
@given(hypotheses, terms)
def test_a_term_equals_its_normal_and_factored_forms(assumed, part):
    simplifier = StubScope(assumed).simplifier
    assert find_counterexample(eq(part, simplifier.normalize_term(part)), simplifier.get_basis().hypotheses) is None
    assert_sound(simplifier.derive_factorization(part)[0])


@given(hypotheses, inequalities, relations, scalars)
def test_restatement_is_sound(assumed, fact, relation, shift):
    left, right = fact.args
    simplifier = StubScope(assumed).simplifier
    assert_sound(
        simplifier.derive_restatement(derive_assumption(fact), make_term(relation, left + shift, shift + right))
    )
    assert_sound(simplifier.derive_restatement(derive_assumption(fact), make_term(relation, right, left)))
    assert_sound(simplifier.derive_trivial(make_term("integer", shift)))


CONDITIONAL_IDENTITIES = [
    ("x/x == 1", "x > 0"),
    ("sqrt(x**2) == x", "x >= 0"),
    ("sqrt(x)**2 == x", "x >= 0"),
    ("exp(log(x)) == x", "x > 0"),
    ("log(x*y) == log(x) + log(y)", "x > 0 & y > 0"),
    ("log(x**2) == 2*log(x)", "x > 0"),
    ("x**n*x == x**(n + 1)", "x > 0"),
    ("(x**2)**y == x**(2*y)", "x > 0"),
    ("0**n == 0", "n >= 1"),
    ("Max(x, y) == y", "x <= y"),
    ("floor(x) == 0", "0 <= x < 1"),
    ("factorial(n + 1) == (n + 1)*factorial(n) + Indicator(n < -1)", "n >= 0"),
    ("binomial(n, 13)*factorial(13)*factorial(n - 13) == factorial(n)", "n >= 13"),
    ("binomial(n, m) == 0", "0 <= n < m"),
    ("Sum(x, (k, 1, n)) == n*x", "n >= 0"),
    ("Product(2, (k, 1, n)) == 2**n", "n >= 0"),
    ("Sum(k/k, (k, m, m + 50)) == 51", "m >= 1"),
    ("Product(k*x, (k, 1, n)) == x**n*Product(k, (k, 1, n))", "n >= 0 & x > 0"),
]


@pytest.mark.parametrize(("identity", "condition"), CONDITIONAL_IDENTITIES)
def test_law_applies_only_under_its_condition(identity, condition):
    assert find_counterexample(parse_core_formula(identity), count=200) is not None
    assert StubScope().simplifier.derive_trivial(parse_core_formula(identity)) is None
    theorem = StubScope([parse_core_formula(condition)]).simplifier.derive_trivial(parse_core_formula(identity))
    assert theorem.hypotheses == {parse_core_formula(condition)}


@given(hypotheses, terms)
def test_normal_form_theorem_includes_its_side_conditions(assumed, part):
    assert_sound(StubScope(assumed).simplifier.derive_normal_form(part))


def test_a_formula_has_no_normal_form_as_a_number():
    with pytest.raises(RuleError):
        StubScope().simplifier.derive_normal_form(0 < x)


def test_a_strict_relation_does_not_follow_from_a_weak_one():
    assert StubScope().simplifier.derive_restatement(derive_assumption(0 <= x), 0 < x) is None


def test_range_hypothesis_does_not_escape_the_sum():
    """Inside the sum, n is at least 1."""
    assert (
        StubScope().simplifier.derive_trivial(
            parse_core_formula("Sum(k/n, (k, 1, n))*n/n == Sum(k, (k, 1, n))/n + 1 - n/n")
        )
        is None
    )


def test_scope_theorem_with_wrong_conclusion_is_rejected():
    scope = StubScope()
    scope.prove_quickly = lambda _: derive_assumption(x <= x)
    with pytest.raises(RuleError):
        scope.simplifier.normalize_term(parse_core_term("x/x"))
