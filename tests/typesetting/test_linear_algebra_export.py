"""LaTeX and prose for vectors, matrices and convex functions."""

import pytest

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import Term
from symvc.printing.latex import to_latex
from symvc.printing.linear_algebra.patterns import make_assignment
from symvc.printing.sympy import to_sympy
from symvc.syntax.problem import parse_problem
from symvc.typesetting.hypotheses import describe_hypotheses
from tests.syntax.test_linear_algebra import CLAIMS, parse_claim


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("norm(x)**2 <= inner(x, y)", r"\lVert x \rVert_2^2 \le \langle x, y \rangle"),
        ("x.T*A*x <= Trace(A)", r"x^\top A x \le \operatorname{tr}(A)"),
        ("(x.T*y)*A <= (A*B).T*Inverse(B).T", r"(x^\top y) A \preceq (A B)^\top(B^{-1})^\top"),
        ("A*(B*A) > -2*Identity(d)", r"A(B A) \succ -2I_d"),
        ("w[t + 1] == projection(K, w[t] - grad(f, t, w[t]))", r"w_{t + 1} = \Pi_K(w_t - \nabla f_t(w_t))"),
        ("w[t][i] == A[i, j]", r"(w_t)_i = A_{i,j}"),
        ("smooth(f(x), x, 2*L)", r"f \text{ is } (2L)\text{-smooth}"),
        ("subgradient(f(x), x, y, g)", r"g \in \partial f(y)"),
        ("Every(x, norm(M*x) >= 0)", r"\forall x \in \mathbb{R}^d : \lVert M x \rVert_2 \ge 0"),
        ("det(Matrix([[1, 2], [3, 4]])) < 0", r"\det{\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}} < 0"),
    ],
)
def test_latex(text, expected):
    assert to_latex(parse_claim(text)) == expected


@pytest.mark.parametrize("text", CLAIMS)
def test_every_operator_prints(text):
    for term in (parse_claim(text), lower_term(parse_claim(text))):
        latex = to_latex(term)
        assert latex.count("{") == latex.count("}")
        assert str(to_sympy(term))


@pytest.mark.parametrize(("name", "expected"), [("w[1]", "w_1 = 0"), ("phi[2](x)", r"\phi_2(x) = 0"), ("a", "a = 0")])
def test_assignment(name, expected):
    assert to_latex(make_assignment(name, Term.make_number(0))) == expected


@pytest.mark.parametrize(
    ("claim", "let", "expected"),
    [
        (
            "f(x) >= f(y)",
            ["x, y = Vector(d)", "f = Function(convex=True, smooth=2)"],
            r"Let $d \ge 1$ be an integer. Let $x$, $y \in \mathbb{R}^d$, and let "
            r"$f \colon \mathbb{R}^d \to \mathbb{R}$ be convex and $2$-smooth. Then",
        ),
        (
            "A*w[1] == Expect(X)",
            ["A = Matrix(2, 2, symmetric=True, invertible=True)", "w = VectorFunction(2)", "X = RandomVector(2)"],
            r"Let $A \in \mathbb{R}^{2 \times 2}$ be symmetric and invertible, let $w$ be a sequence in "
            r"$\mathbb{R}^2$, and let $X$ be a random vector with values in $\mathbb{R}^2$. Then",
        ),
    ],
)
def test_hypotheses_in_prose(claim, let, expected):
    problem = parse_problem(claim, let=let)
    (paragraph,) = describe_hypotheses(problem.given, [problem.claim], ("Then",), ("We have",))
    assert "".join(span if isinstance(span, str) else f"${to_latex(span)}$" for span in paragraph.text) == expected
