"""Heuristics for the growth of a term from n to n + 1, for the step of an induction."""

from contextlib import suppress

from symvc.automation.context import Context
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.automation.tactics.sums.aggregates import get_term_at, to_atom_combination
from symvc.automation.tactics.sums.gosper import find_telescoper
from symvc.automation.tactics.sums.hypergeometric import HypergeometricField
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.kernel.terms import INFINITY, ONE, Term, add, exp, mul, substitute

PRIORITY_OPS = frozenset({"binomial", "factorial", "product", "sum"})


def find_recurrence(context: Context, term: Term, n: Term, max_order: int) -> list[Term] | None:
    """Return the weights of a recurrence in `n` for the sums in `term`, by Zeilberger's algorithm."""
    form = to_atom_combination(
        term, lambda part: part.op == "sum" and n in part.args[1].free and part.args[3] is not INFINITY
    )
    if not form.weights:
        return None
    aggregate = next(iter(form.weights))
    index = context.make_fresh_variable(aggregate.args[0], term)
    field = HypergeometricField(index, context.simplifier)
    same_range = (other for other in form.weights if other.args[2:] == aggregate.args[2:])
    body = add(*(form.weights[other] * get_term_at(other, index) for other in same_range))
    with suppress(NotApplicableError):
        for order in range(1, max_order + 1):
            shifts = (substitute(body, {n: n + steps}) for steps in range(order + 1))
            parts = [part for shift in shifts for part in field.split_similarity_classes(shift)[:1]]
            if solution := find_telescoper(field, parts or [field.to_hypergeometric(body)]):
                return [field.to_term(-weight) for weight in solution[0][:-1]]
    return None


def guess_growth_rates(context: Context, term: Term, n: Term) -> list[Term]:
    """Return, for each addend of `term`, a growth rate that eliminates it from the step, `PRIORITY_OPS` first."""
    parts = [part for part in _list_addends(term) if not _is_logarithmic(part)]
    parts.sort(key=lambda part: part.ops.isdisjoint(PRIORITY_OPS))
    growing = (part for part in parts if not part.ops.isdisjoint(PRIORITY_OPS | {"pow", "exp"}))
    rates = [rate for part in growing if (rate := _guess_growth_rate(context, part, n)) is not None]
    return list(dict.fromkeys([*(_factor_rate(context, rate) for rate in rates), ONE]))[:4]


def _factor_rate(context: Context, rate: Term) -> Term:
    if not rate.ops <= {"num", "var", "add", "mul", "pow"} or context.simplifier.get_unresolved_conditions(rate):
        return rate
    product = context.simplifier.derive_factorization(rate)[0].conclusion.args[1]
    return product if product.ops <= rate.ops | {"num"} else rate


def _is_logarithmic(term: Term) -> bool:
    """Return whether `term` has a logarithmic factor, so that it grows by a difference instead of a ratio."""
    return any(factor.op == "log" and factor.free for factor in (term.args if term.op == "mul" else (term,)))


def _list_addends(term: Term) -> list[Term]:
    if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num":
        return _list_addends(term.args[1])
    return [part for arg in term.args for part in _list_addends(arg)] if term.op == "add" else [term]


def _guess_growth_rate(context: Context, term: Term, n: Term) -> Term | None:
    if n not in term.free or term.op == "apply":
        return ONE
    next_term = substitute(term, {n: n + 1})
    match term.op, term.args:
        case "mul", args:
            rates = [_guess_growth_rate(context, arg, n) for arg in args]
            return None if None in rates else mul(*(rate for rate in rates if rate is not None))
        case "pow", (base, exponent) if n not in exponent.free:
            return None if (rate := _guess_growth_rate(context, base, n)) is None else rate**exponent
        case "pow", (base, exponent) if n not in base.free:
            return base ** context.normalize(next_term.args[1] - exponent)
        case "exp", (exponent,):
            return exp(next_term.args[0] - exponent)
        case "sum", _:
            return ONE
        case "product", (_, body, lo, hi) if n not in body.free | lo.free:
            count = context.normalize(next_term.args[3] - hi)
            if count.op == "num" and 0 < count.data <= 4:
                return mul(*(get_term_at(term, hi + step + 1) for step in range(int(count.data))))
        case "binomial" | "factorial", _:
            field = HypergeometricField(n, context.simplifier)
            with suppress(NotApplicableError):
                return field.to_term(field.get_term_ratio(field.to_hypergeometric(term)))
            return None
    return next_term / term if term.ops.isdisjoint(AGGREGATE_OPS) else None
