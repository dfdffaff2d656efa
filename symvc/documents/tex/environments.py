"""Environments: theorems, lists, the author's own, and those whose body is not read."""

import re
from itertools import islice

from symvc.documents.segments import LIST, Break
from symvc.documents.tex.formulas import DISPLAYS, read_formula_environment
from symvc.documents.tex.prose import render_title
from symvc.documents.tex.state import FileState
from symvc.documents.tex.stream import get_branch_change
from symvc.syntax.latex import Token, detokenize
from symvc.syntax.latex.expansion.environments import skip_environment_body
from symvc.syntax.latex.expansion.expander import OPENING_CODE_END
from symvc.syntax.latex.expansion.meanings import Alias, Macro
from symvc.syntax.latex.expansion.overlays import MAX_SPECIFICATION

MAX_OPENING_CODE = 500  # tokens that are inspected to classify an author's environment
MAX_WRAPPER_DEPTH = 4  # of the author's environments in that code

UNREAD = frozenset({"tikzpicture", "pgfpicture", "picture", "pspicture", "tikzcd", "algorithmic", "thebibliography"})
# These produce no Begin or End.
TRANSPARENT = frozenset({"trivlist", "uncoverenv", "visibleenv", "invisibleenv", "alertenv", "actionenv", "dgroup"})
# Their arguments are not text. The notation is that of `ExpandedStream.skip_arguments`.
SIGNATURES = {
    **dict.fromkeys(("minipage",), "ooom"),
    **dict.fromkeys(("tabular", "longtable", "column", "subfigure", "overlayarea"), "om"),
    **dict.fromkeys(("tabular*", "tabularx", "list", "adjustwidth"), "mm"),
    **dict.fromkeys(("multicols", "spacing", "adjustbox", "CJK*", "CJK", "otherlanguage", "lrbox"), "m"),
    **dict.fromkeys(("figure", "figure*", "table", "table*", "algorithm", "columns", "tcolorbox", "mdframed"), "o"),
    "wrapfigure": "omom",
}
BEAMER_BLOCKS = frozenset({"block", "alertblock", "exampleblock"})
TITLE_IN_BRACES = BEAMER_BLOCKS | {"frame"}
THEOREM_KINDS = "Theorem|Lemma|Proposition|Corollary|Claim|Fact|Definition|Assumption|Example|Remark|Proof|Exercise"
PRINTED_KIND = re.compile(rf"(?<![A-Za-z]{{2}} )\b({THEOREM_KINDS})\b|\\(proof)name")
THEOREM_HEADING = re.compile(rf"(?P<kind>{THEOREM_KINDS})[\s\d.]*(?P<name>[(:].*)?")
MARKUP = re.compile(r"\\begin\{[^{}]*\}|\\(?!proofname)[A-Za-z@]+|[^A-Za-z\s\\]")
TITLE_PREFIX = re.compile(rf"^\W*(?:{THEOREM_KINDS}|\\proofname)?(?:\s|\\the\w+|[\d.:])*")
BOX_PRINTERS = frozenset({r"\usebox", r"\box", r"\unvbox", r"\copy"})
VERBATIM_OPENER = re.compile(r"\\(?:comment|verbatim|lstlisting)\b|\\begin\{comment\}")
THEOREM_DECLARATIONS = frozenset(
    {r"\newtheorem", r"\spnewtheorem", r"\newshadetheorem", r"\newmdtheoremenv", r"\mdtheorem", r"\newtcbtheorem"}
)


def declare_theorem(reader: FileState, token: Token) -> None:
    stream, table = reader.stream, reader.context.table
    stream.accept("*")
    options = detokenize(stream.read_optional())
    name = stream.read_name()
    if token.text == r"\declaretheorem":
        options += "," + detokenize(stream.read_optional())
        title_option = re.search(r"\b(?:name|title)\s*=\s*\{?\s*([A-Za-z ]+)", options)
        title = title_option[1] if title_option else name
    else:
        if counter := detokenize(stream.read_optional()).strip():
            table.assign(rf"\c@{counter}", None, is_global=True)
        title = render_title(stream.read_group())
        stream.skip_arguments("mm" if token.text in (r"\newtcbtheorem", r"\spnewtheorem") else "o")
    if token.text == r"\newtcbtheorem":
        reader.shared.boxed_theorems.add(name)
    reader.shared.theorem_kinds[name] = name.lower() if "\\" in title else title.strip().lower()
    if f"\\{name}" not in table.meanings or rf"\end{name}" in table.meanings:
        table.assign(f"\\{name}", Alias(f"\\{name}"), is_global=True)
        table.assign(rf"\end{name}", None, is_global=True)


