"""Theorems that we take from the literature

These are all the results that symvc states without proof. The hypotheses of each are proved wherever it is used.
"""

# mypy: allow-untyped-decorators
from typing import Any

from sympy import Abs, Eq, IndexedBase, Ne, Rational, Sum, exp, sqrt, symbols

from symvc.derivations.results import cited
from symvc.printing.sympy import ForAll
from symvc.probability import Distribution, Every, Expect, FunctionClass, Inf, Prob, Some, max_growth

MOHRI = "M. Mohri, A. Rostamizadeh and A. Talwalkar. Foundations of Machine Learning. Second edition, MIT Press, 2018."
LAUER = "F. Lauer. An Interactive Journey into Machine Learning. mlweb.loria.fr."

m, d, i = symbols("m d i", integer=True)
t, c = symbols("t"), IndexedBase("c")
D = Distribution("D")
S, z, w = D.sample("S", m), D.point("z"), D.point("z'")
f, y = D.function("f"), D.function("y", values=(-1, 1))
H = FunctionClass("H", D, values=(-1, 1))
h, target, other, A = H.member("h"), H.member("c"), H.member("c'"), H.learner("A")


@cited(
    source=MOHRI,
    where="Theorem D.8",
    given=lambda: [
        t >= 0,
        Sum(c[i] ** 2, (i, 1, m)) > 0,
        ForAll(Every(S, Every(z, Abs(f(S) - f(S.replacing(i, z))) <= c[i])), (i, 1, m)),
    ],
    title="McDiarmid's inequality",
)
def mcdiarmid() -> object:
    """A function that no single point can move by much is close to its mean."""
    return Prob(f(S) - Expect(f(S)) >= t) <= exp(-2 * t**2 / Sum(c[i] ** 2, (i, 1, m)))


def _make_label_agreement() -> Any:
    return ForAll(Eq(target(S[i]), other(S[i])), (i, 1, m))


@cited(
    source=MOHRI,
    where="Theorem 3.20, in the range that its proof needs",
    given=lambda: [
        Eq(H.vcdim, d),
        d > 1,
        m > (d - 1) / 4,
        Every(S, Every(target, Every(other, _make_label_agreement() >> Every(z, Eq(A(S, target)(z), A(S, other)(z)))))),
    ],
    title="Lower bound, realizable case",
)
def realizable_lower_bound() -> object:
    """The learner $A$ knows the target $c$ only by its labels on the sample. Some target and distribution defeat it."""
    risk = Prob(Ne(A(S, target)(z), target(z)), over=z)
    return Some(D, Some(target, Prob(risk > (d - 1) / (32 * m)) >= Rational(1, 100)))


@cited(
    source=MOHRI,
    where="Theorem 3.23, in the range that its proof needs",
    given=lambda: [
        Eq(H.vcdim, d),
        d > 1,
        m > 64 * d / 5,
        Every(z, Some(w, Ne(y(w), y(z)) & Every(h, Eq(h(w), h(z))))),
    ],
    title="Lower bound, agnostic case",
)
def agnostic_lower_bound() -> object:
    """A point $z$ is an input with a label $y(z)$, and each input can come with either label."""
    best = Inf(h, Prob(Ne(h(z), y(z))))
    return Some(D, Prob(Prob(Ne(A(S)(z), y(z)), over=z) - best > sqrt(d / (320 * m))) >= Rational(1, 64))


@cited(source=LAUER, where="Sauer's Lemma", given=lambda: [m >= 0, m <= H.vcdim], title="Shattering", kind="lemma")
def shattering() -> object:
    """Every part of a shattered set is shattered."""
    return Eq(H.growth(m), 2**m)


@cited(source=LAUER, where="Sauer's Lemma", given=lambda: [m >= 0, H.vcdim <= d], title="The worst case", kind="lemma")
def growth_at_most() -> object:
    """By the definition of $B(m, d)$, no class of VC dimension $d$ or less has more dichotomies on $m$ points."""
    return H.growth(m) <= max_growth(m, d)


@cited(source=LAUER, where="Sauer's Lemma", given=["m >= 0", "d >= 0", "m*d == 0"], title="No choice", kind="lemma")
def sauer_base() -> object:
    """There is only one way to label no points, and a class that shatters no point has only one label for each."""
    return max_growth(m, d) <= 1


@cited(source=LAUER, where="Sauer's Lemma", given=["m >= 1", "d >= 1"], title="Sauer's split", kind="lemma")
def sauer_split() -> object:
    """
    Drop the last point. Let $H_1$ hold the patterns that are left, and $H_2$ those that occurred with both last labels.
    Their sizes add up to that of the class. The class shatters whatever $H_1$ shatters, and whatever $H_2$ shatters
    together with the last point.
    """
    return max_growth(m, d) <= max_growth(m - 1, d) + max_growth(m - 1, d - 1)
