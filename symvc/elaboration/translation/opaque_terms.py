"""Abstract a subterm that has no kernel operator to an opaque constant, or to a function of its parameters."""

from collections.abc import Sequence
from itertools import count

from symvc.documents.formulas.printing import format_notation
from symvc.elaboration.discourse.facts import StepContext
from symvc.kernel.trees import FUNCTION, REAL, substitute
from symvc.syntax.surface import Node, make_variable


def make_placeholder(index: int) -> Node:
    return make_variable("." * (index + 1))


def make_pattern(term: Node, parameters: Sequence[Node]) -> Node:
    """Return `term` with a placeholder for each of `parameters`."""
    return substitute(term, {parameter: make_placeholder(index) for index, parameter in enumerate(parameters)})


class OpaqueTerms:
    """The symbols for the patterns of one step. Two patterns share a symbol only if they are the same tree."""

    def __init__(self, claim: Node, context: StepContext) -> None:
        self.patterns: dict[Node, Node] = {}  # by symbol
        self._symbols: dict[tuple[Node, tuple[object, ...]], Node] = {}
        facts = (*context.facts, *context.expired)
        self._reserved = claim.free.union(*(fact.formula.free for fact in facts if not fact.kind))

    def get_symbol(self, pattern: Node, signature: tuple[object, ...], label: str = "") -> Node:
        """Return the symbol for `pattern`, whose parameters have the sorts in `signature`.

        It is named by `label`, or else by the text of `pattern`, with a number if that name is taken.
        """
        if (pattern, signature) not in self._symbols:
            label = label or format_notation(pattern)
            names = (f"{label}({number})" if number > 1 else label for number in count(1))
            candidates = (make_variable(name, FUNCTION if signature else REAL) for name in names)
            symbol = next(name for name in candidates if name not in self.patterns and name not in self._reserved)
            self._symbols[pattern, signature], self.patterns[symbol] = symbol, pattern
        return self._symbols[pattern, signature]
