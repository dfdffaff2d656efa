"""Side conditions that depend on the positions at which a variable occurs in a term."""

from collections.abc import Callable

from symvc.kernel.terms import (
    BINDERS,
    INFINITY,
    TRUE,
    Sort,
    Term,
    get_free_variables,
    get_guard_bounds,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_term,
    make_variable,
    rename_bound_variable,
)
from symvc.kernel.theorem import make_integer_condition, require

BoundsEstimator = Callable[[Term], tuple[Term, Term]]  # returns candidate lower and upper bounds of a term


def get_index_limits(binder: Term) -> tuple[Term, Term] | None:
    """Return the first and last value of the variable of `binder`, or None unless it ranges over finitely many
    integers.
    """
    index, body = binder.args[:2]
    if binder.op in ("sum", "product"):
        return None if binder.args[3] is INFINITY else (binder.args[2], binder.args[3])
    lo, hi = get_guard_bounds(index, body)
    return None if lo is None or hi is None else (lo, hi)


def quantify_over_binder(binder: Term, formula: Term) -> Term:
    """Return the formula that `formula` holds at each value of the variable of `binder`."""
    index, index_limits = binder.args[0], get_index_limits(binder)
    if index not in formula.free:
        return formula
    if index_limits is None:
        return make_forall(index, formula)
    integer_condition = make_integer_condition(*index_limits) if binder.op in ("sum", "product") else TRUE
    return make_and(integer_condition, make_forall(index, make_implies(make_between(index, *index_limits), formula)))


def get_occurrence_condition(
    term: Term, variable: Term, get_condition: Callable[[Term], Term | None], *context_terms: Term
) -> Term:
    """Return the condition under which `variable` occurs in `term` only at allowed positions.

    `get_condition` returns the condition for an allowed subterm, or None. Conditions may mention `context_terms`, whose
    variables no binder captures.
    """
    if variable not in term.free:
        return TRUE
    if (condition := get_condition(term)) is not None:
        return condition
    require(term is not variable, t"variable {variable} occurs outside the positions that the rule allows")
    if term.op not in BINDERS:
        return make_and(*(get_occurrence_condition(arg, variable, get_condition, *context_terms) for arg in term.args))
    term = rename_bound_variable(term, variable, *context_terms)
    body_condition = quantify_over_binder(
        term, get_occurrence_condition(term.args[1], variable, get_condition, *context_terms)
    )
    require(
        variable not in body_condition.free,
        t"side condition {body_condition} of binder {term} depends on variable {variable}",
    )
    return make_and(
        body_condition,
        *(get_occurrence_condition(arg, variable, get_condition, *context_terms) for arg in term.args[2:]),
    )


def transform_occurrences(
    term: Term, target_variables: set[Term], transform: Callable[[Term], Term | None], *context_terms: Term
) -> Term:
    """Replace the maximal subterms of `term` that `transform` accepts. They must cover all of `target_variables`."""
    if target_variables.isdisjoint(term.free):
        return term
    if (result := transform(term)) is not None:
        return result
    require(term.op != "var", t"variable {term} occurs outside the subterms that the rule can transform")
    term = rename_bound_variable(term, *target_variables, *context_terms) if term.op in BINDERS else term
    return make_term(
        term.op,
        *(transform_occurrences(arg, target_variables, transform, *context_terms) for arg in term.args),
        data=term.data,
    )


def get_boundedness_condition(term: Term, varying: frozenset[Term], bounds: BoundsEstimator) -> Term:
    """Return a condition under which `term` is bounded over all values of the `varying` variables."""
    if varying.isdisjoint(term.free) or term.op in ("indicator", "sign"):
        return TRUE
    match term.op, term.args:
        case "add" | "mul" | "max" | "min" | "abs" | "exp" | "floor", args:
            return make_and(*(get_boundedness_condition(arg, varying, bounds) for arg in args))
        case "pow", (base, exponent) if varying.isdisjoint(exponent.free):
            if exponent.op != "num" or exponent.data >= 0:
                return make_and(
                    TRUE if exponent.op == "num" else 0 <= exponent, get_boundedness_condition(base, varying, bounds)
                )
        case "pow", (base, exponent) if varying.isdisjoint(base.free):
            return make_and(0 < base, get_boundedness_condition(exponent, varying, bounds))
        case "expect" | "sup" | "sum" | "product", _ if INFINITY not in term.args:
            return get_body_boundedness_condition(term, varying, bounds)
    if term.op == "apply":  # generalise over its element arguments
        general_args = list(term.args)
        for position, arg in enumerate(general_args):
            if isinstance(sort := arg.sort, Sort):
                general_args[position] = make_fresh_variable(make_variable(f"u{position}", sort), [term])
                varying |= {general_args[position]}
        term = make_term("apply", *general_args)
    lo, hi = bounds(term)
    require(varying.isdisjoint(lo.free | hi.free), t"bounds {lo} and {hi} of {term} depend on a variable in {varying}")
    condition = make_and(lo <= term, term <= hi)
    for variable in get_free_variables(term):
        condition = make_forall(variable, condition) if variable in varying else condition
    return condition


def get_body_boundedness_condition(binder: Term, varying: frozenset[Term], bounds: BoundsEstimator) -> Term:
    """Return a condition under which the body of `binder`, at every value of its variable, and a sum's limits are
    bounded.
    """
    binder = rename_bound_variable(binder, *varying)
    index, body, index_limits = binder.args[0], binder.args[1], get_index_limits(binder)
    body = body.args[1] if binder.op == "sup" else body
    if index_limits and varying.isdisjoint(index_limits[0].free | index_limits[1].free):
        return quantify_over_binder(binder, get_boundedness_condition(body, varying, bounds))
    limit_conditions = (
        get_boundedness_condition(limit, varying, bounds) for limit in binder.args[2:] if binder.op != "expect"
    )
    return make_and(*limit_conditions, get_boundedness_condition(body, varying | {index}, bounds))
