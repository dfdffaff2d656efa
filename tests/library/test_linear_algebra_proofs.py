"""Every proved schema about vectors or matrices has a kernel proof, which uses only the entries before it.

The prover finds most proofs. STEPS has the others, and those of some theorems that are not schemas.
"""

import pytest

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.strategy import LINEAR_ALGEBRA
from symvc.kernel.certificate import Proof
from symvc.kernel.definedness import make_sequent
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import get_conjuncts, make_and
from symvc.kernel.theorem import RuleError
from symvc.library import get_entry, list_entries, schemas
from tests.library.linear_algebra_steps import STEPS, Prover

NAMES = [entry.name for entry in list_entries("schema")]
PROVED_NAMES = [
    entry.name
    for entry in list_entries("schema")
    if entry.status == "proved" and has_linear_algebra(entry.lemma.statement.claim)
]


@pytest.fixture
def allowed_names(monkeypatch):
    names, load_schema = set(), schemas.load_schema

    def load_allowed_schema(name):
        if name not in names:
            raise RuleError(f"entry {name} is not allowed")
        return load_schema(name)

    monkeypatch.setattr(schemas, "load_schema", load_allowed_schema)
    return names


def prove_entry(name):
    statement = get_entry(name).lemma.statement
    antecedent, goal = make_and(*map(lower_term, statement.given)), lower_term(statement.claim)
    context = Context(LINEAR_ALGEBRA).with_assumptions(antecedent)
    context.used_variables |= goal.free
    theorem = Prover(name).prove(context, goal, STEPS.get(name, ()))
    assert theorem.conclusion is goal
    assert theorem.hypotheses <= set(get_conjuncts(antecedent))
    assert not theorem.cites


@pytest.mark.parametrize("name", PROVED_NAMES)
def test_schema_is_proved_from_earlier_entries(name, allowed_names):
    allowed_names.update(NAMES[: NAMES.index(name)])
    prove_entry(name)


def test_a_proof_fails_without_the_earlier_entries(allowed_names):
    with pytest.raises(AssertionError):
        prove_entry("projection_nonexpansive")


@pytest.mark.parametrize("name", [name for name in STEPS if name not in NAMES])
def test_theorem_is_proved_from_the_entries_that_it_uses(name):
    statement = get_entry(name).lemma.statement
    assumption, goal = make_sequent(statement)
    theorem = Prover(name).prove(Context(LINEAR_ALGEBRA).with_assumptions(assumption), goal, STEPS[name])
    assert Proof(statement, theorem).theorem.cites == set(get_entry(name).using)
