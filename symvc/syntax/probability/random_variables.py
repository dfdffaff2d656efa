"""Random objects: points and samples from a distribution, Rademacher signs, random variables and events."""

from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import Any, Self, cast

from symvc.errors import SymvcError
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import (
    RADEMACHER_SORT,
    RandomBinding,
    make_application,
    make_entry,
    make_expectation,
    make_law,
    make_random_binding,
    make_sample_binding,
    make_variance,
)
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    ZERO,
    Sort,
    Term,
    make_and,
    make_forall,
    make_fresh_variable,
    make_or,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import is_integer_valued
from symvc.syntax.probability.builder import DeclaredTerm, Element, TermBuilder, validate_name
from symvc.syntax.probability.validation import normalize_range, normalize_values, validate_moments

# Variables that are not declared independent share this outcome, so they may depend on each other in any way.
SHARED_OUTCOME_SORT = Sort("outcome", "P")


class Distribution(Element):
    """An arbitrary distribution on an arbitrary space of points."""

    def __init__(self, builder: TermBuilder, name: str) -> None:
        self.space = Sort("space", validate_name(name))
        builder.initialize_wrapper(self, make_law(self.space))

    def point(self, name: str) -> Element:
        """Return a random point, independent of every point or sample with a different `name`."""
        return _bind_element(Element(), make_random_binding(validate_name(name), self.space), self.builder_type())

    def sample(self, name: str, size: object) -> Sample:
        """Return the i.i.d. sample `S[1]`, ..., `S[size]`."""
        return Sample(self.builder_type(), name, self.space, size)

    def function(
        self, name: str, range: Sequence[object] | None = None, values: Sequence[object] | None = None
    ) -> DeclaredFunction:
        """Return an arbitrary function of points, samples, class members and numbers."""
        return DeclaredFunction(self.builder_type, name, range, values)


def _bind_element(target: Element, binding: RandomBinding, builder: TermBuilder) -> Element:
    builder.add_declarations(bindings=[binding])
    builder.initialize_wrapper(target, binding.variable)
    return target


class Sample(Element):
    def __init__(self, builder: TermBuilder, name: str, space: Sort, size: object) -> None:
        self.space, self.size, self.count = space, size, builder.convert_number(size)
        lowered = lower_term(self.count)
        if not is_integer_valued(lowered) or (lowered.op == "num" and lowered.data < 1):
            raise SymvcError(f"the size {size} must be a positive integer, such as Symbol('m', integer=True)")
        builder.add_declarations([make_term("ge", self.count, ONE)] if lowered.free else [])
        _bind_element(self, make_sample_binding(validate_name(name), space, self.count), builder)

    def ghost(self) -> Self:
        """Return the independent copy whose name has one more prime.

        A name identifies a sample, so each call returns the same one. `S.ghost().ghost()` is independent of both.
        """
        return self.make_independent_copy(self.get_name() + "'")

    def get_name(self) -> str:
        if self.term.op != "var":
            raise SymvcError(f"{self} has a replaced entry, so it has no ghost sample")
        return self.term.name

    def make_independent_copy(self, name: str) -> Self:
        other = copy(self)
        Sample.__init__(other, self.builder_type(), name, self.space, self.size)
        return other

    def replacing(self, index: object, point: Element) -> Self:
        """Return this sample with the entry at `index` replaced by `point`."""
        builder, other = self.builder_type(), copy(self)
        if not isinstance(point, Element) or point.term.sort != self.space:
            raise SymvcError(f"{point} is not a point of the space that {self} is drawn from")
        builder.initialize_wrapper(
            other,
            make_term(
                "replaced", builder.unwrap_term(self), self._convert_index(builder, index), builder.unwrap_term(point)
            ),
        )
        return other

    def _convert_index(self, builder: TermBuilder, index: object) -> Term:
        index_term = builder.convert_number(index)
        lowered_index, lowered_size = lower_term(index_term), lower_term(self.count)
        if lowered_index.op == "num" and (
            lowered_index.data.q != 1
            or lowered_index.data < 1
            or (lowered_size.op == "num" and lowered_index.data > lowered_size.data)
        ):
            raise SymvcError(f"{self} has no entry {index}: its entries run from 1 to {self.size}")
        return index_term

    def __getitem__(self, index: object) -> Any:
        builder = self.builder_type()
        return self._wrap_entry(builder, make_entry(builder.unwrap_term(self), self._convert_index(builder, index)))

    def _wrap_entry(self, builder: TermBuilder, point: Term) -> Any:
        return builder.initialize_wrapper(Element(), point)

    __iter__ = None  # otherwise iteration would fall back to __getitem__ and never terminate


