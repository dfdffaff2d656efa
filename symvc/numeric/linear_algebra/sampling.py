"""Draw small rational values, with the structure that the hypotheses ask of each matrix."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from symvc.kernel.terms import INTEGER, Term, iter_subterms
from symvc.numeric.linear_algebra.arithmetic import MatrixArithmetic, Rows, make_identity, transpose

ENTRIES = (0, 1, 1, -1, -1, 2, -2, 3, Fraction(1, 2), Fraction(-1, 2), Fraction(1, 3))
NUMBERS = (1, 2, 3, 10, Fraction(1, 2), Fraction(1, 10), Fraction(3, 2), -1)
SCALES = (1, 1, Fraction(1, 4))  # small vectors satisfy bounds on their norms
MAX_SIZE = 3
# In increasing order of precedence, since a later structure implies an earlier one or is rarer.
STRUCTURES = ("symmetric", "psd", "pd", "idempotent", "orthogonal")


def get_name(unknown: Term) -> Term:
    """Return the variable itself, or the function of an application."""
    return unknown.args[0] if unknown.op == "matrix_apply" else unknown


def find_structures(hypotheses: Sequence[Term]) -> dict[Term, str]:
    """Return the structure that `hypotheses` mention for each matrix or sequence. Each sample is checked anyway."""
    found: list[tuple[Term, str]] = []
    for formula in iter_subterms(*hypotheses):
        if formula.op in STRUCTURES:
            found.append((formula.args[0], formula.op))
        elif formula.op.startswith("loewner_"):
            found += [(side, "symmetric") for side in formula.args]
            found.append((formula.args[formula.op in ("loewner_le", "loewner_lt")], "pd"))
        elif formula.op == "matrix_eq" and formula.args[0].args == (formula.args[1],) * 2:
            found.append((formula.args[1], "idempotent"))
        elif formula.op == "matrix_eq":
            found += [
                (side.args[0], "symmetric") for side in formula.args if side.args and side.args[0] in formula.args
            ]
    found.sort(key=lambda pair: STRUCTURES.index(pair[1]))
    return {get_name(matrix): structure for matrix, structure in found}


class ValueSampler:
    def __init__(self, arithmetic: MatrixArithmetic, seed: int) -> None:
        self.arithmetic, self.random = arithmetic, Random(seed)

    def draw_size(self) -> int:
        return self.random.randint(1, MAX_SIZE)

    def draw_number(self, unknown: Term) -> int | Fraction:
        return self.draw_size() if unknown.sort == INTEGER else self.random.choice(NUMBERS)

    def draw_matrix(self, row_count: int, column_count: int, structure: str | None = None) -> Rows:
        arithmetic, scale = self.arithmetic, self.random.choice(SCALES)
        if structure is None or row_count != column_count:
            return [[scale * self.random.choice(ENTRIES) for _ in range(column_count)] for _ in range(row_count)]
        identity = make_identity(row_count)
        if structure == "symmetric":
            matrix = self.draw_matrix(row_count, row_count)
            return arithmetic.add_matrices(matrix, transpose(matrix))
        if structure in ("psd", "pd"):
            factor = self.draw_matrix(row_count, self.draw_size())
            shift = arithmetic.scale_matrix(scale if structure == "pd" else 0, identity)
            return arithmetic.add_matrices(arithmetic.multiply_matrices(factor, transpose(factor)), shift)
        if structure == "idempotent":
            return self._draw_projection(row_count)
        reflections = [
            arithmetic.add_matrices(identity, arithmetic.scale_matrix(-2, self._draw_projection(row_count)))
            for _ in range(self.draw_size())
        ]
        return arithmetic.multiply_matrices(*reflections)

    def _draw_projection(self, size: int) -> Rows:
        (direction,) = self.draw_matrix(1, size)
        squared_norm = self.arithmetic.dot(direction, direction) or 1
        return [[Fraction(x * y, squared_norm) for y in direction] for x in direction]
