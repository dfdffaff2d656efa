"""Parse a name, its indices and the following bracket: an application, as in f(x), or a product, as in n(n+1)."""

import re
from dataclasses import replace

from symvc.kernel.trees import FUNCTION
from symvc.syntax.latex.arrays import is_array_factor, is_spectral_function
from symvc.syntax.latex.atoms import FACTORS, MathAtom, has_kind, split_atoms, walk_atoms
from symvc.syntax.latex.lexicon import AtomKind, make_word_set
from symvc.syntax.latex.names import (
    NameParts,
    has_free_name,
    is_argument_list,
    is_computed,
    is_counter,
    is_lone_symbol,
    split_name,
    strip_parentheses,
)
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.latex.scripts import apply_superscript
from symvc.syntax.surface import PI, Node, is_statement, make_node, make_tex_list, make_variable

CONSTANTS = {"e": make_node("e"), "pi": PI}
ASYMPTOTIC_ORDERS = re.compile("(O|o|Omega|Theta)(?:_cal)?(_tilde)?")
# The conventional role of a letter before a bracket, used if there is no other evidence.
USUAL_FUNCTIONS = re.compile(
    r"(f|g|h|F|G|ell|phi|varphi|psi|Phi|Psi|Pi)(_.*|'*)|Gamma|.*_(cal|frak|scr|bb)(_.*|'*)|[A-Z]_hat.*|m_H"
)
USUAL_NUMBERS = make_word_set("a b c d e i j k m n s t epsilon delta lambda eta gamma alpha beta pi")
COUNT_NAMES = make_word_set("m n N T K k d")
FREQUENT_NUMBERS = USUAL_NUMBERS | make_word_set("p q r u v w x y z B C K M N T W mu nu theta tau rho")


def parse_name(parser: FormulaParser, atom: MathAtom, rest: AtomStack) -> Node:
    spelling = _resolve_superscript(parser, atom)
    if _is_binomial(parser, atom, spelling):
        return make_node("binomial", *(parser.parse_expression(script or []) for script in (atom.sub, atom.sup)))
    name, indices = _resolve_name(parser, spelling, atom)
    span = atom.base_span if spelling.has_power else atom.span
    bracket = rest[-1] if rest and rest[-1].text in ("()", "[]") else None
    if bracket and (order := ASYMPTOTIC_ORDERS.fullmatch(name)) and name not in parser.usage.declared.numbers:
        parser.require_no_scripts(atom, rest.pop())
        return make_node("tex.O", parser.parse_expression(bracket.content), data=order[1] + (order[2] or ""))
    if bracket and _is_applied(parser, atom, spelling, name, bracket):
        function = parser.record_node(make_variable(name, FUNCTION), span)
        return _parse_application(parser, atom.sup if spelling.has_power else None, function, indices, rest)
    may_apply = atom.style == "operator" and rest and rest[-1].kind in FACTORS and not (bracket or spelling.has_power)
    ambiguity = f"whether {name} applies to what follows; add brackets"
    if may_apply and not parser.choose_option(2, ambiguity, atom, cache_key=name):
        function = parser.record_node(make_variable(name, FUNCTION), span)
        return make_node("apply", function, *indices, parser.parse_factor(rest))
    if indices:
        term = make_node("apply", parser.record_node(make_variable(name, FUNCTION), span), *indices)
    elif name in parser.bound:
        term = parser.bound[name]
    elif name in CONSTANTS and (atom.style or name not in parser.usage.declared.numbers):
        term = CONSTANTS[name]
    else:
        term = make_variable(name)
    parser.record_node(term, span)
    return apply_superscript(parser, term, atom, rest) if spelling.has_power else term


def parse_call(parser: FormulaParser, atom: MathAtom, bracket: MathAtom) -> Node:
    """Parse the name `atom`, which has no power, applied to `bracket` without its superscript."""
    name, indices = _resolve_name(parser, split_name(atom), atom)
    function = parser.record_node(make_variable(name, FUNCTION), atom.span)
    return _parse_application(parser, None, function, indices, [replace(bracket, sup=None, primes="")])


