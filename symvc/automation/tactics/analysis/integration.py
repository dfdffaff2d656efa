"""Closed forms of integrals: by an antiderivative, or by a change of variable to one of Euler's integrals."""

from collections.abc import Iterator

from symvc.automation.context import Context
from symvc.automation.inversion import guess_solutions
from symvc.automation.tactics.analysis.antiderivatives import split_product
from symvc.automation.tactics.analysis.limits import find_limit, get_limit_finder
from symvc.automation.tactics.analysis.ranges import enter_range
from symvc.automation.tactics.analysis.steps import StepFailed, attempt, discharge, expect, factor_term
from symvc.kernel.analysis.integrals import SIDES, derive_fundamental_theorem, derive_substitution
from symvc.kernel.analysis.language import is_infinite, make_approach
from symvc.kernel.calculus import differentiate_term, get_regularity_condition
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import INFINITY, ONE, ZERO, Term, exp, iter_subterms, ne, substitute
from symvc.kernel.theorem import Theorem
from symvc.library.schemas import instantiate_entry

MAX_SUBSTITUTIONS = 8


def is_continuous_at(context: Context, function: Term, x: Term, endpoint: Term) -> bool:
    continuity = None if is_infinite(endpoint) else attempt(get_regularity_condition, function, x, smooth=False)
    return continuity is not None and bool(context.prove(substitute(continuity, {x: endpoint})))


def integrate_by_antiderivative(context: Context, integral: Term, antiderivative: Term) -> Theorem:
    x, _, *endpoints = integral.args
    ends: list[Term | None] = []
    limits = []
    for endpoint, side in zip(endpoints, SIDES, strict=True):
        if is_continuous_at(context, antiderivative, x, endpoint):
            ends.append(None)
            continue
        function = substitute(antiderivative, {x: make_approach(x, endpoint, side)})
        value, theorem = find_limit(get_limit_finder(context, x), function)
        if is_infinite(value):
            raise StepFailed
        ends.append(value)
        limits.append(theorem)
    theorem = discharge(context, derive_fundamental_theorem(integral, antiderivative, (ends[0], ends[1])), *limits)
    body, primitive = map(enter_range(context, integral).normalize, (integral.args[1], antiderivative))
    return expect(context.annotate(theorem, t"An antiderivative of {body} is {primitive}."))


def derive_reversal(context: Context, integral: Term, *known: Theorem) -> Theorem:
    x, body, lo, hi = integral.args
    return discharge(context, instantiate_entry("integral_reverse", x=x, f=Lambda((x,), body), a=lo, b=hi), *known)


def divide_generically(context: Context, numerator: Term, denominator: Term) -> Term:
    """Return the quotient in lowest terms, as if `denominator` were nonzero."""
    generic = context if context.prove_quickly(ne(0, denominator)) else context.with_assumptions(ne(0, denominator))
    return generic.normalize(factor_term(generic, numerator / denominator))


def change_variable(context: Context, integral: Term, other: Term, function: Term, *known: Theorem) -> Theorem:
    """Derive that `integral` is a constant times `other`, whose variable is `function` of its own."""
    x, inner = integral.args[0], enter_range(context, integral)
    slope = differentiate_term(function, x)
    sign = inner.evaluator.estimate_sign(slope)
    transformed = substitute(other.args[1], {other.args[0]: function}) * sign * slope
    weight = divide_generically(inner, integral.args[1], transformed) if sign else x
    if x in weight.free:
        raise StepFailed
    theorem = discharge(context, derive_substitution(integral, other, function, sign, weight), *known)
    return expect(context.annotate(theorem, t"Substituting {function} turns {integral} into {weight * other}."))


