"""Measure the coverage and speed of symvc and other provers, and symvc's memory over many claims. cvc5 needs `pip
install cvc5`.
"""

import multiprocessing
import resource
import statistics
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from random import Random

import symvc
from tests.automation import corpus, fuzzer
from tests.benchmarks import peers

TIMEOUT, GRACE_PERIOD = 1, 0.5
WARM_UP = corpus.parse_claim("w**4 + 7 >= w | w >= 3")
CLAIMS = corpus.load_claims(Path(__file__).with_name("claims.txt")) + [
    claim for claim in corpus.load_claims() if not claim.truth
]


def time_prover(prover, claim):
    try:
        run_prover = getattr(peers, f"prepare_{prover}")(claim, TIMEOUT)
        start = time.perf_counter()
        return run_prover(), time.perf_counter() - start
    except Exception:
        return "unknown", TIMEOUT


def iter_results(prover):
    """Yield the result for each claim from a warmed-up worker, which is replaced when it exceeds the timeout."""
    pending = CLAIMS[::-1]
    while pending:
        with multiprocessing.Pool(1) as pool:
            pool.apply(time_prover, (prover, WARM_UP))
            while pending:
                try:
                    yield pool.apply_async(time_prover, (prover, pending.pop())).get(TIMEOUT + GRACE_PERIOD)
                except multiprocessing.TimeoutError:
                    yield "unknown", TIMEOUT
                    break


def print_comparison():
    print(f"{len(CLAIMS)} claims, {sum(claim.truth for claim in CLAIMS)} of them true; {TIMEOUT} s each")
    print(f"{'':6} proved refuted wrong  median   symvc's speed on those that both decide")
    times = {}
    for prover in filter(find_spec, ("symvc", "z3", "cvc5", "sympy")):
        rows = [
            (claim, *answer)
            for claim, answer in zip(CLAIMS, iter_results(prover), strict=True)
            if answer[0] != "unknown"
        ]
        times[prover] = correct_times = {
            claim: seconds for claim, status, seconds in rows if (status == "proved") == claim.truth
        }
        ratios = [
            seconds / times["symvc"][claim] for claim, seconds in correct_times.items() if claim in times["symvc"]
        ]
        proved = sum(claim.truth for claim in correct_times)
        counts = f"{proved:6} {len(correct_times) - proved:7} {len(rows) - len(correct_times):5}"
        median, speed = 1000 * statistics.median(correct_times.values()), statistics.geometric_mean(ratios)
        print(f"{prover:6} {counts} {median:5.1f} ms  {speed:.1f}x on {len(ratios)}", flush=True)


def print_peak_memory(count=10_000):
    for seed in range(1, count + 1):
        rng = Random(seed)
        try:
            rng.choice((fuzzer.generate_law_instance, fuzzer.generate_mutant))(rng).decide(timeout=0.1)
        except symvc.SymvcError:
            continue
        finally:
            if seed in (count // 10, count // 2, count):
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
                    2**20 if sys.platform == "darwin" else 2**10
                )
                print(f"peak memory after {seed:,} generated claims: {peak:.0f} MB", flush=True)


def main():
    print_comparison()
    print_peak_memory()


if __name__ == "__main__":
    main()
