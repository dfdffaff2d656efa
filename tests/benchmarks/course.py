"""Measure how the time and memory of `symvc check` scale with the length of a generated course, and the speedup from a
second job.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.processes import SYMVC, measure_command

STEPS = 5_000
RESULTS_PER_FILE = 20

PREAMBLE = """from sympy import *
from symvc import calc, derivation

m, d, i = symbols("m d i", integer=True)
x, t, delta = symbols("x t delta")
"""
# Hypotheses, then four steps. The constants a < b differ between results, so no answer can be reused.
TEMPLATES = [
    """["m >= 1", "t > 0", "0 < delta < 1"]
    calc({a} * exp(-m * t**2 / {b}) <= delta)
    .iff(exp(m * t**2 / {b}) >= {a} / delta)
    .iff(m * t**2 / {b} >= log({a} / delta))
    .iff(t**2 >= {b} / m * log({a} / delta))
    .iff(t >= sqrt({b} / m * log({a} / delta)))""",
    """["1 <= d <= m"]
    calc(Sum(binomial(m, i) * ({a} * d / m) ** i, (i, 0, d)))
    .le(Sum(binomial(m, i) * ({a} * d / m) ** i, (i, 0, m)))
    .eq((1 + {a} * d / m) ** m)
    .le(exp({a} * d))
    .lt(exp({b} * d))""",
    """["x > 0", "t > 0"]
    calc(log({b} * exp({a} * t**2 * x)) / t)
    .eq(log({b}) / t + {a} * t * x)
    .ge(2 * sqrt({a} * x * log({b})))
    .gt(2 * sqrt({a} * x * log({a})))
    .eq(sqrt(4 * {a} * x * log({a})))""",
    """["x >= 0"]
    calc({a} * x / (1 + {a} * x))
    .le(log(1 + {a} * x))
    .le({a} * x)
    .le(exp({a} * x) - 1)
    .le(exp({b} * x) - 1)""",
]


def write_course(directory, steps, seed=0):
    """Write a course in which each result uses the previous one, also across files: the worst case for parallelism."""
    rng = random.Random(seed)
    for first in range(0, steps // 4, RESULTS_PER_FILE):
        lines = [PREAMBLE, f"from part_{first - RESULTS_PER_FILE:05} import result_{first - 1}" * bool(first)]
        for number in range(first, min(first + RESULTS_PER_FILE, steps // 4)):
            a, b = sorted(rng.sample(range(2, 1000), 2))
            given, _, chain = TEMPLATES[number % len(TEMPLATES)].format(a=a, b=b).partition("\n")
            using = f"[result_{number - 1}]" if number else "[]"
            lines.append(f"@derivation(given={given}, using={using})\ndef result_{number}():\n    return ({chain})\n")
        (directory / f"part_{first:05}.py").write_text("\n".join(lines))


def measure_check(steps, jobs=1):
    with TemporaryDirectory() as directory:
        write_course(Path(directory), steps)
        cost = measure_command(*SYMVC, "check", directory, "--jobs", jobs)
    print(f"{steps:6,}{jobs:6}{cost.wall:9.1f}{cost.cpu:9.1f}{1000 * cost.cpu / steps:15.1f}{cost.megabytes:6.0f}")
    return cost


def main():
    steps = int(sys.argv[1]) if sys.argv[1:] else STEPS
    print(" steps  jobs   wall s    CPU s  CPU ms a step    MB")
    short, long, parallel = measure_check(steps // 10), measure_check(steps), measure_check(steps, jobs=2)
    time_ratio, memory_ratio = long.cpu / short.cpu, long.megabytes / short.megabytes
    print(f"ten times the steps: {time_ratio:.1f}x the CPU time, {memory_ratio:.1f}x the memory")
    print(f"two jobs: {long.wall / parallel.wall:.2f}x as fast as one, for {parallel.cpu / long.cpu:.2f}x the CPU time")


if __name__ == "__main__":
    main()
