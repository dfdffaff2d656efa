"""The numeric check of claims about vectors and matrices."""

import pytest

from symvc.errors import InternalError
from symvc.numeric import cross_check_numerically
from symvc.verdict import Status, Verdict
from tests.linear_algebra.corpus import parse_line

TRUE_CLAIMS = [
    "inner(x, y) <= norm(x)*norm(y)",
    "norm(x, oo) <= norm(x, p) <= norm(x, 1); p >= 1",
    "norm(x)**2 == Sum(x[i]**2, (i, 1, d))",
    "Sum(x[i]*Basis(i, d), (i, 1, d)) - x == 0",
    "det(A*B) == det(A)*det(B.T)",
    "Inverse(A + x*x.T) == A**-1 - A**-1*x*x.T*A**-1/(1 + norm(x, A**-1)**2); pd(A)",
    "sqrt(A)*A**(1/2) == A; psd(A)",
    "min_eigenvalue(A)*Identity(d) <= A <= max_eigenvalue(A)*Identity(d); symmetric(A)",
    "Trace(A) == Sum(eigenvalue(A, i), (i, 1, d)); A == A.T",
    "norm(M*x) <= operator_norm(M)*norm(x)",
    "norm(A*x) == norm(x); orthogonal(A)",
    "A**n == A; A*A == A; n >= 1",
    "Inverse(B) <= Inverse(A); 0 < A; A <= B",
    "w[T + 1] == w[1] - Sum(v[t], (t, 1, T)); ForAll(w[t + 1] == w[t] - v[t], (t, 1, T)); T >= 1",
    "norm(x, 1) <= 2*norm(x); d <= 4",
]
FALSE_CLAIMS = [
    "A*B == B*A",
    "norm(x + y)**2 <= norm(x)**2 + norm(y)**2",
    "A*A >= 0",
    "A > 0; psd(A)",
    "Inverse(x*x.T) >= 0",
    "x[2]**2 >= 0",
    "norm(Sum(v[t], (t, 1, T))) <= norm(v[1]); T >= 1",
]


def check_line(line, status=Status.UNKNOWN):
    return cross_check_numerically(Verdict(parse_line(line), status), digits=30, timeout=60)


@pytest.mark.parametrize("line", TRUE_CLAIMS)
def test_true_claim_holds_at_sample_points(line):
    verdict, check = check_line(line)
    assert verdict.status == Status.UNKNOWN
    assert check.points >= 10


@pytest.mark.parametrize("line", FALSE_CLAIMS)
def test_false_claim_is_refuted_by_kernel(line):
    verdict, check = check_line(line)
    assert (verdict.status, check) == (Status.REFUTED, None)
    assert verdict.certificate.problem is verdict.problem


def test_proved_false_claim_is_internal_error():
    with pytest.raises(InternalError, match="yet it was proved"):
        check_line("A*B == B*A", Status.PROVED)


@pytest.mark.parametrize("line", ["norm(grad(f, x)) >= 0", "named_norm(x, N) >= 0", "contains(K, projection(K, x))"])
def test_claim_without_numeric_value_is_skipped(line):
    assert check_line(line)[1] is None
