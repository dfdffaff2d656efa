"""Compare complete commands from a cold start with `python -c "import sympy"`, taking the minimum over interleaved
rounds.
"""

from pathlib import Path

from tests.benchmarks.processes import IMPORT_SYMPY, SYMVC, get_minimum_usage, measure_command

PROOFS = Path(__file__).parents[2] / "proofs"
ROUNDS = 3

# The expected exit status and the arguments of each command.
COMMANDS = {
    "prove an identity": (0, "prove", "(a + b)**2 - (a - b)**2 == 4*a*b"),
    "prove a polynomial bound": (0, "prove", "p*(1 - p) <= 1/4"),
    "prove a logarithmic bound": (0, "prove", "log(1 + x) >= x/(1 + x)", "--given", "x > -1"),
    "prove an inversion": (0, "prove", "exp(-2*m*t**2) <= u", "--given", "m >= 1 and 0 < u < 1", "--given",
                           "t >= sqrt(log(1/u)/(2*m))"),
    "refute, with hints": (1, "prove", "(1 + x)**n >= 1 + n*x", "--given", "n >= 1", "--int", "n"),
    "check the lectures": (0, "check", PROOFS),
    "check the lectures, one job": (0, "check", PROOFS, "--jobs", "1"),
}  # fmt: skip


def main():
    costs = {name: [] for name in ("import sympy", *COMMANDS)}
    for _ in range(ROUNDS):
        costs["import sympy"].append(measure_command(*IMPORT_SYMPY))
        for name, (status, *arguments) in COMMANDS.items():
            costs[name].append(measure_command(*SYMVC, *arguments, expected_status=status))
    baseline = get_minimum_usage(costs["import sympy"])
    print(f"{'':28}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'wall ratio':>12}{'CPU ratio':>11}")
    for name, (wall, cpu, megabytes) in zip(costs, map(get_minimum_usage, costs.values()), strict=True):
        print(f"{name:28}{wall:8.2f}{cpu:8.2f}{megabytes:6.0f}{wall / baseline.wall:12.2f}{cpu / baseline.cpu:11.2f}")


if __name__ == "__main__":
    main()
