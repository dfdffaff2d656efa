"""Formulas as authors type them. The tables are model-labelled: `TEX [@@ MACROS] [==> READING]` on each line."""

from pathlib import Path

import pytest
import sympy

import symvc
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import INTEGER, make_variable, substitute
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.latex import Macros, NameDeclarations, parse_readings
from symvc.syntax.surface import is_statement
from symvc.syntax.text import parse_expression, parse_formula


def load_rows(name):
    return Path(__file__).with_name(name).read_text("utf-8").splitlines()


def to_real_core_form(term):
    return lower_term(substitute(term, {v: make_variable(v.name) for v in term.free if v.sort == INTEGER}))


def parse_core_readings(tex, **names):
    return [
        to_real_core_form(to_kernel_term(node))
        for node in parse_readings(tex, names=NameDeclarations(**{k: frozenset(v) for k, v in names.items()}))
    ]


def parse_core_expressions(*sources):
    return [to_real_core_form(parse_expression(source)) for source in sources]


@pytest.mark.parametrize("row", load_rows("readings.txt"))
def test_unambiguous_formula_has_expected_reading(row):
    source, expected = row.split("  ==>  ", 1)
    tex, _, definitions = source.partition(" @@ ")
    macros = Macros()
    macros.load_definitions(definitions)
    (reading,) = parse_readings(tex, macros)
    assert to_real_core_form(to_kernel_term(reading)) is to_real_core_form(
        (parse_formula if is_statement(reading) else parse_expression)(expected)
    )
    assert isinstance(symvc.parse_latex(tex, definitions), sympy.Basic)


@pytest.mark.parametrize("row", load_rows("refusals.txt"))
def test_ambiguous_or_invalid_formula_is_rejected(row):
    tex, _, macros = row.partition(" @@ ")
    with pytest.raises(symvc.ParseError) as exc_info:
        symvc.parse_latex(tex, macros)
    assert 1 <= exc_info.value.column <= len(tex)


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\log 2/\delta", ["log(2)/delta", "log(2/delta)"]),
        (r"e^{-t^2/2\sigma^2}", ["exp(-t^2/(2*sigma^2))", "exp(-t^2/2*sigma^2)"]),
        (r"\sum_{i=1}^n i + 1", ["Sum(i, (i, 1, n)) + 1", "Sum(i + 1, (i, 1, n))"]),
        (r"2{a+b}", ["2*(a + b)", "2*a + b"]),
        (r"{2m}^d", ["(2*m)^d", "2*m^d"]),
        (r"3\frac12", ["3/2", "3 + 1/2"]),
        (r"C_n^k", ["binomial(n, k)", "C_n^k"]),
        (r"\lg x + \lg y", ["log(x, 2) + log(y, 2)", "log(x, 10) + log(y, 10)"]),
    ],
)
def test_all_readings_are_returned_most_likely_first(tex, expected):
    assert parse_core_readings(tex) == parse_core_expressions(*expected)


def test_declarations_disambiguate_names():
    assert len(parse_core_readings(r"\sigma(a+b)")) == 2
    assert parse_core_readings(r"\sigma(a+b)", numbers={"sigma"}) == parse_core_expressions("sigma*(a + b)")
    assert parse_core_readings("c(a+b)", functions={"c"}) == parse_core_expressions("c[a + b]")
    assert parse_core_readings("w_t", sequences={"w"}) == parse_core_expressions("w[t]")
    assert parse_core_readings("2e", numbers={"e"}) == parse_core_expressions("2*e") != parse_core_readings("2e")


