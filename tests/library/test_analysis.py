"""The entries about calculus and special functions are true, and an axiom is false without any one condition."""

from random import Random

import pytest

from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import FUNCTION, INTEGER, TRUE, get_conjuncts, make_term, make_variable
from symvc.library import get_entry, list_entries
from symvc.library.schemas import instantiate_entry
from tests.kernel.analysis import oracle

x = make_variable("x")
FUNCTION_TEXTS = ["x", "-x", "1", "1/x", "1 + 1/x", "sin(x)", "Abs(x)", "2**(-x)", "x**2"]
FUNCTIONS = [Lambda((x,), oracle.parse_term(text)) for text in FUNCTION_TEXTS]
NUMBER_TEXTS = ["-2", "-1", "-1/2", "0", "0", "0", "1", "1", "1", "3/2", "pi/4", "pi", "-pi"]
NUMBERS = [oracle.evaluate(oracle.parse_term(text)) for text in NUMBER_TEXTS]
NAMES = [entry.name for entry in list_entries("analysis")]
DRAW_COUNT, MODEL_COUNT = 3000, 8


def iter_instances(name):
    """Yield the conditions, the conclusion and the point of random instances of the entry `name`.

    The conditions include that each integer variable is an integer.
    """
    entry, random = get_entry(name), Random(0)
    variables = entry.lemma.statement.variables
    integrality = [make_term("integer", v) for v in variables if v.sort == INTEGER]
    for _ in range(DRAW_COUNT):
        pool = random.choices(FUNCTIONS, k=2)  # so that two functions are often equal
        formula = instantiate_entry(name, **{v.name: random.choice(pool) for v in variables if v.sort == FUNCTION})
        condition, conclusion = formula.conclusion.args if entry.given else (TRUE, formula.conclusion)
        point = frozendict({v: random.choice(NUMBERS) for v in variables if v.sort != FUNCTION})
        yield [*get_conjuncts(condition), *integrality], conclusion, point


@pytest.mark.parametrize("name", NAMES)
def test_entry_is_true(name):
    model_count = 0
    for conditions, conclusion, point in iter_instances(name):
        if all(oracle.is_true(condition, point) for condition in conditions):
            assert oracle.is_true(conclusion, point), (conclusion, point)
            model_count += 1
        if model_count == MODEL_COUNT:
            return
    pytest.fail(f"only {model_count} instances met the conditions")


@pytest.mark.parametrize("name", [name for name in NAMES if get_entry(name).status == "axiom"])
def test_each_condition_of_an_axiom_is_required(name):
    # A series whose lower limit is not an integer is ill-formed, so no hypothesis about its convergence can hold.
    required = {1} if name == "limit_partial_sums" else set()
    for conditions, conclusion, point in iter_instances(name):
        if len(required) == len(conditions):
            return
        failures = [position for position, condition in enumerate(conditions) if not oracle.is_true(condition, point)]
        if len(failures) == 1 and failures[0] not in required and not oracle.is_true(conclusion, point):
            required.update(failures)
    pytest.fail(f"only the conditions at {sorted(required)} were shown to be required")
