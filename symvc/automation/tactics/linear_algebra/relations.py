"""The tactics for a relation between numbers."""

from itertools import combinations

from symvc.automation.context import Context
from symvc.automation.order_rules import apply_antisymmetry
from symvc.automation.proof_steps import discharge_premises
from symvc.automation.scheduler import Tactic
from symvc.automation.tactics.linear_algebra.algebra import DEFAULT_MODE, Mode, get_algebra
from symvc.automation.tactics.linear_algebra.atoms import is_parameter, is_square_root, list_atoms
from symvc.automation.tactics.linear_algebra.entries import SPECULATION, apply_entry, prove_speculatively, try_entry
from symvc.automation.tactics.linear_algebra.expansions import (
    iter_exchange_facts,
    iter_spectral_facts,
    iter_update_facts,
)
from symvc.automation.tactics.linear_algebra.fact_selection import (
    add_library_instances,
    add_squares,
)
from symvc.automation.tactics.linear_algebra.gram import derive_square_sign, list_vectors
from symvc.automation.tactics.linear_algebra.linear_programs import (
    add_completed_squares,
    add_semidefinite_squares,
    prove_by_combination,
)
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.automation.tactics.linear_algebra.properties import Match, list_tagged_entries, list_triggers
from symvc.automation.tactics.linear_algebra.suprema import iter_supremum_values, list_suprema
from symvc.automation.tactics.linear_algebra.universals import add_instances
from symvc.kernel.linear_algebra.coordinates import is_small
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.linear_algebra.operators import is_euclidean_norm
from symvc.kernel.probability.suprema import derive_supremum_limit, derive_supremum_upper_bound
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    BINDERS,
    HALF,
    ZERO,
    Term,
    iter_subterms,
    make_and,
    make_fresh_variable,
    make_number,
    make_term,
    make_variable,
    mul,
)
from symvc.kernel.theorem import Theorem, apply_modus_ponens

UPDATES, MAX_WITNESSES = "rank-one updates", 4
SHORT_EFFORT, MEDIUM_EFFORT, LONG_EFFORT = 8_000, 60_000, 500_000


def get_numeric_goal(context: Context, goal: Term, mode: Mode = DEFAULT_MODE) -> NumericGoal:
    key = "numeric goal", goal, mode, context.search.disabled
    return context.get_or_compute(key, lambda: NumericGoal(context, goal, mode))


def prove_from_facts(context: Context, goal: Term, *facts: Theorem) -> Theorem | None:
    """Prove `goal` by arithmetic from `facts` and the hypotheses."""
    numeric = NumericGoal(context, goal)
    numeric.instances += facts
    return prove_by_combination(numeric) or numeric.prove_by_scalar_tactics(MEDIUM_EFFORT, facts)


def prove_square_sign(context: Context, goal: Term) -> Theorem | None:
    """Prove that the radicand of a Euclidean norm is not negative."""
    if goal.op != "le" or goal.args[0] is not ZERO or not is_euclidean_norm(goal.args[1] ** HALF):
        return None
    return derive_square_sign(context, goal.args[1].args[0].args[1])


def _prove_from_hypotheses(context: Context, goal: Term) -> Theorem | None:
    return prove_by_combination(get_numeric_goal(context, goal))


def _prove_from_squares(context: Context, goal: Term) -> Theorem | None:
    if goal.op not in ("lt", "le"):
        return None
    numeric = get_numeric_goal(context, goal)
    add_squares(numeric)
    return prove_by_combination(numeric)


def _prove_from_library(context: Context, goal: Term) -> Theorem | None:
    if goal.op == "eq" and SPECULATION in context.search.disabled:
        return None
    numeric = get_numeric_goal(context, goal)
    return prove_by_combination(numeric) if add_library_instances(numeric) else None


def _prove_by_completing_squares(context: Context, goal: Term) -> Theorem | None:
    if goal.op not in ("lt", "le"):
        return None
    numeric = get_numeric_goal(context, goal)
    return prove_by_combination(numeric) if add_completed_squares(numeric) else None


def _prove_by_semidefinite_program(context: Context, goal: Term) -> Theorem | None:
    numeric = get_numeric_goal(context, goal)
    return prove_by_combination(numeric) if goal.op == "le" and add_semidefinite_squares(numeric) else None


def _prove_eagerly(context: Context, goal: Term) -> Theorem | None:
    numeric = NumericGoal(add_instances(context, goal, is_eager=True), goal)
    add_library_instances(numeric)
    if numeric.context is not context and (theorem := prove_by_combination(numeric)):
        return theorem
    add_library_instances(numeric, is_eager=True)
    if goal.op in ("lt", "le"):
        add_completed_squares(numeric)
    return prove_by_combination(numeric)


def _prove_briefly(context: Context, goal: Term) -> Theorem | None:
    return NumericGoal(context, goal).prove_by_scalar_tactics(SHORT_EFFORT)


