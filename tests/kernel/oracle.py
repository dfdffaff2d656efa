"""A reference evaluator, which shares no code with the kernel's, and the soundness assertions that use it.

It follows the kernel's logic: outside its domain a function is 0. A universal quantifier is evaluated on a grid, and a
series from its first `SERIES_TERMS` terms, so the tests use only series that converge fast or clearly diverge.
"""

from fractions import Fraction
from functools import reduce
from itertools import product
from math import factorial, floor, prod
from operator import add
from random import Random

from flint import arb, ctx, fmpq

from symvc.kernel.lowering import lower_term
from symvc.kernel.terms import FUNCTION, INFINITY, INTEGER, get_free_variables, make_variable, substitute
from symvc.syntax.text import parse_expression, parse_formula

x, y, z = make_variable("x"), make_variable("y"), make_variable("z")
n, m, k, j = (make_variable(name, INTEGER) for name in "nmkj")
REALS = [Fraction(p, q) for p, q in [(-3, 1), (-1, 1), (-1, 2), (0, 1), (1, 3), (1, 1), (3, 2), (2, 1), (4, 1)]]
INTEGERS = [Fraction(value) for value in range(-2, 6)]
QUANTIFIER_REALS = sorted({*REALS, *(Fraction(p, 4) for p in range(-16, 17))})
QUANTIFIER_INTEGERS = [Fraction(value) for value in range(-8, 25)]
SERIES_TERMS = 120


class OracleUndecidedError(Exception):
    pass


def parse_core_term(text):
    """Parse `text` to a core term, in which n, m, k and j are integers."""
    return _lower_with_integers(parse_expression(text))


def parse_core_formula(text):
    return _lower_with_integers(parse_formula(text))


def _lower_with_integers(written):
    return lower_term(substitute(written, {make_variable(v.name): v for v in (n, m, k, j)}))


def to_ball(number):
    return arb(fmpq(number.numerator, number.denominator)) if isinstance(number, Fraction) else number


def get_sign(number):
    if number > 0 or number < 0:
        return 1 if number > 0 else -1
    if isinstance(number, Fraction) or number.is_zero():
        return 0
    raise OracleUndecidedError


def is_integer(number):
    if isinstance(number, Fraction):
        return number.denominator == 1
    if number.contains_integer():
        raise OracleUndecidedError
    return False


def coerce_to_common_type(numbers):
    return numbers if all(isinstance(number, Fraction) for number in numbers) else [to_ball(v) for v in numbers]


def power(base, exponent):
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        if abs(exponent) > 300:
            raise OracleUndecidedError
        if exponent == 0 or (exponent < 0 and get_sign(base) == 0):
            return Fraction(exponent == 0)
        return base ** int(exponent)
    if get_sign(base) == 0:
        return Fraction(get_sign(exponent) == 0)
    if get_sign(base) < 0 and not is_integer(exponent):
        return Fraction(0)
    return Fraction(1) if base == 1 else to_ball(base) ** to_ball(exponent)


def lambert(argument, branch):
    outside = get_sign(to_ball(argument) + arb(-1).exp()) < 0 or (branch == -1 and get_sign(argument) >= 0)
    return Fraction(0) if outside else to_ball(argument).lambertw(branch)


def evaluate_series(index, body, lo, point):
    """Return the sum of the series, or None if it diverges."""
    terms = [to_ball(evaluate_term(body, {**point, index: lo + i})) for i in range(SERIES_TERMS)]
    tail_magnitude = sum(map(abs, terms[-10:]))
    if tail_magnitude < arb(10) ** -15:
        return sum(terms) + arb(0, 1e-12)
    if tail_magnitude > 0.5 and sum(map(abs, terms[-20:-10])) < tail_magnitude * 1.000001:
        return None
    raise OracleUndecidedError


def evaluate_fold(summation, point):
    index, body, lo, hi = summation.args
    start = evaluate_term(lo, point)
    if not is_integer(start) or not (hi is INFINITY or is_integer(evaluate_term(hi, point))):
        return Fraction(0)
    if hi is INFINITY:
        return Fraction(0) if (limit := evaluate_series(index, body, start, point)) is None else limit
    if evaluate_term(hi, point) - start > 300:
        raise OracleUndecidedError
    terms = coerce_to_common_type(
        [
            evaluate_term(body, {**point, index: Fraction(i)})
            for i in range(int(start), int(evaluate_term(hi, point)) + 1)
        ]
    )
    return (
        (reduce(add, terms) if summation.op == "sum" else prod(terms)) if terms else Fraction(summation.op == "product")
    )


def evaluate_term(term, point):
    result = _compute_value(term, point)
    if isinstance(result, arb) and not result.is_finite():
        raise OracleUndecidedError
    return result


