import csv
import io

import pytest

import symvc


@pytest.fixture(scope="module")
def table():
    return symvc.table("vc-polynomial", "vc-rademacher", d=10, m=[5, 100, 10**4], delta=0.05)


def test_text_marks_what_is_vacuous_or_outside_the_conditions(table):
    rows = [line.split()[3:] for line in str(table).splitlines()[2:5]]
    assert rows == [["vacuous", "-"], ["vacuous", "0.9485"], ["0.2876", "0.1393"]]


def test_csv_keeps_the_numbers(table):
    assert list(csv.reader(io.StringIO(table.csv())))[:2] == [
        ["d", "m", "delta", "vc-polynomial", "vc-rademacher"],
        ["10", "5", "0.05", "6.622", ""],
    ]


def test_formula_header_is_escaped():
    table = symvc.table("-log(delta)/m", "k_1^2/m", m=10, delta=0.1, k_1=1)
    assert table.csv().startswith("m,delta,k_1,'-log(delta)/m,")
    assert r"k\_1\textasciicircum{}2/m \\" in table.latex()


def test_lists_are_combined_or_paired():
    values = {"eps": [0.1, 0.2], "delta": [0.1, 0.2]}
    assert len(symvc.table("hoeffding", **values).results) == 4
    assert [row[0].m for row in symvc.table("hoeffding", paired=True, **values).results] == [150, 29]
    with pytest.raises(symvc.SymvcError, match="same length"):
        symvc.table("hoeffding", paired=True, eps=[0.1, 0.2], delta=[0.1, 0.2, 0.3])


def test_file_suffix_selects_the_format(table, tmp_path):
    table.save(tmp_path / "t.TEX")
    assert (tmp_path / "t.TEX").read_text().splitlines()[1] == r"\toprule"
    with pytest.raises(symvc.SymvcError, match="ends in one of"):
        table.save(tmp_path / "t.xlsx")
