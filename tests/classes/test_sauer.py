"""The cited counting facts, on every class over up to four points. A class is a bit for each labelling."""

import operator
from functools import cache
from itertools import compress, permutations, product
from pathlib import Path

import numpy as np
import pytest

from symvc import check
from symvc.classes import FiniteClass, Split
from symvc.kernel.terms import make_term
from symvc.theory.cited import growth_at_most, sauer_base, sauer_split, shattering

POINTS = 4
OPERATIONS = {
    "add": lambda *terms: sum(terms),
    "mul": operator.mul,
    "neg": operator.neg,
    "pow": operator.pow,
    "and": lambda *claims: all(claims),
    **{name: getattr(operator, name) for name in ("eq", "le", "lt", "ge", "gt")},
}


def map_labellings(classes, points, relabel):
    """Each class, with each of its labellings replaced."""
    return np.bitwise_or.reduce([(classes >> labelling & 1) << relabel(labelling) for labelling in range(1 << points)])


@cache
def tabulate_classes(points):
    """By class: its growth function, and its VC dimension. Class 0 is the empty one."""
    classes = np.arange(1 << (1 << points))
    growth = np.zeros((points + 1, len(classes)), int)
    for subset in range(1 << points):
        counts = np.bitwise_count(map_labellings(classes, points, lambda labelling, subset=subset: labelling & subset))
        growth[subset.bit_count()] = np.maximum(growth[subset.bit_count()], counts)
    return growth, (growth.T == 2 ** np.arange(points + 1)).sum(axis=1) - 1


def evaluate_term(term, values):
    if term.op in ("num", "var"):
        return int(term.data) if term.op == "num" else values[term.name]
    if term.op == "growth":
        return values["growth"][evaluate_term(term.args[2], values)]
    if term.op == "vcdim":
        return values["vcdim"]
    arguments = [evaluate_term(argument, values) for argument in term.args]
    if term.op == "maxgrowth":
        growth, dimension = tabulate_classes(arguments[0])
        return growth[-1, dimension <= arguments[1]].max()
    return OPERATIONS[term.op](*arguments)


def evaluate_claim(claim, hypotheses):
    growth, dimension = tabulate_classes(POINTS)
    profiles = np.unique(np.vstack([dimension, growth])[:, 1:], axis=1).T  # the claims see no more of a class than this
    # The quantified hypotheses say that there are two labels.
    numeric = [hypothesis for hypothesis in hypotheses if "forall" not in hypothesis.ops]
    for (vcdim, *counts), m, d in product(profiles, range(POINTS + 1), range(POINTS + 2)):
        values = {"m": m, "d": d, "vcdim": vcdim, "growth": counts}
        if all(evaluate_term(hypothesis, values) for hypothesis in numeric):
            yield evaluate_term(claim, values)


@pytest.mark.parametrize("fact", [shattering, growth_at_most, sauer_base, sauer_split], ids=lambda fact: fact.name)
def test_a_cited_fact_holds_and_its_strict_variant_does_not(fact):
    claim, given = fact.statement.claim, fact.statement.given
    assert all(evaluate_claim(claim, given))
    assert not all(evaluate_claim(make_term("lt", *claim.args), given))


def test_the_three_facts_of_the_split_hold_for_every_class():
    classes = np.arange(1, 1 << 16)
    first, second = classes >> 8 | classes & 255, classes >> 8 & classes
    whole, part = tabulate_classes(4)[1][classes], tabulate_classes(3)[1]
    assert (np.bitwise_count(classes) == np.bitwise_count(first) + np.bitwise_count(second)).all()
    assert (part[first] <= whole).all() and (part[second] <= whole - 1).all()


def test_symvc_agrees_on_every_class_up_to_symmetry():
    """Points may be put in another order and their labels swapped, but the last one stays last."""
    growth, dimension = tabulate_classes(4)
    least = classes = np.arange(1 << 16)
    for order, swapped in product(permutations(range(3)), range(16)):
        moved = [sum((labelling >> index & 1) << to for index, to in enumerate((*order, 3))) for labelling in range(16)]
        least = np.minimum(least, map_labellings(classes, 4, [labelling ^ swapped for labelling in moved].__getitem__))
    labellings = [labels[::-1] for labels in product((0, 1), repeat=4)]
    for members in np.unique(least)[1:].tolist():
        split = Split(FiniteClass(compress(labellings, (members >> index & 1 for index in range(16)))))
        assert all(fact.holds for fact in split.facts())
        assert split.whole.growth_function() == growth[:, members].tolist()
        assert split.whole.vc_dimension() == dimension[members]
        assert split.second.vc_dimension() == tabulate_classes(3)[1][members >> 8 & members]


def test_sauers_lemma_depends_only_on_the_split():
    derivations = check(Path(__file__).parents[2] / "proofs/sauer.py").derivations
    reports = {report.derivation.name: report for report in derivations}
    assert reports["sauer_lemma"].status == "proved"
    assert set(reports["sauer_lemma"].cites) == {"growth_at_most", "sauer_base", "sauer_split"}
    assert "Induct on m" in reports["sauer_induction"].steps[0].verdict.explain()
