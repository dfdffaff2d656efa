"""Find the claims without O(...) whose proofs decide a comparison of orders."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from symvc.automation.orders.candidates import (
    SLACK_FACTORS,
    list_thresholds,
    list_unbounded_factors,
    round_up_constant,
)
from symvc.automation.orders.comparisons import Comparison
from symvc.automation.orders.regimes import Approach
from symvc.automation.tactics.analysis.evaluation import find_extended_limit
from symvc.automation.tactics.analysis.steps import attempt
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.definedness import make_sequent
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    make_and,
    make_number,
    make_term,
)
from symvc.verdict import Status, Verdict

CONSTANTS = tuple(map(make_number, (1, 2, 4, 16, 100, 10**4)))
THRESHOLDS = tuple(map(make_number, (1, 3, 100, 10**6)))
MAX_ATTEMPTS = 3  # of the candidates that have no quick counterexample
PROOF_EFFORT, LIMIT_EFFORT = 250_000, 150_000


class Solvers(NamedTuple):
    decide: Callable[[Problem, float], Verdict]  # within the given effort
    refute: Callable[[Problem], Verdict]


@dataclass
class WitnessSearch:
    """Each method returns the verdict on a proved problem, or None."""

    solvers: Solvers
    given: tuple[Term, ...]

    def prove(self, claim: Term, given: Iterable[Term], effort: float = PROOF_EFFORT) -> Verdict | None:
        try:
            verdict = self.solvers.decide(Problem(claim, tuple(given)), effort)
        except ContradictoryHypotheses:
            return None
        return verdict if verdict.status == Status.PROVED else None

    def has_counterexample(self, problem: Problem) -> bool | None:
        """Return None if the hypotheses contradict each other."""
        try:
            return self.solvers.refute(problem).status == Status.REFUTED
        except ContradictoryHypotheses:
            return None

    def list_parameter_hypotheses(self, approach: Approach) -> tuple[Term, ...]:
        return tuple(hypothesis for hypothesis in self.given if approach.variable not in hypothesis.free)

    def holds_eventually(self, approach: Approach, is_negated: bool = False) -> bool:
        """Return whether it is proved that the hypotheses hold, or fail, near the limit of the one-sided `approach`."""
        formula = make_and(*(hypothesis for hypothesis in self.given if approach.variable in hypothesis.free))
        if formula is TRUE:
            return not is_negated
        claim = approach.make_eventually(make_term("not", formula) if is_negated else formula)
        return self.prove(claim, self.list_parameter_hypotheses(approach), LIMIT_EFFORT) is not None

    def prove_first(self, candidates: Iterable[Iterable[Problem]]) -> Verdict | None:
        """Try to prove the first problem without a quick counterexample in each group of `candidates`."""
        remaining_attempts = MAX_ATTEMPTS
        for group in candidates:
            if problem := next((problem for problem in group if self.has_counterexample(problem) is False), None):
                verdict = self.prove(problem.claim, problem.given)
                remaining_attempts -= 1
                if verdict is not None or not remaining_attempts:
                    return verdict
        return None

    def make_problem(self, claim: Term, approaches: Sequence[Approach], threshold: Term) -> Problem:
        conditions = (condition for approach in approaches for condition in approach.make_conditions(threshold))
        return Problem(claim, tuple(dict.fromkeys((*self.given, *conditions))))

    def find_constant(
        self,
        make_claim: Callable[[Term], Term],
        approaches: Sequence[Approach],
        constants: Sequence[Term] = CONSTANTS,
        thresholds: Sequence[Term] = THRESHOLDS,
    ) -> Verdict | None:
        """Prove the claim for one of the increasing `constants`, beyond one of `thresholds`."""

        def iter_groups() -> Iterator[Iterator[Problem]]:
            for position, threshold in enumerate(thresholds if approaches else [ONE] * MAX_ATTEMPTS):
                make_problem = partial(self.make_problem, approaches=approaches, threshold=threshold)
                if self.has_counterexample(make_problem(make_claim(constants[-1]))) is False:
                    # After a failure, a looser constant makes the proof easier.
                    yield (make_problem(make_claim(constant)) for constant in constants[position:] or constants[-1:])

        return self.prove_first(iter_groups())

    def estimate_limit(self, comparison: Comparison, approach: Approach) -> Term | None:
        """Return the limit of the ratio in `comparison`, on one side. It only guides the search."""
        limit = lower_term(approach.list_sides()[0].make_limit(_make_ratio(comparison)))
        context = create_context(make_sequent(Problem(TRUE, self.list_parameter_hypotheses(approach)))[0])
        context.used_variables |= limit.free
        find_limit = partial(attempt, find_extended_limit, context, context.rename_bound_variable(limit))
        with context.search.use_depth(1):
            result = run_with_effort_limit(LIMIT_EFFORT, find_limit)
        return None if result is None else result[0]

    def find_parametric_constant(self, comparison: Comparison, approach: Approach) -> Verdict | None:
        """Prove `comparison` with a constant and a threshold that may depend on the other variables."""
        small, large, _ = comparison
        if (limit := self.estimate_limit(comparison, approach)) is INFINITY:
            return None
        variables = filter(is_number, get_free_variables(small, large))
        parameters = [x for x in variables if x is not approach.variable]
        if limit is None or is_infinite(limit) or limit is ZERO:
            constants = [ONE, *([make_term("add", ONE, *(x**2 for x in parameters))] if parameters else [])]
        else:
            constants = [make_term("abs", round_up_constant(limit, slack)) for slack in SLACK_FACTORS]
        thresholds = list_thresholds(parameters, large.free, self.given)
        return self.find_constant(partial(make_bound, [comparison]), [approach], constants, thresholds)

    def prove_by_limit(self, comparison: Comparison, approach: Approach) -> Verdict | None:
        """Prove `comparison` from the limit of its ratio, on each side that the hypotheses may admit."""
        claims = []
        for side in approach.list_sides():
            if not self.holds_eventually(side, is_negated=True):
                limit = side.make_limit(_make_ratio(comparison))
                bound = ZERO if comparison.is_vanishing else self.estimate_limit(comparison, side)
                if bound is None or is_infinite(bound):
                    return None
                claims.append(make_term("eq", limit, bound))
                if comparison.large.op != "abs":
                    claims.append(side.make_eventually(comparison.large > 0))
        return self.prove(make_and(*claims), self.list_parameter_hypotheses(approach)) if claims else None

    def find_unbounded_factor(self, comparison: Comparison, approach: Approach) -> Verdict | None:
        """Prove that the ratio in `comparison` is eventually at least a term that tends to infinity."""
        small, large, _ = comparison
        factors = list_unbounded_factors(approach.get_size())
        claims = [make_and(small > 0, make_term("mul", factor, large) <= small) for factor in factors]
        return self.prove_first([self.make_problem(claim, [approach], THRESHOLDS[2])] for claim in claims[1:])

    def prove_failure(self, comparison: Comparison, approach: Approach) -> Verdict | None:
        """Prove that the ratio in `comparison` is unbounded or, if it should vanish, is bounded away from 0."""
        small, large, is_vanishing = comparison
        comparison = comparison._replace(large=large if large.op == "abs" else make_term("abs", large))
        ratio, given = _make_ratio(comparison), self.list_parameter_hypotheses(approach)
        if (limit := self.estimate_limit(comparison, approach)) is INFINITY:
            return self.prove(approach.make_limit(ratio, INFINITY), given)
        if limit is not None:
            return self.prove(approach.make_limit(ratio) > 0, given) if is_vanishing and limit is not ZERO else None
        if not is_vanishing:
            return self.find_unbounded_factor(comparison, approach)
        reverse = Comparison(comparison.large, small)
        return self.find_constant(lambda constant: make_and(small > 0, make_bound([reverse], constant)), [approach])


def make_bound(comparisons: Iterable[Comparison], constant: Term) -> Term:
    """Return `comparisons` with `constant` for their constant."""
    return make_and(
        *(
            small <= (large if constant is ONE or small is ZERO else make_term("mul", constant, large))
            for small, large, _ in comparisons
        )
    )


def _make_ratio(comparison: Comparison) -> Term:
    return make_term("div", comparison.small, comparison.large)
