"""Partition the real line into regions, and prove the outcome of a univariate claim on each with the kernel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import monotonic

from flint import fmpq

from symvc.automation.refutation.point_sampler import make_ranges
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.certified.bracketing import RelationDifference, choose_split_point
from symvc.bounds.certified.enclosure import GUARD_DIGITS, digits_to_bits
from symvc.bounds.certified.regions import Region, RegionOutcome, get_magnitude_band, is_point, split_around
from symvc.bounds.certified.tails import prove_on_tail
from symvc.bounds.symbolic.assumptions import DEFAULT_EFFORT, LOW_EFFORT, try_prove
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import DeadlineExceeded, get_deadline, time_limit
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import derive_by_evaluation
from symvc.kernel.interval_derivatives import SegmentAnalysis, make_interval_condition
from symvc.kernel.intervals import RATIONAL_ZERO, Interval, get_hull, intersect, round_to_integers
from symvc.kernel.problem import Problem
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import (
    INTEGER,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    get_relation_difference,
    iter_subterms,
    make_and,
    make_number,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    TRUE_THEOREM,
    Theorem,
    apply_case_split,
    apply_cut,
    apply_rewrite,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
    require,
)
from symvc.printing.simplification import get_summands, simplify_term

MAX_SEGMENTS, MAX_FAR_SEGMENTS = 1500, 200
MAX_ENUMERATED_INTEGERS = 3
SPLIT_LIMIT = fmpq(2) ** 128  # a tail is split beyond this only if sampling detects a sign change there
MAX_BITS = 2**17
PROVER_TAIL_START = 16
ASYMPTOTIC_START = fmpq(2**32)  # a tail that starts here or later may be decided by its leading terms
MIN_RELATIVE_WIDTH = fmpq(2) ** -48


class TruthPartition:
    def __init__(self, problem: Problem, x: Term, digits: int) -> None:
        self.x, self.digits = x, max(digits + GUARD_DIGITS, 20)
        self.hypothesis, self.claim = make_sequent(problem)
        self.domain = self._round_to_sort(make_ranges(get_conjuncts(self.hypothesis)).get_range(x))
        parts = list(iter_subterms(self.hypothesis, self.claim, under_binders=False))
        heights = [part.data.height_bits() for part in parts if part.op == "num"]
        self.bits = digits_to_bits(20) + min(max(heights, default=0), 2**15)
        self._differences = [
            RelationDifference(part, x, self.bits) for part in parts if part.op in RELATIONS and x in part.free
        ]

    def compute_regions(self) -> list[Region]:
        """Return the maximal regions from left to right."""
        below = intersect(self.domain, Interval(None, ASYMPTOTIC_START))
        above = intersect(self.domain, Interval(ASYMPTOTIC_START, None, self.x.sort == INTEGER))
        with time_limit(0.8 * (get_deadline() - monotonic())):  # the remaining time is for merging
            near_regions = list(self._iter_regions(below))  # these come first, in case of a timeout
            all_regions = [*self._iter_regions(above), *near_regions]
        return list(self._merge_adjacent(all_regions))[::-1]

    def _merge_adjacent(self, regions: Iterable[Region]) -> Iterator[Region]:
        right: Region | None = None
        for region in regions:
            if right is not None and region.outcome != right.outcome:
                yield right
                right = None
            right = region if right is None else self._join_regions(region, right)
        if right is not None:
            yield right

    def find_threshold(self) -> tuple[str, Interval | None]:
        """Return a status and, if it is "proved", an enclosure of the threshold from which the claim always holds.

        The upper endpoint is open if the claim holds only strictly above it. The status "never" means that the claim
        holds nowhere; if it only fails for all large values, the status is "unknown".
        """
        last: Region | None = None
        regions = self._merge_adjacent(self._iter_regions(self.domain))
        for region in regions:
            if region.outcome == RegionOutcome.UNKNOWN:
                return "unknown", None
            if region.outcome == RegionOutcome.FAILS:
                if last is None:
                    return "never" if all(map(self.has_no_solution, regions)) else "unknown", None
                break
            if region.outcome == RegionOutcome.HOLDS and last is not None and last.outcome == RegionOutcome.CROSSING:
                return "unknown", None  # the claim may fail inside the crossing region
            if region.outcome == RegionOutcome.HOLDS or (region.outcome == RegionOutcome.CROSSING and last is not None):
                last = region
        if last is None:
            raise ContradictoryHypotheses(f"no value of {self.x.name} meets the conditions")
        if last.outcome == RegionOutcome.CROSSING:
            return "proved", Interval(last.span.lo, last.span.hi)
        return "proved", Interval(last.span.lo, last.span.lo, hi_open=last.span.lo_open)

    def has_no_solution(self, region: Region) -> bool:
        """Whether it is proved that no point of `region` meets both the hypotheses and the claim."""
        if region.outcome == RegionOutcome.CROSSING:
            return self.is_proved_on(negate_formula(self.claim), region.span)
        return region.outcome in (RegionOutcome.FAILS, RegionOutcome.EXCLUDED)

    def is_proved_on(self, goal: Term, span: Interval) -> bool:
        """Whether interval arithmetic proves the core formula `goal` on `span`, without the hypotheses."""
        with suppress(DeadlineExceeded):
            return self._prove(self.make_segment(span), goal, effort=0) is not None
        return False

    def _iter_regions(self, domain: Interval) -> Iterator[Region]:
        """Yield the regions of `domain` lazily, from right to left."""
        pending: list[Region] = [Region(domain, RegionOutcome.UNKNOWN)]
        segment_counts: Counter[int] = Counter()
        is_timed_out = False
        while pending:
            region = pending.pop()
            if (span := self._round_to_sort(region.span)).is_empty:
                continue
            parts: list[Region] = []
            try:
                segment_counts[band := get_magnitude_band(span)] += 1
                if is_timed_out or segment_counts[band] > (MAX_FAR_SEGMENTS if band else MAX_SEGMENTS):
                    pass
                elif region.outcome == RegionOutcome.UNKNOWN:
                    region, parts = self._decide_or_split(span)
                elif region.outcome == RegionOutcome.CROSSING:
                    region = self._classify_crossing(span)
            except DeadlineExceeded:
                is_timed_out = True
            pending += parts
            if not parts:
                yield Region(span, region.outcome, region.theorem)

    def _decide_or_split(self, span: Interval) -> tuple[Region, list[Region]]:
        """Return the region for `span` and, if it is undecided, its subregions.

        Interval arithmetic is tried first. The prover is called on a tail with no detected sign change, and on a point
        or tail that cannot be split.
        """
        region = self._decide_span(span, effort=0)
        if region.theorem:
            return region, []
        parts, is_tail = self._split_span(span), span.lo is None or span.hi is None
        if not parts and (is_tail or is_point(span)):
            region = self._decide_span(span, DEFAULT_EFFORT)
        elif _is_tail_from(span, PROVER_TAIL_START) and not self._has_distant_sign_change(span):
            region = self._decide_span(span, LOW_EFFORT)
        return region, [] if region.theorem else parts

    def _round_to_sort(self, span: Interval) -> Interval:
        return round_to_integers(span) if self.x.sort == INTEGER else span

    # Proving

    def make_segment(self, span: Interval) -> SegmentAnalysis:
        heights = [endpoint.height_bits() for endpoint in span[:2] if endpoint is not None]
        return SegmentAnalysis(self.x, span, self.bits + 2 * max(heights, default=0))

    def _classify_crossing(self, span: Interval) -> Region:
        """Classify a crossing region: it has a root if an equation's sides are continuous and change order in it."""
        if (region := self._decide_span(span, effort=0)).theorem:
            return region
        *domain, last = get_conjuncts(self.claim)
        if last.op == "eq" and "floor" not in last.ops:
            low, high = map(RelationDifference(last, self.x, self.bits).evaluate_at, span[:2])
            closed = self.make_segment(Interval(span.lo, span.hi))
            if low and high and low * high < 0 and self._prove(closed, make_and(self.hypothesis, *domain), effort=0):
                return Region(span, RegionOutcome.ROOT)
        return Region(span, RegionOutcome.CROSSING)

    def _decide_span(self, span: Interval, effort: int) -> Region:
        segment = self.make_segment(span)
        goals = {RegionOutcome.HOLDS: self.claim, RegionOutcome.FAILS: negate_formula(self.claim)}
        if self._prove(segment, self.hypothesis, effort) is None:
            goals = {RegionOutcome.EXCLUDED: negate_formula(self.hypothesis)}
        for outcome, goal in goals.items():
            if theorem := self._prove(segment, goal, effort):
                return Region(span, outcome, self._check_theorem(theorem, goal, span))
        return Region(span, RegionOutcome.UNKNOWN)

    def _check_theorem(self, theorem: Theorem, goal: Term, span: Interval) -> Theorem:
        hypothesis = make_interval_condition(self.x, span)
        theorem = apply_cut(theorem, derive_assumption(hypothesis))
        is_match = theorem.conclusion is goal and theorem.hypotheses <= {hypothesis}
        require(is_match, t"the theorem {theorem} does not match the goal {goal}")
        return theorem

    def _prove(self, segment: SegmentAnalysis, goal: Term, effort: int) -> Theorem | None:
        if goal is TRUE:
            return TRUE_THEOREM
        if goal.op == "and":
            proofs = []
            for part in goal.args:
                if (proof := self._prove(segment, part, effort)) is None:
                    return None
                proofs.append(proof)
            return apply_weakening(derive_conjunction(*proofs), goal)
        if goal.op == "or":
            proof = next(filter(None, (self._prove(segment, part, effort) for part in goal.args)), None)
            return proof and apply_weakening(proof, goal)
        span = segment.interval
        if is_point(span):
            return self._prove_at_point(segment, goal, effort)
        if goal.op in RELATIONS:
            proof = segment.derive_relation(goal) or self._prove_simplified(segment, goal)
            if proof is None and (span.lo is None or span.hi is None):
                proof = SegmentAnalysis(self.x, span, segment.bits, logarithmic=False).derive_relation(goal)
            if proof is None and _is_tail_from(span, ASYMPTOTIC_START):
                proof = prove_on_tail(segment, goal, use_second_order=effort > 0)
            if proof or not effort:
                return proof
        return try_prove(create_context(make_interval_condition(self.x, span)), goal, effort)

    def _prove_simplified(self, segment: SegmentAnalysis, goal: Term) -> Theorem | None:
        """Prove `goal` after cancelling like terms on its two sides, which interval arithmetic cannot do."""
        simplified = simplify_term(get_relation_difference(goal))
        summand_count = sum(len(get_summands(simplify_term(side))) for side in goal.args if side is not ZERO)
        if len(get_summands(simplified)) >= summand_count:
            return None
        proof = segment.derive_relation(make_term(goal.op, ZERO, simplified))
        return proof and create_context(make_interval_condition(self.x, segment.interval)).restate(proof, goal)

    def _prove_at_point(self, segment: SegmentAnalysis, goal: Term, effort: int) -> Theorem | None:
        value = make_number(segment.interval.lo)
        closed = substitute(goal, {self.x: value})
        if effort:
            proof = try_prove(create_context(), closed)
        else:
            proof = derive_by_evaluation(closed, (segment.bits, 8 * segment.bits))
        condition = make_interval_condition(self.x, segment.interval)
        return proof and apply_rewrite(proof, self._prove_by_ranges(eq(self.x, value), condition), goal)

    def _prove_by_ranges(self, goal: Term, *hypotheses: Term) -> Theorem:
        """Derive the bounds on the variable in `goal` from those in `hypotheses`."""
        ranges = RangeAnalysis()
        for hypothesis in hypotheses:
            for part in get_conjuncts(hypothesis):
                ranges.add_fact(apply_weakening(derive_assumption(hypothesis), part))
        proofs = [ranges.derive_relation(part) for part in get_conjuncts(goal)]
        return apply_weakening(derive_conjunction(*filter(None, proofs)), goal)

    def _join_regions(self, left: Region, right: Region) -> Region:
        span = get_hull(left.span, right.span)
        if left.theorem is None or right.theorem is None:
            return Region(span, left.outcome)
        is_in_left = make_interval_condition(self.x, Interval(None, left.span.hi, False, left.span.hi_open))
        is_in_span = make_interval_condition(self.x, span)
        in_left = self._prove_by_ranges(make_interval_condition(self.x, left.span), is_in_span, is_in_left)
        is_in_right = negate_formula(is_in_left)
        in_right = self._prove_by_ranges(make_interval_condition(self.x, right.span), is_in_span, is_in_right)
        theorem = apply_case_split(is_in_left, apply_cut(left.theorem, in_left), apply_cut(right.theorem, in_right))
        return Region(span, left.outcome, self._check_theorem(theorem, left.theorem.conclusion, span))

    # Splitting

    def _split_span(self, span: Interval) -> list[Region]:
        """Return subregions of `span` from left to right, or an empty list if splitting will not help."""
        lo, hi = span[:2]
        if is_point(span):
            return []
        if not (span.is_nonnegative or span.is_nonpositive):
            return split_around(span, RATIONAL_ZERO, RATIONAL_ZERO)
        for endpoint, is_open in ((lo, span.lo_open), (hi, span.hi_open)):
            if endpoint is None or is_open:
                continue
            if endpoint == 0 or any(difference.evaluate_at(endpoint) == 0 for difference in self._differences):
                return split_around(span, endpoint, endpoint)
        if lo is None or hi is None or lo == 0 or hi == 0:
            is_near = 1 / SPLIT_LIMIT < abs(choose_split_point(lo, hi)) < SPLIT_LIMIT
            return self._bisect_span(span) if is_near or self._has_distant_sign_change(span) else []
        if self.x.sort == INTEGER and hi - lo < MAX_ENUMERATED_INTEGERS:
            return split_around(span, lo, lo)
        if self.x.sort != INTEGER and hi - lo < MIN_RELATIVE_WIDTH * abs(lo):
            return []
        for difference in self._differences:
            if bracket := difference.bracket_sign_change(lo, hi, self.digits):
                return split_around(span, *bracket)
        return self._bisect_span(span)

    def _bisect_span(self, span: Interval) -> list[Region]:
        """Split `span` in two. Real halves share the midpoint, since a closed endpoint gives a tighter enclosure."""
        position = choose_split_point(span.lo, span.hi)
        sides = Interval(None, position), Interval(position, None, self.x.sort == INTEGER)
        return [Region(intersect(span, side), RegionOutcome.UNKNOWN) for side in sides]

    def _has_distant_sign_change(self, span: Interval) -> bool:
        """Return whether sampling detects a sign change on a `span` that extends to 0 or infinity."""
        position = choose_split_point(span.lo, span.hi)
        direction = 1 if abs(position) >= 1 else -1
        side = 1 if position > 0 else -1
        distances = (fmpq(2) ** bits for bits in (64, 256, self.bits * 4, min(self.bits * 16, MAX_BITS)))
        distant_points = [side * distance**direction for distance in distances if distance > abs(position) ** direction]
        endpoints = [endpoint for endpoint in span[:2] if endpoint is not None and endpoint != 0]
        for difference in self._differences:
            samples = map(difference.evaluate_at, (*endpoints, position, *distant_points))
            values = (value for value in samples if value is not None)
            first = next(values, None)
            if any(value * first < 0 for value in values):
                return True
        return False


def _is_tail_from(span: Interval, start: fmpq | int) -> bool:
    """Whether `span` has no upper limit, and begins at or after `start`."""
    return span.hi is None and span.lo is not None and span.lo >= start
