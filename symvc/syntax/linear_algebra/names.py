"""Check that the name of a matrix has no second meaning, as it could where text and SymPy objects are mixed."""

from collections.abc import Sequence

from symvc.errors import SymvcError
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import Term, get_free_variables, is_number, iter_subterms


def require_consistent_shapes(formulas: Sequence[Term]) -> None:
    """Raise SymvcError if a free name denotes a matrix or a function into matrices, and also something else."""
    uses = [variable for variable in get_free_variables(*formulas) if is_number(variable) or _has_shape(variable)]
    uses += [part for part in iter_subterms(*formulas) if part.op in ("apply", "matrix_apply")]
    first_uses: dict[str, Term] = {}
    for use in uses:
        name = (use.args[0] if use.args else use).name
        first_use = first_uses.setdefault(name, use)
        if (_has_shape(use) or _has_shape(first_use)) and _describe_use(use) != _describe_use(first_use):
            raise SymvcError(
                f"'{name}' is used both as {_describe_use(first_use)} and as {_describe_use(use)}; rename one of them"
            )


def _has_shape(term: Term) -> bool:
    return isinstance(term.sort, MatrixSort)


def _describe_use(use: Term) -> str:
    sort = use.sort
    value = f"a {sort.rows} x {sort.columns} {sort.kind}" if isinstance(sort, MatrixSort) else "a number"
    return f"a function whose value is {value}" if use.args else value
