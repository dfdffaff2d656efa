"""The spaces of vectors and matrices that notes name: R^d, R^{n x d}, [0, 1]^d and S^n_+."""

import re

from symvc.documents.formulas.surface_terms import get_symbol, is_name
from symvc.syntax.surface import Node, make_node, make_tex_list, make_variable

REALS = make_variable("R_bb")
REAL_LINE = re.compile(r"R(?:_bb|_bf)?")
# The property of each cone of matrices, by its name.
MATRIX_CONES = frozendict(S_bb="symmetric", S_bb_plus="psd", S_bb_plus_plus="pd")


def is_real_line(space: Node) -> bool:
    return space.op == "var" and REAL_LINE.fullmatch(space.name) is not None


def make_space(*dimensions: Node) -> Node:
    return make_node("pow", REALS, dimensions[0] if len(dimensions) == 1 else make_tex_list(*dimensions))


def get_cone_property(space: Node) -> str:
    """Return the property that defines `space` if it is S^n, S^n_+ or S^n_++, and "" otherwise."""
    is_power = space.op == "pow" and space.args[0].op == "var" and space.args[1].op != "tex.list"
    return MATRIX_CONES.get(space.args[0].name, "") if is_power else ""


def get_dimensions(space: Node) -> tuple[Node, ...]:
    """Return the dimension of a space of vectors, or both dimensions of one of matrices. Otherwise return ()."""
    if space.op != "pow":
        return ()
    entries, exponent = space.args
    if get_cone_property(space):
        return exponent, exponent
    is_real = is_name(entries) and get_symbol(entries).name.partition("_")[0] == "R"
    if not is_real and entries.op not in ("tex.tuple", "tex.set", "tex.pm"):
        return ()
    is_pair = exponent.op == "tex.list" or (exponent.op == "mul" and entries.op == "var" and entries.name == "R")
    if is_pair:
        return exponent.args if len(exponent.args) == 2 else ()
    return (exponent,)


def get_entry_range(space: Node) -> Node | None:
    """Return the set in which the entries of the members of `space` lie, or None if they are any real numbers."""
    entries = space.args[0]
    if is_real_line(entries) or get_cone_property(space):
        return None
    return make_node("tex.set", entries) if entries.op == "tex.pm" else entries


def is_whole_space(space: Node) -> bool:
    return bool(get_dimensions(space)) and is_real_line(space.args[0])
