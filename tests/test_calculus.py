"""Calculus and special functions through each interface: SymPy, the printers and the numeric check."""

import subprocess
import sys

import pytest
import sympy

import symvc
from symvc.errors import SymvcError
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.numeric import cross_check_numerically
from symvc.printing.latex import to_latex
from symvc.printing.sympy import to_sympy
from symvc.printing.text import to_text
from symvc.syntax.sympy import SympyConverter
from symvc.syntax.text import parse_formula

x, y = sympy.symbols("x y", real=True)
n = sympy.Symbol("n", integer=True)
PRINTED_FORMS = {
    "Integral(exp(-x**2), (x, -oo, t)) <= 2": r"\int_{-\infty}^t e^{-x^2} \,dx \le 2",
    "Derivative(sin(x), x, x) == -sin(x)": r"\frac{d^2}{dx^2} (\sin x) = -\sin x",
    "Derivative(x**y, x, y) > 0": r"\frac{\partial^2}{\partial y\,\partial x} x^y > 0",
    "Subs(Derivative(gamma(x), x), x, 1) < 0": r"\left.\frac{d}{dx} \Gamma(x)\right|_{x=1} < 0",
    "Limit(1/x, x, 0, '-') == -oo": r"\lim_{x \to 0^-} \frac{1}{x} = -\infty",
    "Limit(atan(x), x, 1, '+-') < 1": r"\lim_{x \to 1} \arctan(x) < 1",
    "Piecewise((log(x), x > 1), (0, True)) >= 0": (
        r"\begin{cases} \log x & \text{if } x > 1 \\ 0 & \text{otherwise} \end{cases} \ge 0"
    ),
}


@pytest.mark.parametrize(("text", "expected"), PRINTED_FORMS.items())
def test_printers_preserve_the_formula(text, expected):
    formula = parse_formula(text)
    assert to_text(formula) == text
    assert to_latex(formula) == expected
    restored = SympyConverter().convert_formula(to_sympy(formula))
    assert canonicalize_term(lower_term(restored)) is canonicalize_term(lower_term(formula))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (sympy.Integral(sympy.exp(-(x**2)), (x, -sympy.oo, sympy.oo)), sympy.sqrt(sympy.pi), "proved"),
        (sympy.Integral(sympy.exp(-x), (x, sympy.oo, 0)), -1, "proved"),
        (sympy.Integral(x**-2, (x, -1, 1)), -2, "refuted"),
        (sympy.Derivative(x**3 * y, (x, 2), y), 6 * x, "proved"),
        (sympy.Limit(sympy.Abs(x) / x, x, 0), 1, "proved"),
        (sympy.Limit(sympy.Abs(x) / x, x, 0, "+-"), 1, "refuted"),
        (sympy.Limit(1 / x, x, 0), sympy.oo, "proved"),
        (sympy.Limit((-1) ** n / n, n, sympy.oo), 0, "proved"),
        (sympy.erfc(x) + sympy.erf(x), 1, "proved"),
        (sympy.harmonic(n**2 + 1, 2), sympy.harmonic(n**2, 2) + (n**2 + 1) ** -2, "proved"),
    ],
    ids=str,
)
def test_sympy_objects_are_decided(left, right, expected):
    assert symvc.prove(sympy.Eq(left, right, evaluate=False), timeout=120).status == expected


@pytest.mark.parametrize(
    "claim",
    [
        "Integral(exp(-a*x), (x, 0, oo)) == 1/a",
        "Derivative(a**a, a, 2) > 0",
        "Limit((a*x + 1)/x, x, oo) == a",
        "Limit(sin(a*x)/x, x, 0, '+-') == a",
        "Piecewise((sqrt(a - 1), a > 1), (atanh(a/2), True)) > 0",
    ],
)
def test_numeric_check_evaluates_the_claim(claim):
    verdict, check = cross_check_numerically(symvc.prove(claim, "1/2 <= a <= 2", timeout=120), timeout=120)
    assert verdict.status == "proved"
    assert check.points > 0


def test_a_variable_or_sequence_may_be_named_gamma():
    assert symvc.prove("gamma*gamma(gamma) == gamma(gamma + 1)", "gamma > 0", timeout=120).status == "proved"
    assert symvc.prove("gamma[1]**2 >= 0", let="gamma = IndexedBase()").status == "proved"


@pytest.mark.parametrize(
    ("claim", "declaration"),
    [
        ("Integral(Prob(X > t), (t, 0, 1)) == 0", "X = RandomVariable(range=(0, 1))"),
        ("Derivative(Expect(exp(t*X)), t) == 0", "X = RandomVariable(range=(0, 1))"),
        ("Derivative(norm(t*v)**2, t) == 0", "v = Vector(3)"),
    ],
)
def test_a_term_of_another_theory_is_not_taken_for_a_constant(claim, declaration):
    assert symvc.prove(claim, let=declaration, timeout=0.5).status != "proved"


@pytest.mark.parametrize("claim", ["Derivative(y, x) == 2*x", "Integral(y, (x, 0, 1)) == 1/3", "Limit(y, x, 0) == 0"])
def test_a_parameter_that_depends_on_the_variable_is_rejected(claim):
    with pytest.raises(SymvcError, match="makes y depend on x"):
        symvc.prove(claim, given="y == x**2")


def test_a_routine_claim_does_not_import_sympy():
    program = (
        "import sys, symvc\n"
        "assert symvc.prove('Integral(x*exp(-x), (x, 0, oo)) == 1', timeout=120).status == 'proved'\n"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
