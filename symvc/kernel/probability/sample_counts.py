"""Large i.i.d. samples in a finite model. A sum over the entries depends only on how often each point occurs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from flint import fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.probability.language import make_entry
from symvc.kernel.terms import Term, iter_subterms, make_fresh_variable, make_term, make_variable, substitute

MAX_SAMPLE_SIZE = 5_000


@dataclass(frozen=True)
class SampleCounts:
    """All samples in which each point occurs as often as `counts` says."""

    counts: tuple[tuple[Any, int], ...]


def iter_binomial_law(points: Sequence[tuple[Any, fmpq]], size: int) -> Iterator[tuple[SampleCounts, fmpq]]:
    """Yield the counts of `size` independent draws from two weighted `points`, with their exact probabilities."""
    if len(points) != 2 or size > MAX_SAMPLE_SIZE or not all(weight > 0 for _, weight in points):
        raise UndecidedError
    (first, first_weight), (second, second_weight) = points
    probability = second_weight**size
    for count in range(size + 1):
        spend_effort(2 + size // 50)
        yield SampleCounts(((first, count), (second, size - count))), probability
        probability *= first_weight * (size - count) / (second_weight * (count + 1))


@lru_cache(maxsize=256)
def get_point_summand(summation: Term, sample: Term) -> tuple[Term, Term]:
    """Return a point variable, and the summand of `summation` as a function of that entry of `sample` alone.

    The lower limit must be 1. Raise UndecidedError if the summand depends on the index or on `sample` in another way.
    """
    index, body, _, size = summation.args
    point = make_fresh_variable(make_variable("z", make_entry(sample, index).sort), [body, index, sample])
    marginals = {}
    for part in iter_subterms(body, under_binders=False):  # the mean of one entry is the same at each index
        if part.op == "expect" and part.args[2].op == "iid" and part.args[2].args[1] is size and index not in size.free:
            other_sample, inner, law = part.args
            other_point = make_fresh_variable(make_variable("z", make_entry(other_sample, index).sort), [inner])
            inner = substitute(inner, {make_entry(other_sample, index): other_point})
            if other_sample not in inner.free:
                marginals[part] = make_term("expect", other_point, inner, law.args[0])
    summand = substitute(body, {**marginals, make_entry(sample, index): point})
    if not summand.free.isdisjoint((index, sample)):
        raise UndecidedError
    return point, summand
