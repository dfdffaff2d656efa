"""The commands that define macros."""

import re
from dataclasses import replace
from functools import partial

from symvc.syntax.latex.expansion.branches import FI, IF_UNDECIDED
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.expansion.meanings import (
    FALSE,
    RELAX,
    UNDEFINED,
    Alias,
    Macro,
    Meaning,
    Parameter,
    ParameterKind,
    Undecided,
    create_optional,
    normalize_blanks,
    parse_body,
    remove_ignored_spaces,
)
from symvc.syntax.latex.expansion.operands import expand_fully
from symvc.syntax.latex.expansion.package_conditionals import is_undefined_or_relax
from symvc.syntax.latex.expansion.stream import TokenStream
from symvc.syntax.latex.expansion.table import merge_meanings
from symvc.syntax.latex.expansion.xparse import parse_specification
from symvc.syntax.latex.tokens import Token, detokenize

# These assign a meaning that is not computed here. The first argument is the name.
OPAQUE_DEFINERS = r"""
    \pgfmathsetmacro \pgfmathtruncatemacro \pgfmathsetlengthmacro \futurelet \newcommandx \renewcommandx \patchcmd
    \xpatchcmd \FPeval \FPset \newcommandtwoopt \renewcommandtwoopt \eappto \xappto \epreto \xpreto \numdef
"""


def define_macro(expander: Expander, name: str, meaning: Meaning, mode: str) -> None:
    r"""`mode` is "new", "provide" or "renew".

    \newcommand on the author's own macro is an error: TeX and Pandoc keep the old meaning, and MathJax takes the new.
    """
    context = expander.context
    previous = context.table.meanings.get(name)
    if mode == "provide" and is_undefined_or_relax(context, name) is False:
        expander.prefixes.clear()
    elif mode != "renew" and isinstance(previous, Macro | Undecided):
        expander.assign(name, merge_meanings([previous, meaning]))
    else:
        expander.assign(name, meaning)


def read_parameter_count(stream: TokenStream) -> int:
    digit = detokenize(stream.read_optional() or ()).strip() or "0"
    if not re.fullmatch("[0-9]", digit):
        raise stream.create_error("takes 0 to 9 parameters")
    return int(digit)


def read_parameters(stream: TokenStream) -> tuple[Parameter, ...]:
    r"""The `[count][default]` of \newcommand."""
    parameters = [Parameter() for _ in range(read_parameter_count(stream))]
    if parameters and (default := stream.read_optional()) is not None:
        parameters[0] = create_optional(normalize_blanks(default))
    return tuple(parameters)


def read_overlay_marker(stream: TokenStream) -> bool:
    r"""Whether beamer's `<>` follows, as in \newcommand<>."""
    return stream.accept("<") and stream.accept(">")


def _handle_newcommand(mode: str, is_robust: bool, expander: Expander) -> None:
    stream = expander.stream
    is_long = not stream.accept("*")
    has_overlay = read_overlay_marker(stream)
    name, parameters = stream.read_name(), read_parameters(stream)
    is_protected = is_robust or any(parameter.kind is ParameterKind.OPTIONAL for parameter in parameters)
    macro = Macro(parse_body(stream.read_argument()), parameters, (), is_protected, is_long)
    define_macro(expander, name, Undecided() if has_overlay else macro, mode)


def _handle_document_command(mode: str, expander: Expander) -> None:
    stream = expander.stream
    name, parameters = stream.read_name(), parse_specification(stream.read_argument())
    body = parse_body(stream.read_argument())
    define_macro(expander, name, Undecided() if parameters is None else Macro(body, parameters, (), True), mode)


def _read_defined_name(expander: Expander) -> str:
    """In text, the name may be an active character, whose definition is then ignored."""
    token = expander.stream.read_token()
    if expander.is_math_mode and not token.is_command:
        raise expander.stream.create_error("is not followed by a command")
    return token.text


