"""Prove a goal after evaluating its expectations, and after turning its integrals of tails into expectations."""

from collections.abc import Iterator
from functools import partial

from symvc.automation.congruence import get_body, lift_relation
from symvc.automation.context import Context
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.proof_steps import apply_equation, prove_alpha_equivalent, prove_rewritten_goal, split_conjunction
from symvc.automation.search_state import SearchState
from symvc.automation.tactics.analysis.steps import attempt, discharge, expect, get_conjunct
from symvc.automation.tactics.distributions.evaluation import (
    apply_equivalence,
    evaluate_expectation,
    prove_integrability,
)
from symvc.automation.tactics.distributions.generating_functions import (
    derive_constant_factor,
    derive_exponential_bound,
    iter_chernoff_bounds,
    iter_maximal_bounds,
    list_two_sided_tails,
    prove_generating_function_exists,
)
from symvc.automation.tactics.distributions.tails import derive_as_expectation, iter_moment_bounds
from symvc.automation.tactics.probability.goal_forms import on_normal_form
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.automation.tactics.probability.scalar_abstraction import prove_from_facts
from symvc.automation.tactics.probability.strategy import PROBABILITY
from symvc.automation.term_analysis import estimate_polarity, get_atoms, is_scalar
from symvc.kernel.analysis.integrals import derive_almost_everywhere
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.expectation import make_integrable
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.terms import RELATIONS, Term, eq, get_conjuncts, iter_subterms, make_term, substitute
from symvc.kernel.theorem import Theorem, apply_rewrite, apply_weakening, derive_conjunction


def enable_distributions(search: SearchState, keeps_probabilities: bool = False) -> SearchState:
    """Let `search` evaluate expectations. If `keeps_probabilities`, they remain for lemmas about tails to match."""

    def evaluate(context: Context, mean: Term) -> Theorem | None:
        if keeps_probabilities and mean.args[1].op == "indicator":
            return None
        return (
            evaluate_expectation(context, mean)
            or attempt(derive_constant_factor, context, mean)
            or attempt(_remove_trivial_maximum, context, mean)
        )

    def prove_existence(context: Context, mean: Term) -> Theorem | None:
        return prove_integrability(context, mean) or prove_generating_function_exists(context, mean)

    search.evaluate_expectation, search.prove_integrability = evaluate, prove_existence
    return search


def _remove_trivial_maximum(context: Context, mean: Term) -> Theorem:
    """Derive the normal form of `mean` after replacing a maximum over one index by its only value."""
    maximum = expect(next((atom for atom in get_atoms(mean.args[1]) if atom.op == "sup"), None))
    lo, hi = expect(get_index_limits(maximum))
    value = substitute(get_body(maximum), {maximum.args[0]: expect(lo if lo is hi else None)})
    body = substitute(mean.args[1], {maximum: value})
    pointwise = expect(context.prove(eq(maximum, value)))
    pointwise = apply_rewrite(prove_alpha_equivalent(body, body), pointwise, eq(mean.args[1], body))
    equation = expect(lift_relation(context, mean, pointwise))
    return apply_transitivity(equation, derive_normal_form(context, equation.conclusion.args[1]))


def create_context(search: SearchState, *assumptions: Term) -> Context:
    return Context(PROBABILITY, search).with_assumptions(*assumptions)


def _get_tail_identity(context: Context, integral: Term) -> Theorem | None:
    def derive_identity() -> Theorem:
        identity = derive_as_expectation(context, context.rename_bound_variable(integral))
        mean = identity.conclusion.args[0].args[1]
        equivalence = make_term("iff", make_term("convergent", *integral.args), make_integrable(mean))
        return apply_renaming(identity, make_term("and", eq(integral, mean), equivalence))

    return context.inherit_or_compute(("tail identity", integral), partial(attempt, derive_identity))


def list_tail_equations(context: Context, formula: Term) -> list[Theorem]:
    """Return an equation between each integral of a probability in `formula` and an expectation."""
    parts = iter_subterms(formula, under_binders=False)
    integrals = (part for part in parts if part.op == "integral" and not is_scalar(part))
    return [get_conjunct(identity, 0) for part in integrals if (identity := _get_tail_identity(context, part))]


