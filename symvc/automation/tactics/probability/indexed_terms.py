"""Isolate the term at one index of a sum or a product."""

from symvc.automation import sum_rules
from symvc.automation.congruence import lift_relation
from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.logic import prove_propositionally
from symvc.automation.order_rules import apply_transitivity, derive_sum_sign
from symvc.automation.proof_steps import apply_equation, derive_rule_equation, discharge_premises, prove_rewritten_goal
from symvc.automation.term_analysis import get_atoms, list_outer_subterms
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.expectation import derive_sample_prefix
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    eq,
    get_relation_difference,
    iter_subterms,
    make_between,
    make_forall,
    make_implies,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_case_split,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_rewrite,
    apply_specialisation,
    derive_assumption,
    is_integer_valued,
)


def _split_at_index(context: Context, binder: Term, position: Term) -> Theorem | None:
    """Split the sum or product `binder` into the terms before `position`, the term at it, and the terms after it."""
    first = discharge_premises(context, sum_rules.derive_split(binder, position - 1))
    if first is None:
        return None
    second = discharge_premises(context, sum_rules.derive_split(first.conclusion.args[1].args[-1], position))
    return second and apply_rewrite(first, second, apply_equation(first.conclusion, second))


def collapse_sum(context: Context, sum_term: Term) -> Theorem | None:
    """Prove that a sum whose terms vanish at all indices but one equals that term."""
    index, body, lo, hi = sum_term.args
    for factor in body.args if body.op == "mul" else (body,):
        if factor.op != "indicator" or factor.args[0].op != "eq" or hi is INFINITY:
            continue
        for position in map(context.normalize, guess_solutions(get_relation_difference(factor.args[0]), index)[:1]):
            is_index = is_integer_valued(position) and "element" not in factor.ops
            if is_index and context.prove_quickly(make_between(position, lo, hi)):
                split = _split_at_index(context, context.rename_bound_variable(sum_term, position), position)
                value = split and context.restate(split, eq(sum_term, context.normalize(split.conclusion.args[1])))
                return value if value and value.conclusion.args[1] is not sum_term else None
    return None


def prove_term_below_sum(context: Context, sum_term: Term, position: Term) -> Theorem | None:
    """Prove that the term at `position` is at most `sum_term`, if all its terms are nonnegative."""
    fresh_sum = context.rename_bound_variable(sum_term, position)
    index, body, lo, hi = fresh_sum.args
    if hi is INFINITY or not context.prove_quickly(make_between(position, lo, hi)):
        return None
    prefix, suffix = make_term("sum", index, body, lo, position - 1), make_term("sum", index, body, position + 1, hi)
    before = discharge_premises(context, sum_rules.derive_sum_sign(prefix, "le"))
    after = before and discharge_premises(context, sum_rules.derive_sum_sign(suffix, "le"))
    split = after and _split_at_index(context, fresh_sum, position)
    if not (before and after and split):
        return None
    rest = context.restate(split, eq(0, get_relation_difference(eq(split.conclusion.args[1], sum_term))))
    sign = rest and derive_sum_sign(derive_sum_sign(before, after), rest)
    return context.restate(sign, substitute(body, {index: position}) <= sum_term)


def prove_by_sample_prefix(context: Context, goal: Term) -> Theorem | None:
    """Shorten a sample of which a partial sum reads only a prefix, which is itself a sample."""
    for mean in (atom for atom in get_atoms(goal) if atom.op == "expect" and atom.args[2].op == "iid"):
        sample, body, law = mean.args
        aggregates = [part for part in iter_subterms(body) if part.op in ("sum", "product") and sample in part.free]
        if len({aggregate.args[3] for aggregate in aggregates}) != 1:
            continue
        count, size = aggregates[0].args[3], law.args[1]
        if count in (size, INFINITY) or not count.free <= mean.free:
            continue
        if context.normalize(size - count) is ZERO or not context.prove_quickly(count <= size):
            continue
        if equation := derive_rule_equation(context, derive_sample_prefix(context.rename_bound_variable(mean), count)):
            renamed = apply_renaming(equation, eq(mean, equation.conclusion.args[1]))
            return prove_rewritten_goal(goal, [renamed], context.prove)
    return None


def rewrite_forall_as_product(context: Context, indicator: Term) -> Theorem | None:
    """Prove that the indicator of a universal over a finite index range is the product of the indicators."""
    event = indicator.args[0]
    if event.op != "forall" or get_index_limits(event) is None:
        return None
    fresh_event = context.rename_bound_variable(event)
    index, (guard, formula) = fresh_event.args[0], fresh_event.args[1].args
    lo, hi = get_index_limits(fresh_event) or (ONE, ONE)
    product = make_term("product", index, make_term("indicator", formula), lo, hi)
    goal = eq(indicator, product)

    # If the event holds, each factor is 1.
    instance = apply_specialisation(apply_renaming(derive_assumption(event), fresh_event), index)
    guard_proof = context.with_assumptions(make_between(index, lo, hi)).prove_quickly(guard)
    one = guard_proof and prove_propositionally(eq(product.args[1], 1), instance, guard_proof)
    ones = one and lift_relation(context, product, one)
    value = ones and context.simplifier.derive_trivial(eq(ones.conclusion.args[1], 1))
    if_all = ones and value and prove_propositionally(goal, apply_transitivity(ones, value), derive_assumption(event))

    # If the formula is false at one index, the product has a factor 0.
    failure_context = context.with_assumptions(guard).with_assumptions(negate_formula(formula))
    split = _split_at_index(failure_context, context.rename_bound_variable(product, index), index)
    is_zero = eq(product, 0)
    zero = failure_context.restate(split, is_zero)
    if not (if_all and zero):
        return None
    vanishing = apply_discharge(guard, apply_discharge(negate_formula(formula), zero))
    pointwise = prove_propositionally(fresh_event.args[1], vanishing, derive_assumption(negate_formula(is_zero)))
    if pointwise is None:
        return None
    if_nonzero = apply_cut(if_all, apply_renaming(apply_generalisation(index, pointwise), event))
    if_zero = prove_propositionally(goal, derive_assumption(is_zero), derive_assumption(negate_formula(event)))
    return if_zero and apply_case_split(is_zero, apply_case_split(event, if_all, if_zero), if_nonzero)


def rewrite_zero_sum_as_product(context: Context, indicator: Term, size: Term) -> Theorem | None:
    """Rewrite `indicator` as a product, using that a sum of nonnegative terms is zero iff each term is zero."""
    event = indicator.args[0]
    sum_terms = [part for part in list_outer_subterms(event) if part.op == "sum" and part.args[2:] == (ONE, size)]
    if event.op not in ("eq", "le") or len(sum_terms) != 1:
        return None
    if context.normalize(substitute(get_relation_difference(event), {sum_terms[0]: ZERO})) is not ZERO:
        return None
    index, body = context.rename_bound_variable(sum_terms[0]).args[:2]
    all_zero = make_forall(index, make_implies(make_between(index, ONE, size), eq(body, 0)))
    with context.search.disable_tactics("lemmas", "compare"):
        equivalence = context.prove(make_term("iff", event, all_zero))
    all_zero_indicator = make_term("indicator", all_zero)
    equation = equivalence and prove_propositionally(eq(indicator, all_zero_indicator), equivalence)
    product = equation and rewrite_forall_as_product(context, all_zero_indicator)
    return equation and product and apply_transitivity(equation, product)
