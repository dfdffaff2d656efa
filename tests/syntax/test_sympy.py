from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, Sum, Symbol

from symvc.errors import SymvcError
from symvc.kernel.evaluator import UndefinedError, enclose_term
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import make_number, make_variable
from symvc.printing.sympy import to_sympy
from symvc.printing.text import to_text
from symvc.syntax.problem import parse_problem
from symvc.syntax.sympy import SympyConverter, convert_sympy_expression
from symvc.syntax.text import parse_expression, parse_formula

NAMES = {**vars(sympy), **{name: Symbol(name) for name in ("x", "y", "n", "i", "delta")}, "a": sympy.IndexedBase("a")}


def convert_unevaluated(source):
    with sympy.evaluate(False):
        return convert_sympy_expression(eval(source, NAMES))


@pytest.mark.parametrize(
    "source",
    [
        "x/x",
        "sqrt(x)**2",
        "exp(log(x))",
        "0*log(x)",
        "1 - x + x**2",
        "x - (y - 1)",
        "x - 2*y",
        "sqrt(8/n*log(4*x/delta))",
        "sqrt(log(1/delta)/(2*n))",
        "(E*n/x)**x",
        "log(n, 2)",
        "floor(log(2147483647, 2))",
        "Sum(binomial(n, i)*a[i], (i, 0, n))",
        "Sum(1/i**2, (i, 1, oo))",
        "Product(1 + x, (i, 1, n))",
        "LambertW(x, -1)",
    ],
)
def test_written_form_is_preserved(source):
    assert to_text(convert_unevaluated(source)) == source


def test_an_evaluated_product_is_one_fraction():
    x, y = sympy.symbols("x y")
    assert to_text(convert_sympy_expression(-3 * x / (4 * y))) == "-3*x/(4*y)"


@pytest.mark.parametrize("number", [Fraction(-3, 4), Rational(-3, 4), Decimal("-0.75")])
def test_exact_numbers(number):
    assert lower_term(convert_sympy_expression(number)) is make_number(-3, 4)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (Symbol("x") > 0.1, "write Rational(1, 10)"),
        (Symbol("x") > 1 / 3, "write Rational(1, 3)"),
        (Symbol("x") > 2.0, "write 2"),
        (True, "a bare True"),
        (Symbol("x", positive=True) < 0, "a bare False"),
        (sympy.zeta(Symbol("x")) < 2, "unknown function 'zeta'"),
        (sympy.Eq(Symbol("x"), sympy.I), "not a real number"),
        (Symbol("x") < sympy.oo, "upper limit"),
        (Symbol("x") + 1, "expected a relation"),
        (None, "found NoneType"),
        (Symbol("p", prime=True) > 5, "prime=True"),
        (sympy.Eq(Symbol("z", imaginary=True), Symbol("x")), "not real"),
    ],
)
def test_unsupported_input_is_rejected(source, cause):
    with pytest.raises(SymvcError) as exc_info:
        parse_problem(source)
    assert cause in str(exc_info.value)


def test_deep_nesting_is_rejected():
    tower = Symbol("x")
    for _ in range(5000):
        tower = sympy.Expr.__new__(sympy.exp, tower)
    with pytest.raises(SymvcError, match="nested"):
        convert_sympy_expression(tower)


@pytest.mark.parametrize(
    ("assumptions", "hypotheses"),
    [
        ({"real": True}, []),
        ({"positive": True}, ["x > 0"]),
        ({"nonnegative": True, "integer": True}, ["x >= 0"]),
        ({"nonzero": True}, ["x != 0"]),
        ({"even": True}, ["floor(x/2) == x/2"]),
    ],
)
def test_assumptions_are_hypotheses(assumptions, hypotheses):
    problem = parse_problem(Symbol("x", **assumptions) <= Symbol("y"))
    assert list(map(to_text, problem.given)) == hypotheses


def test_index_assumptions_are_ignored():
    k = Symbol("k", positive=True, integer=True)
    assert parse_problem(Sum(k, (k, -3, 3)) <= Symbol("y")).given == ()


def test_sequence_assumptions_hold_at_every_access():
    a, i, n = sympy.IndexedBase("a", positive=True), Symbol("i"), Symbol("n")
    problem = parse_problem(Sum(a[i], (i, 1, n)) >= Symbol("y"))
    assert list(map(to_text, problem.given)) == ["ForAll(a[i] > 0, (i, 1, n))"]


@pytest.mark.parametrize(
    "text", ["x/x == 1", "sqrt(x)**2 >= 0", "ForAll(a[i] > 0, (i, 1, n))", "Indicator(x > 0) <= Sum(1, (i, 1, n))"]
)
def test_converting_to_sympy_decides_nothing(text):
    assert to_text(SympyConverter().convert_formula(to_sympy(parse_formula(text)))) == text


def test_a_number_too_long_for_python_to_print():
    assert str(to_sympy(make_number(10**5000))) == "1" + "0" * 5000


SOURCES = st.recursive(
    st.sampled_from(["x", "y", "S(2)", "S(-1)", "S(0)", "Rational(-2, 3)"]),
    lambda parts: st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts),
        st.builds(str.format, st.sampled_from(["-{}", "({})**2", "({})**-1", "sqrt({})", "log({})", "1/{}"]), parts),
    ),
    max_leaves=8,
)


def evaluate_term(term):
    try:
        return enclose_term(
            lower_term(term), point={make_variable("x"): make_number(-3, 7), make_variable("y"): make_number(5)}
        )
    except UndefinedError:
        return None


@pytest.mark.parametrize(
    "source",
    [
        "sign(x) + 2*sign(y) + sign(y - 5)",
        "Mod(x, y) + Mod(y, -3)",
        "Piecewise((x, y > 5), (y, x < 0), (7, y > 0), (1, True))",
    ],
)
def test_expanded_functions_match_sympy_values(source):
    expected = eval(source, NAMES).subs({"x": Rational(-3, 7), "y": 5})
    for term in (parse_expression(source), convert_unevaluated(source)):
        assert evaluate_term(term).overlaps(evaluate_term(convert_sympy_expression(expected)))


@given(SOURCES)
def test_python_text_and_round_trip_agree_on_value_and_domain(source):
    written = parse_expression(source)
    expected = evaluate_term(written)
    for term in (convert_unevaluated(source), convert_sympy_expression(to_sympy(written))):
        assert evaluate_term(term) is None if expected is None else expected.overlaps(evaluate_term(term))
