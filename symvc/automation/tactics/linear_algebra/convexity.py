"""Instantiate the inequalities of convex, smooth and Lipschitz functions at the points that occur."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.algebra import Algebra
from symvc.automation.tactics.linear_algebra.coefficients import Coefficient, accumulate, make_coefficient
from symvc.automation.tactics.linear_algebra.entries import Values, try_entry
from symvc.automation.tactics.linear_algebra.letter_equations import is_unnamed_function
from symvc.kernel.linear_algebra.language import make_identity, make_inner_product, make_trace, scale, subtract_matrices
from symvc.kernel.linear_algebra.words import Word, monomial_to_number
from symvc.kernel.schemas import Lambda
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import ONE, Term, get_free_variables, is_number, iter_subterms, make_term, mul, substitute
from symvc.kernel.theorem import Theorem
from symvc.library.loader import list_entries

FUNCTION_PREDICATES = frozenset({"convex", "smooth", "lipschitz", "minimizer", "subgradient"})
MAX_POINTS = 5


def get_function_values(predicate: Term) -> Values:
    """Return the values of `f` and `x` in an entry that is about the same function as the binder `predicate`."""
    variable, body = predicate.args[:2]
    return {"f": Lambda((variable,), body), "x": variable}


def iter_function_facts(
    context: Context, algebra: Algebra, subterms: Sequence[Term], is_eager: bool
) -> Iterator[Theorem]:
    """Yield inequalities at the points in the normalized `subterms`. Unless `is_eager`, they have no new gradient."""
    for formula in [formula for formula in context.facts if formula.op in FUNCTION_PREDICATES]:
        predicate = algebra.normalize(formula)
        points, gradient_points = list_points(predicate, subterms)
        minimizers = [algebra.normalize(fact.args[2]) for fact in context.facts if fact.op == "minimizer"]
        gradient_points += [point for point in minimizers if point.sort == predicate.args[0].sort]
        anchors = [algebra.normalize(fact.args[2]) for fact in context.facts if fact.op == "subgradient"]
        points += [point for point in anchors if point.sort == predicate.args[0].sort]
        points = list(dict.fromkeys([*points, *gradient_points]))[:MAX_POINTS] if points else []
        if is_eager:
            points = gradient_points = _add_extra_points(context, algebra, predicate, points)
        for name, values in _iter_applications(algebra, predicate, points, gradient_points):
            if theorem := try_entry(context, name, get_function_values(predicate) | values):
                yield theorem


def list_points(predicate: Term, subterms: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    """Return the points at which `subterms` evaluate the function of `predicate`, and those of its gradient."""
    variable, body = predicate.args[:2]
    functions = [part for part in iter_subterms(body) if variable in part.args and is_unnamed_function(variable, part)]
    points, gradient_points = [], []
    for function in (
        (part for part in iter_subterms(body) if part.op == "apply" and make_trace(variable) in part.args)
        if variable.sort == MatrixSort(1)
        else ()
    ):
        position = function.args.index(make_trace(variable))
        applications = (
            term for term in subterms if term.op == "apply" and term.args[:position] == function.args[:position]
        )
        points += [
            scale(term.args[position], make_identity(1)) for term in applications if is_number(term.args[position])
        ]
    for function in functions:
        position = function.args.index(variable)
        for term in subterms:
            if term.op == "apply" and len(term.args) == len(function.args):
                point = term.args[position]
                points += [point] * (point.sort == variable.sort and substitute(function, {variable: point}) is term)
            elif term.op == "gradient" and term.args[0].sort == variable.sort:
                is_same = substitute(term.args[1], {term.args[0]: variable}) is function
                gradient_points += [term.args[2]] * is_same
    return list(dict.fromkeys(gradient_points + points))[:MAX_POINTS], gradient_points


def _add_extra_points(context: Context, algebra: Algebra, predicate: Term, points: list[Term]) -> list[Term]:
    """Add the gradient step from the first point, if some function is smooth."""
    sort, extra = predicate.args[0].sort, []
    for fact in context.facts:
        if fact.op == "smooth" and fact.args[0].sort == sort and points:
            gradient = make_term("gradient", *fact.args[:2], points[0])
            extra.append(subtract_matrices(points[0], scale(fact.args[2] ** -1, gradient)))
    return list(dict.fromkeys([*points, *map(algebra.normalize, extra)]))[:MAX_POINTS]


def _iter_applications(
    algebra: Algebra, predicate: Term, points: list[Term], gradient_points: list[Term]
) -> Iterator[tuple[str, Values]]:
    """Yield entries whose first premise has the operator of `predicate`, with values for their other variables."""
    for entry in list_entries("function inequality"):
        statement = entry.lemma.statement
        premise = statement.given[0]
        if premise.op != predicate.op:
            continue
        values: Values = {a.name: b for a, b in zip(premise.args[2:], predicate.args[2:], strict=True)}
        names = [v.name for v in get_free_variables(statement.claim) if v.name in "yz" and v.name not in values]
        differentiated = {part.args[2].name for part in iter_subterms(statement.claim) if part.op == "gradient"}
        for chosen in permutations(points, len(names)):
            assignment = dict(zip(names, chosen, strict=True))
            if all(assignment[name] in gradient_points for name in differentiated.intersection(names)):
                yield entry.name, values | assignment
    if predicate.op == "minimizer":
        yield from _iter_growth_bounds(algebra, predicate, points)
    if predicate.op == "convex":
        for point in points:
            yield from _iter_convex_combinations(algebra, point, points)


def _iter_growth_bounds(algebra: Algebra, predicate: Term, points: list[Term]) -> Iterator[tuple[str, Values]]:
    """Yield the quadratic growth around the minimizer of a function that has a squared norm as a summand."""
    variable, body, minimizer, region = predicate.args
    square = algebra.normalizer.normalize(make_inner_product(variable, variable))
    form = dict(algebra.linearizer.to_form(body))
    if weight := form.pop((square,), None):
        values: Values = {"y": minimizer, "K": region, "r": algebra.linearizer.field.to_term(weight)}
        values["f"] = Lambda((variable,), algebra.linearizer.to_term(form))
        yield from (("minimizer_quadratic_growth", values | {"z": point}) for point in points if point is not minimizer)


def _iter_convex_combinations(algebra: Algebra, point: Term, points: list[Term]) -> Iterator[tuple[str, Values]]:
    for y, z in permutations([other for other in points if other is not point], 2):
        if y.key < z.key and (weight := find_segment_weight(algebra, point, y, z)) is not None:
            yield "convex_combination", {"y": y, "z": z, "t": weight}
    match list(algebra.normalizer.to_polynomial(point).items()):
        case [((monomial, (letter,)), coefficient)] if letter.op == "matrix_sum":
            index, body, lo, hi = letter.args
            weight, vector = body.args if body.op == "scale" else (ONE, body)
            weights = Lambda((index,), monomial_to_number(coefficient, monomial) * weight)
            yield "jensen_vectors", {"p": weights, "y": Lambda((index,), vector), "a": lo, "b": hi}


def find_segment_weight(algebra: Algebra, point: Term, y: Term, z: Term) -> Term | None:
    """Return t such that `point` is t*y + (1 - t)*z."""
    offset, span = (_to_word_coefficients(algebra, subtract_matrices(end, z)) for end in (point, y))
    word = next(iter(span), None)
    if word not in offset:
        return None
    weight = offset[word] / span[word]
    accumulate(offset, span, -weight)
    return None if offset else algebra.linearizer.field.to_term(weight)


def _to_word_coefficients(algebra: Algebra, matrix: Term) -> dict[Word, Coefficient]:
    coefficients: dict[Word, Coefficient] = {}
    for (monomial, word), value in algebra.normalizer.to_polynomial(matrix).items():
        accumulate(coefficients, {word: algebra.linearizer.field.from_term(mul(*monomial))}, make_coefficient(value))
    return coefficients
