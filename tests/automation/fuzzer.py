"""Generate claims, and compare every verdict with the reference evaluator.

For a long run, use `python -m tests.automation.fuzzer COUNT [FIRST_SEED]`.
"""

import ast
import copy
import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

import symvc
from symvc.kernel.sorts import SortError
from symvc.printing.text import to_text
from tests.automation import corpus, reference_evaluator
from tests.automation.corpus import Claim

SAMPLE_COUNT = 60
LEAVES = ["x", "x", "y", "n", "n", "m", "0", "1", "1", "2", "3", "-1", "(1/2)", "E"]
TEMPLATES = [
    *["(A + B)", "(A - B)", "(A*B)", "(A/B)"] * 3, *["exp(A)", "log(A)", "sqrt(A)", "(A)**2"] * 2,
    "Abs(A)", "(A)**(B)", "(A)**n", "(A)**3", "(A)**(1/3)", "(A)**(-1)", "Max(A, B)", "Min(A, B)", "floor(A)",
    "ceiling(A)", "cosh(A)", "tanh(A)", "factorial(n)", "factorial(n - m)", "binomial(n, m)", "binomial(A, m)",
    "binomial(n - 1, m + 1)", "Sum(A*k, (k, 1, n))", "Sum((A)**k, (k, m, n))", "Sum(1/(k + A), (k, 0, n))",
    "Sum(binomial(n, k)*(A)**k, (k, 0, m))", "Product(k + A, (k, 1, n))",
]  # fmt: skip
# Each holds on part of its domain, so a prover that skips a side condition will be caught.
PARTIAL_LAWS = [
    "sqrt((A)**2) == A",
    "log(A*B) == log(A) + log(B)",
    "log((A)**2) == 2*log(A)",
    "exp(log(A)) == A",
    "A/A == 1",
    "((A)**(B))**(C) == (A)**(B*C)",
    "(A*B)**(C) == (A)**(C)*(B)**(C)",
    "(A)**(B + C) == (A)**(B)*(A)**(C)",
    "sqrt(A*B) == sqrt(A)*sqrt(B)",
    "sqrt(A/B)*B == sqrt(A*B)",
    "Abs(A*B) == A*Abs(B)",
    "floor(A + B) == floor(A) + B",
    "log(A) <= A - 1",
    "1 + A <= exp(A)",
    "1 + A*B <= (1 + A)**(B)",
    "(A)**(B) <= (A)**(B + 1)",
    "1/(A + 1) <= 1/A",
    "2*sqrt(A*B) <= A + B",
    "A <= (A)**2",
    "(1 - A)**n <= exp(-A*n)",
    "A/(1 + A) <= log(1 + A)",
    "Max(A, B)*C == Max(A*C, B*C)",
    "binomial(n, m) == binomial(n, n - m)",
    "binomial(A, m) + binomial(A, m + 1) == binomial(A + 1, m + 1)",
    "factorial(n) == n*factorial(n - 1)",
    "binomial(n, m)*factorial(m)*factorial(n - m) == factorial(n)",
    "Sum(A, (k, m, n)) == (n - m + 1)*A",
    "Sum((A)**k, (k, 0, n))*(A - 1) == (A)**(n + 1) - 1",
    "Product(A, (k, 1, n)) == (A)**n",
    "Sum(k*A, (k, 1, n)) + Sum(k*A, (k, n + 1, m)) == Sum(k*A, (k, 1, m))",
    "Sum(k, (k, m, n)) == (n - m + 1)*(n + m)/2",
    "Sum(binomial(n, k)*(A)**k, (k, 0, m)) <= (1 + A)**n",
    "Sum(1/((k + A)*(k + A + 1)), (k, 0, n)) == 1/A - 1/(n + A + 1)",
]
HYPOTHESES = [
    "x > 0", "x >= 0", "x >= 1", "x < 1", "x <= 0", "x != 0", "x > -1", "0 < x < 1",
    "y > 0", "y >= 0", "y < 0", "x <= y", "x < y", "y <= 1",
    "n >= 0", "n >= 1", "n >= 2", "m >= 0", "m >= 1", "m <= n", "m < n", "x <= n", "x*y > 0", "y == 2*x",
]  # fmt: skip
RELATIONS = [ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.GtE, ast.Gt]
TRUE_CLAIMS = [claim for claim in corpus.load_claims() if claim.truth and "==>" not in claim.text]


