"""The inputs of the prover: problems and lemmas."""

from dataclasses import dataclass

from symvc.kernel.terms import Term, get_free_variables


@dataclass(frozen=True)
class Problem:
    """A claim and its hypotheses, in written form. A variable's sort determines whether it is an integer."""

    claim: Term
    given: tuple[Term, ...] = ()

    @property
    def variables(self) -> list[Term]:
        return get_free_variables(self.claim, *self.given)


@dataclass(frozen=True)
class Lemma:
    """A named statement that a proof may cite. Every theorem that depends on it has `name` in its `cites`."""

    name: str
    statement: Problem
