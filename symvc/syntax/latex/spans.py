"""Spans of a formula's expanded tokens. `SourceMap.locate_tokens` maps the tokens of a span to the author's source."""

from collections.abc import Iterable, Sequence

from symvc.syntax.latex.lexicon import ACCENTS, FONTS, TEXT_COMMANDS
from symvc.syntax.latex.tokens import Token

type Span = tuple[int, int]  # the index of the first token, and the index after the last
EMPTY_SPAN: Span = (0, 0)
STYLE_COMMANDS = frozenset({*ACCENTS, *FONTS, *TEXT_COMMANDS, r"\operatorname", r"\mathop"})


def join_spans(spans: Iterable[Span]) -> Span:
    """Return the smallest span that contains the nonempty ones of `spans`."""
    starts, stops = zip(*([span for span in spans if span[0] < span[1]] or [EMPTY_SPAN]), strict=True)
    return min(starts), max(stops)


def balance_span(tokens: Sequence[Token], span: Span) -> Span:
    r"""Widen `span` until its braces are balanced, and over the style commands before it, as in `\mathbf{Ax} + b`."""
    start, stop = span
    depth = unopened_count = 0
    for token in tokens[start:stop]:
        depth += (token.text == "{") - (token.text == "}")
        unopened_count = max(unopened_count, -depth)
    unclosed_count = depth + unopened_count
    while unclosed_count and stop < len(tokens):
        unclosed_count += (tokens[stop].text == "{") - (tokens[stop].text == "}")
        stop += 1
    while unopened_count and start:
        start -= 1
        unopened_count += (tokens[start].text == "}") - (tokens[start].text == "{")
    while start and stop < len(tokens) and (tokens[start - 1].text, tokens[stop].text) == ("{", "}"):
        start, stop = start - 1, stop + 1
    while start and tokens[start - 1].text in STYLE_COMMANDS:
        start -= 1
    return start, stop
