"""Prove a relation as a linear combination of facts, whose multipliers may depend on parameters.

A linear program at one value of the parameters selects the facts. Gaussian elimination then finds their multipliers for
all values, and the scalar tactics check the signs and the identity.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from flint import fmpq

from symvc.automation.order_rules import derive_product_sign, derive_sum_sign, derive_zero_product, make_sign_relation
from symvc.automation.simplex import find_optimal_support
from symvc.automation.tactics.linear_algebra.coefficients import (
    UNIT_COEFFICIENT,
    ZERO_COEFFICIENT,
    Coefficient,
    CoefficientField,
    accumulate,
)
from symvc.automation.tactics.linear_algebra.linear_forms import LinearForm
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView
from symvc.kernel.terms import ONE, TRUE, Term, add, get_relation_difference
from symvc.kernel.theorem import TRUE_THEOREM, Theorem, derive_assumption

SIGN_EFFORT = 40_000
MAX_SAMPLE_ATTEMPTS = 3
TOLERANCE = fmpq(1, 10**9)  # for the rounding of a sample point

type Point = Mapping[Term, fmpq]


class Column(NamedTuple):
    """The product of a relation `fact`, as the right side minus the left, and a nonnegative `factor`."""

    form: LinearForm
    fact: Theorem
    factor: Term = ONE

    @property
    def is_equation(self) -> bool:
        return self.fact.conclusion.op == "eq"


type Multipliers = list[tuple[Coefficient, Column]]


def list_sample_points(view: ScalarView, generators: Sequence[Term]) -> list[Point]:
    """Return values of `generators` that satisfy the facts of `view`, the most generic first."""
    if not generators:
        return [{}]
    evaluator = view.scalar_context.evaluator
    columns = [evaluator.evaluate(view.abstract_term(generator)) for generator in generators]
    rows = [[float(value) for value in row] for row in zip(*columns, strict=True) if all(x.is_finite() for x in row)]
    rows = [row for row in rows if all(abs(value) < 1e9 for value in row)]
    rows.sort(key=lambda row: sum(not 1e-3 < abs(value) < 1e3 for value in row) - len({1.0, *map(abs, row)}))
    fractions = ([Fraction(value).limit_denominator(10**12) for value in row] for row in rows)
    return [
        {generator: fmpq(*value.as_integer_ratio()) for generator, value in zip(generators, row, strict=True)}
        for row in fractions
    ] or [{}]


def prune_columns(target: LinearForm, columns: Sequence[Column]) -> list[Column]:
    """Drop each column with an unknown that is neither in `target` nor cancelled by another column."""
    remaining = list(columns)
    while True:
        signs: dict[object, set[bool]] = {monomial: {True, False} for monomial in (*target, ())}
        counts = dict.fromkeys(signs, 2)
        for column in remaining:
            for monomial, coefficient in column.form.items():
                constant = None if column.is_equation else coefficient.get_constant()
                signs.setdefault(monomial, set()).update((True, False) if constant is None else (constant > 0,))
                counts[monomial] = counts.get(monomial, 0) + 1
        useful = [c for c in remaining if all(len(signs[key]) == 2 and counts[key] > 1 for key in c.form)]
        if len(useful) == len(remaining):
            return useful
        remaining = useful


def iter_multipliers(
    field: CoefficientField, target: LinearForm, columns: Sequence[Column], points: Sequence[Point]
) -> Iterator[Multipliers]:
    """Yield combinations of `columns` that differ from `target` by a constant, with valid signs at all `points`."""
    point = points[0]
    for _ in range(MAX_SAMPLE_ATTEMPTS):
        support = _find_support(field, target, columns, point)
        if support is None:
            return
        multipliers = match_columns(target, support)
        slack = target.get((), ZERO_COEFFICIENT)
        for multiplier, column in multipliers:
            slack += -(multiplier * column.form.get((), ZERO_COEFFICIENT))
        signed = [slack, *(multiplier for multiplier, column in multipliers if not column.is_equation)]
        violations = (p for p in points if any((field.evaluate(value, p) or 0) < -TOLERANCE for value in signed))
        violation = next(violations, None)
        if violation is None:
            yield multipliers
        if violation is None or violation is point:
            return
        point = violation


def _find_support(
    field: CoefficientField, target: LinearForm, columns: Sequence[Column], point: Point
) -> list[Column] | None:
    def evaluate_form(form: LinearForm) -> dict[object, fmpq]:
        return {key: value for key, coefficient in form.items() if (value := field.evaluate(coefficient, point))}

    owners, vectors = [], []
    for column in columns:
        vector = evaluate_form(column.form)
        negations = [{key: -value for key, value in vector.items()}] if column.is_equation else []
        vectors += [vector, *negations]
        owners += [column] * (1 + len(negations))
    costs = [vector.pop((), fmpq(0)) for vector in vectors]
    goal = evaluate_form(target)
    goal.pop((), None)
    support = find_optimal_support(vectors, goal, costs)
    return None if support is None else [owners[index] for index in support]


def match_columns(target: LinearForm, columns: Sequence[Column]) -> Multipliers:
    multipliers = solve_multipliers(target, [column.form for column in columns])
    return [(multiplier, columns[index]) for index, multiplier in multipliers.items()]


def solve_multipliers(target: LinearForm, forms: Sequence[LinearForm]) -> dict[int, Coefficient]:
    """Return multipliers of `forms`, by index, that cancel as many unknowns of `target` as elimination can."""
    pivots: list[tuple[object, dict[object, Coefficient]]] = []
    remainder: dict[object, Coefficient] = dict(target.items())
    for index, form in enumerate(forms):
        row: dict[object, Coefficient] = dict(
            [*form.items(), (index, UNIT_COEFFICIENT)]
        )  # an int key records a multiplier
        for key, pivot_row in pivots:
            if key in row:
                accumulate(row, pivot_row, -(row[key] / pivot_row[key]))
        keys = [key for key in row if isinstance(key, tuple) and key]
        if keys:
            pivots.append((min(keys, key=lambda key: row[key].get_constant() is None), row))
    for key, pivot_row in pivots:
        if key in remainder:
            accumulate(remainder, pivot_row, -(remainder[key] / pivot_row[key]))
    return {index: -remainder[index] for index in range(len(forms)) if index in remainder}


def check_combination(view: ScalarView, goal: Term, summands: Sequence[tuple[Term, Theorem]]) -> Theorem | None:
    """Prove `goal` by subtracting each multiplier times its fact. `view` must have the facts and the multipliers."""
    if goal is TRUE:
        return TRUE_THEOREM
    summands = [(multiplier, fact) for multiplier, fact in summands if fact.conclusion is not TRUE]
    return view.prove_with(goal, partial(_check_abstract_combination, view, summands))


def _check_abstract_combination(
    view: ScalarView, summands: Sequence[tuple[Term, Theorem]], goal: Term
) -> Theorem | None:
    context, products = view.scalar_context, []
    for multiplier, fact in summands:
        formula, multiplier = view.abstract_term(fact.conclusion), view.abstract_term(multiplier)
        signed = context.restate(
            derive_assumption(formula), make_sign_relation(formula.op, get_relation_difference(formula))
        )
        if signed is None:
            return None
        if formula.op == "eq":
            products.append(derive_zero_product(signed, multiplier))
            continue
        strict = context.prove_quickly(0 < multiplier) if goal.op == formula.op == "lt" else None
        if not (sign := strict or view.search_proof(0 <= multiplier, SIGN_EFFORT)):
            return None
        products.append(derive_product_sign(signed, sign))
    remainder = get_relation_difference(goal) - add(*(product.conclusion.args[1] for product in products))
    relation = "le" if any(product.conclusion.op == "lt" for product in products) else goal.op
    slack = view.search_proof(make_sign_relation(relation, context.normalize(remainder)), SIGN_EFFORT)
    return slack and context.restate(reduce(derive_sum_sign, products, slack), goal)
