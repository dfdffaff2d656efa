"""The HTML report, as text and as Chromium lays it out."""

import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

from symvc.derivations.report import Report, StepAssumption, StepReport, StepStatus
from symvc.reporting.html import render_html_report

NOTES = r"""
    \newcommand{\half}{\frac{1}{2}}
    Let $x > 0$. Then
    \begin{align*}
      \sqrt{x} &\le \half (1 + x) \\
               &\le \half x.
    \end{align*}
    Define
    \[ y := x^2. \]
"""
DERIVATION = """
    from symvc import calc, derivation, slip

    @derivation(given=["x >= 1"], title="Squares grow", slips=[slip("x <= x**2", given=["x > 0"])])
    def squares():
        return calc("1").le("x").le("x**2")
"""
MARKUP = "<script>alert(1)</script><img src=x>&amp;\"'"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# The page forbids scripts, so another one frames it and measures it.
MEASUREMENT_PAGE = """<iframe src="report.html" width="1000" height="800"></iframe><script>
onload = () => {
  const page = frames[0].document, box = element => element.getBoundingClientRect();
  const shown = () => [...page.querySelectorAll("article")].filter(row => box(row).height > 0);
  const verdicts = () => shown().map(row => row.querySelector(".verdict").textContent);
  const seen = {
    atFirst: verdicts(),
    beside: shown().every(row => box(row.querySelector(".verdict")).right <= box(row.querySelector("math")).left),
    stacked: [...page.querySelectorAll(".claim mfrac")].map(f => box(f.children[0]).bottom <= box(f.children[1]).top),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    linked: page.querySelector(page.querySelector("header a").hash).className,
  };
  for (const status of ["proved", "skipped"]) page.getElementById("show-" + status).click();
  document.body.textContent = JSON.stringify({...seen, filtered: verdicts()});
};
</script>"""


def render_step_page(**fields):
    return render_html_report(Report(notes=(StepReport(status=StepStatus.SKIPPED, line=1, in_notes=True, **fields),)))


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_chromium_renders_each_step_beside_its_verdict(cli, save, tmp_path):
    assert cli("check", save("notes.tex", NOTES), "--html", "report.html").status == 1
    save("probe.html", MEASUREMENT_PAGE)
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --allow-file-access-from-files"
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command.append("--host-resolver-rules=MAP * ~NOTFOUND")
    command += ["--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert json.loads(unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1])) == {
        "atFirst": ["proved", "refuted"],
        "beside": True,
        "stacked": [True, True, True],
        "overflow": 0,
        "fetched": 0,
        "linked": "refuted",
        "filtered": ["refuted", "skipped"],
    }


def test_the_page_contains_derivations_and_notes_and_is_self_contained(cli, save):
    result = cli("check", save("squares.py", DERIVATION), save("notes.tex", NOTES), "--html", "report.html")
    page = Path("report.html").read_text("utf-8")
    verdicts = re.findall('class="verdict">(.*?)<', page)
    assert verdicts == ["proved", "proved", "slip caught", "proved", "refuted", "skipped"]
    assert "Squares grow" in page and "counterexample" in page
    assert "notes.tex:5" in result.out
    assert not re.search(r'<script|<link|src=|url\(|@import|href="[^#]', page)


@pytest.mark.parametrize("written", [MARKUP, rf"\text{{{MARKUP}}}", r"\text{<script>}", r"\href{https://x}{y}", "a<b"])
def test_user_text_is_escaped(written):
    page = render_step_page(file=MARKUP, written=written, reason=MARKUP, assumptions=(StepAssumption(MARKUP, MARKUP),))
    assert not re.search(r'<script|<img|<b\b|href="[^#]', page)
    assert MARKUP in unescape(page)


@pytest.mark.parametrize("written", [r"\undefined{x}", "x+" * 3000, r"\frac{"])
def test_unsupported_latex_is_shown_as_source(written):
    assert f"<code>{written}</code>" in render_step_page(file="notes.tex", written=written)


def test_colours_and_operators_in_a_font_are_typeset():
    written = r"\textcolor{mine}{\operatorname{\mathbb{E}}[X]} \label{a}"
    assert "<code>" not in render_step_page(file="notes.tex", written=written)


def test_a_missing_include_is_listed_as_a_failure(cli, save):
    cli("check", save("notes.tex", "\\[ 1 < 2 \\]\n\\input{missing}"), "--html", "report.html")
    assert re.search(r"Look first at <a [^>]*>notes.tex:2<", Path("report.html").read_text("utf-8"))


def test_an_empty_report_states_that_nothing_was_checked():
    assert "<h1>nothing was checked" in render_html_report(Report())


def test_a_source_file_is_rejected_as_html_output(cli, save):
    result = cli("check", "--html", save("notes.tex", NOTES), save("more.tex", NOTES))
    assert (result.status, "ending in .html" in result.err) == (2, True)
    assert "Define" in Path("notes.tex").read_text("utf-8")


def test_verdicts_are_printed_when_the_page_is_unwritable(cli, save):
    result = cli("check", save("notes.tex", NOTES), "--html", "missing/report.html")
    assert (result.status, "refuted" in result.out, "cannot write" in result.err) == (2, True, True)
