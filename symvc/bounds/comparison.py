"""`compare`: determine which bound is tighter at which sample sizes, with each crossover proved."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from flint import fmpq

from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.bound import EPS, Bound, M, describe_invalid_bounds, parse_exact_values
from symvc.bounds.catalogue import resolve_bounds
from symvc.bounds.certified.enclosure import Enclosure, compute_enclosure
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.certified.regions import RegionOutcome
from symvc.bounds.certified.solution_intervals import SolutionInterval, compute_solution_intervals
from symvc.bounds.curves import BoundCurve
from symvc.bounds.display import DisplayableResult
from symvc.bounds.guarantee import (
    Guarantee,
    compute_guarantee,
    get_common_quantity,
    get_unknown_quantity,
    validate_parameter_names,
)
from symvc.bounds.implicit import compare_implicit
from symvc.bounds.query import DEFAULT_TIMEOUT, is_proved, suppress_timeout
from symvc.bounds.symbolic.assumptions import Assumptions, SolveFailure
from symvc.bounds.symbolic.asymptotics import AsymptoticAnalyzer
from symvc.bounds.symbolic.lemmas import A, B
from symvc.bounds.symbolic.monomials import split_by_variable
from symvc.errors import SymvcError
from symvc.kernel.evaluator import UndecidedError, UndefinedError
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import ONE, Term, eq, iter_subterms, make_and, make_number, make_or, make_term, mul, substitute
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.simplification import merge_roots, simplify_term, to_textbook_form

DIGITS = 4


def compare(*specs: object, timeout: float = DEFAULT_TIMEOUT, **values: object) -> Comparison | Ranking:
    """Compare bounds.

    Given one of eps and delta, compare the other as a function of m. Given two of m, eps and delta, rank the bounds
    by the third.
    """
    bounds = resolve_bounds(specs)
    if len(bounds) < 2:
        raise SymvcError("a comparison needs at least two different bounds")
    validate_parameter_names(bounds, values)
    points = [bound.bind_values(values) for bound in bounds]
    warnings = tuple(describe_invalid_bounds(bounds, [parse_exact_values(values)]))
    if all(sum(q not in point for q in bound.quantities) <= 1 for bound, point in zip(bounds, points, strict=True)):
        return Ranking(_rank_bounds(bounds, points, timeout), warnings)
    curves = [BoundCurve.from_values(bound, values) for bound in bounds]
    get_common_quantity(curve.quantity for curve in curves)
    pairs = tuple(_compare_pair(*pair, timeout) for pair in combinations(curves, 2))
    thresholds = tuple((curve.bound, curve.find_threshold(ONE)) for curve in curves)
    return Comparison(pairs, thresholds, warnings)


@dataclass(frozen=True)
class PairwiseComparison:
    first: BoundCurve
    second: BoundCurve
    intervals: tuple[SolutionInterval, ...]  # the outcome is that of "the first is below the second"
    ratio: Term | None  # the leading term of first/second, which is not proved
    may_tie: bool  # if False, second < first is proved wherever first < second fails

    @property
    def crossovers(self) -> list[int]:
        """The values of m at which the order of the two bounds changes."""
        decided = {RegionOutcome.HOLDS, RegionOutcome.FAILS}
        changes = (after for before, after in pairwise(self.intervals) if {before.outcome, after.outcome} == decided)
        return [interval.lo for interval in changes if isinstance(interval.lo, int)]

    def iter_sentences(self) -> Iterator[ProseLine]:
        first, second = self.first.bound, self.second.bound
        yield make_prose_line(f"{first.name} against {second.name}")
        adjective = "smaller" if first.failure or second.failure else "tighter"
        labels = {
            RegionOutcome.HOLDS: f"{first.name} is {adjective} for ",
            RegionOutcome.FAILS: f"{second.name} is {adjective}{' or equal' if self.may_tie else ''} for ",
            RegionOutcome.UNKNOWN: "not decided for ",
        }
        for outcome in dict.fromkeys(interval.outcome for interval in self.intervals):
            condition = make_or(*(interval.formula for interval in self.intervals if interval.outcome == outcome))
            yield make_prose_line(t"{labels[outcome]}{condition}", depth=1)
        if not self.intervals:
            reason = "their conditions hold together for no m, or the timeout was reached"
            yield make_prose_line(f"not decided: {reason}", depth=1)
        elif self.ratio is not None:
            yield make_prose_line(t"to leading order, their ratio is {self.ratio}", depth=1)


@dataclass(frozen=True, repr=False)
class Comparison(DisplayableResult):
    pairs: tuple[PairwiseComparison, ...]
    nonvacuous_thresholds: tuple[tuple[Bound, int | None], ...]  # each bound is below 1 for all m >= its threshold
    warnings: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        outcomes = [interval.outcome for pair in self.pairs for interval in pair.intervals]
        is_decided = all(pair.intervals for pair in self.pairs) and RegionOutcome.UNKNOWN not in outcomes
        return "proved" if is_decided else "unknown"

    @property
    def crossovers(self) -> list[int]:
        return sorted({m for pair in self.pairs for m in pair.crossovers})

    def iter_sentences(self) -> Iterator[ProseLine]:
        for pair in self.pairs:
            yield from pair.iter_sentences()
        for bound, threshold in self.nonvacuous_thresholds:
            if threshold is not None and not bound.failure:
                condition = make_term("ge", M, make_number(threshold))
                yield make_prose_line(t"{bound.name} is below 1, and so not vacuous, for {condition}")
        yield from map(make_prose_line, self.warnings)


def _compare_pair(first: BoundCurve, second: BoundCurve, timeout: float) -> PairwiseComparison:
    """Compare two curves. If one has no closed form, test its inequality at the value of the other."""
    first, second = (first, second) if second.closed_form else (second, first)
    if second.closed_form is None:
        raise SymvcError(f"neither bound has a closed form for {first.quantity.name}; compare them at a given m")
    level, conditions = second.closed_form
    given = (*first.conditions, *second.conditions, *conditions)
    intervals, ratio, may_tie = [], None, True
    with suppress_timeout(timeout):
        if first.closed_form:
            value, value_conditions = first.closed_form
            if first.quantity is EPS:
                ratio = _estimate_leading_ratio(lower_term(value) / lower_term(level))
            f, g = _reduce_to_logarithms(value, level, timeout / 4)
            partition = TruthPartition(Problem(make_term("lt", f, g), (*given, *value_conditions)), M, DIGITS)
            intervals = compute_solution_intervals(partition, DIGITS)
        else:
            f, g = first.get_sides(level)
            intervals = compare_implicit(first, second, given)
        failing = [interval.formula for interval in intervals if interval.outcome == RegionOutcome.FAILS]
        may_tie = not all(_holds_throughout(make_term("lt", g, f), condition) for condition in failing)
    return PairwiseComparison(first, second, tuple(intervals), ratio, may_tie)


def _holds_throughout(claim: Term, condition: Term) -> bool:
    regions = TruthPartition(Problem(claim, (condition,)), M, DIGITS).compute_regions()
    return all(region.outcome == RegionOutcome.HOLDS for region in regions)


def _reduce_to_logarithms(f: Term, g: Term, timeout: float) -> tuple[Term, Term]:
    """If `f` and `g` differ in one logarithm and increase with it, return the logarithms, which compare faster."""
    f, g = simplify_term(lower_term(f)), simplify_term(lower_term(g))
    if create_context(1 <= M).prove_quickly(eq(f, g)):
        return ONE, ONE
    logs = [[part for part in iter_subterms(side) if part.op == "log" and M in part.free] for side in (f, g)]
    for first, second in product(*logs):
        if substitute(f, {first: A}) is substitute(g, {second: A}):
            low, high = substitute(f, {first: A}), substitute(g, {second: B})
            claims = (make_term("iff", make_term(op, low, high), make_term(op, A, B)) for op in ("lt", "le"))
            if is_proved(make_and(*claims), (1 <= M, eq(low, low), eq(high, high)), timeout):
                return first, second
    return f, g


def _estimate_leading_ratio(quotient: Term) -> Term | None:
    asymptotics = AsymptoticAnalyzer(Assumptions(create_context(), M))
    try:
        constant, varying = split_by_variable(asymptotics.get_leading_term(quotient), M, "mul")
        factor = compute_enclosure(constant, DIGITS).term
    except SolveFailure, UndefinedError, UndecidedError:
        return None
    return to_textbook_form(mul(factor, merge_roots(varying)))


@dataclass(frozen=True, repr=False)
class Ranking(DisplayableResult):
    guarantees: tuple[Guarantee, ...]  # the smallest first
    warnings: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        return "unknown" if any(result.status == "unknown" for result in self.guarantees) else "proved"

    def iter_sentences(self) -> Iterator[ProseLine]:
        smallest = self.guarantees[0]
        for result in self.guarantees:
            annotations = ["a lower bound"] if result.bound.failure else []
            if result.vacuous:
                annotations.append("vacuous")
            if result is not smallest and (ratio := _divide_values(result, smallest)) is not None:
                annotations.append(f"{ratio} times the first")
            suffix = f" ({'; '.join(annotations)})" if annotations else ""
            yield make_prose_line(t"{result.bound.name}: {result.format_headline()}{suffix}")
        yield from map(make_prose_line, self.warnings)


def _rank_bounds(bounds: list[Bound], points: list[dict[Term, Term]], timeout: float) -> tuple[Guarantee, ...]:
    """Return the result of each bound in ascending order. Results without a value come last."""
    get_common_quantity(map(get_unknown_quantity, bounds, points, strict=True))
    results = [compute_guarantee(item, point, 2 * DIGITS, timeout) for item, point in zip(bounds, points, strict=True)]
    ranked = sorted((item for item in results if item.value is not None), key=lambda item: _to_enclosure(item).sort_key)
    return (*ranked, *(item for item in results if item.value is None))


def _to_enclosure(result: Guarantee) -> Enclosure:
    assert result.value is not None
    if isinstance(result.value, Enclosure):
        return result.value
    return Enclosure(result.value, result.value, 0, result.value)


def _divide_values(numerator: Guarantee, denominator: Guarantee) -> Enclosure | None:
    """Return None unless both have a value, and the denominator's is positive."""
    if numerator.value is None or denominator.value is None:
        return None
    dividend, divisor = _to_enclosure(numerator), _to_enclosure(denominator)
    if divisor.low <= 0:
        return None
    quotient = fmpq(dividend.nearest, divisor.nearest)
    return Enclosure.from_bounds(quotient, quotient, DIGITS, dividend.exponent - divisor.exponent)
