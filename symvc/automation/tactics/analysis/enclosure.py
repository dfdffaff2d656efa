"""Rational bounds on a closed integral: rigorous quadrature, and a proved bound on each improper tail."""

from flint import arb, fmpq

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context
from symvc.automation.logic import prove_propositionally
from symvc.automation.rationals import find_simplest_between, find_simplest_in_ball
from symvc.automation.tactics.analysis.comparison import derive_combination_sign
from symvc.automation.tactics.analysis.convergence import find_decay_exponent
from symvc.automation.tactics.analysis.evaluation import evaluate_term
from symvc.automation.tactics.analysis.integration import derive_reversal, is_continuous_at
from symvc.automation.tactics.analysis.ranges import find_breakpoint, is_reversed, make_part
from symvc.automation.tactics.analysis.steps import StepFailed, discharge, expect, get_conjunct, rewrite_right_side
from symvc.kernel.analysis.integrals import SIDES, derive_integral_split, make_end_density
from symvc.kernel.analysis.language import is_infinite, make_approach, make_convergent
from symvc.kernel.analysis.quadrature import derive_integral_enclosure
from symvc.kernel.terms import MINUS_ONE, ONE, Term, make_and, make_number, replace_body
from symvc.kernel.theorem import Theorem

TOLERANCE, MAX_PIECES = 1e-9, 120
TAIL_TOLERANCE, SAFETY_FACTOR, MAX_CUTOFF_BITS = 1e-6, 4, 48


def derive_enclosure(context: Context, integral: Term) -> Theorem:
    """Derive the conjunction that `integral` converges, and that it lies between two rational numbers."""
    x, body, *limits = integral.args
    if is_reversed(context, integral):
        opposite = derive_enclosure(context, make_part(integral, *limits[::-1]))
        _, lower_bound, upper_bound = opposite.conclusion.args
        goal = make_and(make_convergent(integral), -upper_bound.args[1] <= integral, integral <= -lower_bound.args[0])
        return expect(prove_propositionally(goal, opposite, derive_reversal(context, integral, opposite)))
    if (point := find_breakpoint(context, integral)) is not None:
        parts = (make_part(integral, limits[0], point), make_part(integral, point, limits[1]))
        return _join_parts(context, integral, point, *(derive_enclosure(context, part) for part in parts))
    for position, limit in enumerate(limits):
        if not is_continuous_at(context, body, x, limit):
            point, tail = _enclose_tail(context, integral, position)
            rest = make_part(integral, *((point, limits[1]), (limits[0], point))[position])
            return _join_parts(context, integral, point, tail, derive_enclosure(context, rest))
    return expect(derive_integral_enclosure(integral, TOLERANCE, MAX_PIECES))


def _join_parts(context: Context, integral: Term, point: Term, *enclosures: Theorem) -> Theorem:
    split = discharge(context, derive_integral_split(integral, point), *enclosures)
    lo = sum((theorem.conclusion.args[1].args[0].data for theorem in enclosures), fmpq(0))
    hi = sum((theorem.conclusion.args[2].args[1].data for theorem in enclosures), fmpq(0))
    goal = make_and(make_convergent(integral), make_number(lo) <= integral, integral <= make_number(hi))
    return expect(prove_propositionally(goal, split, *enclosures))


def _enclose_tail(context: Context, integral: Term, position: int) -> tuple[Term, Theorem]:
    """Return a point near the limit at `position`, and an enclosure of the integral between the two."""
    x, limit, side = integral.args[0], integral.args[2 + position], SIDES[position]
    exponent = find_decay_exponent(context, integral, position)
    exponent = make_number(find_simplest_in_ball(context.evaluator.evaluate(exponent)[0] + arb(0, 0.01)))
    cutoff, factor = _choose_cutoff(make_end_density(integral, position) * x**exponent, x, exponent.data)
    point = context.normalize(make_approach(cutoff, limit, side))
    tail = make_part(integral, *((limit, point), (point, limit))[position])
    power = (-side * x) ** -exponent if is_infinite(limit) else (side * (x - limit)) ** (exponent - 2)
    majorant = replace_body(tail, factor * power)
    value = get_conjunct(expect(evaluate_term(context, majorant)), 1)
    bound = make_number(find_simplest_in_ball(context.evaluator.evaluate(value.conclusion.args[1])[0] * arb(2, 0.5)))
    facts = [expect(context.prove(formula)) for formula in (make_convergent(tail), value.conclusion.args[1] <= bound)]
    for weight in (ONE, MINUS_ONE):
        facts.append(
            rewrite_right_side(derive_combination_sign(context, [(ONE, majorant), (weight, tail)], "le"), value)
        )
    return point, expect(prove_propositionally(make_and(make_convergent(tail), -bound <= tail, tail <= bound), *facts))


def _choose_cutoff(scaled_density: Term, t: Term, exponent: fmpq) -> tuple[Term, Term]:
    """Return a value of `t`, and an estimated bound on `scaled_density` beyond it, which make the tail negligible."""
    if exponent <= 1:
        raise StepFailed
    arguments = [arb(2) ** bits for bits in range(MAX_CUTOFF_BITS + 10)]
    values = BatchEvaluator(range(len(arguments)), {t: arguments}, bits=400).evaluate(scaled_density)
    magnitudes = [float(abs(value).upper()) if value.is_finite() else float("inf") for value in values]
    for bits in range(4, MAX_CUTOFF_BITS + 1):
        factor = max(SAFETY_FACTOR * max(magnitudes[bits:]), TAIL_TOLERANCE / SAFETY_FACTOR)
        is_negligible = factor * 2 ** (bits * float(1 - exponent)) < TAIL_TOLERANCE
        if factor < float("inf") and (is_negligible or bits == MAX_CUTOFF_BITS):
            rational = fmpq(*factor.as_integer_ratio())
            return make_number(2**bits), make_number(find_simplest_between(rational, 2 * rational))
    raise StepFailed
