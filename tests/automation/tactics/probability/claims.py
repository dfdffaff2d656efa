"""Typical lecture steps, grouped by truth value. None needs a hint other than the lemmas in `using`."""

from typing import NamedTuple

from sympy import Abs, Eq, IndexedBase, Max, Min, Ne, Product, Rational, Sum, cosh, exp, log, sqrt, symbols

from symvc import ForAll, theory
from symvc.kernel.problem import Lemma
from symvc.probability import (
    Distribution,
    Event,
    Every,
    Expect,
    FunctionClass,
    Indicator,
    Inf,
    Prob,
    RandomVariable,
    Sign,
    Signs,
    Some,
    SumOver,
    Sup,
    Var,
    fixed,
    independent_variables,
)
from symvc.syntax.problem import parse_problem


class ProbabilityClaim(NamedTuple):
    claim: object
    given: tuple = ()
    using: tuple = ()

    @property
    def problem(self):
        return parse_problem(self.claim, self.given)

    @property
    def lemmas(self):
        return [Lemma(result.name, result.statement) for result in self.using]


m, i, j, N = symbols("m i j N", integer=True)
a, b, p, mu, v, x = symbols("a b p mu v x")
t, eps, s = symbols("t epsilon s", positive=True)
c = IndexedBase("c")
D = Distribution("D")
S, z, sigma = D.sample("S", m), D.point("z"), Signs("sigma", m)
T = S.ghost()
G, K = FunctionClass("G", D, range=(0, 1)), FunctionClass("K", D, range=(0, 1), size=N)
H, unbounded_class = FunctionClass("H", D, values=(-1, 1)), FunctionClass("F", D)
g, k, h, f = G.member("g"), K.member("k"), H.member("h"), D.function("f", range=(0, 1))
learned = G.learner("A")(S)
X, Y = RandomVariable("X", range=(0, 1)), RandomVariable("Y", range=(-1, 2))
W, U = RandomVariable("W", range=(1, 3), independent=True), RandomVariable("U", variance=v, mean=mu)
V = RandomVariable("V", variance=1, independent=True)
positive, unconstrained = RandomVariable("Z", range=(0, None), mean=mu), RandomVariable("Q")
centred, bernoulli = RandomVariable("C", range=(a, b), mean=0), RandomVariable("B", values=(0, 1), mean=p)
Xs, Us, Cs = X.copies(m), U.copies(m), centred.copies(m)
Is = independent_variables("I", m, range=(0, 1))
A, B, C = Event("A1"), Event("A2"), Event("A3")


def make_sum(term):
    return Sum(term, (i, 1, m))


def make_mean(term):
    return make_sum(term) / m


def make_running_mean(count):
    return Sum(Xs[i], (i, 1, count)) / count


def make_generalization_gap(member):
    return Expect(member(z), over=z) - make_mean(member(S[i]))


def make_complexity(member):
    return Expect(Sup(member, make_mean(sigma[i] * member(S[i]))))


def make_tail_bound(value, exponent):
    return Prob(value - Expect(value) >= t) <= exp(exponent)


