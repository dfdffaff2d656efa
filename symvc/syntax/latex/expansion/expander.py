"""The main loop of macro expansion."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from symvc.syntax.latex.expansion.branches import (
    ARGUMENT_TEST,
    CONDITIONAL_NAME,
    DELIMITERS,
    ELSE,
    FI,
    IF_UNDECIDED,
    UNDECIDED_ARGUMENTS,
    UNDECIDED_FAULT,
    ConditionalStack,
    State,
)
from symvc.syntax.latex.expansion.calls import MAX_EXPANSION, call_macro
from symvc.syntax.latex.expansion.context import BUDGET_PER_TOKEN, ExpansionContext
from symvc.syntax.latex.expansion.meanings import (
    RELAX,
    UNDEFINED,
    Alias,
    Macro,
    Meaning,
    Parameter,
    Register,
    Undecided,
)
from symvc.syntax.latex.expansion.stream import TokenStream
from symvc.syntax.latex.tokens import UNDECIDED, LatexSyntaxError, Token, describe_internal_error, is_control_word

MAX_CALLS = 1_000  # that one use of a macro may lead to
MAX_SCAN_DEPTH = 40  # of expansions inside the operands of other expansions

REGISTER_ASSIGNMENT = r"\<assign register>"
OPENING_CODE_END = r"\<end of opening code>"  # in the output, after the code that begins an author's environment

type Handler = Callable[[Expander], None]


@dataclass
class ExpansionStatistics:
    """The calls made and the tokens produced, by the offset of the use of a macro that led to them."""

    call_counts: Counter[int] = field(default_factory=Counter)
    token_counts: Counter[int] = field(default_factory=Counter)


class Expander:
    """Expands one file or one formula. `expandable` and `executable` give the handlers of the built-in commands."""

    def __init__(
        self,
        context: ExpansionContext,
        tokens: Iterable[Token],
        expandable: Mapping[str, Handler],
        executable: Mapping[str, Handler],
        find_file: Callable[[str], bool] | None = None,
    ) -> None:
        self.context, self.stream = context, TokenStream(tokens)
        self.expandable, self.executable, self.find_file = expandable, executable, find_file
        self.conditionals = ConditionalStack(self)
        self.usage = ExpansionStatistics()
        self.is_math_mode = False  # the consumer of the output sets it
        self.has_groups = True
        self.prefixes: set[str] = set()  # \global, \long and \protected, until the next assignment
        self.scan_depth = 0
        self.argument_owner = ""  # the command of which a group that opens next may be an argument
        self.opening_code_ends: list[int] = []  # the sizes of `stream.pending` at which to emit OPENING_CODE_END
        self.package_options: list[str] = []  # those with which this file was loaded
        self.declared_options: list[str] = []
        self.has_ended_input = False
        self._may_have_ended_input = False
        self._output: deque[Token] = deque()
        context.budget += BUDGET_PER_TOKEN * len(self.stream.source)

    def run(self) -> Iterator[Token]:
        """Expansion is lazy: nothing after a token is executed until the next one is requested."""
        stream, output = self.stream, self._output
        while True:
            while self.opening_code_ends and len(stream.pending) <= self.opening_code_ends[-1]:
                self.opening_code_ends.pop()
                output.append(Token(OPENING_CODE_END, stream.command.offset))
            while not stream.pending and self.conditionals.open and self.conditionals.open[-1].is_in_macro:
                self.conditionals.close()  # another macro took its \fi as an argument
            while output:
                yield output.popleft()
            if self._may_have_ended_input and not self.conditionals.open:
                self._may_have_ended_input = False
                stream.push(stream.create_tokens(IF_UNDECIDED))
            if (token := stream.pop()) is None:
                break
            if token.text[0] in "\\{}" or token.text in self.context.table.meanings:
                self._process_safely(token)
                continue
            if self.argument_owner and not token.is_blank and token.text != "*":
                self.argument_owner = ""
            yield token
        while self.conditionals.open:
            conditional = self.conditionals.open[-1]
            if conditional.state is State.UNDECIDED and not self.has_ended_input:
                self.conditionals.report_unclosed(conditional)
            self.conditionals.close()
        yield from output

    def emit(self, *tokens: Token) -> None:
        self._output += tokens

    def _process_safely(self, token: Token) -> None:
        stream = self.stream
        stream.command, stream.consumed = token, []
        is_from_source = stream.index > 0 and stream.source[stream.index - 1] is token
        try:
            self._process(token)
        except LatexSyntaxError as refusal:
            cause = refusal.cause
            if not (is_from_source or self.is_math_mode or "without end" in cause):
                cause = f"{UNDECIDED} a macro in which {cause}"  # it may rely on a feature of TeX that is missing here
            self._recover(token, cause)
        except Exception as error:
            self._recover(token, describe_internal_error(error, token.text))
        self.context.budget -= len(stream.consumed)

    def _recover(self, token: Token, cause: str) -> None:
        self.context.budget -= len(self.stream.consumed)
        self.stream.put_back()
        self.prefixes.clear()
        while self.conditionals.state is State.TESTING:
            self.conditionals.open.pop()
        self.emit(Token(token.text, token.offset, cause))

    def _process(self, token: Token) -> None:
        if token.fault:
            self.emit(token)
            return
        if self.expand_once(token):
            return
        meaning = self.context.get_meaning(token.text)
        name = token.text
        if isinstance(meaning, Register) and not meaning.is_constant:
            name = REGISTER_ASSIGNMENT
        elif isinstance(meaning, Alias) and meaning not in (RELAX, UNDEFINED):
            name = meaning.target  # the other two usually precede a definition by a package that is not read
        if name in (ELSE, FI):
            return  # its conditional was abandoned
        if handler := self.executable.get(name):
            if name not in "{}":
                self._check_budget()
            handler(self)
            self._record_call(token.offset)
            return
        self.prefixes.clear()
        self.argument_owner = name
        self.emit(Token(name, token.offset))
        if CONDITIONAL_NAME.fullmatch(name) or ARGUMENT_TEST.match(name):
            self.stream.push([Token(UNDECIDED_ARGUMENTS, token.offset)])

    def expand_once(self, token: Token) -> bool:
        """Replace `token`, which was just read, by its expansion. Returns False if it is not expandable."""
        stream, meaning = self.stream, self.context.get_meaning(token.text)
        if token.fault or isinstance(meaning, Register):
            return False
        if isinstance(meaning, Undecided) and not meaning.is_conditional:
            fault = Token(token.text, token.offset, f"{UNDECIDED} the definition of {token.text}")
            stream.push([fault] if self.scan_depth else [fault, Token(UNDECIDED_ARGUMENTS, token.offset)])
            return True
        handler = None
        if not isinstance(meaning, Macro):
            name = self.conditionals.resolve_name(token)
            if self.conditionals.is_unknown_conditional(name):
                name = IF_UNDECIDED
            if (handler := self.expandable.get(name)) is None:
                return False
            if name in DELIMITERS and not self.conditionals.open:
                return False  # \or is also an operator, in ifthen and in KaTeX
        outer_command, stream.command = stream.command, token
        self.context.budget -= len(stream.consumed)
        stream.consumed = []
        if isinstance(meaning, Macro):
            stream.push(self.expand_call(meaning))
        elif handler:
            handler(self)
        self.context.budget -= len(stream.consumed)
        stream.command, stream.consumed = outer_command, []
        return True

    def _check_budget(self) -> None:
        if self.context.budget < 0:
            raise self.stream.create_error("is not expanded: the macros of this document expand without end")

    def expand_call(self, macro: Macro) -> list[Token]:
        stream, usage = self.stream, self.usage
        name, offset, _ = stream.command
        self._check_budget()
        if self.scan_depth and is_control_word(name):
            stream.skip_blanks()
        if self._takes_end_of_branch(macro):
            self.conditionals.open[-1].has_trailing_arguments = True
            return [Token(name, offset, UNDECIDED_FAULT)]
        expansion = call_macro(macro, stream)
        self._record_call(offset)
        self.context.budget -= len(expansion)
        usage.call_counts[offset] += 1
        usage.token_counts[offset] += len(expansion)
        if usage.call_counts[offset] <= MAX_CALLS and usage.token_counts[offset] <= MAX_EXPANSION:
            return expansion
        return [Token(name, offset, self._abandon_use(name, offset))]

    def _record_call(self, offset: int) -> None:
        """Extend the call at `offset` over the consumed tokens. A call in its body may consume further ones."""
        last = next((token for token in reversed(self.stream.consumed) if not token.is_blank), None)
        if last is not None and last.offset > self.context.call_ends.get(offset, offset):
            self.context.call_ends[offset] = last.offset

    def _takes_end_of_branch(self, macro: Macro) -> bool:
        """Whether `macro` ends an undecided branch, so that its arguments are the groups after the conditional."""
        if self.conditionals.state is not State.UNDECIDED or Parameter() not in macro.parameters:
            return False
        return self.stream.peek() in (ELSE, FI)

    def _abandon_use(self, name: str, offset: int) -> str:
        """Discard what remains of the use of a macro at `offset`, and return the fault."""
        stream, conditionals = self.stream, self.conditionals
        is_undecided = False
        while conditionals.open and conditionals.open[-1].token.offset == offset:
            is_undecided |= conditionals.state is State.UNDECIDED
            conditionals.close()
        while stream.pending and stream.pending[-1].offset == offset:
            stream.pending.pop()
        if is_undecided:
            return f"{UNDECIDED} the condition that ends the recursion of {name}"
        return f"the macro {name} expands without end"

    def limit_recursion(self) -> bool:
        """Abandon a macro that recurs inside its own undecided conditional. Returns whether it did."""
        name, offset, _ = self.stream.command
        open_conditionals = self.conditionals.open[-MAX_SCAN_DEPTH:]
        if len(open_conditionals) < MAX_SCAN_DEPTH or any(
            open_conditional.token.offset != offset for open_conditional in open_conditionals
        ):
            return False
        if not any(open_conditional.state is State.UNDECIDED for open_conditional in open_conditionals):
            return False
        self.stream.push([Token(name, offset, self._abandon_use(name, offset))])
        return True

    def expand_operand(self, token: Token) -> bool:
        """As `expand_once`, for a token that is part of the operand of another command."""
        if self.scan_depth >= MAX_SCAN_DEPTH:
            raise self.stream.create_error(f"nests expansions more than {MAX_SCAN_DEPTH} deep")
        self.scan_depth += 1
        try:
            return self.expand_once(token)
        finally:
            self.scan_depth -= 1

    def read_expanded(self) -> Token | None:
        """The next token that is not expandable."""
        while token := self.stream.pop():
            if token.text[0] != "%" and not (token.is_command and self.expand_operand(token)):
                return token
        return None

    def create_child(self, tokens: Iterable[Token]) -> Expander:
        """An expander for an operand. It shares the limits of this one."""
        budget = self.context.budget
        child = Expander(self.context, tokens, self.expandable, self.executable, self.find_file)
        self.context.budget = budget
        child.usage, child.is_math_mode, child.scan_depth = self.usage, self.is_math_mode, self.scan_depth + 1
        child.stream.command = self.stream.command
        return child

    def assign(self, name: str, meaning: Meaning | None, is_global: bool = False) -> None:
        context = self.context
        is_global |= r"\global" in self.prefixes
        self.prefixes.clear()
        if name in context.reserved or (name in context.standard and _uses_internals(meaning)):
            return
        if name.startswith("\\") and len(name) > 1:
            context.table.assign(name, meaning, is_global)

    def end_input(self, finishes_line: bool) -> None:
        """Stop reading this file. In an undecided branch, the rest of the file becomes undecided instead."""
        stream = self.stream
        self.has_ended_input = True
        if any(conditional.state is State.UNDECIDED for conditional in self.conditionals.open):
            self._may_have_ended_input = True
            return
        end = stream.index
        if finishes_line:
            while (
                end < len(stream.source) and "\n" not in stream.source[end].text and stream.source[end].text[0] != "%"
            ):
                end += 1
        else:
            stream.pending.clear()
        del stream.source[end:]


def _uses_internals(meaning: Meaning | None) -> bool:
    match meaning:
        case Macro(body):
            return any(isinstance(part, str) and part[0] == "\\" and "@" in part for part in body)
        case Alias(target):
            return "@" in target or meaning in (RELAX, UNDEFINED)
        case _:
            return True
