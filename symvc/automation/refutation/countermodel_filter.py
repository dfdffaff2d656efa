"""Reject a subgoal that is false in a small model, before the search spends effort on it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from flint import fmpq

from symvc.automation.refutation.finite_models import REAL_VALUES, FiniteModelSampler
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.oracles import balls
from symvc.kernel.probability.models import FiniteModel, ModelEvaluator
from symvc.kernel.problem import Problem
from symvc.kernel.terms import INTEGER, REAL, Term, get_free_variables

MODEL_COUNT, SAMPLING_EFFORT, EFFORT_PER_GOAL = 10, 12_000, 4_000


class CountermodelFilter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def _sampler(self) -> FiniteModelSampler:
        return FiniteModelSampler(self.problem)

    @cached_property
    def _models(self) -> list[FiniteModel]:
        models: list[FiniteModel] = []
        candidates = islice(self._sampler.iter_satisfying_models(), MODEL_COUNT)
        run_with_effort_limit(SAMPLING_EFFORT, lambda: models.extend(candidates))
        return models

    def is_refuted(self, assumed: Sequence[Term], goal: Term) -> bool:
        """Return whether `goal` is false in a model of the problem's hypotheses and of `assumed`."""
        with balls.WorkingPrecision(PRECISIONS[0]):
            extra = [assumption for assumption in assumed if assumption not in self._sampler.original_hypotheses]
            if not self._models:
                return False
            return bool(run_with_effort_limit(EFFORT_PER_GOAL, partial(self._has_countermodel, extra, goal)))

    def _has_countermodel(self, assumed: Sequence[Term], goal: Term) -> bool:
        unassigned = [x for x in get_free_variables(goal, *assumed) if x not in self._sampler.variables]
        for model in self._models * (2 if unassigned else 1):
            with suppress(UndefinedError, UndecidedError):
                values = {**model.values, **{variable: self._sample_value(model, variable) for variable in unassigned}}
                evaluator = ModelEvaluator(replace(model, values=values), PRECISIONS[0])
                if all(map(evaluator.evaluate_formula, assumed)) and not evaluator.evaluate_formula(goal):
                    return True
        return False

    def _sample_value(self, model: FiniteModel, variable: Term) -> Any:
        random = self._sampler.random
        if variable.sort in (REAL, INTEGER):
            return random.choice(REAL_VALUES) if variable.sort == REAL else fmpq(random.randint(1, model.length))
        return random.choice(model.get_elements(variable.sort))
