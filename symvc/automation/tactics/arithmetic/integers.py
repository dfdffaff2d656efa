"""Tactics for integers: enumerate the first few values, and treat the remaining ones as reals."""

from collections.abc import Iterator
from functools import partial

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.logic import prove_by_cases
from symvc.automation.order_rules import derive_at_least_one, derive_floor_bounds
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.search_state import Attempt
from symvc.automation.tactics.arithmetic.abstraction import iter_range_facts
from symvc.automation.tactics.arithmetic.substitution import VariableChange
from symvc.kernel.terms import (
    INTEGER,
    RELATIONS,
    Term,
    get_free_variables,
    iter_subterms,
    make_number,
    make_variable,
    negate_formula,
)
from symvc.kernel.theorem import Theorem, apply_case_split, is_integer_valued

MAX_CASES, MAX_GROUND_CASES = 12, 1000  # values to enumerate; a ground case has no variables left
PREFIX_LENGTHS = (1, 3, 8, 40)


def prove_by_small_cases(context: Context, goal: Term) -> Theorem | None:
    return context.search.try_in_order(_iter_split_attempts(context, goal))


def _iter_split_attempts(context: Context, goal: Term) -> Iterator[Attempt]:
    integers = [n for n in get_free_variables(goal) if n.sort == INTEGER]
    for n in integers:
        lo, hi, _, _ = context.ranges.get_range(n)
        if lo is not None and hi is not None and hi - lo < (MAX_GROUND_CASES if len(goal.free) == 1 else MAX_CASES):
            yield partial(prove_by_enumeration, context, n, int(lo.p), int(hi.p), goal)
            return
    for prefix_length in PREFIX_LENGTHS if len(goal.free) == 1 else PREFIX_LENGTHS[:2]:
        for n in integers:
            lo, hi, _, _ = context.ranges.get_range(n)
            if lo is not None:
                yield partial(_prove_tail_and_prefix, context, n, int(lo.p), int(lo.p) + prefix_length, goal)
            elif prefix_length == 1:
                yield partial(prove_by_cases, context, make_number(0 if hi is None or hi >= 0 else hi) <= n, goal)
        for fact in context.iter_relations() if prefix_length == 1 else ():
            term = fact.conclusion.args[1]
            relates_variables = term.size < 9 and len(term.free & goal.free) > 1
            if fact.conclusion.op == "le" and is_integer_valued(term) and relates_variables:
                yield partial(context.search.run_with_cost, 1, partial(prove_by_cases, context, 1 <= term, goal))


def _prove_tail_and_prefix(context: Context, n: Term, lo: int, start: int, goal: Term) -> Theorem | None:
    tail_condition = make_number(start) <= n
    tail = context.with_assumptions(tail_condition).prove(goal, cost=1)
    if tail is None:
        return None
    prefix = prove_by_enumeration(context.with_assumptions(negate_formula(tail_condition)), n, lo, start - 1, goal)
    if prefix is None:
        return None
    return apply_case_split(tail_condition, context.annotate(tail, t"For {tail_condition}:") or tail, prefix)


def prove_by_enumeration(context: Context, n: Term, lo: int, hi: int, goal: Term) -> Theorem | None:
    """Prove `goal` for each value of `n`. `context` must imply `lo <= n <= hi`."""

    def bisect_range(inner: Context, lo: int, hi: int) -> Theorem | None:
        if lo >= hi:
            return inner.prove(goal)
        middle = (lo + hi + 1) // 2
        upper = make_number(middle) <= n
        below = bisect_range(inner.with_assumptions(negate_formula(upper)), lo, middle - 1)
        above = below and bisect_range(inner.with_assumptions(upper), middle, hi)
        return below and above and apply_case_split(upper, above, below)

    theorem = bisect_range(context, lo, hi)
    if lo == hi:
        return theorem
    return context.annotate(theorem and context.with_reasons(theorem), "Check each ", n, f" from {lo} to {hi}.")


def prove_by_floor_elimination(context: Context, goal: Term) -> Theorem | None:
    """Replace a floor with an integer variable and its two bounds."""
    formulas = [goal, *(formula for formula in context.facts if formula.op in RELATIONS and formula.free & goal.free)]
    floors = [part for part in iter_subterms(*formulas, under_binders=False) if part.op == "floor" and part.free]
    if not floors:
        return None
    floor, variable = floors[0], context.make_fresh_variable(make_variable("k", INTEGER), goal)
    facts = [*split_conjunction(derive_floor_bounds(floor.args[0])), *iter_range_facts(context, floor)]
    change = VariableChange(variable, floor, floor, variable, facts)
    return change.prove(context, goal, partial(_prove_by_fractional_part, floor, variable))


def _prove_by_fractional_part(floor: Term, integer_part: Term, context: Context, goal: Term) -> Theorem | None:
    """Prove `goal`; if other floors remain, express a real variable by its fractional part to extract the integer."""
    if theorem := context.prove(goal):
        return theorem
    fraction, definition = context.make_fresh_variable(make_variable("f"), goal), floor.args[0] - integer_part
    bounds = [context.prove_quickly(0 <= definition), context.prove_quickly(definition < 1)]
    for x in get_free_variables(floor) if "floor" in goal.ops and all(bounds) else ():
        if x.sort != INTEGER and (values := guess_solutions(definition, x, fraction)):
            return VariableChange(fraction, definition, x, values[0], list(filter(None, bounds))).prove(context, goal)
    return None


def prove_by_rounding(context: Context, goal: Term) -> Theorem | None:
    """Prove an integer-valued term nonnegative by proving it greater than -1."""
    term = goal.args[1]
    if goal.op != "le" or "floor" not in term.ops or not is_integer_valued(term):
        return None
    above = context.prove(0 < term + 1)
    return context.restate(above and derive_at_least_one(above), goal)
