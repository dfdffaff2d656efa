"""Text with declarations must state the same problem as `symvc.probability`."""

import random
import re
from contextlib import suppress
from itertools import product

import pytest
import sympy

import symvc
from symvc import probability
from symvc.errors import ParseError, SymvcError
from symvc.printing.text import to_text
from symvc.syntax.declarations import PROBABILITY_FUNCTIONS, SYMBOL_FUNCTIONS
from symvc.syntax.linear_algebra.functions import LINEAR_ALGEBRA_FUNCTIONS
from symvc.syntax.problem import parse_problem
from symvc.syntax.text import MAX_DEPTH, PROBABILITY_OPERATORS, TextParser, parse_formula
from tests.automation.tactics.probability import claims
from tests.syntax.problems import normalize_problem

# The objects of claims.py, by the names that they print as.
DECLARATIONS = {
    "m": "m = Symbol(integer=True)",
    "i": "i = Symbol(integer=True)",
    "j": "j = Symbol(integer=True)",
    "N": "N = Symbol(integer=True)",
    "t": "t = Symbol(positive=True)",
    "s": "s = Symbol(positive=True)",
    "D": "D = Distribution()",
    "S": "S = D.sample(m)",
    "S'": "S' = S.ghost()",
    "T": "T = D.sample(m)",
    "z": "z = D.point()",
    "sigma": "sigma = Signs(m)",
    "r": "r = Sign()",
    "G": "G = FunctionClass(D, range=(0, 1))",
    "K": "K = FunctionClass(D, range=(0, 1), size=N)",
    "H": "H = FunctionClass(D, values=(-1, 1))",
    "F": "F = FunctionClass(D)",
    "g": "g = G.member()",
    "k": "k = K.member()",
    "h": "h = H.member()",
    "u": "u = F.member()",
    "f": "f = D.function(range=(0, 1))",
    "A": "A = G.learner()",
    "X": "X = RandomVariable(range=(0, 1))",
    "Y": "Y = RandomVariable(range=(-1, 2))",
    "W": "W = RandomVariable(range=(1, 3), independent=True)",
    "U": "U = RandomVariable(variance=v, mean=mu)",
    "V": "V = RandomVariable(variance=1, independent=True)",
    "Z": "Z = RandomVariable(range=(0, None), mean=mu)",
    "Q": "Q = RandomVariable()",
    "C": "C = RandomVariable(range=(a, b), mean=0)",
    "B": "B = RandomVariable(values=(0, 1), mean=p)",
    **{f"{name}s": f"{name}s = {name}.copies(m)" for name in "XUCB"},
    "I": "I = independent_variables(m, range=(0, 1))",
    "J": "J = independent_variables(m, variance=c[i])",
    **{name: f"{name} = Event()" for name in ("A1", "A2", "A3")},
}
CLAIMS = claims.TRUE | claims.FALSE | claims.TRUE_ONLY_IF_FINITE


def select_declarations(*texts):
    """Return the declarations that `texts` need, in order."""
    text = " ".join(texts)
    names = {*re.findall(r"\w+'?", text), *(f"{name}s" for name in re.findall(r"\b([XUCB])\[", text))}
    for name, declaration in reversed(DECLARATIONS.items()):
        if name in names:
            names.update(re.findall(r"\w+'?", declaration))
    return [declaration for name, declaration in DECLARATIONS.items() if name in names]


def parse_declared(claim, *given):
    return parse_problem(claim, given, let=select_declarations(claim, *given))


@pytest.mark.parametrize("name", CLAIMS)
def test_printed_claim_parses_to_the_same_problem(name):
    expected = CLAIMS[name].problem
    given = [
        source if isinstance(source, str) else to_text(parse_problem(source).claim) for source in CLAIMS[name].given
    ]
    actual = parse_declared(to_text(expected.claim), *given)
    assert normalize_problem(actual) == normalize_problem(expected)


