"""Counterexample search. Each stage proposes points, and the kernel confirms one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from itertools import islice, product

from flint import arb, fmpq

from symvc.automation.batch_evaluator import BatchEvaluator, TruthValue
from symvc.automation.context import Context
from symvc.automation.inversion import find_critical_points
from symvc.automation.rationals import find_simplest_between
from symvc.automation.refutation.point_sampler import (
    DENSE_PROFILE,
    EXTREME_PROFILE,
    MIXED_PROFILE,
    SMALL_PROFILE,
    PointSampler,
    SamplingProfile,
    make_ranges,
)
from symvc.automation.refutation.shrinking import Point, filter_counterexamples, get_complexity, shrink_point
from symvc.automation.tactics.arithmetic.abstraction import get_degree, iter_atoms
from symvc.automation.tactics.arithmetic.calculus import find_smooth_variables, get_derivative, iter_zeros
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.kernel.arithmetic import SmtQuery
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.certificate import Counterexample, iter_obligations
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INTEGER,
    RELATIONS,
    Term,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    is_number,
    iter_subterms,
    make_number,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem
lazy from symvc.automation.refutation.local_search import minimize_margin

TIE_PROOF_EFFORT = 100_000  # for numerically undecidable comparisons, after the first proof rounds fail


def _find_positions(truths: list[TruthValue], expected: TruthValue) -> list[int]:
    return [position for position, truth in enumerate(truths) if truth is expected]


class ScalarRefuter:
    def __init__(self, problem: Problem, context: Context, goal: Term) -> None:
        self.problem, self.context, self.goal = problem, context, goal
        self.hypotheses = list(context.facts)
        self.unknowns = [v for v in get_free_variables(goal, *self.hypotheses) if is_number(v)]
        self.tried_points: set[tuple[Term, ...]] = set()
        self._has_sums = not goal.ops.isdisjoint({"sum", "product"})
        self._tie_proof_effort = 0
        self.passed_point_count = 0
        self.tightest_point: Point | None = None  # where the claim was tightest

    def search_quickly(self) -> Counterexample | None:
        """Stage 0: test the sample points that the prover already uses."""
        counterexample = self._search_samples(self.context.sampler, self.context.evaluator)
        is_strict = get_conjuncts(self.goal)[-1:] and get_conjuncts(self.goal)[-1].op in ("lt", "ne")
        return counterexample or (self._search_diagonal() if is_strict and self.unknowns[1:] else None)

    def search_special_points(self) -> Counterexample | None:
        """Stage 1: test isolated points, narrow regions and Z3 models."""
        self._tie_proof_effort, self.tried_points = TIE_PROOF_EFFORT, set()
        counterexample = self._search_diagonal() or self._search_corners()
        if counterexample := counterexample or self._search_samples(self.context.sampler, self.context.evaluator):
            return counterexample
        for target in self._get_unproved_conjuncts():
            counterexample = self._confirm_any(self._iter_z3_models(target)) or self._search_critical_points(target)
            if counterexample:
                return counterexample
        counterexample = self._sample_and_search(self._make_sampler(DENSE_PROFILE), 40 if self._has_sums else 300)
        return counterexample or self._sample_and_search(self._make_sampler(EXTREME_PROFILE, seed=3), 36)

    def search_extensively(self) -> Counterexample | None:
        """Stage 2: test extreme values at high precision, and run local search from the tightest points."""
        ranges = self.context.ranges
        sampler = self._make_sampler(DENSE_PROFILE, seed=1)
        evaluator = sampler.sample(150 if self._has_sums else 1200)
        counterexample = self._search_samples(sampler, evaluator)
        critical_points = self._find_critical_points(self.goal)
        for seed in range(2):
            extreme = self._make_sampler(EXTREME_PROFILE, seed, critical_points if seed else {})
            counterexample = counterexample or self._sample_and_search(extreme, 30 + 50 * len(self.unknowns))
        for target in self._get_unproved_conjuncts():
            if counterexample or target.op not in ("lt", "le"):
                continue
            for point, is_violated in minimize_margin(evaluator, self.hypotheses, target, self.unknowns, ranges):
                self.tightest_point = self.tightest_point or point
                counterexample = counterexample or (self._confirm_any([point]) if is_violated else None)
        return counterexample or self._search_long_sums()

    def _make_sampler(
        self, profile: SamplingProfile, seed: int = 0, critical_points: Mapping[Term, list[Term]] = frozendict()
    ) -> PointSampler:
        return PointSampler(self.hypotheses, self.context.ranges, (), critical_points, profile, seed)

    def _get_unproved_conjuncts(self) -> list[Term]:
        """Return the conjuncts of the goal that are not yet proved, the claim itself first."""
        return [part for part in reversed(get_conjuncts(self.goal)) if not self.context.prove_quickly(part)]

    def _search_diagonal(self) -> Counterexample | None:
        """Test points where all variables are equal, which covers most equality cases."""
        values = (1, 0, 2) if any(x.sort == INTEGER for x in self.unknowns) else (1, 0, 2, fmpq(1, 2))
        points = [dict.fromkeys(self.unknowns, make_number(value)) for value in values]
        return self._confirm_any(filter_counterexamples(points, self.hypotheses, self.goal, use_tolerance=True)[:1])

    def _search_corners(self) -> Counterexample | None:
        endpoints = [
            [make_number(endpoint) for endpoint in self.context.ranges.get_range(x)[:2] if endpoint is not None]
            for x in self.unknowns
        ]
        corners = [dict(zip(self.unknowns, values, strict=True)) for values in islice(product(*endpoints), 64)]
        if "converges" in self.goal.ops:  # sampling is inconclusive
            return self._confirm_any(corners)
        return self._confirm_any(filter_counterexamples(corners, self.hypotheses, self.goal, use_tolerance=True)[:1])

    def _find_critical_points(self, target: Term) -> dict[Term, list[Term]]:
        constants = [part for part in iter_subterms(target) if not part.free and part.op in ("exp", "log", "pi")]
        default_points = [make_number(0), make_number(1), *constants, *self.unknowns]
        critical_points = {
            x: [point for point in (*find_critical_points(target, x), *default_points) if point is not x]
            for x in self.unknowns
        }
        if target.op in RELATIONS:
            term = self.context.normalize(get_relation_difference(target))
            for x in find_smooth_variables(term) if term.size < 300 else ():
                slope = get_derivative(self.context, term, x)
                for function in (term,) if slope is None else (term, slope):
                    critical_points[x] += iter_zeros(self.context, function, x)
        return critical_points

    def _sample_negation(self, target: Term) -> Counterexample | None:
        """Sample where the premises hold and the conclusion fails, solving each of them for a variable."""
        premises = get_conjuncts(target.args[0]) if target.op == "implies" else ()
        conclusion = get_conjuncts(target.args[1])[-1] if premises else target
        assumptions = [*self.hypotheses, *premises]
        hypotheses = [*assumptions, *get_conjuncts(negate_formula(conclusion))]
        sampler = PointSampler(hypotheses, make_ranges(hypotheses))
        evaluator = sampler.sample(40)
        if not premises:
            return self._search_samples(sampler, evaluator)
        positions = _find_positions(evaluator.evaluate_formula(conclusion), False)[:6]
        points = sorted((sampler.get_exact_point(evaluator, p, self.unknowns) for p in positions), key=get_complexity)
        return self._confirm_any(shrink_point(point, assumptions, conclusion) for point in points[:2])

    def _search_critical_points(self, target: Term) -> Counterexample | None:
        counterexample = self._sample_negation(target)
        critical_points = self._find_critical_points(target)
        for seed in range(len(self.unknowns)):
            sampler = self._make_sampler(MIXED_PROFILE if seed % 2 else SMALL_PROFILE, seed, critical_points)
            counterexample = counterexample or self._sample_and_search(sampler, 60)
        return counterexample

    def _iter_z3_models(self, target: Term) -> Iterator[Point]:
        formulas = [*self.hypotheses, negate_formula(target)]
        has_opaque_atom = any(atom.op not in ("var", "floor", "integer") for atom in iter_atoms(*formulas))
        if has_opaque_atom or max(map(get_degree, formulas)) > 12:
            return
        query = SmtQuery(formulas, integers=any(x.sort == INTEGER for x in self.unknowns))
        names = {query.unknowns[x]: x for x in self.unknowns if x in query.unknowns}
        request = f"(set-option :pp.decimal true)(set-option :pp.decimal_precision 60)(get-value ({' '.join(names)}))"
        request += "(set-option :pp.decimal false)"  # options persist, and later queries need exact fractions
        reply = query.check_sat(60_000, request if names else "")
        point = dict.fromkeys(self.unknowns, make_number(0))
        for name, minus, digits, truncation_mark in re.findall(r"\((v\d+)\s+(\(- )?([\d.]+)(\??)", reply):
            value, tolerance = fmpq(*Decimal(digits).as_integer_ratio()), fmpq(len(truncation_mark), 10**59)
            magnitude = find_simplest_between(value - tolerance, value + tolerance)
            point[names[name]] = make_number(-magnitude if minus else magnitude)
        if reply.startswith("sat"):
            yield point

    def _search_long_sums(self) -> Counterexample | None:
        integer_variables = [x for x in self.unknowns if x.sort == INTEGER]
        if not self._has_sums or len(integer_variables) != 1 or not len(self.context.evaluator):
            return None
        start = self.context.sampler.get_exact_point(self.context.evaluator, 0, self.unknowns)
        margins: list[arb] = []
        for size in (100, 300, 1000, 10_000, 100_000):
            point = {**start, integer_variables[0]: make_number(size)}
            evaluator = BatchEvaluator([0], {x: BatchEvaluator([0], {}).evaluate(value) for x, value in point.items()})
            evaluator.max_terms = size + 2
            if evaluator.is_refuted(self.goal):
                return self.confirm_point(point)
            claim = get_conjuncts(self.goal)[-1]
            margins += evaluator.evaluate(get_relation_difference(claim)) if claim.op in ("lt", "le") else ()
            if size == 1000 and margins and 0 < margins[-3] - margins[-2] < 2 * (margins[-2] - margins[-1]):
                # The margin keeps decreasing. For very large limits, a proof bounds the sum without evaluating it.
                for digits in (7, 15):
                    if counterexample := self.confirm_point({**start, integer_variables[0]: make_number(10**digits)}):
                        return counterexample
            # Longer sums are slow, so continue only if the margin tends towards a negative value.
            if size >= 1000 and not (margins and 6 * margins[-1] < 5 * margins[-2] < 10 * margins[-1]):
                break
        return None

    def _sample_and_search(self, sampler: PointSampler, count: int) -> Counterexample | None:
        return self._search_samples(sampler, sampler.sample(count))

    def _search_samples(self, sampler: PointSampler, evaluator: BatchEvaluator) -> Counterexample | None:
        def get_point(position: int) -> Point:
            return sampler.get_exact_point(evaluator, position, self.unknowns)

        exact_truths = evaluator.evaluate_formula(self.goal)
        approximate_truths = evaluator.evaluate_formula(self.goal, use_tolerance=True)
        self.passed_point_count += approximate_truths.count(True)
        positions = _find_positions(exact_truths, False)[:6] or _find_positions(approximate_truths, False)[:2]
        if not positions and (not self.unknowns or "converges" in self.goal.ops):  # sampling is inconclusive
            positions = sorted(_find_positions(approximate_truths, None), key=lambda p: get_complexity(get_point(p)))
            positions = positions[: 4 if self._tie_proof_effort else 1]
        return self._confirm_any(sorted(map(get_point, positions), key=get_complexity))

    def _confirm_any(self, points: Iterable[Point]) -> Counterexample | None:
        for point in islice(points, 6):
            if (key := tuple(point.values())) not in self.tried_points:
                self.tried_points.add(key)
                simpler = shrink_point(point, self.hypotheses, self.goal)
                for candidate in (simpler, point) if simpler != point else (point,):
                    if counterexample := self.confirm_point(candidate):
                        return counterexample
        return None

    def confirm_point(self, point: Point) -> Counterexample | None:
        try:
            return Counterexample(self.problem, point)
        except RuleError:
            if not self._tie_proof_effort:
                return None
        theorems = run_with_effort_limit(self._tie_proof_effort, lambda: self._prove_undecided_obligations(point))
        try:
            return Counterexample(self.problem, point, theorems) if theorems else None
        except RuleError:
            return None

    def create_point_context(self) -> Context:
        """Return a context for proving a closed formula."""
        return create_context()

    def _prove_undecided_obligations(self, point: Point) -> tuple[Theorem, ...] | None:
        """Prove the obligations at `point` that evaluation cannot decide: exact equalities and the values of series."""
        theorems = []
        for formula in iter_obligations(self.problem, point):
            try:
                if not evaluate_formula(formula, point, PRECISIONS[:2]):
                    return None
            except UndefinedError:
                return None
            except UndecidedError:
                context = self.create_point_context()
                attempt = partial(context.prove, substitute(formula, point))
                if not (theorem := context.search.run_iterative_deepening(attempt, range(4))):
                    return None
                theorems.append(theorem)
        return tuple(theorems)
