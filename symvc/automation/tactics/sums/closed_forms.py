"""Closed forms that use the binomial theorem and the classical series."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from symvc.automation import sum_rules
from symvc.automation.context import Context
from symvc.automation.proof_steps import reverse_equation
from symvc.automation.tactics.sums.aggregates import find_unexpanded_aggregates, make_body_context
from symvc.automation.tactics.sums.contiguity import prove_identity
from symvc.automation.tactics.sums.decorators import RewriteStep, rewrite_tactic
from symvc.automation.tactics.sums.hypergeometric import HypergeometricTerm, split_power
from symvc.automation.tactics.sums.proof_steps import (
    derive_equation,
    equate_termwise,
    require_premises,
    rewrite_right_side,
)
from symvc.automation.tactics.sums.reindexing import Reindexing, normalize_limit
from symvc.automation.tactics.sums.telescoping import (
    KnownSum,
    SummandDecomposition,
    derive_closed_form,
    find_decomposition,
)
from symvc.kernel.terms import (
    HALF,
    INFINITY,
    INTEGER,
    ONE,
    TWO,
    ZERO,
    Term,
    exp,
    make_term,
    make_variable,
    mul,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem
from symvc.library.schemas import instantiate_entry

K = make_variable("k#", INTEGER)


@rewrite_tactic
def prove_by_closed_forms(context: Context, goal: Term) -> RewriteStep | None:
    values: list[Theorem] = []
    explanation: list[str | Term] = []
    for aggregate in find_unexpanded_aggregates(context, goal):
        if aggregate.op == "sum" and (parts := find_decomposition(context, aggregate, iter_known_sums)):
            values.append(derive_closed_form(context, aggregate, parts))
            explanation += [*_explain_decomposition(parts), values[-1].conclusion, ". "]
    return RewriteStep(values, (*explanation[:-1], ".")) if values else None


def _explain_decomposition(parts: SummandDecomposition) -> tuple[str | Term, ...]:
    names = " and ".join(dict.fromkeys(known.name for _, known in parts.known_sums))
    if parts.potential is ZERO:
        return (f"By {names or 'algebra'}, ",)
    return f"By {names} and telescoping with " if names else "By telescoping with ", -parts.potential, ", "


def _derive_identity(context: Context, name: str, aggregate: Term, n: Term, x: Term, y: Term) -> Theorem:
    """Derive the value of `aggregate` from the library entry `name`, a sum over k from 0 to `n`."""
    return _reindex_value(context, require_premises(context, instantiate_entry(name, k=K, n=n, x=x, y=y)), aggregate)


def _make_convolution_term(n: Term, k: Term, x: Term, y: Term) -> Term:
    return make_term("binomial", x, k) * make_term("binomial", y, n - k)


def _make_binomial_term(n: Term, k: Term, x: Term, y: Term) -> Term:
    coefficient = make_term("binomial", n, k)
    powers = [make_term("pow", base, power) for base, power in ((x, k), (y, n - k)) if base is not ONE]
    return mul(coefficient, *powers)


def iter_known_sums(context: Context, aggregate: Term, part: HypergeometricTerm) -> Iterator[Sequence[KnownSum]]:
    """Yield known sums that have the same lower limit as `aggregate` and the same powers as `part`."""
    index, _, _, hi = aggregate.args
    factorials = [f for f in part.special_factors if f.op in ("binomial", "factorial") and index in f.free]
    rising, falling = _find_power_bases(make_body_context(context, aggregate), index, part, hi is not INFINITY)
    if hi is INFINITY:
        yield from _iter_known_series(context, aggregate, factorials, rising)
    elif factorials:
        n, k = normalize_limit(context, hi - aggregate.args[2]), index - aggregate.args[2]
        choices = [("the binomial theorem", _make_binomial_term, "binomial_theorem", rising, falling)]
        binomials = [factor for factor in factorials if factor.op == "binomial"]
        upper_arguments = [factor.args[0] for factor in binomials for _ in range(part.special_factors[factor])]
        if len(upper_arguments) == 2 and index not in upper_arguments[0].free | upper_arguments[1].free:
            choices += [
                ("Vandermonde's identity", _make_convolution_term, "vandermonde", x, y)
                for x, y in permutations(upper_arguments)
            ]
        for name, make_summand, entry_name, x, y in choices:
            body = make_summand(n, k, x, y)
            derive_value = partial(_derive_identity, context, entry_name, replace_body(aggregate, body), n, x, y)
            yield [KnownSum(name, body, derive_value)]


def _iter_known_series(
    context: Context, aggregate: Term, factorials: list[Term], rising: Term
) -> Iterator[Sequence[KnownSum]]:
    index = aggregate.args[0]
    root = rising.args[0] if rising.op == "pow" and rising.args[1] is TWO else rising**HALF
    choices: list[tuple[str, Term, Term]] = []
    if not factorials and rising is ONE:
        rules = (instantiate_entry(f"zeta_{power}_series", k=K) for power in (2, 4, 6))
        yield [_make_known_series(context, aggregate, "Euler's series", rule) for rule in rules]
    elif not factorials:
        choices = [("log", rising, ONE), ("artanh", root, ONE)]
    for factor in factorials:
        if factor.op == "factorial":
            choices += [("exp", rising, ONE), ("cosh", root, ONE), ("sinh", root, ONE)]
        else:
            upper, lower = factor.args
            r = context.normalize(1 + (upper - lower if index in lower.free else lower))
            if index not in r.free:
                choices.append(("binomial", rising, r))
    for name, x, r in choices:
        description = "the binomial series" if name == "binomial" else f"the series of {name}"
        yield [_make_known_series(context, aggregate, description, sum_rules.derive_power_series(name, K, x, r))]


def _find_power_bases(context: Context, index: Term, part: HypergeometricTerm, with_falling: bool) -> tuple[Term, Term]:
    """Return x and y such that the powers in `part` are proportional to x^k y^-k."""
    rising, falling = [], []
    for factor, power in part.special_factors.items():
        if factor.op in ("pow", "exp") and index in factor.free:
            base, exponent = split_power(factor)
            slope = context.normalize(power * (substitute(exponent, {index: index + 1}) - exponent))
            if factor.op == "exp":
                rising.append(context.normalize(exp(slope)))
            elif with_falling and slope.op == "num" and slope.data < 0:
                falling.append(base**-slope)
            else:
                rising.append(base**slope)
    return mul(*rising), mul(*falling)


def _make_known_series(context: Context, aggregate: Term, name: str, rule: Theorem) -> KnownSum:
    standard = (rule.conclusion.args[1] if rule.conclusion.op == "implies" else rule.conclusion).args[1].args[0]
    index, _, lo, _ = aggregate.args
    body = Reindexing(standard, index, standard.args[2] - lo).get_result(context).args[1]
    return KnownSum(
        name, body, lambda: _reindex_value(context, derive_equation(context, rule), replace_body(aggregate, body))
    )


def _reindex_value(context: Context, value: Theorem, aggregate: Term) -> Theorem:
    """Restate `value`, the value of a standard sum, for `aggregate`, which is the same sum with a shifted index."""
    standard = value.conclusion.args[0]
    rule = sum_rules.derive_reindexing(standard, aggregate.args[0], standard.args[2] - aggregate.args[2])
    shift = derive_equation(context, rule)
    equality = equate_termwise(context, shift.conclusion.args[1], aggregate, prove_identity)
    return context.mark_side_condition(rewrite_right_side(reverse_equation(rewrite_right_side(shift, equality)), value))
