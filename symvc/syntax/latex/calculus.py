"""Parse Leibniz's notation, the subscript of a limit, and the brackets that evaluate an antiderivative."""

from dataclasses import replace

from symvc.kernel.trees import FUNCTION, get_free_variables
from symvc.syntax.latex.atoms import FACTORS, MathAtom, has_kind, split_atoms
from symvc.syntax.latex.lexicon import DOWN_ARROW, PARTIAL_SIGN, UP_ARROW, AtomKind
from symvc.syntax.latex.names import split_name
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.surface import Node, make_node, make_tex_list, multiply_factors

DIFFERENTIAL_SIGNS = ("d", PARTIAL_SIGN)
MAX_ORDER = 9
ARROW_SIDES = {"tex.to": None, DOWN_ARROW: "+", UP_ARROW: "-"}


def is_derivative(fraction: MathAtom) -> bool:
    if fraction.kind is not AtomKind.CONSTRUCT or fraction.text != "div":
        return False
    numerator, denominator = fraction.parts
    if not (numerator and denominator) or numerator[0].text != denominator[0].text:
        return False
    if numerator[0].text != "d":
        return numerator[0].text in DIFFERENTIAL_SIGNS
    if numerator[0].sub or denominator[0].sub or len(denominator) < 2 or denominator[1].kind is not AtomKind.NAME:
        return False
    orders_match = (numerator[0].sup is None) == all(atom.sup is None for atom in denominator[:2])
    return (orders_match or len(denominator) > 2) and not has_kind(numerator + denominator, AtomKind.PLUS)


def _parse_order(parser: FormulaParser, atom: MathAtom) -> int:
    if atom.sup is None:
        return 1
    if len(atom.sup) > 1 or atom.sup[0].text not in map(str, range(1, MAX_ORDER + 1)) or atom.sup[0].is_scripted:
        parser.fail(f"the order of a derivative must be a number from 1 to {MAX_ORDER}", atom)
    return int(atom.sup[0].text)


def parse_differentials(parser: FormulaParser, fraction: MathAtom) -> list[Node]:
    """Return the variables of the derivative `fraction`, in the order of differentiation."""
    (sign, *_), denominator = fraction.parts
    is_number = sign.text == "d" and not sign.style and "d" in parser.usage.declared.numbers
    if is_number or fraction.is_scripted or sign.sub or len(denominator) % 2:
        parser.fail("cannot read a derivative", fraction)
    variables: list[Node] = []
    for differential, name in zip(denominator[::2], denominator[1::2], strict=True):
        if differential.text != sign.text or differential.is_scripted or name.kind is not AtomKind.NAME:
            parser.fail("cannot read a derivative", fraction)
        has_order = split_name(name).has_power
        variable = parser.parse_expression([replace(name, sup=None) if has_order else name])
        variables += [variable] * (_parse_order(parser, name) if has_order else 1)
    if len(variables) != _parse_order(parser, sign):
        parser.fail("the orders above and below the line of this derivative differ", fraction)
    return variables[::-1]


def apply_differentials(
    parser: FormulaParser, fraction: MathAtom, variables: list[Node], body: Node, is_delimited: bool
) -> Node:
    """Return the derivative of `body`. Unless `is_delimited`, the operand may end at any factor of a product."""
    other_factors: tuple[Node, ...] = ()
    if not is_delimited and body.op == "mul":
        ends = [end for end in range(len(body.args), 0, -1) if any(variables[0] in f.free for f in body.args[:end])]
        option = (
            parser.choose_option(len(ends), "how far the derivative reaches; add brackets", fraction) if ends[1:] else 0
        )
        end = ends[option] if ends else len(body.args)
        body, other_factors = multiply_factors(body.args[:end]), body.args[end:]
    for variable in variables:
        body = make_node("tex.leibniz", body, variable, data="derivative")
    return multiply_factors([body, *other_factors])


