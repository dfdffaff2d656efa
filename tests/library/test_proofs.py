"""Every `proved` entry has a kernel proof that rests only on earlier entries."""

import pytest

from symvc.kernel.certificate import Proof
from symvc.library import get_entry, list_entries
from symvc.prover import decide
from tests.library.linear_algebra_steps import STEPS

ENTRY_NAMES = [entry.name for entry in list_entries()]
# The prover uses a schema without citing it, so test_schema_proofs.py proves those with the later ones disabled.
DIRECTLY_PROVED = [
    entry.name
    for entry in list_entries()
    if entry.status == "proved" and not entry.derivation and "schema" not in entry.tags and entry.name not in STEPS
]


def get_earlier_names(name):
    return set(ENTRY_NAMES[: ENTRY_NAMES.index(name)])


@pytest.mark.parametrize("name", ENTRY_NAMES)
def test_statement_parses(name):
    assert get_entry(name).lemma.name == name


@pytest.mark.parametrize("name", DIRECTLY_PROVED)
def test_entry_is_proved_from_earlier_entries(name):
    entry = get_entry(name)
    verdict = decide(entry.lemma.statement, lemmas=[get_entry(used).lemma for used in entry.using], timeout=120)
    assert verdict.status == "proved"
    assert isinstance(verdict.certificate, Proof)
    assert verdict.certificate.problem == entry.lemma.statement
    assert verdict.certificate.theorem.cites <= get_earlier_names(name)
