"""Which hypotheses are stated for a step, which are only assumed, and how the report tells them apart."""

import pytest

from symvc.elaboration.discourse import interpretation
from symvc.elaboration.translation import elaborator

SQUARE = r"\[ x^2 \le x \]"
UNIT = r"Let $x \in [0,1]$."
BOX = r"\newenvironment{e}{\begin{lrbox}{\saved}}{\end{lrbox}\printbox}"
PRODUCT = r"\[ E[XY] = E[X] E[Y] \]"

SCOPES = [
    (f"{UNIT} Then {SQUARE}", "proved"),
    (f"{UNIT}\n\nThen {SQUARE}", "proved"),
    (f"{UNIT}\n\nWe have {SQUARE}", "conditional"),
    (f"Throughout, $x \\in [0,1]$.\n\nWe have {SQUARE}", "proved"),
    (rf"\begin{{lemma}} {UNIT} Then $x < 2$. \end{{lemma}} \begin{{proof}} {SQUARE} \end{{proof}}", "proved"),
    (rf"\begin{{lemma}} {UNIT} Then $x < 2$. \begin{{proof}} {SQUARE} \end{{proof}} \end{{lemma}}", "proved"),
    (rf"\begin{{lemma}} If $0 < x < 1$, then $x < 2$. \end{{lemma}} \begin{{proof}} {SQUARE} \end{{proof}}", "proved"),
    (rf"\begin{{lemma}} {UNIT} \end{{lemma}} We have {SQUARE}", "conditional"),
    (rf"\begin{{lemma}} {UNIT} \end{{lemma}} \begin{{lemma}} For $x > 0$, {SQUARE} \end{{lemma}}", "refuted"),
    (rf"{UNIT} \begin{{itemize}} \item Then {SQUARE} \end{{itemize}}", "proved"),
    (rf"\begin{{itemize}} \item {UNIT} \item Let $x > 0$. Then {SQUARE} \end{{itemize}}", "refuted"),
    (rf"For $x \in [0,1]$: \begin{{itemize}} \item {SQUARE} \end{{itemize}}", "proved"),
    (rf"{UNIT} Then {SQUARE} Now let $x > 0$. Then \[ x^3 \le x \]", "proved conditional"),
    (rf"{UNIT} Then {SQUARE} For all real $x$, \[ x^3 \le x \]", "proved refuted"),
    (rf"Let $x > 0$. If $x \le 1$, then {SQUARE} Otherwise \[ x^2 > x \]", "proved conditional"),
    ("Let $x > 0$ and put $y = x^2$.\n\nWe have \\[ y + 1 \\ge 1 \\]", "proved"),
    (rf"Let $x > 1$ and $x < 0$. Then {SQUARE}", "unknown"),
    (rf"Let $x \ge 0$. \ifdim\textwidth>3in Let $x \le 1$. \fi Then {SQUARE}", "conditional"),
    (rf"\ifdim\textwidth>3in Let $x > 0$. Then {SQUARE} \fi", "skipped"),
    (rf"{BOX}\newcommand{{\printbox}}{{\usebox\saved}} \begin{{e}} {UNIT} Then {SQUARE} \end{{e}}", "proved"),
    (rf"{BOX}\newcommand{{\printbox}}{{}} \begin{{e}} {UNIT} Then {SQUARE} \end{{e}}", "skipped"),
]
CONVENTIONS = [
    (r"\[ \ln(1/\delta) \ge 0 \cdot \delta \]", "conditional"),
    (r"For every $\delta > 0$, \[ \ln(1/\delta) \ge 0 \cdot \delta \]", "refuted"),
    (r"For all $m \in \mathbb{Z}$, \[ m^3 \ge m \]", "refuted"),
    (r"Let $u, v$ be vectors. \[ \|u+v\|^2 = \|u\|^2 + 2\langle u,v \rangle + \|v\|^2 \]", "conditional"),
    (r"Let $u, v$ be vectors. \[ \|u+v\|_2^2 = \|u\|_2^2 + 2\langle u,v \rangle + \|v\|_2^2 \]", "proved"),
    (r"Let $X$ be a random variable in $[0,1]$. \[ E[cX] = c E[X] \]", "conditional"),
    (r"Let $X$ be a random variable in $[0,1]$ and $c$ a constant. \[ E[cX] = c E[X] \]", "proved"),
    (rf"Let $X$ and $Y$ be independent random variables in $[0,1]$. Then {PRODUCT}", "proved"),
    (r"Let $a_1, \dots, a_n \ge 0$. Then \[ \sum_{i=1}^n a_i \ge 0 \]", "proved"),
    (r"Let $a_1, \dots, a_n \ge 0$. Then \[ \sum_{i=1}^{n+1} a_i \ge 0 \]", "conditional"),
]
DOMAINS = [
    (r"\[ x / x + x = 1 + x \]", "conditional"),
    (r"Let $x > 0$. Then \[ (x^2-1)/(x-1) = x + 1 \]", "unknown"),
    (r"For all real $x$, \[ \ln(x^4) = 4 \ln x \]", "refuted"),
    (r"Let $x \in [0,1]$. Then \[ \sqrt{x^2 - x} = \sqrt{x - x^2} \]", "refuted"),
    (r"Let $x < 0$. Then \[ \sqrt[3]{x^3} = x + 0 \]", "unknown"),
]
NOTATION = [
    (r"All logarithms are base 2. For $n \ge 1$, \[ \log(8n) = 3 + \log n \]", "proved"),
    (r"All logarithms are base 2. For $x > 0$, \[ \log x \le x - 1 \]", "refuted"),
    (r"Let $\pi \in (0,1)$. Then \[ \pi^3 \le \pi \]", "proved"),
    (r"Let $t \in [0,1]$. Since $t(1-t) \le 1/9$, \[ t^2 - t^3 \le t/9 \]", "refuted"),
]


