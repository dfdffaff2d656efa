"""Split ranges into segments: at breakpoints of the summand, by symmetry, by residue, or into single terms."""

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.inversion import get_coefficients
from symvc.automation.logic import PROPOSITIONAL_RLIMIT, prove_by_cases
from symvc.automation.order_rules import apply_transitivity, derive_zero_product, make_sign_relation
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.sums.aggregates import (
    MAX_EXPANDED_TERMS,
    find_unexpanded_aggregates,
    make_body_context,
    make_fresh_index,
    replace_limits,
    to_sum_combination,
)
from symvc.automation.tactics.sums.closed_forms import iter_known_sums
from symvc.automation.tactics.sums.decorators import RewriteStep, rewrite_tactic, tactic
from symvc.automation.tactics.sums.proof_steps import (
    collect_and_prove,
    derive_equation,
    equate_termwise,
    prove_by_adding,
    require_theorem,
    rewrite_right_side,
    to_difference_form,
)
from symvc.automation.tactics.sums.reindexing import Reindexing
from symvc.automation.tactics.sums.telescoping import derive_closed_form, find_decomposition
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.terms import (
    INFINITY,
    INTEGER,
    ZERO,
    Term,
    eq,
    get_relation_difference,
    iter_subterms,
    make_and,
    make_between,
    make_implies,
    make_or,
    make_term,
    make_variable,
    negate_formula,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_case_split,
    apply_discharge,
    apply_instantiation,
    apply_modus_ponens,
    derive_assumption,
    is_integer_valued,
)

MAX_MODULUS, MAX_UNROLLED = 4, 400


@rewrite_tactic
def prove_by_splitting_at_breakpoint(context: Context, goal: Term) -> RewriteStep | None:
    """Split a range where, for example, the argument of an absolute value changes sign or a binomial vanishes."""
    for aggregate in find_unexpanded_aggregates(context, goal):
        index, body, lo, hi = aggregate.args
        is_piecewise = not body.ops.isdisjoint({"abs", "max", "min", "indicator"})  # justifies a case split
        if "apply" in body.ops:
            continue
        for condition in make_body_context(context, aggregate).simplifier.get_unresolved_conditions(body):
            if condition.op not in ("lt", "le") or index not in condition.free:
                continue
            point = _find_breakpoint(context, condition, index)
            if point is not None and (is_piecewise or context.prove_quickly(make_between(point, lo - 1, hi))):
                split = derive_equation(context, sum_rules.derive_split(aggregate, point))
                return RewriteStep([split], ("Split the range at ", point, "."))
    return None


def _find_breakpoint(context: Context, condition: Term, index: Term) -> Term | None:
    """Return the last value of `index` before the linear `condition` changes its truth value."""
    match get_coefficients(context.normalize(get_relation_difference(condition)), index, 1):
        case [constant, slope] if slope.op == "num":
            root = -constant / slope
            includes_root = (slope.data < 0) == (condition.op == "le")
            is_root_ambiguous = slope.data > 0 and not is_integer_valued(context.normalize(root))
            if includes_root or is_root_ambiguous:
                return context.normalize(make_term("floor", root))
            return context.normalize(-make_term("floor", -root) - 1)
    return None


@tactic
def prove_by_symmetry(context: Context, goal: Term) -> Theorem | None:
    """Add a prefix of a symmetric row to its mirror image, if `goal` contains both, or half of the row."""
    form = to_sum_combination(context, goal)
    for aggregate, weight in form.weights.items():
        index, body, lo, hi = aggregate.args
        rows = [part.args[0] for part in iter_subterms(body) if part.op == "binomial" and part.args[1] is index]
        if lo is not ZERO or hi is INFINITY or not rows or index in rows[0].free:
            continue
        n = rows[0]
        row, mirror = replace_limits(aggregate, lo, n), replace_limits(aggregate, lo, context.normalize(n - hi - 1))
        similar_sums = (other for other in form.weights if other.args[:3] == aggregate.args[:3])
        mirror_sums = [other for other in similar_sums if context.normalize(other.args[3] - mirror.args[3]).op == "num"]
        if not mirror_sums or not context.normalize(n - hi).free:
            continue
        if not (parts := find_decomposition(context, row, iter_known_sums)):
            continue
        split = derive_equation(context, sum_rules.derive_split(row, hi))
        reversal = Reindexing(replace_limits(aggregate, hi + 1, n), index, n, reverse=True)
        equality = equate_termwise(context, reversal.get_result(context), mirror)
        value = reverse_equation(derive_closed_form(context, row, parts))
        halves = rewrite_right_side(split, *reversal.derive_equations(context), equality)
        identity = context.mark_side_condition(apply_transitivity(value, halves))
        scale = weight / 2 if mirror_sums[0] is aggregate else weight
        scaled = derive_zero_product(to_difference_form(identity), scale)
        subgoal = make_sign_relation(goal.op, get_relation_difference(goal) - scaled.conclusion.args[1])
        theorem = prove_by_adding(context, goal, require_theorem(collect_and_prove(context, subgoal)), scaled)
        return context.annotate(theorem, t"By symmetry, {identity.conclusion}.")
    return None


