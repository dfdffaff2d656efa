"""The text syntax of vectors, matrices and convex functions, and its printer."""

import pytest

from symvc.errors import ParseError, SymvcError
from symvc.kernel.linear_algebra.language import make_size
from symvc.kernel.linear_algebra.operators import LINEAR_ALGEBRA_OPERATORS
from symvc.kernel.lowering import lower_term
from symvc.printing.text import to_text
from symvc.syntax.problem import parse_problem

DECLARATIONS = [
    "x, y, g = Vector(d)",
    "b = Vector(m)",
    "A, B = Matrix(d, d)",
    "M = Matrix(m, d)",
    "w = VectorFunction(d)",
    "phi = VectorFunction(m)",
    "V = MatrixFunction(d, d)",
    "f = Function()",
    "K = ConvexSet(d)",
    "X = RandomVector(d)",
    "Y = RandomVector(d, independent=True)",
    "Ys = Y.copies(10)",
]
CLAIMS = [
    "x + y - g == -(x - y)/2",
    "2*a*M*x == b",
    "(A*B).T == B.T*A.T",
    "A*(B*x) == 0",
    "x.T*A*x + 1 >= 2*x.T*y",
    "(x.T*y)**2 <= exp(x.T*x)",
    "x*y.T/(1 + x.T*y) <= a*Identity(d)",
    "Inverse(A) < sqrt(B) + A**n - A**(1/2)",
    "A >= 0 and 0 < B and A > ZeroMatrix(d, d) + B",
    "x[i] + A[i, j] + (x + y)[1] + w[t][2] + X[1, 1] == inner(Basis(i, d), x)",
    "Sum(w[t]*w[t].T, (t, 1, T)) == V[T + 1]",
    "Trace(A) + det(B) <= d",
    "det(Matrix([[1, a], [3, -4]])) == norm(Matrix([1, 2]))",
    "norm(x) + norm(x, 1) + norm(x, p) + norm(x, oo) + norm(x, A) >= operator_norm(M)",
    "entrywise_norm(M, 1) >= entrywise_norm(M, oo)",
    "inner(phi(x), b) <= named_norm(x, N)*dual_norm(y, N)",
    "min_eigenvalue(A) <= eigenvalue(A, i) <= max_eigenvalue(A)",
    "contains(Ball(y, r), projection(K, x)) and contains(WholeSpace(d), x)",
    "psd(A) and pd(B) and symmetric(A) and orthogonal(B)",
    "Gradient(x.T*A*x, x) == Gradient(norm(x)**2, x, y) + grad(f, y) + grad(f, t, x)",
    "Hessian(f, y) == Hessian(exp(norm(x)), x)",
    "grad(f, a) >= Gradient(exp(a), a, 1)",
    "has_gradient(f, y) and has_hessian(norm(x), x, y)",
    "convex(f(x), x) and strongly_convex(f(t, x), x, mu) and smooth(f(x), x, L) and lipschitz(norm(x), x, 1)",
    "subgradient(f(x), x, y, g) and minimizer(f(x), x, y) and minimizer(f(x), x, y, K)",
    "bregman(f, x, y) + conjugate(f, y) >= bregman(norm(x)**2, x, y, g)",
    "Sup(x, inner(x, y), where=norm(x) <= 1) == Inf(g, norm(g - y))",
    "Every(x, x.T*A*x >= 0)",
    "integrable(X*X.T) and Expect(X) == Expect(Sum(Y[i], (i, 1, 10)))",
    "Expect(X*Y.T, over=X) == A and Expect(norm(X)**2) >= Expect(f(X))",
]


def parse_claim(text, given=(), let=DECLARATIONS):
    return parse_problem(text, given, let=let).claim


def list_hypotheses(claim, let, given=()):
    return [to_text(hypothesis) for hypothesis in parse_problem(claim, given, let=let).given]


@pytest.mark.parametrize("text", CLAIMS)
def test_written_form_round_trips(text):
    assert to_text(parse_claim(text)) == text


@pytest.mark.parametrize("text", CLAIMS)
def test_printed_core_form_parses(text):
    printed = to_text(lower_term(parse_claim(text)))
    assert parse_claim(printed).free == parse_claim(text).free


def test_claims_cover_operator_table():
    used_ops = set().union(*(parse_claim(text).ops for text in CLAIMS))
    assert LINEAR_ALGEBRA_OPERATORS.keys() - used_ops == set()


@pytest.mark.parametrize(
    "text",
    ["norm(x - y) <= inner(x, y) + norm(y)**2", "A <= B", "x[i] == A[i, j]", "x - 2*y == g/3", "1/norm(x) < x.T*A*y"],
)
def test_core_form_prints_as_written(text):
    assert to_text(lower_term(parse_claim(text))) == text


@pytest.mark.parametrize(
    ("text", "equivalent"),
    [
        ("A @ x == x*2", "A*x == 2*x"),
        ("x != y", "not x == y"),
        ("A*(x.T*y) == B", "x.T*y*A == B"),
        ("A**-2 == Transpose(B)", "Inverse(A)*Inverse(A) == B.T"),
        ("norm(x, 2) == Determinant(A)", "norm(x) == det(A)"),
        ("grad(f, y) == g", "Gradient(f(x), x, y) == g"),
        ("Eq(x, y)", "x == y"),
    ],
)
def test_equivalent_spellings(text, equivalent):
    assert lower_term(parse_claim(text)) is lower_term(parse_claim(equivalent))


def test_dimension_name_is_constant():
    problem = parse_problem("d >= 1", "d <= n", let=["x = Vector(d)"])
    assert problem.claim.args[0] is problem.given[0].args[0] is make_size("d")


