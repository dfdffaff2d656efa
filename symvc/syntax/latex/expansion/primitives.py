"""Groups, prefixes, and the primitives that control expansion."""

from functools import partial

from symvc.syntax.latex.expansion.branches import (
    DELIMITERS,
    UNDECIDED_ARGUMENTS,
    UNDECIDED_FAULT,
    State,
    mark_arguments_undecided,
)
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.expansion.meanings import RELAX, normalize_blanks
from symvc.syntax.latex.tokens import Token

MAX_NAME_LENGTH = 500  # of a command that \csname builds


def read_csname(expander: Expander) -> str | None:
    r"""The command that the tokens up to \endcsname spell. None if one of them is unknown."""
    expander.stream.skip_blanks()
    tokens: list[Token] = []
    while (token := expander.read_expanded()) and len(tokens) < MAX_NAME_LENGTH:
        if token.text == r"\endcsname":
            is_known = not any(part.is_command or part.fault for part in tokens)
            return "\\" + "".join(normalize_blanks(tokens)) if is_known and tokens else None
        tokens.append(token)
    expander.stream.push([*tokens, token] if token else tokens)
    return None


def _handle_csname(expander: Expander) -> None:
    stream, context = expander.stream, expander.context
    if (name := read_csname(expander)) is None:
        stream.push([Token("?", stream.command.offset, UNDECIDED_FAULT)])
        return
    if context.get_meaning(name) is None and context.is_defined(name) is False:
        context.table.assign(name, RELAX)
    stream.push(stream.create_tokens(name))


def _handle_expandafter(expander: Expander) -> None:
    stream, conditionals = expander.stream, expander.conditionals
    first, second = stream.read_token(), stream.read_token()
    if conditionals.state is State.UNDECIDED and conditionals.resolve_name(second) in DELIMITERS:
        conditionals.open[-1].has_trailing_arguments = True
        is_verbatim = first.text in (r"\comment", r"\verbatim")
        stream.push([first if is_verbatim else first._replace(fault=UNDECIDED_FAULT), second])
        return
    if not expander.expand_operand(second):
        stream.push([second])
    stream.push([first])


def _handle_string(expander: Expander) -> None:
    _push_characters(expander, expander.stream.read_token().text)


def _handle_detokenize(expander: Expander) -> None:
    stream = expander.stream
    while stream.accept(r"\expandafter"):
        _handle_expandafter(expander)
    _push_characters(expander, "".join(normalize_blanks(stream.read_argument())))


def _push_characters(expander: Expander, text: str) -> None:
    """A character that would act as syntax is replaced by its full-width form, which is inert."""
    inert = text.translate(str.maketrans("\\{}$%#", "＼｛｝＄％＃"))
    expander.stream.push(expander.stream.create_tokens(*inert))


def _handle_prefix(prefix: str, expander: Expander) -> None:
    if expander.is_math_mode and not expander.stream.peek().startswith("\\"):
        expander.emit(expander.stream.command)  # a macro of this name, in a preamble that was not found
    else:
        expander.prefixes.add(prefix)


def _handle_opening_brace(expander: Expander) -> None:
    if expander.has_groups:
        expander.context.table.begin_group("{", expander.argument_owner)
    expander.argument_owner = ""
    expander.emit(Token("{", expander.stream.command.offset))


def _handle_closing_brace(expander: Expander) -> None:
    group = expander.context.table.end_group("{") if expander.has_groups else None
    expander.argument_owner = group.command if group else ""
    expander.emit(Token("}", expander.stream.command.offset))


def _handle_begingroup(expander: Expander) -> None:
    expander.context.table.begin_group(r"\begingroup")


def _handle_endgroup(expander: Expander) -> None:
    expander.context.table.end_group(r"\begingroup")


def _handle_bgroup(expander: Expander) -> None:
    r"""In text, the output's braces stay balanced: \bgroup and \egroup are often in different macros."""
    if expander.is_math_mode:
        _handle_opening_brace(expander)
    else:
        expander.context.table.begin_group("{")


def _handle_egroup(expander: Expander) -> None:
    if expander.is_math_mode:
        _handle_closing_brace(expander)
    else:
        expander.context.table.end_group("{")


EXPANDABLE: dict[str, Handler] = {
    r"\csname": _handle_csname,
    r"\expandafter": _handle_expandafter,
    r"\string": _handle_string,
    r"\detokenize": _handle_detokenize,
}
EXECUTABLE: dict[str, Handler] = {
    "{": _handle_opening_brace,
    "}": _handle_closing_brace,
    r"\bgroup": _handle_bgroup,
    r"\egroup": _handle_egroup,
    r"\begingroup": _handle_begingroup,
    r"\endgroup": _handle_endgroup,
    r"\endinput": lambda expander: expander.end_input(finishes_line=True),
    UNDECIDED_ARGUMENTS: mark_arguments_undecided,
    **{prefix: partial(_handle_prefix, prefix) for prefix in (r"\global", r"\long", r"\protected", r"\outer")},
}