@pytest.mark.parametrize(
    "claim",
    [
        "Expect(X*W, over=W) <= Expect(X*g(z), over=X)",
        "Expect(X*Y*W, over=[X, Y]) <= Expect(X*W, over=(W,))",
        "Expect(X*X.copies(m)[1], over=X.copies(m)) <= Expect(X*X.copies(m)[1], over=X)",
        "Expect(I[1]*X, over=I) <= Var(I[1]*X, over=X)",
        "Expect(X, given=A1) <= Prob(A1 | A2, over=None, given=~A3)",
        "Expect(Var(g(z) + g(S[1]), over=z), S) <= Var(Expect(g(z) + g(S[1]), over=z))",
        "Prob(g(z) > t, over=z, given=g(S[1]) > 0) <= 1",
        "Sup(t, 1/t) <= Inf(t, t, where=t > x)",
        "Every(t, Some(j, j > t))",
        "Every(x, Some(D, Expect(g(z)) > x))",
        "SumOver(h, h(S[1]), on=S) <= SumOver(h, 1, on=[S, T]) + H.dichotomies(S, T)",
        "K.size <= max_growth(m, H.vcdim)",
        "with_probability(x, Every(g, g(S.replacing(2, z)[1]) > t))",
        "Expect(f(A(S), S, z, j, x)) <= Sum(Expect(f(i)*r), (i, 1, m))",
        "named('R', Expect(g(z)), g, latex='L') <= 1",
    ],
)
def test_same_source_means_the_same_in_python(claim):
    declarations = select_declarations(claim)
    namespace = vars(sympy) | vars(probability) | {"x": sympy.Symbol("x")}
    for declaration in declarations:
        name = declaration.split()[0]
        is_named = not re.search(r"ghost|copies", declaration)
        exec(declaration.replace("(", f"('{name}', ", 1) if is_named else declaration, namespace)
    with sympy.evaluate(False):
        expected = parse_problem(eval(claim, namespace))
    assert normalize_problem(parse_problem(claim, let=declarations)) == normalize_problem(expected)
    if "named" not in claim and "Every(t" not in claim:  # reading back would repeat the assumption on t
        printed = to_text(expected.claim)
        assert normalize_problem(parse_declared(printed))[0] is normalize_problem(expected)[0]


def test_text_has_every_python_function():
    assert {*PROBABILITY_FUNCTIONS, "Indicator"} == {*probability.__all__, "exists"}


@pytest.mark.parametrize("constructor", ["Symbol", "IndexedBase", "Function"])
def test_assumptions_agree_with_sympy(constructor):
    signs = ["real", "positive", "negative", "nonnegative", "nonpositive", "nonzero"]
    claim = {"Symbol": "a > 1", "IndexedBase": "a[2] > 1", "Function": "a(2) > 1"}[constructor]
    for sign, kind in product(signs, ["real", "integer", "even", "odd"]):
        keywords = ", ".join(f"{keyword}=True" for keyword in {sign, kind})
        source = f"{constructor}('a', {keywords})"
        with sympy.evaluate(True):
            namespace = {"a": eval(source, vars(sympy).copy())}
            expected = parse_problem(sympy.Gt(eval(claim.removesuffix(" > 1"), namespace), 1, evaluate=False))
        assert parse_problem(claim, let=f"a = {source}") == expected, source


def test_several_names_share_a_constructor():
    expected = parse_problem("m <= n", integers="m n")
    assert parse_problem("m <= n", let="m, n = Symbol(integer=True)") == expected
    assert parse_problem("m <= n", let='m, n = symbols("m n", integer=True)') == expected


def test_abbreviation_is_bound_where_it_is_used():
    declarations = [*select_declarations("g(z)"), "risk = Expect(g(z))", "bad = risk > x"]
    assert parse_problem("Some(g, bad)", let=declarations) == parse_declared("Some(g, Expect(g(z)) > x)")


def test_equals_sign_in_an_event_is_an_equation():
    assert parse_declared("Prob(X = 1, given=Y = 0) = 1") == parse_declared("Prob(X == 1, given=Y == 0) == 1")