class Signs(Sample):
    """Independent Rademacher variables: each is 1 or -1 with probability 1/2."""

    def __init__(self, builder: TermBuilder, name: str, size: object) -> None:
        super().__init__(builder, name, RADEMACHER_SORT, size)

    def _wrap_entry(self, builder: TermBuilder, point: Term) -> Any:
        return builder.wrap_term(make_term("sign", point))


def declare_sign(builder: TermBuilder, name: str) -> Any:
    binding = make_random_binding(validate_name(name), RADEMACHER_SORT)
    builder.add_declarations(bindings=[binding])
    return builder.wrap_term(make_term("sign", binding.variable))


class DeclaredFunction:
    def __init__(
        self,
        builder_type: type[TermBuilder],
        name: str,
        range: Sequence[object] | None,
        values: Sequence[object] | None,
    ) -> None:
        self.name, self.builder_type = validate_name(name), builder_type
        self.range = normalize_range(builder_type, name, range)
        self.values = normalize_values(builder_type, name, values, self.range)

    def __repr__(self) -> str:
        return f"the function {self.name}"

    def get_constraints(self, builder: TermBuilder, application: Term) -> list[Term]:
        """Return the constraints that `range` and `values` impose on `application`."""
        lo, hi = (None if end is None else builder.convert_number(end) for end in self.range)
        bounds = [
            make_term("le", *pair)
            for pair in ((lo, application), (application, hi))
            if pair[0] is not None and pair[1] is not None
        ]
        options = [make_term("eq", application, builder.convert_number(allowed)) for allowed in self.values]
        return [
            make_term(op, *operands) if operands[1:] else operands[0]
            for op, operands in (("and", bounds), ("or", options))
            if operands
        ]

    def get_existence_hypotheses(self) -> list[Term]:
        """Return what the existence of the function implies about the variables in `range` and `values`."""
        builder = self.builder_type()
        lower, upper = (None if end is None else builder.convert_number(end) for end in self.range)
        candidates: list[tuple[Term | None, ...]]
        if self.values:
            candidates = [(lower, builder.convert_number(value), upper) for value in self.values]
        else:
            candidates = [(lower, None, upper)]
        options = []
        for candidate in candidates:
            chain = [term for term in candidate if term is not None]
            options.append(make_and(*(make_term("le", *pair) for pair in pairwise(chain))))
        condition = make_or(*options)
        return [*builder.declarations, condition] if condition.free else list(builder.declarations)

    def declare_constraints(self, builder: TermBuilder, *variables: Term) -> None:
        for formula in self.get_constraints(builder, make_application(self.name, *variables)):
            for variable in reversed(variables):
                formula = make_forall(variable, formula)
            builder.add_declarations([formula])

    def __call__(self, *arguments: object) -> Any:
        if not arguments:
            raise SymvcError(f"{self} needs at least one argument")
        builder = self.builder_type()
        terms = [builder.convert_argument(argument) for argument in arguments]
        used_terms = [builder.convert_number(end) for end in (*self.range, *self.values) if end is not None]
        for index, term in enumerate(terms):
            used_terms.append(make_fresh_variable(make_generic_variable(term, "'" * index), used_terms))
        self.declare_constraints(builder, *used_terms[len(used_terms) - len(terms) :])
        return builder.wrap_term(make_application(self.name, *terms))


