"""The boundary between the surface AST and the kernel's terms. The kernel checks each term as it is built."""

from collections.abc import Sequence

from symvc.errors import SymvcError
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import Term
from symvc.kernel.trees import iter_subterms
from symvc.syntax.surface import Node


class UnsupportedNotationError(SymvcError):
    """A node has no kernel term. The message is a noun phrase for its notation, such as "a set"."""


def convert_operator(node: Node, arguments: Sequence[Term]) -> Term:
    """Return the term that applies the operator of `node` to `arguments`, or raise UnsupportedNotationError."""
    if node.op == "num":
        return Term.make_number(node.data)
    if node.op.startswith("tex.") or node.op == "is":
        raise UnsupportedNotationError("this notation")
    try:
        return Term.make(node.op, *arguments, data=node.data)
    except SortError as error:
        raise UnsupportedNotationError(f"this notation: {error}") from error


def to_kernel_term(node: Node) -> Term:
    """Return the term with the structure of `node`, or raise UnsupportedNotationError."""
    terms: dict[Node, Term] = {}
    for part in iter_subterms(node):
        terms[part] = convert_operator(part, [terms[arg] for arg in part.args])
    return terms[node]


def to_surface_node(term: Term) -> Node:
    """Return the node with the structure of `term`, as the LaTeX parser would build it."""
    if term.op in Term.binders - Node.binders:
        raise SymvcError(f"the binder '{term.op}' has no surface form")
    if term.op == "num":
        return Node.make_number(term.data)
    return Node.make(term.op, *map(to_surface_node, term.args), data=term.data)
