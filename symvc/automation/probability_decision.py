"""Alternate proof search and the search for a finite countermodel on one probabilistic problem."""

from collections.abc import Sequence
from contextlib import suppress

from symvc.automation.context import Context
from symvc.automation.decision import Decision
from symvc.automation.probability_consistency import require_consistent
from symvc.automation.refutation.countermodel_filter import CountermodelFilter
from symvc.automation.refutation.finite_models import FiniteModelSampler
from symvc.automation.search_state import SearchState
from symvc.automation.tactics.probability.explanation import explain_countermodel, explain_proof
from symvc.automation.tactics.probability.lemmas import add_nonrelational_lemmas
from symvc.automation.tactics.probability.strategy import PROBABILITY
from symvc.errors import SymvcError
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Proof
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import CONDITIONING_OPS, is_random
from symvc.kernel.probability.models import Countermodel
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import get_free_variables
from symvc.kernel.theorem import RuleError
from symvc.printing.elements import get_free_random_name
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.verdict import Status, Verdict
lazy from symvc.automation.refutation.large_samples import LargeSampleSampler

LIBRARY_THRESHOLD = 4  # a longer list is treated as a library, which most steps do not need
# The more goals have failed, the likelier it is that the claim is false.
EFFORT_BY_FAILURE_COUNT = frozendict({4: 3_000, 15: 20_000, 40: 60_000})
INITIAL_EFFORT, QUICK_REFUTATION_EFFORT, REFUTATION_EFFORT = 3_000, 15_000, 150_000
LARGE_SAMPLE_EFFORT = 250_000
LEMMA_FREE_EFFORT, PROOF_EFFORT, THOROUGH_PROOF_EFFORT = 50_000, 1_000_000, 2_500_000


class _CountermodelFound(Exception):
    """Interrupts the proof search."""

    def __init__(self, countermodel: Countermodel) -> None:
        self.countermodel = countermodel


class ProbabilityProver(Decision[Countermodel]):
    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        _require_bound_random_variables(problem)
        super().__init__(problem, lemmas)
        self.lemmas, self.sampler = lemmas, FiniteModelSampler(problem)

    def run(self) -> Proof | Countermodel | None:
        try:
            certificate = self._run_without_library() or self._run_with_lemmas()
        except _CountermodelFound as interruption:
            return interruption.countermodel
        if not isinstance(certificate, Countermodel):
            require_consistent(self.problem.given)
        return certificate

    def refute(self) -> Countermodel | None:
        return self._search_countermodel(QUICK_REFUTATION_EFFORT)

    def search_proof(self, search: SearchState, effort: float) -> Proof | None:
        def find_proof() -> Proof | None:
            context = Context(PROBABILITY, search).with_assumptions(self.assumption)
            with suppress(RuleError):
                if theorem := add_nonrelational_lemmas(context, self.goal).prove(self.goal):
                    self.search = search
                    return Proof(self.problem, theorem)
            return None

        search.is_false = CountermodelFilter(self.problem).is_refuted
        outcome = run_with_effort_limit(effort, lambda: [find_proof()])
        self.effort_limit_reached = outcome is None or search.abstraction_limit_reached
        return outcome[0] if outcome else None

    def _run_without_library(self) -> Proof | Countermodel | None:
        if len(self.lemmas) <= LIBRARY_THRESHOLD:
            return None
        return (
            self._search_countermodel(INITIAL_EFFORT)
            or self.search_proof(SearchState(), LEMMA_FREE_EFFORT)
            or self._search_countermodel(LEMMA_FREE_EFFORT)
        )

    def _run_with_lemmas(self) -> Proof | Countermodel | None:
        self.search.on_failure = self._look_for_countermodel
        certificate = (
            self.search_proof(self.search, PROOF_EFFORT)
            or self._search_countermodel(REFUTATION_EFFORT)
            or self._search_large_samples()
        )
        if certificate or not self.search.abstraction_limit_reached:
            return certificate
        thorough_search = SearchState(self.lemmas)
        thorough_search.is_thorough = True
        return self.search_proof(thorough_search, THOROUGH_PROOF_EFFORT)

    def _look_for_countermodel(self, failure_count: int) -> None:
        effort = EFFORT_BY_FAILURE_COUNT.get(failure_count)
        if effort and (countermodel := self._search_countermodel(effort)):
            raise _CountermodelFound(countermodel)

    def _search_countermodel(self, effort: int) -> Countermodel | None:
        return run_with_effort_limit(effort, self.sampler.find_countermodel)

    def _search_large_samples(self) -> Countermodel | None:
        if not {"iid", "sum", "indicator"} <= self.goal.ops:
            return None
        return run_with_effort_limit(LARGE_SAMPLE_EFFORT, LargeSampleSampler(self.problem).find_countermodel)

    def make_proved_verdict(self, proof: Proof) -> Verdict:
        argument = explain_proof(proof.theorem, self.search.lemma_instances)
        cites = tuple(sorted(proof.theorem.cites))
        return Verdict(self.problem, Status.PROVED, argument=argument, cites=cites, certificate=proof)

    def make_refuted_verdict(self, refutation: Countermodel) -> Verdict:
        return Verdict(self.problem, Status.REFUTED, *explain_countermodel(refutation), certificate=refutation)

    def describe_attempts(self) -> tuple[ProseLine, ...]:
        if count := self.sampler.model_count:
            return (make_prose_line(f"No proof was found. None of {count:,} small finite models refutes the claim."),)
        return (make_prose_line("No proof was found. No small finite model was found that meets the hypotheses."),)


def _require_bound_random_variables(problem: Problem) -> None:
    fixed_variables = {hypothesis.args[0] for hypothesis in problem.given if hypothesis.op == "fixed"}
    formulas = [lower_term(formula) for formula in (problem.claim, *problem.given)]
    if any(CONDITIONING_OPS & formula.ops for formula in formulas):  # the claim is about almost every outcome
        bound_in_hypotheses = formulas[0].free.difference(*(formula.free for formula in formulas[1:]))
        fixed_variables |= {variable for variable in bound_in_hypotheses if get_kind(variable.sort) == "outcome"}
    for variable in get_free_variables(*formulas):
        if is_random(variable) and variable not in fixed_variables:
            name = get_free_random_name(variable, formulas)
            raise SymvcError(
                f"'{name}' is random, but stands outside any expectation or probability over it; "
                "to speak of each of its values, give fixed(...) as a hypothesis"
            )
