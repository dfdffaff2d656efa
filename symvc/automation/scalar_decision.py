"""Alternate proof search and counterexample search on one scalar problem, with increasing effort."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from symvc.automation import evidence
from symvc.automation.context import Context
from symvc.automation.decision import Decision
from symvc.automation.explanation import explain_proof
from symvc.automation.lemmas import add_lemma_instances
from symvc.automation.refutation.scalar_refuter import ScalarRefuter
from symvc.automation.search_state import ROUND_DEPTHS
from symvc.automation.tactics.arithmetic.algebraic import (
    is_algebraic,
    is_multivariate_inequality,
    is_trivially_satisfiable,
    prove_directly,
)
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.uninterpreted import INTERPRETED_OPS, has_function_symbol
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Counterexample, Proof
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.terms import FALSE, Term, get_conjuncts
from symvc.kernel.theorem import Theorem, derive_assumption
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.verdict import Status, Verdict
lazy from symvc.automation.refutation.unrolling import refute_with_sequences
lazy from symvc.automation.rewriting import prove_with_lemmas
lazy from symvc.automation.tactics.inequalities.strategy import prove_inequality

INITIAL_RLIMIT, EXTENDED_RLIMIT = 12_000, 300_000  # Z3 resource limits for the unprocessed claim
EARLY_PROOF_EFFORT = 50_000  # proof effort before the refuter's second stage
INEQUALITY_EFFORT = 900_000


class ScalarProver(Decision[Counterexample]):
    def __init__(self, problem: Problem, lemmas: Sequence[Lemma] = ()) -> None:
        super().__init__(problem, lemmas)
        self._is_scalar = (self.assumption.ops | self.goal.ops) <= INTERPRETED_OPS
        self._is_algebraic = is_algebraic(self.assumption, self.goal)
        self._is_multivariate = is_multivariate_inequality(self.assumption, self.goal)

    @cached_property
    def context(self) -> Context:
        context = create_context(search=self.search).with_facts(map(derive_assumption, get_conjuncts(self.assumption)))
        context.used_variables |= self.goal.free
        self.search.claims.update(get_conjuncts(lower_term(self.problem.claim)))
        return context

    @cached_property
    def refuter(self) -> ScalarRefuter:
        return ScalarRefuter(self.problem, self.context, self.goal)

    def run(self) -> Proof | Counterexample | None:
        proof = self._prove_directly(INITIAL_RLIMIT)
        if not (proof and is_trivially_satisfiable(self.assumption)):
            self._require_consistency()
        return (
            proof
            or self._search_counterexample(0)
            or run_with_effort_limit(
                EARLY_PROOF_EFFORT if self._is_multivariate else math.inf,
                lambda: self._search_proof(self.context.prove, ROUND_DEPTHS[:1]),
            )
            or (self._prove_inequality(is_numerical=False) if self._is_multivariate else None)
            or self._prove_directly(self._get_second_rlimit())
            or self.run_tactics()
        )

    def run_tactics(self) -> Proof | Counterexample | None:
        """Alternate tactic rounds with refuter stages. An interrupted round resumes later from its cached results."""
        rounds_without_lemmas = ROUND_DEPTHS[: 1 if self.search.index.scalar_lemmas else 2]
        certificate = (
            run_with_effort_limit(
                EARLY_PROOF_EFFORT,
                lambda: (
                    self._search_proof(self.context.prove, rounds_without_lemmas)
                    or self._search_proof_with_lemmas(ROUND_DEPTHS[:3])
                ),
            )
            or self._search_counterexample(1)
            or run_with_effort_limit(
                EARLY_PROOF_EFFORT * (1 if self._is_multivariate else 8),
                lambda: self._search_proof_with_lemmas(ROUND_DEPTHS[:5]),
            )
            or self._search_counterexample(2)
            or self._prove_inequality(is_numerical=True)
            or (self._prove_directly(EXTENDED_RLIMIT) if self._is_multivariate else None)
            or self._search_proof_with_lemmas(ROUND_DEPTHS)
        )
        self.effort_limit_reached = self.search.depth_limit_reached
        return certificate

    def _get_second_rlimit(self) -> int:
        """Return Z3's limit before the tactics run. With many variables, Z3 would use up the time that they need."""
        return EXTENDED_RLIMIT // (6 if len(self.goal.free) < 5 else 30) if self._is_multivariate else EXTENDED_RLIMIT

    def _prove_directly(self, effort: int) -> Proof | None:
        theorem = prove_directly(self.assumption, self.goal, effort) if self._is_algebraic else None
        return Proof(self.problem, theorem) if theorem else None

    def _prove_inequality(self, is_numerical: bool) -> Proof | None:
        if len(self.assumption.free | self.goal.free) < 2:
            return None
        effort = INEQUALITY_EFFORT if is_numerical else INEQUALITY_EFFORT // 3
        theorem = run_with_effort_limit(effort, lambda: prove_inequality(self.context, self.goal, is_numerical))
        return Proof(self.problem, theorem) if theorem else None

    def refute(self) -> Counterexample | None:
        self._require_consistency()
        return self._search_counterexample(0) or self._search_counterexample(1)

    def _require_consistency(self) -> None:
        context = self.context
        if len(context.evaluator) and not context.ranges.is_contradictory:
            return
        if run_with_effort_limit(
            300_000, lambda: self.search.run_iterative_deepening(lambda: context.prove(FALSE), ROUND_DEPTHS[:5])
        ):
            raise ContradictoryHypotheses(evidence.format_contradiction(self.problem))

    def _search_proof_with_lemmas(self, rounds: Iterable[int]) -> Proof | None:
        if not self.search.index.scalar_lemmas:
            return self._search_proof(self.context.prove, rounds)
        return self._search_proof(partial(prove_with_lemmas, add_lemma_instances(self.context, self.goal)), rounds)

    def _search_proof(self, prove: Callable[[Term], Theorem | None], rounds: Iterable[int]) -> Proof | None:
        theorem = self.search.run_iterative_deepening(lambda: prove(self.goal), rounds)
        return Proof(self.problem, theorem) if theorem else None

    def _search_counterexample(self, stage: int) -> Counterexample | None:
        counterexample: Counterexample | None = None
        if self._is_scalar:
            counterexample = (
                self.refuter.search_quickly,
                self.refuter.search_special_points,
                self.refuter.search_extensively,
            )[stage]()
        elif not any(
            has_function_symbol(formula, self.search.index.rigid_symbols) for formula in (self.assumption, self.goal)
        ):
            counterexample = refute_with_sequences(self.problem, self.context, self.goal, stage)
        return counterexample

    def make_proved_verdict(self, proof: Proof) -> Verdict:
        theorem = proof.theorem
        if self._is_algebraic and theorem.rule == "arithmetic" and theorem not in self.search.annotations:
            line = make_prose_line(t"Polynomial arithmetic gives {self.problem.claim}.")
            return Verdict(self.problem, Status.PROVED, argument=(line,), is_terse=True, certificate=proof)
        argument = explain_proof(self.search, theorem) or (make_prose_line("It is one of the hypotheses."),)
        cites = tuple(sorted(theorem.cites))
        return Verdict(self.problem, Status.PROVED, argument=argument, cites=cites, certificate=proof)

    def make_refuted_verdict(self, refutation: Counterexample) -> Verdict:
        return evidence.make_refuted_verdict(refutation)

    def describe_attempts(self) -> tuple[ProseLine, ...]:
        return evidence.describe_attempts(self.problem, self.context, self.refuter)
