"""Tactics that give a name to something, and prove the goal again with it."""

from symvc.automation.context import Context
from symvc.automation.proof_steps import prove_alpha_equivalent
from symvc.automation.tactics.linear_algebra.algebra import SPECTRAL_OPS
from symvc.automation.tactics.linear_algebra.atoms import list_atoms
from symvc.automation.tactics.linear_algebra.convexity import get_function_values, list_points
from symvc.automation.tactics.linear_algebra.entries import apply_entry
from symvc.automation.tactics.linear_algebra.relations import get_numeric_goal, prove_from_facts
from symvc.kernel.terms import Term, eq, get_relation_difference, make_variable
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation

SUBGRADIENT, NAMING = "subgradient", "naming"


def prove_by_subgradient(context: Context, goal: Term) -> Theorem | None:
    """Bound a convex function from above at a combination of points, by a subgradient there."""
    if goal.op != "le" or SUBGRADIENT in context.search.disabled:
        return None
    numeric = get_numeric_goal(context, goal)
    field = numeric.linearizer.field
    bounded = [key[0] for key, value in numeric.get_target().items() if key and (field.evaluate(value, {}) or 0) < 0]
    for fact in (formula for formula in context.facts if formula.op == "convex"):
        predicate = numeric.algebra.normalize(fact)
        for point in (point for point in list_points(predicate, bounded)[0] if point.op == "matrix_add"):
            values = get_function_values(predicate) | {"y": point, "c": get_relation_difference(goal)}
            with context.search.disable_tactics(SUBGRADIENT):
                theorem = apply_entry(context, "subgradient_exists", values)
            return theorem and prove_from_facts(context, goal, theorem)
    return None


def prove_by_naming_spectral_value(context: Context, goal: Term) -> Theorem | None:
    """Make an extreme eigenvalue or an operator norm a parameter, so that the multipliers of facts may depend on it."""
    atoms = [atom for atom in list_atoms(get_numeric_goal(context, goal).normal) if atom.op in SPECTRAL_OPS]
    if len(atoms) != 1 or "trace" not in goal.ops or NAMING in context.search.disabled:
        return None
    name = context.make_fresh_variable(make_variable("mu"), goal)
    with context.search.disable_tactics(NAMING):
        theorem = context.with_assumptions(eq(atoms[0], name)).prove(goal)
    return theorem and apply_cut(
        apply_instantiation(theorem, {name: atoms[0]}), prove_alpha_equivalent(atoms[0], atoms[0])
    )
