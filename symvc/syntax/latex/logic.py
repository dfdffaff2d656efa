"""Parse statements inside a formula: events, the ranges of operators, and the conditions of sets."""

import re
from dataclasses import replace

from symvc.kernel.trees import substitute
from symvc.syntax.latex.atoms import (
    CLAUSE_KINDS,
    MathAtom,
    find_atom_index,
    get_atoms_span,
    has_kind,
    split_atoms,
    split_clauses,
)
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.names import get_bound_names
from symvc.syntax.latex.parser import FormulaParser
from symvc.syntax.latex.statements import make_arrow, make_relation_chain
from symvc.syntax.surface import Node, is_statement, make_node, make_tex_list, make_variable

SUCH_THAT = re.compile(r",? ?(s\.? ?t\.?|such that|with|where|we have|it holds that),?")
QUANTIFIER_PHRASES = {"for all": "forall", "for every": "forall", "for any": "forall", "for each": "forall"}
QUANTIFIER_PHRASES |= {"for some": "exists", "there exists": "exists", "there is": "exists", "exists": "exists"}
SET_RELATIONS = frozenset({"tex.in", "tex.notin", "tex.subset", "tex.supset"})


def is_such_that(atom: MathAtom) -> bool:
    return atom.text == "tex.colon" or (atom.kind is AtomKind.TEXT and SUCH_THAT.fullmatch(atom.text) is not None)


def get_quantifier(atom: MathAtom) -> str | None:
    if atom.kind is AtomKind.QUANTIFIER:
        return atom.text
    return QUANTIFIER_PHRASES.get(atom.text) if atom.kind is AtomKind.TEXT else None


def split_range_and_body(atoms: list[MathAtom]) -> tuple[list[MathAtom], list[MathAtom]]:
    """Split the atoms after a quantifier into its range and its body, which may be empty."""
    separator_kinds = (AtomKind.GAP, AtomKind.QUANTIFIER, AtomKind.PERIOD)
    index = find_atom_index(atoms, lambda atom: is_such_that(atom) or atom.kind in separator_kinds)
    if index < len(atoms):
        body_start = index if atoms[index].kind is AtomKind.QUANTIFIER else index + 1
        return trim_punctuation(atoms[:index]), trim_punctuation(atoms[body_start:])
    first, *others = split_clauses(atoms)
    if others:
        return first, atoms[len(first) + 1 :]
    relations = [index for index, atom in enumerate(atoms) if atom.kind is AtomKind.RELATION]
    breaks = [p for p, atom in enumerate(atoms[: relations[-1] if relations else 0]) if atom.kind is AtomKind.COMMA]
    breaks = breaks or [p for p, atom in enumerate(atoms) if p and atom.space and p not in relations][:1]
    index = breaks[-1] if breaks else len(atoms)
    return atoms[:index], trim_punctuation(atoms[index:])


def trim_punctuation(atoms: list[MathAtom]) -> list[MathAtom]:
    """Remove the punctuation and gaps at both ends of `atoms`."""
    punctuation = (AtomKind.COMMA, AtomKind.GAP, AtomKind.PERIOD)
    indices = [index for index, atom in enumerate(atoms) if atom.kind not in punctuation]
    return atoms[indices[0] : indices[-1] + 1] if indices else []


def parse_formula(parser: FormulaParser, atoms: list[MathAtom]) -> Node:
    kinds = {atom.kind for atom in atoms}
    if AtomKind.TEXT not in kinds and kinds.isdisjoint(CLAUSE_KINDS):
        return parser.parse_side(atoms) if AtomKind.COMMA in kinds else parser.parse_operand(atoms)
    parser.increase_depth(atoms[0])
    term = _parse_statement(parser, atoms)
    parser.depth -= 1
    return term


