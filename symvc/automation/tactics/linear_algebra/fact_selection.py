"""Choose the instances of the library that may prove a numeric goal."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from symvc.automation.proof_steps import split_conjunction
from symvc.automation.tactics.linear_algebra import gram
from symvc.automation.tactics.linear_algebra.convexity import iter_function_facts
from symvc.automation.tactics.linear_algebra.entries import get_sum_values, try_entry
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.automation.tactics.linear_algebra.properties import iter_instances
from symvc.automation.tactics.linear_algebra.subterms import (
    iter_operand_pairs,
    list_factors,
    list_free_subterms,
    list_written_forms,
)
from symvc.kernel.linear_algebra.language import multiply_matrices, transpose
from symvc.kernel.linear_algebra.operators import is_euclidean_norm
from symvc.kernel.terms import RELATIONS, Term, get_relation_difference, make_term
from symvc.kernel.theorem import Theorem

MAX_PAIRED_NORMS = 4


def add_sum_inequalities(numeric: NumericGoal) -> None:
    """Add the bounds on the norm of each sum of vectors whose inner product with itself is in the goal."""
    subterms = numeric.list_goal_subterms()
    pairs = (pair for term in subterms if term.op == "trace" for pair in iter_operand_pairs(term))
    vectors = dict.fromkeys(part for u, v in pairs if u is v for part in list_factors(u))
    name = "norm_of_sum" if any(map(is_euclidean_norm, subterms)) else "squared_norm_of_sum"
    sums = (vector for vector in vectors if vector.op == "matrix_sum")
    numeric.add_instances(try_entry(numeric.context, name, get_sum_values(vector)) for vector in sums)


def add_squares(numeric: NumericGoal, is_eager: bool = False) -> bool:
    """Add that the square of each vector that occurs is not negative, with each positive semidefinite weight."""
    context, algebra = numeric.context, numeric.algebra
    subterms = numeric.list_subterms()
    predicates = [p for fact in (*numeric.instances, *algebra.derived_facts) for p in split_conjunction(fact)]
    predicates = [context.cache_theorem(fact) for fact in predicates if fact.conclusion.op in ("psd", "pd")]
    formulas = [term for term in subterms if term.op in ("psd", "pd", "lt", "ne")]
    formulas += [fact.conclusion for fact in predicates]
    weights = gram.list_weights(algebra, formulas, subterms)
    numeric.weights = [weight for weight in weights if gram.prove_semidefinite(context, weight)]
    vectors = gram.list_vectors(algebra, subterms)
    vectors += gram.iter_pair_combinations(vectors) if is_eager else ()
    vectors += gram.list_inverse_multiples(algebra, vectors)
    vectors += gram.list_weighted_multiples(vectors, numeric.weights) if len(numeric.weights) > 1 else ()
    vectors += gram.iter_residuals(numeric.get_target())
    signs = (gram.derive_square_sign(context, v, weight) for weight in (None, *numeric.weights) for v in vectors)
    written = numeric.list_square_signs(list_free_subterms(*(fact.conclusion for fact in numeric.instances)))
    return numeric.add_instances([*signs, *written, *gram.iter_strict_signs(context, formulas)])


def add_library_instances(numeric: NumericGoal, is_eager: bool = False) -> bool:
    """Add the instances of the library's inequalities at the subterms, and return whether any of them is new."""
    context, algebra = numeric.context, numeric.algebra
    subterms = numeric.list_subterms(*(fact.conclusion for fact in numeric.instances if is_eager))
    applications = (term for term in subterms if term.op in ("apply", "gradient"))
    normal_subterms = list_free_subterms(*map(algebra.normalizer.normalize, applications))
    instances = list(iter_function_facts(context, algebra, normal_subterms, is_eager))
    if is_eager:
        subterms += list_free_subterms(*(fact.conclusion for fact in instances if "pow" in fact.conclusion.ops))
    is_nonlinear = is_eager or _is_nonlinear(numeric)
    norms = list(dict.fromkeys(term.args[0].args[0].args[1] for term in subterms if is_euclidean_norm(term)))
    products = [make_term("inner", u, v) for u, v in combinations(norms[:MAX_PAIRED_NORMS], 2) if u.sort == v.sort]
    forms = list_written_forms([*products, *subterms], algebra.normalizer.normalize)
    triggers = [term for term in forms if is_nonlinear or term.op != "inner"]
    triggers += [make_term("psd", *term.args) for term in subterms if term.op == "pd"]
    for membership in (term for term in subterms if term.op == "contains" and term.args[0].op == "ball"):
        (center, radius), point = membership.args[0].args, membership.args[1]
        instances += filter(None, [try_entry(context, "ball_contains", {"c": center, "r": radius, "y": point})])
    instances += iter_instances(context, "property", triggers, gram.list_vectors(algebra, subterms), is_eager)
    has_new = numeric.add_instances(instances)
    has_new |= add_squares(numeric, is_eager)
    return numeric.add_instances(_iter_weighted_bounds(numeric, subterms) if is_nonlinear else ()) or has_new


def _is_nonlinear(numeric: NumericGoal) -> bool:
    """Return whether the goal or a hypothesis has a root or a product of traces."""
    formulas = [numeric.normal, *(fact.conclusion for fact in numeric.normalize_facts(numeric.facts))]
    forms = [numeric.linearizer.to_form(get_relation_difference(f)) for f in formulas if f.op in RELATIONS]
    monomials = (monomial for form in forms for monomial in form)
    return any(len(monomial) > 1 or monomial[0].op in ("pow", "abs") for monomial in monomials if monomial)


def _iter_weighted_bounds(numeric: NumericGoal, subterms: Sequence[Term]) -> Iterator[Theorem]:
    """Yield the Cauchy-Schwarz inequality for each weighted square and each vector that it multiplies."""
    normalize = numeric.algebra.normalizer.normalize
    for weight in numeric.weights:
        vectors = []
        for term in (term for term in subterms if term.op == "trace"):
            factors = list_factors(term.args[0])
            if len(factors) == 3 and (matrix := normalize(factors[1])) in (
                weight,
                normalize(weight.make("inverse", weight)),
            ):
                vector = factors[2] if matrix is weight else multiply_matrices(*factors[1:])
                vectors += [normalize(vector)] * (normalize(transpose(factors[0])) is normalize(factors[2]))
        for x, y in islice(combinations(dict.fromkeys(vectors), 2), 4):
            yield from filter(
                None, [try_entry(numeric.context, "weighted_cauchy_schwarz", {"A": weight, "x": x, "y": y})]
            )
