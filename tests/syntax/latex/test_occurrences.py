"""The positions of the nodes of a reading."""

from pathlib import Path

import pytest

from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms
from symvc.syntax.latex import Macros, detokenize, parse_display, parse_readings, tokenize
from symvc.syntax.surface import make_variable


def find_texts(tex, node, reading_index=0):
    """Return each text of the first side of `tex` at which `node` is written, with the index of its first token."""
    tokens = tokenize(tex)
    side = parse_display(tokens)[0].chains[0].sides[0]
    spans = side.locate_reading(side.readings[reading_index]).find_spans(node)
    return [(detokenize(tokens[start:stop]), start) for start, stop in spans]


@pytest.mark.parametrize(
    ("tex", "part", "expected"),
    [
        (r"x^x + \frac{x}{2}", "x", [("x", 0), ("x", 2), ("x", 8)]),
        (r"2 \hat{y}^2 - 1", r"\hat y", [(r"\hat{y}", 2)]),
        (r"2 \hat{y}^2 - 1", r"\hat y^2", [(r"\hat{y}^2", 2)]),
        (r"2 \hat{y}^2 - 1", "-1", [("- 1", 9)]),
        (r"\left(a + b\right)^2 c", "a + b", [("a + b", 2)]),
        (r"x_1^2 + x^2_1", "x_1", [("x_1", 0), ("x^2_1", 8)]),
        (r"10^{-3}", "10", [("10", 0)]),
        (r"a \ln(1/q) b", r"\ln(1/q)", [(r"\ln(1/q)", 2)]),
        (r"\Pr[a < b < c]", "b < c", [("b < c", 6)]),
        (r"1 + \sqrt[3]{x}", r"\frac13", [(r"\sqrt[3]{x}", 4)]),
        ("x + 1", "y", []),
    ],
)
def test_each_occurrence_of_a_shared_node_has_its_span(tex, part, expected):
    assert find_texts(tex, parse_readings(part)[0]) == expected


def test_function_symbols_and_indices_have_spans():
    assert find_texts("1 + f(x)", make_variable("f", FUNCTION)) == [("f", 4)]
    assert find_texts(r"\sum_{i=1}^n a_i", make_variable("i", INTEGER)) == [("i", 12)]


def test_each_reading_has_its_own_occurrences():
    quotient = parse_readings("2/x")[0]
    assert [find_texts(r"\log 2/x", quotient, index) for index in (0, 1)] == [[], [(r"\log 2/x", 0)]]


def assert_nested(occurrence):
    position = occurrence.span[0]
    for child in occurrence.children:
        assert position <= child.span[0] < child.span[1] <= occurrence.span[1]
        position = child.span[0]
        assert_nested(child)


def test_every_node_of_every_sample_has_a_span():
    for row in Path(__file__).with_name("readings.txt").read_text("utf-8").splitlines():
        tex, _, definitions = row.split("  ==>  ")[0].partition(" @@ ")
        macros = Macros()
        macros.load_definitions(definitions)
        chains = [chain for statement in parse_display(tex, macros) for chain in statement.chains]
        for side in (side for chain in chains for side in chain.sides if side.readings):
            root = side.locate_reading(side.readings[0])
            assert (root.node, root.span) == (side.readings[0], side.span), row
            assert_nested(root)
            assert all(root.find_spans(node) for node in iter_subterms(root.node)), row
