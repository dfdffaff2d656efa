"""Quantify a hypothesis such as `x[i] >= 0`, where i is otherwise only an index, over every coordinate."""

from collections.abc import Iterator, Sequence

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, make_size
from symvc.kernel.sorts import Dimension
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    Term,
    get_free_variables,
    iter_subterms,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.text import to_text
from symvc.syntax.sequences import get_index_names

_INDEXED_OPS = frozenset({"apply", "matrix_apply", "component", "eigenvalue", "basis"})


def quantify_coordinates(claim: Term, hypotheses: Sequence[Term]) -> list[Term]:
    """Raise SymvcError if the range of such an index is ambiguous, as in `x[i] <= x[i + 1]`."""
    index_names = get_index_names(claim, *hypotheses) - {variable.name for variable in claim.free}
    results = []
    for hypothesis in hypotheses:
        result = hypothesis
        for variable in get_free_variables(hypothesis):
            uses = {use for use in _iter_coordinates(hypothesis) if variable in use[0].free}
            if variable.name not in index_names or not uses:
                continue
            (coordinate, dimension), *other_uses = uses
            is_restricted = any(variable in other.free and other.ops.isdisjoint(_INDEXED_OPS) for other in hypotheses)
            if other_uses or coordinate is not variable or is_restricted:
                raise SymvcError(
                    f"give the range of '{variable.name}' with the hypothesis, "
                    f"as in ForAll({to_text(hypothesis)}, ({variable.name}, 1, n))"
                )
            index = make_variable(variable.name, INTEGER)
            result = make_term("every", index, substitute(result, {variable: index}), ONE, make_size(dimension))
        results.append(result)
    return results


def _iter_coordinates(formula: Term) -> Iterator[tuple[Term, Dimension]]:
    """Yield each index into a matrix, a basis or a spectrum, with its largest value."""
    for term in iter_subterms(formula):
        if term.op in ("component", "eigenvalue"):
            shape = get_shape(term.args[0])
            yield from zip(term.args[1:], (shape.rows, shape.columns), strict=False)
        elif term.op == "basis":
            yield term.args[0], term.data
