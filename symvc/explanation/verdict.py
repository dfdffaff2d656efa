"""`symvc.prove` and `symvc.Verdict`: the plain verdict, with members that run a further search on first access."""

from dataclasses import replace
from functools import cached_property
from typing import Self

from symvc.display import MarkdownDisplay
from symvc.kernel.terms import Term
from symvc.library import list_citations, list_standard_lemmas
from symvc.printing.prose import ProseLine, format_lines
from symvc.prover import decide
from symvc.syntax.problem import parse_problem
from symvc.verdict import Status, Verdict
lazy from symvc.explanation.chains import explain_with_tactics, find_chain
lazy from symvc.explanation.repairs import Repair, find_repairs


class ExplainedVerdict(Verdict, MarkdownDisplay):
    """The result of `prove`. Each cached member is computed on first access, and is pickled with the verdict."""

    @classmethod
    def from_verdict(cls, verdict: Verdict) -> Self:
        return cls(*(getattr(verdict, name) for name in Verdict.__match_args__))

    @cached_property
    def repairs(self) -> tuple[Repair, ...]:
        """Proved variants of a refuted claim."""
        return find_repairs(self) if self.status == Status.REFUTED and not self.regime else ()

    @property
    def hints(self) -> tuple[ProseLine, ...]:
        return tuple(repair.sentence for repair in self.repairs)

    @cached_property
    def chain(self) -> tuple[Term, ...]:
        """Proved relations that lead from one side of the claim to the other, where such steps can be found."""
        return find_chain(self.problem) if self.status == Status.PROVED and not (self.cites or self.regime) else ()

    @cached_property
    def reasons(self) -> tuple[ProseLine, ...]:
        """The explanation to display. If `is_terse`, a step-by-step proof replaces `argument` when one is found."""
        return (explain_with_tactics(self.problem) if self.is_terse else ()) or self.argument

    def explain(self, latex: bool = False) -> str:
        return format_lines(self.reasons, latex)


def prove(
    claim: object, given: object = (), integers: object = (), timeout: float = 10, *, let: object = ()
) -> ExplainedVerdict:
    """Prove the claim for all values that meet the hypotheses, refute it, or say that it is unknown.

    The claim and each hypothesis are text in SymPy's syntax, or SymPy relations. `let` has declarations for the text,
    such as "X = RandomVariable(range=(0, 1))". `timeout` is in seconds.
    """
    problem = parse_problem(claim, given, integers, let)
    verdict = decide(problem, lemmas=list_standard_lemmas(problem), timeout=timeout)
    if verdict.cites:
        verdict = replace(verdict, cites=list_citations(verdict.cites))
    return ExplainedVerdict.from_verdict(verdict)
