import pytest
from hypothesis import given
from hypothesis import strategies as st

from symvc.errors import ParseError
from symvc.kernel.lowering import Definition, lower_term
from symvc.kernel.terms import INTEGER, get_free_variables, make_number, make_variable
from symvc.printing.text import to_text
from symvc.syntax.text import MAX_DEPTH, MAX_LENGTH, parse_expression, parse_formula


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a - b - c", "add(a, neg(b), neg(c))"),
        ("a - (b - c)", "add(a, neg(add(b, neg(c))))"),
        ("a/b/c", "div(div(a, b), c)"),
        ("a/b*c", "mul(div(a, b), c)"),
        ("a*b/c", "div(mul(a, b), c)"),
        ("-x**2", "neg(pow(x, 2))"),
        ("2^-x*3", "mul(pow(2, neg(x)), 3)"),
        ("a**b**c", "pow(a, pow(b, c))"),
        ("2**n!", "pow(2, factorial(n))"),
        ("x/x", "div(x, x)"),
        ("log(x, 2)", "logbase(x, 2)"),
        ("a[i + 1, j]", "apply(a, add(i, 1), j)"),
        ("Sum(i*j, (i, 1, j), (j, 1, n))", "sum(j, sum(i, mul(i, j), 1, j), 1, n)"),
        ("1_000", "1000"),
    ],
)
def test_an_expression_keeps_its_form(text, tree):
    assert repr(parse_expression(text)) == tree


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("1 <= d <= m", "1 <= d and d <= m"),
        ("a ≤ b − c·d", "a <= b - c*d"),
        ("a ⩾ b – c⋅d", "a >= b - c*d"),
        ("a = b", "Eq(a, b)"),
        ("a < b & c < d | ~ e < f", "Or(And(a < b, c < d), Not(e < f))"),
        ("a < b ==> c < d", "Implies(a < b, c < d)"),
        ("\ta\u00a0<=\r\n b \r\n", "a <= b"),
        ("ln(x) < log2(π)", "log(x) < log(pi, 2)"),
    ],
)
def test_alternative_notations_are_equivalent(text, same):
    assert parse_formula(text) is parse_formula(same)


def test_only_e_and_pi_are_constants():
    term = parse_expression("N + S + I + O + gamma + lambda + e + E + pi + δ + x'")
    assert {v.name for v in term.free} == {"N", "S", "I", "O", "gamma", "lambda", "e", "δ", "x'"}


def test_decimals_are_exact():
    assert lower_term(parse_expression("0.1 + 0.2 - 3e-1")) is make_number(0)


def test_an_index_is_an_integer_and_bound_only_in_the_body():
    term = parse_expression("Sum(n, (n, 1, n))")
    assert term.args[1] is make_variable("n", INTEGER)
    assert get_free_variables(term) == [make_variable("n")]


def test_a_definition_can_be_called():
    double = Definition("double", (make_variable("x"),), 2 * make_variable("x"))
    assert lower_term(parse_expression("double(3)", {"double": double})) is make_number(6)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "the text ends"),
        ("x + * 2 > 0", 5, "expected a number"),
        ("(x + 1 > 0", 11, "expected ')'"),
        ("2x > 0", 2, "a product needs '*'"),
        ("x > 2(y + 1)", 6, "a product needs '*'"),
        ("x + 1", 1, "expected a relation"),
        ("(x < 1) + 1 > 0", 1, "expected an expression"),
        ("True", 1, "a bare True"),
        ("zeta(x) <= 1", 1, "unknown function 'zeta'"),
        ("1 < Exp(x)", 5, "did you mean 'exp'"),
        ("sum(i, (i, 1, n)) > 0", 1, "did you mean 'Sum'"),
        ("m(m + 1) > 0", 1, "a product needs '*'"),
        ("exp(x, 2) > 0", 1, "cannot take 2 arguments"),
        ("x² >= 0", 2, "x**2"),
        ("xⁿ > 0", 2, "x**2"),
        ("Sum(aᵢ, (i, 1, n)) > 0", 6, "a[i]"),
        ("½ < 1", 1, "1/2"),
        ("S(n) <= 2**n", 1, "S[n]"),
        ("Integer(5/2) > 2", 1, "a whole number"),
        ("|x| >= 0", 1, "Abs(x)"),
        (r"\sqrt{x} >= 0", 1, "LaTeX"),
        ("e^{x} > 0", 3, "brackets are round"),
        ("0 < x, y < 1", 6, "'and'"),
        ("x => 1", 3, "'>='"),
        ("Integral(x, x) < 1", 13, "needs limits"),
        ("Integral(x, (x, oo, oo)) < 1", 1, "same infinity"),
        ("Integral(x, (x, 0, oo)) < oo", 25, "write Converges"),
        ("Derivative(x, 2*x) < 1", 1, "with respect to a variable"),
        ("Derivative(x, x, 13) < 1", 1, "from 0 to 12"),
        ("Limit(x, x, 0, 'up') < 1", 1, "direction"),
        ("Piecewise((1, x > 0)) < 2", 1, "a last piece"),
        ("x < oo", 5, "upper limit"),
        ("LambertW(x, 1) > 0", 1, "branches"),
        ("a < b ==> b < c ==> c < d", 17, "ambiguous"),
        ("1e999999 > 0", 1, "exponent"),
        ("x \x1b> 0", 3, r"'\x1b'"),
        ("__import__('os').getcwd() == 0", 1, "unknown function"),
    ],
)
def test_error_reports_column_and_cause(text, column, cause):
    with pytest.raises(ParseError) as exc_info:
        parse_formula(text)
    assert exc_info.value.column == column
    assert cause in exc_info.value.cause


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "x" + ")" * 5000, "-" * 5000 + "x", "x" + "/x" * 5000, "x" + "**x" * 5000, "exp(" * 5000],
    ids=["brackets", "signs", "quotients", "powers", "calls"],
)
def test_deep_nesting_is_rejected(text):
    with pytest.raises(ParseError, match=f"nested more than {MAX_DEPTH}"):
        parse_expression(text)


def test_length_is_limited_but_a_long_sum_is_flat():
    assert len(parse_expression("+".join("x" * 5000)).args) == 5000
    with pytest.raises(ParseError, match="longer than"):
        parse_expression("1" * (MAX_LENGTH + 1))


FRAGMENTS = [
    "x",
    "2",
    "0.5",
    "(",
    ")",
    "+",
    "-",
    "*",
    "/",
    "^",
    "!",
    "<",
    "==",
    ",",
    "log(",
    "Sum(",
    "a[",
    "]",
    " and ",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_round_trips_or_fails_at_a_valid_column(text):
    try:
        term = parse_expression(text)
    except ParseError as error:
        assert 1 <= error.column <= len(text) + 1
    else:
        assert lower_term(parse_expression(to_text(term))) is lower_term(term)
