"""Evaluate a statement in written form with mpmath. This shares no code with the kernel's lowering or evaluators."""

import operator
from itertools import islice
from random import Random

import mpmath

from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import FUNCTION, INFINITY, INTEGER, REAL

mp = mpmath.mp.clone()
mp.dps = 30
TOLERANCE = mp.mpf(10) ** -14
FAR_INDEX, PREFIX_LENGTH = 10**8, 130
INTEGERS = [mp.mpf(value) for value in (-2, -1, 0, 1, 2, 3, 5)]
FRACTIONS = [mp.mpf(value) / 8 for value in (-12, -4, -2, 1, 4, 20)]
SEQUENCES = [
    lambda k: mp.zero,
    lambda k: mp.one,
    lambda k: -mp.one,
    lambda k: k - 1,
    lambda k: mp.mpf(k == 1),
    lambda k: -mp.mpf(k == 0),
    lambda k: mp.cospi(k),
    lambda k: 2**-k,
    lambda k: -(2**-k),
    lambda k: mp.cospi(k) * 3**-k,
    lambda k: 1 + 2**-k,
    lambda k: 2**-k - 1,
    lambda k: 1 / (abs(k) + 1),
    lambda k: mp.exp(-k),
    lambda k: mp.e * mp.one,
]
# A point of a space is a natural number, and a law is a function that gives the weight of each point.
POINTS, FAR_POINT = [mp.mpf(value) for value in range(6)], mp.mpf(200)
LAWS = [
    lambda z: mp.mpf(z == 0),
    lambda z: mp.mpf(z == 1),
    lambda z: mp.mpf(z < 3) * (z + 1) / 6,
    lambda z: mp.mpf(255) / 256 ** (z + 1),
]
# These have no expectation under the last law.
GROWING_SEQUENCES = [lambda k: 256**k, lambda k: mp.cospi(k) * 256**k]
FUNCTIONS = {
    "pi": lambda: +mp.pi,
    "e": lambda: +mp.e,
    "add": lambda *values: mp.fsum(values),
    "mul": lambda *values: mp.fprod(values),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "abs": abs,
    "max": max,
    "min": min,
    **{name: getattr(mp, name) for name in ("exp", "log", "sqrt", "cosh", "sinh", "erf", "factorial")},
}
RELATION_SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "ge": {0, 1}, "gt": {1}}


class UndefinedValueError(Exception):
    pass


def iter_points(variables, non_integer=None):
    """Yield random values for `variables`, without end. The integer variable `non_integer` gets a fraction."""
    random = Random(0)
    has_law = any(get_kind(variable.sort) == "law" for variable in variables)
    grids_by_kind = {
        FUNCTION: SEQUENCES + GROWING_SEQUENCES if has_law else SEQUENCES,
        INTEGER: INTEGERS,
        REAL: INTEGERS + FRACTIONS,
        "law": LAWS,
        "toss": POINTS[:2],
    }
    grids = {variable: grids_by_kind[get_kind(variable.sort)] for variable in variables}
    if non_integer is not None:
        grids[non_integer] = FRACTIONS
    while True:
        yield {variable: random.choice(grid) for variable, grid in grids.items()}


def compute_binomial(x, k):
    if k < 0:
        return mp.zero
    if k < 10:
        return mp.fprod((x - i) / (i + 1) for i in range(int(k)))
    return mp.binomial(x, k)


