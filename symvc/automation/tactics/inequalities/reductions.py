"""Remove constraints from a polynomial problem, by homogenization and by changes of variables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from math import prod
from typing import NamedTuple

from flint import fmpq_mat, fmpq_mpoly

from symvc.automation.order_rules import A, B, apply_schema, derive_product_sign, derive_sum_sign, derive_zero_product
from symvc.automation.tactics.inequalities.problem import (
    Constraint,
    PolynomialProblem,
    get_coefficients,
    is_homogeneous,
    restate_polynomial,
    split_by_degree,
)
from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import substitute
from symvc.kernel.theorem import Theorem

MAX_DEGREE, MAX_BASES = 36, 100

type Prover = Callable[[PolynomialProblem], Theorem | None]


class Reduction(NamedTuple):
    """A `problem`, and the function that converts its proof to a proof of the original problem."""

    problem: PolynomialProblem
    convert_proof: Callable[[Theorem], Theorem | None]


def prove_with_reductions(problem: PolynomialProblem, prove: Prover) -> Theorem | None:
    """Apply `prove` to each reduced form of `problem`, and lastly to `problem` itself."""
    if problem.is_termwise_nonnegative(problem.target):
        return problem.derive_sign("le", problem.to_term(problem.target))
    for reduced, convert_proof in _iter_reductions(problem, prove):
        if theorem := prove_with_reductions(reduced, prove):
            return convert_proof(theorem)
    changed = _change_coordinates(problem)
    return prove(problem) if changed is problem else prove_with_reductions(changed, prove)


def _iter_reductions(problem: PolynomialProblem, prove: Prover) -> Iterator[Reduction]:
    if is_homogeneous(problem.target):
        if len(constraints := _select_homogeneous(problem)) < len(problem.constraints):
            yield Reduction(replace(problem, constraints=constraints), lambda theorem: theorem)
        return
    candidates = [constraint for constraint in problem.constraints if len(split_by_degree(constraint.polynomial)) == 2]
    for constraint in sorted(candidates, key=lambda constraint: not constraint.is_equality)[:2]:
        if reduction := (
            _homogenize(problem, constraint)
            or _substitute_ratios(problem, constraint)
            or _raise_to_power(problem, constraint, prove)
        ):
            yield reduction


def _select_homogeneous(problem: PolynomialProblem) -> list[Constraint]:
    return [constraint for constraint in problem.constraints if is_homogeneous(constraint.polynomial)]


def _homogenize(problem: PolynomialProblem, constraint: Constraint) -> Reduction | None:
    """Multiply each component of the target by a power of `high / low`, where `constraint` compares the two."""
    (low_degree, low), (high_degree, high) = split_by_degree(constraint.polynomial).items()
    low, high = (low, -high) if low.leading_coefficient() > 0 else (-low, high)
    components, gap = split_by_degree(problem.target), high_degree - low_degree
    count = (max(components) - min(components)) // gap
    if len({degree % gap for degree in components}) > 1 or max(components) + count * low_degree > MAX_DEGREE:
        return None
    powers = {degree: (max(components) - degree) // gap for degree in components}
    target = sum(part * high ** powers[d] * low ** (count - powers[d]) for d, part in components.items())
    reduced = replace(problem, target=target, constraints=_select_homogeneous(problem))
    return _make_reduction(problem, reduced, target, low**count, constraint)


def _substitute_ratios(problem: PolynomialProblem, constraint: Constraint) -> Reduction | None:
    """Write positive variables with a constant product c as y1/y0, y2/y1, ..., c*y0/yn."""
    ring = problem.target.context()
    variables, count = ring.gens(), ring.nvars()
    form = get_coefficients(constraint.polynomial)
    if not constraint.is_equality or form.keys() != {(0,) * count, (1,) * count}:
        return None
    product, terms = -form[(0,) * count] / form[(1,) * count], []
    for e, coefficient in get_coefficients(problem.target).items():
        terms.append(([e[index - 1] - e[index] for index in range(count)], coefficient * product ** e[-1]))
    shifts = [-min(exponents[index] for exponents, _ in terms) for index in range(count)]
    summands = (ring.term(value, tuple(map(sum, zip(e, shifts, strict=True)))) for e, value in terms)
    target = sum(summands, ring.constant(0))
    images = [prod(variables[:index], start=ring.constant(1)) for index in range(count)]
    values = [problem.to_term(image) for image in images]
    reduced = PolynomialProblem(target, values, [problem.derive_sign("lt", value) for value in values], ())
    multiplier = ring.term(1, tuple(shifts)).compose(*images)
    return _make_reduction(problem, reduced, target.compose(*images), multiplier, constraint)


def _make_reduction(
    problem: PolynomialProblem,
    reduced: PolynomialProblem,
    reduced_target: fmpq_mpoly,
    multiplier: fmpq_mpoly,
    constraint: Constraint,
) -> Reduction | None:
    """Return the reduction in which `multiplier * problem.target - reduced_target` is a multiple of `constraint`."""
    spend_effort(50 + 5 * len(reduced_target))
    quotient, remainder = divmod(multiplier * problem.target - reduced_target, constraint.polynomial)
    positive = problem.derive_sign("lt", problem.to_term(multiplier))
    if remainder or not positive or not (constraint.is_equality or problem.is_termwise_nonnegative(quotient)):
        return None

    def convert_proof(theorem: Theorem) -> Theorem | None:
        if constraint.is_equality:
            multiple = derive_zero_product(constraint.theorem, problem.to_term(quotient))
        elif sign := problem.derive_sign("le", problem.to_term(quotient)):
            multiple = derive_product_sign(constraint.theorem, sign)
        else:
            return None
        return problem.cancel_factor(derive_sum_sign(theorem, multiple), positive)

    return Reduction(reduced, convert_proof)


def _raise_to_power(problem: PolynomialProblem, constraint: Constraint, prove: Prover) -> Reduction | None:
    """Write the target as `greater - lesser`, and compare powers of the two that `constraint` can homogenize."""
    low_degree, high_degree = split_by_degree(constraint.polynomial)
    gap, groups = high_degree - low_degree, dict[int, fmpq_mpoly]()
    for degree, part in split_by_degree(problem.target).items():
        groups[degree % gap] = groups.get(degree % gap, 0) + part
    if len(groups) != 2 or gap * problem.target.total_degree() > MAX_DEGREE:
        return None
    greater = max(groups.values(), key=lambda part: sum(part.coeffs()))
    lesser = greater - problem.target

    def convert_proof(theorem: Theorem) -> Theorem | None:
        values = {A: problem.to_term(greater), B: problem.to_term(lesser)}
        sign = problem.derive_sign("le", values[A]) or prove_with_reductions(replace(problem, target=greater), prove)
        powers = restate_polynomial(theorem, substitute(A**gap - B**gap, values))
        return sign and apply_schema(
            0 <= A - B, values, (0 <= A, restate_polynomial(sign, values[A])), (0 <= A**gap - B**gap, powers)
        )

    inner = _homogenize(replace(problem, target=greater**gap - lesser**gap), constraint)
    if inner is None:
        return None
    return Reduction(inner.problem, lambda theorem: (powers := inner.convert_proof(theorem)) and convert_proof(powers))


def _change_coordinates(problem: PolynomialProblem) -> PolynomialProblem:
    """Take linear constraints as the variables, if fewer constraints remain. The sides of a triangle are an example."""
    variables = problem.target.context().gens()
    linear = [c for c in problem.constraints if c.polynomial.total_degree() == 1 and not c.is_equality]
    if not linear:
        return problem
    bounds = [Constraint(x, sign) for x, sign in zip(variables, problem.signs, strict=True) if sign]
    candidates: list[tuple[fmpq_mpoly, Theorem | None]] = [*linear, *zip(variables, problem.signs, strict=True)]
    best = problem
    for basis in islice(combinations(candidates, len(variables)), MAX_BASES):
        if images := _invert_affine_map([polynomial for polynomial, _ in basis]):
            signs = [sign for _, sign in basis]
            values = [sign.conclusion.args[1] if sign else problem.to_term(polynomial) for polynomial, sign in basis]
            changed = PolynomialProblem(problem.target, values, signs, ())
            constraints = [Constraint(p.compose(*images), theorem) for p, theorem in (*problem.constraints, *bounds)]
            constraints = [c for c in constraints if c.is_equality or not changed.is_termwise_nonnegative(c.polynomial)]
            if len(constraints) < len(best.constraints):
                best = PolynomialProblem(problem.target.compose(*images), values, signs, constraints)
    return best


def _invert_affine_map(forms: Sequence[fmpq_mpoly]) -> list[fmpq_mpoly] | None:
    """Return the old variables in terms of new variables that equal `forms`, or None if the map is singular."""
    variables, size = forms[0].context().gens(), len(forms)
    spend_effort(20 * size * size)
    origin = [0] * size
    matrix = fmpq_mat([[form.derivative(index)(*origin) for index in range(size)] for form in forms])
    if matrix.rank() < size:
        return None
    shifted = [y - form(*origin) for y, form in zip(variables, forms, strict=True)]
    return [sum(weight * y for weight, y in zip(row, shifted, strict=True)) for row in matrix.inv().tolist()]
