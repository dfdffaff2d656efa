"""Compare counting with naive itertools enumeration, on inputs that take it ten seconds; then time large inputs."""

import resource
import sys
from time import process_time

import numpy as np

from symvc.classes import FiniteClass, HalfSpaces, Intervals, Rectangles
from tests.classes import reference

RANDOM = np.random.default_rng(2024)


def make_random_class(hypotheses, points):
    return RANDOM.choice([-1, 1], size=(hypotheses, points)).tolist()


def make_planar_class(family, points):
    """Return only the table of labels, so that no property of `family` can be exploited."""
    return list(family.on(RANDOM.integers(10**6, size=(points, 2))))


COMPARISON_CASES = [
    ("vc_dimension", "random", lambda: make_random_class(250, 19)),
    ("vc_dimension", "half-planes", lambda: make_planar_class(HalfSpaces(), 27)),
    ("vc_dimension", "rectangles", lambda: make_planar_class(Rectangles(), 18)),
    ("vc_dimension", "intervals", lambda: list(Intervals().on(range(46)))),
    ("growth_function", "random", lambda: make_random_class(150, 16)),
    ("growth_function", "random", lambda: make_random_class(20, 19)),
    ("growth_function", "rectangles", lambda: make_planar_class(Rectangles(), 14)),
    ("rademacher", "random", lambda: make_random_class(100, 16)),
    ("rademacher", "random", lambda: make_random_class(2000, 12)),
]
LARGE_CASES = [
    ("vc_dimension", "half-planes", lambda: make_planar_class(HalfSpaces(), 100)),
    ("rademacher", "random", lambda: make_random_class(10_000, 24)),
]


def time_call(function, *arguments):
    start = process_time()
    return function(*arguments), process_time() - start


def compute_with_symvc(quantity, rows):
    """Compute `quantity` from the same lists that the enumeration receives."""
    return getattr(FiniteClass(rows), quantity)()


def format_row_label(quantity, kind, rows):
    return f"{quantity:16}{kind:12}{len(rows):6} x {len(rows[0]):<4}"


def main():
    print(f"{'CPU seconds':41}{'itertools':>10}{'symvc':>9}{'ratio':>9}")
    for quantity, kind, make_rows in COMPARISON_CASES:
        rows = make_rows()
        actual, symvc_seconds = time_call(compute_with_symvc, quantity, rows)
        expected, naive_seconds = time_call(getattr(reference, quantity), rows)
        assert actual == expected
        label = format_row_label(quantity, kind, rows)
        print(f"{label}{naive_seconds:10.1f}{symvc_seconds:9.3f}{naive_seconds / symvc_seconds:8.0f}x", flush=True)
    for quantity, kind, make_rows in LARGE_CASES:
        rows, setup_seconds = time_call(make_rows)
        actual, seconds = time_call(compute_with_symvc, quantity, rows)
        label = format_row_label(quantity, kind, rows)
        print(f"{label}{'':10}{seconds:9.3f}  = {actual}; {setup_seconds:.1f} to make the table")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"peak memory of the whole run: {peak:.0f} MB")


if __name__ == "__main__":
    main()
