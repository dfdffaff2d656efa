"""The kernel's evaluator of matrix models agrees with the oracle, and its certificate rejects invalid models."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from flint import fmpq

from symvc.automation.refutation.linear_algebra.candidate import Candidate
from symvc.automation.refutation.linear_algebra.maximizers import find_maximizer
from symvc.automation.refutation.linear_algebra.sampling import ValueSampler
from symvc.automation.refutation.linear_algebra.structure import ProblemStructure
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.evaluator import MatrixEvaluator
from symvc.kernel.linear_algebra.models import (
    SYMBOL_PREFIX,
    Ball,
    Box,
    MatrixModel,
    Norm,
    Recurrence,
    get_coordinate,
    get_head,
)
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles.balls import WorkingPrecision
from symvc.kernel.problem import Problem
from symvc.kernel.sorts import Sort
from symvc.kernel.terms import FORMULAS, HALF, ZERO, iter_subterms, make_number, make_term, make_variable
from symvc.kernel.theorem import RuleError
from tests.linear_algebra.converted_model import ConvertedModel
from tests.linear_algebra.corpus import OPERATOR_EXAMPLES, parse_example, parse_line
from tests.linear_algebra.oracle import APPROXIMATE_TOLERANCE, Oracle, is_close

COORDINATE = get_coordinate(0)


def sample_model(structure, term, seed):
    """Return a model with a value for everything that `term` reads."""
    sampler = ValueSampler(Random(seed), level=seed % 3, max_integer=3)
    evaluator = Candidate(structure, sampler, 1 + seed % 3, is_stationary=False).make_evaluator()
    (evaluator.reduce_formula if term.op in FORMULAS else evaluator.evaluate_term)(term)
    return evaluator.make_model()


@pytest.mark.parametrize("text", OPERATOR_EXAMPLES)
def test_value_agrees_with_oracle(text):
    term, comparison_count = lower_term(parse_example(text)), 0
    structure = ProblemStructure(Problem(term if term.op in FORMULAS else parse_line(f"{text} == {text}").claim))
    for seed in range(2 if "sup" in term.ops else 12):
        with WorkingPrecision(PRECISIONS[0]), suppress(UndecidedError, UndefinedError, KeyError):
            model = sample_model(structure, term, seed)
            evaluator, converted = MatrixEvaluator(model, find_maximizer), ConvertedModel(model)
            oracle = Oracle(converted, is_strict=False)
            if term.op in FORMULAS:
                assert evaluator.evaluate_formula(term) == oracle.is_true(term), model
            else:
                value = np.float64(converted.convert_value(evaluator.evaluate_term(term), term))
                assert is_close(value, oracle.evaluate(term), APPROXIMATE_TOLERANCE), model
            comparison_count += 1
    assert comparison_count


def to_value(value):
    if isinstance(value, list):
        return tuple(tuple(map(to_value, row if isinstance(row, list) else [row])) for row in value)
    return fmpq(value) if isinstance(value, int) else value


def make_model(problem, values, rows=(), **fields):
    """Return a model in dimension 1. `rows` maps a function's name and an index or None to its value there."""
    applications = [x for x in iter_subterms(problem.claim, *problem.given) if x.op in ("apply", "matrix_apply")]
    heads = {application.args[0].name: get_head(application) for application in applications}
    variables = {variable.name: variable for variable in problem.variables}
    return MatrixModel(
        fields.pop("sizes", {}),
        1,
        {variables[name]: to_value(value) for name, value in values.items()},
        {(heads[name], (to_value(index),)): to_value(row) for (name, index), row in dict(rows).items()},
        index_positions={heads[name]: (0,) for name in heads.keys() & {"v", "w"}},
        **{"dimensions": {"d": 1}, **fields},
    )


def is_accepted(problem, model, maximizer_search=find_maximizer):
    try:
        return bool(MatrixCountermodel(problem, model, maximizer_search))
    except RuleError:
        return False


