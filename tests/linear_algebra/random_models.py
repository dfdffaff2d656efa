"""Random models for the oracle, including dimension 1 and singular matrices, and a search for one that fits."""

import math
from contextlib import suppress
from itertools import product
from random import Random

import numpy as np

from symvc.kernel.terms import BINDERS
from tests.linear_algebra.oracle import (
    Ball,
    Box,
    HalfSpace,
    Oracle,
    UndefinedValueError,
    UnsupportedError,
    compute_gradient,
    find_maximum,
    list_directions,
)

ENTRIES = (0, 0, 1, 1, -1, -1, 2, -2, 0.5, 3, -0.25)
REALS = (-2, -1, -0.5, 0, 0, 0.125, 0.25, 0.5, 0.5, 1, 1, 1.5, 2, 2, 3, 4, 8)
INTEGERS = (-1, 0, 1, 1, 1, 2, 2, 2, 3, 3)
SAMPLE_LENGTH, POINT_COUNT, THOROUGH_POINT_COUNT, MAX_REPAIRS = 3, 10, 120, 25
MODEL_EFFORT, MIN_MODEL_COUNT = 30, 3
# Functions of one number: convex and smooth; convex only; smooth only; neither.
PROFILES = (
    *(lambda u: u, lambda u: 0.0, lambda u: u * u / 2, lambda u: math.hypot(1, u), lambda u: np.logaddexp(0, u)),
    *(abs, lambda u: max(u, 0), lambda u: u**4),
    *(lambda u: -u * u / 2, math.sin, lambda u: -math.hypot(1, u)),
    *(lambda u: -abs(u), lambda u: float(u > 0), lambda u: u**3),
)


