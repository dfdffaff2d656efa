"""Tail bounds from a variance or a mean

Hoeffding's inequality uses only the range of each term. These bounds are sharper where the terms are seldom large.
"""

from sympy import Abs, Max, Min, Product, Sum, exp, log, symbols

from symvc.derivations.chain import calc
from symvc.derivations.results import derivation
from symvc.probability import Expect, Indicator, Prob, RandomVariable, Var, independent_variables

n, i = symbols("n i", integer=True)
a, b, c, t, v, y, mu, lam, delta, theta = symbols("a b c t v y mu lambda delta theta")


_V = RandomVariable("X", variance=v)


@derivation(given=["t > 0", "c >= 0"])
def shifted_chebyshev() -> object:
    return (
        calc(Prob(_V - Expect(_V) >= t))
        .le(Expect((_V - Expect(_V) + c) ** 2) / (t + c) ** 2, why="Markov's inequality")
        .eq((Var(_V) + c**2) / (t + c) ** 2, why="linearity")
    )


@derivation(given=["t > 0", "v >= 0"], title="Cantelli's inequality")
def cantelli() -> object:
    """Shifting the deviation before squaring it sharpens Chebyshev's inequality on one side."""
    return (
        calc(Prob(_V - Expect(_V) >= t))
        .le((v + (v / t) ** 2) / (t + v / t) ** 2, using=[shifted_chebyshev])
        .eq(v / (v + t**2))
    )


_Z = RandomVariable("X", range=(0, None), mean=mu)


@derivation(given=lambda: [theta >= 0, theta <= 1, mu >= 0, Expect(_Z**2) > 0], title="The Paley-Zygmund inequality")
def paley_zygmund() -> object:
    """The outcomes below a fraction of the mean contribute at most that fraction of it."""
    is_large = _Z > theta * mu
    return (
        calc((1 - theta) ** 2 * mu**2 / Expect(_Z**2))
        .le((Expect(_Z) - theta * mu) ** 2 / Expect(_Z**2))
        .le(Expect(_Z * Indicator(is_large)) ** 2 / Expect(_Z**2))
        .le(Prob(is_large), why="Cauchy-Schwarz")
    )


@derivation()
def poisson_moment_bound() -> object:
    """The exponential lies under its chord."""
    X = RandomVariable("X", range=(0, 1))
    return (
        calc(Expect(exp(lam * X)))
        .le(1 + (exp(lam) - 1) * Expect(X), why="exp is convex")
        .le(exp((exp(lam) - 1) * Expect(X)))
    )


_Us = independent_variables("X", n, range=(0, 1))
_total, _total_mean = Sum(_Us[i], (i, 1, n)), Sum(Expect(_Us[i]), (i, 1, n))


@derivation()
def poisson_moment_bound_sum() -> object:
    return (
        calc(Expect(exp(lam * _total)))
        .eq(Product(Expect(exp(lam * _Us[i])), (i, 1, n)), why="independence")
        .le(Product(exp((exp(lam) - 1) * Expect(_Us[i])), (i, 1, n)), using=[poisson_moment_bound])
        .eq(exp((exp(lam) - 1) * _total_mean))
    )


@derivation(given=lambda: [delta >= 0, _total_mean <= mu], title="The multiplicative Chernoff bound", kind="theorem")
def multiplicative_chernoff() -> object:
    optimum = log(1 + delta)
    scale = exp(-optimum * (1 + delta) * mu)
    return (
        calc(Prob(_total >= (1 + delta) * mu))
        .le(scale * Expect(exp(optimum * _total)), why="Markov's inequality")
        .le(scale * exp(delta * _total_mean), using=[poisson_moment_bound_sum])
        .le(exp(-mu * ((1 + delta) * log(1 + delta) - delta)))
    )


@derivation(given=lambda: [delta >= 0, mu >= 0, _total_mean <= mu], kind="corollary")
def chernoff_upper_tail() -> object:
    return (
        calc(Prob(_total >= (1 + delta) * mu))
        .le(exp(-mu * ((1 + delta) * log(1 + delta) - delta)), using=[multiplicative_chernoff])
        .le(exp(-(delta**2) * mu / (2 + delta)))
    )


@derivation(given=lambda: [delta >= 0, mu >= 0, _total_mean >= mu], kind="corollary")
def chernoff_lower_tail() -> object:
    scale = exp(delta * (1 - delta) * mu)
    return (
        calc(Prob(_total <= (1 - delta) * mu))
        .le(scale * Expect(exp(-delta * _total)), why="Markov's inequality")
        .le(scale * exp((exp(-delta) - 1) * _total_mean), using=[poisson_moment_bound_sum])
        .le(scale * exp((exp(-delta) - 1) * mu))
        .le(exp(-(delta**2) * mu / 2))
    )


@derivation(given=["0 < y <= c"])
def exp_remainder_increases() -> object:
    return (exp(y) - 1 - y) / y**2 <= (exp(c) - 1 - c) / c**2


