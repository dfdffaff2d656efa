"""Simplify terms for display, preserving the order of operands. This is untrusted: the kernel checks each result."""

from functools import lru_cache

from flint import fmpq

from symvc.kernel.evaluator import UndecidedError, UndefinedError, evaluate_formula
from symvc.kernel.oracles import balls
from symvc.kernel.terms import (
    BINDERS,
    HALF,
    INTEGER,
    MINUS_ONE,
    ONE,
    RELATIONS,
    TWO,
    ZERO,
    Term,
    add,
    exp,
    iter_subterms,
    log,
    make_number,
    make_term,
    make_variable,
    mul,
    power,
    substitute,
)
from symvc.printing.written_form import has_negative_coefficient, to_written_form

# These operators are printed after a fraction, not in its numerator: 8/n*log(...).
TRAILING_OPS = frozenset({"log", "lambertw", "exp", "sum", "product"})
MAX_DISTRIBUTED_POWER = 4  # (2*m)**10 is not distributed
MAX_TRAILING_ZEROS = 8
COUNT_VARIABLE_NAMES = frozenset("dkmnKMNT")
_INVERSE_OF_E = frozendict({exp(MINUS_ONE): exp(ONE) ** -1})


def get_summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def get_factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def split_coefficient(term: Term) -> tuple[fmpq, Term]:
    """Return the numeric coefficient of `term`, and the product of its other factors."""
    first, *rest = get_factors(term)
    return (first.data, mul(*rest)) if first.op == "num" else (ONE.data, term)


def split_power(term: Term) -> tuple[Term, fmpq]:
    return (term.args[0], term.args[1].data) if term.op == "pow" and term.args[1].op == "num" else (term, ONE.data)


def is_syntactically_negative(term: Term) -> bool:
    return all(split_coefficient(part)[0] < 0 for part in get_summands(term))


def is_typically_negative(term: Term) -> bool:
    """Return whether `term` is negative when integer and count variables are 100, and all other variables are 1/10."""
    point = {
        v: make_number(100) if v.name in COUNT_VARIABLE_NAMES or v.sort == INTEGER else make_number(1, 10)
        for v in term.free
    }
    try:
        return evaluate_formula(term < 0, point, [64])
    except UndefinedError, UndecidedError:
        return is_syntactically_negative(term)


@lru_cache(maxsize=4096)
def simplify_term(term: Term) -> Term:
    """Cancel factors and combine like terms, without expanding."""
    if not term.args or term.op in BINDERS:
        return term
    args = [simplify_term(arg) for arg in term.args]
    match term.op:
        case "add":
            return _simplify_sum(args)
        case "mul":
            return _simplify_product(args)
        case "pow":
            return _simplify_power(*args)
        case "exp":
            return _simplify_exp(args[0])
        case "log":
            return _simplify_log(args[0])
    return make_term(term.op, *args, data=term.data)


def _simplify_sum(terms: list[Term]) -> Term:
    weights: dict[Term, fmpq] = {}
    for part in (part for term in terms for part in get_summands(term)):
        weight, rest = split_coefficient(part)
        weights[rest] = weights.get(rest, ZERO.data) + weight
    return add(*(mul(make_number(weight), rest) for rest, weight in weights.items() if weight != 0))


def _simplify_product(terms: list[Term]) -> Term:
    weight, rest = split_coefficient(mul(*terms))
    if weight == 0:
        return ZERO
    exponents: dict[Term, list[Term]] = {}
    for factor in get_factors(rest):
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        exponents.setdefault(base, []).append(exponent)
    powers = [_simplify_power(b, _simplify_sum(e) if e[1:] else e[0]) for b, e in exponents.items()]
    weight, rest = split_coefficient(mul(make_number(weight), *powers))
    parts = list(get_factors(rest))
    if len(exponentials := [part.args[0] for part in parts if part.op == "exp"]) > 1:
        others = [part for part in parts if part.op != "exp"]
        return _simplify_product([make_number(weight), *others, _simplify_exp(_simplify_sum(exponentials))])
    for index, part in enumerate(parts if weight < 0 else ()):
        base, exponent = split_power(part)
        if base.op == "add" and abs(exponent) == 1 and is_typically_negative(base):
            weight, parts[index] = -weight, power(add(*(-summand for summand in base.args)), make_number(exponent))
            break
    product, sums = mul(make_number(weight), *parts), [part for part in parts if part.op == "add"]
    if len(sums) != 1:
        return product
    cofactor = mul(make_number(weight), *(part for part in parts if part is not sums[0]))
    if cofactor.op == "num":
        is_cancelling = cofactor is MINUS_ONE or any(_is_reducing(weight, part) for part in sums[0].args)
    else:
        inverses = {_simplify_power(factor, MINUS_ONE) for factor in get_factors(cofactor) if factor.op != "num"}
        is_cancelling = all(not inverses.isdisjoint(get_factors(part)) for part in sums[0].args)
    return _simplify_sum([_simplify_product([cofactor, part]) for part in sums[0].args]) if is_cancelling else product