def test_integers_apply_to_bound_variables():
    assert symvc.prove("Every(n, n <= n**2)", integers="n").status == "proved"
    assert symvc.prove("Every(n, n <= n**2)").status != "proved"
    n = sympy.Symbol("n", integer=True)
    universal = parse_problem("Every(n, n <= n**2) and n < 5", n > 0).claim.args[0]
    assert universal.args[0].sort == "integer"


def test_unused_declaration_is_still_a_hypothesis():
    assert list(map(to_text, parse_problem("n >= 1", (), "n", "sigma = Signs(n)").given)) == ["n >= 1"]
    assert symvc.prove("mu <= 1", let="X = RandomVariable(range=(0, 1), mean=mu)").status != "refuted"


def test_sides_may_have_different_numbers_of_copies():
    problem = parse_declared("Expect(X.copies(2)[1]) == Expect(X.copies(3)[1])")
    assert problem.claim.args[0] is not problem.claim.args[1]


@pytest.mark.parametrize(
    ("claim", "column", "cause"),
    [
        ("Expect(x) > 0", 1, "nothing here is random"),
        ("Var(x) == 0", 1, "--let"),
        ("E[X] <= 1", 1, "write Expect(...)"),
        ("1 >= E_S[a[1]*g(S[1])]", 6, "write Expect(...)"),
        ("P[X > 0] <= 1", 1, "write Prob(...)"),
        ("Var[X] <= 1", 1, "write Var(...)"),
        ("Cov[X, Y] <= 1", 1, "declare Cov = IndexedBase()"),
        ("E(X) <= 1", 1, "did you mean 'Expect'"),
        ("P(A1) <= 1", 1, "did you mean 'Prob'"),
        ("Pr(X > 0) <= 1", 1, "did you mean 'Prob'"),
        ("p(1 - p) <= 1", 1, "a product needs '*'"),
        ("Prob(A1, A2) <= 1", 1, "Prob(A & B)"),
        ("Prob(X > 0, Y > 0) <= 1", 1, "Prob(A & B)"),
        ("Expect(g(S.ghost()[1])) > 0", 12, "a declaration of its own"),
        ("expect(X) > 0", 1, "did you mean 'Expect'"),
        ("1 + z > 0", 5, "z is neither a number nor a relation"),
        ("Expect(z) > 0", 1, "z is not a number"),
        ("Prob(X) > 0", 1, "expected a relation"),
        ("Expect(X > 0) > 0", 1, "expected an expression"),
        ("Expect(X, ovr=X) > 0", 1, "unexpected keyword argument 'ovr'"),
        ("Sup(x, x, wher=x < 1) > 0", 1, "unexpected keyword argument 'wher'"),
        ("Expect(X, over=X, over=X) > 0", 19, "repeated"),
        ("Expect(over=X, X) > 0", 16, "cannot follow a keyword"),
        ("Expect(X, over=[]) > 0", 1, "at least one"),
        ("Expect(X*Y, over=X) > 0", 1, "Y cannot be held fixed"),
        ("Expect() > 0", 1, "missing a required argument"),
        ("Expect(X > 0", 13, "the text ends"),
        ("Sup(+t, t) > 0", 1, "a symbol to range over"),
        ("Sup(i, a_i, where=1 <= i <= m) > 0", 1, "a[i]"),
        ("Expect(X_1 + X) > 0", 8, "write X[1]"),
        ("Expect(X' - X) > 0", 8, "declare it"),
        ("Expect(Expect(X[1]*W, over=X)**2) > 0", 8, "over=X.copies(n)"),
        ("named('R', x, latex='#1') > 0", 1, "which has none"),
        ("Expect(Y[1]) > 0", 8, "Y.copies(n)[i]"),
        ("Expect(g(S[0])) > 0", 10, "no entry 0"),
        ("Expect(g(S[1, 2])) > 0", 10, "2 indices"),
        ("t[1] > 0", 1, "cannot take"),
        ("t(1 + t) > 0", 1, "a product needs '*'"),
        ("Sum(1, (S, 1, m)) > 0", 9, "cannot be an index"),
        ("G.vc > 0", 3, "it has member, learner, size"),
        ("G.__class__ > 0", 3, "no attribute"),
        ("G.growth > 0", 1, "a function is neither"),
        ("Expect(RandomVariable()) > 0", 8, "--let"),
        ("R = RandomVariable()", 5, "--let"),
        ("Expect(X.copies(2)[1]*X.copies(3)[1]) > 0", 8, "different sizes"),
    ],
)
def test_formula_error_reports_column_and_cause(claim, column, cause):
    with pytest.raises(ParseError) as exc_info:
        parse_declared(claim)
    assert cause in exc_info.value.cause
    assert exc_info.value.column == column


