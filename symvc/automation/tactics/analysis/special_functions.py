"""Rewrite trigonometric and gamma functions: exact values, parity, shifts and the addition formulas."""

from functools import partial, reduce

from flint import arb, fmpq

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_product_sign, derive_sum_sign
from symvc.automation.polynomial_forms import get_bases, split_linear_part
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.rationals import find_simplest_in_ball
from symvc.automation.tactics.analysis.steps import attempt, derive_rewriting, discharge, expect, get_conjunct
from symvc.kernel.evaluator import UndecidedError, UndefinedError, enclose_term
from symvc.kernel.oracles.polynomials import CONSTANT_MONOMIAL, Monomial, Poly, monomial_to_term, poly_to_term
from symvc.kernel.terms import (
    HALF,
    PI,
    ZERO,
    Term,
    add,
    eq,
    get_relation_difference,
    iter_subterms,
    make_number,
    make_term,
    mul,
    ne,
)
from symvc.kernel.theorem import Theorem, apply_rewrite, is_integer_valued
from symvc.library.schemas import instantiate_entry

WAVE_OPS = ("sin", "cos")  # in the order of the conjuncts of the library's entries
REWRITTEN_OPS = frozenset({*WAVE_OPS, "atan", "erf", "gamma"})
PI_MONOMIAL: Monomial = frozenset({(PI, 1)})
EXACT_ANGLES = {make_number(1, 2): "right_angle", make_number(1, 4): "half_right_angle"}  # as multiples of pi
EXACT_ANGLES[make_number(1, 6)] = "third_right_angle"
MAX_MULTIPLE, MAX_GAMMA_SHIFT = 8, 40


def prove_by_special_values(context: Context, goal: Term) -> Theorem | None:
    """Prove a relation after simplifying its special functions, or after expanding sums and multiples of angles."""
    difference = get_relation_difference(goal)
    simplification = attempt(derive_simplification, context, difference)
    if simplification is None:
        return None
    if simplification.conclusion.args[1] is not context.normalize(difference):
        return _prove_rewritten(context, goal, simplification, cost=0)
    units = _find_angle_units(context, simplification.conclusion.args[1])
    expansion = attempt(derive_rewriting, context, difference, REWRITTEN_OPS, partial(_find_expansion, units))
    if expansion is None or expansion.conclusion.args[1] is simplification.conclusion.args[1]:
        return (
            context.search.run_with_cost(1, partial(attempt, _prove_by_stirling, context, goal))
            if "gamma" in goal.ops
            else None
        )
    return _prove_rewritten(context, goal, expansion, cost=int(goal.op != "eq"))


def _prove_by_stirling(context: Context, goal: Term) -> Theorem | None:
    """Replace a value of gamma in which `goal` is linear by the one of Stirling's bounds that strengthens `goal`."""
    poly = context.simplifier.to_poly(get_relation_difference(goal))
    base = next((base for base in get_bases(poly) if base.op == "gamma" and base.free), None)
    linear = None if base is None or goal.op not in ("lt", "le") else split_linear_part(poly, base)
    if base is None or linear is None or linear.exponent != 1:
        return None
    coefficient = poly_to_term(linear.coefficient)
    sign = context.evaluator.estimate_sign(coefficient)
    bound = get_conjunct(discharge(context, instantiate_entry("gamma_stirling", x=base.args[0])), int(sign < 0))
    estimate = bound.conclusion.args[int(sign < 0)]
    gap = expect(context.restate(bound, 0 < sign * (base - estimate)))
    slack = context.mark_side_condition(derive_product_sign(gap, expect(context.prove(0 < sign * coefficient))))
    stronger = expect(context.prove(0 <= coefficient * estimate + poly_to_term(linear.remainder)))
    return context.annotate(
        context.restate(derive_sum_sign(stronger, slack), goal), t"By Stirling's formula, {bound.conclusion}."
    )


