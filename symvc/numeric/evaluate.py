"""Evaluate the written form of a term at a point, in mpmath."""

import operator
from collections.abc import Iterator, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

from mpmath import mp

from symvc.kernel.analysis.language import CALCULUS_OPS, has_calculus, is_infinite
from symvc.kernel.linear_algebra.language import LINEAR_ALGEBRA_OPS
from symvc.kernel.signature import NAMED_FUNCTIONS
from symvc.kernel.terms import FORMULAS, INFINITY, RELATIONS, Term, iter_subterms, make_number, make_term
from symvc.numeric import calculus
from symvc.numeric.arithmetic import (
    InconclusiveEvaluationError,
    MultiprecisionArithmetic,
    UndefinedValueError,
    Value,
    is_exact,
)

DECAY_CHECK_START = 40  # after this many terms, the terms of a series must decay geometrically
NEGLIGIBLE_TERM_COUNT = 10  # a series is truncated after this many consecutive negligible terms

_CHEAP_OPS = frozenset({"num", "decimal", "var", "apply", "call", "pi", "e", "oo", "add", "mul", "neg", "div", "abs"})
_CHEAP_OPS |= {"max", "min", "floor", "ceiling", "factorial", "binomial", "indicator", "sum", "product"}
# A named function that has no rule in `apply_operator` is evaluated by mpmath's function of that name.
_EXPENSIVE_OPS = {"logbase", "pow", "lambertw", *(op for op in NAMED_FUNCTIONS if hasattr(mp, op))} - _CHEAP_OPS
_SUPPORTED_OPS = (FORMULAS - {"forall", "converges", *LINEAR_ALGEBRA_OPS, *CALCULUS_OPS}) | _CHEAP_OPS | _EXPENSIVE_OPS
_SUPPORTED_OPS |= {"piecewise", "minus_oo", "derivative", "integral", "lim"}


def is_numeric(*terms: Term, extra_ops: Set[str] = frozenset()) -> bool:
    if any(has_calculus(term) and "apply" in term.ops for term in terms):
        return False
    bodies = [part.data.body for part in iter_subterms(*terms) if part.op == "call"]
    return all(term.ops - extra_ops <= _SUPPORTED_OPS for term in terms) and (not bodies or is_numeric(*bodies))


