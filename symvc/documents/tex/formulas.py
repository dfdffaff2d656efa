"""Formulas: from an opening delimiter or environment to its closer."""

from symvc.documents.tex.commands import FOOTNOTES, HEADINGS
from symvc.documents.tex.state import FileState
from symvc.syntax.latex import Token, detokenize
from symvc.syntax.latex.expansion.expander import OPENING_CODE_END

_NUMBERED = "equation align alignat xalignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray empheq"
DISPLAYS = frozenset(name + star for name in _NUMBERED.split() for star in ("", "*"))
CLOSERS = {"$": "$", r"\(": r"\)", r"\[": r"\]"}
MATH_GROUP = "$"


def get_display_signature(name: str) -> str:
    """The arguments of the display environment `name` that are not part of its formula."""
    if name.startswith(("IEEEeqnarray", "empheq")):
        return "om"
    return "m" if "alignat" in name else ""


def read_delimited_formula(reader: FileState, opener: Token) -> None:
    _enter_math_mode(reader)
    is_double = opener.text == "$" and reader.stream.accept("$", skip_blanks=False) is not None
    body = _read_body(reader, opener, CLOSERS[opener.text])
    _leave_math_mode(reader)
    if is_double:
        reader.stream.accept("$", skip_blanks=False)
    _add_formula(reader, opener, body, is_displayed=is_double or opener.text == r"\[")


def read_formula_environment(reader: FileState, opener: Token, name: str) -> None:
    _enter_math_mode(reader)
    reader.stream.skip_arguments(get_display_signature(name))
    body = _read_body(reader, opener, rf"\end{name}")
    _leave_math_mode(reader)
    _add_formula(reader, opener, body, is_displayed=name != "math")


def read_ensuremath(reader: FileState, opener: Token) -> None:
    _enter_math_mode(reader)
    body = reader.stream.read_group()
    if not body and (token := next((next_token for next_token in reader.stream if not next_token.is_blank), None)):
        if token.is_command:
            body = [token]
        else:
            reader.stream.unread([token])
    _leave_math_mode(reader)
    _add_formula(reader, opener, body, is_displayed=False)


def _enter_math_mode(reader: FileState) -> None:
    reader.expander.is_math_mode = True
    reader.context.table.begin_group(MATH_GROUP)


def _leave_math_mode(reader: FileState) -> None:
    reader.expander.is_math_mode = False
    reader.context.table.end_group(MATH_GROUP)


def _read_body(reader: FileState, opener: Token, closer: str) -> list[Token] | None:
    """None if the formula is never closed. It then ends with its paragraph, as it does for TeX."""
    stream, table = reader.stream, reader.context.table
    body: list[Token] = []
    depth, paragraph_end = 0, None
    is_environment = closer.startswith(r"\end")
    for token in stream:
        text = token.text
        if text == closer and (depth <= 0 or closer != "$"):
            return body
        if text in (r"\begin", r"\end"):
            name_tokens = stream.read_group()
            name = detokenize(name_tokens).strip()
            if text + name == closer or (closer == r"\]" and text == r"\end" and name in ("equation*", "displaymath")):
                return body
            body += [token, Token("{", token.offset), *name_tokens, Token("}", token.offset)]
            if name == "document" or (name in DISPLAYS and paragraph_end is not None):
                paragraph_end = len(body) - len(name_tokens) - 3 if paragraph_end is None else paragraph_end
                break
            continue
        if text == OPENING_CODE_END or (text.startswith((r"\begin{", r"\end{")) and not token.fault):
            continue
        body.append(token)
        if token.is_paragraph_break and paragraph_end is None:
            paragraph_end = len(body) - 1
            if closer in ("$", r"\)"):
                break
        elif paragraph_end is not None and (text in HEADINGS or text == r"\[" or text[1:] in DISPLAYS):
            break
        elif is_environment and text in ("&", "\\\\") and table.groups and table.groups[-1].kind == MATH_GROUP:
            table.end_group(MATH_GROUP)  # each cell is a group
            table.begin_group(MATH_GROUP)
        depth += (text == "{") - (text == "}")
    if paragraph_end is not None:
        stream.unread(body[paragraph_end:])
    reader.add_fault(opener.offset, "this formula is never closed")
    return None


def _add_formula(reader: FileState, opener: Token, body: list[Token] | None, is_displayed: bool) -> None:
    if body is None:
        return
    for token in body:
        if token.text[0] == "%":
            reader.writer.add_comment(token.text.lstrip("%"), token.offset)
    formula, footnotes = _split_footnotes(body)
    reader.writer.add_formula(formula, opener.offset, is_displayed)
    reader.stream.unread(footnotes)


def _split_footnotes(body: list[Token]) -> tuple[list[Token], list[Token]]:
    """A footnote inside a formula is read after it."""
    formula: list[Token] = []
    footnotes: list[Token] = []
    depth, is_in_footnote = 0, False
    for index, token in enumerate(body):
        if token.text in FOOTNOTES and index + 1 < len(body) and body[index + 1].text == "{":
            is_in_footnote = True
        if not is_in_footnote:
            formula.append(token)
            continue
        footnotes.append(token)
        depth += (token.text == "{") - (token.text == "}")
        is_in_footnote = depth > 0 or token.text != "}"
    return formula, footnotes
