"""Combine the prover's verdicts on the interpretations of a step into one outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import NamedTuple

from symvc.checking.notes.domains import DomainAnalysis, analyze_domain
from symvc.checking.notes.queries import StepQueries
from symvc.checking.notes.restatements import is_restatement
from symvc.derivations.report import StepStatus
from symvc.derivations.step_task import CheckOptions
from symvc.elaboration.translation.obligations import (
    INTERNAL_ERROR_REASON,
    Interpretation,
    Obligation,
    RefutationQuery,
    add_hypotheses,
)
from symvc.explanation.verdict import ExplainedVerdict
from symvc.kernel.analysis.orders import has_order
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.problem import Problem
from symvc.kernel.terms import Term, make_term
from symvc.printing.text import to_text
from symvc.verdict import Status

# Fractions of a step's effort for one query. If the text does not describe the step's random variables, a proof
# can only follow from the form of the claim, and is found quickly or not at all.
MAIN_EFFORT_FRACTION, VAGUE_EFFORT_FRACTION = 0.25, 0.05
CONTRADICTION_REASON = "the text says contradictory things of its variables"
RESTATEMENT_REASON = "it follows only from an assumption that restates it"
MAX_SINGLE_HYPOTHESES = 6  # of the hypotheses that together would make a step true
MAX_WITNESS_LENGTH = 80
NEGATED_RELATIONS = frozendict(le=("gt",), lt=("ge",), ge=("lt",), gt=("le",), eq=("lt", "gt"))
STATUS_PRIORITY = (StepStatus.PROVED, StepStatus.CONDITIONAL, StepStatus.REFUTED, StepStatus.UNKNOWN)


class StepTask(NamedTuple):
    interpretations: tuple[Interpretation, ...]
    options: CheckOptions
    is_literal: bool = False  # a point at which a side is undefined refutes it
    failed: frozenset[Obligation] = frozenset()  # not proved in an earlier round
    undecided: frozenset[ExplainedVerdict] = frozenset()  # undecided in an earlier round


@dataclass(frozen=True)
class StepOutcome:
    status: StepStatus
    problem: Problem
    verdict: ExplainedVerdict | None = None
    reading: int = 0
    reason: str = ""
    needed: tuple[Term, ...] = ()  # the assumed hypotheses of a conditional step
    guards: tuple[Term, ...] = ()  # the hypotheses that were added so that both sides are defined
    presumptions: tuple[str, ...] = ()
    is_suspect: bool = False  # it has a counterexample, but an untrusted one
    undecided: frozenset[ExplainedVerdict] = frozenset()


@dataclass(frozen=True)
class ObligationResult:
    """The prover's verdict on an obligation, with all of its assumed hypotheses that are consistent."""

    obligation: Obligation
    assumed: tuple[Term, ...]
    domain: DomainAnalysis
    verdict: ExplainedVerdict

    def extend_problem(self, *hypotheses: Term) -> Problem:
        return add_hypotheses(self.verdict.problem, *hypotheses)


def classify_step(task: StepTask) -> StepOutcome:
    """Return the outcome of a step: proved if some interpretation is, and refuted only if every interpretation is."""
    try:
        return StepClassifier(task).decide_step()
    except Exception as error:  # an internal error in one step must not prevent the report on the others
        problem = task.interpretations[0].obligations[0].stated
        return StepOutcome(StepStatus.UNKNOWN, problem, reason=f"{INTERNAL_ERROR_REASON}: {error!r}", is_suspect=True)