def _compute_value(term, point):
    match term.op:
        case "num":
            return Fraction(int(term.data.p), int(term.data.q))
        case "var":
            return point[term]
        case "sum" | "product":
            return evaluate_fold(term, point)
        case "indicator":
            if (is_true := evaluate_formula(term.args[0], point)) is None:
                raise OracleUndecidedError
            return Fraction(is_true)
    args = [evaluate_term(arg, point) for arg in term.args]
    match term.op, args:
        case "pi", _:
            return arb.pi()
        case "add", _:
            return reduce(add, coerce_to_common_type(args))
        case "mul", _:
            return prod(coerce_to_common_type(args))
        case "max" | "min", _:
            expected_sign = 1 if term.op == "max" else -1
            return reduce(lambda a, b: a if get_sign(a - b) == expected_sign else b, coerce_to_common_type(args))
        case "pow", (base, exponent):
            return power(base, exponent)
        case "exp", (u,):
            return Fraction(1) if u == 0 else to_ball(u).exp()
        case "log", (u,):
            return to_ball(u).log() if get_sign(u) > 0 and not u == 1 else Fraction(0)  # noqa: SIM201
        case "abs", (u,):
            return abs(u)
        case "floor", (u,):
            if isinstance(u, Fraction):
                return Fraction(floor(u))
            if (integer := u.floor().unique_fmpz()) is not None:
                return Fraction(int(integer))
        case "factorial", (u,):
            if not is_integer(u) or u < 300:
                return Fraction(factorial(int(u)) if is_integer(u) and u >= 0 else 0)
        case "binomial", (top, bottom):
            if not is_integer(bottom) or bottom < 0:
                return Fraction(0)
            if bottom < 300:
                return prod((top - i) / (i + 1) for i in range(int(bottom))) if bottom else Fraction(1)
        case "lambertw", (u,):
            return lambert(u, term.data)
        case "apply", (seed, *indices) if all(isinstance(index, Fraction) for index in indices):
            return Random(f"{seed} {indices}").choice(REALS)
    raise OracleUndecidedError


def _kleene_and(truth_values):
    result = True
    for truth_value in truth_values:
        if truth_value is False:
            return False
        result = result and truth_value
    return result


def _kleene_not(truth_value):
    return None if truth_value is None else not truth_value


def evaluate_formula(claim, point):
    """Return the truth value of `claim` at `point`, or None if the precision does not decide it."""
    operand_values = (evaluate_formula(operand, point) for operand in claim.args)
    try:
        match claim.op, claim.args:
            case "true" | "false", _:
                return claim.op == "true"
            case "and", _:
                return _kleene_and(operand_values)
            case "or", _:
                return _kleene_not(_kleene_and(map(_kleene_not, operand_values)))
            case "not", _:
                return _kleene_not(next(operand_values))
            case "implies", _:
                condition = next(operand_values)
                return (
                    True
                    if condition is False
                    else _kleene_not(_kleene_and([condition, _kleene_not(next(operand_values))]))
                )
            case "iff", _:
                left, right = operand_values
                return None if None in (left, right) else left == right
            case "integer", (number,):
                return is_integer(evaluate_term(number, point))
            case "forall", (variable, body):
                grid = QUANTIFIER_INTEGERS if variable.sort == INTEGER else QUANTIFIER_REALS
                return _kleene_and(evaluate_formula(body, {**point, variable: grid_value}) for grid_value in grid)
            case "converges", (index, body, lo):
                start = evaluate_term(lo, point)
                return evaluate_series(index, body, start, point) is not None if is_integer(start) else None
        left, right = coerce_to_common_type([evaluate_term(side, point) for side in claim.args])
        return get_sign(right - left) in {"lt": (1,), "le": (0, 1), "eq": (0,), "ne": (-1, 1)}[claim.op]
    except OracleUndecidedError:
        return None


def sample_points(*terms, count=25):
    unknowns = get_free_variables(*terms)
    grids = [range(3) if v.sort == FUNCTION else INTEGERS if v.sort == INTEGER else REALS for v in unknowns]
    all_points = list(product(*grids))
    return [dict(zip(unknowns, p, strict=True)) for p in Random(0).sample(all_points, min(count, len(all_points)))]


def find_counterexample(claim, hypotheses=(), count=25):
    with ctx.workprec(160):
        for point in sample_points(claim, *hypotheses, count=count):
            if (
                _kleene_and(evaluate_formula(hypothesis, point) for hypothesis in hypotheses)
                and evaluate_formula(claim, point) is False
            ):
                return point
    return None


def assert_sound(theorem, count=25):
    """Assert that no sample point falsifies `theorem`. None, from a rule that does not apply, passes."""
    if theorem is not None:
        point = find_counterexample(theorem.conclusion, theorem.hypotheses, count)
        assert point is None, f"{theorem} fails at {point}"


def assert_condition_required(theorem, count=200):
    """Assert that the consequent of `theorem` is false at some point, and that its antecedent excludes every such
    point.
    """
    assert theorem.conclusion.op == "implies"
    assert find_counterexample(theorem.conclusion.args[1], count=count) is not None
    assert_sound(theorem, count)
