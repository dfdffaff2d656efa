"""Decide a scalar problem that has derivatives, integrals or limits."""

from dataclasses import replace
from functools import cached_property, partial
from typing import override

from symvc.automation.context import Context
from symvc.automation.explanation import explain_proof
from symvc.automation.refutation.point_sampler import MODERATE_PROFILE, SMALL_PROFILE, PointSampler
from symvc.automation.refutation.scalar_refuter import ScalarRefuter
from symvc.automation.refutation.shrinking import Point, get_complexity
from symvc.automation.scalar_decision import ScalarProver
from symvc.automation.tactics.analysis.evaluation import derive_closed_forms
from symvc.automation.tactics.analysis.steps import attempt
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Counterexample, Proof
from symvc.kernel.problem import Problem
from symvc.kernel.terms import RELATIONS, TRUE, ZERO, Term, get_relation_difference, is_number, make_term
from symvc.kernel.theorem import Theorem, apply_rewrite
from symvc.verdict import Verdict

CONFIRMATION_EFFORT = 400_000  # for proving that the claim fails at one point
FIRST_PROOF_EFFORT = 300_000
SIMPLIFICATION_DEPTH = 2
# For each stage of the search, how many points are tried without evidence that the claim fails there.
BLIND_POINT_COUNTS = (0, 4, 24)


class _ClosedFormRefuter(ScalarRefuter):
    """Searches for points at which a form of the goal without calculus fails, and confirms them on the problem."""

    def __init__(self, problem: Problem, context: Context, goal: Term) -> None:
        super().__init__(problem, context, goal)
        self.hypotheses = [hypothesis for hypothesis in self.hypotheses if not has_calculus(hypothesis)]
        self.unknowns = [variable for variable in problem.variables if is_number(variable)]
        self.rejected_points: set[tuple[Term, ...]] = set()
        self.point_search = context.search  # that of the last proof about a point, for its explanation

    @override
    def confirm_point(self, point: Point) -> Counterexample | None:
        key = tuple(point[x] for x in self.unknowns)
        if key in self.rejected_points:
            return None
        self._tie_proof_effort = CONFIRMATION_EFFORT
        counterexample = super().confirm_point(point)
        self.rejected_points.add(key)
        return counterexample

    @override
    def create_point_context(self) -> Context:
        context = super().create_point_context()
        self.point_search = context.search
        return context

    def search_simplest_points(self, count: int) -> Counterexample | None:
        """Try to prove that the claim fails or is undefined, at each of the `count` simplest sample points."""
        points: dict[tuple[Term, ...], Point] = {}
        for profile in (SMALL_PROFILE, MODERATE_PROFILE) if count else ():
            sampler = PointSampler(self.hypotheses, self.context.ranges, profile=profile)
            evaluator = sampler.sample(40)
            for position in range(len(evaluator)):
                point = sampler.get_exact_point(evaluator, position, self.unknowns)
                points[tuple(point.values())] = point
        simplest = sorted(points.values(), key=get_complexity)[:count]
        return next(filter(None, map(self.confirm_point, simplest)), None)


class CalculusProver(ScalarProver):
    @cached_property
    @override
    def context(self) -> Context:
        """The hypotheses, with the closed forms of those that have one."""
        context = super().context
        facts = [fact for formula, fact in context.facts.items() if formula.op in RELATIONS and has_calculus(formula)]
        with self.search.use_depth(SIMPLIFICATION_DEPTH):
            closed_forms = [theorem for fact in facts if (theorem := attempt(_restate_in_closed_form, context, fact))]
        return context.with_facts([*context.facts.values(), *closed_forms]) if closed_forms else context

    @cached_property
    @override
    def refuter(self) -> _ClosedFormRefuter:
        return _ClosedFormRefuter(self.problem, self.context, TRUE)

    @override
    def run(self) -> Proof | Counterexample | None:
        self._require_consistency()
        search_proof = partial(self._search_proof, self.context.prove, range(1))
        return (
            run_with_effort_limit(FIRST_PROOF_EFFORT, search_proof)
            or self._search_counterexample(0)
            or self.run_tactics()
        )

    @override
    def _search_counterexample(self, stage: int) -> Counterexample | None:
        if not all(map(is_number, self.problem.variables)):
            return None
        refuter = self.refuter
        with self.search.use_depth(stage + 1):
            closed_goal = run_with_effort_limit(CONFIRMATION_EFFORT, lambda: _make_closed_form(self.context, self.goal))
        refuter.goal = TRUE if closed_goal is None else closed_goal
        if not refuter.unknowns:
            return refuter.confirm_point({})
        search = (refuter.search_quickly, refuter.search_special_points, refuter.search_extensively)[stage]
        counterexample = search() if refuter.goal is not TRUE else None
        return counterexample or refuter.search_simplest_points(BLIND_POINT_COUNTS[stage])

    @override
    def make_refuted_verdict(self, refutation: Counterexample) -> Verdict:
        verdict = super().make_refuted_verdict(refutation)
        reasons = (
            line for theorem in refutation.theorems[-1:] for line in explain_proof(self.refuter.point_search, theorem)
        )
        return replace(verdict, argument=(*verdict.argument, *reasons))


def _restate_in_closed_form(context: Context, fact: Theorem) -> Theorem | None:
    equation = derive_closed_forms(context, get_relation_difference(fact.conclusion))
    old_fact, new_fact = (make_term(fact.conclusion.op, ZERO, side) for side in equation.conclusion.args)
    restated = context.restate(fact, old_fact)
    return apply_rewrite(restated, equation, new_fact) if restated and not has_calculus(new_fact) else None


def _make_closed_form(context: Context, goal: Term) -> Term:
    """Return a formula without calculus that `goal` implies. A part that has no closed form is left out."""
    if goal.ops <= INTERPRETED_OPS:
        return goal
    if goal.op == "and":
        return goal.make_and(*(_make_closed_form(context, part) for part in goal.args))
    if goal.op in RELATIONS and (equation := attempt(derive_closed_forms, context, get_relation_difference(goal))):
        closed_form = make_term(goal.op, ZERO, equation.conclusion.args[1])
        return closed_form if closed_form.ops <= INTERPRETED_OPS else TRUE
    return TRUE
