"""Split an inequality into a sum or a product of inequalities that share no variable, not even through a fact."""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import exp, log, prod

from flint import fmpq

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context, ProofMethod
from symvc.automation.order_rules import A, B, C, apply_schema, derive_sum_sign
from symvc.automation.rationals import find_simplest_between
from symvc.kernel.ranges import decompose_linear
from symvc.kernel.terms import Term, add, get_relation_difference, make_number, make_term, make_variable, mul
from symvc.kernel.theorem import Theorem
lazy from symvc.automation.tactics.inequalities.minimization import estimate_infimum

D = make_variable("#d")
TOLERANCE = 1e-7  # of a numerical infimum, relative to its size
MAX_MAGNITUDE = 1e12

type Component = frozenset[Term]  # variables


def prove_by_independence(context: Context, goal: Term, method: ProofMethod, is_numerical: bool) -> Theorem | None:
    """Prove each part of `goal` with `method`.

    The constant is divided by the infima of the parts if `is_numerical`, and evenly otherwise.
    """
    return _prove_sum(context, goal, method, is_numerical) or _prove_product(context, goal, method, is_numerical)


def _prove_sum(context: Context, goal: Term, method: ProofMethod, is_numerical: bool) -> Theorem | None:
    weights, rational = decompose_linear(get_relation_difference(goal))
    summands = [make_number(weight) * part for part, weight in weights.items()]
    components = _find_components(context, summands)
    if len(components) < 2:
        return None
    total = -add(make_number(rational), *(term for term in summands if not term.free))
    parts = [add(*_select_terms(summands, component)) for component in components]
    contexts = [_restrict_context(context, component) for component in components]
    bounds = (
        _divide_constant(contexts, parts, total, is_product=False)
        if is_numerical
        else [total / len(parts)] * len(parts)
    )
    subgoals = [make_term(goal.op, bound, part) for bound, part in zip(bounds, parts, strict=False)]
    if not (theorems := _prove_subgoals(contexts, subgoals, method)):
        return None
    signs = [context.restate(theorem, context.to_sign_form(theorem.conclusion)) or theorem for theorem in theorems]
    return context.annotate(
        context.restate(reduce(derive_sum_sign, signs), goal), "It is the sum of ", *_join(subgoals)
    )


def _prove_product(context: Context, goal: Term, method: ProofMethod, is_numerical: bool) -> Theorem | None:
    lesser, greater = (side.args if side.op == "mul" else (side,) for side in goal.args)
    components = _find_components(context, [*lesser, *greater])
    lesser_constant, greater_constant = (mul(*(term for term in side if not term.free)) for side in (lesser, greater))
    if len(components) < 2 or not all(context.prove_quickly(0 < c) for c in (lesser_constant, greater_constant)):
        return None
    total = context.normalize(lesser_constant / greater_constant)
    pairs = [[mul(*_select_terms(side, component)) for side in (lesser, greater)] for component in components]
    contexts = [_restrict_context(context, component) for component in components]
    if is_numerical:
        bounds = _divide_constant(contexts, [right / left for left, right in pairs], total, is_product=True)
    else:
        bounds = [context.normalize(total ** fmpq(1, len(pairs)))] * len(pairs)
    subgoals = [make_term(goal.op, bound * left, right) for bound, (left, right) in zip(bounds, pairs, strict=False)]
    sign_goals = [0 <= subgoal.args[0] for subgoal in subgoals]
    theorems = _prove_subgoals([*contexts, *contexts], [*subgoals, *sign_goals], method)
    if not theorems or not (scale := context.prove_quickly(0 < greater_constant)):
        return None
    signs = map(context.mark_side_condition, theorems[len(subgoals) :])
    product, _ = reduce(_multiply_inequalities, zip(theorems, signs, strict=False))
    relation, values = (
        product.conclusion.op,
        dict(zip((A, B, C), (*product.conclusion.args, greater_constant), strict=True)),
    )
    premises = (make_term(relation, A, B), product), (0 < C, context.mark_side_condition(scale))
    theorem = context.restate(apply_schema(make_term(relation, C * A, C * B), values, *premises), goal)
    return context.annotate(theorem, "It is the product of ", *_join(subgoals))