def test_flags_become_hypotheses():
    let = ["A = Matrix(d, d, positive_definite=True, idempotent=True)", "V = MatrixFunction(d, d, symmetric=True)"]
    assert list_hypotheses("A <= V[1]", let) == ["pd(A)", "A*A == A", "Every(t, symmetric(V[t]))"]
    let = ["x = Vector(d)", "f = Function(convex=True, lipschitz=G)"]
    assert list_hypotheses("f(1, x) >= 0", let) == [
        "Every(t, convex(f(t, x), x))",
        "Every(t, lipschitz(f(t, x), x, G))",
    ]
    assert list_hypotheses("L >= 0", ["f = Function(domain=d, smooth=L)"]) == ["smooth(f(x), x, L)"]
    assert list_hypotheses("a >= 0", ["X = RandomVector(d, mean=0)"]) == ["Expect(X) == 0"]


def test_flags_restrict_bound_matrix():
    claim = parse_claim("Every(A, Trace(A) >= 0)", let=["A = Matrix(d, d, positive_semidefinite=True)"])
    assert to_text(claim) == "Every(A, psd(A) ==> Trace(A) >= 0)"


def test_hypothesis_on_index_holds_for_every_term():
    hypotheses = list_hypotheses("norm(Sum(w[t], (t, 1, T))) <= T", DECLARATIONS, "norm(w[t]) <= 1")
    assert hypotheses == ["ForAll(norm(w[t]) <= 1, (t, 1, T))"]


def test_hypothesis_on_index_holds_for_every_coordinate():
    claim = "Sum(y[i], (i, 1, d)) <= inner(x, y)"
    assert list_hypotheses(claim, DECLARATIONS, "x[i] >= 1") == ["ForAll(x[i] >= 1, (i, 1, d))"]
    for given in ("x[i] <= x[i + 1]", "x[i] <= b[i]", ["x[i] >= 0", "i >= 2"]):
        with pytest.raises(SymvcError, match="give the range of 'i'"):
            parse_claim(claim, given)


def test_declared_property_does_not_extend_hypothesis_to_real_indices():
    let = ["x = Vector(d)", "f = Function(convex=True)"]
    hypotheses = list_hypotheses("Sum(f(t, x), (t, 1, T)) <= T", let, "f(t, x) <= 1/t")
    assert hypotheses == ["Every(t, convex(f(t, x), x))", "ForAll(f(t, x) <= 1/t, (t, 1, T))"]


def test_assumption_on_dimension_is_kept():
    let = ["d = Symbol(even=True)", "A = Matrix(d, d)"]
    assert list_hypotheses("det(-A) == det(A)", let) == ["floor(d/2) == d/2"]


def test_function_names_remain_variables():
    assert to_text(parse_claim("norm + det*Matrix >= inner[i]", let=())) == "norm + det*Matrix >= inner[i]"
    assert to_text(parse_claim("norm(1) >= det", let=["norm = Function()", "det = Symbol()"])) == "norm[1] >= det"


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("x + b == y", 3, "cannot add the d x 1 vector x and the m x 1 vector b"),
        ("M*b == x", 2, "cannot multiply the m x d matrix M by the m x 1 vector b"),
        ("M*x == y", 5, "cannot compare the m x 1 vector M\\*x and the d x 1 vector y"),
        ("inner(x, b) > 0", 1, "d x 1 and m x 1"),
        ("A + 1 == B", 3, "Identity\\(d\\)"),
        ("A*I == A", 2, "Identity"),
        ("A^T == A", 2, "A.T"),
        ("x <= y", 3, "square matrices"),
        ("exp(A) > 0", 1, "expected a number, found the d x d matrix A"),
        ("Trace(M) > 0", 1, "square matrix"),
        ("norm(z) > 0", 1, "z = Vector"),
        ("z.T*x > 0", 1, "'z' is not declared"),
        ("norm(A, 2) > 0", 1, "ambiguous"),
        ("x[0] > 0", 2, "from 1 to d"),
        ("A[1] > 0", 2, "cannot take 1 index"),
        ("A**(1/3) == B", 2, "exponent"),
        ("K + 1 > 0", 3, "set K"),
        ("Identity(d + 1) == A", 1, "a dimension is a name"),
        ("Trace(Matrix([[1], [2, 3]])) > 0", 7, "equal length"),
        ("smooth(f(x), x)", 1, "expected the arguments"),
    ],
)
def test_error_has_location_and_cause(text, column, message):
    with pytest.raises(ParseError, match=message) as error:
        parse_claim(text)
    assert error.value.column == column


@pytest.mark.parametrize(
    ("text", "let", "message"),
    [
        ("Sum(Trace(Identity(k)), (k, 1, n)) > 0", [], "'k' is a dimension"),
        ("Sum(norm(w_t), (t, 1, n)) > 0", ["w_t = Vector(d)"], "would not depend on t"),
        ("convex(det(A), A)", ["A = Matrix(d, d, symmetric=True)"], "whole space"),
        ("f(x) > 0", ["x = Vector(m)", "f = Function(domain=d)"], "d x 1 as its last argument, found the m x 1"),
        ("a > 0", ["A = Matrix(m, n, symmetric=True)"], "square"),
        ("f(t, x) > 0", ["x = Vector(d)", "f = Function(smooth=L[t])"], "cannot depend on 't'"),
        ("a > 0", ["f = Function(smooth=True)"], "takes a constant"),
    ],
)
def test_misleading_input_is_rejected(text, let, message):
    with pytest.raises(SymvcError, match=message):
        parse_claim(text, let=let)
