import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symvc import SymvcError
from symvc.classes import (
    ConvexSets,
    FeatureClass,
    GeometricClass,
    HalfSpace,
    HalfSpaces,
    Intervals,
    Obstruction,
    PositiveRays,
    Radon,
    Rectangles,
    Rule,
    TooLarge,
)
from symvc.classes.geometry import base
from symvc.classes.geometry.line import Alternation, IntervalUnion
from symvc.classes.geometry.points import to_points
from symvc.classes.geometry.rectangles import BoxEnclosure
from symvc.errors import InternalError

STANDARD = [
    PositiveRays(),
    Intervals(),
    Intervals(2),
    Rectangles(),
    Rectangles(3),
    *(HalfSpaces(d) for d in (1, 2, 3, 5)),
    ConvexSets(),
]
CIRCLES = FeatureClass(lambda x, y: (x, y, x * x + y * y), name="circles")
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


def make_grid_points_strategy(dimension, max_size=6):
    """On so small a grid, points are often collinear or repeated."""
    coordinates = st.sampled_from([0, 1, 2, Fraction(1, 2)] if dimension > 1 else range(7))
    return st.lists(st.tuples(*[coordinates] * dimension), min_size=1, max_size=max_size)


def parametrize_families(families):
    return pytest.mark.parametrize("family", families, ids=lambda family: family.name)


@parametrize_families([*STANDARD, CIRCLES])
@settings(max_examples=12)
@given(data=st.data())
def test_listing_agrees_with_a_certificate_for_every_labelling(family, data):
    points = data.draw(make_grid_points_strategy(family.dimension))
    possible = {decision.labels for decision in family.decide_all(points) if decision.possible}
    listed = family.dichotomies(points)
    assert set(listed) == possible == set(family.on(points))
    assert family.shatters(points) == (len(possible) == 2 ** len(points))
    assert len(possible) <= family.ceiling(len(points))
    for labels, classifier in listed.items():
        assert classifier(points[-1]) == labels[-1]


@given(make_grid_points_strategy(2))
def test_rectangles_agree_with_brute_force(points):
    sides = list(product([-1, 0, Fraction(1, 2), 1, 2], repeat=2))
    tried = {tuple(1 if a <= x <= b and c <= y <= d else -1 for x, y in points) for a, b in sides for c, d in sides}
    assert set(Rectangles().on(points)) == tried


@parametrize_families([family for family in STANDARD if family.vc_dimension() < math.inf])
def test_vc_dimensions(family):
    d = family.vc_dimension()
    assert len(family.on(family.shattered_set())) == 2**d
    for points in np.random.default_rng(0).integers(-9, 9, size=(5, d + 1, family.dimension)):
        assert not family.impossible_labelling(points).possible


def test_convex_sets_shatter_any_number_of_points():
    assert len(ConvexSets().shattered_set(40)) == 40


@parametrize_families([family for family in STANDARD if not isinstance(family, Rectangles)])
def test_closed_forms_are_reached_on_the_moment_curve(family):
    points = [[t**power for power in range(1, family.dimension + 1)] for t in range(9)]
    assert family.on(points).growth_function() == [family.growth(m) for m in range(10)]


def test_collinear_and_repeated_points():
    line = [(0, 0), (1, 1), (2, 2)]
    assert len(HalfSpaces().on(line)) == len(HalfSpaces().on([*line, (1, 1)])) == 6
    assert HalfSpaces().decide(line, "+-+").certificate == Radon({0: Fraction(1, 2), 2: Fraction(1, 2)}, {1: 1})
    assert "repeated" in ConvexSets().decide([(1, 1), ("1.0", "2/2")], [1, 0]).reason


@pytest.mark.parametrize("dimension", [2, 6])
def test_a_difference_at_the_fiftieth_digit_counts(dimension):
    def make_perturbed_line(offset):
        return [(t, t + offset if t == 1 else t, *[0] * (dimension - 2)) for t in range(3)]

    assert HalfSpaces(dimension).decide(make_perturbed_line(Fraction(1, 10**50)), "+-+").possible
    assert not HalfSpaces(dimension).decide(make_perturbed_line(0), "+-+").possible


@pytest.mark.parametrize(("count", "dimension"), [(2000, 2), (120, 25)])
def test_many_points(count, dimension):
    generator = np.random.default_rng(0)
    points = generator.integers(-1000, 1000, size=(count, dimension))
    assert HalfSpaces(dimension).decide(points, points @ generator.integers(-9, 9, dimension) >= 7).possible
    decision = HalfSpaces(dimension).decide(points, generator.integers(2, size=count))
    assert not decision.possible and len(decision.certificate.support) <= dimension + 2


HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("family", "points", "labels", "forged"),
    [
        (HalfSpaces(), SQUARE, (1, -1, 1, -1), HalfSpace((0, 1, 1))),
        (HalfSpaces(), SQUARE, (1, 1, -1, -1), Radon({0: HALF, 2: HALF}, {1: HALF, 3: HALF})),
        (HalfSpaces(), SQUARE, (1, 1, -1, -1), Radon({0: HALF, 1: HALF}, {2: HALF, 3: HALF})),
        (HalfSpaces(1), [0, 1, 2], (1, 1, -1), Radon({0: -1, 1: 2}, {2: 1})),
        (HalfSpaces(1), [1, 2], (1, -1), Radon({0: 2}, {1: 1})),
        (ConvexSets(), SQUARE, (1, -1, 1, -1), Radon({0: HALF, 2: HALF}, {1: HALF, 3: HALF})),
        (Intervals(), [0, 1, 2], (1, -1, 1), IntervalUnion(((0, 0), (2, 2)))),
        (Intervals(2), [0, 1, 2], (1, -1, 1), Alternation((0, 1, 2))),
        (Intervals(), [0, 2, 1], (1, -1, 1), Alternation((0, 1, 2))),
        (Rectangles(), SQUARE, (1, 1, -1, -1), BoxEnclosure(2, (0, 1))),
    ],
)
def test_a_forged_certificate_is_rejected(family, points, labels, forged):
    with pytest.raises(InternalError):
        family.check_certificate(to_points(points), labels, forged)


@dataclass(frozen=True)
class TwoPositives(Obstruction):
    support: tuple = ()

    def holds(self, points, labels):
        first, second = self.support
        return points[first] != points[second] and labels[first] == labels[second] == 1

    def explain(self, points):
        return "two points are positive"


class Singletons(GeometricClass):
    name, dimension = "singletons", 1

    def find(self, points, labels):
        positive = {point: index for index, point in enumerate(points) if labels[index] > 0}
        return TwoPositives(tuple(positive.values())[:2]) if len(positive) > 1 else Rule(lambda *x: x in positive)

    def admits(self, certificate):
        return isinstance(certificate, Rule | TwoPositives)


def test_user_defined_class():
    assert Singletons().on([1, 2, 3, 2]).growth_function() == [1, 2, 3, 4, 4]
    assert Singletons().shatters([1]) and not Singletons().shatters([1, 2])


def test_invalid_certificate_from_user_class_is_rejected():
    class FaultySingletons(Singletons):
        def find(self, points, labels):
            return Rule(lambda x: x > 0)

    with pytest.raises(SymvcError, match="fails its check"):
        FaultySingletons().on([1, 2])


@parametrize_families([Intervals(2), Rectangles(), HalfSpaces(3), ConvexSets(), CIRCLES])
def test_bounds_contain_the_exact_value_past_the_limit(family, monkeypatch):
    points = np.random.default_rng(0).integers(30, size=(11, family.dimension))
    expected = family.summary(points)
    monkeypatch.setattr(base, "MAX_DICHOTOMIES", 64)
    monkeypatch.setattr(base, "SAMPLE_SIZE", 4)
    with pytest.raises(TooLarge):
        family.on(points)
    bounded = family.summary(points)
    assert bounded.hypotheses.exact is None
    assert family.shatters([points[expected.points.index(name)] for name in bounded.shattered])
    pairs = [(bounded.dimension, expected.dimension), (bounded.rademacher, expected.rademacher)]
    for bounds, expected_bounds in [*pairs, *zip(bounded.growth, expected.growth, strict=True)]:
        assert bounds.lower <= expected_bounds.exact <= bounds.upper


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: HalfSpaces().on([(0, 0), (1, 2, 3)]), "point 2 has 3 coordinates, not 2"),
        (lambda: HalfSpaces().on([(0.1, 0)]), "write '0.1' in quotes"),
        (lambda: HalfSpaces().on([]), "from 1 to"),
        (lambda: HalfSpaces().decide(SQUARE, "+-"), "4 points, but 2 labels"),
        (lambda: HalfSpaces(0), "dimension"),
        (lambda: Intervals(0), "number of intervals"),
        (lambda: Intervals().shattered_set(3), "VC dimension is 2"),
        (lambda: Intervals().decide_all(range(13)), "up to 12 points"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(SymvcError, match=message):
        make()
