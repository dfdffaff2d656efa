"""Martingales

The Chernoff method needs no independence. It is enough that each term is centred, given the past.
"""

from sympy import Abs, IndexedBase, Sum, exp, symbols

from symvc.derivations.chain import calc
from symvc.derivations.results import derivation
from symvc.probability import Expect, Filtration, Prob, RandomSequence
from symvc.theory.concentration import hoeffding_lemma

n, i = symbols("n i", integer=True)
t, lam = symbols("t lambda")
D, F, c = RandomSequence("D"), Filtration("F"), IndexedBase("c")
_total, _squares = Sum(D[i], (i, 1, n)), Sum(c[i] ** 2, (i, 1, n))
_DIFFERENCES = [
    "n >= 0",
    "ForAll(-c[i] <= D[i] <= c[i], (i, 1, n))",
    "ForAll(Measurable(D[i], given=F[i]), (i, 1, n))",
    "ForAll(Expect(D[i], given=F[i - 1]) == 0, (i, 1, n))",
]


@derivation(given=_DIFFERENCES, using=[hoeffding_lemma])
def azuma_moment_bound() -> object:
    """By induction: condition on the past, and apply Hoeffding's lemma to the last term."""
    return Expect(exp(lam * _total)) <= exp(lam**2 * _squares / 2)


@derivation(given=[*_DIFFERENCES, t >= 0, _squares > 0], title="Azuma's inequality", kind="theorem")
def azuma() -> object:
    optimum = t / _squares
    return (
        calc(Prob(_total >= t))
        .le(exp(-optimum * t) * Expect(exp(optimum * _total)), why="Markov's inequality")
        .le(exp(-optimum * t) * exp(optimum**2 * _squares / 2), using=[azuma_moment_bound])
        .eq(exp(-(t**2) / (2 * _squares)))
    )


@derivation(given=[*_DIFFERENCES, t >= 0, _squares > 0], title="Azuma's inequality, two-sided", kind="corollary")
def azuma_two_sided() -> object:
    return (
        calc(Prob(Abs(_total) >= t))
        .le(Prob(_total >= t) + Prob(-_total >= t), why="union bound")
        .le(2 * exp(-(t**2) / (2 * _squares)), using=[azuma])
    )