def _prove_rewritten(context: Context, goal: Term, equation: Theorem, cost: int) -> Theorem | None:
    old_goal, new_goal = (make_term(goal.op, ZERO, side) for side in equation.conclusion.args)
    theorem = context.prove(new_goal, cost)
    if theorem and new_goal.args[1] is ZERO:
        result = context.restate(apply_rewrite(context.mark_side_condition(theorem), equation, old_goal), goal)
        return context.annotate(result, "The identities of the special functions make both sides the same.")
    theorem = context.restate(theorem and apply_rewrite(theorem, equation, old_goal), goal)
    return context.annotate(theorem, t"By the identities of the special functions, it suffices that {new_goal}.")


def derive_simplification(context: Context, term: Term) -> Theorem:
    """Derive that `term` equals a normal form in which the arguments of special functions are reduced."""
    return derive_rewriting(context, term, REWRITTEN_OPS, _find_reduction)


def _restate_for(context: Context, term: Term, equation: Theorem) -> Theorem:
    """Return `equation` with `term` as its left side, which has the same normal form."""
    return expect(context.restate(equation, eq(term, equation.conclusion.args[1])))


def _has_negative_lead(poly: Poly) -> bool:
    return bool(poly) and poly[min(poly, key=lambda monomial: (not monomial, monomial_to_term(monomial).key))] < 0


def _find_reduction(context: Context, term: Term) -> Theorem | None:
    (argument,) = term.args
    if term.op in WAVE_OPS:
        return _reduce_angle(context, term)
    if term.op == "gamma":
        return _reduce_gamma(context, term)
    if _has_negative_lead(context.simplifier.to_poly(argument)):
        return _restate_for(context, term, instantiate_entry(f"{term.op}_odd", x=context.normalize(-argument)))
    return _find_exact_arctangent(context, term) if term.op == "atan" and not argument.free else None


def _split_angle(context: Context, term: Term, first: Term) -> Theorem:
    """Expand the sine or cosine `term` as that of a difference from the angle `first`."""
    rule = instantiate_entry(f"{term.op}_difference", x=first, y=context.normalize(first - term.args[0]))
    return _restate_for(context, term, rule)


def _reduce_angle(context: Context, term: Term) -> Theorem | None:
    (angle,) = term.args
    poly, position = context.simplifier.to_poly(angle), WAVE_OPS.index(term.op)
    multiples = [(monomial_to_term(m - PI_MONOMIAL), weight) for m, weight in poly.items() if PI_MONOMIAL <= m]
    half_turns = add(*(make_number(w.floor()) * n for n, w in multiples if is_integer_valued(n)))
    if (half_turns := context.normalize(half_turns)) is not ZERO:
        rule = instantiate_entry("half_turns", x=context.normalize(angle - half_turns * PI), n=half_turns)
        return _restate_for(context, term, get_conjunct(discharge(context, rule), position))
    phase = poly.get(PI_MONOMIAL, fmpq(0))
    if phase and len(poly) == 1:
        if name := EXACT_ANGLES.get(make_number(phase)):
            return _restate_for(context, term, get_conjunct(instantiate_entry(name), position))
        if phase > fmpq(1, 4):
            return _split_angle(context, term, PI if phase > fmpq(1, 2) else PI / 2)
        return _split_angle(context, term, PI / 4) if phase.q == 12 else None
    if phase and 12 % phase.q == 0:
        return _split_angle(context, term, make_number(phase) * PI)
    if not phase and _has_negative_lead(poly):
        return _split_angle(context, term, ZERO)
    if angle.op == "atan":
        return _restate_for(context, term, get_conjunct(instantiate_entry("atan_angle", x=angle.args[0]), position))
    return None


def _find_exact_arctangent(context: Context, term: Term) -> Theorem | None:
    try:
        turn_fraction = find_simplest_in_ball(enclose_term(term / PI) + arb(0, 1e-12))
    except UndefinedError, UndecidedError:
        return None
    if 12 % turn_fraction.q:
        return None
    return discharge(context, instantiate_entry("atan_unique", x=term.args[0], y=make_number(turn_fraction) * PI))


