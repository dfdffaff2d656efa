"""Run the search for one problem within its limits, and turn the outcome into a verdict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress

from symvc.automation.search_state import SearchState
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, time_limit
from symvc.kernel.certificate import Proof
from symvc.kernel.definedness import make_sequent
from symvc.kernel.problem import Lemma, Problem
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.verdict import Status, UnprovedPremise, Verdict

EXPLANATION_TIMEOUT = 0.2
MAX_REPORTED_PREMISES = 3


class Decision[Refutation](ABC):
    """Alternates proof search with the search for a `Refutation`, with increasing effort."""

    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        self.problem, self.search = problem, SearchState(lemmas)
        self.assumption, self.goal = make_sequent(problem)
        self.effort_limit_reached = False

    @abstractmethod
    def run(self) -> Proof | Refutation | None: ...

    @abstractmethod
    def refute(self) -> Refutation | None:
        """Run only a short search for a refutation."""

    @abstractmethod
    def make_proved_verdict(self, proof: Proof) -> Verdict: ...

    @abstractmethod
    def make_refuted_verdict(self, refutation: Refutation) -> Verdict: ...

    @abstractmethod
    def describe_attempts(self) -> tuple[ProseLine, ...]: ...

    def run_within_limits(
        self, method: Callable[[], Proof | Refutation | None], timeout: float, effort: float
    ) -> Verdict:
        """Return the verdict of `method`, which is `run` or `refute`, within `timeout` seconds and `effort` units."""
        outcome = None
        with suppress(DeadlineExceeded, RecursionError), time_limit(timeout + EXPLANATION_TIMEOUT):
            with suppress(DeadlineExceeded, RecursionError), time_limit(timeout):
                outcome = run_with_effort_limit(effort, lambda: [method()])
            self.effort_limit_reached |= outcome is None
            certificate = outcome[0] if outcome else None
            if certificate is None:
                return self._make_unknown_verdict(self.describe_attempts())
            if isinstance(certificate, Proof):
                return self.make_proved_verdict(certificate)
            return self.make_refuted_verdict(certificate)
        self.effort_limit_reached = True
        return self._make_unknown_verdict((make_prose_line("Neither a proof nor a counterexample was found."),))

    def _make_unknown_verdict(self, attempts: tuple[ProseLine, ...]) -> Verdict:
        premises = [UnprovedPremise(*item) for item in self.search.unproved_premises.items()][:MAX_REPORTED_PREMISES]
        lines = [make_prose_line(t"{lemma} needs {premise}, which was not proved.") for lemma, premise in premises]
        if self.effort_limit_reached:
            lines.append(make_prose_line("The search stopped at its effort limit."))
        return Verdict(
            self.problem,
            Status.UNKNOWN,
            argument=(*attempts, *lines),
            effort_limit_reached=self.effort_limit_reached,
            unproved_premises=tuple(premises),
        )
