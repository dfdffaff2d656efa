"""Find the multipliers of facts about a Gram matrix by semidefinite programming, as in performance estimation.

The program is solved with every parameter equal to 1. Dimensional analysis then restores the powers of the parameters.
"""

from collections.abc import Hashable, Sequence
from math import prod

from flint import fmpq, fmpq_mat

from symvc.automation.semidefinite import find_decomposition
from symvc.automation.tactics.linear_algebra.algebra import Algebra
from symvc.automation.tactics.linear_algebra.coefficients import Coefficient, accumulate, make_coefficient
from symvc.automation.tactics.linear_algebra.combination import Column
from symvc.automation.tactics.linear_algebra.gram import MAX_BASIS, list_vectors
from symvc.automation.tactics.linear_algebra.linear_forms import LinearForm
from symvc.kernel.linear_algebra.language import make_inner_product
from symvc.kernel.terms import Term

MAX_COLUMNS = 40

type Equation = tuple[dict[Hashable, int], list[int]]  # a sum of unknown degrees, and its value for each parameter


def find_semidefinite_remainder(algebra: Algebra, target: LinearForm, columns: Sequence[Column]) -> LinearForm | None:
    """Return `target` less a combination of `columns`, such that it is probably a sum of squares."""
    columns = [column for column in columns if _is_homogeneous(column.form)][:MAX_COLUMNS]
    if not columns or not _is_homogeneous(target):
        return None
    atoms = [key[0] for form in (target, *(c.form for c in columns)) for key in form if len(key) == 1]
    vectors = list_vectors(algebra, atoms)[:MAX_BASIS]
    if len(vectors) < 2 or all(len(column.form) < 3 for column in columns):
        return None
    bases = [[v for v in vectors if v.sort == sort] for sort in dict.fromkeys(vector.sort for vector in vectors)]
    products = {(u, v): _expand_product(algebra, u, v) for basis in bases for u in basis for v in basis}

    def evaluate_form(form: LinearForm) -> dict[Hashable, fmpq]:
        return {key: algebra.linearizer.field.evaluate(value, {}) or fmpq(0) for key, value in form.items()}

    inequalities = [column.form for column in columns if not column.is_equation]
    equations = [column.form for column in columns if column.is_equation]
    constant: LinearForm = {(): make_coefficient(1)}
    blocks = [[[evaluate_form(form)]] for form in (*inequalities, constant)]
    blocks += [[[evaluate_form(products[u, v]) for v in basis] for u in basis] for basis in bases]
    decomposition = find_decomposition(evaluate_form(target), blocks, list(map(evaluate_form, equations)))
    if decomposition is None:
        return None
    values = [
        sum((w * v[0] ** 2 for w, v in squares), fmpq(0)) for squares in decomposition.squares[: len(inequalities)]
    ]
    pairs = zip((*values, *decomposition.multipliers), (*inequalities, *equations), strict=True)
    support = [(value, form) for value, form in pairs if value]
    degrees = _find_degrees([target, *(form for _, form in support)], products)
    if degrees is None:
        return None
    remainder, field = dict(target), algebra.linearizer.field
    for (value, form), exponents in zip(support, degrees, strict=True):
        powers = (field.from_term(base**exponent) for base, exponent in zip(field.generators, exponents, strict=False))
        accumulate(remainder, form, prod(powers, start=make_coefficient(-value)))
    return remainder


def _expand_product(algebra: Algebra, u: Term, v: Term) -> LinearForm:
    return algebra.linearizer.to_form(algebra.normalize(make_inner_product(u, v)))


def _is_homogeneous(form: LinearForm) -> bool:
    return all(len(value.numerator) == len(value.denominator) == 1 for value in form.values())


def _get_exponents(coefficient: Coefficient) -> list[int]:
    return [int(a - b) for a, b in zip(coefficient.numerator.degrees(), coefficient.denominator.degrees(), strict=True)]


def _find_degrees(forms: Sequence[LinearForm], products: dict[tuple[Term, Term], LinearForm]) -> list[list[int]] | None:
    """Return the exponents of the parameters that give each later one of `forms` the degree of the first, if any."""
    equations: list[Equation] = []
    for index, form in enumerate(forms):
        equations += [({key: -1} | ({index: -1} if index else {}), _get_exponents(c)) for key, c in form.items()]
    for (u, v), form in products.items():
        degree: dict[Hashable, int] = {u: 2} if u is v else {u: 1, v: 1}
        equations += [(degree | {key: -1}, _get_exponents(c)) for key, c in form.items() if _is_homogeneous(form)]
    unknowns = list(dict.fromkeys(key for row, _ in equations for key in row if key != ()))
    reduced, rank = fmpq_mat([[row.get(key, 0) for key in unknowns] + right for row, right in equations]).rref()
    solution = {}
    for row in reduced.tolist()[:rank]:
        pivot = next(position for position, entry in enumerate(row) if entry)
        if pivot >= len(unknowns):
            return None
        solution[unknowns[pivot]] = row[len(unknowns) :]
    return [[int(exponent.floor()) for exponent in solution.get(index, [])] for index in range(1, len(forms))]
