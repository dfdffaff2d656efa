"""Conditionals that take their branches as arguments: those of the LaTeX kernel, ifthen, etoolbox and xparse."""

from functools import partial
from pathlib import PurePosixPath

from symvc.syntax.latex.expansion.branches import choose_argument, choose_tokens
from symvc.syntax.latex.expansion.conditionals import Test
from symvc.syntax.latex.expansion.context import ExpansionContext
from symvc.syntax.latex.expansion.distribution import is_distribution_file
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.expansion.meanings import (
    BOOLEAN_TRUE,
    FALSE,
    NO_VALUE,
    RELAX,
    TRUE,
    Macro,
    normalize_blanks,
    remove_ignored_spaces,
)
from symvc.syntax.latex.expansion.operands import (
    accept_expanded,
    compare_integers,
    evaluate_integer,
    expand_fully,
    read_expanded_name,
    read_integer,
)
from symvc.syntax.latex.tokens import LatexSyntaxError, Token, detokenize


def _negate(result: bool | None) -> bool | None:
    return None if result is None else not result


def is_undefined_or_relax(context: ExpansionContext, name: str) -> bool | None:
    return context.table.meanings.get(name) == RELAX or _negate(context.is_defined(name))


def _get_boolean(context: ExpansionContext, name: str) -> bool | None:
    meaning = context.get_meaning(rf"\if{name}")
    if meaning == TRUE or name == "true":
        return True
    return False if meaning == FALSE or name == "false" else None


def _test_boolean(expander: Expander) -> bool | None:
    name = read_expanded_name(expander)
    return expander.is_math_mode if name == "mmode" else _get_boolean(expander.context, name)


def _test_undefined_name(expander: Expander) -> bool | None:
    name = read_expanded_name(expander)
    return None if name == "?" else is_undefined_or_relax(expander.context, "\\" + name)


def _test_undefined_command(expander: Expander) -> bool | None:
    return is_undefined_or_relax(expander.context, expander.stream.read_name() or r"\undefined")


def _test_defined_command(expander: Expander) -> bool | None:
    return expander.context.is_defined(expander.stream.read_name() or r"\undefined")


def _test_empty_macro(expander: Expander) -> bool | None:
    meaning = expander.context.get_meaning(expander.stream.read_name())
    return not meaning.body and not meaning.parameters if isinstance(meaning, Macro) else None


def _test_blank(expander: Expander) -> bool:
    return not expander.stream.read_name()


def _test_same_source(expander: Expander) -> bool:
    first, second = expander.stream.read_argument(), expander.stream.read_argument()
    return _normalize(first) == _normalize(second)


def _test_same_expansion(expander: Expander) -> bool | None:
    sides = [expand_fully(expander, expander.stream.read_argument()) for _ in range(2)]
    first, second = (None if side is None else _normalize(side) for side in sides)
    if first is None or second is None:
        return None
    if first == second:
        return True
    for text in (*first, *second):
        is_operand = text in (r"\value", r"\jobname", r"\arabic") or text.startswith(r"\the")
        if text[0] == "\\" and (is_operand or (first and second) or not expander.context.is_defined(text)):
            return None  # the command may expand to anything
    return False


