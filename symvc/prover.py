"""Decide one claim: search proposes, and the kernel confirms a proof or a counterexample."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from symvc.automation.decision import Decision
from symvc.automation.scalar_decision import ScalarProver
from symvc.errors import SymvcError
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.analysis.orders import has_order
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, time_limit
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.terms import REAL, iter_subterms
from symvc.library.selection import is_information_lemma
from symvc.printing.prose import make_prose_line
from symvc.verdict import Status, Verdict
lazy from symvc.automation.calculus_decision import CalculusProver
lazy from symvc.automation.distribution_decision import DistributionProver
lazy from symvc.automation.information_decision import InformationProver
lazy from symvc.automation.linear_algebra_decision import LinearAlgebraProver
lazy from symvc.automation.orders.decision import decide_order
lazy from symvc.automation.orders.witnesses import Solvers
lazy from symvc.automation.probability_decision import ProbabilityProver

EFFORT_PER_SECOND = 500_000  # low enough that the deterministic effort limit is reached before the timeout
QUICK_EFFORT = 60_000


def decide(problem: Problem, *, lemmas: Sequence[Lemma] = (), timeout: float = 10, effort: float = 0) -> Verdict:
    """Return the verdict for `problem`.

    A nonzero `effort` limits the search to that many seconds of deterministic work, regardless of `timeout`.
    """
    require_valid_timeout(timeout)
    if has_order(problem.claim, *problem.given):
        return _decide_order(problem, lemmas, timeout, (effort or timeout) * EFFORT_PER_SECOND)
    decision = _make_decision(problem, lemmas)
    # The rounds of a probabilistic search have effort limits of their own.
    default_effort = timeout if isinstance(decision, ScalarProver) else math.inf
    return decision.run_within_limits(decision.run, timeout, (effort or default_effort) * EFFORT_PER_SECOND)


def refute(problem: Problem, timeout: float = 10) -> Verdict:
    """Run a quick counterexample search. The verdict is never "proved"."""
    decision = _make_decision(problem, ())
    return decision.run_within_limits(decision.refute, timeout, QUICK_EFFORT)


def _decide_order(problem: Problem, lemmas: Sequence[Lemma], timeout: float, effort: float) -> Verdict:
    solvers = Solvers(
        lambda subproblem, limit: decide(subproblem, lemmas=lemmas, timeout=timeout, effort=limit / EFFORT_PER_SECOND),
        lambda subproblem: refute(subproblem, timeout),
    )
    outcome = None
    with suppress(DeadlineExceeded, RecursionError), time_limit(timeout):
        outcome = run_with_effort_limit(effort, lambda: [decide_order(problem, solvers)])
    if outcome and outcome[0] is not None:
        return outcome[0]
    line = make_prose_line("No constant was found, and no ratio that is unbounded in every limit that may be meant.")
    return Verdict(problem, Status.UNKNOWN, argument=(line,), effort_limit_reached=outcome is None)


def _make_decision(problem: Problem, lemmas: Sequence[Lemma]) -> Decision[Any]:
    if _needs_distributions(problem):
        return DistributionProver(problem, lemmas)
    if has_calculus(problem.claim, *problem.given):  # it treats an expectation or a norm as an opaque number
        return CalculusProver(problem, lemmas)
    if has_linear_algebra(problem.claim, *problem.given):
        return LinearAlgebraProver(problem, lemmas)
    if is_probabilistic(problem.claim, *problem.given):
        return ProbabilityProver(problem, lemmas)
    return (InformationProver if any(map(is_information_lemma, lemmas)) else ScalarProver)(problem, lemmas)


def _needs_distributions(problem: Problem) -> bool:
    """Return whether `problem` has a named distribution, an integral of a tail, or a bound on every tail or moment."""
    formulas = (problem.claim, *problem.given)
    if not is_probabilistic(*formulas) or has_linear_algebra(*formulas):
        return False
    if any("distributed" in formula.ops for formula in formulas):
        return True
    integrals = (part for part in iter_subterms(*formulas) if part.op == "integral")
    universals = (part for part in iter_subterms(*problem.given) if part.op == "forall" and part.args[0].sort == REAL)
    return any("expect" in part.ops for part in (*integrals, *universals))


def require_valid_timeout(timeout: float) -> None:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise SymvcError(f"timeout must be a positive number of seconds, not {timeout!r}")
