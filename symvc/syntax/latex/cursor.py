"""A cursor over one span of tokens: reads arguments, skips invisible commands, and collects atoms."""

import re

from symvc.syntax.latex.atoms import MathAtom
from symvc.syntax.latex.lexicon import SPACES, WIDE_SPACE, AtomKind
from symvc.syntax.latex.source import FormulaTokens
from symvc.syntax.latex.spans import EMPTY_SPAN, Span

THIN_SPACE = re.compile(r" *(-.*|[0-5]?(\.\d*)? *(pt|mu)|0?\.[0-4]\d* *(em|ex|mm)) *")


class TokenCursor:
    def __init__(self, source: FormulaTokens, span: Span, depth: int) -> None:
        self.source, self.depth = source, depth
        self.position, self.stop = span
        self.atoms: list[MathAtom] = []
        self.space = self.open_brackets = 0
        source.check_depth(depth, self.position)

    def emit(self, *atoms: MathAtom) -> None:
        if atoms:
            if self.space >= WIDE_SPACE:
                self.atoms.append(MathAtom(AtomKind.GAP, r"\quad", atoms[0].offset, EMPTY_SPAN))
            atoms[0].space, self.space = self.space, 0
            self.atoms += atoms

    def peek(self) -> str:
        while self.position < self.stop and self.source.texts[self.position] == " ":
            self.position += 1
        return self.source.texts[self.position] if self.position < self.stop else ""

    def accept(self, text: str) -> bool:
        is_match = self.peek() == text
        self.position += is_match
        return is_match

    def read_argument_span(self) -> Span:
        """Consume the next argument and return its span. Without braces it is one token, with its own arguments."""
        self.peek()
        span, self.position = self.source.find_argument(self.position, self.stop)
        return span

    def read_optional_span(self) -> Span | None:
        self.peek()
        span = self.source.find_optional(self.position, self.stop)
        self.position = span[1] + 1 if span else self.position
        return span

    def extend_to_cursor(self, atom: MathAtom) -> MathAtom:
        atom.span = atom.span[0], self.position
        return atom

    def skip_row_options(self) -> None:
        """Skip the star and the length that may follow the end of a row."""
        self.position += self.source.texts[self.position : min(self.position + 1, self.stop)] == ["*"]
        if (skip := self.source.find_optional(self.position, self.stop)) and self.source.is_length(skip):
            self.position = skip[1] + 1

    def skip_command(self, _: MathAtom) -> None:
        self.accept("*")
        self.read_optional_span()
        self.read_argument_span()

    def scan_space(self, atom: MathAtom) -> None:
        self.space += SPACES[atom.text]

    def scan_measured_space(self, atom: MathAtom) -> None:
        self.accept("*")
        if self.peek() == "{":
            span = self.read_argument_span()
        else:
            span = self.position, self.source.skip_length(self.position, self.stop)
        self.position = max(self.position, span[1])
        self.space += 1 if THIN_SPACE.fullmatch(self.source.get_text(span)) else WIDE_SPACE

    def scan_annotation(self, atom: MathAtom) -> None:
        self.accept("*")
        atom.kind, atom.style = AtomKind.ANNOTATION, atom.text[1:]
        atom.text = self.source.get_text(self.read_argument_span()).strip()
        self.atoms.append(atom)
