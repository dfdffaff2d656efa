"""Sample small finite models, the smallest first, until one falsifies the claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from random import Random
from typing import Any

from flint import fmpq

from symvc.automation.refutation.point_sampler import sample_points, split_quantifiers
from symvc.automation.tactics.probability.universals import get_enumerated_values
from symvc.automation.term_analysis import is_scalar
from symvc.kernel.budget import run_with_effort_limit, spend_effort
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.oracles import balls
from symvc.kernel.probability.binding import get_named_sorts
from symvc.kernel.probability.language import CONDITIONING_OPS
from symvc.kernel.probability.models import UNUSED_INDEX, Countermodel, FiniteModel, ModelAtom, ModelEvaluator
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    REAL,
    TRUE,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_and,
    make_forall,
    make_implies,
)
from symvc.kernel.theorem import RuleError
lazy from symvc.automation.refutation.process_repair import repair_processes

REAL_LITERALS = "1 1/2 1/4 0 2 -1 1/10 3/4 3/5 1/3 1/20 9/10 3 -2 -1/2 10"
REAL_VALUES = [fmpq(*map(int, item.split("/"))) for item in REAL_LITERALS.split()]
INTEGER_VALUES = [fmpq(n) for n in (1, 1, 1, 2, 2, 3, 1, 4, 0)]
UNCONSTRAINED_VALUES = [fmpq(n) for n in (0, 1, -1, 2)]
WEIGHTS = (1, 2, 4, 1, 3, 9)
MAX_POINTS, MAX_SAMPLE_SIZE = 4, 6
EFFORT_PER_MODEL = 40_000
type TableKey = tuple[Term, tuple[Any, ...]]


class LazyFunctionTables(dict[TableKey, Any]):
    """Function tables whose entries are sampled on first access.

    A nonempty `pattern` makes class members separate points, which counterexamples by overfitting require.
    """

    def __init__(self, sampler: FiniteModelSampler, pattern: str) -> None:
        self.sampler, self.pattern = sampler, pattern
        self.last_value: Any = None
        self.nonconstant_function = sampler.random.choice(sampler.functions or [None])  # biased to be non-constant
        self.options: dict[Term, list[Any]] = {}

    def __missing__(self, key: TableKey) -> Any:
        function, arguments = key
        if UNUSED_INDEX in arguments:
            raise KeyError(key)
        options = self.options[function]
        atoms = [element for arg in arguments for element in ([arg] if isinstance(arg, ModelAtom | fmpq) else arg)]
        numbers = [element.number for element in atoms if isinstance(element, ModelAtom)]
        if self.pattern and function.sort != FUNCTION and numbers:
            index = numbers[0] if self.pattern == "singletons" else sum({1 << number for number in numbers})
            self[key] = options[index % len(options)]
        elif self.pattern and len(numbers) == 2:
            member, point = numbers
            self[key] = options[member == point if self.pattern == "singletons" else member >> point & 1]
        else:
            first, second = (self.sampler.random.choice(options) for _ in range(2))
            self[key] = second if first == self.last_value and function is self.nonconstant_function else first
        self.last_value = self[key]
        return self[key]


def _drop_existence_conditions(formula: Term) -> Term:
    """Return `formula` without the conditions that every finite model satisfies."""
    match formula.op, formula.args:
        case "integrable", _:
            return TRUE
        case "bounded", (_, where) if where.args[0] is TRUE:
            return TRUE
        case "and", parts:
            return make_and(*map(_drop_existence_conditions, parts))
        case "forall" | "implies", (first, body):
            return (make_forall if formula.op == "forall" else make_implies)(first, _drop_existence_conditions(body))
    return formula


def _shrink_countermodel(countermodel: Countermodel) -> Countermodel:
    """Remove the class members that `countermodel` does not need."""
    for sort in (model_sort for model_sort in countermodel.model.sizes if model_sort.kind == "class"):
        for number in reversed(range(countermodel.model.sizes[sort])):
            member, model = ModelAtom(sort, number), countermodel.model
            if member not in (*model.tables.values(), *model.values.values()):
                with suppress(RuleError):
                    countermodel = Countermodel(countermodel.problem, _remove_member(model, member))
    return countermodel


def _remove_member(model: FiniteModel, member: ModelAtom) -> FiniteModel:
    def renumber_atom(value: Any) -> Any:
        is_later = isinstance(value, ModelAtom) and value.sort == member.sort and value.number > member.number
        return ModelAtom(value.sort, value.number - 1) if is_later else value

    tables = {
        (function, tuple(map(renumber_atom, arguments))): renumber_atom(value)
        for (function, arguments), value in model.tables.items()
        if member not in arguments
    }
    values = {variable: renumber_atom(value) for variable, value in model.values.items()}
    return FiniteModel({**model.sizes, member.sort: model.sizes[member.sort] - 1}, model.length, values, tables)


class FiniteModelSampler:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.random = problem, Random(0)
        sequent = make_sequent(problem)
        assumed, self.goal = map(_drop_existence_conditions, sequent)
        self.hypotheses = get_conjuncts(assumed)
        self.original_hypotheses = frozenset(get_conjuncts(sequent[0]))
        self.variables = get_free_variables(*sequent)
        parts = list(iter_subterms(*sequent))
        self.sorts = sorted({sort for part in parts if part.op == "var" for sort in get_named_sorts(part.sort)})
        self.sample_sizes = [part.args[1] for part in parts if part.op == "iid"]
        self.sample_sizes += [size for part in parts if part.op == "restricted" for size in part.args[2::2]]
        self.functions: list[Term | None] = [v for v in self.variables if v.sort == FUNCTION]
        self.numeric_variables = [v for v in self.variables if is_number(v)]
        self.scalar_hypotheses = [h for h in self.hypotheses if is_scalar(h) and "apply" not in h.ops]
        self.has_learner = "chosen" in self.goal.ops
        self.attempt_numbers = count()
        self.expensive_hypotheses = [h for h in self.hypotheses if "iid" in h.ops]
        self.cheap_hypotheses = [h for h in self.hypotheses if "iid" not in h.ops]
        self.model_count = self.effort_limit = 0

    def iter_candidates(self) -> Iterator[ModelEvaluator]:
        """Yield models of `cheap_hypotheses` indefinitely. Call inside `balls.WorkingPrecision`."""
        for attempt in self.attempt_numbers:
            spend_effort(100)
            max_size, self.effort_limit = self._choose_limits(attempt)
            with suppress(UndefinedError, UndecidedError):
                if evaluator := run_with_effort_limit(self.effort_limit, partial(self._sample_model, max_size)):
                    self.model_count += 1
                    yield evaluator

    def _choose_limits(self, attempt: int) -> tuple[int, int]:
        """Return the maximum size of the next model, and the effort to spend on it."""
        is_minimal = attempt % 2 and not self.has_learner  # overfitting needs a larger model
        max_size = 2 if is_minimal else self.random.randint(2, min(2 + attempt // 8, MAX_POINTS + 1))
        # Many small models refute more claims than one large model.
        return max_size, min(2_500 + 40 * attempt, EFFORT_PER_MODEL)

    def _get_value_pools(self, max_size: int) -> dict[str, list[fmpq]]:
        return {REAL: REAL_VALUES[: 4 * max_size], INTEGER: INTEGER_VALUES[: 2 * max_size]}

    def _get_length(self, sample_sizes: list[int]) -> int:
        return max(sample_sizes, default=1)

    def _sample_weights(self, point_count: int, max_weight_count: int) -> list[int]:
        return [self.random.choice(WEIGHTS[:max_weight_count]) for _ in range(point_count)]

    def iter_satisfying_models(self) -> Iterator[FiniteModel]:
        for evaluator in self.iter_candidates():
            with suppress(UndefinedError, UndecidedError):
                if all(map(evaluator.evaluate_formula, self.expensive_hypotheses)):
                    yield evaluator.model

    def is_satisfiable(self) -> bool:
        with balls.WorkingPrecision(PRECISIONS[0]):
            return next(self.iter_satisfying_models()) is not None

    def find_countermodel(self) -> Countermodel | None:
        with balls.WorkingPrecision(PRECISIONS[0]):
            for evaluator in self.iter_candidates():
                with suppress(UndefinedError, UndecidedError, RuleError):
                    if run_with_effort_limit(self.effort_limit, partial(self._is_countermodel, evaluator)):
                        model = replace(evaluator.model, tables=dict(evaluator.model.tables))
                        return _shrink_countermodel(Countermodel(self.problem, model))
        return None

    def _is_countermodel(self, evaluator: ModelEvaluator) -> bool:
        is_true = evaluator.evaluate_formula
        return not is_true(self.goal) and all(map(is_true, self.expensive_hypotheses))

    def _sample_model(self, max_size: int) -> ModelEvaluator | None:
        choose = self.random.choice
        patterns = ["singletons", "subsets"] + [""] * (1 if self.has_learner else 6)
        pattern = choose(patterns) if max_size > 2 else ""
        point_count = self.random.randint(2, min(max_size, MAX_POINTS))
        if pattern:
            member_count = point_count if pattern == "singletons" else 2**point_count
        else:
            member_count = self.random.randint(1, min(max_size, MAX_POINTS))
        sizes = {sort: member_count if sort.kind == "class" else point_count for sort in self.sorts}
        values, tables = self._sample_scalars(max_size), LazyFunctionTables(self, pattern)
        if values is None:
            return None
        scalars = ModelEvaluator(FiniteModel(sizes, 0, values), PRECISIONS[0])
        model = FiniteModel(
            sizes, self._get_length([*map(scalars.evaluate_natural, self.sample_sizes)]), values, tables
        )
        if model.length > MAX_SAMPLE_SIZE:
            return None
        for variable in (v for v in self.variables if not is_number(v)):
            sort = variable.data[1]
            if sort == FUNCTION:
                tables.options[variable] = self._get_value_choices(variable, scalars)
            elif sort.kind == "choice":
                tables.options[variable] = model.get_elements(sort.of)
            elif sort.kind == "law":
                weights = self._sample_weights(len(model.get_elements(sort.of)), 1 if pattern else max_size + 1)
                values[variable] = tuple(fmpq(weight, sum(weights)) for weight in weights)
            else:
                values[variable] = choose(model.get_elements(sort))
        if not CONDITIONING_OPS.isdisjoint(self.goal.ops.union(*(h.ops for h in self.hypotheses))):
            repair_processes(model, self.hypotheses, self.goal, is_tree=self.random.random() < 0.8)
        for equation in (h for h in self.hypotheses if h.op == "eq" and not is_scalar(h)):
            for variable, other in (equation.args, equation.args[::-1]):
                if variable.op == "var" and variable not in other.free:
                    value = ModelEvaluator(model, PRECISIONS[0]).evaluate_rational(other)
                    values[variable] = value if variable.sort == REAL or value.q == 1 else values[variable]
        evaluator = ModelEvaluator(model, PRECISIONS[0])
        return evaluator if all(map(evaluator.evaluate_formula, self.cheap_hypotheses)) else None

    def _sample_scalars(self, max_size: int) -> dict[Term, Any] | None:
        """Return simple numbers that satisfy the scalar hypotheses, or else a sample point of the scalar refuter."""
        pools = self._get_value_pools(max_size)
        values = {v: self.random.choice(pools[v.data[1]]) for v in self.numeric_variables}
        for _ in range(30):
            evaluator = ModelEvaluator(FiniteModel({}, 0, values), PRECISIONS[0])
            violated = next((h for h in self.scalar_hypotheses if not evaluator.evaluate_formula(h)), None)
            if violated is None:
                return values
            values |= {v: self.random.choice(pools[v.data[1]]) for v in get_free_variables(violated)}
            if violated.op == "eq" and violated.args[0].op == "var" and violated.args[0].sort == REAL:
                evaluator = ModelEvaluator(FiniteModel({}, 0, values), PRECISIONS[0])
                values[violated.args[0]] = evaluator.evaluate_rational(violated.args[1])
        return {**values, **self.random.choice(self._sample_points)} if max_size > 2 and self._sample_points else None

    @cached_property
    def _sample_points(self) -> list[dict[Term, fmpq]]:
        points = sample_points(Problem(self.scalar_hypotheses[0], tuple(self.scalar_hypotheses)), 20)
        return [{v: n.data for v, n in point.items()} for point in points if all(n.op == "num" for n in point.values())]

    def _get_value_choices(self, function: Term, scalars: ModelEvaluator) -> list[fmpq]:
        """Return the values to sample for `function`, with the two endpoints of its range first."""
        lo = hi = None
        for formula in self.hypotheses:
            for part in get_conjuncts(split_quantifiers(formula)[1]):
                leaf = next((p for p in iter_subterms(part) if p.op == "apply" and p.args[0] is function), part)
                if allowed_values := get_enumerated_values(part, leaf):
                    return [number.data for number in allowed_values] * 2
                if part.op in ("le", "lt") and leaf in part.args:
                    endpoint = part.args[part.args[0] is leaf]
                    if endpoint.free <= scalars.model.values.keys() and is_scalar(endpoint):
                        value = scalars.evaluate_rational(endpoint)
                        lo, hi = (lo, value) if part.args[0] is leaf else (value, hi)
        if lo is None and hi is None:
            return UNCONSTRAINED_VALUES
        lo, hi = hi - 2 if lo is None else lo, lo + 2 if hi is None else hi  # type: ignore[operator]
        return [lo, hi] * 2 + [(lo + hi) / 2] * self.random.choice((0, 0, 1, 3))
