"""The span of each step in the author's source."""

import json
from pathlib import Path

import pytest

import symvc

MACROS = r"""\newcommand{\sq}[1]{#1^2} \newcommand{\same}[1]{#1} \newcommand{\e}{\varepsilon + 1} \let\below\leqslant
\newcommand{\bound}[2]{#1 \le #2} \newcommand{\display}[1]{\[ #1 \]} \newcommand{\alias}{\sq}
"""


def list_step_texts(directory, name, text):
    """Return the text at the span of each step, with LF line ends."""
    path = directory / name
    path.write_bytes(text.encode())
    texts = []
    for step in symvc.check(path, timeout=0.1).steps:
        lines = Path(step.file).read_text("utf-8-sig").split("\n")[step.line - 1 : step.end_line]
        lines[-1] = lines[-1][: step.end_column - 1]
        texts.append("\n".join(lines)[step.column - 1 :])
    return texts


@pytest.mark.parametrize(("name", "template"), [("a.tex", "Then \\[ FORMULA \\]"), ("a.md", "Then $$ FORMULA $$")])
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"x \le x + 1.", [r"x \le x + 1"]),
        (r"a < b \le c, \quad \text{by Jensen} \label{e}", ["a < b", r"b \le c"]),
        ("\tα\t≤ 𝔼[X]  ", ["α\t≤ 𝔼[X]"]),
        (r"\left( a \right)^2 = \frac{a}{b}", None),
        (r"\mathbf{x} = \hat{y}", None),
        (r"\mathbf{Ax} + b = b + \textcolor{red}{y}", None),
        (r"\underbrace{a + b}_{c} \overset{(i)}{=} \sqrt[3]{x'}", None),
        (r"a < b \implies a^2 < \alpha", None),
        (r"a = \begin{cases} 1 & x > 0 \\ 0 & \text{otherwise} \end{cases}", None),
        (r"\sq{x} \below \sq{y + 1}", None),
        (r"\e = \e", None),
        (r"\sq x = \sq\alpha", None),
        (r"\same{a} = \same{b}", None),
        (r"a = \alias{b}", None),
        (r"\bound{a}{b}", None),
        (r"\same{a < b < c}", ["a < b", "b < c"]),
        (r"a + \unknown = b", None),
        ("a = b % = c\n + d % e\n", ["a = b % = c\n + d"]),
    ],
)
def test_span_covers_both_sides(tmp_path, name, template, formula, expected):
    preamble = MACROS if name.endswith(".tex") else f"$${MACROS}$$\n\n"
    text = preamble + template.replace("FORMULA", formula)
    assert list_step_texts(tmp_path, name, text) == (expected or [formula])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_a_step_whose_left_side_is_on_an_earlier_line_starts_at_its_sign(tmp_path, name, newline):
    text = "\ufeffThen\n\\begin{align}\n\ta &= b \\\\ % one\n\t&\\overset{(a)}{\\le} c\n\t + d\n\\end{align}\n"
    expected = ["a &= b", "\\overset{(a)}{\\le} c\n\t + d"]
    assert list_step_texts(tmp_path, name, text.replace("\n", newline)) == expected


def test_a_display_in_the_argument_of_a_macro(tmp_path):
    assert list_step_texts(tmp_path, "a.tex", MACROS + r"So \display{a < b < c}.") == ["a < b", "b < c"]


def test_an_included_file_has_its_own_positions(tmp_path):
    (tmp_path / "part.tex").write_text("\n  So \\[ \\sq{x} \\ge 0 \\]")
    assert list_step_texts(tmp_path, "a.tex", MACROS + r"\input{part} \[ 1 < 2 \]") == [r"\sq{x} \ge 0", "1 < 2"]


def test_markdown_containers_keep_their_columns(tmp_path):
    text = "---\ntitle: T\n---\n\n> - So\n>   $$\n>   a < b\n>   $$\n\n```math\n c < d\n```\n"
    assert list_step_texts(tmp_path, "a.md", text) == ["a < b", "c < d"]


def test_json_has_the_span(cli, save):
    steps = json.loads(cli("check", save("a.tex", "So \\[ 1 <\n 2 \\]\n\\input{missing}"), "--json").out)["steps"]
    spans = [(step["line"], step["column"], step["end_line"], step["end_column"]) for step in steps]
    assert spans == [(1, 7, 2, 3), (3, None, None, None)]
