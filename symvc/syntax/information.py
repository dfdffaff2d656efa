"""Entropies and divergences on the outcomes 1, ..., n. Each is an abbreviation of a sum."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symvc.kernel.lowering import Definition
from symvc.kernel.terms import INTEGER, ONE, TWO, ZERO, Term, make_fresh_variable, make_term, make_variable, substitute

_X, _Y = make_variable("x"), make_variable("y")


def _subtract(left: Term, right: Term) -> Term:
    return make_term("add", left, make_term("neg", right))


def _divide(numerator: Term, denominator: Term) -> Term:
    return make_term("div", numerator, denominator)


_PRODUCT = make_term("mul", _X, make_term("log", _Y))
XLOGY = Definition("xlogy", (_X, _Y), make_term("piecewise", make_term("eq", _X, ZERO), ZERO, _PRODUCT))


def make_binary_divergence(p: Term, q: Term) -> Term:
    p_complement, q_complement = _subtract(ONE, p), _subtract(ONE, q)
    return make_term("add", XLOGY(p, _divide(p, q)), XLOGY(p_complement, _divide(p_complement, q_complement)))


def make_binary_entropy(p: Term) -> Term:
    return _subtract(make_term("neg", XLOGY(p, p)), XLOGY(_subtract(ONE, p), _subtract(ONE, p)))


class Outcomes(NamedTuple):
    """The range of `index`. The arguments of each method are terms in it: probabilities, and then random variables."""

    variable: Term
    lo: Term
    hi: Term

    def make_sum(self, body: Term) -> Term:
        return make_term("sum", self.variable, body, self.lo, self.hi)

    def make_pmf_condition(self, p: Term) -> Term:
        signs = make_term("every", self.variable, make_term("ge", p, ZERO), self.lo, self.hi)
        return make_term("and", signs, make_term("eq", self.make_sum(p), ONE))

    def make_divergence(self, p: Term, q: Term) -> Term:
        return self.make_sum(XLOGY(p, _divide(p, q)))

    def make_total_variation(self, p: Term, q: Term) -> Term:
        return _divide(self.make_sum(make_term("abs", _subtract(p, q))), TWO)

    def make_squared_hellinger(self, p: Term, q: Term) -> Term:
        return self.make_sum(make_term("pow", _subtract(make_term("sqrt", p), make_term("sqrt", q)), TWO))

    def make_chi_square(self, p: Term, q: Term) -> Term:
        return self.make_sum(_divide(make_term("pow", _subtract(p, q), TWO), q))

    def make_entropy(self, p: Term, *variables: Term) -> Term:
        """Return the entropy of `p`, or of `variables`: the mean of -log of the probability of their values."""
        if not variables:
            return make_term("neg", self.make_sum(XLOGY(p, p)))
        other = make_fresh_variable(make_variable("j", INTEGER), [p, *variables, *self])
        shift = {self.variable: other}
        agreements = (make_term("eq", x, substitute(x, shift)) for x in dict.fromkeys(variables))
        # The outcome's own term stands apart, so that the logarithm is defined by the signs alone.
        indicators = (make_term("indicator", x) for x in (make_term("ne", self.variable, other), *agreements))
        rest = make_term("sum", other, make_term("mul", substitute(p, shift), *indicators), self.lo, self.hi)
        return make_term("neg", self.make_sum(XLOGY(p, make_term("add", p, rest))))

    def make_conditional_entropy(self, p: Term, variables: Sequence[Term], conditions: Sequence[Term]) -> Term:
        joint = self.make_entropy(p, *variables, *conditions)
        return _subtract(joint, self.make_entropy(p, *conditions)) if conditions else joint

    def make_information(self, p: Term, x: Sequence[Term], y: Sequence[Term], conditions: Sequence[Term]) -> Term:
        before, after = (self.make_conditional_entropy(p, x, known) for known in (conditions, (*y, *conditions)))
        return _subtract(before, after)


class Measure(NamedTuple):
    """A function of text, as in `KL(p[i], q[i], (i, 1, n))`. Random variables follow the range."""

    build: Callable[..., Term]  # from the outcomes, the distributions and the variables
    distribution_count: int
    min_variable_count: int | None = None  # None if it takes no variables


MEASURES = frozendict(
    Pmf=Measure(Outcomes.make_pmf_condition, 1),
    KL=Measure(Outcomes.make_divergence, 2),
    TotalVariation=Measure(Outcomes.make_total_variation, 2),
    SquaredHellinger=Measure(Outcomes.make_squared_hellinger, 2),
    ChiSquareDivergence=Measure(Outcomes.make_chi_square, 2),
    Entropy=Measure(Outcomes.make_entropy, 1, 0),
    ConditionalEntropy=Measure(lambda outcomes, p, x, *known: outcomes.make_conditional_entropy(p, [x], known), 1, 2),
    MutualInformation=Measure(lambda outcomes, p, x, y, *known: outcomes.make_information(p, [x], [y], known), 1, 2),
)


def make_measure(name: str, distributions: Sequence[Term], outcomes: Outcomes, variables: Sequence[Term]) -> Term:
    """Return the measure `name`. The arguments may have a real variable in place of the index. Raise ValueError."""
    build, distribution_count, min_variable_count = MEASURES[name]
    has_variables = not variables if min_variable_count is None else len(variables) >= min_variable_count
    if len(distributions) != distribution_count or not has_variables:
        arguments = [*("p[i]", "q[i]")[:distribution_count], "(i, 1, n)", *("X[i]", "Y[i]")[: min_variable_count or 0]]
        raise ValueError(f"{name} takes arguments as in {name}({', '.join(arguments)})")
    index = {make_variable(outcomes.variable.name): outcomes.variable}
    return build(outcomes, *(substitute(term, index) for term in (*distributions, *variables)))
