"""Sentences that mix words and terms, and print as text or as LaTeX."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string.templatelib import Template, convert

from symvc.kernel.terms import Term
from symvc.printing.text import to_text
lazy from symvc.printing.latex import escape_latex, to_latex
lazy from symvc.printing.symbols import Notation


@dataclass(frozen=True)
class ProseLine:
    parts: tuple[str | Term, ...]
    depth: int = 0  # the indentation level

    def text(self) -> str:
        return "  " * self.depth + "".join(part if isinstance(part, str) else to_text(part) for part in self.parts)

    def latex(self, notation: Notation | None = None) -> str:
        words = (
            escape_latex(part) if isinstance(part, str) else f"${to_latex(part, notation, inline=True)}$"
            for part in self.parts
        )
        return r"\quad " * self.depth + "".join(words)


def make_prose_line(*parts: Template | str | Term, depth: int = 0) -> ProseLine:
    """Concatenate `parts`, as in `make_prose_line(t"Subtract {term}.")`.

    In a template, a term stays a term, a nested template is expanded, and other values are formatted as strings.
    """
    return ProseLine(tuple(fragment for part in parts for fragment in _flatten_template(part)), depth)


def format_lines(lines: Iterable[ProseLine], latex: bool = False) -> str:
    return "\n".join(line.latex() if latex else line.text() for line in lines)


def _flatten_template(value: Template | str | Term) -> Iterator[str | Term]:
    if not isinstance(value, Template):
        yield value
        return
    for item in value:
        if isinstance(item, str):
            yield item
        elif isinstance(item.value, Template | Term):
            yield from _flatten_template(item.value)
        else:
            yield format(convert(item.value, item.conversion), item.format_spec)
