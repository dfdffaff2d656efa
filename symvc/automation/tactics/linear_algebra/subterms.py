"""Find the vectors, inner products and norms that a formula is about, before or after normalization."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache

from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    has_linear_algebra,
    is_matrix,
    make_identity,
    multiply_matrices,
    scale,
    transpose,
)
from symvc.kernel.linear_algebra.operators import is_euclidean_norm
from symvc.kernel.terms import Term, iter_subterms, make_term

MAX_SPLIT_SUMMANDS = 4


@lru_cache(maxsize=2048)
def _list_free_subterms(formula: Term) -> tuple[Term, ...]:
    return tuple(
        part
        for part in iter_subterms(formula)
        if part.free <= formula.free and (part.op == "apply" or has_linear_algebra(part))
    )


def list_free_subterms(*formulas: Term) -> list[Term]:
    """Return the subterms of `formulas` that involve a matrix and no bound variable, inner ones first."""
    return list(dict.fromkeys(part for formula in formulas for part in _list_free_subterms(formula)))


def list_factors(matrix: Term) -> list[Term]:
    if matrix.op == "scale":
        return list_factors(matrix.args[1])
    return [factor for arg in matrix.args for factor in list_factors(arg)] if matrix.op == "matrix_mul" else [matrix]


def _undo_transpose(matrix: Term) -> Term:
    return matrix.args[0] if matrix.op == "transpose" else transpose(matrix)


def iter_operand_pairs(trace: Term) -> Iterator[tuple[Term, Term]]:
    """Yield the pairs whose inner product is `trace`, up to a factor."""
    matrix = trace.args[0]
    if matrix.op == "matrix_mul" and len(matrix.args) == 2 and matrix.args[0].op == "transpose":
        yield matrix.args[0].args[0], matrix.args[1]
    factors = list_factors(matrix)
    if get_shape(matrix).rows != 1:
        yield make_identity(get_shape(matrix).rows), matrix
    for position in range(1, len(factors)):
        yield _undo_transpose(multiply_matrices(*factors[:position])), multiply_matrices(*factors[position:])


def list_written_forms(subterms: Iterable[Term], normalize: Callable[[Term], Term]) -> list[Term]:
    """Return `subterms`, the `inner` and `norm` terms that they could be the core form of, and the norms of summands.

    Of the norms and the inner products that differ only in the form or the sign of an operand, the first is kept.
    """
    forms: dict[Hashable, Term] = {}
    pending = deque(subterms)
    while pending:
        term = pending.popleft()
        if is_euclidean_norm(term):
            term = make_term("norm", term.args[0].args[0].args[1])
        if term.op == "trace":
            pending += (make_term("inner", *pair) for pair in iter_operand_pairs(term) if pair[0] is not pair[1])
        if term.op != "inner" and not term.op.endswith("norm"):
            forms.setdefault((term.op, term.data, *map(normalize, term.args)), term)
            continue
        operands = [frozenset(map(normalize, (a, scale(-1, a)))) if is_matrix(a) else a for a in term.args]
        forms.setdefault((term.op, term.data, frozenset(operands)), term)
        operand = term.args[0] if term.args[0].op == "matrix_add" else normalize(term.args[0])
        if term.op != "inner" and operand.op == "matrix_add" and 1 < len(operand.args) <= MAX_SPLIT_SUMMANDS:
            parts = add_matrices(*operand.args[:-1]), operand.args[-1]
            pending += (make_term(term.op, part, *term.args[1:], data=term.data) for part in parts)
    return list(forms.values())
