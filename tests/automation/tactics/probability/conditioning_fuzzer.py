"""Fuzz the prover with claims that change one conditioning step. An independent evaluator checks each proof."""

from collections import Counter

from symvc.automation.probability_decision import ProbabilityProver
from symvc.automation.search_state import SearchState
from symvc.kernel.lowering import lower_term
from symvc.syntax.problem import parse_problem
from tests.kernel.probability.finite_trees import FiniteTree

DECLARATIONS = ["X, Y, Z = RandomVariable(range=(0, 2))", "M = RandomSequence(range=(0, 2))", "F = Filtration()"]
LEAVES = ["X", "Y", "Z", "M[1]", "M[2]", "Sum(M[i], (i, 1, 2))"]
KEYS = ["Y", "Z", "[Y, Z]", "Y*Z", "F[0]", "F[1]", "M.up_to(1)", "M.up_to(2)", "[F[1], Y]"]
# Each is valid only for some keys G and H, and some terms A and B.
TEMPLATES = [
    ("Expect(Expect({A}, given={G}), given={H})", "Expect({A}, given={H})"),
    ("Expect(Expect({A}, given={G}), given={H})", "Expect({A}, given={G})"),
    ("Expect({A}*{B}, given={G})", "{B}*Expect({A}, given={G})"),
    ("Expect({B}*Expect({A}, given={G}))", "Expect({A}*{B})"),
    ("Expect({B}*Expect({A}, given={G}), given={H})", "Expect({A}*Expect({B}, given={G}), given={H})"),
    ("Expect(Expect({A}, given={G})**2)", "Expect(Expect({A}, given={H})**2)"),
    ("Var({A} + {B}, given={G})", "Var({A}, given={G})"),
    ("Expect({A}, given={G})", "{A}"),
]


def generate_term(random, depth):
    if depth == 0 or random.random() < 0.6:
        return random.choice(LEAVES)
    first, second = (generate_term(random, depth - 1) for _ in range(2))
    conditional = f"Expect({first}, given={random.choice(KEYS)})"
    return random.choice([f"({first} - {second})", f"{first}*{second}", conditional, conditional])


def is_true_in_tree(claim, seed):
    tree = FiniteTree(seed, value_count=2 + seed % 2)
    outcomes = [variable for variable in claim.free if variable.name == "omega"]
    return all(tree.evaluate_term(claim, dict.fromkeys(outcomes, outcome)) for outcome in tree.weights)


def run_conditioning_fuzzer(random, count):
    counts = Counter()
    for _ in range(count):
        values = {name: random.choice(KEYS) for name in "GH"} | {name: generate_term(random, 1) for name in "AB"}
        text = random.choice([" == ", " <= ", " >= "]).join(random.choice(TEMPLATES)).format(**values)
        problem = parse_problem(text, let=DECLARATIONS)
        is_proved = ProbabilityProver(problem).search_proof(SearchState(), 20_000) is not None
        is_false = not all(is_true_in_tree(lower_term(problem.claim), seed) for seed in range(8))
        assert not (is_false and is_proved), text
        counts["refuted" if is_false else "proved" if is_proved else "unknown"] += 1
    return counts
