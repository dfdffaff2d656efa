"""Lift a relation between two bodies to their sums, products, expectations or suprema."""

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.expectation_rules import derive_expectation_monotonicity
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.proof_steps import (
    discharge_premises,
    generalize_under_condition,
    reverse_equation,
    split_conjunction,
)
from symvc.kernel import sums
from symvc.kernel.probability import expectation, suprema
from symvc.kernel.probability.binding import derive_binder_congruence
from symvc.kernel.terms import (
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    make_between,
    make_term,
    make_variable,
    replace_body,
)
from symvc.kernel.theorem import Theorem, apply_weakening, derive_assumption, derive_conjunction

PLACEHOLDER = make_variable("#sup")


def get_body(binder: Term) -> Term:
    return binder.args[1].args[1] if binder.op == "sup" else binder.args[1]


def get_binder_condition(binder: Term) -> Term:
    """Return the condition that the variable of `binder` satisfies."""
    if binder.op in ("sum", "product"):
        return make_between(binder.args[0], *binder.args[2:])
    return binder.args[1].args[0] if binder.op == "sup" else TRUE


def lift_relation(context: Context, binder: Term, pointwise: Theorem) -> Theorem | None:
    """From `a == b` or `a <= b` under the condition of `binder`, derive that relation between the two binders."""
    relation = pointwise.conclusion
    left, right = (replace_body(binder, side) for side in relation.args)
    if relation.op == "eq":
        theorem = _lift_equation(context, left, right, pointwise)
    else:
        theorem = _INEQUALITY_RULES[binder.op](context, left, right, pointwise)
    return context.restate(theorem, make_term(relation.op, left, right))


def derive_body_congruence(context: Context, binder: Term, equation: Theorem, body: Term) -> Theorem | None:
    """Prove that `binder` equals the same binder over `body`, which equals the right side of `equation` by algebra."""
    inner = context.with_assumptions(get_binder_condition(binder))
    pointwise = inner.restate(equation, eq(get_body(binder), body))
    return pointwise and lift_relation(context, binder, pointwise)


def _lift_equation(context: Context, left: Term, right: Term, pointwise: Theorem) -> Theorem | None:
    is_aggregate = left.op in ("sum", "product")
    rule = sum_rules.derive_congruence(left, right) if is_aggregate else derive_binder_congruence(left, get_body(right))
    theorem = discharge_pointwise(context, rule, left, pointwise)
    if theorem and theorem.conclusion.op == "and" and is_aggregate:  # the equation of two series needs convergence
        return discharge_premises(context, apply_weakening(theorem, theorem.conclusion.args[1]))
    return _get_equation(theorem)


def _lift_to_sum(context: Context, left: Term, right: Term, pointwise: Theorem) -> Theorem | None:
    linearity = discharge_premises(context, sums.derive_sum_linearity([(ONE, right), (MINUS_ONE, left)]))
    if not (equation := _get_equation(linearity)):
        return None
    merged = equation.conclusion.args[1]
    return _prove_difference_sign(context, sum_rules.derive_sum_sign(merged, "le"), merged, linearity, pointwise)


def _lift_to_expectation(context: Context, left: Term, right: Term, pointwise: Theorem) -> Theorem | None:
    terms = [(ONE, get_body(right)), (MINUS_ONE, get_body(left))]
    linearity = discharge_premises(context, expectation.derive_expectation_linearity(left, ZERO, terms))
    if not (equation := _get_equation(linearity)):
        return None
    merged = equation.conclusion.args[0]
    rule = derive_expectation_monotonicity(merged, "le")
    return _prove_difference_sign(context, rule, merged, linearity, pointwise)


def _prove_difference_sign(
    context: Context, rule: Theorem, merged: Term, linearity: Theorem | None, pointwise: Theorem
) -> Theorem | None:
    """Derive the sign of a difference of two binders, which `linearity` equates with the single binder `merged`."""
    equation = _get_equation(linearity)
    inner = context.with_assumptions(get_binder_condition(merged))
    body_sign = inner.restate(pointwise, 0 <= get_body(merged))
    if not (linearity and equation and body_sign):
        return None
    sign = discharge_pointwise(context, rule, merged, body_sign, *split_conjunction(linearity))
    if equation.conclusion.args[0] is not merged:
        equation = reverse_equation(equation)
    return sign and apply_transitivity(sign, equation)


def _lift_to_product(context: Context, left: Term, right: Term, pointwise: Theorem) -> Theorem | None:
    sign = context.enter_binder(left.args[0], get_binder_condition(left)).prove(0 <= get_body(left))
    rule = sum_rules.derive_product_monotonicity(left, get_body(right))
    return sign and discharge_pointwise(context, rule, left, derive_conjunction(sign, pointwise))


def _lift_to_supremum(context: Context, left: Term, right: Term, pointwise: Theorem) -> Theorem | None:
    bounded = context.prove(suprema.make_bounded(right))
    if not bounded:
        return None
    guards = map(derive_assumption, get_conjuncts(get_binder_condition(right)))
    bound = discharge_premises(context, suprema.derive_supremum_upper_bound(right, right.args[0]), bounded, *guards)
    rule = suprema.derive_supremum_limit(left, PLACEHOLDER, PLACEHOLDER <= right)
    return bound and discharge_pointwise(context, rule, left, apply_transitivity(pointwise, bound))


def discharge_pointwise(
    context: Context, rule: Theorem, binder: Term, pointwise: Theorem, *known: Theorem
) -> Theorem | None:
    """Return the consequent of `rule`, one of whose premises is `pointwise` for each value of the bound variable."""
    universal = generalize_under_condition(binder.args[0], get_binder_condition(binder), pointwise)
    return discharge_premises(context, rule, universal, *known)


def _get_equation(theorem: Theorem | None) -> Theorem | None:
    """Return the equation among the conjuncts of `theorem`."""
    if theorem is None:
        return None
    return apply_weakening(theorem, next(part for part in get_conjuncts(theorem.conclusion) if part.op == "eq"))


_INEQUALITY_RULES = frozendict(
    sum=_lift_to_sum, expect=_lift_to_expectation, product=_lift_to_product, sup=_lift_to_supremum
)
