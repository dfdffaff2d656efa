"""The data model of a derivation file. Every term is in its written form."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symvc.display import MarkdownDisplay
from symvc.kernel.lowering import Definition
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term


class SourceLocation(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class DerivationStep:
    """In a chain, `claim.op` is the step's relation or arrow, and `claim.args` are its two sides."""

    claim: Term
    location: SourceLocation
    why: str = ""
    using: tuple[Derivation, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Slip:
    """A plausible but false variant of a result, which the check must refute."""

    problem: Problem
    location: SourceLocation
    why: str = ""
    title: str = ""


@dataclass(frozen=True, repr=False)
class Derivation(MarkdownDisplay):
    """A result with the steps that lead to it, or with the `source` that it is cited from.

    Each step has all the hypotheses of `statement`, whose claim is the overall relation of the chain.
    """

    name: str
    statement: Problem
    location: SourceLocation
    steps: tuple[DerivationStep, ...] = field(default=(), hash=False)
    is_chain: bool = False  # if false, the only step is the statement itself
    title: str = ""
    kind: str = "lemma"
    prose: str = ""
    slips: tuple[Slip, ...] = field(default=(), hash=False)
    source: str = ""  # a bibliography entry
    where: str = ""  # the location in that source, such as "Theorem 3.3"

    def make_problem(self, step: DerivationStep) -> Problem:
        return Problem(step.claim, self.statement.given)

    def __repr__(self) -> str:
        return f"<derivation {self.name} at {self.location}>"


@dataclass(frozen=True)
class DefinitionItem:
    """A definition, with its title and prose."""

    definition: Definition
    location: SourceLocation
    title: str = ""
    prose: str = ""


class ComputedFact(NamedTuple):
    description: str
    holds: bool


@dataclass(frozen=True)
class Computation:
    """Facts that user code evaluated on finitely many cases. It is not a proof, and is never used as a lemma."""

    name: str
    facts: tuple[ComputedFact, ...]
    location: SourceLocation
    scope: str = ""  # the cases, such as "for d up to 8"
    title: str = ""
    prose: str = ""

    @property
    def holds(self) -> bool:
        return all(fact.holds for fact in self.facts)


class IncludedContent(NamedTuple):
    """Prose, a table or a figure for the notes, or a function that returns one."""

    content: object
    location: SourceLocation


type ModuleItem = Derivation | DefinitionItem | Computation | IncludedContent


@dataclass(frozen=True)
class DerivationModule:
    """An executed file. The first line of its docstring is `title`, and the rest is `prose`."""

    path: Path
    title: str
    prose: str
    items: tuple[ModuleItem, ...]  # in source order

    @property
    def derivations(self) -> list[Derivation]:
        return [item for item in self.items if isinstance(item, Derivation)]
