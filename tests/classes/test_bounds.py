import math
from decimal import Decimal

from mpmath import mp

from symvc.classes import exponential_bound, massart_bound, sauer_bound


def test_sauers_sum():
    for m in range(12):
        for d in range(-1, 14):
            assert sauer_bound(m, d) == sum(math.comb(m, i) for i in range(d + 1))


def test_bounds_are_rounded_up_at_the_sixth_digit():
    with mp.workdps(40):
        for bound, expected in [
            (exponential_bound(5, 2), (mp.e * 5 / 2) ** 2),
            (exponential_bound(10_000, 200), (mp.e * 50) ** 200),
            (massart_bound(6, 5), mp.sqrt(2 * mp.log(6) / 5)),
        ]:
            assert expected <= mp.mpf(str(bound)) <= expected * (1 + 1e-5)
    assert massart_bound(1, 3) == Decimal(0)


def test_the_exponential_form_is_given_only_where_it_is_a_bound():
    assert exponential_bound(1, 2) is exponential_bound(3, 0) is None
