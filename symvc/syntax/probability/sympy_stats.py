"""Convert the random variables of `sympy.stats`, and its unevaluated Expectation, Probability and Variance."""

from collections.abc import Callable
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.probability.language import RandomBinding, make_expectation, make_law, make_variance
from symvc.kernel.sorts import get_kind
from symvc.kernel.terms import Term, get_free_variables, make_term
from symvc.syntax.probability.builder import DeclaredTerm, TermBuilder
from symvc.syntax.probability.distributions import declare_distributed

DISTRIBUTION_NAMES = ("Normal", "Uniform", "Exponential", "ChiSquared", "Bernoulli", "Binomial", "Poisson", "Geometric")


def convert_random_symbol(source: Any, convert: Callable[[object], Term]) -> DeclaredTerm:
    """Return the variable `source`. As in SymPy, it is independent of all others."""
    distribution = getattr(source.pspace, "distribution", None)
    kind = type(distribution).__name__.removesuffix("Distribution")
    if distribution is None or kind not in DISTRIBUTION_NAMES:
        raise SymvcError(f"the distribution of {source} is not one of {', '.join(DISTRIBUTION_NAMES)}")
    parameters = distribution.args
    if kind in ("Bernoulli", "Binomial"):
        if parameters[-2:] != (1, 0):
            raise SymvcError(f"{source} must have the default values succ=1 and fail=0")
        parameters = parameters[:-2]
    builder = TermBuilder()
    operands = [builder.wrap_term(convert(parameter)) for parameter in parameters]
    variable: DeclaredTerm = declare_distributed(builder, source.symbol.name, kind, True, *operands)
    return variable


def convert_statistic(source: Any, convert: Callable[[object], Term]) -> Term:
    kind = type(source).__name__
    if kind not in ("Expectation", "Probability", "Variance") or (kind == "Variance" and source.args[1:]):
        raise SymvcError(f"{source} is not supported; of sympy.stats, use Expectation, Probability or Variance")
    body, *conditions = map(convert, source.args)
    body = make_term("indicator", body) if kind == "Probability" else body
    body = make_term("where", *conditions, body) if conditions else body
    outcomes = [variable for variable in get_free_variables(body) if get_kind(variable.sort) == "outcome"]
    bindings = [RandomBinding(outcome, make_law(outcome.data[1])) for outcome in outcomes]
    if not bindings:
        raise SymvcError(f"nothing in {source} is random")
    mean = (make_variance if kind == "Variance" else make_expectation)(body, *bindings)
    return make_term("conditional", mean) if conditions else mean
