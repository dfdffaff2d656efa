"""The strategy for goals with derivatives, integrals and limits."""

from collections.abc import Callable, Iterator
from functools import partial

from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context
from symvc.automation.logic import prove_by_cases
from symvc.automation.proof_steps import restate_in_sign_form, split_conjunction
from symvc.automation.tactics.analysis import comparison, convergence
from symvc.automation.tactics.analysis.derivatives import (
    Neighbourhood,
    derive_nondifferentiability,
    iter_branch_functions,
)
from symvc.automation.tactics.analysis.enclosure import derive_enclosure
from symvc.automation.tactics.analysis.evaluation import derive_closed_forms, evaluate_term, find_extended_limit
from symvc.automation.tactics.analysis.limits import derive_eventual_failure, derive_no_limit, get_limit_finder
from symvc.automation.tactics.analysis.ranges import iter_breakpoints
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    cache_success,
    derive_rewriting,
    expect,
    get_conjunct,
    rewrite_right_side,
)
from symvc.kernel.analysis.language import CALCULUS_FORMULAS, CALCULUS_TERMS, has_calculus, is_infinite
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    eq,
    get_relation_difference,
    iter_subterms,
    make_term,
    make_variable,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_rewrite

MAX_CASE_SPLITS = 2


def prove_calculus_goal(context: Context, goal: Term) -> Theorem | None:
    if instances := _instantiate_facts(context, goal):
        return context.with_theorems(*instances).prove(goal)
    formula = goal.args[0] if goal.op == "not" else goal
    if goal.op in RELATIONS:
        theorem = attempt(_prove_relation, context, goal)
    elif formula.op in CALCULUS_FORMULAS:
        theorem = _look_up_fact(context, goal) or attempt(_prove_formula, context, goal, formula)
    else:
        return None
    if theorem:
        return theorem
    cases = list(dict.fromkeys(_iter_cases(context, formula)))[:MAX_CASE_SPLITS]
    attempts = (partial(prove_by_cases, context, case, goal) for case in cases)
    return context.search.run_with_cost(1, lambda: context.search.try_in_order(attempts)) if cases else None


def _look_up_fact(context: Context, goal: Term) -> Theorem | None:
    key = canonicalize_term(goal)
    matches = (fact for formula, fact in context.facts.items() if formula.op == goal.op)
    return next((apply_renaming(fact, goal) for fact in matches if canonicalize_term(fact.conclusion) is key), None)


def _instantiate_facts(context: Context, goal: Term) -> list[Theorem]:
    """Return the new instances of universal facts about derivatives, at the points of those in `goal`."""
    universals = [fact for formula, fact in context.facts.items() if formula.op == "forall" and has_calculus(formula)]
    parts = iter_subterms(goal, under_binders=False) if universals else ()
    points = dict.fromkeys(part.args[2] for part in parts if part.op in ("derivative", "differentiable", "near"))
    instances = (
        instance for fact in universals for point in points for instance in context.instantiate_fact(fact, point)
    )
    return [instance for instance in instances if instance.conclusion not in context.proved]


def _iter_cases(context: Context, formula: Term) -> Iterator[Term]:
    """Yield the undecided conditions that select a branch of a derivative, or order the points of an integral."""
    conditions: list[Term] = []
    for part in iter_subterms(formula, under_binders=False):
        if part.op in ("derivative", "differentiable", "near"):
            for function in iter_branch_functions(part):
                conditions += (eq(0, function), 0 < function)
        elif part.op in ("limit", "tends"):  # a power is an exponential only if its base is positive
            t, body = context.rename_bound_variable(part).args[:2]
            powers = (power.args for power in iter_subterms(body) if power.op == "pow" and t in power.args[1].free)
            for base in (base for base, _ in powers if base.free and base.free <= part.free):
                conditions += (eq(0, base), 0 < base)
        elif part.op in ("integral", "convergent", "almost"):
            x, body, *limits = context.rename_bound_variable(part).args
            points = [*(limit for limit in limits if not is_infinite(limit)), *iter_breakpoints(context, x, body)]
            conditions += (first <= second for index, second in enumerate(points) for first in points[: min(index, 2)])
            conditions += [eq(*limits)] if not any(map(is_infinite, limits)) else []
    for condition in conditions:
        is_decided = any(context.prove_quickly(case) for case in (condition, negate_formula(condition)))
        if not (is_decided or has_calculus(condition) or not condition.free):
            yield condition


def _prove_formula(context: Context, goal: Term, formula: Term) -> Theorem:
    """Prove `goal`, which is `formula` or its negation."""
    renamed = context.rename_bound_variable(formula)
    prove = (PROVERS if goal is formula else REFUTERS).get(formula.op)
    return apply_renaming(expect(prove)(context, renamed), goal)


def _prove_tendency(context: Context, goal: Term) -> Theorem:
    t, body, expected = goal.args
    value, theorem = find_extended_limit(context, make_term("limit", t, body))
    if is_infinite(value) or expected is INFINITY:
        return expect(
            context.annotate(context.with_reasons(theorem), t"Comparing leading terms gives {theorem.conclusion}.")
        )
    return get_limit_finder(context, t).restate(theorem, body, value=expected)


def _prove_differentiability(context: Context, goal: Term) -> Theorem:
    return get_conjunct(expect(evaluate_term(context, make_term("derivative", *goal.args))), 0)


def _prove_nearby(context: Context, goal: Term) -> Theorem:
    x, formula, point = goal.args
    neighbourhood = Neighbourhood(context, x, point, formula)
    return neighbourhood.lift(expect(neighbourhood.inner.prove(formula)))


