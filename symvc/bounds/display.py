"""Rendering of results: as plain text in a terminal, and as Markdown with LaTeX in Jupyter."""

import re
from collections.abc import Iterable, Iterator
from string.templatelib import Interpolation, Template

from symvc.kernel.terms import Term
from symvc.printing.latex import to_latex
from symvc.printing.prose import ProseLine, format_lines


class DisplayableResult:
    def iter_sentences(self) -> Iterator[ProseLine]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return format_lines(self.iter_sentences())

    def _repr_markdown_(self) -> str:
        return "\n\n".join(("- " if line.depth else "") + format_markdown(line.parts) for line in self.iter_sentences())


def format_markdown(parts: Iterable[str | Term]) -> str:
    return "".join(
        rf"$\displaystyle {to_latex(part)}$" if isinstance(part, Term) else re.sub(r"([\\`*_$<>\[\]|])", r"\\\1", part)
        for part in parts
    )


def join_terms(terms: Iterable[Term]) -> Template:
    """Return `terms`, separated by commas."""
    parts: list[str | Interpolation[Term]] = [part for term in terms for part in (", ", Interpolation(term))]
    return Template(*parts[1:])
