"""Parse text in SymPy's syntax into a written term. The text is never executed."""

import re
from collections.abc import Callable, Container, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, NoReturn
lazy from difflib import get_close_matches

from symvc.errors import ParseError, SymvcError
from symvc.kernel.analysis.language import make_tends
from symvc.kernel.analysis.orders import ORDER_KINDS
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import Definition
from symvc.kernel.terms import (
    FORMULAS,
    FUNCTION,
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    PI,
    REAL,
    TRUE,
    Term,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.syntax import calculus, orders
from symvc.syntax.functions import FUNCTIONS, FunctionSignature, make_piecewise
from symvc.syntax.information import MEASURES, Outcomes, make_measure
lazy from symvc.syntax.linear_algebra.overloading import make_operation, to_number

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_SIZE = 100_000  # nodes in a term
MAX_DECIMAL_EXPONENT = 100_000

# Python counts fractions and raised or lowered letters as parts of a name, but xⁿ and ½ are not variables.
NON_NAME_CHARACTERS = "²³¹⁰-⁹ⁿʰ-ʸˡ-ˣᴬ-ᵪᶜ-ᶿₐ-ₜⱼ¼-¾⅐-⅟"
NAME = rf"[^\W\d{NON_NAME_CHARACTERS}][^\W{NON_NAME_CHARACTERS}]*'*"
TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>{NAME})"
    r"|(?P<sign><==?>|==?>|\*\*|[<>=!]=|>>|[-+*/@^()\[\],<>=!&|~≤≥⩽⩾≠−–·⋅×⇒⟹⇔⟺])"
    r"""|(?P<string>"[^"]*"|'[^']*')"""
    r"|(?P<stray>\S))"
)
OPERATOR_ALIASES = {
    "^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "⩽": "<=", "⩾": ">=",
    "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "@": "*",
    "and": "&", "or": "|", "not": "~", ">>": "==>", "=>": "==>", "⇒": "==>", "⟹": "==>",
    "<=>": "<==>", "⇔": "<==>", "⟺": "<==>",
}  # fmt: skip
RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "=": "eq", "!=": "ne"}
CONNECTIVES = {"<==>": ("iff", 1), "==>": ("implies", 2), "|": ("or", 3), "&": ("and", 4)}
NOT, RELATION, SUM, PRODUCT, SIGN, POWER = range(5, 11)
PRECEDENCE = {
    **{sign: level for sign, (_, level) in CONNECTIVES.items()},
    **dict.fromkeys(RELATIONS, RELATION),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/", PRODUCT),
    "**": POWER,
}
CONSTANTS = {"E": make_term("e"), "pi": PI, "π": PI}
# The hint for each unexpected character.
ERROR_HINTS = {
    ",": "join relations with 'and', and write numbers as in 1000.5",
    "|": "an absolute value is Abs(x)",
    "√": "a root is sqrt(x)",
    "\\": "this looks like LaTeX, but a claim is in SymPy's syntax, as in sqrt(x)/2",
    "$": "this looks like LaTeX, but a claim is in SymPy's syntax, as in sqrt(x)/2",
    **dict.fromkeys("{[", "brackets are round"),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿˣⁱᵏᵐᵈᵗ", "a power is x**2 or x^2"),
    **dict.fromkeys("ᵢⱼₖₘₙₜ", "a term of a sequence is a[i] or a_i"),
    **dict.fromkeys("½⅓¼¾", "a fraction is 1/2"),
    **dict.fromkeys("'\"‘’“”", "leave out the quotation marks; in cmd.exe, put a claim in double quotes"),
}
BINDERS = {"Sum": "sum", "Product": "product", "ForAll": "every"}
# Only the parser in `declarations` supports these.
PROBABILITY_OPERATORS = ("Expect", "Prob", "Var", "Sup", "Inf", "Every", "Some", "SumOver", "fixed", "with_probability")


class TextToken(NamedTuple):
    kind: str
    text: str
    column: int


def parse_formula(text: str, definitions: Mapping[str, Definition] | None = None) -> Term:
    """Parse a relation, a chain, or a combination of them. Every free variable is real."""
    return TextParser(text, definitions or {}).parse_input(is_formula=True)


def split_statements(text: str) -> list[str]:
    """Split `text` at each semicolon outside a quoted string. A trailing semicolon is ignored."""
    statements, start = [], 0
    for match in TOKEN.finditer(text.rstrip()):
        if match["stray"] == ";":
            statements.append(text[start : match.start("stray")].strip())
            start = match.end()
    if not statements:
        return [text]
    return [*statements, last] if (last := text[start:].strip()) else statements


