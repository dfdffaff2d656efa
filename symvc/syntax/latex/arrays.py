"""Decide what a bracket, a prime or a subscript means beside a vector or a matrix."""

from symvc.syntax.latex.atoms import FACTORS, MathAtom, walk_atoms
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.names import NameParts, format_label, is_argument_list, is_counter, split_name
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.surface import Node, make_variable

SPECTRAL_FUNCTIONS = frozenset({"lambda", "sigma"})  # with a subscript, these apply to a matrix
# The subscripts of norms that are labels, by their text.
NORM_LABELS = frozendict(
    {"*": "*", "op": "op", "2tex.to2": "op", "sp": "op", "spec": "op", "Fro": "F", "fro": "F", "HS": "F"}
)


def is_transpose_mark(script: list[MathAtom] | None) -> bool:
    return script is not None and len(script) == 1 and script[0].text in ("T", r"\top") and not script[0].is_scripted


def has_array_name(parser: FormulaParser, atoms: list[MathAtom]) -> bool:
    names = (atom for atom in walk_atoms(atoms) if atom.kind is AtomKind.NAME)
    return any(split_name(atom).stem in parser.usage.declared.arrays for atom in names)


def is_array_factor(parser: FormulaParser, atom: MathAtom, spelling: NameParts, bracket: MathAtom) -> bool:
    """Return whether the name `atom` multiplies `bracket`: it is transposed, or is declared a vector or a matrix."""
    if is_argument_list(bracket):
        return False
    if is_transpose_mark(atom.sup) and (atom.sup or [atom])[0].text != "T":
        return True
    declared = parser.usage.declared
    has_index = atom.sub is not None or (atom.sup is not None and not spelling.has_power)
    if spelling.sequence_name not in (declared.arrays if has_index else declared.plain_arrays):
        return is_transpose_mark(atom.sup) and has_array_name(parser, bracket.content)
    return has_array_name(parser, bracket.content) or not is_counter(bracket.content)  # x(t) is an element


def is_spectral_function(parser: FormulaParser, atom: MathAtom, bracket: MathAtom) -> bool:
    r"""Return whether `atom` and `bracket` are like \lambda_{\max}(A + B)."""
    if atom.text not in SPECTRAL_FUNCTIONS or atom.sub is None:
        return False
    is_extreme = format_label(atom.sub) in ("max", "min")
    has_capital = any(part.kind is AtomKind.NAME and part.text[0].isupper() for part in bracket.content)
    return is_extreme and (has_capital or has_array_name(parser, bracket.content))


def is_primed_transpose(parser: FormulaParser, atom: MathAtom, rest: AtomStack) -> bool:
    """Return whether the prime of `atom` transposes it, as in X'X, where the text declares X and not X'."""
    if atom.primes != "'" or atom.sup is not None:
        return False
    if atom.is_bracket:
        return has_array_name(parser, atom.content)
    declared, stem = parser.usage.declared, split_name(atom).stem
    is_own_name = stem + "'" in declared.arrays | declared.numbers | declared.functions
    if atom.kind is not AtomKind.NAME or stem not in declared.arrays or is_own_name:
        return False
    return bool(rest) and rest[-1].kind in FACTORS and has_array_name(parser, [rest[-1]])


def parse_norm_subscript(parser: FormulaParser, script: list[MathAtom]) -> Node:
    """Parse the subscript of a norm or an inner product. A label becomes a variable with its canonical name."""
    if label := NORM_LABELS.get(format_label(script)):
        return make_variable(label)
    if len(script) == 1 and script[0].text == "ell" and script[0].sub and not script[0].sup:
        return parser.parse_side(script[0].sub)
    return parser.parse_side(script)