class RandomModel:
    """Samples each value on first use. If `is_thorough`, a quantifier is tested at more values."""

    def __init__(self, seed):
        self.random, self.is_thorough = Random(seed), False
        self.sizes, self.norms, self.values, self.tables, self.points = {}, {}, {}, {}, {}
        self.derivatives = {}  # a cache for the oracle
        self.effort = 0  # the number of terms evaluated

    def __repr__(self):
        return f"sizes {self.sizes}, norms {self.norms}, values {self.values}, tables {self.tables}"

    def get_size(self, dimension):
        if isinstance(dimension, int):
            return dimension
        return self.sizes.setdefault(dimension, self.random.choice((1, 2, 2, 3)))

    def get_shape(self, sort):
        return self.get_size(sort.rows), self.get_size(sort.columns)

    def get_norm(self, name):
        """Return the exponent of the named norm, and a factor."""
        return self.norms.setdefault(
            name, (self.random.choice((1, 2, 3, math.inf)), self.random.choice((1, 1, 0.5, 2)))
        )

    def get_value(self, variable):
        if variable not in self.values:
            self.values[variable] = self.sample_value(variable.sort)
        return self.values[variable]

    def list_elements(self, sort):
        if sort.kind == "sample":
            return list(product(self.list_elements(sort.of), repeat=SAMPLE_LENGTH))
        return list(range(2 if sort.kind == "toss" else self.get_size(sort)))

    def list_values(self, variable):
        """Return the values at which to test a quantifier over `variable`."""
        sort = variable.sort
        if sort == "integer":
            return list(range(-2, 7))
        if sort == "function":
            raise UnsupportedError(sort)
        if sort != "real" and sort.kind not in ("matrix", "convex set"):
            return self.list_elements(sort)
        if (sort, self.is_thorough) not in self.points:
            points = [self.sample_value(sort) for _ in range(THOROUGH_POINT_COUNT if self.is_thorough else POINT_COUNT)]
            if sort == "real" or sort.kind == "matrix":
                points += [
                    point * self.random.uniform(-3, 3) + other / 8
                    for point, other in zip(points[::3], points[1::3], strict=False)
                ]
                origin = 0 * points[0]
                points = [
                    origin,
                    *([1.0, -1.0] if sort == "real" else list_directions(origin.shape)[:8]),
                    *points,
                    30 * points[0] + 1,
                ]
            self.points[sort, self.is_thorough] = points
        return self.points[sort, self.is_thorough] + [value for x, value in self.values.items() if x.sort == sort]

    def get_table_key(self, application, arguments):
        """Return the key of the row for `arguments`, and the entries of the arguments that vary continuously."""
        key, coordinates = [application.args[0], application.data], []
        for parameter, argument in zip(application.args[1:], arguments, strict=True):
            if isinstance(argument, np.ndarray):
                key.append(parameter.sort)
                coordinates += list(argument.ravel())
            elif isinstance(parameter.sort, str) and (len(arguments) == 1 and abs(argument - round(argument)) > 1e-9):
                key.append("real")
                coordinates.append(argument)
            else:
                key.append(argument)
        return tuple(key), coordinates

    def apply_function(self, application, arguments):
        self.effort += 2
        key, coordinates = self.get_table_key(application, arguments)
        if key not in self.tables:
            self.tables[key] = self.sample_row(application, len(coordinates))
        return self.tables[key](np.array(coordinates)) if coordinates else self.tables[key]

    def sample_row(self, application, coordinate_count):
        if not coordinate_count:
            return self.sample_value(application.sort)
        if application.op == "apply":
            return self.sample_function(coordinate_count)
        shape = self.get_shape(application.sort)
        functions = [self.sample_function(coordinate_count) for _ in range(math.prod(shape))]
        return lambda x: np.reshape([function(x) for function in functions], shape)

    def sample_value(self, sort):
        random = self.random
        if sort in ("real", "integer"):
            return float(random.choice(REALS if sort == "real" else INTEGERS))
        if sort.kind == "matrix":
            return self.sample_matrix(*self.get_shape(sort))
        if sort.kind == "convex set":
            center, size = self.sample_entries(*self.get_shape(sort)), random.choice((0, 0.5, 1, 2, 4))
            options = [Ball(center, size), Box(center - size, center + size), Box(0 * center, np.inf)]
            return random.choice([*options, HalfSpace(center, size - 1)] if center.any() else options)
        if sort.kind == "law":
            weights = [random.choice((1, 1, 2, 5)) for _ in self.list_elements(sort.of)]
            return [weight / sum(weights) for weight in weights]
        return random.choice(self.list_elements(sort))

    def sample_entries(self, row_count, column_count):
        return np.array(self.random.choices(ENTRIES, k=row_count * column_count), float).reshape(
            row_count, column_count
        )

    def sample_matrix(self, row_count, column_count):
        matrix, choice = self.sample_entries(row_count, column_count), self.random.randrange(16)
        if choice == 0:
            return 0 * matrix
        if choice <= 2:
            orthonormal = np.linalg.svd(matrix, full_matrices=False)
            return orthonormal.U @ orthonormal.Vh
        if row_count != column_count or choice <= 5:
            return matrix
        identity, factor = np.eye(row_count), matrix[: self.random.randint(1, row_count)]
        return self.random.choice((
            matrix + matrix.T, factor.T @ factor, factor.T @ factor, matrix.T @ matrix + identity, np.diag(matrix[0]),
            factor.T @ factor / 4 + identity / 4, np.linalg.pinv(factor) @ factor, self.random.choice(REALS) * identity,
            np.vstack([[1, *matrix[0, 1:]], 0 * matrix[1:]]),
        ))  # fmt: skip

    def sample_function(self, size):
        random = self.random
        center, slope = (random.randint(0, 1) * self.sample_entries(1, size)[0] for _ in range(2))
        slope, constant, factor = (
            slope * random.randint(0, 1),
            random.choice((0, 0, 1, -2)),
            random.choice((1, 1, 0.5, 2)),
        )
        profile = random.choice(PROFILES[: random.choice((5, 8, None))])
        if random.random() < 0.4:
            hessian = self.sample_matrix(size, size)
            hessian = hessian.T @ hessian + random.randint(0, 1) * np.eye(size) if random.random() < 0.6 else hessian
            return lambda x: (x - center) @ hessian @ (x - center) / 2 + slope @ x + constant
        forms = np.eye(size) if random.random() < 0.4 else self.sample_entries(1, size)
        return lambda x: factor * sum(map(profile, forms @ (x - center))) + slope @ x + constant

    def assign_value(self, oracle, target, value):
        """Give `target` the `value`, and return True, if it is a free variable or an entry of a sequence."""
        self.clear_derivatives(target.args[0] if target.args else target)
        if target.op == "var" and target not in oracle.bindings and (target.sort != "integer" or value == round(value)):
            self.values[target] = value
            return True
        if target.op in ("apply", "matrix_apply"):
            key, coordinates = self.get_table_key(target, [oracle.evaluate(arg) for arg in target.args[1:]])
            if not coordinates:
                self.tables[key] = value
                return True
        return False

    def clear_derivatives(self, variable):
        self.derivatives = {key: value for key, value in self.derivatives.items() if variable not in key[0].free}

    def forget_value(self, variable):
        """Have `variable`, or some of its rows, sampled again. It may instead become equal to another variable."""
        self.clear_derivatives(variable)
        self.values.pop(variable, None)
        others = [value for other, value in self.values.items() if other.sort == variable.sort]
        if others and self.random.random() < 0.15:
            self.values[variable] = self.random.choice(others)
        keys = [key for key in self.tables if key[0] is variable]
        for key in keys if self.random.random() < 0.3 else self.random.sample(keys, min(1, len(keys))):
            del self.tables[key]


