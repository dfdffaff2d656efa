import os
import subprocess
import sys
from pathlib import Path

import pytest

from symvc import SymvcError, calc, cited, derivation, export, prove, slip
from symvc.probability import Expect, RandomVariable, named
from symvc.typesetting.export import FORMATS

SOURCE = r'''
    r"""Logarithms

    For $m$ points, $\log m$ is small; see `below`.
    """
    from symvc import calc, define, derivation

    half = define("half(t) = t/2", latex="h")

    @derivation(given=["m >= 1"], integers="m", title="Tangent")
    def below():
        """The tangent lies above."""
        return calc("log(m)").le("m - 1", why="concavity").lt("2*half(m)")
'''
MARKS = {"markdown": ("✓", r"\textbf{refuted}"), "latex": (r"\symvcproved", r"\symvcrefuted")}


@derivation(given="x > 0")
def broken():
    return calc("log(1 + x)").le("x").le("x**2", why="surely").le("x**2 + 1")


def get_document_body(text):
    return text.partition(r"\begin{document}")[2]


def test_a_chain_is_an_align_in_the_authors_order_with_its_reasons(cli, save):
    result = cli("export", save("a.py", SOURCE), "-o", "notes.tex")
    text = " ".join(Path("notes.tex").read_text().split())
    assert result.status == 0
    assert r"\title{Logarithms}" in text and r"see Lemma~\ref{symvc:below}." in text
    assert r"We write \[ h(t) := \frac{t}{2}. \]" in text
    assert r"The tangent lies above. \begin{lemma}[{Tangent}]\label{symvc:below} Let $m \ge 1$ be an integer." in text
    assert r"\begin{align*} \log m &\le m - 1 \tag*{\symvcwhy{concavity}\symvcproved} \\ &< 2h(m)." in text


@pytest.mark.parametrize("format", FORMATS)
def test_proved_marks_can_be_disabled_but_a_false_step_is_always_marked(format):
    proved_mark, refuted_mark = MARKS.get(format, MARKS["latex"])
    marked, unmarked = export(broken, format=format), export(broken, format=format, marks=False)
    assert proved_mark in marked.text and proved_mark not in unmarked.text
    assert all(text in unmarked.text for text in (refuted_mark, "not established", "Step 2 is false.", "Take $x = "))
    assert unmarked.report.exit_code() == 1


def test_an_unknown_step_is_marked_and_the_notes_are_still_written(cli, save):
    source = 'from symvc import derivation\nhard = derivation(lambda: "E + pi != floor(x)/(1 + floor(y)**2)")\n'
    result = cli("export", save("a.py", source), "-o", "notes.tex", "--no-marks", "--timeout", "0.2")
    assert result.status == 3
    assert r"\symvcwarn{not proved}" in Path("notes.tex").read_text()


def test_a_step_expands_into_intermediate_steps():
    result = derivation(given="x > 0")(lambda: "log(1 + x) <= exp(x) - 1")
    assert "proof" not in get_document_body(export(result).text)
    proof = export(result, expand=True).text.partition(r"\begin{proof}")[2]
    assert proof.count(r"\symvcproved") > 1 and r"\log(1 + x) &" in proof and r"&\le e^x - 1." in proof


def test_a_step_without_intermediate_steps_expands_into_its_explanation():
    result = derivation(lambda: "(a + b)**2 == a**2 + 2*a*b + b**2")
    assert "\\begin{proof}\n" + prove(result.statement.claim).explain(latex=True) in export(result, expand=True).text


def test_a_slip_shows_why_a_condition_is_needed():
    result = derivation(given="x >= 1", slips=[slip(given="x >= 0"), slip("x < x**2")])(lambda: "x <= x**2")
    text = export(result).text
    assert r"fails if we replace $x \ge 1$ by $x \ge 0$. Take $x = " in text
    assert "do not give\n% symvc: skip\n\\[\n  x < x^2.\n\\]\nTake $x = 1$." in text


def test_the_notes_list_the_dependents_of_a_cited_theorem():
    fact = cited("fact", "E + pi != floor(x)/(1 + floor(y)**2)", source="A. Book.", where="p. 3", title="Deep")
    first = derivation(using=[fact])(lambda: "E + pi != floor(u)/(1 + floor(v)**2)")
    text = export(first).text
    assert r"[{Deep; cited from \cite[{p.~3}]{source1}}]" in text and r"\bibitem{source1} A. Book." in text
    assert r"\item Theorem~\ref{symvc:fact} (Deep) supports result \ref{symvc:lambda}." in text


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_notation_is_set_once_for_formulas_and_prose(cli, save, encode):
    save("course/a.py", SOURCE)
    settings = 'log = "ln"\nauthor = "A & B"\n[symbols]\nm = "n"\nhalf = "g_{#1}"\n'
    Path("course/notes.toml").write_bytes(encode(settings))
    text = cli("export", "course", "-o", "-").out
    assert all(part in text for part in (r"$n$ points, $\ln n$", r"\ln n &\le n - 1", "2g_{n}", r"\author{A \& B}"))