def _handle_def(is_global: bool, is_expanded: bool, expander: Expander) -> None:
    stream = expander.stream
    name = _read_defined_name(expander)
    stream.skip_blanks()
    parameter_text = stream.read_until("{")
    stream.put_back(len(stream.consumed) - 1)
    source = stream.read_argument()
    body = expand_fully(expander, source) if is_expanded else source
    if body is None or (is_expanded and any(token.text == name for token in body)):  # its old meaning is unknown
        expander.assign(name, Undecided(), is_global)
        return
    prefix, *closers = _split_parameter_text(remove_ignored_spaces(parse_body(parameter_text)))
    parameters = [Parameter(ParameterKind.DELIMITED, closer=closer) if closer else Parameter() for closer in closers]
    if closers and closers[-1] == ("#",):
        parameters[-1] = Parameter(ParameterKind.BEFORE_BRACE)
    flags = (r"\protected" in expander.prefixes, r"\long" in expander.prefixes)
    expander.assign(name, Macro(parse_body(body), tuple(parameters), prefix, *flags), is_global)


def _split_parameter_text(parts: tuple[str | int, ...]) -> list[tuple[str, ...]]:
    """The tokens before the first parameter, and those after each."""
    delimiters: list[list[str]] = [[]]
    for part in parts:
        if isinstance(part, int):
            delimiters.append([])
        else:
            delimiters[-1].append(r"\par" if part == "\n\n" else part)
    return [tuple(delimiter) for delimiter in delimiters]


def _copy_meaning(expander: Expander, name: str, source: str) -> None:
    context = expander.context
    meaning = context.get_meaning(source)
    if meaning is None:
        meaning = UNDEFINED if "undefined" in source.lower() else Alias(source)
    expander.assign(name, meaning)


def _handle_let(expander: Expander) -> None:
    stream = expander.stream
    name = _read_defined_name(expander)
    stream.accept("=")
    source = stream.read_token()
    if source.fault:
        expander.assign(name, Undecided())
    else:
        _copy_meaning(expander, name, source.text)


def _handle_command_copy(expander: Expander) -> None:
    _copy_meaning(expander, expander.stream.read_name(), expander.stream.read_name() or RELAX.target)


def _handle_newif(expander: Expander) -> None:
    name = expander.stream.read_token().text
    expander.assign(name, FALSE)
    for value in ("true", "false"):
        expander.assign(f"\\{name[3:]}{value}", Macro((r"\let", name, rf"\if{value}")))


def _handle_operator(expander: Expander) -> None:
    stream = expander.stream
    stream.accept("*")
    name, body = stream.read_name(), parse_body(stream.read_argument())
    define_macro(expander, name, Macro((r"\operatorname", "{", *body, "}"), is_protected=True), "new")


def _handle_paired_delimiter(variant: str, expander: Expander) -> None:
    """mathtools passes a star and an optional size first. `variant` is the suffix of the command's name."""
    stream = expander.stream
    name = stream.read_name()
    count = read_parameter_count(stream) if variant else 1
    before = parse_body(stream.read_argument()) if variant == "XPP" else ()
    left, right = parse_body(stream.read_argument()), parse_body(stream.read_argument())
    after = parse_body(stream.read_argument()) if variant == "XPP" else ()
    content = parse_body(stream.read_argument()) if variant else (0,)
    parts = (r"\begingroup", *before, r"\left", *left, *content, r"\right", *right, *after, r"\endgroup")
    body = tuple(part if isinstance(part, str) else part + 2 for part in parts)
    parameters = (Parameter(ParameterKind.FLAG, "*"), create_optional(), *(Parameter() for _ in range(count)))
    define_macro(expander, name, Macro(body, parameters, is_protected=True), "new")


