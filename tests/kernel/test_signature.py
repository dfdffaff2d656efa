"""Check each function of the operator table against mpmath. A new entry is tested without a change here, provided
that mpmath has a function of its name.
"""

import math
from fractions import Fraction
from itertools import product

import mpmath
import pytest
from flint import arb, arb_series, fmpq

from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.evaluator import UndefinedError, enclose_term, evaluate_formula
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles.balls import WorkingPrecision
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.signature import NUMBER, OPERATORS, get_ball_function
from symvc.kernel.sorts import BOOL, INTEGER, REAL
from symvc.kernel.terms import make_number, make_term, make_variable
from symvc.kernel.theorem import derive_assumption

mp = mpmath.mp.clone()
mp.dps = 60
TOLERANCE = mp.mpf(10) ** -30
ARGUMENT_VALUES = [
    Fraction(text) for text in ["-7/2", "-2", "-1", "-3/8", "-1/4", "0", "1/4", "1/2", "1", "2", "9/4", "5"]
]
REFERENCE_FUNCTIONS = {
    "pi": lambda: +mp.pi,
    "add": lambda x, y: x + y,
    "mul": lambda x, y: x * y,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": mp.power,
    "max": max,
    "min": min,
    "abs": abs,
    "ceiling": mp.ceil,
    "logbase": lambda x, base: mp.log(x, base) if x > 0 and base > 0 else mp.nan,
    "factorial": lambda n: mp.factorial(n) if mp.isint(n) and n >= 0 else mp.nan,
    "binomial": lambda n, k: (mp.ff(n, k) / mp.factorial(k) if k >= 0 else mp.zero) if mp.isint(k) else mp.nan,
}
DATA_VALUES = {"lambertw": (0, -1)}


def list_cases():
    for op, operator in OPERATORS.items():
        is_number = operator.result != BOOL and not operator.infer and op != "order"
        is_function = operator.ball or (operator.lower and operator.parameters and is_number)
        if is_function and all(parameter == NUMBER for parameter in operator.parameters + operator.rest):
            for data in DATA_VALUES.get(op, (None,)):
                yield op, data


def make_application(op, data, sort=REAL):
    arity = len(OPERATORS[op].parameters) + len(OPERATORS[op].rest)
    return make_term(op, *(make_variable(name, sort) for name in "xy"[:arity]), data=data)


def to_mpf(value):
    return mp.mpf(int(value.numerator)) / int(value.denominator)


def compute_reference(term, *values):
    """Return mpmath's value of the function of `term`, or None if it is not a real number."""
    function = REFERENCE_FUNCTIONS.get(term.op) or getattr(mp, term.op)
    try:
        value = function(*values) if term.data is None else function(*values, term.data)
    except ZeroDivisionError, ValueError:
        return None
    return mp.re(value) if mp.isfinite(value) and mp.im(value) == 0 else None


def iter_samples(term):
    """Yield each point of a grid over the arguments of `term`, with the reference value there."""
    for values in product(ARGUMENT_VALUES, repeat=len(term.args)):
        point = {x: make_number(*value.as_integer_ratio()) for x, value in zip(term.args, values, strict=True)}
        yield point, compute_reference(term, *map(to_mpf, values))


def is_close(ball, expected):
    return ball.rad() < 1e-25 and abs(to_mpf(ball.mid().fmpq()) - expected) < TOLERANCE * (1 + abs(expected))


CASES = list(list_cases())
CORE_CASES = [(op, data) for op, data in CASES if OPERATORS[op].ball]


@pytest.mark.parametrize(("op", "data"), CASES)
def test_domain_and_value_agree_with_mpmath(op, data):
    term = make_application(op, data)
    core_term = lower_term(term)
    for point, expected in iter_samples(term):
        assert evaluate_formula(get_definedness_condition(core_term), point) == (expected is not None), point
        if expected is None:
            with pytest.raises(UndefinedError):
                enclose_term(core_term, point=point)
        else:
            assert is_close(enclose_term(core_term, point=point), expected), point


@pytest.mark.parametrize(("op", "data"), CORE_CASES)
def test_ball_is_finite_exactly_in_the_domain(op, data):
    term = make_application(op, data)
    for point, expected in iter_samples(term):
        with WorkingPrecision(128):
            ball = get_ball_function(term)(*(arb(value.data) for value in point.values()))
            assert not ball.is_finite() if expected is None else is_close(ball, expected), point


@pytest.mark.parametrize(("op", "data"), CORE_CASES)
@pytest.mark.parametrize("sort", [REAL, INTEGER])
def test_range_and_sort_contain_the_value(op, data, sort):
    term = make_application(op, data, sort)
    for point, expected in iter_samples(term):
        if sort == INTEGER and any(value.sort != INTEGER for value in point.values()):
            continue
        expected = expected or mp.zero  # the logic gives an undefined term the value 0
        assert term.sort != INTEGER or abs(expected - mp.nint(expected)) < TOLERANCE
        for below, above in ((0, 0), (fmpq(1, 16), fmpq(1, 16)), (0, 3), (3, 0), (0, None), (None, 0)):
            ranges = RangeAnalysis()
            for x, value in point.items():
                if below is not None:
                    ranges.add_fact(derive_assumption(value - below <= x))
                if above is not None:
                    ranges.add_fact(derive_assumption(x <= value + above))
            lo, hi, lo_open, hi_open = ranges.get_range(term)
            slack = TOLERANCE * (1 + abs(expected))
            assert lo is None or (to_mpf(lo) < expected if lo_open else to_mpf(lo) <= expected + slack), point
            assert hi is None or (expected < to_mpf(hi) if hi_open else expected - slack <= to_mpf(hi)), point


@pytest.mark.parametrize(("op", "data"), [(op, data) for op, data in CASES if OPERATORS[op].regularity])
def test_function_is_continuous_where_it_is_regular(op, data):
    term = make_application(op, data)
    for point, expected in iter_samples(term):
        if evaluate_formula(OPERATORS[op].regularity(term, *term.args), point):
            for step in (TOLERANCE, -TOLERANCE):
                nearby = compute_reference(term, *(to_mpf(value.data) + step for value in point.values()))
                assert math.isclose(nearby, expected, abs_tol=1e-20), point


@pytest.mark.parametrize(("op", "data"), [(op, data) for op, data in CASES if OPERATORS[op].derivative])
def test_derivative_and_series_agree_with_mpmath(op, data):
    term = make_application(op, data)
    (x,) = term.args
    regularity = get_regularity_condition(term, x, smooth=True)
    regular_points = [point for point, _ in iter_samples(term) if evaluate_formula(regularity, point)]
    assert regular_points
    for point in regular_points:
        expected = mp.diff(lambda value: compute_reference(term, value), to_mpf(point[x].data))
        assert is_close(enclose_term(differentiate_term(term, x), point=point), expected), point
        if series := OPERATORS[op].series:
            with WorkingPrecision(128):
                assert is_close(series(arb_series([arb(point[x].data), 1], prec=2))[1], expected), point
