"""The state of one reading of a formula, and the entry points by which the modules of the grammar call each other."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from symvc.syntax.latex.atoms import MathAtom
from symvc.syntax.latex.lexicon import AtomKind
from symvc.syntax.latex.names import NameUsage
from symvc.syntax.latex.source import MAX_DEPTH
from symvc.syntax.latex.spans import Span
from symvc.syntax.latex.tokens import LatexSyntaxError
from symvc.syntax.surface import Node

type AtomStack = list[MathAtom]  # the unparsed atoms, with the next one last


class FormulaParser(ABC):
    """A parser that resolves each ambiguity by the next entry of `choices`, or else by the most likely option."""

    def __init__(self, usage: NameUsage, choices: Sequence[int], start: MathAtom) -> None:
        self.usage, self.choices = usage, choices
        self.choice_points: list[tuple[int, LatexSyntaxError]] = []  # option count and ambiguity
        self.cached_choices: dict[str, int] = {}
        self.bound: dict[str, Node] = {}
        self.last_atom, self.depth = start, 0

    def choose_option(self, option_count: int, ambiguity: str, atom: MathAtom, cache_key: str = "") -> int:
        if cache_key in self.cached_choices:
            return self.cached_choices[cache_key]
        option = self.choices[len(self.choice_points)] if len(self.choice_points) < len(self.choices) else 0
        self.choice_points.append((option_count, LatexSyntaxError(f"ambiguous: {ambiguity}", atom.offset)))
        if cache_key:
            self.cached_choices[cache_key] = option
        return option

    def record_node(self, node: Node, span: Span) -> Node:
        """Return `node`, which was parsed from `span`. `occurrences.py` overrides this to record its position."""
        return node

    def fail(self, cause: str, atom: MathAtom | None = None) -> NoReturn:
        atom = atom or self.last_atom
        raise LatexSyntaxError(atom.text if atom.kind is AtomKind.ERROR else cause, atom.offset)

    def increase_depth(self, atom: MathAtom) -> None:
        self.last_atom = atom
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep", atom)

    @contextmanager
    def bind_variables(self, variables: Sequence[Node]) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | {variable.name: variable for variable in variables}
        yield
        self.bound = outer

    def require_no_scripts(self, *atoms: MathAtom) -> None:
        for atom in atoms:
            if atom.is_scripted:
                self.fail("cannot read the script here", atom)

    def raise_unexpected(self, atom: MathAtom) -> NoReturn:
        descriptions = {
            AtomKind.TEXT: "words",
            AtomKind.GAP: "a gap",
            AtomKind.MID: "a lone bar",
            AtomKind.RELATION: "a relation sign",
        }
        self.fail(f"cannot read {descriptions.get(atom.kind, repr(atom.text.removeprefix('tex.')))} here", atom)

    @abstractmethod
    def parse_formula(self, atoms: list[MathAtom]) -> Node: ...

    @abstractmethod
    def parse_side(self, atoms: list[MathAtom], is_set: bool = False) -> Node: ...

    @abstractmethod
    def parse_operand(self, atoms: list[MathAtom], is_set: bool = False) -> Node: ...

    @abstractmethod
    def parse_expression(self, atoms: list[MathAtom]) -> Node: ...

    @abstractmethod
    def parse_signed(self, rest: AtomStack) -> Node: ...

    @abstractmethod
    def parse_product(self, rest: AtomStack, remaining_count: int = 0) -> Node: ...

    @abstractmethod
    def parse_factor(self, rest: AtomStack) -> Node: ...
