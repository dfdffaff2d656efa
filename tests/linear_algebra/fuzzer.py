"""Check the prover's verdicts on generated claims about vectors and matrices against the oracle.

Run `python -m tests.linear_algebra.fuzzer COUNT [FIRST_SEED]` for a long run.
"""

import sys
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np

import symvc
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.sorts import SortError
from symvc.library import list_standard_lemmas
from symvc.prover import decide
from tests.automation.tactics.linear_algebra.claims import Claim
from tests.linear_algebra.converted_model import ConvertedModel
from tests.linear_algebra.corpus import parse_line
from tests.linear_algebra.generators import generate_instance, generate_near_miss, generate_random_claim
from tests.linear_algebra.oracle import Oracle, UnsupportedError
from tests.linear_algebra.random_models import is_counterexample, iter_models, search_counterexample

EFFORT, TIMEOUT = 0.2, 60  # the timeout is never the limit
MAX_PROPOSALS, ORACLE_EFFORT, FILTER_EFFORT = 30, 2000, 200


def find_oracle_counterexample(problem, effort):
    return search_counterexample(problem, iter_models(problem.given, effort // 50, repair_count=8), effort)[0]


def check_countermodel(problem, model):
    """Return why the kernel's `model` is no counterexample to `problem`, or None."""
    oracle = Oracle(ConvertedModel(model))
    with suppress(UnsupportedError):
        for hypothesis in problem.given:
            if not oracle.is_true(hypothesis):
                return f"the hypothesis {hypothesis} fails in {model}"
        if oracle.is_true(problem.claim):
            return f"the claim holds in {model}"
    return None


def find_discrepancy(problem, status, certificate=None):
    if status == "proved":
        model = find_oracle_counterexample(problem, ORACLE_EFFORT)
        return model and f"the claim fails in {model}"
    if status == "contradictory":
        model = next(iter_models(problem.given, 10), None)
        return (
            model
            and is_counterexample(model, problem.given, problem.claim.make("false"))
            and f"the hypotheses hold in {model}"
        )
    return check_countermodel(problem, certificate.model) if isinstance(certificate, MatrixCountermodel) else None


def generate_problem(random):
    """Return a line that parses, and its problem. Most random claims are ones that hold in a few models."""
    generator = random.choice((generate_instance, generate_near_miss, generate_near_miss, generate_random_claim))
    is_filtered = generator is generate_random_claim and random.random() < 0.7
    for proposal in range(100 * MAX_PROPOSALS):
        with suppress(symvc.SymvcError):
            line, let = generator(random)
            problem = parse_line(line) if let is None else Claim(line.replace("; ", " | ", 1), let).parse()
            is_accepted = (
                not is_filtered or proposal > MAX_PROPOSALS or not find_oracle_counterexample(problem, FILTER_EFFORT)
            )
            if is_accepted and has_linear_algebra(problem.claim, *problem.given):
                return line if let is None else f"{line} (with {let})", problem
    raise AssertionError(f"no claim of {generator.__name__} parses")


def run_fuzzer(seeds):
    """Return the count of each outcome and the list of failures."""
    outcomes, failures = Counter(), []
    for seed in seeds:
        with np.errstate(all="ignore"):
            line, problem = generate_problem(Random(seed))
            failure = certificate = None
            try:
                verdict = decide(problem, lemmas=list_standard_lemmas(problem), timeout=TIMEOUT, effort=EFFORT)
                status, certificate = str(verdict.status), verdict.certificate
                verdict.explain()
            except symvc.ContradictoryHypotheses:
                status = "contradictory"
            except Exception as error:
                is_refusal = isinstance(error, symvc.SymvcError) and not isinstance(error, SortError)
                status, failure = ("refused", None) if is_refusal else ("crashed", repr(error))
            outcomes[status] += 1
            if failure := failure or find_discrepancy(problem, status, certificate):
                failures.append(f"seed {seed}: {line}: {status}, but {failure}")
                print(failures[-1], flush=True)
    return outcomes, failures


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    outcomes, faults = run_fuzzer(range(first, first + count))
    print(dict(outcomes), f"{len(faults)} faults")
    sys.exit(bool(faults))
