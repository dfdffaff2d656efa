import pytest

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.surface_terms import normalize_surface_term, split_binder
from symvc.errors import SymvcError
from symvc.kernel.terms import Term, make_forall
from symvc.kernel.trees import substitute
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term, to_surface_node
from symvc.syntax.latex import parse_readings
from symvc.syntax.latex.lexicon import SYMBOLS, AtomKind
from symvc.syntax.surface import RELATIONS, TEX_RELATIONS, Node, make_variable
from symvc.syntax.text import parse_formula


def parse_node(tex):
    return normalize_surface_term(parse_readings(tex)[0])


def test_the_parser_builds_shared_surface_nodes():
    node = parse_node(r"\frac{x}{2} \le \frac x2")
    assert type(node) is Node
    assert node.args[0] is node.args[1]


def test_conversion_round_trips():
    term = parse_formula("Sum(k**2/n, (k, 1, n)) >= 0.5")
    assert to_kernel_term(to_surface_node(term)) is term
    assert to_kernel_term(parse_node(r"\sum_{k=1}^n \frac{k^2}{n} \ge 0.5")) is term


@pytest.mark.parametrize("tex", [r"\{1, 2\} + \{3, 4\}", r"1 + \mathbb{E}[X]", r"x \in A", r"\sup_{h \in H} R(h)"])
def test_notation_without_a_kernel_operator_is_not_converted(tex):
    with pytest.raises(UnsupportedNotationError):
        to_kernel_term(parse_node(tex))


def test_an_ill_sorted_node_is_not_converted_but_is_printed():
    node = parse_node(r"1 + \infty")
    with pytest.raises(UnsupportedNotationError):
        to_kernel_term(node)
    assert format_notation(node) == "add(1, oo)"


def test_a_declaration_is_not_converted():
    with pytest.raises(UnsupportedNotationError):
        to_kernel_term(make_declaration("real", make_variable("x")))


def test_a_kernel_binder_without_a_surface_form_is_rejected():
    x = Term.make_variable("x")
    with pytest.raises(SymvcError, match="'forall' has no surface form"):
        to_surface_node(make_forall(x, x <= x))


def test_substitution_under_a_supremum_captures_no_variable():
    x, y = make_variable("x"), make_variable("y")
    supremum = parse_node(r"\sup_{x > 0} x y")
    assert supremum.free == {y}
    substituted = substitute(supremum, {y: x})
    assert (substituted.free, substituted.data) == ({x}, "sup")
    assert split_binder(substituted)[0] is not x


def test_every_relation_sign_is_a_statement_operator():
    assert {op for kind, op in SYMBOLS.values() if kind is AtomKind.RELATION} == RELATIONS | TEX_RELATIONS - {
        "tex.maps",
        "tex.distributed",
    }  # only prose states these two