@pytest.mark.parametrize(
    ("declarations", "column", "cause"),
    [
        (["X > 0"], 3, "expected '='"),
        (["1 = Event()"], 1, "a name to declare"),
        (["E = Event()"], 1, "'E' is a reserved name"),
        (["a, pi = Symbol()"], 4, "'pi' is a reserved name"),
        (["log = Function()"], 1, "'log' is a reserved name"),
        (["Sum = IndexedBase()"], 1, "'Sum' is a reserved name"),
        (["Expect = Function()"], 1, "'Expect' is a reserved name"),
        (["D = Distribution()", "exp = D.function()"], 1, "'exp' is a reserved name"),
        (["a = (oo)"], 5, "expected an expression"),
        (["X = RandomVariable(mean=oo)"], 5, "an end of a range"),
        (["X = RandomVariable()", "c = X.copies"], 5, "expected an expression"),
        (["s = Signs(2)", "c = s.ghost"], 5, "expected an expression"),
        (["X = RandomVariable()", "Y = X.copies(n)", "Z = X.copies(n)"], 7, "'Z' and 'Y' would share"),
        (["X = RandomVariable()", "Y = X.copies(2)", "W = X", "Z = W.copies(3)"], 7, "'Z' and 'Y' would share"),
        (["X = RandomVariable()", "Y = X.copies(n)[1]", "Z = X.copies(n)[1]"], 7, "'Z' and 'Y' would share"),
        (["X = RandomVariable"], 5, "call it"),
        (["X = RandomVariable('Y')"], 20, "quoted name differs"),
        (["X = RandomVariable(range=1)"], 5, "is a pair"),
        (["X = RandomVariable(values=(1))"], 5, "are a tuple"),
        (["X = RandomVariable(independent=0)"], 5, "True or False"),
        (["X = RandomVariable(mean=Sign())"], 25, "a declaration of its own"),
        (["X = RandomVariable(mean=X)"], 1, "used before its declaration"),
        (["X = RandomVariable(mean=b)", "b = 2"], 1, "used before its declaration"),
        (["X = Sign()", "X = Sign()"], 1, "already declared"),
        (["S = D.sample(2)"], 5, "'D' is not declared"),
        (["sigma = Signs(x)"], 9, "positive integer"),
        (["a, b = 1"], 8, "several names"),
        (["a = (1, 2)"], 5, "expected an expression"),
        (["a = Symbol(prime=True)"], 5, "cannot assume prime"),
        (["a = Symbol(positive=False)"], 5, "cannot assume positive=False"),
        (["a = Symbol(positive=True, negative=True)"], 5, "at most one sign"),
        (["n = Sign()"], 1, "among the integers"),
    ],
)
def test_declaration_error_reports_column_and_cause(declarations, column, cause):
    with pytest.raises(ParseError) as exc_info:
        parse_problem("1 > 0", (), "n", declarations)
    assert cause in exc_info.value.cause
    assert (exc_info.value.text, exc_info.value.column) == (declarations[-1], column)


