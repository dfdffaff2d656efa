"""`order`: find the growth rate of an expression, and prove f = O(g) with an explicit constant and threshold."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from symvc.automation.orders.candidates import SLACK_FACTORS, list_thresholds, list_unbounded_factors, round_up_constant
from symvc.automation.refutation.point_sampler import is_constant_bound
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.display import DisplayableResult, join_terms
from symvc.bounds.query import DEFAULT_TIMEOUT, VariableQuery, is_proved, parse_expression_query, suppress_timeout
from symvc.bounds.symbolic.assumptions import Assumptions, SolveFailure
from symvc.bounds.symbolic.asymptotics import AsymptoticAnalyzer
from symvc.bounds.symbolic.inversion import to_display_form
from symvc.errors import ContradictoryHypotheses, SymvcError
from symvc.kernel.definedness import make_sequent
from symvc.kernel.evaluator import UndecidedError, UndefinedError
from symvc.kernel.intervals import Interval, round_to_integers
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    ONE,
    TWO,
    Term,
    get_conjuncts,
    make_and,
    make_number,
    make_term,
    negate_formula,
    substitute,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.simplification import merge_roots, simplify_term, to_textbook_form
from symvc.printing.text import to_text
from symvc.printing.written_form import to_written_form
from symvc.prover import decide, refute
from symvc.verdict import Status

MAX_ATTEMPTS = 3
type ClaimFactory = Callable[[Term], list[tuple[Term, Term]]]  # maps a threshold to (constant, claim) pairs


def order(
    f: object,
    variable: object,
    against: object = None,
    given: object = (),
    integers: object = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> Order:
    """Decide whether f = O(`against`) as `variable` tends to infinity. By default `against` is f's leading term."""
    query = parse_expression_query([f] if against is None else [f, against], variable, given, integers)
    result = Order(query, is_against_leading_term=against is None)
    with suppress_timeout(timeout):
        for hypothesis in get_conjuncts(make_sequent(query.problem)[0]):
            if _may_be_upper_limit(hypothesis, query.x):
                name = query.x.name
                raise SymvcError(f"{name} has to grow without bound, which {to_text(hypothesis)} may prevent")
        with suppress(SolveFailure, UndefinedError, UndecidedError):
            _analyze_growth(result, timeout)
    return result


def _may_be_upper_limit(hypothesis: Term, x: Term) -> bool:
    if hypothesis.op in ("lt", "le", "eq") and x in hypothesis.args[0].free - hypothesis.args[1].free:
        return True
    if hypothesis.free != {x} or is_constant_bound(hypothesis):
        return False
    return _holds_eventually(negate_formula(hypothesis), x)


def _holds_eventually(formula: Term, x: Term) -> bool:
    """Whether it is proved that `formula`, whose only variable is `x`, holds for all large `x`."""
    return TruthPartition(Problem(formula, (1 <= x,)), x, 1).find_threshold()[0] == "proved"


def _is_unbounded(given: tuple[Term, ...], x: Term, timeout: float) -> bool:
    """Whether it is proved that the hypotheses `given` admit arbitrarily large `x`, for any admissible parameters."""
    hypotheses = make_and(*(hypothesis for hypothesis in given if x in hypothesis.free))
    if not hypotheses.free:
        return True
    if is_proved(substitute(hypotheses, {x: x + 2}), given, timeout):  # a step of 2 preserves parity
        return True
    return hypotheses.free == {x} and _holds_eventually(hypotheses, x)


@dataclass(repr=False)
class Order(DisplayableResult):
    query: VariableQuery
    is_against_leading_term: bool
    leading_term: Term | None = None
    is_positive: bool = True
    conditions: tuple[Term, ...] = ()
    upper: tuple[Term, Term] | None = None  # C and N: |f| <= C*g for x >= N
    lower: tuple[Term, Term] | None = None  # c and N: |f| >= c*g for x >= N; c is unbounded if g was given

    @property
    def status(self) -> str:
        """One of "proved", "refuted" and "unknown"."""
        if self.is_against_leading_term:
            return "proved" if self.upper and self.lower else "unknown"
        return "proved" if self.upper else "refuted" if self.lower else "unknown"

    @property
    def leading(self) -> Any:
        return None if self.leading_term is None else self.query.to_expression(self.leading_term)

    @property
    def constant(self) -> Any:
        return self.query.to_expression(self.upper[0]) if self.upper else None

    @property
    def threshold(self) -> Any:
        return self.query.to_expression(self.upper[1]) if self.upper else None

    @property
    def sides(self) -> tuple[Term, Term]:
        f, g = self.query.problem.claim.args
        return f, self.leading_term if self.is_against_leading_term and self.leading_term is not None else g

    def iter_sentences(self) -> Iterator[ProseLine]:
        (f, g), x = self.sides, self.query.x
        if self.is_against_leading_term and self.leading_term is None:
            yield make_prose_line(t"unknown: no leading term was found for {f}")
        elif self.is_against_leading_term:
            caveat = "" if self.status == "proved" else " (not proved)"
            yield make_prose_line(t"leading term: {g}{caveat}")
        else:
            yield make_prose_line(t"{self.status}: {f} is O({g})")
        for op, witness in (("le", self.upper), ("ge", self.lower)):
            if witness:
                magnitude = f if self.is_positive else make_term("abs", f)
                bound = g if self.is_positive or not self.is_against_leading_term else make_term("abs", g)
                claim = make_term(op, magnitude, bound if witness[0] is ONE else make_term("mul", witness[0], bound))
                yield make_prose_line(t"proved: {claim} for {make_term('ge', x, witness[1])}", depth=1)
        if self.conditions:
            yield make_prose_line(t"provided {join_terms(self.conditions)}", depth=1)
        if self.leading_term is not None and not self.is_against_leading_term and not self.upper:
            yield make_prose_line(t"its leading term seems to be {self.leading_term}", depth=1)


