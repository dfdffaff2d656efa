"""Choose the points at which a problem with vectors and matrices is evaluated, and confirm a failure at one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched, cycle
from typing import Any, NoReturn

from symvc.kernel.evaluator import Point, UndecidedError
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.language import get_dimension_names, has_linear_algebra, is_matrix, make_size
from symvc.kernel.linear_algebra.models import MatrixModel, get_head
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER, Term, get_free_variables, make_variable, substitute
from symvc.numeric.linear_algebra.evaluate import NumericMatrixEvaluator
from symvc.numeric.linear_algebra.sampling import MAX_SIZE, find_structures

ATTEMPT_COUNT = 48
OPERATION_BUDGET = 1_500  # for each point

type ScalarSampler = Callable[[tuple[Term, ...], tuple[Term, ...]], Sequence[Point]]


def iter_matrix_evaluators(
    problem: Problem, sample_scalars: ScalarSampler, digits: int, deadline: float
) -> Iterator[NumericMatrixEvaluator]:
    """Yield an evaluator for each attempt. `sample_scalars` solves the hypotheses that concern only numbers."""
    sizes = {make_size(name): make_variable(name, INTEGER) for name in sorted(get_dimension_names(*problem.given))}
    formulas = (substitute(hypothesis, sizes) for hypothesis in problem.given)
    hypotheses = [formula for formula in formulas if not has_linear_algebra(formula) and "apply" not in formula.ops]
    numbers = get_free_variables(*hypotheses)
    # Small integers keep the matrices small and the sums short.
    bounds = [1 <= v for v in numbers if v in sizes.values()] + [
        v <= 2 * MAX_SIZE for v in numbers if v.sort == INTEGER
    ]
    scalar_points = sample_scalars(tuple(numbers), (*hypotheses, *bounds)) if numbers else ()
    dimensions, structures = {variable: size for size, variable in sizes.items()}, find_structures(problem.given)
    for seed, scalars in zip(range(ATTEMPT_COUNT), cycle(scalar_points or [{}])):
        point = {dimensions.get(variable, variable): value for variable, value in scalars.items()}
        yield NumericMatrixEvaluator(point, digits, OPERATION_BUDGET, deadline, structures, seed)


def make_countermodel(problem: Problem, point: Point) -> MatrixCountermodel:
    """Return the counterexample at `point`. Raise RuleError if the kernel does not confirm it."""
    values = {unknown: _to_model_value(value) for unknown, value in point.items()}
    entries = {unknown: tuple(index.data for index in unknown.args[1:]) for unknown in point if unknown.args}
    model = MatrixModel(
        sizes={},
        length=0,
        values={unknown: value for unknown, value in values.items() if unknown.op == "var"},
        tables={(get_head(entry), indices): values[entry] for entry, indices in entries.items()},
        dimensions={unknown.data: int(value.p) for unknown, value in values.items() if unknown.op == "dimension"},
        horizon=max((int(abs(index).ceil()) for indices in entries.values() for index in indices), default=0),
        index_positions={get_head(entry): tuple(range(len(indices))) for entry, indices in entries.items()},
    )
    return MatrixCountermodel(problem, model, _decline_maximizer)


def _to_model_value(value: Term) -> Any:
    if is_matrix(value):
        return tuple(batched(map(_to_model_value, value.args), value.data.columns, strict=True))
    number = lower_term(value)
    return number.data if number.op == "num" else number


def _decline_maximizer(*_: object) -> NoReturn:
    raise UndecidedError
