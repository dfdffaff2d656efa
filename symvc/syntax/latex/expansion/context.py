"""What is known of a TeX run: its macros, its packages, and hence which commands are defined."""

import re
from dataclasses import dataclass, field, replace

from symvc.syntax.latex.expansion.distribution import ENGINE_COMMAND, is_kernel_command, load_command_names
from symvc.syntax.latex.expansion.meanings import UNDEFINED, Alias, Meaning, Undecided
from symvc.syntax.latex.expansion.table import MacroTable
from symvc.syntax.latex.tokens import Token

BASE_BUDGET = 1_000_000  # tokens that expansion may read or produce, in addition to BUDGET_PER_TOKEN
BUDGET_PER_TOKEN = 20  # for each token of source

NEVER_DEFINED = re.compile(r"\\@*(?:symvc|undef|notdefined|nodefined|.*(?i:undefined))[a-z@]*")
DECLARATION = re.compile(
    r"\\(?:[egx]?def|let|newif|(?:new|provide)command\*?|DeclareMathOperator\*?|DeclarePairedDelimiter)"
    r"\s*(?:\{\s*)?\\([A-Za-z@]+)|\\(?:newenvironment|newtheorem|@namedef)\s*\{([A-Za-z@]+)\}"
    r"|\\[egx]?def\s*\\csname\s+([A-Za-z@]+)\s*\\endcsname"
)


@dataclass
class ExpansionContext:
    table: MacroTable
    defaults: dict[str, Meaning]  # apply to the names that `table` lacks
    reserved: frozenset[str]
    standard: frozenset[str]
    budget: int = BASE_BUDGET
    document_class: str = ""
    is_in_preamble: bool = False
    begin_document_hook: list[Token] = field(default_factory=list)
    last_slide: int | None = None  # of the current beamer frame, if it is known
    loaded_files: dict[str, bool] = field(default_factory=dict)  # False if loaded in an undecided branch
    has_unlisted_package: bool = False  # the distribution supplied a file whose commands are unknown
    declared_names: set[str] = field(default_factory=set)  # those that the author's files define, even in a comment
    call_ends: dict[int, int] = field(default_factory=dict)  # the offset of each call's last token, by its offset

    def copy(self) -> ExpansionContext:
        return replace(
            self,
            table=self.table.copy(),
            begin_document_hook=list(self.begin_document_hook),
            loaded_files=dict(self.loaded_files),
            declared_names=set(self.declared_names),
            call_ends=dict(self.call_ends),
        )

    def get_meaning(self, name: str) -> Meaning | None:
        return self.table.meanings.get(name) or self.defaults.get(name)

    def record_declarations(self, source: str) -> None:
        self.declared_names.update("\\" + "".join(groups) for groups in DECLARATION.findall(source))

    def record_load(self, file_name: str, is_local: bool) -> None:
        """Record that a class or package is loaded. `is_local` means that its source is read."""
        self.loaded_files[file_name] = self.loaded_files.get(file_name) or not self.table.is_in_undecided_branch
        if not is_local and file_name not in load_command_names():
            self.has_unlisted_package = True

    @property
    def is_complete(self) -> bool:
        """Whether the commands of the class and of every package are known."""
        return bool(self.document_class) and not self.has_unlisted_package

    def is_defined(self, name: str) -> bool | None:
        """None if an unlisted package, the engine or an undecided conditional determines the answer."""
        match self.table.meanings.get(name):
            case None:
                return self.is_predefined(name)
            case Undecided(is_defined=False):
                return None
            case Alias(target) as alias:
                return alias != UNDEFINED and self.is_predefined(target)
            case _:
                return True

    def is_predefined(self, name: str) -> bool | None:
        if not name[1:2].isalpha() and name[:2] != r"\@":
            return True  # a character or a control symbol
        if is_kernel_command(name):
            return True
        if NEVER_DEFINED.fullmatch(name):
            return False
        suppliers = [file for file, names in load_command_names().items() if name in names]
        if loads := [self.loaded_files[file] for file in suppliers if file in self.loaded_files]:
            return any(loads) or None
        if ENGINE_COMMAND.match(name, 1):
            return None
        if name in self.declared_names or (self.is_complete and "@" not in name):
            return False
        return None

    def is_loaded(self, file_name: str) -> bool | None:
        if file_name in self.loaded_files:
            return self.loaded_files[file_name] or None
        if not self.is_complete:
            return None
        names = load_command_names().get(file_name, frozenset())
        if names and all(map(self.is_predefined, names)):
            return None  # another package has probably loaded it
        return False