def declare_list(reader: FileState) -> None:
    reader.shared.lists.add(reader.stream.read_name())
    reader.stream.skip_arguments("mm")


def get_kind(reader: FileState, name: str) -> str:
    return reader.shared.theorem_kinds.get(name) or name.rstrip("*").lower()


def begin_environment(reader: FileState, token: Token) -> None:
    stream, shared = reader.stream, reader.shared
    name = stream.read_name()
    if name in DISPLAYS or name == "math":
        read_formula_environment(reader, token, name)
    elif name == "document":
        reader.begin_document()
    elif name == "comment" and name not in shared.theorem_kinds:
        _skip_body(reader, name, token)
    elif name in UNREAD:
        reader.writer.mute_depth += 1
        shared.unread_environments.append((name, token.offset))
    elif name in shared.lists:
        stream.skip_arguments(SIGNATURES.get(name, "o"))
        begin_block(reader, name, LIST, "", token)
    elif name in TRANSPARENT or name in SIGNATURES:
        stream.skip_arguments(SIGNATURES.get(name, ""))
        begin_block(reader, name, None if name in TRANSPARENT else get_kind(reader, name), "", token)
    else:
        _begin_titled_environment(reader, name, token)


def _begin_titled_environment(reader: FileState, name: str, token: Token) -> None:
    stream = reader.stream
    title, kind = stream.read_optional(), get_kind(reader, name)
    if name.startswith("restatable"):
        kind = get_kind(reader, stream.read_name())
        stream.skip_arguments("m")
    elif name in reader.shared.boxed_theorems:
        title = stream.read_group()
        stream.skip_arguments("m")
    elif name in TITLE_IN_BRACES:
        stream.read_optional()
        title = _read_braced_title(reader)
        if name == "frame" and title and (subtitle := _read_braced_title(reader)):
            title += [Token(" ", token.offset), *subtitle]
    if reader.context.loaded_files.get("beamer.cls") and stream.accept("<"):  # an overlay may follow the title
        for code_token in islice(stream, MAX_SPECIFICATION):
            if code_token.text == ">":
                break
    title_text = render_title(title)
    if name in BEAMER_BLOCKS and (heading := THEOREM_HEADING.fullmatch(title_text)):
        kind, title_text = heading["kind"].lower(), (heading["name"] or "").strip("(): ")
    begin_block(reader, name, kind, title_text, token)


def _read_braced_title(reader: FileState) -> list[Token]:
    """A group with a display or a paragraph break in it is the start of the body."""
    tokens = reader.stream.read_group()
    if any(token.text in (r"\[", r"\begin") or token.is_paragraph_break for token in tokens) or "$$" in detokenize(
        tokens
    ):
        reader.stream.unread(tokens)
        return []
    return tokens


def begin_block(reader: FileState, name: str, kind: str | None, title: str, token: Token) -> None:
    reader.writer.begin_block(("environment", name), kind, title, token.offset)
    if len(reader.shared.environments) < 1_000:
        reader.shared.environments.append(name)


def end_environment(reader: FileState, name: str) -> None:
    shared = reader.shared
    if name == "document":
        reader.end_document()
    elif shared.unread_environments and shared.unread_environments[-1][0] == name:
        shared.unread_environments.pop()
        reader.writer.mute_depth -= 1
    else:
        if name == "center" and reader.writer.has_open_sentence():  # a title has no full stop
            reader.writer.add_segment(Break())
        reader.writer.end_block(("environment", name))
        if name in shared.environments:
            while shared.environments.pop() != name:
                pass
    if shared.undecided_environments[name]:
        shared.undecided_environments[name] -= 1
        reader.writer.end_undecided()


def begin_undecided_environment(reader: FileState, name: str, token: Token) -> None:
    """One of its definitions may hide the body, unless it is a theorem or a proof."""
    if not PRINTED_KIND.match(get_kind(reader, name).title()):
        reader.shared.undecided_environments[name] += 1
        reader.writer.begin_undecided(token.offset)


def _skip_body(reader: FileState, name: str, token: Token) -> None:
    if not skip_environment_body(reader.expander, name):
        reader.add_fault(token.offset, f"the environment {name} is never closed")