def _is_reducing(weight: fmpq, term: Term) -> bool:
    term_coefficient = split_coefficient(term)[0]
    return bool((weight * term_coefficient).height_bits() < term_coefficient.height_bits())


def _simplify_power(base: Term, exponent: Term) -> Term:
    if exponent is ZERO or base is ONE:
        return ONE
    if base.op == "exp":
        return _simplify_exp(_simplify_product([base.args[0], exponent]))
    if base.op == "pow" and base.args[1].op != "num":  # such a base is positive
        return _simplify_power(base.args[0], _simplify_product([base.args[1], exponent]))
    if exponent.op != "num" or exponent is ONE:
        return power(base, exponent)
    if exponent.data.q != 1:
        root = balls.find_exact_root(base.data, int(exponent.data.q)) if base.op == "num" and base.data >= 0 else None
        return power(base, exponent) if root is None else power(make_number(root), make_number(exponent.data.p))
    if base.op == "mul" and abs(exponent.data) <= MAX_DISTRIBUTED_POWER:
        return _simplify_product([_simplify_power(factor, exponent) for factor in base.args])
    if base.op == "add" and exponent.data < 0 and (denominator := _get_common_denominator(base)) is not ONE:
        numerator = _simplify_sum([_simplify_product([part, denominator]) for part in base.args])
        return _simplify_product([power(numerator, exponent), _simplify_power(denominator, -exponent)])
    if base.op == "pow":
        return _simplify_power(base.args[0], _simplify_product([base.args[1], exponent]))
    return power(base, exponent)


def _get_common_denominator(sum_term: Term) -> Term:
    """Return the least common denominator, in variables only, of the summands of `sum_term`."""
    min_exponents: dict[Term, fmpq] = {}
    for base, exponent in (split_power(factor) for part in sum_term.args for factor in get_factors(part)):
        if base.op == "var" and exponent.q == 1 and exponent < min_exponents.get(base, 0):
            min_exponents[base] = exponent
    return mul(*(base ** make_number(-exponent) for base, exponent in min_exponents.items()))


def _simplify_log(argument: Term) -> Term:
    """Cancel log against exp. log(E*m/d) is left unchanged."""
    exponentials = [part for part in get_factors(argument) if part.op == "exp" and (part.free or part is argument)]
    rest = mul(*(part for part in get_factors(argument) if part not in exponentials))
    return _simplify_sum([*(part.args[0] for part in exponentials), ZERO if rest is ONE else log(rest)])


def _simplify_exp(argument: Term) -> Term:
    """Rewrite exp(k*log(t)) as a power of t."""
    powers, rest = [], []
    for part in get_summands(argument):
        multiple = _match_log_multiple(part)
        if multiple is None or "log" in multiple[0].ops:
            rest.append(part)
            continue
        exponent, base = multiple
        if is_syntactically_negative(exponent) and base.op == "mul":
            base, exponent = _simplify_power(base, MINUS_ONE), -exponent
        powers.append(_simplify_power(base, exponent))
    remainder = add(*rest)
    exponential = ONE if remainder is ZERO else exp(remainder)
    return _simplify_product([*powers, exponential]) if powers else exponential


def merge_roots(term: Term) -> Term:
    """Merge square roots, for example from sqrt(2)*sqrt(T)*sqrt(log(N))/2 to sqrt(T*log(N)/2)."""
    if not term.args or term.op in BINDERS:
        return term
    term = simplify_term(make_term(term.op, *map(merge_roots, term.args), data=term.data))
    weight, rest = split_coefficient(term)
    if not any(split_power(factor)[1].q == 2 for factor in get_factors(rest)):
        return term
    merged = (1 if weight > 0 else -1) * _simplify_power(_simplify_power(term, TWO), HALF)
    is_no_longer = to_textbook_form(merged).size <= to_textbook_form(term).size
    return merged if is_no_longer and not any(map(_has_symbolic_exponent, get_factors(term))) else term


def _has_symbolic_exponent(term: Term) -> bool:
    return term.op == "exp" or (term.op == "pow" and term.args[1].op != "num")


