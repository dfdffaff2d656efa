"""Replace one subterm of a goal with a simpler upper or lower bound."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.proof_steps import (
    discharge_premises,
    prove_alpha_equivalent,
    prove_rewritten_goal,
    reverse_equation,
)
from symvc.automation.tactics.probability.elimination import ARITHMETIC_OPERATORS, PLACEHOLDER
from symvc.automation.tactics.probability.instantiation import find_candidates, iter_relevant_instances
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.automation.tactics.probability.scalar_abstraction import prove_by_abstraction, prove_from_facts
from symvc.automation.tactics.probability.universals import list_random_facts
from symvc.automation.term_analysis import (
    AVERAGE_OPERATORS,
    estimate_polarity,
    get_atoms,
    has_subterm,
    is_linear,
    is_scalar,
    list_outer_subterms,
    orient_relation,
    replace_under_operators,
)
from symvc.kernel.probability.language import (
    make_cardinality,
    make_expectation,
    make_probability,
    make_representative,
    unpack_expectations,
)
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import (
    HALF,
    INTEGER,
    ONE,
    RELATIONS,
    TRUE,
    TWO,
    ZERO,
    Sort,
    Term,
    add,
    eq,
    get_relation_difference,
    make_fresh_variable,
    make_term,
    make_variable,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_rewrite
from symvc.library.schemas import instantiate_entry


def prove_by_congruence(context: Context, goal: Term) -> Theorem | None:
    """Prove a goal whose sides differ in one subterm, for example under a logarithm, by comparing those subterms."""
    left, right = _find_differing_subterms(*goal.args)
    if goal.op == "ne" or all(is_linear(goal, atom) for atom in (*get_atoms(left), *get_atoms(right))):
        return None
    if (left, right) == goal.args or AVERAGE_OPERATORS.isdisjoint(left.ops | right.ops):
        return None
    if goal.op == "eq":
        equation, right_side = context.prove(eq(left, right)), substitute(goal.args[1], {left: right})
        return equation and apply_rewrite(prove_alpha_equivalent(right_side, right_side), equation, goal)
    variables = {left: make_variable("@left"), right: make_variable("@right")}
    abstraction = Abstraction(lambda part: part in variables, lambda part, _: variables[part])
    template = abstraction.abstract_term(goal)
    direction = estimate_polarity(template, variables[right])
    if not direction or not (comparison := context.prove(orient_relation(goal.op, left, right, direction))):
        return None
    smaller = comparison.conclusion.args[0]
    with context.search.disable_tactics("lemmas", "compare"):
        sign = context.prove(0 < smaller) or context.prove(0 <= smaller)
    premises = [comparison, sign] if sign else [comparison]
    theorem = prove_from_facts(context, template, list(map(abstraction.assume_fact, premises)))
    return theorem and abstraction.concretize_theorem(theorem, *premises)


def _find_differing_subterms(left: Term, right: Term) -> tuple[Term, Term]:
    if left.op == right.op and left.op in ARITHMETIC_OPERATORS and len(left.args) == len(right.args):
        differing = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a is not b]
        if len(differing) == 1:
            return _find_differing_subterms(*differing[0])
    return left, right


def prove_by_definitions(context: Context, goal: Term) -> Theorem | None:
    """Replace each variable with the mean or variance that it equals or bounds by hypothesis."""
    if "definitions" in context.search.disabled:
        return None
    hypotheses = (*list_random_facts(context), *iter_relevant_instances(context, goal))
    facts = [fact for fact in hypotheses if "expect" in fact.conclusion.ops]
    rewritten, equations = goal, []
    for fact in (candidate for candidate in facts if candidate.conclusion.op == "eq"):
        equation = fact if _is_scalar_symbol(fact.conclusion.args[0]) else reverse_equation(fact)
        variable, value = equation.conclusion.args
        if _is_scalar_symbol(variable) and has_subterm(rewritten, variable) and not has_subterm(value, variable):
            rewritten = substitute(rewritten, {variable: value})
            equations.append(equation)
    bounds = [fact for fact in facts if _is_symbol_bound(fact.conclusion, rewritten)]
    if not equations and not bounds:
        return None
    return prove_rewritten_goal(goal, equations, partial(_prove_at_bounds, context, bounds))


def _prove_at_bounds(context: Context, bounds: list[Theorem], goal: Term) -> Theorem | None:
    """Prove `goal` with the scalar symbol on one side of each of `bounds` replaced by the other side."""
    sides = (pair for fact in bounds for pair in (fact.conclusion.args, fact.conclusion.args[::-1]))
    replacements = {side: other for side, other in sides if _is_scalar_symbol(side)}
    with context.search.disable_tactics("definitions"):
        theorem = context.prove(replace_under_operators(goal, replacements, ARITHMETIC_OPERATORS))
    return prove_by_abstraction(context, goal, [theorem, *bounds]) if theorem and bounds else theorem


def _is_scalar_symbol(term: Term) -> bool:
    return term.op in ("var", "apply") and is_scalar(term)


def _is_symbol_bound(formula: Term, goal: Term) -> bool:
    sides = zip(formula.args, (-1, 1), strict=True) if formula.op in ("le", "lt") else ()
    return any(_is_scalar_symbol(side) and estimate_polarity(goal, side) == sign for side, sign in sides)


def prove_by_estimates(context: Context, goal: Term) -> Theorem | None:
    all_estimators = (_estimate_by_members, _estimate_absolute_value, _estimate_by_moments)
    estimators = [estimator for estimator in all_estimators if estimator not in context.search.disabled]
    means = [atom for atom in get_atoms(goal) if atom.op == "expect" and estimate_polarity(goal, atom)]
    for mean, estimator in product(means, estimators):
        for estimate in estimator(context, goal, mean):
            with context.search.disable_tactics(estimator):
                theorem = context.prove(replace_under_operators(goal, {mean: estimate}, ARITHMETIC_OPERATORS))
            with context.search.disable_tactics("lemmas", *estimators):
                link = theorem and context.prove(orient_relation("le", estimate, mean, estimate_polarity(goal, mean)))
            if theorem and link:
                return prove_by_abstraction(context, goal, [theorem, link])
    return None


def _estimate_absolute_value(context: Context, goal: Term, mean: Term) -> Iterator[Term]:
    """Yield bounds on `mean` from |E u| <= E|u| <= sqrt(E u^2), or by splitting a two-sided tail into its sides."""
    bindings, body = unpack_expectations(mean)
    polarity = estimate_polarity(goal, mean)
    if body.op == "abs" and polarity > 0:
        yield make_term("abs", make_expectation(body.args[0], *bindings))
    elif body.op == "abs":
        yield make_expectation(body.args[0] ** 2, *bindings) ** HALF
    elif body.op == "indicator" and "lemmas" not in context.search.disabled:
        abs_terms = [part for part in list_outer_subterms(body) if part.op == "abs"]
        if len(abs_terms) == 1 and estimate_polarity(body, abs_terms[0]) == -polarity:
            one_sided = (substitute(body, {abs_terms[0]: sign * abs_terms[0].args[0]}) for sign in (1, -1))
            total = add(*(make_expectation(indicator, *bindings) for indicator in one_sided))
            yield total if polarity < 0 else total - 1


def _estimate_by_moments(context: Context, goal: Term, mean: Term) -> Iterator[Term]:
    """Yield Markov bounds on `mean`: a moment that occurs in a hypothesis, divided by its body at the threshold."""
    variable, body, law = context.rename_bound_variable(mean).args
    if body.op != "indicator" or body.args[0].op not in ("lt", "le"):
        return
    varying = [atom for atom in get_atoms(body) if variable in atom.free]
    if len(varying) != 1:
        return
    difference = substitute(get_relation_difference(body.args[0]), {varying[0]: PLACEHOLDER})
    thresholds = guess_solutions(difference, PLACEHOLDER)[:1]
    relations = [fact.conclusion for fact in list_random_facts(context) if fact.conclusion.op in RELATIONS]
    moments = [side for relation in relations for side in relation.args if side.op == "expect" and side.args[2] is law]
    for moment, threshold in product(moments, thresholds):
        divisor = substitute(substitute(moment.args[1], {moment.args[0]: variable}), {varying[0]: threshold})
        if variable not in divisor.free and (divisor := context.normalize(divisor)) is not ZERO:
            yield moment / divisor if estimate_polarity(goal, mean) < 0 else 1 - moment / divisor


def _estimate_by_members(context: Context, goal: Term, mean: Term) -> Iterator[Term]:
    """Yield bounds on `mean`: a supremum or existential in it is at least one of its values, and at most their sum."""
    bindings, body = unpack_expectations(mean)
    parts = list_outer_subterms(body)
    binders = [part for part in parts if part.op in ("sup", "forall") and estimate_polarity(body, part)]
    if len(binders) != 1:
        return
    variable, binder_body = binders[0].args
    index_bounds, is_sup = get_index_limits(binders[0]), binders[0].op == "sup"
    direction = estimate_polarity(body, binders[0]) * (1 if is_sup else -1)  # of the body, as the class grows

    def instantiate_member(member: Term) -> Term:
        value = substitute(binder_body.args[1] if is_sup or index_bounds else binder_body, {variable: member})
        return make_expectation(substitute(body, {binders[0]: value}), *bindings)

    index = context.make_fresh_variable(make_variable("k", INTEGER), goal, body)
    if direction * estimate_polarity(goal, mean) > 0:
        if isinstance(variable.sort, Sort) and (not is_sup or binder_body.args[0] is TRUE):
            fresh_member = make_fresh_variable(make_variable("h", variable.sort), [goal, body])
            yield instantiate_member(next(iter(find_candidates(context, variable.sort, goal)), fresh_member))
    elif index_bounds or (isinstance(variable.sort, Sort) and context.prove_quickly(1 <= make_cardinality(variable))):
        summand = instantiate_member(index if index_bounds else make_representative(make_cardinality(variable), index))
        first, last = index_bounds or (ONE, make_cardinality(variable))
        if direction > 0:
            yield make_term("sum", index, summand, first, last)
        elif body.op == "indicator":
            complement = negate_formula(unpack_expectations(summand)[1].args[0])
            yield 1 - make_term("sum", index, make_probability(complement, *bindings), first, last)


def prove_by_isolating(context: Context, goal: Term) -> Theorem | None:
    """Solve `goal` for an average that occurs nonlinearly, for example in a logarithm, and bound that average."""
    for atom in get_atoms(goal):
        direction, is_enabled = estimate_polarity(goal, atom), ("isolate", atom) not in context.search.disabled
        if atom.op in AVERAGE_OPERATORS and direction and is_enabled and not is_linear(goal, atom):
            template = replace_under_operators(get_relation_difference(goal), {atom: PLACEHOLDER}, ARITHMETIC_OPERATORS)
            for bound in guess_solutions(template, PLACEHOLDER)[:1]:
                with context.search.disable_tactics(*(("isolate", other) for other in get_atoms(goal))):
                    theorem = context.prove(orient_relation(goal.op, bound, atom, direction))
                if theorem := theorem and _derive_from_fact(context, goal, theorem):
                    return theorem
    return None


def _derive_from_fact(context: Context, goal: Term, fact: Theorem) -> Theorem | None:
    equation = derive_normal_form(context, goal.args[1])
    theorem = prove_from_facts(context, make_term(goal.op, ZERO, equation.conclusion.args[1]), [fact])
    return theorem and (theorem if theorem.conclusion is goal else apply_rewrite(theorem, equation, goal))


def prove_by_cauchy_schwarz(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` from the Cauchy-Schwarz inequality for the two second moments in it."""
    means = [atom for atom in get_atoms(goal) if atom.op == "expect" and not is_linear(goal, atom)]
    squares = [mean for mean in means if mean.args[1].op == "pow" and mean.args[1].args[1] is TWO]
    if len(squares) != 2 or squares[0].args[2] is not squares[1].args[2]:
        return None
    variable, _, law = context.rename_bound_variable(squares[0], goal).args
    f, g = (Lambda((mean.args[0],), mean.args[1].args[0]) for mean in squares)
    bound = discharge_premises(context, instantiate_entry("cauchy_schwarz_expectation", z=variable, D=law, f=f, g=g))
    return bound and prove_from_facts(context, goal, [bound])
