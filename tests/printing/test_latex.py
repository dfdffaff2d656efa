import pytest

from symvc.kernel.lowering import Definition, lower_term
from symvc.kernel.terms import make_term, make_variable
from symvc.printing.latex import Notation, to_latex
from symvc.printing.prose import make_prose_line
from symvc.syntax.text import parse_expression, parse_formula

GROWTH = Definition("growth", (make_variable("m"),), make_variable("m"), r"\Pi_H(#1)")


def format_latex(text, notation=None, inline=False):
    return to_latex(parse_expression(text, {"growth": GROWTH}), notation, inline)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(8/n*log(4*growth(2*n)/delta))", r"\sqrt{\frac{8}{n} \log\frac{4\Pi_H(2n)}{\delta}}"),
        ("1 - x + x**2", "1 - x + x^2"),
        ("sqrt(log(1/delta)/(2*m))", r"\sqrt{\frac{\log(1/\delta)}{2m}}"),
        ("(E*m/d)**d", r"\left(\frac{e m}{d}\right)^d"),
        ("exp(-n*eps**2/8)", r"e^{-n \varepsilon^2/8}"),
        ("exp(-t**2/(2*v))", r"\exp\left(-\frac{t^2}{2v}\right)"),
        ("log(m, 2)", r"\log_2 m"),
        ("log(log(n))", r"\log \log n"),
        ("1e-9", "10^{-9}"),
        ("Sum(a[i]**2, (i, 1, n))", r"\sum_{i=1}^n a_i^2"),
    ],
)
def test_the_authors_order_and_grouping_are_kept(text, expected):
    assert format_latex(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - (b - c)", "a - (b - c)"),
        ("(-x)**2", "(-x)^2"),
        ("-x**2", "-x^2"),
        ("(x**a)**b", "(x^a)^b"),
        ("a*(-b)", "a(-b)"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("log(x)*y", r"(\log x) y"),
        ("log(x)**2", r"(\log x)^2"),
        ("log(2*x)", r"\log(2x)"),
        ("factorial(2*n)", "(2n)!"),
        ("w_star**2", "(w^*)^2"),
        ("f*(x + 1)", r"f \cdot (x + 1)"),
        ("Sum(i + 1, (i, 1, n))", r"\sum_{i=1}^n (i + 1)"),
        ("Sum(i, (i, 1, n))*n", r"\left(\sum_{i=1}^n i\right) n"),
    ],
)
def test_no_bracket_is_missing(text, expected):
    assert format_latex(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("a/(b*c)", "a/(b c)"), ("(a/b)*c", "(a/b) c"), ("n/log(n)", r"n/\log n")]
)
def test_inline_fractions_use_slashes(text, expected):
    assert format_latex(text, inline=True) == expected


def test_core_term_is_printed_in_written_form():
    assert to_latex(lower_term(parse_expression("-x/2 + ceiling(y)/sqrt(n)"))).endswith(r"{\sqrt{n}}")
    assert to_latex(lower_term(parse_expression("-x/2 + 1"))) == r"1 - \frac{x}{2}"


def test_notation_applies_to_terms_and_prose():
    notation = Notation({"m": "n", "growth": "m_H"}, log="ln")
    assert format_latex("log(growth(m)) + log(m, 2)", notation) == r"\ln m_H(n) + \log_2 n"
    assert make_prose_line("so 50% of ", parse_formula("1/m <= 1")).latex(notation) == r"so 50\% of $1/n \le 1$"


def test_eulers_number_differs_from_a_variable_named_e():
    assert format_latex("e*E") == r"e \mathrm{e}"


def test_nested_exponentials_print_in_polynomial_time():
    term = make_variable("x")
    for _ in range(60):
        term = make_term("exp", make_term("div", term, make_variable("y")))
    assert to_latex(term).count("y") == 60


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Sum(g[t], (t, 1, n)) - g[1]", r"\sum_{t=1}^n g_t - g_1"),
        ("Sum(g[t], (t, 1, n)) - g[x]", r"\sum_{t=1}^n g(t) - g(x)"),
    ],
)
def test_a_letter_for_functions_takes_a_subscript_where_it_is_a_sequence(text, latex):
    assert to_latex(parse_expression(text)) == latex
