"""Symbolic derivatives, the mean value theorem and the interior minimum rule."""

from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Term,
    add,
    eq,
    iter_subterms,
    log,
    make_and,
    make_between,
    make_forall,
    make_fresh_variable,
    make_implies,
    make_or,
    make_term,
    mul,
    ne,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem, is_integer_valued, make_integer_condition, make_theorem, require


def differentiate_term(term: Term, x: Term) -> Term:
    """Return the derivative of `term` in `x`, valid wherever `get_regularity_condition(term, x, smooth=True)` holds."""
    if x not in term.free:
        return ZERO
    match term.op, term.args:
        case "var", _:
            return ONE
        case "add", args:
            return add(*(differentiate_term(arg, x) for arg in args))
        case "mul", args:
            dependent_positions = (position for position, arg in enumerate(args) if x in arg.free)
            return add(
                *(
                    mul(*args[:position], differentiate_term(args[position], x), *args[position + 1 :])
                    for position in dependent_positions
                )
            )
        case "pow", (u, v) if x not in v.free:
            return v * u ** (v - 1) * differentiate_term(u, x)
        case "pow", (u, v):
            return term * differentiate_term(v * log(u), x)
        case op, (u,) if derivative := OPERATORS[op].derivative:
            return mul(derivative(term, u), differentiate_term(u, x))
        case "sum", (index, body, lo, hi) if _has_fixed_range(term, x):
            return make_term("sum", index, differentiate_term(body, x), lo, hi)
        case "integral", (y, body, lo, hi) if x not in body.free - {y}:
            ends = ((sign, limit) for sign, limit in ((1, hi), (-1, lo)) if x in limit.free)
            return add(*(sign * substitute(body, {y: limit}) * differentiate_term(limit, x) for sign, limit in ends))
        case "apply" | "derivative", _:
            y, function, argument = _split_composition(term, x)
            return make_term("derivative", y, function, argument) * differentiate_term(argument, x)
    raise RuleError(f"cannot differentiate operator {term.op!r} with respect to {x}")


def _split_composition(term: Term, x: Term) -> tuple[Term, Term, Term]:
    """Return a variable y, a function of y alone, and the function of `x` for which y stands in `term`."""
    positions = [position for position, arg in enumerate(term.args) if x in arg.free]
    if term.op == "derivative" and x is term.args[0]:
        positions = [2]
    require(len(positions) == 1 and "element" not in term.ops, t"{term} is not a function of one number in {x}")
    y = make_fresh_variable(x, [term], REAL)
    if term.op == "derivative" and positions == [1]:  # a mixed partial derivative
        return y, substitute(term, {x: y}), x
    args = (y if position in positions else arg for position, arg in enumerate(term.args))
    return y, make_term(term.op, *args), term.args[positions[0]]


def _has_fixed_range(summation: Term, x: Term) -> bool:
    index, _, lo, hi = summation.args
    return hi is not INFINITY and x not in lo.free | hi.free and index not in lo.free | hi.free


def get_regularity_condition(term: Term, x: Term, smooth: bool) -> Term:
    """Return a condition that, if true on an interval of `x`, makes `term` continuous there, or differentiable if
    `smooth`.
    """
    return make_and(
        *(
            _get_operator_regularity(subterm, x, smooth)
            for subterm in iter_subterms(term, under_binders=False)
            if x in subterm.free
        )
    )


def _get_operator_regularity(term: Term, x: Term, smooth: bool) -> Term:
    match term.op, term.args:
        case "var" | "add" | "mul", _:
            return TRUE
        case op, args if (regularity := OPERATORS[op].regularity) and (OPERATORS[op].derivative or not smooth):
            condition: Term = regularity(term, *args)
            return condition
        case "pow", (u, v) if v.op == "num" and is_integer_valued(v):
            return TRUE if v.data >= 0 else ne(0, u)
        case "pow", (u, v) if is_integer_valued(v) and x not in v.free:
            return make_or(0 <= v, ne(0, u))
        case "pow", (u, v):
            return 0 < u if smooth else make_or(0 < u, make_and(0 <= u, 0 < v))
        case "sum", (index, body, lo, hi) if _has_fixed_range(term, x):
            return make_and(
                make_integer_condition(lo, hi),
                make_forall(
                    index, make_implies(make_between(index, lo, hi), get_regularity_condition(body, x, smooth))
                ),
            )
        case "integral", (y, body, lo, hi) if x not in body.free - {y}:
            continuity = get_regularity_condition(body, y, smooth=False)
            at_limits = (substitute(continuity, {y: limit}) for limit in (lo, hi) if x in limit.free)
            return make_and(make_term("convergent", *term.args), *at_limits)
        case "apply" | "derivative", _:
            return make_term("differentiable", *_split_composition(term, x))
    raise RuleError(f"operator {term.op!r} has no regularity condition in {x} (smooth={smooth})")


def _make_segment_condition(f: Term, x: Term, a: Term, b: Term, interior_formula: Term) -> Term:
    require(
        x.op == "var" and x.sort == REAL and x not in a.free | b.free,
        t"{x} must be a real variable that is not free in the endpoints {a} and {b}",
    )
    continuity = get_regularity_condition(f, x, smooth=False)
    interior_condition = make_forall(
        x, make_implies(make_and(a < x, x < b), make_and(get_regularity_condition(f, x, smooth=True), interior_formula))
    )
    return make_and(substitute(continuity, {x: a}), substitute(continuity, {x: b}), interior_condition)


def derive_mean_value(f: Term, x: Term, a: Term, b: Term, relation: str) -> Theorem:
    """Derive that if `0 relation f'` holds between `a` and `b`, then `f(a) relation f(b)`, for "lt", "le" or "eq"."""
    require(relation in ("lt", "le", "eq"), t"relation must be 'lt', 'le' or 'eq', got {relation!r}")
    condition = make_and(
        a < b, _make_segment_condition(f, x, a, b, make_term(relation, ZERO, differentiate_term(f, x)))
    )
    return make_theorem(
        "mean value", make_implies(condition, make_term(relation, substitute(f, {x: a}), substitute(f, {x: b})))
    )


def derive_interior_minimum(f: Term, x: Term, a: Term, b: Term, point: Term, relation: str) -> Theorem:
    """Derive `0 relation f` at `point` in (a, b), if it holds at each local minimum and `f` is nonnegative at `a` and
    `b`.
    """
    require(relation in ("lt", "le"), t"relation must be 'lt' or 'le', got {relation!r}")
    slope = differentiate_term(f, x)
    at_minima = make_implies(make_and(eq(0, slope), 0 <= differentiate_term(slope, x)), make_term(relation, ZERO, f))
    segment_condition = _make_segment_condition(
        f, x, a, b, make_and(get_regularity_condition(slope, x, smooth=True), at_minima)
    )
    condition = make_and(
        a < point, point < b, 0 <= substitute(f, {x: a}), 0 <= substitute(f, {x: b}), segment_condition
    )
    return make_theorem(
        "interior minimum", make_implies(condition, make_term(relation, ZERO, substitute(f, {x: point})))
    )
