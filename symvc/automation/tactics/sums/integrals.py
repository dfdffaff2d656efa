"""Heuristic antiderivatives. They need not be exact: any potential whose differences bound the terms is sufficient."""

from symvc.automation.context import Context
from symvc.automation.inversion import get_coefficients
from symvc.kernel.oracles.polynomials import Monomial, exponent_to_rational, monomial_to_term
from symvc.kernel.terms import MINUS_ONE, ZERO, Term, add, iter_subterms, log, make_number, make_variable, substitute


def guess_antiderivative(context: Context, body: Term, index: Term) -> Term | None:
    """Approximately integrate powers of one linear function of `index`, times its logarithms or an exponential."""
    if not body.ops.isdisjoint({"sum", "product", "apply", "factorial", "binomial", "floor", "max", "min", "abs"}):
        return None
    bases = (part.args[0] for part in iter_subterms(body) if part.op in ("pow", "log") and part.args[0].op == "add")
    linear_argument = next((base for base in bases if len(get_coefficients(base, index, 1) or ()) == 2), index)
    offset, slope = map(context.normalize, get_coefficients(linear_argument, index, 1) or ())
    v = context.make_fresh_variable(make_variable("#v"), body)
    positive_context = context.with_assumptions(1 < v)
    polynomial = positive_context.simplifier.to_poly(substitute(body, {index: (v - offset) / slope}))
    parts = [make_number(weight) * _integrate_monomial(positive_context, m, v) for m, weight in polynomial.items()]
    return substitute(positive_context.normalize(add(*parts) / slope), {v: linear_argument})


def _integrate_monomial(context: Context, monomial: Monomial, v: Term) -> Term:
    term = monomial_to_term(monomial)
    powers: list[Term] = []
    rates: list[Term] = []
    log_exponent = dict(monomial).get(log(v), 0)
    for base, exponent in monomial:
        multiplicity = make_number(exponent_to_rational(exponent))
        if base is v:
            powers.append(multiplicity)
        elif base.op == "exp" and v in base.free:
            for unit, collection in ((log(v), powers), (v, rates)):
                if v not in (factor := context.normalize(base.args[0] / unit)).free:
                    collection.append(multiplicity * factor)
        elif base.op == "add" and v in base.free:  # it grows like its leading term
            powers.append(multiplicity * (len(get_coefficients(base, v, 2) or (ZERO,)) - 1))
    if rates:
        return term / add(*rates)
    power = context.normalize(add(*powers))
    if power is MINUS_ONE:
        scale = log(log(v)) if log_exponent == -1 else make_number(1 / exponent_to_rational(log_exponent + 1))
        return term * v * log(v) * scale
    total, part = ZERO, term * v / (power + 1)
    for remaining in range(int(log_exponent), 0, -1) if log_exponent.denominator == 1 else ():  # by parts
        total, part = total + part, -remaining * part / ((power + 1) * log(v))
    return total + part
