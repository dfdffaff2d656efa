"""Splitting a display into statements, steps and annotations."""

import pytest

from symvc.printing.text import to_text
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.latex import parse_display, parse_readings


def format_chain(chain):
    sides = [
        to_text(to_kernel_term(side.readings[0])) if side.readings else "?" if side.error else ""
        for side in chain.sides
    ]
    return " ".join([sides[0], *(f"{sign.op} {side}" for sign, side in zip(chain.signs, sides[1:], strict=True))])


def format_chains(tex):
    return [[format_chain(chain) for chain in statement.chains] for statement in parse_display(tex)]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"a &\le b \\ &= c \\", [["a le b eq c"]]),
        (r"a & \le & b \nonumber \\[2pt] & < & c.", [["a le b lt c"]]),
        (r"&a \\* &\quad = b \\*[1ex] &\quad < c", [["a eq b lt c"]]),
        (r"a &\le b \\ &\quad + c", [["a le b + c"]]),
        (r"a \le b + \\ + c", [["a le b + c"]]),
        (r"a &\le \left(b + \right. \\ & \left. c\right)^2", [["a le (b + c)**2"]]),
        (r"\begin{split} a &< b \\ c &< d \end{split}", [["a lt b"], ["c lt d"]]),
        (r"\begin{array}{rcl} a & < & b \\ & < & c \end{array}", [["a lt b lt c"]]),
        (r"a &= b & c &= d", [["a eq b"], ["c eq d"]]),
        (r"a < b \quad\text{and}\quad c < d", [["a lt b"], ["c lt d"]]),
        (r"a < b \\ \iff c < d", [["a lt b", "c lt d"]]),
        (r"a < b \quad\text{or equivalently}\quad c < d", [["a lt b", "c lt d"]]),
        (r"a < b, \text{ which gives } c < d", [["a lt b", "c lt d"]]),
        (r"\le b", [[" le b"]]),
        (r"a \le \foo \le b < c", [["a le ? le b lt c"]]),
        (r"a &\le (b \\ &\le c \\ &< d", [["a le ? le c lt d"]]),
        (r"a \le b \\ c", [["a le ?"]]),
    ],
)
def test_rows_and_columns(tex, expected):
    assert format_chains(tex) == expected


def test_omitted_steps_break_the_chain():
    (statement,) = parse_display(r"a &\le b \\ &\vdots \\ &= c")
    (chain,) = statement.chains
    assert ["tex.dots" in link.ops for link in chain.readings[0].args] == [False, True, True]


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        (r"\quad \text{(Jensen)}", "reason"),
        (r"&& \text{since } x > 0", "reason"),
        (r"\quad (\sup \text{ is subadditive})", "reason"),
        (r"\explain{by the triangle inequality}", "reason"),
        (r"\tag{3}", "tag"),
        (r"\label{eq:a}", "label"),
        (r", \quad x > 0", "if"),
        (r"\quad (\text{for } x > 0)", "if"),
        (r"\quad \text{(for $x > 0$).}", "if"),
        (r"\quad \text{(as $x > 0$)}", "reason"),
        (r"\quad \text{(as $x \to 0$)}", "other"),
        (r"\quad \forall x > 0", "forall"),
        (r"\text{ for some } x", "exists"),
        (r"\quad \text{where } x = 2", "where"),
        (r"\quad w.p. \; 1 - \delta", "other"),
        (r"\quad \text{with probability} \ge 1 - \delta", "other"),
        (r"\quad \text{for large enough } x", "other"),
        (r"\quad \text{versus} \quad y < z", "other"),
        (r"\tag{if $x$ is small}", "other"),
    ],
)
def test_annotation_kinds(ending, kind):
    (statement,) = parse_display(rf"x^2 + 1 \le 2x^3 {ending}")
    assert [annotation.kind for annotation in statement.annotations] == [kind]
    assert format_chain(statement.chains[0]) == "x**2 + 1 le 2*x**3"


def test_sign_records_offset_and_label():
    tex = "a &\\le b \\\\\n  &\\stackrel{(i)}{=} c \\\\\n &\\stackrel{\\text{def}}{=} d"
    signs = parse_display(tex)[0].chains[0].signs
    assert [(sign.op, tex.count("\n", 0, sign.offset)) for sign in signs] == [("le", 0), ("eq", 1), ("tex.define", 2)]
    assert signs[1].label == "(i)"


def test_index_bound_by_annotation_indexes_a_sequence():
    assert (
        to_text(to_kernel_term(parse_readings(r"w_i \ge 0, \quad i = 1, \dots, n")[0]))
        == "ForAll(w[i] >= 0, (i, 1, n))"
    )


def test_leading_probability_qualifies_the_statement():
    *_, statement = parse_display(r"\text{with probability} \ge 1 - \delta, \quad x < y")
    assert "other" in [annotation.kind for annotation in statement.annotations]


def test_a_counter_set_as_text_is_an_index():
    assert parse_readings(r"\sum_{k=1}^n c^{\textsf{(k)}}") == parse_readings(r"\sum_{k=1}^n c^{(k)}")


def test_a_condition_may_come_first():
    assert parse_readings(r"\text{If } x > 1, \text{ then } x^2 > x") == parse_readings(r"x > 1 \implies x^2 > x")


def test_complement_notations():
    spellings = ["P(A^c)", r"\Pr[\bar A]", r"\mathbb{P}(A^\complement)", r"P(\neg A)"]
    assert len(set(map(parse_readings, spellings))) == 1


def test_indicator_notations():
    spellings = [r"\mathbf{1}[x < y]", r"\mathbb{I}\{x < y\}", "1_{x < y}", "[x < y]", r"\llbracket x < y \rrbracket"]
    assert {to_text(to_kernel_term(parse_readings(f"1 + {tex}")[0])) for tex in spellings} == {"1 + Indicator(x < y)"}


def test_only_the_last_of_the_conditions_is_given_a_value():
    (expectation,) = parse_readings(r"\mathbb{E}[X \mid Y, Z = z]")
    assert [condition.op for condition in expectation.args[2].args] == ["var", "eq"]


def test_a_full_width_stop_before_a_digit_is_no_decimal_point():
    (statement,) = parse_display("x = 1。2")
    assert not statement.chains[0].readings
