"""The rules for conditioning, and the kernel's evaluator, agree with an independent evaluator."""

from fractions import Fraction
from math import comb
from random import Random

import pytest
from flint import fmpq

from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability import conditioning as rules
from symvc.kernel.probability.language import make_application, make_law
from symvc.kernel.probability.models import FiniteModel, ModelAtom, ModelEvaluator
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import FUNCTION, INTEGER, ONE, TWO, ZERO, Sort, make_number, make_term, make_variable
from symvc.kernel.theorem import RuleError
from symvc.syntax.probability.conditioning import make_history
from symvc.syntax.problem import parse_problem
from tests.kernel.probability.finite_trees import FiniteTree

SPACE = Sort("outcome", "P")
LAW = make_law(SPACE)
u, v, w = (make_variable(name, SPACE) for name in "uvw")
i = make_variable("i", INTEGER)


def make_key(name):
    return make_term("labels", v, make_application(name, v))


KEY_LISTS = [
    [make_key("Y")],
    [make_key("X"), make_key("Y")],
    [make_history("F", v, ZERO, ZERO)],
    [make_history("F", v, ZERO, TWO)],
    [make_history("F", v, ONE, TWO), make_key("X")],
]


def make_mean(variable, body, outcome, keys):
    return make_term("expect", variable, body, make_term("posterior", LAW, outcome, *keys))


def generate_body(random, outcome):
    inner = make_variable("inner", SPACE)
    return random.choice(
        [
            make_application(random.choice("XYZ"), outcome),
            make_application("F", make_number(random.randint(0, 3)), outcome),
            make_term("sum", i, make_application("F", i, outcome), ONE, make_number(random.randint(1, 3))),
            make_mean(inner, make_application("Z", inner), outcome, random.choice(KEY_LISTS)),
        ]
    )


def derive_key(random):
    key = random.choice(keys := random.choice(KEY_LISTS))
    return rules.derive_key_determined(keys, key, make_number(random.randint(-1, 3)))


def derive_transitivity(random):
    formula = make_term("determined", make_key("Z"), *random.choice(KEY_LISTS))
    return rules.derive_determined_transitivity(formula, random.choice(KEY_LISTS))


def derive_composition(random):
    labels = make_term("labels", v, generate_body(random, v) + generate_body(random, v))
    return rules.derive_determined_composition(make_term("determined", labels, *random.choice(KEY_LISTS)))


def derive_known(random):
    body = generate_body(random, u) * (1 + generate_body(random, v)) + generate_body(random, w)
    return rules.derive_known_values(make_mean(v, body, w, random.choice(KEY_LISTS)), u)


def derive_tower(random):
    body = generate_body(random, v) * (1 + generate_body(random, w))
    means = [make_mean(v, body, w, keys) for keys in KEY_LISTS] + [make_term("expect", v, body, LAW)]
    return rules.derive_tower_property(random.choice(means), random.choice(KEY_LISTS))


@pytest.mark.parametrize("derive", [derive_key, derive_transitivity, derive_composition, derive_known, derive_tower])
def test_rule_is_valid_and_needs_its_condition(derive):
    random, truth_values = Random(0), set()
    for seed in range(80):
        formula, tree = derive(random).conclusion, FiniteTree(seed, outcome_count=4)
        assert tree.evaluate_term(formula, {w: 0}), formula
        if formula.op == "implies":
            truth_values.add(tuple(tree.evaluate_term(side, {w: 0}) for side in formula.args))
    assert {(True, True), (False, False)} <= truth_values


def test_rules_reject_invalid_arguments():
    keys, body = KEY_LISTS[0], make_application("X", v)
    mean = make_mean(v, body, w, keys)
    for derive in (
        lambda: rules.derive_key_determined(keys, make_key("X"), ZERO),
        lambda: rules.derive_determined_transitivity(0 <= ONE, keys),
        lambda: rules.derive_determined_composition(0 <= ONE),
        lambda: rules.derive_known_values(make_term("expect", v, body, LAW), u),
        lambda: rules.derive_known_values(mean, v),
        lambda: rules.derive_known_values(mean, w),
        lambda: rules.derive_known_values(mean, i),
        lambda: rules.derive_tower_property(make_mean(v, body, v, keys), keys),
    ):
        with pytest.raises(RuleError):
            derive()


def test_a_key_has_no_real_or_random_parameter():
    for parameter in (make_variable("t"), make_application("Y", u)):
        with pytest.raises(SortError, match="parameters must be integers"):
            make_term("posterior", LAW, w, make_term("labels", v, parameter * make_application("X", v)))


def test_the_kernel_evaluates_conditional_means():
    random = Random(1)
    for seed in range(40):
        mean = make_mean(v, generate_body(random, v) * generate_body(random, v), w, random.choice(KEY_LISTS))
        tree = FiniteTree(seed, value_count=3)
        expected = tree.evaluate_term(mean, {w: 0})
        tables = {
            (make_variable(name, FUNCTION), (*(fmpq(int(n)) for n in indices), ModelAtom(SPACE, outcome))): fmpq(int(x))
            for (name, *indices, outcome), x in tree.table.items()
        }
        weights = [fmpq(int(weight), int(sum(tree.weights.values()))) for weight in tree.weights.values()]
        model = FiniteModel({SPACE: len(weights)}, 1, {LAW: weights, w: ModelAtom(SPACE, 0)}, tables)
        assert str(ModelEvaluator(model, 64).evaluate_term(mean)) == str(expected)


def evaluate_on_coins(text, size):
    weights = fmpq(7, 10), fmpq(3, 10)
    term = lower_term(parse_problem(f"{text} == 0", let=[f"X = RandomVariable().copies({size})"]).claim).args[0]
    tables = {(make_variable("X", FUNCTION), (ModelAtom(SPACE, 1),)): fmpq(1)}
    return ModelEvaluator(FiniteModel({SPACE: 2}, 1, {LAW: weights}, tables), 64).evaluate_term(term)


@pytest.mark.parametrize("size", [2, 10, 150])
def test_a_large_sample_has_the_binomial_tail(size):
    p = Fraction(3, 10)
    expected = sum(comb(size, k) * p**k * (1 - p) ** (size - k) for k in range(size + 1) if k - size * p >= 1)
    assert str(evaluate_on_coins(f"Prob(Sum(X[i] - Expect(X[i]), (i, 1, {size})) >= 1)", size)) == str(expected)


@pytest.mark.parametrize(
    "body",
    [
        "X[1]",
        "Sum(i*X[i], (i, 1, 10))",
        "Sum(X[i], (i, 1, 9))",
        "Sum(X[i], (i, 2, 10))",
        "Sum(X[i]*X[1], (i, 1, 10))",
        "Sum(Sum(X[i]*X[j], (j, 1, 10)), (i, 1, 10))",
    ],
)
def test_counts_decide_only_symmetric_sums(body):
    with pytest.raises(UndecidedError):
        evaluate_on_coins(f"Expect({body})", 10)
