"""The tokens from which the fuzzer builds the inputs of each target."""

MACROS = (
    r"\newcommand \def \let \DeclareMathOperator \DeclarePairedDelimiter \NewDocumentCommand \a \b \a # #1 #2 [1] @"
)
LATEX = r"""
    { } { } ( ) ( ) [ ] \{ \} | | \| \mid \lvert \rvert \langle \rangle \lfloor \rfloor \llbracket \rrbracket ^ _ ^ _ '
    + - - / \cdot * ! \% \pm , ; . : = = < \le \ge \in \sim \to \not \iff \implies \land \lor \neg \cup \cap \over \atop
    0 1 2 9 .5 {,} x y i n d e f h C E P I O T S \pi \epsilon \varepsilon \Sigma \infty \dots \emptyset \top \prime \#
    \frac \sqrt \binom \log \lg \exp \cosh \sin \arg \nabla \sum \prod \int \max \sup \lim \bigcup \Pr \Var \E dx
    _{i=1}^n _{i,j=1}^n _i ^2 ^{-1} ^{(t)} (x) {x} {} \sum_{i=1}^n x_1+\dots+x_n \forall \exists \partial ² ᵢ √ ε ̂
    \left \right \big \middle \mathbb \mathbf \mathrm \mathit \rm \operatorname \hat \text \text{for} \text{and} s.t.
    \text{where} \text{since} \text{so} \text{otherwise} \text{err} \stackrel \underset \underbrace \substack \textcolor
    \color \tag \label \hspace \kern \quad \, \; & \\ \\ $ % \begin \end \begin{cases} \end{cases} \begin{array}{c}
    \end{array} \begin{pmatrix} \end{pmatrix} \begin{aligned} \end{aligned} log max abs
"""
DICTIONARIES = {
    "formula": f"{LATEX} {MACROS}",
    "claim": r"""
        ( ) ( ) [ ] , , + - * / ** ^ < <= == != > = ==> <==> & | ~ ! . ' and or not 0 1 2 9 1e9 0.5 e x y i n E pi oo
        True log( exp( sqrt( Sum( Product( ForAll( (i,1,n) binomial( factorial( Max( Abs( floor( LambertW( Rational(
        harmonic( Indicator( Eq( And( Implies( Piecewise( a[ ≤ δ ²
    """,
    "tex": MACROS
    + r"""
        { } { } [ ] $ $$ \[ \] \( \) % symvc: assume x = \\ * \begin \end \begin{align} \end{align} \begin{document}
        \end{document} \begin{verbatim} \end{verbatim} \verb | \begin{lemma} \end{lemma} \newtheorem \newenvironment
        {lemma} \input {notes} \include \usepackage \documentclass \section \item \iffalse \fi \else \text \footnote
        \par \endinput \ensuremath \url \href \lstinline \edef \gdef \global \begingroup \endgroup \newif \ifa \atrue
        \iftrue \if \ifx \ifnum \ifdim \ifcase \or \ifdefined \csname \endcsname \expandafter \noexpand \the \newcount
        \ifthenelse \equal \iftoggle \IfFileExists \@ifnextchar \only \alt \onslide \pause <1> <2-> \begin{frame}
        \end{frame} \begin{itemize} \end{itemize} \NewEnviron \BODY {a} {a} \begin{a} \end{a} \begin{comment} \cite
        \begin{tikzpicture} \AtBeginDocument \import \" \vskip \foreach in \sout {physics} \qty
    """,
    "markdown": MACROS
    + r"""
        { } $ $ $$ $$ \[ \] \( \) ` ``` ```math ~~~ <!-- --> symvc: assume x = \ \\ # ## - 1. > --- ::: {#eq-a}
        {.theorem} {{< include notes.md >}} \begin{align} \end{align} \begin \end | * [ ] ( ) <div> &amp; $` `$
        [^a] [^a]: ^[ ~~ (a) : @a ```{math} ```{lemma} :::{math} :label: {eq} ](a) !!! <ul> <li> \iffalse \fi \item a:
    """,
}
# Whole documents add sentences and complete formulas, so that their steps reach the prover.
PROSE = """
    Let Suppose Assume Then Since If for all where and or not be is are a an positive integer real random variable with
    mean independent matrix Theorem. Proof. . . , Otherwise such that we need
"""
FORMULAS = r"""
    $x$ $n$ $X$ $x>0$ $0<y<1$ $n\ge1$ $x,y\in[0,1]$ $f(x)=x^2$ $\mathbb{E}X=0$ $r:=2x$ $$x^2\ge0$$ $$\log(x)\le{x-2}$$
    $$=x+y$$ $$f(y)\le1$$ $$\mathbb{E}[X^2]\ge0$$ $$\sum_{i=1}^ni=n$$ $$x<1\iff{r<2}$$ \[\a=1\] \def\a{x}
"""
DICTIONARIES["tex-document"] = " ".join([DICTIONARIES["tex"], PROSE, FORMULAS, FORMULAS])
DICTIONARIES["markdown-document"] = " ".join([DICTIONARIES["markdown"], PROSE, FORMULAS, FORMULAS])


def list_tokens(target):
    """Return the tokens for `target`. Prose words and command names get a trailing space."""
    tokens = []
    for token in DICTIONARIES[target].split():
        is_prose = target.endswith("document") and token in PROSE.split()
        is_command = token[0] == "\\" and token[-1].isalpha()
        tokens.append(f"{token} " if is_prose or is_command else token)
    return [*tokens, " ", " ", "\n", "\n", "\n\n", "\t", "\r\n"]
