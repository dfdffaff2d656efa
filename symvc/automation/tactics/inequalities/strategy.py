"""The order in which the tactics for algebraic inequalities are tried.

They pass their subgoals to each other, and not to the scheduler, whose calls to Z3 would exhaust the effort limit.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from symvc.automation import logic
from symvc.automation.context import Context
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.arithmetic.substitution import find_defining_equation, prove_by_equation
from symvc.automation.tactics.inequalities.differences import prove_by_differences, prove_by_few_differences
from symvc.automation.tactics.inequalities.independence import prove_by_independence
from symvc.automation.tactics.inequalities.radicals import prove_by_holder, prove_by_powers
from symvc.automation.tactics.inequalities.reductions import Prover, prove_with_reductions
from symvc.automation.tactics.inequalities.squares import prove_by_squares
from symvc.automation.tactics.inequalities.tangents import prove_by_lagrange_multiplier
from symvc.automation.tactics.inequalities.translation import prove_as_polynomial
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.terms import Term
from symvc.kernel.theorem import RuleError, Theorem

MAX_DEPTH = 4
SIDE_CONDITION_RLIMIT = 20_000
POLYNOMIAL_EFFORT = 700_000
EXACT_FALLBACK_EFFORT, NUMERICAL_FALLBACK_EFFORT = 20_000, 200_000
DIFFERENCES_REASON = (
    "Reduce it to a polynomial in nonnegative variables. In each order of the variables, write each as the next smaller"
    " plus a difference, and repeat until no coefficient is negative."
)
SQUARES_REASON = "Reduce it to a polynomial. A positive multiple of that is a sum of squares, weighted by hypotheses."


def prove_inequality(context: Context, goal: Term, is_numerical: bool) -> Theorem | None:
    """Prove `goal`, an inequality with its side conditions. Only if `is_numerical` are NumPy and SciPy loaded."""
    prover = _InequalityProver(is_numerical)

    def prove_conjunct(context: Context, goal: Term) -> Theorem | None:
        if goal in context.search.claims:
            return prover.prove(context, goal)
        theorem = derive_by_arithmetic(list(context.facts.values()), goal, SIDE_CONDITION_RLIMIT)
        return theorem or prover.prove_with_fallback(context, goal)

    if goal.op == "and":
        return logic.prove_by_decomposition(context, goal, prove_conjunct)
    return prover.prove(context, goal)


@dataclass(frozen=True)
class _InequalityProver:
    is_numerical: bool
    depth: int = 0
    is_speculative: bool = False  # the goal is one of several guesses, so it gets only the cheaper tactics

    def prove(self, context: Context, goal: Term) -> Theorem | None:
        if goal.op not in ("lt", "le") or self.depth > MAX_DEPTH:
            return None
        if theorem := context.lookup_theorem(goal) or context.ranges.derive_relation(goal):
            return theorem
        if theorem := context.simplifier.derive_trivial(goal):
            return context.annotate(theorem, "Both sides simplify to the same expression.")
        for attempt in self._iter_attempts(context, goal):
            with suppress(RuleError):
                if theorem := attempt():
                    return context.cache_theorem(theorem)
        return None

    def prove_with_fallback(self, context: Context, goal: Term) -> Theorem | None:
        """Also try the general tactics, which `goal` may need since it can have any operator."""
        effort = NUMERICAL_FALLBACK_EFFORT if self.is_numerical else EXACT_FALLBACK_EFFORT
        return (
            context.prove_quickly(goal)
            or self.prove(context, goal)
            or run_with_effort_limit(effort, lambda: context.prove(goal))
        )

    def prove_separately(self, context: Context, goal: Term) -> Theorem | None:
        theorem = prove_by_independence(context, goal, self.prove_with_fallback, is_numerical=False)
        if theorem is None and self.is_numerical:
            return prove_by_independence(context, goal, self.prove_with_fallback, is_numerical=True)
        return theorem

    def _iter_attempts(self, context: Context, goal: Term) -> Iterator[Attempt]:
        inner = replace(self, depth=self.depth + 1)
        equation = find_defining_equation(context, goal)
        if equation and equation.source is not None and equation.theorem.conclusion.args[1].op != "mul":
            yield partial(prove_by_equation, context, equation, goal, self.prove)
            return
        yield partial(inner.prove_separately, context, goal)
        yield partial(_prove_polynomial, context, goal, prove_by_few_differences)
        yield partial(prove_by_powers, context, goal, inner.prove)
        if self.is_numerical:
            yield partial(prove_by_lagrange_multiplier, context, goal, inner.prove_separately)
            if not self.is_speculative:
                yield partial(prove_by_holder, context, goal, replace(inner, is_speculative=True).prove)
            yield partial(_prove_polynomial, context, goal, prove_by_squares)
        if self.is_numerical and not self.is_speculative:
            yield partial(_prove_polynomial, context, goal, prove_by_differences)
        if equation and not self.is_speculative:
            yield partial(prove_by_equation, context, equation, goal, inner.prove)


def _prove_polynomial(context: Context, goal: Term, prove: Prover) -> Theorem | None:
    def run() -> Theorem | None:
        return prove_as_polynomial(context, goal, lambda problem: prove_with_reductions(problem, prove))

    theorem = context.get_or_compute((prove, goal), lambda: run_with_effort_limit(POLYNOMIAL_EFFORT, run))
    return context.annotate(
        theorem and context.with_reasons(theorem), SQUARES_REASON if prove is prove_by_squares else DIFFERENCES_REASON
    )
