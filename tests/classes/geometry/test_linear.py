from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symvc import SymvcError
from symvc.classes import HalfSpace, HalfSpaces, Shattering, TwoLayers, basis_points, find_dependence

SMALL = st.integers(-2, 2)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_theta_gives_the_labels_themselves(d):
    shattering = Shattering(basis_points(d))
    for labels in product((1, -1), repeat=d + 1):
        assert tuple(map(shattering.classifier(labels).value, shattering.points)) == labels


def test_any_independent_points_in_many_dimensions():
    generator = np.random.default_rng(0)
    shattering, labels = Shattering(generator.integers(99, size=(41, 40))), generator.choice([1, -1], 41).tolist()
    assert list(map(shattering.classifier(labels), shattering.points)) == labels


def test_dependent_points_are_not_shattered():
    with pytest.raises(SymvcError, match="x3 = -x1 \\+ 2 x2"):
        Shattering([(0, 0), (1, 1), (2, 2)])


@given(st.integers(1, 4).flatmap(lambda d: st.lists(st.tuples(*[SMALL] * d), min_size=d + 2, max_size=d + 2)))
def test_d_plus_two_points_have_an_impossible_labelling(points):
    dependence = find_dependence(points)
    vectors = np.array([(1, *point) for point in points], object)
    index = len(dependence.alphas)
    assert (np.array(dependence.alphas) @ vectors[:index] == vectors[index]).all()
    assert not HalfSpaces(len(points[0])).decide(points, dependence.labels).possible


def test_numbers_of_any_length_are_printed():
    points = [(0, 0), (Fraction(1, 3**5000), 1), (1, Fraction(1, 7**4000)), (5, 5)]
    assert len(str(find_dependence(points))) > 4300 < len(HalfSpaces().impossible_labelling(points).reason)


def test_the_sign_of_zero_is_plus():
    assert HalfSpace((-1, 1, 0))(1, 7) == 1


@given(st.tuples(SMALL, SMALL, SMALL), SMALL, SMALL)
def test_a_second_layer_collapses(theta, weight, bias):
    grid = list(product(range(-2, 3), repeat=2))
    collapsed = TwoLayers(HalfSpace(theta), weight, bias).collapse(grid)
    for x, y in grid:
        inner = 1 if theta[0] + theta[1] * x + theta[2] * y >= 0 else -1
        assert collapsed(x, y) == (1 if weight * inner + bias >= 0 else -1)
