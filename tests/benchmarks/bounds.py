"""Compare `symvc.solve`, including its proof, with `sympy.solve`; and a certified curve with SymPy's `evalf`.

Each run has new names and constants, so that neither side can answer from a cache.
"""

import re
import time
from functools import partial
from itertools import count
from statistics import geometric_mean, median

import sympy

import symvc
from symvc.bounds.catalogue import CATALOGUE
from symvc.bounds.curves import BoundCurve

RUNS = 3
INVERSIONS = [
    ("{c}*exp(-2*m*eps**2)", "delta", "eps"),
    ("{c}*exp(-2*m*eps**2)", "delta", "m"),
    ("{c}*d*exp(-m*eps**2/8)", "delta", "eps"),
    ("{c}*(2*m)**d*exp(-m*eps**2/8)", "delta", "m"),
    ("{c}*d*(1 - eps)**m", "delta", "m"),
    ("{c}*exp(-m*eps**2/(2*d + 2*eps/3))", "delta", "eps"),
    ("sqrt((2*eps + log({c}*d/delta))/m)", "eps", "eps"),
    ("sqrt(d/m) + sqrt(log({c}/delta)/(2*m))", "eps", "m"),
]
RANGES = ["m >= 1", "d >= 1", "0 < eps < 1", "0 < delta < 1"]
CURVES = ["vc-polynomial", "vc-exponential", "vc-rademacher", "devroye"]
SIZES = [round(100 * 1.01**step) + step for step in range(1000)]


def measure_cpu_seconds(function, *arguments):
    """Return the CPU time of the call in this process. It excludes Z3, which symvc rarely calls here."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def rename_variables(text, run):
    for name in ("delta", "eps", "m", "d"):
        text = re.sub(rf"\b{name}\b", f"{name}{run}", text)
    return text


def solve_with_symvc(claim, variable, ranges):
    solution = symvc.solve(claim, variable, ranges, timeout=100)
    assert solution.status == "equivalent" and solution.expr is not None


def time_inversion(left, right, variable, run, ranges=RANGES):
    left, right, variable = (rename_variables(text.format(c=run + 2), run) for text in (left, right, variable))
    symbols = {name: sympy.Symbol(name, positive=True) for name in rename_variables("m d eps delta", run).split()}
    equation = sympy.Eq(sympy.sympify(left, symbols), symbols[right])
    ranges = [rename_variables(condition, run) for condition in ranges]
    sympy_seconds = measure_cpu_seconds(sympy.solve, equation, symbols[variable])
    return sympy_seconds, measure_cpu_seconds(solve_with_symvc, f"{left} <= {right}", variable, ranges)


def time_curve(name):
    formula = CATALOGUE[name].formula("eps").expr.doit()
    symbols = {symbol.name: symbol for symbol in formula.free_symbols}
    formula = formula.subs({symbols["d"]: 10, symbols["delta"]: sympy.Rational(1, 20)})
    sympy_seconds = measure_cpu_seconds(lambda: [formula.subs(symbols["m"], m).evalf() for m in SIZES])
    return sympy_seconds, measure_cpu_seconds(
        lambda: BoundCurve.from_values(CATALOGUE[name], {"d": 10, "delta": "0.05"}).compute_values(SIZES, digits=15)
    )


def print_report(title, rows):
    ratios = {name: sympy_seconds / symvc_seconds for name, (sympy_seconds, symvc_seconds) in rows.items()}
    print(f"{title:58}{'SymPy':>10}{'symvc':>10}{'ratio':>8}")
    for name, (sympy_seconds, symvc_seconds) in rows.items():
        print(f"  {name:56}{1000 * sympy_seconds:7.0f} ms{1000 * symvc_seconds:7.1f} ms{ratios[name]:7.0f}x")
    print(f"  {'geometric mean':76}{geometric_mean(ratios.values()):7.0f}x")


def main():
    time_inversion(*INVERSIONS[0], RUNS)  # both sides finish their imports
    runs = count(RUNS + 1)
    for title, ranges in (("with ranges", RANGES), ("finding its side conditions", [])):
        rows = {}
        for left, right, variable in INVERSIONS:
            times = [time_inversion(left, right, variable, next(runs), ranges) for _ in range(RUNS)]
            rows[f"{left.format(c='c')} for {variable}"] = tuple(map(median, zip(*times, strict=True)))
        print_report(f"An inversion {title}, median of {RUNS}", rows)
    print_report("A curve of 1,000 points, to 15 digits", {name: time_curve(name) for name in CURVES})
    extreme = {"d": 10**6, "eps": "1e-12", "delta": "1e-300"}
    for label, values in (("d = 10", {"d": 10, "eps": 0.05, "delta": 0.05}), ("d = 10^6, eps = 1e-12", extreme)):
        cost = measure_cpu_seconds(partial(symvc.bound, "vc-sauer", **values))
        print(f"The least m for vc-sauer at {label}: {1000 * cost:.0f} ms")


if __name__ == "__main__":
    main()
