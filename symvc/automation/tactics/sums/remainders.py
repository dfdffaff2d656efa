"""Tactics for absolute values of sums, and for comparing partial sums with their series."""

from collections.abc import Iterator

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.order_rules import A, B, C, apply_schema
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.sums.aggregates import (
    find_aggregates,
    find_unexpanded_aggregates,
    make_body_context,
    replace_limits,
    simplify_in_context,
    to_atom_combination,
)
from symvc.automation.tactics.sums.closed_forms import iter_known_sums
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.envelopes import make_term_magnitude
from symvc.automation.tactics.sums.estimates import Estimate, iter_estimates, prove_by_estimates
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    prove_by_adding,
    prove_by_rewriting,
    require_theorem,
    to_difference_form,
)
from symvc.automation.tactics.sums.reindexing import split_range
from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition
from symvc.automation.tactics.sums.termwise import prove_termwise
from symvc.kernel.terms import INFINITY, ZERO, Term, eq, iter_subterms, make_term, replace_body, substitute
from symvc.kernel.theorem import Theorem, apply_case_split, derive_assumption


@tactic
def prove_by_absolute_value(context: Context, goal: Term) -> Theorem | None:
    """Bound the absolute value of a sum by the triangle inequality, or else by cases on its sign."""
    atoms = [part for part in iter_subterms(goal, under_binders=False) if part.op == "abs" and find_aggregates(part)]
    if theorem := prove_by_estimates(context, goal, iter_estimates(context, goal, atoms, _iter_triangle_estimates)):
        return theorem
    for atom in atoms[:1]:
        u = atom.args[0]
        if all(not context.evaluator.is_refuted(substitute(goal, {atom: value})) for value in (u, -u)):
            return context.annotate(_prove_by_sign_cases(context, goal, atom), t"Take {u} with each sign in turn.")
    return None


def _prove_by_sign_cases(context: Context, goal: Term, atom: Term) -> Theorem:
    u, branches = atom.args[0], []
    for case, value in ((0 <= A, A), (A < 0, -A)):
        premise = case, derive_assumption(substitute(case, {A: u}))
        equality = apply_schema(eq(make_term("abs", A), value), {A: u}, premise)
        branches.append(require_theorem(prove_by_rewriting(context, goal, [equality])))
    return apply_case_split(0 <= u, *branches)


def _iter_triangle_estimates(context: Context, goal: Term, atom: Term, is_upper: bool) -> Iterator[Estimate]:
    form = to_atom_combination(atom.args[0], lambda part: part.op == "sum")
    if is_upper and len(form.weights) == 1 and context.normalize(form.remainder) is ZERO:
        ((aggregate, weight),) = form.weights.items()
        magnitude_sum = replace_body(aggregate, make_term_magnitude(context, aggregate))
        bound = simplify_in_context(context, make_term("abs", weight) * magnitude_sum)

        def prove() -> Theorem:
            upper = require_theorem(context.prove(aggregate <= magnitude_sum))
            lower = require_theorem(context.prove(-magnitude_sum <= aggregate))
            schema = make_term("abs", A * B) <= make_term("abs", A) * C
            values = {A: weight, B: aggregate, C: magnitude_sum}
            theorem = apply_schema(schema, values, (B <= C, upper), (-C <= B, lower))
            return context.mark_side_condition(require_theorem(context.restate(theorem, atom <= bound)))

        yield Estimate(atom, bound, is_upper, ("By the triangle inequality, ",), prove)


@tactic
def prove_by_series_remainder(context: Context, goal: Term) -> Theorem | None:
    """Rewrite a partial sum as the value of its series minus the tail, if that value occurs in `goal`."""
    for aggregate in find_unexpanded_aggregates(context, goal):
        series = _extend_to_series(aggregate)
        parts = None if series is None else find_decomposition(context, series, iter_known_sums)
        if series is None or not parts or not parts.known_sums:
            continue
        value = derive_closed_form(context, series, parts)
        tail = replace_limits(aggregate, context.normalize(aggregate.args[3] + 1), INFINITY)
        subterms = iter_subterms(context.normalize(value.conclusion.args[1]))
        transcendentals = {part for part in subterms if part.op in ("exp", "log") and part.free}
        if transcendentals.isdisjoint(iter_subterms(context.to_sign_form(goal))):
            continue
        (split,), _ = split_range(context, series, *tail.args[2:])
        claim = eq(aggregate, value.conclusion.args[1] - tail)
        differences = to_difference_form(value), to_difference_form(reverse_equation(split))
        equality = prove_by_adding(context, claim, *differences)
        theorem = prove_by_rewriting(context, goal, [context.mark_side_condition(equality)])
        return context.annotate(theorem, t"By the series, {equality.conclusion}.")
    return None


@tactic
def prove_by_series_expansion(context: Context, goal: Term) -> Theorem | None:
    """Expand an exponential as a power series, to compare it termwise with a series that has factorials."""
    series = [part for part in find_aggregates(goal) if part.args[3] is INFINITY and "factorial" in part.ops]
    subterms = iter_subterms(goal, under_binders=False)
    powers = [part for part in subterms if part.op == "exp" and not find_aggregates(part)]
    if len(series) != 1 or len(powers) != 1:
        return None
    rule = sum_rules.derive_power_series("exp", series[0].args[0], powers[0].args[0])
    value = reverse_equation(derive_equation(context, rule))
    return context.annotate(prove_by_rewriting(context, goal, [value], prove_termwise), t"Expand {value.conclusion}.")


def iter_full_series_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    if is_upper and (series := _extend_to_series(aggregate)) is not None:
        body = aggregate.args[1]
        parts = find_decomposition(context, series, iter_known_sums)
        if parts and parts.known_sums and not make_body_context(context, series).evaluator.is_refuted(0 <= body):
            is_strict = goal.op == "lt" and not make_body_context(context, series).evaluator.is_refuted(0 < body)
            explanation = ("Adding the rest of the series, ",)
            yield Estimate(aggregate, series, is_upper, explanation, is_strict=is_strict, is_plausible=lambda: True)


def _extend_to_series(aggregate: Term) -> Term | None:
    _, body, lo, hi = aggregate.args
    is_partial = aggregate.op == "sum" and hi is not INFINITY and hi.free.isdisjoint(body.free | lo.free)
    return replace_limits(aggregate, lo, INFINITY) if is_partial else None
