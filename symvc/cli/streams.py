"""Printing that works on any terminal: with or without Unicode and colour."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Iterable

import click

from symvc.errors import ParseError

_ASCII_REPLACEMENTS = frozendict(
    {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "·": "*", "×": "*", "⟹": "==>", "⟺": "<==>", "∞": "oo"}
)
_EXCERPT_RADIUS = 70  # characters on each side of a syntax error


def configure_streams() -> None:
    codecs.register_error("symvc.transliterate", _transliterate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="symvc.transliterate")


def _transliterate(error: UnicodeError) -> tuple[str, int]:
    """Handle an encoding error by substituting ASCII: δ becomes delta, and ≤ becomes <=."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK") and " LETTER " in name:
        letter = name.rpartition(" ")[2].replace("LAMDA", "LAMBDA")
        return letter.title() if character.isupper() else letter.lower(), error.start + 1
    return _ASCII_REPLACEMENTS.get(character, ascii(character)[1:-1]), error.start + 1


def is_colour_disabled() -> bool:
    return bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"


def print_lines(lines: Iterable[str], error: bool = False) -> None:
    """Print `lines` to stdout, or to stderr if `error`. Colours are stripped unless the stream is a colour terminal."""
    if text := "\n".join(lines):
        click.echo(text, file=sys.stderr if error else sys.stdout, color=False if is_colour_disabled() else None)


def print_error(error: Exception | str) -> None:
    lines = [click.style("error: ", fg="red", bold=True) + " ".join(str(error).splitlines())]
    if isinstance(error, ParseError):
        lines += _format_caret_excerpt(error.text, error.column - 1)
    print_lines(lines, error=True)


def _format_caret_excerpt(text: str, offset: int) -> list[str]:
    start, end = max(0, offset - _EXCERPT_RADIUS), offset + _EXCERPT_RADIUS
    printable = "".join(c if c.isprintable() else " " for c in text)
    before, after = printable[start:offset], printable[offset:end]
    if start > 0:
        before = "..." + before
    encoding = sys.stderr.encoding or "utf-8"
    width = len(before.encode(encoding, sys.stderr.errors or "replace").decode(encoding))
    return [f"  {before}{after}{'...' if end < len(text) else ''}", " " * (2 + width) + "^"]