@tactic
def prove_by_binomial_cases(context: Context, goal: Term) -> Theorem | None:
    """Split on whether a binomial lies inside Pascal's triangle, preserving the written form of `goal`."""
    for binomial in (part for part in iter_subterms(goal, under_binders=False) if part.op == "binomial"):
        for condition in context.simplifier.get_unresolved_conditions(binomial):
            if condition.op == "le":
                return prove_by_cases(context, condition, goal)
    return None


@tactic
def prove_by_residues(context: Context, goal: Term) -> Theorem | None:
    """Split on the residue of n modulo m, where `goal` contains floor(n/m)."""
    for floor in (part for part in iter_subterms(goal) if part.op == "floor" and len(part.free) == 1):
        (n,) = floor.free
        slope = (get_coefficients(context.normalize(floor.args[0]), n, 1) or [ZERO])[-1]
        if n.sort == INTEGER and n in goal.free and slope.op == "num" and 1 < slope.data.q <= MAX_MODULUS:
            return _prove_each_residue(context, goal, n, int(slope.data.q))
    return None


def _enumerate_residues(n: Term, modulus: int) -> Theorem:
    """Derive that the residue of `n` is one of 0 to `modulus` - 1, if it lies in that range.

    Z3 gets a single bounded integer: with the unbounded `n` and its quotient, its search may not terminate.
    """
    r = make_variable("r", INTEGER)
    cases = make_implies(make_and(0 <= r, r < modulus), make_or(*(eq(r, value) for value in range(modulus))))
    enumeration = require_theorem(derive_by_arithmetic([], cases, PROPOSITIONAL_RLIMIT, integers=True))
    return apply_instantiation(enumeration, {r: n - modulus * make_term("floor", n / modulus)})


def _prove_each_residue(context: Context, goal: Term, n: Term, modulus: int) -> Theorem:
    q, branches = make_fresh_index(context, make_variable("q", INTEGER), goal), []
    for case in (eq(n, modulus * q + residue) for residue in range(modulus)):
        theorem = require_theorem(context.with_assumptions(case).prove(goal))
        branch = context.annotate(apply_discharge(case, theorem), t"Case {case}:")
        branches.append(apply_instantiation(require_theorem(branch), {q: make_term("floor", n / modulus)}))
    *others, last = (branch.conclusion.args[0] for branch in branches)
    exclusions = [derive_assumption(negate_formula(case)) for case in others]
    remaining = derive_by_arithmetic([_enumerate_residues(n, modulus), *exclusions], last, PROPOSITIONAL_RLIMIT)
    theorem = apply_modus_ponens(branches.pop(), require_theorem(remaining))
    for case in reversed(others):
        theorem = apply_case_split(case, apply_modus_ponens(branches.pop(), derive_assumption(case)), theorem)
    return theorem


@rewrite_tactic
def prove_by_unrolling(context: Context, goal: Term) -> RewriteStep | None:
    """Split a sum of fewer than `MAX_UNROLLED` terms into segments that the normal form expands."""
    for aggregate in find_unexpanded_aggregates(context, goal):
        count = INFINITY if aggregate.args[3] is INFINITY else context.normalize(aggregate.args[3] - aggregate.args[2])
        if count.op == "num" and count.data < MAX_UNROLLED:
            splits, tail = [], aggregate
            for _ in range(int(count.data) // MAX_EXPANDED_TERMS):
                rule = sum_rules.derive_split(tail, tail.args[2] + (MAX_EXPANDED_TERMS - 1))
                splits.append(derive_equation(context, rule))
                tail = replace_limits(tail, tail.args[2] + MAX_EXPANDED_TERMS, tail.args[3])
            return RewriteStep([rewrite_right_side(*splits)], ("Write out the terms.",))
    return None
