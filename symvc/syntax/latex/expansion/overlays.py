r"""Beamer's overlays. A frame is read as its last slide shows it, with everything uncovered.

\only and \alt replace material. What the last slide lacks is dropped from a formula; in text it becomes an undecided
branch, since its hypotheses may contradict those of the last slide.
"""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice

from symvc.syntax.latex.expansion.branches import choose_tokens
from symvc.syntax.latex.expansion.expander import Expander, Handler
from symvc.syntax.latex.tokens import Token

MAX_SPECIFICATION = 80  # tokens between < and >
MAX_FRAME = 20_000  # tokens that are searched for the number of the last slide

SPECIFICATION = re.compile(r"<((?:[-+.,|\d\s()]|[a-z]+[:@]|beamer|presentation|handout|article|trans|all)+)>")
SPECIFICATION_USE = re.compile(rf"(?:\\[A-Za-z]+\*?|[}}\[\]])\s*{SPECIFICATION.pattern}")
SLIDE_RANGE = re.compile(r"(\d{0,6})(-?)(\d{0,6})")
SHOWN_MODES = ("beamer", "presentation", "all")
# These accept a specification, which does not remove their argument.
STYLING_COMMANDS = r"""
    \item \textbf \textit \textsl \textrm \textsf \emph \color \textcolor \label \footnote \includegraphics \hyperlink
    \hypertarget \frametitle \framesubtitle \section \subsection \bibitem \note
"""


def read_overlay(expander: Expander) -> str | None:
    """Consume and return the overlay specification that follows, if there is one."""
    stream = expander.stream
    if stream.peek() != "<":
        return None
    text = "".join(token.text for token in islice(stream.look_ahead(), MAX_SPECIFICATION)).lstrip()
    if (match := SPECIFICATION.match(text)) is None:
        return None
    stream.read_until(">")
    return match[1]


def skip_overlay(expander: Expander) -> None:
    read_overlay(expander)


def _read_any_overlay(expander: Expander) -> str | None:
    """For a command that only beamer has. Its specification may contain macros."""
    if (specification := read_overlay(expander)) is not None or not expander.stream.accept("<"):
        return specification
    if not any(token.text == ">" for token in islice(expander.stream.look_ahead(), MAX_SPECIFICATION)):
        raise expander.stream.create_error("lacks its '>'")
    expander.stream.read_until(">")
    return "?"


def _select_ranges(specification: str) -> list[str]:
    """The slide ranges that apply to the presentation."""
    has_other_mode = False
    for entry in "".join(specification.split()).split("|"):
        mode, colon, ranges = entry.rpartition(":")
        if entry in SHOWN_MODES:
            break
        if entry.isalpha():
            has_other_mode = True
        elif "@" not in entry and (not colon or mode in SHOWN_MODES):
            return ranges.split(",")
    else:
        if has_other_mode:
            return ["0"]
    return ["1-"]


def is_on_last_slide(specification: str | None, last_slide: int | None) -> bool | None:
    ranges = _select_ranges(specification or "1-")
    if ranges == ["0"]:
        return False
    results: list[bool | None] = []
    for text in ranges:
        match = SLIDE_RANGE.fullmatch(text)
        if last_slide is None or match is None or not text:
            results.append(text.endswith("-") or None)
            continue
        first = int(match[1] or 1)
        last = int(match[3] or last_slide) if match[2] else first
        results.append(None if max(first, last) > last_slide else last == last_slide)
    if True in results:
        return True
    return None if None in results else False


def count_slides(tokens: Iterable[Token]) -> int | None:
    r"""The slides of the frame that `tokens` begin. None if that is unknown, as with the relative <+->."""
    texts = []
    for token in islice(tokens, MAX_FRAME):
        if token.text[0] != "%":
            texts.append(token.text)
        if token.text == "}" and texts[-7:] == ["{", *"frame", "}"]:
            break
    if texts[-8:-7] != [r"\end"] or r"\fi" in texts:
        return None  # a macro ends the frame, or a conditional may hide a specification
    source = "".join(texts)
    count = 1 + texts.count(r"\pause")
    for specification in SPECIFICATION_USE.findall(source):
        if "+" in specification or "." in specification:
            return None
        count = max([count, *map(int, re.findall(r"\d{1,6}", specification))])
    return count


def _show_alternatives(expander: Expander, specification: str | None, shown: list[Token], other: list[Token]) -> None:
    result = is_on_last_slide(specification, expander.context.last_slide)
    if result is None:
        choose_tokens(expander, None, shown, other)
        return
    current, earlier = (shown, other) if result else (other, shown)
    expander.stream.push(current)
    is_constant = _select_ranges(specification or "1-") in (["0"], ["1-"])
    if earlier and not expander.is_math_mode and not is_constant:
        choose_tokens(expander, None, earlier, [])


