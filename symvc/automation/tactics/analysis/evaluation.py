"""Closed forms of derivatives, integrals and limits, with proofs that they exist."""

from symvc.automation.context import Context
from symvc.automation.polynomial_forms import collect_coefficients
from symvc.automation.tactics.analysis.antiderivatives import find_antiderivative
from symvc.automation.tactics.analysis.asymptotics import BRANCHING_OPS, Limit
from symvc.automation.tactics.analysis.derivatives import Neighbourhood, differentiate_by_quotients
from symvc.automation.tactics.analysis.integration import (
    change_variable,
    derive_reversal,
    integrate_by_antiderivative,
    iter_euler_integrals,
)
from symvc.automation.tactics.analysis.limits import derive_limit_value, find_limit, get_limit_finder, transfer_limit
from symvc.automation.tactics.analysis.ranges import (
    enter_range,
    find_breakpoint,
    have_same_value,
    is_reversed,
    make_part,
)
from symvc.automation.tactics.analysis.special_functions import derive_simplification
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    cache_success,
    derive_rewriting,
    discharge,
    expect,
    get_conjunct,
    rewrite_right_side,
)
from symvc.kernel.analysis.integrals import derive_integral_linearity, derive_integral_split
from symvc.kernel.analysis.language import CALCULUS_TERMS, has_calculus, is_infinite
from symvc.kernel.analysis.limits import derive_derivative
from symvc.kernel.oracles.polynomials import monomial_to_term, poly_to_term
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.terms import Term, eq, make_and, make_term, negate_formula, replace_body
from symvc.kernel.theorem import Theorem, derive_conjunction

MAX_BRANCH_CONDITIONS = 4


def evaluate_term(context: Context, term: Term) -> Theorem | None:
    """Return the conjunction that the derivative, integral or limit `term` exists, and that it has a closed form."""
    method = {"derivative": _evaluate_derivative, "integral": _evaluate_integral, "limit": _evaluate_limit}[term.op]
    key = "closed form", canonicalize_term(term)
    theorem = cache_success(context, key, lambda: method(context, context.rename_bound_variable(term)))
    if theorem is None:
        return None
    existence, equation = theorem.conclusion.args
    value = equation.args[1]
    arguments = (*term.args, value) if term.op == "limit" else term.args
    return apply_renaming(theorem, make_and(make_term(existence.op, *arguments), eq(term, value)))


def _find_closed_form(context: Context, term: Term) -> Theorem | None:
    theorem = evaluate_term(context, term)
    return theorem and get_conjunct(theorem, 1)


def derive_closed_forms(context: Context, term: Term) -> Theorem:
    """Derive that `term` equals a normal form in which each derivative, integral and limit is evaluated if possible."""
    return derive_rewriting(context, term, CALCULUS_TERMS, _find_closed_form)


def _simplify_value(context: Context, theorem: Theorem, *parts: Theorem) -> Theorem:
    """Simplify the value that `theorem` gives, after substituting those that `parts` give."""
    equation = get_conjunct(theorem, 1)
    for part in parts:
        equation = rewrite_right_side(equation, get_conjunct(part, 1))
    simplification = derive_simplification(context, equation.conclusion.args[1])
    return derive_conjunction(get_conjunct(theorem, 0), rewrite_right_side(equation, simplification))


def _evaluate_derivative(context: Context, derivative: Term) -> Theorem:
    body, theorem = derivative.args[1], None
    if not has_calculus(body):
        theorem = attempt(lambda: discharge(context, derive_derivative(derivative, body)))
    theorem = theorem or attempt(_differentiate_locally, context, derivative)
    if theorem is None and "apply" not in body.ops and not has_calculus(body):
        theorem = differentiate_by_quotients(context, derivative)
    theorem = _simplify_value(context, expect(theorem))
    if canonicalize_term(derivative) is context.normalize(theorem.conclusion.args[1].args[1]):
        raise StepFailed  # the derivative of an unnamed function is its own closed form
    return expect(context.annotate(theorem, t"Differentiating gives {theorem.conclusion.args[1]}."))


def _differentiate_locally(context: Context, derivative: Term) -> Theorem:
    """Differentiate a closed form of the body that is valid near the point."""
    x, body, point = derivative.args
    neighbourhood = Neighbourhood(context, x, point, body)
    equation = derive_closed_forms(neighbourhood.inner, body)
    rule = derive_derivative(derivative, equation.conclusion.args[1])
    return discharge(context, rule, context.mark_side_condition(neighbourhood.lift(equation)))


