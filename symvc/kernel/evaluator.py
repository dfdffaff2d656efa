"""The strict evaluator: exact rationals where possible, otherwise Arb balls. An undefined subterm is an error."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from flint import arb, fmpq

from symvc.kernel.binomial_sums import evaluate_binomial_sum, match_binomial_sum
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles import balls
from symvc.kernel.signature import OPERATORS, get_ball_function, get_operator_domain
from symvc.kernel.terms import (
    INFINITY,
    Term,
    get_guard_bounds,
    make_number,
    make_term,
    negate_formula,
)
from symvc.kernel.theorem import Theorem, make_theorem

PRECISIONS = (128, 1024, 8192)
UNBOUNDED_PREFIX_LENGTH = 20
MAX_TERMS = 2_000_000

type Value = Any  # fmpq or arb
type Point = Mapping[Term, Term]  # a closed term for each variable, and for each entry a[1] of a sequence


class UndefinedError(Exception):
    """`subterm` provably has no real value."""

    def __init__(self, subterm: Term) -> None:
        self.subterm = subterm


class UndecidedError(Exception):
    """The evaluator cannot determine the result."""


class PrecisionError(UndecidedError):
    """The result is undecided at this precision, but a higher precision may decide it."""


class MissingValueError(UndecidedError):
    """The point assigns no value to `subterm`, a variable or a sequence entry."""

    def __init__(self, subterm: Term) -> None:
        self.subterm = subterm


def enclose_term(term: Term, bits: int = PRECISIONS[0], point: Point | None = None) -> arb:
    with balls.WorkingPrecision(bits):
        return arb(Evaluator(point or {}, bits).evaluate_term(term))


def evaluate_formula(formula: Term, point: Point | None = None, precisions: Iterable[int] = PRECISIONS) -> bool:
    return run_with_increasing_precision(lambda evaluator: evaluator.evaluate_formula(formula), point or {}, precisions)


def run_with_increasing_precision[Answer](
    function: Callable[[Evaluator], Answer], point: Point, precisions: Iterable[int] = PRECISIONS
) -> Answer:
    """Return the result of `function` at the first of `precisions` that does not raise PrecisionError."""
    for bits in precisions:
        with balls.WorkingPrecision(bits):
            try:
                return function(Evaluator(point, bits))
            except PrecisionError:
                continue
    raise PrecisionError


def derive_by_evaluation(formula: Term, precisions: Iterable[int] = PRECISIONS) -> Theorem | None:
    """Derive the closed `formula` if it evaluates to true; otherwise return None."""
    try:
        return make_theorem("evaluation", formula) if evaluate_formula(formula, {}, precisions) else None
    except UndefinedError, UndecidedError:
        return None


def _get_sign(value: Value) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:  # for a ball, only if it is exactly 0
        return 0
    raise PrecisionError


class Evaluator:
    """Evaluates terms at `point`. Use it inside `balls.WorkingPrecision(bits)`."""

    def __init__(self, point: Point, bits: int) -> None:
        self.point, self.bits = point, bits
        self.exact_bits = 32 * bits  # larger rationals become balls
        self.cache: dict[Term, Value] = {}
        self.parent: Evaluator | None = None
        self.index: Term | None = None

    def bind_index(self, index: Term, value: int | fmpq) -> Evaluator:
        child = Evaluator(self.point, self.bits)
        child.parent, child.index, child.cache = self, index, {index: fmpq(value)}
        return child

    def evaluate_term(self, term: Term) -> Value:
        if term.op == "num":
            return term.data
        value = self.cache.get(term)
        if value is None:
            if self.parent is not None and self.index not in term.free:
                return self.parent.evaluate_term(term)
            spend_effort(2 + self.bits // 256)
            value = self.compute_value(term)
            if type(value) is fmpq:
                value = arb(value) if value.height_bits() > self.exact_bits else value
            elif not value.is_finite():
                raise PrecisionError
            elif value.is_exact() and abs(value) < 2**64 and value.is_integer():
                value = value.fmpq()
            self.cache[term] = value
        return value

    def compute_value(self, term: Term) -> Value:
        match term.op:
            case "var":
                return self.lookup_value(term)
            case "apply":
                indices = [self.evaluate_term(arg) for arg in term.args[1:]]
                if any(type(index) is not fmpq for index in indices):
                    raise UndecidedError
                return self.lookup_value(make_term("apply", term.args[0], *map(make_number, indices)))
            case "indicator":
                return fmpq(int(self.evaluate_formula(term.args[0], strict=True)))
            case "piecewise":
                return self.evaluate_term(term.args[1 if self.evaluate_formula(term.args[0], strict=True) else 2])
            case "sum" | "product":
                return self.evaluate_fold(term)
        function, compute_exact = get_ball_function(term), OPERATORS[term.op].exact
        if function is None:
            raise UndecidedError
        values = [self.evaluate_term(arg) for arg in term.args]
        if compute_exact and all(type(value) is fmpq for value in values):
            exact_value = compute_exact(self.exact_bits, *values)
            if exact_value is not None:
                return exact_value
        ball = function(*map(arb, values))
        if not ball.is_finite() and not self.evaluate_formula(get_operator_domain(term)):
            raise UndefinedError(term)
        return ball

    def lookup_value(self, unknown: Term) -> Value:
        if unknown not in self.point:
            raise MissingValueError(unknown)
        return Evaluator({}, self.bits).evaluate_term(self.point[unknown])

    @staticmethod
    def is_integer(value: Value) -> bool:
        if type(value) is fmpq:
            return bool(value.q == 1)
        if value.contains_integer() and not value.is_integer():
            raise PrecisionError
        return bool(value.is_integer())

    def get_index_range(self, lo: Value, hi: Value) -> range:
        if type(lo) is not fmpq or type(hi) is not fmpq or hi - lo > MAX_TERMS:
            raise UndecidedError
        return range(int(lo.ceil()), int(hi.floor()) + 1)

    def evaluate_fold(self, term: Term) -> Value:
        index, body, *limits = term.args
        if limits[1] is INFINITY:
            raise UndecidedError
        lo, hi = map(self.evaluate_term, limits)
        if not (self.is_integer(lo) and self.is_integer(hi)):
            raise UndefinedError(term)
        n = (
            self.evaluate_term(parameters[0])
            if (parameters := match_binomial_sum(term)) and type(hi) is fmpq and hi >= 0
            else None
        )
        if type(n) is fmpq and (binomial_sum := evaluate_binomial_sum(n, int(hi.p), self.exact_bits)) is not None:
            return binomial_sum
        accumulator, combine = (fmpq(0), operator.add) if term.op == "sum" else (fmpq(1), operator.mul)
        for position in self.get_index_range(lo, hi):
            spend_effort(2)
            accumulator = combine(accumulator, self.bind_index(index, position).evaluate_term(body))
            if type(accumulator) is fmpq and accumulator.height_bits() > self.exact_bits:
                accumulator = arb(accumulator)
        return accumulator

    def evaluate_formula(self, formula: Term, strict: bool = False) -> bool:
        """Return the truth value of `formula`. Connectives short-circuit, unless `strict` requires every operand to be
        defined.
        """
        spend_effort(3)
        operand_values = (self.evaluate_formula(operand, strict) for operand in formula.args)
        match formula.op:
            case "true" | "false":
                return formula.op == "true"
            case "and" | "or":
                return (all if formula.op == "and" else any)(list(operand_values) if strict else operand_values)
            case "not":
                return not next(operand_values)
            case "implies":
                return self.evaluate_formula(make_term("or", negate_formula(formula.args[0]), formula.args[1]), strict)
            case "iff":
                return next(operand_values) == next(operand_values)
            case "integer":
                return self.is_integer(self.evaluate_term(formula.args[0]))
            case "forall" if not strict:
                return self.evaluate_forall(*formula.args)
            case "lt" | "le" | "eq" | "ne":
                left, right = map(self.evaluate_term, formula.args)
                sign = 0 if formula.args[0] is formula.args[1] else _get_sign(left - right)
                return bool(getattr(operator, formula.op)(sign, 0))
        raise UndecidedError

    def evaluate_forall(self, index: Term, body: Term) -> bool:
        """Return whether `body` holds for every `index`.

        Only an integer index that `body` restricts to a finite range can be enumerated; otherwise the result is False
        or undecided.
        """
        lo, hi = get_guard_bounds(index, body)
        if lo is None:
            raise UndecidedError
        start = self.evaluate_term(lo)
        end = start + UNBOUNDED_PREFIX_LENGTH if hi is None else self.evaluate_term(hi)
        if not all(self.bind_index(index, i).evaluate_formula(body) for i in self.get_index_range(start, end)):
            return False
        if hi is None:
            raise UndecidedError
        return True
