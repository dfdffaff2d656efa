from decimal import Decimal
from fractions import Fraction
from random import Random

import mpmath
import pytest
import sympy
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import symvc
from symvc.kernel.definedness import encode_truth, make_sequent
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import INTEGER, make_and
from symvc.printing.text import to_text
from tests.kernel import oracle

RANGES = ["0 < eps < 1", "0 < delta < 1", "m >= 1", "d >= 1"]
VC = "4*(2*m)**d*exp(-m*eps**2/8)"
CLOSED_FORMS = [
    ("4*g*exp(-m*eps**2/8) <= delta", "eps", [*RANGES, "g >= 1"], "eps >= sqrt(8/m*log(4*g/delta))"),
    ("2*exp(-2*m*eps**2) <= delta", "m", RANGES, "m >= log(2/delta)/(2*eps**2)"),
    (f"{VC} <= delta", "m", RANGES, "m >= -8*d/eps**2*LambertW(-eps**2*(delta/4)**(1/d)/(16*d), -1)"),
    ("eps >= sqrt((2*eps + L)/m)", "eps", [*RANGES, "L > 0"], "eps >= 1/m + sqrt(1/m**2 + L/m)"),
    ("N*(1 - eps)**m <= delta", "m", [*RANGES, "N >= 1"], "m >= log(delta/N)/log(1 - eps)"),
    ("x*exp(x) >= c", "x", ["c > 0"], "x >= LambertW(c)"),
    ("x**2 - 5*x + 6 > 0", "x", [], "x < 2 or x > 3"),
    ("Abs(2*x - 1) == 3", "x", [], "x == -1 or x == 2"),
    ("x**3 <= -8", "x", [], "x <= -2"),
    ("Max(1/m, sqrt(d/m)) <= eps", "m", RANGES, "m >= Max(1/eps, d/eps**2)"),
    ("log(p) - log(1 - p) <= t", "p", ["0 < p < 1"], "p <= exp(t)/(exp(t) + 1)"),
    ("exp(x)/(1 + exp(x)) >= p", "x", ["0 < p < 1"], "x >= log(p/(1 - p))"),
    ("(1 + u)*log(1 + u) - u >= c", "u", ["u > 0", "c > 0"], "u >= exp(LambertW((c - 1)/E) + 1) - 1"),
    ("log(m)**2/m <= eps", "m", ["m >= 8", "0 < eps < 1/2"], "m >= 4/eps*LambertW(-sqrt(eps)/2, -1)**2"),
    ("floor(x/3) < 2", "x", [], "x < 6"),
    ("exp(x) <= -1", "x", [], "False"),
]
UNCONSTRAINED = [
    ("4*g*exp(-n*eps**2/8) <= delta", "eps"),
    ("m >= a*log(m) + b", "m"),
    ("x*log(x) < c", "x"),
    ("a*x**2 + b*x + c <= 0", "x"),
    ("x/(1 + x) <= c", "x"),
    ("sqrt(2*v*L/m) + L/(3*m) <= eps", "m"),
    ("log(N)/eta + eta*T/8 <= R", "eta"),
    ("cosh(x) <= c", "x"),
    ("sqrt(d*log(m)/m) + sqrt(c/m) <= eps", "m"),
]


def assert_agrees_with_sampling(solution):
    """Check `solution` at random points, with an evaluator that shares no code with the kernel's."""
    problem, inversion, rng = solution.query.problem, solution.inversion, Random(1)
    conditions = [encode_truth(lower_term(formula)) for formula in inversion.conditions]
    hypothesis = make_and(make_sequent(problem)[0], *conditions)
    sample_values = list(map(Fraction, ["-3", "-1/2", "1/20", "1/3", "9/10", "1", "2", "3", "40"]))
    comparison_count = 0
    with ctx.workprec(200):
        for _ in range(300):
            point = {v: rng.choice(sample_values) for v in problem.variables}
            point[solution.query.x] *= rng.choice([1, 1, 10**3, 10**6])
            is_well_sorted = all(v.sort != INTEGER or point[v].denominator == 1 for v in point)
            if is_well_sorted and oracle.evaluate_formula(hypothesis, point):
                claim = oracle.evaluate_formula(lower_term(problem.claim), point)
                answer = oracle.evaluate_formula(lower_term(inversion.answer), point)
                if None not in (claim, answer):
                    comparison_count += 1
                    assert claim == answer if inversion.is_equivalent else claim or not answer, point
    assert comparison_count


@pytest.mark.parametrize(("claim", "x", "ranges", "answer"), CLOSED_FORMS)
def test_the_answer_is_in_textbook_form(claim, x, ranges, answer):
    solution = symvc.solve(claim, x, ranges)
    assert (solution.status, to_text(solution.inversion.answer), solution.conditions) == ("equivalent", answer, [])
    assert_agrees_with_sampling(solution)


@pytest.mark.parametrize(("claim", "x"), UNCONSTRAINED)
def test_side_conditions_are_sufficient(claim, x):
    solution = symvc.solve(claim, x)
    assert solution.conditions
    assert_agrees_with_sampling(solution)


def test_sign_that_makes_the_claim_constant_is_not_assumed():
    assert [str(condition) for condition in symvc.solve("x - log(1 + exp(x)) >= c", "x").conditions] == ["c < 0"]


def test_the_large_root_is_on_lamberts_lower_branch():
    m, d, eps, delta = sympy.symbols("m d eps delta", positive=True)
    solution = symvc.solve(sympy.Eq(4 * (2 * m) ** d * sympy.exp(-m * eps**2 / 8), delta), m)
    twentieth = sympy.Rational(1, 20)
    assert solution.direction == "=="
    assert sympy.ceiling(solution.expr.subs({d: 10, eps: twentieth, delta: twentieth}).evalf(30)) == 452957


