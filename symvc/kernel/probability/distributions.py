"""Named distributions, and the rules that turn an expectation into an integral or a sum.

distribution (parameters...), whose data is a key of DISTRIBUTIONS
distributed (z, value, law, distribution): the parameters are valid, and `value` has that distribution under `law`
"""

from collections.abc import Callable
from typing import NamedTuple

from symvc.kernel.analysis.language import make_convergent, make_interior, make_order, quantify_between
from symvc.kernel.probability.expectation import make_integrable, unpack_expectation
from symvc.kernel.terms import (
    HALF,
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    ONE,
    PI,
    REAL,
    TRUE,
    TWO,
    ZERO,
    Term,
    eq,
    exp,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_or,
    make_term,
    make_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_integer_condition, make_theorem, require


class Density(NamedTuple):
    """A density between `lo` and `hi`, or a mass function if its variable is an integer. It needs `condition`."""

    condition: Term
    lo: Term
    hi: Term
    weight: Term
    value: Term | None = None  # that of the random variable, if it is not the density's variable


def _define_normal(x: Term, mean: Term, deviation: Term) -> Density:
    weight = exp(-((x - mean) ** 2) / (2 * deviation**2)) / (deviation * (2 * PI) ** HALF)
    return Density(0 < deviation, MINUS_INFINITY, INFINITY, weight)


def _define_chi_squared(x: Term, k: Term) -> Density:
    weight = x ** (k / 2 - 1) * exp(-x / 2) / (TWO ** (k / 2) * make_term("gamma", k / 2))
    return Density(0 < k, ZERO, INFINITY, weight)


def _define_binomial(k: Term, n: Term, p: Term) -> Density:
    condition = make_and(make_integer_condition(n), 0 <= n, 0 <= p, p <= 1)
    return Density(condition, ZERO, n, make_term("binomial", n, k) * p**k * (1 - p) ** (n - k))


def _define_poisson(k: Term, mean: Term) -> Density:
    return Density(0 < mean, ZERO, INFINITY, exp(-mean) * mean**k / make_term("factorial", k))


def _define_two_point(k: Term, a: Term, b: Term, p: Term) -> Density:
    """The value is `b` with probability `p`, and otherwise `a`."""
    return Density(make_and(0 <= p, p <= 1), ZERO, ONE, (1 - k) * (1 - p) + k * p, (1 - k) * a + k * b)


# The sort of the density's variable, and the density as a function of that variable and the parameters.
DISTRIBUTIONS: frozendict[str, tuple[str, Callable[..., Density]]] = frozendict(
    Normal=(REAL, _define_normal),
    Uniform=(REAL, lambda x, a, b: Density(a < b, a, b, 1 / (b - a))),
    Exponential=(REAL, lambda x, rate: Density(0 < rate, ZERO, INFINITY, rate * exp(-rate * x))),
    ChiSquared=(REAL, _define_chi_squared),
    Binomial=(INTEGER, _define_binomial),
    Poisson=(INTEGER, _define_poisson),
    Geometric=(INTEGER, lambda k, p: Density(make_and(0 < p, p <= 1), ONE, INFINITY, p * (1 - p) ** (k - 1))),
    TwoPoint=(INTEGER, _define_two_point),
)


def get_density(distribution: Term, *avoid: Term) -> tuple[Term, Density]:
    """Return a variable that is fresh for `avoid`, and the density of the core term `distribution` at it."""
    require(distribution.data in DISTRIBUTIONS, t"unknown distribution {distribution.data!r}")
    sort, define = DISTRIBUTIONS[distribution.data]
    x = make_fresh_variable(make_variable("x" if sort == REAL else "k", sort), [distribution, *avoid])
    return x, define(x, *distribution.args)


def make_support_condition(value: Term, distribution: Term) -> Term:
    """Return that `value` is in a set to which `distribution` gives probability 1."""
    x, density = get_density(distribution)
    if density.value is not None:
        return make_or(*(eq(value, point) for point in distribution.args[:2]))
    if x.sort == INTEGER:
        return make_and(make_between(value, density.lo, density.hi), make_integer_condition(value))
    return make_interior(value, density.lo, density.hi)


def _make_convergence(total: Term) -> Term:
    if total.op == "integral":
        return make_convergent(total)
    return make_term("converges", *total.args[:3]) if total.args[3] is INFINITY else TRUE


def _make_totals(expectation: Term, fact: Term) -> tuple[Term, Term]:
    """Return `expectation` as an integral or a sum, and the same for the magnitude of its body."""
    require(fact.op == "distributed", t"expected the distribution of a random variable, got {fact}")
    fact_variable, value, fact_law, distribution = fact.args
    variable, body, law = unpack_expectation(expectation, distribution)
    require(fact_variable is variable and fact_law is law, t"{fact} and {expectation} differ in variable or law")
    x, density = get_density(distribution, body, value)
    function = substitute(body, {value: x if density.value is None else density.value})
    require(variable not in function.free, t"{body} depends on {variable} other than through {value}")
    op = "integral" if x.sort == REAL else "sum"
    total = make_term(op, x, function * density.weight, density.lo, density.hi)
    return total, replace_body(total, make_term("abs", function) * density.weight)


def derive_integrability_criterion(expectation: Term, fact: Term) -> Theorem:
    """Derive from the `distributed` formula `fact` that `expectation` exists if and only if it converges absolutely."""
    criterion = _make_convergence(_make_totals(expectation, fact)[1])
    return make_theorem("density", make_implies(fact, make_term("iff", criterion, make_integrable(expectation))))


def derive_expectation_formula(expectation: Term, fact: Term) -> Theorem:
    """Derive from the `distributed` formula `fact` that `expectation`, if it exists, is an integral or a sum."""
    total = _make_totals(expectation, fact)[0]
    conclusion = make_and(eq(expectation, total), _make_convergence(total))
    return make_theorem("density", make_implies(make_and(fact, make_integrable(expectation)), conclusion))


def derive_tail_integral(integral: Term, weight: Term, probability: Term, value: Term) -> Theorem:
    """Derive by Tonelli's theorem that `integral`, of `weight` times `probability`, is the expectation of `value`.

    At each outcome, `value` must be the integral of `weight` over the points at which the event occurs.
    """
    require(integral.op == "integral", t"expected an integral, got {integral}")
    t, body, lo, hi = integral.args
    variable, indicator, law = unpack_expectation(probability, weight, lo, hi)
    require(indicator.op == "indicator", t"expected a probability, got {probability}")
    require(all(t not in term.free for term in (lo, hi, law, value)), t"{t} is free in one of {(lo, hi, law, value)}")
    inner, mean = replace_body(integral, weight * indicator), replace_body(probability, value)
    condition = make_and(
        make_order("le", lo, hi),
        quantify_between(t, make_and(0 <= weight, eq(body, weight * probability)), lo, hi),
        make_forall(variable, make_and(make_convergent(inner), eq(inner, value))),
    )
    conclusion = make_and(eq(integral, mean), make_term("iff", make_convergent(integral), make_integrable(mean)))
    return make_theorem("tail integral", make_implies(condition, conclusion))
