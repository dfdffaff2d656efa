"""The tokens of a sentence: words, numerals, punctuation and formulas."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symvc.documents.formulas.formula import Formula
from symvc.syntax.surface import Node, is_statement, make_number

INLINE, DISPLAY, NUMERAL = "§", "¶", "#"
PUNCTUATION = frozenset(",;:.?!")

LAST_GREEK_LETTER = "Ͽ"
CARDINALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
DENOMINATORS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
TRANSLATION = str.maketrans("，；：。（）、’−—", ",;:.(),'-,")
TOKEN = re.compile(
    rf"(?P<fraction>\b(?P<numerator>a|one|two|three)[ -](?P<denominator>{'|'.join(DENOMINATORS)})s?\b)"
    r"|(?P<number>(?:(?<![\w§])-)?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18}|/[1-9]\d{0,17})?)"
    r"(?P<percent> ?(?:%|percent\b|per cent\b))?"
    r"|(?P<abbreviation>\b(?:[a-z]\.)+[a-z]\b\.?)"
    r"|[a-z]+(?=n't)|[a-zà-ɏ]+(?:'[a-z]+)?|[^\s\-–\"“”‘`*]"
)
# A label such as (a), (ii) or (3.1), which refers to a step or an item.
LABEL = re.compile(r"\((?:[a-z]|[ivx]{1,4}|[\d.]{1,8}|※)?\)")
# One or two words in parentheses modify the next word, as in "(pairwise) independent".
MODIFIER = re.compile(r"\(([a-z-]+(?: [a-z-]+)?)\)(?= [a-z])")
SHAPE, SHAPE_MARK = re.compile(r"\w{1,4} ?\\times ?\w{1,4}"), "⊠"  # the mark is inserted before a shape
NORM_BAR = r"(?:\\(?:left|right) ?)?(?:\\\||\\[lr]?Vert|\|\|)"
NORM_SIGN = rf"{NORM_BAR}[ {{]*(?:\\[,;] ?)?(?:\\cdot|\.)?(?: ?\\[,;])?[ }}]*{NORM_BAR}"
# Notation that is the subject of a remark, and the word that stands for it in the lexicon.
NOTATION = {
    "¤": re.compile(r"\\(?:(?:Long)?(?:[Rr]ight|[Ll]eft)arrow|implies|impliedby)"),
    "log": re.compile(r"\\log(?: ?\( ?(?:\\cdot)? ?\))?"),
    "‖": re.compile(NORM_SIGN),
    "⫴": re.compile(rf"{NORM_SIGN} ?_ ?\{{? ?(?:\*|\\ast|\\star) ?\}}?"),
    "⟨": re.compile(r"\\langle ?\\cdot ?, ?\\cdot ?\\rangle(?: ?_.*)?"),
}


@dataclass(frozen=True)
class Word:
    text: str  # in lower case; INLINE, DISPLAY or NUMERAL for a formula or a number in digits
    value: Node | None = None  # of a numeral, or of an inline formula that was read
    formula: Formula | None = None

    @property
    def is_foreign(self) -> bool:
        """Whether it is in a script other than Latin and Greek."""
        return self.text.isalpha() and self.text[0] > LAST_GREEK_LETTER

    @property
    def is_relation(self) -> bool:
        return self.value is not None and (is_statement(self.value) or self.value.data == "forall")


def tokenize_words(text: str, formulas: Sequence[Formula] = ()) -> list[Word]:
    """`text` has one INLINE or DISPLAY character for each of `formulas`. Parentheses become commas."""
    text = LABEL.sub(lambda label: " ※ " if label.start() or "※" in label[0] else "¤ ", text.lower())
    text = MODIFIER.sub(r"\1", text.translate(TRANSLATION))
    remaining = iter(formulas)
    words, has_matrix = [], "matri" in text
    for match in TOKEN.finditer(text):
        word = _create_word(match, remaining)
        if word.formula is not None and word.formula.is_universal:
            words += [Word("for"), Word("all")]
        elif has_matrix and word.formula is not None and SHAPE.fullmatch(word.formula.get_source()):
            words.append(Word(SHAPE_MARK))
        words.append(word)
    return words


def tokenize_text(text: str) -> list[Word]:
    """Tokenize a title or a remark, which has no formulas."""
    return tokenize_words(text.replace(INLINE, " ").replace(DISPLAY, " "))


def _create_word(match: re.Match[str], formulas: Iterator[Formula]) -> Word:
    text = match[0]
    if text in (INLINE, DISPLAY):
        return _create_formula_word(next(formulas))
    if match["fraction"]:
        numerator = 1 if match["numerator"] == "a" else CARDINALS.index(match["numerator"])
        return Word(NUMERAL, make_number(numerator, DENOMINATORS[match["denominator"]]))
    if match["number"]:
        value = Fraction(match["number"].replace(",", "")) / (100 if match["percent"] else 1)
        return Word(NUMERAL, make_number(value.numerator, value.denominator))
    if match["abbreviation"]:
        return Word("surely" if text.startswith("a.s") else text.replace(".", ""))
    if text in CARDINALS:
        return Word(text, make_number(CARDINALS.index(text)))
    return Word("," if text in "()" else text)


def _create_formula_word(formula: Formula) -> Word:
    if formula.is_step:
        return Word(DISPLAY, formula=formula)
    if formula.term is None or formula.term.op == "tex.inner":
        for text, pattern in NOTATION.items():
            if pattern.fullmatch(formula.get_source()):
                return Word(text)
    return Word(INLINE, formula.term, formula)
