"""Alternate proof search and the search for a countermodel on one problem about vectors or matrices."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from symvc.automation import evidence
from symvc.automation.context import Context
from symvc.automation.decision import Decision
from symvc.automation.refutation.linear_algebra.explanation import describe_search, explain_countermodel
from symvc.automation.refutation.linear_algebra.refuter import MatrixRefuter
from symvc.automation.tactics.linear_algebra.entries import SPECULATION
from symvc.automation.tactics.linear_algebra.explanation import explain_proof
from symvc.automation.tactics.linear_algebra.strategy import LINEAR_ALGEBRA
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Proof
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import ONE, RELATIONS, Term, get_conjuncts, negate_formula
from symvc.kernel.theorem import RuleError
from symvc.printing.prose import ProseLine
from symvc.verdict import Status, Verdict

EARLY_PROOF_EFFORT, PROOF_EFFORT, THOROUGH_PROOF_EFFORT, CONTRADICTION_EFFORT = 60_000, 500_000, 1_500_000, 25_000
MAX_CONTRADICTION_GOALS = 3


class LinearAlgebraProver(Decision[MatrixCountermodel]):
    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        super().__init__(problem, lemmas)
        self.refuter = MatrixRefuter(problem)

    @cached_property
    def context(self) -> Context:
        context = Context(LINEAR_ALGEBRA, self.search).with_assumptions(self.assumption)
        context.used_variables |= self.goal.free
        self.search.claims.update(get_conjuncts(lower_term(self.problem.claim)))
        self.search.is_false = _is_refuted
        return context

    def run(self) -> Proof | MatrixCountermodel | None:
        certificate = (
            self.refuter.search(0)
            or self.search_proof(EARLY_PROOF_EFFORT)
            or self.refuter.search(1)
            or self.search_proof(PROOF_EFFORT)
            or self.refuter.search(2)
            or self.search_proof(THOROUGH_PROOF_EFFORT)
        )
        if isinstance(certificate, Proof):
            self._require_consistency()
        return certificate

    def search_proof(self, effort: float) -> Proof | None:
        """Search within `effort`. An interrupted search resumes from its cached results."""
        with suppress(RuleError, SortError):
            outcome = run_with_effort_limit(effort, lambda: [self.context.prove(self.goal)])
            self.effort_limit_reached = outcome is None
            return Proof(self.problem, outcome[0]) if outcome and outcome[0] else None
        return None

    def _require_consistency(self) -> None:
        if self.refuter.has_model or not self.problem.given:
            return
        hypotheses = [h for h in get_conjuncts(self.assumption) if h.op in RELATIONS and has_linear_algebra(h)]
        goals = [ONE <= 0, *map(negate_formula, hypotheses[::-1][:MAX_CONTRADICTION_GOALS])]
        with self.search.disable_tactics(SPECULATION), suppress(RuleError):
            if any(run_with_effort_limit(CONTRADICTION_EFFORT, partial(self.context.prove, goal)) for goal in goals):
                raise ContradictoryHypotheses(evidence.format_contradiction(self.problem))

    def refute(self) -> MatrixCountermodel | None:
        return self.refuter.search(0) or self.refuter.search(1)

    def make_proved_verdict(self, proof: Proof) -> Verdict:
        argument, cites = explain_proof(self.search, proof.theorem), tuple(sorted(proof.theorem.cites))
        return Verdict(self.problem, Status.PROVED, argument=argument, cites=cites, certificate=proof)

    def make_refuted_verdict(self, refutation: MatrixCountermodel) -> Verdict:
        return Verdict(self.problem, Status.REFUTED, *explain_countermodel(refutation), certificate=refutation)

    def describe_attempts(self) -> tuple[ProseLine, ...]:
        return (describe_search(self.refuter.model_count),)


def _is_refuted(assumptions: Sequence[Term], goal: Term) -> bool:
    """Return whether a quick search finds a model in which `goal` is defined and false."""
    with suppress(SortError):
        definedness = get_conjuncts(get_definedness_condition(goal))
        return MatrixRefuter(Problem(goal, (*assumptions, *definedness))).search(0) is not None
    return False
