"""Steps that condition on random variables or on a filtration."""

import pytest

import symvc

VARIABLES = "Let $X$ and $Y$ be random variables with values in $[0, 1]$."
DIFFERENCES = r"Let $D_k$ be $\mathcal{F}_k$-measurable with $E[D_k \mid \mathcal{F}_{k-1}] = 0$."
ESTABLISHED = ("proved", "conditional")


@pytest.mark.parametrize(
    ("context", "claim", "expected"),
    [
        (VARIABLES, r"E[E[X \mid Y]] = E[X]", ["proved"]),
        (VARIABLES, r"E[P(X > 0 \mid Y)] = P(X > 0)", ["proved"]),
        (VARIABLES, r"\mathrm{Var}(X \mid Y) = E[X^2 \mid Y] - E[X \mid Y]^2", ["proved"]),
        (VARIABLES, r"E[XY \mid Y] = X E[X \mid Y]", ["refuted"]),
        (
            rf"{VARIABLES} Let $X$ be $\mathcal{{G}}$-measurable.",
            r"E[XY \mid \mathcal{G}] = X E[Y \mid \mathcal{G}]",
            ESTABLISHED,
        ),
        (VARIABLES, r"E[f(X_1, \dots, X_n) \mid X_1] = E[f(X_1, \dots, X_n) \mid X_2]", ["skipped", "unknown"]),
        (VARIABLES, r"E[\hat f(X) \mid X] = \hat f(X)", ["skipped", "unknown"]),
        (DIFFERENCES, r"E[D_k] = 0", ESTABLISHED),
        ("", r"E[X_1 X_3 \mid X_1, \dots, X_2] = X_1 E[X_3 \mid X_1, \dots, X_2]", ESTABLISHED),
    ],
)
def test_step_has_expected_status(save, context, claim, expected):
    steps = symvc.check(save("notes.tex", f"{context} Then\n\\[ {claim}. \\]\n"), timeout=30).steps
    assert steps[-1].status in expected, steps[-1].reason
