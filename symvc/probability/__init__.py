"""The notation of probability, for use among SymPy expressions."""

from symvc.probability.classes import FunctionClass, max_growth
from symvc.probability.operators import (
    Every,
    Expect,
    Indicator,
    Inf,
    Prob,
    Some,
    SumOver,
    Sup,
    Var,
    fixed,
    named,
    with_probability,
)
from symvc.probability.random_variables import Distribution, Event, RandomVariable, Sign, Signs, independent_variables

__all__ = [
    "Distribution",
    "Event",
    "Every",
    "Expect",
    "FunctionClass",
    "Indicator",
    "Inf",
    "Prob",
    "RandomVariable",
    "Sign",
    "Signs",
    "Some",
    "SumOver",
    "Sup",
    "Var",
    "fixed",
    "independent_variables",
    "max_growth",
    "named",
    "with_probability",
]
