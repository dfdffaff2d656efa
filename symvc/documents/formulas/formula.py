"""One parsed formula of a document."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.formulas.surface_terms import get_symbol, is_name, make_binder, normalize_surface_term
from symvc.documents.segments import Maths
from symvc.errors import ParseError
from symvc.kernel.trees import FUNCTION
from symvc.syntax.latex import (
    NameDeclarations,
    ParsedChain,
    ParsedSide,
    ParsedStatement,
    Token,
    detokenize,
    parse_display,
)
from symvc.syntax.latex.layout import IGNORABLE_KINDS
from symvc.syntax.latex.lexicon import SYMBOLS, AtomKind
from symvc.syntax.latex.spans import Span, balance_span
from symvc.syntax.surface import Node, is_statement, make_and, make_node, make_variable

LAYOUT = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|\\\\(?:\[[^\]]*\])?|(?<!\\)&")
BREAKS_TEX = re.compile("unbalanced|without end|this '[{}]'|internal error")
EQUATIONS = frozenset({"eq", "tex.define", "tex.defines", "tex.in"})


def get_readings(side: ParsedSide) -> tuple[Node, ...]:
    return tuple(map(normalize_surface_term, side.readings))


def get_likeliest_reading(chain: ParsedChain) -> Node | None:
    readings = chain.readings
    return normalize_surface_term(readings[0]) if readings else None


def _insert_log_base(tokens: Sequence[Token], base: Node) -> tuple[Token, ...]:
    result: list[Token] = []
    for index, token in enumerate(tokens):
        result.append(token)
        if token.text == r"\log":
            following = (next_token.text for next_token in islice(tokens, index + 1, None) if not next_token.is_blank)
            if next(following, "_") != "_":
                result += (Token(text, token.offset) for text in f"_{{{base.data}}}")
    return tuple(result)


def _list_sides(condition: Node) -> tuple[Node, ...]:
    """Return the candidates for the variable that `condition` restricts, the likeliest first."""
    if condition.op == "and":
        return condition.args[0].args[::-1]
    return condition.args if is_statement(condition) else (condition,)


def _read_signature(statement: ParsedStatement) -> Node | None:
    """Return `f : A \\to B` as tex.maps(f, A, B), or None if `statement` has another form."""
    chain = statement.chains[0]
    if statement.arrows or [sign.op for sign in chain.signs] != ["tex.colon", "tex.to"]:
        return None
    if len(statement.annotations) > 1 or not all(side.readings for side in chain.sides):
        return None
    return make_node("tex.maps", *(get_readings(side)[0] for side in chain.sides))


class Formula:
    def __init__(self, math_segment: Maths, names: NameDeclarations, log_base: Node | None = None) -> None:
        """`log_base` is the base of a logarithm that has no subscript; None means natural."""
        self.math_segment, self.log_base, self.arrays = math_segment, log_base, names.arrays
        self.offset, self.is_displayed = math_segment.offset, math_segment.displayed
        self.tokens = math_segment.tokens if log_base is None else _insert_log_base(math_segment.tokens, log_base)
        self.statements: tuple[ParsedStatement, ...] = ()
        self.error = ""
        first = next((token for token in math_segment.tokens if not token.is_blank), None)
        self.is_universal = False  # it is only `\forall x > 0`, and the prose goes on
        try:
            self.statements = parse_display(self.tokens, names=names)
            if (
                first is not None
                and first.text in (r"\forall", "∀")
                and not math_segment.displayed
                and not self._has_body()
            ):
                self.tokens, self.is_universal = tuple(token for token in self.tokens if token is not first), True
                self.statements = parse_display(self.tokens, names=names)
        except ParseError as error:
            self.error = error.cause

    def _has_body(self) -> bool:
        return any(chain.signs and chain.readings for statement in self.statements for chain in statement.chains)

    def iter_syntax_errors(self) -> Iterator[tuple[int, str]]:
        """Yield the offset and the message of each error that would also stop TeX."""
        yield from ((token.offset, token.fault) for token in self.tokens if BREAKS_TEX.search(token.fault))
        if "internal error" in self.error:
            yield self.offset, self.error
        elif self.is_displayed and BREAKS_TEX.search(self.error):
            yield self.offset, f"unbalanced braces: {self.error}"

    @cached_property
    def is_step(self) -> bool:
        """Some dialects of Markdown display even `h \\in H`, which is read as part of the prose."""
        signs = (sign for statement in self.statements for chain in statement.chains for sign in chain.signs)
        has_claim = (
            self.error or any(statement.arrows for statement in self.statements) or any(s.op != "tex.in" for s in signs)
        )
        return self.is_displayed and (bool(has_claim) or len(self.tokens) > 30)

    @cached_property
    def term(self) -> Node | None:
        """The most likely reading of the entire formula, or None if part of it was not parsed."""
        terms = []
        for statement in self.statements:
            if (signature := _read_signature(statement)) is not None:
                terms.append(signature)
                continue
            asides = [aside for aside in statement.annotations if aside.kind not in IGNORABLE_KINDS]
            if statement.arrows or (term := get_likeliest_reading(statement.chains[0])) is None:
                return None
            for aside in asides:
                is_universal = aside.kind == "forall" or aside.words == "for"
                if not (is_universal or aside.kind == "where" or (aside.kind == "if" and not aside.words)):
                    return None
                for condition in map(get_likeliest_reading, aside.chains):
                    if condition is None:
                        return None
                    guard = condition if is_statement(condition) else make_and()
                    members = [name for name in _list_sides(condition) if name.op == "var" and name in term.free]
                    if is_universal and not members:
                        return None
                    term = make_binder("forall", members[0], term, guard) if is_universal else make_and(term, guard)
            terms.append(term)
        if len(terms) > 1:
            return make_and(*terms) if all(map(is_statement, terms)) else None
        return terms[0] if terms else None

    def iter_marks(self) -> Iterator[Node]:
        """Yield declarations that mark the names which this unparsed formula may restrict."""
        for chain in (chain for statement in self.statements for chain in statement.chains):
            yield from self.iter_chain_marks(chain)

    def iter_chain_marks(self, chain: ParsedChain) -> Iterator[Node]:
        if not chain.signs:
            return
        kind = "tied" if any(sign.op in EQUATIONS for sign in chain.signs) else "underspecified"
        first = get_readings(chain.sides[0])
        if first and is_name(first[0]):
            others = (make_variable(name) for side in chain.sides[1:] for name in self._iter_variable_names(side.span))
            yield make_declaration("defined" if kind == "tied" else kind, get_symbol(first[0]), *dict.fromkeys(others))
            return
        for name in dict.fromkeys(name for side in chain.sides for name in self._iter_variable_names(side.span)):
            yield from (
                make_declaration(kind, subject) for subject in (make_variable(name), make_variable(name, FUNCTION))
            )

    def list_sign_labels(self) -> list[str]:
        return [sign.label for statement in self.statements for chain in statement.chains for sign in chain.signs]

    def list_variables(self, span: Span | None = None) -> list[Node]:
        """Return a variable for each letter in `span` or in the formula, whether or not it was read."""
        return [make_variable(name) for name in dict.fromkeys(self._iter_variable_names(span))]

    def _iter_variable_names(self, span: Span | None) -> Iterator[str]:
        for token in self.get_tokens(span):
            kind, name = SYMBOLS.get(token.text, (AtomKind.NAME if token.text.isalpha() else None, token.text))
            if kind is AtomKind.NAME:
                yield name.replace("varepsilon", "epsilon")

    def get_source(self, span: Span | None = None) -> str:
        """Return the LaTeX source of `span` or of the formula, with macros expanded and alignment marks removed."""
        text = detokenize(self.get_tokens(span))
        return " ".join((text if r"\begin" in text else LAYOUT.sub(" ", text)).split())

    def get_tokens(self, span: Span | None = None) -> tuple[Token, ...]:
        """Return the tokens of `span` with balanced braces, or all tokens."""
        return self.tokens if span is None else self.tokens[slice(*balance_span(self.tokens, span))]