class MpmathEvaluator:
    """If `is_total`, an undefined term is 0, as in the kernel's logic. Otherwise it makes a formula false."""

    def __init__(self, point, is_total):
        self.point, self.is_total = point, is_total

    def bind_index(self, index, value):
        return MpmathEvaluator({**self.point, index: mp.mpf(value)}, self.is_total)

    def is_true(self, formula):
        try:
            return self.evaluate_formula(formula)
        except UndefinedValueError:
            return False

    def evaluate_formula(self, formula):
        values = map(self.evaluate_formula, formula.args)
        match formula.op, formula.args:
            case "and", _:
                return all(values)
            case "or", _:
                return any(values)
            case "not", _:
                return not next(values)
            case "implies", _:
                return not next(values) or next(values)
            case "iff", _:
                return next(values) == next(values)
            case "every", (index, body, lo, hi):
                start = int(mp.ceil(self.evaluate_term(lo)))
                if hi is INFINITY:
                    indices = [*range(start, start + 12), FAR_INDEX, FAR_INDEX + 1]
                else:
                    indices = range(start, int(mp.floor(self.evaluate_term(hi))) + 1)
                return all(self.bind_index(index, i).evaluate_formula(body) for i in indices)
            case "forall", (point, body):
                return all(self.bind_index(point, z).evaluate_formula(body) for z in (*POINTS, FAR_POINT))
            case "integrable", (point, body, law):
                return abs(self.evaluate_weighted(point, body, law, FAR_POINT)) < 1e-6
            case "converges", (index, body, lo):
                if not self.is_total:
                    self.bind_index(index, self.evaluate_integer(lo)).evaluate_term(body)
                return self.is_convergent(index, body)
        left, right = map(self.evaluate_term, formula.args)
        is_equal = abs(left - right) <= TOLERANCE * max(abs(left), abs(right))
        return (0 if is_equal else mp.sign(left - right)) in RELATION_SIGNS[formula.op]

    def is_convergent(self, index, body):
        """Estimate the terms from FAR_INDEX to twice that, which is reliable for the regular terms that occur here."""
        first, second = (self.bind_index(index, FAR_INDEX + step).evaluate_term(body) for step in (0, 1))
        return abs(first) < 1e-6 and FAR_INDEX * abs(first + second) < 1e-6

    def evaluate_weighted(self, point, body, law, value):
        """Return the contribution of one `value` of `point` to the expectation of `body`."""
        weight = mp.mpf(value < 2) / 2 if law.op == "coin" else self.point[law](value)
        return weight and weight * self.bind_index(point, value).evaluate_term(body)

    def evaluate_integer(self, term):
        if not mp.isint(value := self.evaluate_term(term)):
            raise UndefinedValueError
        return int(value)

    def evaluate_term(self, term):
        try:
            value = self.compute_value(term)
            if isinstance(value, mp.mpf) and mp.isfinite(value):
                return value
        except UndefinedValueError, ZeroDivisionError:
            pass
        if self.is_total:
            return mp.zero
        raise UndefinedValueError

    def compute_value(self, term):
        match term.op, term.args:
            case "num", _:
                return mp.mpf(int(term.data.p)) / int(term.data.q)
            case "var", _:
                return self.point[term]
            case "apply", (sequence, *indices):
                index = sum(2**position * self.evaluate_term(arg) for position, arg in enumerate(indices))
                return self.point[sequence](index)
            case "sum", (index, body, lo, hi) if hi is INFINITY:
                return self.sum_series(index, body, self.evaluate_integer(lo))
            case "sum" | "product", (index, body, lo, hi):
                indices = range(self.evaluate_integer(lo), self.evaluate_integer(hi) + 1)
                terms = [self.bind_index(index, i).evaluate_term(body) for i in indices]
                return mp.fsum(terms) if term.op == "sum" else mp.fprod(terms)
            case "expect", (point, body, law):
                if abs(self.evaluate_weighted(point, body, law, FAR_POINT)) >= 1e-6:
                    raise UndefinedValueError
                return mp.fsum(self.evaluate_weighted(point, body, law, z) for z in POINTS)
            case "sign", (toss,):
                return 1 - 2 * self.point[toss]
            case "factorial", (n,) if self.evaluate_integer(n) < 0:
                raise UndefinedValueError
            case "binomial", (x, k):
                return compute_binomial(self.evaluate_term(x), self.evaluate_integer(k))
            case "lambertw", (x,):
                return mp.lambertw(self.evaluate_term(x), term.data)
        return FUNCTIONS[term.op](*map(self.evaluate_term, term.args))

    def sum_series(self, index, body, start):
        def evaluate_summand(i):
            return self.bind_index(index, i).evaluate_term(body)

        if not self.is_convergent(index, body):
            raise UndefinedValueError
        if abs(evaluate_summand(start + PREFIX_LENGTH)) > 1e-30:
            return mp.nsum(evaluate_summand, [start, mp.inf])
        return mp.fsum(map(evaluate_summand, range(start, start + PREFIX_LENGTH)))


def iter_models(variables, conditions, draw_count, non_integer=None):
    """Yield an evaluator for each of `draw_count` random points, and each semantics, where `conditions` hold."""
    for point in islice(iter_points(variables, non_integer), draw_count):
        for is_total in (True, False):
            evaluator = MpmathEvaluator(point, is_total)
            if all(map(evaluator.is_true, conditions)):
                yield evaluator
