"""The per-step results of checking derivations and notes."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple, NoReturn

from symvc.derivations.model import Computation, Derivation, DerivationModule
from symvc.display import MarkdownDisplay, renderers
from symvc.explanation.verdict import ExplainedVerdict
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term
from symvc.numeric import NumericCheck
from symvc.printing.prose import ProseLine
from symvc.printing.text import to_text


class StepStatus(StrEnum):
    """The three verdict statuses, with the same values, and the statuses that only steps have."""

    PROVED = "proved"
    CITED = "cited"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"


ESTABLISHED = frozenset({StepStatus.PROVED, StepStatus.CITED})
_STATUSES_BY_SEVERITY = (StepStatus.REFUTED, StepStatus.UNKNOWN, StepStatus.CITED)


class ExitCode(IntEnum):
    ESTABLISHED = 0
    REFUTED = 1
    BAD_INPUT = 2
    NOT_ESTABLISHED = 3


class StepAssumption(NamedTuple):
    """A hypothesis that was assumed for a step in notes, and its origin."""

    text: str  # "0 < delta < 1", "m is an integer"
    origin: str  # "line 12", "convention", "domain", "added"
    formula: Term | None = None  # the term that `text` prints; None if `text` is prose


@dataclass(frozen=True)
class StepReport:
    file: str
    line: int
    status: StepStatus
    problem: Problem | None = None  # the parsed step; None if parsing failed
    verdict: ExplainedVerdict | None = None
    numeric: NumericCheck | None = None
    hints: tuple[ProseLine, ...] = ()  # proved repairs of a refuted step
    cites: tuple[str, ...] = ()  # the cited theorems that it depends on, directly or transitively
    uses: tuple[str, ...] = ()  # the earlier results that its proof used
    derivation: str = ""  # the name of the derivation that it belongs to
    reason: str = ""  # why it is skipped, conditional or unknown; where it is cited from
    in_notes: bool = False
    written: str = ""  # in notes, the author's LaTeX
    assumptions: tuple[StepAssumption, ...] = ()  # in notes
    # Those of `assumptions` that a conditional step needs and the text lacks.
    conditions: tuple[StepAssumption, ...] = ()
    is_routine: bool = False  # its `conditions` are all conventions, domain guards or hypotheses from earlier scopes
    is_input_error: bool = False  # in notes, skipped because of an error in the file, such as a missing include
    column: int | None = None  # in notes, where the step starts on `line`; 1-based, as the next two are
    end_line: int | None = None
    end_column: int | None = None  # after its last character

    @property
    def claim(self) -> str:
        return to_text(self.problem.claim) if self.problem else self.written

    @property
    def witness(self) -> dict[str, Term] | None:
        """The counterexample, as terms. In notes, a step that is only conditional has none."""
        return self.verdict.witness if self.verdict is not None and self.status == StepStatus.REFUTED else None

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """An exact SymPy number for each variable, if the step is refuted."""
        return None if self.verdict is None or self.witness is None else self.verdict.counterexample


@dataclass(frozen=True)
class DerivationReport(MarkdownDisplay):
    derivation: Derivation
    steps: tuple[StepReport, ...]  # one for each step; a cited theorem has one, for its statement
    slips: tuple[StepReport, ...] = ()  # one for each slip; the expected status is refuted
    uses: tuple[Derivation, ...] = ()  # the earlier results that the proofs of its steps used

    @property
    def status(self) -> StepStatus:
        """The most severe status of any step. A refuted step invalidates the derivation, but its statement may hold."""
        statuses = {step.status for step in self.steps}
        return next((status for status in _STATUSES_BY_SEVERITY if status in statuses), StepStatus.PROVED)

    @property
    def cites(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for step in self.steps for name in step.cites))


@dataclass(frozen=True, repr=False)
class Report(MarkdownDisplay):
    derivations: tuple[DerivationReport, ...] = ()
    notes: tuple[StepReport, ...] = ()
    modules: tuple[DerivationModule, ...] = ()
    # Every checked derivation, including dependencies outside the requested paths.
    results: dict[Derivation, DerivationReport] = field(default_factory=dict)

    @property
    def steps(self) -> list[StepReport]:
        return [*(step for derivation in self.derivations for step in derivation.steps), *self.notes]

    @property
    def slips(self) -> list[StepReport]:
        return [slip for derivation in self.derivations for slip in derivation.slips]

    @property
    def computations(self) -> list[Computation]:
        return [item for module in self.modules for item in module.items if isinstance(item, Computation)]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(step.status for step in self.steps)
        return {status.value: counts[status] for status in StepStatus}

    def exit_code(self, strict: bool = False) -> ExitCode:
        """Return the exit status. In notes, unknown and conditional steps fail the run only if `strict` is set."""
        steps, slip_statuses = self.steps, {slip.status for slip in self.slips}
        is_refuted = any(step.status == StepStatus.REFUTED for step in steps)
        has_failed_computation = not all(computation.holds for computation in self.computations)
        if is_refuted or has_failed_computation or StepStatus.PROVED in slip_statuses:
            return ExitCode.REFUTED
        if any(step.is_input_error for step in steps):
            return ExitCode.BAD_INPUT
        checked_steps = [step for step in steps if step.status != StepStatus.SKIPPED]
        has_unproved_step = any(s.status not in ESTABLISHED and (strict or not s.in_notes) for s in checked_steps)
        if has_unproved_step or not (checked_steps or self.computations) or StepStatus.UNKNOWN in slip_statuses:
            return ExitCode.NOT_ESTABLISHED
        return ExitCode.ESTABLISHED

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.summary.items() if count)
        return f"<report: {counts or 'nothing was checked'}>"

    def __str__(self) -> str:
        return renderers["text"](self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a report has no truth value; compare its .exit_code() with 0")
