"""A bug that one construct triggers is reported at its line, and the rest of the document is read."""

from pathlib import Path

import pytest

from symvc.documents import read_document
from symvc.documents.markdown import inline
from symvc.documents.tex import prose
from symvc.syntax.latex import FormulaInternalError, display, parse_display, tokenize
from symvc.syntax.latex.expansion import expander
from tests.documents.support import render_document


def raise_index_error(*_):
    raise IndexError


@pytest.mark.parametrize(
    ("name", "source", "module", "function"),
    [
        ("a.tex", r"\def\m{1}\m", expander, "call_macro"),
        ("a.tex", r"\def\m{1}$\m$", expander, "call_macro"),
        ("a.md", r"\def\m{1}$\m$", expander, "call_macro"),
        ("a.tex", r"\section{a}", prose, "render_title"),
        ("a.md", "`code`", inline, "find_closer"),
    ],
)
def test_an_internal_error_is_a_fault_at_its_line(save, monkeypatch, name, source, module, function):
    read_document(Path(save(name, "")))  # parses the built-in macros
    monkeypatch.setattr(module, function, raise_index_error)
    document = read_document(Path(save(name, f"a\n\n{source}\n\n$$x$$")))
    ((location, cause),) = document.faults
    assert location.line == 3 and cause.startswith("internal error (IndexError)")
    assert render_document(document).endswith("$$x$$")


def test_an_internal_error_in_the_grammar_names_the_formula(monkeypatch):
    monkeypatch.setattr(display, "split_statements", raise_index_error)
    with pytest.raises(FormulaInternalError, match=r"column 41: internal error \(IndexError\)"):
        parse_display(tokenize("x = 1", start=40))
