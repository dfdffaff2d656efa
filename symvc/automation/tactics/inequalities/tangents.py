"""The tangent line method: subtract a multiple of the one fact that links the variables, and treat each separately."""

from symvc.automation.context import Context, ProofMethod
from symvc.automation.order_rules import derive_product_sign, derive_sum_sign, derive_zero_product, make_sign_relation
from symvc.automation.proof_steps import restate_in_sign_form
from symvc.automation.tactics.arithmetic.abstraction import iter_range_facts
from symvc.automation.tactics.arithmetic.powers import take_logarithms
from symvc.automation.tactics.inequalities.independence import recognize_number
from symvc.kernel.ranges import decompose_linear
from symvc.kernel.terms import Term, get_free_variables, get_relation_difference
from symvc.kernel.theorem import Theorem
lazy from symvc.automation.tactics.inequalities.minimization import estimate_multiplier

MULTIPLIER_TOLERANCE = 1e-5


def prove_by_lagrange_multiplier(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Prove `goal`, a sum of functions of one variable each, under a fact of the same form."""
    difference = get_relation_difference(goal)
    links = [fact for formula, fact in context.facts.items() if len(formula.free) > 1 and formula.free & goal.free]
    if len(links) != 1 or links[0].conclusion.op not in ("lt", "le", "eq") or not _is_separable(difference):
        return None
    fact = restate_in_sign_form(context, links[0])
    if fact and not _is_separable(fact.conclusion.args[1]):
        fact = take_logarithms(context, fact)
    if not fact or not _is_separable(constraint := fact.conclusion.args[1]):
        return None
    estimate = estimate_multiplier(context, difference, constraint)
    if (multiplier := recognize_number(estimate, estimate, MULTIPLIER_TOLERANCE)) is None:
        return None
    if fact.conclusion.op == "eq":
        multiple = derive_zero_product(fact, multiplier)
    elif sign := context.prove_quickly(0 < multiplier):
        multiple = derive_product_sign(fact, sign)
    else:
        return None
    bounds = [bound for x in get_free_variables(difference, constraint) for bound in iter_range_facts(context, x)]
    separated = context.make_root([*(other for other in context.facts.values() if other not in links), *bounds])
    subgoal = make_sign_relation(goal.op, separated.normalize(difference - multiplier * constraint))
    theorem = method(separated, subgoal)
    theorem = context.restate(theorem and derive_sum_sign(context.mark_side_condition(multiple), theorem), goal)
    return context.annotate(theorem, t"Since {fact.conclusion}, it suffices that {subgoal}.")


def _is_separable(term: Term) -> bool:
    return len(term.free) > 1 and all(len(part.free) <= 1 for part in decompose_linear(term)[0])
