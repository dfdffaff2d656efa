"""Semidefinite certificates are exact identities, also where every certificate is singular."""

from collections import defaultdict
from itertools import permutations
from random import Random

import pytest
from flint import fmpq

from symvc.automation.semidefinite import find_psd_certificate
from symvc.kernel.budget import run_with_effort_limit


def combine(*terms):
    result = defaultdict(fmpq)
    for factor, form in terms:
        for key, coefficient in form.items():
            result[key] += factor * coefficient
    return {key: coefficient for key, coefficient in result.items() if coefficient}


def make_inner_product(u, v):
    return combine(*((x * y, {(min(i, j), max(i, j)): 1}) for i, x in u.items() for j, y in v.items()))


def assert_certified(target, inequalities=(), equalities=()):
    certificate = find_psd_certificate(target, inequalities, equalities)
    assert certificate is not None
    assert min([certificate.constant, *certificate.inequality_multipliers]) >= 0
    assert all(weight > 0 for weight, _ in certificate.squares)
    assert target == combine(
        (certificate.constant, {None: 1}),
        *zip(certificate.inequality_multipliers, inequalities, strict=True),
        *zip(certificate.equality_multipliers, equalities, strict=True),
        *((weight, make_inner_product(vector, vector)) for weight, vector in certificate.squares),
    )


def make_descent_problem(step_count, rate):
    """Return `f(x_n) - f(x*) <= rate * |x_0 - x*|^2` for gradient descent on a 1-smooth convex f, with step size 1."""
    points, x = [({}, {}, {})], {0: 1}
    for step in range(step_count + 1):
        points.append((x, {step + 1: 1}, {f"f{step}": 1}))
        x = combine((1, x), (-1, {step + 1: 1}))
    inequalities = []
    for (x, g, f), (y, h, e) in permutations(points, 2):
        change = combine((1, g), (-1, h))
        linear_part = make_inner_product(h, combine((1, x), (-1, y)))
        inequalities.append(
            combine((1, f), (-1, e), (-1, linear_part), (fmpq(-1, 2), make_inner_product(change, change)))
        )
    return combine((rate, {(0, 0): 1}), (-1, points[-1][2])), inequalities


@pytest.mark.parametrize("step_count", [1, 2, 3, 5])
def test_tight_rate_of_gradient_descent_is_certified_and_a_smaller_one_is_not(step_count):
    rate = fmpq(1, 4 * step_count + 2)
    assert_certified(*make_descent_problem(step_count, rate))
    assert_certified(*make_descent_problem(step_count, 2 * rate))
    assert find_psd_certificate(*make_descent_problem(step_count, rate - fmpq(1, 10**9)), []) is None


def make_planted_problem(random):
    """Return a problem with a certificate, and with a feasible point of rank 1 or 2 at which the target is zero."""
    size = random.randint(3, 7)
    points = [{i: fmpq(random.randint(-3, 3)) for i in range(2, size)} | {k: fmpq(1)} for k in range(2)]
    points = points[: random.randint(1, 2)]

    def make_active_form():
        form = {(i, j): fmpq(random.randint(-3, 3)) for i in range(size) for j in range(i, size)}
        value = sum(x * point.get(i, 0) * point.get(j, 0) for point in points for (i, j), x in form.items())
        return combine((1, form), (-value, {None: 1}))

    def make_null_square():
        vector = {i: fmpq(random.randint(-2, 2)) for i in range(2, size)}
        vector |= {k: -sum(x * point[i] for i, x in vector.items()) for k, point in enumerate(points)}
        return make_inner_product(vector, vector)

    inequalities, equalities = [make_active_form() for _ in range(random.randint(1, 8))], [make_active_form()]
    terms = [*inequalities[::2], *equalities, *(make_null_square() for _ in range(random.randint(1, size)))]
    target = combine(*((fmpq(random.randint(1, 9), random.randint(1, 7)), form) for form in terms))
    return target, inequalities, equalities


@pytest.mark.parametrize("seed", range(20))
def test_planted_singular_certificate_is_recovered(seed):
    assert_certified(*make_planted_problem(Random(seed)))


def test_degenerate_problems():
    one = fmpq(1)
    assert_certified({})
    assert_certified({None: one})
    assert_certified({"t": one}, [{"t": one, (4, 4): -one}, {}], [{}])
    assert_certified({"t": -one}, [], [{"t": one}, {"t": 2 * one}])
    assert_certified({(0, 1): one}, [{(0, 0): -one}, {(1, 1): -one}])
    assert_certified({None: one * 10**400, (0, 1): one}, [{None: one, (0, 0): -one}, {None: one, (1, 1): -one}])
    for target in ({None: -one}, {"t": one}, {(0, 1): one}, {(0, 0): one, (0, 1): 3 * one, (1, 1): one}):
        assert find_psd_certificate(target, [], []) is None


def test_search_stops_at_the_effort_limit():
    target, inequalities = make_descent_problem(5, fmpq(1, 22))
    assert run_with_effort_limit(1000, lambda: find_psd_certificate(target, inequalities, [])) is None
