"""Text in a derivation that uses the notation of probability means what the same Python does."""

import pytest
from sympy import Sum, Symbol, symbols

from symvc import ParseError, calc, check, define, derivation
from symvc.probability import Distribution, Expect, FunctionClass, Inf, Prob, RandomVariable, Sup, Var

m, i = symbols("m i", integer=True)
mu, t, s = Symbol("mu"), Symbol("t", positive=True), Symbol("s", positive=True)
X = RandomVariable("X", range=(0, 1), mean=mu)
D = Distribution("D")
S = D.sample("S", m)
G = FunctionClass("G", D, range=(0, 1))
g = G.member("g")
second_moment = Expect(X**2)


@define
def square(mu):
    return mu**2


@pytest.mark.parametrize(
    ("text", "build_claim"),
    [
        ("Prob(X >= t) <= Expect(X)/t", lambda: Prob(X >= t) <= Expect(X) / t),
        ("Var(X) <= second_moment", lambda: Var(X) <= second_moment),
        ("Expect(square(X)) <= mu", lambda: Expect(square(X)) <= mu),
        ("Inf(s, s + t) <= t", lambda: Inf(s, s + t) <= t),
        ("G.growth(m) <= 2**m", lambda: G.growth(m) <= 2**m),
        ("Expect(Sup(g, Sum(g(S[i]), (i, 1, m)))) <= m", lambda: Expect(Sup(g, Sum(g(S[i]), (i, 1, m)))) <= m),
    ],
)
def test_text_states_the_same_problem_as_python(text, build_claim):
    from_text, from_python = derivation(lambda: text).statement, derivation(build_claim).statement
    assert from_text.claim is from_python.claim
    assert set(from_text.given) == set(from_python.given)


def test_a_chain_in_text_is_checked():
    @derivation(given="Expect(X) <= 1/2")
    def moments():
        return calc("Var(X)").le("second_moment").le("Expect(X)").le("1/2").le("mu")

    assert [step.status for step in check(moments).steps] == ["proved", "proved", "proved", "refuted"]


def test_text_without_the_notation_keeps_its_names_as_real_variables():
    result = derivation(lambda: "second_moment + X <= g")
    assert {variable.name for variable in result.statement.variables} == {"second_moment", "X", "g"}


def test_text_cannot_declare():
    with pytest.raises(ParseError, match="assign it in Python"):
        derivation(lambda: "Expect(g(S.ghost()[1])) <= 1")
