r"""The options of a local package or class, and \AtBeginDocument."""

from symvc.syntax.latex.expansion.branches import FI, IF_UNDECIDED
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.expansion.meanings import Macro, parse_body


def _handle_at_begin_document(expander: Expander) -> None:
    stream, context = expander.stream, expander.context
    code = stream.read_argument()
    if not context.is_in_preamble:
        stream.push(code)
    elif context.table.is_in_undecided_branch:
        context.begin_document_hook += [*stream.create_tokens(IF_UNDECIDED), *code, *stream.create_tokens(FI)]
    else:
        context.begin_document_hook += code


def _handle_declare_option(expander: Expander) -> None:
    stream = expander.stream
    name = "*" if stream.accept("*") else stream.read_name()
    expander.assign(rf"\ds@{name}", Macro(parse_body(stream.read_argument())))
    expander.declared_options.append(name)


def _run_options(expander: Expander, names: list[str]) -> None:
    commands = [rf"\ds@{name}" for name in names if name in expander.declared_options]
    expander.stream.push(expander.stream.create_tokens(*commands))


def _handle_execute_options(expander: Expander) -> None:
    _run_options(expander, [name.strip() for name in expander.stream.read_name().split(",")])


def _handle_process_options(expander: Expander) -> None:
    """Options run in the order of their declarations, or with a star in the order in which they were given."""
    passed_options = expander.package_options
    if expander.stream.accept("*"):
        _run_options(expander, passed_options)
    else:
        _run_options(expander, [name for name in expander.declared_options if name in passed_options])


EXECUTABLE: dict[str, Handler] = {
    **dict.fromkeys((r"\AtBeginDocument", r"\AtEndPreamble", r"\AfterPreamble"), _handle_at_begin_document),
    r"\DeclareOption": _handle_declare_option,
    r"\ExecuteOptions": _handle_execute_options,
    r"\ProcessOptions": _handle_process_options,
}
