"""Search for a countermodel by a random walk: find a violated formula, and change one of the values that it reads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from random import Random
from typing import Any

from flint import fmpq

from symvc.automation.refutation.linear_algebra.candidate import Candidate, Cell, SearchEvaluator, get_variable
from symvc.automation.refutation.linear_algebra.maximizers import find_maximizer
from symvc.automation.refutation.linear_algebra.repair import repair_violation
from symvc.automation.refutation.linear_algebra.sampling import ValueSampler
from symvc.automation.refutation.linear_algebra.structure import Clause, ProblemStructure
from symvc.kernel.budget import run_with_effort_limit, spend_effort
from symvc.kernel.definedness import encode_falsity, encode_truth, get_definedness_condition
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.evaluator import flatten_value
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.linear_algebra.models import get_coordinate
from symvc.kernel.linear_algebra.values import make_matrix
from symvc.kernel.oracles import balls
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FALSE, TRUE, Term, coerce_term, get_conjuncts, is_number, negate_formula
from symvc.kernel.theorem import RuleError

STAGE_EFFORTS = (4_000, 80_000, 600_000)
DEFINED_EFFORT = 12_000  # for a model in which the claim is defined, after one in which it is not
CONFIRMATION_EFFORT, SHRINKING_EFFORT, MAX_SHRINKING_EFFORT = 150_000, 8_000, 30_000
MAX_REJECTIONS = (2, 6, 16)  # of candidates by the kernel, up to the end of each stage
MAX_SIZES = (2, 2, 1, 2, 2, 3, 2, 1, 3, 2, 4, 3)  # of the dimensions and integers in successive attempts
MAX_LEVEL = 4


class MatrixRefuter:
    """Searches for a counterexample to `problem`. Each call of `search` continues where the last one stopped."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.random = problem, Random(0)
        self.attempt_numbers = count()
        self.model_count = 0  # of candidates that passed the tests of the active hypotheses; the first, of all
        self.rejection_count, self.stationary_probability = 0, 0.4
        # Those that were ever violated. The others, often their consequences, are checked only where the claim fails.
        self.active_hypotheses: set[Term] = set()
        self.undefined_candidate: tuple[Candidate, Clause] | None = None

    @cached_property
    def structure(self) -> ProblemStructure:
        return ProblemStructure(self.problem)

    @property
    def has_model(self) -> bool:
        """Whether search has met a model of the hypotheses. A quantifier over infinitely many values is only tested."""
        return self.model_count > 0

    def search(self, stage: int) -> MatrixCountermodel | None:
        """Search with the effort of `stage`: 0, 1 or 2. A model in which the claim is defined is preferred."""
        with balls.WorkingPrecision(PRECISIONS[0]):
            effort = STAGE_EFFORTS[stage]
            if stage == 1:  # a model of many hypotheses takes longer to find
                effort *= min(1 + len(self.structure.hypotheses) // 8, 3)
            countermodel = self._search_defined(effort, MAX_REJECTIONS[stage])
            if countermodel is None and self.undefined_candidate is not None:
                countermodel = self._confirm_candidate(*self.undefined_candidate, is_defined=False)
                self.undefined_candidate = None
                if countermodel is not None and stage == 0:
                    return self._search_defined(DEFINED_EFFORT, MAX_REJECTIONS[1]) or countermodel
            return countermodel

    def _search_defined(self, effort: int, max_rejections: int) -> MatrixCountermodel | None:
        while self.rejection_count < max_rejections:
            if (found := run_with_effort_limit(effort, self._find_candidate)) is None:
                return None
            if countermodel := self._confirm_candidate(*found, is_defined=True):
                return countermodel
            self.rejection_count += 1
            if not self.structure.recursive_heads.isdisjoint(found[0].template.recurrences):
                self.stationary_probability = 0.85  # a hypothesis may be an invariant, which would need induction
        return None

    def _find_candidate(self) -> tuple[Candidate, Clause] | None:
        structure = self.structure
        for attempt in self.attempt_numbers:
            spend_effort(40)
            max_size = MAX_SIZES[attempt % len(MAX_SIZES)]
            level = self.random.randint(0, min(attempt // 3, MAX_LEVEL))
            sampler = ValueSampler(self.random, level, max_size + (level > 2) * self.random.choice((0, 0, 2, 4)))
            goal = structure.goals[attempt % len(structure.goals)]
            with suppress(UndecidedError, UndefinedError):
                candidate = Candidate(
                    structure, sampler, max_size, is_stationary=self.random.random() < self.stationary_probability
                )
                effort = 2_000 + 200 * attempt + 120 * sum(formula.size for formula in structure.hypotheses)
                if run_with_effort_limit(effort, partial(self._walk, candidate, goal, 3 + min(attempt // 2, 20))):
                    return candidate, goal
        return None

    def _walk(self, candidate: Candidate, goal: Clause, step_count: int) -> bool:
        """Change `candidate` until it meets the hypotheses and falsifies `goal`, and return whether it does.

        Each of at most `step_count` steps starts from the model in which `goal` was closest to failing.
        """
        hypotheses, atom = self._list_hypotheses(goal), goal.atom
        failure = [negate_formula(atom), *get_conjuncts(get_definedness_condition(atom))]
        verified: set[Term] = set()
        best: tuple[float, dict[Cell, Any], SearchEvaluator, Term, list[Term]] | None = None
        for _ in range(step_count):
            active = [formula for formula in hypotheses if formula in self.active_hypotheses]
            evaluator = self._satisfy_formulas(candidate, active, verified & self.active_hypotheses)
            if evaluator and (not self.has_model or _may_fail(evaluator, atom)):
                evaluator = self._satisfy_formulas(candidate, hypotheses, set(active))
            if evaluator:
                self.model_count += 1
                if (violated := _find_violated(evaluator, failure, set())) is None:
                    return True
                if self.undefined_candidate is None and _is_undefined(evaluator, atom):
                    self.undefined_candidate = candidate.copy(), goal
                margin = _measure_margin(evaluator, atom)
                if best is None or margin <= best[0]:
                    best = margin, dict(candidate.cells), evaluator, violated, active
            if best is None:
                return False
            _, cells, evaluator, violated, active = best
            candidate.cells = dict(cells)
            cell = repair_violation(evaluator, *(evaluator.trace.violation or ({}, violated)), is_goal=True)
            if cell is None:
                return False
            for bound in self.structure.get_dependencies(atom).intersection(candidate.tight_bounds):
                candidate.cells.pop((bound, ()), None)  # it is sampled again, and tightened by repairs
            changed = {get_variable(x) for x, value in cells.items() if candidate.cells.get(x) is not value}
            verified = {formula for formula in active if changed.isdisjoint(self.structure.get_dependencies(formula))}
        return False

    def _satisfy_formulas(
        self, candidate: Candidate, formulas: list[Term], verified: set[Term]
    ) -> SearchEvaluator | None:
        """Repair `candidate` until all of `formulas` hold, and return its evaluator. Those in `verified` hold now."""
        for _ in range(10 + 2 * len(formulas)):
            evaluator = candidate.make_evaluator()
            if (violated := _find_violated(evaluator, formulas, verified)) is None:
                return evaluator
            self.active_hypotheses.add(violated)
            cell = repair_violation(evaluator, *(evaluator.trace.violation or ({}, violated)), is_goal=False)
            if cell is None:
                break
            formulas = [violated, *(x for x in formulas if x is not violated)]  # it is the likeliest to fail again
            verified = {x for x in verified if get_variable(cell) not in self.structure.get_dependencies(x)}
        return None

    def _list_hypotheses(self, goal: Clause) -> list[Term]:
        return [*self.structure.hypotheses, *(part for guard in goal.guards for part in get_conjuncts(guard))]

    def _confirm_candidate(self, candidate: Candidate, goal: Clause, is_defined: bool) -> MatrixCountermodel | None:
        """Return the kernel's certificate for a simplified `candidate`, or else for `candidate` itself, or None."""
        failure = encode_falsity(goal.atom) if is_defined else negate_formula(encode_truth(goal.atom))
        formulas = [failure, *self._list_hypotheses(goal)]
        simplified = candidate.copy()
        shrinking_effort = SHRINKING_EFFORT + 10 * sum(formula.size for formula in formulas) * len(candidate.cells)
        run_with_effort_limit(
            min(shrinking_effort, MAX_SHRINKING_EFFORT), partial(_shrink_candidate, simplified, formulas)
        )
        for option in (simplified, candidate) if simplified.cells != candidate.cells else (candidate,):
            with suppress(RuleError, UndecidedError, UndefinedError):
                certify = partial(self._certify_candidate, option, goal, formulas)
                if countermodel := run_with_effort_limit(CONFIRMATION_EFFORT, certify):
                    return countermodel
        return None

    def _certify_candidate(self, candidate: Candidate, goal: Clause, formulas: list[Term]) -> MatrixCountermodel | None:
        evaluator = candidate.make_evaluator()
        if _find_violated(evaluator, formulas, set()) is not None:
            return None
        for variable in (*self.problem.variables, *goal.variables):
            if is_number(variable) or is_matrix(variable):
                evaluator.evaluate_term(variable)
        with suppress(UndecidedError, UndefinedError):  # reads the values in the conjuncts that precede `goal`
            evaluator.reduce_formula(self.structure.goal)
        model = evaluator.make_model()
        instances = {x: [model.values[x], *model.instances.get(x, ())] for x in goal.variables if x in model.values}
        return MatrixCountermodel(
            self.problem, replace(model, instances={**model.instances, **instances}), find_maximizer
        )


def _find_violated(evaluator: SearchEvaluator, formulas: Sequence[Term], verified: set[Term]) -> Term | None:
    """Return the first of `formulas` that is not found to be true. Those that are true join `verified`."""
    for formula in formulas:
        if formula not in verified:
            evaluator.trace.violation = None
            try:
                if evaluator.reduce_formula(formula) is not TRUE:
                    return formula
            except UndecidedError, UndefinedError:
                evaluator.trace.violation = None
                return formula
            verified.add(formula)
    return None


def _may_fail(evaluator: SearchEvaluator, formula: Term) -> bool:
    return _find_violated(evaluator, [encode_truth(formula)], set()) is not None


def _is_undefined(evaluator: SearchEvaluator, formula: Term) -> bool:
    violation = evaluator.trace.violation
    try:
        return (
            evaluator.reduce_formula(get_definedness_condition(formula)) is FALSE
            and evaluator.reduce_formula(encode_truth(formula)) is FALSE
        )
    except UndecidedError, UndefinedError:
        return False
    finally:
        evaluator.trace.violation = violation


def _measure_margin(evaluator: SearchEvaluator, formula: Term) -> float:
    """Return the relative gap between the sides of an inequality. It is 1, the maximum, for anything else or a tie."""
    with suppress(UndecidedError, UndefinedError):
        if formula.op in ("le", "lt"):
            sides = (coerce_term(evaluator.evaluate_term(side)) for side in formula.args)
            left, right = (float(evaluator.constants.evaluate_term(side)) for side in sides)
            if right - left > 1e-9 * abs(right):  # a tie is usually degenerate
                return (right - left) / (abs(left) + abs(right))
    return 1


def _shrink_candidate(candidate: Candidate, formulas: list[Term]) -> None:
    """Replace entries of `candidate` by simpler numbers, as long as all of `formulas` hold."""
    for cell in list(candidate.cells):
        is_function = candidate.count_coordinates(cell[0]) > 0
        if not (is_number(cell[0]) or (is_matrix(cell[0]) and not is_function)):
            continue
        for position in range(len(flatten_value(candidate.cells[cell]))):
            for value in _iter_simpler_values(candidate, cell, position):
                trial = candidate.copy()
                trial.cells[cell] = value
                with suppress(UndecidedError, UndefinedError):
                    if _find_violated(trial.make_evaluator(), formulas, set()) is None:
                        candidate.cells = trial.cells
                        break


def _iter_simpler_values(candidate: Candidate, cell: Cell, position: int) -> Iterator[Any]:
    """Yield the value of `cell` with a simpler entry at `position`. A scalar is never made 0, a degenerate case."""
    value = candidate.cells[cell]
    entries = flatten_value(value)
    current = entries[position]
    if current == 0 or current == 1:
        return
    if candidate.count_coordinates(cell[0]):
        x = get_coordinate(0)
        yield from (body for body in (x, -x, x**2 / 2) if body.size < coerce_term(current).size - 3)
        return
    for number in map(fmpq, (1, 2) if is_number(cell[0]) else (0, 1, -1, 2)):
        if number == current:
            return
        entries[position] = number
        yield number if is_number(cell[0]) else make_matrix(entries, len(value[0]))
