"""Each case is a few words around a display, and the statuses of its steps."""

import pytest

CHERNOFF = r"\[ e^x \le 1 + x + x^2 \]"
ROLES = [
    (r"Let $n \ge 1$. Define \[ r = 1/n. \] Then \[ nr = 1. \]", "skipped proved"),
    (r"Let $n \ge 1$. The bound is useful only when \[ n^2 \ge 10 n. \]", "skipped"),
    (r"Let $x > 0$. Suppose that, for every $t$, \[ x^2 \le x. \]", "skipped"),
    (r"Suppose that \[ x^2 \le 1/4. \] Then \[ x^4 \le x^2 / 4. \]", "skipped proved"),
    (r"Let $x > 0$. If \[ x^2 \le x \] then \[ x^3 \le x. \]", "skipped proved"),
    (r"In short, \[ R = O(\sqrt{T}), \quad T \gg 1. \]", "skipped"),
    (r"Let $p \in (0,1)$. Setting the derivative to zero, \[ \frac1p = \frac1{1-p}. \]", "skipped"),
    (r"Let $f(x) = x^2$, where \[ f(3) = 8. \] Then \[ f(3) + 1 = 10. \]", "refuted proved"),
    (r"Its radius is \[ r = 2x, \] where \[ r = 3x. \] Then \[ r + x = 3x. \]", "skipped skipped unknown"),
    (r"The update is \[ t = t + 1. \]", "skipped"),
    (r"\begin{definition} We call $x > 0$ small if \[ x^2 < x. \] \end{definition}", "skipped"),
    (r"It is tempting to write \[ (a+b)^2 = a^2 + b^2. \]", "unknown"),
    (r"Expanding, \[ (a+b)^2 = a^2 + b^2. \]", "refuted"),
    (r"With probability at least $1-\delta$, \[ R(h) \le \hat R(h) + \epsilon. \]", "skipped"),
    (r"设 $x > 0$，则有 \[ x + 1/x \ge 2. \]", "proved"),
]
RANGES = [
    (rf"For $x \le 1$, {CHERNOFF}", "proved"),
    (rf"{CHERNOFF} for all $x \in [0,1]$.", "proved"),
    (rf"{CHERNOFF} Here we used $x \le 1$.", "conditional"),
    (rf"Let $x$ be between 0 and 1. {CHERNOFF}", "proved"),
    (r"\[ e^x \le 1 + x + x^2, \qquad x \le 1 \]", "proved"),
    (rf"Then $\forall x \le 1$, {CHERNOFF}", "proved"),
    (CHERNOFF, "conditional"),
    (rf"For all $x > 0$, {CHERNOFF}", "refuted"),
    (rf"For $x \le 1$, {CHERNOFF} Moreover, for every real $x$, {CHERNOFF}", "proved refuted"),
    (
        rf"\section{{A}} Let $x \le 1$. \section{{B}} {CHERNOFF} \section{{C}} Let $x > 0$. {CHERNOFF}",
        "conditional refuted",
    ),
    (r"Let $k$ be a positive integer. Then \[ k \cdot k \ge k + 0. \]", "proved"),
    (r"Let $k$ be a positive real. Then \[ k \cdot k \ge k + 0. \]", "refuted"),
    (r"\[ \ln\frac1\delta \le \ln\frac1{\delta^2} \]", "conditional"),
    (r"Let $\epsilon > 0$ and $n \ge 1$. \[ (1-\epsilon)^n \le e^{-\epsilon n} \]", "conditional"),
    (r"Let $n \ge 1$ be large enough. Then \[ 10 \ln n \le \sqrt n. \]", "unknown"),
    (r"\[ \frac{x^2 - 1}{x - 1} = x + 1 \]", "conditional"),
]
UNREAD_LIMITS = [
    (r"Let $n \ge 1$. By our choice of $n$, \[ 2e^{-n} \le e^{1-n} \le \delta. \]", "proved unknown"),
    (r"Let $R(h)$ be the risk. Hence \[ R(h) + R(g) \le 2R(g). \]", "unknown"),
    (r"Let $x > 0$ satisfy $\oint x \spadesuit = 1$. Then \[ x^2 \le x^3. \]", "unknown"),
    (r"For labels $y$, \[ (y - p)^2 = y(1-p)^2 + (1-y)p^2. \]", "conditional"),
    (r"\[ \log 2^d = d \cdot 1 \]", "unknown"),
    (r"\[ E[XY] = E[X] E[Y] \]", "unknown"),
    (r"Let $X$ be a random variable in $[0,1]$. \[ E[X^2] = E[X]^2 \]", "refuted"),
    (r"Let $X$ be a random variable in $[-1,1]$. Its mean is zero. \[ E[X^2] + E[X] = E[X^2] \]", "unknown"),
    (r"Let $X_i \sim D$ lie in $[0,1]$. \[ E[X_1 X_2] = E[X_1] E[X_2] \]", "unknown"),
    (r"Let $X_i \overset{iid}{\sim} D$ lie in $[0,1]$. \[ E[X_1 X_2] = E[X_1] E[X_2] \]", "conditional"),
    (r"Let $X$ be a symmetric random variable in $[-1,1]$. \[ E[X^3] = E[X] \]", "unknown"),
]
REARRANGEMENTS = [
    (r"Let $a, b > 0$. \[ a^2 \le b \iff a \le \sqrt b \]", "proved"),
    (r"Let $a, b > 0$. \[ a^2 \le b \iff a \le 2\sqrt b \]", "refuted"),
    (r"Let $a, b > 0$. \[ a^2 \le b \implies a \le 2\sqrt b \]", "proved"),
    (r"Let $b > 0$. Set $a = \sqrt b$, so $a > 0$. \[ a^2 \le b \iff a \le 2\sqrt b \]", "proved"),
    (r"Let $a, b > 0$. We need \[ a^2 \le b. \] Solving, \[ a \le \sqrt b. \]", "skipped proved"),
    (r"Let $a, b > 0$. We need \[ a^2 \le b. \] Solving, \[ a \le b^2. \]", "skipped refuted"),
    (r"Let $a, b > 0$. We need \[ a^2 \le b. \] Solving, \[ a \le \sqrt b / 2. \]", "skipped skipped"),
    (r"Let $a, b > 0$. Setting $e^{-a} = b$ gives \[ a = \ln(1/b). \]", "proved"),
    (r"Let $a, b > 0$. Setting $e^{-a} = b$ gives \[ a = \ln(2/b). \]", "refuted"),
    (r"Let $b > 0$. Setting $e^{-a} = b$ gives \[ a = \ln(1/b). \] So \[ 2a = \ln(1/b^2). \]", "proved conditional"),
    (r"Let $b > 0$. Setting $e^{-a} = b$ gives \[ a = \ln(2/b). \] So \[ 2a = \ln(1/b^2). \]", "refuted conditional"),
    (r"Let $x > 0$. \[ x \cdot x = x^2 \] and this is \[ \le x^2 + x. \]", "proved proved"),
]
NUMBERS = [
    (r"\[ 2e^{-2.5} = 0.164 \]", "proved"),
    (r"\[ 2e^{-2.5} = 0.167 \]", "refuted"),
    (r"\[ 2e^{-2.5} = 0.1 \]", "refuted"),
    (r"\[ 20 \ln 20000 = 198 \]", "proved"),
    (r"\[ \binom{10}{3} = 121 \]", "refuted"),
    (r"\[ 2^{10} \approx 1000 \]", "proved"),
    (r"\[ 2^{10} \approx 1050 \]", "skipped"),
    (r"\[ 2^{10} \approx 2048 \]", "refuted"),
]
THEOREMS = [
    (r"\begin{lemma} \[ \Pi(m) \le m^2. \] \end{lemma} So \[ \Pi(m) + 1 \le m^2 + 1. \]", "cited proved"),
    (r"\begin{lemma} \[ \Pi(m) \le m^2. \] \end{lemma} \begin{proof} Clear. \end{proof}", "unknown"),
    (r"\begin{lemma} For $x > 0$, \[ x^2 \le x^3. \] \end{lemma}", "refuted"),
    (
        r"\begin{lemma} \[ \Pi(m) \le m^2. \] \end{lemma} \begin{proof} \[ 2\Pi(m) \le 2m^2. \] \end{proof}",
        "conditional unknown",
    ),
    (r"Hence \[ \Pi(m) \le m^2. \] So \[ \Pi(m) + 1 \le m^2 + 1. \]", "unknown conditional"),
    (r"Let $x > 0$. \[ x^2 \le x^3. \] So \[ 2x^2 \le 2x^3. \]", "refuted refuted"),
    (r"Let $x > 0$. \[ \ln 2/x = \ln 2 - \ln x \]", "proved"),
]
COMMENTS = [
    (f"% symvc: assume x \\le 1\n{CHERNOFF}", "proved"),
    (f"\\begin{{remark}}\n% symvc: assume x^2 \\le 1\n\\end{{remark}} For $x > 0$, {CHERNOFF}", "refuted"),
    ("% symvc: integer k\n\\[ k^2 \\ge k + 0 \\]", "proved"),
    ("% symvc: real m\n\\[ m^2 \\ge m + 0 \\]", "refuted"),
    ("% symvc: let f(x) = x^2\n\\[ f(2y) + 0 = 4y^2 \\]", "proved"),
    ("% symvc: skip\n\\[ 1 = 2 \\] \\[ 1 = 2 \\]", "skipped refuted"),
    ("Let $x, y > 0$. We need\n% symvc: claim\n\\[ x \\le y \\]", "refuted"),
    ("% symvc: iid X_1, \\dots, X_n \\in [0,1]\n\\[ E \\prod_{i=1}^n X_i = \\prod_{i=1}^n E X_i \\]", "proved"),
    ("% symvc: random X \\in [0,1]\n\\[ E[X^2] \\ge E[X] \\]", "refuted"),
    ("% symvc: signs s_1, \\dots, s_n\n\\[ E \\sum_{i=1}^n s_i = 0 \\]", "proved"),
    ("% symvc: class F \\subseteq [0,1]\n% symvc: random X\n\\[ E \\sup_{f \\in F} f(X) \\le 1 \\]", "proved"),
]


