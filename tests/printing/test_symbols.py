import pytest

from symvc.printing.escaping import escape_latex, to_ascii_math
from symvc.printing.symbols import format_symbol


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("delta_1", r"\delta_1"),
        ("x12", "x_{12}"),
        ("ε", r"\varepsilon"),
        ("R_hat_S", r"\hat{R}_S"),
        ("xbar", r"\bar{x}"),
        ("isobar", r"\mathit{isobar}"),
        ("d_VC", r"d_{\mathrm{VC}}"),
        ("H_cal", r"\mathcal{H}"),
        (r"\hat{R}_{n}", r"\hat{R}_{n}"),
        (r"\input{x}", r"\mathit{\text{\textbackslash{}input\{x\}}}"),
        ("50%_a", r"\mathit{\text{50\%\_a}}"),
    ],
)
def test_name_is_formatted_as_symbol_or_escaped_text(name, expected):
    assert format_symbol(name) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% & _ # { } $", r"\% \& \_ \# \{ \} \$"),
        ("~^\\", r"\textasciitilde{}\textasciicircum{}\textbackslash{}"),
        ("Rényi", r"R\'{e}nyi"),
        ("Re\u0301nyi", r"R\'{e}nyi"),
        ("Erdős", r"Erd{\H{o}}s"),
        ('a "b"', "a ``b''"),
        ("ε", r"$\varepsilon$"),
        ("日", "[U+65E5]"),
    ],
)
def test_special_characters_are_escaped(text, expected):
    assert escape_latex(text) == expected


def test_maths_may_be_typed_in_unicode():
    assert to_ascii_math("R̂≤ε²×ℝ").replace(" ", "") == r"\hat{R}\leq\varepsilon{}^{2}\times\mathbb{R}"