def _reduce_gamma(context: Context, term: Term) -> Theorem | None:
    """Shift the constant part of the argument of `term` towards the interval from 0 to 1."""
    (argument,) = term.args
    if argument is HALF:
        return instantiate_entry("gamma_half")
    previous = context.normalize(argument - 1)
    shift = context.simplifier.to_poly(argument).get(CONSTANT_MONOMIAL, fmpq(0))
    if abs(shift) <= MAX_GAMMA_SHIFT:
        if shift >= 1 and context.prove_quickly(0 < previous):
            return _restate_for(context, term, discharge(context, instantiate_entry("gamma_recurrence", x=previous)))
        if shift < 0 and (argument.op == "num" or context.prove_quickly(0 < argument)):
            equation = discharge(context, instantiate_entry("gamma_recurrence", x=argument))
            return _solve_for_factor(context, term, reverse_equation(equation))
    if _is_reflected(context, argument):
        return _solve_for_factor(context, term, discharge(context, instantiate_entry("gamma_reflection", x=argument)))
    if is_integer_valued(previous) and context.prove_quickly(0 <= previous):
        return _restate_for(context, term, discharge(context, instantiate_entry("gamma_factorial", n=previous)))
    return None


def _is_reflected(context: Context, argument: Term) -> bool:
    """Return whether gamma at `argument`, which is between 0 and 1, is expressed by gamma at 1 - `argument`."""
    is_upper = (
        argument.data > HALF.data if argument.op == "num" else _has_negative_lead(context.simplifier.to_poly(argument))
    )
    return bool(is_upper and context.prove_quickly(0 < argument) and context.prove_quickly(argument < 1))


def _solve_for_factor(context: Context, term: Term, equation: Theorem) -> Theorem:
    """Solve `equation`, whose left side is a product, for its factor `term`."""
    product = equation.conclusion.args[0]
    cofactor = mul(*(factor for factor in product.args if factor is not term))
    inner = context.with_theorems(expect(context.prove(ne(0, cofactor))))
    identity, goal = (eq(term, make_term("mul", side, cofactor**-1)) for side in equation.conclusion.args)
    return apply_rewrite(expect(inner.simplifier.derive_trivial(identity)), equation, goal)


def _find_angle_units(context: Context, term: Term) -> dict[Monomial, fmpq]:
    """Return for each monomial in an angle of `term` the largest coefficient of which all its others are multiples."""
    weights: dict[Monomial, list[fmpq]] = {}
    for part in iter_subterms(term, under_binders=False):
        if part.op in WAVE_OPS:
            for monomial, weight in context.simplifier.to_poly(part.args[0]).items():
                has_inverse = monomial_to_term(monomial).op == "atan"
                weights.setdefault(monomial, [fmpq(1)] if has_inverse else []).append(abs(weight))
    return {monomial: reduce(_get_common_measure, values) for monomial, values in weights.items()}


def _get_common_measure(x: fmpq, y: fmpq) -> fmpq:
    return fmpq(x.p.gcd(y.p), x.q.lcm(y.q))


def _find_expansion(units: dict[Monomial, fmpq], context: Context, term: Term) -> Theorem | None:
    if (reduction := _find_reduction(context, term)) or term.op not in WAVE_OPS:
        return reduction
    poly = context.simplifier.to_poly(term.args[0])
    if PI_MONOMIAL in poly:
        return None
    monomial = min(poly, key=lambda monomial: monomial_to_term(monomial).key)
    if len(poly) > 1:
        return _split_angle(context, term, poly_to_term({monomial: poly[monomial]}))
    unit = units.get(monomial, poly[monomial])
    return (
        _split_angle(context, term, poly_to_term({monomial: unit}))
        if 1 < poly[monomial] / unit <= MAX_MULTIPLE
        else None
    )