def _parse_statement(parser: FormulaParser, atoms: list[MathAtom]) -> Node:
    index = find_atom_index(atoms, lambda atom: get_quantifier(atom) is not None)
    if index == 0 or (index < len(atoms) and atoms[index - 1].kind not in (AtomKind.LOGIC, AtomKind.ARROW)):
        if index == 0:
            limits, body = split_range_and_body(atoms[1:])
        else:
            limits, body = atoms[index + 1 :], trim_punctuation(atoms[:index])
        parser.require_no_scripts(atoms[index])
        with parser.bind_variables([make_variable(name) for name in get_bound_names(limits)]):
            op = f"tex.{get_quantifier(atoms[index])}"
            return make_node(op, parse_formula(parser, body), parse_ranges(parser, limits), make_tex_list())
    segments, arrows = split_atoms(atoms, AtomKind.ARROW)
    if len(arrows) > 1:
        parser.fail("ambiguous: a chain of arrows inside a formula; add brackets", arrows[1])
    if arrows:
        left, right = (_parse_connective_operand(parser, segment) for segment in segments)
        return make_arrow(arrows[0].text, left, right)
    for connective in ("or", "and"):
        if len(segments := split_atoms(atoms, AtomKind.LOGIC, connective)[0]) > 1:
            return make_node(connective, *(_parse_connective_operand(parser, segment) for segment in segments))
    if len(segments := split_clauses(atoms)) > 1:
        return make_node("and", *(_parse_connective_operand(parser, segment) for segment in segments))
    if atoms[0].kind is AtomKind.LOGIC:
        return make_node("not", _parse_connective_operand(parser, atoms[1:]))
    segments, signs = split_atoms(atoms, AtomKind.RELATION)
    parser.require_no_scripts(*signs)
    set_flags = [False, *(sign.text in SET_RELATIONS for sign in signs)]
    sides = [parser.parse_side(segment, is_set) for segment, is_set in zip(segments, set_flags, strict=True)]
    chain = make_relation_chain(sides, [sign.text for sign in signs])
    for index, link in enumerate(chain.args if len(signs) > 1 else ()):
        parser.record_node(link, get_atoms_span([*segments[index], *segments[index + 1]]))
    return chain


def _parse_connective_operand(parser: FormulaParser, atoms: list[MathAtom]) -> Node:
    """Parse an operand of a connective. A bare name is an event there, never a number."""
    term = parse_formula(parser, trim_punctuation(atoms))
    return term if is_statement(term) else make_node("tex.event", term)


def parse_ranges(parser: FormulaParser, atoms: list[MathAtom] | None) -> Node:
    """Parse the subscript of an operator: variables and conditions."""
    if not atoms:
        return make_tex_list()
    atoms = [replace(atom, kind=AtomKind.COMMA, text=",") if atom.text == "\\\\" else atom for atom in atoms]
    atoms = atoms[atoms[0].text == "forall" :]  # as under the sum over all h
    index = find_atom_index(atoms, lambda atom: is_such_that(atom) or atom.kind is AtomKind.MID)
    parts = [part for part in (atoms[:index], atoms[index + 1 :]) if part]
    segments = []
    for part in parts:
        segments += split_clauses(part) if has_kind(part, *CLAUSE_KINDS) else split_atoms(part, AtomKind.COMMA)[0]
    return make_tex_list(*(parse_formula(parser, trim_punctuation(segment)) for segment in segments))


def parse_conditions(parser: FormulaParser, atoms: list[MathAtom]) -> Node:
    """Parse the conditions after a conditioning bar. In `X, Y = y` only Y has a value."""
    segments = split_atoms(atoms, AtomKind.COMMA)[0] if atoms else []
    return make_tex_list(*(parse_formula(parser, trim_punctuation(segment)) for segment in segments))


def resolve_complements(event: Node) -> Node:
    r"""Rewrite A^c and \bar A in `event` as the negation of A."""
    if event.op in ("tex.cup", "tex.cap", "tex.setminus", "tex.union", "tex.intersection"):
        parts = (resolve_complements(part) for part in event.args)
        return make_node(event.op, *(make_node("tex.event", part) if is_statement(part) else part for part in parts))
    if event.op == "pow" and event.args[1] in (make_variable("c"), make_variable("C")):
        return make_node("not", make_node("tex.event", resolve_complements(event.args[0])))
    symbol = event.args[0] if event.op == "apply" else event
    if symbol.op == "var" and "bar" in symbol.name.split("_")[1:]:
        unbarred = make_variable(symbol.name.replace("_bar", ""), symbol.sort)
        return make_node("not", make_node("tex.event", substitute(event, {symbol: unbarred})))
    return event
