"""`minimize` and `maximize`: find the optimal value of a free parameter, and prove that the optimum is global."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from symvc.automation.context import Context
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.certified.enclosure import DEFAULT_DIGITS, Enclosure, compute_enclosure, validate_digits
from symvc.bounds.certified.partition import TruthPartition
from symvc.bounds.certified.regions import RegionOutcome
from symvc.bounds.display import DisplayableResult, join_terms
from symvc.bounds.query import DEFAULT_TIMEOUT, VariableQuery, parse_expression_query, suppress_timeout
from symvc.bounds.symbolic.assumptions import (
    LOW_EFFORT,
    Assumptions,
    SolveFailure,
    prove_or_fail,
    require_proof,
    try_prove,
)
from symvc.bounds.symbolic.inversion import EXACT_METHODS, certify, to_display_form
from symvc.bounds.symbolic.isolate import VariableIsolator
from symvc.bounds.symbolic.monomials import collect_monomials, sum_monomials
from symvc.errors import SymvcError
from symvc.kernel.calculus import derive_mean_value, differentiate_term, get_regularity_condition
from symvc.kernel.definedness import encode_truth, get_definedness_condition, make_sequent
from symvc.kernel.intervals import Interval
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    BINDERS,
    INTEGER,
    Term,
    eq,
    get_conjuncts,
    iter_subterms,
    log,
    make_and,
    make_number,
    make_term,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    Theorem,
    apply_case_split,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_rewrite,
    apply_weakening,
    derive_conjunction,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.simplification import merge_roots, normalize_log_sign, simplify_term, to_textbook_form

MAX_EXACT_ONLY_SIZE = 8  # a larger term is also printed as a decimal
_NONSMOOTH_OPS = ("max", "min", "abs")
_BOUNDARY_OUTCOMES = (RegionOutcome.EXCLUDED, RegionOutcome.CROSSING)


def minimize(
    f: object,
    variable: object,
    given: object = (),
    integers: object = (),
    digits: int = DEFAULT_DIGITS,
    timeout: float = DEFAULT_TIMEOUT,
) -> Optimum:
    return find_optimum(parse_expression_query([f], variable, given, integers), 1, validate_digits(digits), timeout)


def maximize(
    f: object,
    variable: object,
    given: object = (),
    integers: object = (),
    digits: int = DEFAULT_DIGITS,
    timeout: float = DEFAULT_TIMEOUT,
) -> Optimum:
    return find_optimum(parse_expression_query([f], variable, given, integers), -1, validate_digits(digits), timeout)


@dataclass(frozen=True, repr=False)
class Optimum(DisplayableResult):
    query: VariableQuery
    direction: int  # 1 for a minimum, -1 for a maximum
    point: Term | Enclosure | None = None
    optimal_value: Term | Enclosure | None = None
    side_conditions: tuple[Term, ...] = ()

    @property
    def status(self) -> str:
        """One of "proved", "numeric" and "unknown"."""
        if self.point is None:
            return "unknown"
        return "proved" if isinstance(self.point, Term) else "numeric"

    @property
    def at(self) -> Any:
        """The optimal point, as a SymPy expression or an enclosure."""
        return self.query.to_expression(self.point) if isinstance(self.point, Term) else self.point

    @property
    def value(self) -> Any:
        value = self.optimal_value
        return self.query.to_expression(value) if isinstance(value, Term) else value

    @property
    def conditions(self) -> list[Any]:
        return [self.query.to_expression(condition) for condition in self.side_conditions]

    def iter_sentences(self) -> Iterator[ProseLine]:
        x, kind = self.query.x, "minimum" if self.direction > 0 else "maximum"
        if self.point is None or self.optimal_value is None:
            yield make_prose_line(f"unknown: no {kind} over {x.name} was established")
            return
        point, value = (item if isinstance(item, Term) else item.term for item in (self.point, self.optimal_value))
        yield make_prose_line(t"{self.status}: the {kind} is {value}, at {make_term('eq', x, point)}")
        if self.side_conditions:
            yield make_prose_line(t"provided {join_terms(self.side_conditions)}", depth=1)
        is_constant = not point.free and not value.free
        if self.status == "proved" and is_constant and point.size + value.size > MAX_EXACT_ONLY_SIZE:
            value, point = (compute_enclosure(lower_term(term), DEFAULT_DIGITS).term for term in (value, point))
            yield make_prose_line(t"numerically, {value}, at {make_term('eq', x, point)}", depth=1)
        if self.status == "numeric":
            yield make_prose_line(f"certified enclosures: {self.optimal_value!r}, at {self.point!r}", depth=1)


def find_optimum(query: VariableQuery, direction: int, digits: int, timeout: float) -> Optimum:
    if query.x.sort == INTEGER:
        raise SymvcError(f"'{query.x.name}' is an integer, and only a real parameter can be optimised")
    with suppress_timeout(timeout):
        if result := _optimize_symbolically(query, direction):
            return result
        if query.is_numeric and (result := _optimize_numerically(query, direction, digits)):
            return result
    return Optimum(query, direction)


def _optimize_symbolically(query: VariableQuery, direction: int) -> Optimum | None:
    for objective in _iter_objectives(lower_term(query.problem.claim.args[0]), query.x, direction):
        for assumptions, point in _iter_candidates(query, objective):
            with suppress(SolveFailure, RuleError):
                return _certify_optimum(query, direction, objective, assumptions, point)
    return None


def _certify_optimum(
    query: VariableQuery, direction: int, objective: Term, assumptions: Assumptions, candidate: Term
) -> Optimum:
    f, x = query.problem.claim.args[0], query.x
    written_point = _choose_simplest_form(assumptions, candidate)
    point = lower_term(written_point)
    for hypothesis in [h for h in assumptions.context.facts if x in h.free]:
        instance = substitute(hypothesis, {x: point})
        if instance.op in ("lt", "le", "ne"):
            instance = make_term(instance.op, *map(simplify_term, instance.args))
        assumptions.ensure(instance)
    value = _choose_simplest_form(assumptions, substitute(lower_term(f), {x: point}))
    claim = make_term("le" if direction > 0 else "ge", value, f)
    attained = make_term("eq", value, substitute(f, {x: written_point}))
    domain = assumptions.ensure(encode_truth(lower_term(attained)))
    proof = _prove_minimality(assumptions.context, objective, x, point)
    proof = prove_or_fail(assumptions.context.with_theorems(domain, proof), encode_truth(lower_term(claim)))
    conditions = certify(query.problem, make_and(attained, claim), derive_conjunction(domain, proof), assumptions)
    return Optimum(query, direction, written_point, value, conditions)


def _iter_objectives(f: Term, x: Term, direction: int) -> Iterator[Term]:
    """Yield terms to minimize. The logarithm of a product of powers has a much simpler derivative than the product."""
    yield simplify_term(direction * f)
    if simplify_term(f).op in ("mul", "pow"):
        yield simplify_term(direction * sum_monomials(collect_monomials(log(simplify_term(f)), x)))


def _iter_candidates(query: VariableQuery, f: Term) -> Iterator[tuple[Assumptions, Term]]:
    """Yield candidate minimizers: points where the derivative becomes nonnegative, breakpoints, and endpoints."""
    x = query.x
    initial = Assumptions(create_context(make_sequent(query.problem)[0]), x)
    domains = map(get_definedness_condition, (lower_term(query.problem.claim), f))
    try:
        initial.ensure(make_and(*domains), is_domain=True)
    except SolveFailure:
        return
    breakpoints = [
        part.args[0] <= (part.args[1] if part.op != "abs" else -part.args[0])
        for part in iter_subterms(f)
        if part.op in _NONSMOOTH_OPS
    ]
    formulas: Sequence[Term | None] = breakpoints or [None]  # None stands for the sign of the derivative
    for formula in formulas:
        assumptions = initial.copy()
        try:
            relation = 0 <= differentiate_term(f, x) if formula is None else formula
            solved = VariableIsolator(assumptions, EXACT_METHODS).solve(relation).after
        except SolveFailure, RuleError:
            continue
        for part in (part for part in iter_subterms(solved) if part.op == "le" and x in part.args):
            if part.args[1] is x or formula is not None:
                yield assumptions.copy(), merge_roots(_get_other_side(part, x))
    for fact in (fact for fact in initial.context.facts if fact.op == "le" and x in fact.args):
        yield initial.copy(), _get_other_side(fact, x)


def _get_other_side(relation: Term, x: Term) -> Term:
    left, right = relation.args
    return right if left is x else left


def _choose_simplest_form(assumptions: Assumptions, value: Term) -> Term:
    assumptions.ensure(get_definedness_condition(value))
    context = assumptions.context
    simplified = simplify_term(value)
    forms = [simplified, _factor_subterms(context, simplified), _factor_subterms(context, context.normalize(value))]
    variants = [*(merge_roots(form), form) for form in forms]
    forms = sorted((to_textbook_form(normalize_log_sign(variant)) for variant in variants), key=lambda form: form.size)
    return next((form for form in forms if context.prove_quickly(eq(lower_term(form), value))), to_textbook_form(value))


def _factor_subterms(context: Context, term: Term) -> Term:
    """Factor each subterm if that makes it shorter."""
    if not term.args or term.op in BINDERS:
        return term
    term = simplify_term(make_term(term.op, *(_factor_subterms(context, arg) for arg in term.args), data=term.data))
    if term.op not in ("add", "mul", "pow"):
        return term
    factored = simplify_term(context.simplifier.derive_factorization(term)[0].conclusion.args[1])
    return min(term, factored, key=lambda form: to_textbook_form(form).size)


def _prove_minimality(context: Context, f: Term, x: Term, point: Term) -> Theorem:
    """Prove f(point) <= f(x): directly, or because `f` decreases up to `point` and increases after it."""
    goal = substitute(f, {x: point}) <= f
    if proof := try_prove(context, goal, LOW_EFFORT):
        return proof
    if context.evaluator.is_refuted(goal):
        raise SolveFailure
    try:
        after = _prove_by_monotonicity(context, f, x, point, x, goal)
        before = _prove_by_monotonicity(context, -f, x, x, point, goal)
    except SolveFailure, RuleError:
        return prove_or_fail(context, goal)
    equality = prove_or_fail(context.with_assumptions(x <= point, point <= x), eq(x, point))
    at_point = apply_rewrite(prove_or_fail(context, substitute(goal, {x: point})), equality, goal)
    return apply_case_split(point < x, after, apply_case_split(x < point, before, at_point))


def _prove_by_monotonicity(context: Context, f: Term, x: Term, start: Term, end: Term, goal: Term) -> Theorem:
    context = context.with_assumptions(start < end)
    t = context.make_fresh_variable(x, f)
    rule = derive_mean_value(substitute(f, {x: t}), t, start, end, "le")
    interval_condition, premise = get_conjuncts(rule.conclusion.args[0])[-1].args[1].args
    inner = context.with_assumptions(interval_condition)
    *smooth, slope_condition = get_conjuncts(premise)
    smoothness_proofs = [prove_or_fail(inner, part) for part in smooth]
    inner = inner.with_theorems(*smoothness_proofs)
    transformation = VariableIsolator(Assumptions(inner, t), EXACT_METHODS).solve(slope_condition)
    slope = apply_cut(transformation.backward, prove_or_fail(inner, transformation.after))
    premise_proof = apply_weakening(derive_conjunction(*smoothness_proofs, slope), premise)
    on_interval = apply_generalisation(t, apply_discharge(interval_condition, premise_proof))
    proof = context.with_theorems(on_interval).discharge_condition(rule)
    return require_proof(context.restate(proof, goal))


def _optimize_numerically(query: VariableQuery, direction: int, digits: int) -> Optimum | None:
    """Enclose the optimum, by proving that the derivative changes sign once on a connected domain."""
    f, x = lower_term(query.problem.claim.args[0]), query.x
    try:
        is_smooth = get_regularity_condition(f, x, smooth=True)
        slope = differentiate_term(direction * f, x)
    except RuleError:
        return None
    partition = TruthPartition(Problem(0 < slope, (*query.restricted_problem.given, is_smooth)), x, digits)
    regions, boundary_regions = partition.compute_regions(), []
    for index in (0, -1):
        while regions and regions[index].outcome in _BOUNDARY_OUTCOMES:
            boundary_regions.append(regions.pop(index))
    if [region.outcome for region in regions] != [RegionOutcome.FAILS, RegionOutcome.CROSSING, RegionOutcome.HOLDS]:
        return None
    crossing = Interval(*regions[1].span[:2])
    values = partition.make_segment(crossing).get_range(f)
    if values.lo is None or values.hi is None or not partition.is_proved_on(partition.hypothesis, crossing):
        return None
    # The derivative is unknown in a crossing region at an irrational endpoint, where f may have a pole.
    threshold = make_number(values.hi) <= f if direction > 0 else f <= make_number(values.lo)
    spans = [region.span for region in boundary_regions if region.outcome == RegionOutcome.CROSSING]
    if not all(partition.is_proved_on(threshold, span) for span in spans):
        return None
    point, optimal_value = (Enclosure.from_bounds(item.lo, item.hi, digits) for item in (crossing, values))
    context = create_context(make_sequent(query.restricted_problem)[0])
    conditions = [condition for condition in get_conjuncts(is_smooth) if not context.prove_quickly(condition)]
    return Optimum(query, direction, point, optimal_value, tuple(map(to_display_form, conditions)))
