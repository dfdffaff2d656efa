"""Notes on vectors, matrices and convex functions: their shapes, their translation and their statuses."""

from pathlib import Path

import pytest

from symvc.documents import read_documents
from symvc.elaboration.discourse.visitor import DocumentVisitor
from symvc.elaboration.translation.elaborator import StepElaborator
from symvc.elaboration.translation.premises import ClaimStatus
from symvc.printing.text import to_text

VECTORS = r"Let $u, v \in \mathbb{R}^d$. "
MATRICES = r"Let $A, B \in \mathbb{R}^{d \times d}$ and $u, v \in \mathbb{R}^d$. "
DESIGN = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. "
FUNCTION = r"Let $f: \mathbb{R}^d \to \mathbb{R}$ be a function and $u, v \in \mathbb{R}^d$. "


@pytest.fixture
def translate(save):
    """Return the last obligation of the last step, without running the prover."""

    def translate_text(text):
        (document,) = read_documents([Path(save("notes.tex", text))])
        step = DocumentVisitor(document, []).visit_document()[-1]
        elaborator = StepElaborator(step, lambda _: ClaimStatus.UNUSABLE, proofs_only=True)
        assert elaborator.interpretations, elaborator.failure or elaborator.unsupported_notation
        return elaborator.interpretations[0].obligations[-1]

    return translate_text


@pytest.mark.parametrize(
    ("setting", "formula", "expected"),
    [
        (MATRICES, r"u^T A B v", "u.T*A*B*v"),
        (MATRICES, r"u^{\mathsf T} A(u + v)", "u.T*A*(u + v)"),
        (MATRICES, r"u'Av", "u.T*A*v"),
        (MATRICES, r"(u - v)'A^{-\top}u", "(u - v).T*Inverse(A).T*u"),
        (MATRICES, r"u \cdot A v", "inner(u, A*v)"),
        (MATRICES, r"\operatorname{Tr}(A (A + I)^{-1})", "Trace(A*Inverse(A + Identity(d)))"),
        (MATRICES, r"\operatorname{trace}(u v^\intercal)", "Trace(u*v.T)"),
        (MATRICES, r"\langle A, B \rangle_F", "inner(A, B)"),
        (MATRICES, r"\|u\|_{A^{-1}}", "norm(u, Inverse(A))"),
        (MATRICES, r"\|A\|_F", "norm(A)"),
        (MATRICES, r"A_{12} + u_2", "A[1, 2] + u[2]"),
        (VECTORS, r"\|u\|_1 \|v\|_\infty", "norm(u, 1)*norm(v, oo)"),
        (VECTORS, r"\sum_i u_i v_i", "Sum(u[i]*v[i], (i, 1, d))"),
        (FUNCTION, r"\nabla f(u)^\top v", "grad(f, u).T*v"),
    ],
)
def test_notation_is_translated_by_shape(translate, setting, formula, expected):
    assert to_text(translate(rf"{setting} Then \[ 1 + {formula} \le 2 \]").stated.claim) == f"1 + {expected} <= 2"


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (r"Let $A$ be a real symmetric $d \times d$ matrix.", "symmetric(A)"),
        (r"Let $A \in \mathbb{S}^d_{++}$.", "pd(A)"),
        (r"Let $A \in \mathbb{R}^{d \times d}$ be positive semi-definite.", "psd(A)"),
        (r"Suppose that $A \in \mathbb{R}^{d \times d}$ is nonsingular.", "det(A) != 0"),
        (r"Let $A \in \mathbb{R}^{d \times d}$ be idempotent.", "A*A == A"),
        (r"Let $A \in \mathbb{R}^{d \times d}$ have full column rank.", "pd(A.T*A)"),
        (r"Let $f$ be $L$-smooth.", "smooth(f(v), v, L)"),
        (r"Suppose that $\nabla f$ is $L$-Lipschitz.", "smooth(f(v), v, L)"),
        (r"Let $f$ be convex, and let $u$ be a minimiser of $f$.", "minimizer(f(v), v, u)"),
        (r"Let $u = \arg\min_z f(z)$.", "minimizer(f(v), v, u)"),
    ],
)
def test_prose_states_a_hypothesis(translate, setting, expected):
    obligation = translate(rf"{setting} Then \[ f(u) + 1 \le u^\top A u \]")
    assert expected in map(to_text, obligation.stated.given)


