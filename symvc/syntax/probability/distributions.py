"""Random variables with a named distribution, and sub-Gaussian and sub-exponential variables."""

from collections.abc import Callable
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.distributions import get_density, make_support_condition
from symvc.kernel.probability.language import RandomBinding, is_random, make_application, make_expectation
from symvc.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    eq,
    exp,
    get_conjuncts,
    make_and,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_term,
    make_variable,
)
from symvc.printing.text import to_text
from symvc.syntax.probability.builder import TermBuilder, validate_name
from symvc.syntax.probability.random_variables import make_outcome, wrap_random_variable


def list_law_hypotheses(value: Term, outcome: RandomBinding, distribution: Term) -> list[Term]:
    """Return that `value` has `distribution` and lies in its support, after the conditions on the parameters."""
    if distribution.data == "Bernoulli":  # it needs no density, and finite models apply to it
        (p,) = distribution.args
        support = make_forall(outcome.variable, make_term("or", eq(value, ZERO), eq(value, ONE)))
        return [0 <= p, p <= 1, support, eq(make_expectation(value, outcome), p)]
    core = lower_term(distribution)
    support = make_forall(outcome.variable, make_support_condition(value, core))
    law = make_term("distributed", outcome.variable, value, outcome.law, distribution)
    return list(get_conjuncts(make_and(get_density(core)[1].condition, law, support)))


def _convert_parameters(builder: TermBuilder, name: str, *parameters: object) -> list[Term]:
    terms = [builder.convert_number(parameter) for parameter in parameters]
    for term in terms:
        if any(map(is_random, term.free)):
            raise SymvcError(f"the parameter {to_text(term)} of {name} is random; it must be a constant")
    return terms


def _declare_variable(builder: TermBuilder, value: Term, outcome: RandomBinding, hypotheses: list[Term]) -> Any:
    """Return the variable `value`. A hypothesis without variables is checked at once, and then left out."""
    for hypothesis in hypotheses:
        try:
            if hypothesis.free:
                builder.add_declarations([hypothesis])
            elif not evaluate_formula(lower_term(hypothesis), {}):
                raise UndefinedError(hypothesis)
        except UndefinedError, UndecidedError:
            raise SymvcError(f"the parameters of {value.args[0].name} must satisfy {to_text(hypothesis)}") from None
    return wrap_random_variable(builder, value, outcome)


def declare_distributed(builder: TermBuilder, name: str, kind: str, independent: bool, *parameters: object) -> Any:
    outcome = make_outcome(validate_name(name), independent)
    value = make_application(name, outcome.variable)
    distribution = make_term("distribution", *_convert_parameters(builder, name, *parameters), data=kind)
    return _declare_variable(builder, value, outcome, list_law_hypotheses(value, outcome, distribution))


def declare_normal(builder: TermBuilder, name: str, mean: object, std: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Normal", independent, mean, std)


def declare_uniform(builder: TermBuilder, name: str, left: object, right: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Uniform", independent, left, right)


def declare_exponential(builder: TermBuilder, name: str, rate: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Exponential", independent, rate)


def declare_chi_squared(builder: TermBuilder, name: str, k: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "ChiSquared", independent, k)


def declare_bernoulli(builder: TermBuilder, name: str, p: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Bernoulli", independent, p)


def declare_binomial(builder: TermBuilder, name: str, n: object, p: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Binomial", independent, n, p)


def declare_poisson(builder: TermBuilder, name: str, mean: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Poisson", independent, mean)


def declare_geometric(builder: TermBuilder, name: str, p: object, *, independent: bool = False) -> Any:
    return declare_distributed(builder, name, "Geometric", independent, p)


def _declare_light_tailed(builder: TermBuilder, name: str, independent: bool, mean: object, *scales: object) -> Any:
    """Declare a bound on the moment generating function. A second scale `b` limits it to |lambda| <= 1/b."""
    outcome = make_outcome(validate_name(name), independent)
    value = make_application(name, outcome.variable)
    deviation, *limits = _convert_parameters(builder, name, *scales)
    centre = make_expectation(value, outcome) if mean is None else _convert_parameters(builder, name, mean)[0]
    rate = make_fresh_variable(make_variable("lambda"), [value, centre, deviation, *limits])
    moment = make_expectation(exp(rate * (value if centre is ZERO else value - centre)), outcome)
    bound = moment <= exp(make_term("div", rate**2 * deviation**2, TWO))
    guard = make_and(*(make_term("abs", rate) <= make_term("div", ONE, limit) for limit in limits))
    hypotheses = [0 < scale for scale in (deviation, *limits)]
    if mean is None:
        hypotheses.append(make_term("integrable", *centre.args))
    else:
        hypotheses.append(eq(make_expectation(value, outcome), centre))
    return _declare_variable(builder, value, outcome, [*hypotheses, make_forall(rate, make_implies(guard, bound))])


def declare_sub_gaussian(
    builder: TermBuilder, name: str, sigma: object, *, mean: object = None, independent: bool = False
) -> Any:
    return _declare_light_tailed(builder, name, independent, mean, sigma)


def declare_sub_exponential(
    builder: TermBuilder, name: str, nu: object, b: object, *, mean: object = None, independent: bool = False
) -> Any:
    return _declare_light_tailed(builder, name, independent, mean, nu, b)


DISTRIBUTION_FUNCTIONS: frozendict[str, Callable[..., object]] = frozendict(
    Normal=declare_normal,
    Uniform=declare_uniform,
    Exponential=declare_exponential,
    ChiSquared=declare_chi_squared,
    Bernoulli=declare_bernoulli,
    Binomial=declare_binomial,
    Poisson=declare_poisson,
    Geometric=declare_geometric,
    SubGaussian=declare_sub_gaussian,
    SubExponential=declare_sub_exponential,
)
