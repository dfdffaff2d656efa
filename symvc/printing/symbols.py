"""Format names as LaTeX symbols, with the author's overrides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from symvc.printing.escaping import GREEK, escape_latex


@dataclass(frozen=True)
class Notation:
    """`symbols` gives the LaTeX for a variable or function by name; `#1`, `#2`... stand for a function's arguments."""

    symbols: Mapping[str, str] = field(default_factory=dict)
    log: str = "log"  # or "ln"
    sequences: frozenset[str] = frozenset()  # names inferred to be sequences

    def format_name(self, name: str) -> str:
        return self.symbols.get(name) or format_symbol(name)


LETTERS = {
    **{spelling: "\\" + name for letter, name in GREEK.items() for spelling in (letter, name)},
    "eps": r"\varepsilon", "epsilon": r"\varepsilon", "lamda": r"\lambda", "lam": r"\lambda",
}  # fmt: skip
DECORATIONS = {
    **{font: rf"\math{font}{{%s}}" for font in ("cal", "bb", "bf", "frak")},
    **{accent: rf"\{accent}{{%s}}" for accent in ("hat", "bar", "tilde", "dot", "vec", "check")},
}
NAME = re.compile(
    rf"(?P<stem>.+?)(?P<decorations>(?:_(?:{'|'.join(DECORATIONS)}))*|hat|bar|tilde)(?P<star>_?star)?"
    r"(?:_(?!prime$)(?P<subscript>.+?)|(?P<digits>[0-9]+))?(?P<primes>'*|_prime)"
)
# SymPy's users often name a symbol in LaTeX, as in \hat{R}_{n}. Only this much of LaTeX is taken as maths.
_LETTER = rf"(?:[A-Za-z0-9]|\\(?:{'|'.join(GREEK.values())})(?![A-Za-z]))"
_DECORATED = rf"(?:{_LETTER}|\\(?:hat|widehat|bar|tilde|math(?:cal|bb|bf|frak|rm))(?:\{{{_LETTER}+\}}| {_LETTER}))"
_SCRIPT = rf"(?:{_DECORATED}|\*|\{{(?:{_DECORATED}|[-+*,()])+\}})"
LATEX_NAME = re.compile(rf"(?=.*(?:\\|_\{{)){_DECORATED}(?:_{_SCRIPT})?(?:\^{_SCRIPT}|'*)")
# Any other single letter names a sequence, whose argument is a subscript.
FUNCTION_LETTERS = {*"fghBFGLRφϕψΦΨΠℓ", "phi", "varphi", "psi", "Phi", "Psi", "Pi", "ell"}


@cache
def format_symbol(name: str, word_font: str = r"\mathit") -> str:
    """Format `delta_1` as δ₁ and `R_hat` as R̂. A name of several letters is set in `word_font`."""
    if LATEX_NAME.fullmatch(name):
        return name
    match = NAME.fullmatch(name) if re.fullmatch(r"\w+'*", name) else None
    # `xbar` has a bar, but `isobar` is a word.
    if match is None or (not is_letter(match["stem"]) and name[match.end("stem") :][:1].isalpha()):
        return f"{word_font}{{{_escape_math_word(name)}}}"
    stem = match["stem"]
    text = LETTERS.get(stem, stem) if is_letter(stem) else f"{word_font}{{{_escape_math_word(stem)}}}"
    for decoration in filter(None, match["decorations"].split("_")):
        text = DECORATIONS[decoration] % text
    if subscript := match["subscript"] or match["digits"]:
        script = subscript if re.fullmatch("[0-9]+", subscript) else format_symbol(subscript, r"\mathrm")
        text += "_" + brace_script(script)
    return text + match["primes"].replace("_prime", "'") + ("^*" if match["star"] else "")


def is_letter(name: str) -> bool:
    return name in LETTERS or (len(name) == 1 and name.isascii() and name.isalpha())


def is_sequence_name(name: str) -> bool:
    return is_letter(name.rstrip("'")) and name.rstrip("'") not in FUNCTION_LETTERS


def brace_script(latex: str) -> str:
    return latex if len(latex) == 1 else f"{{{latex}}}"


def _escape_math_word(word: str) -> str:
    return word if word.isascii() and word.isalnum() else rf"\text{{{escape_latex(word)}}}"
