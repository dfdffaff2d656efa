"""The strategy for scalar goals: which tactics apply to a goal, and at what cost."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from symvc.automation import logic
from symvc.automation.context import Context, Strategy
from symvc.automation.lemmas import instantiate_rigid_lemmas
from symvc.automation.scheduler import Tactic, run_tactics, schedule_goal
from symvc.automation.search_state import SearchState
from symvc.automation.tactics import analysis, sums
from symvc.automation.tactics.arithmetic.abstraction import prove_by_abstraction
from symvc.automation.tactics.arithmetic.algebraic import prove_multivariate_inequality
from symvc.automation.tactics.arithmetic.calculus import (
    prove_by_coefficient_sign,
    prove_by_concavity,
    prove_by_monotonicity,
    prove_by_stationary_point,
)
from symvc.automation.tactics.arithmetic.case_splits import (
    find_zero_factor_case,
    prove_by_branch,
    prove_by_side_condition_cases,
    prove_by_two_inequalities,
)
from symvc.automation.tactics.arithmetic.elimination import (
    prove_by_elimination,
    prove_by_separation,
    prove_by_tangents,
)
from symvc.automation.tactics.arithmetic.factors import factorize_goal, prove_by_factors, reduce_fact
from symvc.automation.tactics.arithmetic.integers import (
    prove_by_floor_elimination,
    prove_by_rounding,
    prove_by_small_cases,
)
from symvc.automation.tactics.arithmetic.powers import (
    prove_by_exponentials,
    prove_by_logarithms,
    prove_by_squaring,
    prove_by_squaring_products,
    score_logarithm_benefit,
)
from symvc.automation.tactics.arithmetic.quick import try_quick_methods
from symvc.automation.tactics.arithmetic.subdivision import prove_by_branch_and_bound, prove_by_subdivision
from symvc.automation.tactics.arithmetic.substitution import (
    find_defining_equation,
    prove_by_change_of_variable,
    prove_by_equation,
)
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.terms import FALSE, RELATIONS, Term
from symvc.kernel.theorem import Theorem, apply_weakening

# Each tactic receives `0 R g`, with g in normal form and without factors of known sign.
TACTICS = (
    Tactic(0, prove_by_branch),
    analysis.TAIL_TACTIC,
    Tactic(0, prove_by_logarithms),
    Tactic(0, prove_by_exponentials),
    Tactic(0, prove_by_squaring_products),
    Tactic(0, prove_by_abstraction),
    Tactic(0, prove_by_separation),
    Tactic(1, prove_by_side_condition_cases),
    Tactic(1, prove_by_tangents),
    Tactic(1, prove_by_elimination),
    Tactic(1, prove_by_monotonicity),
    Tactic(1, prove_by_squaring),
    Tactic(1, prove_by_branch_and_bound),
    Tactic(1, prove_by_two_inequalities),
    Tactic(1, logic.prove_by_disjunctive_fact),
    Tactic(1, prove_by_small_cases),
    Tactic(1, prove_by_rounding),
    Tactic(1, prove_by_floor_elimination),
    Tactic(2, prove_by_concavity),
    Tactic(2, prove_by_change_of_variable),
    Tactic(2, prove_by_subdivision),
    Tactic(2, prove_by_coefficient_sign),
    Tactic(2, prove_by_stationary_point),
    Tactic(2, prove_multivariate_inequality),
    Tactic(2, partial(prove_by_abstraction, use_tangents=True)),
)
FACTOR_TACTIC = Tactic(0, partial(prove_by_factors, method=logic.prove_fully))
CONTRADICTION_TACTICS = (Tactic(0, prove_by_abstraction), Tactic(2, logic.prove_by_contradiction))
GENERIC_TACTICS = (
    Tactic(0, prove_by_abstraction),
    Tactic(1, logic.prove_by_disjunctive_fact),
    Tactic(1, prove_by_small_cases),
)
SUM_OPS = frozenset({"sum", "product", "converges", "binomial", "factorial", "apply"})


def create_context(*assumptions: Term, search: SearchState | None = None) -> Context:
    """Return a root context for scalar goals under `assumptions`."""
    return Context(ARITHMETIC, search).with_assumptions(*assumptions)


def _prove_goal(context: Context, goal: Term, cost: int) -> Theorem | None:
    return context.search.run_with_cost(cost, lambda: schedule_goal(context, goal, _dispatch_goal))


def _dispatch_goal(context: Context, goal: Term) -> Theorem | None:
    if goal.op in ("and", "implies", "iff", "forall"):
        theorem = logic.prove_by_decomposition(context, goal, logic.prove_fully)
        if theorem or goal.op != "and":
            return theorem
        return run_tactics(context, goal, sums.select_tactics(context, goal))
    if theorem := context.prove_quickly(goal):
        return theorem
    if goal is not FALSE and context.evaluator.is_refuted(goal):
        return None
    if equation := find_defining_equation(context, goal):
        return prove_by_equation(context, equation, goal)
    if (case := find_zero_factor_case(context, goal)) is not None:
        return logic.prove_by_cases(context, case, goal)
    if (theorem := analysis.prove_by_analysis(context, goal)) or analysis.is_reserved_goal(goal):
        return theorem
    instances = instantiate_rigid_lemmas(context, goal)
    if instances and (theorem := context.with_theorems(*instances).prove(goal, cost=1)):
        return theorem
    if not len(context.evaluator) and (theorem := run_tactics(context, FALSE, CONTRADICTION_TACTICS)):
        return apply_weakening(theorem, goal)
    if goal.op in RELATIONS:
        return _prove_relation(context, goal)
    if goal.op == "or":
        theorem = logic.prove_by_disjunct(context, goal)
    else:
        theorem = logic.prove_by_decomposition(context, goal, logic.prove_fully)
    return theorem or run_tactics(context, goal, [*sums.select_tactics(context, goal), *GENERIC_TACTICS])


def _prove_relation(context: Context, goal: Term) -> Theorem | None:
    if not goal.ops <= INTERPRETED_OPS and (instantiated_facts := logic.instantiate_sequence_facts(context, goal)):
        return context.with_theorems(*instantiated_facts).prove(goal)
    normalized = context.to_sign_form(goal)
    tactics = sums.select_tactics(context, goal)
    if normalized is goal:
        return _prove_sign(context, goal, tactics)
    # The summation tactics match more patterns before normalization.
    if not goal.ops.isdisjoint({"sum", "product", "binomial"}) and (theorem := run_tactics(context, goal, tactics)):
        return theorem
    return context.restate(context.prove(normalized), goal) or run_tactics(context, goal, tactics)


def _prove_sign(context: Context, goal: Term, sum_tactics: Sequence[Tactic]) -> Theorem | None:
    """Prove `0 R g`, with g in normal form."""
    if not goal.ops.isdisjoint({"sum", "product", "apply"}):
        # The scalar tactics work better after sums are eliminated or abstracted to variables.
        tactics = [
            tactic if tactic.method is prove_by_abstraction else tactic._replace(cost=tactic.cost + 2)
            for tactic in (*TACTICS, FACTOR_TACTIC)
        ]
    else:
        if theorem := prove_by_factors(context, goal, logic.prove_fully):
            return theorem
        factored = factorize_goal(context, goal)
        if factored and factored.known_factors and goal.ops.isdisjoint(SUM_OPS):
            return run_tactics(context, goal, _get_tactics_with_denominators(context, goal))
        # If taking logarithms gives a simpler equivalent goal, spend the depth budget on that goal.
        penalty = score_logarithm_benefit(context, goal)
        tactics = [tactic._replace(cost=tactic.cost + penalty) if tactic.cost else tactic for tactic in TACTICS]
    return run_tactics(context, goal, sorted([*sum_tactics, *tactics], key=attrgetter("cost")))


def _get_tactics_with_denominators(context: Context, goal: Term) -> Sequence[Tactic]:
    """Return the tactics to try without clearing denominators, which would mix the variables of f(x) <= f(y)."""
    is_separable = len(goal.free) > 1 and all(len(part.free) <= 1 for part in goal.args[1].args)
    cost = 1 if is_separable else 3 + score_logarithm_benefit(context, goal)
    return (
        Tactic(2, prove_by_side_condition_cases),
        Tactic(cost, prove_by_monotonicity),
    )


ARITHMETIC = Strategy(_prove_goal, try_quick_methods, reduce_fact)
