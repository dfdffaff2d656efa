"""The lowering and the domain of each operator of linear algebra agree with the oracle."""

from contextlib import suppress

import numpy as np
import pytest

from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.linear_algebra.operators import LINEAR_ALGEBRA_OPERATORS
from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import FORMULAS, FUNCTION, get_free_variables
from tests.linear_algebra.corpus import OPERATOR_EXAMPLES, parse_example
from tests.linear_algebra.oracle import APPROXIMATE_TOLERANCE, Oracle, UndefinedValueError, is_close
from tests.linear_algebra.random_models import RandomModel


def evaluate_example(oracle, term):
    """Return the value of the term or formula `term`, or None if it is undefined."""
    with suppress(UndefinedValueError):
        return np.float64(oracle.decide_eagerly(term) if term.op in FORMULAS else oracle.evaluate(term))
    return None


@pytest.mark.parametrize("text", OPERATOR_EXAMPLES)
def test_core_form_has_same_domain_and_value(text):
    written = parse_example(text)
    core, defined_count = lower_term(written), 0
    for seed in range(24 if {"sup", "conjugate"}.isdisjoint(written.ops) else 2):
        model = RandomModel(seed)
        for variable in get_free_variables(written):
            if variable.sort != FUNCTION:
                model.get_value(variable)
        expected, total_oracle = evaluate_example(Oracle(model), written), Oracle(model, is_strict=False)
        assert total_oracle.is_true(get_definedness_condition(core)) == (expected is not None), model
        if expected is not None:
            assert is_close(evaluate_example(total_oracle, core), expected, APPROXIMATE_TOLERANCE), model
            defined_count += 1
    assert defined_count


def test_examples_cover_operator_table():
    used_ops = set().union(*(parse_example(text).ops for text in OPERATOR_EXAMPLES))
    assert LINEAR_ALGEBRA_OPERATORS.keys() - used_ops == set()


@pytest.mark.parametrize("text", ["Inverse(0*A)", "sqrt(-Identity(d))", "Basis(d + 1, d)", "norm(x, 1/(d + 1))"])
def test_undefined_term_is_zero_in_total_reading(text):
    model, term = RandomModel(0), parse_example(text)
    assert evaluate_example(Oracle(model), term) is None
    assert not evaluate_example(Oracle(model, is_strict=False), term).any()
