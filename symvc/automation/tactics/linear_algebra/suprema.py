"""Suprema over vectors: their values on balls and for concave quadratics, their existence, and their bounds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symvc.automation.context import Context
from symvc.automation.logic import prove_propositionally
from symvc.automation.proof_steps import discharge_premises, split_conjunction
from symvc.automation.tactics.linear_algebra.algebra import get_algebra
from symvc.automation.tactics.linear_algebra.entries import apply_entry
from symvc.automation.tactics.linear_algebra.letter_equations import extract_coefficient
from symvc.automation.tactics.linear_algebra.subterms import list_free_subterms
from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_inner_product, make_zero
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.linear_algebra.words import polynomial_to_number
from symvc.kernel.probability.binding import derive_binder_congruence
from symvc.kernel.probability.suprema import derive_bounded_above
from symvc.kernel.terms import TRUE, Term, make_term
from symvc.kernel.theorem import RuleError, Theorem
from symvc.library.loader import list_entries
from symvc.library.matrix_schemas import instantiate_matrix_entry


def list_suprema(formula: Term) -> list[Term]:
    parts = [part for part in list_free_subterms(formula) if part.op in ("sup", "bounded") and is_matrix(part.args[0])]
    return [make_term("sup", *part.args) for part in parts]


def iter_supremum_values(context: Context, formula: Term) -> Iterator[Theorem]:
    """Yield equations that give the value of each supremum in `formula` that is in the library."""
    for supremum in list_suprema(formula):
        yield from context.inherit_or_compute(("supremum", supremum), partial(_derive_value, context, supremum))[:2]


def _derive_value(context: Context, supremum: Term) -> list[Theorem]:
    """Return the value of a supremum in the library, that `supremum` equals it, and that both or neither exist."""
    supremum = context.rename_bound_variable(supremum)
    variable, (condition, body) = supremum.args[0], supremum.args[1].args
    normalizer = MatrixNormalizer()
    square = normalizer.normalize(make_inner_product(variable, variable))
    polynomial = normalizer.to_polynomial(get_algebra(context).normalize(body))
    quadratic = {(tuple(a for a in m if a is not square), w): -c for (m, w), c in polynomial.items() if square in m}
    constant = {key: c for key, c in polynomial.items() if all(variable not in atom.free for atom in key[0])}
    linear = {key: c for key, c in polynomial.items() if square not in key[0] and key not in constant}
    try:
        values = {"x": variable, "y": extract_coefficient(normalizer, polynomial_to_number(linear), variable)}
    except RuleError:
        return []
    values["c"] = polynomial_to_number(constant)
    values["r"] = condition.args[1] if condition.op == "le" else polynomial_to_number(quadratic)
    if bool(quadratic) != (condition is TRUE):
        return []
    norm = next((part.data for part in list_free_subterms(condition) if part.op == "named_norm"), "")
    for entry in list_entries("supremum value"):
        with suppress(RuleError):
            formula = instantiate_matrix_entry(entry.name, values, norm=norm).conclusion
            known = (formula.args[1] if formula.op == "implies" else formula).args[0]
            if normalizer.normalize(known.args[1].args[0]) is normalizer.normalize(condition):
                value = apply_entry(context, entry.name, values, norm)
                congruence = value and discharge_premises(
                    context, derive_binder_congruence(supremum, known.args[1].args[1])
                )
                return [value, *split_conjunction(congruence)] if value and congruence else []
    return []


def prove_boundedness(context: Context, goal: Term) -> Theorem | None:
    """Prove that a supremum exists, since its value in the library bounds it."""
    if not is_matrix(goal.args[0]) or not (facts := _derive_value(context, make_term("sup", *goal.args))):
        return None
    value, _, equivalence = facts
    supremum, bound = value.conclusion.args
    known = discharge_premises(context, derive_bounded_above(supremum, make_zero(get_shape(goal.args[0])), bound))
    theorem = known and prove_propositionally(equivalence.conclusion.args[0], known, equivalence)
    return get_algebra(context).restate(theorem, goal)
