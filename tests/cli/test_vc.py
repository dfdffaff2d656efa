import pytest

EXAMPLE_TABLE = ",a,b,c,d,e\nh1,0,1,1,0,0\nh2,0,1,1,0,1\nh3,0,1,1,1,0\nh4,1,0,0,1,0\nh5,1,0,0,1,1\nh6,1,1,0,0,1\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(EXAMPLE_TABLE)
    (tmp_path / "square.csv").write_text("x,y\n0,0\n1,0\n1,1\n0,1\n")
    (tmp_path / "line.csv").write_text("1\n2\n3\n4\n5\n")


def test_json(cli):
    result = cli("vc", "table.csv", "--json", "--split")
    data = result.json
    assert result.status == 0
    assert (data["vc_dimension"], data["growth"], data["rademacher"]) == (2, [1, 2, 4, 6, 6, 6], "47/80")
    assert (data["break_point"], data["shattered_set"], data["sauer_bound"][-1]) == (3, ["a", "d"], 16)
    assert data["split"]["H2"]["rows"] == ["0110", "1001"]


def test_text_output_lists_exact_values_and_bounds(cli):
    lines = [line.split() for line in cli("vc", "table.csv").out.splitlines()]
    assert ["5", "6", "32", "16", "46.1817"] in lines and ["Massart's", "bound", "0.846584"] in lines


@pytest.mark.parametrize(
    ("arguments", "hypotheses"),
    [
        ("line.csv --class rays", 6),
        ("line.csv --class intervals", 16),
        ("line.csv --class intervals --intervals 2 --split", 31),
        ("square.csv --class rectangles", 10),
        ("square.csv --class half-spaces", 14),
        ("square.csv --class convex", 16),
    ],
)
def test_geometric_classes(cli, arguments, hypotheses):
    assert cli("vc", *arguments.split(), "--json").json["hypotheses"] == hypotheses


@pytest.mark.parametrize(("labels", "possible"), [("+-+-", False), ("--++", True), ("1,0,1,0", False), ("1100", True)])
def test_one_labelling(cli, labels, possible):
    assert cli("vc", "square.csv", "--class", "half-spaces", "--labels", labels, "--json").json["possible"] == possible


def test_picture_option_writes_an_svg(cli, tmp_path):
    assert cli("vc", "square.csv", "--class", "rectangles", "--picture", "all.svg").status == 0
    assert "<svg" in (tmp_path / "all.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv: cannot read"),
        ("table.csv --no-header", "row 1, column 2: 'a' is not a label"),
        ("table.csv --labels +-", "need --class"),
        ("table.csv --effort -1", "positive number"),
        ("square.csv --class rays", "point 1 has 2 coordinates, not 1"),
        ("square.csv --class convex --intervals 2", "needs --class intervals"),
        ("square.csv --class convex --picture nowhere/all.png", "cannot write"),
    ],
)
def test_bad_input(cli, arguments, message):
    result = cli("vc", *arguments.split())
    assert result.status == 2 and message in result.err and not result.out
