"""Render the notes as a LaTeX article, or as a fragment for the user's own document."""

import re
from collections.abc import Iterator

from symvc.printing.exhibits import Figure
from symvc.typesetting.latex import FONT_PACKAGES, LatexWriter, get_required_packages, render_environment, scale_to_fit
from symvc.typesetting.model import (
    CITED_RESULTS_TITLE,
    Block,
    FloatBlock,
    HeadingBlock,
    NotesDocument,
    ResultBlock,
    RichText,
)

ARTICLE_WIDTH = 40.2  # in ems, given the margins below
FRAGMENT_WIDTH = 32.0  # LaTeX's own article class, at 12 pt, is the narrowest that is common
ITALIC_KINDS = ("theorem", "lemma", "proposition", "corollary")
UPRIGHT_KINDS = ("definition", "example", "remark")
MAX_ROWS_PER_PAGE = 40
MIN_SECTIONS_FOR_CONTENTS = 3
# Letters that TeX's oldest fonts lack.
T1_COMMAND_PATTERN = re.compile(r"\\(k|dh|dj|ng|th|guil\w+|quote\w+base)\b", re.IGNORECASE)
STYLE_PREAMBLE = r"""\allowdisplaybreaks[3]
\raggedbottom
\setlength{\emergencystretch}{3em}
\clubpenalty=9000 \widowpenalty=9000
\makeatletter\@beginparpenalty=9000\makeatother % a result stays with the words that lead to it
\renewcommand{\topfraction}{0.85}\renewcommand{\floatpagefraction}{0.8}
\renewcommand{\numberline}[1]{\makebox[2.4em][l]{#1}}"""


class ArticleWriter(LatexWriter):
    prefix = ""  # of environment names
    qed = r"\qedhere"
    mark = r"\makebox[1sp][l]{\enspace#1}"  # in the margin; amsmath would move a tag of no width down a line
    list_style = r"\setlength{\itemsep}{0pt}"

    def render_document(self) -> str:
        document = self.document
        preface = render_environment("quote", [self.render_blocks(document.preface)]) if document.preface else ""
        body = self.render_blocks(document.blocks)
        numbering = "[section]" if document.numbered_by_section else ""
        preamble = [
            r"\documentclass[11pt,a4paper]{article}",
            FONT_PACKAGES,
            r"\usepackage[hmargin=2.75cm,vmargin=2.9cm]{geometry}",
            *get_required_packages(preface + body),
            r"\usepackage{amsthm,microtype,xcolor}",
            r"\usepackage[colorlinks,allcolors=blue!50!black]{hyperref}",
            STYLE_PREAMBLE,
            rf"\newtheorem{{theorem}}{{Theorem}}{numbering}",
            *map(self.declare_theorem, ITALIC_KINDS[1:]),
            r"\theoremstyle{definition}",
            *map(self.declare_theorem, UPRIGHT_KINDS),
            *self.get_command_definitions(preface + body),
            document.settings.macros.strip(),
            *self.render_front_matter(),
        ]
        parts = [*self.iter_opening_parts(preface), body]
        parts += [self.render_cited_results("section*"), self.render_bibliography()]
        content = "\n\n".join(filter(None, parts))
        return "\n".join(filter(None, preamble)) + "\n\n" + render_environment("document", [content]) + "\n"

    def iter_opening_parts(self, preface: str) -> Iterator[str]:
        document = self.document
        if document.title:
            yield r"\maketitle"
            if not document.settings.author and not document.settings.date:
                yield r"\vspace{-4em}"
        yield preface
        if document.legend:
            yield render_environment("center", [r"\small " + self.render_text(document.legend)])
        if len(document.get_sections()) >= MIN_SECTIONS_FOR_CONTENTS:
            yield r"\tableofcontents\bigskip"

    def render_cited_results(self, heading_command: str) -> str:
        blocks = self.document.cited_results
        return f"\\{heading_command}{{{CITED_RESULTS_TITLE}}}\n{self.render_blocks(blocks)}" if blocks else ""

    def declare_theorem(self, kind: str) -> str:
        return rf"\newtheorem{{{self.prefix}{kind}}}[{self.prefix}theorem]{{{kind.capitalize()}}}"

    def render_block(self, block: Block, qed: str = "") -> str:
        match block:
            case HeadingBlock(level, text):
                return rf"\{'sub' * (self.get_heading_level(level) - 1)}section{{{self.render_title(text)}}}"
            case ResultBlock():
                return self.render_result(block)
            case FloatBlock():
                return self.render_float(block)
        return super().render_block(block, qed)

    def get_heading_level(self, level: int) -> int:
        """Return the effective level. A single file has no sections, so its subsections are promoted."""
        return level if self.document.numbered_by_section else 1

    def render_result(self, result: ResultBlock) -> str:
        label, title = result.label, self.render_text(result.title)
        options = self.render_result_heading(title, self.layout.measure_text_width(result.title)) if title else ""
        options += rf"\label{{symvc:{label.anchor}}}" + self.get_font_command(label.kind)
        self.directives = result.directives
        latex = render_environment(self.prefix + label.kind, [self.render_blocks(result.statement)], options)
        if result.proof:
            self.directives = result.proof_directives
            proof = self.render_blocks(result.proof, self.qed if result.established else "")
            latex += "\n" + render_environment(self.prefix + "proof", [proof], self.get_proof_options(result))
        self.directives = ()
        return latex

    def render_result_heading(self, title: str, width: float) -> str:
        return f"[{{{title}}}]"

    def get_font_command(self, kind: str) -> str:
        return ""

    def get_proof_options(self, result: ResultBlock) -> str:
        return "" if result.established else r"[Attempted proof]\renewcommand{\qedsymbol}{}"

    def render_float(self, float_block: FloatBlock) -> str:
        caption = rf"\caption{{{self.render_text(float_block.caption)}}}\label{{symvc:{float_block.label.anchor}}}"
        if isinstance(content := float_block.content, Figure):
            picture = scale_to_fit(content.tikz.strip(), r"0.6\textheight")
            return render_environment("figure", [r"\centering", picture, caption], "[!htbp]")
        pages, row_count = [], len(content.rows)
        for start in range(0, max(row_count, 1), MAX_ROWS_PER_PAGE):
            rows = range(start, min(row_count, start + MAX_ROWS_PER_PAGE))
            table = scale_to_fit(self.render_tabular(content, rows), r"0.85\textheight")
            footer = rf"\par\medskip {self.render_reference(float_block.label)}, continued" if start else caption
            pages.append(render_environment("table", [r"\centering", table, footer], "[!htbp]"))
        return "\n".join(pages)

    def render_bibliography(self) -> str:
        sources = self.document.iter_bibliography()
        entries = [rf"\bibitem{{source{number}}} {self.render_text(text)}" for number, text in sources]
        return render_environment("thebibliography", entries, f"{{{len(entries)}}}") if entries else ""


