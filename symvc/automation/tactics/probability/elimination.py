"""Eliminate suprema, absolute values and quantified events, one at a time."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.logic import negate_implication, prove_propositionally
from symvc.automation.order_rules import A, B, apply_schema
from symvc.automation.proof_steps import discharge_premises, prove_rewritten_goal
from symvc.automation.scheduler import commit_to
from symvc.automation.sum_rules import derive_product_monotonicity
from symvc.automation.tactics.probability.instantiation import find_witnesses, prove_value_below_supremum
from symvc.automation.tactics.probability.scalar_abstraction import prove_as_polynomial, prove_by_abstraction
from symvc.automation.tactics.probability.universals import list_random_facts
from symvc.automation.term_analysis import (
    AVERAGE_OPERATORS,
    estimate_polarity,
    get_atoms,
    is_scalar,
    list_outer_subterms,
    replace_under_operators,
)
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.suprema import derive_supremum_limit, is_closed_condition
from symvc.kernel.ranges import decompose_linear
from symvc.kernel.terms import (
    BINDERS,
    FALSE,
    FORMULAS,
    RELATIONS,
    TRUE,
    Term,
    add,
    eq,
    get_relation_difference,
    make_and,
    make_forall,
    make_implies,
    make_number,
    make_or,
    make_term,
    make_variable,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_case_split,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_rewrite,
    apply_specialisation,
    derive_assumption,
)

PLACEHOLDER = make_variable("%")
CONTINUOUS_OPERATORS = frozenset({"add", "mul", "max", "min", "abs", "exp", "pow", "le", "eq", "and", "or"})
ARITHMETIC_OPERATORS = CONTINUOUS_OPERATORS | {"log", "lt"}


def prove_by_supremum_elimination(context: Context, goal: Term) -> Theorem | None:
    """Prove an upper bound on a supremum by proving it for an arbitrary value of the body."""
    for sup, template in _iter_bounded_suprema(goal, get_atoms(goal)):
        return commit_to(_prove_by_closedness(context, sup, template, goal))
    return None


def _iter_bounded_suprema(formula: Term, atoms: tuple[Term, ...]) -> Iterator[tuple[Term, Term]]:
    """Yield each supremum on which `formula` is a closed upper bound, and `formula` with a placeholder for it."""
    for sup in (atom for atom in atoms if atom.op == "sup"):
        template = replace_under_operators(formula, {sup: PLACEHOLDER}, CONTINUOUS_OPERATORS)
        if estimate_polarity(template, PLACEHOLDER) < 0 and is_closed_condition(template, PLACEHOLDER):
            yield sup, template


def _prove_by_closedness(context: Context, sup: Term, template: Term, goal: Term) -> Theorem | None:
    rule = derive_supremum_limit(context.rename_bound_variable(sup, template), PLACEHOLDER, template)
    theorem = discharge_premises(context, rule)
    return theorem and apply_renaming(theorem, goal)


def prove_by_supremum_witness(context: Context, goal: Term) -> Theorem | None:
    """Prove a lower bound on suprema by replacing them with their values at one witness."""
    sups = [sup for sup in get_atoms(goal) if sup.op == "sup" and estimate_polarity(goal, sup) > 0]
    if not sups:
        return None
    sups = [sup for sup in sups if sup.args[0].sort == sups[0].args[0].sort]
    for witness in find_witnesses(context, sups[0], goal)[:3] or context.rename_bound_variable(sups[0], goal).args[:1]:
        attempts = (prove_value_below_supremum(context, sup, witness) for sup in sups)
        lower_bounds = [bound for bound in attempts if bound and bound.conclusion.op == "le"]
        values = {bound.conclusion.args[1]: bound.conclusion.args[0] for bound in lower_bounds}
        stronger_goal = replace_under_operators(goal, values, ARITHMETIC_OPERATORS)
        if stronger_goal is not goal and (theorem := context.prove(stronger_goal)):
            return prove_by_abstraction(context, goal, [theorem, *lower_bounds])
    return None


def prove_by_existential_elimination(context: Context, goal: Term) -> Theorem | None:
    """Introduce a witness from an existential hypothesis, or from a strict lower bound on a supremum."""
    for fact in list_random_facts(context):
        formula = fact.conclusion
        if formula in context.search.disabled:
            continue
        if formula.op == "not" and formula.args[0].op == "forall":
            with context.search.disable_tactics(formula):
                return commit_to(_eliminate_negated_universal(context, fact, goal))
        negation = negate_formula(formula)
        for sup, template in _iter_bounded_suprema(negation, get_atoms(formula)) if formula.op == "lt" else ():
            with context.search.disable_tactics(formula):
                disjunction = _prove_by_closedness(context, sup, make_or(template, goal), make_or(negation, goal))
            return commit_to(disjunction and prove_propositionally(goal, disjunction, fact))
    return None


def _eliminate_negated_universal(context: Context, fact: Theorem, goal: Term) -> Theorem | None:
    universal = fact.conclusion.args[0]
    variable, body = context.rename_bound_variable(universal, goal).args
    implication = context.prove(make_forall(variable, make_implies(negate_implication(body), goal)))
    if implication is None:
        return None
    instance = apply_specialisation(implication, variable)
    pointwise = prove_propositionally(body, instance, derive_assumption(negate_formula(goal)))
    universal_proof = pointwise and apply_renaming(apply_generalisation(variable, pointwise), universal)
    contradiction = universal_proof and prove_propositionally(goal, universal_proof, fact)
    return contradiction and apply_case_split(goal, derive_assumption(goal), contradiction)


def prove_by_thresholds(context: Context, goal: Term) -> Theorem | None:
    """Compare two events that differ only in a threshold by comparing the thresholds."""
    parts = list_outer_subterms(goal, lambda term: term.op == "indicator")
    indicators = [part for part in parts if part.op == "indicator"]
    events = {estimate_polarity(goal, part): part.args[0] for part in indicators}
    inclusion = len(indicators) == 2 and {-1, 1} <= events.keys() and _prove_inclusion(context, events[-1], events[1])
    return prove_propositionally(goal, inclusion) if inclusion else None


def _prove_inclusion(context: Context, subset: Term, superset: Term) -> Theorem | None:
    if subset.op == superset.op == "not":
        reverse = _prove_inclusion(context, superset.args[0], subset.args[0])
        return reverse and prove_propositionally(make_implies(subset, superset), reverse)
    if subset.op == superset.op == "forall" and subset.args[0].sort == superset.args[0].sort:
        variable, body = context.rename_bound_variable(superset, subset).args
        instance = apply_specialisation(derive_assumption(subset), variable)
        step = _prove_inclusion(context, instance.conclusion, body)
        universal = step and apply_generalisation(variable, apply_modus_ponens(step, instance))
        return universal and apply_discharge(subset, apply_renaming(universal, superset))
    if not {subset.op, superset.op} <= {"lt", "le"}:
        return None
    weights, constant = decompose_linear(get_relation_difference(superset) - get_relation_difference(subset))
    subset_terms = decompose_linear(get_relation_difference(subset))[0]
    if not weights or all(part in weights or is_scalar(part) for part in subset_terms):
        return None
    small = add(*(make_number(-weight) * part for part, weight in weights.items() if weight < 0))
    large = add(*(make_number(weight) * part for part, weight in weights.items() if weight > 0))
    comparison = context.prove(small <= large + constant)
    theorem = comparison and prove_as_polynomial(superset, [comparison, derive_assumption(subset)])
    return theorem and apply_discharge(subset, theorem)


def prove_by_event_cases(context: Context, goal: Term) -> Theorem | None:
    """Split into cases on a subformula of an event that contains a quantifier or a supremum."""
    for indicator in (part for part in list_outer_subterms(goal) if part.op == "indicator"):
        for part in list_outer_subterms(indicator.args[0], lambda term: term.op in RELATIONS):
            if part.op == "forall" or (part.op in RELATIONS and any(atom.op == "sup" for atom in get_atoms(part))):
                if_true = _prove_case(context, goal, part, TRUE)
                if_false = if_true and _prove_case(context, goal, part, FALSE)
                return commit_to(if_true and if_false and apply_case_split(part, if_true, if_false))
    return None


def _prove_case(context: Context, goal: Term, condition: Term, truth: Term) -> Theorem | None:
    case = condition if truth is TRUE else negate_formula(condition)
    indicators = dict.fromkeys(part for part in list_outer_subterms(goal) if part.op == "indicator")
    goals, changes = [goal], []
    for old in indicators:
        if (new := make_term("indicator", _substitute_truth_value(old.args[0], condition, truth))) is not old:
            changes.append((old, new))
            goals.append(substitute(goals[-1], {old: new}))
    theorem = context.with_assumptions(case).prove(goals.pop())
    for old, new in reversed(changes):
        equation = theorem and prove_propositionally(eq(old, new), derive_assumption(case))
        theorem = theorem and equation and apply_rewrite(theorem, equation, goals.pop())
    return theorem


def _substitute_truth_value(event: Term, condition: Term, truth: Term) -> Term:
    if event is condition:
        return truth
    if event.op in BINDERS or event.op in RELATIONS or event.op not in FORMULAS:
        return event
    parts = [_substitute_truth_value(part, condition, truth) for part in event.args]
    if parts == [*event.args]:
        return event
    match event.op:
        case "and":
            return FALSE if FALSE in parts else make_and(*parts)
        case "or":
            return TRUE if TRUE in parts else make_or(*(part for part in parts if part is not FALSE))
        case "not":
            return negate_formula(parts[0])
    return make_term(event.op, *parts)


def prove_by_branch_cases(context: Context, goal: Term) -> Theorem | None:
    """Split into the two branches of an absolute value, maximum or minimum that contains an average."""
    for part in list_outer_subterms(goal, lambda term: term.op == "indicator"):
        has_two_branches = part.op in ("abs", "max", "min") and len(part.args) <= 2
        if has_two_branches and any(atom.op in AVERAGE_OPERATORS for atom in get_atoms(part)):
            return _prove_branches(context, goal, part)
    return None


def _prove_branches(context: Context, goal: Term, part: Term) -> Theorem:
    pattern, sides = (make_term("abs", A), (A, -A)) if part.op == "abs" else (make_term(part.op, A, B), (A, B))
    values = dict(zip((A, B), part.args, strict=False))
    first = sides[0] <= sides[1] if part.op == "min" else sides[1] <= sides[0]
    needs_case = estimate_polarity(goal, part) != (1 if part.op == "min" else -1)
    branches = []
    for case, side in zip((first, negate_formula(first)), sides, strict=True):
        assumption = derive_assumption(substitute(case, values))
        equation = apply_schema(eq(pattern, side), values, (case, assumption))
        inner = context.with_assumptions(assumption.conclusion) if needs_case else context
        branches.append(commit_to(prove_rewritten_goal(goal, [equation], inner.prove)))
    return apply_case_split(substitute(first, values), *branches)


def prove_by_factors(context: Context, goal: Term) -> Theorem | None:
    """Compare two products in written form, factor by factor."""
    products = {estimate_polarity(goal, atom): atom for atom in list_outer_subterms(goal) if atom.op == "product"}
    if not {-1, 1} <= products.keys() or products[-1].args[2:] != products[1].args[2:] or goal.op != "le":
        return None
    small, large = context.rename_bound_variable(products[-1], products[1]), products[1]
    larger_body = substitute(large.args[1], {large.args[0]: small.args[0]})
    theorem = discharge_premises(context, derive_product_monotonicity(small, larger_body))
    return theorem and prove_by_abstraction(context, goal, [apply_renaming(theorem, products[-1] <= large)])
