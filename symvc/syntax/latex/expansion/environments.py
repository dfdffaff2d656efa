r"""\begin and \end, and the commands that define environments.

An environment is a group. In text, the output for one that the author defined is a single token `\begin{NAME}`, the
expansion of its opening code, OPENING_CODE_END, its body, its closing code, and a single token `\end{NAME}`. In a
formula it has none of these three markers. Any other environment keeps its separate tokens.
"""

from dataclasses import replace
from functools import partial

from symvc.syntax.latex.expansion.definitions import define_macro, read_overlay_marker, read_parameters
from symvc.syntax.latex.expansion.expander import OPENING_CODE_END, Expander, Handler
from symvc.syntax.latex.expansion.meanings import (
    Alias,
    Body,
    Macro,
    Meaning,
    Parameter,
    ParameterKind,
    Undecided,
    parse_body,
)
from symvc.syntax.latex.expansion.operands import expand_text
from symvc.syntax.latex.expansion.overlays import begin_overlay_environment, skip_overlay
from symvc.syntax.latex.expansion.xparse import parse_specification
from symvc.syntax.latex.tokens import UNDECIDED, Token, detokenize

FINISH_ENVIRONMENT = r"\<finish environment>"


def spell_end(name: str) -> tuple[str, ...]:
    return (r"\end", "{", *name, "}")


def skip_environment_body(expander: Expander, name: str, boundary: str = r"\end") -> bool:
    """Discard the unexpanded tokens before `boundary{name}`. Returns False, and discards none, if it is absent."""
    stream, ending = expander.stream, [boundary, "{", *name, "}"]
    recent: list[str] = []
    count = 0
    if expander.context.budget < 0:
        return False
    for count, token in enumerate(stream.look_ahead(), start=1):
        recent = [*recent[1 - len(ending) :], token.text]
        if recent == ending:
            for _ in range(count - len(ending)):
                stream.pop()
            return True
    expander.context.budget -= count
    return False


def _read_environment_name(expander: Expander) -> str:
    tokens = expander.stream.read_argument()
    name = expand_text(expander, tokens) if any(token.is_command for token in tokens) else None
    return (detokenize(tokens) if name is None else name).strip()


def _get_opening_code(expander: Expander, name: str) -> Meaning | None:
    meanings = expander.context.table.meanings
    opening = meanings.get(f"\\{name}")
    if rf"\end{name}" not in meanings or opening == Alias(f"\\{name}"):
        return None
    return opening


def _handle_begin(expander: Expander) -> None:
    stream, context = expander.stream, expander.context
    name = _read_environment_name(expander)
    offset = stream.command.offset
    if name == "document" and context.begin_document_hook:
        stream.push([*context.begin_document_hook, *stream.create_tokens(r"\begin", "{", *name, "}")])
        context.begin_document_hook = []
        return
    opening = _get_opening_code(expander, name)
    if opening is None and begin_overlay_environment(expander, name):
        return
    if expander.has_groups and name != "document":
        context.table.begin_group(name)
    expander.argument_owner = ""
    if opening is None or isinstance(opening, Undecided):
        if opening is not None:
            expander.emit(Token(rf"\begin{{{name}}}", offset, f"{UNDECIDED} the definition of the environment {name}"))
        expander.emit(*stream.create_tokens(r"\begin", "{", *name, "}"))
        if not expander.is_math_mode:
            skip_overlay(expander)
        return
    expansion = expander.expand_call(opening) if isinstance(opening, Macro) else stream.create_tokens(f"\\{name}")
    if not expander.is_math_mode:
        expander.emit(Token(rf"\begin{{{name}}}", offset))
        expander.opening_code_ends.append(len(stream.pending))
    stream.push(expansion)


