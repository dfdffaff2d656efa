"""A short run of the fuzzer, and tests that it detects wrong verdicts."""

import pytest

from symvc.prover import refute
from tests.linear_algebra import fuzzer
from tests.linear_algebra.corpus import parse_line


def test_no_verdict_is_contradicted_by_oracle():
    outcomes, failures = fuzzer.run_fuzzer(range(20))
    assert not failures
    assert outcomes["proved"] > 3
    assert outcomes["refuted"] > 3


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("A*B == B*A", "proved"),
        ("A*Inverse(A) == Identity(d)", "proved"),
        ("f(x) - f(y) >= inner(grad(f, x), x - y); smooth(f(x), x, L)", "proved"),
        ("x == y; psd(A); det(A) == 0", "contradictory"),
    ],
)
def test_wrong_verdict_is_detected(line, status):
    assert fuzzer.find_discrepancy(parse_line(line), status)


@pytest.mark.parametrize("other_line", ["norm(x) <= norm(x, 1)", "norm(x, 1) <= norm(x); x == 0"])
def test_wrong_counterexample_is_detected(other_line):
    verdict = refute(parse_line("norm(x, 1) <= norm(x)"))
    assert fuzzer.find_discrepancy(parse_line(other_line), "refuted", verdict.certificate)
