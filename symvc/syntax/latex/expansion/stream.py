"""The unexpanded tokens that remain to be read, and the ways in which a command takes its arguments from them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from symvc.syntax.latex.tokens import LatexSyntaxError, Token, detokenize, is_control_word

MAX_ARGUMENT = 200_000  # tokens


class TokenStream:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = list(tokens)
        self.index = 0  # of the next token of `source`
        self.pending: list[Token] = []  # produced by macros; the last is read first
        self.consumed: list[Token] = []  # since `command`, to be put back if its arguments are malformed
        self.command = Token("\\", 0)

    def pop(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        if self.index >= len(self.source):
            return None
        self.index += 1
        return self.source[self.index - 1]

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def unread(self, token: Token) -> None:
        if not self.pending and self.index and self.source[self.index - 1] is token:
            self.index -= 1
        else:
            self.pending.append(token)

    def put_back(self, keep_count: int = 0) -> None:
        """Unread all but the first `keep_count` consumed tokens."""
        while len(self.consumed) > keep_count:
            self.unread(self.consumed.pop())

    def look_ahead(self) -> Iterator[Token]:
        yield from reversed(self.pending)
        for index in range(self.index, len(self.source)):
            yield self.source[index]

    def peek(self) -> str:
        """The text of the next token that is not blank, within the paragraph."""
        for token in self.look_ahead():
            if not token.is_blank or token.is_paragraph_break:
                return token.text
        return ""

    def may_contain_fi(self) -> bool:
        return self.index <= self._last_fi_index or any(token.text == r"\fi" for token in reversed(self.pending))

    @cached_property
    def _last_fi_index(self) -> int:
        return max((index for index, token in enumerate(self.source) if token.text == r"\fi"), default=-1)

    def create_tokens(self, *texts: str) -> list[Token]:
        return [Token(text, self.command.offset) for text in texts]

    def create_error(self, problem: str) -> LatexSyntaxError:
        return LatexSyntaxError(f"{self.command.text} {problem}", self.command.offset)

    def read_token(self, skip_blanks: bool = True) -> Token:
        while token := self.pop():
            self.consumed.append(token)
            if not (skip_blanks and token.is_blank):
                return token
        raise self.create_error("lacks an argument, or a closing brace")

    def skip_blanks(self) -> None:
        while token := self.pop():
            if not token.is_blank or token.is_paragraph_break:
                self.unread(token)
                return
            self.consumed.append(token)

    def accept(self, text: str) -> bool:
        """Consume the next token that is not blank, if it is `text`."""
        if self.peek() != text:
            return False
        self.read_token()
        return True

    def read_until(self, *closer: str, opener: tuple[str, ...] = ()) -> list[Token]:
        """Balanced tokens up to the sequence `closer`, which is dropped. Each `opener` needs a closer of its own."""
        tokens: list[Token] = []
        significant: list[tuple[int, str]] = []  # the index and the normalized text of each token outside braces
        brace_depth = opener_depth = 0
        while brace_depth >= 0 and len(tokens) <= MAX_ARGUMENT:
            token = self.read_token(skip_blanks=False)
            text = token.text
            if token.is_blank and tokens and not token.is_paragraph_break:
                text = "" if is_control_word(tokens[-1].text) or "%" in (text[0], tokens[-1].text[0]) else " "
            elif token.is_blank:
                text = r"\par" if token.is_paragraph_break else " "
            tokens.append(token)
            if text:
                significant.append((len(tokens) - 1, text))
            if text == closer[-1] and brace_depth == closer[:-1].count("{") and _ends_with(significant, closer):
                if not opener_depth:
                    return tokens[: significant[-len(closer)][0]]
                opener_depth -= 1
            elif opener and brace_depth == opener[:-1].count("{") and _ends_with(significant, opener):
                opener_depth += 1
            brace_depth += (text == "{") - (text == "}")
        raise self.create_error(f"lacks its '{''.join(closer)}'")

    def read_argument(self) -> list[Token]:
        token = self.read_token()
        if token.text == "}":
            raise self.create_error("lacks an argument")
        if token.text != "{":
            return [token]
        start, depth = len(self.consumed), 1
        while following := self.pop():
            self.consumed.append(following)
            if following.text == "{":
                depth += 1
            elif following.text == "}" and (depth := depth - 1) == 0:
                return self.consumed[start:-1]
        raise self.create_error("lacks an argument, or a closing brace")

    def read_optional(self) -> list[Token] | None:
        return strip_braces(self.read_until("]")) if self.accept("[") else None

    def read_name(self) -> str:
        return detokenize(self.read_argument()).strip()


def _ends_with(significant: list[tuple[int, str]], ending: tuple[str, ...]) -> bool:
    return tuple(text for _, text in significant[-len(ending) :]) == ending


def strip_braces(tokens: list[Token]) -> list[Token]:
    """TeX removes the braces of a delimited argument that is a single group."""
    if not tokens or tokens[0].text != "{":
        return tokens
    depth = 0
    for token in tokens[:-1]:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return tokens
    return tokens[1:-1]