def make_generic_variable(argument: Term, primes: str) -> Term:
    sort = argument.sort
    if isinstance(sort, Sort):
        return make_variable({"class": "h", "sample": "S"}.get(sort.kind, "z") + primes, sort)
    if isinstance(sort, MatrixSort):
        return make_variable("x" + primes, sort)
    return make_variable("j" + primes, INTEGER) if is_integer_valued(argument) else make_variable("x" + primes)


def declare_random_variable(
    builder: TermBuilder,
    name: str,
    range: Sequence[object] | None = None,
    values: Sequence[object] | None = None,
    mean: object = None,
    variance: object = None,
    independent: bool = False,
) -> Any:
    outcome = make_outcome(name, independent)
    function = DeclaredFunction(type(builder), name, range, values)
    validate_moments(type(builder), name, function.range, function.values, mean, variance)
    function.declare_constraints(builder, outcome.variable)
    application = make_application(name, outcome.variable)
    builder.add_declarations(_make_moment_equations(builder, application, outcome, mean, variance))
    return wrap_random_variable(builder, application, outcome)


def make_outcome(name: str, independent: bool) -> RandomBinding:
    """Return the outcome that the random variable `name` is a function of."""
    if independent not in (True, False):
        raise SymvcError(f"independent must be True or False, not {independent!r}")
    space = Sort("outcome", f"P{name}") if independent else SHARED_OUTCOME_SORT
    return make_random_binding(f"omega{name}" if independent else "omega", space)


def wrap_random_variable(builder: TermBuilder, application: Term, outcome: RandomBinding) -> Any:
    """Return `application`, a function of `outcome`, with the method `copies`."""
    builder.add_declarations(bindings=[outcome])
    variable, space = builder.wrap_term(application), cast(Sort, outcome.variable.sort)
    variable.copies = lambda size: VariableSequence(variable, outcome.variable.name + "s", space, size)
    return variable


def _make_moment_equations(
    builder: TermBuilder, application: Term, outcome: RandomBinding, mean: object, declared_variance: object
) -> list[Term]:
    moments = ((make_expectation(application, outcome), mean), (make_variance(application, outcome), declared_variance))
    return [make_term("eq", moment, builder.convert_number(number)) for moment, number in moments if number is not None]


class VariableSequence(Sample):
    """The independent random variables `X[1]`, ..., `X[n]`."""

    def __init__(self, model: DeclaredTerm, name: str, space: Sort, size: object, indexed: bool = False) -> None:
        super().__init__(model.builder_type(), name, space, size)
        self.model, self.indexed = model, indexed

    def _wrap_entry(self, builder: TermBuilder, point: Term) -> Any:
        model = builder.unwrap_term(self.model)
        arguments = (model.args[0], *point.args[1:] * self.indexed, point)
        return builder.wrap_term(make_term(model.op, *arguments, data=model.data))


def declare_independent_variables(
    builder: TermBuilder,
    name: str,
    size: object,
    range: Sequence[object] | None = None,
    mean: object = None,
    variance: object = None,
) -> VariableSequence:
    index, outcome = make_variable("i", INTEGER), make_random_binding("omega", Sort("outcome", f"P{name}"))
    application, count = make_application(name, index, outcome.variable), builder.convert_number(size)
    if index in count.free:
        raise SymvcError(f"the size of {name} cannot be called i")
    function = DeclaredFunction(type(builder), name, range, None)
    validate_moments(type(builder), name, function.range, function.values, mean, variance)
    range_constraints = [
        make_forall(outcome.variable, formula) for formula in function.get_constraints(builder, application)
    ]
    constraints = [*range_constraints, *_make_moment_equations(builder, application, outcome, mean, variance)]
    builder.add_declarations(
        make_term("every", index, substitute(formula, {make_variable("i"): index}), ONE, count)
        for formula in constraints
    )
    return VariableSequence(
        builder.wrap_term(application), f"omega{name}s", Sort("outcome", f"P{name}"), size, indexed=True
    )


def declare_event(builder: TermBuilder, name: str, independent: bool = False) -> Any:
    variable = declare_random_variable(type(builder)(), name, independent=independent)
    return builder.wrap_term(make_term("gt", builder.unwrap_term(variable), ZERO, data="event"))
