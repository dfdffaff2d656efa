"""Evaluate the text of a claim by the documented conventions. No code is shared with symvc, not even the parser."""

import ast
import math
import operator
from fractions import Fraction
from functools import lru_cache, reduce

import mpmath

mp = mpmath.mp.clone()
mp.dps = 150
TOLERANCE, MAX_MAGNITUDE, MAX_TERMS = mp.mpf(10) ** -100, 10**40, 120


class UndefinedValueError(Exception):
    pass


class InconclusiveError(Exception):
    pass


def to_mpf(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


def apply_operator(function, *numbers):
    return function(*(numbers if all(isinstance(n, Fraction) for n in numbers) else map(to_mpf, numbers)))


def compare(a, b):
    difference = apply_operator(operator.sub, a, b)
    if not isinstance(difference, Fraction) and abs(difference) <= TOLERANCE * (1 + abs(to_mpf(a))):
        raise InconclusiveError
    return (difference > 0) - (difference < 0)


def get_sign(number):
    return compare(number, Fraction(0))


def is_integer(number):
    if isinstance(number, Fraction):
        return number.denominator == 1
    return compare(number, mp.nint(number)) == 0


def require_defined(condition):
    if not condition:
        raise UndefinedValueError


def to_small_integer(number):
    require_defined(is_integer(number))
    if abs(number) > MAX_TERMS:
        raise InconclusiveError
    return int(number)


def divide(a, b):
    require_defined(get_sign(b))
    return apply_operator(operator.truediv, a, b)


def exp(x):
    if abs(x) > 10**6:
        raise InconclusiveError
    return Fraction(1) if isinstance(x, Fraction) and not x else mp.exp(to_mpf(x))


def log(x, base=None):
    require_defined(get_sign(x) > 0)
    natural = Fraction(0) if isinstance(x, Fraction) and x == 1 else mp.log(to_mpf(x))
    return natural if base is None else divide(natural, log(base))


def power(base, exponent):
    if isinstance(exponent, Fraction) and exponent.denominator == 1 and abs(exponent) <= MAX_TERMS:
        return (
            Fraction(1)
            if not exponent
            else base ** int(exponent)
            if exponent > 0
            else divide(Fraction(1), base ** int(-exponent))
        )
    if get_sign(base) == 0:
        require_defined(get_sign(exponent) >= 0)
        return Fraction(0)
    if get_sign(base) < 0:
        return power(base, Fraction(to_small_integer(exponent)))
    return exp(apply_operator(operator.mul, exponent, log(base)))


def floor(x):
    if not isinstance(x, Fraction):
        is_integer(x)  # raises InconclusiveError near an integer
    return Fraction(math.floor(x) if isinstance(x, Fraction) else int(mp.floor(x)))


def factorial(n):
    require_defined(is_integer(n) and n >= 0)
    return Fraction(math.factorial(to_small_integer(n)))


def binomial(n, k):
    if isinstance(n, Fraction) and n.denominator == 1 and n >= 0 and to_small_integer(k) >= 0:
        return Fraction(math.comb(int(n), int(k)))
    factors = (
        divide(apply_operator(operator.sub, n, Fraction(i)), Fraction(i + 1)) for i in range(to_small_integer(k))
    )
    return reduce(lambda a, b: apply_operator(operator.mul, a, b), factors, Fraction(k >= 0))


def cosh(x):
    return apply_operator(operator.add, exp(x), exp(-x)) / 2


def sinh(x):
    return apply_operator(operator.sub, exp(x), exp(-x)) / 2


FUNCTIONS = {
    "exp": exp, "log": log, "floor": floor, "factorial": factorial, "binomial": binomial, "cosh": cosh, "sinh": sinh,
    "Abs": abs, "sqrt": lambda x: power(x, Fraction(1, 2)), "ceiling": lambda x: -floor(-x),
    "tanh": lambda x: divide(sinh(x), cosh(x)),
    "Max": lambda *xs: apply_operator(max, *xs), "Min": lambda *xs: apply_operator(min, *xs),
}  # fmt: skip
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
SIGNS = {ast.Lt: (-1,), ast.LtE: (-1, 0), ast.Eq: (0,), ast.NotEq: (-1, 1), ast.GtE: (0, 1), ast.Gt: (1,)}
CONSTANTS = {"E": mp.e + 0, "pi": mp.pi + 0}


@lru_cache(maxsize=256)
def parse_expression(text):
    return ast.parse(text, mode="eval").body


def evaluate(node, point):
    result = _evaluate_node(node, point)
    if isinstance(result, Fraction) and max(abs(result.numerator), result.denominator).bit_length() > 20_000:
        raise InconclusiveError
    # Sums of huge terms would cancel beyond the working precision.
    if not isinstance(result, Fraction) and not 1 / mp.mpf(MAX_MAGNITUDE) < abs(result) < MAX_MAGNITUDE:
        raise InconclusiveError
    return result


def _evaluate_node(node, point):
    match node:
        case ast.Constant(number):
            return Fraction(str(number))
        case ast.Name(name) if name in point or name in CONSTANTS:
            return point.get(name, CONSTANTS.get(name))
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate(operand, point)
        case ast.BinOp(left, op, right):
            a, b = evaluate(left, point), evaluate(right, point)
            return (
                apply_operator(ARITHMETIC[type(op)], a, b)
                if type(op) in ARITHMETIC
                else (divide if type(op) is ast.Div else power)(a, b)
            )
        case ast.Call(ast.Name("Sum" | "Product" as name), [body, ast.Tuple([ast.Name(index), lo, hi])]):
            operation, result = (operator.add, Fraction(0)) if name == "Sum" else (operator.mul, Fraction(1))
            for position in range(to_small_integer(evaluate(lo, point)), to_small_integer(evaluate(hi, point)) + 1):
                result = apply_operator(operation, result, evaluate(body, {**point, index: Fraction(position)}))
            return result
        case ast.Call(ast.Name(name), args) if name in FUNCTIONS:
            return FUNCTIONS[name](*(evaluate(arg, point) for arg in args))
    raise InconclusiveError


def evaluate_relation(text, point):
    """Return True if the relation is defined and true at `point`, False if not, and None if inconclusive."""
    relation = parse_expression(text)
    try:
        sides = [evaluate(side, point) for side in (relation.left, *relation.comparators)]
        return all(compare(a, b) in SIGNS[type(op)] for a, op, b in zip(sides, relation.ops, sides[1:], strict=False))
    except UndefinedValueError:
        return False
    except InconclusiveError:
        return None


def find_free_names(*texts):
    def visit(node):
        match node:
            case ast.Name(name):
                return {name} - {*CONSTANTS, "oo"}
            case ast.Call(ast.Name("Sum" | "Product"), [body, ast.Tuple([ast.Name(index), lo, hi])]):
                return (visit(body) - {index}) | visit(lo) | visit(hi)
            case ast.Call(_, args):
                return set().union(*map(visit, args))
        return set().union(*map(visit, ast.iter_child_nodes(node)))

    return sorted(set().union(*(visit(parse_expression(text)) for text in texts)))
