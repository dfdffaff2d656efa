"""Cross-check a verdict with mpmath. The check shares no arithmetic with the kernel, and never proves a claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import cycle, islice
from time import monotonic

from symvc.automation.evidence import make_refuted_verdict
from symvc.automation.refutation.point_sampler import sample_points
from symvc.errors import InternalError, SymvcError
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Counterexample
from symvc.kernel.evaluator import PRECISIONS, Point
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, Term, eq, make_and, make_number
from symvc.kernel.theorem import RuleError
from symvc.printing.formatting import pluralize
from symvc.printing.text import to_text
from symvc.verdict import Status, Verdict
lazy from symvc.automation.linear_algebra_decision import LinearAlgebraProver
lazy from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
lazy from symvc.numeric.arithmetic import InconclusiveEvaluationError
lazy from symvc.numeric.evaluate import NumericEvaluator, is_numeric
lazy from symvc.numeric.linear_algebra.evaluate import has_matrix_values
lazy from symvc.numeric.linear_algebra.points import iter_matrix_evaluators, make_countermodel

DEFAULT_DIGITS = 50
MAX_DIGITS = 20_000

POINT_COUNT = 12
MAX_DISPLAYED_VALUES = 10
OPERATION_BUDGET = 12_000  # shared among a claim's points; unlike a timeout, independent of machine load
# Quadrature needs hundreds of evaluations, so a claim with calculus is checked at fewer points and digits.
CALCULUS_DIGITS, CALCULUS_POINT_COUNT, CALCULUS_BUDGET = 15, 4, 60_000
KERNEL_EFFORT = 100_000  # for finding the points, and for confirming a failure

# Sequence entries take their values cyclically from one of these patterns, in order of first access.
ENTRY_PATTERNS = [
    [make_number(p, q) for p, q in pattern]
    for pattern in (
        [(1, 2), (1, 3), (3, 4), (1, 10), (9, 10)],
        [(1, 1)],
        [(1, 1), (-2, 1), (0, 1), (5, 2), (-7, 1), (-1, 3), (4, 1)],
        [(3, 1), (1, 1), (9, 2), (2, 1), (20, 1)],
        [(1, 1), (0, 1), (0, 1)],
    )
]


@dataclass(frozen=True)
class NumericCheck:
    digits: int
    points: int  # the number of points that satisfied the hypotheses and the claim
    margin: str | None = None  # the minimum slack of an inequality, to three digits
    at: dict[str, str] = field(default_factory=dict)  # the point with the minimum slack

    def __str__(self) -> str:
        if not self.points:
            return "no point could be evaluated"
        text = f"holds at {self.points} {pluralize('point', self.points)}, to {self.digits:,} digits"
        if self.margin is not None:
            text += f"; tightest margin {self.margin}"
        if self.at:
            text += f", at {_format_assignments(self.at)}"
        return text


def cross_check_numerically(
    verdict: Verdict, digits: int = DEFAULT_DIGITS, timeout: float = 10
) -> tuple[Verdict, NumericCheck | None]:
    """Evaluate the claim of `verdict` at sample points, and return the verdict with the result of the check.

    The verdict changes only from unknown to refuted, at a counterexample that the kernel confirms. Refuted claims and
    non-numeric claims are not checked.
    """
    if not digits or verdict.status == Status.REFUTED:
        return verdict, None
    problem, deadline = verdict.problem, monotonic() + timeout
    if has_calculus(problem.claim, *problem.given):
        digits = min(digits, CALCULUS_DIGITS)
    evaluators: Iterator[NumericEvaluator]
    if is_numeric(problem.claim, *problem.given):
        evaluators = _iter_scalar_evaluators(problem, digits, deadline)
    elif has_linear_algebra(problem.claim, *problem.given) and has_matrix_values(problem.claim, *problem.given):
        evaluators = iter_matrix_evaluators(problem, _sample_scalars, digits, deadline)
    else:
        return verdict, None
    satisfied_count, margins = 0, []
    for evaluator in evaluators:
        if monotonic() > deadline or satisfied_count == POINT_COUNT:
            break
        point = evaluator.point
        with suppress(InconclusiveEvaluationError):
            if not all(map(evaluator.satisfy_hypothesis, problem.given)):
                continue
            if evaluator.is_true(problem.claim):
                satisfied_count += 1
                margins += [(margin, point) for margin in evaluator.iter_margins(problem.claim)]
                continue
            confirm = partial(_confirm_counterexample, problem, point, digits)
            if counterexample := run_with_effort_limit(KERNEL_EFFORT, confirm):
                _require_unproved(verdict, point)
                if isinstance(counterexample, Counterexample):
                    return make_refuted_verdict(counterexample), None
                return LinearAlgebraProver(problem).make_refuted_verdict(counterexample), None
    if not margins:
        return verdict, NumericCheck(digits, satisfied_count)
    margin, point = min(margins, key=lambda pair: pair[0])
    margin_text = evaluator.context.nstr(margin, 3).removesuffix(".0")
    return verdict, NumericCheck(digits, satisfied_count, margin_text, _format_point(point))


def _iter_scalar_evaluators(problem: Problem, digits: int, deadline: float) -> Iterator[NumericEvaluator]:
    points, budget = _choose_points(problem), OPERATION_BUDGET
    if has_calculus(problem.claim, *problem.given):
        points, budget = points[:CALCULUS_POINT_COUNT], CALCULUS_BUDGET
    for point, entries in zip(points, cycle(ENTRY_PATTERNS)):
        yield NumericEvaluator(point, digits, budget // len(points), deadline, cycle(entries))


def _choose_points(problem: Problem) -> list[dict[Term, Term]]:
    """Return sample points for the scalars. Hypotheses on sequences are ignored, as entries are assigned on access."""
    numbers = tuple(variable for variable in problem.variables if variable.sort != FUNCTION)
    hypotheses = tuple(
        hypothesis for hypothesis in problem.given if "apply" not in hypothesis.ops and not has_calculus(hypothesis)
    )
    points = _sample_scalars(numbers, hypotheses)
    has_sequence = len(numbers) < len(problem.variables)
    point_count = max(len(points), len(ENTRY_PATTERNS)) if has_sequence else len(points)
    return [dict(point) for point in islice(cycle(points), point_count)]


@lru_cache(maxsize=64)
def _sample_scalars(numbers: tuple[Term, ...], hypotheses: tuple[Term, ...]) -> Sequence[Point]:
    """Return sample points that satisfy `hypotheses`. They are cached, since the steps of a chain share them."""
    problem = Problem(make_and(*(eq(number, number) for number in numbers)), hypotheses)
    return run_with_effort_limit(KERNEL_EFFORT, partial(sample_points, problem, POINT_COUNT)) or []


def _confirm_counterexample(problem: Problem, point: Point, digits: int) -> Counterexample | MatrixCountermodel | None:
    """Return a kernel-checked counterexample at `point`, or None if mpmath's failure there was a rounding error."""
    try:
        if has_linear_algebra(problem.claim, *problem.given):
            return make_countermodel(problem, point)
        return Counterexample(problem, point, precisions=(*PRECISIONS, max(PRECISIONS[-1], 7 * digits)))
    except RuleError:
        return None


def _require_unproved(verdict: Verdict, point: Point) -> None:
    if verdict.status != Status.PROVED:
        return
    message = f"{to_text(verdict.problem.claim)} is false"
    if point:
        message += f" at {_format_assignments(_format_point(point))}"
    if verdict.cites:
        raise SymvcError(f"{message}, yet follows from {', '.join(verdict.cites)}; check the theorems that are cited")
    raise InternalError(f"{message}, yet it was proved")


def _format_point(point: Point) -> dict[str, str]:
    names = sorted(point, key=lambda unknown: (unknown.op != "var", unknown.name if unknown.op == "var" else ""))
    return {to_text(unknown): to_text(point[unknown]) for unknown in names}


def _format_assignments(values: Mapping[str, str]) -> str:
    assignments = [f"{name} = {value}" for name, value in islice(values.items(), MAX_DISPLAYED_VALUES)]
    if len(values) > MAX_DISPLAYED_VALUES:
        assignments.append("...")
    return ", ".join(assignments)
