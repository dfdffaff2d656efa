"""Prove that an integral converges or diverges, and that its integrand is defined almost everywhere or is not."""

from collections.abc import Iterator
from itertools import pairwise

from symvc.automation.context import Context
from symvc.automation.logic import instantiate_sequence_facts, prove_propositionally
from symvc.automation.tactics.analysis.evaluation import evaluate_term, list_weighted_parts, propose_antiderivative
from symvc.automation.tactics.analysis.integration import (
    derive_multiple,
    derive_reversal,
    divide_generically,
    integrate_by_antiderivative,
    is_continuous_at,
)
from symvc.automation.tactics.analysis.limits import get_limit_finder
from symvc.automation.tactics.analysis.ranges import (
    enter_range,
    find_breakpoint,
    is_reversed,
    iter_breakpoints,
    make_part,
)
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    derive_negation,
    discharge,
    expect,
    find_sign,
    get_conjunct,
)
from symvc.kernel.analysis import integrals
from symvc.kernel.analysis.language import is_infinite, make_convergent
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.terms import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Term,
    iter_subterms,
    log,
    make_number,
    make_term,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, derive_assumption

FAST_DECAY_EXPONENT = make_number(4)  # for a density that decays faster than every power


def list_convergent_integrals(context: Context, integral: Term) -> list[Term]:
    """Return the integrals that are known to converge, with the variable of `integral`."""
    x = integral.args[0]
    facts = (fact.args for fact in context.facts if fact.op == "convergent" and x not in fact.free)
    return [make_term("integral", x, substitute(body, {y: x}), lo, hi) for y, body, lo, hi in facts]


def derive_convergence(context: Context, integral: Term) -> Theorem:
    """Derive that `integral`, whose variable is fresh for `context`, converges."""
    for method in (
        _use_closed_form,
        _use_known_integral,
        _use_parts,
        _use_decay,
        _use_linearity,
        _use_product_rule,
        _use_domination,
        _use_substitution,
    ):
        if theorem := attempt(method, context, integral):
            return get_conjunct(theorem, 0)
    raise StepFailed


def _use_closed_form(context: Context, integral: Term) -> Theorem | None:
    return evaluate_term(context, integral)


def _use_known_integral(context: Context, integral: Term) -> Theorem | None:
    x, body, lo, hi = integral.args
    for known in list_convergent_integrals(context, integral):
        if known.args[2:] == (lo, hi):
            weight = divide_generically(enter_range(context, integral), body, known.args[1])
            if x not in weight.free:
                return discharge(context, integrals.derive_integral_linearity(integral, [(weight, known)]))
        elif known.args[2:] == (hi, lo) and known.args[1] is body:
            return derive_reversal(context, integral)
        elif rule := attempt(integrals.derive_subinterval, known, lo, hi):
            part = attempt(discharge, context, rule)
            if part and part.conclusion not in context.facts:
                return part if known.args[1] is body else context.with_theorems(part).prove(make_convergent(integral))
    return None


def _use_parts(context: Context, integral: Term) -> Theorem | None:
    if is_reversed(context, integral):
        return derive_reversal(context, integral)
    point = find_breakpoint(context, integral)
    if point is None:
        known = list_convergent_integrals(context, integral)
        ends = (
            first.args[3] for first in known if first.args[2] is integral.args[2] and not is_infinite(first.args[3])
        )
        point = next((end for end in ends if any(other.args[2:] == (end, integral.args[3]) for other in known)), None)
    return None if point is None else discharge(context, integrals.derive_integral_split(integral, point))


def find_decay_order(context: Context, integral: Term, position: int) -> Term:
    """Return the p for which the density at the limit at `position` is about t**-p. It may be oo or -oo."""
    t = integral.args[0]
    finder = get_limit_finder(context, t)
    leading = finder.find_nonzero_leading_term(integrals.make_end_density(integral, position))
    return finder.find_limit(finder.inner.normalize(-leading.log_scale / log(t))).value


def find_decay_exponent(context: Context, integral: Term, position: int) -> Term:
    """Return an exponent between 1 and `find_decay_order`."""
    order = find_decay_order(context, integral, position)
    if order is MINUS_INFINITY:
        raise StepFailed
    return FAST_DECAY_EXPONENT if order is INFINITY else context.normalize((1 + 3 * order) / 4)


def _use_decay(context: Context, integral: Term) -> Theorem | None:
    x, body, *limits = integral.args
    first, second = (
        None if is_continuous_at(context, body, x, limit) else find_decay_exponent(context, integral, position)
        for position, limit in enumerate(limits)
    )
    theorem = discharge(context, integrals.derive_convergence_test(integral, (first, second)))
    return context.annotate(theorem, t"{integral} converges, by continuity and comparison with a power.")


def _use_linearity(context: Context, integral: Term) -> Theorem | None:
    weighted_parts = list_weighted_parts(context, integral)
    if len(weighted_parts) < 2:
        return None
    return discharge(context, integrals.derive_integral_linearity(integral, weighted_parts))


