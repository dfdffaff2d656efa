"""One entry of the library. Its statement is parsed on first use."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from symvc.errors import SymvcError
from symvc.kernel.problem import Lemma
from symvc.syntax.problem import parse_problem


class EntryStatus(StrEnum):
    PROVED = "proved"  # the tests prove it through the kernel, from earlier entries
    AXIOM = "axiom"  # a defining property of an operator
    CITED = "cited"  # a theorem from the literature


@dataclass(frozen=True)
class Entry:
    """The statement that `claim` holds for all values of its free variables that satisfy `given`."""

    name: str
    claim: str
    status: EntryStatus
    let: tuple[str, ...] = ()  # declarations, such as "X = RandomVariable(range=(0, 1))"
    given: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # the names that authors use
    tags: tuple[str, ...] = ()  # how the prover may apply it, such as "rewrite", "monotonicity" or "bound"
    using: tuple[str, ...] = ()  # the earlier entries that its proof needs
    values: tuple[str, ...] = ()  # equations such as "t == log(n)", which give the search values for its variables
    derivation: str = ""  # "module:name" of the derivation that proves it, where one call to the prover does not
    source: str = ""  # the reference for a cited entry
    explanation: str = ""  # the words that introduce an instance in the explanation of a proof

    def get_statement_parts(self) -> dict[str, str]:
        """Return the text of each part of the statement, which is empty if the entry has no such part."""
        return {
            "integers": ", ".join(self.integers),
            "let": "; ".join(self.let),
            "given": "; ".join(self.given),
            "claim": self.claim,
        }

    @cached_property
    def lemma(self) -> Lemma:
        try:
            return Lemma(self.name, parse_problem(self.claim, self.given, self.integers, self.let))
        except SymvcError as error:
            raise SymvcError(f"library entry '{self.name}': {error}") from error