@pytest.mark.parametrize(
    ("tex", "operator"),
    [
        (r"\mathbf{w} \cdot \mathbf{x}", "tex.inner"),
        (r"\mathbf{w}^T \mathbf{x}", "tex.transpose"),
        (r"||x||", "tex.norm"),
        (r"f^{-1}(x)", "tex.scripted"),
        (r"(\phi^*)^{-1}(x)", "tex.scripted"),
        (r"1 + \dots + n", "tex.dots"),
        (r"a_1 + a_3 + \dots + a_n", "tex.dots"),
        (r"1 - 2 + \dots + n", "tex.dots"),
        (r"O(1/n)", "tex.O"),
        (r"\Pr[X > t]", "tex.P"),
        (r"\mathbb{E} X^2", "tex.E"),
        (r"\sum_{h \in H} p_h", "tex.sum"),
        (r"\begin{bmatrix} a \\ b \end{bmatrix}", "tex.matrix"),
    ],
)
def test_non_scalar_notation_is_not_parsed_as_scalar(tex, operator):
    assert operator in parse_readings(tex)[0].ops
    with pytest.raises(symvc.ParseError):
        symvc.parse_latex(tex)


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"1 + x + x^2 + \cdots + x^{n-1}", "Sum(x^i, (i, 0, n - 1))"),
        (r"2 + 4 + \dots + 2^n", "Sum(2^i, (i, 1, n))"),
        (r"b + w_1 x_1 + \dots + w_d x_d", "b + Sum(w[i]*x[i], (i, 1, d))"),
        (r"\binom n0 + \binom n1 + \dots + \binom nn", "Sum(binomial(n, i), (i, 0, n))"),
        (r"\sum_{i,j=1}^n a_{ij}", "Sum(Sum(a[i, j], (j, 1, n)), (i, 1, n))"),
        (r"\sum_{i=0}^d \begin{pmatrix} m \\ i \end{pmatrix}", "Sum(binomial(m, i), (i, 0, d))"),
        (r"2\mid x\mid", "2*Abs(x)"),
    ],
)
def test_alternative_sum_notations(tex, expected):
    assert parse_core_readings(tex) == parse_core_expressions(expected)


def test_sympy_gets_the_formula_unevaluated():
    x, y = sympy.symbols("x y")
    assert symvc.parse_latex(r"\frac{x}{x}") != 1
    assert symvc.parse_latex(r"$0 < x \le y$") == sympy.And(sympy.Lt(0, x), x <= y, evaluate=False)
    assert symvc.parse_latex(r"y := \sin x") == sympy.Eq(y, sympy.sin(x))
    assert symvc.parse_latex("0.1") == sympy.Rational(1, 10)


@pytest.mark.parametrize(
    ("tex", "column", "cause"),
    [
        ("", 1, "no formula"),
        (r"x + \foo", 5, r"cannot read \foo"),
        ("a + {b", 5, "never closed"),
        ("a + b}", 6, "closes nothing"),
        ("a + (b", 5, "never closed"),
        ("a <", 3, "nothing follows"),
        (r"1/2m", 2, "ambiguous"),
        (r"\frac{\partial f}{\partial x}", 1, "derivative"),
        (r"x < 1 \text{ with high probability}", 7, "words"),
    ],
)
def test_error_reports_column_and_cause(tex, column, cause):
    with pytest.raises(symvc.ParseError) as exc_info:
        symvc.parse_latex(tex)
    assert (exc_info.value.column, cause in exc_info.value.cause) == (column, True)


def test_non_string_input_is_rejected():
    with pytest.raises(symvc.SymvcError, match="as text"):
        symvc.parse_latex(b"x")


@pytest.mark.parametrize(
    ("tex", "cause"),
    [
        ("(" * 5000 + "x" + ")" * 5000, "nested"),
        ("{" * 5000 + "x" + "}" * 5000, "nested"),
        (r"\sqrt" * 5000 + " x", "nested"),
        ("-" * 5000 + "x", "nested"),
        ("|" * 5000 + "x" + "|" * 5000, "nested"),
        ("x+" * 150_000 + "x", "longer than"),
        ("9" * 5000, "digits"),
        ("+".join(["1/2x"] * 40), "ambiguous"),
    ],
    ids=lambda value: value[:12],
)
def test_size_limits(tex, cause):
    with pytest.raises(symvc.ParseError, match=cause):
        symvc.parse_latex(tex)
