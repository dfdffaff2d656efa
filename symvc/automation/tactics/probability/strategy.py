"""The strategy for goals with expectations or suprema: their decomposition, and the order of the tactics."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symvc.automation import logic
from symvc.automation.context import Context, Strategy
from symvc.automation.order_rules import apply_antisymmetry
from symvc.automation.proof_steps import discharge_premises, has_quantifier
from symvc.automation.scheduler import Tactic, run_tactics, schedule_nested_goal
from symvc.automation.tactics.arithmetic.factors import reduce_fact
from symvc.automation.tactics.probability.averaging import prove_by_averaging
from symvc.automation.tactics.probability.comparison import prove_by_comparison
from symvc.automation.tactics.probability.elimination import (
    prove_by_branch_cases,
    prove_by_event_cases,
    prove_by_existential_elimination,
    prove_by_factors,
    prove_by_supremum_elimination,
    prove_by_supremum_witness,
    prove_by_thresholds,
)
from symvc.automation.tactics.probability.estimates import (
    prove_by_cauchy_schwarz,
    prove_by_congruence,
    prove_by_definitions,
    prove_by_estimates,
    prove_by_isolating,
)
from symvc.automation.tactics.probability.existence import prove_existence
from symvc.automation.tactics.probability.goal_forms import (
    get_goal_forms,
    on_both_forms,
    on_normal_form,
    on_written_form,
)
from symvc.automation.tactics.probability.indexed_terms import prove_by_sample_prefix
from symvc.automation.tactics.probability.instantiation import find_candidates
from symvc.automation.tactics.probability.lemmas import (
    prove_after_rewriting,
    prove_by_lemmas,
    prove_defined_by_lemmas,
    prove_from_rewrites,
)
from symvc.automation.tactics.probability.scalar_abstraction import (
    get_scalar_context,
    prove_from_facts,
    prove_unexpanded,
)
from symvc.automation.tactics.probability.sequence_suprema import prove_by_sequence_suprema
from symvc.automation.tactics.probability.symmetry import prove_by_ghost_swap, prove_by_sign_flip
from symvc.automation.tactics.probability.universals import get_atom_facts
from symvc.automation.term_analysis import AVERAGE_OPERATORS, get_atoms, is_scalar
from symvc.kernel.budget import spend_effort
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.suprema import derive_from_representatives
from symvc.kernel.ranges import decompose_linear
from symvc.kernel.terms import (
    FALSE,
    RELATIONS,
    Term,
    iter_subterms,
    make_forall,
    make_number,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    Theorem,
    apply_case_split,
    apply_generalisation,
    apply_specialisation,
    apply_weakening,
    derive_assumption,
)
lazy from symvc.automation.tactics.probability.known_values import prove_determined
lazy from symvc.automation.tactics.probability.time_induction import prove_by_time_induction
lazy from symvc.automation.tactics.probability.tower import prove_by_conditional_means, prove_by_tower_property

MAX_NESTING = 40
MARGIN = make_number(1, 1000)
FILTER_FAILURE_THRESHOLD = 2  # after this many failed goals, each new goal is first evaluated in a few models

EXISTENTIAL_ELIMINATION = Tactic(0, prove_by_existential_elimination)
SEQUENCE_SUPREMA = Tactic(0, prove_by_sequence_suprema, frozenset({"sum"}))
SCALAR_TACTICS = (SEQUENCE_SUPREMA, Tactic(0, prove_from_facts), EXISTENTIAL_ELIMINATION)
ELIMINATION_TACTICS = (
    Tactic(0, on_normal_form(logic.prove_quickly)),
    Tactic(0, on_written_form(prove_by_thresholds), frozenset({"indicator"})),
    Tactic(0, on_written_form(prove_by_existential_elimination)),
    Tactic(0, on_written_form(prove_by_event_cases), frozenset({"indicator"})),
)
FACT_TACTICS = (
    SEQUENCE_SUPREMA,
    Tactic(0, on_written_form(prove_by_factors), frozenset({"product"})),
    Tactic(0, prove_by_congruence),
    Tactic(0, on_normal_form(prove_from_facts)),
    Tactic(0, prove_from_rewrites),
    Tactic(0, on_normal_form(prove_by_lemmas)),
    Tactic(0, on_written_form(prove_by_sample_prefix), frozenset({"iid"})),
    Tactic(0, on_normal_form(partial(prove_by_sign_flip, must_cancel=True))),
)
COMPARISON_TACTIC = Tactic(0, on_normal_form(prove_by_comparison))
AVERAGE_TACTICS = (  # for an inequality with an expectation, a supremum, a sum or a product
    Tactic(0, on_written_form(prove_by_branch_cases)),
    Tactic(0, on_normal_form(prove_by_branch_cases)),
    Tactic(0, on_written_form(prove_by_supremum_elimination)),
    Tactic(0, on_normal_form(prove_by_supremum_elimination)),
    Tactic(0, on_normal_form(prove_by_ghost_swap)),
    Tactic(0, on_both_forms(prove_by_supremum_witness)),
    Tactic(0, on_both_forms(prove_by_averaging)),
    Tactic(0, on_normal_form(prove_by_sign_flip)),
    Tactic(0, on_normal_form(prove_by_cauchy_schwarz)),
    Tactic(0, on_written_form(prove_by_definitions)),
    Tactic(0, on_written_form(prove_by_estimates)),
    COMPARISON_TACTIC,
    Tactic(0, on_both_forms(prove_by_isolating)),
    Tactic(0, prove_after_rewriting),
)


def _prove_goal(context: Context, goal: Term, _cost: int) -> Theorem | None:
    spend_effort(20)
    return schedule_nested_goal(context, goal, _dispatch_goal, MAX_NESTING)


def _prove_quickly(context: Context, goal: Term) -> Theorem | None:
    if goal.op in ("true", "and"):
        return logic.prove_by_decomposition(context, goal, logic.prove_quickly)
    if theorem := context.ranges.derive_relation(goal):
        return theorem
    if is_scalar(goal):
        return get_scalar_context(context).prove_quickly(goal)
    if goal.op not in RELATIONS:
        return None
    normal = context.to_sign_form(goal)
    if normal is not goal:
        return context.restate(context.prove_quickly(normal), goal)
    for atom in get_atoms(normal):
        for fact in get_atom_facts(context, atom):
            context.ranges.add_fact(fact)
    return context.ranges.derive_relation(normal)


def _dispatch_goal(context: Context, goal: Term) -> Theorem | None:
    if is_scalar(goal) and goal.op != "and":
        return context.prove_quickly(goal) or run_tactics(context, goal, SCALAR_TACTICS)
    match goal.op, goal.args:
        case "and", _:
            theorem = logic.prove_by_decomposition(context, goal, logic.prove_fully)
            return theorem or prove_defined_by_lemmas(context, goal)
        case "implies" | "iff", _:
            return logic.prove_by_decomposition(context, goal, logic.prove_fully)
        case "forall", _:
            return _prove_universal(context, goal)
        case "or", _:
            is_abstractable = not has_quantifier(goal) and goal.ops.isdisjoint(AVERAGE_OPERATORS)
            theorem = prove_from_facts(context, goal) if is_abstractable else None
            return theorem or logic.prove_by_excluding_disjunct(context, goal)
        case "not", (part,) if part.op == "forall":
            return run_tactics(context, goal, [EXISTENTIAL_ELIMINATION, Tactic(0, _prove_existential)])
        case "not", (part,) if negate_formula(part) is not goal:
            return logic.prove_by_decomposition(context, goal, logic.prove_fully)
        case "integrable" | "bounded", _:
            return prove_existence(context, goal)
        case "determined", _:
            return prove_determined(context, goal)
    return _prove_relation(context, goal) if goal.op in RELATIONS else prove_from_facts(context, goal)


def _prove_universal(context: Context, goal: Term) -> Theorem | None:
    variable, body = context.rename_bound_variable(goal).args
    for count in (part.args[3] for part in iter_subterms(body) if part.op == "sum" and part.args[3].op == "count"):
        if count.args[0].sort == variable.sort and count.free <= goal.free:
            fresh_count = context.rename_bound_variable(count, goal)
            with suppress(RuleError):
                rule = derive_from_representatives(fresh_count, substitute(body, {variable: fresh_count.args[0]}))
                if theorem := discharge_premises(context, rule):
                    return apply_renaming(theorem, goal)
            break
    theorem = context.prove(body)
    return theorem and apply_renaming(apply_generalisation(variable, theorem), make_forall(*goal.args))


def _prove_existential(context: Context, goal: Term) -> Theorem | None:
    universal = goal.args[0]
    for witness in find_candidates(context, universal.args[0].sort, goal)[:3]:
        instance = apply_specialisation(derive_assumption(universal), witness)
        if violation := context.prove(negate_formula(instance.conclusion)):
            contradiction = logic.prove_propositionally(goal, instance, violation)
            return contradiction and apply_case_split(universal, contradiction, derive_assumption(goal))
    contradiction = context.with_assumptions(universal).prove(FALSE)
    return contradiction and apply_case_split(universal, apply_weakening(contradiction, goal), derive_assumption(goal))


def _prove_relation(context: Context, goal: Term) -> Theorem | None:
    search = context.search
    if search.is_false and search.failure_count >= FILTER_FAILURE_THRESHOLD:
        assumptions = [formula for formula, fact in context.facts.items() if formula in fact.hypotheses]
        if search.is_false(assumptions, goal):
            return None
    failed_forms: set[Term] = context.get_or_compute(("failed forms", search.disabled), set)
    normal = get_goal_forms(context, goal).normal
    theorem = None if normal in failed_forms else run_tactics(context, goal, _iter_tactics(context, goal))
    if theorem is None:
        failed_forms.add(normal)
        search.failure_count += 1
        if search.on_failure:
            search.on_failure(search.failure_count)
    return context.restate(theorem, goal)


def _iter_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    """Yield the tactics for the relation `goal`. Each proves it up to algebraic restatement."""
    yield from ELIMINATION_TACTICS
    if context.search.index.scalar_lemmas:
        yield Tactic(0, prove_unexpanded)
    yield from FACT_TACTICS
    forms = get_goal_forms(context, goal)
    if any("posterior" in formula.ops for formula in (goal, *context.facts)):
        yield Tactic(0, on_normal_form(prove_by_tower_property))
        yield Tactic(0, on_normal_form(prove_by_conditional_means))
        yield Tactic(0, prove_by_time_induction)
    if len(get_atoms(forms.normal)) == 1:
        yield COMPARISON_TACTIC
    if not any(atom.op in AVERAGE_OPERATORS for atom in (*get_atoms(forms.normal), *get_atoms(forms.written))):
        yield COMPARISON_TACTIC
    elif goal.op in ("eq", "ne"):
        yield Tactic(0, on_written_form(_prove_by_inequalities))
    else:
        yield from AVERAGE_TACTICS
        if goal.op == "lt" and decompose_linear(forms.normal.args[1])[1] > 0:
            yield Tactic(0, _prove_with_margin)


def _prove_with_margin(context: Context, goal: Term) -> Theorem | None:
    """Prove a strict inequality from a weak one with a margin, whose proof need not be strict at each outcome."""
    left, right = goal.args
    weak = context.prove(left + MARGIN <= right)
    return weak and logic.prove_propositionally(goal, weak)


def _prove_by_inequalities(context: Context, goal: Term) -> Theorem | None:
    term = goal.args[1]
    if goal.op == "ne":
        return context.restate(context.prove(0 < term) or context.prove(term < 0), goal)
    nonnegative = context.prove(0 <= term)
    nonpositive = nonnegative and context.prove(term <= 0)
    return nonnegative and nonpositive and apply_antisymmetry(nonnegative, nonpositive)


PROBABILITY = Strategy(_prove_goal, _prove_quickly, reduce_fact)
