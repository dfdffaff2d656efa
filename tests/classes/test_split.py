from itertools import compress, product

import numpy as np

from symvc.classes import FiniteClass, Split, sauer_bound
from symvc.printing.exhibits import PlainText

EXAMPLE_CLASS = FiniteClass(["01100", "01101", "01110", "10010", "10011", "11001"])


def test_documented_split():
    data = Split(EXAMPLE_CLASS).as_dict()
    assert data["H1"] == {"rows": ["0110", "0111", "1001", "1100"], "vc_dimension": 2}
    assert data["H2"] == {"rows": ["0110", "1001"], "vc_dimension": 1}
    assert [fact["holds"] for fact in data["facts"]] == [True] * 3


def test_the_table_puts_each_pattern_beside_its_row():
    table = Split(EXAMPLE_CLASS).table()
    assert table.groups == [("", 1), ("$H$", 5), ("$H_1$", 4), ("$H_2$", 4)]
    assert table.rows[0] == ["$h_{1}$", *"01100", *"0110", *[""] * 4]
    assert table.rows[1] == ["$h_{2}$", *"01101", *[""] * 4, *"0110"]


def test_names_stay_text_in_the_table():
    heading = Split(FiniteClass(["01"], points=["$x$", "b"])).table().header[1]
    assert isinstance(heading, PlainText) and heading == "$x$"


def test_every_class_on_three_points_at_every_point():
    for members in range(1, 256):
        rows = list(compress(product((-1, 1), repeat=3), map(int, f"{members:08b}")))
        index = members % 3
        split, patterns = Split(FiniteClass(rows), index), [row[:index] + row[index + 1 :] for row in rows]
        assert set(split.first) == set(patterns)
        assert set(split.second) == {pattern for pattern in patterns if patterns.count(pattern) == 2}
        assert all(fact.holds for fact in split.facts())
        assert len(rows) <= sauer_bound(3, split.whole.vc_dimension())


def test_a_fact_can_fail():
    split = Split(EXAMPLE_CLASS)
    split.second = split.first
    assert [fact.holds for fact in split.facts()] == [False, True, False]
    assert "FAILS" in str(split)


def test_a_fact_over_budget_is_left_undecided():
    large = FiniteClass(np.random.default_rng(0).integers(2, size=(1000, 300)), effort=0.001)
    assert [fact.holds for fact in Split(large).facts()] == [True, None, True]


def test_one_point():
    split = Split(FiniteClass(["0", "1"]))
    assert list(split.first) == list(split.second) == [()]
    assert split.table().groups == [("", 1), ("$H$", 1)] and all(fact.holds for fact in split.facts())