def _prove_folded(context: Context, goal: Term) -> Theorem | None:
    if not get_algebra(context).definitions:
        return None
    numeric = get_numeric_goal(context, goal, Mode(unfolds=False))
    add_library_instances(numeric)
    return prove_by_combination(numeric) or numeric.prove_by_scalar_tactics(MEDIUM_EFFORT)


def _prove_with_instances(context: Context, goal: Term) -> Theorem | None:
    return get_numeric_goal(context, goal).prove_by_scalar_tactics(MEDIUM_EFFORT)


def _prove_thoroughly(context: Context, goal: Term) -> Theorem | None:
    return get_numeric_goal(context, goal).prove_by_scalar_tactics(LONG_EFFORT)


def _prove_by_squaring(context: Context, goal: Term) -> Theorem | None:
    """Prove that a norm is at most, or equal to, a product by comparing their squares."""
    if goal.op not in ("lt", "le", "eq") or not any(map(_has_root_factor, goal.args)):
        return None
    if any(side.op == "add" and any(map(_has_root_factor, side.args)) for side in goal.args):
        return None
    squared = context.prove(make_term(goal.op, *map(_square_product, goal.args)))
    return squared and NumericGoal(context, goal).prove_by_scalar_tactics(MEDIUM_EFFORT, [squared])


def _has_root_factor(term: Term) -> bool:
    return any(
        is_square_root(factor) and not is_parameter(factor) for factor in (term.args if term.op == "mul" else [term])
    )


def _square_product(term: Term) -> Term:
    factors = term.args if term.op == "mul" else [term]
    return mul(*(f.args[0] if is_square_root(f) else f.args[0] ** 2 if f.op == "abs" else f**2 for f in factors))


def _prove_by_both_signs(context: Context, goal: Term) -> Theorem | None:
    if goal.op not in ("lt", "le") or goal.args[0].op != "abs" or "abs" in goal.args[1].ops:
        return None
    (value,), bound = goal.args[0].args, goal.args[1]
    theorem = context.prove(make_and(make_term(goal.op, value, bound), make_term(goal.op, -value, bound)))
    return theorem and NumericGoal(context, goal).prove_by_scalar_tactics(MEDIUM_EFFORT, [theorem])


def _prove_by_two_inequalities(context: Context, goal: Term) -> Theorem | None:
    left, right = goal.args if goal.op in ("eq", "ne") else (None, None)
    if left is None or right is None:
        return None
    if goal.op == "ne":
        strict = context.prove(left < right) or context.prove(right < left)
        return strict and prove_from_facts(context, goal, strict)
    below = context.prove(left <= right)
    above = below and context.prove(right <= left)
    return below and above and apply_antisymmetry(below, above)


def _prove_invertibility(context: Context, goal: Term) -> Theorem | None:
    if goal.op != "ne" or goal.args[0] is not ZERO or goal.args[1].op != "det":
        return None
    return try_entry(context, "pd_invertible", {"A": goal.args[1].args[0]})


def _prove_injectivity(context: Context, goal: Term) -> Theorem | None:
    if goal.op != "ne" or goal.args[0] is not ZERO or goal.args[1].op != "det":
        return None
    return apply_entry(context, "injective_is_invertible", {"A": goal.args[1].args[0]})


def _prove_by_least_bound(context: Context, goal: Term) -> Theorem | None:
    """Solve `goal` for an atom that is a supremum or an infimum by definition, and bound what it ranges over."""
    if goal.op != "le":
        return None
    numeric = get_numeric_goal(context, goal)
    target, linearizer = numeric.get_target(), numeric.linearizer
    for monomial, coefficient in target.items():
        sign = linearizer.field.evaluate(coefficient, {}) or 0
        for entry, operators in list_tagged_entries("upper bound" if sign < 0 else "lower bound"):
            if len(set(monomial)) == 1 and monomial[0].op in operators:
                bound = linearizer.to_term(
                    {key: -value / coefficient for key, value in target.items() if key != monomial}
                )
                match = Match({"c": bound ** make_number(1, len(monomial))}, {}).extend(
                    list_triggers(entry, operators)[0], monomial[0]
                )
                if match and (theorem := apply_entry(context, entry.name, match.values, match.norm)):
                    return prove_from_facts(context, goal, theorem)
    return None


def _prove_by_congruence(context: Context, goal: Term) -> Theorem | None:
    """Identify two atoms whose matrix arguments have different normal forms, but are provably equal."""
    numeric, facts = get_numeric_goal(context, goal), []
    for left, right in combinations([atom for atom in list_atoms(numeric.normal) if atom.op != "trace"], 2):
        if left.op == right.op and left.op not in BINDERS and len(left.args) == len(right.args):
            match [pair for pair in zip(left.args, right.args, strict=True) if pair[0] is not pair[1]]:
                case [(y, z)] if is_matrix(y) and y.sort == z.sort:
                    x = make_fresh_variable(make_variable("x", y.sort), [left])
                    body = make_term(left.op, *(x if arg is y else arg for arg in left.args), data=left.data)
                    facts.append(try_entry(context, "function_congruence", {"f": Lambda((x,), body), "y": y, "z": z}))
    return prove_from_facts(context, goal, *filter(None, facts)) if any(facts) else None


