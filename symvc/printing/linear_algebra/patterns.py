"""The shapes of terms that every printer abbreviates, and terms that exist only to be printed."""

import re

from symvc.kernel.linear_algebra.language import get_shape
from symvc.kernel.sorts import CONVEX_SET, MatrixSort
from symvc.kernel.terms import (
    FUNCTION,
    ONE,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    iter_subterms,
    make_number,
    make_term,
    make_variable,
)
from symvc.printing.elements import is_outcome

_ASSIGNED_NAME = re.compile(r"(?P<stem>\w+'*)(?P<indices>\[-?[0-9]+(, -?[0-9]+)*\])?(?P<arguments>\(\w+(, \w+)*\))?")


def get_bound_function(binder: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """Return f and (t, ...) if the body of `binder` is f(t, ..., x), where x is its variable and occurs only there."""
    variable, body = binder.args[:2]
    if body.op != "apply" or "element" in body.ops:
        return None
    argument = body.args[-1]
    if (argument.args[0] if argument.op == "as_number" else argument) is not variable:
        return None
    parameters = body.args[1:-1]
    return None if any(variable in parameter.free for parameter in parameters) else (body.args[0], parameters)


def get_component_indices(component: Term) -> tuple[Term, ...]:
    """Return the indices to print. A random vector keeps both, since X[i] may denote a copy of X."""
    matrix, row, column = component.args
    is_random_vector = matrix.op == "matrix_apply" and matrix.args[-1].op == "var" and is_outcome(matrix.args[-1])
    return (row,) if get_shape(matrix).columns == 1 and column is ONE and not is_random_vector else (row, column)


def get_relation_sides(relation: Term) -> tuple[Term, Term]:
    """Return the sides of a relation between matrices, with 0 for a zero matrix whose shape the other side gives."""
    left, right = relation.args
    if right.op == "zero_matrix":
        return left, ZERO
    return ZERO if left.op == "zero_matrix" else left, right


def has_matrix_argument(application: Term) -> bool:
    """Return whether `application` is printed as a call, as f(x) is, and not as a term of a sequence."""
    return not all(map(is_number, application.args[1:]))


def get_declared_sorts(*terms: Term) -> dict[str, MatrixSort]:
    """Return the sort of each free matrix and set of `terms`, and of the values of each function into matrices."""
    sorts = {v.name: v.sort for v in get_free_variables(*terms) if isinstance(v.sort, MatrixSort)}
    applications = iter_subterms(*(term for term in terms if "matrix_apply" in term.ops))
    return sorts | {part.args[0].name: part.data for part in applications if part.op == "matrix_apply"}


def make_space(shape: MatrixSort) -> Term:
    """Return the set of all matrices of `shape`."""
    return make_term("whole_space", data=shape._replace(kind=CONVEX_SET))


def make_assignment(name: str, value: Term) -> Term:
    """Return the printable equation `name = value`, for a number or a matrix in a counterexample."""
    return make_term("assigned", _parse_assigned_name(name), value)


def _parse_assigned_name(name: str) -> Term:
    """Return a term that prints as `name`, which may be an entry or a call such as `w[1]` or `f[2](x)`."""
    match = _ASSIGNED_NAME.fullmatch(name)
    if match is None or not (match["indices"] or match["arguments"]):
        return make_variable(name)
    indices = [make_number(int(index)) for index in re.findall(r"-?[0-9]+", match["indices"] or "")]
    arguments = [make_variable(word, MatrixSort(2)) for word in re.findall(r"\w+", match["arguments"] or "")]
    return make_term("matrix_apply", make_variable(match["stem"], FUNCTION), *indices, *arguments, data=MatrixSort(2))
