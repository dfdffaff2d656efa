"""Convert the prover's explanations, counterexamples and intermediate steps to document blocks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import Term, make_term
from symvc.printing.elements import get_printed_size
from symvc.printing.latex import RELATIONS
from symvc.printing.linear_algebra.patterns import make_assignment
from symvc.printing.prose import ProseLine
from symvc.printing.written_form import MIRRORED
from symvc.typesetting.model import (
    Block,
    BulletList,
    DisplayBlock,
    ParagraphBlock,
    RichText,
    Span,
    concatenate_blocks,
    join_list,
    join_texts,
    make_paragraphs,
)
from symvc.verdict import Verdict

MAX_INLINE_SIZE = 25  # in nodes
DECIMAL_PATTERN = re.compile(r"((?<![\w.])-?[0-9]+\.[0-9]+(?:e[-+]?[0-9]+)?)")


def join_sentences(lines: Sequence[ProseLine]) -> RichText:
    """Join the prover's `lines` into one text."""
    return join_texts(" ", *map(_format_sentence, lines))


def _format_sentence(line: ProseLine) -> RichText:
    first, *rest = line.parts or ("",)
    parts = [first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest]
    if not (isinstance(parts[-1], str) and parts[-1].endswith((".", ":"))):
        parts.append(".")
    return tuple(span for part in parts for span in (_parse_decimals(part) if isinstance(part, str) else [part]))


def _parse_decimals(text: str) -> Iterator[str | Term]:
    """Split `text`, converting each rounded value, such as 8.8e+16, to a term."""
    for index, segment in enumerate(DECIMAL_PATTERN.split(text)):
        if index % 2 == 0:
            yield segment
        else:
            magnitude = make_term("decimal", data=segment.lstrip("-"))
            yield make_term("neg", magnitude) if segment.startswith("-") else magnitude


def build_prose_proof(lines: Sequence[ProseLine]) -> tuple[Block, ...]:
    """Build a prose proof, with a paragraph for each case and a display for each large formula."""
    blocks: tuple[Block, ...] = ()
    for previous, line in zip([None, *lines], lines, strict=False):
        line_blocks = tuple(_extract_displays(_format_sentence(line)))
        ends_case = previous and line.depth < previous.depth
        blocks = (*blocks, *line_blocks) if ends_case else concatenate_blocks(blocks, line_blocks)
    return blocks


def _extract_displays(text: RichText) -> Iterator[Block]:
    inline_spans: list[Span] = []
    spans = list(reversed(text))
    while spans:
        span = spans.pop()
        if not isinstance(span, Term) or get_printed_size(span) <= MAX_INLINE_SIZE:
            inline_spans.append(span)
            continue
        following = spans.pop() if spans and isinstance(spans[-1], str) else ""
        assert isinstance(following, str)
        yield from make_paragraphs(inline_spans)
        yield DisplayBlock(span, following[:1] if following[:1] in ",." else "")
        inline_spans = list(filter(None, [following.lstrip(",.: ")]))
    yield from make_paragraphs(inline_spans)


def describe_counterexample(verdict: Verdict) -> list[Block]:
    values = (verdict.witness or {}).items()
    point = join_list([(make_assignment(name, value),) for name, value in values])
    if len(verdict.argument) <= 2:
        opening = ("Take ", *point, ".") if point else ()
        return [ParagraphBlock(join_texts(" ", opening, join_sentences(verdict.argument)))]
    *model, outcome = (join_sentences([line]) for line in verdict.argument)
    opening = ("Take ", *join_texts(", and ", point, ("this model:",)))
    return [ParagraphBlock(opening), BulletList(tuple(model)), ParagraphBlock(outcome)]


def describe_refutation(verdict: Verdict, hints: Sequence[ProseLine]) -> tuple[Block, ...]:
    return concatenate_blocks(describe_counterexample(verdict), make_paragraphs(join_sentences(hints)))


def expand_step(claim: Term, prover_links: Sequence[Term]) -> list[Term]:
    """Return `prover_links` oriented like `claim` and ending in its written form, or `[claim]` if they do not match."""
    if len(prover_links) < 2 or any(link.op not in RELATIONS for link in prover_links):
        return [claim]
    reversed_links = [make_term(MIRRORED.get(link.op, link.op), *link.args[::-1]) for link in reversed(prover_links)]
    for links in (list(prover_links), reversed_links):
        endpoint_pairs = [(claim.args[0], links[0].args[0]), (claim.args[1], links[-1].args[1])]
        endpoint_pairs += [(before.args[1], after.args[0]) for before, after in pairwise(links)]
        if all(lower_term(first) is lower_term(second) for first, second in endpoint_pairs):
            return [*links[:-1], make_term(links[-1].op, links[-1].args[0], claim.args[1])]
    return [claim]
