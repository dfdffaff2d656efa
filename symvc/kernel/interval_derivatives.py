"""Prove a relation in one variable on a segment, which may be infinite, by the interval mean value theorem.

Each subterm f gets three enclosures that are valid on the entire segment: of f, of its slope f', and of its rate f'/f.
On a segment that excludes 0, derivatives may be taken in log|x|, which makes the rate of a power constant. A floor, a
factorial or a sum is replaced by a continuous function that agrees with it at the relevant points.
"""

from functools import reduce
from typing import NamedTuple

from flint import fmpq

from symvc.kernel import intervals
from symvc.kernel.binomial_sums import match_binomial_sum
from symvc.kernel.budget import spend_effort
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.evaluator import Evaluator, UndecidedError, UndefinedError
from symvc.kernel.intervals import (
    NONNEGATIVE,
    RATIONAL_ONE,
    RATIONAL_ZERO,
    REAL_LINE,
    Interval,
    add,
    get_hull,
    intersect,
    make_singleton,
    multiply,
    negate,
)
from symvc.kernel.oracles import balls
from symvc.kernel.ranges import RELATION_CHECKS, RangeAnalysis
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import (
    INTEGER,
    MINUS_ONE,
    REAL,
    Term,
    get_conjuncts,
    get_relation_difference,
    make_and,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, derive_assumption, is_integer_valued, make_theorem, require

MAX_UNROLLED = 500
ZERO_INTERVAL, ONE_INTERVAL = make_singleton(RATIONAL_ZERO), make_singleton(RATIONAL_ONE)


class IntervalJet(NamedTuple):
    value: Interval
    slope: Interval = REAL_LINE
    rate: Interval = REAL_LINE  # valid only if `value` excludes 0


class DiscontinuityError(Exception):
    """A subterm is not known to be defined and continuous on the entire segment."""


def make_interval_condition(x: Term, interval: Interval) -> Term:
    lower_bound = (
        () if interval.lo is None else (make_term("lt" if interval.lo_open else "le", make_number(interval.lo), x),)
    )
    upper_bound = (
        () if interval.hi is None else (make_term("lt" if interval.hi_open else "le", x, make_number(interval.hi)),)
    )
    return make_and(*lower_bound, *upper_bound)


def _is_nonzero(x: Interval) -> bool:
    return x.is_positive or x.is_negative


def _divide(x: Interval, y: Interval) -> Interval:
    return multiply(x, intervals.reciprocal(y)) if _is_nonzero(y) else REAL_LINE


def _require_continuous(condition: bool) -> None:
    if not condition:
        raise DiscontinuityError


class SegmentAnalysis:
    def __init__(self, x: Term, interval: Interval, bits: int, logarithmic: bool = True) -> None:
        require(
            x.op == "var" and x.sort in (REAL, INTEGER) and not interval.is_empty,
            t"expected a numeric variable and a nonempty interval, got {x} and {interval}",
        )
        require(
            x.sort == REAL or interval == intervals.round_to_integers(interval),
            t"interval {interval} of integer variable {x} must have closed integer endpoints",
        )
        self.x, self.interval, self.bits = x, interval, bits
        self._constant_evaluator = Evaluator({}, bits)
        self._endpoint_evaluators = [
            None if endpoint is None else self._constant_evaluator.bind_index(x, endpoint)
            for endpoint in (interval.lo, interval.hi)
        ]
        magnitude = intervals.absolute(interval)
        logarithmic = logarithmic and _is_nonzero(interval)
        parameter_range = intervals.log(magnitude) if logarithmic else interval
        self._length = (
            None
            if parameter_range.lo is None or parameter_range.hi is None
            else parameter_range.hi - parameter_range.lo
        )
        variable_jet = (
            IntervalJet(interval, magnitude, ONE_INTERVAL if interval.is_positive else negate(ONE_INTERVAL))
            if logarithmic
            else IntervalJet(interval, ONE_INTERVAL, _divide(ONE_INTERVAL, interval))
        )
        self._jets = {x: variable_jet}

    def derive_relation(self, relation: Term) -> Theorem | None:
        """Derive `relation` under the hypothesis that the variable lies in the segment, or return None."""
        if relation.op in RELATION_CHECKS and RELATION_CHECKS[relation.op](
            self.get_range(get_relation_difference(relation))
        ):
            return make_theorem(
                "slopes", relation, hypotheses=frozenset({make_interval_condition(self.x, self.interval)})
            )
        return None

    def get_range(self, term: Term) -> Interval:
        with balls.WorkingPrecision(self.bits):
            try:
                return self._get_jet(term).value
            except DiscontinuityError, UndefinedError, UndecidedError:
                return REAL_LINE

    def _get_jet(self, term: Term) -> IntervalJet:
        if term not in self._jets:
            spend_effort(60)
            if self.x in term.free:
                self._jets[term] = self._tighten_jet(term, self._compute_jet(term))
            else:
                self._jets[term] = IntervalJet(
                    _to_interval(self._constant_evaluator.evaluate_term(term)), ZERO_INTERVAL, ZERO_INTERVAL
                )
        return self._jets[term]

    def _tighten_jet(self, term: Term, jet: IntervalJet) -> IntervalJet:
        """Tighten `jet` by the mean value theorem, from the value of `term` at each endpoint and its slope and rate."""
        value, slope, rate = jet
        rate = rate if _is_nonzero(value) else REAL_LINE
        slope = intersect(slope, multiply(rate, value))
        for evaluator, is_open, direction in zip(
            self._endpoint_evaluators, self.interval[2:], (RATIONAL_ONE, -RATIONAL_ONE), strict=True
        ):
            endpoint_value = self._evaluate_at_endpoint(evaluator, term, is_open)
            displacement = intervals.scale(Interval(RATIONAL_ZERO, self._length, is_open), direction)
            if endpoint_value is not None:
                value = intersect(value, add(endpoint_value, multiply(slope, displacement)))
                if _is_nonzero(endpoint_value) and rate != REAL_LINE:
                    value = intersect(value, multiply(endpoint_value, intervals.exp(multiply(rate, displacement))))
        rate = intersect(rate, _divide(slope, value))
        return IntervalJet(value, intersect(slope, multiply(rate, value)) if _is_nonzero(value) else slope, rate)

    def _evaluate_at_endpoint(self, evaluator: Evaluator | None, term: Term, is_open: bool) -> Interval | None:
        """Enclose `term` at an endpoint, or return None. An open endpoint is usable only if `term` is
        continuous there.
        """
        try:
            if evaluator is None or (
                is_open and not evaluator.evaluate_formula(get_regularity_condition(term, self.x, smooth=False))
            ):
                return None
            return _to_interval(evaluator.evaluate_term(term))
        except RuleError, UndefinedError, UndecidedError:
            return None

    def _compute_jet(self, term: Term) -> IntervalJet:
        match term.op, term.args:
            case "add", args:
                return self._compute_add_jet(args)
            case "mul", args:
                return reduce(_multiply_jets, map(self._get_jet, args))
            case "pow", (base, exponent) if exponent.op == "num":
                return _compute_power_jet(self._get_jet(base), exponent.data)
            case "pow", (base, exponent):
                return self._get_jet(make_term("exp", make_term("mul", exponent, make_term("log", base))))
            case "max" | "min", args:
                return reduce(lambda u, v: _compute_extremum_jet(term.op, u, v), map(self._get_jet, args))
            case "binomial", (n, k) if self.x not in k.free:
                return _compute_binomial_jet(self._get_jet(n), self._evaluate_integer(k), is_partial_sum=False)
            case "sum", (index, body, lo, hi) if self.x in hi.free and body.free <= {index} and is_integer_valued(hi):
                return self._compute_partial_sum_jet(index, body, self._evaluate_integer(lo), self._get_jet(hi))
            case "sum" | "product", (index, body, lo, hi):
                return self._compute_fold_jet(term, index, body, self._evaluate_integer(lo), self._evaluate_integer(hi))
            case "exp" | "log" | "abs" | "floor" | "factorial", (argument,):
                _require_continuous(term.op != "factorial" or is_integer_valued(argument))
                return _compute_unary_jet(term.op, self._get_jet(argument))
            case op, (argument,) if OPERATORS[op].derivative:
                return _compute_function_jet(term, self._get_jet(argument))
        raise DiscontinuityError

    def _compute_add_jet(self, args: tuple[Term, ...]) -> IntervalJet:
        """Return the jet of the sum of `args`. It also uses a + b = a(1 + b/a), which is tight where both are
        unbounded.
        """
        if len(args) > 2:
            positive = [arg for arg in args if self._get_jet(arg).value.is_positive]
            ordered = [*positive, *(arg for arg in args if not self._get_jet(arg).value.is_positive)]
            split_index = len(positive) if 0 < len(positive) < len(args) else len(args) // 2
            groups = (
                group[0] if len(group) == 1 else make_term("add", *group)
                for group in (ordered[:split_index], ordered[split_index:])
            )
            return self._get_jet(make_term("add", *groups))
        u, v = map(self._get_jet, args)
        value, rate = add(u.value, v.value), REAL_LINE
        if _is_nonzero(u.value) and _is_nonzero(v.value):
            factor = add(
                ONE_INTERVAL, self._get_jet(make_term("mul", args[1], make_term("pow", args[0], MINUS_ONE))).value
            )
            value, weight = intersect(value, multiply(u.value, factor)), _divide(ONE_INTERVAL, factor)
            if _is_nonzero(factor):
                rate = add(multiply(u.rate, weight), multiply(v.rate, add(ONE_INTERVAL, negate(weight))))
            if u.value.is_positive == v.value.is_positive:
                rate = intersect(rate, get_hull(u.rate, v.rate))
        return IntervalJet(value, add(u.slope, v.slope), rate)

    def _evaluate_integer(self, term: Term) -> int:
        _require_continuous(
            not term.free and type(value := self._constant_evaluator.evaluate_term(term)) is fmpq and value.q == 1
        )
        return int(value.p)

    def _compute_partial_sum_jet(self, index: Term, body: Term, lo: int, hi: IntervalJet) -> IntervalJet:
        """Return the jet of the linear interpolation of the partial sums, whose slope is the next summand."""
        _require_continuous(hi.value.lo is not None and hi.value.lo >= lo)
        index_range = intervals.round_to_integers(add(hi.value, Interval(RATIONAL_ZERO, RATIONAL_ONE)))
        return IntervalJet(
            REAL_LINE, multiply(SegmentAnalysis(index, index_range, self.bits).get_range(body), hi.slope)
        )

    def _compute_fold_jet(self, term: Term, index: Term, body: Term, lo: int, hi: int) -> IntervalJet:
        if (parameters := match_binomial_sum(term)) and hi >= 0:
            n = self._get_jet(parameters[0])
            if is_integer_valued(parameters[0]) and n.value.is_nonnegative and n.value.lo < hi:  # type: ignore[operator]
                return IntervalJet(
                    Interval(RATIONAL_ONE), rate=multiply(n.slope, Interval(RATIONAL_ZERO, RATIONAL_ONE))
                )  # each step at most doubles it
            return _compute_binomial_jet(n, hi, is_partial_sum=True)
        _require_continuous(lo < hi < lo + MAX_UNROLLED)
        terms = (substitute(body, {index: make_number(i)}) for i in range(lo, hi + 1))
        return self._get_jet(make_term("add" if term.op == "sum" else "mul", *terms))


def _to_interval(value: object) -> Interval:
    return make_singleton(value) if type(value) is fmpq else intervals.enclose_ball(value)


def _multiply_jets(u: IntervalJet, v: IntervalJet) -> IntervalJet:
    slope = add(multiply(u.slope, v.value), multiply(u.value, v.slope))
    return IntervalJet(
        multiply(u.value, v.value),
        slope,
        add(u.rate, v.rate) if _is_nonzero(u.value) and _is_nonzero(v.value) else REAL_LINE,
    )


def _compute_power_jet(u: IntervalJet, p: fmpq) -> IntervalJet:
    _require_continuous((p.q == 1 or u.value.is_nonnegative) and (p >= 0 or _is_nonzero(u.value)))
    slope = intervals.scale(multiply(intervals.power(u.value, p - 1), u.slope), p)
    return IntervalJet(intervals.power(u.value, p), slope, intervals.scale(u.rate, p))


def _compute_extremum_jet(op: str, u: IntervalJet, v: IntervalJet) -> IntervalJet:
    difference = add(u.value, negate(v.value))
    if difference.is_nonnegative or difference.is_nonpositive:
        return u if difference.is_nonnegative == (op == "max") else v
    value = (intervals.maximum if op == "max" else intervals.minimum)(u.value, v.value)
    return IntervalJet(
        value,
        get_hull(u.slope, v.slope),
        get_hull(u.rate, v.rate) if _is_nonzero(u.value) and _is_nonzero(v.value) else REAL_LINE,
    )


def _compute_unary_jet(op: str, u: IntervalJet) -> IntervalJet:
    match op:
        case "exp":
            return IntervalJet(intervals.exp(u.value), rate=u.slope)
        case "log":
            _require_continuous(u.value.is_positive)
            return IntervalJet(intervals.log(u.value), u.rate)
        case "abs":
            larger = _compute_extremum_jet("max", u, IntervalJet(negate(u.value), negate(u.slope), u.rate))
            return larger._replace(value=intervals.absolute(u.value))
        case "floor":
            return IntervalJet(intervals.floor(u.value), multiply(NONNEGATIVE, u.slope))
    _require_continuous(u.value.is_nonnegative)
    digamma = intervals.log(add(u.value, Interval(fmpq(1, 2), RATIONAL_ONE)))
    return IntervalJet(Interval(fmpq(1, 2)), rate=multiply(digamma, u.slope))


def _compute_function_jet(term: Term, u: IntervalJet) -> IntervalJet:
    """Return the jet of the function that `term` applies to an argument with the jet `u`, by the chain rule."""
    argument, ranges = make_variable("u"), RangeAnalysis()
    for bound in get_conjuncts(make_interval_condition(argument, u.value)):
        ranges.add_fact(derive_assumption(bound))
    function = make_term(term.op, argument, data=term.data)
    regularity = get_regularity_condition(function, argument, smooth=True)
    _require_continuous(all(map(ranges.derive_relation, get_conjuncts(regularity))))
    derivative_range = ranges.get_range(differentiate_term(function, argument))
    return IntervalJet(ranges.get_range(function), multiply(derivative_range, u.slope))


def _compute_binomial_jet(n: IntervalJet, k: int, is_partial_sum: bool) -> IntervalJet:
    """Return the jet of binomial(n, k), or of Sum(binomial(n, i), (i, 0, k)) if `is_partial_sum`.

    The rate of binomial(n, k) in log n is a sum of k terms n/(n - j). For a partial sum it is averaged over the
    summands, which decrease geometrically below the last one if n >= 2k.
    """
    min_n = n.value.lo
    if min_n is None or k < 0 or min_n <= max(k - 1, 0):
        raise DiscontinuityError
    min_rate = fmpq(k) if not is_partial_sum else k - k / (min_n - 2 * k + 1) if min_n >= 2 * k else RATIONAL_ZERO
    return IntervalJet(
        intervals.POSITIVE, rate=multiply(n.rate, Interval(min_rate, k * min_n / (min_n - max(k, 1) + 1)))
    )
