"""A sparse exact simplex method, for linear programs too small to repay the import of a solver."""

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

from symvc.kernel.budget import spend_effort

type Row = dict[int, fmpq]
RIGHT_SIDE = -1  # the key of the right side in a row


def find_optimal_support[Key: Hashable](
    columns: Sequence[Mapping[Key, fmpq]], target: Mapping[Key, fmpq], costs: Sequence[fmpq]
) -> list[int] | None:
    """Minimize the cost of a nonnegative combination of `columns` that equals `target`.

    Return the indices of the columns with a positive weight, which are linearly independent, or None if there is no
    such combination. If the cost is unbounded, the combination is merely feasible.
    """
    rows_by_key: dict[Key, Row] = {key: {RIGHT_SIDE: value} for key, value in target.items()}
    for index, column in enumerate(columns):
        for key, value in column.items():
            rows_by_key.setdefault(key, {})[index] = value
    rows = [_scale_row(row, fmpq(-1)) if row.get(RIGHT_SIDE, 0) < 0 else row for row in rows_by_key.values()]
    basis = [len(columns) + position for position in range(len(rows))]  # artificial variables
    infeasibility: Row = {}
    for row in rows:
        _subtract_row(infeasibility, row, fmpq(1))
    objective = {index: cost for index, cost in enumerate(costs) if cost}
    _optimize(rows, basis, infeasibility, objective)
    if infeasibility.get(RIGHT_SIDE):
        return None
    for position, row in enumerate(rows):
        if basis[position] >= len(columns) and row:
            _pivot(rows, basis, position, min(row), objective)
    _optimize(rows, basis, objective)
    return [index for index, row in zip(basis, rows, strict=True) if row.get(RIGHT_SIDE)]


def _optimize(rows: list[Row], basis: list[int], objective: Row, *other_objectives: Row) -> None:
    """Pivot by Bland's rule until no reduced cost in `objective` is negative, or the program is unbounded."""
    while improving := [index for index, cost in objective.items() if cost < 0 and index != RIGHT_SIDE]:
        entering = min(improving)
        ratios = [
            (row.get(RIGHT_SIDE, 0) / row[entering], basis[position], position)
            for position, row in enumerate(rows)
            if row.get(entering, 0) > 0
        ]
        if not ratios:
            return
        _pivot(rows, basis, min(ratios)[2], entering, objective, *other_objectives)


def _pivot(rows: list[Row], basis: list[int], position: int, entering: int, *objectives: Row) -> None:
    pivot_row = rows[position] = _scale_row(rows[position], 1 / rows[position][entering])
    basis[position] = entering
    for row in (*rows, *objectives):
        if row is not pivot_row and entering in row:
            _subtract_row(row, pivot_row, row[entering])


def _scale_row(row: Row, factor: fmpq) -> Row:
    return {index: value * factor for index, value in row.items()}


def _subtract_row(row: Row, other: Row, factor: fmpq) -> None:
    spend_effort(1 + len(other))
    for index, value in other.items():
        if difference := row.get(index, 0) - factor * value:
            row[index] = difference
        else:
            row.pop(index, None)
