"""Evaluate terms about vectors, matrices and convex functions with NumPy, in written form or in core form.

This shares no code with the kernel's lowering, domains or evaluators. In the strict reading a term outside its domain
raises UndefinedValueError; in the total reading it is zero. Derivatives are finite differences, suprema are found by
numerical optimization, and a quantifier over infinitely many values is tested at finitely many.
"""

import math
import operator
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import brentq, minimize

TOLERANCE, APPROXIMATE_TOLERANCE, ROUNDING_ERROR = 1e-7, 2e-4, 1e-11
APPROXIMATE_OPS = {"gradient", "hessian", "sup", "inf", "bregman", "conjugate", "minimizer", "subgradient"}
GRADIENT_STEP, HESSIAN_STEP, FAR_SCALE = 1e-5, 1e-3, 1e5
PREFIX_LENGTH = 6  # of an unbounded range of integers
RELATION_SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "ge": {0, 1}, "gt": {1}}


class UndefinedValueError(Exception):
    pass


class UnsupportedError(Exception):
    """The oracle cannot evaluate a term, which says nothing about its value."""


class Ball(NamedTuple):
    center: np.ndarray
    radius: float

    def project(self, point):
        distance = np.linalg.norm(point - self.center)
        return point if distance <= self.radius else self.center + (point - self.center) * self.radius / distance


