"""Set up the linear program for a numeric goal, and add the squares that make it feasible."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from symvc.automation.tactics.linear_algebra import gram
from symvc.automation.tactics.linear_algebra.atoms import (
    is_parameter,
)
from symvc.automation.tactics.linear_algebra.coefficients import accumulate
from symvc.automation.tactics.linear_algebra.combination import (
    Column,
    Multipliers,
    check_combination,
    iter_multipliers,
    list_sample_points,
    match_columns,
    prune_columns,
)
from symvc.automation.tactics.linear_algebra.linear_forms import LinearForm
from symvc.automation.tactics.linear_algebra.numeric_goals import ORDER_RELATIONS, NumericGoal, is_evidently_nonnegative
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView
from symvc.automation.tactics.linear_algebra.subterms import (
    list_free_subterms,
)
from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.words import Monomial
from symvc.kernel.terms import TRUE, ZERO, Term, get_relation_difference
from symvc.kernel.theorem import TRUE_THEOREM, Theorem
lazy from symvc.automation.tactics.linear_algebra.performance_estimation import find_semidefinite_remainder

MAX_REDUCED_TARGETS = 6


def prove_by_combination(numeric: NumericGoal) -> Theorem | None:
    if numeric.goal.op not in ORDER_RELATIONS:
        return None
    if numeric.normal is TRUE:
        return numeric.algebra.restate(TRUE_THEOREM, numeric.goal)
    columns, target, field = _list_columns(numeric), numeric.get_target(), numeric.linearizer.field
    columns += _list_products(numeric, target, columns)
    columns = prune_columns(target, [c for c in columns if c.is_equation or numeric.goal.op != "eq"])
    coefficients = [c for form in (target, *(column.form for column in columns)) for c in form.values()]
    generators = list(dict.fromkeys(g for c in coefficients for g in field.list_generators(c)))
    if numeric.goal.op == "eq":
        candidates: Iterable[Multipliers] = [match_columns(target, columns)]
    else:
        points = list_sample_points(ScalarView(numeric.context, numeric.side_facts, generators), generators)
        candidates = iter_multipliers(field, target, columns, points)
    for multipliers in candidates:
        remainder = dict(target)
        for multiplier, column in multipliers:
            accumulate(remainder, column.form, -multiplier)
        if numeric.goal.op == "eq" and any(remainder):
            return None
        summands = [(field.to_term(m) * column.factor, column.fact) for m, column in multipliers]
        terms = [numeric.normal, *(term for term, _ in summands), *(fact.conclusion for _, fact in summands)]
        signs = numeric.list_radicand_signs([*terms, *(column.factor for _, column in multipliers)])
        conditions = list(map(numeric.context.mark_side_condition, (*numeric.side_facts, *signs)))
        view = ScalarView(numeric.context, conditions, terms, [fact for _, fact in summands])
        if theorem := check_combination(view, terms[0], summands):
            return numeric.algebra.restate(theorem, numeric.goal)
    return None


def _list_columns(numeric: NumericGoal) -> list[Column]:
    facts = numeric.normalize_facts([*numeric.facts, *numeric.instances])
    relations = [fact for fact in facts if fact.conclusion.op in ORDER_RELATIONS and not is_parameter(fact.conclusion)]
    strict = {fact.conclusion.args for fact in relations if fact.conclusion.op == "lt"}
    relations = [f for f in relations if f.conclusion.op != "le" or f.conclusion.args not in strict]
    return [Column(numeric.linearizer.to_form(get_relation_difference(f.conclusion)), f) for f in relations]


def _list_products(numeric: NumericGoal, target: LinearForm, columns: Sequence[Column]) -> list[Column]:
    """Return the products of facts with nonnegative factors that give a monomial of the goal or of a fact."""
    signs = [column for column in columns if column.fact.conclusion.args[0] is ZERO]
    nonnegative = {column.fact.conclusion.args[1] for column in signs}
    partners: dict[Monomial, dict[Term, None]] = {}
    for monomial in dict.fromkeys(key for form in (target, *(column.form for column in columns)) for key in form):
        for position, factor in enumerate(monomial) if len(monomial) > 1 else ():
            if is_evidently_nonnegative(factor) or factor in nonnegative:
                partners.setdefault(monomial[:position] + monomial[position + 1 :], {})[factor] = None
    products = []
    for column in (column for column in columns if len(column.form) <= 3 and column not in signs):
        factors = [factor for monomial in column.form for factor in partners.get(monomial, ())]
        if all(len(monomial) <= 1 for monomial in column.form) and (len(column.form) < 3 or () in column.form):
            factors += [key[0] for key in column.form if key and is_evidently_nonnegative(key[0])]
        for factor in dict.fromkeys(factors):
            products.append(Column(numeric.linearizer.multiply_form(column.form, factor), column.fact, factor))
    return products


def add_completed_squares(numeric: NumericGoal) -> bool:
    """Add the squares that complete the goal, or the goal less facts that cancel its other terms."""
    target = numeric.get_target()
    columns = [column for column in _list_columns(numeric) if not all(map(_is_gram_entry, filter(None, column.form)))]
    forms = [target, *islice(_iter_reduced_targets(numeric, target, columns, 3), MAX_REDUCED_TARGETS)]
    return numeric.add_instances(
        gram.derive_square_sign(numeric.context, vector, weight)
        for form in forms
        for weight in (None, *numeric.weights)
        for vector in gram.iter_completed_squares(numeric.algebra, form, weight)
    )


def add_semidefinite_squares(numeric: NumericGoal) -> bool:
    """Add the squares that remain of the goal after a semidefinite program subtracts facts, if it finds any."""
    columns = [column for column in _list_columns(numeric) if all(len(key) <= 1 for key in column.form)]
    signs = numeric.list_square_signs(list_free_subterms(*(fact.conclusion for fact in numeric.instances)))
    squares = {fact.conclusion for fact in numeric.normalize_facts(signs)}
    columns = [column for column in columns if column.fact.conclusion not in squares]
    remainder = find_semidefinite_remainder(numeric.algebra, numeric.get_target(), columns)
    vectors = gram.iter_completed_squares(numeric.algebra, remainder, None) if remainder else ()
    return numeric.add_instances(gram.derive_square_sign(numeric.context, vector) for vector in vectors)


def _iter_reduced_targets(
    numeric: NumericGoal, target: LinearForm, columns: Sequence[Column], depth: int
) -> Iterator[LinearForm]:
    keys = [key for key in target if key and not _is_gram_entry(key)]
    if not keys or not depth:
        return
    spend_effort(len(columns))
    for column in (column for column in columns if keys[0] in column.form and len(keys) <= depth):
        multiplier = target[keys[0]] / column.form[keys[0]]
        if column.is_equation or (multiplier.get_constant() or 1) > 0:
            reduced = dict(target)
            accumulate(reduced, column.form, -multiplier)
            if all(_is_gram_entry(key) for key in reduced if key):
                yield reduced
            yield from _iter_reduced_targets(numeric, reduced, [c for c in columns if c is not column], depth - 1)


def _is_gram_entry(monomial: Sequence[Term]) -> bool:
    return len(monomial) == 1 and monomial[0].op == "trace"
