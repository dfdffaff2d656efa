"""Check derivations. Steps are independent tasks, so they can run in parallel."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from itertools import chain, islice

from symvc.derivations.composition import compose_claims
from symvc.derivations.model import Derivation, DerivationStep
from symvc.derivations.report import ESTABLISHED, DerivationReport, StepReport, StepStatus
from symvc.derivations.runner import TaskRunner
from symvc.derivations.step_task import CheckOptions, StepCheckTask, check_step
from symvc.errors import InternalError, SymvcError
from symvc.kernel.problem import Lemma

type StepOutcome = StepReport | SymvcError | InternalError


@dataclass
class DerivationChecker:
    options: CheckOptions
    runner: TaskRunner = field(default_factory=TaskRunner)
    results: dict[Derivation, DerivationReport] = field(default_factory=dict)
    # The citations of each established result. A reported proof uses only results in this mapping.
    citations: dict[Derivation, tuple[str, ...]] = field(default_factory=dict)

    def check_derivations(self, derivations: Sequence[Derivation]) -> list[DerivationReport]:
        """Check `derivations` and their transitive dependencies, and store all the reports in `results`.

        Steps are first proved speculatively, assuming their lemmas. If a lemma fails, its steps are retried without it.
        """
        dependencies = self._collect_unchecked_dependencies(derivations)
        available = {*dependencies, *self.citations}
        tasks = {derivation: list(self._iter_tasks(derivation, available)) for derivation in dependencies}
        all_outcomes = iter(self.runner.map(try_check_step, list(chain.from_iterable(tasks.values()))))
        outcomes = {derivation: list(islice(all_outcomes, len(tasks[derivation]))) for derivation in tasks}

        sorter = TopologicalSorter(dependencies)
        sorter.prepare()
        while ready := sorter.get_ready():
            self._retry_without_failed_lemmas(ready, outcomes)
            for derivation in ready:
                self.results[derivation] = report = self._build_report(derivation, outcomes[derivation])
                if report.status in ESTABLISHED:
                    self.citations[derivation] = report.cites
            sorter.done(*ready)
        return [self.results[derivation] for derivation in derivations]

    def _collect_unchecked_dependencies(self, derivations: Sequence[Derivation]) -> dict[Derivation, list[Derivation]]:
        dependencies: dict[Derivation, list[Derivation]] = {}
        pending = [derivation for derivation in derivations if derivation not in self.results]
        for derivation in pending:
            if derivation not in dependencies:
                _require_steps_imply_statement(derivation)
                used_results = (result for step in derivation.steps for result in step.using)
                dependencies[derivation] = [result for result in used_results if result not in self.results]
                pending += dependencies[derivation]
        return dependencies

    def _iter_tasks(self, derivation: Derivation, available: Container[Derivation]) -> Iterator[StepCheckTask]:
        for step in derivation.steps:
            yield self._make_task(derivation, step, available)
        for slip in derivation.slips:
            yield StepCheckTask(slip.problem, slip.location, replace(self.options, hints=False, digits=0))

    def _make_task(
        self, derivation: Derivation, step: DerivationStep, available: Container[Derivation]
    ) -> StepCheckTask:
        usable = (result for result in dict.fromkeys(step.using) if result in available)
        lemmas = tuple(Lemma(result.name, result.statement) for result in usable)
        problem = derivation.make_problem(step)
        return StepCheckTask(problem, step.location, self.options, lemmas, is_cited=bool(derivation.source))

    def _retry_without_failed_lemmas(
        self, derivations: Sequence[Derivation], outcomes: dict[Derivation, list[StepOutcome]]
    ) -> None:
        retry_tasks = {
            (derivation, step_index): self._make_task(derivation, step, self.citations)
            for derivation in derivations
            for step_index, (step, outcome) in enumerate(zip(derivation.steps, outcomes[derivation], strict=False))
            if self._get_failed_lemmas(step)
            and (not isinstance(outcome, StepReport) or outcome.status == StepStatus.PROVED)
        }
        retry_outcomes = self.runner.map(try_check_step, list(retry_tasks.values()))
        for (derivation, step_index), outcome in zip(retry_tasks, retry_outcomes, strict=True):
            outcomes[derivation][step_index] = outcome

    def _get_failed_lemmas(self, step: DerivationStep) -> list[Derivation]:
        return [lemma for lemma in dict.fromkeys(step.using) if lemma not in self.citations]

    def _build_report(self, derivation: Derivation, outcomes: list[StepOutcome]) -> DerivationReport:
        reports = []
        for outcome in outcomes:
            if not isinstance(outcome, StepReport):
                raise outcome
            reports.append(replace(outcome, derivation=derivation.name))
        steps, used_lemmas = [], []
        for step, report in zip(derivation.steps, reports, strict=False):
            if derivation.source and report.verdict is not None and report.status != StepStatus.REFUTED:
                steps.append(_mark_as_cited(report, derivation))
                continue
            lemmas = [lemma for lemma in step.using if lemma.name in report.cites and lemma in self.citations]
            names = tuple(dict.fromkeys(lemma.name for lemma in lemmas))
            cites = [name for name in report.cites if name not in names]
            cites += (name for lemma in lemmas for name in self.citations[lemma])
            failed_lemmas = self._get_failed_lemmas(step) if report.status == StepStatus.UNKNOWN else []
            reason = "; ".join(
                f"{lemma.name} ({lemma.location}) is not established, so it was not used" for lemma in failed_lemmas
            )
            steps.append(replace(report, uses=names, cites=tuple(dict.fromkeys(cites)), reason=report.reason or reason))
            used_lemmas += lemmas
        slips = tuple(reports[len(steps) :])
        return DerivationReport(derivation, tuple(steps), slips, tuple(dict.fromkeys(used_lemmas)))


def try_check_step(task: StepCheckTask) -> StepOutcome:
    """Check `task`. If it has lemmas, return errors instead of raising them: a false lemma may be their cause."""
    try:
        return check_step(task)
    except (SymvcError, InternalError) as error:
        if not task.lemmas:
            raise
        return error


def _require_steps_imply_statement(derivation: Derivation) -> None:
    claims = [step.claim for step in derivation.steps]
    if not claims or compose_claims(claims) is not derivation.statement.claim:
        raise SymvcError(f"{derivation.location}: the steps of {derivation.name} do not lead to its statement")


def _mark_as_cited(report: StepReport, theorem: Derivation) -> StepReport:
    source = ", ".join(filter(None, (theorem.source.rstrip("."), theorem.where)))
    return replace(report, status=StepStatus.CITED, verdict=None, cites=(theorem.name,), reason=source)
