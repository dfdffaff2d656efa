"""Hints for a refuted claim: similar claims that are proved and have satisfiable hypotheses."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, islice, permutations
from typing import NamedTuple

from flint import arb, fmpq

from symvc.automation.batch_evaluator import PRECISION_BITS, BatchEvaluator
from symvc.automation.inversion import guess_solutions
from symvc.automation.rationals import find_simplest_in_ball
from symvc.automation.refutation.point_sampler import (
    DENSE_PROFILE,
    SMALL_PROFILE,
    PointSampler,
    make_ranges,
    sample_points,
)
from symvc.automation.refutation.shrinking import get_complexity
from symvc.automation.uninterpreted import INTERPRETED_OPS
from symvc.errors import ContradictoryHypotheses
from symvc.kernel.budget import DeadlineExceeded, run_with_effort_limit, time_limit
from symvc.kernel.definedness import get_definedness_condition, make_sequent
from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.linear_algebra.language import get_shape, is_matrix
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles.balls import WorkingPrecision
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INTEGER,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    get_conjuncts,
    get_free_variables,
    get_relation_difference,
    is_number,
    make_and,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.written_form import to_written_form
from symvc.prover import decide
from symvc.verdict import Status, Verdict

TIMEOUT, CANDIDATE_TIMEOUT, EFFORT_LIMIT = 4, 1, 1_500_000
MAX_CANDIDATES = 3
ALTERNATIVE_RELATIONS = {
    "lt": ("le", "gt", "ge"), "gt": ("ge", "lt", "le"), "le": ("ge",), "ge": ("le",), "eq": ("le", "ge"),
    "loewner_lt": ("loewner_le", "loewner_gt", "loewner_ge"), "loewner_gt": ("loewner_ge", "loewner_lt", "loewner_le"),
    "loewner_le": ("loewner_ge",), "loewner_ge": ("loewner_le",),
}  # fmt: skip
SCALE_FACTORS = [fmpq(p, q) for p in (1, 2, 3, 4, 8, 16) for q in (1, 2, 3, 4, 8, 16)]


class Repair(NamedTuple):
    """A proved variant of a refuted claim, with satisfiable hypotheses."""

    problem: Problem
    sentence: ProseLine


def find_repairs(verdict: Verdict) -> tuple[Repair, ...]:
    repairs: list[Repair] = []

    def run_search() -> None:
        repair_search = _RepairSearch(verdict)
        for iter_candidates in (
            repair_search.propose_relations,
            repair_search.propose_hypotheses,
            lambda: repair_search.propose_constants(require_tight=bool(repairs)),
        ):
            repairs.extend(islice(filter(_is_proved, islice(iter_candidates(), MAX_CANDIDATES)), 1))

    with suppress(DeadlineExceeded, RecursionError), time_limit(TIMEOUT):
        run_with_effort_limit(EFFORT_LIMIT, run_search)
    return tuple(repairs)


def _is_proved(repair: Repair) -> bool:
    try:
        return decide(repair.problem, timeout=CANDIDATE_TIMEOUT).status == Status.PROVED
    except ContradictoryHypotheses:
        return False


def _is_satisfiable(problem: Problem) -> bool:
    assumption = make_sequent(problem)[0]
    for point in sample_points(problem, 3):
        with suppress(UndefinedError, UndecidedError):
            if evaluate_formula(assumption, point):
                return True
    return False


class _RepairSearch:
    """Proposes repairs that hold at every sample point, smallest change first."""

    def __init__(self, verdict: Verdict) -> None:
        self.problem = verdict.problem
        assumption, self.goal = make_sequent(self.problem)
        self.is_scalar = (assumption.ops | self.goal.ops) <= INTERPRETED_OPS
        self.unknowns = [x for x in self.problem.variables if is_number(x)] if self.is_scalar else []
        self.witness = {x: lower_term((verdict.witness or {})[x.name]) for x in self.unknowns}
        self.hypotheses = get_conjuncts(assumption) if self.is_scalar else ()
        self.evaluator = self._sample_points()

    def _sample_points(self) -> BatchEvaluator:
        """Return an evaluator whose first row is the counterexample and whose other rows are sample points."""
        count = 60 if not self.goal.ops.isdisjoint({"sum", "product"}) else 400
        evaluators = [
            PointSampler(self.hypotheses, make_ranges(self.hypotheses), profile=profile).sample(size)
            for profile, size in ((SMALL_PROFILE, 30), (DENSE_PROFILE, count))
        ]
        constant_evaluator = BatchEvaluator([0], {})
        columns = {
            x: [*constant_evaluator.evaluate(self.witness[x]), *(v for e in evaluators for v in e.evaluate(x))]
            for x in self.unknowns
        }
        return BatchEvaluator(range(1 + sum(map(len, evaluators)) if columns else 1), columns)

    def _is_plausible(self, claim: Term) -> bool:
        return not self.is_scalar or self.evaluator.is_plausible(make_sequent(Problem(claim))[1])

    def propose_relations(self) -> Iterator[Repair]:
        claim = self.problem.claim
        for relation in ALTERNATIVE_RELATIONS.get(claim.op, ()):
            candidate = make_term(relation, *claim.args)
            if self._is_plausible(candidate):
                is_weaker = claim.op == "eq" or claim.op[:-1] == relation[:-1]
                prefix = "It holds in the weaker form " if is_weaker else "It holds the other way round: "
                yield Repair(Problem(candidate, self.problem.given), make_prose_line(t"{prefix}{candidate}."))

    def propose_hypotheses(self) -> Iterator[Repair]:
        if not self.is_scalar:
            yield from _propose_matrix_structures(self.problem)
            return
        failure_mask = [truth is False for truth in self.evaluator.evaluate_formula(self.goal, use_tolerance=True)]
        failure_mask[0] = True
        scores: dict[Term, float] = {}
        for condition in self._iter_conditions(failure_mask):
            truth_values = self.evaluator.evaluate_formula(make_sequent(Problem(condition))[1], use_tolerance=True)
            if all(truth is False for truth in compress(truth_values, failure_mask)):
                scores[condition] = truth_values.count(True) / (1 if condition.size < 8 else 2)
        # Simple conditions come first, and are preferred to those that retain only slightly more points.
        score_cap = 0.9 * max(scores.values(), default=0)
        for condition in sorted(scores, key=lambda condition: -min(scores[condition], score_cap)):
            # Reject a condition that restricts a variable to a single value.
            strict = make_term({"ge": "gt", "le": "lt"}.get(condition.op, condition.op), *condition.args)
            if _is_satisfiable(Problem(self.problem.claim, (*self.problem.given, strict))):
                repaired = Problem(self.problem.claim, (*self.problem.given, condition))
                is_threshold = len(self.unknowns) == 1 and condition.op in ("ge", "le")
                prefix = "It holds for " if is_threshold else "It holds if "
                yield Repair(repaired, make_prose_line(t"{prefix}{condition}."))

    def _iter_conditions(self, failure_mask: list[bool]) -> Iterator[Term]:
        if not self.unknowns:
            return
        for x in self.unknowns:
            if x.sort == INTEGER:
                yield from self._iter_thresholds(x, failure_mask)
        for x, y in permutations(self.unknowns, 2):
            yield from (make_term("ge", x, y), make_term("gt", x, y))
        for x in self.unknowns:
            for bound in (make_number(0), make_number(1)):
                yield from (make_term(relation, x, bound) for relation in ("ge", "gt", "le", "lt"))
            yield make_term("ne", x, to_written_form(self.witness[x]))
        for part in get_conjuncts(get_definedness_condition(lower_term(self.problem.claim))):
            if part.op in RELATIONS:
                flipped = {"lt": "gt", "le": "ge"}.get(part.op, part.op)
                yield to_written_form(make_term(flipped, *reversed(part.args)))
        for x in self.unknowns:
            if x.sort != INTEGER:
                yield from self._iter_thresholds(x, failure_mask)
        yield from (make_term("ne", x, y) for x, y in permutations(self.unknowns, 2))

    def _iter_thresholds(self, x: Term, failure_mask: list[bool]) -> Iterator[Term]:
        """Yield bounds on `x` just beyond the last failure in each direction, with the other variables fixed."""
        column = self.evaluator.evaluate(x)
        for relation, direction in (("ge", 1), ("le", -1)):
            failing_rows = compress(range(len(column)), failure_mask)
            extreme_row = max(failing_rows, key=lambda row: direction * column[row].mid())
            boundary = self._find_last_failure(x, extreme_row, direction)
            if boundary is not None:
                for bound in (boundary + direction,) if x.sort == INTEGER else _iter_round_numbers(boundary, direction):
                    yield make_term(relation, x, _to_written_number(bound))

    def _find_last_failure(self, x: Term, row: int, direction: int) -> fmpq | None:
        def fails_at(value: fmpq) -> bool:
            columns = {y: [self.evaluator.evaluate(y)[row]] for y in self.unknowns}
            with WorkingPrecision(PRECISION_BITS):
                evaluator = BatchEvaluator([0], {**columns, x: [arb(value)]})
            is_in_domain = all(evaluator.is_plausible(hypothesis) for hypothesis in self.hypotheses)
            return is_in_domain and False in evaluator.evaluate_formula(self.goal, use_tolerance=x.sort == INTEGER)

        failing_value = find_simplest_in_ball(self.evaluator.evaluate(x)[row])
        step = fmpq(1) if x.sort == INTEGER else (abs(failing_value) or fmpq(1)) / 2**12
        for _ in range(100):
            if not fails_at(failing_value + direction * step):
                break
            failing_value, step = failing_value + direction * step, 2 * step
        else:
            return None
        while step > (1 if x.sort == INTEGER else max(abs(failing_value), fmpq(1, 2**30)) / 2**20):
            step /= 2
            if fails_at(failing_value + direction * step):
                failing_value += direction * step
        return failing_value

    def propose_constants(self, require_tight: bool) -> Iterator[Repair]:
        """Yield claims with one constant changed, tight ones first. With `require_tight`, yield only the tight ones."""
        if self.is_scalar and self.problem.claim.op == "iff":
            yield from self._propose_conclusions()
        if not self.is_scalar or self.problem.claim.op not in RELATIONS:
            return
        placeholder, sort_keys = make_variable("#constant"), {}
        for value, template in islice(_iter_literals(self.problem.claim, placeholder), 12):
            for replacement in self._propose_replacements(value, template, placeholder):
                claim = substitute(template, {placeholder: _to_written_number(replacement)})
                if self._is_plausible(claim):
                    is_tight = self.evaluator.has_zero(get_relation_difference(lower_term(claim)))
                    if (is_tight or not require_tight) and claim.args[0] is not claim.args[1]:
                        sort_keys[claim] = not is_tight, max(replacement / value, value / replacement)
                    break
        for claim in sorted(sort_keys, key=sort_keys.__getitem__):
            hint = make_prose_line(t"It holds with another constant: {claim}.")
            yield Repair(Problem(claim, self.problem.given), hint)

    def _propose_conclusions(self) -> Iterator[Repair]:
        """Yield repairs for an equivalence whose right side has a wrong constant factor."""
        placeholder, (start, end) = make_variable("#constant"), self.problem.claim.args
        for value, template in islice(_iter_literals(end, placeholder), 6):
            for replacement in sorted({value * factor for factor in SCALE_FACTORS} - {value}):
                claim = make_term("iff", start, substitute(template, {placeholder: _to_written_number(replacement)}))
                if (value.q > 1 or replacement.q == 1) and self._is_plausible(claim):
                    hint = make_prose_line(t"It holds with another constant: {claim.args[1]}.")
                    yield Repair(Problem(claim, self.problem.given), hint)

    def _propose_replacements(self, value: fmpq, template: Term, placeholder: Term) -> Iterable[fmpq]:
        candidates = {value * factor for factor in SCALE_FACTORS} | {value + 1, value - 1}
        if value.q > 4:
            candidates |= {value + fmpq(sign, 10**digits) for digits in (1, 2, 3, 4) for sign in (1, -1)}
        for root in guess_solutions(get_relation_difference(lower_term(template)), placeholder):
            roots = (find_simplest_in_ball(ball) for ball in self.evaluator.evaluate(root)[:3] if ball.is_finite())
            candidates |= {number for number in roots if get_complexity({placeholder: make_number(number)}) < 8}
        replacements = [c for c in candidates - {value} if c > 0 and (value.q > 1 or (c.q == 1 and c > 1))]
        return sorted(replacements, key=lambda number: (max(number / value, value / number), number))[:14]


def _propose_matrix_structures(problem: Problem) -> Iterator[Repair]:
    """Assume more of the square matrices that no hypothesis mentions, so the hypotheses remain satisfiable."""
    constrained = get_free_variables(*problem.given)
    matrices = [v for v in get_free_variables(problem.claim) if is_matrix(v) and v not in constrained]
    squares = [matrix for matrix in matrices if get_shape(matrix).rows == get_shape(matrix).columns]
    if not squares:
        return
    if "inverse" in lower_term(problem.claim).ops:
        candidates = [[make_term("ne", make_term("det", matrix), ZERO) for matrix in squares]]
    else:
        candidates = [[make_term("symmetric", matrix) for matrix in squares]]
    candidates += ([make_term(op, matrix) for matrix in squares] for op in ("psd", "pd"))
    for conditions in candidates:
        repaired = Problem(problem.claim, (*problem.given, *conditions))
        yield Repair(repaired, make_prose_line(t"It holds if {make_and(*conditions)}."))


def _iter_literals(term: Term, placeholder: Term) -> Iterator[tuple[fmpq, Term]]:
    """Yield each literal of `term` except 0, 1 and exponents, with `term` having `placeholder` substituted for it."""
    if term.op in ("num", "decimal") and term is not ONE and (value := lower_term(term).data) > 0:
        yield value, placeholder
    for index, arg in enumerate(term.args):
        is_fixed = term.op in ("pow", "logbase") and index == 1 and not arg.free
        for value, template in () if is_fixed or term.op == "call" else _iter_literals(arg, placeholder):
            yield value, make_term(term.op, *term.args[:index], template, *term.args[index + 1 :], data=term.data)


def _iter_round_numbers(boundary: fmpq, direction: int) -> Iterator[fmpq]:
    """Yield round numbers beyond `boundary` in `direction`, fewest digits first."""
    if abs(boundary) < fmpq(1, 2**25):
        return
    magnitude = int(arb(abs(boundary)).log_base(10).mid().floor().unique_fmpz())
    for digits in (1, 2):
        unit = fmpq(10) ** (magnitude - digits)
        yield direction * unit * ((direction * boundary / unit).floor() + 1)


def _to_written_number(value: fmpq) -> Term:
    """Return `value` in written form: a decimal if it terminates and is not a simple fraction."""
    digits = next((n for n in range(1, 30) if (value * 10**n).q == 1), None)
    if digits is None or value.q <= 4 or value.q in (8, 16):
        return to_written_form(make_number(value))
    integer_part, fraction = divmod(int((abs(value) * 10**digits).p), 10**digits)
    magnitude = make_term("decimal", data=f"{integer_part}.{fraction:0{digits}}")
    return magnitude if value > 0 else make_term("neg", magnitude)