class NumericEvaluator(MultiprecisionArithmetic):
    """An evaluator at `point`. A sequence entry missing from `point` is added, with the next value of `entries`."""

    def __init__(self, point: dict[Term, Term], digits: int, budget: int, deadline: float, entries: Iterator[Term]):
        super().__init__(digits, budget, deadline)
        self.point, self.entries = point, entries
        self.cache: dict[Term, Value] = {}  # values of terms without bound variables

    def is_true(self, formula: Term) -> bool:
        return self.has_truth_value(formula, True, {})

    def satisfy_hypothesis(self, hypothesis: Term) -> bool:
        """Return whether `hypothesis` is true. A subclass may first extend `point` to make it so."""
        return self.is_true(hypothesis)

    def has_truth_value(self, formula: Term, expected: bool, bindings: dict[Term, Value]) -> bool:
        """Whether `formula` has the truth value `expected`. A relation with an undefined side has neither value."""
        conjunction, disjunction = (all, any) if expected else (any, all)
        parts = (self.has_truth_value(part, expected, bindings) for part in formula.args)
        try:
            match formula.op, formula.args:
                case "and" | "or", _:
                    return conjunction(parts) if formula.op == "and" else disjunction(parts)
                case "not", (part,):
                    return self.has_truth_value(part, not expected, bindings)
                case "implies", (condition, consequence):
                    applies = self.has_truth_value(condition, True, bindings)
                    return self.has_truth_value(consequence, expected, bindings) if applies else expected
                case "every", (_, body, _, _):
                    scopes = self.iter_index_bindings(formula, bindings)
                    return conjunction(self.has_truth_value(body, expected, scope) for scope in scopes)
            return self.evaluate_formula(formula, bindings) == expected
        except UndefinedValueError:
            return False

    def iter_margins(self, formula: Term) -> Iterator[Any]:
        """Yield the slack of each inequality in `formula`, which must be true."""
        if formula.op == "and":
            yield from (margin for part in formula.args for margin in self.iter_margins(part))
        elif formula.op == "implies" and self.is_true(formula.args[0]):
            yield from self.iter_margins(formula.args[1])
        elif formula.op in ("lt", "le", "gt", "ge"):
            difference = self.to_float(self.evaluate_difference(formula, {}))
            yield abs(self.context.fadd(difference, 0, prec=53))  # few enough digits to print

    def evaluate_formula(self, formula: Term, bindings: dict[Term, Value]) -> bool:
        """Return the truth value of `formula`, every subterm of which must be defined, as in an indicator."""
        if formula.op in RELATIONS:
            return bool(getattr(operator, formula.op)(self.evaluate_difference(formula, bindings), 0))
        if formula.op == "integer":
            return self.find_equal_integer(self.evaluate_term(formula.args[0], bindings)) is not None
        if formula.op == "every":
            scopes = self.iter_index_bindings(formula, bindings)
            parts = [self.evaluate_formula(formula.args[1], scope) for scope in scopes]
        else:
            parts = [self.evaluate_formula(part, bindings) for part in formula.args]
        match formula.op:
            case "or" | "false":
                return any(parts)
            case "not":
                return not parts[0]
            case "implies":
                return not parts[0] or parts[1]
            case "iff":
                return parts[0] == parts[1]
        return all(parts)

    def evaluate_difference(self, relation: Term, bindings: dict[Term, Value]) -> Value:
        left, right = (self.evaluate_term(side, bindings) for side in relation.args)
        return self.add_values([left, -right])

    def evaluate_term(self, term: Term, bindings: dict[Term, Value]) -> Value:
        if term in bindings:
            return bindings[term]
        is_cacheable = bindings.keys().isdisjoint(term.free)
        if is_cacheable and term in self.cache:
            return self.cache[term]
        self.consume_budget(1 + self.digits // 1000 if term.op in _EXPENSIVE_OPS else 1)
        value = self.normalize_value(self.compute_value(term, bindings))
        if is_cacheable:
            self.cache[term] = value
        return value

    def compute_value(self, term: Term, bindings: dict[Term, Value]) -> Value:
        match term.op:
            case "num":
                return int(term.data.p) if term.data.q == 1 else Fraction(int(term.data.p), int(term.data.q))
            case "decimal":
                return Fraction(Decimal(term.data))
            case "pi" | "e":
                return +getattr(self.context, term.op)
            case "var" | "apply":
                return self.look_up_value(term, bindings)
            case "indicator":
                return int(self.evaluate_formula(term.args[0], bindings))
            case "piecewise":
                return self.evaluate_term(
                    term.args[1 if self.evaluate_formula(term.args[0], bindings) else 2], bindings
                )
            case "integral":
                return self.integrate(term, bindings)
            case "derivative" | "lim":
                return self.evaluate_locally(term, bindings)
            case "sum" if term.args[3] is INFINITY:
                return self.sum_series(term, bindings)
            case "sum" | "product":
                parts = [self.evaluate_term(term.args[1], scope) for scope in self.iter_index_bindings(term, bindings)]
                return self.add_values(parts) if term.op == "sum" else self.multiply_values(parts)
        args = [self.evaluate_term(arg, bindings) for arg in term.args]
        if term.op == "call":
            return self.evaluate_term(term.data.body, dict(zip(term.data.parameters, args, strict=True)))
        return self.apply_operator(term, *args)

    def integrate(self, integral: Term, bindings: dict[Term, Value]) -> Value:
        x, body, lo, hi = integral.args
        start = -self.context.inf if is_infinite(lo) else self.to_float(self.evaluate_term(lo, bindings))
        end = self.context.inf if is_infinite(hi) else self.to_float(self.evaluate_term(hi, bindings))
        return calculus.integrate_numerically(self, lambda t: self.evaluate_term(body, {**bindings, x: t}), start, end)

    def evaluate_locally(self, term: Term, bindings: dict[Term, Value]) -> Value:
        """Evaluate a derivative or a limit, from values of its body at a higher precision."""
        x, body, point = term.args
        if "integral" in body.ops:  # quadrature at that precision exceeds the budget
            raise InconclusiveEvaluationError
        budget = self.budget - self.operation_count
        inner = NumericEvaluator(
            self.point, calculus.get_inner_digits(self.digits), budget, self.deadline, self.entries
        )
        scope = {name: value if is_exact(value) else inner.context.mpf(value) for name, value in bindings.items()}
        centre = 0 if is_infinite(point) else inner.evaluate_term(point, scope)

        def evaluate_body(offset: Value) -> Value:
            self.consume_budget(body.size)
            return inner.evaluate_term(body, {**scope, x: inner.add_values([centre, offset])})

        def compute_quotient(step: Value) -> Value:
            return inner.multiply_values([inner.add_values([evaluate_body(step), -evaluate_body(0)]), 1 / step])

        def make_approach(sign: int) -> calculus.RealFunction:
            return lambda t: evaluate_body(sign * t if is_infinite(point) else Fraction(sign, t))

        if term.op == "derivative":
            value = calculus.differentiate_numerically(self, compute_quotient)
        else:
            sides = "-" if point.op == "minus_oo" else term.data
            value = calculus.find_limit_numerically(self, [make_approach(1 if side == "+" else -1) for side in sides])
        return value and self.context.mpf(value)

    def sum_series(self, term: Term, bindings: dict[Term, Value]) -> Value:
        """Sum a series whose terms decay quickly. Extrapolation would assign a value to a divergent series."""
        index, body, lo, _ = term.args
        start, largest, negligible_count = self.require_integer(self.evaluate_term(lo, bindings)), 0, 0
        parts: list[Value] = []
        while negligible_count < NEGLIGIBLE_TERM_COUNT:
            self.consume_budget(1)
            parts.append(self.to_float(self.evaluate_term(body, {**bindings, index: start + len(parts)})))
            if len(parts) > DECAY_CHECK_START and abs(parts[-1]) > 0.6 * abs(parts[-2]):
                raise InconclusiveEvaluationError
            largest = max(largest, abs(parts[-1]))
            negligible_count = negligible_count + 1 if abs(parts[-1]) < self.context.eps * largest else 0
        return self.add_values(parts)

    def look_up_value(self, unknown: Term, bindings: dict[Term, Value]) -> Value:
        if unknown.op == "apply":
            indices = [self.evaluate_term(index, bindings) for index in unknown.args[1:]]
            if not all(map(is_exact, indices)):
                raise InconclusiveEvaluationError
            numbers = [make_number(index.numerator, index.denominator) for index in indices]
            unknown = make_term("apply", unknown.args[0], *numbers)
            if unknown not in self.point:
                self.point[unknown] = next(self.entries)
        if unknown not in self.point:
            raise InconclusiveEvaluationError
        return self.evaluate_term(self.point[unknown], {})

    def iter_index_bindings(self, binder: Term, bindings: dict[Term, Value]) -> Iterator[dict[Term, Value]]:
        index, _, *limits = binder.args
        if limits[1] is INFINITY:
            raise InconclusiveEvaluationError
        lo, hi = (self.evaluate_term(limit, bindings) for limit in limits)
        if binder.op == "every":
            lo, hi = -self.floor(-lo), self.floor(hi)
        lo, hi = self.require_integer(lo), self.require_integer(hi)
        if (hi - lo) * binder.args[1].size > self.budget - self.operation_count:
            raise InconclusiveEvaluationError
        self.consume_budget(max(0, hi - lo))
        return ({**bindings, index: position} for position in range(lo, hi + 1))
