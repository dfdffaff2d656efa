r"""Operands that TeX expands as it reads them: numbers, and the text of \edef."""

from symvc.syntax.latex.expansion.expander import Expander
from symvc.syntax.latex.expansion.meanings import Macro, Register, normalize_blanks, remove_ignored_spaces
from symvc.syntax.latex.tokens import Token

MAX_INTEGER = 2**31 - 1
CONSTANTS = {r"\z@": 0, r"\@ne": 1, r"\tw@": 2, r"\thr@@": 3, r"\m@ne": -1}
DIGITS = frozenset("0123456789")


def read_nonblank(expander: Expander) -> Token | None:
    while (token := expander.read_expanded()) and token.is_blank:
        pass
    return token


def accept_expanded(expander: Expander, *texts: str) -> str:
    """Consume and return the next expanded token that is not blank, if it is one of `texts`."""
    token = read_nonblank(expander)
    if token and token.text in texts:
        return token.text
    if token:
        expander.stream.unread(token)
    return ""


def read_integer(expander: Expander) -> int | None:
    """None if the value is unknown."""
    sign = 1
    while prefix := accept_expanded(expander, "+", "-"):
        sign = -sign if prefix == "-" else sign
    if (token := expander.read_expanded()) is None:
        return None
    if token.text == "`":
        character = expander.stream.read_token(skip_blanks=False).text.removeprefix("\\")
        return sign * ord(character) if len(character) == 1 else None
    if token.text not in DIGITS:
        meaning = expander.context.get_meaning(token.text)
        value = meaning.value if isinstance(meaning, Register) else CONSTANTS.get(token.text)
        if value is None and not isinstance(meaning, Register):
            expander.stream.unread(token)
        return None if value is None else sign * value
    value = 0
    while token and token.text in DIGITS:
        value = min(10 * value + int(token.text), MAX_INTEGER + 1)
        token = expander.read_expanded()
    if token and (not token.is_blank or token.is_paragraph_break):
        expander.stream.unread(token)
    if value > MAX_INTEGER or (token and token.fault):
        return None
    return sign * value


def evaluate_integer(expander: Expander, tokens: list[Token]) -> int | None:
    """The value of `tokens`, if they are exactly one known integer."""
    child = expander.create_child(tokens)
    value = read_integer(child)
    return value if read_nonblank(child) is None else None


def compare_integers(left: int | None, relation: str, right: int | None) -> bool | None:
    if left is None or right is None:
        return None
    return {"<": left < right, "=": left == right, ">": left > right}.get(relation)


def expand_fully(expander: Expander, tokens: list[Token]) -> list[Token] | None:
    r"""Expand `tokens` as \edef does. None if the result is undecided or has a fault."""
    child = expander.create_child(tokens)
    stream, result = child.stream, []
    while token := stream.pop():
        meaning = expander.context.get_meaning(token.text)
        if token.fault:
            return None
        if token.text in (r"\noexpand", r"\protect"):
            result.append(stream.read_token())
        elif token.text == r"\unexpanded":
            while stream.accept(r"\expandafter"):
                child.expand_operand(Token(r"\expandafter", token.offset))
            for part in stream.read_argument():
                result += [part, part] if part.text == "#" else [part]
        elif (isinstance(meaning, Macro) and meaning.is_protected) or not child.expand_operand(token):
            result.append(token)
    return result


def expand_text(expander: Expander, tokens: list[Token]) -> str | None:
    """The characters to which `tokens` expand. None if a command remains."""
    expanded = expand_fully(expander, tokens)
    if expanded is None or any(token.is_command for token in expanded):
        return None
    return "".join(remove_ignored_spaces(normalize_blanks(expanded)))


def read_expanded_name(expander: Expander) -> str:
    """An argument that names a counter, an environment or a file. It is "?" if it cannot be expanded."""
    name = expand_text(expander, expander.stream.read_argument())
    return "?" if name is None else name.strip()
