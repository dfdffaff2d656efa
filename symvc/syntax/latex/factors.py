"""Parse one factor: a number, a fraction, a bracket, or an elementary function with its argument."""

from dataclasses import replace

from symvc.kernel.trees import INTEGER
from symvc.syntax.latex import applications, arrays, calculus, logic, operators
from symvc.syntax.latex.atoms import CLAUSE_KINDS, FACTORS, MathAtom, find_atom_index, has_kind, split_atoms
from symvc.syntax.latex.lexicon import OPAQUE_FUNCTIONS, AtomKind
from symvc.syntax.latex.names import get_bound_names, split_name
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.latex.scripts import apply_superscript
from symvc.syntax.surface import (
    ONE,
    TRUE,
    TWO,
    ZERO,
    Node,
    is_statement,
    make_node,
    make_number,
    make_tex_list,
    make_variable,
    multiply_factors,
)

ROUNDINGS = {"⌊⌋": "floor", "⌈⌉": "ceiling"}
DIFFERENTIALS = ("nabla", "hessian", "subdifferential")
OPAQUE = frozenset([*OPAQUE_FUNCTIONS.split(), "arg", *DIFFERENTIALS])


def parse_factor(parser: FormulaParser, rest: AtomStack) -> Node:
    atom = rest.pop()
    if atom.primes and arrays.is_primed_transpose(parser, atom, rest):
        term = make_node("tex.transpose", parse_factor(parser, [replace(atom, primes="")]))
    elif operators.is_operator(atom, rest):
        term = operators.parse_operator(parser, atom, rest)
    elif calculus.is_derivative(atom):
        term = operators.parse_derivative(parser, atom, rest)
    elif calculus.is_evaluation(atom):
        term = calculus.parse_evaluation(parser, atom)
    elif atom.kind is AtomKind.NAME:
        term = applications.parse_name(parser, atom, rest)
    elif atom.kind is AtomKind.FUNCTION:
        term = _parse_function(parser, atom, rest)
    else:
        base = _apply_subscript(parser, _parse_primary(parser, atom, rest), atom)
        term = apply_superscript(parser, parser.record_node(base, atom.base_span), atom, rest)
    if rest and rest[-1].text in ("!", r"\%"):
        mark = rest.pop()
        if atom.sup and term.op == "pow" and not atom.is_bracket:
            parser.fail("ambiguous: whether the power or the factorial comes first; add brackets", mark)
        term = make_node("factorial", term) if mark.text == "!" else make_node("div", term, make_number(100))
        term = apply_superscript(parser, _apply_subscript(parser, term, mark), mark, rest)
    return term


def _parse_primary(parser: FormulaParser, atom: MathAtom, rest: AtomStack) -> Node:
    match atom.kind:
        case AtomKind.NUMBER:
            return make_node("decimal", data=atom.text) if "." in atom.text else make_number(int(atom.text))
        case AtomKind.CONSTANT:
            return make_node(atom.text)
        case AtomKind.CONSTRUCT:
            return _parse_construct(parser, atom)
        case AtomKind.GROUP:
            return parser.parse_operand(atom.content)
        case AtomKind.TEXT:
            return make_node("tex.words", data=atom.text)
        case AtomKind.TABLE if atom.text == "cases":
            return _parse_cases(parser, atom)
        case AtomKind.TABLE:
            matrix = _parse_matrix(parser, atom, is_parenthesized=atom.text == "pmatrix")
            if atom.text == "vmatrix":
                return make_node("tex.function", matrix, data="det")
            return make_node("tex.norm", matrix) if atom.text == "Vmatrix" else matrix
        case AtomKind.FENCE:
            term = parse_fence(parser, atom, is_set=False)
            return make_node("indicator" if atom.text == "[]" else "tex.event", term) if is_statement(term) else term
        case AtomKind.TIMES if atom.text == "·" and not rest:
            return make_node("tex.dots")  # a placeholder, as in f(x, \cdot)
    return parser.raise_unexpected(atom)


def _apply_subscript(parser: FormulaParser, term: Node, atom: MathAtom) -> Node:
    if atom.primes:
        parser.fail("a prime is read only on a name", atom)
    if atom.sub is None:
        return term
    if atom.text in ("‖‖", "⟨⟩") and term.op in ("tex.norm", "tex.inner"):
        return make_node(term.op, *term.args, arrays.parse_norm_subscript(parser, atom.sub))
    if atom.is_bracket and [mark.text for mark in atom.sub] == ["+"]:
        return make_node("max", term, ZERO)
    return parser.fail("cannot read the subscript here", atom.sub[0])


def _parse_construct(parser: FormulaParser, atom: MathAtom) -> Node:
    parts = [parser.parse_expression(part) for part in atom.parts]
    if atom.text == "sqrt" and len(parts) == 2:
        return make_node("pow", parts[0], make_node("div", ONE, parts[1]))
    return make_node(atom.text, *parts)


