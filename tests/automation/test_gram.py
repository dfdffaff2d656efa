"""Gram abstraction proves inequalities between inner products and norms, and no false variant of them."""

import pytest

import symvc


def make_inner_product(left, right):
    return f"Sum(({left})*({right}), (k, 1, n))"


def make_norm(vector):
    return f"sqrt(Sum(({vector})**2, (k, 1, n)))"


U, V, U_W, V_W, U_V = "u[k]", "v[k]", "u[k] - w[k]", "v[k] - w[k]", "u[k] - v[k]"
BOUNDS = [f"{make_norm(U)} <= R", f"{make_norm(V)} <= R"]


@pytest.mark.parametrize(
    ("left", "right", "given"),
    [
        (make_inner_product(U_W, V), f"{make_norm(U_W)}*{make_norm(V)}", []),
        (make_norm(U_W), f"{make_norm(U_V)} + {make_norm(V_W)}", []),
        (make_norm(U_V), "2*R", BOUNDS),
    ],
)
def test_the_bound_is_proved_and_a_tighter_one_is_refuted(left, right, given):
    verdict = symvc.prove(f"{left} <= {right}", given, integers="n")
    assert verdict.status == "proved"
    assert "Cauchy-Schwarz" in verdict.explain()
    assert symvc.prove(f"{left} <= 3/4*({right})", given, integers="n").status == "refuted"
