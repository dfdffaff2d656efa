"""The terms of calculus. Each binds a real variable.

    numbers     derivative (x, f, point); integral (x, f, lo, hi); limit (t, f), as t increases without bound
    formulas    differentiable (x, f, point); convergent (x, f, lo, hi); tends (t, f, value), where value may be oo
                near (x, formula, point): it holds on an open interval around the point
                eventually (t, formula): it holds for all large t
                almost (x, formula, lo, hi): it holds between the limits, except on a set of measure zero
    written     lim (x, f, point) and tendsto (x, f, point, value), whose data is the direction: "+", "-" or "+-"

Every other limit is lowered to one in t, by x = point + 1/t, point - 1/t, -t or floor(t). The integral is the oriented
gauge integral, which extends both Lebesgue's and the improper Riemann integral. Every function is taken to be
measurable. A derivative, integral or limit that does not exist has the value 0, and
`definedness.get_definedness_condition` excludes that case.
"""

from symvc.kernel.terms import INFINITY, MINUS_INFINITY, TRUE, Term, make_and, make_forall, make_implies, make_term

CALCULUS_TERMS = frozenset({"derivative", "integral", "limit"})
CALCULUS_FORMULAS = frozenset({"differentiable", "convergent", "tends", "near", "eventually", "almost"})
CALCULUS_OPS = CALCULUS_TERMS | CALCULUS_FORMULAS | {"lim", "tendsto"}


def has_calculus(*terms: Term) -> bool:
    return any(not CALCULUS_OPS.isdisjoint(term.ops) for term in terms)


def is_infinite(limit: Term) -> bool:
    return limit is INFINITY or limit is MINUS_INFINITY


def make_tends(t: Term, function: Term, value: Term) -> Term:
    if value is MINUS_INFINITY:
        return make_term("tends", t, -function, INFINITY)
    return make_term("tends", t, function, value)


def make_local(op: str, variable: Term, formula: Term, *limits: Term) -> Term:
    """Return `formula` under the quantifier `op`, which is "near", "eventually" or "almost"."""
    return TRUE if formula is TRUE else make_term(op, variable, formula, *limits)


def make_convergent(integral: Term) -> Term:
    return make_term("convergent", *integral.args)


def make_order(relation: str, lo: Term, hi: Term) -> Term:
    """Return `lo relation hi`, for "lt" or "le", where `lo` may be -oo and `hi` may be oo."""
    return TRUE if lo is MINUS_INFINITY or hi is INFINITY else make_term(relation, lo, hi)


def make_interior(x: Term, lo: Term, hi: Term) -> Term:
    return make_and(make_order("lt", lo, x), make_order("lt", x, hi))


def quantify_between(x: Term, formula: Term, lo: Term, hi: Term) -> Term:
    """Return that `formula` holds for each `x` strictly between `lo` and `hi`, which may be in either order."""
    orders = [(lo, hi)] if is_infinite(lo) or is_infinite(hi) else [(lo, hi), (hi, lo)]
    return make_and(*(make_forall(x, make_implies(make_interior(x, *order), formula)) for order in orders))


def make_approach(t: Term, endpoint: Term, side: int) -> Term:
    """Return the function of `t` that tends to `endpoint`: from above if `side` is 1, and from below if it is -1."""
    if is_infinite(endpoint):
        return t if endpoint is INFINITY else -t
    return endpoint + side / t
