"""`symvc lemmas`, and the lemmas that `symvc prove` takes from the library."""

import subprocess
import sys

import pytest

import symvc
from symvc.library import get_entry, list_entries
from symvc.syntax.problem import parse_problem
from symvc.syntax.text import split_statements

SAMPLE = ["m = Symbol(integer=True)", "D = Distribution()", "S = D.sample(m)", "z = D.point()"]
HOEFFDING = (
    "Prob(Sum(f(S[i]), (i, 1, m))/m - Expect(f(z)) >= t) <= exp(-2*m*t**2)",
    [*SAMPLE, "f = D.function(range=(0, 1))"],
)
MCDIARMID = (
    "Prob(gap - Expect(gap) >= t) <= exp(-2*m*t**2)",
    [
        *SAMPLE,
        "G = FunctionClass(D, range=(0, 1))",
        "g = G.member()",
        "gap = Sup(g, Expect(g(z)) - Sum(g(S[i]), (i, 1, m))/m)",
    ],
)


def make_prove_arguments(claim, declarations):
    options = [f"--let={declaration}" for declaration in declarations]
    return ["prove", claim, "--given", "t > 0", "--timeout", "60", *options]


def test_json_lists_every_entry(cli):
    rows = cli("lemmas", "--json").json
    assert [row["name"] for row in rows] == [entry.name for entry in list_entries()]
    assert all(list(row) == ["name", "statement", "status", "aliases"] for row in rows)
    assert {row["name"]: row["status"] for row in rows}.items() >= {"markov": "proved", "mcdiarmid": "cited"}.items()


def test_printed_statements_parse_to_their_lemmas(cli):
    for row in cli("lemmas", "--json").json:
        parts = dict(line.split(": ", 1) for line in row["statement"].splitlines())
        given, declarations = (split_statements(parts[key]) if key in parts else [] for key in ("given", "let"))
        problem = parse_problem(parts["claim"], given, parts.get("integers"), declarations)
        assert problem == get_entry(row["name"]).lemma.statement


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("MARKOV", "markov"),
        ("bienayme", "chebyshev"),
        ("Bienaymé–Chebyshev", "chebyshev"),
        ("Hoeffding’s Lemma", "hoeffding_lemma"),
        ("hoeffdings lemma", "hoeffding_lemma"),
        ("Mc Diarmid inequality", "mcdiarmid"),
        ("ghost_sample", "ghost_sample_lemma"),
        ("amgm", "am_gm"),
        ("symmetrization", "symmetrisation"),
    ],
)
def test_query_ignores_case_accents_and_punctuation(cli, query, expected):
    names = [row["name"] for row in cli("lemmas", query, "--json").json]
    assert expected in names
    assert "cosh_bound" not in names


@pytest.mark.parametrize("query", ["Riemann hypothesis", "markov mcdiarmid", "***", "\x1b[2J"])
def test_query_without_a_match(cli, query):
    assert cli("lemmas", query, "--json").json == []
    assert cli("lemmas", query).out == f"no lemma matches {query!r}; 'symvc lemmas' lists them all\n"


@pytest.mark.parametrize(("query", "expected"), [("hoefding", "hoeffding_sum"), ("Chebychev ineqality", "chebyshev")])
def test_misspelled_query_suggests_similar_names(cli, query, expected):
    assert expected in cli("lemmas", query).out.partition("similar names: ")[2].strip().split(", ")


def test_prove_accepts_semicolon_separated_options(cli):
    declarations = "s = Signs(2); s' = s.ghost(); r = named('a;b', s'[1]);"
    result = cli("prove", "Expect(r*s[1]) < a + b", "--let", declarations, "--given", "a > 0; b > 0")
    assert result.status == 0


def test_terminal_output_gives_the_source_of_a_cited_entry(cli):
    lines = cli("lemmas", "bounded", "differences").out.splitlines()
    assert lines[0] == "cited: mcdiarmid"
    assert lines[-1].startswith("  source: M. Mohri")


def test_prove_reports_a_proved_lemma_as_used(cli):
    result = cli(*make_prove_arguments(*HOEFFDING))
    assert result.status == 0
    assert "uses: hoeffding" in result.out
    assert "rests on" not in result.out


def test_prove_names_the_cited_theorem(cli):
    result = cli(*make_prove_arguments(*MCDIARMID), "--json").json
    assert (result["status"], result["cites"]) == ("proved", ["mcdiarmid"])


@pytest.mark.parametrize(("statement", "expected"), [(HOEFFDING, ()), (MCDIARMID, ("mcdiarmid",))])
def test_python_verdict_cites_only_unproved_theorems(statement, expected):
    verdict = symvc.prove(statement[0], "t > 0", let=statement[1], timeout=60)
    assert (verdict.status, verdict.cites) == ("proved", expected)


def test_probability_in_text_and_in_notes_loads_no_sympy(save):
    notes = save(
        "notes.tex", r"Let $X$ be a random variable in $[0, 1]$. Then \[ \mathbb{E}[X^2] \le \mathbb{E}[X]. \]"
    )
    script = (
        "import sys; from symvc.cli import run_cli\n"
        "assert run_cli(['prove', 'Var(X) <= 1/4', '--let', 'X = RandomVariable(range=(0, 1))']) == 0\n"
        f"assert run_cli(['check', '--strict', '{notes}']) == 0\n"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
