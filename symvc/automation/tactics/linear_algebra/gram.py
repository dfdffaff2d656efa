"""Facts about a Gram matrix: squares of the vectors that occur, and of those that complete a square."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.algebra import Algebra, get_algebra
from symvc.automation.tactics.linear_algebra.atoms import list_atoms
from symvc.automation.tactics.linear_algebra.coefficients import (
    Coefficient,
    accumulate,
    make_coefficient,
)
from symvc.automation.tactics.linear_algebra.combination import solve_multipliers
from symvc.automation.tactics.linear_algebra.entries import prove_speculatively, try_entry
from symvc.automation.tactics.linear_algebra.linear_forms import LinearForm
from symvc.automation.tactics.linear_algebra.subterms import iter_operand_pairs, list_factors
from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    make_identity,
    make_trace,
    multiply_matrices,
    scale,
    subtract_matrices,
    transpose,
)
from symvc.kernel.linear_algebra.words import sort_summands, word_to_matrix
from symvc.kernel.terms import Term, iter_subterms, make_term, mul
from symvc.kernel.theorem import RuleError, Theorem

MAX_VECTORS, MAX_PAIRED_VECTORS, MAX_BASIS, MAX_WEIGHTS = 14, 5, 8, 5

type Weight = Term | None  # a positive semidefinite matrix, or None for the identity


def list_vectors(algebra: Algebra, subterms: Iterable[Term]) -> list[Term]:
    """Return the distinct operands of the inner products among `subterms`, in normal form."""
    vectors: dict[Term, None] = {}
    for trace in (term for term in subterms if term.op == "trace"):
        for operand in (operand for pair in iter_operand_pairs(trace) for operand in pair):
            summands = sort_summands(algebra.normalizer.to_polynomial(operand))
            if len(summands) == 1:
                vectors[word_to_matrix(summands[0][1], get_shape(operand).rows)] = None
            elif summands:
                vectors[algebra.normalizer.normalize(operand if summands[0][2] > 0 else scale(-1, operand))] = None
    return list(vectors)[:MAX_VECTORS]


def list_weights(algebra: Algebra, facts: Iterable[Term], subterms: Iterable[Term]) -> list[Term]:
    """Return the matrices that `facts` say are positive semidefinite, and the squares that an inverse has in it."""
    weights = [algebra.normalize(fact.args[0]) for fact in facts if fact.op in ("psd", "pd")]
    for inverse in (term for term in subterms if term.op == "inverse"):
        for _, word, _ in sort_summands(algebra.normalizer.to_polynomial(inverse.args[0])):
            matrix = word_to_matrix(word, get_shape(inverse).rows)
            weights += [matrix] * (len(word) > 1 and algebra.normalizer.normalize(transpose(matrix)) is matrix)
    by_words: dict[object, Term] = {}
    for weight in weights:  # of two multiples of one word, the word itself comes later
        summands = sort_summands(algebra.normalizer.to_polynomial(weight))
        by_words[summands[0][1] if len(summands) == 1 and summands[0][2] > 0 else weight] = weight
    return list(by_words.values())[:MAX_WEIGHTS]


def prove_semidefinite(context: Context, matrix: Term) -> Theorem | None:
    """Prove that `matrix` is positive semidefinite, at once if it is a product of a transpose and a matrix."""

    def prove() -> Theorem | None:
        factors = list_factors(matrix)
        if len(factors) % 2 == 0 and (
            square := try_entry(context, "gram_psd", {"A": multiply_matrices(*factors[len(factors) // 2 :])})
        ):
            with suppress(RuleError):
                return get_algebra(context).restate(square, make_term("psd", matrix))
        return prove_speculatively(context, make_term("psd", matrix))

    theorem = context.inherit_or_compute(("semidefinite", matrix), prove)
    return theorem and context.cache_theorem(theorem)


def derive_square_sign(context: Context, vector: Term, weight: Weight = None) -> Theorem | None:
    def derive() -> Theorem | None:
        if weight is None:
            return try_entry(context, "inner_self_nonnegative", {"x": vector})
        if get_shape(weight).columns != get_shape(vector).rows:
            return None
        return try_entry(context, "psd_form", {"A": weight, "z": vector})

    return context.inherit_or_compute(("square", vector, weight), derive)


def iter_strict_signs(context: Context, facts: Sequence[Term]) -> Iterator[Theorem]:
    """Yield that each positive definite form in `facts` is positive at each vector that they say is not zero."""
    operands = [
        iter_operand_pairs(side)
        for fact in facts
        if fact.op in ("lt", "ne")
        for side in list_atoms(fact)
        if side.op == "trace"
    ]
    vectors = list(dict.fromkeys(u for pairs in operands for u, v in pairs if u is v))
    for matrix in (fact.args[0] for fact in facts if fact.op == "pd"):
        for vector in (*vectors, make_identity(get_shape(matrix).rows)):
            yield from filter(None, [try_entry(context, "pd_form", {"A": matrix, "z": vector})])


def list_inverse_multiples(algebra: Algebra, vectors: Sequence[Term]) -> list[Term]:
    """Return `A * inverse(A + B) * x` for each vector `inverse(A + B) * x`."""
    products = []
    for vector in vectors:
        if (first := list_factors(vector)[0]).op == "inverse" and first.args[0].op == "matrix_add":
            words = (word for _, word in algebra.normalizer.to_polynomial(first.args[0]) if word)
            products += [multiply_matrices(*word, vector) for word in words]
    return products[:MAX_PAIRED_VECTORS]


def list_weighted_multiples(vectors: Sequence[Term], weights: Sequence[Term]) -> list[Term]:
    """Return each weight times each letter among `vectors`. Their squares show the sign of a product of weights."""
    letters = [vector for vector in vectors if vector.op in ("var", "matrix_apply") and get_shape(vector).columns == 1]
    return [
        multiply_matrices(weight, v)
        for v in letters[:2]
        for weight in weights
        if get_shape(weight).columns == get_shape(v).rows
    ]


def iter_residuals(form: LinearForm) -> Iterator[Term]:
    """Yield each vector less its components along those vectors with which `form` has its squared inner product."""
    directions: dict[Term, list[Term]] = {}
    for monomial in form:
        if len(monomial) == 2 and monomial[0] is monomial[1] and monomial[0].op == "trace":
            for u, v in islice(iter_operand_pairs(monomial[0]), 1):
                directions.setdefault(u, []).append(scale(-monomial[0], v))
                directions.setdefault(v, []).append(scale(-monomial[0], u))
    yield from (add_matrices(vector, *components) for vector, components in directions.items() if len(components) > 1)


def iter_summed_vectors(form: LinearForm) -> Iterator[Term]:
    """Yield the sum of vectors whose squared norm could be each double sum of inner products in `form`."""
    outer_sums = [monomial[0] for monomial in form if len(monomial) == 1 and monomial[0].op == "sum"]
    for inner in (part for outer in outer_sums for part in iter_subterms(outer.args[1]) if part.op == "sum"):
        index, body, lo, hi = inner.args
        factors = body.args if body.op == "mul" else (body,)
        weight = mul(*(factor for factor in factors if factor.op != "trace"))
        for trace in (factor for factor in factors if factor.op == "trace"):
            operands = [v for pair in islice(iter_operand_pairs(trace), 1) for v in pair if index in v.free]
            yield from (make_term("matrix_sum", index, scale(weight, vector), lo, hi) for vector in operands[:1])


def iter_pair_combinations(vectors: Sequence[Term]) -> Iterator[Term]:
    for u, v in combinations(vectors[:MAX_PAIRED_VECTORS], 2):
        if u.sort == v.sort:
            yield from (add_matrices(u, v), subtract_matrices(u, v))


def iter_completed_squares(algebra: Algebra, form: LinearForm, weight: Weight) -> Iterator[Term]:
    """Yield the vectors of an LDL^T factorization of the part of `form` that is a quadratic form with `weight`."""
    middle = [] if weight is None else [weight]
    atoms = [monomial[0] for monomial in form if len(monomial) == 1 and monomial[0].op == "trace"]
    basis = [
        v for v in list_vectors(algebra, atoms) if weight is None or get_shape(v).rows == get_shape(weight).columns
    ]

    def expand_product(u: Term, v: Term) -> LinearForm:
        return algebra.linearizer.to_form(algebra.normalize(make_trace(transpose(u), *middle, v)))

    basis = [u for u in basis if expand_product(u, u).keys() <= {(), *form}][:MAX_BASIS]
    pairs = [(u, u) for u in basis] + [(u, v) for u, v in combinations(basis, 2) if u.sort == v.sort]
    products = [expand_product(u, v) for u, v in pairs]
    rows: dict[Term, dict[Term, Coefficient]] = {u: {} for u in basis}
    for position, coefficient in solve_multipliers(form, products).items():
        u, v = pairs[position]
        rows[u][v] = rows[v][u] = coefficient if u is v else coefficient / make_coefficient(2)
    while pivots := [u for u, row in rows.items() if u in row]:
        pivot = min(pivots, key=lambda u: rows[u][u].get_constant() is None)
        pivot_row = rows.pop(pivot)
        ratios = {v: coefficient / pivot_row[pivot] for v, coefficient in pivot_row.items()}
        for v in ratios.keys() - {pivot}:
            accumulate(rows[v], pivot_row, -ratios[v])
        yield add_matrices(*(scale(algebra.linearizer.field.to_term(ratio), v) for v, ratio in ratios.items()))