def _handle_end(expander: Expander) -> None:
    stream = expander.stream
    name = _read_environment_name(expander)
    opening = _get_opening_code(expander, name)
    if opening is not None and not isinstance(opening, Undecided):
        stream.push(stream.create_tokens(rf"\end{name}", FINISH_ENVIRONMENT, "{", *name, "}"))
        return
    if name == "frame":
        expander.context.last_slide = None
    expander.context.table.end_group(name)
    expander.argument_owner = ""
    expander.emit(*stream.create_tokens(*spell_end(name)))


def _finish_environment(expander: Expander) -> None:
    name = expander.stream.read_name()
    expander.context.table.end_group(name)
    if not expander.is_math_mode:
        expander.emit(*expander.stream.create_tokens(rf"\end{{{name}}}"))


def _define_environment(expander: Expander, name: str, opening: Meaning, closing: Meaning, mode: str) -> None:
    if f"\\{name}" not in expander.context.reserved:
        define_macro(expander, f"\\{name}", opening, mode)
        define_macro(expander, rf"\end{name}", closing, mode)


def _handle_newenvironment(expander: Expander) -> None:
    stream = expander.stream
    stream.accept("*")
    has_overlay = read_overlay_marker(stream)
    name, parameters = _read_environment_name(expander), read_parameters(stream)
    if has_overlay:
        parameters += (Parameter(ParameterKind.OPTIONAL, "<", (">",), ()),)
    opening, closing = parse_body(stream.read_argument()), parse_body(stream.read_argument())
    _define_environment(expander, name, Macro(opening, parameters), Macro(closing), "renew")


def _mark_body(code: Body, body_index: int) -> Body:
    """Where the body is an argument, the opening code ends before that argument."""
    if body_index not in code:
        return code
    index = code.index(body_index)
    return (*code[:index], OPENING_CODE_END, *code[index:])


def _handle_environ(expander: Expander) -> None:
    r"""The environ package passes the body as \BODY."""
    stream = expander.stream
    name, parameters = _read_environment_name(expander), read_parameters(stream)
    code = tuple(len(parameters) if part == r"\BODY" else part for part in parse_body(stream.read_argument()))
    closing = parse_body(stream.read_optional() or ())
    body_parameter = Parameter(ParameterKind.DELIMITED, closer=spell_end(name))
    opening = Macro((*_mark_body(code, len(parameters)), *spell_end(name)), (*parameters, body_parameter))
    _define_environment(expander, name, opening, Macro(closing), "renew")


def _handle_document_environment(mode: str, expander: Expander) -> None:
    stream = expander.stream
    name = _read_environment_name(expander)
    parameters = parse_specification(stream.read_argument(), spell_end(name))
    opening, closing = parse_body(stream.read_argument()), parse_body(stream.read_argument())
    if parameters is None:
        _define_environment(expander, name, Undecided(), Undecided(), mode)
        return
    macro = Macro(opening, parameters)
    if parameters and parameters[-1].closer == spell_end(name):
        macro, closing = (
            replace(macro, body=(*_mark_body(opening, len(parameters) - 1), *closing, *spell_end(name))),
            (),
        )
    elif any(isinstance(part, int) for part in closing):  # the closing code uses the arguments
        macro, closing = replace(macro, body=(r"\def", rf"\end{name}", "{", *closing, "}", *opening)), ()
    _define_environment(expander, name, macro, Macro(closing), mode)


EXECUTABLE: dict[str, Handler] = {
    r"\begin": _handle_begin,
    r"\end": _handle_end,
    FINISH_ENVIRONMENT: _finish_environment,
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _handle_newenvironment),
    **dict.fromkeys((r"\NewEnviron", r"\RenewEnviron"), _handle_environ),
    **{rf"\{verb}DocumentEnvironment": partial(_handle_document_environment, "renew") for verb in ("New", "Renew")},
    r"\DeclareDocumentEnvironment": partial(_handle_document_environment, "renew"),
    r"\ProvideDocumentEnvironment": partial(_handle_document_environment, "provide"),
}
