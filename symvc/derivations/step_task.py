"""Run the prover and the numeric check on one problem: the unit of work of every check."""

from dataclasses import dataclass
from typing import NamedTuple

from symvc.derivations.located_errors import attach_location
from symvc.derivations.model import SourceLocation
from symvc.derivations.report import StepReport, StepStatus
from symvc.errors import InternalError, SymvcError
from symvc.explanation.verdict import ExplainedVerdict
from symvc.kernel.analysis.orders import has_order
from symvc.kernel.problem import Lemma, Problem
from symvc.numeric import DEFAULT_DIGITS, MAX_DIGITS, cross_check_numerically
from symvc.prover import decide, refute, require_valid_timeout


@dataclass(frozen=True)
class CheckOptions:
    timeout: float = 10  # seconds for each step
    digits: int = DEFAULT_DIGITS  # precision of the numeric check; 0 disables it
    hints: bool = True  # whether to look for repairs of a refuted step
    given: tuple[str, ...] = ()  # hypotheses for every step in notes, as text
    integers: tuple[str, ...] = ()  # names of integer variables in notes

    def __post_init__(self) -> None:
        require_valid_timeout(self.timeout)
        if not 0 <= self.digits <= MAX_DIGITS:
            raise SymvcError(f"digits must be from 0 to {MAX_DIGITS:,}, not {self.digits}")


class StepCheckTask(NamedTuple):
    problem: Problem
    location: SourceLocation | None
    options: CheckOptions
    lemmas: tuple[Lemma, ...] = ()
    is_cited: bool = False  # if set, only try to refute it: a misquoted theorem would prove false claims


def check_step(task: StepCheckTask) -> StepReport:
    """Check `task`. The report's `cites` lists every lemma that the proof used. Errors include `task.location`."""
    location = task.location
    if location is None:
        return _build_step_report(task, SourceLocation("", 0))
    try:
        return _build_step_report(task, location)
    except SymvcError as error:
        raise attach_location(error, location) from None
    except InternalError as error:  # no verdict of this run can be trusted
        raise InternalError(f"{location}: {error}") from error
    except Exception as error:  # affects only this step
        reason = f"a bug in symvc stopped the check of this step: {type(error).__name__}: {error}"
        return StepReport(*location, StepStatus.UNKNOWN, task.problem, reason=reason)


def _build_step_report(task: StepCheckTask, location: SourceLocation) -> StepReport:
    problem, _, options, lemmas, is_cited = task
    if is_cited:
        verdict = refute(problem, timeout=options.timeout)
    else:
        verdict = decide(problem, lemmas=lemmas, timeout=options.timeout)
    digits = 0 if has_order(problem.claim) else options.digits  # no value at a point bears on an order
    verdict, numeric = cross_check_numerically(verdict, digits, options.timeout)
    explained = ExplainedVerdict.from_verdict(verdict)
    hints = explained.hints if options.hints else ()
    return StepReport(*location, StepStatus(verdict.status), problem, explained, numeric, hints, verdict.cites)
