"""The positions of the nodes of a reading.

Equal nodes are one object, so a node has no position of its own. The positions are in a separate tree, which is built
on request by parsing the side again: reading a document does not pay for it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symvc.kernel.trees import iter_subterms
from symvc.syntax.latex.atoms import MathAtom, get_atoms_span
from symvc.syntax.latex.grammar import Grammar
from symvc.syntax.latex.names import NameUsage
from symvc.syntax.latex.parser import AtomStack, FormulaParser
from symvc.syntax.latex.spans import Span
from symvc.syntax.latex.statements import Occurrence
from symvc.syntax.surface import Node

type ParseFunction = Callable[[FormulaParser, list[MathAtom]], Node]


def build_occurrence_tree(
    parse: ParseFunction, atoms: list[MathAtom], usage: NameUsage, choices: Sequence[int]
) -> Occurrence:
    """Return the root occurrence of the reading that `parse` gives for `atoms` under `choices`."""
    parser = _RecordingGrammar(usage, choices, atoms[0])
    reading = parse(parser, atoms)
    nodes = set(iter_subterms(reading))
    # A bracketed node is recorded with its brackets and without them. The outer occurrence contains the inner one.
    root = _Record(reading, get_atoms_span(atoms))
    records = sorted(
        (record for record in dict.fromkeys(parser.records) if record.node in nodes and record != root),
        key=lambda record: (-record.span[0], record.span[1], record.node.size),
    )
    return _nest_records(root, records)


class _Record(NamedTuple):
    node: Node
    span: Span


def _nest_records(root: _Record, records: list[_Record]) -> Occurrence:
    """Consume the `records` inside `root`. They are a stack, with the leftmost and outermost on top."""
    children = []
    while records and records[-1].span[1] <= root.span[1]:
        children.append(_nest_records(records.pop(), records))
    return Occurrence(root.node, root.span, tuple(children))


class _RecordingGrammar(Grammar):
    def __init__(self, usage: NameUsage, choices: Sequence[int], start: MathAtom) -> None:
        super().__init__(usage, choices, start)
        self.records: list[_Record] = []

    def record_node(self, node: Node, span: Span) -> Node:
        self.records.append(_Record(node, span))
        return node

    def parse_formula(self, atoms: list[MathAtom]) -> Node:
        return self.record_node(super().parse_formula(atoms), get_atoms_span(atoms))

    def parse_side(self, atoms: list[MathAtom], is_set: bool = False) -> Node:
        return self.record_node(super().parse_side(atoms, is_set), get_atoms_span(atoms))

    def parse_operand(self, atoms: list[MathAtom], is_set: bool = False) -> Node:
        return self.record_node(super().parse_operand(atoms, is_set), get_atoms_span(atoms))

    def parse_expression(self, atoms: list[MathAtom]) -> Node:
        return self.record_node(super().parse_expression(atoms), get_atoms_span(atoms))

    def parse_signed(self, rest: AtomStack) -> Node:
        if rest and rest[-1].text == "+":  # the sign is no part of the node
            return super().parse_signed(rest)
        before = rest.copy()
        return self.record_node(super().parse_signed(rest), get_atoms_span(before[len(rest) :]))

    def parse_product(self, rest: AtomStack, remaining_count: int = 0) -> Node:
        before = rest.copy()
        return self.record_node(super().parse_product(rest, remaining_count), get_atoms_span(before[len(rest) :]))

    def parse_factor(self, rest: AtomStack) -> Node:
        before = rest.copy()
        return self.record_node(super().parse_factor(rest), get_atoms_span(before[len(rest) :]))
