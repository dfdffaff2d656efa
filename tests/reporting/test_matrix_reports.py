"""Reports on claims about vectors and matrices."""

import json

from symvc.reporting.terminal import format_hypotheses
from tests.command_line import run_symvc
from tests.linear_algebra.corpus import parse_line


def test_terminal_report_lists_shapes():
    problem = parse_line("M*projection(K, x + w[1]) == b; pd(A)")
    assert format_hypotheses(problem) == "pd(A); A in R^(d x d); K convex in R^d; M in R^(m x d); b in R^m; x, w in R^d"


def test_json_report_has_shapes_and_matrices():
    result = json.loads(run_symvc("prove", "A == A.T", "--let", "A = Matrix(2, 2)", "--json").out)
    assert result["shapes"] == {"A": [2, 2]}
    assert result["counterexample"]["A"].startswith("Matrix([[")
