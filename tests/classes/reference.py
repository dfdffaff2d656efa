"""Brute-force implementations of the definitions: the oracle of the tests and the baseline of the benchmark."""

from fractions import Fraction
from itertools import combinations, product


def count_dichotomies(rows, points):
    return len({tuple(row[index] for index in points) for row in rows})


def growth_function(rows):
    points = range(len(rows[0]))
    return [max(count_dichotomies(rows, subset) for subset in combinations(points, m)) for m in range(len(points) + 1)]


def vc_dimension(rows):
    points, d = range(len(rows[0])), 0
    while any(count_dichotomies(rows, subset) == 2 ** (d + 1) for subset in combinations(points, d + 1)):
        d += 1
    return d


def rademacher(rows):
    """The labels are -1 and +1."""
    n = len(rows[0])
    sign_vectors = product((1, -1), repeat=n)
    best = (max(sum(s * y for s, y in zip(signs, row, strict=True)) for row in rows) for signs in sign_vectors)
    return Fraction(sum(best), n * 2**n)