def _analyze_growth(result: Order, timeout: float) -> None:
    query, x = result.query, result.query.x
    assumptions = Assumptions(create_context(make_sequent(query.problem)[0]), x)
    asymptotics, f = AsymptoticAnalyzer(assumptions), lower_term(query.problem.claim.args[0])
    result.leading_term = to_textbook_form(merge_roots(asymptotics.get_leading_term(f)))
    g = lower_term(result.sides[1])
    result.is_positive = asymptotics.get_eventual_sign(f) > 0
    if not result.is_positive:
        f, g = -f, -g if result.is_against_leading_term else g
    trend, ratio = asymptotics.get_trend(f / g), asymptotics.get_leading_term(f / g)
    result.conditions = tuple(map(to_display_form, assumptions.side_conditions))
    prover = _AsymptoticProver(Problem(f <= g, (*query.problem.given, *result.conditions)), x, timeout)
    if trend > 0:
        unbounded = list_unbounded_factors(x)
        factor = next((candidate for candidate in unbounded if asymptotics.get_trend(ratio / candidate) > 0), None)
        if factor is not None and _is_unbounded(prover.hypotheses, x, timeout / MAX_ATTEMPTS):
            result.lower = prover.find_witness(lambda _: [(factor, make_and(0 < g, factor * g <= f))])
        return
    limit = ONE if trend < 0 else assumptions.context.normalize(ratio)
    slack_factors = SLACK_FACTORS if prover.parameters else SLACK_FACTORS[:1]
    constants = [round_up_constant(limit, slack) for slack in slack_factors]
    constants = [TWO, *constants] if limit.free else constants  # prefer a parameter-free constant

    def make_upper_claims(threshold: Term) -> list[tuple[Term, Term]]:
        """If f/g decreases, its value at the threshold is a valid constant."""
        candidates = list(constants)
        if threshold is ONE and not result.is_against_leading_term:
            candidates.append(simplify_term(substitute(f / g, {x: threshold})))
        return [(c, make_and(0 <= f, f <= c * g)) for c in candidates]

    result.upper = prover.find_witness(make_upper_claims)
    if result.is_against_leading_term:
        result.lower = prover.find_witness(lambda _: [(1 / c, make_and(0 <= g, g / c <= f)) for c in constants])


class _AsymptoticProver:
    """Proves claims for all sufficiently large `x`, with an explicit threshold."""

    def __init__(self, problem: Problem, x: Term, timeout: float) -> None:
        self.hypotheses, self.x, self.timeout = problem.given, x, timeout
        self.comparand_variables = problem.claim.args[1].free
        self.parameters = sorted(problem.claim.free - {x}, key=lambda v: v.name)

    def find_witness(self, make_claims: ClaimFactory) -> tuple[Term, Term] | None:
        """Return the first constant whose claim is proved, with its threshold."""
        if not self.parameters:
            given = tuple(hypothesis for hypothesis in self.hypotheses if hypothesis.free <= {self.x})
            constant, claim = make_claims(TWO)[0]
            _, enclosure = TruthPartition(Problem(claim, given), self.x, 5).find_threshold()
            if enclosure is None:
                return None
            least_integer = round_to_integers(Interval(enclosure.hi, None, enclosure.hi_open)).lo
            return to_textbook_form(constant), to_written_form(make_number(least_integer or 0))
        remaining_attempts = MAX_ATTEMPTS
        for constant, threshold, problem in self._iter_unrefuted(make_claims):
            status = decide(problem, timeout=self.timeout / MAX_ATTEMPTS).status
            if status == Status.PROVED:
                return to_textbook_form(constant), to_textbook_form(threshold)
            if status == Status.UNKNOWN:
                remaining_attempts -= 1
            if not remaining_attempts:
                break
        return None

    def _iter_unrefuted(self, make_claims: ClaimFactory) -> Iterator[tuple[Term, Term, Problem]]:
        for threshold in list_thresholds(self.parameters, self.comparand_variables, self.hypotheses):
            lower_limits = threshold.args if threshold.op == "max" else (threshold,)
            for constant, claim in make_claims(threshold):
                problem = Problem(claim, (*self.hypotheses, *(lower_limit <= self.x for lower_limit in lower_limits)))
                with suppress(ContradictoryHypotheses):
                    if refute(problem).status != Status.REFUTED:
                        yield constant, threshold, problem
