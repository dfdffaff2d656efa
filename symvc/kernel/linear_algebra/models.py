"""Models of the language of linear algebra: an exact meaning for each dimension, matrix, function, set and norm."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from symvc.kernel.linear_algebra.values import Matrix, Number
from symvc.kernel.probability.models import FiniteModel
from symvc.kernel.sorts import Dimension
from symvc.kernel.terms import BINDERS, REAL, Term, is_number, iter_subterms, make_term, make_variable
from symvc.kernel.theorem import require

APPLICATIONS = ("apply", "matrix_apply")
SYMBOL_PREFIX = "\0"  # of the names of the variables that the evaluator introduces

# Untrusted. Called with symbols, a condition and a body, it proposes values of the symbols that attain the supremum.
type MaximizerSearch = Callable[[Sequence[Term], Term, Term], Sequence[Number]]


class Ball(NamedTuple):
    center: Matrix
    radius: Number


class Box(NamedTuple):
    """The matrices whose entries, row by row, lie in `ranges`. An endpoint that is None is infinite."""

    ranges: tuple[tuple[fmpq | None, fmpq | None], ...]


class Norm(NamedTuple):
    """`factor` times the norm of the entries with the given `exponent`: 1, 2, or None for the maximum norm."""

    exponent: int | None
    factor: fmpq


class Recurrence(NamedTuple):
    """The definition of a function: `application`, whose arguments are distinct variables, equals `body`.

    A numeric argument may have a constant added. The body may use the functions whose `rank` is lower, and the earlier
    entries of those whose `rank` is equal.
    """

    application: Term
    body: Term
    rank: int = 0


@dataclass(frozen=True)
class MatrixModel(FiniteModel):
    """An interpretation. A function is identified by its head, which `get_head` returns.

    The `index_positions` of a head are numeric arguments. A key of `tables` is a head and a tuple with the indices, the
    elements, and None for each other argument; the row is a number or a matrix in the coordinates of those others.
    A function with a recurrence follows it if its first index exceeds `horizon`, or if it has no index. Otherwise,
    if an index exceeds `horizon` in magnitude, the key has None for every index. A missing row is 0.
    """

    dimensions: Mapping[str, int] = field(default_factory=dict)
    norms: Mapping[str, Norm] = field(default_factory=dict)
    horizon: int = 0
    tail_start: int = 1  # from this magnitude on, the values of an unbounded index are checked together, by symbols
    index_positions: Mapping[Term, tuple[int, ...]] = field(default_factory=dict)
    recurrences: Mapping[Term, Recurrence] = field(default_factory=dict)
    instances: Mapping[Term, Sequence[Any]] = field(default_factory=dict)  # values to try for a quantified variable

    def get_size(self, dimension: Dimension) -> int:
        return self.dimensions[dimension] if isinstance(dimension, str) else dimension


@lru_cache(maxsize=1024)
def get_head(application: Term) -> Term:
    """Return `application` with canonical arguments. Uses of one name with different sorts are different functions."""
    function, *arguments = application.args
    parameters = (make_variable(SYMBOL_PREFIX, REAL if is_number(arg) else arg.sort) for arg in arguments)
    return make_term(application.op, function, *parameters, data=application.data)


@lru_cache(maxsize=64)
def get_coordinate(position: int) -> Term:
    return make_variable(f"{SYMBOL_PREFIX}coordinate {position}")


def iter_coordinates() -> Iterator[Term]:
    return map(get_coordinate, count())


def split_offset(argument: Term) -> tuple[Term, int]:
    """Return a term and an integer whose sum is `argument`."""
    if argument.op == "add" and len(argument.args) == 2 and (last := argument.args[1]).op == "num" and last.data.q == 1:
        return argument.args[0], int(last.data.p)
    return argument, 0


def require_well_founded(model: MatrixModel) -> None:
    """Raise RuleError unless each recurrence uses only values with a lower rank, first index or position, in order."""
    heads = list(model.recurrences)
    for head, (application, body, rank) in model.recurrences.items():
        variables = [split_offset(arg)[0] for arg in application.args[1:]]
        require(
            get_head(application) is head
            and all(variable.op == "var" for variable in variables)
            and len(set(variables)) == len(variables),
            t"the arguments of {application} are not distinct variables, or its head is not {head}",
        )
        require(body.sort == head.sort or (is_number(body) and is_number(head)), t"{body} is not a value of {head}")
        subterms = list(iter_subterms(body))
        bound_variables = {subterm.args[0] for subterm in subterms if subterm.op in BINDERS}
        for call in (subterm for subterm in subterms if subterm.op in APPLICATIONS):
            callee = get_head(call)
            if callee not in model.recurrences or model.recurrences[callee].rank < rank:
                continue
            own_positions, positions = (model.index_positions.get(key, ()) for key in (head, callee))
            is_earlier = False
            if own_positions and positions and model.recurrences[callee].rank == rank:
                index, own_offset = split_offset(application.args[1 + own_positions[0]])
                base, offset = split_offset(call.args[1 + positions[0]])
                is_earlier = base is index and index not in bound_variables
                is_earlier &= (offset, heads.index(callee)) < (own_offset, heads.index(head))
            require(is_earlier, t"the recurrence for {application} may be circular, because it uses {call}")
