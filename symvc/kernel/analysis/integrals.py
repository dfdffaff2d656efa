"""The rules for integrals that hold for finite and infinite limits alike. The others are entries of the library.

A rule that takes `ends` needs the value of a function at each limit of integration. A value of None stands for the
function's own value there, where it must be continuous; any other is its limit from inside the interval.
"""

from collections.abc import Iterator, Sequence

from symvc.kernel.analysis.language import (
    is_infinite,
    make_approach,
    make_convergent,
    make_interior,
    make_order,
    make_tends,
    quantify_between,
)
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.terms import (
    TRUE,
    ZERO,
    Term,
    add,
    eq,
    make_and,
    make_forall,
    make_implies,
    make_or,
    make_term,
    ne,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import Theorem, make_theorem, require

type Ends = tuple[Term | None, Term | None]
SIDES = (1, -1)  # the direction of the interior from the lower limit, and from the upper


def _unpack(binder: Term, *constants: Term | None, op: str = "integral") -> tuple[Term, Term, Term, Term]:
    """Return the variable, body and limits of `binder`. The variable must not be free in the limits or `constants`."""
    require(binder.op == op, t"expected the operator {op!r}, got {binder}")
    x, body, lo, hi = binder.args
    is_fresh = all(term is None or x not in term.free for term in (lo, hi, *constants))
    require(is_fresh, t"variable {x} occurs free in one of {(lo, hi, *constants)}")
    return x, body, lo, hi


def _make_value_rule(name: str, condition: Term, integral: Term, value: Term) -> Theorem:
    return make_theorem(name, make_implies(condition, make_and(make_convergent(integral), eq(integral, value))))


def _make_derivative_condition(integral: Term, antiderivative: Term) -> Term:
    x, body, lo, hi = integral.args
    regularity = get_regularity_condition(antiderivative, x, smooth=True)
    return quantify_between(x, make_and(regularity, eq(differentiate_term(antiderivative, x), body)), lo, hi)


def _make_continuity_condition(function: Term, x: Term, endpoint: Term) -> Term:
    require(not is_infinite(endpoint), t"{function} has no value at the infinite limit {endpoint}")
    return substitute(get_regularity_condition(function, x, smooth=False), {x: endpoint})


def _iter_end_values(integral: Term, function: Term, ends: Ends) -> Iterator[tuple[Term, Term]]:
    """Yield the value of `function` at each limit of `integral`, and the condition for that value."""
    x, _, lo, hi = integral.args
    for endpoint, side, value in zip((lo, hi), SIDES, ends, strict=True):
        if value is None:
            condition = _make_continuity_condition(function, x, endpoint)
            yield substitute(function, {x: endpoint}), condition
        else:
            limit = make_tends(x, substitute(function, {x: make_approach(x, endpoint, side)}), value)
            yield value, make_and(make_order("lt", lo, hi), limit)


def make_end_density(integral: Term, position: int) -> Term:
    """Return the integrand of `integral` after the change of variable that moves its limit at `position` to oo."""
    x, body, *limits = integral.args
    density = substitute(body, {x: make_approach(x, limits[position], SIDES[position])})
    return density if is_infinite(limits[position]) else density * x**-2


def derive_fundamental_theorem(integral: Term, antiderivative: Term, ends: Ends) -> Theorem:
    _unpack(integral, *ends)
    (start, start_condition), (end, end_condition) = _iter_end_values(integral, antiderivative, ends)
    condition = make_and(_make_derivative_condition(integral, antiderivative), start_condition, end_condition)
    return _make_value_rule("fundamental theorem", condition, integral, end - start)


def derive_divergence(integral: Term, antiderivative: Term, position: int) -> Theorem:
    """Derive that `integral` diverges if `antiderivative` has no finite limit at the endpoint at `position`."""
    x, _, lo, hi = _unpack(integral)
    function = substitute(antiderivative, {x: make_approach(x, (lo, hi)[position], SIDES[position])})
    has_no_limit = negate_formula(make_term("tends", x, function, make_term("limit", x, function)))
    condition = make_and(make_order("lt", lo, hi), _make_derivative_condition(integral, antiderivative), has_no_limit)
    return make_theorem("fundamental theorem", make_implies(condition, negate_formula(make_convergent(integral))))


def derive_integral_linearity(integral: Term, weighted_integrals: Sequence[tuple[Term, Term]]) -> Theorem:
    """Derive that `integral` is a linear combination of integrals with its variable and limits, if its integrand is."""
    x, body, lo, hi = _unpack(integral, *(weight for weight, _ in weighted_integrals))
    parts = [part for _, part in weighted_integrals]
    has_same_range = all(part is make_term("integral", x, _unpack(part)[1], lo, hi) for part in parts)
    require(has_same_range, t"integrals {parts} differ from {integral} in variable or limits")
    combination = add(*(weight * part.args[1] for weight, part in weighted_integrals))
    pointwise = quantify_between(x, TRUE if body is combination else eq(body, combination), lo, hi)
    value = add(*(weight * part for weight, part in weighted_integrals))
    return _make_value_rule("linearity", make_and(*map(make_convergent, parts), pointwise), integral, value)


def derive_integral_sign(integral: Term, relation: str) -> Theorem:
    """Derive `0 relation integral` from the same relation for the integrand, for "lt" or "le"."""
    require(relation in ("lt", "le"), t"relation must be 'lt' or 'le', got {relation!r}")
    x, body, lo, hi = _unpack(integral)
    pointwise = quantify_between(x, make_term(relation, ZERO, body), lo, hi)
    condition = make_and(make_convergent(integral), make_order(relation, lo, hi), pointwise)
    return make_theorem("comparison", make_implies(condition, make_term(relation, ZERO, integral)))


def derive_integral_split(integral: Term, point: Term) -> Theorem:
    """Derive that `integral` is the sum of its parts on both sides of `point`, which need not be inside its range."""
    x, body, lo, hi = _unpack(integral, point)
    left, right = make_term("integral", x, body, lo, point), make_term("integral", x, body, point, hi)
    return _make_value_rule("splitting", make_and(*map(make_convergent, (left, right))), integral, left + right)


def derive_subinterval(integral: Term, lo: Term, hi: Term) -> Theorem:
    """Derive that if `integral` converges, so does its part from `lo` to `hi`."""
    x, body, outer_lo, outer_hi = _unpack(integral, lo, hi)
    part = make_term("integral", x, body, lo, hi)
    require(
        (lo is outer_lo or not is_infinite(lo)) and (hi is outer_hi or not is_infinite(hi)),
        t"{part} has an infinite limit that {integral} lacks",
    )
    order = make_and(make_order("le", outer_lo, lo), make_order("le", lo, hi), make_order("le", hi, outer_hi))
    return make_theorem("splitting", make_implies(make_and(make_convergent(integral), order), make_convergent(part)))


def derive_substitution(integral: Term, other: Term, function: Term, sign: int, weight: Term) -> Theorem:
    """Derive that `integral` is `weight` times `other`, whose variable is the strictly monotone `function` of its own.

    `sign` is that of the derivative of `function`.
    """
    require(sign in SIDES, t"sign must be 1 or -1, got {sign}")
    y, other_body, *other_limits = _unpack(other)
    x, body, lo, hi = _unpack(integral, other, weight)
    slope = sign * differentiate_term(function, x)
    transformed = weight * substitute(other_body, {y: function}) * slope
    pointwise = make_and(get_regularity_condition(function, x, smooth=True), 0 < slope, eq(body, transformed))
    start, end = other_limits[::sign]
    end_conditions = (condition for _, condition in _iter_end_values(integral, function, (start, end)))
    condition = make_and(make_convergent(other), *end_conditions, quantify_between(x, pointwise, lo, hi))
    return _make_value_rule("substitution", condition, integral, weight * other)


def derive_domination(integral: Term, majorant: Term) -> Theorem:
    """Derive that `integral` converges if that of `majorant`, a bound on the magnitude of its integrand, does."""
    x, body, lo, hi = _unpack(integral)
    pointwise = quantify_between(x, make_term("abs", body) <= majorant, lo, hi)
    condition = make_and(make_term("convergent", x, majorant, lo, hi), pointwise)
    return make_theorem("comparison", make_implies(condition, make_convergent(integral)))


def derive_convergence_test(integral: Term, exponents: Ends) -> Theorem:
    """Derive that the integral of a continuous function converges.

    At each limit, either the function is continuous and the exponent is None, or `make_end_density` is of smaller order
    than t**-exponent, with an exponent above 1.
    """
    x, body, lo, hi = _unpack(integral, *exponents)
    conditions = [quantify_between(x, get_regularity_condition(body, x, smooth=False), lo, hi)]
    for position, exponent in enumerate(exponents):
        if exponent is None:
            conditions.append(_make_continuity_condition(body, x, (lo, hi)[position]))
        else:
            decay = make_tends(x, x**exponent * make_end_density(integral, position), ZERO)
            conditions += [make_order("lt", lo, hi), 1 < exponent, decay]
    return make_theorem("comparison", make_implies(make_and(*conditions), make_convergent(integral)))


def derive_divergence_test(integral: Term, position: int, weight: Term) -> Theorem:
    """Derive that `integral` diverges if `weight` times `make_end_density` eventually exceeds 1/t."""
    x, _, lo, hi = _unpack(integral, weight)
    growth = make_term("eventually", x, 1 < weight * x * make_end_density(integral, position))
    condition = make_and(make_order("lt", lo, hi), growth)
    return make_theorem("comparison", make_implies(condition, negate_formula(make_convergent(integral))))


def derive_almost_everywhere(goal: Term, exceptions: Sequence[Term]) -> Theorem:
    """Derive `goal`, that a formula holds almost everywhere, if it holds at each point other than `exceptions`."""
    x, formula, lo, hi = _unpack(goal, *exceptions, op="almost")
    pointwise = make_implies(make_and(*(ne(point, x) for point in exceptions)), formula)
    return make_theorem("null set", make_implies(quantify_between(x, pointwise, lo, hi), goal))


def derive_failure_on_interval(goal: Term, start: Term, end: Term) -> Theorem:
    """Derive the negation of `goal`, that a formula holds almost everywhere, if it fails from `start` to `end`."""
    x, formula, lo, hi = _unpack(goal, start, end, op="almost")
    is_inside = make_interior(x, lo, hi)
    if not (is_infinite(lo) or is_infinite(hi)):
        is_inside = make_or(is_inside, make_interior(x, hi, lo))
    failure = make_forall(x, make_implies(make_and(start < x, x < end), make_and(is_inside, negate_formula(formula))))
    return make_theorem("null set", make_implies(make_and(start < end, failure), negate_formula(goal)))
