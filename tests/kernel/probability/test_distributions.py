"""The rules for named distributions and tails, against NumPy's samplers and mpmath's quadrature."""

import math
import operator
import random

import mpmath
import numpy as np
import pytest

from symvc.kernel.probability import distributions as rules
from symvc.kernel.probability.distribution_models import DistributionCounterexample
from symvc.kernel.probability.language import RADEMACHER_SORT, make_application, make_expectation, make_random_binding
from symvc.kernel.probability.models import Countermodel, FiniteModel
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ONE,
    ZERO,
    Sort,
    exp,
    get_conjuncts,
    make_number,
    make_term,
    make_variable,
)
from symvc.kernel.theorem import RuleError, derive_assumption
from symvc.prover import decide
from symvc.syntax.problem import parse_problem

OUTCOME = make_random_binding("omega", Sort("outcome", "P"))
X, Y = (make_application(name, OUTCOME.variable) for name in "XY")
t = make_variable("t")
SIZE = 200_000
# For each distribution: its parameters in quarters, invalid parameters, and a sampler.
CASES = {
    "Normal": ((2, 6), [(0, 0)], lambda rng: rng.normal(0.5, 1.5, SIZE)),
    "Uniform": ((-2, 8), [(4, 4)], lambda rng: rng.uniform(-0.5, 2, SIZE)),
    "Exponential": ((6,), [(0,)], lambda rng: rng.exponential(1 / 1.5, SIZE)),
    "ChiSquared": ((12,), [(0,)], lambda rng: rng.chisquare(3, SIZE)),
    "Binomial": ((20, 1), [(2, 1), (-4, 1), (4, -1), (4, 5)], lambda rng: rng.binomial(5, 0.25, SIZE)),
    "Poisson": ((6,), [(0,)], lambda rng: rng.poisson(1.5, SIZE)),
    "Geometric": ((3,), [(0,), (5,)], lambda rng: rng.geometric(0.75, SIZE)),
    "TwoPoint": ((-4, 8, 1), [(0, 4, -1), (0, 4, 5)], lambda rng: rng.choice([-1, 2], SIZE, p=[0.75, 0.25])),
}
FUNCTIONS = {
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "pi": lambda: math.pi,
    "oo": lambda: math.inf,
    "minus_oo": lambda: -math.inf,
    "true": lambda: True,
    "and": lambda *truths: all(truths),
    "or": lambda *truths: any(truths),
    "integer": lambda x: x == int(x),
    "indicator": int,
    "max": max,
    **{name: getattr(mpmath, name) for name in ("exp", "gamma", "binomial", "factorial")},
    **{name: getattr(operator, name) for name in ("pow", "abs", "lt", "le", "eq")},
}


def evaluate(term, values):
    """Evaluate `term`. A series is cut after 60 terms, and `values` may list the equally likely values of X."""
    if term in values or term.op == "num":
        return values[term] if term in values else mpmath.mpf(int(term.data.p)) / int(term.data.q)
    if term.op == "expect":
        return sum(evaluate(term.args[1], {**values, X: x}) for x in values["X"]) / len(values["X"])
    if term.op not in ("sum", "integral"):
        return FUNCTIONS[term.op](*(evaluate(arg, values) for arg in term.args))
    x, body = term.args[:2]
    lo, hi = (evaluate(limit, values) for limit in term.args[2:])
    if term.op == "sum":
        return sum(evaluate(body, {**values, x: mpmath.mpf(k)}) for k in range(int(lo), int(min(hi, 60)) + 1))
    breakpoints = sorted(point for point in {1, *values.get("X", ())} if lo < point < hi)
    with mpmath.workdps(7):
        return mpmath.quad(lambda point: evaluate(body, {**values, x: point}), [lo, *breakpoints, hi], maxdegree=4)


def make_law(kind, quarters, value=X, outcome=OUTCOME):
    distribution = make_term("distribution", *(make_number(quarter, 4) for quarter in quarters), data=kind)
    return make_term("distributed", outcome.variable, value, outcome.law, distribution)


@pytest.mark.parametrize("kind", CASES)
def test_expectation_formula_agrees_with_sampling(kind):
    quarters, _, sample = CASES[kind]
    draws, law = sample(np.random.default_rng(0)), make_law(kind, quarters)
    for body, values in ((X * 0 + 1, draws * 0 + 1), (X**2, draws**2), (make_term("indicator", X <= 1), draws <= 1)):
        total = rules.derive_expectation_formula(make_expectation(body, OUTCOME), law).conclusion.args[1]
        value = evaluate(get_conjuncts(total)[0].args[1], {})
        assert abs(value - values.mean()) < 5 * values.std() / SIZE**0.5 + 1e-4
    assert all(evaluate(rules.make_support_condition(t, law.args[3]), {t: x}) for x in draws[:50].tolist())


