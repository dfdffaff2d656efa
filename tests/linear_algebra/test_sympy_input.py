"""SymPy's matrices and `symvc.linalg`, in claims and in derivations."""

import inspect

import pytest
import sympy
from sympy import Eq, Identity, MatrixSymbol, Sum, Trace, symbols

import symvc
from symvc import calc, derivation, linalg
from symvc.kernel.lowering import lower_term
from symvc.printing.sympy import to_sympy
from symvc.printing.text import to_text
from symvc.probability import Expect, Sup
from symvc.syntax.linear_algebra.functions import LINEAR_ALGEBRA_FUNCTIONS
from symvc.syntax.problem import parse_problem

d, t, T = symbols("d t T", integer=True, positive=True)
a, i, L = symbols("a i L")
A, B = MatrixSymbol("A", d, d), MatrixSymbol("B", d, d)
x, y = MatrixSymbol("x", d, 1), MatrixSymbol("y", d, 1)
P, u = linalg.Matrix("P", d, d, positive_definite=True), linalg.Vector("u", d)
f, w = linalg.Function("f", convex=True), linalg.VectorFunction("w", d)
DIFFERENCE = A - 2 * B
X = linalg.RandomVector("X", d)


def format_problem(problem):
    return "; ".join(map(to_text, (problem.claim, *problem.given)))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (Eq(A * B.T, A - 2 * B), "A*B.T == A - 2*B"),
        (Eq(A.inv() + Identity(d), sympy.sqrt(B)), "Identity(d) + Inverse(A) == sqrt(B)"),
        (Trace(A**3) <= d * sympy.Determinant(B), "Trace(A**3) <= d*det(B)"),
        (Eq(A, sympy.ZeroMatrix(d, d)), "A == 0"),
        (A[0, 1] > x[i - 1, 0], "A[1, 2] > x[i]"),
        (((x - y).T * A * (x + 2 * y))[0, 0] > (A * x)[1], "(x - y).T*A*(2*y + x) > (A*x)[2]"),
        (Eq(sympy.Matrix([[1, a], [0, 1]]), MatrixSymbol("C", 2, 2)), "Matrix([[1, a], [0, 1]]) == C"),
        (sympy.Q.positive_definite(A), "pd(A)"),
        (P * P**-1 >= 0, "P*P**(-1) >= 0; pd(P)"),
        (a <= u.T * A * u, "a <= u.T*A*u"),
        (Trace(sympy.sqrt(P)) > 0, "Trace(P**(1/2)) > 0; pd(P)"),
        (Eq(u, 0), "u == 0"),
        (Eq(Sum(w[t], (t, 1, T)), u), "Sum(w[t], (t, 1, T)) == u; T > 0"),
        (Eq(linalg.grad(f, x), u), "grad(f, x) == u; convex(f(x), x)"),
        (Eq(linalg.grad(lambda z: linalg.inner(z, x), y), u), "Gradient(inner(x', x), x', y) == u"),
        (
            Sup(x, linalg.norm(x, sympy.oo), where=linalg.norm(x) <= 1) < 2,
            "Sup(x, norm(x, oo), where=norm(x) <= 1) < 2",
        ),
        (Expect(X * X.T) >= 0, "Expect(X*X.T) >= 0"),
    ],
)
def test_claim_is_converted(claim, expected):
    assert format_problem(parse_problem(claim)) == expected


@pytest.mark.parametrize(
    "body",
    [
        lambda: (Eq(A - 2 * B, A - A), "A - 2*B == A - A"),
        lambda: (Eq(A * A**-1, A.inv().inv()), "A*A**(-1) == Inverse(Inverse(A))"),
        lambda: (Eq((A * B).T, Identity(d) * A / a), "(A*B).T == Identity(d)*A/a"),
        lambda: (sympy.det(DIFFERENCE) > 0, "det(A - 2*B) > 0"),
        lambda: (x.T * A * x + 1 > 0, "x.T*A*x + 1 > 0"),
        lambda: (Eq(Sum(i * A, (i, 1, 3)) * x, -y), "Sum(i*A, (i, 1, 3))*x == -y"),
    ],
)
def test_derivation_keeps_matrix_expression_as_written(body):
    with symvc.derivations.scope.open_unevaluated_scope(inspect.currentframe()) as scope:
        claim, expected = body()
        assert to_text(scope.parse_formula(claim)) == expected


def test_sympy_operators_are_restored_after_error():
    with pytest.raises(symvc.SymvcError, match="d x d matrix A and the d x 1 vector x"):
        derivation(lambda: Eq(A + x, A))
    assert sympy.ZeroMatrix(d, d) == A - A
    assert sympy.MatrixExpr.__add__.__module__ == sympy.MatrixExpr.__module__


def test_chain_composes_equalities_and_loewner_order():
    @derivation(given="norm(x) <= 1")
    def chain():
        return calc(P + x * x.T).eq("x*x.T + P").ge(P).gt(0)

    assert format_problem(chain.statement) == "P + x*x.T > 0; pd(P); norm(x) <= 1"
    assert [step.claim.op for step in chain.steps] == ["matrix_eq", "loewner_ge", "loewner_gt"]


def test_text_can_use_matrix_of_sympy_hypothesis():
    assert format_problem(parse_problem("A*B == B*A", Eq(A, B.T))) == "A*B == B*A; A == B.T"


def test_assumption_on_dimension_is_kept():
    size = sympy.Symbol("n", even=True)
    assert format_problem(parse_problem(Trace(MatrixSymbol("C", size, size)) > 0)).endswith("floor(n/2) == n/2")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: parse_problem(Eq(A * MatrixSymbol("C", T, d), B)), "d x d matrix A by the T x d matrix C"),
        (lambda: parse_problem(Trace(A) > sympy.Symbol("A")), "'A' is used both as"),
        (lambda: parse_problem("w[1] > 0", Eq(w[1], u)), "'w' is used both as"),
        (lambda: parse_problem(Sum(x[i, 0], (i, 1, d)) > 0), "subscripts run from 0"),
        (lambda: parse_problem(Trace(sympy.HadamardProduct(A, B)) > 0), "unknown matrix function"),
        (lambda: parse_problem(sympy.Q.unitary(A)), "cannot use Q.unitary"),
        (lambda: symvc.define("size(n) = Trace(Identity(n))"), "uses a vector or a matrix"),
        (lambda: symvc.solve(Trace(A) * a <= 1, "a"), "cannot contain a vector or a matrix"),
    ],
)
def test_invalid_input_is_rejected(build, message):
    with pytest.raises(symvc.SymvcError, match=message):
        build()


def test_linalg_exports_functions_of_text():
    assert LINEAR_ALGEBRA_FUNCTIONS.keys() - set(linalg.__all__) == {"MatrixSymbol", "trace"}


def test_sympy_printer_round_trips():
    let = ["A, B = Matrix(d, d)", "x = Vector(d)"]
    claim = parse_problem("Trace(A.T*Inverse(B)) + x[2]*det(A - B) <= d", let=let).claim
    assert lower_term(parse_problem(to_sympy(claim)).claim) is lower_term(claim)


def test_counterexample_has_sympy_matrices():
    values = symvc.prove(Eq(A * B, B * A)).counterexample
    assert values["A"] * values["B"] != values["B"] * values["A"]
