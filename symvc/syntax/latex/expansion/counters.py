"""The author's own counters and count registers. Those of LaTeX and of packages have unknown values."""

from functools import partial

from symvc.syntax.latex.expansion.expander import REGISTER_ASSIGNMENT, Expander, Handler
from symvc.syntax.latex.expansion.meanings import Register
from symvc.syntax.latex.expansion.operands import (
    MAX_INTEGER,
    accept_expanded,
    evaluate_integer,
    read_expanded_name,
    read_integer,
    read_nonblank,
)

UNKNOWN_NUMBER = r"\thenumber"  # an undefined command, which is harmless in a label and unread elsewhere


def _add_values(first: int | None, second: int | None) -> int | None:
    if first is None or second is None or abs(first + second) > MAX_INTEGER:
        return None
    return first + second


def _handle_newcounter(expander: Expander) -> None:
    name = read_expanded_name(expander)
    if expander.stream.read_optional() is None:  # otherwise another counter resets it
        expander.assign(rf"\c@{name}", Register(0), is_global=True)


def _handle_counter_update(is_relative: bool, expander: Expander) -> None:
    name = rf"\c@{read_expanded_name(expander)}"
    value = evaluate_integer(expander, expander.stream.read_argument())
    if isinstance(register := expander.context.get_meaning(name), Register):
        expander.assign(name, Register(_add_values(register.value, value) if is_relative else value), is_global=True)


def _handle_shared_counter(expander: Expander) -> None:
    """From here on, LaTeX itself changes the counter."""
    expander.stream.accept("*")
    expander.assign(rf"\c@{read_expanded_name(expander)}", None, is_global=True)


def _handle_newcount(expander: Expander) -> None:
    expander.assign(expander.stream.read_name(), Register(0), is_global=True)


def _handle_assignment(expander: Expander) -> None:
    name = expander.stream.command.text
    accept_expanded(expander, "=")
    expander.assign(name, Register(read_integer(expander)))


def _handle_chardef(expander: Expander) -> None:
    name = expander.stream.read_token().text
    accept_expanded(expander, "=")
    expander.assign(name, Register(read_integer(expander), is_constant=True))


def _handle_arithmetic(is_addition: bool, expander: Expander) -> None:
    command, token = expander.stream.command, read_nonblank(expander)
    register = expander.context.get_meaning(token.text) if token else None
    if token is None or not isinstance(register, Register):
        expander.stream.push([token] if token else [])
        expander.emit(command)
        return
    if accept_expanded(expander, "b"):
        accept_expanded(expander, "y")
    operand = read_integer(expander)
    expander.assign(token.text, Register(_add_values(register.value, operand) if is_addition else None))


def _handle_number(expander: Expander) -> None:
    stream = expander.stream
    value = read_integer(expander)
    if value is None:
        stream.push(stream.create_tokens(UNKNOWN_NUMBER))
    else:
        stream.push(stream.create_tokens(*str(value)))


EXPANDABLE: dict[str, Handler] = {r"\the": _handle_number, r"\number": _handle_number}
EXECUTABLE: dict[str, Handler] = {
    REGISTER_ASSIGNMENT: _handle_assignment,
    r"\newcounter": _handle_newcounter,
    r"\setcounter": partial(_handle_counter_update, False),
    r"\addtocounter": partial(_handle_counter_update, True),
    r"\newcount": _handle_newcount,
    r"\chardef": _handle_chardef,
    r"\advance": partial(_handle_arithmetic, True),
    r"\multiply": partial(_handle_arithmetic, False),
    r"\divide": partial(_handle_arithmetic, False),
    **dict.fromkeys((r"\usecounter", r"\numberwithin", r"\counterwithin", r"\@addtoreset"), _handle_shared_counter),
}
