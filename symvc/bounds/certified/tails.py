"""Prove a relation on an unbounded interval where interval arithmetic fails, as both sides grow at the same rate."""

from flint import fmpq

from symvc.automation.context import Context
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.rationals import find_simplest_between, fold_constants
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.bounds.symbolic.assumptions import LOW_EFFORT, Assumptions, SolveFailure, prove_or_fail, require_proof
from symvc.bounds.symbolic.asymptotics import AsymptoticAnalyzer
from symvc.bounds.symbolic.lemmas import A, B, C, get_scaling_lemma
from symvc.bounds.symbolic.monomials import split_by_variable
from symvc.bounds.symbolic.transformations import transform_by_theorem
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.binomial_sums import match_binomial_sum
from symvc.kernel.evaluator import UndecidedError, UndefinedError, enclose_term
from symvc.kernel.interval_derivatives import SegmentAnalysis, make_interval_condition
from symvc.kernel.oracles import balls
from symvc.kernel.terms import (
    ZERO,
    Term,
    eq,
    get_relation_difference,
    iter_subterms,
    log,
    make_and,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, apply_rewrite, apply_weakening
from symvc.library.schemas import instantiate_entry
from symvc.printing.simplification import get_factors

MARGIN = fmpq(1, 1000)
Z3_EFFORT = 500_000
BELOW_ONE, ABOVE_ONE = make_number(1 - MARGIN), make_number(1 + MARGIN)


def prove_on_tail(segment: SegmentAnalysis, goal: Term, use_second_order: bool) -> Theorem | None:
    context = create_context(make_interval_condition(segment.x, segment.interval))
    if goal.op not in ("lt", "le") or not context.prove_quickly(1 < segment.x):
        return None
    prover = _TailProver(segment, context)
    methods = [prover.prove_by_normal_form, prover.prove_by_first_order]
    if use_second_order:
        methods.append(prover.prove_by_second_order)
    for method in methods:
        try:
            return method(goal)
        except SolveFailure, UndefinedError, UndecidedError:
            continue
    return None


class _TailProver:
    def __init__(self, segment: SegmentAnalysis, context: Context) -> None:
        self.segment, self.context, self.x = segment, context, segment.x
        self.asymptotics = AsymptoticAnalyzer(Assumptions(context, segment.x))

    def prove_by_normal_form(self, goal: Term) -> Theorem:
        """Prove `goal` in normal form, where like terms cancel."""
        return self._restate(self.segment.derive_relation(self.context.to_sign_form(goal)), goal)

    def prove_by_first_order(self, goal: Term) -> Theorem:
        """Cancel the common rate, by writing each logarithm as log(x) times a bounded variable."""
        scale = log(self.x)
        nonzero_side = goal.args[0] if goal.args[1] is ZERO else goal.args[1]
        _, rate = split_by_variable(self.asymptotics.get_leading_term(nonzero_side), self.x, "mul")
        logarithms = [part for part in self._find_logarithms(goal) if part is not scale]
        ranges = {part: limits for part in logarithms if (limits := self._bound_log_ratio(part))}
        variables = {part: make_variable(f"#{index}") for index, part in enumerate(ranges)}
        abstracted = substitute(get_relation_difference(goal), {part: v * scale for part, v in variables.items()})
        hypotheses = [*(lo <= variables[part], variables[part] <= hi) for part, (lo, hi) in ranges.items()]
        context = self.context.with_assumptions(*hypotheses)
        proof = require_proof(context.prove_quickly(make_term(goal.op, ZERO, abstracted / rate)))
        proof = apply_instantiation(proof, {v: part / scale for part, v in variables.items()})
        for part, (lo, hi) in ranges.items():
            above = self._scale_theorem(self._prove_on_segment(lo * scale <= part), 1 / scale, lo <= part / scale)
            below = self._scale_theorem(self._prove_on_segment(part <= hi * scale), 1 / scale, part / scale <= hi)
            proof = apply_cut(proof, above, below)
        return self._scale_theorem(proof, rate, goal)

    def prove_by_second_order(self, goal: Term) -> Theorem:
        """Compare constant terms, by writing each sum under a logarithm as its leading term times a variable near 1."""
        factors = [*get_factors(part.args[0]) for part in self._find_logarithms(goal)]
        sums = dict.fromkeys(f for f in factors if self.x in f.free and (f.op == "add" or match_binomial_sum(f)))
        variables = {part: make_variable(f"#{index}") for index, part in enumerate(sums)}
        leading = {part: self.asymptotics.get_leading_term(part) for part in sums}
        abstracted = substitute(goal, {part: make_term("mul", variables[part], leading[part]) for part in sums})
        hypotheses = [*(BELOW_ONE <= v, v <= ABOVE_ONE) for v in variables.values()]
        facts = [*self._prove_near_one(part, part / leading[part]) for part in sums]
        proof = self._prove_by_constants(self.context.with_assumptions(*hypotheses), abstracted)
        proof = apply_instantiation(proof, {variables[part]: part / leading[part] for part in sums})
        proof = apply_cut(proof, *facts)
        for part in sums:
            product = make_term("mul", part / leading[part], leading[part])
            equation = require_proof(self.context.simplifier.derive_trivial(eq(part, product)))
            proof = apply_rewrite(proof, equation, substitute(proof.conclusion, {product: part}))
        return self._restate(proof, goal)

    def _prove_on_segment(self, relation: Term) -> Theorem:
        return require_proof(self.segment.derive_relation(relation))

    def _restate(self, theorem: Theorem | None, goal: Term) -> Theorem:
        return require_proof(self.context.restate(theorem, goal))

    def _prove_by_constants(self, context: Context, goal: Term) -> Theorem:
        """Bound each logarithm by a multiple of log(x) plus a constant, which makes `goal` algebraic."""
        x, facts = self.x, []
        for part in (part for part in self._find_logarithms(goal) if part is not log(x)):
            remainder = part - fold_constants(self.asymptotics.get_leading_term(part / log(x))) * log(x)
            lo, hi = context.ranges.get_range(context.normalize(remainder))[:2]
            if lo is not None and hi is not None:
                lower, upper = _widen_interval(lo, hi, MARGIN)
                facts.append(context.prove_quickly(make_and(lower <= remainder, remainder <= upper)))
        facts += map(self.segment.derive_relation, (10**6 <= x, 10 <= log(x), 10**6 * log(x) <= x))
        proof = derive_by_arithmetic([*filter(None, facts)], goal, Z3_EFFORT)
        return proof or prove_or_fail(context, goal, LOW_EFFORT)

    def _find_logarithms(self, goal: Term) -> list[Term]:
        return [part for part in iter_subterms(goal, under_binders=False) if part.op == "log" and self.x in part.free]

    def _bound_log_ratio(self, part: Term) -> tuple[Term, Term] | None:
        """Return padded bounds on `part`/log(x), from its value at the start of the segment and its limit."""
        ratio, start = part / log(self.x), {self.x: make_number(self.segment.interval.lo)}
        if (limit := self.asymptotics.get_leading_term(ratio)).free:
            return None
        enclosures = [enclose_term(term, self.segment.bits, start) for term in (limit, ratio)]
        values = [balls.get_rational_lower_bound(enclosure) or fmpq(0) for enclosure in enclosures]
        return _widen_interval(min(values), max(values), MARGIN * max(map(abs, values)))

    def _prove_near_one(self, sum_term: Term, ratio: Term) -> list[Theorem]:
        low, high = goals = BELOW_ONE <= ratio, ratio <= ABOVE_ONE
        if sum_term.op == "add":
            return list(map(self.prove_by_normal_form, goals))
        index, binomial, _, degree = sum_term.args
        bounds = instantiate_entry("binomial_partial_sum", k=index, x=binomial.args[0], d=degree)
        rule = require_proof(self.context.discharge_condition(bounds, quickly=True))
        above, below = (apply_weakening(rule, part) for part in rule.conclusion.args)
        above = apply_transitivity(self._prove_on_segment(BELOW_ONE <= above.conclusion.args[0]), above)
        below = apply_transitivity(below, self._prove_on_segment(below.conclusion.args[1] <= ABOVE_ONE))
        return [self._restate(above, low), self._restate(below, high)]

    def _scale_theorem(self, theorem: Theorem, factor: Term, goal: Term) -> Theorem:
        """Prove `goal`, which is `theorem` with both sides multiplied by the positive `factor`."""
        relation, positive = theorem.conclusion, require_proof(self.context.prove_quickly(0 < factor))
        left, right = relation.args
        rule = apply_instantiation(get_scaling_lemma(relation.op, 1), {A: left, B: right, C: factor})
        scaled = apply_cut(require_proof(transform_by_theorem(rule).forward), theorem)
        return self._restate(apply_cut(scaled, positive), goal)


def _widen_interval(lo: fmpq, hi: fmpq, padding: fmpq) -> tuple[Term, Term]:
    """Return the simplest endpoints that are from `padding` to twice `padding` beyond `lo` and `hi`."""
    lower = find_simplest_between(lo - 2 * padding, lo - padding)
    upper = find_simplest_between(hi + padding, hi + 2 * padding)
    return make_number(lower), make_number(upper)
