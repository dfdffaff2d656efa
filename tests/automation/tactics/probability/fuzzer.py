"""Fuzz the prover with random mutations of identities. Every proved claim must hold in independent random models.

For a long run, use `python -m tests.automation.tactics.probability.fuzzer COUNT SEED`.
"""

import sys
from collections import Counter
from random import Random

from symvc.automation.congruence import get_body
from symvc.automation.probability_decision import ProbabilityProver
from symvc.automation.search_state import SearchState
from symvc.errors import SymvcError
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import UndecidedError
from symvc.kernel.probability.language import make_application
from symvc.kernel.probability.models import is_true_in_model
from symvc.kernel.problem import Problem
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import (
    eq,
    iter_subterms,
    make_between,
    make_forall,
    make_number,
    make_or,
    make_term,
    replace_body,
    substitute,
)
from tests.automation.tactics.probability.conditioning_fuzzer import run_conditioning_fuzzer
from tests.kernel.probability.random_models import S, T, generate_closed_term, generate_model, generate_term, h, m, w, z

HYPOTHESES = (
    1 <= m,
    make_forall(z, make_between(make_application("f", z), make_number(-2), make_number(3))),
    make_forall(z, make_or(eq(make_application("y", z), -1), eq(make_application("y", z), 1))),
    make_forall(h, make_forall(z, make_or(eq(make_application("H", h, z), -1), eq(make_application("H", h, z), 1)))),
)


def push_binder_inward(random, binder):
    """Exchange `binder` with the top operator of its body, whether or not that is valid."""
    body = get_body(binder)
    if body.op in ("expect", "sup", "sum"):
        return replace_body(body, replace_body(binder, get_body(body)))
    if body.op in ("add", "mul", "max", "abs"):
        return make_term(body.op, *(replace_body(binder, arg) for arg in body.args))
    return replace_body(binder, generate_term(random, [body, substitute(body, random.choice([{z: w}, {S: T}]))], 1))


def is_nontrivial(binder):
    return binder.args[0] in binder.args[1].free and get_body(binder).op != "apply"


def generate_claim(random):
    while True:
        left = generate_closed_term(random, 4)
        binders = [part for part in iter_subterms(left) if part.op in ("expect", "sup", "sum") and is_nontrivial(part)]
        if binders:
            binder = random.choice(binders)
            right = _replace_all(left, binder, push_binder_inward(random, binder))
            if right is not left and right.free <= left.free:
                return random.choice([left <= right, right <= left, eq(left, right)])


def _replace_all(root, old, new):
    if root is old or not root.args:
        return new if root is old else root
    return make_term(root.op, *(_replace_all(arg, old, new) for arg in root.args))


def run_fuzzer(random, count):
    counts = Counter()
    for _ in range(count):
        problem = Problem(generate_claim(random), HYPOTHESES)
        goal = make_sequent(problem)[1]
        try:
            is_false = not all(is_true_in_model(generate_model(random), goal) for _ in range(12))
            proved = ProbabilityProver(problem).search_proof(SearchState(), 30_000)
        except SortError:
            raise
        except UndecidedError, SymvcError:
            continue
        assert not (is_false and proved is not None), problem.claim
        counts["refuted" if is_false else "unknown" if proved is None else "proved"] += 1
    return counts


if __name__ == "__main__":
    print(dict(run_fuzzer(Random(int(sys.argv[2])), int(sys.argv[1]))))
    print("conditioning:", dict(run_conditioning_fuzzer(Random(int(sys.argv[2])), int(sys.argv[1]) // 4)))
