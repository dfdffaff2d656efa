"""Each rule of calculus holds on random instances, needs each of its conditions, and rejects invalid arguments."""

from random import Random

import pytest

from symvc.kernel.analysis import integrals, limits
from symvc.kernel.analysis.quadrature import derive_integral_enclosure
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.schemas import Lambda, apply_schema_instantiation
from symvc.kernel.terms import (
    FUNCTION,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    ZERO,
    get_conjuncts,
    make_and,
    make_implies,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import RuleError, derive_assumption, derive_conjunction
from tests.kernel.analysis import oracle
from tests.kernel.analysis.oracle import parse_core_formula, parse_term

x, y = make_variable("x"), make_variable("y")
FUNCTIONS = ["x**2", "1", "-x", "exp(-x)", "1/x", "1/(1 + x**2)", "sqrt(x)", "log(x)", "atan(x)", "Abs(x)", "x**(-2)"]
FINITE_POINTS = ["-1", "0", "1", "2"]
TRIAL_COUNT, INSTANCE_COUNT = 4000, 8


def parse_limit(text):
    return (
        {"oo": INFINITY, "-oo": MINUS_INFINITY, None: None}[text] if text in ("oo", "-oo", None) else parse_term(text)
    )


def make_integral(body, lo, hi, variable=x):
    return make_term(
        "integral", variable, parse_term(body) if isinstance(body, str) else body, *map(parse_limit, (lo, hi))
    )


def make_almost(formula, lo, hi):
    return make_term("almost", x, parse_core_formula(formula), *map(parse_limit, (lo, hi)))


def derive_fundamental_theorem(body, lo, hi, antiderivative, *ends):
    antiderivative = parse_term(antiderivative)
    integral = make_integral(body or differentiate_term(antiderivative, x), lo, hi)
    return integrals.derive_fundamental_theorem(integral, antiderivative, tuple(map(parse_limit, ends or (None, None))))


def derive_divergence(body, lo, hi, antiderivative, position):
    antiderivative = parse_term(antiderivative)
    integral = make_integral(body or differentiate_term(antiderivative, x), lo, hi)
    return integrals.derive_divergence(integral, antiderivative, position)


def derive_linearity(body, lo, hi, *parts):
    weighted = [(parse_term(weight), make_integral(part, lo, hi)) for weight, part in parts]
    return integrals.derive_integral_linearity(make_integral(body, lo, hi), weighted)


def derive_substitution(body, lo, hi, other_body, other_lo, other_hi, function, sign):
    other, function = make_integral(other_body, other_lo, other_hi), parse_term(function)
    body = body or 2 * sign * substitute(other.args[1], {x: function}) * differentiate_term(function, x)
    return integrals.derive_substitution(make_integral(body, lo, hi), other, function, sign, parse_term("2"))


def derive_convergence_test(body, lo, hi, *exponents):
    return integrals.derive_convergence_test(make_integral(body, lo, hi), tuple(map(parse_limit, exponents)))


def derive_continuous_limit(function, value):
    function = parse_term(function)
    return limits.derive_continuous_limit(x, function, dict.fromkeys(function.args, parse_term(value)))


def derive_derivative(body, point, function):
    return limits.derive_derivative(
        make_term("derivative", x, parse_term(body), parse_term(point)), parse_term(function)
    )


def choose_range(random):
    return random.choice([*FINITE_POINTS, "-oo"]), random.choice([*FINITE_POINTS, "oo"])


def choose_integral(random):
    return make_integral(random.choice(FUNCTIONS), *choose_range(random))


def choose_substitution(random):
    lo, hi, other_lo, other_hi, function, sign = random.choice(
        [
            ("0", "1", "0", "2", "2*x", 1),
            ("0", "oo", "0", "1", "exp(-x)", -1),
            ("1", "oo", "0", "1", "1/x", -1),
            ("-oo", "0", "0", "1", "exp(x)", 1),
            ("-1", "0", "0", "1", "x**2", -1),
            ("-1", "2", "1", "4", "x**2", 1),
        ]
    )
    return derive_substitution(None, lo, hi, random.choice(FUNCTIONS), other_lo, other_hi, function, sign)


def choose_derivative(random):
    body = random.choice([*FUNCTIONS, "Integral(exp(y), (y, x, 2*x))", "sin(x)*cos(x**2)", "Max(x, 0)"])
    return derive_derivative(body, random.choice(FINITE_POINTS), random.choice([body, body, "x", "-x"]))


def choose_linearity(random):
    first, second = random.choices(FUNCTIONS, k=2)
    return derive_linearity(f"2*({first}) - ({second})", *choose_range(random), ("2", first), ("-1", second))


VANISHING = ["1/x", "exp(-x)", "sin(2/x)", "log(1 + 1/x)", "1/x**2", "1 + 1/x"]
GENERATORS = {
    "fundamental theorem": lambda random: derive_fundamental_theorem(
        None, *choose_range(random), random.choice(FUNCTIONS), *random.choices([None, None, "0", "pi/2"], k=2)
    ),
    "divergence": lambda random: derive_divergence(
        None, *choose_range(random), random.choice(FUNCTIONS), random.randrange(2)
    ),
    "linearity": choose_linearity,
    "sign": lambda random: integrals.derive_integral_sign(choose_integral(random), random.choice(["lt", "le"])),
    "split": lambda random: integrals.derive_integral_split(
        choose_integral(random), parse_term(random.choice(FINITE_POINTS))
    ),
    "subinterval": lambda random: integrals.derive_subinterval(
        choose_integral(random), *map(parse_limit, choose_range(random))
    ),
    "substitution": choose_substitution,
    "domination": lambda random: integrals.derive_domination(
        choose_integral(random), parse_term(random.choice(FUNCTIONS))
    ),
    "convergence test": lambda random: derive_convergence_test(
        random.choice(FUNCTIONS), *choose_range(random), *random.choices([None, "5/4", "1/2"], k=2)
    ),
    "divergence test": lambda random: integrals.derive_divergence_test(
        choose_integral(random), random.randrange(2), parse_term(random.choice(["2", "-2"]))
    ),
    "almost everywhere": lambda random: integrals.derive_almost_everywhere(
        make_almost(random.choice(["x != 0", "x > 0"]), *choose_range(random)), random.choice([[], [ZERO]])
    ),
    "failure on an interval": lambda random: integrals.derive_failure_on_interval(
        make_almost(random.choice(["x > 0", "x < 1"]), *choose_range(random)),
        *map(parse_term, random.choices(FINITE_POINTS, k=2)),
    ),
    "open condition": lambda random: limits.derive_open_condition(
        x, parse_core_formula(f"0 < {random.choice(FUNCTIONS)}"), parse_term(random.choice(FINITE_POINTS))
    ),
    "continuity": lambda random: derive_continuous_limit(
        random.choice(["log({})", "sqrt({})", "1/({})", "Abs({})", "({0})**({0})"]).format(random.choice(VANISHING)),
        random.choice(["0", "1"]),
    ),
    "L'Hôpital": lambda random: limits.derive_lhopital(
        x, *map(parse_term, random.choices(VANISHING, k=2)), parse_limit(random.choice(["0", "1", "2", "oo"]))
    ),
    "derivative": choose_derivative,
}


def split_rule(rule):
    return rule.conclusion.args if rule.conclusion.op == "implies" else (TRUE, rule.conclusion)


@pytest.mark.parametrize("name", GENERATORS)
def test_rule_holds_on_random_instances(name):
    random, instances = Random(0), set()
    for _ in range(TRIAL_COUNT):
        try:
            condition, conclusion = split_rule(GENERATORS[name](random))
        except RuleError:
            continue
        if oracle.is_true(condition):
            assert oracle.is_true(conclusion), conclusion
            instances.add(conclusion)
        if len(instances) == INSTANCE_COUNT:
            return
    pytest.fail(f"only {len(instances)} instances met the conditions")


def derive_lhopital(*texts):
    return limits.derive_lhopital(x, *map(parse_term, texts))


# Each instance has a false conclusion, and violates only the condition that its key names.
NECESSITY_WITNESSES = {
    "antiderivative is regular": lambda: derive_fundamental_theorem(None, "-1", "1", "1/x"),
    "antiderivative has the derivative": lambda: derive_fundamental_theorem("x", "0", "1", "x"),
    "antiderivative in a reversed range": lambda: derive_fundamental_theorem("x", "1", "0", "x"),
    "continuity at the lower limit": lambda: derive_fundamental_theorem(None, "0", "1", "log(x)"),
    "continuity at the upper limit": lambda: derive_fundamental_theorem(None, "-1", "0", "1/x"),
    "limit of the antiderivative": lambda: derive_fundamental_theorem(None, "0", "oo", "atan(x)", None, "0"),
    "order for one-sided limits": lambda: derive_fundamental_theorem(None, "0", "0", "atan(1/x)", "pi/2", "-pi/2"),
    "divergence: order": lambda: derive_divergence(None, "0", "0", "log(x)", 0),
    "divergence: derivative": lambda: derive_divergence("1", "0", "1", "log(x)", 0),
    "divergence: no limit": lambda: derive_divergence(None, "0", "1", "x**2", 0),
    "linearity: convergence": lambda: derive_linearity("2/x", "0", "1", ("2", "1/x")),
    "linearity: integrand": lambda: derive_linearity("x", "0", "1", ("2", "x")),
    "sign: convergence": lambda: integrals.derive_integral_sign(make_integral("1/x", "0", "1"), "lt"),
    "sign: order": lambda: integrals.derive_integral_sign(make_integral("1", "1", "0"), "le"),
    "sign: strict order": lambda: integrals.derive_integral_sign(make_integral("1", "1", "1"), "lt"),
    "sign: integrand": lambda: integrals.derive_integral_sign(make_integral("-x", "0", "1"), "le"),
    "split: left": lambda: integrals.derive_integral_split(make_integral("1/x", "0", "2"), ONE),
    "split: right": lambda: integrals.derive_integral_split(make_integral("1/x", "2", "oo"), ONE),
    "subinterval: convergence": lambda: integrals.derive_subinterval(make_integral("1/x", "0", "2"), ZERO, ONE),
    "subinterval: lower": lambda: integrals.derive_subinterval(make_integral("1/x", "1", "2"), ZERO, ONE),
    "subinterval: upper": lambda: integrals.derive_subinterval(make_integral("1/x", "-2", "-1"), -ONE, ZERO),
    "subinterval: order": lambda: integrals.derive_subinterval(make_integral("1/x", "1", "2"), ONE, ZERO),
    "substitution: convergence": lambda: derive_substitution(None, "0", "1", "1/x", "0", "2", "2*x", 1),
    "substitution: start": lambda: derive_substitution(None, "0", "1", "1", "1", "2", "2*x", 1),
    "substitution: end": lambda: derive_substitution(None, "0", "1", "1", "0", "1", "2*x", 1),
    "substitution: order": lambda: derive_substitution(None, "0", "0", "1", "-pi/2", "pi/2", "atan(1/x)", -1),
    "substitution: integrand": lambda: derive_substitution("1", "0", "1", "1", "0", "2", "2*x", 1),
    "substitution: monotonicity": lambda: derive_substitution(None, "-1", "1", "1/x", "1", "1", "x**2", 1),
    "substitution: regularity": lambda: derive_substitution(None, "-1", "1", "1", "1", "-1", "-1/x", 1),
    "domination: convergence": lambda: integrals.derive_domination(make_integral("1/x", "0", "1"), parse_term("2/x")),
    "domination: bound": lambda: integrals.derive_domination(make_integral("-1/x", "0", "1"), ONE),
    "convergence: interior": lambda: derive_convergence_test("1/x", "-1", "1", None, None),
    "convergence: endpoint": lambda: derive_convergence_test("1/x", "0", "1", None, None),
    "convergence: exponent": lambda: derive_convergence_test("1/x", "1", "oo", None, "1/2"),
    "convergence: decay": lambda: derive_convergence_test("1/x", "1", "oo", None, "2"),
    "convergence: order": lambda: derive_convergence_test("(Abs(x) - x)/x**2", "0", "-1", "3/2", None),
    "divergence test: order": lambda: integrals.derive_divergence_test(make_integral("2/x", "0", "0"), 0, ONE),
    "divergence test: growth": lambda: integrals.derive_divergence_test(make_integral("1", "0", "1"), 0, ONE),
    "almost: pointwise": lambda: integrals.derive_almost_everywhere(make_almost("x > 0", "-1", "1"), [ZERO]),
    "failure: order": lambda: integrals.derive_failure_on_interval(make_almost("x > 0", "0", "1"), ZERO, ZERO),
    "failure: inside": lambda: integrals.derive_failure_on_interval(make_almost("x > 0", "0", "1"), -ONE, ZERO),
    "failure: false": lambda: integrals.derive_failure_on_interval(make_almost("x > 0", "0", "1"), ZERO, ONE),
    "open: continuity": lambda: limits.derive_open_condition(x, parse_core_formula("1/x < 1"), ZERO),
    "open: at the point": lambda: limits.derive_open_condition(x, 0 < x, ZERO),
    "continuity: argument": lambda: derive_continuous_limit("exp(1/x)", "1"),
    "continuity: function": lambda: derive_continuous_limit("log(1/x)", "0"),
    "L'Hôpital: numerator": lambda: derive_lhopital("1 + 1/x", "1/x", "1"),
    "L'Hôpital: denominator": lambda: derive_lhopital("1/x", "1 + 1/x", "1"),
    "L'Hôpital: quotient": lambda: derive_lhopital("1/x", "1/x", "2"),
    "L'Hôpital: regularity": lambda: derive_lhopital("log(-x) + 1/x", "1/x + log(-x)/2", "2"),
    "derivative: agreement": lambda: derive_derivative("Abs(x)", "0", "x"),
    "derivative: regularity": lambda: derive_derivative("sqrt(x)", "0", "sqrt(x)"),
    "derivative: convergence": lambda: derive_derivative("Integral(1/y, (y, 0, x))", "1", "Integral(1/y, (y, 0, x))"),
    "derivative: continuity": lambda: derive_derivative(
        "Integral(atan(1/y), (y, 0, x))", "0", "Integral(atan(1/y), (y, 0, x))"
    ),
}


@pytest.mark.parametrize("name", NECESSITY_WITNESSES)
def test_condition_is_required(name):
    condition, conclusion = split_rule(NECESSITY_WITNESSES[name]())
    assert not oracle.is_true(conclusion)
    assert sum(not oracle.is_true(conjunct) for conjunct in get_conjuncts(condition)) == 1


UNIT_INTEGRAL = make_integral("x", "0", "1")
POSITIVITY = derive_assumption(0 < x)
EVENTUAL_POSITIVITY = make_term("eventually", x, 0 < x)
INVALID_APPLICATIONS = {
    "variable in a limit": lambda: integrals.derive_integral_sign(make_integral("x", "0", "x"), "le"),
    "variable in a weight": lambda: integrals.derive_integral_linearity(UNIT_INTEGRAL, [(x, UNIT_INTEGRAL)]),
    "variable in a point": lambda: integrals.derive_integral_split(UNIT_INTEGRAL, x),
    "variable in an exception": lambda: integrals.derive_almost_everywhere(make_almost("x > 1", "0", "1"), [x]),
    "variable in the other integral": lambda: integrals.derive_substitution(
        UNIT_INTEGRAL, make_integral("x*y", "0", "1", y), x, 1, ONE
    ),
    "not an integral": lambda: integrals.derive_integral_sign(x, "le"),
    "other range": lambda: integrals.derive_integral_linearity(UNIT_INTEGRAL, [(ONE, make_integral("x", "0", "2"))]),
    "other relation": lambda: integrals.derive_integral_sign(UNIT_INTEGRAL, "ne"),
    "other sign": lambda: integrals.derive_substitution(UNIT_INTEGRAL, UNIT_INTEGRAL, x, 2, ONE),
    "value at infinity": lambda: derive_fundamental_theorem(None, "0", "oo", "atan(x)"),
    "infinite subinterval": lambda: integrals.derive_subinterval(UNIT_INTEGRAL, ZERO, INFINITY),
    "discontinuous operator": lambda: derive_continuous_limit("floor(1/x)", "0"),
    "infinite argument": lambda: limits.derive_continuous_limit(x, parse_term("exp(x)"), {x: INFINITY}),
    "two arguments of an unnamed function": lambda: derive_continuous_limit("f[1/x, 2/x]", "0"),
    "weak inequality": lambda: limits.derive_open_condition(x, 0 <= x, ZERO),
    "parameter under an integral": lambda: differentiate_term(make_integral("x*y", "0", "1", y), x),
    "diagonal of an unnamed function": lambda: differentiate_term(parse_term("f[x, x]"), x),
    "hypothesis on the variable": lambda: limits.apply_locally(EVENTUAL_POSITIVITY, POSITIVITY),
    "other conclusion": lambda: limits.apply_locally(EVENTUAL_POSITIVITY, derive_conjunction()),
    "other quantifier": lambda: limits.apply_locally(
        make_term("near", x, 0 < x, ZERO), POSITIVITY, derive_assumption(EVENTUAL_POSITIVITY)
    ),
    "other point": lambda: limits.apply_locally(
        make_term("near", x, 0 < x, ZERO), POSITIVITY, derive_assumption(make_term("near", x, 0 < x, ONE))
    ),
    "quadrature with a parameter": lambda: derive_integral_enclosure(make_integral("y", "0", "1"), 1e-6, 9),
    "quadrature to infinity": lambda: derive_integral_enclosure(make_integral("exp(-x)", "0", "oo"), 1e-6, 9),
}


@pytest.mark.parametrize("name", INVALID_APPLICATIONS)
def test_invalid_application_is_rejected(name):
    with pytest.raises(RuleError):
        INVALID_APPLICATIONS[name]()


@pytest.mark.parametrize("limits_", [(), (ONE,)])
def test_local_facts_combine_and_keep_other_hypotheses(limits_):
    op = "near" if limits_ else "eventually"
    premise = derive_assumption(make_term(op, x, 0 < x, *limits_))
    goal = make_term(op, x, make_and(0 < x, y < 1), *limits_)
    theorem = limits.apply_locally(goal, derive_conjunction(POSITIVITY, derive_assumption(y < 1)), premise)
    assert theorem.hypotheses == {premise.conclusion, y < 1}
    for value in (0, 2):
        assert oracle.is_true(make_implies(make_and(*theorem.hypotheses), goal), frozendict({y: oracle.mp.mpf(value)}))


@pytest.mark.parametrize("body", [*FUNCTIONS, "sin(5*x)*erf(x)", "gamma(x + 2)"])
@pytest.mark.parametrize(("lo", "hi"), [("0", "pi"), ("E", "1/2"), ("-1", "1")])
@pytest.mark.parametrize("max_pieces", [1, 6])
def test_enclosure_contains_the_integral(body, lo, hi, max_pieces):
    integral = make_integral(body, lo, hi)
    theorem = derive_integral_enclosure(integral, 1e-12, max_pieces)
    assert theorem is not None or lo != "E" or max_pieces == 1
    if theorem is not None:
        convergence, below, above = theorem.conclusion.args
        assert oracle.is_true(convergence)
        assert (
            oracle.evaluate(below.args[0]) - 1e-12
            <= oracle.evaluate(integral)
            <= oracle.evaluate(above.args[1]) + 1e-12
        )


@pytest.mark.parametrize("function", ["x**3", "Abs(x)", "sqrt(x)"])
@pytest.mark.parametrize("point", FINITE_POINTS)
def test_chain_rule_for_an_unnamed_function(function, point):
    term = parse_term("f[x**2 - 1]*x")
    rule = limits.derive_derivative(make_term("derivative", x, term, y), term)
    values = {make_variable("f", FUNCTION): Lambda((x,), parse_term(function)), y: parse_term(point)}
    assert oracle.is_true(apply_schema_instantiation(rule, values).conclusion)
