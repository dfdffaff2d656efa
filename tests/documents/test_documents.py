import json
from pathlib import Path

import pytest

from symvc.documents import read_document
from symvc.documents.segments import Maths
from symvc.syntax.latex import detokenize

FALSE = r"1 + 1 = 3"


def list_displays(name):
    """Return the line and the text of each displayed formula."""
    document = read_document(Path(name))
    formulas = [segment for segment in document.segments if isinstance(segment, Maths) and segment.displayed]
    return [
        (document.sources.get_location(formula.offset).line, "".join(detokenize(formula.tokens).split()))
        for formula in formulas
    ]


def make_notebook(*cells):
    cell_objects = [
        {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)} for kind, text in cells
    ]
    return json.dumps({"cells": cell_objects, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd"])
@pytest.mark.parametrize(
    "display",
    [
        "$$ X $$",
        r"\[ X \]",
        *(rf"\begin{{{name}}} X \end{{{name}}}" for name in ("equation", "align*", "gather", "multline", "eqnarray")),
        r"\begin{alignat}{2} X \end{alignat}",
        r"\begin{equation}\begin{split} X \end{split}\end{equation}",
        r"$$\begin{aligned} X \end{aligned}$$",
    ],
)
def test_every_kind_of_display_is_checked(cli, save, display, suffix):
    result = cli("check", save(f"notes{suffix}", "We have\n\n" + display.replace("X", FALSE)), "--json")
    assert [(step["line"], step["status"]) for step in result.json["steps"]] == [(3, "refuted")]
    assert result.status == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "% $$ X $$"),
        ("a.tex", r"\begin{verbatim} $$ X $$ \end{verbatim} \verb|$$ X $$|"),
        ("a.tex", r"\begin{comment} $$ X $$ \end{comment} \iffalse $$ X $$ \fi"),
        ("a.tex", r"\begin{document} \end{document} $$ X $$"),
        ("a.tex", r"It costs \$5, or \$\$ X \$\$."),
        ("a.md", "<!-- $$ X $$ -->"),
        ("a.md", "```python\n'$$ X $$'\n```\n\n    $$ X $$\n\n`$$ X $$`"),
        ("a.ipynb", make_notebook(("code", "open('ran', 'w')\n'$$ X $$'"), ("raw", "$$ X $$"))),
    ],
)
def test_comments_and_code_hold_no_displays(save, name, text):
    assert list_displays(save(name, text)) == []
    assert not Path("ran").exists()


def test_macros_are_expanded_as_they_are_defined(save):
    text = r"""
    \newcommand{\half}[1][1]{\frac{#1}{2}} \def\twice#1{2#1} \providecommand{\half}{0}
    \newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}}
    \be \twice\half = \half[2] \ee
    \renewcommand{\half}{h} \[ \half \]
    """
    assert list_displays(save("a.tex", text)) == [(3, r"2\frac{1}{2}=\frac{2}{2}"), (4, "h")]


def test_a_notebooks_lines_are_those_of_its_file(save):
    text = make_notebook(("markdown", "# Title\n\n$$ a $$"), ("code", "1"), ("markdown", "Words\n$$ b $$"))
    rows = text.splitlines()
    assert [(rows[line - 1].strip(), tex) for line, tex in list_displays(save("a.ipynb", text))] == [
        ('"$$ a $$"', "a"),
        ('"$$ b $$"', "b"),
    ]


@pytest.mark.parametrize("paths", [["course"], ["course/master.tex"], ["course/parts/one.tex"]])
def test_a_chapter_has_the_macros_of_its_master_and_is_checked_once(cli, save, paths):
    save("course/own.sty", r"\newcommand{\two}{2}")
    save("course/master.tex", r"\documentclass{book}\usepackage{own}\begin{document}\include{parts/one}\end{document}")
    save("course/parts/one.tex", "Clearly\n\\[ \\two + \\two = 4 \\]")
    steps = cli("check", *paths, "--json").json["steps"]
    assert [(Path(step["file"]).name, step["line"], step["status"]) for step in steps] == [("one.tex", 2, "proved")]


def test_quarto_includes_bring_their_macros(cli, save):
    save("_macros.tex", r"\newcommand{\two}{2}")
    assert cli("check", save("a.qmd", "{{< include _macros.tex >}}\n\n$$ \\two + \\two = 4 $$")).status == 0


@pytest.mark.parametrize("name", ["a.tex", "a.md", "A.TEX"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_byte_order_mark_and_any_line_ending_change_nothing(tmp_path, name, newline):
    (tmp_path / name).write_bytes(newline.join(["\ufeffWords", "", "$$ a $$", "", "$$ b $$"]).encode())
    assert list_displays(tmp_path / name) == [(3, "a"), (5, "b")]


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.tex", "\n\\input{absent}", 2, "cannot find the included file 'absent'"),
        ("a.tex", "\n\\input{a}", 2, "a.tex includes itself"),
        ("a.tex", "\\def\\loop{\\loop x}\n\\loop", 2, r"the macro \loop expands without end"),
        ("a.tex", "\\def\\loop{\\loop\\loop}\n\\[ \\loop = 1 \\]", 2, r"the macro \loop expands without end"),
        ("a.tex", "\n\\textbf{open", 2, "unbalanced braces"),
        ("a.tex", "\n\\[ \\frac{1}{2 = 1 \\]", 2, "unbalanced braces"),
        ("a.tex", "\n\\[ x = 1", 2, "never closed"),
        ("a.tex", "\n% symvc: asume x > 0", 2, "unknown comment 'symvc: asume'"),
        ("a.tex", "\n% symvc: assume x >", 2, "cannot read this comment"),
        ("a.md", "\n{{< include absent.qmd >}}", 2, "cannot find the included file"),
        ("a.md", "\n<!-- symvc: let x > 0 -->", 2, "takes a definition"),
    ],
)
def test_a_fault_names_its_place_and_the_rest_is_still_checked(cli, save, name, text, line, cause):
    Path(save(name, "")).write_text(f"{text}\n\n$$ 1 + 1 = 2 $$\n")
    result = cli("check", name)
    assert any(row.startswith(f"{name}:{line}: error") and cause in row for row in result.out.splitlines())
    assert result.status == 2 and "1 proved" in result.out


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tex", b"\x89PNG\r\n\x1a\n\x00", "a.tex:3: not UTF-8 text"),
        ("a.tex", "$$ 1 = 1 $$".encode("utf-16-le"), "NUL byte"),
        ("a.ipynb", b'{\n"cells": [', "a.ipynb:2: not a notebook"),
        ("a.ipynb", b"[1, 2]", "not a notebook"),
        ("a.md", b"x" * 5_000_001, "more than 5,000,000 characters"),
    ],
    ids=["binary", "utf-16", "cut short", "other json", "huge"],
)
def test_a_file_that_is_not_notes_gets_one_line(cli, save, name, content, message):
    Path(save(name, "")).write_bytes(content)
    result = cli("check", name)
    assert result.status == 2 and message in result.err and len(result.err.splitlines()) == 1


def test_an_unreadable_formula_skips_only_its_own_steps(cli, save):
    steps = cli("check", save("a.tex", r"\[ \unheardof = 1 + 1 = 2 \]"), "--json").json["steps"]
    assert [step["status"] for step in steps] == ["skipped", "proved"]
    assert r"\unheardof" in steps[0]["reason"]


def test_an_empty_file_is_not_a_success(cli, save):
    assert cli("check", save("a.tex", "")).status == 3
