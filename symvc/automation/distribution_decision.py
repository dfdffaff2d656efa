"""Decide a probabilistic problem that has named distributions, integrals, or bounds on every tail or moment."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import override

from symvc.automation.decision import Decision
from symvc.automation.evidence import format_contradiction
from symvc.automation.probability_consistency import require_consistent
from symvc.automation.probability_decision import PROOF_EFFORT, ProbabilityProver
from symvc.automation.refutation.distributions import DistributionRefuter, evaluate_side
from symvc.automation.search_state import SearchState
from symvc.automation.tactics.analysis.steps import attempt
from symvc.automation.tactics.distributions.strategy import (
    create_context,
    enable_distributions,
    prove_with_distributions,
)
from symvc.automation.tactics.probability.lemmas import add_nonrelational_lemmas
from symvc.automation.tactics.probability.scalar_abstraction import prove_from_facts
from symvc.automation.term_analysis import is_scalar
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import run_with_effort_limit, suspend_effort_count
from symvc.kernel.certificate import Proof
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.distribution_models import DistributionCounterexample, list_model_facts
from symvc.kernel.probability.models import Countermodel
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.terms import FALSE, RELATIONS, substitute
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.verdict import Status, Verdict

FIRST_PROOF_EFFORT, DESCRIPTION_EFFORT, CONSISTENCY_EFFORT = 250_000, 100_000, 100_000
BLIND_POINT_COUNT = 4

type Refutation = Countermodel | DistributionCounterexample


class DistributionProver(Decision[Refutation]):
    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        super().__init__(problem, lemmas)
        self.lemmas, self.general_prover = lemmas, ProbabilityProver(problem, lemmas)
        self.refuter, self.has_laws = DistributionRefuter(problem), "distributed" in self.assumption.ops

    @override
    def run(self) -> Proof | Refutation | None:
        certificate = (
            self._search_proof(SearchState(), FIRST_PROOF_EFFORT)
            or (self.refuter.find_counterexample() if self.has_laws else self.general_prover.refute())
            or self._search_proof(SearchState(self.lemmas), PROOF_EFFORT, keeps_probabilities=True)
            or self.refuter.find_counterexample(BLIND_POINT_COUNT)
            or (self._search_proof(SearchState(), PROOF_EFFORT) if self.has_laws else self._run_general_prover())
        )
        if isinstance(certificate, Proof):
            require_consistent(self.problem.given)
            self._require_consistent_moments()
        return certificate

    def _require_consistent_moments(self) -> None:
        """Raise ContradictoryHypotheses if the stated distributions contradict a hypothesis about an expectation."""
        if self.has_laws and "expect" in self.assumption.ops:
            context = create_context(enable_distributions(SearchState()), self.assumption)
            with suspend_effort_count():
                if run_with_effort_limit(CONSISTENCY_EFFORT, partial(attempt, prove_from_facts, context, FALSE)):
                    raise ContradictoryHypotheses(format_contradiction(self.problem))

    @override
    def refute(self) -> Refutation | None:
        return (None if self.has_laws else self.general_prover.refute()) or self.refuter.find_counterexample()

    def _run_general_prover(self) -> Proof | Countermodel | None:
        certificate = self.general_prover.run()
        self.search, self.effort_limit_reached = self.general_prover.search, self.general_prover.effort_limit_reached
        return certificate

    def _search_proof(self, search: SearchState, effort: int, keeps_probabilities: bool = False) -> Proof | None:
        def find_proof() -> Proof | None:
            context = create_context(enable_distributions(search, keeps_probabilities), self.assumption)
            context.used_variables |= self.goal.free
            theorem = prove_with_distributions(add_nonrelational_lemmas(context, self.goal), self.goal)
            return Proof(self.problem, theorem) if theorem else None

        outcome = run_with_effort_limit(effort, lambda: [attempt(find_proof)])
        self.search, self.effort_limit_reached = search, outcome is None
        return outcome[0] if outcome else None

    @override
    def make_proved_verdict(self, proof: Proof) -> Verdict:
        self.general_prover.search = self.search
        return self.general_prover.make_proved_verdict(proof)

    @override
    def make_refuted_verdict(self, refutation: Refutation) -> Verdict:
        if isinstance(refutation, Countermodel):
            return self.general_prover.make_refuted_verdict(refutation)
        witness = dict(sorted((variable.name, value) for variable, value in refutation.point.items()))
        lines = [make_prose_line(t"Let {fact}.") for fact in refutation.laws]
        lines += run_with_effort_limit(DESCRIPTION_EFFORT, partial(list, _describe_sides(refutation))) or ()
        return Verdict(self.problem, Status.REFUTED, witness, tuple(lines), certificate=refutation)

    @override
    def describe_attempts(self) -> tuple[ProseLine, ...]:
        if not self.has_laws:
            return self.general_prover.describe_attempts()
        return (make_prose_line("No proof was found, and no parameters at which the claim fails."),)


def _describe_sides(counterexample: DistributionCounterexample) -> Iterator[ProseLine]:
    claim = counterexample.problem.claim
    context = create_context(enable_distributions(SearchState()), *list_model_facts(counterexample.laws))
    sides = (substitute(lower_term(side), counterexample.point) for side in claim.args if claim.op in RELATIONS)
    values = [evaluate_side(context, side) for side in sides]
    if values and all(map(is_scalar, values)):
        yield make_prose_line(t"Then the left side is {values[0]}, and the right side is {values[1]}.")
    else:
        yield make_prose_line(t"Then {claim} is false or undefined.")