def _resolve_superscript(parser: FormulaParser, atom: MathAtom) -> NameParts:
    r"""Classify the superscript of `atom`: that of n^{(k-1)} may be a power, and that of \mu^0 an index."""
    spelling = split_name(atom)
    if atom.sup is None or atom.text in CONSTANTS:
        return spelling
    ambiguity = f"the superscript of {atom.text} may be a power or an index"
    if spelling.has_power:
        may_index = len(atom.sup) == 1 and atom.sup[0].text in ("0", "1") and not atom.sup[0].is_scripted
        if may_index and parser.choose_option(2, ambiguity, atom, cache_key=f"{atom.text}^"):
            counter = MathAtom(AtomKind.FENCE, "()", atom.offset, atom.span, [atom.sup])
            return replace(spelling, scripts=(*spelling.scripts, [counter]), has_power=False)
    elif atom.text in COUNT_NAMES and atom.sup in spelling.scripts and is_computed(atom.sup):
        is_power = not parser.choose_option(2, ambiguity, atom, cache_key=f"{atom.text}^()")
        return replace(spelling, scripts=spelling.scripts[:-1], has_power=True) if is_power else spelling
    return spelling


def _is_binomial(parser: FormulaParser, atom: MathAtom, spelling: NameParts) -> bool:
    if spelling.stem != "C" or not (spelling.has_power and atom.sub) or atom.sub[0].text in ("0", "1") or atom.primes:
        return False
    ambiguity = "C may be a binomial coefficient or a constant; write \\binom"
    return not parser.choose_option(2, ambiguity, atom, cache_key="C^")


def _resolve_name(parser: FormulaParser, spelling: NameParts, atom: MathAtom) -> tuple[str, list[Node]]:
    """Return the name of the variable, or the name of the sequence and its indices."""
    if not atom.is_scripted:
        return _normalize_epsilon(parser, atom.text, atom), []
    scripts = (atom.sub, None if spelling.has_power else atom.sup)
    for part in walk_atoms([part for script in scripts for part in script or ()]):
        if part.kind is AtomKind.ERROR:
            parser.fail("", part)
    flat = _normalize_epsilon(parser, spelling.full_name, atom)
    bound, usage = set(parser.bound), parser.usage
    is_indexed = spelling.sequence_name in usage.sequences or any(
        is_computed(script) or has_free_name(script, bound) for script in spelling.scripts
    )
    if not spelling.scripts or not is_indexed or flat in bound:
        return flat, []
    indices = [index for script in spelling.scripts for index in _parse_indices(parser, strip_parentheses(script))]
    return _normalize_epsilon(parser, spelling.sequence_name, atom), indices


def _normalize_epsilon(parser: FormulaParser, name: str, atom: MathAtom) -> str:
    """Map both forms of epsilon to one name, unless the display contains both."""
    if "varepsilon" not in name:
        return name
    ambiguity = "\\epsilon and \\varepsilon may be one variable or two"
    if "epsilon" in parser.usage.letters and parser.choose_option(2, ambiguity, atom, cache_key="\\varepsilon"):
        return name
    return name.replace("varepsilon", "epsilon")


def _parse_indices(parser: FormulaParser, script: list[MathAtom]) -> list[Node]:
    """Parse the indices in `script`. There are two in a_{ij}."""
    kinds = [atom.kind for atom in script]
    if all(kind is AtomKind.NAME for kind in kinds) or kinds == [AtomKind.NAME, AtomKind.NUMBER]:
        return [parser.parse_expression([atom]) for atom in script]
    return [parser.parse_formula(segment) for segment in split_atoms(script, AtomKind.COMMA)[0]]


