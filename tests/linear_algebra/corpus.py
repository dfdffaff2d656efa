"""Claims about vectors, matrices and convex functions, as text with shared declarations."""

import re
from pathlib import Path

from symvc.syntax.problem import parse_problem

DECLARATIONS = {
    **dict.fromkeys("xyz", "Vector(d)"),
    **dict.fromkeys("ABC", "Matrix(d, d)"),
    **dict.fromkeys("vw", "VectorFunction(d)"),
    "b": "Vector(m)",
    "M": "Matrix(m, d)",
    "phi": "VectorFunction(m)",
    "V": "MatrixFunction(d, d)",
    "f": "Function()",
    "K": "ConvexSet(d)",
    "X": "RandomVector(d)",
    "sigma": "Signs(n)",
}
TERM_EXAMPLES = [
    *("x - y/a", "a*M*x + b", "(A*B).T + ZeroMatrix(d, d)", "Identity(d) + x*y.T", "Basis(a, d)", "x[a]", "M[n, T]"),
    *("Inverse(A)", "sqrt(A)", "A**a", "A**n", "A**0", "A**3", "A**(-2)", "A**(-1/2)", "A**(3/2)", "A**9"),
    *("Sum(v[t]/(t - 2), (t, n, T))", "Expect(X*X.T)", "phi(x)", "V[n]", "Matrix([[1, a, 3], [n, 5, 1/a]])"),
    *("projection(K, x)", "projection(Ball(y, a), x)", "projection(WholeSpace(d), x)"),
    *("d", "Trace(A)", "det(A)", "max_eigenvalue(A)", "min_eigenvalue(A)", "eigenvalue(A, a)", "operator_norm(M)"),
    *("inner(x, y)", "inner(A, B)", "x.T*A*y + 1", "norm(x)", "norm(M)", "norm(x, A)", "norm(x, a)", "norm(x, oo)"),
    *("entrywise_norm(M, 1)", "named_norm(x, N)", "dual_norm(x, N)"),
    *(
        "Gradient(norm(x), x)",
        "Gradient(log(x.T*A*x), x, y)",
        "Gradient(det(A), A)",
        "Hessian(norm(x)**3 + x.T*A*x, x, y)",
    ),
    *("Gradient(norm(x, 1) + Max(0, x[1])**2, x)", "Hessian(Min(x[1], 1)**2, x)", "bregman(norm(x)**4, x, y, z)"),
    *("conjugate(norm(x - z)**2, x, y)", "Sup(x, inner(x, y), where=norm(x) <= 2)"),
]
FORMULA_EXAMPLES = [
    *("A*x == x", "psd(A)", "pd(A)", "symmetric(A)", "orthogonal(A)", "A <= B", "A < B", "A >= B", "A > B"),
    *("contains(K, x)", "contains(Ball(y, a), x)", "integrable(X)"),
    *("has_gradient(norm(x, 1), x, y)", "has_hessian(norm(x), x, y)"),
    *("convex(x.T*A*x, x)", "strongly_convex(x.T*A*x, x, a)", "smooth(x.T*A*x, x, a)", "lipschitz(inner(x, y), x, a)"),
    *("subgradient(norm(x, 1), x, y, z)", "minimizer(norm(x - z)**2, x, y, K)"),
]
OPERATOR_EXAMPLES = TERM_EXAMPLES + FORMULA_EXAMPLES


def parse_line(line):
    """Return the problem for a claim and its hypotheses, which are separated by semicolons."""
    claim, *given = line.split("; ")
    names = {"x", *re.findall(r"\w+", line)}
    declarations = [f"{name} = {kind}" for name, kind in DECLARATIONS.items() if name in names]
    return parse_problem(claim, given, integers=sorted(names & {"n", "T"}), let=declarations)


def read_lines(file_name):
    lines = Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def parse_example(text):
    """Return the formula or the term `text`."""
    return parse_line(text).claim if text in FORMULA_EXAMPLES else parse_line(f"{text} == {text}").claim.args[0]
