"""Propose the point at which a supremum is attained. The kernel verifies the proposal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from flint import fmpq

from symvc.automation.refutation.linear_algebra.quadratics import Quadratic, expand_quadratic, solve_linear_system
from symvc.kernel.evaluator import PrecisionError, UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.evaluator import MatrixEvaluator
from symvc.kernel.linear_algebra.models import MatrixModel
from symvc.kernel.linear_algebra.values import (
    NUMBER_HALF,
    NUMBER_ONE,
    NUMBER_ZERO,
    Number,
    add_numbers,
    compute_dot_product,
    is_rational,
    list_eigenvalues,
    list_entries,
    multiply_numbers,
    raise_number,
    subtract_numbers,
)
from symvc.kernel.terms import FALSE, HALF, Term, get_conjuncts, get_relation_difference

MAX_GRID_DIMENSION = 4
type Point = Sequence[Number]


class ApproximateEvaluator(MatrixEvaluator):
    """An evaluator for search, which presumes that each residual holds, and that balls that overlap are equal."""

    def is_valid(self, residual: Term) -> bool:
        return residual is not FALSE


def find_maximizer(symbols: Sequence[Term], constraint: Term, objective: Term) -> Point:
    """Return the best of the candidates for a point that meets `constraint` and maximizes `objective`."""
    evaluator = ApproximateEvaluator(MatrixModel({}, 0, {}), find_maximizer)
    best_point, best_value = None, NUMBER_ZERO
    for point in dict.fromkeys(map(tuple, _iter_candidates(evaluator, symbols, constraint, objective))):
        with suppress(UndecidedError, UndefinedError):
            at_point = evaluator.bind_variables(dict(zip(symbols, point, strict=True)))
            if at_point.reduce_formula(constraint) is not FALSE:
                value = at_point.evaluate_term(objective)
                if best_point is None or evaluator.reduce_relation("le", value, best_value) is FALSE:
                    best_point, best_value = point, value
    if best_point is None:
        raise UndecidedError
    return best_point


def _iter_candidates(
    evaluator: MatrixEvaluator, symbols: Sequence[Term], constraint: Term, objective: Term
) -> Iterator[Point]:
    origin = [NUMBER_ZERO] * len(symbols)
    pieces = list(_iter_quadratic_pieces(objective, symbols))
    curved_pieces = [piece for piece in pieces if not piece.is_affine]
    centers = [center for piece in curved_pieces if (center := _find_stationary_point(piece))]
    if constraint.op == "true" and curved_pieces == pieces and not centers:
        raise PrecisionError  # unbounded
    if kinks := [piece for piece in pieces if piece.is_affine and len(pieces) > 1]:
        kink = solve_linear_system([piece.gradient for piece in kinks], [piece.constant for piece in kinks], origin)
        centers += [kink] if kink else []
    yield from centers
    directions = [piece.gradient for piece in pieces] + centers
    directions += [vector for piece in curved_pieces for vector in _iter_eigenvectors(piece)]
    endpoints = [[point[i] for point in (*centers, origin)] for i in range(len(symbols))]
    has_affine_bound = False
    for relation in (conjunct for conjunct in get_conjuncts(constraint) if conjunct.op in ("le", "eq")):
        gauge, radius = relation.args
        is_root = gauge.op == "pow" and gauge.args[1] is HALF
        bound = expand_quadratic(gauge.args[0] - radius**2 if is_root else -get_relation_difference(relation), symbols)
        if bound is None and radius.free.isdisjoint(symbols):
            yield from _iter_gauge_points(evaluator, symbols, relation, directions)
        elif bound is not None and not bound.is_affine:
            yield from _iter_ellipsoid_points(bound, directions)
        elif bound is not None:
            has_affine_bound = True
            for options, slope in zip(endpoints, bound.gradient, strict=True):
                options += [] if slope == 0 else [multiply_numbers(-bound.constant, raise_number(slope, -NUMBER_ONE))]
    if has_affine_bound and len(symbols) <= MAX_GRID_DIMENSION:
        yield from product(*map(dict.fromkeys, endpoints))
    yield origin


def _iter_quadratic_pieces(term: Term, symbols: Sequence[Term]) -> Iterator[Quadratic]:
    """Yield the maximal subterms of `term` that are polynomials of degree 1 or 2 in `symbols`."""
    if not term.free.isdisjoint(symbols):
        if (quadratic := expand_quadratic(term, symbols)) is not None:
            yield quadratic
        else:
            yield from (piece for arg in term.args for piece in _iter_quadratic_pieces(arg, symbols))


def _find_stationary_point(quadratic: Quadratic) -> Point | None:
    return solve_linear_system(quadratic.hessian, quadratic.gradient, [NUMBER_ZERO] * len(quadratic.gradient))


def _iter_eigenvectors(quadratic: Quadratic) -> Iterator[Point]:
    hessian, size = quadratic.hessian, len(quadratic.gradient)
    if not is_rational(list_entries(hessian)):
        return
    with suppress(UndecidedError):
        for eigenvalue in list_eigenvalues(hessian):
            if type(eigenvalue) is fmpq:
                shifted = [[x - eigenvalue * (i == j) for j, x in enumerate(row)] for i, row in enumerate(hessian)]
                yield solve_linear_system(shifted, [NUMBER_ZERO] * size, [NUMBER_ONE] * size) or ()
            elif size == 2:
                yield hessian[0][1], subtract_numbers(eigenvalue, hessian[0][0])


def _iter_ellipsoid_points(bound: Quadratic, normals: list[Point]) -> Iterator[Point]:
    """Yield the center of the ellipsoid `bound <= 0`, and its boundary points with the given `normals`."""
    if (center := _find_stationary_point(bound)) is None:
        return
    level = -add_numbers((bound.constant, bound.constant, compute_dot_product(bound.gradient, center)))
    for normal in normals:
        direction = solve_linear_system(bound.hessian, normal, [NUMBER_ZERO] * len(center))
        if direction and (squared_length := -compute_dot_product(direction, normal)) != 0:
            step = raise_number(multiply_numbers(level, raise_number(squared_length, -NUMBER_ONE)), NUMBER_HALF)
            for factor in (-step, step):
                yield [add_numbers((x, multiply_numbers(factor, y))) for x, y in zip(center, direction, strict=True)]
    yield center


def _iter_gauge_points(
    evaluator: MatrixEvaluator, symbols: Sequence[Term], relation: Term, directions: list[Point]
) -> Iterator[Point]:
    """Yield points at which the two sides of `relation` are equal, if its left side is a norm."""
    size = len(symbols)
    axes: list[Point] = [[fmpq(int(i == j)) for j in range(size)] for i in range(size)]
    corners: list[Point] = [[fmpq(1 - 2 * (type(x) is fmpq and x < 0)) for x in vector] for vector in directions]
    for direction in (*axes, *corners, *directions):
        gauge, radius = map(
            evaluator.bind_variables(dict(zip(symbols, direction, strict=True))).evaluate_term, relation.args
        )
        if gauge != 0:
            step = multiply_numbers(radius, raise_number(gauge, -NUMBER_ONE))
            yield from ([multiply_numbers(factor, x) for x in direction] for factor in (step, -step))