def _prove_by_rank_one_updates(context: Context, goal: Term) -> Theorem | None:
    if not context.search.disabled.isdisjoint({UPDATES, SPECULATION}):
        return None
    numeric = get_numeric_goal(context, goal)
    facts = [*iter_update_facts(numeric, "inverse"), *iter_update_facts(numeric, "det"), *iter_exchange_facts(numeric)]
    with context.search.disable_tactics(UPDATES):
        return context.with_theorems(*facts).prove(goal) if facts else None


def _prove_by_spectrum(context: Context, goal: Term) -> Theorem | None:
    facts = list(iter_spectral_facts(get_numeric_goal(context, goal)))
    return NumericGoal(context, goal).prove_by_scalar_tactics(LONG_EFFORT, facts) if facts else None


def _prove_by_supremum_values(context: Context, goal: Term) -> Theorem | None:
    facts = list(iter_supremum_values(context, goal))
    if not facts or all(fact.conclusion in context.facts for fact in facts):
        return None
    return context.with_theorems(*facts).prove(goal)


def _prove_by_supremum_bounds(context: Context, goal: Term) -> Theorem | None:
    """Bound a supremum from below by its value at a vector of the goal, or from above by a bound on every value."""
    numeric = get_numeric_goal(context, goal)
    target, facts = numeric.get_target(), []
    for supremum in map(context.rename_bound_variable, list_suprema(goal)) if goal.op == "le" else ():
        key = next(iter(numeric.linearizer.to_form(supremum)))
        if key in target and (numeric.linearizer.field.evaluate(target[key], {}) or 0) < 0:
            bound = numeric.linearizer.to_term({k: -value / target[key] for k, value in target.items() if k != key})
            placeholder = context.make_fresh_variable(make_variable("s"), goal, supremum.args[1])
            facts.append(
                discharge_premises(context, derive_supremum_limit(supremum, placeholder, placeholder <= bound))
            )
        else:
            vectors = [
                v for v in list_vectors(numeric.algebra, numeric.list_subterms()) if v.sort == supremum.args[0].sort
            ]
            for rule in (derive_supremum_upper_bound(supremum, vector) for vector in vectors[:MAX_WITNESSES]):
                premises = prove_speculatively(context, rule.conclusion.args[0])
                facts.append(premises and apply_modus_ponens(rule, premises))
    return prove_from_facts(context, goal, *filter(None, facts)) if any(facts) else None


def _prove_by_entries_of_small_matrices(context: Context, goal: Term) -> Theorem | None:
    parts = iter_subterms(goal, *context.facts)
    if not any(
        part.op in ("basis", "var") and is_matrix(part) and part.sort != MatrixSort(1) and is_small(get_shape(part))
        for part in parts
    ):
        return None
    return NumericGoal(context, goal, Mode(uses_coordinates=True)).prove_by_scalar_tactics(LONG_EFFORT)


LOOKUP_TACTICS = (Tactic(0, _prove_invertibility), Tactic(0, _prove_from_hypotheses))
CHEAP_TACTICS = (
    Tactic(0, _prove_by_supremum_values, frozenset({"sup"})),
    Tactic(0, _prove_invertibility),
    Tactic(0, _prove_from_hypotheses),
    Tactic(0, _prove_from_squares),
    Tactic(0, _prove_by_rank_one_updates),
    Tactic(0, _prove_from_library),
    Tactic(0, _prove_briefly),
    Tactic(0, _prove_by_completing_squares),
)
SPECULATIVE_TACTICS = (Tactic(0, _prove_by_two_inequalities),)
EXPENSIVE_TACTICS = (
    Tactic(0, _prove_by_entries_of_small_matrices),
    Tactic(0, _prove_by_supremum_bounds, frozenset({"sup"})),
    Tactic(0, _prove_by_both_signs),
    Tactic(0, _prove_by_congruence),
    Tactic(0, _prove_by_spectrum),
    Tactic(0, _prove_with_instances),
    Tactic(0, _prove_by_squaring),
    Tactic(0, _prove_folded),
    Tactic(0, _prove_by_least_bound),
    Tactic(0, _prove_injectivity),
)
GUESSING_TACTICS = (Tactic(0, _prove_by_semidefinite_program), Tactic(0, _prove_eagerly))
LAST_TACTICS = (Tactic(0, _prove_by_two_inequalities), Tactic(0, _prove_thoroughly))