def generate_expression(rng, depth):
    return (
        rng.choice(LEAVES) if depth <= 0 or rng.random() < 0.2 else fill_template(rng, rng.choice(TEMPLATES), depth - 1)
    )


def fill_template(rng, template, depth):
    class Fill(ast.NodeTransformer):
        def visit_Name(self, node):
            return copy.deepcopy(reference_evaluator.parse_expression(parts[node.id])) if node.id in parts else node

    parts = {placeholder: generate_expression(rng, depth) for placeholder in "ABC"}
    return ast.unparse(Fill().visit(ast.parse(template, mode="eval")))


def add_random_hypotheses(rng, text):
    names = set(reference_evaluator.find_free_names(text))
    applicable = [
        hypothesis for hypothesis in HYPOTHESES if set(reference_evaluator.find_free_names(hypothesis)) <= names
    ]
    return Claim(text, tuple(rng.sample(applicable, min(len(applicable), rng.randint(0, 1 + len(names))))), ("m", "n"))


def generate_law_instance(rng):
    claim = add_random_hypotheses(rng, fill_template(rng, rng.choice(PARTIAL_LAWS), rng.choice((0, 1, 1, 2))))
    return mutate_claim(rng, claim) if rng.random() < 0.3 else claim


def generate_lower_bound(rng):
    """Return a claim that bounds a random expression by its minimum over a few points: true, or marginally false."""
    claim = add_random_hypotheses(rng, f"{generate_expression(rng, 3)} >= 0")
    values = []
    for point in sample_points(rng, claim, 8):
        with suppress(reference_evaluator.UndefinedValueError, reference_evaluator.InconclusiveError):
            values.append(
                reference_evaluator.to_mpf(
                    reference_evaluator.evaluate(reference_evaluator.parse_expression(claim.text).left, point)
                )
            )
    minimum = (
        Fraction(int(reference_evaluator.mp.floor(8 * min(values, default=0))), 8)
        if all(abs(v) < 1e9 for v in values)
        else 0
    )
    return claim._replace(text=f"{claim.text.removesuffix(' >= 0')} {rng.choice(('>=', '>=', '>'))} {minimum}")


def generate_mutant(rng):
    claim = mutate_claim(rng, rng.choice(TRUE_CLAIMS))
    return mutate_claim(rng, claim) if rng.random() < 0.3 else claim


def mutate_claim(rng, claim):
    texts, random_value = [claim.text, *claim.given], rng.random()
    if random_value < 0.15 and claim.given:
        del texts[rng.randrange(1, len(texts))]
    elif random_value < 0.2:
        claim = claim._replace(integers=claim.integers[1:])
    else:
        text_index = rng.randrange(len(texts)) if rng.random() < 0.5 else 0
        root = ast.parse(texts[text_index], mode="eval")
        node_types = ast.Constant | ast.BinOp | ast.Compare
        match rng.choice([node for node in ast.walk(root) if isinstance(node, node_types)]):
            case ast.Constant(number) as node:
                node.value = rng.choice(
                    (number + 1, abs(number - 1), 2 * number, round(number + 0.001, 6), round(number * 0.999, 6))
                )
            case ast.BinOp() as node:
                node.op = rng.choice((ast.Add, ast.Sub, ast.Mult, ast.Div))()
            case ast.Compare(_, ops):
                operator_index = rng.randrange(len(ops))
                toggled_strictness = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}.get(
                    type(ops[operator_index])
                )
                ops[operator_index] = (
                    toggled_strictness
                    if toggled_strictness and (len(ops) > 1 or rng.random() < 0.6)
                    else rng.choice(RELATIONS)
                )()
        texts[text_index] = ast.unparse(root)
    return Claim(texts[0], tuple(texts[1:]), claim.integers)


