"""Compare integrals that have no closed form: bring them to one range, and compare the integrands."""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_sum_sign
from symvc.automation.polynomial_forms import collect_coefficients
from symvc.automation.tactics.analysis.antiderivatives import find_antiderivative
from symvc.automation.tactics.analysis.evaluation import evaluate_term, simplify_integrand
from symvc.automation.tactics.analysis.integration import derive_multiple, derive_reversal, integrate_by_antiderivative
from symvc.automation.tactics.analysis.ranges import enter_range, have_same_value, is_in_range
from symvc.automation.tactics.analysis.steps import (
    StepFailed,
    attempt,
    discharge,
    expect,
    factor_term,
    get_conjunct,
    rewrite_right_side,
)
from symvc.kernel.analysis.integrals import derive_integral_linearity, derive_integral_sign, derive_integral_split
from symvc.kernel.analysis.language import is_infinite
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.oracles.polynomials import monomial_to_term, poly_to_term, powers_to_term
from symvc.kernel.terms import ONE, ZERO, Term, add, eq, make_number, make_term, mul, replace_body, substitute
from symvc.kernel.theorem import Theorem, apply_rewrite

type WeightedIntegrals = Sequence[tuple[Term, Term]]


def split_linear_combination(context: Context, term: Term) -> tuple[WeightedIntegrals, Term]:
    """Return the integrals of `term` with their coefficients and one fresh variable, and the remainder."""
    groups = collect_coefficients(context.simplifier.to_poly(term), lambda base, _: "integral" in base.ops)
    remainder = poly_to_term(groups.pop(frozenset(), {}))
    atoms = [monomial_to_term(monomial) for monomial in groups]
    if not atoms or any(atom.op != "integral" for atom in atoms):
        raise StepFailed
    x = context.rename_bound_variable(atoms[0], term).args[0]
    renamed = (
        make_term("integral", x, substitute(body, {y: x}), lo, hi) for y, body, lo, hi in (a.args for a in atoms)
    )
    return list(zip(map(poly_to_term, groups.values()), renamed, strict=True)), remainder


def _have_same_range(context: Context, first: Term, second: Term) -> bool:
    return all(have_same_value(context, *limits) for limits in zip(first.args[2:], second.args[2:], strict=True))


def iter_alignments(context: Context, integrals: Sequence[Term]) -> Iterator[Theorem]:
    """Yield equations that express one of `integrals` by integrals over the range of another."""
    ranges = {integral.args[2:] for integral in integrals}
    for integral, other in permutations(integrals, 2):
        lo, hi = integral.args[2:]
        if other.args[2:] == (hi, lo) and lo is not hi and (theorem := attempt(derive_reversal, context, integral)):
            yield get_conjunct(theorem, 1)
        for point in other.args[2:]:
            is_useful = {(lo, point), (point, hi)} <= ranges or is_in_range(context, integral, point)
            if is_useful and (theorem := attempt(discharge, context, derive_integral_split(integral, point))):
                yield get_conjunct(theorem, 1)


def iter_substitutions(context: Context, integrals: Sequence[Term]) -> Iterator[Theorem]:
    """Yield equations that express one of `integrals` as a multiple of another."""
    for integral, other in permutations(integrals, 2):
        if theorem := attempt(derive_multiple, context, integral, other):
            yield get_conjunct(theorem, 1)


def derive_constant_extraction(context: Context, integral: Term) -> Theorem | None:
    """Derive that `integral` is a constant times an integral whose integrand has no constant factor."""
    renamed = context.rename_bound_variable(integral)
    x, body = renamed.args[0], simplify_integrand(context, renamed)
    _, coefficient, powers = enter_range(context, renamed).simplifier.derive_factorization(body)
    weight = make_number(coefficient) * powers_to_term(pair for pair in powers.items() if x not in pair[0].free)
    if not weight.free:
        return None
    part = replace_body(renamed, powers_to_term(pair for pair in powers.items() if x in pair[0].free))
    equation = get_conjunct(discharge(context, derive_integral_linearity(renamed, [(weight, part)])), 1)
    return context.restate(equation, eq(integral, weight * part))


def derive_merging(context: Context, weighted_integrals: WeightedIntegrals) -> Theorem:
    """Derive that one integral converges and equals the combination of `weighted_integrals`, which share a range."""
    first = weighted_integrals[0][1]
    merged = replace_body(first, add(*(weight * integral.args[1] for weight, integral in weighted_integrals)))
    return discharge(context, derive_integral_linearity(merged, weighted_integrals))


