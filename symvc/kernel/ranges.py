"""Range analysis: interval arithmetic over the bounds that theorems give for subterms."""

from collections.abc import Callable
from functools import reduce

from flint import fmpq

from symvc.kernel import intervals
from symvc.kernel.budget import spend_effort
from symvc.kernel.evaluator import UndecidedError, UndefinedError, enclose_term
from symvc.kernel.intervals import (
    NONNEGATIVE,
    POSITIVE,
    RATIONAL_ONE,
    RATIONAL_ZERO,
    REAL_LINE,
    Interval,
    intersect,
    make_singleton,
)
from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import INFINITY, Term, get_relation_difference, make_term
from symvc.kernel.theorem import TRUE_THEOREM, Theorem, is_integer_valued, make_theorem, merge_dependencies

type LinearCombination = dict[Term, fmpq]
DIFFERENCE_RANGES = {"lt": POSITIVE, "le": NONNEGATIVE, "eq": make_singleton(RATIONAL_ZERO)}
RELATION_CHECKS: dict[str, Callable[[Interval], bool]] = {
    "lt": lambda x: x.is_positive,
    "le": lambda x: x.is_nonnegative,
    "eq": lambda x: x.is_nonnegative and x.is_nonpositive,
    "ne": lambda x: x.is_positive or x.is_negative,
}


def decompose_linear(term: Term) -> tuple[LinearCombination, fmpq]:
    """Return `term` as a linear combination of subterms that are not sums, and a constant."""
    coefficients: LinearCombination = {}
    constant, pending = RATIONAL_ZERO, [(term, RATIONAL_ONE)]
    while pending:
        subterm, coefficient = pending.pop()
        if subterm.op == "num":
            constant += coefficient * subterm.data
        elif subterm.op == "add":
            pending += [(arg, coefficient) for arg in subterm.args]
        elif subterm.op == "mul" and subterm.args[0].op == "num":
            factor = subterm.args[1] if len(subterm.args) == 2 else make_term("mul", *subterm.args[1:])
            pending.append((factor, coefficient * subterm.args[0].data))
        else:
            coefficients[subterm] = coefficients[subterm] + coefficient if subterm in coefficients else coefficient
    return {subterm: coefficient for subterm, coefficient in coefficients.items() if coefficient}, constant


class RangeAnalysis:
    def __init__(self, parent: RangeAnalysis | None = None) -> None:
        self._bounds: dict[Term, Interval] = dict(parent._bounds) if parent else {}
        self._linear_bounds: dict[frozenset[Term], tuple[tuple[LinearCombination, Interval], ...]] = (
            dict(parent._linear_bounds) if parent else {}
        )
        self.basis: Theorem = parent.basis if parent else TRUE_THEOREM  # the dependencies of every added fact
        self._cache: dict[Term, Interval] = {}
        self.is_contradictory: bool = parent is not None and parent.is_contradictory

    def add_fact(self, theorem: Theorem) -> None:
        if theorem.conclusion.op not in DIFFERENCE_RANGES:
            return
        self.basis = merge_dependencies(self.basis, theorem)
        coefficients, constant = decompose_linear(get_relation_difference(theorem.conclusion))
        sum_range = intervals.add(DIFFERENCE_RANGES[theorem.conclusion.op], make_singleton(-constant))
        if len(coefficients) != 1:
            if all(coefficient.q == 1 and is_integer_valued(subterm) for subterm, coefficient in coefficients.items()):
                sum_range = intervals.round_to_integers(sum_range)
            if (coefficients, sum_range) not in (
                existing_bounds := self._linear_bounds.get(frozenset(coefficients), ())
            ):
                self._linear_bounds[frozenset(coefficients)] = (*existing_bounds, (coefficients, sum_range))
                self._cache = {term: interval for term, interval in self._cache.items() if "add" not in term.ops}
        if not coefficients:
            self.is_contradictory |= intersect(sum_range, make_singleton(RATIONAL_ZERO)).is_empty
        if len(coefficients) <= 4:
            for subterm, coefficient in coefficients.items():
                other_ranges = (
                    intervals.scale(self.get_range(other), -w)
                    for other, w in coefficients.items()
                    if other is not subterm
                )
                self._narrow_range(
                    subterm, intervals.scale(reduce(intervals.add, other_ranges, sum_range), 1 / coefficient)
                )

    def _narrow_range(self, term: Term, bound: Interval) -> None:
        if bound.lo is None and bound.hi is None:
            return
        old_range = self.get_range(term)
        new_range = intersect(bound, old_range)
        new_range = intervals.round_to_integers(new_range) if is_integer_valued(term) else new_range
        if new_range.is_empty:
            self.is_contradictory = True
        elif new_range != old_range:
            self._bounds[term] = new_range
            self._cache = {other: interval for other, interval in self._cache.items() if not term.free <= other.free}
            if term.op == "abs" and new_range.hi is not None:
                self._narrow_range(term.args[0], intervals.get_hull(new_range, intervals.negate(new_range)))

    def get_range(self, term: Term) -> Interval:
        interval = self._cache.get(term)
        if interval is None:
            spend_effort(4)
            interval = self._compute_range(term)
            if term in self._bounds:
                interval = self._tighten_range(interval, self._bounds[term])
            if term.op == "add" and self._linear_bounds:
                interval = self._apply_linear_bounds(term, interval)
            self._cache[term] = interval
        return interval

    @staticmethod
    def _tighten_range(interval: Interval, bound: Interval) -> Interval:
        intersection = intersect(interval, bound)
        return interval if intersection.is_empty else intersection

    def _apply_linear_bounds(self, term: Term, interval: Interval) -> Interval:
        coefficients, constant = decompose_linear(term)
        for bound_coefficients, sum_range in (
            self._linear_bounds.get(frozenset(coefficients), ()) if coefficients else ()
        ):
            ratio = next(coefficient / bound_coefficients[subterm] for subterm, coefficient in coefficients.items())
            if all(coefficient == ratio * bound_coefficients[subterm] for subterm, coefficient in coefficients.items()):
                interval = self._tighten_range(
                    interval, intervals.add(intervals.scale(sum_range, ratio), make_singleton(constant))
                )
        return interval

    def _compute_range(self, term: Term) -> Interval:
        if term.op == "num":
            return make_singleton(term.data)
        compute_range = OPERATORS[term.op].range
        if compute_range and (interval := compute_range(self.get_range, term, *term.args)) is not None:
            return interval
        if term.free or INFINITY.op in term.ops:
            return REAL_LINE
        try:
            return intervals.enclose_ball(enclose_term(term))
        except UndefinedError, UndecidedError:
            return REAL_LINE

    def derive_relation(self, relation: Term) -> Theorem | None:
        if self.is_contradictory or (
            relation.op in RELATION_CHECKS
            and RELATION_CHECKS[relation.op](self.get_range(get_relation_difference(relation)))
        ):
            return make_theorem("ranges", relation, [self.basis])
        return None
