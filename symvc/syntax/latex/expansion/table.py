"""The meanings of commands, scoped by TeX's groups and merged across the branches of undecided conditionals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from symvc.syntax.latex.expansion.distribution import is_kernel_command
from symvc.syntax.latex.expansion.meanings import FALSE, RELAX, TRUE, UNDEFINED, Meaning, Undecided

GLOBAL_LEVEL = 0

type Assignments = dict[str, Meaning | None]  # None is the absence of an entry


@dataclass(slots=True)
class Group:
    kind: str  # "{", "\begingroup", "$", or the name of an environment
    command: str = ""  # the command of which the group may be an argument
    saved: list[tuple[str, Meaning | None, int]] = field(default_factory=list)  # names, outer meanings, their levels


class MacroTable:
    def __init__(self) -> None:
        self.meanings: dict[str, Meaning] = {}
        self.groups: list[Group] = []
        self._levels: dict[str, int] = {}  # the group depth at which each name was last assigned
        self._open_kinds: Counter[str] = Counter()
        self._journals: list[Assignments] = []  # for each open undecided branch, the meanings that it replaced

    def copy(self) -> MacroTable:
        """The current meanings, as global ones."""
        duplicate = MacroTable()
        duplicate.meanings.update(self.meanings)
        return duplicate

    @property
    def is_in_undecided_branch(self) -> bool:
        return bool(self._journals)

    def assign(self, name: str, meaning: Meaning | None, is_global: bool = False) -> None:
        level = GLOBAL_LEVEL if is_global else len(self.groups)
        previous_level = self._levels.get(name, GLOBAL_LEVEL)
        if level not in (GLOBAL_LEVEL, previous_level):
            self.groups[-1].saved.append((name, self.meanings.get(name), previous_level))
        self._levels[name] = level
        self._write(name, meaning)

    def _write(self, name: str, meaning: Meaning | None) -> None:
        if self._journals:
            self._journals[-1].setdefault(name, self.meanings.get(name))
        self._store(name, meaning)

    def _store(self, name: str, meaning: Meaning | None) -> None:
        if meaning is None:
            self.meanings.pop(name, None)
        else:
            self.meanings[name] = meaning

    def begin_group(self, kind: str, command: str = "") -> None:
        self.groups.append(Group(kind, command))
        self._open_kinds[kind] += 1

    def end_group(self, kind: str) -> Group | None:
        """End the innermost group of this kind, and any left open inside it. Returns None if there is none."""
        while self._open_kinds[kind]:
            group = self.groups.pop()
            self._open_kinds[group.kind] -= 1
            if group.saved:
                self._restore(group)
            if group.kind == kind:
                return group
        return None

    def _restore(self, group: Group) -> None:
        """An unknown command may run its argument outside the braces, or never, so definitions there are undecided."""
        is_argument = bool(group.command) and not is_kernel_command(group.command)
        for name, outer, level in reversed(group.saved):
            if self._levels[name] == GLOBAL_LEVEL:
                continue
            inner = self.meanings.get(name)
            self._levels[name] = level
            self._write(name, outer)
            if is_argument and outer is not None:
                self.assign(name, merge_meanings([inner, outer]))

    def begin_branch(self) -> None:
        self._journals.append({})

    def end_branch(self) -> Assignments:
        """Undo the assignments of the innermost undecided branch, and return them."""
        assignments: Assignments = {}
        for name, previous in self._journals.pop().items():
            assignments[name] = self.meanings.get(name)
            self._store(name, previous)
        return assignments

    def merge_branches(self, branches: Sequence[Assignments]) -> None:
        """A name keeps a definite meaning only if all the `branches` leave it with the same one."""
        alternatives: dict[str, list[Meaning | None]] = {}
        for branch in branches:
            for name, meaning in branch.items():
                alternatives.setdefault(name, []).append(meaning)
        for name, meanings in alternatives.items():
            if len(meanings) < len(branches):
                meanings.append(self.meanings.get(name))
            self._write(name, merge_meanings(meanings))


def merge_meanings(meanings: Sequence[Meaning | None]) -> Meaning | None:
    if all(meaning == meanings[0] for meaning in meanings):
        return meanings[0]
    is_conditional = any(meaning in (TRUE, FALSE) for meaning in meanings)
    is_defined = not any(meaning in (None, RELAX, UNDEFINED) for meaning in meanings)
    for meaning in meanings:
        if isinstance(meaning, Undecided):
            is_conditional |= meaning.is_conditional
            is_defined &= meaning.is_defined
    return Undecided(is_conditional, is_defined)