class Box(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray

    def project(self, point):
        return np.clip(point, self.lower, self.upper)


class HalfSpace(NamedTuple):
    normal: np.ndarray
    offset: float

    def project(self, point):
        return point - max(0, np.vdot(self.normal, point) - self.offset) * self.normal / np.sum(self.normal**2)


def is_continuous(variable):
    return variable.sort == "real" or getattr(variable.sort, "kind", "") == "matrix"


def require_defined(condition):
    if not condition:
        raise UndefinedValueError


def is_close(left, right, tolerance=TOLERANCE):
    error = abs(left - right).max()
    return error <= tolerance or error <= tolerance * (1 + max(abs(left).max(), abs(right).max()))


def to_integer(value, lo=-math.inf, hi=math.inf):
    require_defined(abs(value - round(value)) < ROUNDING_ERROR and lo <= round(value) <= hi)
    return round(value)


def add_values(*values):
    """Return the sum, in which an entry that cancels up to rounding errors is exactly zero."""
    total = sum(values)
    return total * (abs(total) > ROUNDING_ERROR / 100 * sum(map(abs, values)))


def multiply_matrices(left, right):
    result = left @ right
    return result * (abs(result) > ROUNDING_ERROR / 100 * (abs(left) @ abs(right)))


def compute_power(base, exponent):
    is_integer = abs(exponent - round(exponent)) < ROUNDING_ERROR
    require_defined(base > 0 or (base == 0 and exponent >= 0) or (base < 0 and is_integer))
    return float(base) ** (round(exponent) if is_integer else exponent)


def compute_log(x):
    require_defined(x > 0)
    return 0.0 if abs(x - 1) < ROUNDING_ERROR / 100 else math.log(x)


def compute_determinant(matrix):
    singular_values = np.linalg.svd(matrix, compute_uv=False)
    return np.linalg.det(matrix) if singular_values[-1] > ROUNDING_ERROR * max(1, singular_values[0]) else 0.0


def compute_inverse(matrix):
    require_defined(compute_determinant(matrix) != 0)
    return np.linalg.inv(matrix)


def list_eigenvalues(matrix):
    require_defined(is_close(matrix, matrix.T))
    values = np.linalg.eigvalsh(matrix)[::-1]
    return values * (abs(values) > ROUNDING_ERROR * max(1, abs(values).max()))


def compute_square_root(matrix):
    values = list_eigenvalues(matrix)[::-1]
    require_defined(values[0] >= 0)
    vectors = np.linalg.eigh(matrix)[1]
    return vectors @ np.diag(np.sqrt(values)) @ vectors.T


def compute_matrix_power(matrix, exponent, is_literal):
    """A literal exponent may be a small negative integer or half-integer."""
    if not (is_literal and 2 * exponent == round(2 * exponent) and abs(exponent * (1 + (exponent % 1 > 0))) <= 8):
        return np.linalg.matrix_power(matrix, to_integer(exponent, 0))
    if exponent % 1:
        matrix, exponent = compute_square_root(matrix), 2 * exponent
    return np.linalg.matrix_power(compute_inverse(matrix) if exponent < 0 else matrix, round(abs(exponent)))


def compute_p_norm(matrix, exponent):
    require_defined(exponent >= 1)
    return np.linalg.norm(matrix.ravel(), exponent)


def make_ball(center, radius):
    require_defined(radius >= 0)
    return Ball(center, radius)


def is_definite(matrix, is_strict, tolerance):
    if not is_close(matrix, matrix.T, tolerance):
        return False
    smallest, margin = np.linalg.eigvalsh(matrix)[0], tolerance * (1 + abs(matrix).max())
    return smallest > margin if is_strict else smallest >= -margin


FUNCTIONS = {
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    **dict.fromkeys(("add", "matrix_add"), add_values),
    **dict.fromkeys(("mul", "scale"), lambda *values: math.prod(values)),
    **dict.fromkeys(("neg", "matrix_neg"), operator.neg),
    **dict.fromkeys(("div", "matrix_div"), lambda x, y: x * compute_power(y, -1)),
    "pow": compute_power,
    "sqrt": lambda x: compute_power(x, 0.5),
    "log": compute_log,
    "logbase": lambda x, base: compute_log(x) * compute_power(compute_log(base), -1),
    "abs": abs,
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "floor": lambda x: math.floor(x + ROUNDING_ERROR),
    "ceiling": lambda x: math.ceil(x - ROUNDING_ERROR),
    "factorial": lambda n: math.factorial(to_integer(n, 0)),
    **{name: getattr(math, name) for name in ("exp", "cosh", "sinh", "tanh", "erf", "sin", "cos", "atan")},
    "matrix_mul": lambda *factors: reduce(multiply_matrices, factors),
    "transpose": np.transpose,
    "inverse": compute_inverse,
    "matrix_sqrt": compute_square_root,
    "projection": lambda convex_set, point: convex_set.project(point),
    "ball": make_ball,
    **dict.fromkeys(("trace", "as_number"), lambda matrix: add_values(*matrix.diagonal())),
    "det": compute_determinant,
    "max_eigenvalue": lambda matrix: list_eigenvalues(matrix)[0],
    "min_eigenvalue": lambda matrix: list_eigenvalues(matrix)[-1],
    "eigenvalue": lambda matrix, i: list_eigenvalues(matrix)[to_integer(i, 1, len(matrix)) - 1],
    "p_norm": compute_p_norm,
    "max_norm": lambda matrix: abs(matrix).max(),
    "operator_norm": lambda matrix: np.linalg.norm(matrix, 2),
    "norm": np.linalg.norm,
    "inner": lambda x, y: add_values(*(x * y).ravel()),
    "weighted_norm": lambda x, weight: compute_power(add_values(*(x * multiply_matrices(weight, x)).ravel()), 0.5),
    "component": lambda matrix, i, j: matrix[to_integer(i, 1, len(matrix)) - 1, to_integer(j, 1, len(matrix.T)) - 1],
}
PREDICATES = {
    "matrix_eq": lambda tolerance, x, y: is_close(x, y, tolerance),
    "psd": lambda tolerance, x: is_definite(x, False, tolerance),
    "pd": lambda tolerance, x: is_definite(x, True, tolerance),
    "loewner_le": lambda tolerance, x, y: is_definite(add_values(y, -x), False, tolerance),
    "loewner_lt": lambda tolerance, x, y: is_definite(add_values(y, -x), True, tolerance),
    "loewner_ge": lambda tolerance, x, y: is_definite(add_values(x, -y), False, tolerance),
    "loewner_gt": lambda tolerance, x, y: is_definite(add_values(x, -y), True, tolerance),
    "symmetric": lambda tolerance, x: is_close(x, x.T, tolerance),
    "orthogonal": lambda tolerance, x: is_close(x.T @ x, np.eye(len(x)), tolerance),
    "contains": lambda tolerance, convex_set, x: is_close(convex_set.project(x), x, tolerance),
    "integer": lambda _, x: abs(x - round(x)) < ROUNDING_ERROR,
}


def compare_numbers(left, right, tolerance):
    if abs(left - right) <= tolerance * (1 + max(abs(left), abs(right))):
        return 0
    return 1 if left > right else -1


@cache
def list_unit_matrices(shape):
    return list(np.eye(math.prod(shape)).reshape(-1, *shape))


@cache
def list_directions(shape):
    """Return nonzero matrices with entries -1, 0 and 1: all of them if there are few, else the unit matrices."""
    if math.prod(shape) > 4:
        units = list_unit_matrices(shape)
        return [sign * unit for unit in (*units, sum(units)) for sign in (1, -1)]
    return [np.reshape(x, shape) for x in product((1.0, 0.0, -1.0), repeat=math.prod(shape)) if any(x)]


def compute_gradient(function, point, step=GRADIENT_STEP):
    slopes = [
        (function(point + step * e) - function(point - step * e)) / (2 * step) for e in list_unit_matrices(point.shape)
    ]
    return np.reshape(slopes, (*point.shape, *np.shape(slopes[0])))


def compute_hessian(function, point):
    gradient = partial(compute_gradient, function, step=HESSIAN_STEP)
    return compute_gradient(gradient, point, HESSIAN_STEP).reshape(len(point), len(point))


def compute_derivative(function, point, order):
    """Return the gradient or the Hessian, by `order`, or None unless the Taylor polynomial fits near `point`."""
    value, gradient = function(point), compute_gradient(function, point)
    hessian = compute_hessian(function, point) if order == 2 else None
    step, scale = (GRADIENT_STEP if order == 1 else HESSIAN_STEP / 2), 1 + abs(gradient).max() + abs(value)
    for offset in (step * direction for direction in list_directions(point.shape)):
        curvature = 0 if hessian is None else np.vdot(offset, hessian @ offset) / 2
        error = abs(function(point + offset) - value - np.vdot(gradient, offset) - curvature)
        if error > step**order * min(0.1, 0.005 * scale):
            return None
    return gradient if hessian is None else hessian


def find_maximum(objective, get_slack, starts):
    """Return the best value and point of `objective` where `get_slack` is nonnegative, or None if it has no maximum."""
    shape = np.shape(starts[0])

    def is_feasible(point, tolerance=1e-9):
        return min(get_slack(point), default=0) >= -tolerance

    points = [start for start in starts if is_feasible(start)]
    slope = compute_gradient(objective, np.asarray(starts[0], float))
    directions = [*list_directions(shape), slope, np.sign(slope.round(6))]
    for direction in directions if points else ():  # the boundary points as seen from a feasible point
        distance = FAR_SCALE
        if not is_feasible(points[0] + distance * direction):
            distance = brentq(lambda t, step=direction: min(get_slack(points[0] + t * step)) + 1e-9, 0, distance)
        points.append(points[0] + distance * direction)
    constraints = [{"type": "ineq", "fun": lambda x: get_slack(x.reshape(shape))}] if get_slack(starts[0]) else []
    for start in sorted(points or starts, key=objective, reverse=True)[:2]:
        options = {"constraints": constraints, "bounds": [(-FAR_SCALE, FAR_SCALE)] * math.prod(shape), "tol": 1e-10}
        solution = minimize(
            lambda x: -objective(x.reshape(shape)), np.ravel(start), method="SLSQP", options={"maxiter": 25}, **options
        ).x
        if np.isfinite(solution).all() and is_feasible(solution.reshape(shape), 1e-6):
            points.append(solution.reshape(shape))
    if not points:
        return None
    best = max(points, key=objective)
    is_unbounded = abs(best).max() > FAR_SCALE / 10 and objective(best) > objective(points[0]) + 1e3
    return None if is_unbounded else (objective(best), best)


class Oracle:
    """Evaluates in `model`, which is a `RandomModel` or has its interface. `bindings` gives the bound variables."""

    def __init__(self, model, is_strict=True, bindings=frozendict()):
        self.model, self.is_strict, self.bindings = model, is_strict, bindings

    def bind(self, variable, value):
        return Oracle(self.model, self.is_strict, {**self.bindings, variable: value})

    def get_function(self, variable, body, is_strict=None):
        if body.op == "apply" and body.args[1:] == (variable,):  # the commonest case needs no bindings
            return lambda value: self.model.apply_function(body, [value])
        oracle = self if is_strict is None else Oracle(self.model, is_strict, self.bindings)
        return lambda value: oracle.bind(variable, value).evaluate(body)

    def evaluate(self, term):
        self.model.effort += 1
        try:
            return self.compute_value(term)
        except UndefinedValueError:
            if self.is_strict:
                raise
            if term.op == "ball":
                return Ball(self.evaluate(term.args[0]), 0)
            return 0.0 if isinstance(term.sort, str) else np.zeros(self.model.get_shape(term.sort))
        except OverflowError:
            raise UnsupportedError from None

    def compute_value(self, term):
        model, op, args = self.model, term.op, term.args
        if op in FUNCTIONS:
            return FUNCTIONS[op](*map(self.evaluate, args))
        match op:
            case "num":
                return int(term.data.p) / int(term.data.q)
            case "decimal":
                return float(term.data)
            case "var":
                return self.bindings[term] if term in self.bindings else model.get_value(term)
            case "apply" | "matrix_apply":
                return model.apply_function(term, [self.evaluate(arg) for arg in args[1:]])
            case "named":
                return self.evaluate(args[0])
            case "dimension":
                return model.get_size(term.data)
            case "zero_matrix":
                return np.zeros(model.get_shape(term.data))
            case "identity":
                return np.eye(model.get_shape(term.data)[0])
            case "basis":
                size = model.get_size(term.data)
                return np.eye(size)[:, [to_integer(self.evaluate(args[0]), 1, size) - 1]]
            case "explicit_matrix":
                return np.reshape([float(self.evaluate(arg)) for arg in args], term.data[:2])
            case "matrix_power":
                return compute_matrix_power(
                    *map(self.evaluate, args), is_literal=not args[1].free and "dimension" not in args[1].ops
                )
            case "whole_space":
                return Box(np.full(model.get_shape(term.data), -np.inf), np.inf)
            case "named_norm" | "dual_norm":
                exponent, factor = model.get_norm(term.data)
                if op == "dual_norm":
                    exponent, factor = {1: math.inf, math.inf: 1}.get(exponent) or exponent / (exponent - 1), 1 / factor
                return factor * compute_p_norm(self.evaluate(args[0]), exponent)
            case "piecewise":
                return self.evaluate(args[1 if self.decide_eagerly(args[0]) else 2])
            case "indicator":
                return float(self.decide_eagerly(args[0]))
            case "sum" | "product" | "matrix_sum" if args[3].op != "oo":
                lo, hi = (to_integer(self.evaluate(limit)) for limit in args[2:])
                values = list(map(self.get_function(*args[:2]), range(lo, hi + 1)))
                zero = np.zeros(model.get_shape(term.sort)) if op == "matrix_sum" else 0.0
                return math.prod(values) if op == "product" else add_values(zero, *values)
            case "expect" | "matrix_expect":
                function = self.get_function(*args[:2])
                return add_values(*(weight * function(outcome) for outcome, weight in self.list_outcomes(args[2])))
            case "sign":
                return 1 - 2 * self.evaluate(args[0])
            case "entry":
                sample, index = map(self.evaluate, args)
                if index not in range(1, len(sample) + 1):
                    raise UnsupportedError
                return sample[int(index) - 1]
            case "gradient" | "hessian":
                derivative = self.find_derivative(*args, order=1 if op == "gradient" else 2)
                require_defined(derivative is not None)
                return derivative
            case "bregman":
                function = self.get_function(*args[:2])
                point, center = map(self.evaluate, args[2:])
                gradient = self.evaluate(term.make("gradient", *args[:2], args[3]))
                return function(point) - function(center) - np.vdot(gradient, point - center)
            case "conjugate":
                slope = term.make_variable("slope of the conjugate", args[2].sort)
                objective = term.make("inner", slope, args[0]) - args[1]
                return self.bind(slope, self.evaluate(args[2])).find_extremum(args[0], term.make("true"), objective, 1)
            case "sup" | "inf":
                return self.find_extremum(args[0], *args[1].args, 1 if op == "sup" else -1)
        raise UnsupportedError(op)

    def find_derivative(self, variable, body, point, order):
        """Return the derivative of `body` as a total function, or None. `body` must be defined at `point` alone."""
        point = self.evaluate(point)
        self.get_function(variable, body)(point)
        is_cacheable = (body.free - {variable}).isdisjoint(self.bindings)
        cache, key = self.model.derivatives if is_cacheable else {}, (body, variable, point.tobytes(), order)
        if key not in cache:
            cache[key] = compute_derivative(self.get_function(variable, body, is_strict=False), point, order)
        return cache[key]

    def list_outcomes(self, law):
        if law.op == "coin":
            return [(0, 0.5), (1, 0.5)]
        if law.op == "iid":
            samples = product(self.list_outcomes(law.args[0]), repeat=to_integer(self.evaluate(law.args[1]), 0))
            return [(tuple(x for x, _ in sample), math.prod(weight for _, weight in sample)) for sample in samples]
        return list(enumerate(self.evaluate(law)))

    def find_extremum(self, variable, condition, body, sign):
        function, starts = self.get_function(variable, body), self.model.list_values(variable)
        if not is_continuous(variable):
            values = [sign * function(x) for x in starts if self.bind(variable, x).decide_eagerly(condition)]
            require_defined(values)
            return sign * max(values)

        def convert_point(point):
            return float(point[0]) if variable.sort == "real" else point

        def get_slack(point):
            return list(self.bind(variable, convert_point(point)).iter_slacks(condition))

        total_function = self.get_function(variable, body, is_strict=False)
        starts = [np.atleast_1d(start) for start in starts[:25]]
        result = find_maximum(lambda point: sign * total_function(convert_point(point)), get_slack, starts)
        require_defined(result is not None)
        for start in starts:
            if min(get_slack(start), default=0) > 0:
                function(convert_point(start))
        return sign * result[0]

    def iter_slacks(self, condition):
        """Yield numbers that are all nonnegative exactly on the closure of the set that `condition` describes."""
        if condition.op in ("and", "true"):
            yield from (slack for operand in condition.args for slack in self.iter_slacks(operand))
            return
        if condition.op not in ("le", "lt", "ge", "gt", "eq", "contains"):
            raise UnsupportedError(condition.op)
        left, right = map(self.evaluate, condition.args)
        if condition.op == "contains":
            yield -np.linalg.norm(left.project(right) - right)
        if condition.op in ("le", "lt", "eq"):
            yield right - left
        if condition.op in ("ge", "gt", "eq"):
            yield left - right

    def is_true(self, formula):
        return self.decide(formula) is True

    def decide(self, formula):
        """Return True or False, or None if `formula` is undefined. An antecedent is read as a hypothesis."""
        match formula.op, formula.args:
            case "and" | "or", operands:
                return combine_truth_values(map(self.decide, operands), absorbing=formula.op == "or")
            case "not", (operand,):
                return None if (value := self.decide(operand)) is None else not value
            case "implies", (condition, consequence):
                return self.decide(consequence) if self.is_true(condition) else True
            case "forall" | "every" | "exists", (_, body, *_):
                try:
                    values = (inner.decide(body) for inner in self.list_instances(formula))
                except UndefinedValueError:
                    return None
                return combine_truth_values(values, absorbing=formula.op == "exists")
        try:
            return self.decide_eagerly(formula)
        except UndefinedValueError:
            return None

    def list_instances(self, quantifier):
        variable, body, *limits = quantifier.args
        if not limits:
            values = self.model.list_values(variable)
            depth = sum(isinstance(value, np.ndarray) for value in self.bindings.values())
            if depth and is_continuous(variable):  # nested quantifiers multiply the cost
                values = self.model.random.sample(values, min(len(values), 2 + round(len(values) ** (1 / (1 + depth)))))
            if self.model.is_thorough and is_continuous(variable):
                centers = [x for y, x in (self.model.values | self.bindings).items() if y.sort == variable.sort]
                offsets = [scale * value for value in values[: 40 >> depth] for scale in (0.01, 0.2, 1000)]
                values = values + [self.model.random.choice(centers or values) + offset for offset in offsets]
            return [self.bind(variable, value) for value in (*self.iter_special_values(variable, body), *values)]
        lo = math.ceil(self.evaluate(limits[0]))
        hi = lo + PREFIX_LENGTH if limits[1].op == "oo" else math.floor(self.evaluate(limits[1]))
        return [self.bind(variable, index) for index in range(lo, hi + 1)]

    def iter_special_values(self, variable, term):
        """Yield values for `variable` that sampling would miss: eigenvectors, gradients, projections and solutions."""
        if not is_continuous(variable):
            return
        if variable in term.free:
            for arg in term.args[1:] if term.op in term.binders else term.args:
                if term.op not in term.binders or term.args[0] not in arg.free:
                    yield from self.iter_special_values(variable, arg)
        others = [arg for arg in term.args if variable not in arg.free]
        with suppress(UndefinedValueError):
            if term.op == "subgradient" and term.args[3] is variable:
                yield compute_gradient(self.get_function(*term.args[:2]), self.evaluate(term.args[2])).round(8)
            elif term.op in ("eq", "matrix_eq") and variable in term.args and others:
                yield self.evaluate(others[0])
            elif term.op == "contains" and term.args[1] is variable and others:
                yield from map(self.evaluate(others[0]).project, self.model.list_values(variable))
            elif term.op == "matrix_mul" and term.args[-1] is variable and term.args[-2] in others:
                matrix = self.evaluate(term.args[-2])
                is_symmetric = matrix.shape == matrix.T.shape and is_close(matrix, matrix.T)
                matrix = matrix if is_symmetric else matrix.T @ matrix
                if variable.sort.columns == 1:
                    yield from (vector[:, None] for vector in np.linalg.eigh(matrix)[1].T)

    def decide_eagerly(self, formula):
        """Return the truth value of `formula`, all of whose operands must be defined."""
        op, args = formula.op, formula.args
        tolerance = TOLERANCE if APPROXIMATE_OPS.isdisjoint(formula.ops) else APPROXIMATE_TOLERANCE
        if op in RELATION_SIGNS:
            return compare_numbers(*map(self.evaluate, args), tolerance) in RELATION_SIGNS[op]
        if op in PREDICATES:
            return bool(PREDICATES[op](tolerance, *map(self.evaluate, args)))
        match op:
            case "true" | "fixed" | "false":
                return op != "false"
            case "and" | "or":
                return (all if op == "and" else any)([*map(self.decide_eagerly, args)])
            case "not":
                return not self.decide_eagerly(args[0])
            case "implies" | "iff":
                return (operator.le if op == "implies" else operator.eq)(*map(self.decide_eagerly, args))
            case "forall" | "every" | "exists":
                require_defined((value := self.decide(formula)) is not None)
                return value
            case "integrable" | "matrix_integrable":
                function = self.get_function(*args[:2])
                return all(np.isfinite(function(outcome)).all() for outcome, _ in self.list_outcomes(args[2]))
            case "bounded":
                try:
                    Oracle(self.model, False, self.bindings).find_extremum(args[0], *args[1].args, 1)
                except UndefinedValueError:
                    return False
                return True
            case "has_gradient" | "has_hessian":
                return self.find_derivative(*args, order=1 if op == "has_gradient" else 2) is not None
            case "convex" | "strongly_convex" | "smooth" | "lipschitz" | "subgradient" | "minimizer":
                function, points = self.get_function(*args[:2]), self.model.list_values(args[0])
                if self.is_strict and not {"pow", "log", "div", "sqrt", "inverse"}.isdisjoint(args[1].ops):
                    for point in points:
                        function(point)
                inequalities = iter_inequalities(op, function, points, *map(self.evaluate, args[2:]))
                return all(compare_numbers(left, right, 100 * TOLERANCE) <= 0 for left, right in inequalities)
        raise UnsupportedError(op)


def combine_truth_values(values, absorbing):
    result = not absorbing
    for value in values:
        if value is absorbing:
            return absorbing
        result = None if value is None else result
    return result


def iter_inequalities(op, function, points, *arguments):
    """Yield pairs of numbers that are in increasing order if `function` has the property `op`."""
    if op in ("subgradient", "minimizer"):
        center, slope_or_set = arguments
        value = function(center)
        if op == "minimizer":
            yield np.linalg.norm(slope_or_set.project(center) - center), 0
        for offset in (scale * point for point in points for scale in (1, 0.01)):
            if op == "subgradient":
                yield value + np.vdot(slope_or_set, offset), function(center + offset)
            else:
                yield value, function(slope_or_set.project(center + offset))
        return
    constant = arguments[0] if arguments else 0
    if op in ("smooth", "lipschitz"):
        yield 0, constant
    for position, x in enumerate(points):
        for step in (points[position - 1] - x, points[(3 * position + 1) % len(points)] / 16):
            length, (before, middle, after) = np.linalg.norm(step), map(function, (x - step, x, x + 2 * step))
            if length == 0:
                continue
            curvature = ((2 * before + after) / 3 - middle) / length**2  # an average of the second derivative
            if op == "lipschitz":
                yield max(abs(middle - before), abs(after - middle) / 2) / length, constant
            else:
                yield (abs(curvature), constant) if op == "smooth" else (constant, curvature)