def _normalize(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(text for text in remove_ignored_spaces(normalize_blanks(tokens)) if text != r"\empty")


def _test_comparison(expander: Expander) -> bool | None:
    stream = expander.stream
    left, relation, right = stream.read_argument(), stream.read_name(), stream.read_argument()
    return compare_integers(evaluate_integer(expander, left), relation, evaluate_integer(expander, right))


def _test_odd(expander: Expander) -> bool | None:
    value = evaluate_integer(expander, expander.stream.read_argument())
    return None if value is None else value % 2 == 1


def _test_loaded(suffix: str, expander: Expander) -> bool | None:
    return expander.context.is_loaded(read_expanded_name(expander) + suffix)


def _test_file(expander: Expander) -> bool | None:
    name = read_expanded_name(expander).strip('"')
    if name == "?" or expander.find_file is None:
        return None
    if expander.find_file(name):
        return True
    if is_distribution_file(name) or PurePosixPath(name).suffix in (".aux", ".bbl", ".toc"):
        return None  # it depends on the installation, or on an earlier run
    return False


def _test_ifthen(expander: Expander) -> bool | None:
    """ifthen's operators have no precedence, and apply from left to right."""
    child = expander.create_child(expander.stream.read_argument())
    try:
        result = _read_ifthen_expression(child, depth=0)
    except LatexSyntaxError:
        return None
    return None if child.stream.peek() else result


def _read_ifthen_expression(expander: Expander, depth: int) -> bool | None:
    result = _read_ifthen_operand(expander, depth)
    while (operator := expander.stream.peek().lower()) in (r"\and", r"\or"):
        expander.stream.read_token()
        operands = (result, _read_ifthen_operand(expander, depth))
        dominant = operator == r"\or"
        if dominant in operands:
            result = dominant
        elif None in operands:
            result = None
        else:
            result = not dominant
    return result


def _read_ifthen_operand(expander: Expander, depth: int) -> bool | None:
    stream = expander.stream
    if depth > 20:
        raise stream.create_error("has a test that is nested more than 20 deep")
    if stream.accept(r"\not") or stream.accept(r"\NOT"):
        return _negate(_read_ifthen_operand(expander, depth + 1))
    if stream.accept(r"\("):
        result = _read_ifthen_expression(expander, depth + 1)
        return result if stream.accept(r"\)") else None
    if test := IFTHEN_TESTS.get(stream.peek()):
        stream.read_token()
        return test(expander)
    left = read_integer(expander)
    relation = accept_expanded(expander, "<", "=", ">")
    return compare_integers(left, relation, read_integer(expander))


def _handle_ifnextchar(expander: Expander) -> None:
    stream = expander.stream
    expected, if_true, if_false = stream.read_name(), stream.read_argument(), stream.read_argument()
    following = stream.peek()
    choose_tokens(expander, following == expected or (following, expected) == ("{", r"\bgroup"), if_true, if_false)


def _handle_ifstar(expander: Expander) -> None:
    if_true, if_false = expander.stream.read_argument(), expander.stream.read_argument()
    choose_tokens(expander, expander.stream.accept("*"), if_true, if_false)


IFTHEN_TESTS: dict[str, Test] = {
    r"\boolean": _test_boolean,
    r"\equal": _test_same_expansion,
    r"\isundefined": lambda expander: _negate(_test_defined_command(expander)),
    r"\isempty": _test_blank,
    r"\isodd": _test_odd,
}
TESTS: dict[str, Test] = {
    r"\ifthenelse": _test_ifthen,
    r"\ifbool": _test_boolean,
    r"\ifdef": _test_defined_command,
    r"\ifundef": _test_undefined_command,
    r"\@ifundefined": _test_undefined_name,
    r"\ifdefempty": _test_empty_macro,
    r"\ifblank": _test_blank,
    r"\ifstrequal": _test_same_source,
    r"\ifnumcomp": _test_comparison,
    r"\ifnumodd": _test_odd,
    r"\@ifpackageloaded": partial(_test_loaded, ".sty"),
    r"\@ifclassloaded": partial(_test_loaded, ".cls"),
    r"\IfFileExists": _test_file,
    r"\IfNoValueTF": lambda expander: detokenize(expander.stream.read_argument()).strip() == NO_VALUE,
    r"\IfBooleanTF": lambda expander: expander.stream.read_name() == BOOLEAN_TRUE,
}


def _handle_test(name: str, expander: Expander) -> None:
    if not expander.limit_recursion():
        choose_argument(expander, TESTS[name](expander))


EXPANDABLE: dict[str, Handler] = {name: partial(_handle_test, name) for name in TESTS}
EXECUTABLE: dict[str, Handler] = {r"\@ifnextchar": _handle_ifnextchar, r"\@ifstar": _handle_ifstar}