def parse_expression(text: str, definitions: Mapping[str, Definition] | None = None) -> Term:
    return TextParser(text, definitions or {}).parse_input(is_formula=False)


@lru_cache(maxsize=256)  # the steps of a derivation repeat their hypotheses
def _tokenize_text(text: str) -> tuple[TextToken, ...]:
    text, tokens = text.rstrip(), []
    for match in TOKEN.finditer(text):
        kind = str(match.lastgroup)
        word = match[kind]
        alias = OPERATOR_ALIASES.get(word)
        tokens.append(TextToken(kind if alias is None else "sign", alias or word, match.start(kind) + 1))
    return (*tokens, TextToken("end", "", len(text) + 1))


class TextParser:
    def __init__(self, text: str, definitions: Mapping[str, Definition], integer_names: Container[str] = ()) -> None:
        if len(text) > MAX_LENGTH:
            raise ParseError(f"the text is longer than {MAX_LENGTH:,} characters", text[:MAX_LENGTH], MAX_LENGTH)
        self.text, self.definitions, self.depth = text, definitions, 0
        self.integer_names = integer_names
        self.tokens = list(reversed(_tokenize_text(text)))

    def fail(self, cause: str, token: TextToken) -> NoReturn:
        raise ParseError(cause, self.text, token.column)

    def apply_operator(self, token: TextToken, op: str, *args: Term) -> Term:
        """Return `op` applied to numbers or matrices. A shape mismatch is reported at `token`."""
        try:
            return make_operation(op, *args) if has_linear_algebra(*args) else make_term(op, *args)
        except SymvcError as error:
            self.fail(str(error), token)

    def accept(self, sign: str) -> bool:
        is_match = self.tokens[-1].text == sign
        if is_match:
            self.tokens.pop()
        return is_match

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.raise_unexpected(f"'{sign}'")

    def raise_unexpected(self, expected: str) -> NoReturn:
        token = self.tokens[-1]
        if token.kind == "end":
            self.fail(f"expected {expected}, but the text ends", token)
        is_operand = token.kind in ("name", "number") or token.text == "("
        text = token.text[0] if token.kind == "string" else token.text
        hint = "a product needs '*'" if is_operand and expected in ("an operator", "')'") else ERROR_HINTS.get(text)
        actual = f"'{text}'" if text.isprintable() else ascii(text)
        cause = f"expected {expected}, found {actual}"
        self.fail(f"{cause}; {hint}" if hint else cause, token)

    def parse_input(self, is_formula: bool) -> Term:
        start = self.tokens[-1]
        term = self.parse_operation(0)
        if self.tokens[-1].kind != "end":
            self.raise_unexpected("an operator")
        return self.require_kind(term, is_formula, start)

    def require_kind(self, term: Term, is_formula: bool, token: TextToken) -> Term:
        if is_formula and term.op not in FORMULAS:
            if self.tokens[-1].kind in ("name", "number", "string", "stray") or self.tokens[-1].text == "(":
                self.raise_unexpected("an operator")
            self.fail("expected a relation such as 'a <= b', found an expression", token)
        if not is_formula and term.op in FORMULAS:
            self.fail("expected an expression, found a relation", token)
        return term

    def parse_operand(self, level: int, is_formula: bool = False) -> Term:
        start = self.tokens[-1]
        return self.require_kind(self.parse_operation(level), is_formula, start)

    def increase_depth(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep", self.tokens[-1])

    def parse_operation(self, min_precedence: int, atom: Term | None = None) -> Term:
        """Parse the longest term whose operators all have at least `min_precedence`.

        `atom` is its first operand, if that is already parsed.
        """
        start, depth = self.tokens[-1], self.depth
        self.increase_depth()
        left = self.parse_unary() if atom is None else self.parse_factorial(atom, start)
        while (level := PRECEDENCE.get(self.tokens[-1].text, -1)) >= min_precedence:
            if self.tokens[-1].text == "==>" and left.op not in FORMULAS:
                self.fail("this arrow is an implication between relations; 'at least' is '>='", self.tokens[-1])
            self.require_kind(left, level < NOT, start)
            left = self.parse_infix(left, level)
        self.depth = depth
        return left

    def parse_infix(self, left: Term, level: int) -> Term:
        token = self.tokens[-1]
        sign, parts = token.text, [left]
        if level == RELATION:
            return self.parse_chain(left)
        if level == SUM:
            while (sign := self.tokens[-1].text) in ("+", "-") and self.accept(sign):
                right = self.parse_operand(PRODUCT)
                parts.append(right if sign == "+" else self.apply_operator(token, "neg", right))
            return self.apply_operator(token, "add", *parts)
        if sign in ("*", "&", "|"):
            while self.accept(sign):
                parts.append(self.parse_operand(level + 1, is_formula=sign != "*"))
            return self.apply_operator(token, "mul" if sign == "*" else CONNECTIVES[sign][0], *parts)
        self.accept(sign)
        if sign == "/":
            self.increase_depth()  # a/b/c/... nests without brackets
            return self.apply_operator(token, "div", left, self.parse_operand(SIGN))
        if sign == "**":
            return self.apply_operator(token, "pow", left, self.parse_operand(SIGN))
        right = self.parse_operand(level + 1, is_formula=True)
        if PRECEDENCE.get(self.tokens[-1].text) == level:
            self.fail(f"a chain of '{sign}' is ambiguous; add brackets", self.tokens[-1])
        return make_term(CONNECTIVES[sign][0], left, right)

    def parse_chain(self, left: Term) -> Term:
        links = []
        while self.tokens[-1].text in RELATIONS:
            token = self.tokens.pop()
            op = RELATIONS[token.text]
            if left.op in ("lim", "integral") and (infinity := self.accept_infinity()) is not None:
                links.append(self.build_term(token, calculus.make_infinite_relation, op, left, infinity))
                break
            right = self.parse_operand(SUM)
            links.append(self.apply_operator(token, RELATIONS[token.text], left, right))
            left = right
        return links[0] if len(links) == 1 else make_term("and", *links)

    def parse_unary(self) -> Term:
        start = self.tokens[-1]
        if start.text not in ("-", "+", "~"):
            return self.parse_factorial(self.parse_atom(), start)
        self.tokens.pop()
        if start.text == "~":
            return make_term("not", self.parse_operand(NOT, is_formula=True))
        operand = self.parse_operand(SIGN)
        return self.apply_operator(start, "neg", operand) if start.text == "-" else operand

    def parse_factorial(self, term: Term, start: TextToken) -> Term:
        if not self.accept("!"):
            return term
        return self.apply_operator(start, "factorial", self.require_kind(term, False, start))

    def parse_atom(self) -> Term:
        token = self.tokens[-1]
        if self.accept("("):
            term = self.parse_operation(0)
            self.expect(")")
            return term
        if token.kind not in ("number", "name"):
            self.raise_unexpected("a number, a name or '('")
        self.tokens.pop()
        return self.parse_number(token) if token.kind == "number" else self.parse_name(token)

    def parse_name(self, token: TextToken) -> Term:
        """Parse a variable, a constant, a call or a term of a sequence, whose name is the consumed `token`."""
        if token.text == "Piecewise" and self.accept("("):
            return self.parse_piecewise(token)
        if token.text in CALCULUS_PARSERS and token.text not in self.definitions and self.accept("("):
            term = CALCULUS_PARSERS[token.text](self, token)
            self.expect(")")
            return term
        if self.accept("("):
            return self.parse_binder(BINDERS[token.text]) if token.text in BINDERS else self.parse_call(token)
        if self.accept("["):
            indices = self.parse_arguments("]", are_formulas=False)
            return self.apply_operator(token, "apply", make_variable(token.text, FUNCTION), *indices)
        if token.text in ("True", "False"):
            self.fail(f"a bare {token.text} is not a claim; write the relation", token)
        if token.text == "oo":
            self.fail("'oo' can only be the upper limit of a Sum, a limit of an Integral, or part of a Limit", token)
        if token.text in CONSTANTS:
            return CONSTANTS[token.text]
        return make_variable(token.text, INTEGER if token.text in self.integer_names else REAL)

    def parse_number(self, token: TextToken) -> Term:
        digits = token.text.replace("_", "")
        exponent = digits.lower().partition("e")[2]
        if exponent and abs(Decimal(exponent)) > MAX_DECIMAL_EXPONENT:
            self.fail(f"a decimal's exponent is at most {MAX_DECIMAL_EXPONENT:,}; write a power of 10", token)
        return make_number(int(Decimal(digits))) if digits.isdigit() else make_term("decimal", data=digits)

    def parse_arguments(self, closing: str, are_formulas: bool) -> list[Term]:
        arguments = [self.parse_operand(0, are_formulas)]
        while self.accept(","):
            arguments.append(self.parse_operand(0, are_formulas))
        self.expect(closing)
        return arguments

    def parse_call(self, name: TextToken) -> Term:
        if definition := self.definitions.get(name.text):
            function = FunctionSignature(definition, len(definition.parameters), len(definition.parameters))
        elif name.text in FUNCTIONS:
            function = FUNCTIONS[name.text]
        elif name.text in PROBABILITY_OPERATORS:
            self.fail(f"only the text of 'prove' or of a derivation can use {name.text}", name)
        else:
            self.fail(f"unknown function '{name.text}'; {self.suggest_function(name.text)}", name)
        args = self.parse_arguments(")", function.takes_formulas)
        if not function.min_args <= len(args) <= function.max_args:
            self.fail(f"{name.text} cannot take {len(args)} argument{'s' * (len(args) > 1)}", name)
        if not has_linear_algebra(*args):
            return self.build_term(name, function.build, *args)
        if function.op:
            return self.build_term(name, make_operation, function.op, *args)
        return self.build_term(name, lambda: function.build(*map(to_number, args)))

    def build_term[**Arguments](
        self, token: TextToken, build: Callable[Arguments, Term], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Term:
        """Return the result of `build`. An error that it raises is reported at `token`."""
        try:
            return build(*args, **kwargs)
        except (ValueError, SymvcError) as error:
            self.fail(str(error), token)

    def list_function_names(self) -> list[str]:
        return [*FUNCTIONS, *BINDERS, *CALCULUS_PARSERS, *self.definitions]

    def suggest_function(self, function: str) -> str:
        known = {name.lower(): name for name in self.list_function_names() if len(name) > 1}
        known |= {"choose": "binomial", "comb": "binomial", "prod": "Product", "diff": "Derivative"}
        matches = get_close_matches(function.lower(), known, n=1, cutoff=0.7) if len(function) > 1 else []
        return (
            f"did you mean '{known[matches[0]]}'?" if matches else "a product needs '*', and a sequence is written a[i]"
        )

    def parse_piecewise(self, name: TextToken) -> Term:
        branches: list[tuple[Term, Term]] = []
        while not branches or self.accept(","):
            self.expect("(")
            value = self.parse_operand(0)
            self.expect(",")
            branches.append((value, TRUE if self.accept("True") else self.parse_operand(0, is_formula=True)))
            self.expect(")")
        self.expect(")")
        return self.build_term(name, lambda: make_piecewise([(to_number(value), case) for value, case in branches]))

    def parse_index_name(self) -> str:
        if self.tokens[-1].kind != "name" or self.tokens[-1].text in CONSTANTS:
            self.raise_unexpected("the name of an index")
        return self.tokens.pop().text

    def parse_binder(self, op: str) -> Term:
        """Parse a body and its limits. As in SymPy, the first limits are the innermost."""
        start = self.tokens[-1]
        term = self.parse_operand(0, is_formula=op == "every")
        self.expect(",")
        while True:
            self.increase_depth()
            self.expect("(")
            name = self.parse_index_name()
            self.expect(",")
            lo = self.parse_operand(0)
            self.expect(",")
            hi = INFINITY if op != "product" and self.accept("oo") else self.parse_operand(0)
            self.expect(")")
            index = make_variable(name, INTEGER)
            term = self.apply_operator(start, op, index, substitute(term, {make_variable(name): index}), lo, hi)
            if not self.accept(","):
                self.expect(")")
                return term

    def accept_infinity(self) -> Term | None:
        sign = self.tokens[-1].text if self.tokens[-1].text in ("+", "-") else ""
        if self.tokens[-1 - len(sign)].text != "oo":
            return None
        del self.tokens[-1 - len(sign) :]
        return MINUS_INFINITY if sign == "-" else INFINITY

    def parse_extended_real(self) -> Term:
        self.expect(",")
        infinity = self.accept_infinity()
        return self.parse_operand(0) if infinity is None else infinity

    def parse_order(self) -> int:
        if not self.tokens[-1].text.isdecimal() or len(self.tokens[-1].text) > 9:
            self.raise_unexpected("the order of the derivative, as a whole number")
        return int(self.tokens.pop().text)

    def parse_derivative(self, name: TextToken) -> Term:
        """Parse a body and its variables. Each is `x`, `x, 2` or `(x, 2)`."""
        term = self.parse_operand(0)
        self.expect(",")
        while True:
            is_pair = self.accept("(")
            variable = self.parse_operand(0)
            has_order = self.tokens[-1].text == "," and (is_pair or self.tokens[-2].kind == "number")
            order = self.parse_order() if has_order and self.accept(",") else 1
            if is_pair:
                self.expect(")")
            term = self.build_term(name, calculus.make_derivative, term, variable, order)
            for _ in range(order):
                self.increase_depth()
            if not self.accept(","):
                return term

    def parse_integral(self, name: TextToken) -> Term:
        term = self.parse_operand(0)
        self.expect(",")
        while True:
            self.increase_depth()
            if not self.accept("("):
                self.fail("an Integral needs limits, as in Integral(x**2, (x, 0, 1))", self.tokens[-1])
            variable, lo, hi = self.parse_index_name(), self.parse_extended_real(), self.parse_extended_real()
            self.expect(")")
            term = self.build_term(name, calculus.make_integral, term, variable, lo, hi)
            if not self.accept(","):
                return term

    def parse_limit(self, name: TextToken) -> Term:
        body = self.parse_operand(0)
        self.expect(",")
        variable, point, direction = self.parse_operand(0), self.parse_extended_real(), "+"
        if self.accept(","):
            if self.accept("dir"):
                self.expect("=")
            if self.tokens[-1].kind != "string":
                self.raise_unexpected("a direction: '+', '-' or '+-'")
            direction = self.tokens.pop().text[1:-1]
        return self.build_term(name, calculus.make_limit, body, variable, point, direction)

    def parse_asymptotic_formula(self, name: TextToken) -> Term:
        """Parse `Eventually(formula, t)` or `Tends(body, t, value)`, in which the real `t` increases without bound."""
        body = self.parse_operand(0, is_formula=name.text == "Eventually")
        self.expect(",")
        variable, body = calculus.bind_real_variable(self.parse_index_name(), body)
        if name.text == "Eventually":
            return make_term("eventually", variable, body)
        return make_tends(variable, body, self.parse_extended_real())

    def parse_growth_order(self, name: TextToken) -> Term:
        """Parse the arguments of `O(g)` or `O(g, (n, oo), (x, 0))`."""
        scale, limits = self.parse_operand(0), []
        while self.accept(","):
            self.expect("(")
            limits.append((self.parse_operand(0), self.parse_extended_real()))
            self.expect(")")
        return self.build_term(name, orders.make_order, name.text, scale, limits)

    def has_range(self) -> bool:
        """Return whether the next tokens open a range such as `(i, 1, n)`."""
        return self.tokens[-1].text == "(" and len(self.tokens) > 3 and self.tokens[-3].text == ","

    def parse_measure(self, name: TextToken) -> Term:
        """Parse the arguments of an entropy or a divergence: distributions, a range, and random variables."""
        distributions, variables = [], []
        while not self.has_range():
            distributions.append(self.parse_operand(0))
            if not self.accept(","):
                self.fail(f"{name.text} needs the range of its outcomes, such as (i, 1, n)", name)
        self.expect("(")
        index, limits = make_variable(self.parse_index_name(), INTEGER), []
        for _ in range(2):
            self.expect(",")
            limits.append(self.parse_operand(0))
        self.expect(")")
        while self.accept(","):
            variables.append(self.parse_operand(0))
        return self.build_term(name, make_measure, name.text, distributions, Outcomes(index, *limits), variables)

    def parse_universal(self, name: TextToken) -> Term:
        formula, constants = self.parse_operand(0, is_formula=True), []
        while self.accept(","):
            constants.append(self.parse_operand(0))
        return self.build_term(name, orders.make_universal, formula, constants)


CALCULUS_PARSERS: dict[str, Callable[[TextParser, TextToken], Term]] = {
    "Derivative": TextParser.parse_derivative,
    "Differentiable": lambda parser, name: parser.build_term(
        name, calculus.make_differentiability, parser.parse_derivative(name)
    ),
    "Integral": TextParser.parse_integral,
    "Limit": TextParser.parse_limit,
    **dict.fromkeys(("Eventually", "Tends"), TextParser.parse_asymptotic_formula),
    **dict.fromkeys(ORDER_KINDS, TextParser.parse_growth_order),
    **dict.fromkeys(MEASURES, TextParser.parse_measure),
    "ForSomeConstant": TextParser.parse_universal,
}
