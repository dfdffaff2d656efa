"""How `derivation`, `calc`, `define`, `cited` and `slip` parse user code. Nothing is proved here."""

from inspect import currentframe

import pytest
import sympy
from sympy import IndexedBase, Sum, Symbol, binomial, log, sqrt, symbols

from symvc import SymvcError, calc, cited, computation, define, derivation, slip
from symvc.kernel.terms import INTEGER
from symvc.printing.text import to_text

x, y = symbols("x y")
m, d, i = symbols("m d i", integer=True)
eps = Symbol("epsilon", positive=True)


@define
def kappa(m, d):
    return Sum(binomial(m, i), (i, 0, d))


def format_problem(problem):
    return to_text(problem.claim), [to_text(hypothesis) for hypothesis in problem.given]


def make_chain(*relations):
    def body():
        chain = calc(x)
        for step, relation in enumerate(relations, 1):
            chain = getattr(chain, relation)(x + step)
        return chain

    return derivation(body)


@pytest.mark.parametrize(
    ("relations", "overall"),
    [("eq eq", "eq"), ("eq le eq", "le"), ("lt le", "lt"), ("le lt le", "lt"), ("ge eq", "ge"), ("ge gt eq", "gt")],
)
def test_a_chain_has_an_overall_relation(relations, overall):
    claim = make_chain(*relations.split()).statement.claim
    assert (claim.op, to_text(claim.args[0]), to_text(claim.args[1])) == (overall, "x", f"x + {len(relations.split())}")


@pytest.mark.parametrize("relations", ["le ge", "lt eq gt", "ge eq le", "le implies"])
def test_a_chain_cannot_mix_directions(relations):
    with pytest.raises(SymvcError, match="this chain mixes"):
        make_chain(*relations.split())


def test_one_implication_makes_a_chain_of_equivalences_an_implication():
    result = derivation(lambda: calc(x > 1).iff(2 * x > 2).implies(x > 0))
    assert to_text(result.statement.claim) == "x > 1 ==> x > 0"


def test_each_step_keeps_its_form_its_reason_and_its_line():
    first = currentframe().f_lineno + 6

    @derivation
    def result():
        return (
            calc(x / x + sqrt(y) ** 2)
            .eq(1 + y, why="cancel")
            .le(
                2 + y,
            )
        )  # fmt: skip

    assert [(to_text(step.claim), step.why, step.location.line) for step in result.steps] == [
        ("x/x + sqrt(y)**2 == 1 + y", "cancel", first),
        ("1 + y <= 2 + y", "", first + 1),
    ]


def test_sympy_evaluates_again_afterwards_even_after_an_error():
    with pytest.raises(ZeroDivisionError):
        derivation(lambda: x / x <= 1 // 0)
    assert x / x is sympy.S.One


def test_hypotheses_are_text_relations_lambdas_and_assumptions():
    result = derivation(given=["1 <= d <= m", x > 0, lambda: [y / y >= 1]])(lambda: eps * m >= 0)
    assert format_problem(result.statement) == ("epsilon*m >= 0", ["epsilon > 0", "1 <= d <= m", "x > 0", "y/y >= 1"])


def test_text_resolves_names_in_the_enclosing_scope():
    result = derivation(given="eps < z", integers="z")(lambda: "kappa(m, 0) >= eps")
    assert format_problem(result.statement) == ("kappa(m, 0) >= epsilon", ["epsilon > 0", "epsilon < z"])
    assert [v.name for v in result.statement.variables if v.sort == INTEGER] == ["m", "z"]


def test_a_definition_can_be_text_and_can_be_evaluated():
    entropy = define("H(p) = -p*log(p)")
    assert entropy(sympy.E).doit() == -sympy.E
    assert kappa(5, 2).doit() == 16


def test_a_slip_inherits_an_omitted_claim_or_hypotheses():
    result = derivation(given="x > 1", slips=[slip(given="x > 0"), slip("log(x) > 1")])(lambda: log(x) > 0)
    assert [format_problem(variant.problem) for variant in result.slips] == [
        ("log(x) > 0", ["x > 0"]),
        ("log(x) > 1", ["x > 1"]),
    ]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: calc(x), "belongs in the body of a @derivation"),
        (lambda: derivation(lambda: None), "must return a relation"),
        (lambda: derivation(lambda: calc(x)), "at least one step"),
        (lambda: derivation(lambda: x + 1), "expected a relation"),
        (lambda: derivation(lambda: x + 1 == 1 + x), "write Eq(a, b)"),
        (lambda: derivation(given=[eps > 0])(lambda: x <= x), "a bare True"),
        (lambda: derivation(lambda: calc(x / 2).eq(1 / 2 * x)), "write Rational(1, 2)"),
        (lambda: derivation(lambda: calc(x).le(x <= 1)), "expected an expression"),
        (lambda: derivation(lambda: calc(x).le(x, using=["AM-GM"])), "using takes derivations"),
        (lambda: derivation(lambda: calc(x).le(x, [kappa])), "earlier results go in using"),
        (lambda: derivation(lambda: Symbol("m") <= m), "both named 'm'"),
        (lambda: derivation(["x > 0"]), "name each option"),
        (lambda: derivation(kind="axiom")(lambda: x <= x), "kind is one of"),
        (lambda: derivation(slips=["x > 0"])(lambda: x <= x), "list of slip"),
        (lambda: slip(why="nothing changes"), "another claim"),
        (lambda: cited("t", "x >= 0", source=" "), "needs its source"),
        (lambda: define("f(x) = x + y"), "uses 'y'"),
        (lambda: define("f(x, x) = x"), "a different name"),
        (lambda: define("f = 1"), "expected a definition"),
        (lambda: computation()(lambda: iter(())), "at least one"),
    ],
)
def test_invalid_usage_is_rejected(write, cause):
    with pytest.raises(SymvcError) as caught:
        write()
    assert cause in str(caught.value)


def test_text_may_call_a_sequence_by_its_python_name():
    edge = IndexedBase("gamma", positive=True)

    @derivation(given=["edge[i] <= 1"])
    def edges():
        return Sum(edge[i], (i, 1, m)) <= m

    assert format_problem(edges.statement)[1] == ["ForAll(gamma[i] > 0, (i, 1, m))", "ForAll(gamma[i] <= 1, (i, 1, m))"]