def parse_derivative_at_point(
    parser: FormulaParser, fraction: MathAtom, variables: list[Node], body: Node, rest: AtomStack
) -> Node:
    r"""Parse the bracket in \frac{df}{dx}(a). One that holds a sum may be a factor instead."""
    derivative, bracket = apply_differentials(parser, fraction, variables, body, is_delimited=True), rest[-1]
    ambiguity = "the bracket may be a point or a factor; write \\cdot for a product"
    if has_kind(bracket.content[1:], AtomKind.PLUS) and parser.choose_option(2, ambiguity, bracket):
        return derivative
    if len(set(variables)) > 1 or bracket.is_scripted or has_kind(bracket.content, AtomKind.COMMA):
        parser.fail("cannot read the point of this derivative", bracket)
    return make_node(derivative.op, *derivative.args, parser.parse_expression(rest.pop().content), data=derivative.data)


def parse_approach(parser: FormulaParser, atoms: list[MathAtom]) -> Node | None:
    r"""Parse a subscript such as `x \to 0^+` as tex.to, whose data is the side if one is given."""
    if len(atoms) < 3 or atoms[1].text not in ARROW_SIDES or has_kind(atoms[2:], AtomKind.RELATION, AtomKind.COMMA):
        return None
    *point, last = atoms[2:]
    side, marks = ARROW_SIDES[atoms[1].text], [mark.text for mark in last.sup or ()]
    if marks in (["+"], ["-"]):
        side, last = marks[0], replace(last, sup=None)
    return make_node("tex.to", parser.parse_expression(atoms[:1]), parser.parse_side([*point, last]), data=side)


def split_bound(atoms: list[MathAtom]) -> tuple[str, list[MathAtom]]:
    """Return the name and the value in a limit of integration such as `x = 0`. The name may be empty."""
    if len(atoms) > 2 and atoms[0].kind is AtomKind.NAME and atoms[1].text == "eq":
        return split_name(atoms[0]).full_name, atoms[2:]
    return "", atoms


def is_evaluation(atom: MathAtom) -> bool:
    """Return whether `atom` is a bracket such as [F(x)]_a^b."""
    is_bracket = atom.kind is AtomKind.FENCE and atom.text in ("[]", ".|") and not atom.primes
    return is_bracket and bool(atom.sub and atom.sup) and len(split_atoms(atom.content, AtomKind.COMMA)[0]) == 1


def parse_evaluation(parser: FormulaParser, bracket: MathAtom) -> Node:
    """Parse [F(x)]_a^b as the difference of two limits. Unless the variable is named, each candidate is a reading."""
    (name, start), (other_name, end) = split_bound(bracket.sub or []), split_bound(bracket.sup or [])
    body, limits = parser.parse_expression(bracket.content), [parser.parse_side(start), parser.parse_side(end)]
    candidates = [
        v for v in get_free_variables(body) if v.sort != FUNCTION and v not in limits[0].free | limits[1].free
    ]
    candidates = [v for v in candidates if v.name == name] if name else candidates
    if not candidates or other_name not in ("", name):
        parser.fail("cannot read the subscript here", bracket)
    ambiguity = "which variable takes these limits; write x = a"
    variable = candidates[parser.choose_option(len(candidates), ambiguity, bracket) if candidates[1:] else 0]
    lower, upper = (
        make_node("tex.lim", body, make_tex_list(make_node("tex.to", variable, limit, data=side)), make_tex_list())
        for limit, side in zip(limits, "+-", strict=True)
    )
    return make_node("add", upper, make_node("neg", lower))


def move_differential(rest: AtomStack) -> None:
    r"""Rewrite an integrand such as \frac{x dx}{1 + x} at the top of `rest`, so that the differential follows it."""
    if not rest or rest[-1].kind is not AtomKind.CONSTRUCT or rest[-1].text != "div" or is_derivative(rest[-1]):
        return
    fraction = rest[-1]
    numerator, is_last = fraction.parts[0], len(rest) == 1 or rest[-2].kind not in FACTORS
    has_differential = len(numerator) > 1 and numerator[-2].text == "d" and numerator[-1].kind is AtomKind.NAME
    if is_last and has_differential and not has_kind(numerator, AtomKind.PLUS) and not fraction.is_scripted:
        factors = numerator[:-2] or [MathAtom(AtomKind.NUMBER, "1", fraction.offset, fraction.span)]
        rest[-1:] = [numerator[-1], numerator[-2], replace(fraction, parts=[factors, fraction.parts[1]])]
