"""Sample small rational numbers, matrices, sets and functions that have the requested features."""

from collections.abc import Collection, Sequence
from functools import reduce
from random import Random

from flint import fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.models import Ball, Box, Norm, get_coordinate
from symvc.kernel.linear_algebra.values import (
    NUMBER_HALF,
    NUMBER_ONE,
    NUMBER_ZERO,
    Matrix,
    Number,
    add_numbers,
    apply_function,
    compute_determinant,
    compute_inverse,
    compute_product,
    make_identity_matrix,
    make_matrix,
    multiply_numbers,
    scale_matrix,
    sum_matrices,
    transpose_matrix,
)


def _parse_rationals(text: str) -> tuple[fmpq, ...]:
    return tuple(fmpq(*map(int, item.split("/"))) for item in text.split())


# Each pool is ordered by complexity. A sampler with a higher level uses a longer prefix.
ENTRIES = _parse_rationals("1 0 -1 2 1 0 -1 -2 1/2 3 -1/2 -3 1/4 5 1/10 10")
# Extremal configurations often have only signs, or only zeros and ones.
ENTRY_POOLS = (*[ENTRIES] * 4, _parse_rationals("1 -1"), _parse_rationals("1 0"), _parse_rationals("1 0 -1"))
REALS = _parse_rationals("1 2 1/2 1 -1 3 0 1/4 4 -2 3/2 1/10 -1/2 10 1/100 100")
POSITIVES = _parse_rationals("1 2 1 1/2 4 1 3 1/4 9 2 1/10 10")
UNIT_VECTORS = tuple(map(_parse_rationals, ("1", "3/5 4/5", "1", "1/2 1/2 1/2 1/2", "1/3 2/3 2/3", "5/13 12/13")))
NORMS = (Norm(1, NUMBER_ONE), Norm(None, NUMBER_ONE), Norm(2, NUMBER_ONE), Norm(1, fmpq(2)), Norm(2, NUMBER_HALF))