def iter_euler_integrals(context: Context, integral: Term, body: Term) -> Iterator[tuple[Theorem, Term]]:
    """Yield instances of Euler's integrals, each with a function that may turn `integral` into it.

    `body` is the integrand in normal form.
    """
    x, _, lo, hi = integral.args
    inner, y = enter_range(context, integral), context.make_fresh_variable(x.make_variable("u"), integral, x)
    powers = inner.simplifier.derive_factorization(body)[2]
    product = split_product(inner, frozenset(pair for pair in powers.items() if x in pair[0].free), x)
    logarithms = [base for base in product.factors if "log" in base.ops]
    for function in (-product.exponent,) if product.exponent is not ZERO else logarithms:
        function = inner.normalize(inner.evaluator.estimate_sign(function) * function)
        power = _find_local_power(inner, x, product.to_term() * exp(function), function)
        if x not in power.free:
            yield discharge(context, instantiate_entry("gamma_integral", x=y, a=context.normalize(power + 1))), function
    if product.exponent is not ZERO or is_infinite(lo):
        return
    for function in _iter_unit_maps(inner, x, list(product.factors), lo, hi):
        # For u**(a - 1)*(1 - u)**(b - 1), this is a - 1 - (b - 1)*odds, where odds = u/(1 - u).
        power, odds = _find_local_power(inner, x, product.to_term(), function), function / (1 - function)
        b = 1 - divide_generically(inner, differentiate_term(power, x), differentiate_term(odds, x))
        a = divide_generically(inner, power + 1 + (b - 1) * odds, ONE)
        if x not in a.free | b.free:
            yield discharge(context, instantiate_entry("beta_integral", x=y, a=a, b=context.normalize(b))), function


def _find_local_power(context: Context, x: Term, integrand: Term, function: Term) -> Term:
    """Return d log(g)/d log(u), where g is `integrand` after the change of variable to u = `function`."""
    slope = differentiate_term(function, x)
    rates = (divide_generically(context, differentiate_term(part, x), part) for part in (integrand, slope))
    return divide_generically(context, (next(rates) - next(rates)) * function, slope)


def _iter_unit_maps(context: Context, x: Term, bases: list[Term], lo: Term, hi: Term) -> Iterator[Term]:
    """Yield functions that may map the range onto the interval from 0 to 1."""
    if hi is not INFINITY:
        yield context.normalize((x - lo) / (hi - lo))
    for base in bases:
        if base.op == "add" and (start := context.normalize(substitute(base, {x: lo}))) is not ZERO:
            yield context.normalize(start / base if hi is INFINITY else base / start)
        elif base.op == "sin":
            yield base**2


def derive_multiple(context: Context, integral: Term, other: Term) -> Theorem:
    """Derive that `integral` converges and is a constant times `other`, by a change of variable that is guessed."""
    functions = dict.fromkeys(map(enter_range(context, integral).normalize, _iter_variable_changes(integral, other)))
    for function in list(functions)[:MAX_SUBSTITUTIONS]:
        if theorem := attempt(change_variable, context, integral, other, function):
            return theorem
    raise StepFailed


def _iter_variable_changes(integral: Term, other: Term) -> Iterator[Term]:
    """Yield guesses for the variable of `other` as a function of that of `integral`."""
    (x, body, lo, hi), (y, other_body, other_lo, other_hi) = integral.args, other.args
    placeholder = x.make_variable("#y")
    parts = [part for part in iter_subterms(body, under_binders=False) if x in part.free]
    for pattern in iter_subterms(substitute(other_body, {y: placeholder}), under_binders=False):
        if pattern.op in ("apply", "exp", "log", "sin", "cos") and placeholder in pattern.free:
            for part in parts:
                if part.op == pattern.op and part.args[:-1] == pattern.args[:-1]:
                    yield from guess_solutions(pattern.args[-1], placeholder, part.args[-1])
    if not any(map(is_infinite, (lo, hi, other_lo, other_hi))):
        position = (x - lo) / (hi - lo) * (other_hi - other_lo)
        yield from (other_lo + position, other_hi - position)
    for part in parts:
        if part.op in ("log", "exp"):
            yield from (part, -part)
    yield from (-x, 1 / x)
