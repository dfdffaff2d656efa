"""Parse prefix operators with a scope: sums, suprema, expectations, probabilities and indicators."""

from dataclasses import replace

from symvc.kernel.trees import INTEGER
from symvc.syntax.latex import calculus, logic
from symvc.syntax.latex.atoms import CLAUSE_KINDS, FACTORS, MathAtom, find_atom_index, has_kind, split_atoms
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.names import get_bound_names, has_free_name, is_lone_symbol, split_name
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.latex.ranges import match_integer_ranges
from symvc.syntax.latex.scripts import apply_superscript
from symvc.syntax.surface import (
    INFINITY,
    ONE,
    Node,
    is_statement,
    make_node,
    make_tex_list,
    make_variable,
    multiply_factors,
)

MOMENTS = {
    **dict.fromkeys(("E", "E_bb", "E_bf"), "tex.E"),
    **dict.fromkeys(("P", "P_bb", "P_bf", "P_cal", "Pr", "Prob"), "tex.P"),
    **dict.fromkeys(("Var", "var", "V_bb"), "tex.Var"),
}
INDICATORS = frozenset({"1", "1_bb", "1_bf", "I", "I_bb", "I_bf", "chi"})
SET_SIGNS = {"tex.cup": "union", "tex.cap": "intersection"}


def is_operator(atom: MathAtom, rest: AtomStack) -> bool:
    """Return whether `atom` is an operator. Only the top of `rest`, the next atom, is inspected."""
    if atom.kind is AtomKind.BIG_OPERATOR or (atom.text in SET_SIGNS and atom.sub):
        return True
    if atom.text not in MOMENTS and atom.text not in INDICATORS:
        return False
    following = rest[-1] if rest and rest[-1].kind in FACTORS else None
    bracket = following if following and following.is_bracket else None
    contains_event = bracket is not None and has_kind(bracket.content, *CLAUSE_KINDS, AtomKind.TEXT)
    if atom.text in INDICATORS:
        is_plain = atom.text in ("1", "I", "chi", "I_bf", "1_bf")
        if atom.sub and (atom.text[0] == "1" or has_kind(atom.sub, AtomKind.FENCE)):
            return True
        return contains_event or (not is_plain and (bool(atom.sub) or bracket is not None))
    if atom.primes or atom.kind is not AtomKind.NAME or (atom.sub and split_name(atom).stem != atom.text):
        return False
    if MOMENTS[atom.text] == "tex.P":
        if bracket is None or atom.text not in ("P", "P_cal") or atom.style:
            return bracket is not None
        content = bracket.content
        if contains_event or has_kind(content, AtomKind.SET_OPERATOR, AtomKind.MID):
            return True
        if has_kind(content[:1], AtomKind.BIG_OPERATOR) or [inner.text for inner in content] == ["{}"]:
            return True
        return atom.text == "P" and (is_lone_symbol(bracket) or _is_complement(bracket))
    if atom.text == "E" and not atom.style:
        return following is not None and (following.text == "[]" or not following.is_bracket)
    return following is not None


def _is_complement(bracket: MathAtom) -> bool:
    return len(bracket.content) == 1 and [mark.text for mark in bracket.content[0].sup or ()] in (["c"], ["C"])


def to_big_operator(atom: MathAtom, name: str) -> MathAtom:
    return replace(atom, kind=AtomKind.BIG_OPERATOR, text=name)


