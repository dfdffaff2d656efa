"""Text commands: references, accents, footnotes, headings, and those that print nothing."""

import re
import unicodedata
from itertools import takewhile

from symvc.documents.segments import FOOTNOTE, REFERENCE, Break, Heading
from symvc.documents.tex.commands import (
    ACCENTS,
    FOOTNOTES,
    HEADINGS,
    LENGTH_COMMANDS,
    REFERENCES,
    SILENT,
    STRIKEOUTS,
    SYMBOLS,
    TITLES,
)
from symvc.documents.tex.lexer import VERBATIM_TEXT
from symvc.documents.tex.state import FileState
from symvc.documents.tex.stream import ExpandedStream, get_branch_change
from symvc.documents.writer import replace_ligatures
from symvc.syntax.latex import Token, detokenize
from symvc.syntax.latex.tokens import is_control_word

MAX_LENGTH_TOKENS = 40
_DIMENSION = r"[-+\s]*(?:[\d.]*\s*\\[A-Za-z@]+|[\d.]+\s*(?:pt|em|ex|mm|cm|in|bp|sp|pc|fil+)?)"
LENGTH = re.compile(rf"\s*=?{_DIMENSION}(?:\s*plus{_DIMENSION})?(?:\s*minus{_DIMENSION})?")
LENGTH_TOKEN = re.compile(r"[-+=.\s\da-z]+|\\[a-z]*(?:skip|sep|width|height|indent|amount)|\\[pz]@")


def read_command(reader: FileState, token: Token) -> None:
    name, offset, _ = token
    stream, writer = reader.stream, reader.writer
    if name in SILENT:
        stream.skip_arguments(SILENT[name])
    elif name in SYMBOLS:
        writer.add_words(SYMBOLS[name], offset)
    elif name in REFERENCES:
        stream.skip_arguments(REFERENCES[name])
        writer.add_words(REFERENCE, offset)
    elif name in HEADINGS:
        writer.add_segment(Heading(HEADINGS[name], render_title(stream.read_argument())))
    elif name in ACCENTS:
        writer.add_words(_read_accent(stream, name), offset)
    elif name in FOOTNOTES:
        stream.read_optional()
        if stream.accept("{"):
            writer.begin_block(FOOTNOTE, FOOTNOTE, "", offset)
            reader.defer_to_group_end(lambda: writer.end_block(FOOTNOTE))
    elif name in STRIKEOUTS and stream.accept("{"):
        writer.begin_undecided(offset)
        reader.defer_to_group_end(writer.end_undecided)
    elif name in TITLES and stream.accept("{"):
        reader.defer_to_group_end(lambda: writer.add_segment(Break()))
    elif name in LENGTH_COMMANDS:
        _skip_length(reader)
    elif name == "\\\\":
        stream.skip_arguments("so")
        writer.add_words(" ", offset)
    elif name.startswith(VERBATIM_TEXT):
        writer.add_words(name.removeprefix(VERBATIM_TEXT), offset)
    else:
        add_unknown_command(reader, token)


def render_title(tokens: list[Token]) -> str:
    """The text that these expanded tokens print. A formula stays as source, between dollar signs."""
    stream = ExpandedStream(token for token in tokens if not get_branch_change(token))
    parts: list[str] = []
    for token in stream:
        text = token.text
        if text in ("$", r"\("):
            formula = takewhile(lambda next_token: next_token.text not in ("$", r"\)"), stream)
            parts.append(f"${detokenize(formula)}$")
        elif text == r"\ensuremath":
            parts.append(f"${detokenize(stream.read_group())}$")
        elif text in SILENT:
            stream.skip_arguments(SILENT[text])
        elif text in REFERENCES:
            stream.skip_arguments(REFERENCES[text])
            parts.append(REFERENCE)
        elif text in ACCENTS:
            parts.append(_read_accent(stream, text))
        elif is_control_word(text) and text not in SYMBOLS:
            parts.append(f"{text} ")
        elif text[0] not in "%{}":
            parts.append(" " if text == "\\\\" else SYMBOLS.get(text, text).removeprefix(VERBATIM_TEXT))
    return replace_ligatures(" ".join("".join(parts).split()))


def add_unknown_command(reader: FileState, token: Token) -> None:
    """A space keeps the name apart from the text of an argument."""
    following = next(iter(reader.stream), None)
    separator = ""
    if following is not None:
        reader.stream.unread([following])
        if following.text == "{" or following.text.isalnum():
            separator = " "
    reader.writer.add_words(token.text + separator, token.offset)


def _read_accent(stream: ExpandedStream, command: str) -> str:
    base = stream.read_group()
    if not base:
        following = next(
            (next_token for next_token in stream if not next_token.is_blank or next_token.is_paragraph_break), None
        )
        base = [following] if following else []
    letter = SYMBOLS.get(base[0].text, base[0].text) if base else ""
    if not letter.isalpha():
        stream.unread(base)
        return ""
    stream.unread(base[1:])
    return unicodedata.normalize("NFC", letter + ACCENTS[command])


def _skip_length(reader: FileState) -> None:
    tokens: list[Token] = []
    for token in reader.stream:
        if len(tokens) == MAX_LENGTH_TOKENS or token.is_paragraph_break or not LENGTH_TOKEN.fullmatch(token.text):
            reader.stream.unread([token])
            break
        tokens.append(token)
    match = LENGTH.match("".join(token.text for token in tokens))
    remaining = match.end() if match else 0
    while remaining > 0:
        remaining -= len(tokens.pop(0).text)
    reader.stream.unread(tokens)
