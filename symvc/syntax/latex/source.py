"""The tokens of one formula, with the extent of each argument."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from symvc.syntax.latex.atoms import MathAtom
from symvc.syntax.latex.lexicon import ACCENTS, CONSTRUCTS, FONT_SWITCHES, FONTS, SPACES, TEXT_COMMANDS, AtomKind
from symvc.syntax.latex.spans import Span
from symvc.syntax.latex.tokens import LatexSyntaxError, Token, detokenize

MAX_TOKENS = 200_000
MAX_DEPTH = 50

VARIANT = re.compile("MATHEMATICAL ITALIC|FULLWIDTH|PLANCK CONSTANT$")
LENGTH = re.compile(r"[-\d. ]*(pt|em|ex|mm|cm|in|mu|\\[a-z]+)\s*")
ARITIES = {
    **dict.fromkeys(CONSTRUCTS, 2),
    **dict.fromkeys((*ACCENTS, *TEXT_COMMANDS, *FONTS.keys() - FONT_SWITCHES, r"\sqrt", r"\operatorname"), 1),
}


@lru_cache(maxsize=4096)
def _normalize_token(text: str) -> str:
    """Map white space and comments to one space, and an italic or full-width character to the ordinary one."""
    if text[0] == "%" or text.isspace():
        return " "
    is_variant = len(text) == 1 and VARIANT.match(unicodedata.name(text, ""))
    return unicodedata.normalize("NFKC", text) if is_variant and text not in "｛｝％＼" else text


class FormulaTokens:
    def __init__(self, tokens: Sequence[Token]) -> None:
        if len(tokens) > MAX_TOKENS:
            raise LatexSyntaxError(f"the formula is longer than {MAX_TOKENS:,} tokens", tokens[MAX_TOKENS].offset)
        self.tokens = tokens
        self.texts = ["?" if fault else _normalize_token(text) for text, _, fault in tokens]
        self.ends: dict[int, int] = {}  # of each opening brace and each \begin
        braces: list[int] = []
        environments: list[int] = []
        for index, text in enumerate(self.texts):
            if text in ("{", r"\begin"):
                (braces if text == "{" else environments).append(index)
            elif text == "}" and not braces:
                raise LatexSyntaxError("this '}' closes nothing", tokens[index].offset)
            elif text == "}" or (text == r"\end" and environments):
                self.ends[(braces if text == "}" else environments).pop()] = index
        if braces:
            raise LatexSyntaxError("this '{' is never closed", tokens[braces[-1]].offset)

    def make_atom(self, index: int) -> MathAtom:
        text, offset, _ = self.tokens[index]
        return MathAtom(AtomKind.ERROR, text, offset, (index, index + 1))

    def check_depth(self, depth: int, index: int) -> None:
        if depth > MAX_DEPTH:
            raise LatexSyntaxError(f"nested more than {MAX_DEPTH} deep", self.tokens[index - 1].offset)

    def find_argument(self, start: int, stop: int) -> tuple[Span, int]:
        """Return the span of the argument that begins at `start`, and the index after it."""
        if start < stop and self.texts[start] == "{":
            return (start + 1, self.ends[start]), self.ends[start] + 1
        index, missing_count = start, 1
        while missing_count and index < stop:
            text = self.texts[index]
            missing_count += ARITIES.get(text, 0) - (text != " ")
            index = self.ends[index] + 1 if text == "{" else index + 1
        return (start, index), index

    def _iter_top_level(self, start: int, stop: int) -> Iterator[int]:
        while start < stop:
            yield start
            start = self.ends[start] + 1 if self.texts[start] == "{" else start + 1

    def find_optional(self, start: int, stop: int) -> Span | None:
        if start == stop or self.texts[start] != "[":
            return None
        closers = (index for index in self._iter_top_level(start, stop) if self.texts[index] == "]")
        return next(((start + 1, index) for index in closers), None)

    def split_modes(self, span: Span) -> Iterator[tuple[bool, Span]]:
        r"""Yield the segments of a \text, each with a flag for math mode."""
        start, is_mathematics = span[0], False
        for index in self._iter_top_level(*span):
            if self.texts[index] in ("$", r"\(", r"\)"):
                yield is_mathematics, (start, index)
                start, is_mathematics = index + 1, not is_mathematics
        yield is_mathematics, (start, span[1])

    def get_text(self, span: Span) -> str:
        return detokenize(self.tokens[slice(*span)])

    def get_word(self, span: Span) -> str:
        """Return the text of `span` if it is a single word, or else an empty string."""
        letters = "".join(text for text in self.texts[slice(*span)] if text != " " and text not in SPACES)
        return letters if re.fullmatch("[A-Za-z]+|[A-Za-z]{2,}(-?[A-Za-z0-9]+)?", letters) else ""

    def is_length(self, span: Span) -> bool:
        return LENGTH.fullmatch(self.get_text(span)) is not None

    def skip_length(self, start: int, stop: int) -> int:
        r"""Return the index after the bare length that follows \kern."""
        lookahead = self.texts[start : min(start + 20, stop)]
        length = LENGTH.match("".join(text if len(text) == 1 else "?" for text in lookahead))
        return start + (length.end() if length else 0)
