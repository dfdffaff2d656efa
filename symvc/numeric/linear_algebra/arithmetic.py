"""Matrix arithmetic on lists of rows. Rational entries stay exact, except in a spectral decomposition."""

from collections.abc import Callable, Iterable
from itertools import chain

from symvc.numeric.arithmetic import MultiprecisionArithmetic, UndefinedValueError, Value

type Rows = list[list[Value]]


def make_identity(size: int) -> Rows:
    return [[int(row == column) for column in range(size)] for row in range(size)]


def transpose(matrix: Rows) -> Rows:
    return [list(column) for column in zip(*matrix, strict=True)]


def list_entries(matrix: Rows) -> list[Value]:
    return list(chain.from_iterable(matrix))


class MatrixArithmetic(MultiprecisionArithmetic):
    def dot(self, left: Iterable[Value], right: Iterable[Value]) -> Value:
        products = [self.multiply_values([x, y]) for x, y in zip(left, right, strict=True)]
        return self.normalize_value(self.add_values(products))

    def add_matrices(self, *matrices: Rows) -> Rows:
        row_groups = zip(*matrices, strict=True)
        return [[self.add_values(list(entries)) for entries in zip(*rows, strict=True)] for rows in row_groups]

    def scale_matrix(self, coefficient: Value, matrix: Rows) -> Rows:
        return [[self.dot([coefficient], [entry]) for entry in row] for row in matrix]

    def subtract_matrices(self, left: Rows, right: Rows) -> Rows:
        return self.add_matrices(left, self.scale_matrix(-1, right))

    def multiply_matrices(self, product: Rows, *factors: Rows) -> Rows:
        for factor in factors:
            self.consume_budget(len(product) * len(factor[0]))
            columns = transpose(factor)
            product = [[self.dot(row, column) for column in columns] for row in product]
        return product

    def are_equal(self, left: Rows, right: Rows) -> bool:
        return not any(list_entries(self.subtract_matrices(left, right)))

    def is_symmetric(self, matrix: Rows) -> bool:
        return self.are_equal(matrix, transpose(matrix))

    def eliminate_column(self, rows: Rows, pivot: int) -> Rows:
        """Return `rows` after a Gauss-Jordan step on the nonzero diagonal entry at `pivot`."""
        self.consume_budget(len(rows) ** 2)
        (unit_row,) = self.scale_matrix(self.power(rows[pivot][pivot], -1), [rows[pivot]])
        result = self.subtract_matrices(rows, self.multiply_matrices([[row[pivot]] for row in rows], [unit_row]))
        result[pivot] = unit_row
        return result

    def invert_matrix(self, matrix: Rows) -> tuple[Value, Rows | None]:
        """Return the determinant, and the inverse if there is one."""
        size, determinant = len(matrix), 1
        rows = [[*row, *unit_row] for row, unit_row in zip(matrix, make_identity(size), strict=True)]
        for pivot in range(size):
            source = next((index for index in range(pivot, size) if rows[index][pivot]), None)
            if source is None:
                return 0, None
            rows[pivot], rows[source] = rows[source], rows[pivot]
            determinant = self.multiply_values([determinant, rows[pivot][pivot], 1 if source == pivot else -1])
            rows = self.eliminate_column(rows, pivot)
        return determinant, [row[size:] for row in rows]

    def is_semidefinite(self, matrix: Rows, is_strict: bool) -> bool:
        """Return whether `matrix` is symmetric and positive semidefinite, or definite if `is_strict`."""
        if not self.is_symmetric(matrix):
            return False
        while matrix:
            if matrix[0][0] > 0:
                matrix = self.eliminate_column(matrix, 0)
            elif is_strict or any(matrix[0]):
                return False
            matrix = [row[1:] for row in matrix[1:]]
        return True

    def decompose_symmetric(self, matrix: Rows) -> tuple[list[Value], Rows]:
        """Return the eigenvalues in decreasing order, and the matrix whose rows are their eigenvectors."""
        if not self.is_symmetric(matrix):
            raise UndefinedValueError
        self.consume_budget(len(matrix) ** 3 * (1 + self.digits // 100))
        values, vectors = self.context.eigsy(self.context.matrix([list(map(self.to_float, row)) for row in matrix]))
        return self._remove_noise(list(values))[::-1], list(map(self._remove_noise, vectors.T.tolist()))[::-1]

    def _remove_noise(self, values: list[Value]) -> list[Value]:
        threshold = self.tolerance * max(map(abs, values))
        return [value if abs(value) > threshold else 0 for value in values]

    def map_spectrum(self, function: Callable[[Value], Value], matrix: Rows) -> Rows:
        values, vectors = self.decompose_symmetric(matrix)
        scaled = [self.scale_matrix(function(x), [vector])[0] for x, vector in zip(values, vectors, strict=True)]
        return self.multiply_matrices(transpose(vectors), scaled)
