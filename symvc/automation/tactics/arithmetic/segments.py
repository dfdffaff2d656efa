"""Apply the kernel's mean value and interior minimum theorems on a segment bounded by a variable's value."""

from collections.abc import Callable

from symvc.automation.context import Context
from symvc.automation.order_rules import (
    A,
    B,
    C,
    apply_antisymmetry,
    apply_schema,
    apply_transitivity,
    make_sign_relation,
)
from symvc.automation.refutation.point_sampler import is_constant_bound
from symvc.automation.tactics.arithmetic.abstraction import iter_range_facts
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.calculus import derive_interior_minimum, derive_mean_value, differentiate_term
from symvc.kernel.terms import (
    MINUS_ONE,
    REAL,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    make_and,
    make_term,
    ne,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_case_split,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_rewrite,
    apply_weakening,
    derive_conjunction,
)

MAX_PRINTED_SIZE = 40  # a longer derivative is not printed


def prove_from_anchor(context: Context, goal: Term, x: Term, anchor: Term) -> Theorem | None:
    value = substitute(goal.args[1], {x: anchor})
    is_strict = goal.op == "lt" and context.evaluator.is_plausible(0 < value)
    base_case = context.prove(0 < value if is_strict else 0 <= value)
    if base_case is None:
        return None
    relation = "lt" if goal.op == "lt" and not is_strict else "le"

    def prove_off_anchor(inner: Context, direction: int) -> Theorem | None:
        step = _prove_monotone(inner, goal.args[1], x, anchor, direction, relation)
        return step and apply_transitivity(context.mark_side_condition(base_case), step)

    def prove_at_anchor(inner: Context) -> Theorem | None:
        below, above = inner.prove_quickly(x <= anchor), inner.prove_quickly(anchor <= x)
        if not (below and above):
            return None
        equality = apply_antisymmetry(below, above)
        if relation == "le":
            return context.mark_side_condition(apply_rewrite(base_case, equality, goal))
        disequality = context.prove(ne(x, anchor))
        if disequality is None:
            return None
        premises = (eq(A, C), equality), (ne(A, C), disequality)
        return context.mark_side_condition(apply_schema(0 < B, {A: x, B: goal.args[1], C: anchor}, *premises))

    theorem = _split_by_trichotomy(context, x, anchor, prove_off_anchor, prove_at_anchor)
    if theorem is None:
        return None
    normalized = context.normalize(value)
    if normalized is ZERO:
        return context.annotate(theorem, t"At {eq(x, anchor)} the two sides are equal.")
    instance = make_sign_relation(base_case.conclusion.op, normalized)
    annotated_base_case = context.annotate(apply_cut(base_case), t"At {eq(x, anchor)} it says {instance}:")
    return annotated_base_case and apply_cut(theorem, annotated_base_case)


def _split_by_trichotomy(
    context: Context,
    x: Term,
    anchor: Term,
    prove_off_anchor: Callable[[Context, int], Theorem | None],
    prove_at_anchor: Callable[[Context], Theorem | None],
) -> Theorem | None:
    def split(inner: Context, sides: list[tuple[Term, int]]) -> Theorem | None:
        if not sides:
            return prove_at_anchor(inner)
        (condition, direction), *remaining = sides
        if inner.prove_quickly(condition):
            return prove_off_anchor(inner, direction)
        excluded = inner.prove_quickly(negate_formula(condition))
        if not excluded and True not in inner.evaluator.evaluate_formula(condition):
            excluded = inner.prove(negate_formula(condition))
        if excluded:
            return split(inner.with_theorems(inner.mark_side_condition(excluded)), remaining)
        if_true = prove_off_anchor(inner.with_assumptions(condition), direction)
        if_false = if_true and split(inner.with_assumptions(negate_formula(condition)), remaining)
        return if_true and if_false and apply_case_split(condition, if_true, if_false)

    sides = [(anchor < x, 1), (x < anchor, -1)]
    return split(context, sides if context.evaluator.estimate_sign(x - anchor) >= 0 else sides[::-1])


def _prove_monotone(
    context: Context, function: Term, x: Term, anchor: Term, direction: int, relation: str
) -> Theorem | None:
    """Prove `f(anchor) R f(x)`, where `x` is above `anchor` if `direction` is 1 and below it if -1."""
    y = context.make_fresh_variable(x, function, anchor, sort=REAL)
    lo, hi = (anchor, x)[::direction]
    function_at_y = substitute(function, {x: y})
    increasing = function_at_y if direction > 0 else make_term("mul", MINUS_ONE, function_at_y)
    rule = derive_mean_value(increasing, y, lo, hi, relation)
    theorem = _apply_segment_rule(context, rule, x, y)
    if theorem is None:
        return None
    anchor_value = substitute(function, {x: anchor})
    if direction < 0:
        flipped = make_term(relation, make_term("mul", MINUS_ONE, B), make_term("mul", MINUS_ONE, A))
        theorem = apply_schema(make_term(relation, A, B), {A: anchor_value, B: function}, (flipped, theorem))
    side, sign, opposite = ("above", "positive", "negative") if direction > 0 else ("below", "negative", "positive")
    slope = context.normalize(differentiate_term(function, x))
    slope = min(slope, context.simplifier.derive_factorization(slope)[0].conclusion.args[1], key=lambda term: term.size)
    slope_parts: tuple[str | Term, ...] = (", ", slope, ",") if slope.size <= MAX_PRINTED_SIZE else ()
    suffix = f" is {sign}:" if relation == "lt" else f" is not {opposite}:"
    return context.annotate(
        theorem, "For ", x, f" {side} ", anchor, ", the derivative of the difference", *slope_parts, suffix
    )


