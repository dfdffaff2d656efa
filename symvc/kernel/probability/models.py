"""Finite models, in which every expectation is a finite sum and every supremum a maximum."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import Any, NamedTuple

from flint import arb, fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import PRECISIONS, Evaluator, PrecisionError, UndecidedError, UndefinedError, Value
from symvc.kernel.oracles import balls
from symvc.kernel.probability.language import RADEMACHER_SORT
from symvc.kernel.probability.occurrences import get_index_limits
from symvc.kernel.probability.sample_counts import SampleCounts, get_point_summand, iter_binomial_law
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, INTEGER, REAL, Sort, Term, is_number, iter_subterms, make_variable
from symvc.kernel.theorem import require

MAX_ELEMENTS = 70_000  # of one sort, samples included
UNUSED_INDEX = fmpq(10**9)


class ModelAtom(NamedTuple):
    """One point of a space, or one member of a class."""

    sort: Sort
    number: int


type Element = Any  # a ModelAtom; or a sample, a tuple of elements that has None beyond the sample size
type Law = list[tuple[Element, fmpq]]


@dataclass(frozen=True)
class FiniteModel:
    """A finite interpretation. A function of an entire sample reads its first `length` entries; a missing table row is
    0.
    """

    sizes: Mapping[Sort, int]
    length: int
    values: Mapping[Term, Any]  # a rational, an element, or the weight of each point of a law
    tables: Mapping[tuple[Term, tuple[Hashable, ...]], Any] = field(default_factory=dict)

    def get_elements(self, sort: Any) -> list[Element]:
        if isinstance(sort, Sort) and sort.kind == "sample":
            points = self.get_elements(sort.of)
            if len(points) ** self.length <= MAX_ELEMENTS:
                return list(product(points, repeat=self.length))
        elif sort == RADEMACHER_SORT or sort in self.sizes:
            return [ModelAtom(sort, number) for number in range(2 if sort == RADEMACHER_SORT else self.sizes[sort])]
        raise UndecidedError


class ModelEvaluator(Evaluator):
    def __init__(self, model: FiniteModel, bits: int) -> None:
        super().__init__({}, bits)
        self.model = model
        self.bindings: dict[Term, Element] = {}

    def bind_index(self, index: Term, value: Any) -> ModelEvaluator:
        spend_effort(3)
        child = ModelEvaluator(self.model, self.bits)
        child.parent, child.index, child.bindings = self, index, self.bindings
        if type(value) is int:
            child.cache = {index: fmpq(value)}
        else:
            child.bindings = {**self.bindings, index: value}
        return child

    def compute_value(self, term: Term) -> Value:
        match term.op, term.args:
            case "var", _ if is_number(term):
                return self.model.values[term]
            case "apply", (function, *arguments):
                return self.lookup_function(function, arguments)
            case "sign", (rademacher_variable,):
                return fmpq(1 - 2 * self.evaluate_element(rademacher_variable).number)
            case "expect", (variable, body, law):
                return sum(
                    (w * self.bind_index(variable, point).evaluate_term(body) for point, w in self.evaluate_law(law)),
                    fmpq(0),
                )
            case "sum", (_, body, _, _) if samples := self.find_counted_samples(body):
                return self.sum_by_counts(term, samples[0])
            case "sup", (_, where):
                values = [inner.evaluate_term(where.args[1]) for inner in self.get_admissible_bindings(term)]
                if not values:
                    raise UndefinedError(term)
                return max(values) if all(type(v) is fmpq for v in values) else reduce(arb.max, map(arb, values))
            case "count", (member, key):
                return fmpq(len(self.get_representatives(member, key)))
            case "growth", (member, labels, size):
                return fmpq(_compute_growth(self.get_labellings(member, labels), self.evaluate_natural(size)))
            case "vcdim", (member, labels):
                rows = self.get_labellings(member, labels)
                if len({label for row in rows for label in row}) <= 2:
                    return fmpq(max(n for n in range(len(rows[0]) + 1) if _compute_growth(rows, n) == 2**n))
        if term.op == "vcdim" or not is_number(term):
            raise UndecidedError
        return super().compute_value(term)

    def find_counted_samples(self, term: Term) -> list[Term]:
        return [v for v, value in self.bindings.items() if type(value) is SampleCounts and v in term.free]

    def sum_by_counts(self, summation: Term, sample: Term) -> Value:
        counts = self.bindings[sample].counts
        if [self.evaluate_rational(limit) for limit in summation.args[2:]] != [1, sum(n for _, n in counts)]:
            raise UndecidedError
        point, summand = get_point_summand(summation, sample)
        return sum((n * self.bind_index(point, value).evaluate_term(summand) for value, n in counts if n), fmpq(0))

    def lookup_function(self, function: Term, arguments: list[Term]) -> Any:
        row = (
            function,
            tuple(
                self.evaluate_rational(arg) if is_number(arg) else self.evaluate_padded_element(arg)
                for arg in arguments
            ),
        )
        try:
            return self.model.tables[row]
        except KeyError:
            return fmpq(0) if function.sort == FUNCTION else self.model.get_elements(function.data[1].of)[0]

    def evaluate_rational(self, term: Term) -> fmpq:
        if type(value := self.evaluate_term(term)) is not fmpq:
            raise UndecidedError
        return value

    def evaluate_natural(self, term: Term) -> int:
        if (value := self.evaluate_rational(term)).q != 1 or value < 0:
            raise UndefinedError(term)
        return int(value.p)

    def evaluate_padded_element(self, term: Term) -> Element:
        """Evaluate an element as a function argument: entries beyond the sample size are padded with the first
        point.
        """
        element, sort = self.evaluate_element(term), term.sort
        if isinstance(sort, Sort) and sort.kind == "sample" and None in element:
            return tuple(self.model.get_elements(sort.of)[0] if point is None else point for point in element)
        return element

    def evaluate_element(self, term: Term) -> Element:
        match term.op, term.args:
            case "var", _ if isinstance(term.sort, Sort) and term.sort.kind not in ("law", "choice"):
                element = self.bindings[term] if term in self.bindings else self.model.values[term]
                if type(element) is not SampleCounts:
                    return element
            case "entry", (sample, index):
                if (point := self.evaluate_element(sample)[self.evaluate_position(index)]) is not None:
                    return point
            case "replaced", (sample, index, point):
                old, position = self.evaluate_element(sample), self.evaluate_position(index)
                return (*old[:position], self.evaluate_element(point), *old[position + 1 :])
            case "chosen", (function, *arguments):
                return self.lookup_function(function, arguments)
            case "representative", (member, key, index):
                members = self.get_representatives(member, key)
                if 1 <= (number := self.evaluate_natural(index)) <= len(members):
                    return members[number - 1]
        raise UndecidedError

    def evaluate_position(self, index: Term) -> int:
        if (value := self.evaluate_rational(index)).q != 1 or not 1 <= value <= self.model.length:
            raise UndecidedError
        return int(value.p) - 1

    def evaluate_law(self, term: Term) -> Law:
        match term.op, term.args:
            case "coin", _:
                return [(outcome, fmpq(1, 2)) for outcome in self.model.get_elements(RADEMACHER_SORT)]
            case "var", _ if term not in self.bindings:
                return list(zip(self.model.get_elements(term.data[1].of), self.model.values[term], strict=True))
            case "posterior", (prior, outcome, *keys):
                points = self.evaluate_law(prior)
                if all(weight > 0 for _, weight in points):  # otherwise "almost surely" differs from "everywhere"
                    observed = self.evaluate_keys(keys, self.evaluate_element(outcome))
                    cell = [(point, weight) for point, weight in points if self.evaluate_keys(keys, point) == observed]
                    total = sum(weight for _, weight in cell)
                    return [(point, weight / total) for point, weight in cell]
            case "iid", (entry_law, size):
                points, sample_size = self.evaluate_law(entry_law), self.evaluate_natural(size)
                if sample_size > self.model.length:
                    return list(iter_binomial_law(points, sample_size))
                if len(points) ** sample_size <= MAX_ELEMENTS:
                    spend_effort(sample_size * len(points) ** sample_size)
                    padding = (None,) * (self.model.length - sample_size)
                    return [
                        (
                            (*(point for point, _ in outcomes), *padding),
                            prod((weight for _, weight in outcomes), start=fmpq(1)),
                        )
                        for outcomes in product(points, repeat=sample_size)
                    ]
        raise UndecidedError

    def evaluate_keys(self, keys: Sequence[Term], outcome: Element) -> tuple[fmpq, ...]:
        """Return the value at `outcome` of each random variable in the labellings and histories `keys`."""
        values: list[fmpq] = []
        for key in keys:
            if key.op == "labels":
                values.append(self.bind_index(key.args[0], outcome).evaluate_rational(key.args[1]))
                continue
            for index in self.get_index_range(*map(self.evaluate_term, key.args[2:])):
                values += self.bind_index(key.args[0], index).evaluate_keys([key.args[1]], outcome)
        return tuple(values)

    def iter_bindings(self, binder: Term) -> Iterator[ModelEvaluator]:
        variable, index_limits = binder.args[0], get_index_limits(binder)
        values = (
            self.get_index_range(*map(self.evaluate_term, index_limits))
            if index_limits
            else self.model.get_elements(variable.sort)
        )
        return (self.bind_index(variable, value) for value in values)

    def get_admissible_bindings(self, sup: Term) -> list[ModelEvaluator]:
        return [inner for inner in self.iter_bindings(sup) if inner.evaluate_formula(sup.args[1].args[0], strict=True)]

    def get_labellings(self, member: Term, labels: Term) -> list[tuple[fmpq, ...]]:
        point, label = labels.args
        points, members = self.model.get_elements(point.sort), self.model.get_elements(member.sort)
        return [
            tuple(self.bind_index(member, h).bind_index(point, z).evaluate_rational(label) for z in points)
            for h in members
        ]

    def get_representatives(self, member: Term, key: Term) -> list[Element]:
        members = self.model.get_elements(member.sort)
        if key is member:
            return members
        labels, *sample_args = key.args
        if key.op != "restricted" or any(member in subterm.free for subterm in sample_args):
            raise UndecidedError
        points = self.model.get_elements(labels.args[0].sort)
        samples = [
            (self.evaluate_element(s), self.evaluate_natural(size))
            for s, size in zip(sample_args[::2], sample_args[1::2], strict=True)
        ]
        if any(size > len(sample) or None in sample[:size] for sample, size in samples):
            raise UndecidedError
        columns = [points.index(point) for sample, size in samples for point in sample[:size]]
        rows = (tuple(row[column] for column in columns) for row in self.get_labellings(member, labels))
        return list(dict(zip(rows, members, strict=True)).values())

    def evaluate_formula(self, formula: Term, strict: bool = False) -> bool:
        spend_effort(2)
        match formula.op, formula.args:
            case "integrable", _:
                return True
            case "determined", (labels, *keys):
                outcomes = self.model.get_elements(labels.args[0].sort)
                rows = {(self.evaluate_keys(keys, point), self.evaluate_keys([labels], point)) for point in outcomes}
                return len(rows) == len(dict(rows))
            case "bounded", _:
                return bool(self.get_admissible_bindings(formula))
            case "forall", (variable, body) if _is_table_index(variable, body):
                # All indices that occur in no row behave alike, so UNUSED_INDEX stands for them.
                arguments: list[Any] = [argument for _, row in self.model.tables for argument in row]
                indices = {argument for argument in arguments if type(argument) is fmpq and argument.q == 1}
                if UNUSED_INDEX not in indices:
                    evaluators = (self.bind_index(variable, int(index.p)) for index in (*sorted(indices), UNUSED_INDEX))
                    truth_values = [inner.evaluate_formula(body, strict) for inner in evaluators]
                    return all(truth_values)
            case "forall", (variable, body) if strict or isinstance(variable.sort, Sort):
                results = (
                    inner.evaluate_formula(body, strict and body.op != "implies")
                    for inner in self.iter_bindings(formula)
                )
                return all(list(results) if strict else results)
        return super().evaluate_formula(formula, strict)


def _is_table_index(variable: Term, body: Term) -> bool:
    """Return whether the integer `variable` occurs in `body` only as the index of random sequences."""
    if variable.sort != INTEGER or body.op != "forall":
        return False
    return all(part.op == "apply" for part in iter_subterms(body) if variable in part.args)


def _compute_growth(rows: list[tuple[fmpq, ...]], size: int) -> int:
    """Return the maximum number of dichotomies on `size` points. Repeats add none, so only distinct points are
    tried.
    """
    counts = []
    for columns in combinations(range(len(rows[0])), min(size, len(rows[0]))):
        spend_effort(len(rows))
        counts.append(len({tuple(row[column] for column in columns) for row in rows}))
    return max(counts)


def is_true_in_model(model: FiniteModel, formula: Term) -> bool:
    for bits in PRECISIONS[:2]:
        with balls.WorkingPrecision(bits):
            try:
                return ModelEvaluator(model, bits).evaluate_formula(formula)
            except PrecisionError:
                continue
    raise PrecisionError


def has_consistent_sample_length(*formulas: Term) -> bool:
    """Return whether all i.i.d. samples have one size, or no function takes an entire quantified sample.

    A quantifier ranges over samples of the model's length, which such a function could observe.
    """
    all_subterms = list(iter_subterms(*formulas))
    quantified = {subterm.args[0] for subterm in all_subterms if subterm.op in ("forall", "sup")}
    quantified_arguments = (
        arg
        for subterm in all_subterms
        if subterm.op in ("apply", "matrix_apply", "chosen")
        for arg in subterm.args[1:]
        if arg.free & quantified
    )
    is_length_observable = any(
        isinstance(sort := arg.sort, Sort) and sort.kind == "sample" for arg in quantified_arguments
    )
    return not is_length_observable or len({subterm.args[1] for subterm in all_subterms if subterm.op == "iid"}) <= 1


@dataclass(frozen=True)
class Countermodel:
    """A finite counterexample to `problem`.

    The constructor checks that `model` is well-formed, satisfies each hypothesis, and makes the claim false or
    undefined.
    """

    problem: Problem
    model: FiniteModel

    def __post_init__(self) -> None:
        model = self.model
        require(
            all(size >= 1 for size in model.sizes.values()) and model.length >= 0,
            t"sort sizes {model.sizes} must be positive and sample length {model.length} nonnegative",
        )
        assumptions, goal = make_sequent(self.problem)
        try:
            for variable in assumptions.free | goal.free:
                require(self._is_interpreted(variable), t"variable {variable} has no valid value in the model")
            counts = (subterm.args for subterm in iter_subterms(assumptions, goal) if subterm.op == "count")
            for member in (args[0] for args in counts if args[0] is args[1]):
                require(
                    self._has_distinct_members(member, assumptions.free | goal.free),
                    t"two members of the class of {member} are the same function",
                )
            require(
                has_consistent_sample_length(assumptions, goal),
                t"a function could read past the end of a quantified sample: sizes differ in {self.problem}",
            )
            require(
                is_true_in_model(model, assumptions) and not is_true_in_model(model, goal),
                t"model falsifies assumptions {assumptions} or satisfies goal {goal}",
            )
        except UndefinedError, UndecidedError:
            require(False, t"cannot evaluate assumptions {assumptions} or goal {goal} in the model")

    def _has_distinct_members(self, member: Term, free: frozenset[Term]) -> bool:
        """Return whether the members are distinct functions. The rules hold for any family, but a class's size is that
        of a set.
        """
        labelling = make_variable(str(member.data[1].of), FUNCTION)
        rows = [(args, label) for (f, args), label in self.model.tables.items() if f is labelling and label]
        members = self.model.get_elements(member.sort)
        graphs = {frozenset((args[1:], label) for args, label in rows if args[:1] == (element,)) for element in members}
        return labelling not in free or len(graphs) == len(members)

    def _is_interpreted(self, variable: Term) -> bool:
        sort, value = variable.data[1], self.model.values.get(variable)
        rows = [result for (function, _), result in self.model.tables.items() if function is variable]
        if sort in (REAL, INTEGER):
            return type(value) is fmpq and (sort == REAL or self.model.values[variable].q == 1)
        if sort == FUNCTION:
            return all(type(result) is fmpq for result in rows)
        if sort.kind == "choice":
            return all(result in self.model.get_elements(sort.of) for result in rows)
        if sort.kind == "law":
            weights = list(value or ())
            is_exact = all(type(weight) is fmpq and weight >= 0 for weight in weights)
            return is_exact and len(weights) == len(self.model.get_elements(sort.of)) and sum(weights) == 1
        return value in self.model.get_elements(sort)
