from itertools import count
from random import Random

from flint import fmpq

from symvc.automation.rationals import find_simplest_between


def test_simplest_rational_has_the_smallest_denominator():
    random = Random(0)
    for _ in range(200):
        lo = fmpq(random.randint(-300, 300), random.randint(1, 60))
        hi = lo + fmpq(random.randint(0, 3), random.randint(1, 200))
        simplest = find_simplest_between(lo, hi)
        assert lo <= simplest <= hi
        assert simplest.q == next(q for q in count(1) if (lo * q).ceil() <= hi * q)
