"""The entries that tactics use without citing them: each is true, needs its conditions, and is documented."""

import re
from itertools import islice
from pathlib import Path

import pytest

import symvc
from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.terms import INTEGER, get_conjuncts, make_term
from symvc.library import list_entries
from symvc.library.schemas import instantiate_entry
from tests.library.mpmath_oracle import iter_models

SCHEMAS = {entry.name: entry.lemma.statement for entry in list_entries("schema")}
ANALYSIS_NAMES = {entry.name for entry in list_entries("analysis")}  # `test_analysis.py` evaluates these
SCALAR_NAMES = [
    name
    for name, schema in SCHEMAS.items()
    if name not in ANALYSIS_NAMES and not has_linear_algebra(schema.claim, *schema.given)
]
AXIOM_NAMES = [entry.name for entry in list_entries() if entry.status == "axiom"]
MODEL_COUNT, DRAW_COUNT = 40, 30_000


def list_conditions(statement):
    """Return the conjuncts of the hypotheses, including those under a quantifier."""
    conditions = []
    for hypothesis in statement.given:
        if hypothesis.op == "every":
            index, formula, *limits = hypothesis.args
            conditions += [make_term("every", index, conjunct, *limits) for conjunct in get_conjuncts(formula)]
        else:
            conditions += get_conjuncts(hypothesis)
    return conditions


def has_counterexample(statement, conditions, non_integer=None):
    models = iter_models(statement.variables, conditions, DRAW_COUNT, non_integer)
    return any(not model.is_true(statement.claim) for model in models)


@pytest.mark.parametrize("name", SCALAR_NAMES)
def test_schema_is_true(name):
    statement = SCHEMAS[name]
    models = list(islice(iter_models(statement.variables, statement.given, DRAW_COUNT), MODEL_COUNT))
    assert len(models) == MODEL_COUNT
    for model in models[: None if statement.variables else 2]:
        assert model.is_true(statement.claim), model.point


@pytest.mark.parametrize("name", [name for name in AXIOM_NAMES if name in SCALAR_NAMES])
def test_each_condition_of_an_axiom_is_required(name):
    statement = SCHEMAS[name]
    conditions = list_conditions(statement)
    for condition in conditions:
        others = [other for other in conditions if other is not condition]
        assert has_counterexample(statement, [*others, make_term("not", condition)]), condition
    # A series whose lower limit is not an integer is ill-formed, so no hypothesis about its convergence can hold.
    series_limits = {condition.args[2] for condition in conditions if condition.op == "converges"}
    for variable in statement.variables:
        if variable.sort == INTEGER and variable not in series_limits:
            assert has_counterexample(statement, conditions, variable), variable


def test_the_documentation_lists_exactly_the_axioms():
    text = (Path(__file__).parents[2] / "docs" / "verdicts.md").read_text(encoding="utf-8")
    table = text.partition("## The axioms")[2].partition("\n## ")[0]
    names = [name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", row)]
    assert sorted(names) == sorted(AXIOM_NAMES)


def test_schemas_precede_the_entries_whose_proofs_may_use_them():
    assert [entry.name for entry in list_entries()[: len(SCHEMAS)]] == list(SCHEMAS)


def test_an_entry_without_the_tag_is_not_admitted():
    name = next(entry.name for entry in list_entries() if "schema" not in entry.tags)
    with pytest.raises(SymvcError, match="must be cited"):
        instantiate_entry(name)


def test_only_the_library_admits_entries():
    package = Path(symvc.__file__).parent
    paths = [path for path in package.rglob("*.py") if "derive_library_entry" in path.read_text(encoding="utf-8")]
    assert sorted(path.relative_to(package).as_posix() for path in paths) == ["kernel/axioms.py", "library/schemas.py"]


def test_a_proof_does_not_cite_its_schemas():
    verdict = symvc.prove("Sum(x**k/k!, (k, 0, oo)) >= 1 + x")
    assert (verdict.status, list(verdict.cites)) == ("proved", [])


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Converges(Sum(1/k**2, (k, 1, oo)))", "proved"),
        ("not Converges(Sum(1/k, (k, 1, oo)))", "proved"),
        ("Converges(Sum(1/k, (k, 1, oo)))", "refuted"),
        ("Converges(Sum(1/k**2, (k, 0, oo)))", "refuted"),
    ],
)
def test_convergence_can_be_claimed(claim, expected):
    assert symvc.prove(claim).status == expected