@pytest.mark.parametrize(
    ("claim", "hypothesis"),
    [
        ("Inf(x, x) >= 0", "x > 0"),
        ("Every(j, a[j] >= 0)", "a[j] >= 0"),
        ("Sup(g, Expect(g(z))) < 1", "Expect(g(z)) < 1"),
    ],
)
def test_hypothesis_on_a_bound_variable_is_rejected(claim, hypothesis):
    with pytest.raises(SymvcError, match="the claim binds"):
        parse_declared(claim, hypothesis)


def test_hypothesis_on_a_variable_that_is_also_free_is_accepted():
    assert len(parse_declared("Inf(x, x**2) < x", "x > 0").given) == 1


def test_declaration_cannot_rebind_a_sympy_symbol():
    with pytest.raises(ParseError, match="not text"):
        parse_problem(sympy.Symbol("b") > 0, let="b = 2")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", []),
        ("range=(0, 1)", []),
        ("range=(a, None)", []),
        ("values=(a, b)", []),
        ("range=(a, b)", ["a <= b"]),
        ("range=(a, None), values=(0, b)", ["a <= 0 or a <= b"]),
    ],
)
def test_unapplied_function_contributes_only_its_existence(arguments, expected):
    problem = parse_problem("a <= b", let=["D = Distribution()", f"f = D.function({arguments})"])
    assert problem == parse_problem("a <= b", expected)


@pytest.mark.parametrize(
    ("setup", "first", "second", "entry"),
    [
        (["X = RandomVariable(range=(0, 1)).copies(n)"], "X.ghost()", "X.ghost()", "{}[1]"),
        (["X = independent_variables(n, range=(0, 1))"], "X.ghost()", "X.ghost()", "{}[1]"),
        (["X = RandomVariable(range=(0, 1))"], "X.copies(n)", "X.copies(2).ghost()", "{}[1]"),
        (["X = RandomVariable(range=(0, 1)).copies(n)", "W = X.ghost()"], "W.ghost()", "X.ghost()", "{}[1]"),
        (["s = Signs(n)"], "s.ghost()", "s.ghost()", "{}[1]"),
        (["s = Signs(n)"], "s.ghost()[1]", "s.ghost()[1]", "{}"),
        (["Y = Signs(n)"], "Signs(n)", "Y.ghost()", "{}[1]"),
        (["S = D.sample(n)"], "S.ghost()", "S.ghost()", "f({}[1])"),
        ([], "D.sample(n)", "D.sample(n)", "f({}[1])"),
        ([], "D.point()", "D.point()", "f({})"),
        (["z = D.point()", "G = FunctionClass(D, range=(0, 1))"], "G.member()", "G.member()", "{}(z)"),
        (["z = D.point()", "G = FunctionClass(D, range=(0, 1))"], "G.learner()", "G.learner()", "{}(z)(z)"),
        ([], "Sign()", "Sign()", "{}"),
        ([], "Event()", "Event()", "Indicator({})"),
    ],
)
def test_different_names_denote_different_objects(setup, first, second, entry):
    declarations = ["D = Distribution()", "f = D.function(range=(0, 1))", *setup, f"Y' = {first}"]
    claim = f"Expect(({entry.format("Y'")} - {entry.format('Z')})**2) == 0"
    assert symvc.prove(claim, (), "n", let=[*declarations, f"Z = {second}"]).status == "refuted"
    assert symvc.prove(claim, (), "n", let=[*declarations, "Z = Y'"]).status == "proved"


def test_ghost_samples_of_dependent_variables_are_paired_in_order():
    declarations = ["X, Y = RandomVariable(range=(0, 1)).copies(2)", "X1, X2 = X.ghost()", "Y1, Y2 = Y.ghost()"]
    assert symvc.prove("Expect(X2[1]*Y2[1]) == Expect(X[1])*Expect(Y[1])", let=declarations).status == "refuted"
    assert symvc.prove("Expect(X1[1]*Y2[1]) == Expect(X1[1])*Expect(Y2[1])", let=declarations).status == "proved"


