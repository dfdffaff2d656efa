"""Convergence and divergence tests for series."""

from collections.abc import Iterator
from functools import partial

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.logic import PROPOSITIONAL_RLIMIT
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.sums.aggregates import get_term_at, make_body_context, make_fresh_index, replace_limits
from symvc.automation.tactics.sums.closed_forms import iter_known_sums
from symvc.automation.tactics.sums.contiguity import prove_identity
from symvc.automation.tactics.sums.decorators import run_attempt, run_attempts
from symvc.automation.tactics.sums.envelopes import Envelope, iter_envelopes, make_term_magnitude
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField
from symvc.automation.tactics.sums.proof_steps import derive_equation, require_premises, require_theorem
from symvc.automation.tactics.sums.rational_functions import get_coefficient, get_degree
from symvc.automation.tactics.sums.stirling import eliminate_factorial
from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition
from symvc.kernel import sums
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    iter_subterms,
    make_number,
    make_term,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem


def prove_convergence(context: Context, goal: Term) -> Theorem | None:
    series = make_term("sum", *goal.args, INFINITY)
    exact_results = (run_attempt(context, goal, attempt) for attempt in _iter_convergence_tests(context, series))
    if (theorem := next(filter(None, exact_results), None)) or series.args[0] in context.used_variables | series.free:
        return theorem
    envelopes = (e for e in iter_envelopes(context, series) if e.is_plausible(context, is_upper=True))
    attempts = (partial(_prove_by_envelope, context, series, envelope) for envelope in envelopes)
    return run_attempts(context, goal, attempts)


def _iter_convergence_tests(context: Context, series: Term) -> Iterator[Attempt]:
    if series.args[0] in context.used_variables | series.free:
        renaming = sum_rules.derive_reindexing(series, make_fresh_index(context, series.args[0], series))
        yield partial(_transfer_convergence, context, series, renaming)
        return
    yield partial(_prove_by_ratio_test, context, series)
    yield partial(_prove_by_linearity, context, series)
    yield partial(_prove_by_closed_form, context, series)
    yield partial(_prove_by_bounded_entries, context, series)
    if (majorant := eliminate_factorial(context, series)) is not None:
        magnitude = make_term_magnitude(context, replace_body(series, majorant))
        yield partial(_prove_by_comparison_test, context, series, magnitude)


def _transfer_convergence(context: Context, series: Term, rule: Theorem) -> Theorem:
    """Prove that `series` converges from `rule`, which makes its convergence equivalent to that of another series."""
    derive_equation(context, rule)
    return context.proved[sums.make_convergence_condition(series)]


def _prove_by_ratio_test(context: Context, series: Term) -> Theorem | None:
    field = HypergeometricField(series.args[0], make_body_context(context, series).simplifier)
    ratio = field.get_term_ratio(field.to_hypergeometric(series.args[1]))
    if get_degree(ratio.numerator) > get_degree(ratio.denominator):
        return None
    powers = range(get_degree(ratio.denominator) + 1)
    numerator = [field.polynomial_to_term(get_coefficient(ratio.numerator, n)) for n in powers]
    denominator = [field.polynomial_to_term(get_coefficient(ratio.denominator, n)) for n in powers]
    theorem = require_premises(context, sums.derive_ratio_test(series, numerator, denominator), prove_identity)
    return context.annotate(context.mark_side_condition(theorem), t"By the ratio test, {series} converges.")


def _prove_by_linearity(context: Context, series: Term) -> Theorem | None:
    body = series.args[1]
    if body.op != "add":
        body = make_body_context(context, series).normalize(body)
    if body.op != "add":
        return None
    linearity = sums.derive_sum_linearity([(ONE, replace_body(series, part)) for part in body.args])
    merged = derive_equation(context, linearity).conclusion.args[1]
    return _transfer_convergence(context, series, sum_rules.derive_congruence(merged, series))


def _prove_by_closed_form(context: Context, series: Term) -> Theorem | None:
    parts = find_decomposition(context, series, iter_known_sums)
    if parts and parts.potential is ZERO:  # otherwise the same goal recurs for the potential
        derive_closed_form(context, series, parts)
    return context.proved.get(sums.make_convergence_condition(series))


def _prove_by_bounded_entries(context: Context, series: Term) -> Theorem | None:
    body_context, body, magnitudes = make_body_context(context, series), series.args[1], {}
    for entry in (part for part in iter_subterms(body, under_binders=False) if part.op == "apply"):
        lo, hi, _, _ = body_context.ranges.get_range(entry)
        if lo is None or hi is None:
            return None
        magnitudes[entry] = make_number(max(abs(lo), abs(hi)))
    if not magnitudes:
        return None
    return _prove_by_comparison_test(context, series, substitute(body, magnitudes))


def _prove_by_comparison_test(context: Context, series: Term, majorant: Term) -> Theorem:
    rule = sum_rules.derive_comparison_test(series, majorant)
    theorem = context.mark_side_condition(require_premises(context, rule))
    explanation = t"{series} converges, as its terms are at most {majorant} in size."
    return require_theorem(context.annotate(theorem, explanation))


def _prove_by_envelope(context: Context, series: Term, envelope: Envelope) -> Theorem:
    index, _, lo, _ = envelope.tail.args
    derive_equation(context, sum_rules.derive_monotone_telescoping(index, envelope.potential, lo))
    theorem = _prove_by_comparison_test(context, envelope.tail, envelope.differences.args[1])
    context.proved[theorem.conclusion] = theorem
    if envelope.tail is series:
        return theorem
    return _transfer_convergence(context, series, sum_rules.derive_split(series, lo - 1))


def prove_divergence(context: Context, goal: Term) -> Theorem | None:
    """Prove divergence: from some index on, the terms are at least a multiple of 1/k, or are bounded away from 0."""
    series = make_term("sum", *goal.args[0].args, INFINITY)
    index, _, lo, _ = series.args
    appears_convergent = any(value.is_finite() for value in context.evaluator.evaluate(series))
    if index in context.used_variables or lo.op != "num" or appears_convergent or context.prove(goal.args[0]):
        return None
    for start in (max(lo.data, 1) + steps for steps in (0, 2, 100)):
        tail = replace_limits(series, make_number(start), INFINITY)
        first_term = get_term_at(series, make_number(start))
        for scale in (4 / first_term / start, 4 / make_term("abs", first_term)):
            if theorem := context.discharge_condition(sum_rules.derive_divergence(tail, scale)):
                split = context.discharge_condition(sum_rules.derive_split(series, make_number(start - 1)))
                divergence = derive_by_arithmetic([theorem, require_theorem(split)], goal, PROPOSITIONAL_RLIMIT)
                return context.annotate(divergence, t"{series} diverges.")
    return None
