"""What LaTeX's text commands print. A command that is not listed stays in the prose as its name."""


def _list_commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


def _create_signatures(**names_by_signature: str) -> dict[str, str]:
    return {name: signature for signature, names in names_by_signature.items() for name in _list_commands(names)}


HEADINGS = {
    name: level
    for level, name in enumerate(_list_commands("part chapter section subsection subsubsection paragraph subparagraph"))
}

# The arguments of each command, in the notation of `ExpandedStream.skip_arguments`.
REFERENCES = _create_signatures(
    sm="""ref eqref cref Cref autoref Autoref pageref cpageref Cpageref vref Vref nameref namecref labelcref subref
        prettyref thref zref zcref url nolinkurl""",
    smm="crefrange Crefrange",
    soom="""cite citep citet Citep Citet citealt citealp citeauthor citeyear citeyearpar citenum parencite textcite
        Textcite autocite footcite fullcite smartcite supercite shortcite newcite""",
)
# These print nothing, and nor do the arguments in their signature. A further argument is ordinary text.
SILENT = _create_signatures(
    m="""label nocite hypertarget hyperlink href bibliography bibliographystyle addbibresource pagestyle thispagestyle
        pagenumbering theoremstyle graphicspath includeonly phantom hphantom vphantom usetikzlibrary geometry
        fontsize fontfamily fontseries fontshape linespread setstretch typeout message markright date thanks
        selectlanguage foreignlanguage scalebox cline noalign newlength newsavebox urlstyle ExecuteBibliographyOptions
        NeedsTeXFormat ProvidesPackage ProvidesClass ProvidesFile""",
    om="""index color textcolor colorbox cellcolor rowcolor pagecolor parbox rotatebox captionsetup lstinputlisting
        verbatiminput column usetheme usecolortheme usefonttheme setlist fancyhead fancyfoot lhead chead rhead lfoot
        cfoot rfoot title author institute subtitle""",
    som="vspace hspace addvspace enlargethispage includegraphics includepdf includesvg",
    mm="""multicolumn resizebox fcolorbox markboth colorlet addtocontents setbeamercolor setbeamerfont
        setbeamertemplate""",
    cm="setlength addtolength settowidth",
    mmmm="usefont",
    mmm="discretionary addcontentsline definecolor crefname Crefname",
    omm="rule nomenclature inputminted",
    mom="newcolumntype multirow",
    moo="raisebox",
    oo="makebox framebox",
    o="""hyperref linebreak nolinebreak pagebreak nopagebreak allowdisplaybreaks tableofcontents printbibliography
        footnotemark toprule midrule bottomrule addlinespace caption""",
) | dict.fromkeys(
    _list_commands(
        """
        textbf textit textsl textsc texttt textrm textsf textup textmd textnormal emph underline uline text mbox hbox
        fbox vbox centerline textsuperscript textsubscript bf it sl sc tt rm sf em bfseries itshape slshape scshape
        ttfamily rmfamily sffamily upshape mdseries normalfont normalcolor selectfont boldmath unboldmath tiny
        scriptsize footnotesize small normalsize large Large LARGE huge Huge noindent indent centering raggedright
        raggedleft smallskip medskip bigskip vfill vfil hfil newpage clearpage cleardoublepage smallbreak medbreak
        bigbreak goodbreak break nobreak allowbreak relax protect xspace ignorespaces ignorespacesafterend unskip
        leavevmode null strut sloppy fussy maketitle titlepage appendix frontmatter mainmatter backmatter hline hrule
        hrulefill dotfill phantomsection printindex makeindex listoffigures listoftables onecolumn twocolumn
        singlespacing onehalfspacing doublespacing frenchspacing qed qedhere qedsymbol endcomment endverbatim
        ExplSyntaxOn ExplSyntaxOff MakeUppercase MakeLowercase FloatBarrier trivlist endtrivlist labelsep - / @ !
        else fi or empty hl center endcenter linenomath endlinenomath endhead endfirsthead endfoot endlastfoot
        lowercase uppercase
        """
    ),
    "",
)
# A length follows these, without braces.
LENGTH_COMMANDS = frozenset(
    _list_commands(
        """
        vskip hskip kern parindent parskip itemsep topsep baselineskip abovedisplayskip belowdisplayskip
        abovedisplayshortskip belowdisplayshortskip emergencystretch leftskip rightskip tabcolsep arraycolsep penalty
        """
    )
)
SYMBOLS = {
    **dict.fromkeys(_list_commands(", ; : quad qquad enspace thinspace space hfill newline nobreakspace and"), " "),
    **dict.fromkeys(("\\ ", "\\\n", "\\\t", "\\", "~", "&"), " "),
    **{f"\\{character}": character for character in "%$&#_{}"},
    **dict.fromkeys(_list_commands("ldots dots textellipsis"), "…"),
    **dict(zip(_list_commands("ss ae AE oe OE o O aa AA l L i j"), "ßæÆœŒøØåÅłŁij", strict=True)),
    **dict(zip(_list_commands("textendash textemdash textquotedblleft textquotedblright"), "–—“”", strict=True)),
    **dict(zip(_list_commands("textquoteleft textquoteright lq rq slash textbullet"), "‘’‘’/•", strict=True)),
    **dict(zip(_list_commands("S P dag copyright pounds checkmark"), "§¶†©£✓", strict=True)),
    **dict(zip(_list_commands("textless textgreater textbackslash textunderscore"), "<>\\_", strict=True)),
    r"\tabularnewline": " ",
    r"\LaTeX": "LaTeX",
    r"\TeX": "TeX",
}
ACCENTS = dict(
    zip(
        _list_commands("` ' ^ ~ = u . \" r H v d c k"),
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
FOOTNOTES = frozenset(_list_commands("footnote footnotetext marginpar marginnote sidenote endnote"))
STRIKEOUTS = frozenset(_list_commands("sout st xout"))
TITLES = frozenset(_list_commands("frametitle framesubtitle"))