def _multiply_inequalities(first: tuple[Theorem, Theorem], second: tuple[Theorem, Theorem]) -> tuple[Theorem, Theorem]:
    """Multiply two pairs of theorems `a R b` and `0 <= a`."""
    relation = first[0].conclusion.op
    values = dict(zip((A, B, C, D), (*first[0].conclusion.args, *second[0].conclusion.args), strict=True))
    signs = (0 <= A, first[1]), (0 <= C, second[1])
    premises = (make_term(relation, A, B), first[0]), (make_term(relation, C, D), second[0]), *signs
    return apply_schema(make_term(relation, A * C, B * D), values, *premises), apply_schema(0 <= A * C, values, *signs)


def _find_components(context: Context, terms: Iterable[Term]) -> list[Component]:
    """Partition the variables so that each of `terms` and each fact has its variables in one part."""
    terms = [term for term in terms if term.free]
    components: list[Component] = []
    for term in (*terms, *context.facts):
        linked = [component for component in components if component & term.free]
        components = [component for component in components if component not in linked] + [term.free.union(*linked)]
    return list(dict.fromkeys(next(c for c in components if term.free <= c) for term in terms))


def _select_terms(terms: Iterable[Term], component: Component) -> list[Term]:
    return [term for term in terms if term.free & component]


def _restrict_context(context: Context, component: Component) -> Context:
    facts = [fact for formula, fact in context.facts.items() if formula.free <= component]
    return context.get_or_compute(("component", component), lambda: context.make_root(facts))


def _prove_subgoals(contexts: Sequence[Context], subgoals: Sequence[Term], method: ProofMethod) -> list[Theorem]:
    """Return a theorem for every subgoal, or none."""
    pairs = list(zip(contexts, subgoals, strict=False))
    if any(context.evaluator.is_refuted(subgoal) for context, subgoal in pairs):
        return []
    theorems = []
    for context, subgoal in pairs:
        if not (theorem := method(context, subgoal)):
            return []
        theorems.append(theorem)
    return theorems


def _join(subgoals: Sequence[Term]) -> list[Term | str]:
    return [*[part for subgoal in subgoals for part in (" and ", subgoal)][1:], "."]


def _divide_constant(contexts: Sequence[Context], parts: Sequence[Term], total: Term, is_product: bool) -> list[Term]:
    """Return a likely lower bound for each of `parts`, with `total` as their sum or product, or an empty list."""
    infima = [estimate_infimum(context, part) for context, part in zip(contexts, parts, strict=True)]
    required = float(BatchEvaluator([0], {}).evaluate(total)[0])
    if not all(abs(value) < MAX_MAGNITUDE for value in (*infima, required)) or (
        is_product and min(*infima, required) <= 0
    ):
        return []
    slack = log(prod(infima) / required) if is_product else sum(infima) - required
    if slack < -len(parts) * TOLERANCE * (1 + abs(required)):
        return []
    share = max(slack, 0) / len(parts)
    bounds = [recognize_number(value * exp(-share) if is_product else value - share, value) for value in infima]
    index = bounds.index(None) if None in bounds else len(bounds) - 1  # this part takes the remainder
    others = [bound for position, bound in enumerate(bounds) if position != index and bound is not None]
    if len(others) < len(parts) - 1:
        return []
    others.insert(index, contexts[index].normalize(total / mul(*others) if is_product else total - add(*others)))
    return others


def recognize_number(lo: float, hi: float, tolerance: float = TOLERANCE) -> Term | None:
    """Return a simple rational, square root or cube root between `lo` and `hi`, up to the relative `tolerance`."""
    if not abs(lo) + abs(hi) < MAX_MAGNITUDE:
        return None
    error = tolerance * (1 + abs(hi))
    for degree in (1, 2, 3):
        endpoints = sorted(fmpq(*(value**degree).as_integer_ratio()) for value in (lo - error, hi + error))
        power = find_simplest_between(*endpoints)
        if int(power.q) ** 2 * tolerance < 0.05 or hi - lo > 100 * error:
            return (
                make_number(power)
                if degree == 1
                else (1 if hi > 0 else -1) * make_number(abs(power)) ** fmpq(1, degree)
            )
    return None