@pytest.mark.parametrize(
    ("text", "expected"), [*ROLES, *RANGES, *UNREAD_LIMITS, *REARRANGEMENTS, *NUMBERS, *THEOREMS, *COMMENTS]
)
def test_statuses(statuses, text, expected):
    assert statuses(text) == expected


def test_each_assumption_names_its_origin(steps_of):
    text = r"""
    Let $m \ge 1$ be an integer.
    Put $r = \epsilon / m$.
    \[ r \le \epsilon + x \]
    """
    (step,) = steps_of(text, given="x >= 0")
    assert {(assumption.text, assumption.origin) for assumption in step.assumptions} == {
        ("m >= 1", "line 1"),
        ("m is an integer", "line 1"),
        ("r := epsilon/m", "line 2"),
        ("0 < epsilon", "convention"),
        ("x >= 0", "command line"),
    }


def test_a_refuted_step_has_its_line_its_counterexample_and_a_repair(steps_of):
    text = r"""
    Let $m, d \ge 1$ be integers.
    \begin{align*}
      d \ln \frac{m}{d} &= d \ln m - d \ln d \\
        &\ge d \ln d - d \ln m
    \end{align*}
    """
    first, second = steps_of(text)
    assert (first.line, first.status, second.line, second.status) == (3, "proved", 4, "refuted")
    assert second.written == r"d \ln m - d \ln d \ge d \ln d - d \ln m"
    assert second.counterexample["m"] < second.counterexample["d"]
    assert second.hints