def parse_fence(parser: FormulaParser, fence: MathAtom, is_set: bool) -> Node:
    """Parse the content of `fence`. `is_set` distinguishes the sets {x} and [n] from grouping brackets."""
    content, pair = fence.content, fence.text
    if pair in ROUNDINGS:
        return make_node(ROUNDINGS[pair], parser.parse_expression(content))
    if pair == "⟦⟧" and has_kind(content, *CLAUSE_KINDS):
        return make_node("indicator", parser.parse_formula(content))
    if pair == "()" and len(content) == 1 and content[0].kind is AtomKind.TABLE and content[0].text != "cases":
        return _parse_matrix(parser, content[0], is_parenthesized=True)
    if pair in ("||", "‖‖"):
        return make_node("abs" if pair == "||" else "tex.norm", parser.parse_side(content))
    split_index = find_atom_index(content, lambda atom: logic.is_such_that(atom) or atom.kind is AtomKind.MID)
    if pair == "{}" and split_index < len(content) and not has_kind(content[:split_index], AtomKind.QUANTIFIER):
        element, condition = content[:split_index], content[split_index + 1 :]
        names = get_bound_names(element) if has_kind(element, AtomKind.RELATION) else []
        with parser.bind_variables([make_variable(name) for name in names]):
            return make_node("tex.setof", parser.parse_formula(element), parser.parse_formula(condition))
    if has_kind(content, *CLAUSE_KINDS) and pair in ("()", "[]", "{}"):
        return parser.parse_formula(content)
    segments = split_atoms(content, AtomKind.COMMA)[0] if content or pair != "{}" else []
    items = [parser.parse_operand(segment) for segment in segments]
    if pair == "⟨⟩":
        return make_node("tex.inner", *items) if len(items) == 2 else make_node("tex.tuple", *items, data=pair)
    if len(items) == 1 and (pair == "()" or (fence.is_bracket and not is_set)):
        return items[0]
    if len(items) != 2 and not fence.is_bracket:
        parser.fail(f"'{pair[0]}' is closed by '{pair[1]}'", fence)
    return make_node("tex.set", *items) if pair == "{}" else make_node("tex.tuple", *items, data=pair)


def _parse_matrix(parser: FormulaParser, table: MathAtom, is_parenthesized: bool) -> Node:
    """Parse a matrix. A parenthesized column of two may be a binomial, and is one if it ends in a summation index."""
    rows = filter(None, map(logic.trim_punctuation, split_atoms(table.content, AtomKind.GAP, "\\\\")[0]))
    cells = [[parser.parse_expression(cell) for cell in split_atoms(row, AtomKind.GAP)[0]] for row in rows]
    if is_parenthesized and list(map(len, cells)) == [1, 1]:
        (top,), (bottom,) = cells
        has_index = any(variable.sort == INTEGER for variable in bottom.free)
        if has_index or not parser.choose_option(2, "a binomial coefficient or a vector; write \\binom", table):
            return make_node("binomial", top, bottom)
    return make_node("tex.matrix", *(make_tex_list(*row) for row in cells))


def _parse_cases(parser: FormulaParser, table: MathAtom) -> Node:
    branches = []
    for row in filter(None, map(logic.trim_punctuation, split_atoms(table.content, AtomKind.GAP, "\\\\")[0])):
        split_index = find_atom_index(row, lambda atom: atom.kind in (AtomKind.GAP, AtomKind.TEXT))
        condition = logic.trim_punctuation(row[split_index:])
        words = condition[0].text.strip(",. ") if condition else ""
        if words in ("otherwise", "else", "o.w", "o/w") and len(condition) == 1:
            guard = TRUE
        else:
            guard = parser.parse_formula(logic.trim_punctuation(condition[words in ("if", "for", "when") :]))
        branches += [parser.parse_side(logic.trim_punctuation(row[:split_index])), guard]
    return make_node("tex.cases", *branches)


