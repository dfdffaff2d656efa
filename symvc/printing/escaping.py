"""Escape any text as ASCII LaTeX, using only the fonts of a minimal TeX installation."""

import re
import unicodedata
from functools import cache

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ϵ": "epsilon", "ζ": "zeta", "η": "eta",
    "θ": "theta", "ϑ": "vartheta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi",
    "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "varphi", "ϕ": "phi", "χ": "chi",
    "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi",
    "Σ": "Sigma", "Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega", "ℓ": "ell",
}  # fmt: skip
SPECIALS = {
    **{sign: "\\" + sign for sign in "%&_#{}$"},
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\\": r"\textbackslash{}", "`": r"\textasciigrave{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "\N{NO-BREAK SPACE}": "~",
    "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "€": r"\texteuro{}", "ŉ": "'n",
}  # fmt: skip
MATH_SYMBOLS = {
    **{letter: "\\" + name for letter, name in GREEK.items()},
    "×": r"\times", "·": r"\cdot", "±": r"\pm", "−": "-", "…": r"\dots", "√": r"\surd", "‖": r"\Vert",
    "⟨": r"\langle", "⟩": r"\rangle", "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
    "⟹": r"\implies", "⟺": r"\iff", "⊨": r"\models", "↦": r"\mapsto", "✓": r"\checkmark",
}  # fmt: skip
# Combining marks, as commands for text and for maths.
ACCENTS = {
    "\u0300": ("`", "grave"), "\u0301": ("'", "acute"), "\u0302": ("^", "hat"), "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"), "\u0306": ("u", "breve"), "\u0307": (".", "dot"), "\u0308": ('"', "ddot"),
    "\u030c": ("v", "check"), "\u0323": ("d", ""), "\u0326": ("textcommabelow", ""),
}  # fmt: skip
FONTS = {"DOUBLE-STRUCK CAPITAL": r"\mathbb", "SCRIPT CAPITAL": r"\mathcal", "": ""}
SCRIPTS = {"<sub>": "_", "<super>": "^"}
# Latin letters, punctuation, arrows and operators, for which pylatexenc's commands need no further package.
TYPESETTABLE = re.compile(
    "[\xa1-\u017e\u2010-\u2030\u2122\u2190-\u2199\u21d0-\u21d5\u2200-\u221e\u2220-\u222e\u2234-\u2237\u223c\u2243\u2245"
    "\u2248\u224d\u225c\u2260-\u2277\u227a-\u22a5\u22c0-\u22c5]"
)
ACCENTED_CHARACTER = r"\w[\u0300-\u036f]+"


def escape_latex(text: str) -> str:
    """Escape `text` for text mode. A character that the fonts lack is printed as its code point, such as [U+65E5]."""
    text = re.sub(r'(?<![^\s(\[])"', "“", unicodedata.normalize("NFC", text))
    return re.sub(ACCENTED_CHARACTER + r"|[^ !'-;=?-\[\]a-z]", lambda match: _escape_text_character(match[0]), text)


def to_ascii_math(maths: str) -> str:
    """Replace each character such as ε or ≤ in `maths` by its LaTeX command."""
    if maths.isascii():
        return maths
    maths = unicodedata.normalize("NFC", maths)
    return re.sub(ACCENTED_CHARACTER + r"|[^\x00-\x7f]", lambda match: _escape_math_character(match[0]), maths)


@cache
def _escape_text_character(character: str) -> str:
    if character in SPECIALS:
        return SPECIALS[character]
    if character.isspace():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and base.isascii() and base.isalpha() and all(mark in ACCENTS for mark in marks):
        for mark in marks:
            base = rf"\{ACCENTS[mark][0]}{{{base}}}"
        return base
    if character not in "…·" and (maths := _get_math_command(character)):
        return f"${maths}$"
    if TYPESETTABLE.fullmatch(character):
        from pylatexenc.latexencode import get_builtin_uni2latex_dict

        if latex := get_builtin_uni2latex_dict().get(ord(character)):
            return f"{{{latex}}}"
    return "".join(char if char.isascii() and char.isalnum() else f"[U+{ord(char):04X}]" for char in character)


def _escape_math_character(character: str) -> str:
    if maths := _get_math_command(character):
        return maths + " "
    command = re.fullmatch(r"\{\\ensuremath\{(.+)\}\}", text := _escape_text_character(character))
    return command[1] + " " if command else rf"\text{{{text}}}"


def _get_math_command(character: str) -> str:
    """Return the math-mode LaTeX for a symbol, or a letter with an accent, a font or a script; empty for others."""
    if character in MATH_SYMBOLS or (character.isascii() and (character.isalnum() or character in "+=()")):
        return MATH_SYMBOLS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks:
        accent, inner = ACCENTS.get(marks.pop(), ("", ""))[1], _get_math_command(base + "".join(marks))
        return accent and inner and rf"\{accent}{{{inner}}}"
    kind, plain = unicodedata.decomposition(base).partition(" ")[0], unicodedata.normalize("NFKC", base)
    if (kind not in SCRIPTS and kind != "<font>") or not (inner := _get_math_command(plain)):
        return ""
    if kind in SCRIPTS:
        return f"{{}}{SCRIPTS[kind]}{{{inner}}}"
    font = next(font for words, font in FONTS.items() if words in unicodedata.name(base))
    return f"{font}{{{inner}}}"
