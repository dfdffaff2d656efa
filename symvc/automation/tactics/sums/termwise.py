"""Reindex sums to a common range and merge them, then prove that the merged summand has a sign or telescopes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from symvc.automation import sum_rules
from symvc.automation.context import Context, ProofMethod
from symvc.automation.logic import prove_fully
from symvc.automation.order_rules import apply_transitivity, derive_zero_product, make_sign_relation
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.sums.aggregates import (
    AtomCombination,
    get_term_at,
    make_body_context,
    make_fresh_index,
    replace_limits,
    simplify_in_context,
    to_sum_combination,
)
from symvc.automation.tactics.sums.decorators import prefer_tactic, run_attempts, tactic
from symvc.automation.tactics.sums.proof_steps import (
    CaseSplitRequired,
    collect_and_prove,
    derive_equation,
    equate_termwise,
    prove_by_adding,
    prove_side_condition,
    require_premises,
    require_theorem,
    rewrite_right_side,
    to_difference_form,
)
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.automation.tactics.sums.reindexing import (
    Reindexing,
    intersect_ranges,
    list_reindexings,
    normalize_limit,
    split_range,
)
from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition
from symvc.automation.uninterpreted import find_applications
from symvc.kernel import sums
from symvc.kernel.terms import (
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    get_relation_difference,
    make_number,
    make_term,
    replace_body,
)
from symvc.kernel.theorem import Theorem, apply_rewrite

MAX_RANGES = 3  # beyond this many, the ranges are not shifted in every combination


@dataclass(frozen=True)
class SumMerge:
    """Some of the sums in a linear combination, their reindexings, and their merged sum over the common range."""

    form: AtomCombination
    reindexings: tuple[Reindexing, ...]
    merged_sum: Term

    def derive_equations(self, context: Context) -> tuple[list[Theorem], Theorem, Term]:
        """Return the equations that split the sums, the one that merges their common segments, and the remainder."""
        _, _, lo, hi = self.merged_sum.args
        splits, weighted = [], []
        merged = {reindexing.aggregate for reindexing in self.reindexings}
        remainder = [weight * aggregate for aggregate, weight in self.form.weights.items() if aggregate not in merged]
        for reindexing in self.reindexings:
            weight, result = self.form.weights[reindexing.aggregate], reindexing.get_result(context)
            split_equations, other_segments = split_range(context, result, lo, hi)
            if steps := [*reindexing.derive_equations(context), *split_equations]:
                difference = to_difference_form(reverse_equation(rewrite_right_side(*steps)))
                splits.append(derive_zero_product(difference, weight))
            weighted.append((weight, replace_limits(result, lo, hi)))
            remainder += [weight * segment for segment in other_segments]
        linearity = derive_equation(context, sums.derive_sum_linearity(weighted))
        return splits, linearity, add(*remainder, self.form.remainder)

    @property
    def description(self) -> str:
        for reindexing in self.reindexings:
            if reindexing.reverse or reindexing.offset is not ZERO:
                return "Reverse and merge the sums" if reindexing.reverse else "Shift and merge the sums"
        return "Merge the sums"


def iter_merges(context: Context, goal: Term, form: AtomCombination) -> Iterator[SumMerge]:
    """Yield merges of all the sums, for each alignment, then merges of the sums that share a range."""
    groups: dict[tuple[Term, Term], list[Term]] = {}
    for aggregate in form.weights:
        limits = context.normalize(aggregate.args[2]), normalize_limit(context, aggregate.args[3])
        groups.setdefault(limits, []).append(aggregate)
    if not groups:
        return
    (anchor, *_), *others = groups.values()
    index = anchor.args[0]
    if any(index in term.free for term in (*form.weights, *form.weights.values())):
        index = make_fresh_index(context, index, goal)
    options = [[Reindexing(anchor, index)], *(list_reindexings(context, group[0], anchor) for group in others)]
    pending_split = None
    for choice in product(*(candidates if len(groups) <= MAX_RANGES else candidates[:1] for candidates in options)):
        pairs = zip(choice, groups.values(), strict=True)
        reindexings = [Reindexing(t, index, m.offset, m.reverse) for m, group in pairs for t in group]
        try:
            yield _make_merge(context, form, reindexings)
        except NotApplicableError:
            continue
        except CaseSplitRequired as error:
            pending_split = pending_split or error
    for group in groups.values() if others else ():
        yield _make_merge(context, form, [Reindexing(aggregate, index) for aggregate in group])
    if pending_split:
        raise pending_split


def _make_merge(context: Context, form: AtomCombination, reindexings: list[Reindexing]) -> SumMerge:
    results = [reindexing.get_result(context) for reindexing in reindexings]
    lo, hi = intersect_ranges(context, results)
    if hi is not INFINITY and context.prove_quickly(hi < lo):
        raise NotApplicableError
    weights = [form.weights[reindexing.aggregate] for reindexing in reindexings]
    body = add(*(weight * result.args[1] for weight, result in zip(weights, results, strict=True)))
    return SumMerge(form, tuple(reindexings), make_term("sum", reindexings[0].index, body, lo, hi))


@tactic
def prove_termwise(context: Context, goal: Term) -> Theorem | None:
    return run_attempts(context, goal, _iter_attempts(context, goal))


def _iter_attempts(context: Context, goal: Term) -> Iterator[Attempt]:
    form, postponed, pending_split = to_sum_combination(context, goal), [], None
    try:
        for merge in iter_merges(context, goal, form):
            postponed.append(merge)
            if make_body_context(context, merge.merged_sum).evaluator.is_always_zero(merge.merged_sum.args[1]):
                yield partial(_prove_by_merged_sign, context, goal, merge, "eq", goal.op)
                postponed.pop()
    except CaseSplitRequired as error:
        pending_split = error
    for merge in postponed:
        body_context, body = make_body_context(context, merge.merged_sum), merge.merged_sum.args[1]
        remainder = get_relation_difference(goal) - merge.merged_sum
        for relation, remainder_relation in RELATION_SPLITS.get(goal.op, ()):
            if body_context.evaluator.is_refuted(make_sign_relation(relation, body)):
                continue
            if context.evaluator.is_refuted(make_sign_relation(remainder_relation, remainder)):
                continue
            if "apply" in body.ops and "sum" not in body.ops and context.normalize(remainder) is ZERO:
                prefer_tactic(context, goal, prove_termwise.__name__)
            yield partial(_prove_by_merged_sign, context, goal, merge, relation, remainder_relation)
            break
    if pending_split:
        raise pending_split


@tactic
def prove_by_averaging(context: Context, goal: Term) -> Theorem | None:
    """Distribute the addends outside the sums equally over the terms, then compare termwise."""
    form = to_sum_combination(context, goal)
    merge = next(iter_merges(context, goal, form), None)
    if merge is None or form.remainder is ZERO or merge.merged_sum.args[3] is INFINITY:
        return None
    index, body, lo, hi = merge.merged_sum.args
    share, ones = simplify_in_context(context, form.remainder / (hi - lo + 1)), replace_body(merge.merged_sum, ONE)
    if index in share.free or ones in form.weights:
        return None
    if make_body_context(context, ones).evaluator.is_refuted(make_sign_relation(goal.op, body + share)):
        return None
    prove_side_condition(context, lo <= hi)
    if "apply" in body.ops and "sum" not in (body + share).ops:
        prefer_tactic(context, goal, prove_by_averaging.__name__)
    reindexings = (*merge.reindexings, Reindexing(ones, index))
    extended_form = AtomCombination({**form.weights, ones: share}, ZERO)
    extended_merge = SumMerge(extended_form, reindexings, replace_body(ones, body + share))
    return _prove_by_merged_sign(context, goal, extended_merge, goal.op, "eq" if goal.op == "eq" else "le")


RELATION_SPLITS = {"eq": [("eq", "eq")], "le": [("le", "le")], "lt": [("le", "lt"), ("lt", "le")]}


def prove_by_strict_sign(context: Context, goal: Term) -> Theorem | None:
    """Prove `!=` by a strict inequality, while the sums are still in written form."""
    left, right = goal.args
    is_greater = context.evaluator.estimate_sign(get_relation_difference(goal)) < 0
    return context.restate(context.prove(right < left if is_greater else left < right), goal)


def prove_sum_sign(context: Context, aggregate: Term, relation: str, method: ProofMethod = prove_fully) -> Theorem:
    return require_premises(context, sum_rules.derive_sum_sign(aggregate, relation), method)


def _prove_by_merged_sign(
    context: Context, goal: Term, merge: SumMerge, relation: str, remainder_relation: str
) -> Theorem | None:
    splits, linearity, remainder = merge.derive_equations(context)
    merged = linearity.conclusion.args[1]
    sign = prove_sum_sign(context, merged, relation)
    remainder_sign = require_theorem(collect_and_prove(context, make_sign_relation(remainder_relation, remainder)))
    if context.normalize(remainder) is ZERO:
        remainder_sign = context.mark_side_condition(remainder_sign)
    unmerged = apply_rewrite(sign, linearity, make_sign_relation(relation, linearity.conclusion.args[0]))
    theorem = prove_by_adding(context, goal, unmerged, remainder_sign, *splits)
    opening = f"{merge.description}, and compare" if len(merge.reindexings) > 1 else "Go"
    index, body = merged.args[:2]
    body_sign = make_sign_relation(relation, body)
    return context.annotate(theorem, f"{opening} term by term: ", body_sign, " for each ", index, ".")


def prove_by_merged_telescoping(
    context: Context, goal: Term, method: ProofMethod = collect_and_prove
) -> Theorem | None:
    merge = next(iter_merges(context, goal, to_sum_combination(context, goal)), None)
    if merge is None or len(merge.reindexings) < 2 or (parts := find_decomposition(context, merge.merged_sum)) is None:
        return None
    splits, linearity, remainder = merge.derive_equations(context)
    value = apply_transitivity(linearity, derive_closed_form(context, linearity.conclusion.args[1], parts))
    boundary_terms = require_theorem(method(context, make_sign_relation(goal.op, value.conclusion.args[1] + remainder)))
    theorem = prove_by_adding(context, goal, boundary_terms, to_difference_form(reverse_equation(value)), *splits)
    return context.annotate(theorem, f"{merge.description}. Their terms are the differences of ", -parts.potential, ".")


@tactic
def prove_by_summation_by_parts(context: Context, goal: Term) -> Theorem | None:
    """Apply Abel's summation: shift sums of a[k] and of a[k + 1] to the same entry, and merge them."""
    form = to_sum_combination(context, goal)
    shifts = {}
    for aggregate in form.weights:
        entries = find_applications(aggregate.args[1])
        offsets = {context.normalize(entry.args[-1] - aggregate.args[0]) for entry in entries}
        if len(offsets) != 1 or (offset := offsets.pop()).op != "num":
            return None
        shifts[aggregate] = make_number(-offset.data)
    if len(set(shifts.values())) < 2:
        return None
    index = make_fresh_index(context, next(iter(shifts)).args[0], goal)
    merge = _make_merge(context, form, [Reindexing(aggregate, index, shift) for aggregate, shift in shifts.items()])
    splits, linearity, remainder = merge.derive_equations(context)
    body = make_body_context(context, merge.merged_sum).normalize(merge.merged_sum.args[1])
    merged = replace_body(merge.merged_sum, body)
    value = apply_transitivity(linearity, equate_termwise(context, linearity.conclusion.args[1], merged))
    subgoal = require_theorem(collect_and_prove(context, make_sign_relation(goal.op, merged + remainder)))
    theorem = prove_by_adding(context, goal, subgoal, to_difference_form(reverse_equation(value)), *splits)
    return context.annotate(theorem, t"Summing by parts, it suffices that {subgoal.conclusion}.")


