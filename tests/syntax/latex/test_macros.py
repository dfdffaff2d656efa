import pytest

import symvc
from symvc.syntax.latex import Macros, detokenize, tokenize


def expand_macros(text):
    return detokenize(Macros().expand(tokenize(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\p}[2][2]{#2^#1}\p{x}\p[3]y", "x^2y^3"),
        (r"\newcommand\a{1}\renewcommand\a{2}\providecommand\a{3}\a", "2"),
        (r"\def\pair(#1,#2){#2#1}\pair(a,{b,c})", "b,ca"),
        (r"\let\old\le\renewcommand\le{\old\old}\le", r"\le\le"),
        (r"\newcommand\make[1]{\newcommand#1[1]{(##1)}}\make\p\p x", "(x)"),
        (r"\DeclareMathOperator*{\am}{argmin}\am", r"\operatorname{argmin}"),
        (r"\DeclarePairedDelimiterX\ip[2]{<}{>}{#1,#2}\ip*ab", r"\left<a,b\right>"),
        (r"\NewDocumentCommand\f{O{1}m}{#1/#2}\f x", "1/x"),
        ("\\newcommand\\a{x% why\n}\\a", "x"),
    ],
)
def test_definitions(text, expected):
    assert expand_macros(text) == expected


@pytest.mark.parametrize(
    ("macros", "cause"),
    [
        (r"\def\a{\a}", "without end"),
        (r"\def\a{x\a\a}", "without end"),
        (r"\def\b#1{\b{#1#1}}\def\a{\b x}", "too long|without end"),
        (r"\newcommand\a[1]{#1}", "lacks an argument"),
        (r"\newcommand\a{#2}", "no argument #2"),
    ],
)
def test_invalid_macro_is_reported_at_its_call_site(macros, cause):
    with pytest.raises(symvc.ParseError, match=cause) as exc_info:
        symvc.parse_latex(r"1 + \a", macros)
    assert exc_info.value.column == 5


@pytest.mark.parametrize("name", [r"\or", r"\empty", r"\divide", r"\outer", r"\action", r"\def", r"\fi"])
def test_misplaced_primitive_is_rejected(name):
    with pytest.raises(symvc.ParseError):
        symvc.parse_latex(f"a {name} b")


def test_copy_has_independent_definitions():
    first = Macros()
    second = first.copy()
    second.load_definitions(r"\def\a{1}")
    assert [detokenize(macros.expand(tokenize(r"\a"))) for macros in (first, second)] == [r"\a", "1"]
