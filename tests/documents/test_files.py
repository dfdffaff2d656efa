"""Includes, master files, the repository's boundary, and encodings."""

from pathlib import Path

import pytest

from symvc.documents import read_documents
from tests.documents.support import list_steps, render_document, render_file, wrap_body

TWO = r"\newcommand{\two}{2}"
CLAIM = r"\[ \two + \two = 4 \]"


def test_each_suffix_is_discovered_in_a_directory(cli, save):
    names = ["a.ltx", "b.markdown", "c.Rmd"]
    for name in names:
        save(f"notes/{name}", "$$ 1 + 1 = 2 $$")
    assert list_steps(cli, "notes") == [(name, 1, "proved") for name in names]


def test_import_searches_its_directory_before_that_of_the_master(save):
    save("one/chapter.tex", r"\input{part} \input{shared} \subimport{two/}{section}")
    save("one/two/section.tex", r"\input{part}")
    for name, text in {"part": "top", "shared": "shared", "one/part": "one", "one/two/part": "two"}.items():
        save(f"{name}.tex", text)
    assert render_file(save("a.tex", r"\import{one/}{chapter} \input part")) == "one shared two top"


def test_input_searches_the_directory_of_the_master_first(save):
    save("one/chapter.tex", r"\input{part}")
    save("one/part.tex", "one")
    save("part.tex", "top")
    assert render_file(save("a.tex", r"\input{one/chapter}")) == "top"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\input{glyphtounicode}\input xy \input{a.bbl} a", "a"),
        (r"\InputIfFileExists{part}{a }{b} \InputIfFileExists{absent}{c}{d}", "a part d"),
        (r"\def\name{part}\input{\name}", "part"),
        (r"\def\input@path{{sub/}}\input{inner}", "inner"),
        ("\\begin{filecontents*}{new.tex}\nnew\n\\end{filecontents*}\n\\input{new}", "new"),
    ],
)
def test_includes(save, source, expected):
    save("part.tex", "part")
    save("sub/inner.tex", "inner")
    assert render_file(save("a.tex", source)) == expected


def test_a_local_package_has_options_and_is_loaded_once(save):
    package = r"""
        \newif\ifown@long \DeclareOption{long}{\own@longtrue} \ProcessOptions\relax
        \ifown@long\def\val{2}\else\def\val{1}\fi \renewcommand\cite{\@ifnextchar[\a\b}
    """
    save("own.sty", package)
    text = wrap_body(r"$\val$ \cite{key}", r"\usepackage[long]{own}\usepackage{own}")
    assert render_file(save("a.tex", text)) == "$2$ ※"


def test_a_subfile_ends_only_itself_and_its_preamble_is_skipped(save):
    save("sub/part.tex", wrap_body(r"$\val$", r"\def\val{2}", "subfiles") + "after")
    text = wrap_body(r"\subfile{sub/part} a", r"\def\val{1}")
    assert render_file(save("a.tex", text)) == "$1$ a"


@pytest.mark.parametrize(
    ("master", "chapter", "include", "header"),
    [
        ("main/book.tex", "chapters/one.tex", r"\input{../chapters/one}", ""),
        ("book.ltx", "a/b/c/one.tex", r"\input{a/b/c/one}", ""),
        ("x/y/book.tex", "one.tex", r"\input{../../one}", "% !TEX root = x/y/book.tex"),
        ("x/book.tex", "one.tex", "", "%!TeX root=x/book"),
        ("x/book.tex", "one.tex", "", '%%% TeX-master: "x/book"'),
        ("x/book.tex", "one.tex", "", r"\documentclass[x/book.tex]{subfiles}\begin{document}"),
    ],
)
def test_a_chapter_is_read_with_the_macros_of_its_master(cli, save, master, chapter, include, header):
    Path(".git").mkdir()
    save(master, wrap_body(rf"\[ 1 = 2 \] {include}", TWO))
    assert list_steps(cli, save(chapter, f"{header or 'Text'} \n{CLAIM}")) == [("one.tex", 2, "proved")]


def test_a_master_may_have_its_class_in_an_included_preamble(cli, save):
    save("preamble.tex", r"\documentclass{book}" + TWO)
    save("book.tex", r"\input{preamble}\begin{document}\input{one}\end{document}")
    save("section.tex", CLAIM)
    assert list_steps(cli, save("one.tex", r"\input{section}")) == [("section.tex", 1, "proved")]


@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize(("suffix", "include"), [(".tex", r"\input{NAME}"), (".qmd", "{{< include NAME >}}")])
def test_a_file_outside_the_repository_supplies_only_macros(cli, save, suffix, include, is_link):
    Path("project/.git").mkdir(parents=True)
    name = "../" + save(f"outside/private{suffix}", TWO + "\n\nLet $PRIVATE > 0$. $$ PRIVATE = 4 $$ $$ PRIVATE {")
    if is_link:
        Path(f"project/link{suffix}").symlink_to(name)
        name = f"link{suffix}"
    main = save(f"project/main{suffix}", f"{include.replace('NAME', name)}\n\n{CLAIM}")
    assert [render_document(document) for document in read_documents([Path(main)])] == ["$$?$$ $$2+2=4$$"]
    result = cli("check", "project", "--all")
    assert "PRIVATE" not in result.out + result.err
    assert "outside the repository" in result.out and "1 proved" in result.out and result.status == 0


def test_a_master_outside_the_repository_supplies_only_macros(save):
    Path("project/.git").mkdir(parents=True)
    save("book.tex", wrap_body(r"private \input{project/one}", TWO))
    chapter = save("project/one.tex", f"% !TEX root = ../book.tex\n{CLAIM}")
    assert [render_document(document) for document in read_documents([Path(chapter)])] == ["$$2+2=4$$"]


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_an_undecodable_byte_becomes_a_replacement_character(tmp_path, name):
    (tmp_path / name).write_bytes("Hölder $$x$$".encode("latin-1"))
    assert render_file(tmp_path / name) == "H\ufffdlder $$x$$"