class FragmentWriter(ArticleWriter):
    """Defines only names that start with `symvc`, and each only once, so that a document can input several."""

    prefix = "symvc"
    qed = r"\symvcqed"
    mark = LatexWriter.mark

    def render_document(self) -> str:
        body = self.render_blocks((*self.document.preface, *self.document.blocks))
        fonts = [FONT_PACKAGES] if T1_COMMAND_PATTERN.search(body + self.render_bibliography()) else []
        preamble = "\n".join([*fonts, *get_required_packages(body), self.document.settings.macros.strip()])
        header = [r"% To \input this file, have these lines in your preamble:"]
        header += ["%   " + line for line in preamble.strip().splitlines()]
        kinds = (*ITALIC_KINDS, *UPRIGHT_KINDS)
        environments = [
            r"\ifdefined\symvcqed\else",
            r"  \begingroup\ifdefined\theoremstyle\theoremstyle{plain}\fi",
            r"  \ifcsname c@theorem\endcsname % number results together with the document's own",
            *(rf"    \newtheorem{{symvc{kind}}}[theorem]{{{kind.capitalize()}}}" for kind in kinds),
            r"  \else",
            r"    \newtheorem{symvctheorem}{Theorem}",
            *("    " + self.declare_theorem(kind) for kind in kinds[1:]),
            r"  \fi\endgroup",
            r"  \newenvironment{symvcproof}[1][Proof]",
            r"    {\allowdisplaybreaks[3]\trivlist\item[\hskip\labelsep\itshape#1.]}{\endtrivlist}",
            r"  \newcommand{\symvcqed}{\unskip\nobreak\hfill\quad\mbox{$\square$}}",
            r"\fi",
        ]
        opening = "\n".join([*header, *self.get_command_definitions(body), *environments])
        parts = [
            opening + "\n\\begingroup\\emergencystretch=3em",
            body,
            self.render_cited_results("paragraph"),
            self.render_bibliography(),
            r"\endgroup",
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def get_heading_level(self, level: int) -> int:
        return level

    def render_title(self, text: RichText) -> str:
        return self.render_text(text)  # the document may not load hyperref

    def render_result_heading(self, title: str, width: float) -> str:
        """Put a long `title` in the body, because a theorem heading cannot wrap without amsthm."""
        if width < self.layout.width / 2:
            return super().render_result_heading(title, width)
        return rf"\textup{{({title})}} "

    def get_font_command(self, kind: str) -> str:
        return r"\itshape" if kind in ITALIC_KINDS else r"\normalfont"

    def get_proof_options(self, result: ResultBlock) -> str:
        return "" if result.established else "[Attempted proof]"

    def render_citation(self, number: int, where: str) -> str:
        return f"[S{number}, {where}]" if where else f"[S{number}]"

    def render_bibliography(self) -> str:
        """Render a plain list, since the host document may have its own bibliography."""
        sources = self.document.iter_bibliography()
        entries = [rf"\item[{{[S{number}]}}] {self.render_text(text)}" for number, text in sources]
        return "\\paragraph{Sources}\n" + render_environment("description", entries, r"\raggedright") if entries else ""


def render_article(document: NotesDocument) -> str:
    return ArticleWriter(document, ARTICLE_WIDTH).render_document()


def render_fragment(document: NotesDocument) -> str:
    return FragmentWriter(document, document.settings.width or FRAGMENT_WIDTH).render_document()
