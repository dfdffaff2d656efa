"""Scan numerals, such as 0.05, .5, 10{,}000, 10\\,000 and 0{,}5."""

import re

from symvc.syntax.latex.lexicon import AtomKind

MAX_DIGITS = 1_000

DIGITS = frozenset("0123456789")
NUMERAL_TOKENS = DIGITS | {*".,{} e-+", r"\,", r"\!"}
FRACTION = r"(?:\.[0-9]+)?"
GROUPS = r"[1-9][0-9]{0,2}(?:(?:%s)[0-9]{3}(?![0-9]))+" + FRACTION
PLAIN = r"[0-9]+\{,\}[0-9]+|[0-9]*\.[0-9]+|[0-9]+"
SEPARATORS = r"\{,\}|,\\!|\\, ?| "
# Between brackets a bare comma separates arguments, as in \max(1,500), unless a zero follows it.
NUMERAL = {
    True: re.compile(f"({GROUPS % (SEPARATORS + '|,(?=0)')})|{PLAIN}"),
    False: re.compile(f"({GROUPS % (SEPARATORS + '|,')})|{PLAIN}"),
}
SCIENTIFIC = re.compile("e[-+]?[0-9]")


def scan_numeral(texts: list[str], start: int, stop: int, in_brackets: bool) -> tuple[AtomKind, str, int]:
    """Return the kind and the text of the atom that begins at `start`, and the index after it."""
    end, non_digit_count = start, 0
    while end < stop and texts[end] in NUMERAL_TOKENS and non_digit_count <= MAX_DIGITS // 100:
        non_digit_count += not texts[end].isdigit()
        end += 1
    lookahead = "".join(texts[start:end])
    match = NUMERAL[in_brackets].match(lookahead)
    assert match, "a numeral begins with a digit, or with a point and a digit"
    next_index = start + len(match[0].replace("\\", ""))
    if len(match[0]) > MAX_DIGITS:
        return AtomKind.ERROR, f"a number has at most {MAX_DIGITS:,} digits", next_index
    if SCIENTIFIC.match(lookahead, match.end()):
        return AtomKind.ERROR, "this e may be Euler's number or an exponent; write \\times 10^{...}", next_index
    return AtomKind.NUMBER, re.sub("[^0-9.]", "", match[0]) if match[1] else match[0].replace("{,}", "."), next_index
