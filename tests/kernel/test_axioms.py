"""The axioms about individual functions, induction and calculus."""

from fractions import Fraction

import pytest
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st

from symvc.automation import function_rules
from symvc.kernel import axioms
from symvc.kernel.calculus import (
    derive_interior_minimum,
    derive_mean_value,
    differentiate_term,
    get_regularity_condition,
)
from symvc.kernel.terms import INFINITY, ONE, ZERO, make_number, make_term
from symvc.kernel.theorem import RuleError
from symvc.library.schemas import instantiate_entry
from tests.kernel import oracle
from tests.kernel.oracle import assert_condition_required, assert_sound, n, parse_core_formula, parse_core_term, x, y, z
from tests.kernel.strategies import exponents, make_term_strategy, relations, scalars, smooth_terms


@given(scalars, scalars, relations, st.sampled_from([0, -1]))
def test_function_axioms_are_sound(a, b, relation, branch):
    for theorem in (
        function_rules.derive_exp_monotonicity(a, b, relation),
        function_rules.derive_exp_tangent(a, b),
        function_rules.derive_lambert_equation(make_term("lambertw", a / 10, data=branch)),
        instantiate_entry("stirling", n=a),
        *(axioms.derive_integer_closure(make_term(op, a, b)) for op in ("add", "mul", "pow")),
    ):
        assert_sound(theorem, 10)


@pytest.mark.parametrize(
    "theorem",
    [
        function_rules.derive_lambert_equation(make_term("lambertw", x, data=0)),
        function_rules.derive_lambert_equation(make_term("lambertw", x, data=-1)),
        axioms.derive_integer_closure(parse_core_term("2**n")),
        axioms.derive_integer_closure(x * n),
        instantiate_entry("stirling", n=n),
        axioms.derive_induction(parse_core_formula("n >= 2"), n, ZERO),
        axioms.derive_induction(parse_core_formula("n <= 2"), n, ZERO),
        axioms.derive_induction(parse_core_formula("2*n != 2 & n >= x"), n, x),
        derive_mean_value(parse_core_term("-1/z"), z, x, y, "lt"),
        derive_mean_value(z, z, x, y, "le"),
        derive_mean_value(parse_core_term("log(z)"), z, ZERO, y, "lt"),
        derive_interior_minimum(parse_core_term("z**2 - 1"), z, make_number(-2), make_number(2), x, "le"),
        derive_interior_minimum(parse_core_term("1/z + 1"), z, make_number(-2), make_number(2), x, "le"),
    ],
    ids=lambda theorem: theorem.rule,
)
def test_side_condition_is_required(theorem):
    assert_condition_required(theorem)


@given(make_term_strategy([n, n, x]), relations, st.integers(-2, 3))
def test_induction(part, relation, base):
    assert_sound(axioms.derive_induction(make_term(relation, ZERO, part), n, make_number(base)), 4)


@given(smooth_terms, exponents)
def test_derivatives_match_difference_quotients(f, exponent):
    f, step = f + x**exponent + parse_core_term("Sum(x**k, (k, 0, 3)) + LambertW(x)"), Fraction(1, 10**30)
    with ctx.workprec(400):
        for point in oracle.sample_points(f, count=8):
            if oracle.evaluate_formula(get_regularity_condition(f, x, smooth=True), point):
                try:
                    f_value, shifted_value = (
                        oracle.to_ball(oracle.evaluate_term(f, {**point, x: point[x] + h})) for h in (0, step)
                    )
                    slope = oracle.to_ball(oracle.evaluate_term(differentiate_term(f, x), point))
                except oracle.OracleUndecidedError:
                    continue
                assert not abs((shifted_value - f_value) / oracle.to_ball(step) - slope) > (1 + abs(slope)) * 1e-8


@given(st.lists(st.integers(-3, 3), min_size=3, max_size=3), st.sampled_from(["lt", "le"]))
def test_segments(weights, relation):
    """The critical points lie on the grid that the oracle tries."""
    a, b, c = weights
    f = a * (z - b) ** 2 + c
    assert_sound(derive_mean_value(f, z, x, y, relation), 10)
    assert_sound(derive_interior_minimum(f, z, make_number(-4), y, x, relation), 10)


INVALID_APPLICATIONS = {
    "an unsupported relation": lambda: function_rules.derive_exp_monotonicity(x, y, "and"),
    "not Lambert's W": lambda: function_rules.derive_lambert_equation(parse_core_term("exp(x)")),
    "not closed on integers": lambda: axioms.derive_integer_closure(parse_core_term("exp(n)")),
    "induction on a real": lambda: axioms.derive_induction(0 <= x, x, ZERO),
    "a base that depends on the variable": lambda: axioms.derive_induction(0 <= n, n, n),
    "a base at infinity": lambda: axioms.derive_induction(0 <= n, n, INFINITY),
    "a segment of integers": lambda: derive_mean_value(n, n, ZERO, ONE, "le"),
    "an endpoint that depends on the variable": lambda: derive_mean_value(x, x, ZERO, x, "le"),
    "a slope that is only nonzero": lambda: derive_mean_value(x, x, ZERO, ONE, "ne"),
    "a jump": lambda: derive_mean_value(parse_core_term("-floor(x)"), x, ZERO, ONE, "le"),
    "a jump, for continuity": lambda: get_regularity_condition(parse_core_term("floor(x)"), x, smooth=False),
    "a minimum that is only nonzero": lambda: derive_interior_minimum(x, x, ZERO, ONE, y, "ne"),
    "a non-differentiable point": lambda: derive_interior_minimum(
        parse_core_term("Abs(x) - 1"), x, make_number(-1), ONE, y, "le"
    ),
    "a limit that depends on the variable": lambda: differentiate_term(parse_core_term("Sum(1, (k, 0, x))"), x),
    "a series": lambda: differentiate_term(parse_core_term("Sum(x**k, (k, 0, oo))"), x),
}


@pytest.mark.parametrize("name", INVALID_APPLICATIONS)
def test_invalid_application_is_rejected(name):
    with pytest.raises(RuleError):
        INVALID_APPLICATIONS[name]()
