import html
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from symvc import calc, check, derivation, export, prove

SPECIAL_CHARACTERS = "% & _a_ # { } ~ ^ \\ <b>x</b> [a](b)"
MATH_PATTERN = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$(.+?)\$", re.DOTALL)


def render_markdown(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@derivation(given="x > 0", title="Roots")
def roots():
    return calc("2*sqrt(x)").le("1 + x", why="means").le("exp(x)", why=SPECIAL_CHARACTERS)


@pytest.fixture(scope="module")
def markdown(lectures):
    return export(lectures, format="markdown").text


def test_math_is_not_parsed_as_markdown(markdown):
    page = " ".join(html.unescape(render_markdown(markdown)).split())
    formulas = [display or inline for display, inline in MATH_PATTERN.findall(markdown)]
    assert len(formulas) > 100 and r"\operatorname" not in markdown
    assert [formula for formula in formulas if " ".join(formula.replace("\\\\\n", "\\\n").split()) not in page] == []


def test_every_link_has_its_anchor(markdown):
    assert set() < set(re.findall(r"\]\(#([^)]+)\)", markdown)) <= set(re.findall(r'<a id="([^"]+)"', markdown))


def test_text_is_escaped():
    assert html.escape(SPECIAL_CHARACTERS) in render_markdown(export(roots, format="markdown").text)


def test_user_macros_are_expanded():
    overrides = {"macros": r"\newcommand{\size}{\mathsf{x}}", "symbols": {"x": r"\size"}}
    assert r"2\sqrt{\mathsf{x}}" in export(roots, format="markdown", **overrides).text


def test_a_figure_is_saved_beside_the_page(cli, save):
    source = """
        from symvc import Figure, derivation, include
        include(Figure("", "A dot.", "dot", svg=lambda: "<svg/>"))
        one = derivation(lambda: "1 < 2")
    """
    assert cli("export", save("a.py", source), "-o", "my notes.md").status == 0
    assert "![Figure 1](my%20notes-dot.svg)" in Path("my notes.md").read_text()
    assert Path("my notes-dot.svg").read_text().startswith("<svg/>\n")


def test_jupyter_shows_a_derivation_with_marks_only_once_it_is_checked():
    report = check(roots)
    assert r"2\sqrt{x} &\le 1 + x && \text{(means)} \\" in roots._repr_markdown_()
    for checked in (report, report.derivations[0]):
        assert r"2\sqrt{x} &\le 1 + x && \text{(means)} && \text{✓}" in checked._repr_markdown_()
    assert "Steps: 2 proved" in report._repr_markdown_()


def test_jupyter_shows_a_verdict_with_its_counterexample():
    assert prove("x**2 >= 0")._repr_markdown_().startswith("**Proved.** Let $x$ be a real number. Then\n\n$$\nx^2")
    refuted = prove("x**2 > 0")._repr_markdown_()
    assert refuted.startswith("**Refuted.**") and "Take $x = 0$." in refuted