PROVERS: dict[str, Callable[[Context, Term], Theorem]] = {
    "tends": _prove_tendency,
    "eventually": lambda context, goal: get_limit_finder(context, goal.args[0]).derive_eventually(goal.args[1]),
    "differentiable": _prove_differentiability,
    "near": _prove_nearby,
    "convergent": lambda context, goal: convergence.derive_convergence(context, make_term("integral", *goal.args)),
    "almost": convergence.derive_almost_everywhere,
}
REFUTERS: dict[str, Callable[[Context, Term], Theorem]] = {
    "tends": lambda context, formula: derive_no_limit(get_limit_finder(context, formula.args[0]), formula),
    "eventually": lambda context, formula: derive_eventual_failure(get_limit_finder(context, formula.args[0]), formula),
    "differentiable": derive_nondifferentiability,
    "convergent": lambda context, formula: convergence.derive_divergence(context, make_term("integral", *formula.args)),
    "almost": convergence.derive_failure_on_interval,
}


def _prove_relation(context: Context, goal: Term) -> Theorem | None:
    difference = get_relation_difference(goal)
    normalized = context.to_sign_form(goal)
    equation = derive_closed_forms(context, difference)
    if equation.conclusion.args[1] is not normalized.args[1]:
        theorem = _prove_by_equation(context, goal, equation) or attempt(_compare_integrals, context, normalized)
        return context.restate(theorem, goal)
    if not has_calculus(normalized):
        return context.restate(context.prove(normalized), goal)
    theorem = attempt(_compare_integrals, context, normalized)
    for magnitude in (part for part in iter_subterms(normalized, under_binders=False) if part.op == "abs"):
        if theorem is None and "integral" in magnitude.ops:
            theorem = prove_by_cases(context, 0 <= magnitude.args[0], normalized)
    if theorem is None:
        equation = derive_rewriting(context, difference, frozenset({"integral"}), comparison.derive_constant_extraction)
        if equation.conclusion.args[1] is not normalized.args[1]:
            return _prove_by_equation(context, goal, equation)
    return context.restate(theorem or _prove_by_abstraction(context, normalized), goal)


def _prove_by_equation(context: Context, goal: Term, equation: Theorem) -> Theorem | None:
    """Prove `goal`, given that the difference of its sides equals another term."""
    old_goal, new_goal = (make_term(goal.op, ZERO, side) for side in equation.conclusion.args)
    theorem = context.prove(new_goal)
    if theorem and new_goal.args[1] is ZERO:
        theorem = context.mark_side_condition(theorem)
    return context.restate(theorem and apply_rewrite(theorem, equation, old_goal), goal)


def _compare_integrals(context: Context, goal: Term) -> Theorem | None:
    weighted_integrals, remainder = comparison.split_linear_combination(context, goal.args[1])
    if theorem := attempt(comparison.prove_by_integrands, context, goal):
        return theorem
    integrals = [integral for _, integral in weighted_integrals]
    combination = remainder.add(remainder, *(weight * integral for weight, integral in weighted_integrals))
    for iter_equations in (comparison.iter_alignments, comparison.iter_substitutions):
        if equation := next(iter_equations(context, integrals), None):
            identity = expect(context.simplifier.derive_trivial(eq(goal.args[1], combination)))
            rewritten = expect(context.restate(identity, eq(combination, combination)))
            if theorem := _prove_by_equation(context, goal, rewrite_right_side(rewritten, equation)):
                return theorem
    return None


def _iter_bounds(context: Context, term: Term) -> Iterator[Theorem]:
    """Yield bounds on the integral `term`: its enclosure if it is closed, and otherwise its sign."""
    integral = context.rename_bound_variable(term)
    if not term.free:
        enclosure = cache_success(context, ("enclosure", term), lambda: derive_enclosure(context, integral))
        for bound in split_conjunction(enclosure)[1:]:
            theorem = apply_renaming(bound, substitute(bound.conclusion, {integral: term}))
            yield expect(context.annotate(context.with_reasons(theorem), t"Rigorous quadrature encloses {integral}."))
        return
    for weight, relation in ((ONE, "lt"), (ONE, "le"), (-ONE, "lt"), (-ONE, "le")):
        if sign := attempt(comparison.derive_combination_sign, context, [(weight, integral)], relation):
            yield expect(restate_in_sign_form(context, sign))
            return


def _prove_by_abstraction(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` with a variable for each derivative, integral and limit, about which only bounds are known."""
    relations = (fact for formula, fact in context.facts.items() if formula.op in RELATIONS and has_calculus(formula))
    facts = [expect(restate_in_sign_form(context, fact)) for fact in relations]
    for part in iter_subterms(goal, under_binders=False):
        if part.op == "integral":
            facts += _iter_bounds(context, part)
    abstraction = Abstraction(
        lambda term: term.op in CALCULUS_TERMS,
        lambda _, index: context.make_fresh_variable(make_variable(f"I_{index + 1}"), goal),
    )
    abstract_goal, assumptions = abstraction.abstract_term(goal), [abstraction.assume_fact(fact) for fact in facts]
    if abstract_goal is goal or has_calculus(abstract_goal):
        raise StepFailed
    other_facts = [fact for formula, fact in context.facts.items() if not has_calculus(formula)]
    key = "abstraction", abstract_goal, *(assumption.conclusion for assumption in assumptions)
    inner = context.get_or_compute(key, lambda: context.with_facts([*other_facts, *assumptions]))
    inner.used_variables |= abstract_goal.free
    theorem = inner.prove(abstract_goal)
    context.search.display_variables |= {variable: term for term, variable in abstraction.variables.items()}
    return theorem and abstraction.concretize_theorem(theorem, *facts)
