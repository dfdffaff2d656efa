"""Function classes, their members, and their complexity measures."""

from collections.abc import Callable, Sequence
from typing import Any

from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.probability.language import make_application, make_cardinality
from symvc.kernel.terms import Sort, Term, make_term, make_variable
from symvc.syntax.probability.builder import Element, TermBuilder, validate_name
from symvc.syntax.probability.random_variables import DeclaredFunction, Distribution, Sample
from symvc.syntax.probability.validation import evaluate_constant


class FunctionClass:
    """An arbitrary nonempty set of functions on the points of a distribution. `size`, if set, is its cardinality."""

    def __init__(
        self,
        builder: TermBuilder,
        name: str,
        on: Distribution,
        range: Sequence[object] | None = None,
        values: Sequence[object] | None = None,
        size: object = None,
    ) -> None:
        if not isinstance(on, Distribution):
            raise SymvcError(f"the class {name} needs the Distribution whose points its members take")
        self.name, self.sort, self.space = name, Sort("class", name), on.space
        self._member, point = make_variable("h", self.sort), make_variable("z", on.space)
        self._labels = make_term("labels", point, make_application(name, self._member, point))
        DeclaredFunction(type(builder), name, range, values).declare_constraints(builder, self._member, point)
        if size is not None:
            constant_size = evaluate_constant(type(builder), size)
            if constant_size is not None and (constant_size < 1 or constant_size.q != 1):
                raise ContradictoryHypotheses(f"the size of {name} must be a positive integer, not {constant_size}")
            builder.add_declarations([make_term("eq", make_cardinality(self._member), builder.convert_number(size))])
        self._generic_member = builder.initialize_wrapper(Element(), self._member)
        self.declarations = self._generic_member.declarations

    def __repr__(self) -> str:
        return f"the class {self.name}"

    def make_builder(self) -> TermBuilder:
        builder = self._generic_member.builder_type()
        builder.unwrap_term(self._generic_member)
        return builder

    def member(self, name: str) -> Member:
        return Member(self, self.make_builder(), make_variable(validate_name(name), self.sort))

    def learner(self, name: str) -> Callable[..., Member]:
        """Return an arbitrary function that maps its arguments, such as a sample, to a member of the class."""
        learner_variable = make_variable(validate_name(name), Sort("choice", self.sort))

        def choose_member(*arguments: object) -> Member:
            builder = self.make_builder()
            return Member(
                self, builder, make_term("chosen", learner_variable, *map(builder.convert_argument, arguments))
            )

        return choose_member

    @property
    def size(self) -> Any:
        return self.make_builder().wrap_term(make_cardinality(self._member))

    @property
    def vcdim(self) -> Any:
        return self.make_builder().wrap_term(make_term("vcdim", self._member, self._labels))

    def growth(self, points: object) -> Any:
        """Return the growth function: the maximum number of dichotomies of the class on `points` points."""
        builder = self.make_builder()
        return builder.wrap_term(make_term("growth", self._member, self._labels, builder.convert_number(points)))

    def dichotomies(self, *samples: Sample) -> Any:
        """Return the number of distinct labelings that the class induces on the points of `samples`."""
        if not samples:
            raise SymvcError("dichotomies needs at least one sample")
        builder, sample_arguments = self.make_builder(), []
        for sample in samples:
            if not isinstance(sample, Sample) or sample.space != self.space:
                raise SymvcError(f"{sample} is not a sample of the points that {self.name} labels")
            sample_arguments += [builder.unwrap_term(sample), sample.count]
        return builder.wrap_term(
            make_term("count", self._member, make_term("restricted", self._labels, *sample_arguments))
        )


class Member(Element):
    def __init__(self, of: FunctionClass, builder: TermBuilder, term: Term) -> None:
        self.of = of
        builder.initialize_wrapper(self, term)

    def __call__(self, point: Element) -> Any:
        if not isinstance(point, Element) or point.term.sort != self.of.space:
            raise SymvcError(f"{self} takes a point from {self.of.space.of}, such as S[i]; found {point}")
        builder = self.builder_type()
        return builder.wrap_term(make_application(self.of.name, builder.unwrap_term(self), builder.unwrap_term(point)))


def apply_max_growth(builder: TermBuilder, points: object, dimension: object) -> Any:
    return builder.wrap_term(make_term("maxgrowth", builder.convert_number(points), builder.convert_number(dimension)))
