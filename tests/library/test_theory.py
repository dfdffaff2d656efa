"""The results in `symvc.theory` and the library's entries are the same statements."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from symvc import check
from symvc.derivations.model import Derivation
from symvc.library import get_entry, list_citations, list_entries
from symvc.library.selection import STANDARD_ENTRY_NAMES
from symvc.theory import cited, complexity, concentration, martingales, tails
from tests.syntax.problems import normalize_problem

DOCS = Path(__file__).parents[2] / "docs"
RESULTS = [
    member
    for module in (concentration, complexity, cited, tails, martingales)
    for member in vars(module).values()
    if isinstance(member, Derivation)
]


@pytest.fixture(scope="module")
def tail_bounds():
    """Return the report on the tail bounds, which the lectures do not use."""
    members = [*vars(tails).values(), *vars(martingales).values()]
    return check(*(member for member in members if isinstance(member, Derivation)))


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: result.name)
def test_text_and_python_state_the_same_problem(result):
    entry = get_entry(result.name)
    assert normalize_problem(entry.lemma.statement) == normalize_problem(result.statement)
    if result.source:
        assert (entry.status, entry.source) == ("cited", f"{result.source.rstrip('.')}, {result.where}")
    else:
        assert resolve_name(entry.derivation) is result


@pytest.mark.parametrize("entry", [entry for entry in list_entries() if entry.derivation], ids=lambda entry: entry.name)
def test_derivation_proves_its_entry_from_earlier_entries(entry, lectures, tail_bounds):
    derivation = resolve_name(entry.derivation)
    assert normalize_problem(derivation.statement) == normalize_problem(entry.lemma.statement)
    used_results = {used for step in derivation.steps for used in step.using}
    assert {used.name: normalize_problem(used.statement) for used in used_results} == {
        name: normalize_problem(get_entry(name).lemma.statement) for name in entry.using
    }
    report = lectures.results.get(derivation) or tail_bounds.results[derivation]
    assert report.status == "proved"
    assert set(report.cites) == set(list_citations([entry.name]))


def test_results_page_agrees_with_the_library():
    rows = re.findall(r"^\|.*\| `(\w+)` \| (\w+) \|(.*)\|$", (DOCS / "results.md").read_text("utf-8"), re.MULTILINE)
    statuses = {name: status for name, status, _ in rows}
    assert {name for name in statuses if statuses[name] == "cited"} == {
        entry.name for entry in list_entries() if entry.status == "cited"
    }
    for entry in list_entries():
        if entry.name in statuses or (entry.derivation and entry.aliases):
            assert statuses.get(entry.name) == entry.status, entry.name


def test_library_page_lists_the_standard_lemmas():
    paragraph = (DOCS / "library.md").read_text("utf-8").partition("These are ")[2].partition(". A step")[0]
    assert tuple(re.findall(r"`(\w+)`", paragraph)) == STANDARD_ENTRY_NAMES
