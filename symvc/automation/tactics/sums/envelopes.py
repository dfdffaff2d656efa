"""Bound the terms of a sum by differences F(k) - F(k + 1), where F comes from an integral or a geometric series."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.sums.aggregates import get_term_at, make_body_context, replace_limits
from symvc.automation.tactics.sums.estimates import Estimate
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField
from symvc.automation.tactics.sums.integrals import guess_antiderivative
from symvc.automation.tactics.sums.proof_steps import derive_equation, prove_by_adding, to_difference_form
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.automation.tactics.sums.reindexing import normalize_limit, split_range
from symvc.automation.tactics.sums.termwise import prove_sum_inequality
from symvc.kernel.calculus import derive_mean_value
from symvc.kernel.terms import (
    HALF,
    INFINITY,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Term,
    add,
    iter_subterms,
    make_number,
    make_term,
    make_variable,
    mul,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, is_integer_valued

PREFIX_LENGTHS = (0, 1, 2, 3, 5, 8, 13, 24)  # candidate numbers of leading terms to evaluate exactly


@dataclass(frozen=True)
class Envelope:
    """A potential F whose differences F(k) - F(k + 1) bound the terms of `tail`."""

    tail: Term
    prefix_length: int  # the number of terms before `tail`
    potential: Term
    name: str
    integral_correction: Term | None = None  # if set, F = -(antiderivative + integral_correction)
    condition: Term = TRUE  # on the ratio, for a geometric series

    def get_potential_at(self, position: Term) -> Term:
        return substitute(self.potential, {self.tail.args[0]: position})

    @property
    def differences(self) -> Term:
        return replace_body(self.tail, self.potential - self.get_potential_at(self.tail.args[0] + 1))

    def is_plausible(self, context: Context, is_upper: bool) -> bool:
        if context.evaluator.is_refuted(self.condition):
            return False
        evaluator = make_body_context(context, self.tail).evaluator
        sides = self.tail.args[1], self.differences.args[1]
        claim = make_term("le", *sides[:: 1 if is_upper else -1])
        if self.tail.args[3] is INFINITY:
            claim = make_term("and", claim, 0 <= self.potential)
        is_defined = all(value.is_finite() for value in evaluator.evaluate(sides[1])[:8])
        return not len(evaluator) or (is_defined and evaluator.is_plausible(claim))

    def prove_term_bound(self, context: Context, goal: Term) -> Theorem | None:
        """Prove the bound on one term. For an integral and monotone terms, it follows from the mean value theorem."""
        if self.integral_correction is not None and not context.prove_quickly(goal):
            index, body = self.tail.args[:2]
            x = context.make_fresh_variable(make_variable("x", REAL), goal)
            height = body if self.integral_correction is ZERO else self.integral_correction
            excess = height * x + self.get_potential_at(x) + substitute(self.integral_correction, {index: x})
            rule = derive_mean_value(excess if goal.args[1] is body else -excess, x, index, index + 1, "le")
            if theorem := context.restate(context.discharge_condition(rule), goal):
                return context.mark_side_condition(theorem)
        return context.prove(goal)


def iter_envelopes(context: Context, aggregate: Term) -> Iterator[Envelope]:
    """Yield envelopes for `aggregate`, in order of increasing proof difficulty."""
    for prefix_lengths, is_sharp in (
        (PREFIX_LENGTHS[:4], False),
        (PREFIX_LENGTHS[:2], True),
        (PREFIX_LENGTHS[4:], False),
        (PREFIX_LENGTHS[2:], True),
    ):
        for prefix_length in prefix_lengths:
            make = partial(_make_tail_envelopes, context, aggregate, prefix_length, is_sharp)
            yield from context.get_or_compute(("envelopes", aggregate, prefix_length, is_sharp), make)


def _make_tail_envelopes(context: Context, aggregate: Term, prefix_length: int, is_sharp: bool) -> list[Envelope]:
    """Return envelopes for the terms after the first `prefix_length`."""
    envelopes: list[Envelope] = []
    index, body, lo, hi = aggregate.args
    tail = replace_limits(aggregate, normalize_limit(context, lo + prefix_length), hi)
    integral = context.get_or_compute(("integral", index, body), lambda: guess_antiderivative(context, body, index))
    powers = (part.args[-1] for part in iter_subterms(body) if part.op in ("pow", "exp", "factorial", "binomial"))
    is_exponential = any(index in power.free for power in powers)
    if is_sharp and integral is not None:
        envelopes.append(Envelope(tail, prefix_length, body / 2 - integral, "an integral, by the trapezoid rule"))
        potential = -substitute(integral, {index: index - HALF})
        envelopes.append(Envelope(tail, prefix_length, potential, "an integral, by the midpoint rule"))
    if not is_sharp and is_exponential:
        magnitude = make_term_magnitude(context, tail)
        for end in (tail.args[2],) if hi is INFINITY or prefix_length else (lo, hi):
            ratio = _get_term_ratio(context, replace_body(tail, magnitude), end)
            condition = ratio < 1 if hi is INFINITY or context.evaluator.estimate_sign(ratio - 1) <= 0 else 1 < ratio
            potential = magnitude / (1 - ratio)
            envelopes.append(Envelope(tail, prefix_length, potential, "a geometric series", condition=condition))
    if not is_sharp and integral is not None:
        for shift in (-ONE, ZERO):
            potential = -substitute(integral, {index: index + shift})
            envelopes.append(Envelope(tail, prefix_length, potential, "an integral", ZERO))
        if prefix_length and hi is not INFINITY:  # the last term is evaluated exactly
            previous_term = substitute(body, {index: index - 1})
            potential = -substitute(integral, {index: index - 1}) - previous_term
            envelopes.append(Envelope(tail, prefix_length, potential, "an integral", previous_term))
    return envelopes


def make_term_magnitude(context: Context, aggregate: Term) -> Term:
    """Return the absolute value of the summand, distributed over its products and powers."""
    body_context = make_body_context(context, aggregate)

    def make_magnitude(term: Term) -> Term:
        if term.op == "mul":
            return mul(*map(make_magnitude, term.args))
        if term.op == "pow" and is_integer_valued(term.args[1]):
            return ONE if make_magnitude(term.args[0]) is ONE else make_magnitude(term.args[0]) ** term.args[1]
        if term.op == "num":
            return make_number(abs(term.data))
        return term if body_context.prove_quickly(0 <= term) else make_term("abs", term)

    return make_magnitude(aggregate.args[1])


def _get_term_ratio(context: Context, aggregate: Term, position: Term) -> Term:
    index, body = aggregate.args[:2]
    field = HypergeometricField(index, make_body_context(context, aggregate).simplifier)
    try:
        ratio = field.to_term(field.get_term_ratio(field.to_hypergeometric(body)))
        return context.normalize(substitute(ratio, {index: position}))
    except NotApplicableError:
        return context.normalize(get_term_at(aggregate, position + 1) / get_term_at(aggregate, position))


def iter_envelope_estimates(context: Context, goal: Term, aggregate: Term, is_upper: bool) -> Iterator[Estimate]:
    if aggregate.op != "sum" or not aggregate.args[1].ops.isdisjoint({"apply", "sum", "product"}):
        return
    _, _, lo, hi = aggregate.args
    for envelope in iter_envelopes(context, aggregate):
        prefix_length, start = envelope.prefix_length, envelope.tail.args[2]
        prefix_sum = add(*(get_term_at(aggregate, lo + step) for step in range(prefix_length)))
        if hi is INFINITY and not is_upper and envelope.condition is not TRUE:
            yield Estimate(aggregate, prefix_sum, is_upper, ("The later terms are not negative, so ",))
        bound = prefix_sum + envelope.get_potential_at(start)
        bound -= ZERO if hi is INFINITY else envelope.get_potential_at(hi + 1)
        qualifier = {0: "", 1: " after the first"}.get(prefix_length, f" after the first {prefix_length}")
        yield Estimate(
            aggregate,
            bound,
            is_upper,
            (f"Compare the terms{qualifier} with {envelope.name}: ",),
            partial(_prove_envelope_bound, context, aggregate, envelope, bound, is_upper),
            is_plausible=partial(envelope.is_plausible, context, is_upper),
            conditions=() if hi is INFINITY else (start - 1 <= hi,),
        )


def _prove_envelope_bound(
    context: Context, aggregate: Term, envelope: Envelope, bound: Term, is_upper: bool
) -> Theorem:
    index, _, lo, hi = envelope.tail.args
    if hi is not INFINITY:
        value = derive_equation(context, sum_rules.derive_telescoping_sum(index, envelope.potential, lo, hi))
    elif is_upper:
        value = derive_equation(context, sum_rules.derive_monotone_telescoping(index, envelope.potential, lo))
    else:
        value = derive_equation(context, sum_rules.derive_telescoping_series(index, envelope.potential, lo, 2))
    splits, _ = split_range(context, aggregate, lo, hi)
    small, large = (envelope.tail, envelope.differences)[:: 1 if is_upper else -1]
    steps = [prove_sum_inequality(context, small, large, envelope.prove_term_bound)]
    steps += [step if is_upper else reverse_equation(step) for step in (value, *splits)]
    claim = aggregate <= bound if is_upper else bound <= aggregate
    return context.mark_side_condition(prove_by_adding(context, claim, *map(to_difference_form, steps)))
