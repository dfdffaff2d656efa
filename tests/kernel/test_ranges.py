"""The computational rules: evaluation, range analysis, bisection and Z3."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symvc.automation.bisection import prove_by_bisection
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.evaluator import UndecidedError, UndefinedError, derive_by_evaluation, evaluate_formula
from symvc.kernel.taylor import derive_by_taylor_bound
from symvc.kernel.terms import eq, make_number, make_term, negate_formula, substitute
from symvc.kernel.theorem import RuleError, derive_assumption
from tests.kernel.oracle import assert_sound, find_counterexample, m, n, parse_core_formula, x, y
from tests.kernel.strategies import (
    StubScope,
    hypotheses,
    inequalities,
    numbers,
    relations,
    scalars,
    smooth_terms,
    terms,
)

integers = st.integers(-2, 5).map(make_number)
assignments = st.fixed_dictionaries({x: numbers, y: numbers, n: integers, m: integers})


@settings(max_examples=150)
@given(terms, relations, numbers, assignments)
def test_evaluation(term, relation, number, assignment):
    claim = substitute(make_term(relation, term, number), assignment)
    assert_sound(derive_by_evaluation(claim, [128]))
    assert_sound(derive_by_evaluation(negate_formula(claim), [128]))


@settings(max_examples=150)
@given(terms, assignments)
def test_evaluator_agrees_with_definedness_condition(term, assignment):
    domain = substitute(get_definedness_condition(term), assignment)
    try:
        evaluate_formula(eq(term, term), assignment, [128])
    except UndefinedError:
        assert find_counterexample(negate_formula(domain)) is None
    except UndecidedError:
        pass
    else:
        assert find_counterexample(domain) is None


@pytest.mark.parametrize(
    "claim",
    [
        "log(1 + 1/10**10) <= 0",
        "floor(log(2**31 - 1, 2)) == 31",
        "sinh(log(6) - log(2) - log(3)) != 0",
        "exp(2**-40) <= 1 + 2**-40",
        "Sum(binomial(100, k)/2**100, (k, 0, 60)) < 1/2",
        "(1/0)**0 == 1",
        "(-8)**(1/3) == -2",
        "Sum(k, (k, 5, 2)) == -7",
        "Sum(k, (k, 1, 5/2)) == 3",
        "Sum(1, (k, 1, oo)) > 0",
        "ForAll(k < 50, (k, 1, oo))",
        "Not(ForAll(k > 0, (k, 1, oo)))",
    ],
)
def test_evaluation_proves_nothing_false(claim):
    assert derive_by_evaluation(parse_core_formula(claim)) is None


@settings(max_examples=250)
@given(hypotheses, terms)
def test_ranges(assumed, term):
    ranges = StubScope(assumed).ranges
    lo, hi, lo_open, hi_open = ranges.get_range(term)
    if lo is not None:
        assert find_counterexample(make_term("lt" if lo_open else "le", make_number(lo), term), assumed) is None
    if hi is not None:
        assert find_counterexample(make_term("lt" if hi_open else "le", term, make_number(hi)), assumed) is None
    for relation in ("lt", "le", "eq", "ne"):
        assert_sound(ranges.derive_relation(make_term(relation, make_number(0), term)))


@settings(max_examples=60)
@given(hypotheses, smooth_terms, numbers)
def test_bisection(assumed, term, number):
    ranges = StubScope([parse_core_formula("-1 <= x <= 2 & 1/3 <= y <= 2")]).ranges
    constraints = [derive_assumption(hypothesis) for hypothesis in assumed]
    for goal in (number < term, term <= number):
        assert_sound(run_with_effort_limit(5000, lambda goal=goal: prove_by_bisection(ranges, constraints, goal)), 81)


@settings(max_examples=100)
@given(smooth_terms, numbers, st.sampled_from(["1/3 <= x <= 1/2 & 1 <= y <= 3/2", "-1 <= x <= 2 & y == 2", "x >= 0"]))
def test_taylor_bound(term, number, box):
    ranges = StubScope([parse_core_formula(box)]).ranges
    for goal in (number < term, term <= number):
        assert_sound(derive_by_taylor_bound(ranges, goal)[0], 81)


def test_taylor_bound_is_tighter_than_range_analysis():
    ranges = StubScope([parse_core_formula("0 <= x <= 1")]).ranges
    goal = parse_core_formula("exp(x) - x/2 > 99/100")
    assert ranges.derive_relation(goal) is None
    assert derive_by_taylor_bound(ranges, goal)[0] is not None
    assert derive_by_taylor_bound(ranges, parse_core_formula("exp(x) - x/2 > 101/100"))[0] is None


def test_bisection_skips_boxes_that_violate_a_constraint():
    ranges = StubScope([parse_core_formula("0 <= x <= 1 & 0 <= y <= 1")]).ranges
    constraint, goal = parse_core_formula("x**2 + y**2 <= 1/2"), parse_core_formula("x + y < 11/10")
    theorem = prove_by_bisection(ranges, [derive_assumption(constraint)], goal)
    assert theorem.hypotheses == ranges.basis.hypotheses | {constraint}
    assert prove_by_bisection(ranges, [], goal) is None


def test_bisection_detects_narrow_negative_region():
    ranges = StubScope([parse_core_formula("0 <= x <= 1")]).ranges
    assert prove_by_bisection(ranges, [], parse_core_formula("x**2 - 2*x/3 + 1/9 + 1/10**12 > 0")) is not None
    assert prove_by_bisection(ranges, [], parse_core_formula("x**2 - 2*x/3 + 1/9 - 1/10**12 > 0")) is None
    for claim in ("x != 2", "a[x] < 1"):
        with pytest.raises(RuleError):
            prove_by_bisection(ranges, [], parse_core_formula(claim))


@given(hypotheses, inequalities, scalars, st.booleans())
def test_arithmetic(assumed, goal, term, has_integers):
    premises = [derive_assumption(hypothesis) for hypothesis in assumed]
    for claim in (goal, negate_formula(goal), 0 <= term, term * term**-1 <= 1):
        assert_sound(derive_by_arithmetic(premises, claim, 2000, has_integers))


@pytest.mark.parametrize("has_integers", [False, True])
@pytest.mark.parametrize(
    "claim", ["x*(1/x) == 1", "sqrt(x)**2 == x", "x**(1/3) != 0 or x == 0", "n/2 == floor(n/2)", "3*x != 1", "x**2 > 0"]
)
def test_arithmetic_proves_nothing_false(claim, has_integers):
    assert find_counterexample(parse_core_formula(claim)) is not None
    assert derive_by_arithmetic([], parse_core_formula(claim), 20_000, has_integers) is None


def test_arithmetic_proves_true_claims():
    assert derive_by_arithmetic([derive_assumption(0 < x)], parse_core_formula("x + 1/x >= 2"), 20_000) is not None
    assert derive_by_arithmetic([derive_assumption(0 < n)], 1 <= n, 20_000, integers=True) is not None
    assert derive_by_arithmetic([derive_assumption(make_number(10**300) < x)], 0 < x, 20_000) is not None