def _use_product_rule(context: Context, integral: Term) -> Theorem | None:
    """Write the integrand u*v' as (u*v)' - u'*v."""
    x, body = integral.args[:2]
    derivative = next((part for part in iter_subterms(body, under_binders=False) if part.op == "derivative"), None)
    if derivative is None or derivative.args[2] is not x:
        return None
    product = substitute(body, {derivative: substitute(derivative.args[1], {derivative.args[0]: x})})
    whole = differentiate_term(product, x)
    remainder = enter_range(context, integral).normalize(body - whole)
    if "derivative" in remainder.ops and remainder.size >= body.size:
        return None
    parts = [(ONE, replace_body(integral, part)) for part in (whole, remainder)]
    known = integrate_by_antiderivative(context, parts[0][1], product)
    return discharge(context, integrals.derive_integral_linearity(integral, parts), known)


def _use_domination(context: Context, integral: Term) -> Theorem | None:
    for majorant in _iter_majorants(context, integral):
        if theorem := attempt(discharge, context, integrals.derive_domination(integral, majorant)):
            return theorem
    return None


def _use_substitution(context: Context, integral: Term) -> Theorem | None:
    theorems = (
        attempt(derive_multiple, context, integral, known) for known in list_convergent_integrals(context, integral)
    )
    return next(filter(None, theorems), None)


def _iter_majorants(context: Context, integral: Term) -> Iterator[Term]:
    bodies = [
        known.args[1] for known in list_convergent_integrals(context, integral) if known.args[2:] == integral.args[2:]
    ]
    yield from (body for body in bodies if body is not integral.args[1])
    inner = enter_range(context, integral)
    lo, hi, _, _ = inner.with_theorems(*instantiate_sequence_facts(inner, integral.args[1])).ranges.get_range(
        integral.args[1]
    )
    if lo is not None and hi is not None and not any(map(is_infinite, integral.args[2:])):
        yield make_number(max(abs(lo), abs(hi)))


def derive_divergence(context: Context, integral: Term) -> Theorem:
    """Derive that `integral`, whose variable is fresh for `context`, diverges."""
    lo, hi = integral.args[2:]
    assumed = derive_assumption(make_convergent(integral))
    if is_reversed(context, integral):
        opposite = make_part(integral, hi, lo)
        divergence = derive_divergence(context, opposite)
        return _derive_by_conflict(integral, get_conjunct(derive_reversal(context, opposite, assumed), 0), divergence)
    if (point := find_breakpoint(context, integral)) is not None:
        for limits in ((lo, point), (point, hi)):
            if part_divergence := attempt(derive_divergence, context, make_part(integral, *limits)):
                rule = integrals.derive_subinterval(integral, *limits)
                part = discharge(context, rule, assumed)
                return _derive_by_conflict(integral, part, part_divergence)
        raise StepFailed
    for position, limit in enumerate((lo, hi)):
        is_proper = is_continuous_at(context, integral.args[1], integral.args[0], limit)
        for method in () if is_proper else (_diverge_by_growth, _diverge_by_antiderivative):
            if theorem := attempt(method, context, integral, position):
                return expect(context.annotate(theorem, t"{integral} diverges at {limit}."))
    raise StepFailed


def _derive_by_conflict(integral: Term, convergence: Theorem, divergence: Theorem) -> Theorem:
    """Derive that `integral` diverges, as its convergence gives `convergence`, which contradicts `divergence`."""
    return derive_negation(make_convergent(integral), expect(prove_propositionally(FALSE, convergence, divergence)))


def _diverge_by_growth(context: Context, integral: Term, position: int) -> Theorem:
    finder = get_limit_finder(context, integral.args[0])
    coefficient = finder.find_nonzero_leading_term(integrals.make_end_density(integral, position)).coefficient
    if not find_sign(context, coefficient):
        raise StepFailed
    return finder.discharge(integrals.derive_divergence_test(integral, position, context.normalize(2 / coefficient)))


def _diverge_by_antiderivative(context: Context, integral: Term, position: int) -> Theorem:
    antiderivative = expect(propose_antiderivative(context, integral))
    return discharge(context, integrals.derive_divergence(integral, antiderivative, position))


def derive_almost_everywhere(context: Context, goal: Term) -> Theorem:
    x, formula = goal.args[:2]
    theorem = attempt(discharge, context, integrals.derive_almost_everywhere(goal, []))
    exceptions = [] if theorem else list(dict.fromkeys(iter_breakpoints(context, x, formula)))
    if theorem is None and not exceptions:
        raise StepFailed
    return theorem or discharge(context, integrals.derive_almost_everywhere(goal, exceptions))


def derive_failure_on_interval(context: Context, goal: Term) -> Theorem:
    """Derive the negation of the closed `goal`, that a formula holds almost everywhere."""
    x, formula, *limits = goal.args
    points = [*iter_breakpoints(context, x, formula), *(limit for limit in limits if not is_infinite(limit))] or [ZERO]
    if goal.free:
        raise StepFailed
    points = sorted(dict.fromkeys(points), key=lambda point: float(context.evaluator.evaluate(point)[0]))
    for start, end in pairwise([points[0] - 1, *points, points[-1] + 1]):
        rule = integrals.derive_failure_on_interval(goal, start, end)
        fails_at_midpoint = context.evaluator.is_refuted(substitute(formula, {x: (start + end) / 2}))
        if fails_at_midpoint and (theorem := attempt(discharge, context, rule)):
            return theorem
    raise StepFailed