def parse_operator(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    if operator.text in INDICATORS:
        return _parse_indicator(parser, operator, rest)
    if operator.text in MOMENTS:
        return _parse_moment(parser, operator, rest)
    if operator.primes:
        parser.fail("a prime is read only on a name", operator)
    operator = to_big_operator(operator, SET_SIGNS.get(operator.text, operator.text))
    if operator.text == "integral":
        return _parse_integral(parser, operator, rest)
    if (
        operator.text == "lim"
        and not operator.sup
        and (approach := calculus.parse_approach(parser, operator.sub or [])) is not None
    ):
        variables = [variable for variable in approach.args[:1] if variable.op == "var"]
        with parser.bind_variables(variables):
            body = _parse_body(parser, operator, {variable.name for variable in variables}, rest, is_shadowing=False)
        return make_node("tex.lim", body, make_tex_list(approach), make_tex_list())
    if operator.text in ("max", "min") and not operator.is_scripted and rest and rest[-1].is_bracket:
        items = split_atoms(rest[-1].content, AtomKind.COMMA)[0]
        if len(items) > 1 and not has_kind(rest[-1].content, *CLAUSE_KINDS, AtomKind.MID) and not rest[-1].sub:
            bracket = rest.pop()
            extremum = make_node(operator.text, *map(parser.parse_expression, items))
            return apply_superscript(parser, extremum, bracket, rest)
    return _parse_big_operator(parser, operator, rest)


def parse_derivative(parser: FormulaParser, fraction: MathAtom, rest: AtomStack) -> Node:
    variables = calculus.parse_differentials(parser, fraction)
    remaining_count = len(rest)
    if operand := fraction.parts[0][1:]:
        body = parser.parse_expression(operand)
        if len(operand) == 1 and rest and rest[-1].text == "()":
            return calculus.parse_derivative_at_point(parser, fraction, variables, body, rest)
    elif rest:
        names = {variable.name for variable in variables[0].free}
        body = _parse_body(parser, to_big_operator(fraction, "derivative"), names, rest, is_shadowing=False)
    else:
        parser.fail("cannot read a derivative", fraction)
    return calculus.apply_differentials(
        parser, fraction, variables, body, is_delimited=remaining_count - len(rest) <= 1
    )


def _parse_big_operator(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    names = get_bound_names(operator.sub)
    is_shadowing = any(name in parser.bound for name in names)
    superscript = make_tex_list(parser.parse_side(operator.sup)) if operator.sup else make_tex_list()
    with parser.bind_variables([make_variable(name) for name in names]):
        subscript = logic.parse_ranges(parser, operator.sub)
    ranges = match_integer_ranges(subscript, superscript) if operator.text in ("sum", "product") else []
    if operator.text == "product" and any(hi is INFINITY for _, _, hi in ranges):
        ranges = []
    indices = [make_variable(index.name, INTEGER) for index, _, _ in ranges]
    with parser.bind_variables(indices or [make_variable(name) for name in names]):
        body = _parse_body(parser, operator, set(names), rest, is_shadowing)
    for index, lo, hi in reversed(ranges):
        body = make_node(operator.text, make_variable(index.name, INTEGER), body, lo, hi)
    return body if ranges else make_node(f"tex.{operator.text}", body, subscript, superscript)


def _parse_body(
    parser: FormulaParser, operator: MathAtom, names: set[str], rest: AtomStack, is_shadowing: bool
) -> Node:
    """Parse one product, and any further summands in which one of the bound `names` occurs."""
    first = rest[-1] if rest else operator
    if operator.text in ("union", "intersection") and first.kind is AtomKind.FENCE:
        return parser.parse_operand([rest.pop()])
    remaining_count = _find_product_end(parser, operator, names, rest)
    is_bracketed = first.is_bracket and not first.is_scripted and len(rest) == remaining_count + 1
    terms = [parser.parse_signed(rest) if first.kind is AtomKind.PLUS else parser.parse_product(rest, remaining_count)]
    ambiguity = f"how far the {operator.text} reaches; add brackets"
    while rest and (sign := rest[-1]).kind is AtomKind.PLUS:
        following = _peek_summand(rest, len(rest) - 1)
        if _is_used_in_later_summand(rest, names):
            is_certain = operator.text == "sum" and not is_shadowing and not is_bracketed
            if not is_certain and parser.choose_option(2, ambiguity, sign):
                break
        elif (
            operator.text not in ("sum", "product")
            or is_bracketed
            or _has_operator(following)
            or not parser.choose_option(2, ambiguity, sign)
        ):
            break
        terms.append(parser.parse_signed(rest))
    return terms[0] if len(terms) == 1 else make_node("add", *terms)


def _has_operator(atoms: list[MathAtom]) -> bool:
    """Return whether `atoms` contain a big operator. max(a, b) is a function and does not count."""
    return any(
        atom.kind is AtomKind.BIG_OPERATOR and (atom.is_scripted or atom.text not in ("max", "min")) for atom in atoms
    )


def _peek_summand(rest: AtomStack, sign_index: int) -> list[MathAtom]:
    """Return the atoms that follow `rest[sign_index]`, up to the next plus or minus."""
    start = sign_index
    while start and (rest[start - 1].kind in FACTORS or rest[start - 1].kind in (AtomKind.TIMES, AtomKind.POSTFIX)):
        start -= 1
    return rest[start:sign_index][::-1]


def _is_used_in_later_summand(rest: AtomStack, names: set[str]) -> bool:
    position = len(rest) - 1
    while position >= 0 and rest[position].kind is AtomKind.PLUS:
        term = _peek_summand(rest, position)
        if has_free_name(term, names):
            return True
        if has_kind(term, AtomKind.BIG_OPERATOR):
            break
        position -= len(term) + 1
    return False


def _find_product_end(parser: FormulaParser, operator: MathAtom, names: set[str], rest: AtomStack) -> int:
    """Return the number of atoms after the body.

    A second operator, or a factor after a dot, is outside the body unless it contains one of `names`.
    """
    term, ambiguity = _peek_summand(rest, len(rest)), "how far the product reaches; add brackets"
    if not has_free_name(term, names):
        dot = find_atom_index(term, lambda atom: atom.text == "·")
        if operator.text == "product" and 0 < dot < len(term) and parser.choose_option(2, ambiguity, term[dot]):
            return len(rest) - dot
        return len(rest) - len(term)
    for position, atom in enumerate(term):
        begins_factor = position and not (atom.is_bracket and term[position - 1].kind is AtomKind.NAME)
        if not begins_factor or term[position - 1].kind in (AtomKind.FUNCTION, AtomKind.BIG_OPERATOR, AtomKind.TIMES):
            continue
        is_boundary = _has_operator([atom]) or (
            atom.kind is AtomKind.TIMES and (operator.text != "sum" or _has_operator(term[position + 1 :]))
        )
        may_end = (is_boundary or operator.text == "product") and atom.kind is not AtomKind.POSTFIX
        if may_end and not has_free_name(term[position:], names):
            # Only in a product does it matter whether a constant factor is inside.
            is_ambiguous = operator.text == "product" and not _has_operator(term[position : position + 2])
            if is_ambiguous and not parser.choose_option(2, ambiguity, atom):
                break
            if is_ambiguous or (not _has_operator(term[:position]) and atom.text != "/"):
                return len(rest) - position
    return len(rest) - len(term)


def _parse_integral(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    calculus.move_differential(rest)
    nesting_depth, position = 0, len(rest) - 1
    while position > 0:
        is_differential = rest[position].text == "d" and rest[position - 1].kind is AtomKind.NAME
        if is_differential and not nesting_depth:
            break
        nesting_depth += (rest[position].text == "integral") - is_differential
        position -= 1
    if position <= 0 or rest[position].is_scripted or (position > 1 and rest[position - 2].is_bracket):
        parser.fail("the integral has no differential such as dx", operator)
    atoms, variable = rest[:position:-1], make_variable(split_name(rest[position - 1]).full_name)
    del rest[position - 1 :]
    subscript = variable
    if operator.sub:
        name, start = calculus.split_bound(operator.sub)
        limit = parser.parse_side(start if name == variable.name else operator.sub)
        subscript = make_node("eq" if operator.sup else "tex.in", variable, limit)
    with parser.bind_variables([variable]):
        body = parser.parse_expression(atoms) if atoms else ONE
    superscripts = [parser.parse_side(operator.sup)] if operator.sup else []
    return make_node("tex.integral", body, make_tex_list(subscript), make_tex_list(*superscripts))


def _parse_moment(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    op, first = MOMENTS[operator.text], rest[-1]
    may_be_variable = operator.text == "E" and not operator.style and not first.is_bracket
    ambiguity = "E may be an expectation or a variable; write \\mathbb{E}"
    if may_be_variable and parser.choose_option(2, ambiguity, operator, cache_key="E"):
        return apply_superscript(parser, make_variable(split_name(operator).full_name), operator, rest)
    if operator.sup or first.primes or (first.is_bracket and first.sub):
        parser.fail("cannot read the script here", operator)
    with parser.bind_variables([make_variable(name) for name in get_bound_names(operator.sub)]):
        subscript = logic.parse_ranges(parser, operator.sub)
        if not first.is_bracket or (op == "tex.E" and _extends_past_bracket(parser, rest)):
            return make_node(op, _parse_bare_operand(parser, operator, rest), subscript, make_tex_list())
        content = rest.pop().content
        bar = find_atom_index(content, lambda atom: atom.kind is AtomKind.MID)
        is_set = op == "tex.P" and any(map(logic.is_such_that, content)) and not any(map(logic.get_quantifier, content))
        if is_set:
            body, bar = parser.parse_operand([replace(first, text="{}", sup=None)]), len(content)
        elif op == "tex.P":
            body = logic.resolve_complements(parser.parse_formula(content[:bar]))
        else:
            body = parser.parse_side(content[:bar])
        if bar == len(content) - 1:
            parser.fail("nothing follows the bar", content[bar])
        term = make_node(op, body, subscript, logic.parse_conditions(parser, content[bar + 1 :]))
    return apply_superscript(parser, term, first, rest)


def _extends_past_bracket(parser: FormulaParser, rest: AtomStack) -> bool:
    """Return whether the bracket after E is only the start of its operand, as in E(X - m)^2."""
    bracket = rest[-1]
    if has_kind(bracket.content, AtomKind.MID) or [atom.kind for atom in bracket.content] == [AtomKind.NAME]:
        return False
    is_sum = has_kind(bracket.content, AtomKind.PLUS, AtomKind.BIG_OPERATOR)
    has_next_factor = len(rest) > 1 and rest[-2].kind in FACTORS and not is_operator(rest[-2], rest[-3:-2])
    is_power = bracket.sup and (is_sum or bracket.text == "()")
    is_product = has_next_factor and is_sum and bracket.text == "()"
    if not (is_power or is_product):
        return False
    return parser.choose_option(2, "how far the expectation reaches; add brackets", bracket) == (bracket.text != "()")


def _parse_bare_operand(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    factors = [parser.parse_factor(rest)]
    while rest and (rest[-1].kind in FACTORS or rest[-1].text == "·"):
        following = rest[-3:-1] if rest[-1].text == "·" else rest[-2:]
        if not following or (following[-1].text in MOMENTS and not operator.sub):
            break
        if rest[-1].text == "·":
            if parser.choose_option(2, "how far the expectation reaches; add brackets", rest[-1]):
                break
            rest.pop()
        factors.append(parser.parse_factor(rest))
    return multiply_factors(factors)


def _parse_indicator(parser: FormulaParser, operator: MathAtom, rest: AtomStack) -> Node:
    if operator.primes:
        parser.fail("a prime is read only on a name", operator)
    last = operator if operator.sub else rest.pop()
    if last is not operator and (last.sub or last.primes or operator.sup):
        parser.fail("cannot read the script here", last)
    event = parser.parse_formula(operator.sub or last.content)
    if not is_statement(event) and last is operator and rest and rest[-1].text == "()" and is_lone_symbol(rest[-1]):
        last = rest.pop()
        event = make_node("tex.in", parser.parse_expression(last.content), event)
    indicator = make_node("indicator", event if is_statement(event) else make_node("tex.event", event))
    return apply_superscript(parser, indicator, last, rest)