def _handle_alternatives(argument_count: int, expander: Expander) -> None:
    r"""\only has one argument and \alt two. The specification may precede or follow them."""
    specification = _read_any_overlay(expander)
    shown = expander.stream.read_argument()
    other = expander.stream.read_argument() if argument_count == 2 else []
    _show_alternatives(expander, specification or read_overlay(expander), shown, other)


def _handle_temporal(expander: Expander) -> None:
    specification, stream = _read_any_overlay(expander), expander.stream
    before, during, after = stream.read_argument(), stream.read_argument(), stream.read_argument()
    _show_alternatives(expander, specification, during, after)
    if not expander.is_math_mode:
        choose_tokens(expander, None, before, [])


def _handle_uncover(expander: Expander) -> None:
    """Covered material keeps its position, so no other material replaces it."""
    specification = _read_any_overlay(expander)
    argument = expander.stream.read_argument()
    if _select_ranges(specification or "1-") != ["0"]:
        expander.stream.push(argument)


def _handle_invisible(expander: Expander) -> None:
    specification = _read_any_overlay(expander)
    argument = expander.stream.read_argument()
    if _select_ranges(specification or "1-") != ["1-"]:
        expander.stream.push(argument)


def _handle_onslide(expander: Expander) -> None:
    stream = expander.stream
    if stream.accept("*"):
        _handle_alternatives(1, expander)
        return
    consumed_count = len(stream.consumed)
    if not (stream.accept("+") and stream.peek() in ("<", "{")):
        stream.put_back(consumed_count)
    _read_any_overlay(expander)
    if stream.peek() == "{":
        stream.push(stream.read_argument())


def _handle_highlight(expander: Expander) -> None:
    _read_any_overlay(expander)
    stream = expander.stream
    stream.push([*stream.create_tokens("{"), *stream.read_argument(), *stream.create_tokens("}")])


def _handle_pause(expander: Expander) -> None:
    stream = expander.stream
    consumed_count = len(stream.consumed)
    slide = stream.read_optional()
    if expander.is_math_mode and not (slide and all(token.text.isdigit() for token in slide)):
        stream.put_back(consumed_count)


def _handle_styling(name: str, expander: Expander) -> None:
    skip_overlay(expander)
    expander.argument_owner = ""
    expander.emit(*expander.stream.create_tokens(name))


def _handle_frame(expander: Expander) -> None:
    stream = expander.stream
    if expander.context.loaded_files.get("beamer.cls") is None or stream.peek() not in ("{", "[", "<"):
        expander.emit(stream.command)
        return
    skip_overlay(expander)
    stream.read_optional()
    opening = stream.create_tokens(r"\begin", "{", *"frame", "}", r"\relax")
    stream.push([*opening, *stream.read_argument(), *stream.create_tokens(r"\end", "{", *"frame", "}")])


def _handle_mode(expander: Expander) -> None:
    stream = expander.stream
    if (specification := read_overlay(expander)) is None:
        expander.emit(stream.command)
    elif stream.peek() == "{":
        _show_alternatives(expander, specification, stream.read_argument(), [])


def begin_overlay_environment(expander: Expander, name: str) -> bool:
    """Returns True if the environment `name`, which has just begun, was replaced by its body."""
    stream = expander.stream
    if name == "frame":
        expander.context.last_slide = count_slides(stream.look_ahead())
    if name != "onlyenv":
        return False
    specification = _read_any_overlay(expander)
    body = stream.read_until(r"\end", "{", *name, "}", opener=(r"\begin", "{", *name, "}"))
    _show_alternatives(expander, specification, body, [])
    return True


def _run_if_overlay(handler: Handler, expander: Expander) -> None:
    """Without a specification or a group, the name is probably that of a macro in a preamble that was not found."""
    if expander.stream.peek() in ("<", "{"):
        handler(expander)
    else:
        expander.emit(expander.stream.command)


COMMANDS_WITH_ARGUMENTS: dict[str, Handler] = {
    r"\only": partial(_handle_alternatives, 1),
    r"\alt": partial(_handle_alternatives, 2),
    r"\temporal": _handle_temporal,
    **dict.fromkeys((r"\uncover", r"\visible", r"\action"), _handle_uncover),
    r"\invisible": _handle_invisible,
    **dict.fromkeys((r"\alert", r"\structure"), _handle_highlight),
}
EXECUTABLE: dict[str, Handler] = {
    **{name: partial(_run_if_overlay, handler) for name, handler in COMMANDS_WITH_ARGUMENTS.items()},
    r"\onslide": _handle_onslide,
    r"\pause": _handle_pause,
    r"\frame": _handle_frame,
    r"\mode": _handle_mode,
    **{name: partial(_handle_styling, name) for name in STYLING_COMMANDS.split()},
}