@pytest.mark.parametrize(
    ("line", "valid", "invalid"),
    [
        ("norm(x) < 1", {"x": [1]}, {"x": [0]}),
        ("norm(x) < 1; x[1] < 0", {"x": [-1]}, {"x": [1]}),
        ("norm(x) < 1", {"x": [1]}, {}),
        ("norm(x) <= sqrt(d)*norm(x, oo) - a", {"x": [1], "a": 1}, {"x": [1, 1], "a": 0}),
        ("norm(x) < 1", {"x": [make_number(2) ** HALF]}, {"x": [COORDINATE**2 + 1]}),
        ("norm(x) < n", {"x": [1], "n": 1}, {"x": [1], "n": fmpq(1, 2)}),
        ("norm(x) < 0; 1/x[1] <= 1", {"x": [1]}, {"x": [0]}),
        ("a*sqrt(2)*sqrt(3) <= sqrt(6)*norm(x)", {"x": [1], "a": 2}, {"x": [1], "a": 1}),
        ("norm(x) < 0; Every(z, inner(z, x) <= norm(z)**2)", {"x": [0]}, {"x": [1]}),
        ("x == 0; Every(z, z[1] <= 0) or Every(z, z[1] >= 0) or a > 0", {"x": [1], "a": 1}, {"x": [1], "a": 0}),
        (
            "contains(K, projection(K, x) + x)",
            {"x": [1], "K": Ball(((fmpq(0),),), fmpq(1))},
            {"x": [1], "K": Ball(((fmpq(0),),), fmpq(-1))},
        ),
        ("contains(K, x)", {"x": [2], "K": Box(((None, fmpq(1)),))}, {"x": [2], "K": Box(((fmpq(3), fmpq(1)),))}),
        ("contains(K, x)", {"x": [2], "K": Box(((None, fmpq(1)),))}, {"x": [2], "K": Box(((None, fmpq(1)),) * 2)}),
        ("x == 0; has_gradient(norm(x), x, y)", {"x": [1], "y": [1]}, {"x": [1], "y": [0]}),
        (
            "x == 0; has_gradient(Max(0, x[1])**2 + a*Max(0, x[1]), x, y)",
            {"x": [1], "y": [0], "a": 0},
            {"x": [1], "y": [0], "a": 1},
        ),
        ("x == 0; has_hessian(Max(0, x[1])**2, x, y)", {"x": [1], "y": [1]}, {"x": [1], "y": [0]}),
        ("x == 0; has_gradient(sqrt(x[1])**2, x, y)", {"x": [1], "y": [1]}, {"x": [1], "y": [0]}),
    ],
)
def test_invalid_values_are_rejected(line, valid, invalid):
    problem = parse_line(line)
    assert is_accepted(problem, make_model(problem, valid))
    assert not is_accepted(problem, make_model(problem, invalid))


@pytest.mark.parametrize(
    ("hypothesis", "valid", "invalid"),
    [
        ("convex(f(x), x)", make_term("abs", COORDINATE), COORDINATE**3),
        ("convex(f(x), x)", COORDINATE**2, make_term("min", COORDINATE**2, make_number(100))),
        ("smooth(f(x), x, 2)", -(COORDINATE**2), make_term("abs", COORDINATE)),
        ("smooth(f(x), x, 2)", COORDINATE**2, -2 * COORDINATE**2),
        ("smooth(f(x), x, f(x))", ZERO, make_number(-1)),
        ("lipschitz(f(x), x, 2)", 2 * make_term("abs", COORDINATE), COORDINATE**2),
        ("lipschitz(f(x), x, f(x))", ZERO, make_number(-1)),
        ("subgradient(f(x), x, 0*x, x)", make_term("abs", COORDINATE), COORDINATE - COORDINATE**2),
        ("minimizer(f(x), x, x, Ball(0*x, 1))", -COORDINATE, COORDINATE),
        ("minimizer(f(x), x, 2*x, Ball(0*x, f(x) + 2))", ZERO, -COORDINATE),
        ("f(x) == f(x)", COORDINATE, get_coordinate(1)),
        ("f(x) == f(x)", COORDINATE, make_term("indicator", ZERO < COORDINATE)),
    ],
)
def test_function_must_have_property(hypothesis, valid, invalid):
    problem = parse_line(f"x == 0; {hypothesis}")
    assert is_accepted(problem, make_model(problem, {"x": [1]}, {("f", None): valid}))
    assert not is_accepted(problem, make_model(problem, {"x": [1]}, {("f", None): invalid}))


@pytest.mark.parametrize(
    "fields",
    [
        {"dimensions": {"d": 0}},
        {"horizon": -1},
        {"tail_start": 0},
        {"norms": {"N": Norm(1, fmpq(0))}},
        {"norms": {"N": Norm(0, fmpq(1))}},
        {"instances": {make_variable("k", "integer"): [fmpq(1, 2)]}},
        {"index_positions": {get_head(parse_line("f(x) == 0").claim.args[0]): (0,)}},
    ],
)
def test_malformed_model_is_rejected(fields):
    problem = parse_line("named_norm(x, N) < 0 and d < 0")
    model = replace(make_model(problem, {"x": [1]}), norms={"N": Norm(1, fmpq(1))})
    assert is_accepted(problem, model)
    assert not is_accepted(problem, replace(model, **fields))


@pytest.mark.parametrize("weights", [(1, 1), (2, -1), (1,)])
def test_law_must_be_a_distribution(weights):
    problem = parse_line("Expect(norm(X)) < 0")
    law = next(variable for variable in problem.variables if isinstance(variable.sort, Sort))
    model = make_model(problem, {law.name: (fmpq(1, 2),) * 2}, sizes={law.sort.of: 2})
    assert is_accepted(problem, model)
    assert not is_accepted(problem, replace(model, values={law: tuple(map(fmpq, weights))}))


def test_variable_named_like_symbol_is_rejected():
    for name in ("a", f"{SYMBOL_PREFIX}0"):
        variable = make_variable(name)
        model = MatrixModel({}, 1, {variable: fmpq(1)})
        assert is_accepted(Problem(variable**2 < 0), model) == (name == "a")


