"""How many claims with sums, products, binomials and factorials symvc proves, and how fast."""

import statistics
import time
from pathlib import Path

from tests.automation import corpus

TIMEOUT = 5
FILES = (
    Path(__file__).with_name("sums.txt"),
    Path(__file__).parents[1] / "automation" / "tactics" / "sums" / "claims.txt",
)


def main():
    claims, times = [claim for path in FILES for claim in corpus.load_claims(path)], []
    for claim in claims:
        start = time.process_time()
        if (status := claim.decide(TIMEOUT).status) == "proved":
            times.append(1000 * (time.process_time() - start))
        else:
            print(f"{status}: {claim}")
    deciles = statistics.quantiles(times, n=10)
    print(f"{len(times)} of {len(claims)} true claims proved, {TIMEOUT} s each")
    print(f"CPU time without Z3's: median {deciles[4]:.0f} ms, ninth decile {deciles[8]:.0f} ms")


if __name__ == "__main__":
    main()
