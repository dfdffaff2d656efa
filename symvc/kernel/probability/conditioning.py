"""The rules for conditioning on random variables.

A conditional expectation is an ordinary expectation under a regular conditional distribution, so every other rule for
expectations applies to it.

    keys        labels (v, value): one random variable; history (j, labels, lo, hi): one for each integer j in a range
    laws        posterior (law, w, key, ...): `law`, given that each key has the value that it has at the outcome w
    formulas    determined (labels, key, ...): outcomes on which all keys agree have the same label

The defining properties hold almost surely. A key has no real or random parameter, so there are countably many, and one
null set covers all exceptions. The rules hold at every outcome once that set is removed from the space.
"""

from collections.abc import Sequence

from symvc.kernel.probability.expectation import make_integrable, unpack_expectation
from symvc.kernel.probability.occurrences import get_occurrence_condition
from symvc.kernel.terms import (
    TRUE,
    Term,
    eq,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_term,
    rename_bound_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_integer_condition, make_theorem, require


def make_refinement(fine_keys: Sequence[Term], coarse_keys: Sequence[Term]) -> Term:
    """Return the formula that `fine_keys` determine each of `coarse_keys`."""
    conditions = []
    for key in coarse_keys:
        if key.op == "labels":
            conditions.append(make_term("determined", key, *fine_keys))
        else:
            index, labels, lo, hi = rename_bound_variable(key, *fine_keys).args
            condition = make_implies(make_between(index, lo, hi), make_term("determined", labels, *fine_keys))
            conditions.append(make_forall(index, condition))
    return make_and(*conditions)


def derive_key_determined(keys: Sequence[Term], key: Term, index: Term) -> Theorem:
    """Derive that `keys` determine their element `key` or, if that is a history, its variable at `index`."""
    require(key in keys, t"key {key} is not one of {keys}")
    labels, condition = key, TRUE
    if key.op == "history":
        labels = substitute(key.args[1], {key.args[0]: index})
        condition = make_and(make_integer_condition(index), make_between(index, *key.args[2:]))
    return make_theorem("known", make_implies(condition, make_term("determined", labels, *keys)))


def derive_determined_transitivity(formula: Term, fine_keys: Sequence[Term]) -> Theorem:
    """Derive that the variable of the `determined` formula is also determined by keys that refine its own."""
    require(formula.op == "determined", t"expected a formula with operator 'determined', got {formula}")
    labels, *coarse_keys = formula.args
    condition = make_and(formula, make_refinement(fine_keys, coarse_keys))
    return make_theorem("known", make_implies(condition, make_term("determined", labels, *fine_keys)))


def _make_known_condition(term: Term, outcome: Term, keys: Sequence[Term], *context_terms: Term) -> Term:
    """Return the condition that `term` depends on the variable `outcome` only through what `keys` determine."""

    def get_condition(subterm: Term) -> Term | None:
        if subterm.op == "apply" and outcome in subterm.args:
            return make_term("determined", make_term("labels", outcome, subterm), *keys)
        if subterm.op == "posterior" and all(outcome not in key.free for key in subterm.args[2:]):
            return make_refinement(keys, subterm.args[2:]) if subterm.args[1] is outcome else None
        return None

    return get_occurrence_condition(term, outcome, get_condition, *keys, *context_terms)


def derive_determined_composition(formula: Term) -> Theorem:
    """Derive the `determined` formula from those about the random variables of which its value is a function."""
    require(formula.op == "determined", t"expected a formula with operator 'determined', got {formula}")
    labels, *keys = formula.args
    outcome, value = rename_bound_variable(labels, *keys).args
    return make_theorem("known", make_implies(_make_known_condition(value, outcome, keys), formula))


def derive_known_values(template: Term, marker: Term) -> Theorem:
    """Derive that a conditional expectation may evaluate what its keys determine at the outcome that is given.

    In the body of `template`, the outcome variable `marker` stands at the positions to change.
    """
    variable, body, law = unpack_expectation(template, marker)
    require(law.op == "posterior", t"expected a conditional expectation, got law {law}")
    require(
        marker.op == "var" and marker.sort == variable.sort and marker not in law.free,
        t"marker {marker} must be a variable of sort {variable.sort} that is not free in {law}",
    )
    _, outcome, *keys = law.args

    condition = make_forall(variable, _make_known_condition(body, marker, keys, outcome))
    old, new = (replace_body(template, substitute(body, {marker: value})) for value in (variable, outcome))
    existence_equivalence = make_term("iff", make_integrable(old), make_integrable(new))
    return make_theorem("pull out", make_implies(condition, make_and(eq(old, new), existence_equivalence)))


def derive_tower_property(expectation: Term, keys: Sequence[Term]) -> Theorem:
    """Derive that `expectation` equals that of the conditional expectation given `keys`, which must refine its own."""
    variable, body, law = unpack_expectation(expectation)
    prior, coarse_keys = (law.args[0], law.args[2:]) if law.op == "posterior" else (law, ())
    outcome = make_fresh_variable(variable, [expectation, variable, *keys])
    inner = make_term("expect", variable, body, make_term("posterior", prior, outcome, *keys))
    outer = make_term("expect", outcome, inner, law)
    condition = make_and(make_refinement(keys, coarse_keys), make_integrable(expectation))
    return make_theorem("tower", make_implies(condition, make_and(eq(expectation, outer), make_integrable(outer))))
