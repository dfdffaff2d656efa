"""The syntax tree of a display: chains of sides, arrows between chains, and annotations.

Every offset is a 0-based character index into the source. The expansion of a macro has the offset of the macro's name.
Every span is a range of the formula's expanded tokens.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from symvc.errors import ParseError
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.latex.spans import EMPTY_SPAN, Span, join_spans
from symvc.syntax.surface import Node, make_node

MAX_READINGS = 32


@dataclass(frozen=True)
class NameDeclarations:
    """The roles of names, as declared by the text around a formula."""

    functions: frozenset[str] = frozenset()  # f(x + 1) is an application
    numbers: frozenset[str] = frozenset()  # c(x + 1) is a product; `e` and `pi` are variables if they are listed
    sequences: frozenset[str] = frozenset()  # w_t is the sequence w applied to t, even outside a sum over t
    arrays: frozenset[str] = frozenset()  # vectors and matrices: A(x + y) is a product, and X'X has a transpose
    plain_arrays: frozenset[str] = frozenset()  # those declared with no index; after g(t) = ..., g is no factor
    index_counts: frozendict[str, int] = frozendict()  # of the names defined by indices: 2 after c_i(n) = ...


@dataclass(frozen=True)
class Occurrence:
    """A node at one position of a formula, with the occurrences inside that position, from left to right."""

    node: Node
    span: Span
    children: tuple[Occurrence, ...]

    def find_spans(self, node: Node) -> list[Span]:
        r"""Return the spans at which `node` is written.

        A node that has no text of its own, as the exponent of `\sqrt[3]{x}` has none, gets the innermost spans that
        contain it.
        """
        occurrences = list(self.iter_innermost(node))
        exact = [occurrence for occurrence in occurrences if occurrence.node is node]
        return [occurrence.span for occurrence in exact or occurrences]

    def iter_innermost(self, node: Node) -> Iterator[Occurrence]:
        """Yield the innermost occurrences of which `node` is a subtree."""
        inner = [occurrence for child in self.children for occurrence in child.iter_innermost(node)]
        if self.node is node and not any(occurrence.node is node for occurrence in inner):
            yield self
        elif inner:
            yield from inner
        elif node in iter_subterms(self.node):
            yield self


@dataclass(frozen=True)
class ParsedSide:
    """An operand of a chain of relations. It has no readings if it failed to parse or is empty."""

    readings: tuple[Node, ...]  # the likeliest first
    error: ParseError | None  # the parse error; or, with several readings, the first ambiguity
    offset: int = 0
    span: Span = EMPTY_SPAN
    # Returns the root occurrence of one of `readings`. None if the side was not parsed from tokens.
    locate_reading: Callable[[Node], Occurrence] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class RelationSign:
    op: str  # lt le eq ne gt ge; tex.define, tex.approx, tex.in... (see `surface.py`); implies, tex.impliedby, iff
    offset: int
    span: Span
    label: str = ""  # what \stackrel or \overset put on it


@dataclass(frozen=True)
class ParsedChain:
    """`sides[0] signs[0] sides[1] ...`. In `x, y > 0` the first side is a `tex.list`."""

    sides: tuple[ParsedSide, ...]
    signs: tuple[RelationSign, ...]

    @property
    def span(self) -> Span:
        return join_spans([*(side.span for side in self.sides), *(sign.span for sign in self.signs)])

    @property
    def readings(self) -> tuple[Node, ...]:
        """Every reading of the whole: an expression, a relation, or an `and` of relations."""
        return combine_readings(self.sides, lambda sides: make_relation_chain(sides, [sign.op for sign in self.signs]))

    @property
    def error(self) -> ParseError | None:
        return next((side.error for side in sorted(self.sides, key=lambda s: bool(s.readings)) if side.error), None)


@dataclass(frozen=True)
class StatementAnnotation:
    """Text or a quantifier beside a statement, with the mathematics that it introduces."""

    kind: str  # forall, exists, if (also "for", "when", or a bare `x > 0`), where, reason, tag, label, or, other
    words: str
    chains: tuple[ParsedChain, ...]
    offset: int


@dataclass(frozen=True)
class ParsedStatement:
    """`chains[0] arrows[0] chains[1] ...`. Of the annotations, only a reason, a tag or a label is safe to ignore."""

    chains: tuple[ParsedChain, ...]
    arrows: tuple[RelationSign, ...]
    annotations: tuple[StatementAnnotation, ...]


def make_arrow(op: str, left: Node, right: Node) -> Node:
    return make_node("implies", right, left) if op == "tex.impliedby" else make_node(op, left, right)


def make_relation_chain(sides: Sequence[Node], ops: Sequence[str]) -> Node:
    links = [make_node(op, *sides[index : index + 2]) for index, op in enumerate(ops)]
    return make_node("and", *links) if len(links) > 1 else links[0] if links else sides[0]


def combine_readings(sides: Iterable[ParsedSide], build: Callable[[Sequence[Node]], Node]) -> tuple[Node, ...]:
    """Apply `build` to each consistent choice of one reading per side, or return () beyond MAX_READINGS choices."""
    choices = list(islice(product(*(side.readings for side in sides)), MAX_READINGS + 1))
    if len(choices) > MAX_READINGS:
        return ()
    readings = [build(choice) for choice in choices]
    if len(readings) < 2:
        return tuple(readings)
    min_conflicts = min(map(_count_sort_conflicts, readings))
    return tuple(reading for reading in readings if _count_sort_conflicts(reading) == min_conflicts)


def _count_sort_conflicts(term: Node) -> int:
    """Return the number of names that occur in `term` both as a function and as a number."""
    return len({v.name for v in term.free if v.sort == FUNCTION} & {v.name for v in term.free if v.sort != FUNCTION})
