"""`solve`: solve a claim for one variable, in closed form if possible, and numerically if it has no other variable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from symvc.automation.refutation.point_sampler import sample_points
from symvc.bounds.certified.enclosure import DEFAULT_DIGITS, Enclosure, try_enclose, validate_digits
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.certified.regions import RegionOutcome
from symvc.bounds.certified.solution_intervals import SolutionInterval, compute_solution_intervals
from symvc.bounds.display import DisplayableResult, join_terms
from symvc.bounds.query import DEFAULT_TIMEOUT, VariableQuery, parse_query, suppress_timeout
from symvc.bounds.symbolic.inversion import SUFFICIENT_METHODS, Inversion, invert, to_display_form
from symvc.kernel.problem import Problem
from symvc.kernel.terms import FALSE, FUNCTION, INTEGER, TRUE, Term, iter_subterms, make_number, make_or, make_term
from symvc.printing.prose import ProseLine, format_lines, make_prose_line
from symvc.printing.text import RELATIONS
from symvc.printing.written_form import to_written_form


def solve(
    claim: object,
    variable: object,
    given: object = (),
    integers: object = (),
    digits: int = DEFAULT_DIGITS,
    timeout: float = DEFAULT_TIMEOUT,
) -> Solution:
    """Solve an equation or an inequality, given as text or as a SymPy relation, for one variable."""
    return solve_query(parse_query(claim, variable, given, integers), validate_digits(digits), timeout)


def solve_query(query: VariableQuery, digits: int = DEFAULT_DIGITS, timeout: float = DEFAULT_TIMEOUT) -> Solution:
    problem, x = query.problem, query.x
    inversion, intervals = None, []
    with suppress_timeout(timeout):
        with suppress_timeout(timeout / 2):
            inversion = invert(problem, x)
        if query.is_numeric and (inversion is None or inversion.conditions or x.sort == INTEGER):
            intervals = compute_solution_intervals(TruthPartition(query.restricted_problem, x, digits), digits)
        if inversion is None and all(interval.outcome == RegionOutcome.UNKNOWN for interval in intervals):
            inversion = invert(problem, x, SUFFICIENT_METHODS)
    return Solution(query, inversion, tuple(intervals), digits, timeout)


@dataclass(frozen=True, repr=False)
class Solution(DisplayableResult):
    query: VariableQuery
    inversion: Inversion | None
    stretches: tuple[SolutionInterval, ...] = ()  # from left to right, if it was solved numerically
    digits: int = DEFAULT_DIGITS
    timeout: float = DEFAULT_TIMEOUT

    @property
    def status(self) -> str:
        """One of "equivalent", "sufficient", "numeric" and "unknown"."""
        if self.inversion:
            return "equivalent" if self.inversion.is_equivalent else "sufficient"
        is_fully_decided = self.stretches and not self._get_intervals(RegionOutcome.UNKNOWN)
        return "numeric" if is_fully_decided or self.least is not None else "unknown"

    @property
    def relation(self) -> Any:
        """The whole answer in closed form, as a SymPy relation or a combination of them."""
        return self.query.to_expression(self.inversion.answer) if self.inversion else None

    @property
    def expr(self) -> Any:
        """The SymPy expression that the variable is compared with: the largest, if there are several."""
        return None if self.main_relation is None else self.query.to_expression(self.main_relation.args[1])

    @property
    def direction(self) -> str | None:
        """How the variable compares with `expr`, such as ">="."""
        return None if self.main_relation is None else RELATIONS[self.main_relation.op]

    @property
    def conditions(self) -> list[Any]:
        """The side conditions of the closed form beyond the hypotheses, as SymPy relations."""
        return list(map(self.query.to_expression, self.inversion.conditions)) if self.inversion else []

    @cached_property
    def main_relation(self) -> Term | None:
        """The relation that `direction` and `expr` come from."""
        relations = self._get_relations()
        if self.inversion is None and self.least is not None:
            return make_term("ge", self.query.x, to_written_form(make_number(self.least)))
        if len(relations) < 2 or self.inversion is None:
            return relations[0] if relations else None
        problem = self.query.problem
        points = sample_points(Problem(problem.claim, (*problem.given, *self.inversion.conditions)), 1)
        point = points[0] if points else {}
        enclosures = [try_enclose(relation.args[1], DEFAULT_DIGITS, point) for relation in relations]
        return max(zip(relations, enclosures, strict=True), key=lambda pair: pair[1].sort_key if pair[1] else ())[0]

    @cached_property
    def values(self) -> list[Enclosure]:
        """The numbers at which the answer changes, in order, if the claim has no other variable."""
        numbers: Iterable[Enclosure | int | None]
        if self.inversion:
            numbers = [try_enclose(relation.args[1], self.digits, {}) for relation in self._get_relations()]
        else:
            holding, failing = self._get_intervals(RegionOutcome.HOLDS), self._get_intervals(RegionOutcome.FAILS)
            boundaries = {*(item.lo, item.hi) for item in holding} & {*(item.lo, item.hi) for item in failing}
            numbers = boundaries | {item.lo for item in holding if item.lo == item.hi}
        return sorted((number for number in numbers if isinstance(number, Enclosure)), key=lambda n: n.sort_key)

    @property
    def value(self) -> Enclosure | None:
        """The largest of `values`."""
        return self.values[-1] if self.values else None

    @property
    def least(self) -> int | None:
        """For an integer variable: the claim is proved for it and all later integers, and fails just before it."""
        least = None
        for interval in reversed(self.stretches):
            if interval.outcome != RegionOutcome.HOLDS:
                return least if interval.outcome == RegionOutcome.FAILS else None
            least = interval.lo if isinstance(interval.lo, int) else None
        return least

    @cached_property
    def sufficient(self) -> Solution | None:
        """An elementary answer, proved to suffice, where the exact one needs Lambert's W or has no closed form."""
        inversion = None
        is_needed = self.status == "numeric" or (self.inversion and "lambertw" in self.inversion.answer.ops)
        if is_needed and self.query.problem.claim.op != "eq":
            with suppress_timeout(self.timeout / 2):
                inversion = invert(self.query.problem, self.query.x, SUFFICIENT_METHODS)
        if inversion is None or inversion.answer.op not in RELATIONS:
            return None
        return Solution(self.query, inversion, (), self.digits)

    def explain(self, latex: bool = False) -> str:
        """Return the solution steps, one per line."""
        lines = [make_prose_line(self.query.problem.claim)]
        last = None
        for justification, step in self.inversion.steps if self.inversion else ():
            if (written_formula := to_display_form(step, self.query.x)) is not last:
                lines.append(make_prose_line(t"{justification}: {written_formula}", depth=1))
                last = written_formula
        return format_lines(lines, latex)

    def iter_sentences(self) -> Iterator[ProseLine]:
        if self.inversion:
            yield from self._describe_closed_form(self.inversion)
        elif not self.stretches:
            yield make_prose_line(t"unknown: no closed form was found for {self.query.x.name}{self._format_hint()}")
        if self.stretches:
            yield from self._describe_intervals()
        if self.sufficient:
            yield from self.sufficient.iter_sentences()

    def _describe_closed_form(self, inversion: Inversion) -> Iterator[ProseLine]:
        label = "equivalent: " if inversion.is_equivalent else "only sufficient: "
        constant = {TRUE: "it always holds", FALSE: "it never holds"}.get(inversion.answer)
        yield make_prose_line(t"{label}{constant or inversion.answer}")
        if inversion.conditions:
            yield make_prose_line(t"provided {join_terms(inversion.conditions)}", depth=1)
        limits = [relation.args[1] for relation in self._get_relations()]
        if self.values and any(limit.size > 3 or limit.op == "sqrt" for limit in limits):
            yield make_prose_line(t"numerically, {self._round_formula(inversion.answer)}", depth=1)

    def _round_formula(self, formula: Term) -> Term:
        if formula.op in ("and", "or"):
            return make_term(formula.op, *map(self._round_formula, formula.args))
        value = try_enclose(formula.args[1], self.digits, {}) if formula.args else None
        return formula if value is None else make_term(formula.op, formula.args[0], value.term)

    def _describe_intervals(self) -> Iterator[ProseLine]:
        x, depth, unknown = self.query.x, int(self.inversion is not None), self._get_intervals(RegionOutcome.UNKNOWN)
        solution_set = make_or(*(interval.formula for interval in self._get_intervals(RegionOutcome.HOLDS)))
        constant = {TRUE: f"for every {x.name}", FALSE: f"for no {x.name}"}.get(solution_set)
        constant = f"for no {x.name} that was decided" if unknown and solution_set is FALSE else constant
        label = "it holds " if self.inversion else f"{self.status}: it holds "
        label = f"with no such condition, {label}" if self.inversion and self.inversion.conditions else label
        extent = constant or (t"for {solution_set}" if unknown else t"just for {solution_set}")
        yield make_prose_line(t"{label}{extent}", depth=depth)
        if unknown:
            yield make_prose_line(t"not decided for {make_or(*(interval.formula for interval in unknown))}", depth=1)
        if self.least is not None and self.least > 0 and self.stretches[-1].hi is None:
            least = make_number(self.least)
            yield make_prose_line(t"the least integer from which it holds for good is {least}", depth=1)
        for value in () if self.inversion else self.values:
            if not value.is_exact:
                yield make_prose_line(f"certified enclosure: {value!r}", depth=1)

    def _format_hint(self) -> str:
        others = [v.name for v in self.query.problem.variables if v is not self.query.x and v.sort != FUNCTION]
        if not others:
            return ""
        return f"; give a value to {', '.join(others)}, as in '{others[0]} == 1', for a numeric answer"

    def _get_intervals(self, outcome: RegionOutcome) -> list[SolutionInterval]:
        return [interval for interval in self.stretches if interval.outcome == outcome]

    def _get_relations(self) -> list[Term]:
        parts = iter_subterms(self.inversion.answer) if self.inversion else ()
        return [part for part in parts if part.op in RELATIONS and part.args[0] is self.query.x]
