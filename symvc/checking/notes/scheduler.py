"""Schedule the steps of documents, so that each is checked after the earlier claims that it may depend on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from symvc.checking.notes.classification import StepOutcome, StepTask, classify_step
from symvc.derivations.report import StepStatus
from symvc.derivations.runner import TaskRunner
from symvc.derivations.step_task import CheckOptions
from symvc.elaboration.discourse.facts import DocumentStep, Fact
from symvc.elaboration.translation.elaborator import StepElaborator
from symvc.elaboration.translation.premises import ClaimStatus

PROVED_STATUSES = frozenset({StepStatus.PROVED, StepStatus.CONDITIONAL})


class StepScheduler:
    def __init__(self, options: CheckOptions, runner: TaskRunner) -> None:
        self.options, self.runner = replace(options, given=(), integers=()), runner
        self.elaborators: dict[DocumentStep, StepElaborator] = {}
        self.outcomes: dict[DocumentStep, StepOutcome] = {}
        self._outcome_cache: dict[StepTask, StepOutcome] = {}

    def check_steps(self, steps: Sequence[DocumentStep]) -> None:
        """Try to prove all `steps` independently, then check the remaining ones in dependency order."""
        elaborators = {step: StepElaborator(step, lambda _: ClaimStatus.UNUSABLE, proofs_only=True) for step in steps}
        first_outcomes = self._run_round(elaborators, {})
        self.outcomes |= {step: first for step, first in first_outcomes.items() if first.status in PROVED_STATUSES}
        levels: dict[DocumentStep, int] = {}
        steps_by_level = defaultdict(list)
        for step in sorted(first_outcomes.keys() - self.outcomes.keys(), key=lambda step: step.serial):
            dependencies = (other for claim in step.context.facts for other in (claim.source or claim).steps)
            levels[step] = 1 + max((levels.get(other, 0) for other in dependencies), default=0)
            steps_by_level[levels[step]].append(step)
        for level in sorted(steps_by_level):
            elaborators = {step: StepElaborator(step, self.get_claim_status) for step in steps_by_level[level]}
            self.outcomes |= self._run_round(elaborators, first_outcomes)

    def _run_round(
        self, elaborators: dict[DocumentStep, StepElaborator], previous_outcomes: dict[DocumentStep, StepOutcome]
    ) -> dict[DocumentStep, StepOutcome]:
        tasks = {
            step: StepTask(elaborator.interpretations, self.options, step.is_explicit_claim)
            for step, elaborator in elaborators.items()
            if elaborator.interpretations
        }
        for step in filter(previous_outcomes.__contains__, tasks):
            attempted = self.elaborators[step].interpretations
            failed = frozenset(obligation for interpretation in attempted for obligation in interpretation.obligations)
            tasks[step] = tasks[step]._replace(failed=failed, undecided=previous_outcomes[step].undecided)
        self.elaborators |= elaborators
        new_tasks = [task for task in dict.fromkeys(tasks.values()) if task not in self._outcome_cache]
        self._outcome_cache.update(zip(new_tasks, self.runner.map(classify_step, new_tasks), strict=True))
        return {step: self._outcome_cache[task] for step, task in tasks.items()}

    def get_claim_status(self, claim: Fact) -> ClaimStatus:
        statuses = {self.get_step_status(step) for step in claim.steps}
        if StepStatus.REFUTED in statuses:
            return ClaimStatus.UNUSABLE
        is_established = statuses <= {*PROVED_STATUSES, StepStatus.CITED}
        if is_established and not any(self.outcomes[step].reading for step in claim.steps):
            if StepStatus.CONDITIONAL in statuses:
                return ClaimStatus.CONDITIONAL
            return ClaimStatus.CITED if StepStatus.CITED in statuses else ClaimStatus.PROVED
        return ClaimStatus.UNUSABLE if any(step.is_disclaimed for step in claim.steps) else ClaimStatus.OPEN

    def get_step_status(self, step: DocumentStep) -> StepStatus:
        if (outcome := self.outcomes.get(step)) is None:
            return StepStatus.SKIPPED
        if outcome.status in (StepStatus.PROVED, StepStatus.REFUTED):
            return outcome.status
        if step.reason and not (outcome.status == StepStatus.CONDITIONAL and step.is_restatement):
            return StepStatus.SKIPPED
        is_cited = outcome.status == StepStatus.UNKNOWN and bool(step.theorem) and not step.is_disclaimed
        return StepStatus.CITED if is_cited and not outcome.is_suspect else outcome.status
