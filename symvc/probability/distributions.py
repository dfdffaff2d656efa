"""The public constructors of random variables with a named distribution. Their parameters are those of sympy.stats."""

from typing import Any

from symvc.probability.wrappers import WrapperBuilder
from symvc.syntax.probability import distributions


def Normal(name: str, mean: object, std: object, *, independent: bool = False) -> Any:
    """Return a Gaussian variable. `std` is its standard deviation, not its variance."""
    return distributions.declare_normal(WrapperBuilder(), name, mean, std, independent=independent)


def Uniform(name: str, left: object, right: object, *, independent: bool = False) -> Any:
    return distributions.declare_uniform(WrapperBuilder(), name, left, right, independent=independent)


def Exponential(name: str, rate: object, *, independent: bool = False) -> Any:
    return distributions.declare_exponential(WrapperBuilder(), name, rate, independent=independent)


def ChiSquared(name: str, k: object, *, independent: bool = False) -> Any:
    return distributions.declare_chi_squared(WrapperBuilder(), name, k, independent=independent)


def Bernoulli(name: str, p: object, *, independent: bool = False) -> Any:
    return distributions.declare_bernoulli(WrapperBuilder(), name, p, independent=independent)


def Binomial(name: str, n: object, p: object, *, independent: bool = False) -> Any:
    return distributions.declare_binomial(WrapperBuilder(), name, n, p, independent=independent)


def Poisson(name: str, mean: object, *, independent: bool = False) -> Any:
    return distributions.declare_poisson(WrapperBuilder(), name, mean, independent=independent)


def Geometric(name: str, p: object, *, independent: bool = False) -> Any:
    """Return the number of trials up to and including the first success."""
    return distributions.declare_geometric(WrapperBuilder(), name, p, independent=independent)


def SubGaussian(name: str, sigma: object, *, mean: object = None, independent: bool = False) -> Any:
    """Return a variable with E exp(lambda*(X - E X)) <= exp(lambda**2*sigma**2/2) for every lambda."""
    return distributions.declare_sub_gaussian(WrapperBuilder(), name, sigma, mean=mean, independent=independent)


def SubExponential(name: str, nu: object, b: object, *, mean: object = None, independent: bool = False) -> Any:
    """Return a variable with E exp(lambda*(X - E X)) <= exp(lambda**2*nu**2/2) for |lambda| <= 1/b."""
    return distributions.declare_sub_exponential(WrapperBuilder(), name, nu, b, mean=mean, independent=independent)
