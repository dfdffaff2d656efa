from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symvc import SymvcError
from symvc.classes import Bounds, FiniteClass, Intervals, TooLarge, hypercube, massart_bound, sauer_bound, subset_search
from symvc.classes.effort import WorkBudget
from tests.classes import reference

EXAMPLE_ROWS = ["01100", "01101", "01110", "10010", "10011", "11001"]


def make_random_rows(seed, hypothesis_count, point_count, symmetric=False):
    generator = np.random.default_rng(seed)
    rows = np.where(generator.random((hypothesis_count, point_count)) < generator.choice([0.1, 0.3, 0.5]), 1, -1)
    return (np.vstack([rows, -rows]) if symmetric else rows).tolist()


def make_table_strategy(max_hypotheses, max_points):
    sizes = st.integers(1, max_hypotheses), st.integers(1, max_points)
    return st.builds(make_random_rows, st.integers(0, 10**6), *sizes, st.booleans())


def test_documented_example():
    example = FiniteClass(EXAMPLE_ROWS)
    assert example.growth_function() == [1, 2, 4, 6, 6, 6]
    assert (example.vc_dimension(), example.break_point(), example.rademacher()) == (2, 3, Fraction(47, 80))
    assert example.shatters(["x1", "x4"]) and not example.shatters([0, 1])
    assert example.dichotomies(["x1", "x2"]) == [(-1, 1), (1, -1), (1, 1)]
    assert example.witnesses(["x1"]) == {(-1,): "h1", (1,): "h4"}


@given(make_table_strategy(40, 8))
def test_every_quantity_agrees_with_its_definition(rows):
    finite_class = FiniteClass(rows)
    assert finite_class.vc_dimension() == reference.vc_dimension(rows)
    shattered = finite_class.columns(finite_class.shattered_set())
    assert reference.count_dichotomies(rows, shattered) == 2 ** finite_class.vc_dimension()
    assert finite_class.growth_function() == reference.growth_function(rows)
    for m in range(len(rows[0]) + 1):
        best_subset = finite_class.columns(finite_class.richest_set(m))
        assert len(set(best_subset)) == m and reference.count_dichotomies(rows, best_subset) == finite_class.growth(m)
    assert finite_class.rademacher() == reference.rademacher(rows) <= massart_bound(len(finite_class), len(rows[0]))


@pytest.mark.parametrize("seed", range(12))
def test_the_search_and_the_sweep_agree(seed, monkeypatch):
    monkeypatch.setattr(subset_search, "REPACK_THRESHOLD", [0, 10**9][seed % 2])
    monkeypatch.setattr(hypercube, "MAX_FACES", 3 ** (seed % 4 + 3))
    symmetric = seed % 3 == 0
    table = FiniteClass(make_random_rows(seed, 30 + 25 * seed, 12, symmetric)).table
    for size, (count, subset) in hypercube.find_max_dichotomy_subsets(table, range(2, 12), WorkBudget()).items():
        search = subset_search.SubsetSearch(table, symmetric, size, 0, 1 << size)
        assert search.run(np.inf, WorkBudget())
        assert search.count == count == reference.count_dichotomies(table.tolist(), subset)
        assert reference.count_dichotomies(table.tolist(), search.subset) == count


@given(make_table_strategy(150, 17), st.sampled_from([1e-9, 1e-5, 1e-3]))
def test_bounds_contain_the_exact_value_at_any_effort(rows, effort):
    expected, low_effort = FiniteClass(rows), FiniteClass(rows, effort=effort).summary()
    assert low_effort.dimension.lower <= expected.vc_dimension() <= low_effort.dimension.upper
    assert expected.shatters(low_effort.shattered)
    for bounds, count in zip(low_effort.growth, expected.growth_function(), strict=True):
        assert bounds.lower <= count <= bounds.upper


@pytest.mark.parametrize("hypotheses", [2, 3, 40, 2000])
def test_rademacher_bounds_and_estimate_contain_the_exact_value(hypotheses):
    rows = np.random.default_rng(1).integers(2, size=(hypotheses, 48 if hypotheses == 2 else 25))
    expected = FiniteClass(rows, effort=10).rademacher()
    bounds = FiniteClass(rows, effort=0.002).rademacher_bounds()
    assert bounds.lower <= expected <= bounds.upper
    if hypotheses >= 40:
        low, high = bounds.estimate.interval
        assert low < expected < high < low + 0.1


def test_an_estimate_depends_on_its_seed_alone():
    large = FiniteClass(make_random_rows(0, 50, 80), effort=0.01)
    assert large.rademacher_bounds(1) == large.rademacher_bounds(1) != large.rademacher_bounds(2)


def test_exact_values_over_budget_raise_too_large():
    large = FiniteClass(np.random.default_rng(0).integers(2, size=(1000, 300)), effort=0.01)
    for exact in (large.vc_dimension, large.growth_function, large.rademacher):
        with pytest.raises(TooLarge):
            exact()
    data = large.summary().as_dict()
    assert data["vc_dimension"] is data["rademacher"] is data["growth"][9] is None
    assert data["growth"][:4] == [1, 2, 4, 8] and data["vc_dimension_bounds"][1] == 9
    assert "confidence interval" in str(large.summary()) and "out of reach" in str(large.summary())


def test_more_points_than_a_word_holds():
    intervals = FiniteClass(Intervals().on(range(70)).table)
    assert intervals.vc_dimension_bounds() == Bounds(2, 2)
    assert intervals.growth_function() == [sauer_bound(m, 2) for m in range(71)]


def test_the_extreme_classes():
    single, everything = FiniteClass(["0110"] * 3), FiniteClass(product((0, 1), repeat=7))
    assert (len(single), single.repeats, single.vc_dimension(), single.rademacher()) == (1, 2, 0, 0)
    assert (everything.vc_dimension(), everything.rademacher(), everything.growth(9)) == (7, 1, 128)
    assert "Massart's bound        0" in str(single.summary())
    assert FiniteClass([[]]).summary().as_dict()["growth"] == [1]


def test_a_long_computation_reports_its_progress():
    fractions = []
    FiniteClass(make_random_rows(3, 300, 17), progress=lambda task, fraction: fractions.append(fraction)).summary()
    assert len(set(fractions)) > 3 and 0 <= min(fractions) <= max(fractions) <= 1


@pytest.mark.parametrize("rows", [["01", "10"], ["-+", "+-"], [[False, True], [True, False]], np.eye(2)[::-1]])
def test_label_formats(rows):
    assert list(FiniteClass(rows)) == [(-1, 1), (1, -1)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: FiniteClass([[0, 1], [1]]), "row 2, column 2: 1 label where"),
        (lambda: FiniteClass([[0, 1], [0, -1]]), "row 2, column 2: -1 is a third label"),
        (lambda: FiniteClass(np.array([[0, 1], [0.5, 1]])), "row 2, column 1: 0.5 is not a label"),
        (lambda: FiniteClass([]), "at least one hypothesis"),
        (lambda: FiniteClass("table.csv"), "read_csv"),
        (lambda: FiniteClass([0, 1]), "row 1: expected a sequence"),
        (lambda: FiniteClass(np.zeros((1, 10_001))), "at most 10,000 points"),
        (lambda: FiniteClass(["01"], points="aa"), "two points are named 'a'"),
        (lambda: FiniteClass(["01"], effort=0), "positive number"),
        (lambda: FiniteClass(["01"]).shatters(["x3"]), "no point 'x3'"),
        (lambda: FiniteClass(["01"]).growth(-1), "whole number"),
        (lambda: FiniteClass(["01"]).summary(seed=-1), "seed"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(SymvcError, match=message):
        make()