def test_a_conditional_step_reports_its_condition(steps_of):
    (step,) = steps_of(r"\[ \sqrt{x^2} = x + 0 \]")
    assert (step.status, step.reason, step.counterexample) == ("conditional", "holds if x > 0", None)


def test_a_step_cites_the_theorem_that_it_depends_on(steps_of):
    _, step = steps_of(r"\begin{lemma}[Sauer] \[ \Pi(m) \le m^2. \] \end{lemma} So \[ 2\Pi(m) \le 2m^2. \]")
    assert step.cites == ("Lemma (Sauer) at notes.tex:1",)


def test_a_bound_for_each_hypothesis_is_not_used_for_a_chosen_one(statuses):
    text = r"""
    \begin{lemma} For each $h$, \[ P(D(h) > t) \le e^{-t}. \] \end{lemma}
    So \[ P(D(\hat h) > t) \le e^{-t}, \] and \[ \sum_{h \in H} P(D(h) > t) \le |H| e^{-t}. \]
    """
    assert statuses(text) == "cited unknown conditional"


def test_worker_processes_give_the_same_statuses(statuses):
    text = r"Let $x > 0$. \[ x + 1/x \ge 2 \] \[ x^2 \le x^3 \] \[ y^3 \ge 0 \cdot y \]"
    assert statuses(text, jobs=2) == statuses(text) == "proved refuted conditional"


PRODUCT = r"\[ \mathbb{E}[XY] = \mathbb{E}[X]\,\mathbb{E}[Y] \]"
BOUNDED = r"Let $X, Y \in [0,1]$ be random variables"


@pytest.mark.parametrize(
    "text",
    [
        BOUNDED + ". Then " + PRODUCT.replace("{E}", r"{E}_{(X,Y) \sim D}"),
        BOUNDED + r". Then \[ \mathbb{E}_{X,Y}[XY] = \mathbb{E}_X[X]\,\mathbb{E}_Y[Y] \]",
        BOUNDED + r", conditionally independent given $Z$. Then " + PRODUCT,
        r"Let $X, Z \in [0,1]$ be independent random variables. Let $Y \in [0,1]$ be a random variable. " + PRODUCT,
    ],
)
def test_independence_is_not_assumed(statuses, text):
    assert statuses(text) in ("refuted", "unknown")
    assert statuses(r"Let $X, Y \in [0,1]$ be independent random variables. Then " + PRODUCT) == "proved"


