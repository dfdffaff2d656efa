"""A bound as a function of the sample size, with every other variable fixed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.bound import DELTA, EPS, Bound, M
from symvc.bounds.certified.bracketing import RelationDifference
from symvc.bounds.certified.enclosure import GUARD_DIGITS, Enclosure, digits_to_bits, is_accurate
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.guarantee import compute_guarantee, find_closed_form
from symvc.bounds.query import DEFAULT_TIMEOUT, is_proved, is_true, suppress_timeout
from symvc.bounds.symbolic.assumptions import LOW_EFFORT, try_prove
from symvc.errors import SymvcError
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.definedness import encode_truth, get_definedness_condition
from symvc.kernel.evaluator import Evaluator, UndecidedError, UndefinedError
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles import balls
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FALSE, Term, make_and, make_number, make_term, make_variable, substitute
from symvc.kernel.theorem import RuleError

CURVE_DIGITS = 6
PROOF_TIMEOUT = 3  # seconds for each premise of has_single_crossing
SEARCH_MIN, SEARCH_MAX = fmpq(1, 2**100), fmpq(2**20)  # the initial bracket for a value with no closed form


@dataclass(frozen=True)
class BoundCurve:
    bound: Bound
    point: Mapping[Term, Term]  # the values of all variables except m and the quantity
    quantity: Term

    @classmethod
    def from_values(cls, bound: Bound, values: Mapping[str, object]) -> BoundCurve:
        point = bound.bind_values(values)
        free = [quantity for quantity in (EPS, DELTA) if quantity in bound.quantities and quantity not in point]
        if len(free) != 1 or M in point:
            hint = "give delta to follow eps, or eps to follow delta" if len(bound.quantities) > 2 else "give neither"
            raise SymvcError(f"{bound.name}: for a curve in m, leave out m; and of eps and delta, {hint}")
        bound.instantiate(point)
        return cls(bound, point, free[0])

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """The bound's conditions on m."""
        return tuple(condition for condition in self.bound.instantiate(self.point).given if condition.free == {M})

    @cached_property
    def closed_form(self) -> tuple[Term, tuple[Term, ...]] | None:
        """The closed form as a written term in m, with its side conditions; None if there is none."""
        closed_form = find_closed_form(self.bound, self.quantity)
        if closed_form is None:
            return None
        context = create_context(*(encode_truth(lower_term(condition)) for condition in self.conditions))
        conditions = (substitute(condition, self.point) for condition in closed_form[1])
        unproved = tuple(c for c in conditions if not try_prove(context, encode_truth(lower_term(c)), LOW_EFFORT))
        return substitute(closed_form[0], self.point), unproved

    def get_sides(self, level: Term) -> tuple[Term, Term]:
        """Return the smaller and the larger side of the bound's inequality, with `level` for the quantity."""
        left, right = lower_term(substitute(self.bound.problem.claim, {**self.point, self.quantity: level})).args
        return left, right

    def make_domain(self, level: Term) -> Term:
        """Return the formula: `level` is positive, meets the conditions strictly, and keeps the inequality defined."""
        parts = [0 < lower_term(level), *map(get_definedness_condition, self.get_sides(level))]
        for written_condition in self.bound.get_conditions_on(self.quantity):
            condition = lower_term(substitute(written_condition, {**self.point, self.quantity: level}))
            parts.append(make_term("lt", *condition.args) if condition.op == "le" else condition)
        return make_and(*parts)

    @cached_property
    def has_single_crossing(self) -> bool:
        """Whether it is proved that, at each m, the inequality changes only from false to true as the quantity grows.

        Its domain must be an interval, on which the slack is smooth, with a positive slope where it is not negative.
        """
        if any(lower_term(c).op not in ("lt", "le", "ne") for c in self.bound.get_conditions_on(self.quantity)):
            return False  # make_domain cannot exclude the boundary of such a condition
        x, low, high = self.quantity, make_variable("#low"), make_variable("#high")
        left, right = self.get_sides(x)
        try:
            is_smooth = get_regularity_condition(right - left, x, smooth=True)
            slope = differentiate_term(right - left, x)
        except RuleError:
            return False
        between_two_points = (*self.conditions, self.make_domain(low), self.make_domain(high), low <= x, x <= high)
        domain = (*self.conditions, self.make_domain(x))
        return (
            is_proved(self.make_domain(x), between_two_points, PROOF_TIMEOUT)
            and is_proved(is_smooth, domain, PROOF_TIMEOUT)
            and any(is_proved(0 < slope, given, PROOF_TIMEOUT) for given in (domain, (*domain, left <= right)))
        )

    def make_below_claim(self, level: Term) -> Term:
        """Return a formula in m which implies that the bound has a value, and that the value is less than `level`."""
        if self.closed_form:
            return make_and(*self.closed_form[1], make_term("lt", self.closed_form[0], level))
        if not self.has_single_crossing:
            return FALSE
        left, right = self.get_sides(level)
        return make_and(self.make_domain(level), left < right)

    def find_threshold(self, level: Term) -> int | None:
        """Return an m from which the bound applies and stays below `level`: the least, if there is a closed form."""
        with suppress_timeout(DEFAULT_TIMEOUT):
            problem = Problem(make_and(*self.conditions, self.make_below_claim(level)), (1 <= M,))
            _, threshold = TruthPartition(problem, M, 1).find_threshold()
            return None if threshold is None or threshold.hi is None else int(threshold.hi)
        return None

    def solve_at(self, sample_size: int, digits: int) -> Enclosure | None:
        point = {**self.point, M: make_number(sample_size)}
        return compute_guarantee(self.bound, point, digits).get_enclosure(self.quantity)

    def _solve_numerically(self, sample_size: int, digits: int) -> Enclosure | None:
        """Return adjacent decimals of which, by evaluation, only the larger satisfies the inequality."""
        claim, size = self.bound.problem.claim, make_number(sample_size)
        relation = lower_term(substitute(claim, {**self.point, M: size}))
        difference = RelationDifference(relation, self.quantity, digits_to_bits(digits))
        search_max = SEARCH_MAX if self.quantity is EPS else fmpq(1)
        if bracket := difference.bracket_sign_change(SEARCH_MIN, search_max, digits + GUARD_DIGITS):
            point = {**self._core_point, M: size, self.quantity: make_number(bracket[1])}
            if is_true(make_and(claim, *self.bound.get_conditions_on(self.quantity)), point):
                return Enclosure.from_bounds(*bracket, digits)
        return self.solve_at(sample_size, digits)

    @cached_property
    def _core_point(self) -> dict[Term, Term]:
        return {variable: lower_term(value) for variable, value in self.point.items()}

    def compute_values(self, sample_sizes: Iterable[int], digits: int = CURVE_DIGITS) -> list[Enclosure | None]:
        """Return a certified value at each of `sample_sizes`; None where the conditions fail or there is no value."""
        domain, bits = encode_truth(lower_term(make_and(*self.conditions))), 2 * digits_to_bits(digits)
        term, conditions = self.closed_form or (None, ())
        term = None if term is None else lower_term(term)
        side_condition = encode_truth(lower_term(make_and(*conditions)))
        base_evaluator = Evaluator({}, bits)

        def compute_value(sample_size: int) -> Enclosure | None:
            evaluator = base_evaluator.bind_index(M, sample_size)
            try:
                if not evaluator.evaluate_formula(domain):
                    return None
                if term is not None and evaluator.evaluate_formula(side_condition):
                    value = evaluator.evaluate_term(term)
                    if is_accurate(value, digits):
                        return Enclosure.from_value(value, digits)
            except UndefinedError, UndecidedError:
                pass  # the fallback below uses more precision
            if term is None:
                return self._solve_numerically(sample_size, digits)
            return self.solve_at(sample_size, digits)

        with balls.WorkingPrecision(bits):
            return [compute_value(sample_size) for sample_size in sample_sizes]
