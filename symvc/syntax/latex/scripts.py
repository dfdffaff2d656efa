"""Interpret superscripts: powers, transposes, inverses and positive parts."""

import re

from symvc.kernel.trees import FUNCTION
from symvc.syntax.latex.arrays import is_transpose_mark
from symvc.syntax.latex.atoms import MathAtom, has_kind, split_atoms
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.surface import ONE, ZERO, Node, make_node, make_tex_list, make_variable

SPACE_NAME = re.compile(r"R_bf|[A-Z]_bb")


def apply_superscript(parser: FormulaParser, term: Node, atom: MathAtom, rest: AtomStack) -> Node:
    """Apply the superscript of `atom`, if it has one, to `term`."""
    if atom.sup is None:
        return term
    if atom.is_bracket and [mark.text for mark in atom.sup] == ["+"]:
        return make_node("max", term, ZERO)
    if _is_transpose(parser, term, atom.sup, rest):
        return make_node("tex.transpose", term)
    if atom.sup[0].text == "-" and is_transpose_mark(atom.sup[1:]) and (atom.sup[1].text != "T" or atom.sup[1].style):
        return make_node("tex.transpose", make_node("pow", term, make_node("neg", ONE)))
    is_space = term.op in ("tex.tuple", "tex.set", "tex.pm") or (term.op == "var" and SPACE_NAME.match(term.name))
    if is_space and len(dimensions := split_atoms(atom.sup, AtomKind.TIMES, "·")[0]) > 1:  # R^{n x d}
        return make_node("pow", term, make_tex_list(*map(parser.parse_expression, dimensions)))
    is_inverse = term.op == "var" and atom.is_bracket and [mark.text for mark in atom.sup] == ["-", "1"]
    ambiguity = "this may be an inverse function or a reciprocal"
    if is_inverse and rest and rest[-1].text == "()" and not parser.choose_option(2, ambiguity, rest[-1]):
        bracket = rest.pop()
        applied = make_node("apply", make_variable(term.name, FUNCTION), parser.parse_side(bracket.content))
        inverse = make_node("tex.scripted", applied, parser.parse_expression(atom.sup))
        return apply_superscript(parser, inverse, bracket, rest)
    return make_node("pow", term, parser.parse_expression(atom.sup))


def is_vector(term: Node) -> bool:
    """Return whether `term` is typeset as a vector, in bold or with an arrow, or is a sum or a multiple of one."""
    if term.op in ("var", "apply"):
        return not {"bf", "vec"}.isdisjoint((term.args[0] if term.args else term).name.rstrip("'").split("_"))
    return term.op in ("add", "neg", "mul", "div") and any(map(is_vector, term.args))


def _is_transpose(parser: FormulaParser, base: Node, sup: list[MathAtom], rest: AtomStack) -> bool:
    mark = sup[0]
    if not is_transpose_mark(sup):
        return False
    if mark.text != "T" or mark.style or is_vector(base):
        return True
    has_number = not base.ops.isdisjoint(("num", "decimal", "e")) and "apply" not in base.ops
    if has_number or not rest or not (rest[-1].kind is AtomKind.NAME or rest[-1].is_bracket):
        return False
    content = rest[-1].content if rest[-1].is_bracket else []
    if has_kind(content[:1], AtomKind.NUMBER) and has_kind(content[1:2], AtomKind.PLUS):
        return False  # (1 - x) is no vector
    return not parser.choose_option(2, "^T may be a transpose or a power; write ^\\top or \\cdot", mark, cache_key="^T")
