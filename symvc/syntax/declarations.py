"""Parse declarations such as `X = RandomVariable(range=(0, 1))`, and the formulas in their scope.

The syntax is that of `symvc.probability`, but the text is never executed: it can reach only the functions and the
attributes in the tables here.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, override

from symvc.errors import ContradictoryHypotheses, ParseError, SymvcError
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.lowering import Definition
from symvc.kernel.terms import Term, make_term
from symvc.syntax.functions import FUNCTIONS
from symvc.syntax.linear_algebra.functions import LINEAR_ALGEBRA_FUNCTIONS
from symvc.syntax.linear_algebra.objects import IndexedFunction
from symvc.syntax.linear_algebra.operators import make_explicit_matrix
from symvc.syntax.linear_algebra.overloading import make_component
from symvc.syntax.probability import classes, conditioning, operators, random_variables
from symvc.syntax.probability.builder import DeclaredTerm, Element, TermBuilder, TextSymbol
from symvc.syntax.probability.distributions import DISTRIBUTION_FUNCTIONS
from symvc.syntax.probability.random_variables import DeclaredFunction, Sample
from symvc.syntax.scope import NumericFunction, TextScope
from symvc.syntax.text import BINDERS, CONSTANTS, MAX_DEPTH, MAX_SIZE, TextParser, TextToken

# Each takes a builder, and then the arguments in the text. One whose next parameter is `name` declares that name.
PROBABILITY_FUNCTIONS: frozendict[str, Callable[..., object]] = frozendict(
    Distribution=random_variables.Distribution,
    Event=random_variables.declare_event,
    FunctionClass=classes.FunctionClass,
    RandomVariable=random_variables.declare_random_variable,
    Sign=random_variables.declare_sign,
    Signs=random_variables.Signs,
    independent_variables=random_variables.declare_independent_variables,
    Filtration=conditioning.Filtration,
    RandomSequence=conditioning.RandomSequence,
    Adapted=conditioning.apply_adaptedness,
    Measurable=conditioning.apply_measurability,
    Martingale=partial(conditioning.apply_martingale, "eq"),
    Submartingale=partial(conditioning.apply_martingale, "ge"),
    Supermartingale=partial(conditioning.apply_martingale, "le"),
    Every=operators.apply_universal,
    Expect=operators.apply_expectation,
    Inf=partial(operators.apply_extremum, "inf"),
    Prob=operators.apply_probability,
    Some=operators.apply_existential,
    SumOver=operators.apply_class_sum,
    Sup=partial(operators.apply_extremum, "sup"),
    Var=operators.apply_variance,
    exists=operators.apply_existence,
    fixed=operators.apply_fixed,
    max_growth=classes.apply_max_growth,
    named=operators.apply_name,
    with_probability=operators.apply_confidence,
    **DISTRIBUTION_FUNCTIONS,
)
# Each takes the scope, a name and assumptions.
SYMBOL_FUNCTIONS: frozendict[str, Callable[..., object]] = frozendict(
    Symbol=TextScope.declare_symbol,
    symbols=TextScope.declare_symbol,
    Function=TextScope.declare_function,
    IndexedBase=TextScope.declare_function,
)
ATTRIBUTES = (
    *("point", "sample", "function", "ghost", "replacing", "copies", "up_to"),
    *("member", "learner", "size", "vcdim", "growth", "dichotomies"),
)
LITERALS = frozendict({"None": None, "True": True, "False": False})
RESERVED_NAMES = frozenset(
    {*CONSTANTS, *LITERALS, "oo", *BINDERS, "Piecewise", *PROBABILITY_FUNCTIONS, *SYMBOL_FUNCTIONS}
)
# The function that a conventional symbol, in lower case, probably stands for.
OPERATOR_SUGGESTIONS = frozendict(
    e="Expect", expect="Expect", p="Prob", pr="Prob", prob="Prob", v="Var", var="Var"
)  # fmt: skip
CLOSING_BRACKETS = frozendict({"(": ")", "[": "]"})
NO_OBJECT = sentinel("NO_OBJECT")


def parse_scoped_formula(text: str, scope: TextScope) -> Term:
    parser = _ScopedParser(text, scope)
    formula = parser.parse_input(is_formula=True)
    for operand in parser.operands:
        scope.declarations.update(dict.fromkeys(operand.declarations))
    return formula


def parse_scoped_term(
    text: str, scope: TextScope, definitions: Mapping[str, Definition], builder: TermBuilder, is_formula: bool
) -> object:
    """Return `text` as an object of `builder`, which carries the declarations of its operands."""
    parser = _ScopedParser(text, scope, definitions)
    term = parser.parse_input(is_formula)
    for operand in parser.operands:
        builder.unwrap_term(operand)
    return builder.wrap_term(term)


def parse_declaration(text: object, scope: TextScope) -> None:
    """Add `name = value` to `scope`. `a, b = Symbol()` calls the constructor once for each name."""
    if not isinstance(text, str):
        raise SymvcError(f"a declaration is text such as 'X = RandomVariable()', not a {type(text).__name__}")
    _ScopedParser(text, scope).parse_declaration()


class _ScopedParser(TextParser):
    def __init__(self, text: str, scope: TextScope, definitions: Mapping[str, Definition] = frozendict()) -> None:
        super().__init__(text, definitions, scope.integer_names)
        self.scope = scope
        self.operands: list[DeclaredTerm] = []  # those of the innermost argument that is being parsed
        self.target_names: list[str] = []  # the left side of a declaration
        self.target_name = ""  # the one whose value is being parsed
        self.unclaimed_name = ""  # the target that the next constructor declares
        self.max_depth = 0

    @contextmanager
    def locate_errors(self, token: TextToken) -> Iterator[None]:
        try:
            yield
        except ParseError, ContradictoryHypotheses:
            raise
        except SymvcError as error:
            self.fail(str(error), token)

    def parse_declaration(self) -> None:
        targets: list[TextToken] = []
        while not targets or self.accept(","):
            if self.tokens[-1].kind != "name":
                self.raise_unexpected("a name to declare")
            if self.tokens[-1].text in RESERVED_NAMES:
                self.fail(f"'{self.tokens[-1].text}' is a reserved name; choose another", self.tokens[-1])
            targets.append(self.tokens.pop())
        self.expect("=")
        self.target_names, value_tokens = [target.text for target in targets], self.tokens
        for target in targets:
            self.tokens = list(value_tokens)
            self.target_name = self.unclaimed_name = target.text
            value = self.parse_value()
            if self.tokens[-1].kind != "end":
                self.raise_unexpected("an operator")
            if isinstance(value, str | list | bool | float | partial | None) or inspect.ismethod(value):
                self.fail("expected an expression, or a call such as RandomVariable()", value_tokens[-1])
            # Only a callable could be mistaken for the built-in function. S and gamma are common names of sequences.
            if target.text in FUNCTIONS and target.text not in ("S", "gamma") and callable(value):
                self.fail(f"'{target.text}' is a reserved name, that of a built-in function; choose another", target)
            if self.unclaimed_name and len(targets) > 1:
                self.fail("several names need a constructor, as in 'm, n = Symbol(integer=True)'", value_tokens[-1])
            with self.locate_errors(target):
                self.scope.bind_name(target.text, value, self.max_depth)

    @override
    def increase_depth(self) -> None:
        super().increase_depth()
        self.max_depth = max(self.max_depth, self.depth)

    @override
    def parse_operation(self, min_precedence: int, atom: Term | None = None) -> Term:
        start = self.tokens[-1]
        return self.require_size(super().parse_operation(min_precedence, atom), start)

    def require_size(self, term: Term, token: TextToken) -> Term:
        """Reject a large `term`. Its size can be exponential in the number of declarations."""
        if self.scope.objects and term.size > MAX_SIZE:
            self.fail(f"the expression has more than {MAX_SIZE:,} parts", token)
        return term

    @override
    def list_function_names(self) -> list[str]:
        return [*PROBABILITY_FUNCTIONS, *SYMBOL_FUNCTIONS, *LINEAR_ALGEBRA_FUNCTIONS, *super().list_function_names()]

    @override
    def suggest_function(self, function: str) -> str:
        operator = _suggest_operator(function)
        if operator and (function[0].isupper() or len(function) > 1):  # p(1 - p) is a product
            return f"did you mean '{operator}'?"
        return super().suggest_function(function)

    @override
    def parse_index_name(self) -> str:
        token, name = self.tokens[-1], super().parse_index_name()
        if name not in self.scope.objects:
            self.scope.undeclared_names.add(name)
        elif not isinstance(value := self.scope.objects[name], TextSymbol) or value.term.name != name:
            self.fail(f"'{name}' is declared, and not as a Symbol, so it cannot be an index", token)
        return name

    @override
    def parse_name(self, token: TextToken) -> Term:
        if self.is_reference(token, self.tokens[-1]):
            return self.convert_operand(self.parse_reference(token), token)
        if self.tokens[-1].text == "(":
            return super().parse_name(token)
        if self.tokens[-1].text == "[":
            self.require_nonrandom_index(token)
        self.require_plain_name(token)
        self.scope.undeclared_names.add(token.text)
        return super().parse_name(token)

    @override
    def parse_factorial(self, term: Term, start: TextToken) -> Term:
        depth = self.depth
        while is_matrix(term) and self.has_matrix_suffix():
            self.increase_depth()
            token = self.tokens.pop()
            with self.locate_errors(token):
                if token.text == "[":
                    term = make_component(term, *self.parse_arguments("]", are_formulas=False))
                else:
                    self.expect("T")
                    term = make_term("transpose", term)
        self.depth = depth
        return super().parse_factorial(term, start)

    def has_matrix_suffix(self) -> bool:
        """Return whether `.T` or a subscript follows."""
        return self.tokens[-1].text == "[" or (self.tokens[-1].text == "." and self.tokens[-2].text == "T")

    def require_nonrandom_index(self, token: TextToken) -> None:
        """Reject `E[X]` for a random X and an undeclared name `token`, which would be parsed as a sequence."""
        depth = 0
        for inner in reversed(self.tokens):
            depth += {"[": 1, "]": -1}.get(inner.text, 0)
            if depth == 0:
                return
            if self.scope.is_random_name(inner.text):
                operator = _suggest_operator(token.text)
                advice = f"{operator}(...)" if operator else "Expect(...), Prob(...) or Var(...)"
                if token.text not in RESERVED_NAMES:
                    advice += f", or declare {token.text} = IndexedBase()"
                self.fail(f"{token.text}[...] would be a sequence with a random index; write {advice}", token)

    def require_plain_name(self, token: TextToken) -> None:
        """Reject an undeclared name that is probably not meant as a new real variable."""
        name = token.text
        if self.tokens[-1].text == "." and self.tokens[-2].text in (*ATTRIBUTES, "T"):
            self.fail(f"'{name}' is not declared", token)
        if self.target_names and (name in PROBABILITY_FUNCTIONS or name in SYMBOL_FUNCTIONS):
            self.fail(f"'{name}' is a function; call it, as in {name}(...)", token)
        stem, _, subscript = name.rpartition("_")
        if self.scope.is_nonsymbol(stem):
            self.fail(f"'{stem}' is declared; write {stem}[{subscript}], or declare {name} = Symbol()", token)
        if self.scope.is_nonsymbol(unprimed_name := name.rstrip("'")):
            self.fail(f"'{unprimed_name}' is declared, but {name} is not; declare it too", token)

    def is_reference(self, token: TextToken, next_token: TextToken) -> bool:
        """Return whether `token` is a declared name, or starts a call of a function in the tables."""
        is_function = token.text in PROBABILITY_FUNCTIONS or token.text in SYMBOL_FUNCTIONS
        is_function |= token.text in LINEAR_ALGEBRA_FUNCTIONS and token.text not in self.definitions
        return token.text in self.scope.objects or (is_function and next_token.text == "(")

    def convert_operand(self, value: object, token: TextToken) -> Term:
        """Return `value` as an operand of arithmetic or logic."""
        if not isinstance(value, DeclaredTerm) or isinstance(value, Element):
            self.fail(f"{_describe_value(value)} is neither a number nor a relation", token)
        self.operands.append(value)
        return value.term

    def parse_value(self) -> object:
        """Parse an argument: an object, a literal, a list of values, or an expression as a `DeclaredTerm`."""
        start, depth, outer_operands, self.operands = self.tokens[-1], self.depth, self.operands, []
        self.increase_depth()
        value = self.parse_object()
        if value is NO_OBJECT or self.tokens[-1].text not in (",", ")", "]", ""):
            term = self.parse_operation(0, None if value is NO_OBJECT else self.convert_operand(value, start))
            if value is NO_OBJECT and term.op == "var" and term.name == start.text:
                value = self.scope.declare_symbol(term.name)
            else:
                builder = TermBuilder()
                with self.locate_errors(start):
                    for operand in self.operands:
                        builder.unwrap_term(operand)
                value = builder.wrap_term(term)
        self.depth, self.operands = depth, outer_operands
        return value

    def parse_object(self) -> object:
        """Parse a literal, a reference or a bracketed value. Return NO_OBJECT if none starts here."""
        token = self.tokens[-1]
        if token.kind == "string":
            return self.tokens.pop().text[1:-1]
        if token.text in LITERALS:
            return LITERALS[self.tokens.pop().text]
        upcoming = [next_token.text for next_token in self.tokens[:-4:-1]]
        for spelling, infinity in ((["oo"], math.inf), (["+", "oo"], math.inf), (["-", "oo"], -math.inf)):
            if upcoming[: len(spelling)] == spelling and upcoming[len(spelling)] in (",", ")", "]"):
                del self.tokens[-len(spelling) :]
                return infinity
        if token.kind == "name" and self.is_reference(token, self.tokens[-2]):
            return self.parse_reference(self.tokens.pop())
        if token.text not in CLOSING_BRACKETS:
            return NO_OBJECT
        self.tokens.pop()
        values = []
        for _ in self.iter_items(CLOSING_BRACKETS[token.text]):
            values.append(self.parse_value())
            if token.text == "(" and len(values) == 1 and self.accept(")"):
                return values[0]
        return values

    def iter_items(self, closing: str) -> Iterator[None]:
        """Yield at the start of each comma-separated item, up to the bracket `closing`."""
        while not self.accept(closing):
            yield
            if not self.accept(","):
                self.expect(closing)
                return

    def parse_reference(self, token: TextToken) -> object:
        """Parse the calls, attributes and indices that follow the consumed name `token`."""
        value: Any
        if token.text in self.scope.objects:
            value = self.scope.objects[token.text]
            self.max_depth = max(self.max_depth, self.depth + self.scope.depths[token.text])
            if self.max_depth > MAX_DEPTH:
                self.fail(f"nested more than {MAX_DEPTH} deep, with the declaration of '{token.text}'", token)
        elif token.text in SYMBOL_FUNCTIONS:
            value = partial(SYMBOL_FUNCTIONS[token.text], self.scope)
        elif token.text in ("Matrix", "Vector") and self.tokens[-2].text == "[":
            value = partial(make_explicit_matrix, TermBuilder())
        else:
            value = partial(
                LINEAR_ALGEBRA_FUNCTIONS.get(token.text) or PROBABILITY_FUNCTIONS[token.text], TermBuilder()
            )
        depth = self.depth
        while (sign := self.tokens[-1].text) in (".", "(", "["):
            is_copy = sign == "[" and self.scope.has_copies(value)
            if isinstance(value, DeclaredTerm) and is_matrix(value.term) and self.has_matrix_suffix() and not is_copy:
                break
            self.tokens.pop()
            self.increase_depth()
            if sign == ".":
                token = self.tokens[-1]
                value = self.parse_attribute(value)
            else:
                with self.locate_errors(token):
                    value = self.parse_application(value, token) if sign == "(" else self.parse_entry(value)
            if isinstance(value, DeclaredTerm):
                self.require_size(value.term, token)
        self.depth = depth
        return value

    def parse_attribute(self, owner: Any) -> object:
        token = self.tokens[-1]
        if token.text not in ATTRIBUTES or not hasattr(owner, token.text):
            available = ", ".join(name for name in ATTRIBUTES if hasattr(owner, name)) or "none"
            self.fail(f"{_describe_value(owner)} has no attribute {token.text!r}; it has {available}", token)
        self.tokens.pop()
        if token.text == "ghost":  # a constructor, unlike in Python, so that each declaration gets a new sample
            return partial(self.scope.declare_ghost, owner)
        if token.text == "copies":
            return partial(self.make_copies, owner)
        return getattr(owner, token.text)

    def make_copies(self, variable: Any, size: object) -> object:
        is_ghost = [token.text for token in self.tokens[:-3:-1]] == [".", "ghost"]
        if self.target_name and not is_ghost:
            self.scope.register_copies(variable, self.target_name)
        return variable.copies(size)

    def parse_entry(self, owner: Any) -> object:
        indices = [self.parse_value() for _ in self.iter_items("]")]
        if isinstance(owner, NumericFunction | DeclaredFunction | IndexedFunction) and indices:
            return owner(*indices)
        sample = self.scope.get_copies(owner) if hasattr(owner, "copies") else owner
        if not isinstance(sample, Sample | conditioning.Filtration | conditioning.RandomSequence) or len(indices) != 1:
            raise SymvcError(f"{_describe_value(owner)} cannot take {len(indices)} indices")
        return sample[indices[0]]

    def parse_application(self, function: object, token: TextToken) -> object:
        if not callable(function):
            raise SymvcError(f"{_describe_value(function)} is not a function; a product needs '*'")
        signature = inspect.signature(function)
        is_constructor = list(signature.parameters)[:1] == ["name"] and token.text != "named"
        arguments = [self.parse_declared_name(token)] if is_constructor else []
        keywords: dict[str, object] = {}
        for _ in self.iter_items(")"):
            start = self.tokens[-1]
            if self.is_keyword(signature, len(arguments)):
                if start.text in keywords:
                    self.fail(f"the keyword '{start.text}' is repeated", start)
                del self.tokens[-2:]
                keywords[start.text] = self.parse_value()
            elif keywords:
                self.fail("a positional argument cannot follow a keyword argument", start)
            else:
                arguments.append(self.parse_value())
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise SymvcError(f"{token.text}: {error}") from None
        result = function(*arguments, **keywords)
        if token.text in ("Sup", "Inf", "Every", "Some"):
            _require_no_bound_subscript(result)
        return result

    def is_keyword(self, signature: inspect.Signature, position: int) -> bool:
        """Return whether a keyword argument starts here. A required argument may be an equation, as in Prob(X = 1)."""
        if self.tokens[-1].kind != "name" or self.tokens[-2].text != "=":
            return False
        parameters = list(signature.parameters.values())
        is_formula = position < len(parameters) and parameters[position].name in ("event", "formula")
        return self.tokens[-1].text in signature.parameters or not is_formula

    def parse_declared_name(self, constructor: TextToken) -> object:
        """Return the name that `constructor` declares. As in Python, its first argument may repeat that name."""
        if not self.unclaimed_name:
            advice = "pass 'name = ...' in --let or let=, or in a derivation, assign it in Python"
            raise SymvcError(f"{constructor.text} needs a declaration of its own: {advice}")
        if self.tokens[-1].kind == "string":
            quoted = self.tokens.pop()
            if quoted.text[1:-1].replace(",", " ").split() != self.target_names:
                self.fail(f"the quoted name differs from {', '.join(self.target_names)}; leave it out", quoted)
            if self.tokens[-1].text != ")":
                self.expect(",")
        name, self.unclaimed_name = self.unclaimed_name, ""
        return name


def _suggest_operator(name: str) -> str | None:
    return OPERATOR_SUGGESTIONS.get(name.partition("_")[0].lower())


def _describe_value(value: object) -> str:
    if isinstance(value, list):
        return "a list"
    return "a function" if inspect.isroutine(value) or isinstance(value, partial) else repr(value)


def _require_no_bound_subscript(binder: DeclaredTerm) -> None:
    """Raise SymvcError for `Sup(i, a_i)`, in which `a_i` would be a constant."""
    variable = binder.term.args[0]
    for name in sorted(free.name for free in binder.term.free):
        if variable.name in name.rstrip("'").split("_")[1:]:
            raise SymvcError(f"'{name}' would not depend on {variable.name}; write a sequence as in a[{variable.name}]")
