"""Check verdicts on random integrals, derivatives and limits against mpmath, with singular and divergent cases.

The reference evaluates the generated text as Python, so it shares neither a parser nor arithmetic with symvc.
`python -m tests.automation.tactics.analysis.fuzzer COUNT [FIRST_SEED]` is the long mode.
"""

import operator
import re
import sys
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from random import Random

import mpmath

from symvc.printing.text import to_text
from symvc.prover import decide
from symvc.syntax.problem import parse_problem

mp = mpmath.mp.clone()
mp.dps = 30
EFFORT = 0.6
UNDEFINED, INCONCLUSIVE = sentinel("UNDEFINED"), sentinel("INCONCLUSIVE")
FACTORS = [
    *("x", "x**2", "1/x", "1/x**2", "sqrt(x)", "1/sqrt(x)", "1/sqrt(Abs(x))", "x**a", "(x + a)", "1/(x - 1)"),
    *("1/(1 + x**2)", "1/(x + 1)", "sqrt(1 - x**2)", "1/sqrt(1 - x)", "exp(-x)", "exp(a*x)", "exp(-x**2)", "exp(-1/x)"),
    *("log(x)", "log(Abs(x))", "1/log(x)", "log(1 + x)", "sin(x)", "cos(a*x)", "atan(x)", "atan(1/x)", "erf(x)"),
    *("Abs(x)", "Abs(x - 1)", "Max(x, 0)", "Min(x, 1)", "(1 - cos(x))", "(exp(x) - 1)", "(1 + 1/x)**x", "floor(x)"),
]  # fmt: skip
SINGULAR_POINTS = [-1, 0, 1]  # every factor but floor(x) is analytic elsewhere
POINTS = ["-2", "-1", "0", "0", "0", "1/2", "1", "1", "2"]
PARAMETER_RANGES = [(-2, 2), (-1, 0), (0, 1), (1, 2), (-3, -1)]
RELATIONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
NAMESPACE = {name: getattr(mp, name) for name in ("sqrt", "exp", "log", "sin", "cos", "atan", "erf", "floor", "mpf")}
NAMESPACE |= {"Abs": abs, "Max": max, "Min": min, "oo": mp.inf}


def compile_factors(text):
    """Return the function of x and a that `text` denotes. Its value is None where a factor is not a real number."""
    codes = [[compile(re.sub(r"\d+", r"mpf(\g<0>)", f), "", "eval") for f in term] for term in text]

    def evaluate(x, a):
        try:
            terms = [[eval(code, NAMESPACE, {"x": x, "a": a}) for code in term] for term in codes]
        except ZeroDivisionError, ValueError, TypeError:
            return None
        is_real = all(isinstance(value, mp.mpf) and mp.isfinite(value) for term in terms for value in term)
        return mp.fsum(map(mp.fprod, terms)) if is_real else None

    return evaluate


def evaluate_number(text):
    return compile_factors([[text]])(None, None) if "oo" not in text else eval(text, NAMESPACE)


def approach(point, side, t):
    return -side * t if mp.isinf(point) else point + side / t


def estimate_limit(function, point, side):
    """Return the limit of `function` at `point` from one side. It is UNDEFINED if it is infinite or does not exist."""
    with mp.workdps(200):
        values = [function(approach(point, side, mp.mpf(10) ** n * 3 + 0.37)) for n in (8, 16, 17, 18, 24)]
        if None in values:
            return UNDEFINED
        if max(values[1:]) - min(values[1:]) < 1e-7:
            return mp.chop(values[-1], 1e-9)
        is_unbounded = abs(values[-1]) > 1.4 * abs(values[1]) > 1.8 * abs(values[0]) > 1e-3
        return UNDEFINED if is_unbounded and all(abs(u) < abs(v) for u, v in pairwise(values)) else INCONCLUSIVE


def estimate_derivative(function, point):
    if (centre := function(point)) is None:
        return UNDEFINED

    def compute_quotient(x):
        value = function(x)
        return None if value is None else (value - function(point)) / (x - point)

    sides = [estimate_limit(compute_quotient, point, side) for side in (1, -1)]
    return join_sides(sides) if abs(centre) < 1e9 else INCONCLUSIVE


def join_sides(sides):
    if UNDEFINED in sides or INCONCLUSIVE in sides:
        return UNDEFINED if UNDEFINED in sides else INCONCLUSIVE
    return sides[0] if abs(sides[0] - sides[-1]) < 1e-6 else UNDEFINED


def classify_end(function, point, side, oscillates):
    """Return whether the integral of `function` converges at `point`, or INCONCLUSIVE."""
    with mp.workdps(120):
        arguments = [mp.mpf(10) ** n * 3 + 0.37 for n in (10, 20, 21, 22)]
        values = [function(approach(point, side, t)) for t in arguments]
        masses = [abs(value) * (t if mp.isinf(point) else 1 / t) for value, t in zip(values, arguments, strict=True)]
    if max(masses[1:]) < 1e-6:
        return True
    is_steady = min(masses[1:]) > max(masses[0] * 0.45, 1e-3) and not (oscillates and mp.isinf(point))
    return False if is_steady else INCONCLUSIVE


