"""Sort inference, and the translation that depends on it."""

import pytest

VECTORS = r"Let $u, v, w$ be vectors. Then "


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x \in \mathbb{R}^d$. Then \[ A B x = B A x. \]",
        r"Let $x, y, z \in \mathbb{R}^d$. Then \[ x (y^\top + z^\top) = y^\top x + z^\top x. \]",
        r"Suppose $\|u\| \le 1$, $\|v\| \le 1$ and $\|w\| \le 1$. Then \[ (u \cdot v) w = u (v \cdot w). \]",
        r"Let $F_1$ and $F_2$ be matrices. Then \[ F_1 F_2 = F_2 F_1. \]",
        r"We have \[ (\mathbf{a} \cdot \mathbf{b})^2 = \mathbf{a}^2 \mathbf{b}^2. \]",
        r"We have \[ \mathbb{E}[X^T Y] = \mathbb{E}[Y X^T]. \]",
        r"We have \[ \mathbb{E}\, \mathrm{tr}(ABC) = \mathbb{E}\, \mathrm{tr}(ACB). \]",
        r"We have \[ P((A \cup B) \cap C) = P(A \cup (B \cap C)). \]",
        r"Let $X$ be a random variable. \[ E[|\{h \in H : R(h) > X\}|^2] = (E |\{h \in H : R(h) > X\}|)^2 \]",
        r"Let $g \in G$. Then \[ R(g) \le \sup_{g' \in H} R(g'). \]",
        r"Let $S$ be a finite set. Then \[ \sum_{i \in S} a_i = \sum_{i=1}^{|S|} a_i. \]",
        r"Let $S$ be a finite set. Then \[ \sum_{x \in S} 2x = |S| (|S| + 1). \]",
        r"Let $X, Y \in [0,1]$ be random variables. \[ E_{(X,Y) \sim D}[f(X)] = E_{(X,Y) \sim D}[f(Y)] \]",
        r"Let $x_1, \dots, x_n$ be i.i.d. random vectors. \[ E \langle x_1, x_2 \rangle = E \|x_1\|_2^2 \]",
    ],
)
def test_a_false_step_is_not_established(steps_of, text):
    assert steps_of(text)[-1].status in ("skipped", "unknown", "refuted")


@pytest.mark.parametrize(
    "text",
    [
        r"By orthogonality, \[ \|r + p\|^2 = \|r\|^2 + \|p\|^2. \]",
        r"For all $x \in \mathbb{R}^d$, we have \[ \|x\|_2^2 = \sum_{i=1}^d x_i^2. \]",
        r"Let $u, v$ be vectors with $u \perp v$. Then \[ \|u+v\|_2^2 = \|u-v\|_2^2. \]",
        r"Let $u, v$ be vectors with $2u = 4v$. Then \[ \|u + v\|_2 = 3 \|u - v\|_2. \]",
        r"Let $u, v$ be vectors with $u \ge 0$ and $v \ge 0$. Then \[ \|u - v\|_2 \le \|u + v\|_2. \]",
        r"Let $u, v \in [0,1]^d$. Then \[ \|u - v\|_2 \le \|u + v\|_2. \]",
        r"Let $u, v \in \mathbb{R}_+^d$. Then \[ \|u - v\|_2 \le \|u + v\|_2. \]",
        r"For all $x \in \mathbb{R}^d$ with $\|x\|_1 \le 1$, \[ \|x\|_2^2 \le \|x\|_2. \]",
        r"For all $x, y \in \mathbb{R}^1$, \[ \langle x, y \rangle^2 = \|x\|_2^2 \|y\|_2^2. \]",
        r"By orthogonality, \[ \sum_{i=1}^n \|x_i\|_2^2 = \Big\| \sum_{i=1}^n x_i \Big\|_2^2. \]",
        r"For all real $x$, we have \[ (\sin x)^4 + 1 \le (\sin x)^2 + 1. \]",
        r"Expanding, \[ \sup_{y \in [0,1]} y^2 + 1 = 2 \sup_{y \in [0,1]} y^2. \]",
    ],
)
def test_a_true_step_is_not_refuted(steps_of, text):
    assert steps_of(text)[-1].status != "refuted"


