"""Solve relations between x and log(x) or exp(x): exactly by Lambert's W, or sufficiently by a tangent bound."""

from typing import NamedTuple

from symvc.bounds.symbolic import lemmas
from symvc.bounds.symbolic.collection import collect_terms
from symvc.bounds.symbolic.lemmas import LESS_OPS, A, B, C
from symvc.bounds.symbolic.monomials import collect_monomials, get_exponents, multiply_monomials, sum_monomials
from symvc.bounds.symbolic.oriented_relation import OrientedRelation
from symvc.bounds.symbolic.transformations import Transformation
from symvc.kernel.terms import ONE, ZERO, Term, exp, iter_subterms, log, make_number, substitute
from symvc.printing.simplification import (
    is_syntactically_negative,
    normalize_log_sign,
    simplify_term,
    split_power,
)


class LogLinearRelation(NamedTuple):
    """A relation in the form log(unknown) + rate*unknown ~ constant, and the transformation that produces it."""

    transformation: Transformation
    relation: OrientedRelation
    unknown: Term
    rate: Term


def _match_log_linear(relation: OrientedRelation) -> LogLinearRelation | None:
    for expand_logs in (False, True):
        terms, constant = collect_terms(relation, expand_logs)
        logs, others = [p for p in terms if p.op == "log"], [p for p in terms if p.op != "log"]
        if len(logs) != 1 or len(others) != 1:
            continue
        (argument,), (other,), coefficient = logs[0].args, others, terms[logs[0]]
        base, exponent = split_power(other)
        linear_terms = collect_monomials(argument, relation.x)
        if linear_terms.keys() - {ONE} == {other}:
            slope = simplify_term(terms[other] / linear_terms[other])
            unknown, constant = argument, constant + slope * linear_terms.get(ONE, ZERO)
        elif base is argument:
            unknown, slope, coefficient = other, terms[other], simplify_term(coefficient / make_number(exponent))
        else:
            continue
        rate = simplify_term(slope / coefficient)
        collected = relation.with_sides(coefficient * log(unknown) + slope * unknown, constant)
        step, target = collected.divide_sides(coefficient, log(unknown) + rate * unknown)
        step = relation.rearrange_to(collected).compose(step).with_justification("rearrange")
        return LogLinearRelation(step, target, unknown, rate)
    return None


def solve_log_linear(relation: OrientedRelation) -> Transformation | None:
    if (log_linear := _match_log_linear(relation)) is None:
        return None
    rearrangement, target, unknown, rate = log_linear
    step, product = target.apply_exp()
    return rearrangement.compose(step).compose(_invert_by_lambert(product, rate, rate * unknown))


def solve_exp_linear(relation: OrientedRelation) -> Transformation | None:
    """Solve (a*u + b)*exp(k*u) ~ c, where u is x or a logarithm; and a*x + b ~ c*exp(k*x)."""
    difference = sum_monomials(collect_monomials(simplify_term(relation.left - relation.right), relation.x))
    variable, back_substitution, difference = _substitute_log_argument(difference, relation.x)
    terms = collect_monomials(difference, variable, expand_logs=True)
    for part in terms:
        for unknown in (base for base, e in get_exponents(part).items() if e == 1 and base.op in ("var", "log")):
            cofactor = multiply_monomials(part, unknown, -1)
            other_terms = [other for other in terms if other not in (part, cofactor)]
            if len(other_terms) != 1:
                continue
            rate = _find_exponential_rate(multiply_monomials(cofactor, other_terms[0], -1), unknown, variable)
            if rate is not None and (unknown.op == "var" or not (cofactor is ONE or is_syntactically_negative(rate))):
                slope, shift = terms[part], simplify_term(terms.get(cofactor, ZERO) / terms[part])
                unknown, other = (substitute(term, back_substitution) for term in (unknown, other_terms[0]))
                relation.assumptions.ensure_sign(slope)
                left = (unknown + shift) * exp(rate * unknown)
                step, product = relation.multiply_sides(1 / (slope * other), left, -terms[other_terms[0]] / slope)
                inverted = _invert_by_lambert(product, rate * exp(rate * shift), rate * (unknown + shift))
                return step.with_justification("rearrange").compose(inverted)
    return None


def _substitute_log_argument(term: Term, x: Term) -> tuple[Term, dict[Term, Term], Term]:
    """If `term` contains log(a*x + b), substitute a variable for a*x + b.

    Return the variable, the inverse substitution and the new term.
    """
    for argument in (part.args[0] for part in iter_subterms(term) if part.op == "log" and part.args[0].op == "add"):
        if (linear_terms := collect_monomials(argument, x)).keys() == {x, ONE}:
            inverse = (A - linear_terms[ONE]) / linear_terms[x]
            return A, {A: argument}, simplify_term(substitute(term, {argument: A, x: inverse}))
    return x, {}, term


def _find_exponential_rate(power: Term, unknown: Term, x: Term) -> Term | None:
    """Return the k for which `power` is exp(k*unknown), or None."""
    exponent = collect_monomials(log(power), x, expand_logs=True)
    return exponent[unknown] if exponent.keys() == {unknown} else None


def _invert_by_lambert(relation: OrientedRelation, factor: Term, w: Term) -> Transformation:
    """Multiply by `factor`, which turns the left side into w*exp(w), and apply Lambert's W."""
    w = simplify_term(w)
    step, standard = relation.multiply_sides(factor, w * exp(w), factor * relation.right)
    if not relation.assumptions.is_provable(0 < standard.right) and relation.assumptions.is_provable(-1 <= w):
        lemma = lemmas.get_upper_branch_lemma(standard.sense)
    elif relation.assumptions.ensure_sign(standard.right) > 0:
        lemma = lemmas.get_single_branch_lemma(standard.sense)
    else:
        lemma = lemmas.get_two_branch_lemma(standard.sense)
    inverted = standard.apply_lemma(lemma, {A: w, B: standard.right}).with_justification("invert by Lambert's W")
    return step.with_justification("bring to the form w*exp(w)").compose(inverted)


def solve_by_tangent_bound(relation: OrientedRelation) -> Transformation | None:
    """Return a sufficient condition only: u >= a*log(u) + c holds for u >= 2a*log(2a) + 2c."""
    if (log_linear := _match_log_linear(relation)) is None:
        return None
    rearrangement, target, unknown, rate = log_linear
    if target.sense not in LESS_OPS or relation.assumptions.ensure_sign(rate) > 0:
        return None
    a = simplify_term(-1 / rate)
    c = normalize_log_sign(simplify_term(-a * target.right))
    step, implicit = target.multiply_sides(a, a * log(unknown) - unknown, -c)
    threshold = simplify_term(2 * a * log(2 * a) + simplify_term(2 * c))
    sufficient = OrientedRelation(unknown, "ge", threshold, relation.assumptions)
    relaxed = implicit.apply_lemma(lemmas.get_log_tangent_lemma(implicit.sense), {A: a, B: unknown, C: c}, sufficient)
    return rearrangement.compose(step).compose(relaxed.with_justification("bound the logarithm by its tangent"))
