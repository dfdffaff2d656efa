"""Search for numbers and named distributions that refute a probabilistic claim."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.proof_steps import apply_equation
from symvc.automation.refutation.point_sampler import (
    DENSE_PROFILE,
    MODERATE_PROFILE,
    SMALL_PROFILE,
    PointSampler,
    make_ranges,
)
from symvc.automation.refutation.shrinking import Point, get_complexity, shrink_point
from symvc.automation.search_state import SearchState
from symvc.automation.tactics.analysis.steps import attempt
from symvc.automation.tactics.distributions.evaluation import (
    derive_closed_form,
    disprove_integrability,
    run_scalar_step,
)
from symvc.automation.tactics.distributions.strategy import (
    create_context,
    enable_distributions,
    list_tail_equations,
    prove_with_distributions,
)
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.automation.term_analysis import is_scalar
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.definedness import make_sequent
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.distribution_models import (
    DistributionCounterexample,
    is_random_variable,
    list_model_facts,
)
from symvc.kernel.probability.distributions import get_density
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FUNCTION,
    ONE,
    REAL,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    is_number,
    iter_subterms,
    make_and,
    make_fresh_variable,
    make_implies,
    make_number,
    make_term,
    make_variable,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_weakening

CLOSED_FORM_EFFORT, CONFIRMATION_EFFORT = 300_000, 300_000
SAMPLE_COUNT, MAX_CANDIDATES = 150, 3
# The values at which a hypothesis about every number is tested, and the distance of those near its discontinuities.
PROBES = tuple(
    make_number(fmpq(value, 4)) for value in (0, 1, -1, 2, 4, -4, 6, 8, 16, -16, 80, -80, 4000, -4000, 10**6)
)
PROBE_DISTANCE = make_number(1, 1000)
WITNESS_RANGES = ((0, 1), (1, 2), (-2, 2))
WITNESS_FAMILIES = (("TwoPoint", "abp"), ("Normal", "ms"), ("Exponential", "r"))


class DistributionRefuter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.assumption, self.goal = make_sequent(problem)
        self.rejected: set[tuple[Term, ...]] = set()

    def find_counterexample(self, blind_point_count: int = 0) -> DistributionCounterexample | None:
        """Try the points at which a closed form of the claim fails, and then the `blind_point_count` simplest ones."""
        sizes = {part.args[1] for part in iter_subterms(self.goal) if part.op == "iid" and part.args[1].op == "var"}
        for laws in self._iter_laws():
            for fixed in ({}, dict.fromkeys(sizes, ONE), dict.fromkeys(sizes, 2 * ONE)) if sizes else ({},):
                search = partial(self._list_points, laws, fixed, blind_point_count)
                for point in run_with_effort_limit(CLOSED_FORM_EFFORT, search) or ():
                    confirm = partial(attempt, self._confirm_point, laws, {**point, **fixed})
                    if counterexample := run_with_effort_limit(CONFIRMATION_EFFORT, confirm):
                        return counterexample
        return None

    def _iter_laws(self) -> Iterator[tuple[Term, ...]]:
        """Yield the stated distributions, with each family of witnesses for the one variable that may have none."""
        stated = tuple(formula for formula in get_conjuncts(self.assumption) if formula.op == "distributed")
        functions = {variable for variable in self.assumption.free | self.goal.free if variable.sort == FUNCTION}
        functions -= {fact.args[1].args[0] for fact in stated}
        if not functions:
            yield stated
        means = (part for part in iter_subterms(self.assumption, self.goal) if part.op == "expect")
        variables = (
            (mean.args[0], part, mean.args[2])
            for mean in means
            for part in iter_subterms(mean.args[1])
            if is_random_variable(part, mean.args[0], mean.args[2]) and functions == {part.args[0]}
        )
        for variable in islice(variables, 1):
            for family, names in WITNESS_FAMILIES:
                parameters = (make_fresh_variable(make_variable(name), [self.assumption, self.goal]) for name in names)
                yield (
                    *stated,
                    make_term("distributed", *variable, make_term("distribution", *parameters, data=family)),
                )

    def _list_points(self, laws: tuple[Term, ...], fixed: Mapping[Term, Term], blind_point_count: int) -> list[Point]:
        laws = tuple(substitute(fact, fixed) for fact in laws)
        assumption, goal = substitute(self.assumption, fixed), substitute(self.goal, fixed)
        conditions = get_conjuncts(make_and(*(get_density(fact.args[3])[1].condition for fact in laws)))
        scalars = [*filter(is_scalar, get_conjuncts(assumption)), *conditions]
        context = create_context(enable_distributions(SearchState()), *scalars, *list_model_facts(laws))
        context.used_variables |= goal.free | assumption.free
        hypotheses = [*conditions, *get_conjuncts(_make_closed_form(context, assumption))]
        closed_goal = _make_closed_form(context, goal)
        unknowns = [variable for variable in get_free_variables(assumption, goal, *laws) if is_number(variable)]
        others: dict[tuple[Term, ...], Point] = {}
        for sampler in _iter_samplers(hypotheses, [x for x in unknowns if x not in self.problem.variables]):
            evaluator = sampler.sample(SAMPLE_COUNT if unknowns else 1)
            get_point = partial(sampler.get_exact_point, evaluator, unknowns=unknowns)
            truths = evaluator.evaluate_formula(closed_goal, use_tolerance=True)
            if failing := [get_point(position) for position, truth in enumerate(truths) if truth is False]:
                simplest = sorted(failing, key=get_complexity)[:MAX_CANDIDATES]
                return [shrink_point(simplest[0], hypotheses, closed_goal), *simplest]
            if blind_point_count:
                others |= {tuple(point.values()): point for point in map(get_point, range(len(truths))[::4])}
        has_closed_form = _make_closed_form(context, get_conjuncts(goal)[-1]) is not TRUE
        return [] if has_closed_form else sorted(others.values(), key=get_complexity)[:blind_point_count]

    def _confirm_point(self, laws: tuple[Term, ...], point: Point) -> DistributionCounterexample | None:
        laws = tuple(substitute(fact, point) for fact in laws)
        if (key := (*laws, *point.values())) in self.rejected or any(value.op != "num" for value in point.values()):
            return None
        self.rejected.add(key)
        context = create_context(enable_distributions(SearchState()), *list_model_facts(laws))
        theorems = [_disprove_goal(context, substitute(self.goal, point))]
        for hypothesis in get_conjuncts(self.assumption):
            theorems.append(theorems[-1] and prove_with_distributions(context, substitute(hypothesis, point)))
        values = {variable: value for variable, value in point.items() if variable in self.problem.variables}
        return DistributionCounterexample(self.problem, values, laws, tuple(filter(None, theorems)))


def _iter_samplers(hypotheses: list[Term], parameters: list[Term]) -> Iterator[PointSampler]:
    """Yield samplers for `hypotheses`. The last ones vary only the `parameters` of a witness, and do so densely."""
    for profile in (SMALL_PROFILE, MODERATE_PROFILE, DENSE_PROFILE):
        yield PointSampler(hypotheses, make_ranges(hypotheses), profile=profile)
    scalars = [formula for formula in hypotheses if formula.free.isdisjoint(parameters)]
    numbers = get_free_variables(*(make_and(*hypotheses).free - {*parameters}))
    sampler = PointSampler(scalars, make_ranges(scalars), profile=SMALL_PROFILE)
    evaluator = sampler.sample(SAMPLE_COUNT // 4)
    if parameters and len(evaluator):
        points = (sampler.get_exact_point(evaluator, position, numbers) for position in range(len(evaluator)))
        restricted = [eq(x, value) for x, value in min(points, key=get_complexity).items()] + hypotheses
        for lo, hi in WITNESS_RANGES:
            bounded = [*restricted, *(bound for x in parameters[:2] for bound in (lo <= x, x <= hi))]
            yield PointSampler(bounded, make_ranges(bounded), profile=DENSE_PROFILE)


def _disprove_goal(context: Context, goal: Term) -> Theorem | None:
    for part in get_conjuncts(goal):
        negation = negate_formula(part)
        if part.op == "integrable":
            mean = context.rename_bound_variable(make_term("expect", *part.args))
            theorem = None if context.prove(part) else disprove_integrability(context, mean)
            theorem = theorem and apply_renaming(theorem, negation)
        elif part.op in RELATIONS and not context.prove_quickly(part):
            theorem = prove_with_distributions(context, negation)
        else:
            continue
        if theorem:
            return apply_weakening(theorem, negate_formula(goal))
    return None


def evaluate_side(context: Context, term: Term) -> Term:
    """Return `term` with a closed form for each expectation and integral that has one."""
    for equation in list_tail_equations(context, term):
        term = apply_equation(term, equation)
    term = derive_normal_form(context, term).conclusion.args[1]
    is_open = is_scalar(term) and "integral" in term.ops
    closed_form = run_scalar_step(context, term, derive_closed_form) if is_open else None
    return closed_form.conclusion.args[1] if closed_form else term


def _make_closed_form(context: Context, formula: Term) -> Term:
    """Return a formula that can be evaluated, and that `formula` implies. A part with no closed form is left out."""
    match formula.op, formula.args:
        case "and", parts:
            return make_and(*(_make_closed_form(context, part) for part in parts))
        case "implies", (guard, consequence) if is_scalar(guard):
            return make_implies(guard, _make_closed_form(context.with_assumptions(guard), consequence))
        case "forall", (variable, _) if variable.sort == REAL:
            t, body = context.rename_bound_variable(formula).args
            body = _make_closed_form(context, body)
            events = (part.args[0] for part in iter_subterms(body) if part.op == "indicator")
            jumps = [j for e in events if e.op in RELATIONS for j in guess_solutions(get_relation_difference(e), t)]
            probes = [*PROBES, *(jump + sign * PROBE_DISTANCE for jump in jumps for sign in (1, -1))]
            return make_and(*(substitute(body, {t: probe}) for probe in probes))
        case "forall", (outcome, body):
            facts = (fact for fact in context.facts if fact.op == "distributed" and fact.args[3].data == "TwoPoint")
            pairs = ((substitute(fact.args[1], {fact.args[0]: outcome}), fact.args[3].args[:2]) for fact in facts)
            instances = (substitute(body, {value: point}) for value, points in pairs for point in points)
            return make_and(*filter(is_scalar, instances))
        case op, _ if op in RELATIONS and not formula.ops <= INTERPRETED_OPS:
            formula = make_term(op, ZERO, evaluate_side(context, get_relation_difference(formula)))
    return formula if formula.ops <= INTERPRETED_OPS and "oo" not in formula.ops else TRUE
