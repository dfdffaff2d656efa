"""Facts that expand an atom: in coordinates, in an eigenbasis, or around a rank-one update."""

from collections.abc import Iterator

from symvc.automation.tactics.linear_algebra.atoms import list_atoms
from symvc.automation.tactics.linear_algebra.entries import Values, apply_entry, try_entry
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.automation.tactics.linear_algebra.properties import iter_instances
from symvc.automation.tactics.linear_algebra.subterms import list_factors, list_free_subterms
from symvc.kernel.linear_algebra.language import get_shape, multiply_matrices, scale, transpose
from symvc.kernel.linear_algebra.words import (
    find_unit_boundaries,
    monomial_to_number,
    polynomial_to_matrix,
    sort_summands,
)
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import INTEGER, ONE, Term, add, iter_subterms, make_number, make_term, make_variable, mul
from symvc.kernel.theorem import Theorem
from symvc.library.loader import list_entries


def iter_update_facts(numeric: NumericGoal, op: str) -> Iterator[Theorem]:
    """Yield the formulas for each `op`, an inverse or a determinant, of a matrix plus an outer product in the goal."""
    for term in (term for term in list_free_subterms(numeric.normal) if term.op == op):
        polynomial = numeric.algebra.normalizer.to_polynomial(term.args[0])
        for (monomial, word), coefficient in polynomial.items():
            if len(polynomial) > 1 and word and (boundaries := find_unit_boundaries(word)):
                rest = {key: value for key, value in polynomial.items() if key != (monomial, word)}
                u = scale(monomial_to_number(coefficient, monomial), multiply_matrices(*word[: boundaries[0]]))
                v = transpose(multiply_matrices(*word[boundaries[0] :]))
                values: Values = {"A": polynomial_to_matrix(rest, get_shape(term.args[0])), "u": u, "v": v}
                theorems = (try_entry(numeric.context, entry.name, values) for entry in list_entries(f"{op} update"))
                yield from filter(None, theorems)


def iter_exchange_facts(numeric: NumericGoal) -> Iterator[Theorem]:
    """Yield Sylvester's identity for each determinant in the goal of the identity plus a product."""
    for term in (term for term in list_free_subterms(numeric.normal) if term.op == "det"):
        match sort_summands(numeric.algebra.normalizer.to_polynomial(term.args[0])):
            case [((), (), constant), (monomial, word, coefficient)] if constant == 1:
                for position in range(1, len(word)):
                    left = scale(monomial_to_number(coefficient, monomial), multiply_matrices(*word[:position]))
                    values: Values = {"A": left, "B": multiply_matrices(*word[position:])}
                    yield from filter(None, [try_entry(numeric.context, "sylvester_determinant", values)])


def iter_coordinate_facts(numeric: NumericGoal) -> Iterator[Theorem]:
    """Yield each norm and trace as a sum over coordinates, if some coordinate or entrywise norm occurs."""
    formulas = [numeric.normal, *(fact.conclusion for fact in numeric.normalize_facts(numeric.facts))]
    parts = [part for part in iter_subterms(*formulas) if part.op in ("basis", "p_norm", "max_norm")]
    sizes = {get_shape(part if part.op == "basis" else part.args[0]).rows for part in parts} - {1}
    atoms = list_atoms(*formulas)
    yield from iter_instances(numeric.context, "coordinates", atoms)
    for atom in (atom for atom in atoms if atom.op == "trace"):
        word = list_factors(atom.args[0])
        starts = [i for i, letter in enumerate(word) if get_shape(letter).rows in sizes and not _has_basis_at(word, i)]
        if starts:
            square = multiply_matrices(*word[starts[0] :], *word[: starts[0]])
            yield from filter(None, [try_entry(numeric.context, "trace_in_coordinates", {"A": square})])


def _has_basis_at(word: list[Term], position: int) -> bool:
    before = word[position - 1]
    return word[position].op == "basis" or (before.op == "transpose" and before.args[0].op == "basis")


def iter_spectral_facts(numeric: NumericGoal) -> Iterator[Theorem]:
    """Yield the traces and determinants in the goal as functions of the eigenvalues that it mentions."""
    context, normal = numeric.context, numeric.normal
    ops = ("eigenvalue", "max_eigenvalue", "min_eigenvalue")
    matrices = dict.fromkeys(part.args[0] for part in iter_subterms(normal) if part.op in ops)
    for matrix in (matrix for matrix in matrices if matrix.free <= normal.free):
        general = [try_entry(context, name, {"A": matrix}) for name in ("eigenvalue_order", "psd_eigenvalues")]
        yield from filter(None, general)
        inner = context.with_theorems(*filter(None, general))
        index = context.make_fresh_variable(make_variable("k", INTEGER), normal)
        for atom in list_atoms(normal):
            if atom.op == "det" and atom.args[0] is matrix:
                yield from filter(None, [try_entry(context, "det_of_eigenvalues", {"A": matrix})])
            elif (
                atom.op == "trace"
                and (value := _map_spectrum(atom.args[0], matrix, make_term("eigenvalue", matrix, index))) is not None
            ):
                values: Values = {"A": matrix, "M": atom.args[0], "g": Lambda((index,), value)}
                yield from filter(None, [apply_entry(inner, "trace_in_eigenbasis", values)])


def _map_spectrum(function: Term, matrix: Term, eigenvalue: Term) -> Term | None:
    """Return the eigenvalue of `function`, a function of `matrix`, that corresponds to `eigenvalue`."""
    if function is matrix:
        return eigenvalue
    if function.sort != matrix.sort:
        return None
    if function.op == "identity":
        return ONE
    operands = function.args[function.op == "scale" :]
    if function.op == "matrix_mul" and matrix.op == "matrix_mul" and operands[: len(matrix.args)] == matrix.args:
        operands = (matrix, *operands[len(matrix.args) :])
    values = [value for operand in operands if (value := _map_spectrum(operand, matrix, eigenvalue)) is not None]
    if len(values) < len(operands):
        return None
    match function.op:
        case "matrix_add":
            return add(*values)
        case "matrix_mul":
            return mul(*values)
        case "scale":
            return function.args[0] * values[0]
        case "inverse" | "matrix_sqrt":
            return values[0] ** (make_number(-1) if function.op == "inverse" else make_number(1, 2))
    return None
