"""The certificate for a counterexample to a problem about vectors, matrices and functions of them."""

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.evaluator import DUAL_EXPONENTS, MatrixEvaluator, flatten_value
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.linear_algebra.models import (
    SYMBOL_PREFIX,
    Ball,
    Box,
    MatrixModel,
    MaximizerSearch,
    get_coordinate,
    require_well_founded,
)
from symvc.kernel.oracles import balls
from symvc.kernel.probability.models import has_consistent_sample_length
from symvc.kernel.problem import Problem
from symvc.kernel.signature import OPERATORS
from symvc.kernel.sorts import CONVEX_SET, MATRIX, MatrixSort, get_kind
from symvc.kernel.terms import INTEGER, Sort, Term, is_number, iter_subterms, make_variable
from symvc.kernel.theorem import require

SCALAR_OPS = frozenset({"num", "var", *(op for op, operator in OPERATORS.items() if operator.ball)})
UNSUPPORTED_OPS = frozenset({"chosen", "count", "representative", "growth", "vcdim"})


@dataclass(frozen=True)
class MatrixCountermodel:
    """A counterexample to `problem`.

    The constructor checks that `model` is well-formed, satisfies each hypothesis, and makes the claim false or
    undefined. It verifies what `find_maximizer` proposes. A name that is never evaluated needs no value.
    """

    problem: Problem
    model: MatrixModel
    find_maximizer: MaximizerSearch

    def __post_init__(self) -> None:
        assumptions, goal = make_sequent(self.problem)
        with balls.WorkingPrecision(PRECISIONS[0]):
            evaluator = MatrixEvaluator(self.model, self.find_maximizer)
            try:
                _require_supported(assumptions, goal)
                _require_well_formed(evaluator)
                require(not evaluator.evaluate_formula(goal), t"the model satisfies the goal {goal}")
                evaluator.require_formula(assumptions)
            except UndefinedError, UndecidedError, KeyError:
                require(False, t"the assumptions {assumptions} or the failure of {goal} are not confirmed in the model")


def _require_supported(*formulas: Term) -> None:
    for term in iter_subterms(*formulas):
        require(
            term.op not in UNSUPPORTED_OPS and not (term.op == "var" and term.name.startswith(SYMBOL_PREFIX)),
            t"a matrix model cannot interpret {term}",
        )
    require(has_consistent_sample_length(*formulas), t"the samples in {formulas} have different sizes")


def _require_well_formed(evaluator: MatrixEvaluator) -> None:
    model = evaluator.model
    sizes = (*model.sizes.values(), *model.dimensions.values(), model.length + 1, model.horizon + 1, model.tail_start)
    require(all(type(size) is int and size >= 1 for size in sizes), t"one of the sizes {sizes} is not positive")
    for name, norm in model.norms.items():
        is_norm = norm.exponent in DUAL_EXPONENTS and type(norm.factor) is fmpq and norm.factor > 0
        require(is_norm, t"{norm} is not a norm, so it cannot interpret {name}")
    instances = [(variable, value) for variable, options in model.instances.items() for value in options]
    for variable, value in (*model.values.items(), *instances):
        require(_has_sort(evaluator, value, variable), t"{value} is not a value of the sort of {variable}")
    for (head, _), row in model.tables.items():
        continuous = [
            parameter
            for position, parameter in enumerate(head.args[1:])
            if position not in model.index_positions.get(head, ()) and not isinstance(parameter.sort, Sort)
        ]
        count = sum(len(flatten_value(evaluator.make_value(parameter, fmpq))) for parameter in continuous)
        coordinates = frozenset(map(get_coordinate, range(count)))
        require(_has_sort(evaluator, row, head, coordinates), t"{row} is not a value of the function {head}")
    for head, positions in model.index_positions.items():
        require(all(i >= 0 and is_number(head.args[1 + i]) for i in positions), t"an index of {head} is not numeric")
    require_well_founded(model)
    _require_supported(*(term for recurrence in model.recurrences.values() for term in recurrence[:2]))


def _has_sort(evaluator: MatrixEvaluator, value: Any, like: Term, symbols: frozenset[Term] = frozenset()) -> bool:
    """Return whether `value` has the sort of `like`. Its entries may be scalar terms in `symbols`."""
    sort, model = like.sort, evaluator.model
    if is_number(like):
        if type(value) is fmpq:
            return sort != INTEGER or value.q == 1
        return type(value) is Term and sort != INTEGER and value.ops <= SCALAR_OPS and value.free <= symbols
    if is_matrix(like):
        row_lengths = [len(row) for row in evaluator.make_value(like, fmpq)]
        if type(value) is not tuple or [len(row) for row in value] != row_lengths:
            return False
        return all(_has_sort(evaluator, entry, get_coordinate(0), symbols) for entry in flatten_value(value))
    if isinstance(sort, MatrixSort) and sort.kind == CONVEX_SET:
        point = make_variable("point", sort._replace(kind=MATRIX))
        if isinstance(value, Ball):
            return _has_sort(evaluator, value.center, point) and type(value.radius) is fmpq and bool(value.radius >= 0)
        if not isinstance(value, Box) or len(value.ranges) != len(flatten_value(evaluator.make_value(point, fmpq))):
            return False
        finite_ends = ([end for end in ends if end is not None] for ends in value.ranges)
        return all(all(type(end) is fmpq for end in ends) and ends == sorted(ends) for ends in finite_ends)
    if isinstance(sort, Sort) and get_kind(sort) == "law":
        is_exact = all(type(weight) is fmpq and weight >= 0 for weight in value)
        return is_exact and len(value) == len(model.get_elements(sort.of)) and sum(value) == 1
    return value in model.get_elements(sort)
