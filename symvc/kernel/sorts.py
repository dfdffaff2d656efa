"""The sorts of terms: a base sort is a string, and a sort with a parameter is a `Sort`."""

from typing import NamedTuple

from symvc.errors import SymvcError

BOOL, INTEGER, REAL, FUNCTION = "formula", "integer", "real", "function"
NUMERIC_SORTS = (REAL, INTEGER)

# The sorts of terms that occur only as an argument of certain operators. No variable has one of them.
UNBOUNDED = "infinite limit"  # oo
UNBOUNDED_BELOW = "negative infinite limit"  # -oo
GUARDED = "guarded number"  # a number with a condition on it
LABELLING, RESTRICTION = "labelling", "restriction"  # a map from points to labels, and its values on samples
HISTORY = "history"  # a range of random variables to condition on
DISTRIBUTION = "distribution"  # a named distribution on the real numbers
NOTATION = "notation"  # printed, but never proved


class Sort(NamedTuple):
    """The sort of an element.

    `kind` is "space", "outcome" or "class" (nonempty, and named by `of`); "toss" (a Rademacher variable); or "sample",
    "law" or "choice" (over the sort `of`).
    """

    kind: str
    of: TermSort


type Dimension = int | str  # a positive integer, or the name of one
MATRIX, CONVEX_SET = "matrix", "convex set"


class MatrixSort(NamedTuple):
    """The sort of the real matrices of one shape. A vector has one column.

    If `kind` is CONVEX_SET, it is the sort of the nonempty closed convex sets of such matrices.
    """

    rows: Dimension
    columns: Dimension = 1
    kind: str = MATRIX


type TermSort = str | Sort | MatrixSort
RADEMACHER_SORT = Sort("toss", "")
ELEMENT_KINDS = ("space", "outcome", "class", "toss", "sample")
VARIABLE_KINDS = (*NUMERIC_SORTS, FUNCTION, *ELEMENT_KINDS, "law", "choice", MATRIX, CONVEX_SET)


class SortError(SymvcError):
    """A term would have an unknown operator, or the wrong number or sorts of arguments."""


def get_kind(sort: TermSort) -> str:
    return sort if isinstance(sort, str) else sort.kind


def format_sort(sort: TermSort) -> str:
    if isinstance(sort, MatrixSort):
        return f"{sort.kind}({sort.rows} x {sort.columns})"
    return f"{sort.kind}({format_sort(sort.of)})" if isinstance(sort, Sort) else sort