def estimate_integral(function, lo, hi, text):
    if lo > hi:
        value = estimate_integral(function, hi, lo, text)
        return value if value in (UNDEFINED, INCONCLUSIVE) else -value
    points = [lo, *(mp.mpf(point) for point in SINGULAR_POINTS if lo < point < hi), hi]
    pieces = [(start, end) for start, end in pairwise(points) if start < end]
    if any(function(end - 0.37 if mp.isinf(start) else start + 0.37) is None for start, end in pieces):
        return UNDEFINED
    oscillates = "sin" in text or "cos" in text
    ends = [classify_end(function, *end, oscillates) for piece in pieces for end in zip(piece, (1, -1), strict=True)]
    if False in ends:
        return UNDEFINED
    if INCONCLUSIVE in ends or ("floor" in text and mp.isinf(hi - lo)):
        return INCONCLUSIVE
    value, error = mp.quad(lambda x: function(x) or 0, points, error=True, maxdegree=5) if pieces else (mp.zero, 0)
    return mp.chop(value, 1e-12) if error < 1e-8 else INCONCLUSIVE


def generate_term(random):
    """Return the text of a random integral, derivative or limit, and the function of `a` that estimates its value."""
    terms = [random.sample(FACTORS, random.choice([1, 2, 2])) for _ in range(random.choice([1, 1, 1, 2]))]
    body, evaluate = " + ".join("*".join(f"({factor})" for factor in term) for term in terms), compile_factors(terms)
    lo, hi, kind = random.choice([*POINTS, "-oo"]), random.choice([*POINTS, "oo", "oo", "oo"]), random.random()
    start, end = evaluate_number(lo), evaluate_number(hi)
    if kind < 0.6:
        return f"Integral({body}, (x, {lo}, {hi}))", lambda a: estimate_integral(
            lambda x: evaluate(x, a), start, end, body
        )
    if kind < 0.75 and not mp.isinf(start):
        return f"Subs(Derivative({body}, x), x, {lo})", lambda a: estimate_derivative(lambda x: evaluate(x, a), start)
    direction = "-" if mp.isinf(end) else random.choice(["+", "-", "+-"])
    sides = [1 if side == "+" else -1 for side in direction]
    return (
        f"Limit({body}, x, {hi}, '{direction}')",
        lambda a: join_sides([estimate_limit(lambda x: evaluate(x, a), end, side) for side in sides]),
    )


def evaluate_relation(value, relation, bound):
    """Return the truth value of a claim, or None if the estimate `value` cannot decide it."""
    if value in (UNDEFINED, INCONCLUSIVE):
        return False if value is UNDEFINED else None
    difference = value - mp.mpf(bound.numerator) / bound.denominator
    return RELATIONS[relation](difference, 0) if abs(difference) > 1e-5 * (1 + abs(value)) else None


def check_seed(seed, effort=EFFORT):
    """Return the verdict on the claim of `seed`, and whether the reference confirms it: True, False or None."""
    random = Random(seed)
    text, estimate = generate_term(random)
    lo, hi = random.choice(PARAMETER_RANGES)
    has_parameter = bool(re.search(r"\ba\b", text))
    samples = [mp.mpf(lo), mp.mpf(hi), lo + mp.mpf(3) / 8] if has_parameter else [None]
    value = estimate(samples[-1])
    centre = float(value) if value not in (UNDEFINED, INCONCLUSIVE) and abs(value) < 1e9 else 0
    bound = Fraction(centre + random.choice([0, 0.001, -0.001, 0.1, -0.1, 5, -5])).limit_denominator(2000)
    relation = random.choice(["<=", ">=", "<=", ">=", "==", "!="])
    claim, given = f"{text} {relation} {bound}", [f"{lo} <= a <= {hi}"] if has_parameter else []
    verdict = decide(parse_problem(claim, given), timeout=600, effort=effort)
    is_confirmed = None
    if verdict.status == "proved":
        truths = [evaluate_relation(estimate(a), relation, bound) for a in samples]
        is_confirmed = False if False in truths else True if True in truths else None
    elif verdict.status == "refuted":
        witness = evaluate_number(to_text(verdict.witness["a"])) if has_parameter else None
        truth = evaluate_relation(estimate(witness), relation, bound)
        is_confirmed = None if truth is None else not truth
    return f"{claim} | {'; '.join(given)}", str(verdict.status), is_confirmed


def main(count, first_seed=0):
    outcomes = Counter()
    for seed in range(first_seed, first_seed + count):
        claim, status, is_confirmed = check_seed(seed)
        outcomes[status, {True: "confirmed", False: "contradicted", None: "not checked"}[is_confirmed]] += 1
        if is_confirmed is False:
            print(f"seed {seed}: {status}, but mpmath disagrees: {claim}", flush=True)
    for (status, result), outcome_count in sorted(outcomes.items()):
        print(f"{status}, {result}: {outcome_count}")
    return int(any(result == "contradicted" for _, result in outcomes))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