@pytest.mark.parametrize("kind", CASES)
def test_invalid_parameters_have_no_model(kind):
    for quarters in CASES[kind][1]:
        with pytest.raises(RuleError, match="not valid"):
            DistributionCounterexample(Problem(ONE < ZERO), {}, (make_law(kind, quarters),), ())


def test_existence_needs_absolute_convergence():
    """The series for E (-4)**X/X converges, but its terms are of order 1/k."""
    mean, law = make_expectation(make_number(-4) ** X / X, OUTCOME), make_law("Geometric", (3,))
    criterion = rules.derive_integrability_criterion(mean, law).conclusion.args[1].args[0]
    k, summand, _ = criterion.args
    assert [float(evaluate(summand, {k: n}) * n) for n in (5, 6)] == pytest.approx([3, 3])
    assert make_term("integrable", *mean.args) in rules.derive_expectation_formula(mean, law).conclusion.args[0].args


@pytest.mark.parametrize("rule", [rules.derive_expectation_formula, rules.derive_integrability_criterion])
def test_density_rules_reject_other_expectations(rule):
    law, mean = make_law("Normal", (0, 4)), make_expectation(X, OUTCOME)
    other_outcome = make_variable("other", OUTCOME.variable.sort)
    for expectation, fact in (
        (make_expectation(X * Y, OUTCOME), law),
        (make_term("expect", OUTCOME.variable, X, make_variable("Q", OUTCOME.law.sort)), law),
        (make_term("expect", other_outcome, X, OUTCOME.law), law),
        (mean, make_term("distributed", *law.args[:3], make_term("distribution", Y, ONE, data="Normal"))),
        (mean, make_law("Cauchy", (0, 4))),
        (mean, X < 1),
    ):
        with pytest.raises(RuleError):
            rule(expectation, fact)


def make_tail_rule(weight, value, lo=ZERO, hi=INFINITY):
    probability = make_expectation(make_term("indicator", t < X), OUTCOME)
    return rules.derive_tail_integral(
        make_term("integral", t, weight * probability, lo, hi), weight, probability, value
    )


@pytest.mark.parametrize("seed", range(3))
def test_tail_integral_on_finite_distributions(seed):
    draws, positive_part = random.Random(seed).sample(range(-2, 6), 3), make_term("max", X, ZERO)
    for weight, value in ((2 * t, positive_part**2), (exp(-t), 1 - exp(-positive_part))):
        premises, conclusions = make_tail_rule(weight, value).conclusion.args
        for equation, values in (
            (conclusions.args[0], {"X": draws}),
            (premises.args[-1].args[1].args[1], {"X": draws, X: draws[0]}),
        ):
            left, right = (float(evaluate(side, values)) for side in equation.args)
            assert left == pytest.approx(right, abs=1e-4)


def test_tail_integral_needs_its_conditions():
    order, pointwise, *_ = make_tail_rule(t, X, ONE, ZERO).conclusion.args[0].args
    assert order is (ONE <= ZERO)
    assert (ZERO <= t) in pointwise.args[1].args[1].args
    for arguments in ((X, X), (ONE, t), (ONE, X, Y), (ONE, X, t)):
        with pytest.raises(RuleError):
            make_tail_rule(*arguments)
    with pytest.raises(RuleError, match="expected a probability"):
        rules.derive_tail_integral(make_term("integral", t, t, ZERO, ONE), ONE, make_expectation(X * t, OUTCOME), X)


def test_certificate_rejects_each_alteration():
    problem = parse_problem("Expect(X) <= n", "n >= 1", "n", ["X = Exponential(1/2)"])
    certificate = decide(problem, timeout=120).certificate
    point, laws, theorems = certificate.point, certificate.laws, certificate.theorems
    n, sign = make_variable("n", INTEGER), make_random_binding("s", RADEMACHER_SORT)
    for alteration in (
        ({n: make_number(3)}, laws, theorems),
        ({n: make_number(1, 2)}, laws, theorems),
        ({n: n + 1}, laws, theorems),
        (point, (), theorems),
        (point, (*laws, make_law("Normal", (0, 4))), theorems),
        (point, (*laws, make_law("Normal", (0, 4), Y**2)), theorems),
        (point, (*laws, make_law("Normal", (0, 4), make_application("Z", sign.variable), sign)), theorems),
        (point, laws, theorems[1:]),
        (point, laws, theorems[:-1]),
        (point, laws, tuple(derive_assumption(theorem.conclusion) for theorem in theorems)),
    ):
        with pytest.raises(RuleError):
            DistributionCounterexample(problem, *alteration)


def test_a_finite_model_never_has_a_named_distribution():
    claim = make_expectation(X**2, OUTCOME) > 0
    model = FiniteModel({OUTCOME.variable.sort: 1}, 1, {OUTCOME.law: [ONE.data]})
    Countermodel(Problem(claim), model)
    with pytest.raises(RuleError, match="cannot evaluate"):
        Countermodel(Problem(claim, (make_law("Normal", (0, 4)),)), model)
