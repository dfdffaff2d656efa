"""Commands of LaTeX and of common packages, restated in terms of what the expander and the grammar know."""

# These names have one meaning wherever they are used, so they need no \usepackage. The author may redefine them.
DEFAULT_DEFINITIONS = r"""\makeatletter
% The kernel
\def\@empty{} \def\makeatletter{} \def\makeatother{} \def\noexpand{} \def\unexpanded#1{#1}
\def\@gobble#1{} \def\@gobbletwo#1#2{} \def\@firstofone#1{#1} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \def\@nameuse#1{\csname#1\endcsname}
\def\value#1{\csname c@#1\endcsname} \def\arabic#1{\number\value{#1}}
\def\stepcounter#1{\addtocounter{#1}{1}} \let\refstepcounter\stepcounter
\def\InputIfFileExists#1#2#3{\IfFileExists{#1}{#2\input{#1}}{#3}}
\def\IfPackageLoadedTF{\@ifpackageloaded} \def\IfClassLoadedTF{\@ifclassloaded}
\def\mathchoice#1#2#3#4{#1} \def\TextOrMath#1#2{\ifmmode#2\else#1\fi} \def\texorpdfstring#1#2{#1}
\def\AtEndOfPackage#1{#1} \def\AtEndOfClass#1{#1} \def\AtEndDocument#1{} \def\pdfstringdefDisableCommands#1{}
\def\tikzset#1{} \def\pgfplotsset#1{} \def\lstset#1{} \def\tcbset#1{} \def\hypersetup#1{}
\newcommand\AtBeginSection[2][]{} \newcommand\AtBeginSubsection[2][]{}
% xparse
\def\IfNoValueT#1#2{\IfNoValueTF{#1}{#2}{}} \def\IfNoValueF#1#2{\IfNoValueTF{#1}{}{#2}}
\def\IfValueTF#1#2#3{\IfNoValueTF{#1}{#3}{#2}} \let\IfValueT\IfNoValueF \let\IfValueF\IfNoValueT
\def\IfBooleanT#1#2{\IfBooleanTF{#1}{#2}{}} \def\IfBooleanF#1#2{\IfBooleanTF{#1}{}{#2}} \def\IfBlankTF{\ifblank}
% ifthen and etoolbox
\def\newbool#1{\expandafter\newif\csname if#1\endcsname} \def\providebool#1{\@ifundefined{#1true}{\newbool{#1}}{}}
\def\setbool#1#2{\csname#1#2\endcsname} \def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}}
\let\newboolean\newbool \let\provideboolean\providebool \def\notbool#1#2#3{\ifbool{#1}{#3}{#2}}
\def\setboolean#1#2{\ifthenelse{\equal{#2}{true}\or\equal{#2}{True}\or\equal{#2}{TRUE}}{\booltrue{#1}}{\boolfalse{#1}}}
\def\newtoggle#1{\newbool{toggle:#1}} \def\providetoggle#1{\providebool{toggle:#1}}
\def\settoggle#1{\setbool{toggle:#1}}
\def\toggletrue#1{\booltrue{toggle:#1}} \def\togglefalse#1{\boolfalse{toggle:#1}}
\def\iftoggle#1{\ifbool{toggle:#1}} \def\nottoggle#1{\notbool{toggle:#1}}
\def\ifcsdef#1{\ifcsname#1\endcsname\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi}
\def\ifcsundef{\@ifundefined} \def\ifstrempty#1{\ifstrequal{#1}{}} \def\notblank#1#2#3{\ifblank{#1}{#3}{#2}}
\def\ifnumequal#1{\ifnumcomp{#1}=} \def\ifnumless#1{\ifnumcomp{#1}<} \def\ifnumgreater#1{\ifnumcomp{#1}>}
\let\csdef\@namedef \def\csgdef{\global\csdef} \def\csedef#1{\expandafter\edef\csname#1\endcsname} \let\csuse\@nameuse
\def\cslet#1{\expandafter\let\csname#1\endcsname} \def\undef#1{\let#1\undefined}
% Environments whose body is code or a comment
\def\excludecomment#1{\newenvironment{#1}{\verbatim}{}} \def\includecomment#1{\newenvironment{#1}{}{}}
\let\excludeversion\excludecomment \let\includeversion\includecomment \def\specialcomment#1{\newenvironment{#1}}
\def\lstnewenvironment#1{\excludecomment{#1}\@gobblegroups} \let\DefineVerbatimEnvironment\lstnewenvironment
\newcommand\newtcblisting[1][]{\lstnewenvironment}
\NewDocumentCommand\newminted{om}{\IfNoValueTF{#1}{\lstnewenvironment{#2code}}{\lstnewenvironment{#1}}}
% amsmath and mathtools
\newcommand\cfrac[1][]{\frac} \def\Aboxed#1{#1} \def\adjustlimits{} \newcommand\smashoperator[2][]{#2}
\NewDocumentCommand\MoveEqLeft{o}{} \newcommand\cramped[2][]{{#2}} \NewDocumentCommand\mathmakebox{oom}{{#3}}
\def\mathmbox#1{{#1}} \def\crampedclap{\mathclap} \def\crampedsubstack{\substack} \def\vdotswithin#1{\vdots}
\def\splitfrac#1#2{#1#2} \let\splitdfrac\splitfrac \def\Coloneqq{\coloneqq} \def\Eqqcolon{\eqqcolon}
% bm, bbm, nicefrac and xfrac
\def\bmdefine#1#2{\def#1{\bm{#2}}} \newcommand\DeclareBoldMathCommand[1][]{\bmdefine}
\def\mathbbmss{\mathbbm} \def\mathbbmtt{\mathbbm} \def\mathbbold{\mathbbm}
\newcommand\nicefrac[1][]{\frac} \newcommand\sfrac[1][]{\frac}
"""