def _restate_hypotheses(context: Context) -> Context:
    """Return `context` with its facts about integrals of probabilities as facts about expectations."""
    theorems = []
    for formula, fact in list(context.facts.items()):
        if formula.op == "convergent" and not is_scalar(formula):
            if identity := _get_tail_identity(context, make_term("integral", *formula.args)):
                theorems.append(apply_equivalence(get_conjunct(identity, 1), fact))
        elif formula.op in RELATIONS and (equations := list_tail_equations(context, formula)):
            for equation in equations:
                fact = apply_rewrite(fact, equation, apply_equation(fact.conclusion, equation))
            theorems.append(fact)
    return context.with_theorems(*theorems) if theorems else context


def prove_with_distributions(context: Context, goal: Term) -> Theorem | None:
    context, theorems = _restate_hypotheses(context), []
    for part in get_conjuncts(goal):
        theorem = context.lookup_theorem(part) or attempt(_prove_conjunct, context, part, goal)
        if theorem is None:
            return None
        theorems.append(theorem)
        context = context.with_theorems(theorem)
    return apply_weakening(derive_conjunction(*theorems), goal)


def _prove_conjunct(context: Context, goal: Term, claim: Term) -> Theorem | None:
    if is_scalar(goal):
        return context.prove(goal)
    match goal.op:
        case "almost":
            rule = derive_almost_everywhere(context.rename_bound_variable(goal), ())
            return apply_renaming(discharge(context, rule), goal)
        case "convergent":
            equivalence = get_conjunct(expect(_get_tail_identity(context, make_term("integral", *goal.args))), 1)
            existence = expect(_prove_conjunct(context, equivalence.conclusion.args[1], claim))
            return apply_equivalence(equivalence, context.cache_theorem(existence))
        case "integrable":
            mean = context.rename_bound_variable(make_term("expect", *goal.args))
            bound = next(_iter_moment_bounds(context, mean, claim), None)
            return apply_renaming(get_conjunct(bound, 0), goal) if bound else context.prove(goal)
    equations = list_tail_equations(context, goal)
    return prove_rewritten_goal(goal, equations, partial(_prove_relation, context, claim=claim))


def _prove_relation(context: Context, goal: Term, claim: Term) -> Theorem | None:
    bounds: list[Theorem] = []
    for mean in (atom for atom in get_atoms(goal) if atom.op == "expect" and goal.op in ("le", "lt")):
        for bound in _iter_bounds(context, context.rename_bound_variable(mean), estimate_polarity(goal, mean), claim):
            bounds.append(get_conjunct(bound, -1))
            if theorem := _prove_from_bounds(context.with_theorems(*split_conjunction(bound)[:-1]), goal, bounds):
                return theorem
    return context.prove(goal)


def _iter_bounds(context: Context, mean: Term, polarity: int, claim: Term) -> Iterator[Theorem]:
    """Yield bounds on `mean` from hypotheses about tails and moment generating functions, unless it is evaluated."""
    has_source = any(f.op == "distributed" or (f.op == "forall" and "expect" in f.ops) for f in context.facts)
    if not has_source or is_scalar(derive_normal_form(context, mean).conclusion.args[1]):
        return
    yield from iter_chernoff_bounds(context, mean, is_lower_bound=polarity > 0)
    if polarity <= 0:
        yield from _iter_moment_bounds(context, mean, claim)
        yield from iter_maximal_bounds(context, mean, claim)
        if bound := attempt(derive_exponential_bound, context, mean):
            yield bound


def _iter_moment_bounds(context: Context, mean: Term, claim: Term) -> Iterator[Theorem]:
    yield from iter_moment_bounds(context, mean, claim)
    parts = iter_subterms(mean.args[1], under_binders=False)
    is_moment = any(part.op in ("pow", "abs") and mean.args[0] in part.free for part in parts)
    if is_moment and "indicator" not in mean.ops:
        tails = context.inherit_or_compute("two-sided tails", partial(list_two_sided_tails, context))
        yield from iter_moment_bounds(context.with_theorems(*tails), mean, claim) if tails else ()


def _prove_from_bounds(context: Context, goal: Term, bounds: list[Theorem]) -> Theorem | None:
    return context.restate(on_normal_form(partial(prove_from_facts, extra=bounds))(context, goal), goal)
