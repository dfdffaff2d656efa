"""Select the tactics for sums that apply to a goal, and assign their costs."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.scheduler import Tactic
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.automation.tactics.arithmetic.integers import prove_by_small_cases
from symvc.automation.tactics.arithmetic.powers import prove_by_logarithms, prove_by_squaring
from symvc.automation.tactics.sums.abstraction import prove_by_abstracting_sums
from symvc.automation.tactics.sums.aggregates import find_aggregates
from symvc.automation.tactics.sums.binomials import prove_by_single_term
from symvc.automation.tactics.sums.closed_forms import prove_by_closed_forms
from symvc.automation.tactics.sums.comparisons import prove_by_comparison
from symvc.automation.tactics.sums.contiguity import prove_by_contiguity
from symvc.automation.tactics.sums.convergence import prove_convergence, prove_divergence
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.gram import is_squared_norm, prove_by_gram_abstraction
from symvc.automation.tactics.sums.induction import prove_by_induction
from symvc.automation.tactics.sums.means import prove_by_classical_inequalities
from symvc.automation.tactics.sums.nested import prove_by_exchanging_sums, prove_by_inner_closed_form
from symvc.automation.tactics.sums.products import prove_factorwise
from symvc.automation.tactics.sums.range_splitting import (
    prove_by_binomial_cases,
    prove_by_residues,
    prove_by_splitting_at_breakpoint,
    prove_by_symmetry,
    prove_by_unrolling,
)
from symvc.automation.tactics.sums.recurrences import prove_by_recurrence
from symvc.automation.tactics.sums.reindexing import prove_by_aligning_ranges, prove_by_joining_ranges
from symvc.automation.tactics.sums.remainders import (
    prove_by_absolute_value,
    prove_by_series_expansion,
    prove_by_series_remainder,
)
from symvc.automation.tactics.sums.sequences import (
    prove_by_linearisation,
    prove_by_member_bound,
    prove_by_normalisation,
)
from symvc.automation.tactics.sums.stirling import prove_by_stirling
from symvc.automation.tactics.sums.termwise import (
    prove_by_averaging,
    prove_by_merged_telescoping,
    prove_by_strict_sign,
    prove_by_summation_by_parts,
    prove_termwise,
)
from symvc.automation.uninterpreted import has_function_symbol
from symvc.kernel.terms import INTEGER, ZERO, Term, iter_subterms

MAX_ENUMERATED_CASES = 64
MERGED_TELESCOPING = tactic(prove_by_merged_telescoping)


def iter_applicable_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    if goal.op == "converges":
        yield Tactic(0, prove_convergence)
    elif goal.op == "not" and goal.args[0].op == "converges":
        yield Tactic(0, prove_divergence)
    elif goal.op == "ne" and find_aggregates(goal):
        yield Tactic(0, prove_by_closed_forms)
        yield Tactic(0, prove_by_strict_sign)
    elif goal.op in ("lt", "le", "eq"):
        if has_function_symbol(goal, context.search.index.rigid_symbols):
            yield Tactic(0, prove_by_recurrence)
        yield from _iter_relation_tactics(context, goal)


def _iter_relation_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    normal = context.to_sign_form(goal)
    written_forms: list[Term] = context.get_or_compute(("written forms", normal), list)
    if goal is not normal:
        written_forms.append(goal)
    # A tactic that ran on the written form of a goal rarely succeeds on its normal form.
    repeat_cost = 2 if goal is normal and written_forms else 0
    # Normalization turns a product into sums of logarithms, which may be unbounded although the product is bounded.
    has_product = any("product" in written_form.ops for written_form in written_forms)
    expansion_cost = repeat_cost if has_product and "apply" not in goal.ops else 0
    if goal.op != "eq" and not repeat_cost and any(map(is_squared_norm, find_aggregates(goal, *context.facts))):
        yield Tactic(0, prove_by_gram_abstraction)
    if not normal.ops.isdisjoint(AGGREGATE_OPS):
        if _has_few_cases(context, goal):
            yield Tactic(0, prove_by_small_cases)
        for sum_tactic in _iter_sum_tactics(goal, repeat_cost):
            yield sum_tactic._replace(cost=sum_tactic.cost + expansion_cost)
    yield from _iter_term_tactics(context, goal, repeat_cost)
    if goal is normal:
        yield from _iter_sequence_tactics(context, goal)


def _iter_sum_tactics(goal: Term, repeat_cost: int) -> Iterator[Tactic]:
    ops = goal.ops
    # Linearity and logarithms expose like terms; expanding binomials into factorials hides them.
    factorial_cost = 0 if ops.isdisjoint({"factorial", "binomial"}) else repeat_cost
    yield Tactic(factorial_cost, prove_by_joining_ranges)
    methods = (prove_termwise, prove_by_aligning_ranges)
    for method in methods if goal.op == "eq" else reversed(methods):
        yield Tactic(factorial_cost, method)
    yield Tactic(repeat_cost // 2, prove_by_closed_forms)
    yield Tactic(repeat_cost, prove_by_symmetry)
    yield Tactic(repeat_cost, MERGED_TELESCOPING)
    yield Tactic(repeat_cost // 2, prove_by_inner_closed_form)
    yield Tactic(repeat_cost, prove_by_splitting_at_breakpoint)
    if "product" in ops:
        yield Tactic(0, prove_factorwise)
    if "apply" in ops:
        yield Tactic(0, prove_by_averaging)
        yield Tactic(0, prove_by_summation_by_parts)
    yield Tactic(repeat_cost // 2, prove_by_exchanging_sums)
    yield Tactic(2, prove_by_unrolling)
    if goal.op != "eq":
        if not ops.isdisjoint({"exp", "log"}):
            yield Tactic(repeat_cost, prove_by_series_remainder)
            yield Tactic(repeat_cost, prove_by_series_expansion)
        if "abs" in ops:
            yield Tactic(repeat_cost, prove_by_absolute_value)
        is_single_sum = len(find_aggregates(goal)) == 1 and ops.isdisjoint({"apply", "product"})
        yield Tactic((not is_single_sum) + repeat_cost // 2 + factorial_cost, prove_by_comparison)
        yield Tactic(1 + repeat_cost // 2, prove_by_linearisation)
    if "apply" not in ops:
        yield Tactic(1 + ("binomial" in ops) + repeat_cost, prove_by_averaging)
    subterms = iter_subterms(goal, under_binders=False)
    if repeat_cost and any(part.op == "exp" and find_aggregates(part) for part in subterms):
        yield Tactic(0 if "apply" in ops else repeat_cost, prove_by_logarithms)


def _iter_term_tactics(context: Context, goal: Term, repeat_cost: int) -> Iterator[Tactic]:
    ops, has_aggregates, is_inequality = goal.ops, bool(find_aggregates(goal)), goal.op != "eq"
    is_combinatorial = not ops.isdisjoint({"binomial", "factorial"})
    has_log_factorial = any(part.op == "log" and "factorial" in part.ops for part in iter_subterms(goal))
    is_logarithmic = has_log_factorial and not has_aggregates
    if "binomial" in ops or "pow" in ops:
        yield Tactic(repeat_cost if has_aggregates else 0, prove_by_contiguity)
    if "floor" in ops and (is_combinatorial or has_aggregates):
        yield Tactic(repeat_cost + has_aggregates, prove_by_residues)
    if is_inequality and ("binomial" in ops or ({"factorial", "exp"} <= ops and "log" not in ops)):
        yield Tactic(repeat_cost // 2, prove_by_single_term)
    if is_inequality and "binomial" in ops and not repeat_cost:
        yield Tactic(1, prove_by_binomial_cases)
    if is_logarithmic or ("apply" in ops and any(map(_is_recurrence, context.facts))):
        yield Tactic(repeat_cost // 2, prove_by_induction)
    else:
        yield Tactic(1 + repeat_cost // 2 if is_combinatorial or has_aggregates else 3, prove_by_induction)
    if is_inequality and is_logarithmic:
        yield Tactic(0, prove_by_stirling)


def _iter_sequence_tactics(context: Context, goal: Term) -> Iterator[Tactic]:
    ops = goal.ops
    has_sum_hypothesis = any(_is_sum_bound(fact) for fact in context.facts)
    if not ops.isdisjoint(AGGREGATE_OPS | {"apply"}) or has_sum_hypothesis:
        yield Tactic(0, prove_by_abstracting_sums)
    if "apply" in ops and "sum" in ops:
        yield Tactic(1, prove_by_squaring)
    if "apply" in ops and ("sum" in ops or has_sum_hypothesis):
        yield Tactic(0, prove_by_member_bound)
    if goal.op != "eq" and (("sum" in ops and "apply" in ops) or has_sum_hypothesis):
        yield Tactic(0, prove_by_classical_inequalities)
    if "sum" in ops and has_sum_hypothesis:
        yield Tactic(0, prove_by_normalisation)


def _has_few_cases(context: Context, goal: Term) -> bool:
    intervals = [context.ranges.get_range(n) for n in goal.free if n.sort == INTEGER]
    return len(goal.free) == 1 and any(
        lo is not None and hi is not None and hi - lo < MAX_ENUMERATED_CASES for lo, hi, _, _ in intervals
    )


def _is_sum_bound(fact: Term) -> bool:
    """Return whether `fact` constrains a sum of sequence entries by more than its sign."""
    if fact.op not in ("lt", "le", "eq") or not {"sum", "apply"} <= fact.ops:
        return False
    return fact.op == "eq" or fact.args[0] is not ZERO


def _is_recurrence(fact: Term) -> bool:
    functions = [part.args[0] for part in iter_subterms(fact) if part.op == "apply"] if fact.op == "forall" else []
    return len(set(functions)) < len(functions)
