import pytest

from tests.documents.support import list_steps, render_file


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\ntitle: $$t$$\n---\na", "a"),
        ("---\n\n$$x$$\n\n---\na", "$$x$$ a"),
        ("---\nLet\n$$x$$\n---\na", "Let $$x$$ a"),
        ("---\nNote: let\n$$x$$\n---\na", "Note: let $$x$$ a"),
        ("a\nb $x$\n---\nc", "a b $x$ c"),
        ("Title\n===\n## *Case* $a_1 * b_1$ {#id}", "<h1 Title> <h2 Case $a_1 * b_1$>"),
        ("- a\n\n    $$x$$\n- b\n  1. c\n\nd", "<list> * a $$x$$ * b <list> * c </list> </list> d"),
        ("(a) a\n\n    $$x$$\n(b) b", "<list> * a $$x$$ * b </list>"),
        ("i. a\n\n    $$x$$\nii. b", "<list> * a $$x$$ * b </list>"),
        ("term\n:   a\n\n    $$x$$", "term <list> * a $$x$$ </list>"),
        ("$$\na\n+ b\n- c\n> d\n$$\ne", "$$a+b-c>d$$ e"),
        ("> a\n> $$\n> x\n> > y\n> $$", "a $$x>y$$"),
        ("> > ```math\n> > x\n> > ```", "$$x$$"),
        ("a[^n] b\n\n[^n]: c\n\n    $$x$$\n\nd", "a <footnote> c $$x$$ </footnote> b d"),
        ("[^n]: c[^n]\n\na", "a <footnote> c※ </footnote>"),
        ("a^[b $[0,1)$ [c]] d", "a <footnote> b $[0,1)$ [c] </footnote> d"),
        ("$`a_1 $ b`$ and `$y$`", "$a_1$b$ and $y$"),
        (r"It costs $5, and $x$ is \$6 \[sic\].", "It costs $5, and $x$ is $6 [sic]."),
        (r"$a \text{ if $b$}$", r"$a\text{if$b$}$"),
        ("[text](https://example.org/$a_b$) **b** _c_ d_e &le; 2 * 3", "text b c d_e ≤ 2 * 3"),
        (r"@eq-a, [see @key, p. 3], \@ref(eq:b), {eq}`c`, \eqref{d}, a@b.org", "※, ※, ※, ※, ※, a@b.org"),
        (r"\textbf{a} \foo \label{l}", r"a \foo"),
        ("<!-- never closed\n\n$$x$$", "<! never closed $$x$$"),
        ("<details>\n\n    $$x$$\n\n</details>", "$$x$$"),
        ("~~$x$~~ a", "<undecided> $x$ </undecided> a"),
        ("\\iffalse\n$$x$$\n\\fi\n\na", "<undecided> $$x$$ </undecided> a"),
        ("$$x$$ {#eq-a}\n\n$$y$$ (label)", "$$x$$ $$y$$"),
        (r"\begin{equation} x (\#eq:a) \end{equation}", "$$x$$"),
        (r"\begin{lemma}[Name] a \end{lemma}", "<lemma: Name> a </lemma>"),
        ("::: {#thm-a}\n## Name\n\n- a\n:::\nb", "<theorem: Name> <list> * a </list> </theorem> b"),
        ('::: {#a .wide .lemma name="Name"}\na\n:::', "<lemma: Name> a </lemma>"),
        (":::{prf:lemma} Name\n:label: l\na\n:::", "<lemma: Name> a </lemma>"),
        ("````{prf:theorem}\n:label: l\n\n```{math}\nx\n```\n````\na", "<theorem> $$x$$ </theorem> a"),
        ("```{math}\n---\nlabel: l\n---\nx\n\ny\n```", "$$x$$ $$y$$"),
        (":::{math}\n:label: l\nx\n:::\n{math}`y`", "$$x$$ $y$"),
        (":::{code-cell}\n$$x$$\n:::\na", "a"),
        ('```{theorem, label, name="Name"}\n$$x$$\n```\n```{r}\n$$y$$\n```', "<theorem: Name> $$x$$ </theorem>"),
        ('!!! note "Name"\n\n    $$x$$', "<note: Name> $$x$$ </note>"),
        ("```{=latex}\n\\[ x \\]\n```", "$$x$$"),
    ],
)
def test_syntax(save, source, expected):
    assert render_file(save("a.md", source)) == expected


@pytest.mark.parametrize(
    "definition",
    [
        r"\newcommand{\val}{2}",
        "\\newcommand{\\val}\n{2}",
        r"${\def\val{2}}$",
        "::: {.hidden}\n$$\\newcommand{\\val}{2}$$\n:::",
        "---\nheader-includes:\n  - \\newcommand{\\val}{2}\n---",
        '---\nheader-includes: "\\\\newcommand{\\\\val}{2}"\n---',
        "---\nmath:\n  '\\val': '2'\n---",
        "---\nformat:\n  pdf:\n    include-in-header: macros.tex\n---",
        r"\input{macros}",
    ],
)
def test_macro_sources(save, definition):
    save("macros.tex", r"\newcommand{\val}{2}")
    assert render_file(save("a.md", definition + "\n\n$$\\val$$")).endswith("$$2$$")


def test_text_after_a_definition_is_read(save):
    assert render_file(save("a.md", r"\newcommand{\val}{2} Let $\val$")) == "Let $2$"


def test_an_authors_display_macro_opens_a_display(save):
    text = "\\def\\be{\\begin{equation}}\n\\def\\ee{\\end{equation}}\n\na \\be x \\ee b"
    assert render_file(save("a.md", text)) == "a $$x$$ b"


def test_a_project_file_supplies_macros(save):
    save("myst.yml", "project:\n  math:\n    '\\pair':\n      macro: '(#1,#2)'\n")
    assert render_file(save("chapter/a.md", r"$\pair ab$")) == "$(a,b)$"


def test_quarto_resolves_includes_against_the_main_document_and_the_project(save):
    save("_quarto.yml", "project:\n  type: book\n")
    save("_shared.qmd", "project")
    save("book/_inner.qmd", "main")
    save("book/parts/_inner.qmd", "includer")
    save("book/parts/_outer.qmd", "{{< include _inner.qmd >}}\n\n{{< include /_shared.qmd >}}")
    assert render_file(save("book/a.qmd", "{{< include parts/_outer.qmd >}}")) == "main project"


@pytest.mark.parametrize("include", ["```{include} part.md\n```", "```{r child='part.md'}\n```"])
def test_myst_and_knitr_includes(save, include):
    save("part.md", "$$x$$")
    assert render_file(save("a.Rmd", include)) == "$$x$$"


def test_a_partial_is_read_through_the_document_that_includes_it(cli, save):
    save("a.qmd", "\\newcommand{\\two}{2}\n\n{{< include _part.qmd >}}")
    assert list_steps(cli, save("_part.qmd", r"$$ \two + \two = 4 $$")) == [("_part.qmd", 1, "proved")]
