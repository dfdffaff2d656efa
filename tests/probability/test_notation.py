import pytest
from sympy import Eq, Function, IndexedBase, Rational, Sum, Symbol, latex, symbols

import symvc
from symvc.printing.text import to_text
from symvc.probability import (
    Distribution,
    Event,
    Every,
    Expect,
    FunctionClass,
    Inf,
    Prob,
    RandomVariable,
    Signs,
    Some,
    SumOver,
    Sup,
    Var,
    independent_variables,
    named,
    with_probability,
)
from symvc.syntax.problem import parse_problem

m, i = symbols("m i", integer=True)
D = Distribution("D")
S, z = D.sample("S", m), D.point("z")
G = FunctionClass("G", D, range=(0, 1))
g = G.member("g")


def format_hypotheses(claim):
    return [to_text(hypothesis) for hypothesis in parse_problem(claim).given]


def test_declarations_become_hypotheses_with_the_assumptions_of_their_symbols():
    X = RandomVariable("X", range=(0, Symbol("b", positive=True)), mean=1, variance=2)
    assert format_hypotheses(Prob(X > 1) <= 1) == ["b > 0", "always 0 <= X <= b", "Expect(X) == 1", "Var(X) == 2"]


def test_a_sample_is_not_empty():
    assert "m >= 1" in format_hypotheses(Expect(g(S[1])) <= 1)


def test_variables_may_depend_on_each_other_unless_declared_not_to():
    X = RandomVariable("X", range=(0, 1))
    for independent, status in ((False, "refuted"), (True, "proved")):
        Y = RandomVariable("Y", range=(0, 1), independent=independent)
        assert symvc.prove(Eq(Expect(X * Y), Expect(X) * Expect(Y))).status == status


def test_independent_variables_need_not_share_a_distribution():
    for X, status in (
        (independent_variables("X", 2, range=(0, 1)), "refuted"),
        (RandomVariable("X", (0, 1)).copies(2), "proved"),
    ):
        assert symvc.prove(Eq(Expect(X[1]), Expect(X[2]))).status == status


def test_ghost_sample_is_independent():
    ghost = S.ghost()
    assert symvc.prove(Eq(Expect(g(S[1]) * g(ghost[1])), Expect(g(z)) ** 2)).status == "proved"
    assert symvc.prove(Eq(Expect(g(S[1]) * g(S[1])), Expect(g(z)) ** 2)).status == "refuted"


def test_the_variance_of_a_conditional_mean_is_not_the_total_variance():
    f, w = D.function("f", range=(0, 1)), D.point("w")
    assert symvc.prove(Eq(Var(Expect(f(z, w), over=w)), Var(f(z, w)))).status == "refuted"


def test_a_conditional_mean_needs_values_only_on_its_event():
    X = RandomVariable("X", range=(0, 1))
    large = X >= Rational(1, 2)
    assert symvc.prove(Expect(1 / X, given=large) <= 2, Prob(large) > 0, timeout=0.5).status != "refuted"
    assert symvc.prove(Expect(1 / X, given=X < 1) >= 0, Prob(X < 1) > 0).status == "refuted"


def test_a_range_does_not_capture_a_symbol_as_the_argument():
    x, y = symbols("x y")
    assert format_hypotheses(D.function("f", range=(0, x))(y) <= y) == ["Every(x', 0 <= f[x'] <= x)"]


@pytest.mark.parametrize("index", [i, Symbol("i")])
def test_each_independent_variable_has_its_own_mean(index):
    X = independent_variables("X", m, mean=IndexedBase("mu")[index])
    assert format_hypotheses(Expect(Sum(X[index], (index, 1, m))) >= 0) == [
        "m >= 1",
        "ForAll(Expect(X[i]) == mu[i], (i, 1, m))",
    ]


