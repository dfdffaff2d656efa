"""Minimize a term numerically under the facts of a context, by local search from the best sample points."""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from flint import arb
from numpy.typing import NDArray
from scipy.optimize import minimize

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context
from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import REAL, Term, get_free_variables, get_relation_difference

START_COUNT, MAX_ITERATIONS = 3, 40
FEASIBILITY_TOLERANCE, DIFFERENCE_STEP = 1e-9, 1e-5

type Array = NDArray[np.float64]


def estimate_infimum(context: Context, term: Term) -> float:
    """Return the smallest value of `term` that was found, or infinity if no point satisfies the facts."""
    return _Minimization(context, [term]).value


def estimate_multiplier(context: Context, term: Term, constraint: Term) -> float:
    """Return the ratio of the gradients of `term` and `constraint` where `term` is smallest, or NaN."""
    minimization = _Minimization(context, [term, constraint])
    evaluate, point = minimization.evaluate, minimization.point
    with np.errstate(all="ignore"):
        steps = DIFFERENCE_STEP * np.eye(len(point))
        gradient, normal = np.array([evaluate(*point + step)[:2] - evaluate(*point - step)[:2] for step in steps]).T
        return float(gradient @ normal / (normal @ normal))


class _Minimization:
    """Finds a `point` at which the first of `terms` has a small `value`.

    The coordinate of a positive variable is its logarithm, which keeps every iterate in the domain.
    """

    def __init__(self, context: Context, terms: Sequence[Term]) -> None:
        facts = [fact for fact in context.facts if fact.op in ("lt", "le", "eq")]
        self.variables = get_free_variables(*terms, *facts)
        self.terms = [*terms, *map(get_relation_difference, facts)]
        self.is_positive = np.array([context.ranges.get_range(x).is_positive for x in self.variables])
        self.equalities = np.array([False] * len(terms) + [fact.op == "eq" for fact in facts])
        self.inequalities = np.array([False] * len(terms) + [fact.op != "eq" for fact in facts])
        self.evaluate: Callable[..., Array] = cache(self._evaluate_terms)
        samples = np.array([list(map(float, context.evaluator.evaluate(t))) for t in (terms[0], *self.variables)])
        values = np.nan_to_num(samples[0], nan=math.inf, posinf=math.inf)
        self.value, self.point = float(values.min(initial=math.inf)), np.full(len(self.variables), math.nan)
        if all(x.sort == REAL for x in self.variables):
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                points = samples[1:].T[np.argsort(values, kind="stable")[:START_COUNT]]
                starts = np.where(self.is_positive, np.log(points), points)
                for start in (np.where(self.is_positive, 0.0, 0.5), *starts):
                    self._descend_from(start)

    def _evaluate_terms(self, *point: float) -> Array:
        spend_effort(60)
        values = np.where(self.is_positive, np.exp(point), point).tolist()
        evaluator = BatchEvaluator([0], {x: [arb(value)] for x, value in zip(self.variables, values, strict=True)})
        return np.array([float(evaluator.evaluate(term)[0]) for term in self.terms])

    def _descend_from(self, start: Array) -> None:
        constraints = [
            {"type": "eq", "fun": lambda point: self.evaluate(*point)[self.equalities]},
            {"type": "ineq", "fun": lambda point: self.evaluate(*point)[self.inequalities]},
        ]
        point = minimize(
            lambda point: self.evaluate(*point)[0],
            start,
            method="SLSQP",
            constraints=constraints,
            options={"maxiter": MAX_ITERATIONS, "ftol": 1e-13},
        ).x
        values = self.evaluate(*point)
        violations = np.concatenate([np.abs(values[self.equalities]), -values[self.inequalities]])
        margin = FEASIBILITY_TOLERANCE * (1 if np.isnan(self.point).all() else -1)  # the first of equal minima is kept
        if np.all(violations <= FEASIBILITY_TOLERANCE) and values[0] < self.value + margin:
            self.value, self.point = float(values[0]), point
