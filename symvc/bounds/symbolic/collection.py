"""Solving methods that reduce the number of occurrences of x in a relation."""

from symvc.bounds.symbolic import lemmas
from symvc.bounds.symbolic.lemmas import A, B, C
from symvc.bounds.symbolic.monomials import (
    Monomials,
    collect_monomials,
    get_exponents,
    make_monomial,
    multiply_monomials,
    sum_monomials,
)
from symvc.bounds.symbolic.oriented_relation import OrientedRelation
from symvc.bounds.symbolic.transformations import Transformation
from symvc.kernel.terms import HALF, ONE, ZERO, Term, log
from symvc.printing.simplification import is_syntactically_negative, simplify_term


def collect_terms(relation: OrientedRelation, expand_logs: bool = False) -> tuple[Monomials, Term]:
    """Return the terms in x, all moved to the left side, and the constant that remains on the right side."""
    terms = collect_monomials(simplify_term(relation.left - relation.right), relation.x, expand_logs)
    constant = terms.pop(ONE, ZERO)
    return terms, simplify_term(-constant)


def _isolate_term(relation: OrientedRelation, terms: Monomials, constant: Term, part: Term) -> OrientedRelation:
    """Return the relation with only the term `part` on the left, with a syntactically positive coefficient."""
    remainder = constant - sum_monomials({other: terms[other] for other in terms if other is not part})
    sign = -1 if is_syntactically_negative(terms[part]) else 1
    return relation.with_sides(sign * terms[part] * part, sign * remainder, sign)


def combine_like_terms(relation: OrientedRelation) -> Transformation | None:
    for expand_logs in (False, True):
        terms, constant = collect_terms(relation, expand_logs)
        if not terms:
            return relation.rearrange_to(relation.with_sides(ZERO, constant))
        if len(terms) == 1 and len(get_exponents(part := next(iter(terms)))) == 1:
            target = _isolate_term(relation, terms, constant, part)
            if target.left is relation.left and target.right is relation.right:
                return None
            return _make_collection_step(relation, target)
    return None


def _make_collection_step(relation: OrientedRelation, target: OrientedRelation) -> Transformation:
    return relation.rearrange_to(target).with_justification("collect terms")


def solve_by_logarithms(relation: OrientedRelation) -> Transformation | None:
    """Take logarithms of a product that contains an exponential, or of two such products."""
    terms, constant = collect_terms(relation)
    bases = [base for part in terms for base in get_exponents(part)]
    if len(terms) + (constant is not ZERO) != 2 or not any(base.op in ("exp", "pow") for base in bases):
        return None
    if any(base.op == "add" and "exp" in base.ops for base in bases):
        return None  # a logistic function, whose denominator should be cleared
    part = next(iter(terms))
    isolated = _isolate_term(relation, terms, constant, part)
    others = [other for other in terms if other is not part]
    product = multiply_monomials(part, others[0], -1) if others else part
    step, quotient = isolated.divide_sides(simplify_term(isolated.left / product), product)
    for base in get_exponents(product):
        relation.assumptions.ensure(0 < (base.args[0] if base.op == "pow" else base))
    logs = sum_monomials(collect_monomials(log(quotient.left), relation.x))
    return relation.rearrange_to(isolated).compose(step).compose(quotient.apply_log(logs))


def combine_logarithms(relation: OrientedRelation) -> Transformation | None:
    """Combine terms into the logarithm of one quotient, as in log(x) - log(1 - x) or x - log(1 + exp(x))."""
    terms, constant = collect_terms(relation)
    has_exponential = any(part.op == "log" and "exp" in part.ops for part in terms)
    if len(terms) < 2 or not all(part.op == "log" or (part is relation.x and has_exponential) for part in terms):
        return None
    unit = next(iter(terms.values()))
    if any(simplify_term(coefficient / unit).op != "num" for coefficient in terms.values()):
        return None
    collected = relation.with_sides(sum_monomials(terms), constant)
    left = sum_monomials({part: coefficient / unit for part, coefficient in terms.items()})
    step, reduced = collected.divide_sides(unit, left)
    return relation.rearrange_to(collected).compose(step).compose(reduced.apply_exp()[0])


def clear_denominators(relation: OrientedRelation) -> Transformation | None:
    """Clear denominators, and cancel any common factor that is known to be positive."""
    terms, constant = collect_terms(relation)
    exponent_maps = [get_exponents(part) for part in terms]
    if constant is not ZERO:
        exponent_maps.append({})
    bases = dict.fromkeys(base for exponents in exponent_maps for base in exponents)
    min_exponents = {base: min(exponents.get(base, ZERO.data) for exponents in exponent_maps) for base in bases}
    is_provable = relation.assumptions.is_provable
    factor = make_monomial({b: -e for b, e in min_exponents.items() if e < 0 or (e > 0 and is_provable(0 < b))})
    if factor is ONE:
        return None
    left = sum_monomials({multiply_monomials(part, factor): coefficient for part, coefficient in terms.items()})
    return relation.multiply_sides(factor, left, constant * factor)[0].with_justification("clear denominators")


def solve_quadratic(relation: OrientedRelation) -> Transformation | None:
    terms, constant = collect_terms(relation)
    unknown = next((part for part in terms if multiply_monomials(part, part) in terms), None)
    if unknown is None or len(terms) != 2:
        return None
    leading_coefficient = terms[multiply_monomials(unknown, unknown)]
    vertex = simplify_term(-terms[unknown] / (2 * leading_coefficient))
    collected = relation.with_sides(sum_monomials(terms), constant)
    step, monic = collected.divide_sides(leading_coefficient, unknown**2 - 2 * vertex * unknown)
    step = relation.rearrange_to(collected).compose(step).with_justification("collect terms")
    is_provable = relation.assumptions.is_provable
    if is_provable(0 < unknown) and not is_syntactically_negative(monic.right) and not is_provable(monic.right < 0):
        root = monic.with_sides(unknown, vertex + simplify_term(vertex**2 + monic.right) ** HALF)
        lemma = lemmas.get_positive_root_lemma(monic.sense)
        root_step = monic.apply_lemma(lemma, {A: unknown, B: vertex, C: monic.right}, root)
        return step.compose(root_step.with_justification("take the positive root"))
    square = monic.with_sides((unknown - vertex) ** 2, vertex**2 + monic.right)
    return step.compose(monic.rearrange_to(square).with_justification("complete the square"))


def solve_by_root(relation: OrientedRelation) -> Transformation | None:
    """Take a root of a single product that contains a power of a logarithm."""
    terms, constant = collect_terms(relation)
    powers = [*get_exponents(part).items() for part in terms]
    degrees = [e for base, e in powers if base.op == "log" and e.q == 1 and e > 1]
    if len(terms) != 1 or len(degrees) != 1:
        return None
    (part,) = terms
    isolated = _isolate_term(relation, terms, constant, part)
    step, reduced = isolated.divide_sides(simplify_term(isolated.left / part), part)
    root = make_monomial({base: e / degrees[0] for base, e in get_exponents(part).items()})
    return relation.rearrange_to(isolated).compose(step).compose(reduced.take_root(root, int(degrees[0])))


def solve_by_squaring(relation: OrientedRelation) -> Transformation | None:
    """Isolate and square a single square root of a sum or of a logarithm."""
    terms, constant = collect_terms(relation)
    roots = {part for part in terms for base, e in get_exponents(part).items() if e.q == 2 and base is not relation.x}
    if len(roots) != 1:
        return None
    isolated = _isolate_term(relation, terms, constant, roots.pop())
    return _make_collection_step(relation, isolated).compose(isolated.raise_to_power(2))