@pytest.mark.parametrize(
    "text",
    [
        VECTORS + r"\[ (u - v)^\top (u - v) = u^\top u - 2 u^\top v + v^\top v. \]",
        VECTORS + r"\[ |\langle u, v \rangle| \le \|u\|_2 \|v\|_2. \]",
        VECTORS + r"\[ \|u + v\|_2 \le \|u\|_2 + \|v\|_2. \]",
        VECTORS + r"\[ \|u - w\|_2 \le \|u - v\|_2 + \|v - w\|_2. \]",
        VECTORS + r"\[ 2 (u + v) - v = 2u + v. \]",
        VECTORS + r"\[ \|0 - u\|_2^2 = \|u\|_2^2. \]",
        r"We have \[ P(A \mid B)^2 \le P(A \mid B). \]",
        r"We have \[ 2 P(\text{error}) \le 2. \]",
    ],
)
def test_the_kernel_proves_a_law_without_an_added_hypothesis(steps_of, text):
    step = steps_of(text)[-1]
    assert step.status == "proved"
    assert not step.problem.given


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"\[ \|A+B\|_2^2 + \|A-B\|_2^2 = 2\|A\|_2^2 + 2\|B\|_2^2 \]", "A is a vector"),
        (r"\[ \mathbf{u} + \mathbf{u} = 2 \mathbf{u} \]", "u_bf is a vector"),
        (r"\[ R(\hat h) \le \sup_{h \in H} R(h) \]", "h_hat is in H"),
        (r"Let $x \in [0,1]$. Then \[ f(x) \le \sup_{y \in [0,1]} f(y). \]", "both sides are finite"),
        (r"\[ \mathrm{Var}(X \mid Y) \le 2 \mathrm{Var}(X \mid Y) \]", "both sides are finite"),
        (r"Let $B = \{h \in H : R(h) > 1\}$. Then \[ 2 |B| \le 2 |H|. \]", "1 <= |H|"),
        (
            r"Suppose $\|u + v\| = \|u - v\|$ and $\|u + v\| = 1$. Then \[ \|u\|^2 + \|v\|^2 = 1. \]",
            "the norm is Euclidean",
        ),
    ],
)
def test_a_proof_that_rests_on_a_convention_names_it(steps_of, text, condition):
    step = steps_of(text)[-1]
    assert step.status == "conditional"
    assert condition in [assumption.text for assumption in step.conditions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Suppose $\max_{1 \le i \le n} |x_i| \le R$. Then \[ \sum_{i=1}^n x_i^2 \le n R^2. \]", "proved"),
        (r"Suppose $\max_{1 \le i \le n} x_i \le R$. Then \[ \sum_{i=1}^n x_i^2 \le n R^2. \]", "unknown"),
        (r"Suppose $\max_{2 \le i \le n} |x_i| \le R$. Then \[ \sum_{i=1}^n x_i^2 \le n R^2. \]", "unknown"),
        (r"Let $R = \max_{1 \le i \le n} \|x_i\|_2$. Then \[ \sum_{i=1}^n \|x_i\|_2^2 \le n R^2. \]", "proved"),
    ],
)
def test_a_maximum_bounds_only_the_terms_in_its_range(steps_of, text, expected):
    assert steps_of(r"Let $n \ge 1$ be an integer. " + text)[-1].status == expected


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("We use the standard inner product.", "proved"),
        (r"Write $\langle x, y \rangle = x^\top y$.", "proved"),
        ("We use the weighted inner product.", "conditional"),
    ],
)
def test_only_an_unusual_inner_product_makes_a_step_conditional(steps_of, setting, expected):
    steps = steps_of(rf"{setting} Let $u, v \in \mathbb{{R}}^d$. Then \[ \langle u, v \rangle = v^\top u. \]")
    assert steps[-1].status == expected
