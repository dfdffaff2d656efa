r"""Open conditionals: skipping the branch that is not taken, or reading every branch if the test is undecided."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from symvc.syntax.latex.expansion.context import ExpansionContext
from symvc.syntax.latex.expansion.meanings import Alias, Undecided
from symvc.syntax.latex.expansion.stream import TokenStream
from symvc.syntax.latex.expansion.table import Assignments
from symvc.syntax.latex.tokens import UNDECIDED, Token

MAX_OPEN_CONDITIONALS = 200

# The output of the expander encloses each undecided branch in two tokens with these texts and UNDECIDED_FAULT.
BRANCH_BEGIN, BRANCH_END = r"\if", r"\fi"
UNDECIDED_FAULT = f"{UNDECIDED} a conditional or an overlay on which this formula depends"

# Commands that only the expander produces. No source can spell them.
IF_UNDECIDED, ELSE, FI, UNDECIDED_ARGUMENTS = r"\if<undecided>", r"\<else>", r"\<fi>", r"\<undecided arguments>"

PRIMITIVE_TESTS = frozenset(
    {IF_UNDECIDED}
    | {rf"\if{name}" for name in ("", "x", "cat", "num", "dim", "odd", "case", "true", "false", "defined", "csname")}
    | {rf"\if{name}" for name in ("mmode", "hmode", "vmode", "inner", "void", "hbox", "vbox", "eof", "fontchar")}
)
CONDITIONAL_NAME = re.compile(r"\\if(?!f$)[A-Za-z@]+")
# These take their branches as arguments, and have no \fi.
ARGUMENT_TEST = re.compile(r"\\if(?:thenelse|toggle|bool|blank|def(?!ined)|undef|cs(?!name)|str|num.|dim.|.*field)")
DELIMITERS = {r"\else": r"\else", ELSE: r"\else", r"\or": r"\or", r"\fi": r"\fi", FI: r"\fi"}
DEFINING_COMMANDS = frozenset({r"\newif", r"\def", r"\gdef", r"\let", r"\newcommand"})


class State(Enum):
    TESTING = auto()
    DECIDED = auto()
    UNDECIDED = auto()


@dataclass
class Conditional:
    token: Token
    state: State = State.TESTING
    branches: list[Assignments] = field(default_factory=list)  # of the undecided branches that have ended
    is_in_macro: bool = False  # a macro supplied its \fi, so it cannot extend into the source after that macro
    has_else: bool = False
    has_trailing_arguments: bool = False  # a branch chooses among the groups that follow \fi


class BranchHost(Protocol):
    """The part of the expander that conditionals use."""

    context: ExpansionContext
    stream: TokenStream
    scan_depth: int
    is_math_mode: bool
    has_ended_input: bool

    @property
    def expandable(self) -> Container[str]: ...

    def emit(self, *tokens: Token) -> None: ...


class ConditionalStack:
    def __init__(self, expander: BranchHost) -> None:
        self.expander, self.stream, self.table = expander, expander.stream, expander.context.table
        self.open: list[Conditional] = []

    @property
    def state(self) -> State | None:
        return self.open[-1].state if self.open else None

    def resolve_name(self, token: Token) -> str:
        meaning = self.expander.context.get_meaning(token.text)
        if meaning is None:
            return token.text
        if isinstance(meaning, Undecided) and meaning.is_conditional:
            return IF_UNDECIDED
        return meaning.target if isinstance(meaning, Alias) else ""

    def is_unknown_conditional(self, name: str) -> bool:
        r"""Whether `name`, which was just read, appears to come from a \newif in a package that is not read."""
        if not CONDITIONAL_NAME.fullmatch(name) or name in self.expander.expandable:
            return False
        if ARGUMENT_TEST.match(name) and self.stream.peek() == "{":
            return False
        if self.stream.peek() == "}" or not self.stream.may_contain_fi():
            return False
        return self.stream.peek() != "{" or self._is_fi_next_delimiter()

    def _is_fi_next_delimiter(self) -> bool:
        """Tells `\\ifdraft {...} \\fi` from `\\iflanguage{...}{...}{...}` by the token after the first group."""
        depth = 0
        for index, token in enumerate(self.stream.look_ahead()):
            if depth == 0 and index > 1 and not token.is_blank:
                return token.text != "{"
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or index > 1_000:
                break
        return False

    def begin_test(self) -> Conditional:
        if len(self.open) >= MAX_OPEN_CONDITIONALS:
            raise self.stream.create_error(f"nests conditionals more than {MAX_OPEN_CONDITIONALS} deep")
        is_in_macro = any(token.text in (r"\fi", FI) for token in reversed(self.stream.pending))
        self.open.append(Conditional(self.stream.command, is_in_macro=is_in_macro))
        return self.open[-1]

    def select_branch(self, conditional: Conditional, branch_index: int | None, is_case: bool = False) -> None:
        r"""Go to a branch: 0 is the first, and None is undecided. Only \ifcase has more than two."""
        if not any(open_conditional is conditional for open_conditional in self.open):
            return  # a macro in the test looped, which discarded the conditional
        conditional.state = State.DECIDED
        if branch_index == 0:
            return
        depth = 0
        while self.open[-1] is not conditional:  # opened by the test
            self.open.pop()
            depth += 1
        if branch_index is None and not self.expander.scan_depth:
            conditional.state = State.UNDECIDED
            self._begin_branch(conditional)
            return
        if branch_index is None:  # an operand, or part of \edef: the whole conditional is one unknown value
            self._skip_to_fi(depth)
            self.stream.push([Token("?", conditional.token.offset, UNDECIDED_FAULT)])
            return
        while branch_index:
            delimiter = self._skip_branch(depth)
            depth = 0
            if delimiter == r"\fi":
                self.open.pop()
                return
            if delimiter == r"\else":
                return
            if is_case:
                branch_index -= 1

    def handle_delimiter(self, delimiter: str) -> None:
        r"""Handle \else, \or or \fi at the end of a branch that was read."""
        if self.state is State.TESTING:
            self.stream.push([*self.stream.create_tokens(r"\relax"), self.stream.command])
        elif delimiter == r"\fi":
            self.close()
        elif self.state is State.DECIDED:
            self._skip_to_fi()
        else:
            conditional = self.open[-1]
            conditional.has_else |= delimiter == r"\else"
            self._end_branch(conditional)
            self._begin_branch(conditional)

    def close(self) -> None:
        conditional = self.open.pop()
        if conditional.state is not State.UNDECIDED:
            return
        self._end_branch(conditional)
        if not conditional.has_else:
            conditional.branches.append({})
        self.table.merge_branches(conditional.branches)
        if conditional.has_trailing_arguments:
            self.stream.push([Token(UNDECIDED_ARGUMENTS, conditional.token.offset)])

    def _begin_branch(self, conditional: Conditional) -> None:
        self.table.begin_branch()
        self.expander.emit(Token(BRANCH_BEGIN, conditional.token.offset, UNDECIDED_FAULT))

    def _end_branch(self, conditional: Conditional) -> None:
        conditional.branches.append(self.table.end_branch())
        self.expander.emit(Token(BRANCH_END, conditional.token.offset, UNDECIDED_FAULT))

    def _skip_to_fi(self, depth: int = 0) -> None:
        while self._skip_branch(depth) != r"\fi":
            depth = 0
        self.open.pop()

    def _skip_branch(self, depth: int) -> str:
        """Skip tokens without expanding them. Returns the delimiter that ends the branch."""
        previous = ""
        is_in_macro = self.open[-1].is_in_macro
        while (self.stream.pending or not is_in_macro) and (token := self.stream.pop()):
            if token.is_command:
                name = self.resolve_name(token)
                if name in DELIMITERS:
                    if depth == 0:
                        return DELIMITERS[name]
                    depth -= DELIMITERS[name] == r"\fi"
                elif name in PRIMITIVE_TESTS or (
                    previous not in DEFINING_COMMANDS and self.is_unknown_conditional(name)
                ):
                    depth += 1
            if not token.is_blank:
                previous = token.text
        if not (self.expander.has_ended_input or is_in_macro):
            self.report_unclosed(self.open[-1])
        return r"\fi"

    def report_unclosed(self, conditional: Conditional) -> None:
        name, offset, _ = conditional.token
        self.expander.emit(Token("?", offset, rf"{name} is never closed by \fi"))


def choose_tokens(expander: BranchHost, result: bool | None, if_true: list[Token], if_false: list[Token]) -> None:
    """Continue with one of two token lists, or with both as undecided branches if `result` is None."""
    stream = expander.stream
    if result is None:
        opener, separator, closer = stream.create_tokens(IF_UNDECIDED, ELSE, FI)
        stream.push([opener, *if_true, separator, *if_false, closer])
    else:
        stream.push(if_true if result else if_false)


def choose_argument(expander: BranchHost, result: bool | None) -> None:
    choose_tokens(expander, result, expander.stream.read_argument(), expander.stream.read_argument())


def mark_arguments_undecided(expander: BranchHost) -> None:
    """A command of unknown meaning may print or drop each group that follows it."""
    stream = expander.stream
    if stream.peek() == "{" and not expander.is_math_mode:
        argument = stream.read_argument()
        stream.push(stream.create_tokens(UNDECIDED_ARGUMENTS))
        choose_tokens(expander, None, argument, [])