def derive_combination_sign(context: Context, weighted_integrals: WeightedIntegrals, relation: str) -> Theorem:
    """Derive `0 relation` the combination of `weighted_integrals`, from the same relation for their integrands."""
    merging = derive_merging(context, weighted_integrals)
    merged = merging.conclusion.args[1].args[0]
    if relation == "eq":
        zero = get_conjunct(discharge(context, derive_integral_linearity(merged, [])), 1)
        sign = expect(context.restate(zero, eq(0, merged)))
    else:
        sign = discharge(context, derive_integral_sign(merged, relation), merging)
    pointwise = make_term(relation, ZERO, enter_range(context, merged).normalize(merged.args[1]))
    theorem = rewrite_right_side(sign, get_conjunct(merging, 1))
    return expect(context.annotate(theorem, t"Integrate {pointwise} from {merged.args[2]} to {merged.args[3]}."))


def prove_by_integrands(context: Context, goal: Term) -> Theorem:
    """Prove `0 R g`, where g is a combination of integrals over one range, and a remainder."""
    weighted_integrals, remainder = split_linear_combination(context, goal.args[1])
    first = weighted_integrals[0][1]
    if any(integral.args[2:] != first.args[2:] for _, integral in weighted_integrals) or goal.op == "ne":
        raise StepFailed
    for antiderivative in chain(
        _iter_antiderivatives(context, first, remainder), _iter_bounding_antiderivatives(context, weighted_integrals)
    ):
        if theorem := attempt(_compare_with_derivative, context, goal, weighted_integrals, remainder, antiderivative):
            return theorem
    if len(weighted_integrals) < 2:
        raise StepFailed
    merging = get_conjunct(derive_merging(context, weighted_integrals), 1)  # as in integration by parts
    merged = merging.conclusion.args[0]
    value = get_conjunct(expect(evaluate_term(context, merged)), 1)
    theorem = expect(context.prove(make_term(goal.op, ZERO, make_term("add", value.conclusion.args[1], remainder))))
    theorem = apply_rewrite(theorem, value, make_term(goal.op, ZERO, make_term("add", merged, remainder)))
    return expect(context.restate(rewrite_right_side(theorem, merging), goal))


def _iter_antiderivatives(context: Context, integral: Term, remainder: Term) -> Iterator[Term]:
    """Yield functions whose change over the range of `integral` may be `remainder`, or a lower bound on it."""
    x, _, lo, hi = integral.args
    yield ZERO
    for limit, sign in ((hi, 1), (lo, -1)):
        if limit.op == "var" and limit in remainder.free:
            yield sign * substitute(remainder, {limit: x})
    if remainder is not ZERO and not is_infinite(lo) and not is_infinite(hi):
        yield context.normalize(remainder / (hi - lo)) * x


def _iter_bounding_antiderivatives(context: Context, weighted_integrals: WeightedIntegrals) -> Iterator[Term]:
    """Yield antiderivatives of the negated integrand of a lone integral, with one factor replaced by a bound."""
    (weight, integral), *others = weighted_integrals
    x, inner = integral.args[0], enter_range(context, integral)
    product = factor_term(inner, integral.args[1])
    factors = product.args if product.op == "mul" and not others and integral.free else ()
    for factor in (factor for factor in factors if x in factor.free):
        for bound in filter(None, inner.ranges.get_range(factor)[:2]):
            density = -weight * make_number(bound) * mul(*(other for other in factors if other is not factor))
            is_plausible = inner.evaluator.is_plausible(0 <= weight * product + density)
            if is_plausible and (antiderivative := find_antiderivative(inner, density, x)) is not None:
                yield antiderivative


def _compare_with_derivative(
    context: Context, goal: Term, weighted_integrals: WeightedIntegrals, remainder: Term, antiderivative: Term
) -> Theorem:
    """Prove `goal` by writing most of `remainder` as the integral of the derivative of `antiderivative`."""
    first = weighted_integrals[0][1]
    extra, value = replace_body(first, differentiate_term(antiderivative, first.args[0])), None
    if antiderivative is not ZERO:
        value = get_conjunct(theorem := integrate_by_antiderivative(context, extra, antiderivative), 1)
        context = context.with_theorems(get_conjunct(theorem, 0))
    slack = remainder if value is None else remainder - value.conclusion.args[1]
    is_strict = goal.op == "lt" and bool(context.prove(0 < slack))
    slack_sign = expect(context.prove(make_term("le" if goal.op == "lt" and not is_strict else goal.op, ZERO, slack)))
    combination = [*weighted_integrals, *([(ONE, extra)] if value else [])]
    sign = derive_combination_sign(context, combination, "le" if is_strict else goal.op)
    return expect(
        context.restate(derive_sum_sign(rewrite_right_side(sign, value) if value else sign, slack_sign), goal)
    )
