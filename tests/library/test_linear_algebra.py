"""The axioms and schemas about vectors, matrices and convex functions: each is true, and needs its conditions."""

import os

import pytest

from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.terms import get_conjuncts, make_term
from symvc.library import list_entries
from tests.linear_algebra.corpus import parse_line
from tests.linear_algebra.oracle import Oracle
from tests.linear_algebra.random_models import (
    MIN_MODEL_COUNT,
    RandomModel,
    is_counterexample,
    iter_models,
    search_counterexample,
)

TRUSTED_ENTRIES = [entry for entry in list_entries() if entry.status != "proved" or "schema" in entry.tags]
ENTRIES = [x for x in TRUSTED_ENTRIES if has_linear_algebra(x.lemma.statement.claim, *x.lemma.statement.given)]
DRAW_COUNT, VIOLATION_DRAW_COUNT = 400, 6
EFFORT = int(os.environ.get("SYMVC_ORACLE_EFFORT", 2500))  # the number of terms to evaluate for each entry
# No finite model violates these.
EXISTENCE_OPS = {"integrable", "matrix_integrable"}


def list_conditions(formula):
    """Return the conjuncts of `formula`, including those under a quantifier."""
    if formula.op in ("every", "forall"):
        variable, body, *limits = formula.args
        return [make_term(formula.op, variable, part, *limits) for part in list_conditions(body)]
    return (
        [part for x in formula.args for part in list_conditions(x)] if formula.op == "and" else get_conjuncts(formula)
    )


def find_counterexample(statement):
    Oracle(RandomModel(0)).decide(statement.claim)  # raises if the oracle does not support the claim
    counterexample, model_count = search_counterexample(statement, iter_models(statement.given, DRAW_COUNT), EFFORT)
    assert counterexample or model_count >= MIN_MODEL_COUNT, "too few models meet the hypotheses"
    return counterexample


def list_redundant_conditions(statement):
    """Return the conditions that exclude some models of the others, but none in which the claim fails."""
    conditions = [condition for hypothesis in statement.given for condition in list_conditions(hypothesis)]
    redundant = []
    for condition in (condition for condition in conditions if EXISTENCE_OPS.isdisjoint(condition.ops)):
        others = [other for other in conditions if other is not condition]
        violation = [*others, make_term("not", condition)]
        if next(iter_models(violation, VIOLATION_DRAW_COUNT, repair_count=2), None) is None:
            continue  # the other conditions imply it
        if not any(is_counterexample(model, others, statement.claim) for model in iter_models(violation, DRAW_COUNT)):
            redundant.append(condition)
    return redundant


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_entry_is_true(entry):
    assert find_counterexample(entry.lemma.statement) is None


@pytest.mark.parametrize("entry", [x for x in ENTRIES if x.status == "axiom"], ids=lambda entry: entry.name)
def test_each_condition_of_an_axiom_is_required(entry):
    assert list_redundant_conditions(entry.lemma.statement) == []


def test_harness_detects_false_statement():
    assert find_counterexample(parse_line("Trace(A*B) >= 0; psd(A); symmetric(B)")) is not None
    assert find_counterexample(parse_line("Trace(A*B) >= 0; psd(A); psd(B)")) is None


def test_harness_detects_redundant_condition():
    statement = parse_line("norm(x) <= 1; x == 0; a > 0")
    assert list_redundant_conditions(statement) == [statement.given[1]]
