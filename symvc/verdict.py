"""The prover's result. A verdict is plain data, so it can be passed between processes."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from symvc.kernel.certificate import Counterexample, Proof
from symvc.kernel.evaluator import Point
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term
from symvc.kernel.theorem import Theorem
from symvc.printing.prose import ProseLine, format_lines
lazy from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
lazy from symvc.kernel.probability.distribution_models import DistributionCounterexample
lazy from symvc.kernel.probability.models import Countermodel
lazy from symvc.printing.sympy import to_sympy


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


class UnprovedPremise(NamedTuple):
    """A premise that the search could not prove, of a lemma whose conclusion matched a goal."""

    lemma: str
    premise: Term


class ProofStep(NamedTuple):
    """One application of a kernel rule, as plain data. No kernel rule accepts it in place of a `Theorem`."""

    rule: str
    conclusion: Term
    hypotheses: frozenset[Term]
    premises: tuple[int, ...]  # the indices of earlier steps


class ProofRecord(NamedTuple):
    """The picklable form of a `Proof`. The last step concludes the goal."""

    problem: Problem
    steps: tuple[ProofStep, ...]


class CounterexampleRecord(NamedTuple):
    """The picklable form of a `Counterexample`. `steps` prove the formulas that evaluation cannot decide."""

    problem: Problem
    point: Point
    steps: tuple[ProofStep, ...]


type Refutation = Counterexample | Countermodel | MatrixCountermodel | DistributionCounterexample
type Certificate = Proof | Refutation | ProofRecord | CounterexampleRecord


def list_proof_steps(*theorems: Theorem) -> tuple[ProofStep, ...]:
    """Return the steps that derive `theorems`, in topological order. A shared premise is listed once."""
    steps: list[ProofStep] = []
    indices: dict[Theorem, int] = {}
    stack = list(reversed(theorems))  # not recursive, because a proof can be deeper than the recursion limit
    while stack:
        theorem = stack.pop()
        if theorem in indices:
            continue
        if unlisted_premises := [premise for premise in theorem.premises if premise not in indices]:
            stack += [theorem, *reversed(unlisted_premises)]
            continue
        indices[theorem] = len(steps)
        premises = tuple(indices[premise] for premise in theorem.premises)
        steps.append(ProofStep(theorem.rule, theorem.conclusion, theorem.hypotheses, premises))
    return tuple(steps)


def record_certificate(certificate: Certificate | None) -> Certificate | None:
    """Return `certificate` without its theorems, which only the kernel can construct and so cannot be unpickled."""
    match certificate:
        case None:
            return None
        case Proof():
            return ProofRecord(certificate.problem, list_proof_steps(certificate.theorem))
        case Counterexample() | DistributionCounterexample():
            steps = list_proof_steps(*certificate.theorems)
            return CounterexampleRecord(certificate.problem, dict(certificate.point), steps)
    return certificate


@dataclass(frozen=True)
class Verdict:
    problem: Problem
    status: Status
    witness: dict[str, Term] | None = None  # the counterexample, as written terms
    argument: tuple[ProseLine, ...] = ()  # the proof; or both sides' values; or what was tried
    cites: tuple[str, ...] = ()  # the names of the lemmas that the proof uses
    is_terse: bool = False  # whether the proof is a single Z3 call, with no steps to explain
    certificate: Certificate | None = field(default=None, compare=False, repr=False)  # None if unknown
    effort_limit_reached: bool = False  # if unknown: whether the search stopped at its effort limit or timeout
    unproved_premises: tuple[UnprovedPremise, ...] = ()  # if unknown
    regime: str = ""  # for an order such as O(...): the limit in which it was read
    # For an order, in place of `certificate`: the proved claims, with explicit constants or limits, that decide it.
    supports: tuple[Verdict, ...] = field(default=(), compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"certificate": record_certificate(self.certificate)}

    @cached_property
    def counterexample(self) -> dict[str, Any] | None:
        """An exact SymPy number or matrix for each variable, if the claim is refuted."""
        if self.witness is None:
            return None
        return {name: to_sympy(value) for name, value in self.witness.items()}

    def explain(self, latex: bool = False) -> str:
        return format_lines(self.argument, latex)

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict has three values; compare its .status with 'proved', 'refuted' or 'unknown'")
