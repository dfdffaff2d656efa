"""The public constructors and operators. Each calls its term-level definition with a builder for SymPy objects."""

from collections.abc import Sequence
from typing import Any

from symvc.kernel.terms import make_term
from symvc.probability.wrappers import WrapperBuilder
from symvc.syntax.probability import classes, conditioning, operators, random_variables
from symvc.syntax.probability.classes import Member
from symvc.syntax.probability.random_variables import Sample, VariableSequence

type Range = Sequence[object] | None
type Values = Sequence[object] | None


class Distribution(random_variables.Distribution):
    """An arbitrary distribution on an arbitrary space of points."""

    def __init__(self, name: str) -> None:
        super().__init__(WrapperBuilder(), name)


class Signs(random_variables.Signs):
    """Independent Rademacher variables: each is 1 or -1 with probability 1/2."""

    def __init__(self, name: str, size: object) -> None:
        super().__init__(WrapperBuilder(), name, size)


class FunctionClass(classes.FunctionClass):
    """An arbitrary nonempty set of functions on the points of a distribution. `size`, if set, is its cardinality."""

    def __init__(
        self, name: str, on: Distribution, range: Range = None, values: Values = None, size: object = None
    ) -> None:
        super().__init__(WrapperBuilder(), name, on, range, values, size)


class RandomSequence(conditioning.RandomSequence):
    """The random variables `X[k]`, for each integer k. They may depend on each other and on all other variables."""

    def __init__(self, name: str, range: Range = None, values: Values = None) -> None:
        super().__init__(WrapperBuilder(), name, range, values)


class Filtration(conditioning.Filtration):
    """An arbitrary filtration. `F[k]` is the information at time k, which is trivial before time 0."""

    def __init__(self, name: str) -> None:
        super().__init__(WrapperBuilder(), name)


def Sign(name: str) -> Any:
    """Return a single Rademacher variable."""
    return random_variables.declare_sign(WrapperBuilder(), name)


def RandomVariable(
    name: str,
    range: Range = None,
    values: Values = None,
    mean: object = None,
    variance: object = None,
    independent: bool = False,
) -> Any:
    """Return a real random variable, independent of all others if `independent` is set.

    `X.copies(n)` is a sample of `n` independent copies.
    """
    return random_variables.declare_random_variable(WrapperBuilder(), name, range, values, mean, variance, independent)


def independent_variables(
    name: str, size: object, range: Range = None, mean: object = None, variance: object = None
) -> VariableSequence:
    """Return independent `X[1]`, ..., `X[size]`, whose distributions may differ.

    The index is `i`, as in `range=(a[i], b[i])`.
    """
    return random_variables.declare_independent_variables(WrapperBuilder(), name, size, range, mean, variance)


def Event(name: str, independent: bool = False) -> Any:
    """Return an arbitrary event. Combine events with `&`, `|` and `~`."""
    return random_variables.declare_event(WrapperBuilder(), name, independent)


def Expect(body: object, over: object = None, given: object = None) -> Any:
    """Return the expectation of `body` over all its random variables, or only those in `over` with the rest fixed."""
    return operators.apply_expectation(WrapperBuilder(), body, over, given)


def Prob(event: object, over: object = None, given: object = None) -> Any:
    return operators.apply_probability(WrapperBuilder(), event, over, given)


def Var(body: object, over: object = None, given: object = None) -> Any:
    return operators.apply_variance(WrapperBuilder(), body, over, given)


def Measurable(variable: object, given: object) -> Any:
    """Return the formula that `variable` is a function of `given`: random variables, or a level of a filtration."""
    return conditioning.apply_measurability(WrapperBuilder(), variable, given)


def Adapted(sequence: RandomSequence, filtration: Filtration, last: object = None) -> Any:
    """Return the formula that `filtration[k]` determines `sequence[k]`, for each k from 0 to `last`."""
    return conditioning.apply_adaptedness(WrapperBuilder(), sequence, filtration, last)


def Martingale(sequence: RandomSequence, filtration: Filtration, last: object = None) -> Any:
    return conditioning.apply_martingale("eq", WrapperBuilder(), sequence, filtration, last)


def Submartingale(sequence: RandomSequence, filtration: Filtration, last: object = None) -> Any:
    return conditioning.apply_martingale("ge", WrapperBuilder(), sequence, filtration, last)


def Supermartingale(sequence: RandomSequence, filtration: Filtration, last: object = None) -> Any:
    return conditioning.apply_martingale("le", WrapperBuilder(), sequence, filtration, last)


def with_probability(confidence: object, event: object) -> Any:
    """Return the formula that `event` has probability at least `confidence`."""
    return operators.apply_confidence(WrapperBuilder(), confidence, event)


def Sup(variable: object, body: object, where: object = None) -> Any:
    """Return the supremum of `body` over a class member, or over the values of a symbol that satisfy `where`."""
    return operators.apply_extremum("sup", WrapperBuilder(), variable, body, where)


def Inf(variable: object, body: object, where: object = None) -> Any:
    return operators.apply_extremum("inf", WrapperBuilder(), variable, body, where)


def SumOver(member: Member, body: object, on: Sample | Sequence[Sample] = ()) -> Any:
    """Return the sum of `body` over a finite class, or over one member per dichotomy of the samples `on`."""
    return operators.apply_class_sum(WrapperBuilder(), member, body, on)


def Every(variable: object, formula: object) -> Any:
    return operators.apply_universal(WrapperBuilder(), variable, formula)


def Some(variable: object, formula: object) -> Any:
    return operators.apply_existential(WrapperBuilder(), variable, formula)


def Indicator(event: object) -> Any:
    builder = WrapperBuilder()
    return builder.wrap_term(make_term("indicator", builder.convert_formula(event)))


def fixed(random: object) -> Any:
    """Return a hypothesis that allows `random` outside any expectation. The claim then applies to all its values."""
    return operators.apply_fixed(WrapperBuilder(), random)


def named(name: str, body: object, *arguments: object, latex: str = "") -> Any:
    """Return `body`, printed as `name(arguments)`. `latex` is a symbol, or a template with `#1`, `#2`..."""
    return operators.apply_name(WrapperBuilder(), name, body, *arguments, latex=latex)


def max_growth(points: object, dimension: object) -> Any:
    """Return the maximum growth function at `points` over all classes of VC dimension at most `dimension`."""
    return classes.apply_max_growth(WrapperBuilder(), points, dimension)