TRUE = {
    "linearity": ProbabilityClaim(Eq(Expect(2 * X - a * Y + 1), 2 * Expect(X) - a * Expect(Y) + 1)),
    "variance": ProbabilityClaim(Eq(Var(Y), Expect(Y**2) - Expect(Y) ** 2)),
    "Hoeffding for a sample prefix": ProbabilityClaim(
        Prob(make_running_mean(j) - Expect(X) >= t) <= exp(-2 * j * t**2), ("1 <= j <= m",), (theory.hoeffding,)
    ),
    "a union over running means": ProbabilityClaim(
        Prob(Some(j, (j >= 1) & (j <= m) & (make_running_mean(j) >= t)))
        <= Sum(Prob(make_running_mean(j) >= t), (j, 1, m))
    ),
    "variance, unbounded": ProbabilityClaim(Eq(Expect(U**2), v + mu**2)),
    "variance scales": ProbabilityClaim(Eq(Var(a * U + b), a**2 * v)),
    "variance is not negative": ProbabilityClaim(Expect(Y) ** 2 <= Expect(Y**2)),
    "variance in an interval": ProbabilityClaim(Var(X) <= Rational(1, 4)),
    "variance of a Bernoulli variable": ProbabilityClaim(Eq(Var(bernoulli), p * (1 - p))),
    "independent product": ProbabilityClaim(Eq(Expect(X * W), Expect(X) * Expect(W))),
    "independent variances add": ProbabilityClaim(Eq(Var(X + W), Var(X) + Var(W))),
    "independent variances add, unbounded": ProbabilityClaim(Eq(Var(U + V), v + 1)),
    "variance of a mean": ProbabilityClaim(Eq(Var(make_mean(Xs[i])), Var(X) / m)),
    "variance of a mean, unbounded": ProbabilityClaim(Eq(Var(make_mean(Us[i])), v / m)),
    "variance of a sum": ProbabilityClaim(Eq(Var(make_sum(Is[i])), make_sum(Var(Is[i])))),
    "an unbiased estimate": ProbabilityClaim(Eq(Expect(make_mean(f(S[i]))), Expect(f(z)))),
    "Markov": ProbabilityClaim(Prob(positive >= t) <= mu / t),
    "Markov, relative": ProbabilityClaim(Prob(positive >= t * mu) <= 1 / t, (mu > 0,)),
    "reverse Markov": ProbabilityClaim(Prob(X > x) >= (Expect(X) - x) / (1 - x), (x > 0, x < 1)),
    "Chebyshev": ProbabilityClaim(Prob(Abs(U - mu) >= t) <= v / t**2),
    "Chebyshev, with a number": ProbabilityClaim(Prob(Abs(V - Expect(V)) < 10) >= Rational(99, 100)),
    "weak law": ProbabilityClaim(
        Prob(Abs(make_mean(Xs[i]) - Expect(X)) >= t) <= Var(X) / (m * t**2), using=(theory.chebyshev,)
    ),
    "Chernoff": ProbabilityClaim(Prob(make_sum(Xs[i]) >= t) <= exp(-s * t) * Expect(exp(s * make_sum(Xs[i])))),
    "exp preserves an event": ProbabilityClaim(Eq(Prob(Y >= t), Prob(exp(s * Y) >= exp(s * t)))),
    "factorising": ProbabilityClaim(Eq(Expect(exp(s * make_sum(Xs[i]))), Expect(exp(s * X)) ** m)),
    "factorising a product": ProbabilityClaim(Eq(Expect(Product(Is[i], (i, 1, m))), Product(Expect(Is[i]), (i, 1, m)))),
    "moments of a Bernoulli variable": ProbabilityClaim(Eq(Expect(exp(s * bernoulli)), 1 - p + p * exp(s))),
    "Hoeffding's lemma": ProbabilityClaim(
        Expect(exp(s * centred)) <= exp(s**2 * (b - a) ** 2 / 8), (a < b,), (theory.hoeffding_lemma,)
    ),
    "Hoeffding's lemma, m times": ProbabilityClaim(
        Expect(exp(s * make_sum(Cs[i]))) <= exp(m * s**2 * (b - a) ** 2 / 8), (a < b,), (theory.hoeffding_lemma,)
    ),
    "Hoeffding for a sum": ProbabilityClaim(make_tail_bound(make_sum(Xs[i]), -2 * t**2 / m), using=(theory.hoeffding,)),
    "Hoeffding for one function": ProbabilityClaim(
        Prob(Abs(make_generalization_gap(g)) > t) <= 2 * exp(-2 * m * t**2), using=(theory.hoeffding_two_sided,)
    ),
    "Hoeffding, inverted": ProbabilityClaim(
        Prob(make_generalization_gap(g) <= sqrt(log(1 / x) / (2 * m))) >= 1 - x, (x > 0, x < 1), (theory.hoeffding,)
    ),
    "McDiarmid on signs": ProbabilityClaim(
        make_tail_bound(Sup(h, make_generalization_gap(h)), -m * t**2 / 2), using=(theory.mcdiarmid,)
    ),
    "McDiarmid, two-sided": ProbabilityClaim(
        Prob(Abs(Sup(g, make_generalization_gap(g)) - Expect(Sup(g, make_generalization_gap(g)))) >= t)
        <= 2 * exp(-2 * m * t**2),
        using=(theory.mcdiarmid,),
    ),
    "McDiarmid on a supremum of absolute values": ProbabilityClaim(
        make_tail_bound(Sup(g, Abs(make_generalization_gap(g))), -2 * m * t**2), using=(theory.mcdiarmid,)
    ),
    "Hoeffding for weighted signs": ProbabilityClaim(
        Prob(make_sum(sigma[i] * c[i]) >= t) <= exp(-(t**2) / (2 * make_sum(c[i] ** 2))),
        (make_sum(c[i] ** 2) > 0,),
        (theory.hoeffding_sum,),
    ),
    "a finite class, in one step": ProbabilityClaim(
        Prob(Every(k, make_generalization_gap(k) <= sqrt(log(N / x) / (2 * m)))) >= 1 - x,
        (x > 0, x < 1),
        (theory.hoeffding,),
    ),
    "unequal variances": ProbabilityClaim(
        Eq(Var(make_sum(independent_variables("J", m, variance=c[i])[i])), make_sum(c[i]))
    ),
    "a random walk": ProbabilityClaim(Expect(Abs(make_sum(sigma[i]))) <= sqrt(m)),
    "some Bernoulli variable is 1": ProbabilityClaim(Prob(~ForAll(Eq(bernoulli.copies(m)[i], 0), (i, 1, m))) <= m * p),
    "the excess risk of a minimiser": ProbabilityClaim(
        Expect(learned(z), over=z) - Inf(g, Expect(g(z))) <= 2 * Sup(g, Abs(make_generalization_gap(g))),
        (fixed(S), Every(g, make_mean(learned(S[i])) <= make_mean(g(S[i])))),
    ),
    "one sign": ProbabilityClaim(Eq(Expect(exp(x * Sign("r"))), cosh(x))),
    "weighted signs": ProbabilityClaim(Eq(Expect(make_sum(sigma[i] * c[i]) ** 2), make_sum(c[i] ** 2))),
    "moments of weighted signs": ProbabilityClaim(
        Eq(Expect(exp(s * make_sum(sigma[i] * c[i]))), Product(cosh(s * c[i]), (i, 1, m)))
    ),
    "Jensen for exp": ProbabilityClaim(exp(s * Expect(Y)) <= Expect(exp(s * Y))),
    "Jensen for log": ProbabilityClaim(Expect(log(W)) <= log(Expect(W))),
    "Jensen for a root": ProbabilityClaim(Expect(sqrt(W)) <= sqrt(Expect(W))),
    "Jensen for a reciprocal": ProbabilityClaim(1 / Expect(W) <= Expect(1 / W)),
    "Jensen for abs": ProbabilityClaim(Abs(Expect(U)) <= Expect(Abs(U))),
    "Jensen for max": ProbabilityClaim(Max(Expect(X), Expect(Y)) <= Expect(Max(X, Y))),
    "Jensen for min": ProbabilityClaim(Expect(Min(X, Y)) <= Min(Expect(X), Expect(Y))),
    "first and second moments": ProbabilityClaim(Expect(Abs(Y)) <= sqrt(Expect(Y**2))),
    "Cauchy-Schwarz": ProbabilityClaim(Expect(X * Y) ** 2 <= Expect(X**2) * Expect(Y**2)),
    "complement": ProbabilityClaim(Eq(Prob(~A), 1 - Prob(A))),
    "inclusion and exclusion": ProbabilityClaim(Eq(Prob(A | B), Prob(A) + Prob(B) - Prob(A & B))),
    "union of three": ProbabilityClaim(Prob(A | B | C) <= Prob(A) + Prob(B) + Prob(C)),
    "intersection of two likely events": ProbabilityClaim(
        Prob(A & B) >= 1 - a - b, (Prob(A) >= 1 - a, Prob(B) >= 1 - b)
    ),
    "total probability": ProbabilityClaim(
        Eq(Prob(B), Prob(B, given=A) * Prob(A) + Prob(B, given=~A) * Prob(~A)), (Prob(A) > 0, Prob(A) < 1)
    ),
    "Bayes": ProbabilityClaim(Eq(Prob(A, given=B), Prob(B, given=A) * Prob(A) / Prob(B)), (Prob(A) > 0, Prob(B) > 0)),
    "independent events": ProbabilityClaim(Eq(Prob((X > t) & (W > s)), Prob(X > t) * Prob(W > s))),
    "conditioning on a sample": ProbabilityClaim(
        Eq(Prob(make_mean(f(S[i]) - f(T[i])) > t), Expect(Prob(make_mean(f(S[i]) - f(T[i])) > t, over=S)))
    ),
    "union over a class": ProbabilityClaim(
        Prob(Some(k, make_generalization_gap(k) > t)) <= SumOver(k, Prob(make_generalization_gap(k) > t))
    ),
    "union with one bound": ProbabilityClaim(
        Prob(Some(k, make_generalization_gap(k) > t)) <= N * x, (Every(k, Prob(make_generalization_gap(k) > t) <= x),)
    ),
    "union over indices": ProbabilityClaim(
        Prob(Sup(i, Is[i], where=(1 <= i) & (i <= m)) > t) <= make_sum(Prob(Is[i] > t))
    ),
    "zero loss at every sample point": ProbabilityClaim(
        Eq(Prob(ForAll(Eq(f(S[i]), 0), (i, 1, m))), Prob(Eq(f(z), 0)) ** m)
    ),
    "no training error": ProbabilityClaim(
        Eq(Prob(Eq(make_mean(Indicator(f(S[i]) > t)), 0)), (1 - Prob(f(z) > t)) ** m)
    ),
    "sup of means": ProbabilityClaim(Sup(g, Expect(g(z))) <= Expect(Sup(g, g(z)))),
    "inf of means": ProbabilityClaim(Expect(Inf(g, g(z))) <= Inf(g, Expect(g(z)))),
    "sup is subadditive": ProbabilityClaim(
        Sup(g, g(S[1]) + g(z)) <= Sup(g, g(S[1])) + Sup(g, g(z)), (fixed(S), fixed(z))
    ),
    "complexity is not negative": ProbabilityClaim(make_complexity(g) >= 0),
    "signs have mean 0": ProbabilityClaim(Eq(Sup(g, Expect(make_mean(sigma[i] * g(S[i])))), 0)),
    "complexity of a shifted class": ProbabilityClaim(
        Eq(Expect(Sup(g, make_mean(sigma[i] * (2 * g(S[i]) + f(S[i]))))), 2 * make_complexity(g))
    ),
    "symmetrisation, negated gap": ProbabilityClaim(
        Expect(Sup(g, -make_generalization_gap(g))) <= Expect(Sup(g, make_mean(g(S[i]) - g(T[i]))))
    ),
    "a learned member": ProbabilityClaim(
        Prob(make_generalization_gap(learned) > t) <= Prob(Sup(g, make_generalization_gap(g)) > t)
    ),
    "a maximum over a finite class": ProbabilityClaim(Expect(Sup(k, k(z))) <= SumOver(k, Expect(k(z)))),
    "a supremum of numbers": ProbabilityClaim(Eq(Sup(x, x * (1 - x)), Rational(1, 4))),
    "an infimum of numbers": ProbabilityClaim(Eq(Inf(x, 1 / x, where=x > 0), 0)),
    "the optimal exponent": ProbabilityClaim(Inf(x, exp(x**2 / 2 - x * t), where=x > 0) <= exp(-(t**2) / 2)),
    "the optimal Chernoff bound": ProbabilityClaim(
        Prob(Y >= t) <= Inf(x, exp(-x * t) * Expect(exp(x * Y)), where=x > 0)
    ),
}