def test_a_recurrence_holds_over_the_range_of_its_sequences(translate):
    text = (
        r"Let $x_1, \dots, x_n \in \mathbb{R}^d$. Put $s_0 = 0$ and $s_t = s_{t-1} + x_t$. Then \[ \|s_t\|_2 \le t \]"
    )
    obligation = translate(text)
    assert "ForAll(s[t] == s[t - 1] + x[t], (t, 1, n))" in map(to_text, obligation.stated.given)
    assert {"0 <= t", "t <= n"} <= set(map(to_text, obligation.assumed))


def test_a_parameter_does_not_capture_a_sequence_with_its_letter(translate):
    setting = r"Let $x_1, \dots, x_n \in \mathbb{R}^d$ and put $f(x) = \sum_{i=1}^n x^\top x_i$. "
    assert to_text(translate(setting + r"Then \[ f(y) \le 1 \]").stated.claim) == "Sum(y.T*x[i], (i, 1, n)) <= 1"


def test_a_binder_does_not_capture_a_sequence_with_its_letter(translate):
    obligation = translate(r"Let $y = \arg\min_x f(x) + \|x - x_t\|_2^2$. Then \[ \|y - x_t\|_2 \le 1 \]")
    assert "minimizer(f(v) + norm(v - x[t])**2, v, y)" in map(to_text, obligation.problem.given)


def test_the_entries_of_a_matrix_are_given_over_its_shape(translate):
    setting = (
        r"Given $x_1, \dots, x_n \in \mathbb{R}^d$, let $G \in \mathbb{R}^{n \times n}$ with $G_{ij} = x_i^\top x_j$. "
    )
    given = translate(setting + r"Then \[ \operatorname{tr} G \ge 1 \]").problem.given
    assert any("G[i, j] == x[i].T*x[j]" in text and "(j, 1, n)" in text for text in map(to_text, given))


def test_a_hypothesis_on_other_symbols_is_left_out(translate):
    obligation = translate(MATRICES + r"Suppose $A \succ 0$ and $\|u\|_2 \le 1$. Then \[ \|u + v\|_2 \le 3 \]")
    assert list(map(to_text, obligation.problem.given)) == ["norm(u) <= 1"]


def test_a_shape_mismatch_is_reported_with_both_shapes(steps_of):
    (step,) = steps_of(DESIGN + r"Then \[ X y = w. \]")
    assert step.status == "skipped"
    assert step.reason.endswith("multiplies a matrix of shape n x d by a vector of shape n x 1")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MATRICES + r"Then \[ (AB)^T = B^T A^T. \]", "proved"),
        (MATRICES + r"Then \[ (AB)^T = A^T B^T. \]", "refuted"),
        (DESIGN + r"Put $L(w) = \|Xw - y\|_2^2$. Then \[ \nabla L(w) = 2 X^\top (Xw - y). \]", "proved"),
        (DESIGN + r"Then \[ X^\top X \succeq 0. \]", "proved"),
        (VECTORS + r"Then \[ \operatorname{tr}(I_d) \|u\|_2 = d \|u\|_2. \]", "proved"),
        (VECTORS + r"Then \[ \|u + v\|^2 \le 2 \|u\|^2 + 2 \|v\|^2. \]", "conditional"),
        (VECTORS + r"The square can now be multiplied out: \[ \|u + v\|_2^2 = \|u\|_2^2 + \|v\|_2^2. \]", "refuted"),
        (r"Let $u, v$ be orthogonal vectors. Then \[ \|u + v\|_2^2 = \|u\|_2^2 + \|v\|_2^2. \]", "proved"),
        (r"Let $M = \begin{pmatrix} 2 & 1 \\ 1 & 3 \end{pmatrix}$. Then \[ \det M = 6. \]", "refuted"),
        (
            r"Let $K \subseteq \mathbb{R}^d$ be closed and convex, let $\Pi$ be the projection onto $K$, and let "
            r"$u \in K$. Then \[ \|\Pi(z) - u\|_2 \le \|z - u\|_2. \]",
            "proved",
        ),
        (
            r"Let $f: \mathbb{R}^d \to \mathbb{R}$ be convex and $g \in \partial f(x)$. "
            r"Then \[ f(x) - f(y) \le g^\top (x - y). \]",
            "proved",
        ),
    ],
)
def test_status(steps_of, text, expected):
    assert steps_of(text)[-1].status == expected


def test_an_inline_relation_is_reported_only_if_it_is_established(statuses):
    assert statuses(DESIGN + r"Clearly $w^\top X^\top X w \ge 0$.") == "proved"
    assert statuses(DESIGN + r"The model satisfies $X w - y = 0$.") == ""