def find_extended_limit(context: Context, limit: Term) -> Limit:
    """Find the value of `limit`, which may be infinite. Its variable must be fresh for `context`."""
    t, body = limit.args
    finder = get_limit_finder(context, t)
    if has_calculus(body):
        equation = derive_closed_forms(finder.inner, body)
        return transfer_limit(finder, find_limit(finder, equation.conclusion.args[1]), equation)
    return find_limit(finder, body)


def _evaluate_limit(context: Context, limit: Term) -> Theorem:
    value, theorem = find_extended_limit(context, limit)
    if is_infinite(value) or context.normalize(value) is canonicalize_term(limit):
        raise StepFailed
    equation = derive_limit_value(get_limit_finder(context, limit.args[0]), theorem)
    result = context.with_reasons(derive_conjunction(theorem, equation))
    return expect(context.annotate(result, t"Comparing leading terms gives {equation.conclusion}."))


def simplify_integrand(context: Context, integral: Term) -> Term:
    """Return the integrand in normal form, with its inner integrals evaluated and its branches selected."""
    inner = enter_range(context, integral)
    body = derive_closed_forms(inner, integral.args[1]).conclusion.args[1]
    if not BRANCHING_OPS.isdisjoint(body.ops):
        conditions = inner.simplifier.get_unresolved_conditions(body)[:MAX_BRANCH_CONDITIONS]
        cases = (case for condition in conditions for case in (condition, negate_formula(condition)))
        body = inner.with_assumptions(*filter(inner.evaluator.is_plausible, cases)).normalize(body)
    return body


def propose_antiderivative(context: Context, integral: Term) -> Term | None:
    inner, body = enter_range(context, integral), simplify_integrand(context, integral)
    return inner.get_or_compute(("antiderivative", body), lambda: find_antiderivative(inner, body, integral.args[0]))


def _evaluate_integral(context: Context, integral: Term) -> Theorem:
    lo, hi = integral.args[2:]
    if have_same_value(context, lo, hi):
        return discharge(context, derive_integral_linearity(integral, []))
    if is_reversed(context, integral):
        opposite = expect(evaluate_term(context, make_part(integral, hi, lo)))
        return _simplify_value(context, derive_reversal(context, integral, opposite), opposite)
    if (point := find_breakpoint(context, integral)) is not None:
        parts = [expect(evaluate_term(context, make_part(integral, *limits))) for limits in ((lo, point), (point, hi))]
        return _simplify_value(context, discharge(context, derive_integral_split(integral, point), *parts), *parts)
    antiderivative = propose_antiderivative(context, integral)
    if antiderivative is not None and (
        theorem := attempt(integrate_by_antiderivative, context, integral, antiderivative)
    ):
        return _simplify_value(context, theorem)
    if "apply" in integral.args[1].ops:
        raise StepFailed
    return attempt(_integrate_by_table, context, integral) or _integrate_termwise(context, integral)


def _integrate_by_table(context: Context, integral: Term) -> Theorem:
    for entry, function in iter_euler_integrals(context, integral, simplify_integrand(context, integral)):
        known_integral = entry.conclusion.args[1].args[0]
        if theorem := attempt(change_variable, context, integral, known_integral, function, entry):
            return _simplify_value(context, theorem, entry)
    raise StepFailed


def list_weighted_parts(context: Context, integral: Term) -> list[tuple[Term, Term]]:
    """Return the integrals of the monomials of the integrand, each with its constant coefficient."""
    poly = enter_range(context, integral).simplifier.to_poly(simplify_integrand(context, integral))
    groups = collect_coefficients(poly, lambda base, _: integral.args[0] in base.free)
    return [(poly_to_term(weight), replace_body(integral, monomial_to_term(m))) for m, weight in groups.items()]


def _integrate_termwise(context: Context, integral: Term) -> Theorem:
    weighted_parts = list_weighted_parts(context, integral)
    if len(weighted_parts) < 2:
        raise StepFailed
    parts = [expect(evaluate_term(context, part)) for _, part in weighted_parts]
    theorem = discharge(context, derive_integral_linearity(integral, weighted_parts), *parts)
    return _simplify_value(context, theorem, *parts)