def test_size_of_class_is_not_interpreted():
    member = make_variable("h", Sort("class", "H"))
    hypothesis = make_term("or", ZERO <= ZERO, make_term("count", member, member) <= 0)
    assert not is_accepted(Problem(make_term("lt", ZERO, ZERO), (hypothesis,)), MatrixModel({member.sort: 1}, 1, {}))


@pytest.mark.parametrize(("point", "expected"), [(1, True), (0, False), (2, False), (None, False)])
def test_maximizer_is_verified(point, expected):
    problem = parse_line("Sup(z, inner(z, x), where=norm(z) <= 1) == 3; Sup(z, z[1], where=norm(z) <= 1) >= 0")
    model = make_model(problem, {"x": [1]})
    assert is_accepted(problem, model, lambda symbols, *_: symbols if point is None else [fmpq(point)]) == expected


@pytest.mark.parametrize(
    ("hypothesis", "tail", "expected"),
    [
        ("ForAll(norm(w[t]) <= 1, (t, 1, oo))", 1, True),
        ("ForAll(norm(w[t]) <= 1, (t, 1, oo))", 2, False),
        ("ForAll(norm(w[t]) <= 1000/t, (t, 1, oo))", 0, True),
        ("ForAll(norm(w[t]) <= 1000/t, (t, 1, oo))", 1, False),
        ("ForAll(w[t - 5] == w[t] or t <= 5, (t, 2, oo))", 1, False),
        ("ForAll(Sum(norm(w[k]), (k, 1, t)) <= 1000, (t, 1, oo))", 1, False),
        ("ForAll(Sum(norm(w[k]), (k, 1, t)) == 2*t - 1, (t, 1, oo))", 2, True),
        ("ForAll(Sum(k*norm(w[k]), (k, 1, t)) <= 1000*t, (t, 1, oo))", 1, False),
        ("ForAll(Sum(norm(w[k]), (k, 5, t)) == t - 1, (t, 3, oo))", 1, False),
        ("ForAll(Sum(norm(w[k]), (k, 1, t - 9)) == t - 9, (t, 3, oo))", 1, False),
        ("ForAll(Product(norm(w[k]), (k, 1, t)) == 1, (t, 1, oo))", 2, False),
    ],
)
def test_unbounded_range_is_checked_beyond_horizon(hypothesis, tail, expected):
    problem = parse_line(f"w[1] == 0; {hypothesis}")
    model = make_model(problem, {}, {("w", 1): [-1], ("w", None): [tail]}, horizon=1, tail_start=3)
    assert is_accepted(problem, model) == expected


def test_range_of_all_integers_is_checked_below_horizon():
    index = make_variable("t", "integer")
    for bound, expected in ((-(index**2) - 1, True), (make_number(-100), False)):
        problem = Problem(make_term("lt", ZERO, ZERO), (make_term("forall", index, bound <= index),))
        assert is_accepted(problem, MatrixModel({}, 1, {})) == expected


@pytest.mark.parametrize(
    ("equations", "ranks", "expected"),
    [
        (["w[t + 1] == 2*w[t]"], [0], True),
        (["w[t] == w[t] + w[1]"], [0], False),
        (["w[t] == 2*w[t + 1]"], [0], False),
        (["w[t + 1] == w[2*t]"], [0], False),
        (["w[2*t] == 0*w[t]"], [0], False),
        (["w[t + 1] == Sum(w[t], (t, 1, 9))"], [0], False),
        (["w[t + 1] == v[t]", "v[t] == w[t]"], [0, 0], True),
        (["v[t] == w[t]", "w[t + 1] == v[t]"], [0, 0], False),
        (["w[t + 1] == w[t]", "v[t] == Sum(w[k], (k, 1, t))"], [0, 1], True),
        (["w[t + 1] == w[t]", "v[t] == Sum(w[k], (k, 1, t))"], [1, 1], False),
        (["w[t + 1] == v[t]", "v[t] == w[t]"], [0, 1], False),
    ],
)
def test_recurrence_must_be_well_founded(equations, ranks, expected):
    problem = parse_line("; ".join(["w[0] == 0", *(f"ForAll({equation}, (t, 3, oo))" for equation in equations)]))
    recurrences = {}
    for hypothesis, rank in zip(problem.given, ranks, strict=True):
        application, body = lower_term(hypothesis.args[1]).args
        recurrences[get_head(application)] = Recurrence(application, body, rank)
    model = make_model(problem, {}, {("w", 0): [1]}, horizon=2, tail_start=3, recurrences=recurrences)
    assert is_accepted(problem, model) == expected
    assert is_accepted(Problem(problem.claim), model) == expected


def test_recurrence_must_have_sort_of_head():
    problem = parse_line("w[0] == 0; ForAll(w[t] == 0*x, (t, 3, oo))")
    application, body = lower_term(problem.given[0].args[1]).args
    model = make_model(problem, {"x": [1]}, {("w", 0): [1]})
    for value in (body, ZERO):
        recurrences = {get_head(application): Recurrence(application, value)}
        assert is_accepted(Problem(problem.claim), replace(model, recurrences=recurrences)) == (value is body)