@pytest.mark.parametrize(("text", "expected"), [*SCOPES, *CONVENTIONS, *DOMAINS, *NOTATION])
def test_statuses(statuses, text, expected):
    assert statuses(text) == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"Let $z \in \mathbb{C}$. \[ z^2 = |z|^2 \]", "complex numbers"),
        (r"We work modulo 3. \[ 2 + 2 = 1 \]", "modular arithmetic"),
    ],
)
def test_another_theory_is_skipped_with_its_name(steps_of, text, reason):
    (step,) = steps_of(text)
    assert (step.status, step.reason) == ("skipped", f"cannot check {reason}")


def test_an_untrusted_counterexample_is_in_the_reason(steps_of):
    (step,) = steps_of(rf"Let $x > 0$ be the miss ratio. Then {SQUARE}")
    assert (step.status, step.counterexample) == ("unknown", None)
    assert step.reason == "it fails at x = 2, but what the text says of x was not understood"


def test_the_report_gives_a_convention_once_with_its_count(cli, save):
    notes = save("notes.tex", "\\[ \\epsilon^3 + \\epsilon > \\epsilon \\]\n\\[ 2\\epsilon > \\epsilon \\]\n")
    result = cli("check", notes)
    assert result.out.splitlines() == [
        "notes.tex:1: conditional: assumed for 2 steps: 0 < epsilon (convention)",
        "2 steps: 2 conditional",
    ]
    assert (result.status, cli("check", notes, "--strict").status) == (0, 3)
    conditions = [step["conditions"] for step in cli("check", notes, "--json").json["steps"]]
    assert conditions == [[{"text": "0 < epsilon", "origin": "convention"}]] * 2
    assert "::warning" not in cli("check", notes, "--github").out


def test_a_hypothesis_of_a_closed_lemma_is_listed_with_its_step(cli, save):
    notes = save("notes.tex", rf"\begin{{lemma}} {UNIT} \end{{lemma}} We have {SQUARE}")
    assert "reason: holds if" in cli("check", notes).out


def make_failing_wrapper(marker, original):
    def replacement(*arguments):
        if marker in repr(arguments[1:]):
            raise RuntimeError("injected")
        return original(*arguments)

    return replacement


def test_an_internal_error_affects_only_its_sentence(steps_of, monkeypatch):
    original = interpretation.ParsedSentence.__init__
    monkeypatch.setattr(interpretation.ParsedSentence, "__init__", make_failing_wrapper("Broken", original))
    fault, step = steps_of("Broken $x$ here.\n\nLet $y > 0$. Then \\[ y^3 > 0 \\]")
    assert (fault.line, fault.is_input_error, step.status) == (1, True, "proved")
    assert "injected" in fault.reason


def test_an_internal_error_affects_only_its_step(steps_of, monkeypatch):
    monkeypatch.setattr(
        elaborator.StepElaborator,
        "_interpret_reading",
        make_failing_wrapper("41", elaborator.StepElaborator._interpret_reading),
    )
    fault, step = steps_of("\\[ 41 + 1 = 42 \\]\n\\[ 1 + 1 = 2 \\]")
    assert (fault.line, fault.is_input_error, step.status) == (1, True, "proved")
    assert "injected" in fault.reason