def prove_sum_inequality(context: Context, small: Term, large: Term, method: ProofMethod = prove_fully) -> Theorem:
    """Prove `small <= large` for two sums over the same range. `method` proves the inequality of their summands."""

    def prove_term(body_context: Context, goal: Term) -> Theorem | None:
        return body_context.restate(method(body_context, small.args[1] <= large.args[1]), goal)

    linearity = derive_equation(context, sums.derive_sum_linearity([(ONE, large), (MINUS_ONE, small)]))
    sign = prove_sum_sign(context, linearity.conclusion.args[1], "le", prove_term)
    return prove_by_adding(context, small <= large, apply_rewrite(sign, linearity, 0 <= linearity.conclusion.args[0]))


def prove_member_bound(context: Context, aggregate: Term, position: Term) -> Theorem:
    """Prove that the term at `position` is at most `aggregate`, a sum of nonnegative terms."""
    splits, other_segments = split_range(context, aggregate, position, position)
    signs = [
        prove_sum_sign(context, segment, "le") if segment.op == "sum" else prove_side_condition(context, 0 <= segment)
        for segment in other_segments
    ]
    differences = [to_difference_form(reverse_equation(split)) for split in splits]
    return prove_by_adding(context, get_term_at(aggregate, position) <= aggregate, *signs, *differences)
