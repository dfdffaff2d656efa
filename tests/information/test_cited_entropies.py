"""The cited entries about entropies hold, by an evaluator that shares no code with the kernel."""

import math
import operator
from collections import Counter
from random import Random

import pytest

from symvc.library import get_entry
from symvc.syntax.text import parse_expression

TOLERANCE = 1e-9
FUNCTIONS = {
    "add": lambda *values: sum(values),
    "mul": lambda *values: math.prod(values),
    "neg": operator.neg,
    "log": math.log,
    "floor": math.floor,
    "call": lambda x, y: x and x * math.log(y),
    "indicator": int,
    "and": lambda *values: all(values),
    "eq": lambda x, y: abs(x - y) < TOLERANCE,
    "ne": operator.ne,
    "gt": operator.gt,
    "le": lambda x, y: x <= y + TOLERANCE,
    "ge": lambda x, y: x >= y - TOLERANCE,
}


def evaluate(term, model):
    if term.op == "num":
        return int(term.data)
    if term.op == "var":
        return model[term.name]
    if term.op == "apply":
        return model[term.args[0].name][evaluate(term.args[1], model) - 1]
    if term.op in ("sum", "every"):
        values = (evaluate(term.args[1], model | {term.args[0].name: index + 1}) for index in range(model["n"]))
        return sum(values) if term.op == "sum" else all(values)
    return FUNCTIONS[term.op](*(evaluate(arg, model) for arg in term.args))


def iter_models(count):
    random = Random(0)
    for _ in range(count):
        n, size = random.randint(1, 6), random.randint(1, 3)
        weights = random.choices([1, 2, 50], k=n)
        variables = {name: random.choices(range(1, size + 1), k=n) for name in "XYZW"}
        yield {"n": n, "M": size, "p": [weight / sum(weights) for weight in weights], **variables}


def test_entropy_of_variables_is_that_of_their_joint_law():
    entropy = parse_expression("Entropy(p[i], (i, 1, n), X[i], Y[i])")
    for model in iter_models(20):
        law = Counter()
        for probability, *values in zip(model["p"], model["X"], model["Y"], strict=True):
            law[tuple(values)] += probability
        assert evaluate(entropy, model) == pytest.approx(-sum(p * math.log(p) for p in law.values()))


@pytest.mark.parametrize("name", ["entropy_submodularity", "fano"])
def test_cited_entry_is_true(name):
    statement = get_entry(name).lemma.statement
    for model in iter_models(100):
        assert all(evaluate(hypothesis, model) for hypothesis in statement.given)
        assert evaluate(statement.claim, model), model


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("entropy_submodularity", {"p": [1, 1, 1], "X": [1, 1, 1], "Y": [1, 1, 1]}),
        ("entropy_submodularity", {"p": [0.75, 0.75, -0.5], "X": [1, 2, 1], "Y": [1, 1, 1], "Z": [1, 1, 1]}),
        ("fano", {"p": [1, 1, 1], "Y": [1, 1, 1]}),
        ("fano", {"M": 1, "Y": [1, 1, 1]}),
        ("fano", {"M": 2, "n": 5, "p": [0.2] * 5, "X": [1, 1.2, 1.4, 1.6, 2], "Y": [1] * 5}),
    ],
)
def test_cited_entry_needs_its_conditions(name, changes):
    model = {"n": 3, "M": 3, "p": [1 / 3] * 3, **dict.fromkeys("XYZW", (1, 2, 3))} | changes
    statement = get_entry(name).lemma.statement
    assert not all(evaluate(hypothesis, model) for hypothesis in statement.given)
    try:
        holds = evaluate(statement.claim, model)
    except ValueError:  # the logarithm of a negative mass
        holds = False
    assert not holds