def sample_points(rng, claim, count):
    """Yield points that satisfy the hypotheses. Half of the values are at or near a side of a hypothesis."""
    names = reference_evaluator.find_free_names(claim.text, *claim.given)
    sides = [
        side
        for text in claim.given
        for side in (
            reference_evaluator.parse_expression(text).left,
            *reference_evaluator.parse_expression(text).comparators,
        )
    ]
    scales = (1,) if "Sum" in claim.text or "Product" in claim.text else (1, 1, 1, 1, 7, 50)
    for _ in range(8 * count if names else 1):
        point = {}
        for name in rng.sample(names, len(names)):
            value = Fraction(rng.randint(-3, 9), rng.choice((1, 1, 1, 2, 3, 10, 97))) * rng.choice(scales)
            if sides and rng.random() < 0.5:
                with suppress(reference_evaluator.UndefinedValueError, reference_evaluator.InconclusiveError):
                    boundary = reference_evaluator.evaluate(rng.choice(sides), point)
                    boundary = boundary if isinstance(boundary, Fraction) else Fraction(float(boundary))
                    value = boundary + rng.choice((0, 0, 1, -1)) * Fraction(1, rng.choice((1, 2, 10, 1000, 10**9)))
            point[name] = Fraction(round(value)) if name in claim.integers else value
        if all(reference_evaluator.evaluate_relation(hypothesis, point) for hypothesis in claim.given):
            yield point
            if (count := count - 1) == 0:
                return


def find_discrepancy(rng, claim, status, witness):
    """Return why the verdict is wrong according to the reference evaluator, or None."""
    if status == "proved":
        return next(
            (
                f"fails at {p}"
                for p in sample_points(rng, claim, SAMPLE_COUNT)
                if reference_evaluator.evaluate_relation(claim.text, p) is False
            ),
            None,
        )
    if status == "contradictory":
        return next((f"the hypotheses hold at {point}" for point in sample_points(rng, claim, SAMPLE_COUNT)), None)
    if status == "refuted":
        with suppress(reference_evaluator.InconclusiveError, SyntaxError):
            point = {
                name: reference_evaluator.evaluate(reference_evaluator.parse_expression(text), {})
                for name, text in witness.items()
            }
            is_outside = any(
                reference_evaluator.evaluate_relation(hypothesis, point) is False for hypothesis in claim.given
            )
            is_fractional = any(
                not reference_evaluator.is_integer(point[name]) for name in claim.integers if name in point
            )
            if is_outside or is_fractional or reference_evaluator.evaluate_relation(claim.text, point):
                return f"{witness} is no counterexample"
    return None


def run_fuzzer(seeds, timeout):
    """Return the count of each outcome and the list of failures."""
    outcomes, failures = Counter(), []
    for seed in seeds:
        rng = Random(seed)
        claim, witness = (
            rng.choice(
                (generate_law_instance, generate_law_instance, generate_lower_bound, generate_mutant, generate_mutant)
            )(rng),
            {},
        )
        try:
            verdict = claim.decide(timeout)
            status = str(verdict.status)
            witness = {name: to_text(value) for name, value in (verdict.witness or {}).items()}
            failure = None
        except SortError as error:  # the claim is well sorted, so a tactic built the term
            status, failure = "crashed", repr(error)
        except symvc.SymvcError as error:
            status, failure = "contradictory" if isinstance(error, symvc.ContradictoryHypotheses) else "refused", None
        except Exception as error:
            status, failure = "crashed", repr(error)
        outcomes[status] += 1
        if failure := failure or find_discrepancy(rng, claim, status, witness):
            failures.append(f"seed {seed}: {claim}: {status}, but {failure}")
            print(failures[-1], flush=True)
    return outcomes, failures


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    outcomes, faults = run_fuzzer(range(first, first + count), timeout=0.25)
    print(dict(outcomes), f"{len(faults)} faults")
    sys.exit(bool(faults))