def normalize_log_sign(term: Term) -> Term:
    """Rewrite -log(delta/2) as log(2/delta)."""
    logs = [factor for factor in get_factors(term) if factor.op == "log" and factor.args[0].op != "add"]
    if term.op == "add":
        return add(*map(normalize_log_sign, term.args))
    if len(logs) != 1 or not is_syntactically_negative(term):
        return term
    return simplify_term(-term / logs[0] * log(1 / logs[0].args[0]))


def to_textbook_form(term: Term) -> Term:
    """Convert a core term to written form, with its factors in textbook order."""
    return _reorder_factors(to_written_form(substitute(term, _INVERSE_OF_E) if "exp" in term.ops else term))


def _reorder_factors(term: Term) -> Term:
    if term.op == "num" and term.data.p % 10**MAX_TRAILING_ZEROS == 0 and term is not ZERO:
        digits = str(term.data)
        return make_term("decimal", data=f"{digits.rstrip('0')}e{len(digits) - len(digits.rstrip('0'))}")
    if not term.args or term.op in BINDERS:
        return term
    args = [_reorder_factors(arg) for arg in term.args]
    if term.op == "mul":
        args.sort(key=_is_trailing)
    if term.op == "div" and not _is_trailing(args[1]):
        leading = [factor for factor in get_factors(args[0]) if not _is_trailing(factor)]
        trailing = [factor for factor in get_factors(args[0]) if _is_trailing(factor)]
        if leading and trailing:
            numerator = make_term("mul", *leading) if leading[1:] else leading[0]
            return make_term("mul", make_term("div", numerator, args[1]), *trailing)
    return make_term(term.op, *args, data=term.data)


def _is_trailing(term: Term) -> bool:
    return not TRAILING_OPS.isdisjoint(term.ops)


def denormalize_term(term: Term) -> Term:
    """Make a normal form readable: restore powers, combine logarithms and move negative terms across."""
    replacements = _rename_indices(term)
    for subterm in (subterm for subterm in iter_subterms(term) if subterm not in replacements):
        rebuilt = (
            make_term(subterm.op, *map(replacements.__getitem__, subterm.args), data=subterm.data)
            if subterm.args
            else subterm
        )
        if subterm.op in ("add", "mul"):  # combine the constants that a substitution introduced
            rebuilt = (add if subterm.op == "add" else mul)(*rebuilt.args)
        if subterm.op in RELATIONS and subterm.args[0] is ZERO:
            rebuilt = _move_negative_terms(subterm.op, rebuilt.args[1])
        elif subterm.op == "exp" and "log" in subterm.ops:
            rebuilt = _simplify_exp(rebuilt.args[0])
        elif rebuilt.op == "add" and "log" in subterm.ops:
            rebuilt = _combine_logarithms(rebuilt)
        replacements[subterm] = rebuilt
    return replacements[term]


def _rename_indices(term: Term) -> dict[Term, Term]:
    """Map the depth-numbered indices of the normal form, such as #0, to unused variables among i, j, k and l."""
    used_variables = [part for part in iter_subterms(term) if part.op == "var"]
    unused_variables = (
        make_variable(letter, INTEGER)
        for letter in "ijkl"
        if all(letter != variable.name for variable in used_variables)
    )
    return dict(
        zip((variable for variable in used_variables if variable.name.startswith("#")), unused_variables, strict=False)
    )


def _move_negative_terms(relation: str, term: Term) -> Term:
    """Rewrite `0 <= b - a` as `a <= b`."""
    parts = get_summands(term)
    return make_term(
        relation,
        add(*(-p for p in parts if has_negative_coefficient(p))),
        add(*(p for p in parts if not has_negative_coefficient(p))),
    )


def _match_log_multiple(term: Term) -> tuple[Term, Term] | None:
    """Return `(c, u)` if `term` is `c*log(u)`, else None."""
    factors = get_factors(term)
    logs = [factor for factor in factors if factor.op == "log"]
    return (mul(*(f for f in factors if f is not logs[0])), logs[0].args[0]) if len(logs) == 1 else None


def _combine_logarithms(term: Term) -> Term:
    """Rewrite `c*log(a) - c*log(b)` as `c*log(a/b)`."""
    parts = list(term.args)
    for part in term.args:
        multiple = _match_log_multiple(part)
        if part not in parts or not multiple or has_negative_coefficient(part):
            continue
        coefficient, numerator = multiple
        for other in parts:
            other_multiple = _match_log_multiple(other)
            if has_negative_coefficient(other) and other_multiple and other_multiple[0] is -coefficient:
                denominator = other_multiple[1]
                if numerator.size < denominator.size:
                    coefficient, numerator, denominator = -coefficient, denominator, numerator
                parts[parts.index(part)] = mul(coefficient, log(numerator / denominator))
                parts.remove(other)
                break
    return parts[0] if len(parts) == 1 else make_term("add", *parts)
