"""Represent a term as a sum of monomials in its subterms that contain x. Coefficients keep their written form.

The result is untrusted. Bases are assumed to be positive, and the kernel rejects the result if they are not.
"""

from functools import reduce

from flint import fmpq

from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import ONE, ZERO, Term, add, exp, log, make_number, mul
from symvc.printing.simplification import (
    get_factors,
    get_summands,
    simplify_term,
    split_coefficient,
    split_power,
)

type Monomials = dict[Term, Term]  # maps a product of powers, with its factors in a fixed order, to its coefficient
type Powers = dict[Term, fmpq]  # maps a base to its exponent
MAX_EXPANDED_POWER = 4


def split_by_variable(term: Term, x: Term, op: str) -> tuple[Term, Term]:
    """Return the summands (if `op` is "add") or the factors of `term` in two groups: without `x`, and with it."""
    parts, join = (get_summands(term), add) if op == "add" else (get_factors(term), mul)
    return join(*(part for part in parts if x not in part.free)), join(*(part for part in parts if x in part.free))


def make_monomial(powers: Powers) -> Term:
    bases = sorted(powers, key=lambda base: base.key)
    return mul(*(base ** make_number(powers[base]) for base in bases if powers[base] != 0))


def get_exponents(term: Term) -> Powers:
    return {} if term is ONE else dict(map(split_power, get_factors(term)))


def multiply_monomials(first: Term, second: Term, sign: int = 1) -> Term:
    """Return the product of two monomials, or their quotient if `sign` is -1."""
    powers = get_exponents(first)
    for base, exponent in get_exponents(second).items():
        powers[base] = powers.get(base, ZERO.data) + sign * exponent
    return make_monomial(powers)


def sum_monomials(monomials: Monomials) -> Term:
    return simplify_term(add(*(weight * part for part, weight in monomials.items())))


def collect_monomials(term: Term, x: Term, expand_logs: bool = False) -> Monomials:
    """Map each monomial in `x` to its coefficient. log(2*x) and (2*x)**10 are atomic unless `expand_logs` is set."""
    spend_effort(20)
    if x not in term.free:
        return {} if term is ZERO else {ONE: term}
    match term.op, term.args:
        case "add", args:
            return _add_sums(*(collect_monomials(arg, x, expand_logs) for arg in args))
        case "mul", args:
            return reduce(_multiply_sums, (collect_monomials(arg, x, expand_logs) for arg in args))
        case "pow", (base, exponent) if exponent.op == "num":
            return _collect_power(base, exponent.data, x, expand_logs)
        case "pow", (base, exponent) if x not in base.free:
            return _collect_exp(exponent * log(base), x)
        case "exp", (argument,):
            return _collect_exp(argument, x)
        case "log", (argument,) if (expanded := _expand_log(argument, x, expand_logs)) is not term:
            return collect_monomials(expanded, x, expand_logs)
    return {term: ONE}


def _add_sums(*sums: Monomials) -> Monomials:
    weights: dict[Term, list[Term]] = {}
    for items in sums:
        for part, weight in items.items():
            weights.setdefault(part, []).append(weight)
    return {part: combined for part, items in weights.items() if (combined := simplify_term(add(*items))) is not ZERO}


def _multiply_sums(first: Monomials, second: Monomials) -> Monomials:
    spend_effort(20 * len(first) * len(second))
    return _add_sums(*({multiply_monomials(a, b): first[a] * second[b]} for a in first for b in second))


def _collect_power(base: Term, exponent: fmpq, x: Term, expand_logs: bool) -> Monomials:
    inner = collect_monomials(base, x, expand_logs)
    if len(inner) == 1 and (expand_logs or abs(exponent) <= MAX_EXPANDED_POWER):
        ((part, weight),) = inner.items()
        monomial = make_monomial({b: e * exponent for b, e in get_exponents(part).items()})
        return {monomial: simplify_term(weight ** make_number(exponent))}
    if exponent.q == 1 and 0 < exponent <= MAX_EXPANDED_POWER:
        return reduce(_multiply_sums, [inner] * int(exponent.p))
    return {make_monomial({base: exponent}): ONE}


def _collect_exp(argument: Term, x: Term) -> Monomials:
    inner = collect_monomials(argument, x)
    constant = inner.pop(ONE, ZERO)
    powers = {}
    for part, weight in inner.items():
        number, symbolic = split_coefficient(weight)
        powers[exp(simplify_term(symbolic * part))] = number
    return {make_monomial(powers): simplify_term(exp(constant))}


def _expand_log(argument: Term, x: Term, expand_logs: bool) -> Term:
    constant, varying = split_by_variable(argument, x, "mul")
    if argument.op == "mul" and (expand_logs or varying is not x):
        return add(*map(log, get_factors(varying)), simplify_term(log(constant)))
    if argument.op == "pow":
        return argument.args[1] * log(argument.args[0])
    return argument.args[0] if argument.op == "exp" else log(argument)