FALSE = {
    "E and sup exchanged": ProbabilityClaim(Expect(Sup(g, g(z))) <= Sup(g, Expect(g(z)))),
    "E and sup exchanged, with signs": ProbabilityClaim(
        make_complexity(g) <= Sup(g, Expect(make_mean(sigma[i] * g(S[i]))))
    ),
    "a prefix mean has the variance of the full mean": ProbabilityClaim(
        Var(make_running_mean(j)) <= Var(X) / m, ("1 <= j <= m",)
    ),
    "a union over running means is its last event": ProbabilityClaim(
        Prob(Some(j, (j >= 1) & (j <= m) & (make_running_mean(j) >= t))) <= Prob(make_running_mean(m) >= t)
    ),
    "Jensen reversed": ProbabilityClaim(Expect(exp(s * Y)) <= exp(s * Expect(Y))),
    "Jensen reversed, for log": ProbabilityClaim(log(Expect(W)) <= Expect(log(W))),
    "a product without independence": ProbabilityClaim(Eq(Expect(X * Y), Expect(X) * Expect(Y))),
    "variances without independence": ProbabilityClaim(Eq(Var(X + Y), Var(X) + Var(Y))),
    "signs without a ghost sample": ProbabilityClaim(
        Eq(Expect(Sup(g, make_generalization_gap(g))), Expect(Sup(g, make_mean(sigma[i] * (Expect(g(z)) - g(S[i]))))))
    ),
    "a union bound as an equality": ProbabilityClaim(Eq(Prob(A | B), Prob(A) + Prob(B))),
    "a union over a class as an equality": ProbabilityClaim(
        Eq(Prob(Some(k, make_generalization_gap(k) > t)), SumOver(k, Prob(make_generalization_gap(k) > t)))
    ),
    "McDiarmid with 1/m on signs": ProbabilityClaim(
        make_tail_bound(Sup(h, make_generalization_gap(h)), -2 * m * t**2), using=(theory.mcdiarmid,)
    ),
    "Hoeffding for a learned member": ProbabilityClaim(
        Prob(-make_generalization_gap(learned) >= t) <= exp(-2 * m * t**2), using=(theory.hoeffding,)
    ),
    "Hoeffding for a learned member, two-sided": ProbabilityClaim(
        Prob(Abs(make_generalization_gap(learned)) > t) <= 2 * exp(-2 * m * t**2), using=(theory.hoeffding_two_sided,)
    ),
    "a learned member is unbiased": ProbabilityClaim(Eq(Expect(make_generalization_gap(learned)), 0)),
    "symmetrisation as an equality": ProbabilityClaim(
        Eq(Expect(Sup(g, make_generalization_gap(g))), 2 * make_complexity(g))
    ),
    "Markov without a sign": ProbabilityClaim(Prob(Y >= t) <= Expect(Y) / t),
    "Chebyshev without the square": ProbabilityClaim(Prob(Abs(U - mu) >= t) <= v / t),
    "Hoeffding with a wrong constant": ProbabilityClaim(
        make_tail_bound(make_mean(Xs[i]), -8 * m * t**2), using=(theory.hoeffding,)
    ),
    "sup is additive": ProbabilityClaim(
        Eq(Sup(g, g(S[1]) + g(z)), Sup(g, g(S[1])) + Sup(g, g(z))), (fixed(S), fixed(z))
    ),
    "a supremum is attained strictly": ProbabilityClaim(Prob(Sup(g, g(z)) >= t) <= Prob(Some(g, g(z) > t))),
    "conditioning on a null event": ProbabilityClaim(Prob(B, given=A) <= 1),
    "the variance of a mean does not shrink": ProbabilityClaim(Eq(Var(make_mean(Xs[i])), Var(X))),
    "two entries are always independent": ProbabilityClaim(
        Eq(Expect(Xs[i] * Xs[j]), Expect(X) ** 2), (1 <= i, i <= m, 1 <= j, j <= m)
    ),
}

# These hold in every finite model, yet are false, or not defined, in some infinite one.
TRUE_ONLY_IF_FINITE = {
    "a mean need not exist": ProbabilityClaim(Eq(Expect(unconstrained + 1), Expect(unconstrained) + 1)),
    "a variance need not exist": ProbabilityClaim(Var(positive) >= 0),
    "a class need not be bounded": ProbabilityClaim(
        Sup(unbounded_class.member("u"), unbounded_class.member("u")(z)) >= unbounded_class.member("u")(z), (fixed(z),)
    ),
    "a class need not be finite": ProbabilityClaim(G.size >= 1),
    "a supremum need not be attained": ProbabilityClaim(Prob(Sup(g, g(z)) >= t) <= Prob(Some(g, g(z) >= t))),
    "a strict bound need not hold for the supremum": ProbabilityClaim(Sup(g, g(z)) < 1, (fixed(z), Every(g, g(z) < 1))),
    "a growth function need not be finite": ProbabilityClaim(G.growth(m) >= 1, (m >= 1,)),
    "a dimension need not be finite": ProbabilityClaim(Ne(H.vcdim, -1)),
}