SETTING = r"Let $n \ge 1$ and $d \ge 1$ be integers, $\epsilon>0$, $\eta>0$, $\delta\in(0,1)$, $x>0$. "


@pytest.mark.parametrize(
    "text",
    [
        r"The step size has to respect \[ \eta^2 \le \eta/2. \]",
        r"The bound is nontrivial for \[ d \ln n < n/d. \]",
        r"The crossover happens at \[ \sqrt{x} = x^2. \]",
        r"Two cases arise. Case 1: \[ x^2 \le x. \] Case 2: \[ x^2 > x. \]",
        r"A careless reader would write \[ \ln(x+1) = \ln x + \ln 1. \]",
        r"As long as the step is no larger than one half, \[ -\ln(1-\eta) \le \eta + \eta^2. \]",
        r"As there are more points than dimensions, \[ \sum_{i=0}^d \binom ni \le (en/d)^d. \]",
        r"\[ 1 + \ln n \le 2 \ln n. \] We have assumed $n \ge 3$.",
        r"The claim is trivial if $n \le 2$. Otherwise \[ 1 + \ln n \le 2\ln n. \]",
        r"For a fair coin with bias $p\in(0,1)$, \begin{align} np(1-p) &= n/4 \\ &\le n \end{align}",
        r"Let $p \in (0,1)$ and let $q \in (0,1)$ be the complementary probability. Then \[ (p+q)^2 = p + q. \]",
        r"The numbers $a_i > 0$ are increasing, so \[ \sum_{i=1}^n a_i \le n a_n. \]",
        r"In bits, \[ \log(4 n) = 2 + \log n. \]",
        r"With a slight abuse of notation, replacing $\delta$ by $\delta/2$, \[ \ln(1/\delta) = \ln(2/\delta). \]",
        r"The interesting range is \[ d \le \sqrt n \le n / d. \]",
    ],
)
def test_a_step_restricted_only_in_prose_is_not_refuted(statuses, text):
    actual = statuses(SETTING + text)
    assert actual and "refuted" not in actual


@pytest.mark.parametrize(
    "text",
    [
        r"\section{A} Assume that $x$ is small. \section{B} Let $x > 0$. Then \[ x^2 \le x. \]",
        r"\begin{example} Assume that $x$ is small. \end{example} Let $x > 0$. Then \[ x^2 \le x. \]",
        r"\section{The case $x < 1$} \section{Next} Let $x > 0$. Then \[ x^2 \le x. \]",
        r"\section{The $\ell_2$ loss} Let $x, y > 0$. Then \[ (x + y)^2 = x^2 + y^2. \]",
        "Suppose $x < 1$. Then \\[ x < 2. \\]\n\nLet $x > 0$. Then \\[ x^2 \\le x. \\]",
    ],
)
def test_a_restriction_that_has_ended_does_not_withhold_a_refutation(statuses, text):
    assert statuses(text).endswith("refuted")


@pytest.mark.parametrize(
    ("verb", "complement", "expected"),
    [
        ("call", "the square", "refuted"),
        ("compute", "the square", "unknown"),  # not a naming verb
        ("call", "the small square", "unknown"),  # a cue
        ("call", "the rate is capped", "unknown"),  # a verb
        ("call", "the loss of $x$", "unknown"),  # a formula
        ("call", "clipped loss", "unknown"),  # no determiner
    ],
)
def test_only_a_plain_noun_phrase_after_a_naming_verb_is_ignored(statuses, verb, complement, expected):
    text = rf"Let $x > 0$. We {verb} \[ y = x^2 \] {complement}. Then \[ y \le x. \]"
    assert statuses(text) == f"skipped {expected}"


def test_brackets_from_a_macro_do_not_end_a_title(statuses):
    text = r"""
    \newcommand{\lemmaref}[1]{\hyperref[lem:#1]{Lemma~\ref{lem:#1}}}
    \begin{proof}[Proof of \lemmaref{growth}.] \[ \Pi(m) \le m^2. \] \end{proof}
    """
    assert statuses(text) == "unknown"


@pytest.mark.parametrize(
    ("claim", "hypothesis"),
    [
        (r"\mathbb{E}[2X] = 6", "Expect(X) = 3"),
        (r"\Pr(X \le 1) \ge 3/4", "Prob(X > 1) <= 1/4"),
        (r"\operatorname{Var}(X) \le 2", "Var(X) <= 1"),
        (r"\Pr(X > 1 \mid X > 0) \le 1/2", "Prob(X > 1, given=X > 0) <= 1/4"),
    ],
)
def test_a_hypothesis_in_text_may_use_probability_operators(statuses, claim, hypothesis):
    text = rf"Let $X \in [-5, 5]$ be a random variable. Then \[ {claim}. \]"
    assert statuses(text, given=hypothesis) == "proved"
