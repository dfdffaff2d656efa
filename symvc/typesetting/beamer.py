"""Render the notes as slides. A result stays on one frame if it fits; a long chain continues on the next frame."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from symvc.printing.exhibits import Figure
from symvc.typesetting.latex import FONT_PACKAGES, LatexWriter, get_required_packages, render_environment, scale_to_fit
from symvc.typesetting.layout import BULLET_INDENT, DISPLAY_SKIP, PARAGRAPH_SKIP
from symvc.typesetting.metrics import LINE_HEIGHT
from symvc.typesetting.model import (
    CITED_RESULTS_TITLE,
    WE_HAVE,
    Block,
    BulletList,
    ChainBlock,
    DisplayBlock,
    FloatBlock,
    HeadingBlock,
    NotesDocument,
    NumberedLabel,
    ParagraphBlock,
    ResultBlock,
    RichText,
    Span,
    TableGrid,
    make_paragraphs,
)

FRAME_WIDTH, FRAME_HEIGHT = 39.8, 21.4  # of a frame's body, in ems
MAX_SCALED_HEIGHT = 1.17 * FRAME_HEIGHT  # content up to this height is scaled to keep a result or proof on one frame
BLOCK_OVERHEAD = 2.0  # a block's title and padding
MAX_TITLE_LENGTH = 45  # in characters
MAX_ROWS = int(FRAME_HEIGHT / LINE_HEIGHT)
STYLE_PREAMBLE = rf"""\usefonttheme[onlymath]{{serif}}
\usecolortheme{{rose}}
\setbeamertemplate{{navigation symbols}}{{}}
\setbeamertemplate{{footline}}[frame number]
\setbeamertemplate{{section in toc}}{{\smallskip\inserttocsectionnumber.\ \inserttocsection\par\smallskip}}
\setlength{{\emergencystretch}}{{3em}}
\appto\normalsize{{\abovedisplayskip=4pt \belowdisplayskip=4pt \abovedisplayshortskip=4pt \belowdisplayshortskip=4pt}}
\newenvironment{{symvcslide}} % shrinks a frame that turns out to be too full
  {{\centering\symvcfit{{\linewidth}}{{{FRAME_HEIGHT}em}}\minipage{{\linewidth}}\normalsize\raggedright\smallskip}}
  {{\endminipage\endsymvcfit\par}}"""


@dataclass
class SlideFrame:
    title: str
    content: list[str] = field(default_factory=list)
    remaining_height: float = FRAME_HEIGHT
    overlay_count: int = 1

    def to_latex(self) -> str:
        # Centre a frame vertically if it has only a few lines.
        options = "c" if FRAME_HEIGHT > self.remaining_height > 0.7 * FRAME_HEIGHT else "t"
        if any("tikzpicture" in part for part in self.content):
            options += ",fragile"
        title = self.title
        if len(title) > MAX_TITLE_LENGTH:  # a second line would reduce the body's height
            title = scale_to_fit(title, "2em", r"0.95\paperwidth")
        return render_environment("frame", [render_environment("symvcslide", self.content)], f"[{options}]{{{title}}}")


class BeamerWriter(LatexWriter):
    def __init__(self, document: NotesDocument) -> None:
        super().__init__(document, FRAME_WIDTH)
        self.finished_frames: list[str] = []
        self.topic = self.render_title(document.title)
        self.frame = SlideFrame(self.topic)

    def render_document(self) -> str:
        document = self.document
        opening = self.render_opening_frames()
        for lead_in, block in _pair_with_lead_ins((*document.preface, *document.blocks)):
            self.add_block(block, lead_in)
        self.add_section(CITED_RESULTS_TITLE, document.cited_results)
        self.add_bibliography()
        self.start_frame()
        body = "\n\n".join([*opening, *self.finished_frames])
        preamble = [r"\documentclass[10pt,aspectratio=169]{beamer}", FONT_PACKAGES, *get_required_packages(body)]
        preamble += [
            *self.get_command_definitions(body + STYLE_PREAMBLE),
            STYLE_PREAMBLE,
            document.settings.macros.strip(),
            *self.render_front_matter(),
        ]
        return "\n".join(filter(None, preamble)) + "\n\n" + render_environment("document", [body]) + "\n"

    def render_opening_frames(self) -> list[str]:
        document, frames = self.document, []
        if document.title:
            legend = rf"\centering\footnotesize {self.render_text(document.legend)}" if document.legend else ""
            frames.append(render_environment("frame", [r"\titlepage", legend], "[plain]"))
        if document.numbered_by_section and len(document.get_sections()) > 1:
            frames.append(SlideFrame("Outline", [r"\tableofcontents"]).to_latex())
        return frames

    def start_frame(self, title: str | None = None) -> None:
        """Start a new frame. If `title` is None, it continues the current frame."""
        if title is None:
            title = self.frame.title.removesuffix(" (continued)")
            if self.frame.title != self.topic:
                title += " (continued)"
        if self.frame.content:
            self.finished_frames.append(self.frame.to_latex())
        self.frame = SlideFrame(title)

    def append_latex(self, latex: str, height: float) -> None:
        if height > self.frame.remaining_height and self.frame.content:
            self.start_frame()
        if self.frame.overlay_count > 1:
            latex = render_environment("uncoverenv", [latex], f"<{self.frame.overlay_count}->")
        self.frame.content.append(latex)
        self.frame.remaining_height -= height

    def add_block(self, block: Block, lead_in: Sequence[ParagraphBlock] = ()) -> None:
        match block:
            case HeadingBlock(level, text):
                self.topic = self.render_title(text)
                self.start_frame(self.topic)
                if level == 1:
                    self.finished_frames.append(rf"\section{{{self.topic}}}")
            case ResultBlock():
                self.add_result(block, lead_in)
            case FloatBlock():
                self.add_float(block, lead_in)
            case ChainBlock():
                self.add_chain(block)
            case _:
                for part in self.split_block(block):
                    skip = r"\par\medskip " if isinstance(part, ParagraphBlock) and self.frame.content else ""
                    self.append_latex(skip + self.render_block(part), self.measure_height([part]))

    def measure_height(self, blocks: Sequence[Block]) -> float:
        return sum(map(self.layout.measure_block_height, blocks))

    def split_block(self, block: ParagraphBlock | BulletList | DisplayBlock) -> Iterator[Block]:
        """Yield `block`, in parts if it is text taller than half a frame."""
        if isinstance(block, DisplayBlock) or self.measure_height([block]) <= FRAME_HEIGHT / 2:
            yield block
        elif isinstance(block, BulletList):
            yield from (BulletList((item,)) for item in block.items)
        else:
            text: list[Span] = []
            line_count = 0.0
            for word in _split_words(block.text):
                text.append(word)
                line_count += self.layout.measure_text_width((word,)) / self.layout.width
                ends_sentence = isinstance(word, str) and word.endswith(". ")
                if line_count > MAX_ROWS - 4 or (line_count > MAX_ROWS / 3 and ends_sentence):
                    yield ParagraphBlock(tuple(text))
                    text, line_count = [], 0
            yield from make_paragraphs(text)

    def add_result(self, result: ResultBlock, lead_in: Sequence[ParagraphBlock]) -> None:
        label, title = result.label, self.render_text(result.title)
        heading = _render_link_target(label) + (f" ({title})" if title else "")
        proof = [part for part in result.proof if part != WE_HAVE]
        box_height = BLOCK_OVERHEAD + self.measure_height(result.statement)
        proof_height = self.measure_height(proof) + LINE_HEIGHT if proof else 0
        statement_height = self.measure_height(lead_in) + box_height
        if self.frame.remaining_height < statement_height + proof_height <= MAX_SCALED_HEIGHT:
            self.start_frame(self.topic)
            self.frame.remaining_height = max(FRAME_HEIGHT, statement_height + proof_height + PARAGRAPH_SKIP)
        elif statement_height > self.frame.remaining_height:
            self.start_frame(self.topic)
        for paragraph in lead_in:
            self.add_block(paragraph)
        self.directives = result.directives
        if box_height <= FRAME_HEIGHT:
            kind = "exampleblock" if label.kind in ("example", "remark") else "block"
            environment = kind if result.established else "alertblock"
            box = render_environment(environment, [self.render_blocks(result.statement)], f"{{{heading}}}")
            self.append_latex(box, box_height)
        else:
            self.append_latex(rf"\par\medskip\structure{{{heading}}}", LINE_HEIGHT + PARAGRAPH_SKIP)
            for part in result.statement:
                self.add_block(part)
        if proof:
            self.directives = result.proof_directives
            self.add_proof(result, proof, proof_height)
        self.directives = ()

    def add_proof(self, result: ResultBlock, proof: list[Block], height: float) -> None:
        name = "Proof" if result.established else "Attempted proof"
        title = f"{name} of {result.label}"
        # Do not split a proof that fits on its own frame, or start one at the bottom of a frame.
        free_height = self.frame.remaining_height
        if height > free_height and (height <= MAX_SCALED_HEIGHT or free_height < FRAME_HEIGHT / 2):
            self.start_frame(title)
            self.frame.remaining_height = max(FRAME_HEIGHT, height) if height <= MAX_SCALED_HEIGHT else FRAME_HEIGHT
        elif isinstance(first := proof[0], ParagraphBlock) and self.measure_height([first]) < FRAME_HEIGHT / 3:
            self.append_latex(rf"\structure{{{name}.}} {self.render_text(first.text)}", self.measure_height([first]))
            proof = proof[1:]
        else:
            self.append_latex(rf"\structure{{{name}.}}", LINE_HEIGHT)
        for part in proof:
            if isinstance(part, ChainBlock):
                self.add_chain(part, title)
            else:
                self.add_block(part)
        if self.frame.title != self.topic or self.frame.overlay_count > 1:
            self.start_frame(self.topic)

    def add_chain(self, chain: ChainBlock, title: str = "") -> None:
        """Add `chain`. On each continuation frame, it restarts from the last term shown."""
        start, added_count = chain.start, 0
        while remaining_count := len(chain.links) - added_count:
            # Lay out at most one frame's rows. The last of them is shown only if it ends the chain.
            links = chain.links[added_count : added_count + MAX_ROWS]
            steps = self.layout.lay_out_chain(replace(chain, start=start, links=links))
            heights = list(accumulate((sum(row.height for row in rows) for rows in steps), initial=DISPLAY_SKIP))
            step_count = sum(height <= self.frame.remaining_height for height in heights[1:])
            if step_count > 2 and remaining_count - step_count == 1:
                step_count -= 1  # avoid a single step on the next frame
            if step_count or not self.frame.content:
                step_count = max(step_count, 1)
                height = min(heights[step_count], self.frame.remaining_height)
                self.append_latex(self.render_display(steps[:step_count]), height)
                if self.document.settings.reveal:
                    self.frame.overlay_count += step_count - 1
                added_count += step_count
                start = None if chain.start is None else chain.links[added_count - 1].term
            if added_count < len(chain.links):
                self.start_frame(f"{title} (continued)" if title else None)

    def apply_overlay(self, latex: str, step: int) -> str:
        if not (self.document.settings.reveal and latex and step):
            return latex
        # The empty group keeps the space around a leading relation sign.
        return rf"\uncover<{self.frame.overlay_count + step}->{{{{}}{latex}}}"

    def add_float(self, float_block: FloatBlock, lead_in: Sequence[ParagraphBlock]) -> None:
        label, content = float_block.label, float_block.content
        name = rf"\structure{{{_render_link_target(label)}.}} "
        caption_height = self.layout.measure_text_height((str(label), *float_block.caption)) + 2 * PARAGRAPH_SKIP
        max_height = max(FRAME_HEIGHT - caption_height - self.measure_height(lead_in), FRAME_HEIGHT / 2)
        if isinstance(content, Figure):
            # A figure's height is unknown, so it gets the remaining height of a mostly empty frame.
            remaining_height = self.frame.remaining_height - caption_height - self.measure_height(lead_in)
            parts = [(content.tikz.strip(), remaining_height if remaining_height > 0.7 * max_height else max_height)]
        else:
            parts = self.split_table(content, max_height)
        if self.measure_height(lead_in) + parts[0][1] + caption_height > self.frame.remaining_height + 0.01:
            self.start_frame(self.topic)
        for paragraph in lead_in:
            self.add_block(paragraph)
        for latex, height in parts:
            caption = rf"\par\smallskip{{\small {name}{self.render_text(float_block.caption)}\par}}"
            figure = "\\par\\medskip{\\centering\n" + scale_to_fit(latex, f"{height:.1f}em") + "\n" + caption + "}"
            self.append_latex(figure, height + caption_height - 0.01)
            name = rf"\structure{{{label}, continued.}} "

    def split_table(self, grid: TableGrid, max_height: float) -> list[tuple[str, float]]:
        """Return the LaTeX and height of each part of `grid`. A slightly too tall table is scaled, not split."""
        header_height, parts, start = 2.8 + (1.8 if grid.groups else 0), [], 0
        widths = [width or float("inf") for width in self.get_wrap_widths(grid)]
        height = header_height
        for end, row in enumerate(grid.rows, 1):
            height += max(map(self.layout.measure_text_height, row, widths, strict=False))
            if end in grid.rules:
                height += 0.5
            if height > 1.25 * max_height and end < len(grid.rows):
                parts.append((self.render_tabular(grid, range(start, end)), max_height))
                start, height = end, header_height
        return [*parts, (self.render_tabular(grid, range(start, len(grid.rows))), min(height, max_height))]

    def add_section(self, title: str, blocks: Sequence[Block]) -> None:
        self.topic = title
        self.start_frame(title)
        for block in blocks:
            self.add_block(block)

    def add_bibliography(self) -> None:
        self.add_section("References", [])
        for number, text in self.document.iter_bibliography():
            entry = render_environment("itemize", [rf"\item[{{[{number}]}}] {self.render_text(text)}"])
            height = self.layout.measure_text_height(text, self.layout.width - BULLET_INDENT)
            self.append_latex(entry, height + PARAGRAPH_SKIP)

    def render_reference(self, label: NumberedLabel, is_number: bool = False) -> str:
        return rf"\hyperlink{{symvc:{label.anchor}}}{{{label.number if is_number else str(label).replace(' ', '~')}}}"

    def render_citation(self, number: int, where: str) -> str:
        return f"[{number}, {where}]" if where else f"[{number}]"


def _render_link_target(label: NumberedLabel) -> str:
    return rf"\hypertarget<1>{{symvc:{label.anchor}}}{{}}{label}"


def _pair_with_lead_ins(blocks: Sequence[Block]) -> Iterator[tuple[list[ParagraphBlock], Block]]:
    """Yield each block with its lead-in: the paragraph directly before a result, a table or a figure."""
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        if isinstance(block, ParagraphBlock) and isinstance(after, ResultBlock | FloatBlock):
            continue
        if isinstance(before, ParagraphBlock) and isinstance(block, ResultBlock | FloatBlock):
            yield [before], block
        else:
            yield [], block


def _split_words(text: RichText) -> Iterator[Span]:
    for span in text:
        yield from re.findall(r"\S*\s+|\S+", span) if isinstance(span, str) else [span]


def render_slides(document: NotesDocument) -> str:
    return BeamerWriter(document).render_document()
