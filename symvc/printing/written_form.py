"""Convert the core form back to the written form. A term built by a parser is unchanged."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum, auto
from itertools import pairwise

from symvc.kernel.linear_algebra.language import LINEAR_ALGEBRA_OPS
from symvc.kernel.terms import (
    HALF,
    INFINITY,
    INTEGER,
    ONE,
    TWO,
    Term,
    get_conjuncts,
    make_between,
    make_number,
    make_term,
)
lazy from symvc.printing.linear_algebra.rewrites import MATRIX_REWRITES


class Precedence(IntEnum):
    """The precedence of printed text. An operand with a lower precedence than its position requires is bracketed."""

    QUANTIFIER = auto()
    IMPLICATION = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    RELATION = auto()
    SUM = auto()
    SIGNED = auto()  # starts with a minus sign
    QUOTIENT = auto()  # written with a slash
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


type TermFormatter = Callable[[Term, Precedence], str]  # brackets a term of lower precedence

MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
DIRECTIONS = {"lt": 1, "le": 1, "eq": 0, "ge": -1, "gt": -1}


def to_written_form(term: Term, cache: dict[Term, Term] | None = None) -> Term:
    """Return an equivalent term with subtractions, fractions, roots and ceilings, whose numeric leaves are natural.

    `cache` stores the results for subterms across calls.
    """
    results = {} if cache is None else cache

    def convert(part: Term) -> Term:
        if part not in results:
            args = tuple(map(convert, part.args))
            rewrite = (MATRIX_REWRITES if part.op in LINEAR_ALGEBRA_OPS else REWRITES).get(part.op)
            rewritten = rewrite(part, convert) if rewrite else None
            if rewritten is None:
                rewritten = part if args == part.args else make_term(part.op, *args, data=part.data)
            results[part] = rewritten
        return results[part]

    return convert(term)


def format_sum(term: Term, format_term: TermFormatter) -> str:
    first, *rest = term.args
    parts = [format_term(first, Precedence.SUM)]
    for summand in rest:
        sign, operand = ("-", summand.args[0]) if summand.op in ("neg", "matrix_neg") else ("+", summand)
        parts += [sign, format_term(operand, Precedence.QUOTIENT)]
    return " ".join(parts)


def format_chain(links: Sequence[Term], signs: Mapping[str, str], format_term: TermFormatter) -> str:
    """Format relations that share their adjacent sides. `signs` has the spelling of each relation."""
    parts = [format_term(links[0].args[0], Precedence.QUANTIFIER)]
    for link in links:
        parts += [signs[link.op], format_term(link.args[1], Precedence.QUANTIFIER)]
    return " ".join(parts)


def format_conjunction(
    formulas: Sequence[Term], separator: str, signs: Mapping[str, str], format_term: TermFormatter
) -> tuple[str, Precedence]:
    groups = group_chains(formulas)
    parts = (
        format_chain(group, signs, format_term) if len(group) > 1 else format_term(group[0], Precedence.NOT)
        for group in groups
    )
    return separator.join(parts), Precedence.AND if len(groups) > 1 else Precedence.RELATION


def group_chains(formulas: Sequence[Term]) -> list[list[Term]]:
    """Group neighbours that read as one chain, as `1 <= d` and `d <= m` do."""
    groups: list[list[Term]] = []
    for formula in formulas:
        if groups and _extends_chain(groups[-1], formula):
            groups[-1].append(formula)
        else:
            groups.append([formula])
    return groups


def orient_chains(formulas: Sequence[Term]) -> list[Term]:
    """Rewrite `x >= 0, x <= 1`, which Python produces by reflection, as `0 <= x, x <= 1`."""
    oriented = list(formulas)
    for index, (current, following) in enumerate(pairwise(formulas)):
        if current.op in ("ge", "gt") and following.op in ("le", "lt") and current.args[0] is following.args[0]:
            oriented[index] = make_term(MIRRORED[current.op], *current.args[::-1])
    return oriented


def _extends_chain(chain: list[Term], link: Term) -> bool:
    if link.op not in DIRECTIONS or chain[-1].op not in DIRECTIONS or chain[-1].args[1] is not link.args[0]:
        return False
    return all(DIRECTIONS[earlier.op] * DIRECTIONS[link.op] >= 0 for earlier in chain)


# Each rewrite gets a term and the written forms of its subterms. It returns None to keep the term's shape.
SubtermConverter = Callable[[Term], Term]


def has_negative_coefficient(term: Term) -> bool:
    first = term.args[0] if term.op == "mul" else term
    return first.op == "num" and bool(first.data < 0)


def _join_operands(op: str, parts: list[Term]) -> Term:
    return ONE if not parts else parts[0] if len(parts) == 1 else make_term(op, *parts)


def _rewrite_number(term: Term, convert: SubtermConverter) -> Term:
    return term if term.data.q == 1 and term.data >= 0 else _make_fraction([term], convert)


def _make_fraction(factors: Sequence[Term], convert: SubtermConverter) -> Term:
    numerators, denominators, is_negative = [], [], False
    for index, factor in enumerate(factors):
        if factor.op == "num" and index == 0:
            is_negative = factor.data < 0
            if abs(factor.data.p) != 1:
                numerators.append(make_number(abs(factor.data.p)))
            if factor.data.q != 1:
                denominators.append(make_number(factor.data.q))
        elif _is_reciprocal(factor):
            denominators.append(_make_power(convert(factor.args[0]), make_number(-factor.args[1].data), convert))
        else:
            numerators.append(convert(factor))
    magnitude = _join_operands("mul", numerators)
    if denominators:
        magnitude = make_term("div", magnitude, _join_operands("mul", denominators))
    return make_term("neg", magnitude) if is_negative else magnitude


def _is_reciprocal(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and has_negative_coefficient(term.args[1])


def _make_power(base: Term, exponent: Term, convert: SubtermConverter) -> Term:
    if exponent is HALF:
        is_squared_norm = base.op == "pow" and base.args[0].op == "norm" and base.args[1] is TWO
        return base.args[0] if is_squared_norm else make_term("sqrt", base)
    return base if exponent is ONE else make_term("pow", base, _rewrite_number(exponent, convert))


def _rewrite_product(term: Term, convert: SubtermConverter) -> Term | None:
    first = term.args[0]
    has_coefficient = first.op == "num" and (first.data < 0 or first.data.q != 1)
    if not has_coefficient and not any(map(_is_reciprocal, term.args)):
        return None
    fraction = _make_fraction(term.args, convert)
    if fraction.op == "neg" and fraction.args[0].op == "floor" and fraction.args[0].args[0].op == "neg":
        return make_term("ceiling", fraction.args[0].args[0].args[0])
    return fraction


def _rewrite_power(term: Term, convert: SubtermConverter) -> Term | None:
    if _is_reciprocal(term):
        return _make_fraction([term], convert)
    return _make_power(convert(term.args[0]), HALF, convert) if term.args[1] is HALF else None


def _rewrite_sum(term: Term, convert: SubtermConverter) -> Term | None:
    """Move the first non-negative summand to the front: `1 - x`, not `-x + 1`."""
    lead_index = next((index for index, part in enumerate(term.args) if not has_negative_coefficient(part)), 0)
    if not lead_index:
        return None
    parts = list(map(convert, term.args))
    return make_term("add", parts.pop(lead_index), *parts)


def _rewrite_exponential(term: Term, convert: SubtermConverter) -> Term | None:
    return make_term("e") if term.args[0] is ONE else None


def _rewrite_universal(term: Term, convert: SubtermConverter) -> Term | None:
    index, body = term.args
    if body.op != "implies":
        return None
    limits = get_conjuncts(body.args[0])
    if not limits or any(limit.op != "le" for limit in limits):
        return None
    lo, hi = limits[0].args[0], limits[-1].args[1] if len(limits) == 2 else INFINITY
    if index.sort != INTEGER or index in lo.free | hi.free or make_between(index, lo, hi) is not body.args[0]:
        return None
    return make_term("every", index, convert(body.args[1]), convert(lo), hi if hi is INFINITY else convert(hi))


def _rewrite_negation(term: Term, convert: SubtermConverter) -> Term | None:
    inner = term.args[0]
    if inner.op == "forall" and inner.args[1].op == "not" and not isinstance(inner.args[0].sort, str):
        return make_term("exists", inner.args[0], convert(inner.args[1].args[0]))
    return None


REWRITES: dict[str, Callable[[Term, SubtermConverter], Term | None]] = {
    "num": _rewrite_number,
    "add": _rewrite_sum,
    "mul": _rewrite_product,
    "pow": _rewrite_power,
    "exp": _rewrite_exponential,
    "forall": _rewrite_universal,
    "not": _rewrite_negation,
}
