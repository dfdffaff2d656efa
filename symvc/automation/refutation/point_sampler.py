"""Sample points that satisfy hypotheses. Each hypothesis is solved for one variable, so boundaries are exact."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from flint import arb, fmpq

from symvc.automation.batch_evaluator import PRECISION_BITS, BatchEvaluator, Column, is_near_zero
from symvc.automation.inversion import guess_solutions
from symvc.automation.rationals import find_simplest_in_ball, fold_constants
from symvc.automation.uninterpreted import INTERPRETED_OPS, FunctionSymbol, get_function_symbol
from symvc.kernel.budget import spend_effort
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.intervals import REAL_LINE, Interval
from symvc.kernel.oracles import balls
from symvc.kernel.problem import Problem
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import (
    INTEGER,
    REAL,
    RELATIONS,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    iter_subterms,
    make_number,
    substitute,
)
from symvc.kernel.theorem import derive_assumption

ONE_BALL, HALF_BALL = arb(1), arb(0.5)
SAMPLED_OPS = INTERPRETED_OPS | {"apply"}
type SampleBound = tuple[arb, Term, bool]  # its value, its formula, and whether it is attained


@dataclass(frozen=True)
class SamplingProfile:
    """The distances from a bound at which values are sampled. `None` denotes the bound itself."""

    distances: tuple[arb | None, ...]
    bits: int = PRECISION_BITS


def _make_profile(numbers: Iterable[fmpq | None], bits: int = PRECISION_BITS) -> SamplingProfile:
    with balls.WorkingPrecision(bits):
        return SamplingProfile(tuple(None if number is None else arb(number) for number in numbers), bits)


_SMALL_OFFSETS = [None, None, fmpq(1), fmpq(1), fmpq(2), fmpq(3), fmpq(1, 2), fmpq(1, 4)]
_MODERATE_OFFSETS = [fmpq(n, 16) for n in (1, 3, 5, 7, 11, 13, 19, 23, 27, 37, 45, 59, 75, 101, 147, 205, 331, 555)]
_EXTREME_OFFSETS = [fmpq(2) ** n for n in (-20, -13, -9, -6, 7, 9, 13, 20)]
SMALL_PROFILE = _make_profile(_SMALL_OFFSETS)
MODERATE_PROFILE = _make_profile([None, *_SMALL_OFFSETS[1:], *_MODERATE_OFFSETS[:14]])
MIXED_PROFILE = _make_profile([None, *_SMALL_OFFSETS, *_MODERATE_OFFSETS, *_EXTREME_OFFSETS])
DENSE_PROFILE = _make_profile(
    [None] * 12 + _SMALL_OFFSETS * 3 + [fmpq(n, 64) ** 2 for n in range(1, 330, 2)] + _EXTREME_OFFSETS * 3
)
EXTREME_PROFILE = _make_profile(
    [None] * 4 + _SMALL_OFFSETS * 2 + [fmpq(10) ** (s * n) for n in (2, 4, 7, 12, 25, 45, 110, 300) for s in (1, -1)],
    2400,
)


@cache
def _get_random_table() -> list[int]:
    generator = random.Random(0)
    return [generator.getrandbits(30) for _ in range(4099)]


def split_quantifiers(formula: Term) -> tuple[list[Term], Term]:
    """Return the universally quantified variables of `formula`, and its body without premises."""
    variables = []
    while formula.op in ("forall", "implies"):
        if formula.op == "forall":
            variables.append(formula.args[0])
        formula = formula.args[1]
    return variables, formula


def find_unknowns(formulas: Iterable[Term]) -> list[Term]:
    """Return the numeric variables of `formulas` and their uninterpreted subterms, such as expectations."""
    unknowns: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term.ops <= SAMPLED_OPS:
            unknowns.update(dict.fromkeys(v for v in get_free_variables(term) if v.sort in (REAL, INTEGER)))
        elif term.op not in SAMPLED_OPS:
            unknowns[term] = None
        elif term.op not in ("sum", "product", "forall", "converges"):
            for arg in term.args:
                visit(arg)

    for formula in formulas:
        visit(formula)
    return list(unknowns)


@dataclass
class PointSampler:
    hypotheses: Sequence[Term]
    ranges: RangeAnalysis
    rigid_symbols: Collection[FunctionSymbol] = ()  # these functions get no values
    critical_points: Mapping[Term, Sequence[Term]] = field(default_factory=dict)  # preferred values
    profile: SamplingProfile = MIXED_PROFILE
    seed: int = 0
    # For each unknown, its exact value in the rows where it equals a bound or a critical point.
    exact_values: dict[Term, dict[int, Term]] = field(default_factory=dict)
    _entry_ranges: dict[Term, Interval] = field(default_factory=dict, init=False)

    def sample(self, count: int) -> BatchEvaluator:
        """Return at most `count` sample points; points that violate a hypothesis are discarded."""
        return self.extend_points(BatchEvaluator(range(count), {}, self._sample_unconstrained, self.profile.bits))

    def extend_points(self, evaluator: BatchEvaluator) -> BatchEvaluator:
        """Extend the points of `evaluator` with values for the unknowns that have no column yet."""
        self.exact_values = {}
        plan, determined_hypotheses = self._order_unknowns(evaluator.columns)
        with balls.WorkingPrecision(self.profile.bits):
            evaluator = _filter_satisfying(evaluator, determined_hypotheses)
            for unknown, constraints in plan:
                evaluator.columns[unknown] = self.sample_column(evaluator, unknown, constraints)
                evaluator = _filter_satisfying(evaluator, constraints)
        return evaluator

    def _order_unknowns(self, known: Collection[Term]) -> tuple[list[tuple[Term, list[Term]]], list[Term]]:
        """Return a sampling order for the unknowns, each with the hypotheses in which it is sampled last."""
        pending = {h: [unknown for unknown in find_unknowns([h]) if unknown not in known] for h in self.hypotheses}
        remaining = list(dict.fromkeys(chain(*pending.values(), self.critical_points)))
        plan: list[tuple[Term, list[Term]]] = []

        def get_priority(unknown: Term) -> tuple[bool, ...]:
            coupled = [h for h, unknowns in pending.items() if unknown in unknowns and len(unknowns) > 1]
            solved = [h for h in coupled if h.op in RELATIONS and guess_solutions(get_relation_difference(h), unknown)]
            is_real = unknown.op != "var" or unknown.sort == REAL
            defines = any(h.op == "eq" and (is_real or unknown in h.args) for h in solved)
            interval = self.ranges.get_range(unknown)
            unbounded = interval.lo is None or interval.hi is None
            return defines, len(solved) == len(coupled), any(unknown in h.args for h in coupled), unbounded, is_real

        while remaining:
            # Critical points may depend on other variables, so the seed selects which variable is sampled last.
            last = remaining[self.seed % len(remaining)] if self.critical_points and not plan else None
            if last is None or any(h.op == "eq" for h in pending):
                last = max(reversed(remaining), key=get_priority) if len(remaining) > 1 else remaining[0]
            remaining.remove(last)
            plan.append((last, [h for h, unknowns in pending.items() if last in unknowns]))
            pending = {h: unknowns for h, unknowns in pending.items() if last not in unknowns}
        return plan[::-1], list(pending)

    def sample_column(self, evaluator: BatchEvaluator, unknown: Term, constraints: Sequence[Term]) -> Column:
        row_count = len(evaluator)
        spend_effort(6 * row_count)
        lo, hi = _to_sample_bounds(self.ranges.get_range(unknown))
        lower_bounds, upper_bounds = [lo] * row_count, [hi] * row_count
        exact: list[list[SampleBound]] = [[] for _ in range(row_count)]
        for constraint in constraints:
            if constraint.op not in ("lt", "le", "eq") or is_constant_bound(constraint):
                continue
            difference = get_relation_difference(constraint)
            for root in guess_solutions(difference, unknown):
                values, attained = evaluator.evaluate(root), constraint.op != "lt"
                directions: Sequence[int | None] = [0] * row_count
                if constraint.op != "eq":
                    directions = _find_feasible_directions(evaluator, difference, unknown, values)
                for position, (value, direction) in enumerate(zip(values, directions, strict=True)):
                    low, high = lower_bounds[position], upper_bounds[position]
                    if direction == 0 and value.is_finite():
                        exact[position].append((value, root, True))
                    elif direction == 1 and (low is None or not value < low[0]):
                        lower_bounds[position] = value, root, attained
                    elif direction == -1 and (high is None or not value > high[0]):
                        upper_bounds[position] = value, root, attained
        critical_points = [p for p in self.critical_points.get(unknown, ()) if p.free <= evaluator.columns.keys()]
        exact_values = self.exact_values[unknown] = {}
        is_integer = unknown.op == "var" and unknown.sort == INTEGER
        column = []
        for position, random_bits in enumerate(self._get_random_bits(unknown, evaluator.rows)):
            low, high = lower_bounds[position], upper_bounds[position]
            if exact[position]:
                low = high = exact[position][random_bits % len(exact[position])]
            elif critical_points and random_bits % 5:
                critical_point = critical_points[random_bits // 5 % len(critical_points)]
                low = high = evaluator.evaluate(critical_point)[position], critical_point, True
                if random_bits % 5 > 2:  # near the critical point
                    low, high = (low, None) if random_bits % 5 == 3 else (None, high)
            value, exact_value = self._choose_value(low, high, random_bits >> 8, is_integer)
            column.append(value)
            if exact_value is not None:
                exact_values[evaluator.rows[position]] = exact_value
        return column

    def _get_random_bits(self, unknown: Term, rows: Sequence[int]) -> list[int]:
        random_table, start, stride = _get_random_table(), unknown.key + 977 * self.seed, 1 + unknown.key % 61
        return [random_table[(start + stride * row) % len(random_table)] for row in rows]

    def _choose_value(
        self, low: SampleBound | None, high: SampleBound | None, random_bits: int, is_integer: bool
    ) -> tuple[arb, Term | None]:
        """Return a value between `low` and `high`, and its exact term if it equals one of them."""
        distances, flip = self.profile.distances, random_bits & 1
        distance = distances[(random_bits >> 1) % len(distances)]
        if low is high and low is not None:
            return (_round_to_integer(low[0]), None) if is_integer else low[:2]
        if low is not None and high is not None and low[0] > high[0]:  # as for |x| >= 3
            low, high = (low, None) if flip else (None, high)
        if is_integer:
            low, high = low and _round_bound_inward(low, 1), high and _round_bound_inward(high, -1)
        is_downward = flip if (low is None) == (high is None) else low is None
        start = (high if is_downward else low) or (balls.ZERO, ZERO, True)
        if distance is None and start[2]:
            return start[0], None if is_integer else start[1]
        step = distance or ONE_BALL
        if low is not None and high is not None:
            step = (high[0] - low[0]) * (step / (ONE_BALL + step) if step >= ONE_BALL else step)
        elif random_bits & 6 == 0 and abs(start[0]) > 4:
            step *= abs(start[0])
        if is_integer:
            step = _round_to_integer(step if high and low else step + HALF_BALL)
        return start[0] - step if is_downward else start[0] + step, None

    def _sample_unconstrained(self, unknown: Term, indices: Sequence[Column], rows: Sequence[int]) -> Column:
        """Return values for an unknown that occurs in no hypothesis, or for the elements of a sequence."""
        if get_function_symbol(unknown) in self.rigid_symbols:
            return [balls.NAN] * len(rows)
        if unknown.op != "apply":
            if unknown.op == "var" and unknown.sort not in (REAL, INTEGER):
                return [balls.NAN] * len(rows)
            bounds = _to_sample_bounds(self.ranges.get_range(unknown))
            is_integer = unknown.op == "var" and unknown.sort == INTEGER
            all_bits = self._get_random_bits(unknown, rows)
            return [self._choose_value(*bounds, random_bits >> 8, is_integer)[0] for random_bits in all_bits]
        function = unknown.args[0]
        if function not in self._entry_ranges:
            self._entry_ranges[function] = self._compute_entry_range(function)
        bounds = _to_sample_bounds(self._entry_ranges[function])
        random_table, column = _get_random_table(), []
        for random_bits, *index_values in zip(self._get_random_bits(function, rows), *indices, strict=True):
            if all(index.is_exact() and abs(index) < 2**50 for index in index_values):
                entry_bits = random_table[(random_bits + hash(tuple(map(float, index_values)))) % len(random_table)]
                column.append(self._choose_value(*bounds, entry_bits >> 8, is_integer=False)[0])
            else:
                column.append(balls.NAN)
        return column

    def _compute_entry_range(self, function: Term) -> Interval:
        ranges, entry = RangeAnalysis(self.ranges), None
        for hypothesis in self.hypotheses:
            _, body = split_quantifiers(hypothesis)
            entries = [part for part in iter_subterms(body) if part.op == "apply" and part.args[0] is function]
            if len(entries) == 1:
                entry = entry if entry is not None else entries[0]
                for part in get_conjuncts(body):
                    ranges.add_fact(derive_assumption(substitute(part, {entries[0]: entry})))
        return REAL_LINE if entry is None else ranges.get_range(entry)

    def get_exact_point(
        self, evaluator: BatchEvaluator, position: int, unknowns: Iterable[Term], tolerance: float = 0
    ) -> dict[Term, Term]:
        """Return the row at `position` as closed terms: rationals, except on an irrational boundary.

        A real value may be rounded by the relative `tolerance`.
        """
        point: dict[Term, Term] = {}
        for unknown in dict.fromkeys([*self.exact_values, *unknowns]):
            exact_value = self.exact_values.get(unknown, {}).get(evaluator.rows[position])
            if exact_value is not None and exact_value.free <= point.keys():
                point[unknown] = fold_constants(substitute(exact_value, point))
            else:
                with balls.WorkingPrecision(evaluator.bits):
                    value = evaluator.evaluate(unknown)[position]
                    ball = value if value.is_exact() else value * arb(1, tolerance)
                    point[unknown] = make_number(find_simplest_in_ball(ball))
        return {unknown: point[unknown] for unknown in point if unknown.op == "var"}


def is_constant_bound(formula: Term) -> bool:
    """Return whether `formula` compares a variable with a number, so that the variable's range subsumes it."""
    return formula.op in ("lt", "le") and {operand.op for operand in formula.args} == {"var", "num"}


