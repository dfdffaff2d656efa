"""Concentration

An average of many independent, bounded terms is close to its mean. We get there from Markov's inequality, which needs
nothing but a mean, by applying it to ever steeper functions.
"""

from typing import Any

from sympy import Abs, IndexedBase, Product, Sum, exp, symbols

from symvc.derivations.chain import calc
from symvc.derivations.results import derivation
from symvc.probability import (
    Distribution,
    Expect,
    Prob,
    RandomVariable,
    Signs,
    Var,
    independent_variables,
    named,
)

n, i = symbols("n i", integer=True)
a, b, p, t, u, v, mu, lam, eps, M = symbols("a b p t u v mu lambda epsilon M")


@derivation(given=["t > 0"], title="Markov's inequality")
def markov() -> object:
    """A variable that is never negative is seldom far above its mean."""
    X = RandomVariable("X", range=(0, None), mean=mu)
    return calc(Prob(X >= t)).le(Expect(X / t), why="the indicator is at most $X/t$").eq(Expect(X) / t)


@derivation(given=["t > 0"], title="Chebyshev's inequality")
def chebyshev() -> object:
    """Applied to a squared deviation, that bounds both tails by the variance."""
    X = RandomVariable("X", variance=v)
    return (
        calc(Prob(Abs(X - Expect(X)) >= t))
        .eq(Prob((X - Expect(X)) ** 2 >= t**2), why="square")
        .le(Var(X) / t**2, why="Markov's inequality")
    )


_X = RandomVariable("X")


@derivation(given=lambda: [lam >= 0, Expect(exp(lam * _X)) <= M], title="The Chernoff method")
def chernoff() -> object:
    """Applied to an exponential, it turns a bound on the moment generating function into one on the tail."""
    return (
        calc(Prob(_X >= t))
        .le(Prob(exp(lam * _X) >= exp(lam * t)), why="exp is increasing")
        .le(exp(-lam * t) * Expect(exp(lam * _X)), why="Markov's inequality")
        .le(M * exp(-lam * t), why="by hypothesis")
    )


@derivation(given=["0 <= p <= 1"])
def coin_moment_bound() -> object:
    """Among variables in an interval with a given mean, the worst is a coin on its two ends."""
    return 1 - p + p * exp(u) <= exp(p * u + u**2 / 8)


@derivation(given=["a < b"])
def chord_moment_bound() -> object:
    """The exponential lies under its chord, whose mean is that of such a coin."""
    X = RandomVariable("X", range=(a, b))
    weight = (Expect(X) - a) / (b - a)
    return (
        calc(Expect(exp(lam * X)))
        .le(Expect((b - X) / (b - a) * exp(lam * a) + (X - a) / (b - a) * exp(lam * b)), why="exp is convex")
        .eq(exp(lam * a) * (1 - weight + weight * exp(lam * (b - a))), why="linearity")
        .le(exp(lam * a) * exp(weight * lam * (b - a) + (lam * (b - a)) ** 2 / 8), using=[coin_moment_bound])
        .eq(exp(lam * Expect(X) + lam**2 * (b - a) ** 2 / 8))
    )


@derivation(given=["b <= a"])
def constant_moments() -> object:
    """In an interval of no length, a variable is constant."""
    X = RandomVariable("X", range=(a, b))
    return calc(Expect(exp(lam * X))).eq(exp(lam * a)).eq(exp(lam * Expect(X)))


@derivation(using=[chord_moment_bound, constant_moments], title="Hoeffding's lemma")
def hoeffding_lemma() -> object:
    """A bounded variable has the moment generating function of a Gaussian, or less."""
    X = RandomVariable("X", range=(a, b))
    return Expect(exp(lam * X)) <= exp(lam * Expect(X) + lam**2 * (b - a) ** 2 / 8)


_low, _high = IndexedBase("a"), IndexedBase("b")


def _sum_squared_ranges() -> Any:
    return Sum((_high[i] - _low[i]) ** 2, (i, 1, n))


@derivation(given=lambda: [t >= 0, _sum_squared_ranges() > 0], title="Hoeffding's inequality", kind="theorem")
def hoeffding_sum() -> object:
    r"""We use the Chernoff method, with the $\lambda$ that makes the last exponent least."""
    X, optimum = (
        independent_variables("X", n, range=(_low[i], _high[i])),
        named("lambda", 4 * t / _sum_squared_ranges()),
    )
    centred = X[i] - Expect(X[i])
    return (
        calc(Prob(Sum(centred, (i, 1, n)) >= t))
        .le(exp(-optimum * t) * Expect(exp(optimum * Sum(centred, (i, 1, n)))), why="Markov's inequality")
        .eq(exp(-optimum * t) * Product(Expect(exp(optimum * centred)), (i, 1, n)), why="independence")
        .le(
            exp(-optimum * t) * Product(exp(optimum**2 * (_high[i] - _low[i]) ** 2 / 8), (i, 1, n)),
            using=[hoeffding_lemma],
        )
        .eq(exp(-2 * t**2 / _sum_squared_ranges()))
    )


_Xs = independent_variables("X", n, range=(a, b))


def _make_mean_deviation() -> Any:
    return 1 / n * Sum(_Xs[i] - Expect(_Xs[i]), (i, 1, n))


@derivation(
    given=["a < b", "epsilon >= 0"],
    using=[hoeffding_sum],
    title="Hoeffding's inequality, for an average",
    kind="corollary",
)
def hoeffding() -> object:
    """Most often the terms share one range."""
    return Prob(_make_mean_deviation() >= eps) <= exp(-2 * n * eps**2 / (b - a) ** 2)


@derivation(given=["a < b", "epsilon >= 0"], title="Hoeffding's inequality, two-sided", kind="corollary")
def hoeffding_two_sided() -> object:
    """The lower tail of $X$ is the upper tail of $-X$."""
    return (
        calc(Prob(Abs(_make_mean_deviation()) >= eps))
        .le(Prob(_make_mean_deviation() >= eps) + Prob(-_make_mean_deviation() >= eps), why="union bound")
        .le(2 * exp(-2 * n * eps**2 / (b - a) ** 2), using=[hoeffding])
    )


@derivation(given=["epsilon >= 0"], title="Hoeffding's inequality, for two samples", kind="corollary")
def hoeffding_two_sample() -> object:
    """Each pair of points is as likely in either order, so only the signs need be random."""
    D = Distribution("D")
    S, sigma, f = D.sample("S", n), Signs("sigma", n), D.function("f", range=(0, 1))
    T = S.ghost()
    return (
        calc(Prob(1 / n * Sum(f(T[i]), (i, 1, n)) - 1 / n * Sum(f(S[i]), (i, 1, n)) > eps))
        .eq(Prob(1 / n * Sum(sigma[i] * (f(T[i]) - f(S[i])), (i, 1, n)) > eps), why="swap pairs at random")
        .le(exp(-n * eps**2 / 2), using=[hoeffding])
    )