def _parse_function(parser: FormulaParser, function: MathAtom, rest: AtomStack) -> Node:
    if function.text == "arg" and rest and rest[-1].text in ("max", "min"):
        extremum = rest.pop()
        return operators.parse_operator(parser, operators.to_big_operator(extremum, "arg" + extremum.text), rest)
    if function.text in ("sin", "cos", "tan") and [atom.text for atom in function.sup or ()] == ["-", "1"]:
        function = replace(function, text=f"arc{function.text}", sup=None)
    if function.text == "nabla" and [atom.text for atom in function.sup or ()] == ["2"]:
        function = replace(function, text="hessian", sup=None)
    is_iterated = function.sup is not None and function.sup[0].text in ("-", "()")
    allows_base = function.text in ("log", *DIFFERENTIALS) and [atom.text for atom in function.sub or ()] != ["1"]
    if function.primes or is_iterated or (function.sub is not None and not allows_base):
        parser.fail(f"cannot read this script on {function.text}", function)
    if function.text == "card":
        if not rest:
            parser.fail("# lacks its set", function)
        return make_node("abs", parser.parse_operand([rest.pop()], is_set=True))
    if function.text in DIFFERENTIALS and _starts_call(rest):  # a script after the call applies to the derivative
        name, bracket = rest.pop(), rest.pop()
        term = _apply_function(parser, function, [applications.parse_call(parser, name, bracket)])
        term = apply_superscript(parser, term, function, rest)
        return make_node("tex.transpose", term) if bracket.primes else apply_superscript(parser, term, bracket, rest)
    if not _has_delimited_argument(rest):
        term = _apply_function(parser, function, [_parse_bare_argument(parser, function, rest)])
        return apply_superscript(parser, term, function, [])
    bracket = rest[-1]
    if bracket.sup or bracket.sub or (len(rest) > 1 and rest[-2].text == "!"):
        ambiguity = f"whether the power or factorial applies inside {function.text} or outside; add brackets"
        if bracket.sub or (function.text not in ("exp", "cosh") and parser.choose_option(2, ambiguity, bracket)):
            term = _apply_function(parser, function, [parser.parse_factor(rest)])
            return apply_superscript(parser, term, function, [])
    arguments = [parser.parse_expression(segment) for segment in split_atoms(rest.pop().content, AtomKind.COMMA)[0]]
    if bracket.primes:
        parser.fail("a prime is read only on a name", bracket)
    term = apply_superscript(parser, _apply_function(parser, function, arguments), function, [])
    return apply_superscript(parser, term, bracket, rest)


def _starts_call(rest: AtomStack) -> bool:
    if len(rest) < 2 or rest[-1].kind is not AtomKind.NAME or rest[-2].text != "()":
        return False
    is_plain = not split_name(rest[-1]).has_power and rest[-2].primes in ("", "'")
    return is_plain and not operators.is_operator(rest[-1], rest[:-1])


def _has_delimited_argument(rest: AtomStack) -> bool:
    r"""Return whether the argument is delimited. Braces are invisible, so those of `\ln{2}m` do not delimit it."""
    if not rest or rest[-1].kind is not AtomKind.GROUP:
        return bool(rest) and rest[-1].is_bracket
    has_next_factor = len(rest) > 1 and (rest[-2].kind in FACTORS or rest[-2].text == "/")
    return not has_next_factor or rest[-1].is_scripted or has_kind(rest[-1].content, AtomKind.PLUS)


def _parse_bare_argument(parser: FormulaParser, function: MathAtom, rest: AtomStack) -> Node:
    r"""Parse an argument without brackets.

    It extends over plain names, as in `\ln 2m`, and ends at a sign or the next function. Any other case is ambiguous.
    """
    first = rest[-1] if rest else function
    if function.text == "exp" and first.text == "-":
        negated = parser.parse_signed(rest)
        return parser.fail("ambiguous: where the argument of exp ends; add brackets", rest[-1]) if rest else negated
    factors = [parser.parse_factor(rest)]
    ambiguity = f"where the argument of {function.text} ends; add brackets"
    while rest and (following := rest[-1]).kind not in (AtomKind.FUNCTION, AtomKind.BIG_OPERATOR):
        # As in ln x / ln 2.
        is_ratio = len(rest) > 1 and rest[-2].kind is AtomKind.FUNCTION and rest[-2].text == function.text
        if following.text == "/" and not is_ratio and parser.choose_option(2, ambiguity, following):
            parser.require_no_scripts(rest.pop())
            factors = [make_node("div", multiply_factors(factors), parser.parse_factor(rest))]
            continue
        if (
            following.kind not in FACTORS
            or operators.is_operator(following, rest[-2:-1])
            or calculus.is_derivative(following)
        ):
            break
        is_plain = following.kind is AtomKind.NAME and not following.space and function.text != "sqrt"
        continues_name = first.kind is AtomKind.NAME and not following.sup and not following.style
        is_certain = is_plain and (first.kind is AtomKind.NUMBER or continues_name) and factors[-1].op != "apply"
        if not is_certain and not parser.choose_option(2, ambiguity, following):
            break
        factors.append(parser.parse_factor(rest))
    return multiply_factors(factors)


def _apply_function(parser: FormulaParser, function: MathAtom, arguments: list[Node]) -> Node:
    if function.text in OPAQUE:
        subscripts = [logic.parse_ranges(parser, function.sub)] if function.sub else []
        return make_node("tex.function", *arguments, *subscripts, data=function.text)
    if len(arguments) != 1:
        parser.fail(f"{function.text} takes one argument", function)
    if function.text == "lg":
        is_decimal = parser.choose_option(2, "lg may have base 2 or 10; write \\log_2", function, cache_key="\\lg")
        return make_node("logbase", *arguments, make_number(10) if is_decimal else TWO)
    if function.sub:
        return make_node("logbase", *arguments, parser.parse_expression(function.sub))
    return make_node(function.text, *arguments)