def test_python_identifies_a_ghost_sample_by_name():
    signs = probability.Signs("s", 2)
    assert symvc.prove(probability.Expect(signs.ghost()[1] * signs.ghost()[1]) >= 1).status == "proved"
    assert symvc.prove(probability.Expect(signs.ghost()[1] * signs.ghost().ghost()[1]) <= 0).status == "proved"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("RandomVariable('X', values=())", "values of X cannot be empty"),
        ("RandomVariable('X', variance=-1)", "variance of X cannot be negative"),
        ("RandomVariable('X', range=(1, 0))", "range of X is empty"),
        ("RandomVariable('X', range=(oo, None))", "range of X is empty"),
        ("RandomVariable('X', range=(0, -oo))", "range of X is empty"),
        ("RandomVariable('X', range=(0, 1), values=(-1, 2))", "none of the values of X"),
        ("RandomVariable('X', range=(0, None), mean=-1)", "mean of X is -1"),
        ("RandomVariable('X', values=(0, 1), mean=2)", "mean of X is 2"),
        ("RandomVariable('X', range=(0, 1), variance=1)", "variance of X is 1, but it can be at most 1/4"),
        ("RandomVariable('X', range=(0, 4), mean=1, variance=4)", "at most 3"),
        ("independent_variables('X', 2, variance=-1)", "variance of X cannot be negative"),
        ("D.function('X', values=[])", "values of X cannot be empty"),
        ("FunctionClass('X', D, range=(1, 0))", "range of X is empty"),
        ("FunctionClass('X', D, size=0)", "size of X must be a positive integer"),
    ],
)
def test_unsatisfiable_arguments_are_rejected_in_text_and_in_python(call, message):
    with pytest.raises(SymvcError, match=message):
        parse_problem("1 > 0", let=["D = Distribution()", f"X = {call}"])
    with pytest.raises(SymvcError, match=message):
        eval(call, vars(probability) | {"oo": sympy.oo, "D": probability.Distribution("D")})


@pytest.mark.parametrize(
    "arguments",
    ["range=(1, 1), mean=1, variance=0", "range=(0, 4), mean=1, variance=3", "values=(0, a), mean=2, variance=9"],
)
def test_boundary_arguments_are_accepted(arguments):
    assert parse_problem("1 > 0", let=f"X = RandomVariable({arguments})").given


@pytest.mark.parametrize(("infinite", "unbounded"), [("(0, oo)", "(0, None)"), ("[-oo, +oo]", "None")])
def test_infinite_endpoint_means_unbounded(infinite, unbounded):
    expected = parse_problem("Expect(X) >= 0", let=f"X = RandomVariable(range={unbounded})")
    assert parse_problem("Expect(X) >= 0", let=f"X = RandomVariable(range={infinite})") == expected
    for infinity in (sympy.oo, float("inf")):
        variable = probability.RandomVariable("X", range=eval(infinite, {"oo": infinity}))
        assert parse_problem(probability.Expect(variable) >= 0) == expected


def test_sequence_needs_a_declaration_only_for_a_random_index():
    assert symvc.prove("P[n]*Expect(X) == Expect(P[n]*X)", let=DECLARATIONS["X"]).status == "proved"
    assert parse_problem("Expect(P[X]) > 0", let=[DECLARATIONS["X"], "P = IndexedBase()"]).claim.op == "gt"


def test_conventional_names_can_be_declared():
    declarations = ["P, Q = Event()", "S = IndexedBase(positive=True)"]
    assert symvc.prove("Prob(P & Q) < Prob(P) + S[1]", let=declarations).status == "proved"
    assert symvc.prove("Prob(P | Q) <= Prob(P)", let=declarations).status == "refuted"


def test_relations_as_two_arguments_suggest_an_intersection_in_python():
    variable = probability.RandomVariable("X")
    with pytest.raises(SymvcError, match="A & B"):
        probability.Prob(variable > 0, variable < 1)


