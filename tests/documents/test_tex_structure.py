"""The prose, the environments and the displays of a LaTeX file."""

from pathlib import Path

import pytest

from symvc.documents import read_document
from tests.documents.support import render_document, render_file, wrap_body


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"By~\eqref{a}, \cref{b} and \citep[see][p.~3]{c}; $\eqref{d}$.", "By ※, ※ and ※; ※."),
        (r"95\% of ``it''---1--2", "95% of “it”—1–2"),
        (r"H\"older, Erd\H{o}s, na\"\i{}ve", "Hölder, Erdős, naïve"),
        (r"Let \foo{bar} be \iid.", r"Let \foo bar be \iid."),
        (r"\noindent\textbf{a}\label{l}\index{i}\vspace*{1cm} \textcolor{red}{b}\vskip 2pt plus 1pt c", "a b c"),
        ("a% comment\n  b \\\\[2mm] c", "ab c"),
        (r"\href{https://example.org/a%20b#c}{text} \url{a%b$c} $x$", "text ※ $x$"),
        (r"\verb|$%{| \lstinline[language=C]{a%b} \lstinline!$! \mintinline{c}{$} $x$", "$%{ a%b $ $ $x$"),
        (r"a\footnote{b {c} $x$} d", "a <footnote> b c $x$ </footnote> d"),
        (r"\[ x \footnote{a} \]", "$$x$$ <footnote> a </footnote>"),
        (r"\sout{$x$} a", "<undecided> $x$ </undecided> a"),
        (r"\section[s]{Case $x>0$\label{l}}", "<h2 Case $x>0$>"),
        (
            r"\begin{enumerate}[(a)]\item a\begin{description}\item[$x$] b\end{description}\end{enumerate}",
            "<list> * a <list> * $x$ b </list> </list>",
        ),
        (r"\newlist{steps}{enumerate}{1}\begin{steps}\item a\end{steps}", "<list> * a </list>"),
        (r"\begin{unknown}\item a\end{unknown}", "<unknown> <list> * a </list> </unknown>"),
        (r"\newtheorem{l}[c]{Lemma}\begin{l}[Name]a\end{l}", "<lemma: Name> a </lemma>"),
        (r"\declaretheorem[name=Lemma]{l}\begin{restatable}{l}{key}a\end{restatable}", "<lemma> a </lemma>"),
        (r"\begin{tikzpicture}\node{$x$};\end{tikzpicture} a", "a"),
        (r"\begin{tabular}{>{$}c<{$}}a & b\end{tabular}", "<tabular> a b </tabular>"),
        (r"\begin{math}x\end{math} \ensuremath{y} \(z\)", "$x$ $y$ $z$"),
    ],
)
def test_prose(save, source, expected):
    assert render_file(save("a.tex", source)) == expected


@pytest.mark.parametrize(
    "source",
    [
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be x \ee",
        r"\def\ba#1\ea{\begin{align}#1\end{align}} \ba x \ea",
        r"\def\[{\begin{equation}}\def\]{\end{equation}} \[ x \]",
        r"\def\[#1\]{\begin{align}#1\end{align}} \[ x \]",
        r"\let\be\equation\let\ee\endequation \be x \ee",
        r"\newcommand\eq[1]{$$#1$$} \eq{x}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} x \end{eq}",
        r"\newenvironment{eq}[1][]{\[}{\]} \begin{eq}[label] x \end{eq}",
        r"\newenvironment{eq}{$$}{$$} \begin{eq} x \end{eq}",
        r"\newenvironment{eq}{\csname align*\endcsname}{\csname endalign*\endcsname} \begin{eq} x \end{eq}",
        r"\newenvironment{a}{\[}{\]}\newenvironment{b}{\begin{a}}{\end{a}} \begin{b} x \end{b}",
        r"\NewEnviron{eq}{\begin{equation}\BODY\end{equation}} \begin{eq} x \end{eq}",
        r"\NewDocumentEnvironment{eq}{o b}{\[#2\]}{} \begin{eq} x \end{eq}",
        r"\newenvironment{inner}{}{} \[ \begin{inner} x \end{inner} \]",
        r"\begin{empheq}[left={[}]{align} x \end{empheq}",
        r"\begin{IEEEeqnarray}[c]{rCl} x \end{IEEEeqnarray}",
        "\\[\n\n x \\]",
    ],
)
def test_a_display_is_found_however_it_is_opened(save, source):
    assert render_file(save("a.tex", f"a {source} b")) == "a $$x$$ b"


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (r"\newenvironment{e}[1][]{\par\textbf{Lemma} (#1).}{}", "<lemma: Name> $x$ </lemma>"),
        (r"\newtheorem{t}{Theorem}\newenvironment{e}{\begin{t}}{\end{t}}", "<theorem: Name> $x$ </theorem>"),
        (r"\NewEnviron{e}[1][]{\textit{Proof.} \BODY}", "<proof> $x$ </proof>"),
        (r"\newenvironment{e}[1][]{Assume $y$.}{}", "<e> Assume $y$ . $x$ </e>"),
        (r"\newenvironment{e}[1][]{\trivlist\item[\itshape Proof #1.]}{\endtrivlist}", "<proof: Name> $x$ </proof>"),
        (r"\newenvironment{e}[1][]{\trivlist\item[#1.]}{\endtrivlist}", "<e> Name. $x$ </e>"),
        (r"\NewEnviron{e}{}", "<e> </e>"),
        (r"\excludecomment{e}", ""),
        (r"\lstnewenvironment{e}[1][]{\lstset{#1}}{}", ""),
        (r"\newif\ifshow\newenvironment{e}{\ifshow\else\expandafter\comment\fi}{}", ""),
    ],
)
def test_an_authors_environment_is_classified_by_its_opening_code(save, definition, expected):
    text = wrap_body(r"\begin{e}[Name] $x$ \end{e} a", definition)
    assert render_file(save("a.tex", text)) == f"{expected} a".strip()


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Definition 1", "<definition> $x$ </definition>"),
        ("Lemma 2.1 (Tangent)", "<lemma: Tangent> $x$ </lemma>"),
        ("Theorem: Sauer", "<theorem: Sauer> $x$ </theorem>"),
        ("Definition versus intuition", "<block: Definition versus intuition> $x$ </block>"),
    ],
)
def test_a_beamer_block_is_classified_by_its_title(save, title, expected):
    assert render_file(save("a.tex", wrap_body(rf"\begin{{block}}{{{title}}} $x$ \end{{block}}", ""))) == expected


@pytest.mark.parametrize(
    ("opener", "cause"),
    [
        (r"\begin{align} y", "this formula is never closed"),
        (r"\[ y", "this formula is never closed"),
        (r"\begin{verbatim}", "the environment verbatim is never closed"),
        (r"\begin{comment}", "the environment comment is never closed"),
    ],
)
def test_an_unclosed_construct_does_not_hide_the_next_paragraph(save, opener, cause):
    document = read_document(Path(save("a.tex", f"{opener}\n\na \\[ x \\]")))
    assert [(location.line, text) for location, text in document.faults] == [(1, cause)]
    assert render_document(document) == "a $$x$$"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\documentclass{article} \[ x \]", r"\begin{document} is never reached"),
        (r"\begin{tikzpicture} \[ x \]", "tikzpicture is never closed"),
    ],
)
def test_a_display_is_not_dropped_silently(save, text, cause):
    ((_, reported),) = read_document(Path(save("a.tex", text))).faults
    assert cause in reported
