import re

from hypothesis import given

from symvc.kernel.lowering import lower_term
from symvc.printing.latex import to_latex
from symvc.syntax.text import parse_expression
from symvc.typesetting.line_breaking import break_lines, make_breakable
from symvc.typesetting.metrics import measure_formula
from tests.syntax.latex.test_round_trip import generate_term, randoms


def measure_width(latex):
    return measure_formula(latex).width


def test_a_line_breaks_at_the_outermost_operator():
    lines = break_lines(r"a(b + c + d) + x(y + z + w) \le 1", 9, measure_width)
    assert lines == ["a(b + c + d)", "+ x(y + z + w)", r"\le 1"]


def test_a_product_that_is_broken_gets_a_dot():
    assert break_lines("(a + b + c)(x + y + z)", 9, measure_width) == ["(a + b + c)", r"\cdot (x + y + z)"]


def test_a_root_too_wide_for_a_line_becomes_a_power():
    root = parse_expression("sqrt(a + b + c)")
    power = make_breakable(root, lambda part: part.op == "sqrt")
    assert (to_latex(power), lower_term(power)) == ("(a + b + c)^{1/2}", lower_term(root))


@given(randoms)
def test_lines_are_balanced_and_preserve_content(random):
    def strip_layout(latex):
        return re.sub(r"\\(left|right|[bB]igg[lr]|cdot)|\s", "", latex)

    latex = to_latex(generate_term(random, 5))
    lines = break_lines(latex, 12, measure_width)
    assert strip_layout("".join(lines)) == strip_layout(latex)
    for line in lines:
        assert (line.count("{"), line.count(r"\left")) == (line.count("}"), line.count(r"\right"))