@pytest.mark.parametrize("arguments", ["mean=i", "range=(0, i)"])
def test_parameter_with_the_name_of_an_index_is_reported(arguments):
    declaration = f"X = RandomVariable({arguments}).copies(n)"
    with pytest.raises(SymvcError, match=r"'i' is both the index .* rename one of them"):
        parse_problem("Expect(Sum(X[i], (i, 1, n))) == Sum(i, (i, 1, n))", (), "n", declaration)


@pytest.mark.parametrize(("claim", "name"), [("X <= 1", "X"), ("Expect(X) <= Y", "Y"), ("I[1] <= 1", "I")])
def test_free_random_variable_is_named(claim, name):
    with pytest.raises(SymvcError, match=f"'{name}' is random"):
        symvc.prove(claim, let=select_declarations(claim))


@pytest.mark.parametrize("operator", PROBABILITY_OPERATORS)
def test_text_without_declarations_explains_probability_operators(operator):
    assert operator in PROBABILITY_FUNCTIONS
    with pytest.raises(ParseError, match=f"only the text of 'prove' or of a derivation can use {operator}"):
        parse_formula(f"{operator}(X) > 0")


@pytest.mark.parametrize(
    "claim",
    ["Expect(" * 5000, "Expect(" + "(" * 5000, "Expect(" + "[" * 5000, "S" + ".replacing(1, z)" * 5000, "g(S[" * 5000],
    ids=["calls", "brackets", "lists", "attributes", "entries"],
)
def test_deep_nesting_is_rejected(claim):
    with pytest.raises(ParseError, match=f"nested more than {MAX_DEPTH}"):
        parse_declared(claim)


@pytest.mark.parametrize(
    ("body", "cause"), [("exp({0})", "nested more than"), ("{0} + {0} + {0}", "more than 100,000")]
)
def test_abbreviations_count_towards_the_limits(body, cause):
    declarations = [f"x{index + 1} = {body.format(f'x{index}')}" for index in range(200)]
    with pytest.raises(ParseError, match=cause):
        parse_problem("x200 > 0", let=declarations)


def test_arbitrary_arguments_raise_only_input_errors():
    generator = random.Random(0)
    atoms = [
        *[
            "X",
            "A1",
            "S",
            "z",
            "g",
            "G",
            "D",
            "f",
            "A",
            "sigma",
            "I",
            "t",
            "x",
            "1",
            "None",
            "True",
            "'a'",
            "()",
            "X>0",
            "G.growth",
            "X.copies(2)",
            "S[1]",
            "A(S)",
        ]
    ]
    functions = [*PROBABILITY_FUNCTIONS, "Symbol", "IndexedBase", "exp", "Indicator", "g", "f", "A", "X.copies"]
    functions += [
        "D.point",
        "D.sample",
        "D.function",
        "S.ghost",
        "S.replacing",
        "G.member",
        "G.learner",
        "G.growth",
        "G.dichotomies",
    ]
    keywords = ["", "", "", "", "", "over=", "given=", "on=", "where=", "range=", "values=", "mean=", "size="]

    def make_value(depth):
        if not depth or generator.random() < 0.5:
            return generator.choice(atoms)
        arguments = [generator.choice(keywords) + make_value(depth - 1) for _ in range(generator.randint(0, 3))]
        return f"{generator.choice([*functions, ''])}({', '.join(arguments)})" + generator.choice(["", "", "", "[1]"])

    accepted_count = 0
    for _ in range(1500):
        value = make_value(2)
        with suppress(SymvcError):
            parse_problem("y > 0" if "Prob" in value else "1 > 0", let=[*select_declarations(value), f"y = {value}"])
            accepted_count += 1
    assert accepted_count > 100


def test_no_function_of_the_plain_parser_has_another_meaning_in_a_scope():
    """`parse_problem` tries the plain parser first."""
    scoped_names = {*PROBABILITY_FUNCTIONS, *SYMBOL_FUNCTIONS, *LINEAR_ALGEBRA_FUNCTIONS}
    assert scoped_names.isdisjoint(TextParser("", {}).list_function_names())
