"""The floating-point part of the search for a semidefinite certificate: Clarabel, and rounding of its output."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from time import monotonic

import clarabel
import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray
from scipy import linalg, sparse

from symvc.automation.rationals import find_simplest_between
from symvc.kernel.budget import get_deadline, spend_effort

MAX_ITERATIONS = 50
INFEASIBLE_EIGENVALUE = -1e-6  # relative to the largest constant of the pencil, as are the other tolerances
DENOMINATORS = (1, 2, 4, 12, 60, 720, 10**4, 10**5, 10**6, 10**8, 10**10)
NULL_SPACE_TOLERANCES = (1e-6, 3e-5, 1e-3, 1e-2)

type Array = NDArray[np.float64]
type Basis = list[dict[int, fmpq]]


class MatrixPencil:
    """Symmetric matrices of `sizes` whose entries are affine functions of `parameter_count` parameters.

    `entries` lists the upper triangles row by row. Each maps the index of a parameter, or -1, to its coefficient.
    """

    def __init__(self, sizes: Sequence[int], entries: Sequence[Mapping[int, fmpq]], parameter_count: int) -> None:
        self.sizes = sizes
        self.scale: fmpq = max([fmpq(0), *(abs(entry[-1]) for entry in entries if -1 in entry)]) or fmpq(1)
        self.coefficients = np.zeros((len(entries), parameter_count + 1))
        for row, entry in enumerate(entries):
            spend_effort(1 + len(entry))
            for column, value in entry.items():
                self.coefficients[row, column] = _to_float(value / self.scale if column < 0 else value)
        # Clarabel lists a triangle column by column, with the off-diagonal entries multiplied by sqrt(2).
        self.cells = [(block, i, j) for block, size in enumerate(sizes) for i in range(size) for j in range(i, size)]
        self.order = sorted(range(len(entries)), key=lambda row: (self.cells[row][0], *self.cells[row][:0:-1]))
        self.weights = np.array([1 if i == j else math.sqrt(2) for _, i, j in self.cells])
        self.parameters: Array = np.zeros(parameter_count)
        self.dual: Array = np.zeros(len(entries))

    def maximize_smallest_eigenvalue(self) -> bool:
        """Set `parameters` and `dual` to an optimal solution. Return False if the eigenvalue is clearly negative."""
        row_count, column_count = self.coefficients.shape
        dense_cost = sum((size * (size + 1) // 2) ** 2 * (size + 20) // 25 for size in self.sizes)
        spend_effort(1500 + 30 * row_count + 6 * int(np.count_nonzero(self.coefficients)) + dense_cost)
        weighted = (self.coefficients * self.weights[:, None])[self.order]
        constraints = np.zeros((row_count + 1, column_count))  # the last variable is the eigenvalue, at most 1
        constraints[:-1, :-1] = -weighted[:, :-1]
        constraints[:, -1] = [*(self.weights[self.order] == 1), 1]
        cones = [clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in self.sizes if n]
        solver = clarabel.DefaultSolver(
            sparse.csc_matrix((column_count, column_count)),
            -np.eye(1, column_count, column_count - 1)[0],
            sparse.csc_matrix(constraints),
            np.append(weighted[:, -1], 1),
            [*cones, clarabel.NonnegativeConeT(1)],
            _make_settings(),
        )
        try:
            solution = solver.solve()
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # a failed factorization; the class cannot be imported
                raise
            return False
        spend_effort(0)  # raises if the solver stopped at the deadline
        self.parameters = np.array(solution.x[:-1])
        self.dual[self.order] = solution.z[:-1]
        self.dual /= self.weights
        return bool(np.isfinite([*solution.x, *solution.z]).all() and solution.x[-1] > INFEASIBLE_EIGENVALUE)

    def iter_rounded_parameters(self) -> Iterator[list[fmpq]]:
        """Yield rational parameters, simplest first, at which the matrices are numerically positive semidefinite."""
        unit = fmpq(10) ** math.floor((self.scale.p.bit_length() - self.scale.q.bit_length()) * math.log10(2))
        ratio = float(self.scale / unit)
        for denominator in DENOMINATORS:
            numerators = np.rint(self.parameters * ratio * denominator)
            if self._is_semidefinite(numerators / (ratio * denominator)):
                yield [unit * int(numerator) / denominator for numerator in numerators]

    def _is_semidefinite(self, parameters: Array) -> bool:
        matrices = self._to_matrices(self.coefficients @ np.append(parameters, 1))
        return all(np.linalg.eigvalsh(matrix)[0] > -1e-13 for matrix in matrices if len(matrix))

    def _to_matrices(self, values: Array) -> list[Array]:
        spend_effort(len(values) + 10 * len(self.sizes))
        matrices = [np.zeros((size, size)) for size in self.sizes]
        for (block, i, j), value in zip(self.cells, values.tolist(), strict=True):
            matrices[block][i, j] = matrices[block][j, i] = value
        return matrices

    def iter_range_bases(self) -> Iterator[list[Basis]]:
        """Yield guesses of a proper rational subspace, for each matrix, that contains the range of every solution."""
        previous = [[_make_standard_basis(size) for size in self.sizes]]
        for null_spaces in self._iter_null_spaces():
            for find_complement in (_round_complement, _find_integer_complement):
                bases = [find_complement(null_space) for null_space in null_spaces]
                if bases not in previous:
                    previous.append(bases)
                    yield bases

    def _iter_null_spaces(self) -> Iterator[list[Array]]:
        """Yield orthonormal rows for each matrix: the eigenvectors below each of the widest gaps in the spectrum."""
        spectra = [np.linalg.eigh(m) for m in self._to_matrices(self.coefficients @ np.append(self.parameters, 1))]
        eigenvalues = np.concatenate([values for values, _ in spectra])
        floor = max(1e-12, abs(eigenvalues.min()))
        levels = [*np.sort(np.maximum(eigenvalues, floor)), 1.0]
        gaps = sorted((low / high, low) for low, high in pairwise(levels) if low < 1e-4 and high > 10 * low)
        for _, threshold in gaps[:2]:
            yield [vectors[:, values <= threshold].T for values, vectors in spectra]


def _make_settings() -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.chordal_decomposition_enable = False, 1, False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    settings.max_iter, settings.time_limit = MAX_ITERATIONS, max(0, get_deadline() - monotonic())
    return settings


def _to_float(value: fmpq) -> float:
    return float(value) if abs(value) < 10**100 else 1e100 if value > 0 else -1e100


def _make_standard_basis(size: int) -> Basis:
    return [{index: fmpq(1)} for index in range(size)]


def _round_complement(null_space: Array) -> Basis:
    """Return the orthogonal complement of the rows of `null_space`, by rounding their reduced echelon form.

    If no small denominators fit, return the whole space.
    """
    rank, size = null_space.shape
    if rank in (0, size):
        return _make_standard_basis(size - rank)
    columns = linalg.qr(null_space, mode="r", pivoting=True)[1].tolist()
    pivots, others = columns[:rank], sorted(columns[rank:])
    echelon = np.linalg.solve(null_space[:, pivots], null_space[:, others]).T.tolist()
    for tolerance in NULL_SPACE_TOLERANCES:
        spend_effort(12 * rank * len(others))
        rows = [[_round_to_rational(-value, tolerance) for value in row] for row in echelon]
        if all(int(value.q) ** 2 * tolerance < 0.1 for row in rows for value in row):
            return [
                {other: fmpq(1)} | {pivot: value for pivot, value in zip(pivots, row, strict=True) if value}
                for other, row in zip(others, rows, strict=True)
            ]
    return _make_standard_basis(size)


def _round_to_rational(value: float, tolerance: float) -> fmpq:
    lower, upper = (fmpq(round(bound * 2**40), 2**40) for bound in (value - tolerance, value + tolerance))
    return find_simplest_between(lower, upper)


def _find_integer_complement(null_space: Array) -> Basis:
    """Return short integer vectors orthogonal to the rows of `null_space`, by LLL. The rows may be irrational."""
    rank, size = null_space.shape
    if rank in (0, size):
        return _make_standard_basis(size - rank)
    spend_effort(size**3)
    lattice = np.hstack([np.eye(size), np.rint(null_space.T * 1e5)]).astype(int)
    vectors = np.array(fmpz_mat(lattice.tolist()).lll().tolist(), dtype=int)
    lengths = np.linalg.norm(vectors, axis=1)
    return [
        {index: fmpq(value) for index, value in enumerate(vector[:size].tolist()) if value}
        for vector in vectors[lengths < min(100, 10 * lengths.min())]
    ]
