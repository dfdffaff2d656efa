r"""Convert runs of letters to name atoms, and the content of \text to text atoms."""

import re
from dataclasses import replace

from symvc.syntax.latex.atoms import MathAtom, make_error_atom
from symvc.syntax.latex.lexicon import FUNCTIONS, NAMED_BIG_OPERATORS, WORD_FUNCTIONS, WORDS, AtomKind, make_word_set
from symvc.syntax.latex.spans import Span

CONNECTIVES = {
    "and": (AtomKind.LOGIC, "and"),
    "or": (AtomKind.LOGIC, "or"),
    "iff": (AtomKind.ARROW, "iff"),
    "if and only if": (AtomKind.ARROW, "iff"),
    "implies": (AtomKind.ARROW, "implies"),
    **dict.fromkeys(("equivalently", "or equivalently", "or, equivalently"), (AtomKind.ARROW, "iff")),
}
PROSE_WORDS = make_word_set(
    "if for when where with by since because as so then thus hence otherwise else whenever provided st"
)
PRONOUNCEABLE = re.compile(
    r"(?i:[a-z]|[bcdfgpt][lr]|[cpstw]h|s[cklmnptw]|s[cpt]r|thr)[aeiou][A-Za-z]+|(?i:[aeiou])[a-z]*[aeiou][A-Za-z]+"
)
ABBREVIATION = re.compile(r"(w\.h\.p|w\.p|s\.t|a\.s|i\.i\.d|i\.e|o\.w)\b\.?")
PHRASE = re.compile(r".*\b[A-Za-z]{2,}\.? [a-z]{2,}")
FUNCTION_SUFFIX = re.compile("(.*?)(log|ln|exp|sqrt|abs|max|min)")


def is_word(letters: str) -> bool:
    """Whether a run of italic letters is one word, and not a product."""
    if any(letters in names for names in (WORDS, FUNCTIONS, NAMED_BIG_OPERATORS, ("sqrt", "floor", "ceil"))):
        return True
    return len(letters) > 3 and list(letters) != sorted(letters) and PRONOUNCEABLE.fullmatch(letters) is not None


def make_word_atom(letters: str, style: str, offset: int, span: Span) -> MathAtom:
    if letters in NAMED_BIG_OPERATORS:
        return MathAtom(AtomKind.BIG_OPERATOR, letters, offset, span)
    if function := FUNCTIONS.get(letters) or WORD_FUNCTIONS.get(letters):
        return MathAtom(AtomKind.FUNCTION, function, offset, span)
    return MathAtom(AtomKind.NAME, letters, offset, span, style=style)


def split_italic_letters(letters: str, offsets: list[int], start: int, before_bracket: bool) -> list[MathAtom]:
    """Split a run of letters into a product, a word, or a product that ends in a function, as `dlog(m)` does.

    `start` is the token index of the first letter.
    """
    suffix_match = FUNCTION_SUFFIX.fullmatch(letters) if before_bracket and letters not in NAMED_BIG_OPERATORS else None
    split_index = len(suffix_match[1]) if suffix_match else 0 if is_word(letters) else len(letters)
    atoms = [
        MathAtom(AtomKind.NAME, letter, offsets[index], (start + index, start + index + 1))
        for index, letter in enumerate(letters[:split_index])
    ]
    if split_index < len(letters):
        span = start + split_index, start + len(letters)
        atoms.append(make_word_atom(letters[split_index:], "italic", offsets[split_index], span))
    return atoms


def _strip_styles(source: str) -> str:
    source = re.sub(r"\\(?:bf|it|rm|sc|sf|tt|em|tiny|\w*size|small|text\w*|math\w*|mbox|emph)\b\s*|[{}$]", "", source)
    return re.sub(r"~|\\[ ,;:]|\\q?quad\b", " ", source)


def to_plain_text(source: str) -> str:
    """Return `source` without font and spacing commands."""
    return " ".join(_strip_styles(source).split())


def make_text_atom(source: str, offset: int, span: Span) -> MathAtom | None:
    r"""Convert a segment of \text to a connective, a name such as \text{err}, a text atom, or None if it is empty."""
    source, words = _strip_styles(source), to_plain_text(source)
    if words in ("", "()", "[]", "||"):  # the last three would pass for a fence
        return None
    if connective := CONNECTIVES.get(words.strip(", ")):
        return MathAtom(*connective, offset, span)
    if words in (",", ";", "."):
        return MathAtom(AtomKind.PERIOD if words == "." else AtomKind.COMMA, words, offset, span)
    if source == words and re.fullmatch(r"[0-9]+(\.[0-9]+)?", words):
        return MathAtom(AtomKind.NUMBER, words, offset, span)
    is_name = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(-[A-Za-z0-9]+)*|0[-/]1", words)
    if source == words and is_name and words not in PROSE_WORDS:
        return make_word_atom(words, "text", offset, span)
    return MathAtom(AtomKind.TEXT, words, offset, span)


def apply_font(atom: MathAtom, font: str) -> MathAtom:
    """Add `font` to the name directly after the letter, so that the order of a font and an accent does not matter."""
    if atom.kind is AtomKind.NUMBER and atom.text == "1" and font:
        return replace(atom, kind=AtomKind.NAME, text=f"1_{font}")
    if atom.kind is not AtomKind.NAME:
        return atom
    if not font:
        return replace(atom, style="upright")
    base, *marks = atom.text.split("_")
    return atom if font in marks else replace(atom, text="_".join([base, font, *marks]))


def apply_accent(atoms: list[MathAtom], accent: str, command: MathAtom) -> MathAtom:
    if len(atoms) == 1 and atoms[0].kind is AtomKind.NAME:
        return replace(atoms[0], text=f"{atoms[0].text}_{accent}", offset=command.offset)
    are_letters = all(atom.kind is AtomKind.NAME and len(atom.text) == 1 and not atom.is_scripted for atom in atoms)
    if len(atoms) > 1 and are_letters:
        return replace(command, kind=AtomKind.NAME, text="".join(atom.text for atom in atoms) + f"_{accent}")
    return make_error_atom("an accent is read only over a name", command)
