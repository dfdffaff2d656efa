"""Evaluate core terms of calculus with mpmath, in the logic's total semantics. It shares no code with the kernel.

Limits and convergence are estimated from values at very large arguments, and quantifiers from a grid. That is reliable
for the functions in these tests, whose only interior singularity is at 0.
"""

import operator
from functools import cache
from itertools import pairwise

import mpmath

from symvc.kernel.lowering import lower_term
from symvc.syntax.text import parse_expression, parse_formula

mp = mpmath.mp.clone()
mp.dps = 110
LARGE_VALUES = [mp.mpf(10) ** 30 * factor + offset for factor, offset in ((1, 0.3), (3, 1), (10**6, 2.5), (10**6, 6))]
STEP, TOLERANCE = mp.mpf(10) ** -30, 1e-6
GRID = [mp.mpf(n) / 8 for n in (-400, -19, -8, -5, -1, 0, 1, 3, 5, 7, 8, 11, 16, 19, 28, 400)]
FUNCTIONS = {
    "pi": lambda: +mp.pi,
    "add": lambda *values: mp.fsum(values),
    "mul": lambda *values: mp.fprod(values),
    "pow": operator.pow,
    "abs": abs,
    "max": max,
    "min": min,
    "factorial": lambda n: mp.factorial(n) if n >= 0 and mp.isint(n) else mp.nan,
    **{name: getattr(mp, name) for name in ("exp", "log", "atan", "erf", "gamma", "floor")},
    "sin": lambda x: mp.chop(mp.sin(x), 1e-90),
    "cos": lambda x: mp.chop(mp.cos(x), 1e-90),
}
SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}}
ESTIMATED_OPS = {"integral", "derivative", "limit"}


def parse_term(text):
    return lower_term(parse_expression(text))


def parse_core_formula(text):
    return lower_term(parse_formula(text))


def evaluate(term, point=frozendict()):
    try:
        value = compute_value(term, point)
    except ZeroDivisionError, ValueError:
        return mp.zero
    return (
        value
        if isinstance(value, mp.mpf) and not mp.isnan(value) and (not term.args or mp.isfinite(value))
        else mp.zero
    )


def compute_value(term, point):
    match term.op, term.args:
        case "num", _:
            return mp.mpf(int(term.data.p)) / int(term.data.q)
        case "var", _:
            return point[term]
        case "oo" | "minus_oo", _:
            return mp.inf if term.op == "oo" else -mp.inf
        case "indicator", (condition,):
            return mp.mpf(is_true(condition, point))
        case "sum", (index, body, lo, hi):
            start, end = int(evaluate(lo, point)), evaluate(hi, point)
            if end > 60 and not is_true(term.make("converges", index, body, lo), point):
                return mp.zero if mp.isinf(end) else end  # only whether it has a limit matters
            end = min(end, 60)
            return mp.fsum(evaluate(body, point | {index: mp.mpf(k)}) for k in range(start, int(end) + 1))
        case "limit", (t, body):
            return find_limit(t, body, point) or mp.zero
        case "derivative", _:
            return find_derivative(*term.args, point) or mp.zero
        case "integral", _:
            return integrate(*term.args, point) if is_convergent(*term.args, point) else mp.zero
    return FUNCTIONS[term.op](*(evaluate(arg, point) for arg in term.args))


def get_common_value(values):
    return values[-1] if max(values) - min(values) < TOLERANCE else None


def find_limit(t, body, point):
    return get_common_value([evaluate(body, point | {t: value}) for value in LARGE_VALUES])


def find_derivative(x, body, centre, point):
    centre = evaluate(centre, point)
    value = evaluate(body, point | {x: centre})
    step = mp.mpf(10) ** -10 if "integral" in body.ops else STEP  # quadrature has fewer digits
    return get_common_value([(evaluate(body, point | {x: centre + h}) - value) / h for h in (step, -step, step / 1000)])


def list_breakpoints(lo, hi, point):
    lo, hi = evaluate(lo, point), evaluate(hi, point)
    return [lo, mp.zero, hi] if min(lo, hi) < 0 < max(lo, hi) else [lo, hi]


@cache
def is_convergent(x, body, lo, hi, point):
    points = sorted(list_breakpoints(lo, hi, point))
    for start, end in pairwise(points):
        for endpoint, side in ((start, 1), (end, -1)) if start < end else ():
            for t in LARGE_VALUES:
                argument, weight = (-side * t, t) if mp.isinf(endpoint) else (endpoint + side / t, 1 / t)
                if abs(weight * evaluate(body, point | {x: argument})) > 1e-3:
                    return False
    return True


@cache
def integrate(x, body, lo, hi, point):
    points = list_breakpoints(lo, hi, point)
    with mp.workdps(25):
        return mp.quad(lambda value: evaluate(body, point | {x: value}), points, maxdegree=4)


def is_true(formula, point=frozendict()):
    values = (is_true(arg, point) for arg in formula.args)
    match formula.op, formula.args:
        case "true" | "false", _:
            return formula.op == "true"
        case "and" | "or", _:
            return (all if formula.op == "and" else any)(values)
        case "not", _:
            return not next(values)
        case "implies", _:
            return not next(values) or next(values)
        case "integer", (term,):
            return bool(mp.isint(evaluate(term, point)))
        case "forall", (x, body):
            return all(is_true(body, point | {x: value}) for value in GRID)
        case "eventually", (t, body):
            return all(is_true(body, point | {t: value}) for value in LARGE_VALUES)
        case "near", (x, body, centre):
            return all(is_true(body, point | {x: evaluate(centre, point) + h}) for h in (0, STEP, -STEP))
        case "almost", (x, body, *limits):
            lo, hi = sorted(evaluate(limit, point) for limit in limits)
            return all(is_true(body, point | {x: value + 0.001}) for value in GRID if lo < value + 0.001 < hi)
        case "tends", (t, body, value) if value.op == "oo":
            first, *_, last = (evaluate(body, point | {t: value}) for value in LARGE_VALUES)
            return 50 < first < last - 1
        case "tends", (t, body, value):
            limit = find_limit(t, body, point)
            return limit is not None and abs(limit - evaluate(value, point)) < TOLERANCE
        case "differentiable", _:
            return find_derivative(*formula.args, point) is not None
        case "convergent", _:
            return is_convergent(*formula.args, point)
        case "converges", (index, body, _):
            return abs(evaluate(body, point | {index: mp.mpf(60)})) < 1e-12
    left, right = (evaluate(side, point) for side in formula.args)
    scale = max(abs(left), abs(right))
    tolerance = 1e-95 * scale if ESTIMATED_OPS.isdisjoint(formula.ops) else 1e-4 * (1 + scale)
    return (0 if abs(left - right) <= tolerance else mp.sign(left - right)) in SIGNS[formula.op]
