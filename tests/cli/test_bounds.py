import pytest


def test_bound_prints_the_omitted_quantity(cli):
    result = cli("bound", "vc-sauer", "--d", "10", "--eps", "0.05", "--delta", "0.05", "--json").json
    assert (result["m"], result["eps"], result["delta"], result["vacuous"]) == (400700, 0.05, 0.05, False)
    assert 0.0499 < cli("bound", "vc-sauer", "--d", "10", "--m", "400700", "--delta=.05", "--json").json["eps"] < 0.05


def test_delta_that_underflows_a_float_is_a_string(cli):
    assert cli("bound", "hoeffding", "--m", "1e6", "--eps", "0.5", "--json").json["delta"].endswith("e-217147")


def test_formula_accepts_custom_variables_and_conditions(cli):
    formula = ("bound", "sqrt(c*log(m/delta)/m)", "--eps", "0.1", "--delta", "0.05", "--given", "c >= 2")
    assert cli(*formula, "--c", "8").out.startswith("m = 9745\n")
    assert "c >= 2 is required" in cli(*formula, "--c=1").err


def test_the_catalogue_is_listed_and_described(cli):
    assert "devroye" in [entry["name"] for entry in cli("bound", "--json").json]
    assert "equivalent: m >= log(2/delta)/(2*eps**2)" in cli("bound", "hoeffding").out


def test_solve_as_json(cli):
    result = cli("solve", "m >= 10*log(m)", "--for", "m", "--int", "m", "--given", "m >= 2", "--json").json
    assert (result["status"], result["direction"], result["least"]) == ("equivalent", ">=", 36)
    assert result["sufficient"]["expr"] == "20*log(20)"


def test_the_other_commands_as_json(cli):
    assert cli("optimize", "x*(2 - x)", "--for", "x", "--max", "--json").json["at"] == "1"
    assert cli("order", "n + 9", "--for", "n", "--json").json["upper"] == {"constant": "2", "threshold": "9"}
    assert cli("compare", "1/m", "1/sqrt(10*m)", "--json").json["pairs"][0]["crossovers"] == [11]


def test_files_are_written(cli, tmp_path):
    assert cli("table", "hoeffding", "--eps", "0.1,0.2", "--delta", "0.1", "-o", tmp_path / "t.csv").status == 0
    assert (tmp_path / "t.csv").read_text() == "eps,delta,hoeffding\n0.1,0.1,150\n0.2,0.1,38\n"
    assert cli("plot", "hoeffding", "--delta", "0.1", "--m", "1,1e4", "-o", tmp_path / "p.tex").status == 0
    assert "xmin=1, xmax=10000" in (tmp_path / "p.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("solve", "a*x + exp(x) + log(x) == b", "--for", "x"), 3),
        (("solve", "x <= 1", "--for", "y"), 2),
        (("bound", "rademacher", "--complexity", "0.2", "--eps", "0.1", "--delta", "0.1"), 1),
        (("bound", "hoeffding", "--eps", "-1", "--delta", "0.1"), 2),
        (("bound", "hoeffding", "--eps", "0.1", "--delta", "0.1", "--jsno"), 2),
        (("bound", "--d", "3"), 2),
        (("table", "--eps", "0.1"), 2),
        (("order", "n**2", "--for", "n", "--against", "n"), 1),
    ],
)
def test_exit_status(cli, arguments, status):
    assert cli(*arguments).status == status