def test_notation_that_would_change_a_statement_is_rejected():
    with pytest.raises(SymvcError, match="'m' and 'n' would both be printed as n"):
        export(derivation(lambda: "m*n == n*m"), symbols={"m": "n"})


def test_files_become_sections_in_the_configured_order(cli, save):
    for name in "ab":
        save(f"course/{name}.py", SOURCE.replace("Logarithms", name.upper()))
    save("course/notes.toml", 'order = ["b.py"]')
    text = cli("export", "course", "-o", "-", "--format", "markdown").out
    assert text.index("## 1. B") < text.index("[Lemma 1.2]") < text.index("## 2. A") < text.index("[Lemma 2.2]")


@pytest.mark.parametrize("format", FORMATS)
def test_scalar_notes_round_trip_with_the_same_verdicts(cli, save, format):
    extra_source = """
    @derivation(given=["m < 0"])
    def wrong():
        return calc("m").le("m**2", why="a square is not negative").le("m**4", why="$1 + x > x$")
    """
    output = "notes.md" if format == "markdown" else "notes.tex"
    assert cli("export", save("a.py", SOURCE + extra_source), "-o", output, "--format", format).status == 1
    steps = [step for step in cli("check", output, "--json").json["steps"] if step["status"] != "skipped"]
    # Each statement comes before its steps.
    assert [step["status"] for step in steps] == ["proved"] * 5 + ["refuted"]


def test_the_same_input_gives_the_same_bytes(save):
    command = [sys.executable, "-m", "symvc", "export", save("a.py", SOURCE), "-o", "-"]
    first, second = (
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=True).stdout
        for seed in "12"
    )
    assert first == second != b""


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["-o", "a.py"], "", "never replaces a .py file"),
        (["-o", "missing/notes.tex"], "", "there is no directory missing"),
        (["-o", "notes.pdf", "--format", "markdown"], "", "only an article or slides compile"),
        (["-o", "notes.tex"], "titel = 'x'", "notes.toml: unknown setting 'titel'"),
        (["-o", "notes.tex"], "marks = 'no'", "'marks' must be true or false"),
        (["-o", "notes.tex"], "order = ['b.py']", "'order' names b.py, but there is no such file"),
        (["-o", "notes.tex"], 'macros = "\\def"', "in single quotes"),
        (["-o", "notes.tex"], '[symbols]\nm = "\\nu"', "in single quotes"),
    ],
)
def test_bad_input_reports_its_cause_and_writes_nothing(cli, save, arguments, settings, cause):
    save("notes.toml", settings)
    result = cli("export", save("a.py", SOURCE), *arguments)
    assert result.status == 2 and cause in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["a.py", "notes.toml"]


def test_without_tex_a_pdf_says_what_to_install(cli, save, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = cli("export", save("a.py", SOURCE), "-o", "notes.pdf")
    assert result.status == 2 and "apt install texlive-latex-base" in result.err


def test_an_imported_result_is_stated_when_used_and_proved_when_included(cli, save):
    save("library.py", SOURCE)
    importer_source = """
        from library import below
        from symvc import calc, derivation, include

        @derivation(given="n >= 1", integers="n")
        def user():
            return calc("log(n)").lt("n", using=[below]).le("2*n")
    """
    stated = cli("export", save("a.py", importer_source), "-o", "-").out
    proved = cli("export", save("b.py", importer_source + "    include(below)"), "-o", "-").out
    assert "derived elsewhere" in stated and "concavity" not in stated
    assert "derived elsewhere" not in proved and "concavity" in proved
    assert all(r"\symvcwhy{Lemma~\ref{symvc:below}}" in text for text in (stated, proved))


def test_a_named_quantity_is_defined_once_before_its_first_use():
    X = RandomVariable("X", range=(0, 1))
    results = [derivation(lambda bound=bound: named("mu", Expect(X)) <= bound) for bound in (1, 2)]
    text = export(results).text
    assert text.count(":=") == 1 and text.index(r"\mu := \mathbb{E}[X].") < text.index(r"\mu \le 1.")
