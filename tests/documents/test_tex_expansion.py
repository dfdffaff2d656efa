"""Scope and conditionals. Each decided case is also given to pdflatex, which must agree."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from symvc.documents import read_document
from tests.documents.support import list_steps, render_document, render_file, wrap_body

PREAMBLE = r"\usepackage{amsmath,etoolbox,ifthen,verbatim}\newcommand\val{1}"
# After each source, \val is 2 if the first list has it, and still 1 if the second does.
REDEFINING = r"""
    \renewcommand\val{2}
    {\gdef\val{2}}
    {\def\val{3}{\global\def\val{2}}}
    \begin{quote}\def\val{3}\xdef\val{2}\end{quote}
    \def\other{2}{\global\let\val\other}
    \def\other{2}\edef\val{\other}\def\other{3}
    \def\other{3}\edef\val{\noexpand\other}\def\other{2}
    \expandafter\def\csname val\endcsname{2}
    \csdef{val}{2}
    \iftrue\def\val{2}\else\def\val{3}\fi
    \iffalse\ifx ab\else\fi\def\val{3}\else\def\val{2}\fi
    \iffalse\iftoggle{a}{b}{c}$a\iff b$\else\def\val{2}\fi
    \if00\def\val{2}\fi
    \def\flag{1}\if\flag 1\def\val{2}\fi
    \def\flag{1}\if1\flag\def\val{2}\fi
    \if\relax\detokenize{}\relax\def\val{2}\fi
    \newif\ifdraft\drafttrue\ifdraft\def\val{2}\fi
    \newif\ifdraft{\global\drafttrue}\ifdraft\def\val{2}\fi
    \newif\ifdraft\unless\ifdraft\def\val{2}\fi
    \let\ifdraft\iftrue\ifdraft\def\val{2}\fi
    \def\one{x}\def\two{x}\ifx\one\two\def\val{2}\fi
    \def\one{}\ifx\one\empty\def\val{2}\fi
    \ifx\absent\undefined\def\val{2}\fi
    \expandafter\ifx\csname absent\endcsname\relax\def\val{2}\fi
    \ifdefined\val\def\val{2}\fi
    \ifdefined\dfrac\def\val{2}\fi
    \ifcsname section\endcsname\def\val{2}\fi
    \ifnum\val=1 \def\val{2}\fi
    \ifnum -3<\val\relax\def\val{2}\fi
    \ifnum0\iftrue1\fi>0 \def\val{2}\fi
    \ifodd3 \def\val{2}\fi
    \ifcase2 \def\val{3}\or\def\val{3}\or\def\val{2}\else\def\val{3}\fi
    \ifcase7 \def\val{3}\or\def\val{3}\else\def\val{2}\fi
    \newcounter{n}\setcounter{n}{4}\stepcounter{n}\ifnum\value{n}>4 \def\val{2}\fi
    \newcount\n\n=1 \advance\n by 1 \edef\val{\the\n}
    \newtoggle{long}\toggletrue{long}\iftoggle{long}{\def\val{2}}{\def\val{3}}
    \newtoggle{long}\nottoggle{long}{\def\val{2}}{}
    \newbool{long}\booltrue{long}\ifbool{long}{\def\val{2}}{}
    \newboolean{long}\setboolean{long}{true}\ifthenelse{\boolean{long}}{\def\val{2}}{}
    \ifthenelse{\equal{\val}{1}\AND\NOT\(2<1\)}{\def\val{2}}{}
    \ifstrempty{}{\def\val{2}}{}
    \ifnumgreater{2}{1}{\def\val{2}}{}
    \ifcsdef{val}{\def\val{2}}{}
    \makeatletter\@ifundefined{absent}{\def\val{2}}{}\makeatother
    \makeatletter\def\set{\@ifstar{\def\val{2}}{\def\val{3}}}\makeatother\set*
    \NewDocumentCommand\set{so}{\IfBooleanT{#1}{\IfNoValueTF{#2}{\def\val{2}}{}}}\set*
    \IfFileExists{absent.tex}{}{\def\val{2}}
    \def\val{\ifmmode2\else3\fi}
    \newenvironment{local}{\gdef\val{2}}{}\begin{local}\end{local}
"""
PRESERVING = r"""
    {\def\val{2}}
    \begingroup\def\val{2}\endgroup
    \bgroup\def\val{2}\egroup
    \begin{center}\renewcommand\val{2}\end{center}
    \textbf{\def\val{2}}
    $\def\val{2}x$
    \[\def\val{2}x\]
    \newenvironment{local}{\def\val{2}}{}\begin{local}\end{local}
    \providecommand\val{2}
    \iffalse\def\val{2}\fi
    \if01\def\val{2}\fi
    \if0 \def\val{2}\fi
    \newif\ifdraft{\drafttrue}\ifdraft\def\val{2}\fi
    \newif\ifdraft\iffalse\ifdraft\fi\def\val{2}\fi
    \def\one{x}\newcommand\two{x}\ifx\one\two\def\val{2}\fi
    \ifdefined\absent\def\val{2}\fi
    \ifdefined\chapter\def\val{2}\fi
    \ifthenelse{1>2\OR\isundefined{\val}}{\def\val{2}}{}
    \newcommand\hide[1]{}\hide{\gdef\val{2}}
    \newenvironment{unused}{\def\val{2}}{}
"""
CASES = [(line.strip(), "2") for line in REDEFINING.strip().splitlines()]
CASES += [(line.strip(), "1") for line in PRESERVING.strip().splitlines()]


@pytest.mark.parametrize(("source", "expected"), CASES)
def test_a_macro_has_the_meaning_that_tex_gives_it(save, source, expected):
    name = save("a.tex", wrap_body(source + r" \[ \val \]", PREAMBLE))
    assert render_file(name).endswith(f"$${expected}$$")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_agrees_with_the_expected_meanings(save):
    reset = r"\gdef\val{1}\csgundef{c@n}\global\let\n\undefined\global\let\iflong\undefined"
    body = "\n".join(rf"{reset}\begingroup {source} $\typeout{{VALUE \val}}$\endgroup" for source, _ in CASES)
    body = body.replace(r"\ifmmode2", r"\iftrue2")  # \write expands outside math mode
    command = ["pdflatex", "-interaction=nonstopmode", save("a.tex", wrap_body(body, PREAMBLE))]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    assert re.findall(r"^VALUE (.*)", log, re.MULTILINE) == [expected for _, expected in CASES]


@pytest.mark.parametrize(
    "source",
    [
        r"\ifdim\textwidth>3in \def\val{2}\fi",
        r"\ifpdf\def\val{2}\else\def\val{3}\fi",
        r"\ifx\pdfoutput\undefined\def\val{2}\fi",
        r"\ifnum\value{section}>1 \def\val{2}\fi",
        r"\ifnum\ifpdf1\else2\fi=1 \def\val{2}\fi",
        r"\newif\ifdraft\ifpdf\drafttrue\fi\ifdraft\def\val{2}\fi",
        r"\ifpdf\def\other{2}\else\def\other{3}\fi\edef\val{\other}",
        r"\ifpdf\def\other{2}\else\def\other{3}\fi\let\val\other",
        r"{\ifpdf\gdef\val{2}\fi}",
        r"\usepackage{unlisted}\ifdefined\absent\def\val{2}\fi",
        r"\iftoggle{absent}{\def\val{2}}{}",
        r"\iflanguage{german}{\def\val{2}}{}",
        r"\IfFileExists{unlisted.sty}{\def\val{2}}{}",
        r"\unknown{\def\val{2}}",
        r"\pgfmathsetmacro{\val}{1+1}",
        r"\newcommand\val{2}",
        r"\ifpdf\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi{\gdef\val{2}}{\gdef\val{3}}",
    ],
)
def test_a_macro_that_depends_on_an_undecided_condition_has_a_fault(save, source):
    assert render_file(save("a.tex", wrap_body(source + r" \[ \val \]", PREAMBLE))).endswith("$$?$$")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\ifpdf\def\val{2}\else\def\val{2}\fi $\val$", "$2$"),
        (r"{\ifpdf\def\val{2}\fi} $\val$", "$1$"),
        (r"\ifpdf a\else b\fi c", "<undecided> a </undecided> <undecided> b </undecided> c"),
        (r"\ifpdf\def\val{2}\else $\val$\fi", "<undecided> $1$ </undecided>"),
        (r"\ifpdf\vspace{1pt}\fi a", "a"),
        (r"\[ 1 \ifpdf < \else > \fi 2 \] a", "$$?$$ a"),
        (r"a \ifpdf\endinput\fi b", "a <undecided> b </undecided>"),
        (r"a \ifpdf\end{document}\fi b", "a <undecided> b </undecided>"),
        (r"\ifpdf\def\s#1{#1}\else\def\s#1{}\fi \s{$x$} a", r"\s <undecided> $x$ </undecided> a"),
        (r"\ifpdf\excludecomment{s}\else\includecomment{s}\fi\begin{s}a\end{s}", "<undecided> <s> a </s> </undecided>"),
        (
            r"\ifpdf\begin{quote}\fi a\end{quote}",
            "<undecided> <quote> </quote> </undecided> <quote> a </quote>",
        ),
        (r"\foreach \val in {2,3} {$\val$} $\val$", "<undecided> $?$ </undecided> $1$"),
        (r"\begin{align} \def\val{2}\val & \val \end{align}", "$$2&1$$"),
    ],
)
def test_undecided_branches(save, body, expected):
    assert render_file(save("a.tex", wrap_body(body, PREAMBLE))) == expected


def test_a_formula_with_an_undecided_token_gets_no_verdict_on_any_link(cli, save):
    name = save("a.tex", r"\ifpdf\def\c{3}\else\def\c{4}\fi \[ 1 = 2 = \c \]")
    assert {status for _, _, status in list_steps(cli, name)} == {"skipped"}


def test_a_recursion_that_an_undecided_test_ends_is_not_an_error(save):
    text = r"\def\pad{\ifdim\wd0<1pt \pad\fi}\pad \[ x \]"
    assert render_file(save("a.tex", text)).endswith(r"</undecided> \ifdim $$x$$")


@pytest.mark.parametrize("opener", [r"\iffalse", r"\ifdim"])
def test_an_unclosed_conditional_is_reported(save, opener):
    document = read_document(Path(save("a.tex", f"a\n{opener} b")))
    assert [(location.line, cause) for location, cause in document.faults] == [(2, rf"{opener} is never closed by \fi")]
    assert render_document(document).startswith("a")


def test_endinput_finishes_its_line(save):
    assert render_file(save("a.tex", "a \\endinput b\nc")) == "a b"


def test_at_begin_document_runs_after_the_preamble(save):
    preamble = r"\AtBeginDocument{\renewcommand\val{2}}\newcommand\val{1}"
    assert render_file(save("a.tex", wrap_body(r"$\val$", preamble))) == "$2$"


@pytest.mark.parametrize(
    ("packages", "formula", "expected"),
    [
        ("physics", r"\abs\Big{x}+\qty{y}+\qty(z)", r"\left\lvertx\right\rvert+\left\{y\right\}+(z)"),
        ("physics", r"\log[2](x)+\log[x]", r"\log^{2}(x)+\log[x]"),
        ("physics", r"\div v \qif x", r"\divergencev\quad\text{if}\quadx"),
        ("amsmath", r"\div \del{x} \qty(x)", r"\div\del{x}\qty(x)"),
        ("commath", r"\del[2]{x}\intoc{0,1}\abs[1]{y}", r"\left(x\right)\left(0,1\right]\left\lverty\right\rvert"),
        ("mathtools", r"\MoveEqLeft[3] \cfrac[l]{1}{x} \smashoperator{\sum_i}", r"\frac{1}{x}\sum_i"),
        ("nicefrac,bbm", r"\nicefrac[\mathrm]{1}{2}\mathbbmss{1}", r"\frac{1}{2}\mathbbm{1}"),
    ],
)
def test_package_macros_apply_where_the_package_is_loaded(save, packages, formula, expected):
    assert render_file(save("a.tex", wrap_body(f"${formula}$", rf"\usepackage{{{packages}}}"))) == f"${expected}$"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"$a \only<1>{b}\only<2>{c}$", "$ac$"),
        (r"$a \only<2->{b}\uncover<3>{c}\pause\onslide<2->{d}$", "$abcd$"),
        (r"$\alt<2>{a}{b}$ \visible<3->{c}", "$b$ c"),
        (r"$\temporal<2>{a}{b}{c}\alert<3>{d}\color<2>{red}$", r"$c{d}\color{red}$"),
        (r"$a \only<1>{b}$ \iffalse\only<2>{c}\fi", "$?$"),
        (r"$a \only<+>{b}\only<+>{c}$", "$?$"),
        (r"$a \only<handout>{b}\only<handout:0>{c}\invisible{d}$", "$ac$"),
        (r"\only<1>{$a$}\only<2>{$b$}", "<undecided> $a$ </undecided> $b$"),
        (r"\begin{onlyenv}<1>a\end{onlyenv}\begin{onlyenv}<2->b\end{onlyenv}", "<undecided> a </undecided> b"),
        (r"\begin{itemize}[<+->]\item<2-> a \textbf<3>{b}\end{itemize}", "<list> * a b </list>"),
        (r"\begin{theorem}<2->[Name] a\end{theorem}", "<theorem: Name> a </theorem>"),
    ],
)
def test_a_frame_is_read_as_its_last_slide(save, body, expected):
    text = wrap_body(rf"\begin{{frame}}[t]{{Title}} {body} \end{{frame}}", document_class="beamer")
    assert render_file(save("a.tex", text)) == f"<frame: Title> {expected} </frame>"
