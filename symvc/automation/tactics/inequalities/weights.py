"""Search numerically for the weights with which Hölder's inequality bounds a cyclic sum tightly enough.

A weight is a product of powers of the factors of its term, times or over a linear form with small coefficients.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import ceil, floor, gcd, prod

import numpy as np
from numpy.typing import NDArray

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context
from symvc.automation.tactics.arithmetic.abstraction import get_degree
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles.polynomials import Exponent, Powers, powers_to_term, sort_powers
from symvc.kernel.terms import Term, add, substitute

SAMPLE_COUNT, SCREENING_COUNT = 400, 16
MAX_LINEAR_FORMS, MAX_PRODUCTS, MAX_PROPOSALS = 600, 50, 4

type Array = NDArray[np.float64]


def find_weights(context: Context, terms: Sequence[Term], bound: Term, exponent: int) -> Iterator[list[Term]]:
    """Yield weights for `terms` that keep the sum on the same side of `bound` at every sample point, simplest first."""
    variables = sorted(add(*terms).free, key=lambda x: x.name)
    rotations = _match_rotations(context, terms, variables)
    factors = {
        base: e for base, e in sort_powers(context.simplifier.derive_factorization(terms[0])[2].items()) if base.free
    }
    options = [_list_exponents(base, e, exponent) for base, e in factors.items()]
    if rotations is None or len(variables) < 2 or prod(map(len, options)) > MAX_PRODUCTS:
        return
    evaluator = context.get_or_compute("weight_samples", lambda: context.sampler.sample(SAMPLE_COUNT))
    scorer = _Scorer(evaluator, terms, bound, exponent)
    coordinates = np.array([scorer.evaluate([rotation[x] for x in variables]) for rotation in rotations])
    base_values = {base: scorer.evaluate([substitute(base, rotation) for rotation in rotations]) for base in factors}
    forms = _list_linear_forms(len(variables))
    form_values = np.einsum("fv,tvp->ftp", np.array(forms), coordinates)
    products = [dict(zip(factors, choice, strict=True)) for choice in product(*options)]
    products = [powers for powers in products if powers != factors]  # these weights restate the goal
    shapes = sorted(
        product(products, (0, 1, -1)), key=lambda shape: _estimate_degree(factors, shape[0], shape[1], exponent)
    )
    proposal_count = 0
    for powers, form_exponent in shapes:
        with np.errstate(all="ignore"):
            values = prod(
                (base_values[base] ** float(e) for base, e in powers.items()), start=np.ones_like(scorer.terms)
            )
            index = scorer.select_best(values, form_values if form_exponent else form_values[:1], form_exponent)
        if index is not None:
            form = add(
                *(coefficient * x for coefficient, x in zip(forms[index], variables, strict=True) if coefficient)
            )
            weight = powers_to_term((b, e) for b, e in [*powers.items(), (form, form_exponent)] if e)
            yield [substitute(weight, rotation) for rotation in rotations]
            if (proposal_count := proposal_count + 1) == MAX_PROPOSALS:
                return


def _match_rotations(context: Context, terms: Sequence[Term], variables: list[Term]) -> list[dict[Term, Term]] | None:
    """Return for each of `terms` the rotation of `variables` that maps the first term to it."""
    shifts = reversed(range(len(variables)))
    rotations = [dict(zip(variables, variables[shift:] + variables[:shift], strict=True)) for shift in shifts]
    by_image = {context.normalize(substitute(terms[0], rotation)): rotation for rotation in rotations}
    return [by_image[term] for term in terms] if by_image.keys() >= set(terms) else None


def _list_exponents(base: Term, exponent: Exponent, holder_exponent: int) -> list[Exponent]:
    """Return the exponents to try in the weight, for a `base` that has `exponent` in the term."""
    half = Fraction(exponent, 2)
    is_half_allowed = holder_exponent == -1 and base.op == "var"
    return sorted({0, floor(exponent), ceil(exponent), half if is_half_allowed else int(half)})


def _list_linear_forms(variable_count: int) -> list[tuple[int, ...]]:
    limit = max(2, int(MAX_LINEAR_FORMS ** (1 / variable_count)))
    return sorted(
        (form for form in product(range(limit), repeat=variable_count) if gcd(*form) == 1 and len(set(form)) > 1),
        key=sum,
    )


def _estimate_degree(factors: Powers, powers: Powers, form_exponent: int, r: int) -> float:
    """Estimate the degree of the condition that the weight leaves. Denominators dominate, as each term has its own."""
    degree = 0.0
    weight = [(get_degree(base), base.op == "add", powers[base], e) for base, e in factors.items()]
    for base_degree, is_sum, in_weight, in_term in [*weight, (1, True, form_exponent, 0)]:
        for exponent in (in_weight * abs(1 - r), in_weight * (1 - r) + in_term * r):
            degree += base_degree * float(exponent if exponent > 0 else -exponent * (4 if is_sum else 2))
    return degree


class _Scorer:
    """Measures the fraction of the margin between a sum and its bound that remains after Hölder's inequality."""

    def __init__(self, evaluator: BatchEvaluator, terms: Sequence[Term], bound: Term, exponent: int) -> None:
        self.evaluator, self.exponent = evaluator, exponent
        self.points = np.arange(len(evaluator))
        with np.errstate(all="ignore"):
            margins = np.abs(self.evaluate(terms).sum(axis=0) / self.evaluate([bound])[0] - 1)
        self.points = np.flatnonzero(np.isfinite(margins) & (margins > 1e-7))
        self.terms, self.bound = self.evaluate(terms), self.evaluate([bound])[0]
        self.screening_points = np.argsort(margins[self.points], kind="stable")[: 4 * SCREENING_COUNT : 4]

    def evaluate(self, terms: Sequence[Term]) -> Array:
        spend_effort(len(terms) * len(self.evaluator) // 2)
        return np.array([list(map(float, self.evaluator.evaluate(term))) for term in terms])[:, self.points]

    def select_best(self, factor: Array, forms: Array, form_exponent: int) -> int | None:
        """Return the index of the form with the best weights `factor * form**form_exponent`, if they suffice."""
        indices, r = np.arange(len(forms)), self.exponent
        for points in (self.screening_points, np.arange(len(self.points))):
            weights, terms = factor[:, points] * forms[indices][:, :, points] ** form_exponent, self.terms[:, points]
            spend_effort(60 + weights.size // 30)
            estimate = (weights.sum(axis=1) ** (r - 1) * (weights ** (1 - r) * terms**r).sum(axis=1)) ** (1 / r)
            scores = ((estimate - self.bound[points]) / (terms.sum(axis=0) - self.bound[points])).min(axis=1, initial=1)
            indices, scores = indices[scores > -1e-6], scores[scores > -1e-6]
        return int(indices[np.argmax(scores.round(6))]) if len(indices) and len(self.points) else None
