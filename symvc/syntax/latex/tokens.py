"""Tokenize LaTeX source, recording the offset of each token."""

import re
from collections.abc import Iterable
from typing import NamedTuple

TOKEN = re.compile(r"\\(?:[A-Za-z]+|.)|\s+|%[^\r\n]*|.", re.DOTALL)
# After \makeatletter, and in a package, @ is a letter in the name of a command.
INTERNAL_TOKEN = re.compile(r"\\(?:[A-Za-z@]+|.)|\s+|%[^\r\n]*|.", re.DOTALL)

# Prefixes of `Token.fault`.
UNDECIDED = "symvc cannot evaluate"  # the source is valid TeX, so this is not an error
INTERNAL_ERROR = "internal error"


class Token(NamedTuple):
    """A command, a character, a run of white space, or a comment."""

    text: str
    offset: int
    fault: str = ""  # why the macro at this offset could not be expanded

    @property
    def is_blank(self) -> bool:
        return self.text[0] == "%" or self.text.isspace()

    @property
    def is_paragraph_break(self) -> bool:
        return self.text.isspace() and self.text.count("\n") > 1

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\"

    @property
    def is_undecided(self) -> bool:
        return self.fault.startswith(UNDECIDED)


class LatexSyntaxError(Exception):
    """The cause and offset of a parse failure. It is converted to a ParseError at the package boundary."""

    def __init__(self, cause: str, offset: int) -> None:
        self.cause, self.offset = cause, offset


def tokenize(text: str, start: int = 0) -> list[Token]:
    pattern = INTERNAL_TOKEN if r"\makeatletter" in text else TOKEN
    return [Token(match[0], start + match.start()) for match in pattern.finditer(text)]


def is_control_word(text: str) -> bool:
    """Whether `text` is a command whose name is made of letters. TeX ignores white space after one."""
    return text[0] == "\\" and text[1:].replace("@", "a").isalpha()


def describe_internal_error(error: Exception, subject: str) -> str:
    return f"{INTERNAL_ERROR} ({type(error).__name__}) while reading {subject}; this is a bug in symvc"


def detokenize(tokens: Iterable[Token]) -> str:
    """Return the source text of `tokens`, without comments."""
    fragments, after_word = [], False
    for text in (token.text for token in tokens if token.text[0] != "%"):
        fragments.append(" " + text if after_word and text.isalpha() else text)
        after_word = is_control_word(text)
    return "".join(fragments)
