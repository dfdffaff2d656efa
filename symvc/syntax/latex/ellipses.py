"""Sums and products written with dots, as `1 + 2 + \\dots + n` and `a_1 \\cdots a_n` are."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import ONE, ZERO, Term
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms, make_fresh_variable, substitute
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import DOTS, Node, is_scalar, make_node, make_number, make_variable

MAX_SIZE = 60  # of a term whose pattern is inferred
LAST_EXPLICIT_INDICES = range(7)  # the values that the index may have just before the dots
BINDERS = {"add": "sum", "mul": "product"}


def join_operands(op: str, parts: Sequence[Node]) -> Node:
    """Return the sum or product of `parts`, expanding an ellipsis if the preceding parts determine its pattern."""
    position = parts.index(DOTS) if DOTS in parts else 0
    if 0 < position < len(parts) - 1 and all(is_scalar(p) and p.size <= MAX_SIZE for p in parts if p is not DOTS):
        with suppress(UnsupportedNotationError):
            parts = [*_expand_ellipsis(op, parts[:position], parts[position + 1]), *parts[position + 2 :]]
    return make_node(op, *parts) if len(parts) > 1 else parts[0]


def _expand_ellipsis(op: str, leading_terms: Sequence[Node], last: Node) -> Sequence[Node]:
    if DOTS not in (last, *leading_terms):
        index = make_fresh_variable(make_variable("i"), [*leading_terms, last], INTEGER)
        for hi, pattern in _iter_patterns(last, index):
            sequences = {part.args[0] for part in iter_subterms(pattern) if part.op == "apply" and index in part.args}
            for value in LAST_EXPLICIT_INDICES:
                count = _count_matches(leading_terms, pattern, index, value)
                # Only for a sequence does one term suffice, and can unrelated leading terms be distinguished.
                is_unambiguous = sequences and all(sequences.isdisjoint(term.free) for term in leading_terms[:-count])
                if count and (is_unambiguous or count == len(leading_terms) > 1):
                    aggregate = make_node(BINDERS[op], index, pattern, make_number(value - count + 1), hi)
                    return [*leading_terms[:-count], aggregate]
    return [*leading_terms, DOTS, last]


def _iter_patterns(last: Node, index: Node) -> Iterator[tuple[Node, Node]]:
    """Yield each candidate value of `index` in `last`, and `last` with that value replaced by `index`."""
    for hi in sorted(filter(_is_limit, iter_subterms(last, under_binders=False)), key=lambda part: -part.size):
        if hi.free or not last.free or "apply" in last.ops:
            yield hi, substitute(last, {hi: index})
            yield from ((hi, pattern) for pattern in _iter_single_replacements(last, hi, index))


def _is_limit(term: Node) -> bool:
    """Return whether `term` has the form of an upper limit, such as n, n - 1 or 100."""
    if term.op == "add":
        return len(term.args) == 2 and term.args[0].op == "var" and not term.args[1].free
    return (term.op == "var" and term.sort != FUNCTION) or (term.op == "num" and term.data > LAST_EXPLICIT_INDICES[-1])


def _iter_single_replacements(term: Node, old: Node, new: Node) -> Iterator[Node]:
    if term is old:
        yield new
    for position, argument in enumerate(term.args if term.op not in BINDERS.values() else ()):
        for changed in _iter_single_replacements(argument, old, new):
            yield make_node(term.op, *term.args[:position], changed, *term.args[position + 1 :], data=term.data)


def _count_matches(leading_terms: Sequence[Node], pattern: Node, index: Node, value: int) -> int:
    """Return the length of the suffix of `leading_terms` that equals `pattern` at ..., value - 1, value."""
    for count, term in enumerate(reversed(leading_terms)):
        if _fold_constants(substitute(pattern, {index: make_number(value - count)})) is not _fold_constants(term):
            return count
    return len(leading_terms)


def _fold_constants(node: Node) -> Term:
    core = lower_term(to_kernel_term(node))
    trivial = {part: ONE for part in iter_subterms(core) if part.op == "pow" and part.args[1] is ZERO}
    return lower_term(substitute(core, trivial))