def test_other_symbol_is_not_treated_as_index():
    mu, k = IndexedBase("mu"), Symbol("k")
    X = independent_variables("X", m, mean=mu[k])
    with pytest.raises(symvc.SymvcError, match=r"'k' is both the index .* must be i"):
        format_hypotheses(Eq(Expect(Sum(X[k], (k, 1, m))), m * mu[1]))


def test_bound_symbol_is_restricted_by_its_assumptions():
    p, x = Symbol("p", positive=True), Symbol("x")
    assert str(Inf(p, (p + 1) ** 2)) == str(Inf(Symbol("p"), (Symbol("p") + 1) ** 2, where=Symbol("p") > 0))
    assert (str(Some(p, p < x)), str(Every(p, p > x))) == ("Some(p, p > 0 and p < x)", "Every(p, p > 0 ==> p > x)")


def test_a_function_keeps_its_assumptions_inside_an_expectation():
    assert "F[m] > 0" in format_hypotheses(Expect(Function("F", positive=True)(m) * g(z)) >= 0)


def test_only_an_independent_variable_can_be_held_fixed():
    X, Y = RandomVariable("X"), RandomVariable("Y")
    assert Expect(X * Y, over=[X, Y]) == Expect(X * Y)
    assert Expect(X * Expect(Y), over=X) == Expect(X * Expect(Y))
    for body, over in ((X * Y, X), (X.copies(m)[1] * Y.copies(m)[1], X.copies(m))):
        with pytest.raises(symvc.SymvcError, match="Y cannot be held fixed"):
            Expect(body, over=over)


def test_with_probability():
    X = RandomVariable("X", range=(0, None), mean=1)
    assert symvc.prove(with_probability(Rational(9, 10), X < 10)).status == "proved"


def test_a_named_quantity_prints_as_its_name_and_proves_as_its_value():
    risk = named("R", Expect(g(z)), g)
    assert (str(risk), latex(risk)) == ("R(g)", "R(g)")
    assert symvc.prove(risk <= 1).status == "proved"


def test_free_symbols_are_exposed_to_sympy():
    assert Expect(Sum(g(S[i]), (i, 1, m))).free_symbols == {m}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Prob(Event("A") and Event("B")), "combine events with &"),
        (lambda: S[0], "entries run from 1 to m"),
        (lambda: D.sample("S", 3)[4], "has no entry 4"),
        (lambda: D.sample("S", Symbol("n")), "must be a positive integer"),
        (lambda: D.sample("S", 0), "must be a positive integer"),
        (lambda: Expect(z), "z is not a number"),
        (lambda: m * S[1], "is not a number"),
        (lambda: g(1), "takes a point from D"),
        (lambda: g(Distribution("Q").point("q")), "takes a point from D"),
        (lambda: Expect(m), "nothing here is random"),
        (lambda: Var(g(z), over=g), "not a sample, a point"),
        (lambda: Prob(g(z)), "expected a relation"),
        (lambda: Sup(g(z), g), "expected a member of a class"),
        (lambda: SumOver(i, m), "use Sum"),
        (lambda: G.dichotomies(Signs("sigma", m)), "is not a sample of the points"),
        (lambda: Expect(g(S[1]) + g(D.sample("S", 2)[1])), "two samples of different sizes"),
        (lambda: RandomVariable("X", range=1), "is a pair"),
        (lambda: RandomVariable("X", mean=0.5), "is a float"),
        (lambda: RandomVariable("two words"), "expected a name"),
        (lambda: FunctionClass("G", (0, 1)), "needs the Distribution"),
        (lambda: Expect(g(S[1])).subs(m, 2), "subs cannot reach m"),
    ],
)
def test_invalid_input_raises_descriptive_error(mistake, message):
    with pytest.raises(symvc.SymvcError, match=message):
        mistake()


def test_operands_of_an_event_are_in_the_same_order_in_every_run():
    a, b, c, d, e = map(Event, "ABCDE")
    assert str(Prob(d & a & e & c & b)) == "Prob(A and B and C and D and E)"
