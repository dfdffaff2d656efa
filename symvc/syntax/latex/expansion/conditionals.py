r"""The tests of TeX's primitive conditionals. A test returns None if it is undecided."""

from collections.abc import Callable
from functools import partial

from symvc.syntax.latex.expansion.branches import DELIMITERS, PRIMITIVE_TESTS
from symvc.syntax.latex.expansion.context import ExpansionContext
from symvc.syntax.latex.expansion.distribution import is_kernel_command
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.expansion.meanings import FALSE, RELAX, TRUE, Alias, Macro, Meaning, Register, Undecided
from symvc.syntax.latex.expansion.operands import accept_expanded, compare_integers, read_integer
from symvc.syntax.latex.expansion.primitives import read_csname
from symvc.syntax.latex.tokens import Token, is_control_word

type Test = Callable[[Expander], bool | None]


def _run_test(test: Test, expander: Expander, is_negated: bool = False) -> None:
    if expander.limit_recursion():
        return
    conditional = expander.conditionals.begin_test()
    result = test(expander)
    expander.conditionals.select_branch(conditional, None if result is None else int(result == is_negated))


def _handle_unless(expander: Expander) -> None:
    name = expander.conditionals.resolve_name(expander.stream.read_token())
    _run_test(TESTS.get(name, _test_unknown), expander, is_negated=True)


def _handle_ifcase(expander: Expander) -> None:
    conditional = expander.conditionals.begin_test()
    expander.conditionals.select_branch(conditional, read_integer(expander), is_case=True)


def _handle_delimiter(delimiter: str, expander: Expander) -> None:
    expander.conditionals.handle_delimiter(delimiter)


def _test_unknown(_: Expander) -> None:
    return None


def _test_numbers(expander: Expander) -> bool | None:
    if (left := read_integer(expander)) is None:
        return None
    relation = accept_expanded(expander, "<", "=", ">")
    return compare_integers(left, relation, read_integer(expander))


def _test_odd(expander: Expander) -> bool | None:
    value = read_integer(expander)
    return None if value is None else value % 2 == 1


def _test_characters(expander: Expander) -> bool | None:
    r"""\if compares character codes, which all commands that are not expandable share."""
    expander.stream.skip_blanks()
    codes = []
    for _ in range(2):
        token = expander.read_expanded()
        if token is None or token.fault:
            return None
        if token.text == r"\noexpand":
            token = expander.stream.read_token()
        name = expander.conditionals.resolve_name(token) or r"\relax"
        if is_control_word(token.text):
            expander.stream.skip_blanks()
        codes.append(" " if token.is_blank else name)
    unknown = [code for code in codes if code[0] == "\\" and code != r"\relax"]
    if not unknown:
        return codes[0] == codes[1]
    if len(unknown) == 1 and r"\relax" not in codes and codes[1] in (r"\begin", r"\section", r"\item", r"\[", r"\par"):
        return False  # `\if0%` before a block of text
    return None


def _test_meanings(expander: Expander) -> bool | None:
    stream = expander.stream
    first = stream.read_token()
    second = stream.read_token(skip_blanks=is_control_word(first.text))
    return compare_meanings(expander.context, first, second)


def compare_meanings(context: ExpansionContext, first: Token, second: Token) -> bool | None:
    if first.fault or second.fault:
        return None
    if first.text == second.text:
        return True
    left, right = _get_comparable(context, first.text), _get_comparable(context, second.text)
    is_defined = [_is_defined(context, token.text) for token in (first, second)]
    if None in is_defined:
        return None
    if not all(is_defined):
        return not any(is_defined)
    if isinstance(left, Undecided) or isinstance(right, Undecided):
        return False if RELAX in (left, right) else None
    if isinstance(left, Macro) and isinstance(right, Macro):
        return left == right and (left.is_long, left.is_protected) == (right.is_long, right.is_protected)
    if isinstance(left, Register) or isinstance(right, Register):
        return None
    if left == right:
        return True
    if RELAX in (left, right) or any(
        isinstance(operand, Alias) and len(operand.target) == 1 for operand in (left, right)
    ):
        return False
    return None if any(_is_opaque(operand) for operand in (left, right)) else False


def _is_defined(context: ExpansionContext, name: str) -> bool | None:
    if name in (r"\@empty", r"\@nil", r"\@nnil") and name not in context.table.meanings:
        return name != r"\@nil"
    return context.is_defined(name)


def _get_comparable(context: ExpansionContext, name: str) -> Meaning:
    meaning = context.get_meaning(name) or Alias(name)
    return Macro(()) if meaning == Alias(r"\empty") else meaning  # not expanded elsewhere: in KaTeX it is a symbol


def _is_opaque(meaning: Meaning) -> bool:
    """Whether `meaning` is a command of the distribution that may be a macro with any body."""
    if not isinstance(meaning, Alias) or meaning in (TRUE, FALSE):
        return False
    return not is_kernel_command(meaning.target) or meaning.target not in (r"\par", r"\def", r"\let")


def _test_defined(expander: Expander) -> bool | None:
    return expander.context.is_defined(expander.stream.read_token().text)


def _test_csname(expander: Expander) -> bool | None:
    name = read_csname(expander)
    return None if name is None else expander.context.is_defined(name)


TESTS: dict[str, Test] = {
    r"\iftrue": lambda _: True,
    r"\iffalse": lambda _: False,
    r"\ifmmode": lambda expander: expander.is_math_mode,
    r"\if": _test_characters,
    r"\ifx": _test_meanings,
    r"\ifnum": _test_numbers,
    r"\ifodd": _test_odd,
    r"\ifdefined": _test_defined,
    r"\ifcsname": _test_csname,
}
EXPANDABLE: dict[str, Handler] = {
    **{name: partial(_run_test, TESTS.get(name, _test_unknown)) for name in PRIMITIVE_TESTS},
    **{name: partial(_handle_delimiter, delimiter) for name, delimiter in DELIMITERS.items()},
    r"\ifcase": _handle_ifcase,
    r"\unless": _handle_unless,
}