def _filter_satisfying(evaluator: BatchEvaluator, constraints: Sequence[Term]) -> BatchEvaluator:
    for constraint in constraints:
        if "converges" not in constraint.ops:
            evaluator = evaluator.select_satisfying(constraint, use_tolerance=True)
    return evaluator


def _to_sample_bounds(interval: Interval) -> tuple[SampleBound | None, SampleBound | None]:
    low = None if interval.lo is None else (arb(interval.lo), make_number(interval.lo), not interval.lo_open)
    return low, None if interval.hi is None else (arb(interval.hi), make_number(interval.hi), not interval.hi_open)


def _find_feasible_directions(evaluator: BatchEvaluator, term: Term, unknown: Term, roots: Column) -> list[int | None]:
    """Return, for each of `roots`, 1 if `term` is positive just above it, and -1 if just below it."""
    if term.op == "add" and sum(unknown.free <= arg.free for arg in term.args) == 1:
        for sign, part in ((1, unknown), (-1, -unknown)):
            if part in term.args:
                return [sign if root.is_finite() else None for root in roots]
    columns = {known: column for known, column in evaluator.columns.items() if not unknown.free <= known.free}
    columns[unknown] = [root + (abs(root) + 2.0**-30) * 2.0**-30 for root in roots]
    values_above = BatchEvaluator(evaluator.rows, columns, evaluator.source, evaluator.bits).evaluate(term)
    directions = [1 if value > balls.ZERO else -1 for value in values_above]
    return [direction if root.is_finite() else None for root, direction in zip(roots, directions, strict=True)]