def begin_author_environment(reader: FileState, name: str, token: Token) -> None:
    """Its opening code decides what it is: a comment, a wrapper of another environment, or a theorem."""
    stream, shared = reader.stream, reader.shared
    code = _read_opening_code(reader)
    source = detokenize(code_token for code_token in code if code_token.offset == token.offset)
    if VERBATIM_OPENER.search(source) or _may_discard_box(reader, name, source):
        is_undecided = any(map(get_branch_change, code)) or not VERBATIM_OPENER.search(source)
        stream.unread([code_token for code_token in code if get_branch_change(code_token)])
        if is_undecided:
            shared.undecided_environments[name] += 1
            reader.writer.begin_undecided(token.offset)
        else:
            _skip_body(reader, name, token)
        return
    inner_names = re.findall(r"\\begin\{([^{}]*)\}", source)
    printed = _find_printed_kind(source, detokenize(code))
    own_kind = get_kind(reader, name)
    is_theorem = printed is not None or PRINTED_KIND.match(own_kind.title()) is not None
    wraps_theorem = any(inner == "proof" or inner in shared.theorem_kinds for inner in inner_names)
    wraps_list = any(inner in shared.lists for inner in inner_names)
    if wraps_theorem or _opens_formula(code) or (wraps_list and not is_theorem):
        begin_block(reader, name, None, "", token)
        if code[-1].text == OPENING_CODE_END:
            code.pop()  # the inner environment takes its arguments from the source
    elif printed and "$" not in source and code[-1].text == OPENING_CODE_END:
        begin_block(reader, name, (printed[1] or printed[2]).lower(), "", token)
        reader.writer.title_parts, shared.titled_environment = [], name
    else:
        begin_block(reader, name, own_kind, "", token)
    stream.unread(code)


def _find_printed_kind(own_source: str, source_with_arguments: str) -> re.Match[str] | None:
    """The name of a theorem in the opening code, or at the start of an argument that the code prints first."""
    own_text, text = (MARKUP.sub("|", source) for source in (own_source, source_with_arguments))
    return PRINTED_KIND.search(own_text) or PRINTED_KIND.match(text.lstrip("| "))


def _may_discard_box(reader: FileState, name: str, opening_source: str) -> bool:
    """Whether the environment sets its body in a box that its closing code does not print."""
    if not re.search(r"\\(?:setbox|begin\{lrbox\})", opening_source):
        return False
    return BOX_PRINTERS.isdisjoint(_collect_called_commands(reader, rf"\end{name}"))


def _collect_called_commands(reader: FileState, macro_name: str) -> set[str]:
    """Return the tokens in the body of `macro_name` and, transitively, of the author's macros that it calls."""
    called, pending = set[str](), [macro_name]
    while pending:
        macro = reader.context.table.meanings.get(pending.pop())
        if isinstance(macro, Macro):
            new_names = {part for part in macro.body if isinstance(part, str)} - called
            called |= new_names
            pending += new_names
    return called


def finish_opening_code(reader: FileState) -> None:
    """The words that the opening code of a theorem printed become its title."""
    writer = reader.writer
    if writer.title_parts is not None:
        title = TITLE_PREFIX.sub("", " ".join("".join(writer.title_parts).split())).strip(" .:")
        if title.startswith("(") and title.endswith(")"):
            title = title[1:-1]
        writer.set_title(("environment", reader.shared.titled_environment), title)
        writer.title_parts = None


def _read_opening_code(reader: FileState) -> list[Token]:
    code: list[Token] = []
    depth = 1
    for token in reader.stream:
        code.append(token)
        depth += token.text.startswith(r"\begin{") - (token.text == OPENING_CODE_END)
        if (
            not 0 < depth <= MAX_WRAPPER_DEPTH
            or len(code) >= MAX_OPENING_CODE
            or _opens_formula(code[-20:], is_complete=False)
        ):
            break
    return code


def _opens_formula(code: list[Token], is_complete: bool = True) -> bool:
    if not is_complete and code[-1].text not in ("}", "$") and not code[-1].is_command:
        return False
    source = detokenize(code)
    names = re.findall(r"\\begin\{([^{}]*)\}|\\([A-Za-z]+)", source)
    if any((environment or command) in DISPLAYS for environment, command in names):
        return True
    if any(token.text == r"\[" for token in code) or "$$" in source:
        return True
    return is_complete and (source.count("$") % 2 == 1 or source.count(r"\(") > source.count(r"\)"))


def read_item(reader: FileState, token: Token) -> None:
    r"""The label is ordinary text. In a trivlist, and in a list that only lays out a theorem, \item is a break."""
    writer, environments = reader.writer, reader.shared.environments
    if writer.title_parts is not None or not environments or environments[-1] == "trivlist":
        writer.add_segment(Break())
    else:
        writer.add_item(token.offset)
    if label := reader.stream.read_optional():
        reader.stream.unread([*label, Token(" ", token.offset)])
