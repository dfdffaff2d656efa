"""One call of a macro: reading its arguments, and substituting them into its body."""

from symvc.syntax.latex.expansion.meanings import BOOLEAN_FALSE, BOOLEAN_TRUE, Macro, Parameter, ParameterKind
from symvc.syntax.latex.expansion.stream import TokenStream, strip_braces
from symvc.syntax.latex.tokens import LatexSyntaxError, Token

MAX_EXPANSION = 200_000  # the tokens that one use of a macro may produce


def call_macro(macro: Macro, stream: TokenStream) -> list[Token]:
    """The tokens of the body take the offset of the call; those of the arguments keep their own."""
    name, offset, _ = stream.command
    if not all(text == " " or stream.accept(text) for text in macro.prefix):
        raise LatexSyntaxError(f"this use of {name} does not match its definition", offset)
    arguments = [_read_parameter(parameter, stream) for parameter in macro.parameters]
    _read_reordered_scripts(macro, arguments, stream)
    expansion: list[Token] = []
    for part in macro.body:
        if isinstance(part, str):
            expansion.append(Token(part, offset))
        elif part < len(arguments) and len(expansion) <= MAX_EXPANSION:
            expansion += arguments[part]
        else:
            raise LatexSyntaxError(f"{name} has no argument #{part + 1}, or it is too long", offset)
    return expansion


def _read_parameter(parameter: Parameter, stream: TokenStream) -> list[Token]:
    match parameter.kind:
        case ParameterKind.MANDATORY:
            return stream.read_argument()
        case ParameterKind.DELIMITED:
            if not stream.consumed:
                stream.skip_blanks()  # these follow the name of the macro
            return strip_braces(stream.read_until(*parameter.closer))
        case ParameterKind.BEFORE_BRACE:
            argument = stream.read_until("{")
            stream.put_back(len(stream.consumed) - 1)
            return argument
        case ParameterKind.FLAG:
            return stream.create_tokens(BOOLEAN_TRUE if stream.accept(parameter.opener) else BOOLEAN_FALSE)
        case ParameterKind.SCRIPT if stream.accept(parameter.opener):
            return stream.read_argument()
        case ParameterKind.OPTIONAL if parameter.opener == stream.peek() == "{":
            return stream.read_argument()
        case ParameterKind.OPTIONAL if stream.accept(parameter.opener):
            opener = (parameter.opener,) if parameter.allows_nesting else ()
            return strip_braces(stream.read_until(*parameter.closer, opener=opener))
        case _:
            return stream.create_tokens(*parameter.default)


def _read_reordered_scripts(macro: Macro, arguments: list[list[Token]], stream: TokenStream) -> None:
    """The scripts of xparse's `e{^_}` may come in either order."""
    for index in reversed(range(len(arguments))):
        parameter = macro.parameters[index]
        if parameter.kind is not ParameterKind.SCRIPT:
            return
        if arguments[index] == stream.create_tokens(*parameter.default) and stream.accept(parameter.opener):
            arguments[index] = stream.read_argument()
