"""The strategy for goals with vectors or matrices: their decomposition, and the order of the tactics."""

from collections.abc import Iterator

from symvc.automation import logic
from symvc.automation.context import Context, Strategy
from symvc.automation.scheduler import GoalFailed, Tactic, run_tactics, schedule_nested_goal
from symvc.automation.tactics.arithmetic.factors import reduce_fact
from symvc.automation.tactics.linear_algebra import binders, predicates, relations
from symvc.automation.tactics.linear_algebra.algebra import get_algebra
from symvc.automation.tactics.linear_algebra.atoms import is_numeric_formula, is_parameter
from symvc.automation.tactics.linear_algebra.entries import LOOKUP, SPECULATION
from symvc.automation.tactics.linear_algebra.expectations import prove_matrix_integrability
from symvc.automation.tactics.linear_algebra.induction import prove_by_induction
from symvc.automation.tactics.linear_algebra.lemmas import prove_by_lemmas
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView
from symvc.automation.tactics.linear_algebra.suprema import prove_boundedness
from symvc.automation.tactics.linear_algebra.universals import add_instances
from symvc.automation.tactics.linear_algebra.witnesses import prove_by_naming_spectral_value, prove_by_subgradient
from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.terms import Term
from symvc.kernel.theorem import Theorem, apply_weakening, derive_conjunction

MAX_NESTING = 24
BINDER_OPS = frozenset({*binders.SCALAR_BINDERS, "matrix_sum", "matrix_expect"})
LOOKUP_PREDICATES = frozenset({"contains", "has_gradient", "psd"})  # these follow from another fact in one step
PREDICATE_METHODS = frozendict(
    {
        "or": logic.prove_by_excluding_disjunct,
        "matrix_eq": predicates.prove_matrix_equation,
        "matrix_integrable": prove_matrix_integrability,
        "bounded": prove_boundedness,
    }
)


def _prove_goal(context: Context, goal: Term, _cost: int) -> Theorem | None:
    spend_effort(50)
    return schedule_nested_goal(context, goal, _dispatch_goal, MAX_NESTING)


def _prove_quickly(context: Context, goal: Term) -> Theorem | None:
    if goal.op in ("true", "and") or (goal.op == "or" and not is_parameter(goal)):
        return logic.prove_by_decomposition(context, goal, logic.prove_quickly)
    if theorem := context.ranges.derive_relation(goal) or relations.prove_square_sign(context, goal):
        return theorem
    if is_parameter(goal):
        facts = [fact for formula, fact in context.facts.items() if is_parameter(formula) and formula.op != "forall"]
        return ScalarView(context, facts, [goal]).prove_quickly(goal)
    return None


def _dispatch_goal(context: Context, goal: Term) -> Theorem | None:
    if goal.op == "and":
        return _prove_conjunction(context, goal)
    if theorem := context.prove_quickly(goal):
        return theorem
    if goal.op in ("implies", "iff", "forall") and has_linear_algebra(goal):
        return logic.prove_by_decomposition(context, goal, logic.prove_fully)
    context = add_instances(context, goal)
    return run_tactics(context, goal, _iter_tactics(context, goal))


def _prove_conjunction(context: Context, goal: Term) -> Theorem | None:
    """Prove the conjuncts in order. Each becomes a fact, since a domain condition can simplify the later ones."""
    theorems = []
    for part in goal.args:
        is_evident = context.prove_quickly(part) is not None
        if (theorem := context.prove(part)) is None:
            return None
        if part is not goal.args[-1] and part not in context.search.claims:
            theorem = context.mark_side_condition(theorem)
        theorems.append(theorem)
        if part is not goal.args[-1] and not is_evident:
            context = context.with_theorems(theorem)
    return apply_weakening(derive_conjunction(*theorems), goal)


def _stop_if_false(context: Context, goal: Term) -> None:
    """Give up on a subgoal that a small model refutes."""
    search = context.search
    if search.is_false and goal not in search.claims:
        assumptions = [formula for formula, fact in context.facts.items() if formula in fact.hypotheses]
        if search.is_false(assumptions, goal):
            raise GoalFailed


def _iter_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    yield Tactic(0, predicates.prove_by_normal_form)
    yield from _iter_numeric_tactics(context, goal) if is_numeric_formula(goal) else _iter_other_tactics(context, goal)


def _iter_other_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    if LOOKUP in context.search.disabled:
        if goal.op in LOOKUP_PREDICATES:
            yield Tactic(0, predicates.prove_by_entries)
        return
    yield Tactic(0, prove_by_lemmas)
    yield Tactic(0, PREDICATE_METHODS.get(goal.op, predicates.prove_by_entries))
    if SPECULATION not in context.search.disabled:
        yield Tactic(0, prove_by_induction)


def _iter_numeric_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    if LOOKUP in context.search.disabled:
        yield from relations.LOOKUP_TACTICS
        return
    yield from relations.CHEAP_TACTICS
    yield Tactic(0, _stop_if_false)
    yield Tactic(0, prove_by_lemmas)
    if not BINDER_OPS.isdisjoint(goal.ops | get_algebra(context).normalize(goal).ops):
        yield from binders.TACTICS
    if SPECULATION in context.search.disabled:
        yield from relations.SPECULATIVE_TACTICS
        return
    yield Tactic(0, prove_by_subgradient)
    yield from relations.EXPENSIVE_TACTICS
    yield Tactic(0, prove_by_induction)
    yield Tactic(0, prove_by_naming_spectral_value)
    yield from relations.GUESSING_TACTICS
    yield binders.COORDINATE_TACTIC
    yield from relations.LAST_TACTICS


LINEAR_ALGEBRA = Strategy(_prove_goal, _prove_quickly, reduce_fact)