@derivation(given=["0 <= y <= c", "c > 0"], using=[exp_remainder_increases])
def exp_remainder_positive() -> object:
    return exp(y) <= 1 + y + y**2 * (exp(c) - 1 - c) / c**2


@derivation(given=["y <= 0", "c > 0"])
def exp_remainder_negative() -> object:
    return calc(exp(y)).le(1 + y + y**2 / 2).le(1 + y + y**2 * (exp(c) - 1 - c) / c**2)


@derivation(given=["y <= c", "c > 0"])
def exp_quadratic_bound() -> object:
    positive_part, negative_part, factor = Max(y, 0), Min(y, 0), (exp(c) - 1 - c) / c**2
    return (
        calc(exp(y))
        .eq(exp(positive_part) + exp(negative_part) - 1)
        .le(positive_part + positive_part**2 * factor + exp(negative_part), using=[exp_remainder_positive])
        .le(1 + y + positive_part**2 * factor + negative_part**2 * factor, using=[exp_remainder_negative])
        .eq(1 + y + y**2 * factor)
    )


_Y = RandomVariable("X", range=(a, b))


@derivation(given=["b > 0", "lambda > 0"])
def bennett_moment_bound() -> object:
    factor = (exp(lam * b) - 1 - lam * b) / b**2
    return (
        calc(Expect(exp(lam * _Y)))
        .le(Expect(1 + lam * _Y + factor * _Y**2), using=[exp_quadratic_bound])
        .eq(1 + lam * Expect(_Y) + factor * Expect(_Y**2), why="linearity")
        .le(exp(lam * Expect(_Y) + factor * Expect(_Y**2)))
    )


_Ys = independent_variables("X", n, range=(a, b))
_deviation, _second_moment = Sum(_Ys[i] - Expect(_Ys[i]), (i, 1, n)), Sum(Expect(_Ys[i] ** 2), (i, 1, n))


@derivation(given=["b > 0", "lambda > 0"])
def bennett_moment_bound_sum() -> object:
    factor = (exp(lam * b) - 1 - lam * b) / b**2
    return (
        calc(Expect(exp(lam * _deviation)))
        .eq(Product(Expect(exp(lam * (_Ys[i] - Expect(_Ys[i])))), (i, 1, n)), why="independence")
        .le(Product(exp(factor * Expect(_Ys[i] ** 2)), (i, 1, n)), using=[bennett_moment_bound])
        .eq(exp(factor * _second_moment))
    )


@derivation(given=lambda: [b > 0, y > 0, _second_moment <= v])
def bennett_chernoff_bound() -> object:
    optimum, factor = log(1 + y) / b, (y - log(1 + y)) / b**2
    return (
        calc(Prob(_deviation >= y * v / b))
        .le(exp(-optimum * y * v / b) * Expect(exp(optimum * _deviation)), why="Markov's inequality")
        .le(exp(-optimum * y * v / b) * exp(_second_moment * factor), using=[bennett_moment_bound_sum])
        .le(exp(-optimum * y * v / b) * exp(v * factor))
        .eq(exp(-v / b**2 * ((1 + y) * log(1 + y) - y)))
    )


@derivation(
    given=lambda: [b > 0, t > 0, v > 0, _second_moment <= v],
    using=[bennett_chernoff_bound],
    title="Bennett's inequality",
    kind="theorem",
)
def bennett() -> object:
    ratio = b * t / v
    return Prob(_deviation >= t) <= exp(-v / b**2 * ((1 + ratio) * log(1 + ratio) - ratio))


@derivation(given=["y >= 0"])
def bennett_rate_bound() -> object:
    return (1 + y) * log(1 + y) - y >= y**2 / (2 + 2 * y / 3)


@derivation(given=lambda: [b > 0, t > 0, v > 0, _second_moment <= v], title="Bernstein's inequality", kind="theorem")
def bernstein() -> object:
    ratio = b * t / v
    return (
        calc(Prob(_deviation >= t))
        .le(exp(-v / b**2 * ((1 + ratio) * log(1 + ratio) - ratio)), using=[bennett])
        .le(exp(-v / b**2 * ratio**2 / (2 + 2 * ratio / 3)), using=[bennett_rate_bound])
        .eq(exp(-(t**2) / (2 * v + 2 * b * t / 3)))
    )


_Ws = independent_variables("X", n, range=(-b, b))


@derivation(given=lambda: [b > 0, t > 0, v > 0, Sum(Expect(_Ws[i] ** 2), (i, 1, n)) <= v], kind="corollary")
def bernstein_two_sided() -> object:
    deviation = Sum(_Ws[i] - Expect(_Ws[i]), (i, 1, n))
    return (
        calc(Prob(Abs(deviation) >= t))
        .le(Prob(deviation >= t) + Prob(-deviation >= t), why="union bound")
        .le(2 * exp(-(t**2) / (2 * v + 2 * b * t / 3)), using=[bernstein])
    )
