"""Bounds from what is known of a class on any points: it has at most `ceiling(m)` dichotomies on m of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from symvc.classes.bounds import massart_bound
from symvc.classes.effort import Bounds
from symvc.classes.rademacher import RademacherBounds
from symvc.classes.summary import Summary


def extend_summary(
    sample_summary: Summary, shattered: tuple[str, ...], points: Sequence[str], ceiling: Callable[[int], int]
) -> Summary:
    """Return a summary on all `points`, from one on a sample of them and from a set that is known to be `shattered`."""
    if len(shattered) > len(sample_summary.shattered):
        sample_summary = replace(sample_summary, shattered=shattered, witnesses={})
    d, sample_size = len(sample_summary.shattered), len(sample_summary.points)
    growth = [
        Bounds(max(sample_summary.growth[min(m, sample_size)].lower, 1 << min(m, d)), ceiling(m))
        for m in range(len(points) + 1)
    ]
    # By Jensen's inequality, more points never lower the expected best sum.
    lower = max(sample_summary.rademacher.lower * sample_size, Fraction(d)) / len(points)
    upper = min(Fraction(1), Fraction(massart_bound(growth[-1].upper, len(points))))
    return replace(sample_summary, points=tuple(points), growth=growth, rademacher=RademacherBounds(lower, upper))


def cap_summary(summary: Summary, ceiling: Callable[[int], int]) -> Summary:
    """Lower each upper bound on Π(m) to at most `ceiling(m)`."""
    growth = [Bounds(bounds.lower, min(bounds.upper, ceiling(m))) for m, bounds in enumerate(summary.growth)]
    return replace(summary, growth=growth)