def _is_applied(parser: FormulaParser, atom: MathAtom, spelling: NameParts, name: str, bracket: MathAtom) -> bool:
    usage = parser.usage
    if name in usage.declared.functions or is_argument_list(bracket):
        return True
    if name == "e" or is_array_factor(parser, atom, spelling, bracket):
        return False
    if is_spectral_function(parser, atom, bracket):
        return True
    is_lone = is_lone_symbol(bracket)
    is_number = name in usage.declared.numbers or spelling.full_name in usage.used_as_number
    is_word = len(atom.text) > 1 and atom.style not in ("", "variable")
    is_function = is_word or spelling.full_name in usage.called or USUAL_FUNCTIONS.fullmatch(name) is not None
    if name in usage.declared.arrays and not (is_number or spelling.has_power):  # as after q(s) = f(x + s v)
        return True
    index_counts = usage.declared.index_counts
    lacks_index = spelling.full_name in index_counts or _count_indices(atom) < index_counts.get(
        spelling.sequence_name, 0
    )
    if lacks_index and not (is_number or spelling.has_power):
        return True
    if is_lone and not spelling.has_power and not (is_number and bracket.content[0].kind is AtomKind.NUMBER):
        return True
    if _is_own_argument(spelling, bracket) and spelling.full_name not in usage.called:
        return False
    has_sum = has_kind(bracket.content[1:], AtomKind.PLUS)
    may_multiply = name in ("h", "G", "ell") and name not in usage.called and has_sum
    if is_function and not (is_number or bracket.space or may_multiply):
        return True
    if not is_lone and name in usage.declared.numbers:
        return False
    if not is_lone and not is_function and (is_number or bracket.space or _is_likely_product(atom, spelling, bracket)):
        return False
    ambiguity = f"{name} may be a function or a factor here; write \\cdot for a product"
    return parser.choose_option(2, ambiguity, bracket, cache_key=name) == (not (is_function or is_lone))


def _count_indices(atom: MathAtom) -> int:
    """Return the number of indices in the subscript of `atom`, as 2 for both a_{ij} and a_{i+1,j}."""
    subscript = atom.sub or []
    if all(part.kind in (AtomKind.NAME, AtomKind.NUMBER) for part in subscript):
        return len(subscript)
    return 1 + sum(part.kind is AtomKind.COMMA for part in subscript)


def _is_own_argument(spelling: NameParts, bracket: MathAtom) -> bool:
    """Return whether the name occurs as a summand in `bracket`, as p does in p(1 - p)."""
    inside = bracket.content
    is_applied = [following.is_bracket for following in inside[1:]] + [False]
    return has_kind(inside[1:], AtomKind.PLUS) and any(
        part.kind is AtomKind.NAME and split_name(part).full_name == spelling.full_name and not has_argument
        for part, has_argument in zip(inside, is_applied, strict=True)
    )


def _is_likely_product(atom: MathAtom, spelling: NameParts, bracket: MathAtom) -> bool:
    if spelling.has_power and atom.sup and atom.sup[0].text != "-":
        return True
    if atom.text in USUAL_NUMBERS and atom.sub is None:
        return True
    is_complement = [part.text for part in bracket.content[:2]] in (["1", "-"], ["1", "+"])
    if is_complement and (bracket.sup or atom.text not in ("E", "H", "P", "Q", "sigma", "Gamma")):
        return True
    is_shift = is_counter(bracket.content) and bracket.content[0].text in ("t", "k") and atom.text.islower()  # x(t+1)
    if atom.text not in FREQUENT_NUMBERS or is_shift:
        return False
    return bool(bracket.sup) or has_kind(bracket.content[1:], AtomKind.PLUS)


def _parse_application(
    parser: FormulaParser, sup: list[MathAtom] | None, function: Node, indices: list[Node], rest: AtomStack
) -> Node:
    bracket = rest.pop()
    if bracket.sub or bracket.primes:
        parser.fail("cannot read the script here", bracket)
    before, *after = (split_atoms(part, AtomKind.COMMA)[0] for part in split_atoms(bracket.content, AtomKind.MID)[0])
    arguments = [parser.parse_formula(segment) for segment in before]
    if conditions := [parser.parse_formula(segment) for part in after for segment in part if segment]:
        sides = (side[0] if len(side) == 1 else make_tex_list(*side) for side in (arguments, conditions))
        arguments = [make_node("tex.given", *sides)]
    elif after:
        parser.fail("nothing follows the bar", bracket)
    arguments = [make_node("tex.event", a) if is_statement(a) else a for a in arguments]
    term = make_node("apply", function, *indices, *arguments)
    if sup:
        # f^2(x) is a square, but f^{-1}(x) and Q^\pi(s) are other functions.
        is_power = len(sup) == 1 and sup[0].kind is AtomKind.NUMBER
        term = make_node("pow" if is_power else "tex.scripted", term, parser.parse_expression(sup))
    return apply_superscript(parser, term, bracket, rest)