class StepClassifier:
    def __init__(self, task: StepTask) -> None:
        self.task = task
        is_vague = any(interpretation.is_vague for interpretation in task.interpretations)
        effort_fraction = VAGUE_EFFORT_FRACTION if is_vague else MAIN_EFFORT_FRACTION
        self.queries = StepQueries(task.options.timeout, effort_fraction, task.undecided)

    def decide_step(self) -> StepOutcome:
        interpretations = self.task.interpretations
        if (outcome := self._find_proof()) is not None:
            return outcome
        problem = interpretations[0].obligations[0].problem
        unknown = StepOutcome(StepStatus.UNKNOWN, problem, undecided=self.queries.list_undecided())
        refutations = []
        for reading, interpretation in enumerate(interpretations):
            outcomes = [self._run_refutation_query(query) for query in interpretation.refutation_queries[::-1]]
            best = min(outcomes, key=lambda o: (STATUS_PRIORITY.index(o.status), not o.is_suspect), default=unknown)
            if best.status != StepStatus.REFUTED:
                return replace(best, reading=reading)
            refutations.append(best)
        verdict = refutations[0].verdict
        if self.task.options.hints and verdict is not None:
            _ = verdict.hints  # computed here, in the worker process
        return refutations[0]

    def _find_proof(self) -> StepOutcome | None:
        conditional = None
        for reading, interpretation in enumerate(self.task.interpretations):
            for obligation in interpretation.obligations:
                if obligation in self.task.failed:
                    continue
                if conditional is not None and (obligation.presumptions or is_probabilistic(obligation.stated.claim)):
                    continue
                attempt = self._attempt_obligation(obligation)
                if attempt is None or attempt.verdict.status != Status.PROVED or attempt.domain.violated:
                    continue
                outcome = replace(self._conclude_proof(attempt, attempt.verdict), reading=reading)
                if outcome.status == StepStatus.PROVED:
                    return outcome
                if outcome.status == StepStatus.CONDITIONAL:
                    conditional = conditional or outcome
            if conditional is not None:
                break
        return conditional

    def _attempt_obligation(self, obligation: Obligation) -> ObligationResult | None:
        """Return None if the stated hypotheses contradict each other."""
        queries = self.queries
        base = add_hypotheses(obligation.stated, *obligation.required)
        non_reasons = (hypothesis for hypothesis in obligation.assumed if hypothesis not in obligation.reasons)
        others = add_hypotheses(base, *non_reasons)
        false_reasons = [hypothesis for hypothesis in obligation.reasons if queries.is_violable(hypothesis, others)]
        assumed = tuple(hypothesis for hypothesis in obligation.assumed if hypothesis not in false_reasons)
        if queries.get_verdict(add_hypotheses(base, *assumed)) is None or queries.is_degenerate(base, assumed):
            assumed = queries.select_consistent(base, assumed)
        problem = add_hypotheses(base, *assumed)
        if (verdict := queries.get_verdict(problem)) is None:
            return None
        skips_domain = self.task.is_literal or obligation.is_partial or is_probabilistic(problem.claim)
        if verdict.status == Status.PROVED or skips_domain or has_order(problem.claim):
            return ObligationResult(obligation, assumed, DomainAnalysis(), verdict)
        domain = analyze_domain(problem, obligation, queries)
        guarded = queries.get_verdict(add_hypotheses(problem, *domain.guards, *domain.violated))
        return ObligationResult(obligation, assumed, domain, verdict if guarded is None else guarded)

    def _conclude_proof(self, attempt: ObligationResult, proof: ExplainedVerdict, *added: Term) -> StepOutcome:
        """`proof` is of the claim with all the hypotheses of `attempt` and `added`. Find those that it needs."""
        queries, obligation = self.queries, attempt.obligation
        stated = obligation.stated
        if attempt.domain.violated:
            condition = " and ".join(map(to_text, attempt.domain.violated))
            reason = f"a side is undefined on part of the stated range; it holds where {condition}"
            return StepOutcome(StepStatus.UNKNOWN, attempt.verdict.problem, reason=reason, is_suspect=True)
        unmet = [hypothesis for hypothesis in obligation.required if not queries.is_implied(hypothesis, stated)]
        candidates = (*added, *attempt.assumed, *attempt.domain.guards)
        base = add_hypotheses(stated, *unmet)
        needed = self._minimize_hypotheses(base, candidates)
        verdict = queries.get_verdict(add_hypotheses(base, *needed)) if len(needed) < len(candidates) else proof
        if verdict is None or verdict.status != Status.PROVED:
            verdict, needed = proof, list(candidates)
        if any(is_restatement(hypothesis, stated.claim, is_added=hypothesis in added) for hypothesis in needed):
            return StepOutcome(StepStatus.UNKNOWN, stated, reason=RESTATEMENT_REASON)
        is_conditional = bool(unmet or needed or obligation.presumptions)
        return StepOutcome(
            StepStatus.CONDITIONAL if is_conditional else StepStatus.PROVED,
            verdict.problem,
            verdict,
            needed=(*unmet, *needed),
            guards=attempt.domain.guards,
            presumptions=obligation.presumptions,
        )

    def _minimize_hypotheses(self, problem: Problem, candidates: Sequence[Term]) -> list[Term]:
        def is_sufficient(*hypotheses: Term) -> bool:
            return self.queries.get_status(add_hypotheses(problem, *hypotheses)) == Status.PROVED

        if not candidates or is_sufficient():
            return []
        needed = list(dict.fromkeys(candidates))
        if is_probabilistic(problem.claim):  # a failed search is too slow to repeat for each hypothesis
            return needed
        if len(needed) > MAX_SINGLE_HYPOTHESES:
            sufficient = next(filter(is_sufficient, needed[:MAX_SINGLE_HYPOTHESES]), None)
            needed = needed if sufficient is None else [sufficient]
        for hypothesis in needed[::-1][: 2 * MAX_SINGLE_HYPOTHESES]:
            others = [other for other in needed if other is not hypothesis]
            needed = others if is_sufficient(*others) else needed
        return needed

    def _run_refutation_query(self, query: RefutationQuery) -> StepOutcome:
        if (attempt := self._attempt_obligation(query.obligation)) is None:
            stated = query.obligation.stated
            return StepOutcome(StepStatus.UNKNOWN, stated, reason=CONTRADICTION_REASON, is_suspect=True)
        verdict = attempt.verdict
        unknown = StepOutcome(StepStatus.UNKNOWN, verdict.problem)
        if attempt.domain.refutation is not None and not query.is_lenient:
            outcome = self._classify_counterexample(query, attempt, attempt.domain.refutation)
            if outcome.status == StepStatus.REFUTED:
                return outcome
        if verdict.status == Status.PROVED:
            return unknown if query.is_lenient else self._conclude_proof(attempt, attempt.verdict)
        if attempt.domain.is_empty:
            return replace(unknown, reason="a side is undefined on all of the stated range", is_suspect=True)
        is_refuted = verdict.status == Status.REFUTED
        expired = tuple(hypothesis for hypothesis in query.expired if hypothesis.op != "eq" or is_refuted)
        additions = [query.signs + expired]
        if verdict.status != Status.UNKNOWN:
            additions = [query.signs, expired, *additions]
        for added in dict.fromkeys(filter(None, additions)):
            restricted = self.queries.get_verdict(attempt.extend_problem(*added))
            if restricted is not None and restricted.status == Status.PROVED:
                return unknown if query.is_lenient else self._conclude_proof(attempt, restricted, *added)
            if restricted is not None and (added == query.signs or restricted.status == Status.UNKNOWN):
                verdict = restricted
        if verdict.status != Status.REFUTED:
            return replace(unknown, verdict=verdict)
        return self._classify_counterexample(query, attempt, verdict)

    def _classify_counterexample(
        self, query: RefutationQuery, attempt: ObligationResult, verdict: ExplainedVerdict
    ) -> StepOutcome:
        """Refute the step only if no other reading and no omitted side condition could make it true."""
        queries, blocker, problem = self.queries, query.blocker, attempt.verdict.problem
        witness = ", ".join(f"{name} = {to_text(value)}" for name, value in (verdict.witness or {}).items())
        failure = f"it fails at {shorten(witness, MAX_WITNESS_LENGTH, placeholder='...')}" if witness else "it fails"
        reason = blocker.reason if blocker.is_uninformative else f"{failure}, but {blocker.reason}"
        suspect = StepOutcome(StepStatus.UNKNOWN, problem, reason=reason, is_suspect=not blocker.is_uninformative)
        variants = (add_hypotheses(Problem(variant), *verdict.problem.given) for variant in query.variants)
        if any(queries.get_status(variant) != Status.REFUTED for variant in variants):
            return replace(suspect, reason=f"{failure}, but may hold in another sense, or with logarithms to base 2")
        if blocker.reason and not (blocker.unless_always_false and self._is_always_false(attempt)):
            return suspect
        for side_condition in query.side_conditions if verdict is not attempt.domain.refutation else ():
            signs = query.signs if verdict.problem != problem and side_condition[0][0].op != "or" else ()
            status = queries.get_status(attempt.extend_problem(*signs, *side_condition[0]))
            if status == Status.PROVED and not query.is_lenient:
                forms = ((*signs, *form) for form in reversed(side_condition))
                widest = next(form for form in forms if queries.get_status(attempt.extend_problem(*form)) == status)
                if (proof := queries.get_verdict(attempt.extend_problem(*widest))) is not None:
                    return self._conclude_proof(attempt, proof, *widest)
            if status in (Status.UNKNOWN, Status.PROVED):
                return replace(suspect, reason=f"{failure}, but the text leaves some of its ranges unsaid")
        guards, presumptions = attempt.domain.guards, query.obligation.presumptions
        return StepOutcome(StepStatus.REFUTED, verdict.problem, verdict, guards=guards, presumptions=presumptions)

    def _is_always_false(self, attempt: ObligationResult) -> bool:
        """Return whether the claim fails wherever it is defined in the stated ranges."""
        stated = attempt.obligation.stated
        guards = analyze_domain(stated, attempt.obligation, self.queries)
        problem = add_hypotheses(stated, *guards.guards, *guards.violated)
        opposites = (make_term(op, *problem.claim.args) for op in NEGATED_RELATIONS.get(problem.claim.op, ()))
        return any(self.queries.is_implied(opposite, problem) for opposite in opposites)