def _apply_segment_rule(context: Context, rule: Theorem, x: Term, y: Term) -> Theorem | None:
    """Prove the conditions of `rule` and return its conclusion.

    The last condition quantifies over `y` in a segment, of which `x` may be an endpoint.
    """
    *conditions, quantified_condition = get_conjuncts(rule.conclusion.args[0])
    membership, obligation = quantified_condition.args[1].args
    segment = _get_segment_context(context, x, y, membership)
    *regularity_conditions, sign_condition = get_conjuncts(obligation)
    if segment.evaluator.is_refuted(obligation) or not (conditions_theorem := context.prove(make_and(*conditions))):
        return None
    if not (regularity := segment.prove(make_and(*regularity_conditions))):
        return None
    if nontrivial := [part for part in regularity_conditions if not segment.ranges.derive_relation(part)]:
        facts = [segment.mark_side_condition(apply_weakening(regularity, part)) for part in nontrivial]
        segment = segment.with_theorems(*facts)
    if not (sign_theorem := segment.prove(sign_condition)):
        return None
    conjunction = derive_conjunction(context.mark_side_condition(regularity), sign_theorem)
    universal = apply_generalisation(y, apply_discharge(membership, apply_weakening(conjunction, obligation)))
    context.search.display_variables[y] = x
    return apply_modus_ponens(rule, derive_conjunction(context.mark_side_condition(conditions_theorem), universal))


def _get_segment_context(context: Context, x: Term, y: Term, membership: Term) -> Context:
    return context.get_or_compute(("segment", x, membership), lambda: _make_segment_context(context, x, y, membership))


def _make_segment_context(context: Context, x: Term, y: Term, membership: Term) -> Context:
    """Return the context for a point `y` of the segment. Facts about `x` are transferred to `y` or dropped."""
    inner = context.with_assumptions(membership)
    if has_calculus(*context.facts):  # a hypothesis on derivatives may hold only up to `x`
        return inner
    facts = [fact for formula, fact in inner.facts.items() if x not in formula.free]
    facts += iter_range_facts(inner, y)
    for fact in context.iter_relations():
        if x in fact.conclusion.free and fact.conclusion.op in ("lt", "le") and not is_constant_bound(fact.conclusion):
            function_at_y = substitute(fact.conclusion.args[1], {x: y})
            if sign := inner.prove_quickly(0 < function_at_y) or inner.prove_quickly(0 <= function_at_y):
                facts.append(sign)
    return inner.with_facts(facts)


def prove_between_endpoints(
    context: Context, goal: Term, x: Term, lo: Term, hi: Term, is_concave: bool
) -> Theorem | None:
    def prove_interior(inner: Context) -> Theorem | None:
        y = inner.make_fresh_variable(x, goal, lo, hi, sort=REAL)
        rule = derive_interior_minimum(substitute(goal.args[1], {x: y}), y, lo, hi, x, goal.op)
        if is_concave:
            theorem = _exclude_local_minima(inner, rule, x, y)
            return inner.annotate(theorem, t"The difference is concave in {x}, and not negative at {lo} and {hi}.")
        theorem = inner.search.run_with_cost(1, lambda: _apply_segment_rule(inner, rule, x, y))
        return inner.annotate(theorem, t"It holds at {eq(x, lo)} and {eq(x, hi)}, and at each local minimum between:")

    def split_endpoints(inner: Context, conditions: list[Term]) -> Theorem | None:
        if not conditions:
            return prove_interior(inner)
        condition, *remaining = conditions
        if inner.prove_quickly(condition):
            return split_endpoints(inner, remaining)
        endpoint_context = inner.with_assumptions(negate_formula(condition))
        endpoint = lo if condition.args[1] is x else hi
        interior_case = split_endpoints(inner.with_assumptions(condition), remaining)
        endpoint_case = interior_case and inner.prove(substitute(goal, {x: endpoint}))
        below, above = (endpoint_case and endpoint_context.prove(formula) for formula in (x <= endpoint, endpoint <= x))
        if not (interior_case and endpoint_case and below and above):
            return None
        endpoint_case = apply_rewrite(endpoint_case, apply_antisymmetry(below, above), goal)
        return apply_case_split(condition, interior_case, inner.mark_side_condition(endpoint_case))

    return split_endpoints(context, [lo < x, x < hi])


def _exclude_local_minima(context: Context, rule: Theorem, x: Term, y: Term) -> Theorem | None:
    """Apply `rule` by proving that the second derivative is negative, which excludes every local minimum."""
    membership, obligation = get_conjuncts(rule.conclusion.args[0])[-1].args[1].args
    at_minima = get_conjuncts(obligation)[-1]
    convexity = get_conjuncts(at_minima.args[0])[-1]
    segment = _get_segment_context(context, x, y, membership)
    concave = segment.prove(negate_formula(convexity))
    if concave is None:
        return None
    stationary, value = get_conjuncts(at_minima.args[0])[0], at_minima.args[1]
    schema = make_term("implies", make_and(eq(0, C), 0 <= A), make_sign_relation(value.op, B))
    bindings = {A: convexity.args[1], B: value.args[1], C: stationary.args[1]}
    segment.proved[at_minima] = apply_schema(schema, bindings, (A < 0, concave))
    return _apply_segment_rule(context, rule, x, y)
