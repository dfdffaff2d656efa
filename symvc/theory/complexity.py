"""Uniform deviations

A bound for one function says nothing about a function that is chosen after the sample is seen. To bound all members of
a class at once, we trade the unknown mean for a second sample, and then count what the class can do on finitely many
points.
"""

from typing import Any

from sympy import Abs, Product, Rational, Sum, cosh, exp, log, sqrt, symbols

from symvc.derivations.chain import calc
from symvc.derivations.results import derivation, slip
from symvc.probability import Distribution, Expect, FunctionClass, Indicator, Prob, Signs, SumOver, Sup, fixed

m, i = symbols("m i", integer=True)
lam, eps = symbols("lambda epsilon")
D = Distribution("D")
S, z, sigma = D.sample("S", m), D.point("z"), Signs("sigma", m)
T = S.ghost()
G, H = FunctionClass("G", D, range=(0, 1)), FunctionClass("H", D, values=(-1, 1))
g, h = G.member("g"), H.member("h")


def make_sample_mean(term: Any) -> Any:
    return 1 / m * Sum(term, (i, 1, m))


def _make_uniform_deviation() -> Any:
    return Expect(Sup(g, Expect(g(z)) - make_sample_mean(g(S[i]))))


def _make_rademacher_complexity() -> Any:
    return Expect(Sup(g, make_sample_mean(sigma[i] * g(S[i]))))


@derivation(title="Symmetrisation", kind="theorem")
def symmetrisation() -> object:
    """On average, the largest gap between a mean and its estimate is at most twice the Rademacher complexity."""
    return (
        calc(_make_uniform_deviation())
        .eq(Expect(Sup(g, Expect(make_sample_mean(g(T[i]) - g(S[i])), over=T))), why="a ghost sample")
        .le(Expect(Sup(g, make_sample_mean(g(T[i]) - g(S[i])))), why="a supremum of means is at most the mean supremum")
        .eq(Expect(Sup(g, make_sample_mean(sigma[i] * (g(T[i]) - g(S[i]))))), why="swap pairs at random")
        .le(
            Expect(Sup(g, make_sample_mean(sigma[i] * g(T[i]))))
            + Expect(Sup(g, make_sample_mean(-sigma[i] * g(S[i])))),
            why="each half picks its own function",
        )
        .eq(2 * _make_rademacher_complexity(), why="flip the signs")
    )


def _make_correlation() -> Any:
    return Sum(sigma[i] * h(S[i]), (i, 1, m))


@derivation(given=lambda: [fixed(S)])
def maximal_moment_bound() -> object:
    r"""A maximum is at most a sum, and the sum has one term for each dichotomy of the sample."""
    return (
        calc(exp(lam * Expect(Sup(h, _make_correlation()), over=sigma)))
        .le(Expect(exp(lam * Sup(h, _make_correlation())), over=sigma), why="Jensen's inequality")
        .le(SumOver(h, Expect(exp(lam * _make_correlation()), over=sigma), on=S), why="a maximum is at most a sum")
        .eq(SumOver(h, Product(cosh(lam * h(S[i])), (i, 1, m)), on=S), why="independence")
        .eq(SumOver(h, Product(cosh(lam), (i, 1, m)), on=S), why=r"the labels are $\pm 1$")
        .le(SumOver(h, Product(exp(lam**2 / 2), (i, 1, m)), on=S), why=r"$\cosh x \le e^{x^2/2}$")
        .le(H.growth(m) * exp(m * lam**2 / 2), why="count the dichotomies")
    )


@derivation(given=lambda: [fixed(S)], using=[maximal_moment_bound])
def maximal_mean_bound() -> object:
    """Take logarithms."""
    return lam * Expect(Sup(h, _make_correlation()), over=sigma) <= log(H.growth(m)) + m * lam**2 / 2


@derivation(given=lambda: [fixed(S)], title="Massart's lemma", kind="theorem")
def massart() -> object:
    r"""That holds for every $\lambda$, so we can take the best one."""
    return (
        calc(Expect(Sup(h, make_sample_mean(sigma[i] * h(S[i]))), over=sigma))
        .eq(1 / m * Expect(Sup(h, _make_correlation()), over=sigma))
        .le(sqrt(2 * log(H.growth(m)) / m), using=[maximal_mean_bound])
    )


@derivation(given=["epsilon > 0", "m*epsilon**2 >= 2"])
def estimate_is_often_close() -> object:
    """By Chebyshev's inequality, a large enough sample estimates one mean well at least half of the time."""
    f = D.function("f", range=(0, 1))
    error = make_sample_mean(f(S[i])) - Expect(f(z))
    return (
        calc(Prob(Abs(error) > eps / 2))
        .le(4 / eps**2 * Expect(error**2), why="Chebyshev's inequality")
        .eq(4 / (m * eps**2) * (Expect(f(z) ** 2) - Expect(f(z)) ** 2), why="independence")
        .le(4 / (m * eps**2) * (Expect(f(z)) - Expect(f(z)) ** 2), why=r"$f^2 \le f$")
        .le(Rational(1, 2), why=r"$p - p^2 \le 1/4$")
    )


@derivation(
    given=["epsilon > 0", "m*epsilon**2 >= 2"],
    title="The ghost sample",
    kind="theorem",
    slips=[slip(given=["epsilon > 0"], why="A small ghost sample often repeats the first one's mistake.")],
)
def ghost_sample_lemma() -> object:
    """Where some function's estimate is far from its mean, a second estimate is likely to be far from the first."""
    sample_mean, ghost_mean, true_mean = make_sample_mean(g(S[i])), make_sample_mean(g(T[i])), Expect(g(z))
    deviates = Indicator(Abs(sample_mean - true_mean) > eps)
    return (
        calc(Prob(Sup(g, Abs(sample_mean - true_mean)) > eps))
        .eq(Expect(Sup(g, deviates)), why="a supremum exceeds what some value does")
        .le(
            2 * Expect(Sup(g, deviates * Prob(Abs(ghost_mean - true_mean) <= eps / 2, over=T))),
            using=[estimate_is_often_close],
        )
        .le(2 * Expect(Sup(g, Prob(Abs(sample_mean - ghost_mean) > eps / 2, over=T))), why="the triangle inequality")
        .le(
            2 * Prob(Sup(g, Abs(sample_mean - ghost_mean)) > eps / 2),
            why="a supremum of means is at most the mean supremum",
        )
    )
