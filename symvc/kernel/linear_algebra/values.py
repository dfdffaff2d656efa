"""Exact arithmetic on numbers and on matrices of explicit size.

A number is a rational, or else a scalar term: an irrational constant, or an expression in symbols. Every function here
agrees with the total reading, in which a term outside its domain is 0.
"""

from collections.abc import Iterable, Sequence
from itertools import batched

from flint import fmpq, fmpq_mat

from symvc.kernel.budget import spend_effort
from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.oracles.balls import compute_exact_power
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import HALF, Term, add, coerce_term, make_term, mul

MAX_EXACT_BITS = 4096
NUMBER_ZERO, NUMBER_ONE, NUMBER_HALF = fmpq(0), fmpq(1), fmpq(1, 2)

type Number = fmpq | Term
type Matrix = tuple[tuple[Number, ...], ...]  # the rows


def is_rational(numbers: Iterable[Number]) -> bool:
    return all(type(number) is fmpq for number in numbers)


def add_numbers(numbers: Iterable[Number]) -> Number:
    constant, terms = NUMBER_ZERO, []
    for number in numbers:
        if isinstance(number, Term):
            terms.append(number)
        else:
            constant += number
    spend_effort(1 + 6 * len(terms))
    return add(*terms, coerce_term(constant)) if terms else constant


def multiply_numbers(*numbers: Number) -> Number:
    constant, terms = NUMBER_ONE, []
    for number in numbers:
        if isinstance(number, Term):
            terms.append(number)
        else:
            constant *= number
    if not terms or not constant:
        return constant
    spend_effort(6 * len(terms))
    if len(terms) == 2 and terms[0] is terms[1]:
        return multiply_numbers(constant, raise_number(terms[0], fmpq(2)))
    return mul(coerce_term(constant), *terms)


def subtract_numbers(left: Number, right: Number) -> Number:
    return NUMBER_ZERO if left is right else add_numbers((left, -right))


def raise_number(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, Term):
        return coerce_term(base) ** exponent
    if not isinstance(base, Term):
        value = compute_exact_power(MAX_EXACT_BITS, base, exponent)
        return make_term("pow", coerce_term(base), coerce_term(exponent)) if value is None else value
    is_even_power_of_root = base.op == "pow" and base.args[1] is HALF and (exponent / 2).q == 1
    if is_even_power_of_root and RangeAnalysis().get_range(radicand := base.args[0]).is_nonnegative:
        return raise_number(radicand.data if radicand.op == "num" else radicand, exponent / 2)
    return base**exponent


def apply_function(op: str, *numbers: Number, data: object = None) -> Number:
    """Return the value of the scalar operator `op` at `numbers`."""
    compute_exact = OPERATORS[op].exact
    if compute_exact and is_rational(numbers) and (value := compute_exact(MAX_EXACT_BITS, *numbers)) is not None:
        return value
    return make_term(op, *map(coerce_term, numbers), data=data)


def list_entries(matrix: Matrix) -> list[Number]:
    return [entry for row in matrix for entry in row]


def make_matrix(entries: Iterable[Number], column_count: int) -> Matrix:
    return tuple(batched(entries, column_count, strict=True))


def make_identity_matrix(size: int) -> Matrix:
    return tuple(tuple(NUMBER_ONE if i == j else NUMBER_ZERO for j in range(size)) for i in range(size))


def transpose_matrix(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def scale_matrix(factor: Number, matrix: Matrix) -> Matrix:
    return tuple(tuple(multiply_numbers(factor, entry) for entry in row) for row in matrix)


def sum_matrices(*matrices: Matrix) -> Matrix:
    return tuple(tuple(map(add_numbers, zip(*rows, strict=True))) for rows in zip(*matrices, strict=True))


def compute_dot_product(left: Sequence[Number], right: Sequence[Number]) -> Number:
    return add_numbers(map(multiply_numbers, left, right, strict=True))


def compute_product(left: Matrix, right: Matrix) -> Matrix:
    columns = transpose_matrix(right)
    spend_effort(len(left) * len(right) * len(columns))
    return tuple(tuple(compute_dot_product(row, column) for column in columns) for row in left)


def compute_norm(entries: Sequence[Number], exponent: Number | None) -> Number:
    """Return the norm of `entries` with the given `exponent`, which is at least 1, or None for the maximum norm."""
    magnitudes = entries if exponent == 2 else [apply_function("abs", entry) for entry in entries]
    if exponent is None:
        return apply_function("max", *magnitudes) if magnitudes[1:] else magnitudes[0]
    total = add_numbers(raise_number(magnitude, exponent) for magnitude in magnitudes)
    return raise_number(total, raise_number(exponent, -NUMBER_ONE))


def compute_determinant(matrix: Matrix) -> Number:
    spend_effort(3 + len(matrix) ** 2)
    if is_rational(list_entries(matrix)):
        return fmpq_mat(matrix).det() if matrix else NUMBER_ONE
    return add_numbers(multiply_numbers(entry, _compute_cofactor(matrix, 0, j)) for j, entry in enumerate(matrix[0]))


def _compute_cofactor(matrix: Matrix, i: int, j: int) -> Number:
    minor = compute_determinant(tuple(row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :]))
    return -minor if (i + j) % 2 else minor


def compute_inverse(matrix: Matrix) -> Matrix:
    determinant, indices = compute_determinant(matrix), range(len(matrix))
    if is_rational(list_entries(matrix)) and determinant != 0:
        return make_matrix(fmpq_mat(matrix).inv().entries(), len(matrix))
    adjugate = tuple(tuple(_compute_cofactor(matrix, j, i) for j in indices) for i in indices)
    return scale_matrix(raise_number(determinant, -NUMBER_ONE), adjugate)


def list_eigenvalues(matrix: Matrix) -> list[Number]:
    """Return the eigenvalues of the symmetric `matrix`, unordered. Each must be the root of a quadratic factor."""
    if len(matrix) == 1:
        return [matrix[0][0]]
    if len(matrix) == 2:
        return _solve_quadratic(add_numbers((matrix[0][0], matrix[1][1])), compute_determinant(matrix))
    if not is_rational(list_entries(matrix)):
        raise UndecidedError
    spend_effort(10 * len(matrix) ** 2)
    eigenvalues: list[Number] = []
    for factor, multiplicity in fmpq_mat(matrix).charpoly().factor()[1]:
        if factor.degree() > 2:
            raise UndecidedError
        monic = factor / factor.leading_coefficient()
        eigenvalues += ([-monic[0]] if factor.degree() == 1 else _solve_quadratic(-monic[1], monic[0])) * multiplicity
    return eigenvalues


def _solve_quadratic(total: Number, product: Number) -> list[Number]:
    """Return the two real numbers with the sum `total` and the given `product`."""
    mean = multiply_numbers(NUMBER_HALF, total)
    offset = raise_number(subtract_numbers(multiply_numbers(mean, mean), product), NUMBER_HALF)
    return [add_numbers((mean, offset)), subtract_numbers(mean, offset)]
