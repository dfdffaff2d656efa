r"""The argument specifications of \NewDocumentCommand."""

from symvc.syntax.latex.expansion.meanings import NO_VALUE, Parameter, ParameterKind, normalize_blanks
from symvc.syntax.latex.expansion.stream import TokenStream
from symvc.syntax.latex.tokens import LatexSyntaxError, Token

DEFAULT_DELIMITERS = {"o": ("[", "]"), "g": ("{", "}")}


def parse_specification(tokens: list[Token], body_end: tuple[str, ...] = ()) -> tuple[Parameter, ...] | None:
    """None if a type is not supported. `body_end` ends the `b` argument of an environment."""
    stream = TokenStream(token for token in tokens if not token.is_blank)
    parameters: list[Parameter] = []
    try:
        while stream.peek():
            parameters += _read_type(stream, body_end)
    except LatexSyntaxError:
        return None
    return tuple(parameters)


def _read_type(stream: TokenStream, body_end: tuple[str, ...]) -> list[Parameter]:
    match letter := stream.read_token().text:
        case "+" | "!":
            return []
        case "m":
            return [Parameter()]
        case "l":
            return [Parameter(ParameterKind.BEFORE_BRACE)]
        case "s" | "t":
            return [Parameter(ParameterKind.FLAG, "*" if letter == "s" else stream.read_name())]
        case "b" if body_end:
            return [Parameter(ParameterKind.DELIMITED, closer=body_end)]
        case "e":
            return [Parameter(ParameterKind.SCRIPT, token.text) for token in stream.read_argument()]
        case "o" | "O" | "g" | "G" | "d" | "D" | "r" | "R":
            opener, closer = DEFAULT_DELIMITERS.get(letter.lower()) or (stream.read_name(), stream.read_name())
            default = normalize_blanks(stream.read_argument()) if letter.isupper() else (NO_VALUE,)
            return [Parameter(ParameterKind.OPTIONAL, opener, (closer,), default, allows_nesting=True)]
        case _:
            raise stream.create_error(f"has the unsupported argument type {letter}")
