from pathlib import Path

import pytest

from symvc.errors import InternalError

DERIVATION_TEMPLATE = """
from sympy import log, symbols
from symvc import calc, derivation

x = symbols("x")
print("chatter")

@derivation(given="x > 0")
def tangent():
    return (
        calc(log(x))
        .le(x - 1)
        .le({})
    )
"""


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        (["log(x) <= x - 1", "--given", "x > 0"], 0, "proved"),
        (["-x <= 1", "--given", "-1 < x"], 0, "proved"),
        (["n**2 >= n", "--int", "n"], 0, "proved"),
        (["n**2 >= n"], 1, "refuted"),
        (["a**3 + b**3 != c**3", "--given", "a*b*c != 0", "--int", "a,b,c", "--timeout", "0.2"], 3, "unknown"),
    ],
)
def test_prove(cli, arguments, status, verdict):
    outcome = cli("prove", *arguments)
    assert (outcome.status, outcome.out.partition(":")[0], outcome.err) == (status, verdict, "")


def test_prove_as_json(cli):
    refuted, proved = cli("prove", "x/x == 1", "--json").json, cli("prove", "E > 2", "--json", "--digits", 10_000).json
    assert (refuted["status"], refuted["counterexample"]) == ("refuted", {"x": "0"})
    assert (proved["counterexample"], proved["numeric"]["digits"], proved["numeric"]["margin"]) == (
        None,
        10_000,
        "0.718",
    )


def test_explain_option_prints_the_proof(cli):
    claim = ("prove", "exp(x) >= 1 + x")
    assert len(cli(*claim, "--explain").out.splitlines()) > len(cli(*claim).out.splitlines())


def test_latex_option_prints_latex(cli):
    assert cli("prove", "sqrt(x) >= 0", "--latex").out.startswith("% refuted\n")
    assert r"$\sqrt{x}$" in cli("prove", "sqrt(x) >= 0", "--latex").out


def test_variable_named_e_gets_a_hint(cli):
    assert "Euler's number is E" in cli("prove", "e**2 == exp(2)").out


def test_a_syntax_error_points_at_its_column(cli):
    assert cli("prove", "x >= 0", "--given", "x + * 2 > 0").err.splitlines()[1:] == ["  x + * 2 > 0", "      ^"]


def test_refuted_step_uses_compiler_diagnostic_format(cli, save):
    outcome = cli("check", save("a.py", DERIVATION_TEMPLATE.format("x / 2")))
    assert outcome.status == 1
    assert "a.py:12: refuted: x - 1 <= x/2\n  given: x > 0\n  counterexample: x = " in outcome.out
    assert outcome.out.endswith("2 steps: 1 proved, 1 refuted\n")


def test_json_output_excludes_the_stdout_of_the_checked_file(cli, save):
    outcome = cli("check", save("a.py", DERIVATION_TEMPLATE.format("x")), "--json")
    assert (outcome.status, outcome.err) == (0, "chatter\n")
    keys = ("file", "line", "status", "claim", "counterexample", "cites")
    assert [outcome.json["steps"][1][key] for key in keys] == ["a.py", 12, "proved", "x - 1 <= x", None, []]
    assert outcome.json["summary"]["proved"] == 2


def test_computation_is_reported_as_computed(cli, save):
    source = "import symvc\n@symvc.computation(scope='up to 3')\ndef small(): return [(n, n < {}) for n in range(4)]"
    assert "computed: small: 4 cases up to 3" in cli("check", save("a.py", source.format(4))).out
    failed = cli("check", save("a.py", source.format(3)))
    assert failed.status == 1 and "false: 3" in failed.out


@pytest.mark.parametrize("path", ["empty.py", "."])
def test_checking_nothing_is_not_success(cli, save, path):
    save("empty.py", "")
    outcome = cli("check", path)
    assert outcome.status == 3 and "nothing was checked" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["prove", "zeta(x) < 2"], "unknown function 'zeta'"),
        (["prove", "True"], "a bare True"),
        (["prove", "x == 42", "--given", "x > 1", "--given", "x < 0"], "contradict"),
        (["prove", "(" * 5000 + "1" + ")" * 5000 + " > 0"], "nested more than"),
        (["prove", "x > 0", "--digits", "many"], "--digits"),
        (["prove"], "Missing argument"),
        (["proof"], "No such command"),
        (["check", "missing.py"], "missing.py: no such file"),
        (["check", "notes.docx"], "a file ending in"),
        (["check", "float.py"], "float.py:12: 0.5 is a float"),
        (["check", "broken.py"], "broken.py:12: NameError"),
        (["lectures", "."], "already exists"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_status_2(cli, save, arguments, cause):
    save("notes.docx", "")
    for name, side in (("float.py", "x / 0.5"), ("broken.py", "y")):
        save(name, DERIVATION_TEMPLATE.format(side).replace("print", "str"))
    outcome = cli(*arguments)
    first, *excerpt = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (2, "")
    assert first.startswith("error: ") and cause in first
    assert len(excerpt) in (0, 2) and len(outcome.err) < 400


def test_internal_error_exits_with_status_70(cli, monkeypatch):
    def raise_internal_error(*_):
        raise InternalError("two parts disagree")

    monkeypatch.setattr("symvc.derivations.step_task.cross_check_numerically", raise_internal_error)
    outcome = cli("prove", "1 < 2")
    assert (outcome.status, outcome.out) == (70, "")


def test_lectures_are_copied(cli, save):
    assert cli("lectures").status == 0
    assert "def kappa_recurrence" in Path("proofs/binomial_sums.py").read_text("utf-8")
