"""Parse atoms into terms: statements, relations, sums and products. One `Grammar` produces one reading."""

from dataclasses import replace
from functools import reduce

from symvc.syntax.latex import factors, logic
from symvc.syntax.latex.atoms import FACTORS, MathAtom, has_kind, split_atoms
from symvc.syntax.latex.ellipses import join_operands
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.latex.scripts import is_vector
from symvc.syntax.surface import Node, is_statement, make_node, make_tex_list, multiply_factors


class Grammar(FormulaParser):
    def parse_formula(self, atoms: list[MathAtom]) -> Node:
        """Parse a statement if `atoms` form one, or else a side."""
        return logic.parse_formula(self, atoms)

    def parse_side(self, atoms: list[MathAtom], is_set: bool = False) -> Node:
        """Parse an operand of a relation sign."""
        items = [self.parse_operand(segment, is_set) for segment in split_atoms(atoms, AtomKind.COMMA)[0]]
        items = [make_node("tex.event", item) if is_statement(item) else item for item in items]
        return items[0] if len(items) == 1 else make_tex_list(*items)

    def parse_operand(self, atoms: list[MathAtom], is_set: bool = False) -> Node:
        """Parse an expression, a combination of sets, or a statement in brackets."""
        segments, operators = split_atoms(atoms, AtomKind.SET_OPERATOR)
        if operators and not atoms[0].is_scripted and len({operator.text for operator in operators}) > 1:
            self.fail("ambiguous: which set operation comes first; add brackets", operators[1])
        if operators and segments[0]:
            self.require_no_scripts(*operators)
            sets = (self.parse_operand(segment, is_set=True) for segment in segments)
            return reduce(lambda left, right: make_node(operators[0].text, left, right), sets)
        if len(atoms) == 1 and atoms[0].kind is AtomKind.FENCE and not atoms[0].is_scripted:
            self.increase_depth(atoms[0])
            term = factors.parse_fence(self, atoms[0], is_set or _is_singleton(atoms[0]))
            self.depth -= 1
            return term
        return self.parse_expression(atoms)

    def parse_expression(self, atoms: list[MathAtom]) -> Node:
        rest = self.resolve_groups(atoms)[::-1]
        terms = [self.parse_signed(rest)]
        while rest and rest[-1].kind is AtomKind.PLUS:
            terms.append(self.parse_signed(rest))
        if rest:
            self.raise_unexpected(rest[-1])
        return join_operands("add", terms)

    def resolve_groups(self, atoms: list[MathAtom]) -> list[MathAtom]:
        """Choose whether each brace group acts as brackets. Braces are invisible, so `2{a+b}` prints as 2a + b."""
        if len(atoms) == 1 and not atoms[0].is_scripted:
            return atoms
        resolved: list[MathAtom] = []
        for index, atom in enumerate(atoms):
            is_ambiguous = atom.kind is AtomKind.GROUP and _needs_brackets(atoms, index)
            if is_ambiguous and self.choose_option(2, "these braces do not show on the page; write brackets", atom):
                *first, last = atom.content
                resolved += [*first, replace(last, sup=atom.sup) if last.sup is None else last]
            else:
                resolved.append(atom)
        return resolved

    def parse_signed(self, rest: AtomStack) -> Node:
        if not rest or rest[-1].kind is not AtomKind.PLUS:
            return self.parse_product(rest)
        self.require_no_scripts(sign := rest.pop())
        self.increase_depth(sign)
        term = self.parse_signed(rest)
        self.depth -= 1
        return term if sign.text == "+" else make_node("neg" if sign.text == "-" else "tex.pm", term)

    def parse_product(self, rest: AtomStack, remaining_count: int = 0) -> Node:
        """Parse factors and quotients, until at most `remaining_count` atoms remain."""
        operands, depth = self.parse_juxtaposition(rest, remaining_count), self.depth
        while len(rest) > remaining_count and rest[-1].kind is AtomKind.TIMES:
            self.require_no_scripts(sign := rest.pop())
            self.last_atom = sign
            if rest and rest[-1].text == "-":
                rest.pop()
                first, *others = self.parse_juxtaposition(rest, remaining_count)
                following = [make_node("neg", first), *others]
            else:
                following = self.parse_juxtaposition(rest, remaining_count)
            if sign.text == "·" and is_vector(operands[-1]) and any(map(is_vector, following)):
                operands = [*operands[:-1], make_node("tex.inner", operands[-1], multiply_factors(following))]
                continue
            if sign.text != "/":
                operands += following
                continue
            self.increase_depth(sign)
            count = len(following)
            if count > 1:
                count -= self.choose_option(count, "how much stands below the slash; add brackets", sign)
            denominator = multiply_factors(following[:count])
            follows_slash = operands[-1].op == "div" and self.depth > depth + 1
            if follows_slash and self.choose_option(2, "a/b/c; add brackets", sign):
                top, bottom = operands[-1].args
                operands[-1] = make_node("div", top, make_node("div", bottom, denominator))
            else:
                operands = [make_node("div", join_operands("mul", operands), denominator)]
            operands += following[count:]
        self.depth = depth
        return join_operands("mul", operands)

    def parse_juxtaposition(self, rest: AtomStack, remaining_count: int = 0) -> list[Node]:
        operands = [self.parse_factor(rest)]
        while len(rest) > remaining_count and rest[-1].kind in FACTORS:
            if rest[-1].kind is AtomKind.NUMBER and rest[-1].sup is None and _may_absorb_digits(operands[-1]):
                self.fail("a number follows a factor with no sign between them", rest[-1])
            is_mixed = operands[-1].op == "num" and _is_proper_fraction(rest[-1])
            if is_mixed and self.choose_option(2, "a product or a mixed number", rest[-1]):
                operands[-1] = make_node("add", operands[-1], self.parse_factor(rest))
            else:
                operands.append(self.parse_factor(rest))
        return operands

    def parse_factor(self, rest: AtomStack) -> Node:
        if not rest:
            self.fail("an operand is missing")
        self.increase_depth(rest[-1])
        term = factors.parse_factor(self, rest)
        self.depth -= 1
        return term


def _is_singleton(fence: MathAtom) -> bool:
    is_computed = has_kind(fence.content[1:], AtomKind.PLUS) or has_kind(fence.content, AtomKind.CONSTRUCT)
    return fence.text == "{}" and not is_computed


def _needs_brackets(atoms: list[MathAtom], index: int) -> bool:
    """Return whether the group at `index` needs visible brackets. An argument of a function or operator does not."""
    group, before = atoms[index], atoms[index - 1] if index else None
    if (before and before.kind in (AtomKind.FUNCTION, AtomKind.BIG_OPERATOR)) or len(group.content) < 2:
        return False
    if group.sup or not has_kind(group.content[1:], AtomKind.PLUS):
        return bool(group.sup)
    is_last = index + 1 == len(atoms) or atoms[index + 1].kind is AtomKind.PLUS
    return not is_last or (before is not None and before.text != "+")


def _may_absorb_digits(term: Node) -> bool:
    """Return whether a following digit may be meant as part of `term`, as in 2^10, x_12 and d1."""
    last = term.args[-1] if term.op in ("pow", "sqrt") else term
    return last.op in ("num", "decimal") or term.op == "var"


def _is_proper_fraction(atom: MathAtom) -> bool:
    digits = [part[0].text for part in atom.parts if len(part) == 1 and not part[0].is_scripted]
    is_numeric = atom.text == "div" and len(digits) == 2 and all(map(str.isdecimal, digits))
    return is_numeric and not atom.is_scripted and int(digits[0]) < int(digits[1])
