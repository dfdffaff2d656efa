"""The cited probability theorems, as stated in `symvc.theory.cited`, hold in finite models.

The combinatorial lemmas are tested on every class over four points, in the tests of `symvc.classes`.
"""

from dataclasses import replace
from itertools import product
from random import Random

import pytest
from flint import fmpq

from symvc.derivations.model import Derivation
from symvc.kernel.definedness import encode_truth
from symvc.kernel.lowering import lower_term
from symvc.kernel.probability.language import make_law
from symvc.kernel.probability.models import FiniteModel, ModelAtom, is_true_in_model
from symvc.kernel.terms import FUNCTION, INTEGER, Sort, make_variable
from symvc.theory import cited

SPACE, CLASS = Sort("space", "D"), Sort("class", "H")
D, m, d, t = make_law(SPACE), make_variable("m", INTEGER), make_variable("d", INTEGER), make_variable("t")
f, c, H, y = (make_variable(name, FUNCTION) for name in "fcHy")
A = make_variable("A", Sort("choice", CLASS))


def find_violated_hypotheses(theorem, model):
    return [
        hypothesis
        for hypothesis in theorem.statement.given
        if not is_true_in_model(model, encode_truth(lower_term(hypothesis)))
    ]


def test_at_most_eight_cited_theorems_each_with_source():
    theorems = [member for member in vars(cited).values() if isinstance(member, Derivation)]
    assert 0 < len(theorems) <= 8 and all(theorem.source and theorem.where for theorem in theorems)


def make_mcdiarmid_model(size, probability, function, divisor=1):
    """Return a model with the least bounded-difference constants of `function`, divided by `divisor`."""
    model = FiniteModel({SPACE: 2}, size, {D: (probability, 1 - probability), m: fmpq(size)})
    values = {
        sample: fmpq(function([point.number for point in sample]))
        for sample in model.get_elements(Sort("sample", SPACE))
    }
    tables = {(f, (sample,)): value for sample, value in values.items()}
    for index in range(size):
        differences = (abs(v - values[(*s[:index], ModelAtom(SPACE, 0), *s[index + 1 :])]) for s, v in values.items())
        tables[c, (fmpq(index + 1),)] = max(differences) / divisor
    return replace(model, tables=tables)


def is_tail_bound_satisfied(model, deviations):
    claim = encode_truth(lower_term(cited.mcdiarmid.statement.claim))
    return all(is_true_in_model(replace(model, values={**model.values, t: fmpq(n, 2)}), claim) for n in deviations)


@pytest.mark.parametrize("seed", range(20))
def test_mcdiarmid_on_random_functions(seed):
    random = Random(seed)
    model = make_mcdiarmid_model(
        random.randint(1, 4), fmpq(random.randint(1, 9), 10), lambda bits: 2 * sum(bits) + random.randint(0, 1)
    )
    assert not find_violated_hypotheses(cited.mcdiarmid, replace(model, values={**model.values, t: fmpq(1)}))
    assert is_tail_bound_satisfied(model, range(12))


def test_mcdiarmid_on_nine_bits_fails_with_halved_constants():
    assert is_tail_bound_satisfied(make_mcdiarmid_model(9, fmpq(1, 2), sum), range(1, 10))
    halved = make_mcdiarmid_model(9, fmpq(1, 2), sum, divisor=2)
    assert not is_tail_bound_satisfied(halved, range(1, 10))
    assert find_violated_hypotheses(cited.mcdiarmid, replace(halved, values={**halved.values, t: fmpq(1)}))


def get_label(member, index):
    return fmpq(1 if member >> index & 1 else -1)


def has_witness_distribution(theorem, model, laws):
    """Return whether one of `laws` witnesses the claim. The evaluator cannot quantify over distributions."""
    claim = theorem.statement.claim
    assert claim.op == "exists" and claim.args[0] is D
    return any(
        is_true_in_model(replace(model, values={**model.values, D: law}), encode_truth(lower_term(claim.args[1])))
        for law in laws
    )


@pytest.mark.parametrize(("dimension", "size", "seed"), list(product((2, 3), (1, 2, 3), (0, 1))))
def test_realizable_lower_bound(dimension, size, seed):
    """The learner memorizes the labels of the sample, and assigns the other labels at random."""
    random, random_labelings = Random(seed), {}
    model = FiniteModel({SPACE: dimension, CLASS: 2**dimension}, size, {m: fmpq(size), d: fmpq(dimension)})
    members = model.get_elements(CLASS)
    tables = {(H, (h, z)): get_label(h.number, z.number) for h in members for z in model.get_elements(SPACE)}
    for sample, target in product(model.get_elements(Sort("sample", SPACE)), members):
        sample_mask = sum({1 << point.number for point in sample})
        labeling = random_labelings.setdefault((sample, target.number & sample_mask), random.randrange(len(members)))
        tables[A, (sample, target)] = members[target.number & sample_mask | labeling & ~sample_mask]
    model = replace(model, tables=tables)
    assert not find_violated_hypotheses(cited.realizable_lower_bound, model)
    assert has_witness_distribution(cited.realizable_lower_bound, model, [(fmpq(1, dimension),) * dimension])

    oracle_model = replace(model, tables={row: row[1][1] if row[0] is A else result for row, result in tables.items()})
    assert len(find_violated_hypotheses(cited.realizable_lower_bound, oracle_model)) == 1


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_agnostic_lower_bound(size):
    """The learner is a majority vote on two inputs. The theorem needs m >= 26, which is too large to enumerate."""
    model = FiniteModel({SPACE: 4, CLASS: 4}, size, {m: fmpq(size), d: fmpq(2)})
    points, members = model.get_elements(SPACE), model.get_elements(CLASS)
    tables = {(H, (h, z)): get_label(h.number, z.number // 2) for h in members for z in points}
    tables |= {(y, (z,)): get_label(z.number, 0) for z in points}
    for sample in model.get_elements(Sort("sample", SPACE)):
        votes = [sum(get_label(z.number, 0) for z in sample if z.number // 2 == index) for index in (0, 1)]
        tables[A, (sample,)] = members[(votes[0] > 0) + 2 * (votes[1] > 0)]
    model = replace(model, tables=tables)
    assert [hypothesis.free for hypothesis in find_violated_hypotheses(cited.agnostic_lower_bound, model)] == [{m, d}]
    laws = [(fmpq(3, 16), fmpq(5, 16), fmpq(5, 16), fmpq(3, 16))]
    assert has_witness_distribution(cited.agnostic_lower_bound, model, laws)
