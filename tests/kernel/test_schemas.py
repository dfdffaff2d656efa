"""Second-order instantiation preserves truth, and never captures a variable."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symvc.kernel.certificate import derive_citation
from symvc.kernel.problem import Lemma, Problem
from symvc.kernel.schemas import Lambda, apply_schema_instantiation
from symvc.kernel.terms import FUNCTION, INFINITY, TRUE, make_term, make_variable
from symvc.kernel.theorem import RuleError, apply_discharge, derive_assumption
from symvc.library.schemas import load_schema
from tests.kernel.oracle import assert_sound, j, k, m, n, parse_core_formula, x, y
from tests.kernel.strategies import limits, make_term_strategy

f, g = make_variable("f", FUNCTION), make_variable("g", FUNCTION)
indices = st.sampled_from([j, k, m])
bodies = make_term_strategy([j, k, m, k + 1, x, make_term("sum", j, j * k, m, n)], max_leaves=3)


def make_tautology(text):
    formula = parse_core_formula(text)
    return apply_discharge(formula, derive_assumption(formula))


@settings(max_examples=150)
@given(st.sampled_from(["sum_shift", "sum_telescope", "product_reverse", "sum_split", "sum_positive"]), st.data())
def test_instance_is_true_or_rejected(name, data):
    """The values share their variables with the binders and with each other."""
    schema, variables = load_schema(name)
    strategies = {"f": st.builds(Lambda, st.tuples(indices), bodies), "j": indices, "k": indices}
    values = {v: data.draw(strategies.get(key, limits | indices)) for key, v in variables.items()}
    values.pop(data.draw(st.sampled_from([None, *values])), None)
    try:
        instance = apply_schema_instantiation(schema, values)
    except RuleError:
        return
    assert_sound(instance, 12)


def test_values_are_substituted_simultaneously_and_flattened():
    values = {x: y + 1, y: x, k: j, f: Lambda((k,), k * y)}
    instance = apply_schema_instantiation(make_tautology("Sum(f[k], (k, 1, n)) <= x + y - 1"), values)
    assert instance.conclusion.args[1] is parse_core_formula("Sum(j*y, (j, 1, n)) <= y + x")


def test_value_of_an_integer_variable_must_be_an_integer():
    instance = apply_schema_instantiation(make_tautology("0 <= n"), {n: x})
    assert instance.conclusion.args[0].args == (make_term("integer", x), 0 <= x)


def test_only_a_premise_loses_its_trivial_equation():
    assert apply_schema_instantiation(make_tautology("x == y"), {y: x}).conclusion is parse_core_formula("x == x")


def test_citations_are_inherited():
    lemma = Lemma("square", Problem(0 <= x * x))
    assert apply_schema_instantiation(derive_citation(lemma), {x: y}).cites == {"square"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0 <= Sum(x, (k, 1, n))", {x: k}),
        ("0 <= Sum(m, (k, 1, n))", {k: m}),
        ("0 <= Sum(f[k], (k, 1, n))", {f: Lambda((j,), j + k)}),
        ("0 <= Sum(Sum(f[j, k], (k, 1, n)), (j, 1, n))", {j: k}),
        ("0 <= Sum(k, (k, 1, n))", {k: x}),
        ("0 <= Sum(k, (k, 1, n))", {k: m + 1}),
        ("0 <= Sum(k, (k, 1, n))", {n: INFINITY}),
        ("0 <= x", {x: TRUE}),
        ("0 <= x", {x: Lambda((k,), k)}),
        ("0 <= x + 1", {x + 1: y}),
        ("0 <= f[x]", {f: x}),
        ("0 <= f[x]", {f: Lambda((k,), TRUE)}),
        ("0 <= f[x]", {f: Lambda((k + 1,), k)}),
        ("0 <= f[x]", {f: Lambda((j, k), k)}),
        ("0 <= f[x]", {f: Lambda((g,), k)}),
        ("0 <= f[x, y]", {f: Lambda((k, k), k)}),
    ],
    ids=str,
)
def test_invalid_values_are_rejected(text, values):
    with pytest.raises(RuleError):
        apply_schema_instantiation(make_tautology(text), values)


def test_schema_with_a_hypothesis_is_rejected():
    with pytest.raises(RuleError):
        apply_schema_instantiation(derive_assumption(0 <= x), {x: y})


def test_quantified_function_is_rejected():
    formula = make_term("forall", f, parse_core_formula("0 <= f[x]"))
    with pytest.raises(RuleError):
        apply_schema_instantiation(apply_discharge(formula, derive_assumption(formula)), {f: Lambda((k,), k)})
