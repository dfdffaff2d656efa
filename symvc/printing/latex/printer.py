"""The LaTeX printer that the operator rules share: precedence, brackets, and a cache of printed terms."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from symvc.kernel.terms import Term
from symvc.printing.symbols import Notation, brace_script
from symvc.printing.written_form import Precedence, to_written_form

TALL_CONSTRUCT = re.compile(r"\\(frac|binom|sum|prod|int|left|bigcup|begin)|\\(sup|inf|max|min|lim)_")


class LatexFragment(NamedTuple):
    text: str
    level: Precedence = Precedence.ATOM
    greedy: bool = False  # as `\log x` is: a factor written after it would seem to belong to it


PrintRule = Callable[["LatexPrinter", Term], LatexFragment]


class LatexPrinter:
    def __init__(self, rules: Mapping[str, PrintRule], notation: Notation, euler: str, is_inline: bool = False) -> None:
        self.rules, self.notation, self.euler, self.is_inline = rules, notation, euler, is_inline
        # The inline printer writes fractions as a/b.
        self.inline_printer: LatexPrinter = self if is_inline else LatexPrinter(rules, notation, euler, is_inline=True)
        self._written_cache: dict[Term, Term] = {}
        self._fragment_cache: dict[Term, LatexFragment] = {}

    def to_latex(self, term: Term, inline: bool = False) -> str:
        return (self.inline_printer if inline else self).format_term(to_written_form(term, self._written_cache))

    def format_fragment(self, term: Term, min_precedence: Precedence = Precedence.QUANTIFIER) -> LatexFragment:
        printed = self._fragment_cache.get(term)
        if printed is None:
            printed = self._fragment_cache[term] = self.rules[term.op](self, term)
        return printed if printed.level >= min_precedence else LatexFragment(add_delimiters(printed.text))

    def format_term(self, term: Term, min_precedence: Precedence = Precedence.QUANTIFIER) -> str:
        return self.format_fragment(term, min_precedence).text

    def format_script(self, term: Term) -> str:
        """Format `term` as a subscript or an exponent."""
        return brace_script(self.inline_printer.format_term(term))

    def format_list(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.format_term, terms))


def add_delimiters(text: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left}{text}\right{right}" if TALL_CONSTRUCT.search(text) else left + text + right


def make_infix_rule(sign: str, level: Precedence, operand_precedence: Precedence) -> PrintRule:
    return lambda printer, term: LatexFragment(
        sign.join(printer.format_term(part, operand_precedence) for part in term.args), level
    )


def make_template_rule(
    pattern: str, level: Precedence = Precedence.ATOM, operand_precedence: Precedence = Precedence.QUANTIFIER
) -> PrintRule:
    return lambda printer, term: LatexFragment(
        pattern % tuple(printer.format_term(part, operand_precedence) for part in term.args), level
    )
