"""How many claims with derivatives, integrals, limits and special functions symvc decides, and how fast."""

import statistics
import time
from pathlib import Path

from symvc.prover import decide
from symvc.syntax.problem import parse_problem
from tests.automation import corpus

EFFORT = 2  # seconds of deterministic work for each claim


def main():
    claims, times, wrong_count = corpus.load_claims(Path(__file__).with_name("calculus.txt")), [], 0
    for claim in claims:
        start = time.process_time()
        status = decide(parse_problem(claim.text, claim.given, claim.integers), timeout=600, effort=EFFORT).status
        if status == ("proved" if claim.truth else "refuted"):
            times.append(1000 * (time.process_time() - start))
        else:
            wrong_count += status != "unknown"
            print(f"{status}: {claim}")
    deciles = statistics.quantiles(times, n=10)
    print(f"{len(times)} of {len(claims)} claims decided, {wrong_count} wrong")
    print(f"CPU time without Z3's: median {deciles[4]:.0f} ms, ninth decile {deciles[8]:.0f} ms")


if __name__ == "__main__":
    main()
