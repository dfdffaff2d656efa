"""Refute claims about sequences by fixing a short length, unrolling the sums and refuting the scalar result."""

from contextlib import suppress

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.rationals import evaluate_closed_term
from symvc.automation.refutation.point_sampler import SMALL_PROFILE, PointSampler, make_ranges
from symvc.automation.refutation.scalar_refuter import ScalarRefuter
from symvc.automation.refutation.shrinking import Point
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.kernel.certificate import Counterexample
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    REAL,
    Term,
    add,
    get_conjuncts,
    get_free_variables,
    make_and,
    make_number,
    make_term,
    make_variable,
    mul,
    substitute,
)
from symvc.kernel.theorem import derive_assumption

MAX_UNROLL_LENGTH = 12
REFUTERS_PER_STAGE = (3, 5, 3)


class _UnrollError(Exception):
    pass


class _UnrolledRefuter(ScalarRefuter):
    """Refutes the unrolled formulas, and has the kernel confirm the point on the original problem."""

    def __init__(self, problem: Problem, hypotheses: list[Term], goal: Term, integer_values: Point) -> None:
        self.integer_values = integer_values
        self.entry_by_variable: dict[Term, Term] = {}
        facts = [derive_assumption(self._unroll(substitute(hypothesis, integer_values))) for hypothesis in hypotheses]
        super().__init__(problem, create_context().with_facts(facts), self._unroll(substitute(goal, integer_values)))

    def confirm_point(self, point: Point) -> Counterexample | None:
        values = {self.entry_by_variable.get(x, x): value for x, value in point.items()}
        defaults = {x: make_number(0) for x in self.problem.variables if x.sort in (REAL, INTEGER)}
        return super().confirm_point({**defaults, **self.integer_values, **values})

    def _unroll(self, term: Term) -> Term:
        match term.op, term.args:
            case "apply", (function, *indices):
                values = [make_number(_evaluate_rational(self._unroll(index))) for index in indices]
                entry = make_term("apply", function, *values)
                variable = make_variable(repr(entry))
                self.entry_by_variable[variable] = entry
                return variable
            case "sum" | "product", (index, body, lo, hi):
                return (add if term.op == "sum" else mul)(*self._unroll_range(index, body, lo, hi))
            case "forall", (index, body) if body.op == "implies" and len(guards := get_conjuncts(body.args[0])) == 2:
                return make_and(*self._unroll_range(index, body.args[1], guards[0].args[0], guards[1].args[-1]))
            case "forall" | "converges", _:
                raise _UnrollError
        return make_term(term.op, *map(self._unroll, term.args), data=term.data) if term.args else term

    def _unroll_range(self, index: Term, body: Term, lo: Term, hi: Term) -> list[Term]:
        first, last = int(_evaluate_rational(lo).ceil()), int(_evaluate_rational(hi).floor())
        if last - first > MAX_UNROLL_LENGTH:
            raise _UnrollError
        return [self._unroll(substitute(body, {index: make_number(position)})) for position in range(first, last + 1)]


def _evaluate_rational(term: Term) -> fmpq:
    value = None if term is INFINITY else evaluate_closed_term(term)
    if not isinstance(value, fmpq):
        raise _UnrollError
    return value


def refute_with_sequences(problem: Problem, context: Context, goal: Term, stage: int) -> Counterexample | None:
    refuters = context.get_or_compute("unrolled", lambda: _make_unrolled_refuters(problem, list(context.facts), goal))
    for refuter in refuters[: REFUTERS_PER_STAGE[stage]]:
        searches = refuter.search_quickly, refuter.search_special_points, refuter.search_extensively
        if counterexample := searches[stage]():
            return counterexample
    return None


def _make_unrolled_refuters(problem: Problem, hypotheses: list[Term], goal: Term) -> list[ScalarRefuter]:
    integer_variables = [x for x in get_free_variables(goal, *hypotheses) if x.sort == INTEGER]
    integer_hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis.free <= set(integer_variables)]
    sampler = PointSampler(integer_hypotheses, make_ranges(integer_hypotheses), profile=SMALL_PROFILE)
    evaluator = sampler.sample(40)
    choices = {
        tuple(sampler.get_exact_point(evaluator, position, integer_variables)[x] for x in integer_variables)
        for position in range(len(evaluator))
    }
    refuters: list[ScalarRefuter] = []
    for values in sorted(choices, key=lambda values: (sum(abs(v.data - 1) for v in values), repr(values)))[:6]:
        integer_values = dict(zip(integer_variables, values, strict=True))
        with suppress(_UnrollError):
            refuters.append(_UnrolledRefuter(problem, hypotheses, goal, integer_values))
    return refuters
