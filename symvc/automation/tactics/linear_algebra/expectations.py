"""Relate the expectation of a matrix to the expectations of its traces."""

from collections.abc import Iterator, Mapping, Sequence

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.atoms import list_occurrences
from symvc.automation.tactics.linear_algebra.entries import prove_speculatively
from symvc.automation.tactics.linear_algebra.numeric_goals import NumericGoal
from symvc.automation.tactics.linear_algebra.subterms import list_factors, list_free_subterms
from symvc.kernel.linear_algebra.expectation import derive_expected_trace, derive_matrix_integrability
from symvc.kernel.linear_algebra.language import (
    get_shape,
    make_inner_product,
    multiply_matrices,
    subtract_matrices,
    transpose,
)
from symvc.kernel.linear_algebra.words import word_to_matrix
from symvc.kernel.sorts import MatrixSort, TermSort
from symvc.kernel.terms import Term, make_term, make_variable
from symvc.kernel.theorem import Theorem, apply_modus_ponens

MAX_ROUNDS = 2


def prove_matrix_integrability(context: Context, goal: Term) -> Theorem | None:
    shape = get_shape(goal.args[1])
    factor = context.make_fresh_variable(make_variable("C", MatrixSort(shape.columns, shape.rows)), goal)
    return context.discharge_condition(derive_matrix_integrability(goal, factor))


def list_expectation_facts(numeric: NumericGoal, formulas: Sequence[Term]) -> list[Theorem]:
    """Return the expectation of each trace in `formulas` of a random matrix that is known to be integrable."""
    algebra = numeric.algebra
    known = {algebra.normalize(f): fact for f, fact in numeric.context.facts.items() if f.op == "matrix_integrable"}
    laws = {formula.args[0].sort: formula.args[2] for formula in known}
    facts: dict[Term, Theorem] = {}
    for _ in range(MAX_ROUNDS if known else 0):
        for formula in map(algebra.normalize, [*formulas, *facts]):
            for expectation, factor in _iter_expected_traces(formula, laws):
                rule = derive_expected_trace(expectation, factor)
                if fact := known.get(algebra.normalize(rule.conclusion.args[0])):
                    theorem = apply_modus_ponens(
                        rule, algebra.normalizer.derive_restatement(fact, rule.conclusion.args[0])
                    )
                    facts.setdefault(theorem.conclusion, theorem)
    return list(facts.values())


def iter_variance_signs(context: Context) -> Iterator[Theorem]:
    """Yield that the variance of each integrable vector is not negative."""
    for formula in context.facts:
        if formula.op == "matrix_integrable" and get_shape(formula.args[1]).columns == 1:
            variable, vector, law = formula.args
            deviation = subtract_matrices(vector, make_term("matrix_expect", *formula.args))
            variance = make_term("expect", variable, make_inner_product(deviation, deviation), law)
            yield from filter(None, [prove_speculatively(context, 0 <= variance)])


def _iter_expected_traces(formula: Term, laws: Mapping[TermSort, Term]) -> Iterator[tuple[Term, Term]]:
    """Yield each expectation and constant factor whose product has a trace that `formula` has, or averages."""
    for trace in (term for term in list_free_subterms(formula) if term.op == "trace"):
        word = list_factors(trace.args[0])
        for position, letter in enumerate(word):
            if letter.op == "matrix_expect":
                constant = word_to_matrix((*word[position + 1 :], *word[:position]), get_shape(letter).rows)
                yield from _list_orientations(letter.args[0], letter.args[1], letter.args[2], constant)
    for occurrence in list_occurrences(formula):
        match list(occurrence.bound_variables):
            case [variable] if occurrence.atom.op == "trace" and variable.sort in laws:
                yield from _split_random_factor(occurrence.atom, variable, laws[variable.sort])


def _split_random_factor(trace: Term, variable: Term, law: Term) -> Iterator[tuple[Term, Term]]:
    """Yield the ways to write `trace` as that of a constant times a product of random letters."""
    word = list_factors(trace.args[0])
    count = sum(variable in letter.free for letter in word)
    for rotation in (word[start:] + word[:start] for start in range(len(word))):
        if all(variable in letter.free for letter in rotation[:count]):
            random = multiply_matrices(*rotation[:count])
            constant = word_to_matrix(tuple(rotation[count:]), get_shape(random).rows)
            yield from _list_orientations(variable, random, law, constant)


def _list_orientations(variable: Term, random: Term, law: Term, constant: Term) -> list[tuple[Term, Term]]:
    pairs = (random, constant), (transpose(random), transpose(constant))
    return [(make_term("matrix_expect", variable, matrix, law), factor) for matrix, factor in pairs]
