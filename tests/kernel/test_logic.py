"""The inference rules, and the restriction of theorem construction to the kernel."""

import ast
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symvc
from symvc.kernel import theorem as rules
from symvc.kernel.terms import (
    FALSE,
    INFINITY,
    ONE,
    eq,
    make_and,
    make_implies,
    make_or,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, derive_assumption
from tests.kernel.oracle import assert_sound, find_counterexample, k, n, parse_core_formula, parse_core_term, x, y
from tests.kernel.strategies import hypotheses, inequalities, scalars, terms

atoms = st.sampled_from([parse_core_formula(text) for text in ("x < y", "0 <= x", "n == 1", "y != 0")])
formulas = st.recursive(
    atoms,
    lambda parts: (
        st.builds(make_term, st.sampled_from(["and", "or", "implies", "iff"]), parts, parts)
        | st.builds(make_term, st.just("not"), parts)
    ),
    max_leaves=4,
)


# The simplifier trusts the polynomial that is passed to `_to_base_term`.
KERNEL_ONLY_ATTRIBUTES = ("make_theorem", "__new__", "__setattr__", "_to_base_term", "_basis")


def test_only_the_kernel_constructs_theorems():
    package = Path(symvc.__file__).parent
    for path in (path for path in package.rglob("*.py") if path.relative_to(package).parts[0] != "kernel"):
        if "Theorem" not in (source := path.read_text(encoding="utf-8")) and "kernel.theorem" not in source:
            continue
        for ast_node in ast.walk(ast.parse(source)):
            if isinstance(ast_node, ast.ImportFrom) and "kernel" in (ast_node.module or ""):
                assert not {"make_theorem", "_set_attribute", "*"} & {alias.name for alias in ast_node.names}, path
            assert not (isinstance(ast_node, ast.Attribute) and ast_node.attr in KERNEL_ONLY_ATTRIBUTES), path


def test_a_theorem_cannot_be_built_or_changed():
    with pytest.raises(TypeError):
        Theorem()
    with pytest.raises(TypeError):
        rules.TRUE_THEOREM.conclusion = FALSE


@given(formulas, formulas, formulas)
def test_propositional_rules(p, q, r):
    conjunction = rules.derive_conjunction(derive_assumption(p), derive_assumption(q))
    assert_sound(conjunction)
    assert_sound(rules.apply_weakening(conjunction, make_or(r, q)))
    assert_sound(rules.apply_discharge(p, conjunction))
    assert_sound(rules.apply_discharge(make_and(p, r), conjunction))
    assert_sound(rules.apply_modus_ponens(derive_assumption(make_implies(p, r)), conjunction))
    assert_sound(rules.apply_cut(rules.derive_conjunction(derive_assumption(p), derive_assumption(r)), conjunction))
    excluded_middle = make_or(p, negate_formula(p))
    case_split = rules.apply_case_split(
        p,
        rules.apply_weakening(derive_assumption(p), excluded_middle),
        rules.apply_weakening(derive_assumption(negate_formula(p)), excluded_middle),
    )
    assert not case_split.hypotheses
    assert_sound(case_split)
    assert_sound(rules.apply_case_split(r, conjunction, conjunction))


@given(formulas, formulas)
def test_weakening_is_sound_or_rejected(p, q):
    try:
        theorem = rules.apply_weakening(derive_assumption(p), q)
    except RuleError:
        return
    assert_sound(theorem, 100)


@given(formulas)
def test_negation(p):
    assert find_counterexample(make_term("iff", negate_formula(p), make_term("not", p))) is None


@given(hypotheses, terms, scalars)
def test_instances(assumed, part, replacement):
    general = rules.derive_conjunction(*map(derive_assumption, assumed), derive_assumption(eq(part, x)))
    assert_sound(rules.apply_instantiation(general, {x: replacement, y: k}))
    assert_sound(rules.apply_instantiation(general, {n: replacement}))


@given(inequalities, scalars)
def test_for_all(claim, replacement):
    general = rules.apply_generalisation(n, rules.apply_discharge(claim, derive_assumption(claim)))
    assert_sound(general, 5)
    assert_sound(rules.apply_specialisation(general, replacement))


@given(terms, scalars)
def test_rewriting(part, replacement):
    claim = 0 <= part
    assert_sound(
        rules.apply_rewrite(
            derive_assumption(substitute(claim, {x: replacement})), derive_assumption(eq(x, replacement)), claim
        ),
        80,
    )


@given(terms)
def test_is_integer_valued_is_sound(part):
    assert not rules.is_integer_valued(part) or find_counterexample(make_term("integer", part)) is None


def test_an_integer_takes_only_an_integer_value():
    assert make_term("integer", x) in rules.apply_instantiation(derive_assumption(0 < n), {n: x}).hypotheses
    assert (
        make_term("integer", x)
        in rules.apply_specialisation(derive_assumption(make_term("forall", n, 0 < n)), x).hypotheses
    )


def test_substitution_avoids_capture():
    assert k in substitute(parse_core_term("Sum(k*x, (k, 0, n))"), {x: k}).free


def test_a_case_is_dropped_only_from_its_own_branch():
    p = 0 < x
    assert p in rules.apply_case_split(p, derive_assumption(p), derive_assumption(p)).hypotheses


INVALID_APPLICATIONS = {
    "a disjunct": lambda: rules.apply_weakening(
        derive_assumption(parse_core_formula("x < 0 or y < 0")), parse_core_formula("x < 0")
    ),
    "the converse": lambda: rules.apply_modus_ponens(
        derive_assumption(parse_core_formula("x > 1 ==> x > 0")), derive_assumption(parse_core_formula("x > 0"))
    ),
    "cases with different conclusions": lambda: rules.apply_case_split(
        0 < x, derive_assumption(0 < x), derive_assumption(x <= 0)
    ),
    "a constrained variable": lambda: rules.apply_generalisation(x, derive_assumption(0 < x)),
    "generalising a term": lambda: rules.apply_generalisation(ONE, rules.TRUE_THEOREM),
    "no quantifier": lambda: rules.apply_specialisation(derive_assumption(0 < x), ONE),
    "a value for a term": lambda: rules.apply_instantiation(derive_assumption(0 < x + 1), {x + 1: ONE}),
    "a formula as a value": lambda: rules.apply_instantiation(derive_assumption(0 < x), {x: 0 < y}),
    "infinity as a value": lambda: rules.apply_instantiation(derive_assumption(0 < n), {n: INFINITY}),
    "rewriting by an inequality": lambda: rules.apply_rewrite(
        derive_assumption(0 < y), derive_assumption(x <= y), 0 < x
    ),
    "rewriting a bound variable": lambda: rules.apply_rewrite(
        derive_assumption(parse_core_formula("Sum(1, (k, 1, n)) == n")),
        derive_assumption(eq(k, 1)),
        parse_core_formula("Sum(k, (k, 1, n)) == n"),
    ),
}


@pytest.mark.parametrize("name", INVALID_APPLICATIONS)
def test_invalid_application_is_rejected(name):
    with pytest.raises(RuleError):
        INVALID_APPLICATIONS[name]()
