"""Hand-computed values in finite models, and the validation of countermodels."""

from dataclasses import replace
from random import Random

import pytest
from flint import fmpq

from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import (
    RandomBinding,
    make_application,
    make_cardinality,
    make_entry,
    make_supremum,
    make_variance,
)
from symvc.kernel.probability.models import Countermodel, FiniteModel, ModelAtom, is_true_in_model
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FUNCTION, ONE, eq, make_forall, make_number, make_term, make_variable
from symvc.kernel.theorem import RuleError
from tests.kernel.probability.random_models import (
    CLASS,
    LABELS,
    SPACE,
    D,
    S,
    generate_closed_term,
    generate_model,
    h,
    i,
    m,
    make_mean,
    make_sample_sum,
    make_sign,
    sigma,
    w,
    x,
    z,
)

ROWS = [(1, 1, 1), (-1, 1, 1), (-1, -1, 1)]  # positive rays on three points
TABLES = {
    (make_variable("H", FUNCTION), (ModelAtom(CLASS, member), ModelAtom(SPACE, point))): fmpq(label)
    for member, row in enumerate(ROWS)
    for point, label in enumerate(row)
}
TABLES |= {(make_variable("f", FUNCTION), (ModelAtom(SPACE, point),)): fmpq(point) for point in range(3)}
SAMPLE = (ModelAtom(SPACE, 0), ModelAtom(SPACE, 2))
RAYS = FiniteModel({SPACE: 3, CLASS: 3}, 2, {D: (fmpq(1, 2), fmpq(1, 4), fmpq(1, 4)), m: fmpq(2), S: SAMPLE}, TABLES)
f_z = make_application("f", z)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (make_mean(z, f_z), make_number(3, 4)),
        (make_variance(f_z, RandomBinding(z, D)), make_number(11, 16)),
        (make_variance(make_mean(z, f_z), RandomBinding(w, D)), make_number(0)),
        (make_term("conditional", make_mean(z, make_term("where", 0 < f_z, 1 / f_z))), make_number(3, 4)),
        (make_term("conditional", make_mean(z, make_term("where", 0 < f_z, f_z))), make_number(3, 2)),
        (
            make_mean(S, make_term("indicator", eq(make_sample_sum(make_application("f", make_entry(S, i))), 2))),
            make_number(5, 16),
        ),
        (make_supremum(h, make_mean(z, make_application("H", h, z)), op="inf"), make_number(-1, 2)),
        (
            make_mean(
                sigma, make_supremum(h, make_sample_sum(make_sign(i) * make_application("H", h, make_entry(S, i))))
            ),
            make_number(1),
        ),
        (
            make_term(
                "over",
                h,
                make_application("H", h, make_entry(S, ONE)),
                make_term("count", h, make_term("restricted", LABELS, S, m)),
            ),
            make_number(0),
        ),
        (make_term("growth", h, LABELS, m), make_number(3)),
        (make_term("vcdim", h, LABELS), make_number(1)),
    ],
)
def test_term_has_expected_value(term, expected):
    assert is_true_in_model(RAYS, eq(lower_term(term), expected))


@pytest.mark.parametrize(
    "formula",
    [
        0 <= make_mean(S, make_application("f", make_entry(S, m + 1))),
        make_forall(x, x * make_mean(z, f_z) <= x**2 + 1),
        make_forall(D, 0 <= make_mean(z, f_z)),
        1 <= make_term("maxgrowth", m, m),
    ],
)
def test_unsupported_formula_is_undecided(formula):
    with pytest.raises(UndecidedError):
        is_true_in_model(RAYS, formula)


def test_normal_form_preserves_value_of_term_with_binders():
    random = Random(0)
    for _ in range(150):
        term = generate_closed_term(random)
        assert is_true_in_model(generate_model(random), eq(term, create_context().normalize(term))), term


FALSE_PROBLEM = Problem(make_mean(z, f_z) <= make_number(1, 2))


def test_counted_class_rejects_duplicate_members():
    problem = Problem(1 <= make_term("vcdim", h, LABELS), (2 <= make_cardinality(h),))
    with pytest.raises(RuleError, match="same function"):
        Countermodel(problem, replace(RAYS, tables=dict.fromkeys(TABLES, fmpq(1))))


def test_valid_countermodel_is_accepted():
    assert Countermodel(FALSE_PROBLEM, RAYS).model is RAYS


@pytest.mark.parametrize(
    ("problem", "world"),
    [
        (Problem(make_mean(z, f_z) <= 1), RAYS),
        (replace(FALSE_PROBLEM, given=(make_forall(z, f_z <= 1),)), RAYS),
        (replace(FALSE_PROBLEM, given=(0 <= x,)), RAYS),
        (FALSE_PROBLEM, replace(RAYS, values={D: (fmpq(1), fmpq(1), fmpq(1))})),
        (FALSE_PROBLEM, replace(RAYS, values={D: (fmpq(-1), fmpq(1), fmpq(1))})),
        (FALSE_PROBLEM, replace(RAYS, values={D: (fmpq(0), fmpq(1))})),
        (Problem(make_mean(S, make_application("f", make_entry(S, m + 1))) < 0), RAYS),
        (
            Problem(make_term("not", make_forall(h, make_application("H", h, make_entry(S, ONE)) <= 1))),
            replace(RAYS, sizes={SPACE: 3, CLASS: 0}),
        ),
    ],
)
def test_invalid_countermodel_is_rejected(problem, world):
    with pytest.raises(RuleError):
        Countermodel(problem, world)


def test_function_of_quantified_sample_requires_one_sample_size():
    bounded = make_forall(S, make_application("g", S) <= 1)
    shorter, longer = (make_term("expect", S, ONE, make_term("iid", D, size)) for size in (ONE, make_number(2)))
    assert Countermodel(Problem(longer <= 0, (bounded,)), RAYS)
    with pytest.raises(RuleError, match="past the end"):
        Countermodel(Problem(shorter + longer <= 0, (bounded,)), RAYS)
