"""Shift, reverse and split the ranges of sums and products, so that those with equal terms have equal ranges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.proof_steps import apply_equation, reverse_equation
from symvc.automation.tactics.sums.aggregates import (
    find_aggregates,
    find_unexpanded_aggregates,
    get_expanded_length,
    get_term_at,
    make_body_context,
    replace_limits,
    simplify_in_context,
    to_sum_combination,
)
from symvc.automation.tactics.sums.decorators import RewriteStep, rewrite_tactic
from symvc.automation.tactics.sums.proof_steps import (
    CaseSplitRequired,
    derive_equation,
    equate_termwise,
    prove_by_adding,
    prove_side_condition,
    require_theorem,
    rewrite_right_side,
    to_difference_form,
)
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.kernel.terms import INFINITY, MINUS_ONE, ONE, TWO, ZERO, Term, add, eq, make_term, mul
from symvc.kernel.theorem import Theorem, is_integer_valued

MAX_AGGREGATES = 12


@dataclass(frozen=True)
class Reindexing:
    """The substitution of `index + offset`, or `offset - index` if `reverse` is set, for the index of `aggregate`."""

    aggregate: Term
    index: Term
    offset: Term = ZERO
    reverse: bool = False

    def get_result(self, context: Context) -> Term:
        _, _, lo, hi = self.aggregate.args
        if self.reverse:
            old_index, lo, hi = self.offset - self.index, self.offset - hi, self.offset - lo
        else:
            old_index, lo, hi = self.index + self.offset, lo - self.offset, hi if hi is INFINITY else hi - self.offset
        body = get_term_at(self.aggregate, old_index)
        lo, hi = normalize_limit(context, lo), normalize_limit(context, hi)
        return make_term(self.aggregate.op, self.index, body, lo, hi)

    def derive_equations(self, context: Context) -> list[Theorem]:
        """Return equations that rewrite `aggregate` to the reindexed sum."""
        result, aggregate, equations = self.get_result(context), self.aggregate, []
        if aggregate.args[:2] != result.args[:2] or self.offset is not ZERO or self.reverse:
            rule = sum_rules.derive_reindexing(aggregate, self.index, self.offset, self.reverse)
            equations.append(derive_equation(context, rule))
            aggregate = equations[0].conclusion.args[1]
        if aggregate is not result:
            equations.append(equate_termwise(context, aggregate, result))
        return [rewrite_right_side(*equations)] if equations else []


def normalize_limit(context: Context, end: Term) -> Term:
    """Return the normal form of `end`, unless it is not syntactically an integer, as for 2^n."""
    if end is INFINITY:
        return end
    return normal if is_integer_valued(normal := context.normalize(end)) or "exp" not in normal.ops else end


def list_reindexings(context: Context, aggregate: Term, target: Term) -> list[Reindexing]:
    """Return the identity reindexing, then those that align a limit of `aggregate` with a limit of `target`."""
    (_, _, lo, hi), (index, _, other_lo, other_hi) = aggregate.args, target.args
    offsets = [(ZERO, False), (lo - other_lo, False)]
    if INFINITY not in (hi, other_hi):
        offsets += [(hi - other_hi, False), (hi + other_lo, True), (lo + other_hi, True)]
    reindexings = (Reindexing(aggregate, index, normalize_limit(context, shift), reverse) for shift, reverse in offsets)
    return list(dict.fromkeys(reindexings))


def intersect_ranges(context: Context, parts: Sequence[Term]) -> tuple[Term, Term]:
    """Return the limits of the intersection of the ranges of `parts`."""
    lo, hi = parts[0].args[2:]
    for _, _, other_lo, other_hi in (part.args for part in parts[1:]):
        lo = _sort_limits(context, lo, other_lo)[1]
        hi = other_hi if hi is INFINITY else hi if other_hi is INFINITY else _sort_limits(context, hi, other_hi)[0]
    return lo, hi


def _sort_limits(context: Context, a: Term, b: Term) -> tuple[Term, Term]:
    if a is b or context.prove_quickly(a <= b):
        return a, b
    if context.prove_quickly(b <= a):
        return b, a
    if context.evaluator.is_refuted(a <= b) and not context.evaluator.is_refuted(b <= a):
        a, b = b, a
    prove_side_condition(context, a <= b)
    return a, b


def split_range(context: Context, aggregate: Term, lo: Term, hi: Term) -> tuple[list[Theorem], list[Term]]:
    """Return the equations that split off the segment of `aggregate` from `lo` to `hi`, and the other segments."""
    steps: list[Theorem] = []
    other_segments = []
    if aggregate.args[2] is not lo:
        steps.append(derive_equation(context, sum_rules.derive_split(aggregate, lo - 1)))
        other_segments.append(replace_limits(aggregate, aggregate.args[2], lo - 1))
        aggregate = replace_limits(aggregate, lo, aggregate.args[3])
    if aggregate.args[3] is not hi:
        steps.append(derive_equation(context, sum_rules.derive_split(aggregate, hi)))
        other_segments.append(replace_limits(aggregate, hi + 1, aggregate.args[3]))
    for segment_index, segment in enumerate(other_segments):
        if (count := get_expanded_length(context, segment)) is not None:
            positions = (segment.args[2] + step for step in range(count))
            terms = [simplify_in_context(context, get_term_at(segment, position)) for position in positions]
            other_segments[segment_index] = add(*terms) if aggregate.op == "sum" else mul(*terms)
            steps.append(require_theorem(context.simplifier.derive_trivial(eq(segment, other_segments[segment_index]))))
    return [context.mark_side_condition(rewrite_right_side(*steps))] if steps else [], other_segments


@rewrite_tactic
def prove_by_aligning_ranges(context: Context, goal: Term) -> RewriteStep | None:
    """Split sums with equal summands at the limits of their common range. One of the sums may occur in a hypothesis."""
    steps: list[RewriteStep] = []
    while len(steps) < MAX_AGGREGATES and (step := _align_one_pair(context, goal)):
        steps.append(step)
        for equality in step.equations:
            goal = apply_equation(goal, equality)
    equations = [equality for step in steps for equality in step.equations]
    return RewriteStep(equations, steps[0].explanation) if steps else None


@rewrite_tactic
def prove_by_joining_ranges(context: Context, goal: Term) -> RewriteStep | None:
    """Join two sums that have equal summands and adjacent ranges."""
    weights = to_sum_combination(context, goal).weights
    for prefix, tail in permutations(weights, 2):
        index, body, lo, middle = prefix.args
        if middle is INFINITY or index in tail.free or get_term_at(tail, index) is not body:
            continue
        if context.normalize(middle + 1 - tail.args[2]) is not ZERO:
            continue
        if context.normalize(weights[prefix] - weights[tail]) is not ZERO:
            continue
        joined = replace_limits(prefix, lo, tail.args[3])
        if len({make_body_context(context, aggregate).normalize(body) for aggregate in (prefix, joined)}) > 1:
            continue  # the summand simplifies differently on the joined range
        split = derive_equation(context, sum_rules.derive_split(joined, middle))
        suffix = replace_limits(prefix, middle + 1, tail.args[3])
        equations = [prove_by_adding(context, eq(prefix, joined - suffix), to_difference_form(reverse_equation(split)))]
        equations += Reindexing(suffix, index).derive_equations(context)
        equations += Reindexing(tail, index).derive_equations(context)
        return RewriteStep(equations, ("Join the sums into ", joined, "."))
    return None


def _align_one_pair(context: Context, goal: Term) -> RewriteStep | None:
    goal_sums = find_unexpanded_aggregates(context, goal)
    if not goal_sums or len(goal_sums) > MAX_AGGREGATES:
        return None
    hypothesis_sums = [t for t in find_aggregates(*context.facts) if t not in goal_sums]
    hypothesis_sums = [t for t in hypothesis_sums if t.args[0] not in context.used_variables]
    if any(aggregate.args[0] in context.used_variables for aggregate in goal_sums):
        return None
    pairs = [*combinations(goal_sums, 2), *((other, aggregate) for aggregate in goal_sums for other in hypothesis_sums)]
    for anchor, aggregate in (pair for pair in pairs if context.normalize(pair[0]) is not context.normalize(pair[1])):
        for reindexing in _iter_matching_reindexings(context, aggregate, anchor):
            reindexed, identity = reindexing.get_result(context), Reindexing(anchor, anchor.args[0])
            try:
                lo, hi = intersect_ranges(context, [identity.get_result(context), reindexed])
            except NotApplicableError, CaseSplitRequired:
                continue
            if hi is not INFINITY and context.prove_quickly(hi < lo):
                continue
            common_segment = replace_limits(anchor, lo, hi)
            if anchor in hypothesis_sums and common_segment is not identity.get_result(context):
                continue
            equations = [*reindexing.derive_equations(context), *split_range(context, reindexed, lo, hi)[0]]
            if (segment := replace_limits(reindexed, lo, hi)) is not common_segment:
                equations.append(equate_termwise(context, segment, common_segment))
            anchor_equations = []
            if anchor not in hypothesis_sums:
                anchor_equations += identity.derive_equations(context)
                anchor_equations += split_range(context, identity.get_result(context), lo, hi)[0]
            equations = [rewrite_right_side(*group) for group in (equations, anchor_equations) if group]
            displayed = max((group.conclusion for group in equations), key=lambda formula: formula.size)
            verb = "Reverse" if reindexing.reverse else "Split" if reindexing.offset is ZERO else "Shift"
            return RewriteStep(equations, (f"{verb} the {aggregate.op}: ", displayed, "."))
    return None


def _iter_matching_reindexings(context: Context, aggregate: Term, target: Term) -> Iterator[Reindexing]:
    """Yield the reindexings that give `aggregate` the same summand as `target`."""
    index, body = target.args[:2]
    if aggregate.op != target.op or index in aggregate.free:
        return
    if _get_body_operators(aggregate) != _get_body_operators(target):
        return
    small_shifts = (Reindexing(aggregate, index, offset) for offset in (ONE, MINUS_ONE, TWO, -TWO))
    for reindexing in dict.fromkeys([*list_reindexings(context, aggregate, target), *small_shifts]):
        reindexed_body = reindexing.get_result(context).args[1]
        if reindexed_body is body or (
            not context.evaluator.is_refuted(eq(reindexed_body, body))
            and context.normalize(reindexed_body - body) is ZERO
        ):
            yield reindexing


def _get_body_operators(aggregate: Term) -> frozenset[str]:
    return aggregate.args[1].ops - {"add", "mul", "num", "var"}