def _round_to_integer(value: arb) -> arb:
    return (value.mid() + HALF_BALL).mid().floor() if value.is_finite() else value


def _round_bound_inward(bound: SampleBound, direction: int) -> SampleBound:
    value, formula, attained = bound
    nearest = _round_to_integer(value)
    is_inside = attained if is_near_zero(nearest - value) else (nearest - value) * direction > 0
    return nearest if is_inside else nearest + direction, formula, True


def make_ranges(hypotheses: Iterable[Term]) -> RangeAnalysis:
    ranges = RangeAnalysis()
    for hypothesis in sorted(hypotheses, key=lambda formula: len(formula.free)):
        ranges.add_fact(derive_assumption(hypothesis))
    return ranges


def sample_points(problem: Problem, count: int) -> list[dict[Term, Term]]:
    """Return up to `count` exact points that satisfy the hypotheses of `problem`, boundary points included."""
    hypotheses = get_conjuncts(make_sequent(problem)[0])
    unknowns = [variable for variable in problem.variables if variable.sort in (REAL, INTEGER)]
    sampler = PointSampler(hypotheses, make_ranges(hypotheses))
    points: dict[tuple[Term, ...], dict[Term, Term]] = {}
    for size in (2 * count, 20 * count) if unknowns else (1,):
        evaluator = sampler.sample(size)
        for position in range(len(evaluator)):
            point = sampler.get_exact_point(evaluator, position, unknowns, tolerance=1e-6)
            if len(points) < count and not any(_is_violated(hypothesis, point) for hypothesis in hypotheses):
                points[tuple(point.values())] = point
            if len(points) == count:
                break
        if len(evaluator) > count // 2:
            break
    return list(points.values())


def _is_violated(hypothesis: Term, point: Mapping[Term, Term]) -> bool:
    try:
        return not evaluate_formula(hypothesis, point, [PRECISION_BITS])
    except UndefinedError:
        return True
    except UndecidedError:
        return hypothesis.op in ("lt", "ne")  # the sides are numerically equal
