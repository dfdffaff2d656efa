"""Minimize the margin of an inequality by random local search from its tightest sample points, in one batch."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import arb

from symvc.automation.batch_evaluator import PRECISION_BITS, BatchEvaluator
from symvc.automation.rationals import find_simplest_in_ball
from symvc.automation.refutation.shrinking import Point
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles import balls
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import INTEGER, Term, get_relation_difference, make_number

START_RANKS = (0, 1, 3, 7, 15, 30, 60, 120, 240, 480)  # walkers start from the points with these ranks
STEPS_PER_GENERATION, MAX_GENERATIONS = 8, 36


@dataclass
class RandomWalker:
    position: list[float]
    margin: float
    step_size: float = 0.3


def minimize_margin(
    start: BatchEvaluator, hypotheses: Sequence[Term], target: Term, unknowns: Sequence[Term], ranges: RangeAnalysis
) -> Iterator[tuple[Point, bool]]:
    """Yield the walkers' final points in order of increasing margin, each with whether `target` fails there."""
    if not unknowns or not target.ops.isdisjoint({"sum", "product"}):
        return
    positions = zip(*([float(value) for value in start.evaluate(x)] for x in unknowns), strict=True)
    margin_by_position = dict(zip(positions, _compute_margins(start, target), strict=True))
    ranked = sorted((margin, position) for position, margin in margin_by_position.items() if 1e-25 < margin < math.inf)
    walkers = [RandomWalker(list(ranked[rank][1]), ranked[rank][0]) for rank in START_RANKS if rank < len(ranked)]
    rng, limits = random.Random(0), [_get_float_bounds(ranges, x) for x in unknowns]
    for _ in range(MAX_GENERATIONS if walkers else 0):
        steps = [(w, _propose_step(w, unknowns, limits, rng)) for w in walkers for _ in range(STEPS_PER_GENERATION)]
        spend_effort(4 * len(steps) * len(unknowns))
        columns = {x: [arb(step[n]) for _, step in steps] for n, x in enumerate(unknowns)}
        evaluator = BatchEvaluator(range(len(steps)), columns)
        for hypothesis in hypotheses:
            evaluator = evaluator.select_satisfying(hypothesis)
        previous_margins = [walker.margin for walker in walkers]
        for row, margin in zip(evaluator.rows, _compute_margins(evaluator, target), strict=True):
            walker, position = steps[row]
            if margin < walker.margin:
                walker.position, walker.margin = position, margin
        for walker, margin in zip(walkers, previous_margins, strict=True):
            walker.step_size = min(1.5, walker.step_size * 1.4) if walker.margin < margin else walker.step_size / 3
        if any(walker.margin < 0 for walker in walkers):
            break
    for walker in sorted(walkers, key=lambda walker: walker.margin)[:3]:
        with balls.WorkingPrecision(PRECISION_BITS):
            values = [make_number(find_simplest_in_ball(arb(value, abs(value) * 1e-15))) for value in walker.position]
        yield dict(zip(unknowns, values, strict=True)), walker.margin < 0


def _get_float_bounds(ranges: RangeAnalysis, x: Term) -> tuple[float, float]:
    lo, hi, _, _ = ranges.get_range(x)
    return -1e300 if lo is None else float(arb(lo)), 1e300 if hi is None else float(arb(hi))


def _propose_step(
    walker: RandomWalker, unknowns: Sequence[Term], limits: list[tuple[float, float]], rng: random.Random
) -> list[float]:
    position = []
    for x, value, (lo, hi) in zip(unknowns, walker.position, limits, strict=True):
        if len(unknowns) == 1 or rng.random() < 0.7:
            scale = rng.choice((abs(value) or 1, min(value - lo, hi - value, 1 + abs(value)) or 1))
            value += rng.gauss(0, walker.step_size) * scale
            value = float(round(value + rng.uniform(-1, 1))) if x.sort == INTEGER and abs(value) < 1e300 else value
        position.append(min(max(value, lo), hi))
    return position


def _compute_margins(evaluator: BatchEvaluator, target: Term) -> list[float]:
    """Return the relative difference of the sides of `target`, which is not small merely because both vanish."""
    margins = []
    columns = [evaluator.evaluate(term) for term in (get_relation_difference(target), *target.args)]
    with balls.WorkingPrecision(evaluator.bits):
        for difference, left, right in zip(*columns, strict=True):
            magnitude = abs(left) + abs(right) if not (left.is_zero() or right.is_zero()) else 1 + abs(difference)
            ratio = difference / magnitude
            margins.append(float(ratio) if ratio > 0 or ratio < 0 else math.inf)
    return margins
