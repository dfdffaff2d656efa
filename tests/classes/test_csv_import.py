from fractions import Fraction

import pytest

from symvc import SymvcError
from symvc.classes import read_csv, read_points_csv

ROWS = [(-1, 1, 1), (1, -1, 1), (1, 1, -1), (-1, -1, -1)]


@pytest.fixture
def write_csv(tmp_path):
    def write(content):
        (path := tmp_path / "table.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    ("text", "first_point", "first_name"),
    [
        ("0,1,1\n1,0,1\n1,1,0\n0,0,0", "x1", "h1"),
        ("-1,+1,+1\n+1,−1,+1\n1,1,-1\n-1,-1,-1\n", "x1", "h1"),
        ("\ufeffa;b;c\r\n0;1,0;1\r\n;;\r\n1;0;1\r\n1;1;0\r\n0;0;0\r\n", "a", "h1"),
        ("My class,,,\n\n,a,b,c\nf,0,1,1\ng,1,0,1\nh,1,1,0\nk,0,0,0\n", "a", "f"),
        ("f\t0\t1\t1\ng\t1\t0\t1\nh\t1\t1\t0\nk\t0\t0\t0\n", "x1", "f"),
        ('"a" "b" "c"\n"f" 0 1 1\n"g" 1 0 1\n"h" 1 1 0\n"k" 0 0 0\n', "a", "f"),
        (",0,1,2\n0,0,1,1\n1,1,0,1\n2,1,1,0\n3,0,0,0\n", "0", "0"),
        ("ID,10,20,30\n7,0,1,1\n5,1,0,1\n6,1,1,0\n1,0,0,0\n", "10", "7"),
        ("a,b,c,rule\n0,1,1,f\n1,0,1,g\n1,1,0,h\n0,0,0,k\n", "a", "f"),
        ("FALSE,TRUE,TRUE\nTRUE,FALSE,TRUE\nTRUE,TRUE,FALSE\nFALSE,FALSE,FALSE\n", "x1", "h1"),
        ("# from numpy\n0.0e+00 1.0e+00 1.0e+00\n1. 0. 1.\n1 1 0\n0 0 0\n", "x1", "h1"),
        ("```csv\n0,1,1\n1,0,1\n1,1,0\n0,0,0\n```\n", "x1", "h1"),
        ("#1 rule,0,1,1\n# 1,1,1,1\n#2,1,0,1\n#3,1,1,0\n#4,0,0,0\n", "x1", "#1 rule"),
        ("011\n101\n110\n000\n", "x1", "h1"),
        ("f,-++\ng,+-+\nh,++-\nk,---\n", "x1", "f"),
    ],
)
def test_forms_of_one_table(write_csv, text, first_point, first_name):
    table = read_csv(write_csv(text))
    assert (list(table), table.points[0], table.name(0)) == (ROWS, first_point, first_name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("separator", "newline"), [("\t", "\r\n"), (";", "\r\n"), (",", "\r")])
def test_the_encodings_of_excel_give_the_same_table(write_csv, encoding, separator, newline):
    text = "name,Größe,été,n°3 – €\nrègle,0,1,1\ng,1,0,1\nh,1,1,0\nk,0,0,0\n"
    table = read_csv(write_csv(text.replace(",", separator).replace("\n", newline).encode(encoding)))
    assert (list(table), table.points, table.name(0)) == (ROWS, ("Größe", "été", "n°3 – €"), "règle")


@pytest.mark.parametrize("name", ["×−b×ay", "θx×點×θ", "δ₁"])
def test_valid_utf_8_is_never_read_as_another_encoding(write_csv, name):
    assert read_csv(write_csv(f"c,{name}\r\n−1,1\r\n1,−1\r\n")).points == ("c", name)


def test_header_and_row_names_override_detection(write_csv):
    table = read_csv(write_csv("1,0,1\n0,1,1\n1,0,0\n"), header=True, row_names=True)
    assert (list(table), table.points) == ([(1, 1), (-1, -1)], ("0", "1"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n0,1,1\n\n1,0\n", "row 4, column 3: this row has 2 cells, not 3"),
        ("0,1\n1,0,1\n1,1\n", "row 2, column 3: this row has 3 cells, not 2"),
        (",a,b\nf,0,1\ng,1,2\n", "row 3, column 3: '2' is not a label"),
        ("0,1,2\n1,0,1\n", "row 1, column 3: '2' is not a label"),
        ("0,1\n2,0\n1,1\n", "row 2, column 1: '2' is not a label"),
        ("0,x,1\n1,0,1\n", "row 1, column 2: 'x' is not a label"),
        ("0,1,0\n1,-1,0\n", "row 2, column 2: '-1' is a third label"),
        ("0,,1\n1,0,1\n", "row 1, column 2: the cell is empty"),
        ("0,1,yes\n1,0,no\n1,1,no\n", "row 1, column 3: 'yes' is not a label"),
        ("011\n10\n", "row 2, column 3"),
        ("a,a\n0,1\n", "row 1, column 2: two points are named 'a'"),
        ("a,b\n", "nothing follows"),
        pytest.param("0\n" * 1_100_000, "more than 1,048,576 lines", id="too long"),
        ("\n", "holds no table"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xb5\x81", "not text in UTF-8"),
        ("0,1\n".encode("utf-16")[:-1], "not text in UTF-8"),
    ],
)
def test_a_bad_table_reports_the_location_and_the_cause(write_csv, content, message):
    with pytest.raises(SymvcError, match=message):
        read_csv(write_csv(content))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0.1,2\n1/3,-4\n", None),
        ("x;y\n0,1;2\n1/3;-4\n", None),
        ("Y,X\n2,0.1\n-4,1/3\n", None),
        ("id,x,y\n1,1e-1,2\n2,1/3,-4\n", ["1", "2"]),
        ("p,.1,2\nq,1/3,−4\n", ["p", "q"]),
    ],
)
def test_points_are_exact(write_csv, text, names):
    assert read_points_csv(write_csv(text)) == (((Fraction(1, 10), 2), (Fraction(1, 3), -4)), names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,234;5\n1;2\n", "row 1, column 1: '1,234' is not a number"),
        ("1,2\n3,1/0\n", "row 2, column 2: 1/0 divides by zero"),
        ("p,1,2\nq,3,4\nTotal,4,6\n", "row 3, column 1: 'Total' would be read as a point"),
        ("x,y,label\n1,2,1\n", "row 1, column 3: 'label' would be read as a coordinate"),
    ],
)
def test_bad_points(write_csv, text, message):
    with pytest.raises(SymvcError, match=message):
        read_points_csv(write_csv(text))
