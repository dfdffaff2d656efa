"""The state that macro expansion keeps from one file or formula to the next."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache

from symvc.syntax.latex.expansion.context import ExpansionContext
from symvc.syntax.latex.expansion.expander import Expander
from symvc.syntax.latex.expansion.handlers import EXECUTABLE, EXPANDABLE
from symvc.syntax.latex.expansion.meanings import Meaning
from symvc.syntax.latex.expansion.packages import DEFAULT_DEFINITIONS, PACKAGE_DEFINITIONS
from symvc.syntax.latex.expansion.table import MacroTable
from symvc.syntax.latex.tokens import Token, tokenize


class Macros:
    """A table of macros, which grows as definitions are met.

    Definitions of the `reserved` commands are ignored. Definitions of the `standard` commands are ignored if they use
    LaTeX's internal commands, as a class does to change how they look.
    """

    def __init__(self, reserved: Iterable[str] = (), standard: Iterable[str] = ()) -> None:
        self.context = ExpansionContext(MacroTable(), _parse_defaults(), frozenset(reserved), frozenset(standard))

    def copy(self) -> Macros:
        duplicate = copy(self)
        duplicate.context = self.context.copy()
        return duplicate

    def load_definitions(self, text: str) -> None:
        """Record the macro definitions in the LaTeX source `text`."""
        for _ in self.expand(tokenize(text, start=-len(text))):  # these offsets belong to no document
            pass

    def expand(self, tokens: Iterable[Token], has_groups: bool = True) -> Iterator[Token]:
        """Expand a formula. A macro that loops or lacks an argument becomes one token with a `fault`.

        If `has_groups` is false, braces and environments do not limit the scope of definitions, as in MathJax.
        """
        expander = self.create_expander(tokens)
        expander.is_math_mode, expander.has_groups = True, has_groups
        return expander.run()

    def create_expander(self, tokens: Iterable[Token], find_file: Callable[[str], bool] | None = None) -> Expander:
        """An expander that starts in text mode. `find_file(name)` tells whether the author has such a file."""
        return Expander(self.context, tokens, EXPANDABLE, EXECUTABLE, find_file)

    def load_package(self, name: str) -> None:
        """Define the macros of a distribution's package that affect how a formula is read."""
        if definitions := PACKAGE_DEFINITIONS.get(name):
            self.load_definitions(definitions)


@cache
def _parse_defaults() -> dict[str, Meaning]:
    context = ExpansionContext(MacroTable(), {}, frozenset(), frozenset())
    for _ in Expander(context, tokenize(DEFAULT_DEFINITIONS), EXPANDABLE, EXECUTABLE).run():
        pass
    return context.table.meanings
