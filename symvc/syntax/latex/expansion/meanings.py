"""What a command can mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from symvc.syntax.latex.tokens import Token, is_control_word

type Body = tuple[str | int, ...]  # the texts of tokens, and the indices of arguments

NO_VALUE, BOOLEAN_TRUE, BOOLEAN_FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class ParameterKind(Enum):
    MANDATORY = auto()  # one token or one group
    DELIMITED = auto()  # up to `closer`, as in \def\pair(#1,#2)
    OPTIONAL = auto()  # between `opener` and `closer`
    FLAG = auto()  # whether `opener` follows
    SCRIPT = auto()  # one token or one group, if `opener` precedes it
    BEFORE_BRACE = auto()  # up to the next opening brace


@dataclass(frozen=True)
class Parameter:
    kind: ParameterKind = ParameterKind.MANDATORY
    opener: str = ""
    closer: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)
    allows_nesting: bool = False  # xparse pairs up inner delimiters; \newcommand stops at the first closer


@dataclass(frozen=True)
class Macro:
    """Two macros are equal if they expand alike."""

    body: Body = field(compare=False)
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # the tokens that must follow the name
    is_protected: bool = field(default=False, compare=False)  # \edef does not expand it
    is_long: bool = field(default=False, compare=False)  # only \ifx tells the difference
    normalized_body: Body = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "normalized_body", remove_ignored_spaces(self.body))


@dataclass(frozen=True)
class Alias:
    r"""The meaning that \let copies from a character, or from a command that is not in the table."""

    target: str


@dataclass(frozen=True)
class Register:
    """A counter or a count register. `value` is None if it is unknown."""

    value: int | None
    is_constant: bool = False  # \chardef made it, so it prints a character and takes no assignment


@dataclass(frozen=True)
class Undecided:
    """A meaning that depends on an undecided conditional, or that an unsupported command assigned."""

    is_conditional: bool = False
    is_defined: bool = True  # in every case


type Meaning = Macro | Alias | Register | Undecided

TRUE, FALSE, RELAX, UNDEFINED = Alias(r"\iftrue"), Alias(r"\iffalse"), Alias(r"\relax"), Alias(r"\undefined")


def create_optional(default: Iterable[str] = ()) -> Parameter:
    return Parameter(ParameterKind.OPTIONAL, "[", ("]",), tuple(default))


def parse_body(tokens: Iterable[Token]) -> Body:
    """#1 is the first argument, and ## is the # of a definition inside this one."""
    body: list[str | int] = []
    texts = iter(normalize_blanks(tokens))
    for text in texts:
        if text != "#":
            body.append(text)
            continue
        following = next(texts, "#")
        body.append(int(following) - 1 if len(following) == 1 and following in "123456789" else following)
    return tuple(body)


def normalize_blanks(tokens: Iterable[Token]) -> tuple[str, ...]:
    """The texts of `tokens`. A comment takes the end of its line with it, and other white space is one space."""
    texts = []
    follows_comment = False
    for token in tokens:
        if token.is_paragraph_break:
            texts.append("\n\n")
        elif not token.is_blank:
            texts.append(token.text)
        elif token.text[0] != "%" and not follows_comment:
            texts.append(" ")
        follows_comment = token.text[0] == "%"
    return tuple(texts)


def remove_ignored_spaces[Part: str | int](parts: Iterable[Part]) -> tuple[Part, ...]:
    """Remove each space that follows a control word."""
    output: list[Part] = []
    for part in parts:
        if not (part == " " and output and isinstance(previous := output[-1], str) and is_control_word(previous)):
            output.append(part)
    return tuple(output)
