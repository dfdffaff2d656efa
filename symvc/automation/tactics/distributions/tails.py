"""Integrals of tail probabilities: as expectations, and as bounds on moments."""

from collections.abc import Iterator
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.expectation_rules import derive_dominated_integrability, derive_expectation_monotonicity
from symvc.automation.inversion import guess_solutions
from symvc.automation.order_rules import apply_transitivity, derive_sum_sign
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.analysis.evaluation import propose_antiderivative
from symvc.automation.tactics.analysis.steps import attempt, discharge, expect, get_conjunct, rewrite_right_side
from symvc.automation.tactics.distributions.evaluation import (
    apply_equivalence,
    derive_closed_form,
    prove_scalar,
    run_scalar_step,
)
from symvc.automation.tactics.probability.scalar_abstraction import get_scalar_context
from symvc.automation.tactics.probability.universals import UniversalHypothesis, list_universals
from symvc.automation.term_analysis import estimate_polarity, get_atoms, has_subterm, is_scalar
from symvc.kernel.analysis.integrals import derive_domination, derive_integral_linearity, derive_integral_sign
from symvc.kernel.analysis.language import is_infinite, make_convergent, make_interior
from symvc.kernel.calculus import differentiate_term
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.distributions import derive_tail_integral
from symvc.kernel.probability.expectation import derive_expectation_linearity, make_integrable
from symvc.kernel.terms import (
    INFINITY,
    MINUS_ONE,
    ONE,
    REAL,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    is_number,
    iter_subterms,
    make_term,
    make_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_cut, apply_discharge, apply_generalisation, derive_conjunction

MAX_CUTOFFS = 4


def _get_threshold(probability: Term, t: Term) -> Term:
    """Return the value of `t` at which the event of `probability` starts or stops holding."""
    indicator = probability.args[1]
    event = expect(indicator.args[0] if indicator.op == "indicator" and indicator.args[0].op in ("lt", "le") else None)
    return expect(next(iter(guess_solutions(get_relation_difference(event), t)), None))


def _prove_pointwise(context: Context, rule: Theorem) -> list[Theorem]:
    """Prove the premises of `rule` that are about each outcome."""
    premises = get_conjuncts(rule.conclusion.args[0])
    pointwise = (part.args for part in premises if part.op == "forall" and part.args[0].sort != REAL)
    return [apply_generalisation(outcome, expect(prove_scalar(context, body))) for outcome, body in pointwise]


def derive_as_expectation(context: Context, integral: Term) -> Theorem:
    """Derive that `integral`, of a weighted probability, is an expectation, and that both or neither exist."""
    t, body, lo, hi = integral.args
    atom = expect(next((atom for atom in get_atoms(body) if t in atom.free and atom.op == "expect"), None))
    probability, weight = context.rename_bound_variable(atom), substitute(body, {atom: ONE})
    point = _get_threshold(probability, t)
    for op, limit in (("min", hi), ("max", lo)):
        point = point if is_infinite(limit) else make_term(op, point, limit)
    is_upper_tail = estimate_polarity(probability.args[1].args[0], t) <= 0
    start, end = (lo, point) if is_upper_tail else (point, hi)
    expect(None if is_infinite(start) or is_infinite(end) or not is_scalar(weight) else weight)
    primitive = expect(propose_antiderivative(get_scalar_context(context), replace_body(integral, weight)))
    value = substitute(primitive, {t: end}) - substitute(primitive, {t: start})
    rule = derive_tail_integral(integral, weight, probability, value)
    return discharge(context, rule, *_prove_pointwise(context, rule))


class TailBound(NamedTuple):
    """The hypothesis that `probability <= bound` for every `t` above `start`."""

    hypothesis: UniversalHypothesis
    t: Term
    probability: Term
    bound: Term
    start: Term


def iter_tail_bounds(context: Context, *avoid: Term) -> Iterator[TailBound]:
    for universal in list_universals(context):
        formula, relation = universal.theorem.conclusion, get_conjuncts(universal.body)[-1]
        if [variable.sort for variable in universal.variables] != [REAL] or relation.op not in ("le", "lt"):
            continue
        old = universal.variables[0]
        t = context.make_fresh_variable(make_variable("t"), *avoid)
        probability, bound = (substitute(side, {old: t}) for side in relation.args)
        guards = get_conjuncts(formula.args[1].args[0]) if formula.args[1].op == "implies" else ()
        starts = (guard.args[0] for guard in guards if guard.op in ("le", "lt") and guard.args[1] is old)
        if probability.op == "expect" and probability.args[1].op == "indicator" and is_scalar(bound):
            yield TailBound(universal, t, probability, bound, next(starts, ZERO))


def _restrict_to_threshold(tail: TailBound, mean: Term) -> Term:
    """Return the body of `mean` as a function of `tail.t`, where the event of `tail` is about to fail."""
    outcome, body, _ = mean.args
    event = substitute(tail.probability.args[1].args[0], {tail.probability.args[0]: outcome})
    for part in reversed([part for part in iter_subterms(event) if outcome in part.free and has_subterm(body, part)]):
        if part.sort == REAL and (solutions := guess_solutions(get_relation_difference(event), part)):
            return expect(None if outcome in (value := substitute(body, {part: solutions[0]})).free else value)
    return expect(None)


def iter_moment_bounds(context: Context, mean: Term, goal: Term) -> Iterator[Theorem]:
    """Yield that `mean` exists and has an upper bound, from each bound on a tail and each plausible cutoff."""
    for tail in iter_tail_bounds(context, mean, goal):
        function = attempt(_restrict_to_threshold, tail, mean) if tail.probability.args[2] is mean.args[2] else None
        if function is None or mean.args[1].op == "indicator":
            continue
        t, scalars = tail.t, get_scalar_context(context)
        levels = [part.args[2] for part in iter_subterms(goal) if part.op == "integral"]
        levels += get_free_variables(*(goal.free - tail.hypothesis.theorem.conclusion.free - mean.free))
        cutoffs = [tail.start, *guess_solutions(tail.bound, t, ONE)[:1]]
        for level in (level for level in levels if is_scalar(level) and is_number(level)):
            cutoffs += (*guess_solutions(function, t, level)[:1], level)
        for cutoff in list(dict.fromkeys(map(scalars.normalize, cutoffs)))[:MAX_CUTOFFS]:
            if prove_scalar(context, tail.start <= cutoff) and (
                theorem := attempt(_derive_moment_bound, context, mean, tail, function, cutoff)
            ):
                yield theorem


def _derive_moment_bound(context: Context, mean: Term, tail: TailBound, function: Term, cutoff: Term) -> Theorem:
    """Bound `mean` by the value of `function` at `cutoff`, plus the integral of its derivative times the tail."""
    smooth_function = get_scalar_context(context).with_assumptions(tail.start < tail.t).normalize(function)
    slope, offset = differentiate_term(smooth_function, tail.t), substitute(function, {tail.t: cutoff})
    integral = make_term("integral", tail.t, slope * tail.probability, cutoff, INFINITY)
    convergence, comparison = _compare_with_bound(context, integral, tail, slope)
    identity = derive_as_expectation(context, integral)
    excess = identity.conclusion.args[0].args[1]
    outcome, body, _ = mean.args
    renamed = replace_body(mean, substitute(excess.args[1], {excess.args[0]: outcome}))
    equation = apply_renaming(get_conjunct(identity, 0), eq(integral, renamed))
    has_excess = apply_renaming(apply_equivalence(get_conjunct(identity, 1), convergence), make_integrable(renamed))
    majorant = discharge(context, derive_expectation_linearity(mean, offset, [(ONE, renamed.args[1])]), has_excess)
    if not (existence := context.lookup_theorem(make_integrable(mean))):
        rule = derive_dominated_integrability(mean, majorant.conclusion.args[0].args[0].args[1])
        existence = attempt(lambda: discharge(context, rule, majorant, *_prove_pointwise(context, rule)))
    existence = expect(existence or context.prove(make_integrable(mean)))
    rule = derive_expectation_linearity(mean, offset, [(ONE, renamed.args[1]), (MINUS_ONE, body)])
    gap = discharge(context, rule, has_excess, existence)
    rule = derive_expectation_monotonicity(gap.conclusion.args[0].args[0], "le")
    sign = apply_transitivity(discharge(context, rule, gap, *_prove_pointwise(context, rule)), get_conjunct(gap, 0))
    excess_bound = apply_transitivity(reverse_equation(equation), comparison)
    slack = expect(context.restate(excess_bound, 0 <= get_relation_difference(excess_bound.conclusion)))
    theorem = expect(context.restate(derive_sum_sign(sign, slack), mean <= offset + comparison.conclusion.args[1]))
    return derive_conjunction(existence, theorem)


def _compare_with_bound(context: Context, integral: Term, tail: TailBound, slope: Term) -> tuple[Theorem, Theorem]:
    """Derive that `integral` converges, and is at most the integral of `slope` times the bound on the tail."""
    t, body, lo, hi = integral.args
    majorant, guard = replace_body(integral, slope * tail.bound), make_interior(t, lo, hi)
    is_finite = expect(prove_scalar(context, make_convergent(majorant)))
    inner = context.with_assumptions(guard, tail.start < t)
    inner = inner.with_theorems(*tail.hypothesis.instantiate_body(inner, [t]))
    is_in_range = expect(prove_scalar(context.with_assumptions(guard), tail.start < t))

    def discharge_with_bound(rule: Theorem, *known: Theorem) -> Theorem:
        pointwise = get_conjuncts(rule.conclusion.args[0])[-1].args[1].args[1]
        theorem = apply_cut(expect(inner.prove(pointwise)), is_in_range)
        return discharge(context, rule, *known, apply_generalisation(t, apply_discharge(guard, theorem)))

    convergence = discharge_with_bound(derive_domination(integral, majorant.args[1]), is_finite)
    difference = replace_body(integral, majorant.args[1] - body)
    rule = derive_integral_linearity(difference, [(ONE, majorant), (MINUS_ONE, integral)])
    linearity = discharge(context, rule, is_finite, convergence)
    sign = discharge_with_bound(derive_integral_sign(difference, "le"), linearity)
    comparison = expect(context.restate(apply_transitivity(sign, get_conjunct(linearity, 1)), integral <= majorant))
    closed_form = run_scalar_step(context, majorant, derive_closed_form)
    return convergence, rewrite_right_side(comparison, closed_form) if closed_form else comparison
