"""How the time to prove a goal with one lemma grows with the number of irrelevant lemmas beside it."""

import time

from symvc.kernel.problem import Lemma
from symvc.prover import decide
from symvc.syntax.problem import parse_problem

REPEAT_COUNT = 7
MOMENT = "(1-{p})*exp(-t*{p}) + {p}*exp(t*(1-{p})) <= exp((1-2*{p})*t**2/(4*log((1-{p})/{p})))"
RELEVANT = Lemma("kearns_saul", parse_problem(MOMENT.format(p="p"), ["0 < p < 1/2"]))
GOAL = parse_problem(MOMENT.format(p="q") + " + q", ["0 < q < 1/4"])
FAMILIES = {  # each is true for every k >= 2
    "other functions": "floor({k}*x) <= {k}*x",
    "the goal's functions": "log(x + {k}) <= exp(x/{k}) + {k}",
    "polynomials": "x**2 + {k}**2 >= 2*{k}*x",
}


def measure_seconds(family, count):
    """Return the seconds of the first proof, which builds the index, and the least of the later ones."""
    lemmas = [Lemma(f"l{k}", parse_problem(family.format(k=k), ["x > 0"])) for k in range(2, count + 2)]
    lemmas.insert(count // 2, RELEVANT)
    seconds = []
    for _ in range(REPEAT_COUNT + 1):
        start = time.process_time()
        verdict = decide(GOAL, lemmas=lemmas)
        seconds.append(time.process_time() - start)
        assert RELEVANT.name in verdict.cites
    return seconds[0], min(seconds[1:])


def main():
    decide(GOAL, lemmas=[RELEVANT])
    print(f"{'irrelevant lemmas about':26}{'10':>9}{'1,000':>9}{'ratio':>7}{'first use of 1,000':>20}")
    for name, family in FAMILIES.items():
        (_, few), (first, many) = measure_seconds(family, 10), measure_seconds(family, 1000)
        print(f"{name:26}{1000 * few:6.0f} ms{1000 * many:6.0f} ms{many / few:7.2f}{1000 * first:17.0f} ms")


if __name__ == "__main__":
    main()
