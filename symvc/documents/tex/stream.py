"""The expanded tokens of one file, with lookahead."""

from collections.abc import Iterator, Sequence

from symvc.documents.tex.lexer import VERBATIM_TEXT
from symvc.syntax.latex import Token, detokenize
from symvc.syntax.latex.expansion.branches import BRANCH_BEGIN, BRANCH_END, UNDECIDED_FAULT

MAX_OPTIONAL = 2_000  # tokens in an optional argument; a longer one is text that starts with a bracket


def get_branch_change(token: Token) -> int:
    """1 if `token` begins an undecided branch, -1 if it ends one, and otherwise 0."""
    if token.fault != UNDECIDED_FAULT:
        return 0
    return {BRANCH_BEGIN: 1, BRANCH_END: -1}.get(token.text, 0)


class ExpandedStream:
    def __init__(self, tokens: Iterator[Token]) -> None:
        self.branch_depth = 0  # the undecided branches that the tokens read so far leave open
        self._tokens = tokens
        self._returned: list[Token] = []

    def __iter__(self) -> Iterator[Token]:
        while token := self._returned.pop() if self._returned else next(self._tokens, None):
            if token.fault:
                self.branch_depth += get_branch_change(token)
            yield token

    def unread(self, tokens: Sequence[Token]) -> None:
        self.branch_depth -= sum(map(get_branch_change, tokens))
        self._returned += reversed(tokens)

    def accept(self, text: str, skip_blanks: bool = True) -> Token | None:
        """Consume and return the next token if it is `text`. Paragraph breaks and directives are never skipped."""
        seen = []
        for token in self:
            if token.text == text and not token.fault:
                return token
            seen.append(token)
            if not (skip_blanks and token.is_blank) or token.is_paragraph_break or "symvc" in token.text:
                break
        self.unread(seen)
        return None

    def read_optional(self) -> list[Token]:
        """Read an optional argument. TeX finds its end before it expands the macros in it, so a pair of brackets from
        one macro, which have the offset of its call, does not end it.
        """
        if (opener := self.accept("[")) is None:
            return []
        tokens: list[Token] = []
        bracket_offsets: list[int] = []  # of the brackets that are open inside the argument
        depth = 0
        for token in self:
            if depth == 0 and token.text == "]":
                if token.offset not in bracket_offsets[-1:]:
                    return tokens
                bracket_offsets.pop()
            tokens.append(token)
            if depth == 0 and token.text == "[":
                bracket_offsets.append(token.offset)
            if len(bracket_offsets) > 2:
                break
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or len(tokens) > MAX_OPTIONAL or (depth == 0 and token.is_paragraph_break):
                break
        self.unread([opener, *tokens])
        return []

    def read_group(self) -> list[Token]:
        """The tokens between the braces that follow, or none if no brace follows."""
        if not self.accept("{"):
            return []
        tokens, depth = [], 0
        for token in self:
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                break
            tokens.append(token)
        return tokens

    def read_argument(self) -> list[Token]:
        """A group, after any star and optional argument."""
        self.accept("*")
        self.read_optional()
        return self.read_group()

    def read_name(self) -> str:
        return detokenize(self.read_group()).replace(VERBATIM_TEXT, "").strip()

    def skip_arguments(self, signature: str) -> None:
        """In `signature`, s is a star, o an optional argument, m a group, and c a group or a command."""
        for letter in signature:
            if letter == "s":
                self.accept("*")
            elif letter == "o":
                self.read_optional()
            elif not self.read_group() and letter == "c":
                self.accept_command()

    def accept_command(self) -> None:
        token = next(iter(self), None)
        if token and (not token.is_command or get_branch_change(token)):
            self.unread([token])
