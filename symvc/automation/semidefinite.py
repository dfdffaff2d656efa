"""Find exact semidefinite certificates. A numerical solver proposes one, and rational arithmetic completes it.

The linear equations are solved exactly, so rounding the remaining parameters can only violate semidefiniteness, which
an exact LDL^T factorization checks. If every solution is singular, rounding fails. Facial reduction then guesses the
common null space, restricts the matrices to its complement, and solves again. Nothing here is trusted.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from symvc.kernel.budget import spend_effort
lazy from symvc.automation.sdp_solver import MatrixPencil

MAX_SOLVER_CALLS = 7
MAX_MATRIX_CELLS = 400_000  # equations times unknowns

type LinearForm[Key = Hashable] = Mapping[Key, fmpq]
type FormMatrix[Key = Hashable] = Sequence[Sequence[LinearForm[Key]]]  # symmetric
type SparseVector = dict[int, fmpq]
type Basis = list[SparseVector]


class Square(NamedTuple):
    """The form `weight * v^T M v` for the `vector` v and a matrix M of forms. `weight` is positive."""

    weight: fmpq
    vector: SparseVector


class PsdCertificate(NamedTuple):
    """The identity `target - sum(multiplier * form) = constant + sum(squares)`, with squares of the Gram matrix."""

    inequality_multipliers: list[fmpq]  # not negative
    equality_multipliers: list[fmpq]
    constant: fmpq  # not negative
    squares: list[Square]


class Decomposition(NamedTuple):
    multipliers: list[fmpq]  # one for each equality
    squares: list[list[Square]]  # one list for each block


def find_psd_certificate(
    target: LinearForm, inequalities: Sequence[LinearForm], equalities: Sequence[LinearForm]
) -> PsdCertificate | None:
    """Certify `target >= 0` for every positive semidefinite G with `inequalities >= 0` and `equalities == 0`.

    The keys of a form are `(i, j)` with i <= j for the entry G[i, j], None for the constant, and any other value that
    is not a tuple for a free scalar.
    """
    forms = [target, *inequalities, *equalities]
    indices = sorted({index for form in forms for key in form if isinstance(key, tuple) for index in key})
    gram: FormMatrix = [[{(min(i, j), max(i, j)): fmpq(1)} for j in indices] for i in indices]
    scalar_blocks: list[FormMatrix] = [[[{None: fmpq(1)}]], *([[form]] for form in inequalities)]
    decomposition = find_decomposition(target, [gram, *scalar_blocks], equalities)
    if decomposition is None:
        return None
    gram_squares, *scalar_squares = decomposition.squares
    constant, *multipliers = (sum((w * v[0] ** 2 for w, v in squares), fmpq(0)) for squares in scalar_squares)
    squares = [Square(weight, {indices[i]: x for i, x in vector.items()}) for weight, vector in gram_squares]
    return PsdCertificate(multipliers, decomposition.multipliers, constant, squares)


def find_decomposition[Key](
    target: LinearForm[Key], blocks: Sequence[FormMatrix[Key]], equalities: Sequence[LinearForm[Key]]
) -> Decomposition | None:
    """Write `target` as a linear combination of `equalities` plus squares of each of `blocks`."""
    bases = [[{index: fmpq(1)} for index in range(len(block))] for block in blocks]
    pending: list[Iterator[list[Basis]]] = [iter([bases])]  # a depth-first search over faces of the cone
    solver_calls = 0
    while pending and solver_calls < MAX_SOLVER_CALLS:
        if (face := next(pending[-1], None)) is None:
            pending.pop()
            continue
        system = _FaceSystem(target, blocks, equalities, face)
        if not system.solve_equations():
            continue
        if decomposition := system.make_decomposition([fmpq(0)] * len(system.parameters)):
            return decomposition
        solver_calls += 1
        pencil = system.make_pencil()
        if not pencil.maximize_smallest_eigenvalue():
            continue
        for values in pencil.iter_rounded_parameters():
            if decomposition := system.make_decomposition(values):
                return decomposition
        pending.append(map(system.restrict_bases, pencil.iter_range_bases()))
    return None


def combine_linearly[Key](terms: Iterable[tuple[fmpq, Mapping[Key, fmpq]]]) -> dict[Key, fmpq]:
    """Return the sum of `factor * form` over `terms`, without zero coefficients."""
    result: dict[Key, fmpq] = {}
    for factor, form in terms:
        spend_effort(1 + len(form))
        for key, coefficient in form.items():
            result[key] = result.get(key, 0) + factor * coefficient
    return {key: coefficient for key, coefficient in result.items() if coefficient}


class _FaceSystem[Key]:
    """The linear equations of a decomposition whose vectors lie in the span of `bases`, one basis for each block.

    The unknowns are the multipliers of the equalities, then the upper triangle of a symmetric matrix for each block.
    """

    def __init__(
        self,
        target: LinearForm[Key],
        blocks: Sequence[FormMatrix[Key]],
        equalities: Sequence[LinearForm[Key]],
        bases: list[Basis],
    ) -> None:
        self.target, self.equalities = target, equalities
        self.entries: dict[tuple[int, int, int], LinearForm[Key]] = {}  # by block, row and column
        for index, (block, basis) in enumerate(zip(blocks, bases, strict=True)):
            for i, j in combinations_with_replacement(range(len(basis)), 2):
                self.entries[index, i, j] = combine_linearly(
                    (x * y * (1 if i == j else 2), block[p][q])
                    for p, x in basis[i].items()
                    for q, y in basis[j].items()
                )
        self.bases = [dict(enumerate(basis)) for basis in bases]
        while self._remove_zero_rows():
            pass
        self.parameters: list[int] = []  # the unknowns that the equations leave free
        self.solution: list[SparseVector] = []  # each unknown as a function of the parameters; key -1 is the constant

    def _remove_zero_rows(self) -> bool:
        """Remove the rows whose diagonal entries occur in an equation `positive combination = 0`."""
        signs: dict[Key, set[int]] = {}  # 0 stands for a term of unknown sign
        for form in (self.target, *self.equalities):
            signs.update((key, {0}) for key, coefficient in form.items() if coefficient)
        for (_, i, j), form in self.entries.items():
            spend_effort(1 + len(form))
            for key, coefficient in form.items():
                signs.setdefault(key, set()).add(0 if i != j else 1 if coefficient > 0 else -1)
        zero_rows = {
            (block, i)
            for (block, i, j), form in self.entries.items()
            if i == j and (not form or any(signs[key] in ({1}, {-1}) for key in form))
        }
        for block, i in zero_rows:
            del self.bases[block][i]
        self.entries = {
            (block, i, j): form
            for (block, i, j), form in self.entries.items()
            if i in self.bases[block] and j in self.bases[block]
        }
        return bool(zero_rows)

    def solve_equations(self) -> bool:
        """Compute `parameters` and `solution`. Return False if the equations are inconsistent or too large."""
        columns = [*self.equalities, *self.entries.values(), self.target]
        keys = {key: row for row, key in enumerate(dict.fromkeys(key for form in columns for key in form))}
        cell_count, unknown_count = len(keys) * len(columns), len(columns) - 1
        if cell_count > MAX_MATRIX_CELLS:
            return False
        spend_effort(50 + cell_count + cell_count * len(keys) // 200)
        matrix = fmpq_mat(len(keys), len(columns))
        for column, form in enumerate(columns):
            for key, coefficient in form.items():
                matrix[keys[key], column] = coefficient
        echelon, rank = matrix.rref()
        rows = [{column: x for column, x in enumerate(row) if x} for row in echelon.tolist()[:rank]]
        pivots = {min(row): row for row in rows}
        if unknown_count in pivots:
            return False
        # A multiplier of an equality that is not a pivot does not affect the matrices, so it is zero.
        self.parameters = [column for column in range(len(self.equalities), unknown_count) if column not in pivots]
        indices = {column: index for index, column in enumerate(self.parameters)}
        for unknown in range(unknown_count):
            if row := pivots.get(unknown):
                function = {indices[column]: -x for column, x in row.items() if column in indices}
                self.solution.append(function | {-1: row.get(unknown_count, fmpq(0))})
            else:
                self.solution.append({indices[unknown]: fmpq(1)} if unknown in indices else {})
        return True

    def make_pencil(self) -> MatrixPencil:
        sizes = [len(basis) for basis in self.bases]
        return MatrixPencil(sizes, self.solution[len(self.equalities) :], len(self.parameters))

    def make_decomposition(self, parameters: Sequence[fmpq]) -> Decomposition | None:
        """Return the solution for the values `parameters`, if its matrices are positive semidefinite."""
        spend_effort(sum(map(len, self.solution)))
        point = [*parameters, fmpq(1)]
        values = [sum((x * point[index] for index, x in function.items()), fmpq(0)) for function in self.solution]
        matrices: list[dict[int, SparseVector]] = [{i: {} for i in basis} for basis in self.bases]
        for (block, i, j), value in zip(self.entries, values[len(self.equalities) :], strict=True):
            if value:
                matrices[block][i][j] = matrices[block][j][i] = value
        squares = []
        for matrix, basis in zip(matrices, self.bases, strict=True):
            if (factors := _factor_semidefinite(matrix)) is None:
                return None
            squares.append([Square(w, combine_linearly((x, basis[i]) for i, x in v.items())) for w, v in factors])
        return Decomposition(values[: len(self.equalities)], squares)

    def restrict_bases(self, coordinates: Sequence[Basis]) -> list[Basis]:
        """Return the vectors that have `coordinates` in the current bases."""
        bases = [list(basis.values()) for basis in self.bases]
        return [
            [combine_linearly((x, basis[i]) for i, x in vector.items()) for vector in vectors]
            for basis, vectors in zip(bases, coordinates, strict=True)
        ]


def _factor_semidefinite(rows: dict[int, SparseVector]) -> list[Square] | None:
    """Return the LDL^T factorization of a symmetric matrix, or None if it is not positive semidefinite."""
    squares = []
    while rows := {i: row for i, row in rows.items() if row}:
        if any(row.get(i, 0) <= 0 for i, row in rows.items()):
            return None
        index = min(rows, key=lambda i: len(rows[i]))
        pivot_row = rows.pop(index)
        vector = {j: x / pivot_row[index] for j, x in pivot_row.items()}
        squares.append(Square(pivot_row[index], vector))
        for i in rows.keys() & vector.keys():
            rows[i] = combine_linearly([(fmpq(1), rows[i]), (-vector[i], pivot_row)])
    return squares
