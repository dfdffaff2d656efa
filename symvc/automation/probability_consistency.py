"""Look for a contradiction among the hypotheses of a probabilistic problem."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from symvc.automation.context import Context
from symvc.automation.expectation_rules import (
    derive_expectation_monotonicity,
)
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.refutation.finite_models import FiniteModelSampler
from symvc.automation.tactics.probability.scalar_abstraction import prove_from_facts
from symvc.automation.tactics.probability.strategy import MARGIN, PROBABILITY
from symvc.automation.tactics.probability.symbolic_bounds import estimate_bounds
from symvc.automation.tactics.probability.universals import list_universals
from symvc.automation.term_analysis import get_atoms
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import run_with_effort_limit, suspend_effort_count
from symvc.kernel.definedness import make_sequent
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FALSE, RELATIONS, TRUE, Term, get_conjuncts, iter_subterms, negate_formula, replace_body
from symvc.kernel.theorem import RuleError, Theorem

MAX_NEGATION_ATTEMPTS = 4
MODEL_EFFORT, CONTRADICTION_EFFORT = 3_000, 40_000


@lru_cache(maxsize=64)  # the steps of a derivation share their hypotheses
def require_consistent(given: tuple[Term, ...]) -> None:
    """Raise ContradictoryHypotheses if a short search derives false from `given`."""
    problem = Problem(TRUE, given)
    with suppress(RuleError), suspend_effort_count():
        if run_with_effort_limit(MODEL_EFFORT, FiniteModelSampler(problem).is_satisfiable):
            return
        hypotheses = get_conjuncts(make_sequent(problem)[0])
        attempts: list[Callable[[], Theorem | None]] = [
            partial(_prove_false, hypotheses, _iter_generic_instances),
            partial(_prove_false, hypotheses, _iter_moment_bounds),
            *islice(_iter_negation_attempts(hypotheses), MAX_NEGATION_ATTEMPTS),
        ]
        if any(run_with_effort_limit(CONTRADICTION_EFFORT, attempt) for attempt in attempts):
            raise ContradictoryHypotheses("the hypotheses contradict each other, so they would prove anything")


def _prove_false(hypotheses: Sequence[Term], iter_facts: Callable[[Context], Iterator[Theorem]]) -> Theorem | None:
    context = Context(PROBABILITY).with_assumptions(*hypotheses)
    return prove_from_facts(context, FALSE, list(iter_facts(context)))


def _iter_generic_instances(context: Context) -> Iterator[Theorem]:
    for universal in list_universals(context):
        if universal.triggers:
            yield from universal.instantiate_body(context, universal.variables)


def _iter_moment_bounds(context: Context) -> Iterator[Theorem]:
    """Yield the bounds that the range of each random variable in a hypothesis puts on its first two moments."""
    relations = [formula for formula in context.facts if formula.op in RELATIONS]
    means: dict[Term, None] = {}
    for expectation in iter_subterms(*relations, under_binders=False):
        if expectation.op == "expect":
            variable, body, _ = expectation.args
            atoms = (atom for atom in get_atoms(body) if variable in atom.free)
            means |= dict.fromkeys(context.rename_bound_variable(replace_body(expectation, atom)) for atom in atoms)
    for mean in means:
        value = mean.args[1]
        lo, hi = estimate_bounds(context, value)
        bodies = [(value - mean) ** 2]
        if lo is not None and hi is not None:
            bodies.append((value - lo) * (hi - value))
        for body in bodies:
            if bound := discharge_premises(context, derive_expectation_monotonicity(replace_body(mean, body), "le")):
                yield bound


def _iter_negation_attempts(hypotheses: Sequence[Term]) -> Iterator[Callable[[], Theorem | None]]:
    """Yield attempts to disprove a hypothesis about a moment from the others, as a range rules out a large mean."""
    for formula in hypotheses:
        if formula.op in RELATIONS and "expect" in formula.ops:
            left, right = formula.args
            context = Context(PROBABILITY).with_assumptions(*(other for other in hypotheses if other is not formula))
            if formula.op != "eq":
                opposites = [negate_formula(formula)]
            elif right.free:
                opposites = [left < right, right < left]
            else:  # a weak bound takes less effort
                opposites = [left + MARGIN <= right, right + MARGIN <= left]
            yield from (partial(context.prove, opposite) for opposite in opposites)