def impose_formula(oracle, formula):
    """Change the model so that `formula` holds, where it says what the value of an unknown must be."""
    model = oracle.model
    match formula.op, formula.args:
        case "and", operands:
            for operand in operands:
                impose_formula(oracle, operand)
        case "forall" | "every", (variable, body, *_) if variable.sort == "integer" or body.op == "implies":
            for inner in oracle.list_instances(formula):
                impose_formula(inner, body)
        case "implies", (condition, consequence) if oracle.is_true(condition):
            impose_formula(oracle, consequence)
        case _ if oracle.is_true(formula):
            pass
        case "eq" | "matrix_eq", (left, right):
            if not model.assign_value(oracle, left, oracle.evaluate(right)):
                model.assign_value(oracle, right, oracle.evaluate(left))
        case "le" | "ge", sides if model.random.random() < 0.5:
            target, other = model.random.sample(sides, 2)
            model.assign_value(oracle, target, oracle.evaluate(other))
        case "contains", (convex_set, point):
            model.assign_value(oracle, point, oracle.evaluate(convex_set).project(oracle.evaluate(point)))
        case "subgradient", (variable, body, point, slope):
            gradient = compute_gradient(oracle.get_function(variable, body), oracle.evaluate(point))
            model.assign_value(oracle, slope, gradient.round(8))
        case "minimizer", (variable, body, point, convex_set):
            function, project = oracle.get_function(variable, body), oracle.evaluate(convex_set).project
            start = min(map(project, model.list_values(variable)), key=function)
            model.assign_value(oracle, point, start)
            if not oracle.is_true(formula) and (
                result := find_maximum(lambda x: -function(project(x)), lambda _: [], [start])
            ):
                model.assign_value(oracle, point, project(result[1].round(5)))


def find_model(hypotheses, seed, repair_count=MAX_REPAIRS):
    """Return a model in which the oracle finds all of `hypotheses` true, or None."""
    model = RandomModel(seed)
    ordered = sorted(hypotheses, key=lambda x: (not BINDERS.isdisjoint(x.ops), x.op != "not"))  # cheapest first
    oracle, pending = Oracle(model), list(ordered)
    for _ in range(repair_count + len(hypotheses)):
        while pending and oracle.is_true(pending[0]):
            del pending[0]
        if not pending:
            return model
        violated = pending[0]
        with suppress(UndefinedValueError):
            impose_formula(oracle, violated)
        if violated.free and not oracle.is_true(violated):
            model.forget_value(model.random.choice(sorted(violated.free, key=lambda variable: variable.key)))
        pending = [violated, *(x for x in ordered if x is not violated and (x in pending or x.free & violated.free))]
    return None


def iter_models(hypotheses, draw_count, repair_count=MAX_REPAIRS):
    for seed in range(draw_count):
        with suppress(UnsupportedError):
            if model := find_model(hypotheses, seed, repair_count):
                yield model


def is_counterexample(model, hypotheses, claim):
    """Return whether `claim` fails in `model`, and `hypotheses` pass a more thorough test of their quantifiers."""
    oracle = Oracle(model)
    with suppress(UnsupportedError):
        if oracle.is_true(claim):
            return False
        model.is_thorough = True
        return all(map(oracle.is_true, hypotheses))
    return False


def search_counterexample(problem, models, effort):
    """Return a counterexample among `models` or None, and the number tested. Stop when `effort` is spent."""
    count = 0
    for count, model in enumerate(models, start=1):
        if is_counterexample(model, problem.given, problem.claim):
            return model, count
        effort -= MODEL_EFFORT + model.effort
        if effort < 0 and count >= MIN_MODEL_COUNT:
            break
    return None, count