def _handle_addition(is_global: bool, is_prepended: bool, expander: Expander) -> None:
    r"""\appto, \preto and their relatives. Additions to the commands of the distribution only change the layout."""
    name, addition = expander.stream.read_name(), parse_body(expander.stream.read_argument())
    if isinstance(macro := expander.context.table.meanings.get(name), Macro):
        body = (*addition, *macro.body) if is_prepended else (*macro.body, *addition)
        expander.context.budget -= len(body)
        expander.assign(name, replace(macro, body=body), is_global)


def _handle_opaque_definer(expander: Expander) -> None:
    stream = expander.stream
    stream.accept("*")
    name = stream.read_name()
    if name in expander.context.table.meanings or not expander.context.is_predefined(name or "?"):
        expander.assign(name, Undecided())
    stream.push(stream.create_tokens(r"\@gobblegroups"))


def _handle_symbol_declaration(expander: Expander) -> None:
    """These select a glyph. A standard symbol keeps its meaning; the author's macro of that name is lost."""
    stream = expander.stream
    name = stream.read_name()
    if name in expander.context.table.meanings:
        expander.assign(name, Alias(name))
    stream.push(stream.create_tokens(r"\@gobblegroups"))


def _discard_groups(expander: Expander) -> None:
    stream = expander.stream
    while stream.peek() in ("{", "["):
        if stream.read_optional() is None:
            stream.read_argument()


def _handle_foreach(expander: Expander) -> None:
    """The variables of a loop are undecided in its body, which is read once."""
    stream = expander.stream
    variables = [token.text for token in stream.read_until("i", "n") if token.is_command]
    stream.read_argument()
    if stream.peek() == "{":
        offset, body = stream.command.offset, stream.read_argument()
        shadowing = [text for name in variables for text in (r"\pgfmathsetmacro", name, "{", "}", r"\relax")]
        opening = stream.create_tokens(r"\begingroup", IF_UNDECIDED, *shadowing)
        stream.push([*opening, *body, Token(FI, offset), Token(r"\endgroup", offset)])


EXECUTABLE: dict[str, Handler] = {
    **{rf"\{mode}command": partial(_handle_newcommand, mode, False) for mode in ("new", "renew", "provide")},
    **{rf"\{mode}robustcmd": partial(_handle_newcommand, mode, True) for mode in ("new", "renew", "provide")},
    r"\DeclareRobustCommand": partial(_handle_newcommand, "renew", True),
    **{
        rf"\{verb}{variant}DocumentCommand": partial(_handle_document_command, mode)
        for verb, mode in {"New": "new", "Renew": "renew", "Provide": "provide", "Declare": "renew"}.items()
        for variant in ("", "Expandable")
    },
    r"\def": partial(_handle_def, False, False),
    r"\gdef": partial(_handle_def, True, False),
    **dict.fromkeys((r"\edef", r"\protected@edef"), partial(_handle_def, False, True)),
    **dict.fromkeys((r"\xdef", r"\protected@xdef"), partial(_handle_def, True, True)),
    r"\let": _handle_let,
    **{rf"\{verb}CommandCopy": _handle_command_copy for verb in ("New", "Renew", "Declare")},
    r"\LetLtxMacro": _handle_command_copy,
    r"\newif": _handle_newif,
    r"\DeclareMathOperator": _handle_operator,
    **{
        rf"\DeclarePairedDelimiter{variant}": partial(_handle_paired_delimiter, variant) for variant in ("", "X", "XPP")
    },
    r"\appto": partial(_handle_addition, False, False),
    r"\preto": partial(_handle_addition, False, True),
    r"\gpreto": partial(_handle_addition, True, True),
    **dict.fromkeys((r"\gappto", r"\g@addto@macro"), partial(_handle_addition, True, False)),
    **dict.fromkeys(OPAQUE_DEFINERS.split(), _handle_opaque_definer),
    **{rf"\DeclareMath{kind}": _handle_symbol_declaration for kind in ("Symbol", "Delimiter", "Accent", "Alphabet")},
    r"\@gobblegroups": _discard_groups,
    r"\foreach": _handle_foreach,
}