# Authors also use these names for other things, so they apply only where the package is loaded.
PACKAGE_DEFINITIONS = {
    "bm": r"\def\hm{\bm}",
    "commath": r"""\makeatletter
\def\commath@pair#1#2#3{\providecommand#1[2][]{\left#2##2\right#3}}
\commath@pair\del() \commath@pair\sbr[] \commath@pair\set\{\} \let\cbr\set
\commath@pair\intoo() \commath@pair\intcc[] \commath@pair\intoc(] \commath@pair\intco[)
\commath@pair\envert\lvert\rvert \let\abs\envert \commath@pair\enVert\lVert\rVert \let\norm\enVert
\providecommand\thmref{Theorem~\ref} \providecommand\lemref{Lemma~\ref} \providecommand\propref{Proposition~\ref}
\providecommand\colref{Corollary~\ref} \providecommand\defnref{Definition~\ref} \providecommand\secref{\S\ref}
""",
    "physics": r"""\makeatletter
\def\physics@pair#1#2#3{\DeclareDocumentCommand#1{lm}{\left#2##2\right#3}}
\physics@pair\pqty() \physics@pair\bqty[] \physics@pair\Bqty\{\} \physics@pair\vqty\lvert\rvert
\physics@pair\abs\lvert\rvert \let\absolutevalue\abs \physics@pair\norm\lVert\rVert
\DeclareDocumentCommand\order{lm}{\mathcal{O}\left(#2\right)}
\DeclareDocumentCommand\quantity{t\big t\Big t\bigg t\Bigg}{\physics@quantity} \let\qty\quantity
\def\physics@quantity{\@ifnextchar\bgroup{\Bqty}{\@ifnextchar|{\physics@bars}{}}} \def\physics@bars|#1|{\vqty{#1}}
\DeclareDocumentCommand\physics@power{mod()}{#1\IfNoValueTF{#3}{\IfValueT{#2}{[#2]}}{\IfValueT{#2}{^{#2}}(#3)}}
\def\physics@function#1#2{\let#2#1\DeclareDocumentCommand#1{}{\physics@power#2}}
\physics@function\log\logarithm \physics@function\ln\naturallogarithm \physics@function\sin\sine
\physics@function\cos\cosine \physics@function\tan\tangent \physics@function\sinh\hypsine
\physics@function\cosh\hypcosine \physics@function\tanh\hyptangent
\def\physics@operator#1#2{\let#2#1\DeclareDocumentCommand#1{g}{#2\IfValueT{##1}{\left\{##1\right\}}}}
\physics@operator\exp\exponential \physics@operator\Pr\Probability \physics@operator\det\determinant
\def\Tr{\operatorname{tr}} \def\trace{\tr} \def\rank{\operatorname{rank}} \def\flatfrac#1#2{{#1}/{#2}}
\let\divisionsymbol\div \def\div{\divergence} \def\vdot{\cdot} \def\dotproduct{\cdot}
\DeclareDocumentCommand\vb{sm}{\mathbf{#2}} \let\vectorbold\vb
\DeclareDocumentCommand\va{sm}{\vec{\mathbf{#2}}} \DeclareDocumentCommand\vu{sm}{\hat{\mathbf{#2}}}
\DeclareDocumentCommand\qqtext{sm}{\quad\text{#2}\quad} \let\qq\qqtext \def\qc{,\quad} \let\qcomma\qc
\def\physics@word#1{\expandafter\DeclareDocumentCommand\csname q#1\endcsname{s}{\qq{#1}}}
\physics@word{if} \physics@word{then} \physics@word{else} \physics@word{otherwise} \physics@word{unless}
\physics@word{given} \physics@word{using} \physics@word{assume} \physics@word{since} \physics@word{let}
\physics@word{for} \physics@word{all} \physics@word{even} \physics@word{odd} \physics@word{integer}
\physics@word{and} \physics@word{or} \physics@word{as} \physics@word{in}
""",
    "braket": r"""
\def\braket#1{\left\langle#1\right\rangle} \let\Braket\braket \def\set#1{\left\{#1\right\}} \let\Set\set
""",
}