class ValueSampler:
    """Samples values whose complexity grows with `level`. Integers are at most `max_integer`."""

    def __init__(self, random: Random, level: int, max_integer: int) -> None:
        self.random, self.level, self.max_integer = random, level, max_integer
        self.entry_pool = random.choice(ENTRY_POOLS)

    def choose_number(self, pool: Sequence[fmpq]) -> fmpq:
        spend_effort(1)
        return self.random.choice(pool[: 4 + 3 * self.level])

    def sample_real(self) -> fmpq:
        return self.choose_number(REALS)

    def sample_integer(self) -> fmpq:
        if self.random.random() < 0.1:
            return fmpq(self.random.choice((0, 0, -1)))
        return fmpq(self.sample_size(self.max_integer))

    def sample_size(self, max_size: int) -> int:
        return max(self.random.randint(1, max_size) for _ in range(2))

    def sample_entries(self, row_count: int, column_count: int) -> Matrix:
        return make_matrix((self.choose_number(self.entry_pool) for _ in range(row_count * column_count)), column_count)

    def sample_matrix(self, row_count: int, column_count: int, features: Collection[str] = ()) -> Matrix:
        if "orthonormal" in features:
            return tuple(row[:column_count] for row in self.sample_orthogonal(max(row_count, column_count))[:row_count])
        if "unit" in features or "rational_norm" in features or (column_count == 1 and self.random.random() < 0.1):
            factor = self.choose_number(POSITIVES) if "rational_norm" in features else NUMBER_ONE
            return scale_matrix(factor, make_matrix(self.sample_unit_vector(row_count * column_count), column_count))
        if row_count == column_count and "idempotent" in features:
            return self.sample_idempotent(row_count, not {"symmetric", "psd", "pd"}.isdisjoint(features))
        if row_count == column_count and ("pd" in features or "psd" in features):
            return self.sample_symmetric(row_count, "pd" if "pd" in features else "psd")
        symmetry_probability = 1 if "symmetric" in features else 0.8 if "ordered" in features else 0.15
        if row_count == column_count > 1 and self.random.random() < symmetry_probability:
            return self.sample_symmetric(row_count, self.random.choice(("pd", "psd", "symmetric", "symmetric")))
        return self.sample_entries(row_count, column_count)

    def sample_unit_vector(self, size: int) -> list[fmpq]:
        magnitudes = self.random.choice([vector for vector in UNIT_VECTORS if len(vector) <= size])
        entries = [*magnitudes, *[NUMBER_ZERO] * (size - len(magnitudes))]
        self.random.shuffle(entries)
        return [entry * self.random.choice((1, 1, -1)) for entry in entries]

    def sample_orthogonal(self, size: int) -> Matrix:
        """Return a reflection, with its rows permuted and some of them negated."""
        normal = self.sample_entries(size, 1)
        squared_length = compute_product(transpose_matrix(normal), normal)[0][0]
        rows = list(make_identity_matrix(size))
        if squared_length != 0:
            outer_product = compute_product(normal, transpose_matrix(normal))
            rows = list(sum_matrices(tuple(rows), scale_matrix(-2 / squared_length, outer_product)))
        self.random.shuffle(rows)
        return tuple(row if self.random.random() < 0.7 else tuple(-entry for entry in row) for row in rows)

    def sample_idempotent(self, size: int, is_symmetric: bool) -> Matrix:
        basis = self.sample_entries(size, size)
        if is_symmetric or compute_determinant(basis) == 0:
            basis = self.sample_orthogonal(size)
        diagonal = _make_diagonal([fmpq(self.random.randint(0, 1)) for _ in range(size)])
        return reduce(compute_product, (basis, diagonal, compute_inverse(basis)))

    def sample_symmetric(self, size: int, kind: str) -> Matrix:
        """Return a matrix of the `kind` "symmetric", "psd" or "pd". Many have rational eigenvalues."""
        if size > 1 and self.random.random() < (0.6 if size == 2 else 0.25):
            factor = self.sample_entries(size, size)
            if kind == "symmetric":
                return tuple(tuple(factor[min(i, j)][max(i, j)] for j in range(size)) for i in range(size))
            factor = factor[: self.random.randint(1, size)]
            gram = compute_product(transpose_matrix(factor), factor)
            is_singular = compute_determinant(gram) == 0
            return sum_matrices(gram, make_identity_matrix(size)) if kind == "pd" and is_singular else gram
        eigenvalues = [self.choose_number(ENTRIES if kind == "symmetric" else POSITIVES) for _ in range(size)]
        if kind == "psd" and self.random.random() < 0.3:
            eigenvalues[-1] = NUMBER_ZERO
        rows = [list(row) for row in _make_diagonal(eigenvalues)]
        if size > 1 and self.random.random() < 0.5:  # rotate two coordinates by 45 degrees
            i, j = self.random.sample(range(size), 2)
            rows[i][i] = rows[j][j] = (eigenvalues[i] + eigenvalues[j]) / 2
            rows[i][j] = rows[j][i] = (eigenvalues[i] - eigenvalues[j]) / 2
        return tuple(map(tuple, rows))

    def sample_set(self, row_count: int, column_count: int) -> Ball | Box:
        size = row_count * column_count
        if size > 1 and self.random.random() < 0.3:
            center = make_matrix([NUMBER_ZERO] * size, column_count)
            return Ball(center, self.choose_number(POSITIVES))
        return Box(tuple(self._sample_range() for _ in range(size)))

    def _sample_range(self) -> tuple[fmpq | None, fmpq | None]:
        end = self.choose_number(POSITIVES)
        ranges = (
            (-end, end),
            (-end, end),
            (NUMBER_ZERO, end),
            (-2 * end, 2 * end),
            (end, 2 * end),
            (NUMBER_ZERO, None),
        )
        return self.random.choice(ranges)

    def sample_function(self, coordinate_count: int, features: Collection[str]) -> Number:
        """Return a term in the first `coordinate_count` coordinates, from a family that suits `features`."""
        families = ["quadratic"] * 3 + ["affine"]
        if "strongly_convex" in features:
            families = ["quadratic"] * 8 + ["affine"]
        elif "lipschitz" in features:
            families = ["affine", "huber"]
        elif self.level > 0:
            families.append("huber")
        if {"smooth", "gradient"}.isdisjoint(features) and "strongly_convex" not in features:
            families += ["absolute", "maximum"]
        family = self.random.choice(families)
        is_convex = not {"convex", "strongly_convex"}.isdisjoint(features) or self.random.random() < 0.6
        spend_effort(30)
        coordinates = list(map(get_coordinate, range(coordinate_count)))
        value = self._sample_family(
            family, coordinates, "pd" if "strongly_convex" in features else "psd" if is_convex else "symmetric"
        )
        if not is_convex and self.random.random() < 0.5:
            value = -value
        return add_numbers((value, self.choose_number(ENTRIES))) if self.random.random() < 0.2 else value

    def _sample_family(self, family: str, coordinates: Sequence[Number], hessian_kind: str) -> Number:
        is_centered = self.random.random() < 0.6
        shifted = [x if is_centered else add_numbers((x, self.choose_number(ENTRIES))) for x in coordinates]
        if family == "quadratic":
            hessian = self.sample_symmetric(len(shifted), hessian_kind)
            return add_numbers(
                multiply_numbers(NUMBER_HALF if i == j else NUMBER_ONE, hessian[i][j], shifted[i], shifted[j])
                for i in range(len(shifted))
                for j in range(i, len(shifted))
            )
        form = self._sample_linear_form(coordinates if family == "affine" else shifted)
        if family == "absolute":
            return apply_function("abs", form)
        if family == "maximum":
            return apply_function("max", form, self._sample_linear_form(coordinates))
        if family == "huber":  # form**2/2 if the magnitude of form is at most 1, and otherwise that magnitude minus 1/2
            excesses = (apply_function("max", NUMBER_ZERO, add_numbers((x, -NUMBER_ONE))) for x in (form, -form))
            squares = (multiply_numbers(-NUMBER_HALF, excess, excess) for excess in excesses)
            return add_numbers((multiply_numbers(NUMBER_HALF, form, form), *squares))
        return form

    def _sample_linear_form(self, coordinates: Sequence[Number]) -> Number:
        return add_numbers(multiply_numbers(self.choose_number(ENTRIES), x) for x in coordinates)


def _make_diagonal(entries: Sequence[fmpq]) -> Matrix:
    return tuple(
        tuple(entry if i == j else NUMBER_ZERO for j in range(len(entries))) for i, entry in enumerate(entries)
    )
