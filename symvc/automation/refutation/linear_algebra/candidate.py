"""A partial model under search. Each value is computed by a rule if there is one, or else sampled on first use."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from flint import fmpq

from symvc.automation.refutation.linear_algebra.maximizers import ApproximateEvaluator, find_maximizer
from symvc.automation.refutation.linear_algebra.probes import passes_probes
from symvc.automation.refutation.linear_algebra.quadratics import expand_quadratic
from symvc.automation.refutation.linear_algebra.sampling import NORMS, ValueSampler
from symvc.automation.refutation.linear_algebra.structure import ProblemStructure, Rule
from symvc.kernel.budget import spend_effort
from symvc.kernel.evaluator import UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.evaluator import flatten_value, iter_relations, project_point
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.linear_algebra.models import MatrixModel, iter_coordinates, split_offset
from symvc.kernel.linear_algebra.properties import PROPERTIES
from symvc.kernel.linear_algebra.values import (
    NUMBER_ONE,
    NUMBER_ZERO,
    compute_norm,
    compute_product,
    make_identity_matrix,
    make_matrix,
    scale_matrix,
    sum_matrices,
)
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import FALSE, INTEGER, RELATIONS, TRUE, Sort, Term, is_number, iter_subterms, make_term

MAX_HORIZON, MAX_SAMPLE_SIZE = 40, 6
INSTANCE_COUNT = 2  # for each variable that is quantified over a continuum
EXTREME_BOUND, FAR_DISTANCE, MAX_DRAWS = fmpq(8), fmpq(10**9), 6
ATOMS = frozenset({*RELATIONS, *PROPERTIES, "matrix_eq", "psd", "pd", "contains", "integer", "not"})

type Cell = tuple[Term, tuple[Hashable, ...]]  # a variable and (), or a key of the model's tables


def get_variable(cell: Cell) -> Term:
    """Return the variable, or the function variable, that `cell` belongs to."""
    return cell[0].args[0] if cell[1] else cell[0]


class _CycleError(Exception):
    """A rule needs a value that is being computed."""


class Candidate:
    """Fixed sizes, and the values sampled so far. If `is_stationary`, recursive sequences end in a constant."""

    def __init__(self, structure: ProblemStructure, sampler: ValueSampler, max_size: int, is_stationary: bool) -> None:
        self.structure, self.sampler, random = structure, sampler, sampler.random
        self.cells: dict[Cell, Any] = {}
        # These start out too strict, so that repairs make them tight.
        self.tight_bounds = [variable for variable in structure.bound_directions if random.random() < 0.75]
        dimensions = {name: sampler.sample_size(max_size) for name in structure.dimensions}
        point_count = random.randint(1, min(max_size + 1, 3))
        if structure.has_covariance:  # the rows of a Hadamard matrix
            point_count = 2 ** max(dimensions.values(), default=3).bit_length()
        excluded = structure.recursive_heads if is_stationary else ()
        self.template = MatrixModel(
            dict.fromkeys(structure.sorts, point_count),
            1,
            {},
            dimensions=dimensions,
            norms={name: random.choice(NORMS) for name in structure.norms},
            horizon=MAX_HORIZON,
            tail_start=MAX_HORIZON + 1,
            index_positions=structure.index_positions,
            recurrences={head: found for head, found in structure.recurrences.items() if head not in excluded},
        )
        variables = structure.continuous_variables
        instances = {x: [self.sample_value(x) for _ in range(INSTANCE_COUNT)] for x in variables}
        self.template = replace(self.template, instances=instances)

    def copy(self) -> Candidate:
        duplicate = copy(self)
        duplicate.cells = dict(self.cells)
        return duplicate

    def get_sizes(self, sort: MatrixSort) -> tuple[int, int]:
        return self.template.get_size(sort.rows), self.template.get_size(sort.columns)

    def sample_value(self, unknown: Term) -> Any:
        """Return a random value for a variable, or a random row for a head."""
        sampler, sort = self.sampler, unknown.sort
        features = self.structure.features.get(unknown, set())
        spend_effort(8)
        if coordinate_count := self.count_coordinates(unknown):
            if is_number(unknown):
                return sampler.sample_function(coordinate_count, features)
            row_count, column_count = self.get_sizes(get_shape(unknown))
            entries = (sampler.sample_function(coordinate_count, ("smooth",)) for _ in range(row_count * column_count))
            return make_matrix(entries, column_count)
        if is_number(unknown):
            return self._sample_number(unknown)
        if isinstance(sort, MatrixSort):
            sizes = self.get_sizes(sort)
            return sampler.sample_matrix(*sizes, features) if is_matrix(unknown) else sampler.sample_set(*sizes)
        if isinstance(sort, Sort) and sort.kind == "law":
            pool = (1,) if self.structure.has_covariance else (1, 1, 1, 3)
            weights = [sampler.random.choice(pool) for _ in self.template.get_elements(sort.of)]
            return tuple(fmpq(weight, sum(weights)) for weight in weights)
        return sampler.random.choice(self.template.get_elements(sort))

    def _sample_number(self, unknown: Term) -> fmpq:
        """Return a number that is likely to meet the hypotheses about `unknown` alone."""
        sample = self.sampler.sample_integer if self.structure.is_integer(unknown) else self.sampler.sample_real
        if options := self.structure.enumerations.get(unknown):
            return self.sampler.random.choice(options)
        if unknown in self.tight_bounds:
            value = EXTREME_BOUND ** -self.structure.bound_directions[unknown]
            if self.structure.is_admissible(unknown, value):
                return value
        numbers = (sample() for _ in range(MAX_DRAWS))
        return next((number for number in numbers if self.structure.is_admissible(unknown, number)), sample())

    def count_coordinates(self, unknown: Term) -> int:
        count = 0
        for position, parameter in enumerate(unknown.args[1:]):
            if is_matrix(parameter):
                row_count, column_count = self.get_sizes(get_shape(parameter))
                count += row_count * column_count
            elif is_number(parameter) and position not in self.structure.index_positions.get(unknown, ()):
                count += 1
        return count

    def make_evaluator(self) -> SearchEvaluator:
        """Return an evaluator for the current values, with a horizon and a sample length that cover the integers."""
        spend_effort(25)
        evaluator = SearchEvaluator(self, self.template)
        horizon, length = MAX_HORIZON, 1
        if self.structure.has_unbounded_range:
            integers = [evaluator.evaluate_rational(variable) for variable in self.structure.integer_variables]
            numerals = [arg.data for term in self.structure.applications for arg in term.args if arg.op == "num"]
            horizon = 1 + int(max(map(abs, (NUMBER_ONE, *integers, *numerals))).ceil())
        for size in self.structure.sample_sizes:
            with suppress(UndecidedError, UndefinedError, KeyError):
                length = max(length, evaluator.evaluate_natural(size))
        if horizon > MAX_HORIZON or length > MAX_SAMPLE_SIZE:
            raise UndecidedError
        if (horizon, length) == (self.template.horizon, self.template.length):
            return evaluator
        # Each further index unfolds a recursion once more in the kernel's symbolic check.
        margin = 2 if self.structure.recursive_heads.isdisjoint(self.template.recurrences) else 1
        self.template = replace(self.template, horizon=horizon, tail_start=horizon + margin, length=length)
        return SearchEvaluator(self, self.template)


@dataclass
class Trace:
    """What an evaluator and its children have read."""

    values: dict[Cell, Any] = field(default_factory=dict)
    pending: set[Cell] = field(default_factory=set)
    sampled: list[Cell] = field(default_factory=list)
    violation: tuple[dict[Term, Any], Term] | None = None  # the last atom that was false, with its bindings


class _LazyValues(dict[Term, Any]):
    def __init__(self, evaluator: SearchEvaluator) -> None:
        self.evaluator = evaluator

    def __missing__(self, variable: Term) -> Any:
        return self.evaluator.read_cell((variable, ()))


class SearchEvaluator(ApproximateEvaluator):
    """Evaluates in a `Candidate`. It tests a quantifier over infinitely many values at a few of them only."""

    def __init__(self, candidate: Candidate, template: MatrixModel) -> None:
        model = object.__new__(MatrixModel)  # faster than `replace`
        vars(model).update(vars(template), values=_LazyValues(self))
        super().__init__(model, find_maximizer)
        self.candidate, self.trace = candidate, Trace()

    def make_model(self) -> MatrixModel:
        """Return the model that consists of the values that were read."""
        cells = self.trace.values
        values = {unknown: value for (unknown, key), value in cells.items() if not key}
        return replace(self.model, values=values, tables={cell: value for cell, value in cells.items() if cell[1]})

    def lookup_row(self, head: Term, key: tuple[Hashable, ...]) -> Any:
        return self.read_cell((head, key))

    def read_cell(self, cell: Cell) -> Any:
        trace, candidate = self.trace, self.candidate
        spend_effort(4)
        if (value := trace.values.get(cell)) is not None:
            return value
        if cell in trace.pending:
            raise _CycleError
        trace.pending.add(cell)
        try:
            value = self._derive_value(cell)
        finally:
            trace.pending.remove(cell)
        if value is None:
            if cell not in candidate.cells:
                candidate.cells[cell] = self._sample_cell(cell)
            value = candidate.cells[cell]
            trace.sampled.append(cell)
        trace.values[cell] = value
        return value

    def _is_tail(self, cell: Cell) -> bool:
        return any(cell[1][position] is None for position in self.model.index_positions.get(cell[0], ()))

    def _sample_cell(self, cell: Cell) -> Any:
        is_free = cell[0] not in self.candidate.structure.enumerations
        if is_free and self._is_tail(cell) and self.candidate.sampler.random.random() < 0.7:
            return self.make_value(cell[0], lambda _: NUMBER_ZERO)
        return self.candidate.sample_value(cell[0])

    def _derive_value(self, cell: Cell) -> Any:
        unknown, key = cell
        rules = self.candidate.structure.rules.get(unknown, ())
        if self._is_tail(cell):  # a constant tail repeats its first entry
            positions, index = self.model.index_positions[unknown], fmpq(self.model.horizon + 1)
            key = tuple(index if position in positions else argument for position, argument in enumerate(key))
        for rule in rules:
            with suppress(_CycleError, UndecidedError, UndefinedError):
                value = self._apply_rule(rule, key)
                if value is not None and (unknown.sort != INTEGER or (type(value) is fmpq and value.q == 1)):
                    return value
        return None

    def _apply_rule(self, rule: Rule, key: tuple[Hashable, ...]) -> Any:
        """Return the row at `key` that `rule` defines, or None if the rule does not apply there."""
        bindings: dict[Term, Any] = {}
        coordinates = iter_coordinates()
        for argument, actual in zip(rule.target.args[1:], key, strict=True):
            variable, offset = split_offset(argument)
            if variable in rule.variables and variable not in bindings:
                if actual is None and offset == 0:
                    actual = self.make_value(variable, lambda _: next(coordinates))
                bindings[variable] = fmpq(-offset) + actual if offset and actual is not None else actual
                continue
            is_known = is_number(argument) and argument.free.isdisjoint(set(rule.variables) - bindings.keys())
            if not is_known or self.root.bind_variables(bindings).evaluate_term(argument) != actual:
                return None
        inner = self.root.bind_variables(bindings)
        unbound = set(rule.variables[:-2] if rule.kind == "entry" else rule.variables) - bindings.keys()
        if None in bindings.values() or not all(unbound.isdisjoint(term.free) for term in (rule.body, *rule.guards)):
            return None
        if not all(inner.reduce_formula(guard) is TRUE for guard in rule.guards):
            return None
        if rule.kind == "entry":
            column_count = self.model.get_size(get_shape(rule.target).columns)

            def compute_entry(position: int) -> Any:
                indices = zip(rule.variables[-2:], divmod(position, column_count), strict=True)
                return inner.bind_variables({x: fmpq(i + 1) for x, i in indices if x.op == "var"}).evaluate_term(
                    rule.body
                )

            return self.make_value(rule.target, compute_entry)
        if rule.kind == "covariance":
            outcome = bindings[rule.variables[-1]].number
            signs = self.make_value(rule.target, lambda i: fmpq((-1) ** (outcome & (i + 1)).bit_count()))
            noise = compute_product(inner.evaluate_term(make_term("matrix_sqrt", rule.body)), signs)
            return noise if rule.mean is None else sum_matrices(noise, inner.evaluate_term(rule.mean))
        return inner.evaluate_term(rule.body)

    def reduce_formula(self, formula: Term) -> Term:
        if formula.op == "bounded":
            return TRUE  # the evaluation of the supremum will fail if it is not
        result = self._reduce_property(formula) if formula.op in PROPERTIES else super().reduce_formula(formula)
        if result is FALSE and formula.op in ATOMS:
            self.trace.violation = self.bindings, formula
        return result

    def _reduce_property(self, formula: Term) -> Term:
        symbols, body = self.expand_function(*formula.args[:2])
        if formula.op in ("minimizer", "subgradient") or (quadratic := expand_quadratic(body, symbols)) is None:
            arguments = [entry for arg in formula.args[2:] for entry in flatten_value(self.evaluate_term(arg))]
            return TRUE if passes_probes(formula.op, symbols, body, arguments) else FALSE
        if formula.op == "convex":
            return self.reduce_relations(iter_relations("psd", quadratic.hessian))
        constant = self.evaluate_term(formula.args[2])
        if formula.op == "lipschitz":
            slope = compute_norm(quadratic.gradient, fmpq(2))
            return self.reduce_relation("le", slope, constant) if quadratic.is_affine else FALSE
        bound = scale_matrix(constant, make_identity_matrix(len(symbols)))
        gaps = (sum_matrices(bound, scale_matrix(sign, quadratic.hessian)) for sign in (-NUMBER_ONE, NUMBER_ONE))
        return self.reduce_relations(relation for gap in gaps for relation in iter_relations("psd", gap))

    def iter_cases(self, formula: Term) -> Iterator[Callable[[], Term]]:
        cases = super().iter_cases(formula)
        return reversed(list(cases)) if is_matrix(formula.args[0]) else cases  # the extreme points come first

    def reduce_tail(self, index: Term, body: Term, direction: int) -> Term:
        return self.bind_index(index, direction * (self.model.tail_start + 1)).reduce_formula(body)

    def reduce_continuum(self, variable: Term, body: Term) -> Term:
        """If `body` restricts `variable` to a convex set, test it at two opposite extreme points of that set."""
        for term in iter_subterms(body) if "contains" in body.ops else ():
            if term.op == "contains" and term.args[1] is variable and term.args[0].op == "var":
                for distance in (FAR_DISTANCE, -FAR_DISTANCE):
                    far_point = scale_matrix(distance, self.make_value(variable, lambda _: NUMBER_ONE))
                    point = project_point(self.evaluate_term(term.args[0]), far_point)
                    if self.bind_index(variable, point).reduce_formula(body) is FALSE:
                        return FALSE
        return TRUE