def test_lambert_w_solution_has_an_elementary_sufficient_bound():
    sufficient = symvc.solve(f"{VC} <= delta", "m", RANGES).sufficient
    assert sufficient.status == "sufficient"
    assert str(sufficient) == "only sufficient: m >= 16*d/eps**2*log(32*d/eps**2) + 16/eps**2*log(4/delta)"
    assert_agrees_with_sampling(sufficient)


def test_single_root_is_squared_instead_of_split():
    solution = symvc.solve("sqrt(K*T*log(T)) <= eps*T", "T", ["K >= 2", "T >= 3", "0 < eps < 1"])
    assert str(solution.sufficient) == "only sufficient: T >= 2*K/eps**2*log(2*K/eps**2)"
    formulas = [line.partition(": ")[2] for line in solution.explain().splitlines()]
    assert len(set(formulas)) == len(formulas)


@pytest.mark.parametrize("name", ["vc-polynomial", "vc-sauer", "vc-rademacher"])
def test_with_no_closed_form_the_answer_is_only_sufficient(name):
    exact = symvc.bound(name, d=3, eps=0.1, delta=0.1)
    solution, tenth = exact.bound.formula("m"), sympy.Rational(1, 10)
    assert (solution.status, solution.direction) == ("sufficient", ">=")
    values = {s: {"d": 3}.get(s.name, tenth) for s in solution.expr.free_symbols}
    assert exact.m <= solution.expr.subs(values).evalf() <= 6 * exact.m


def test_values_among_the_hypotheses_give_the_least_integer():
    solution = symvc.solve(f"{VC} <= delta", "m", ["d == 10", "eps == 0.05", "delta == eps", "m >= 1"], "m")
    assert solution.least == 452957
    assert str(solution.value) == "452956.864723099"


@pytest.mark.parametrize(
    ("claim", "expected_intervals"),
    [
        ("2**n >= n**10", [(0, 1), (59, None)]),
        ("factorial(n) >= 10**n", [(0, 0), (25, None)]),
        ("2**(-n) + 1/n <= 1/8 + 1/3", [(3, None)]),
        ("n*log(n)*log(log(n)) <= 1000", [(2, 129)]),
    ],
)
def test_every_integer_interval_is_found(claim, expected_intervals):
    solution = symvc.solve(claim, "n", "n >= 0", "n")
    intervals = [(interval.lo, interval.hi) for interval in solution.stretches if interval.outcome == "holds"]
    assert intervals == expected_intervals


@pytest.mark.parametrize("digits", [3, 40, 1000])
def test_a_root_is_enclosed_to_any_number_of_digits(digits):
    (root,) = symvc.solve("exp(x) + log(x) == 3", "x", digits=digits).values
    with mpmath.workdps(digits + 20):
        expected = Decimal(str(mpmath.findroot(lambda x: mpmath.exp(x) + mpmath.log(x) - 3, 1)))
    assert root.lo < expected < root.hi
    assert (root.high - root.low, len(str(root.low))) == (1, digits)


@settings(max_examples=15)
@given(st.lists(st.integers(-6, 6), min_size=3, max_size=3), st.sampled_from(["<", "<=", ">="]))
def test_intervals_of_a_random_claim_agree_with_evaluation(weights, sign):
    claim = "{}*log(n) + {}*sqrt(n) + {}*exp(-n/7) {} n/4".format(*(f"({w})" for w in weights), sign)
    solution = symvc.solve(claim, "n", "n >= 1", "n")
    for interval in solution.stretches:
        for n in {interval.lo, interval.hi or 3 * interval.lo, (interval.lo + (interval.hi or 10**4)) // 2}:
            expected = oracle.evaluate_formula(oracle.parse_core_formula(claim), {oracle.n: Fraction(n)})
            assert expected in (interval.outcome == "holds", None)
    assert solution.stretches[0].lo == 1
    assert solution.stretches[-1].hi is None


def test_a_pole_is_not_a_root():
    assert [str(root) for root in symvc.solve("exp(x) + 1/(x**2 - 2) == 0", "x", "x > 1", digits=4).values] == ["1.316"]


def test_a_claim_that_cannot_be_solved_is_unknown():
    solution = symvc.solve("a*x + exp(x) + log(x) == b", "x")
    assert (solution.status, solution.expr, solution.least) == ("unknown", None, None)


def test_explain_lists_the_steps():
    assert "take logarithms: 2*m*eps**2 >= log(2/delta)" in symvc.solve(*CLOSED_FORMS[1][:3]).explain()


def test_markdown_representation_contains_latex():
    markdown = symvc.solve(*CLOSED_FORMS[0][:3])._repr_markdown_()
    assert r"\varepsilon \ge \sqrt{\frac{8}{m} \log\frac{4g}{\delta}}" in markdown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x + y <= 1", "z"), "'z' does not occur in the claim; its variables are x, y"),
        (("x <= y", "x", ["y > 1", "y < 0"]), "contradict"),
        (("x <= y", "x", ["y == 2", "y < 1"]), "y < 1 is required, but y = 2"),
        (("x <= n", "x", ["n == 1/2"], "n"), "n is an integer"),
        (("x <= 1", "x", (), (), 0), "digits must be"),
        (("x <= 1", "x", (), (), 5, 0), "timeout"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(symvc.SymvcError, match=cause):
        symvc.solve(*arguments)
