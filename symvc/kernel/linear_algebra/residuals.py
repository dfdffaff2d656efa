"""Residuals: the scalar terms and formulas that remain when a model has given a value to everything but symbols."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NoReturn

from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.calculus import get_regularity_condition
from symvc.kernel.evaluator import UndecidedError, UndefinedError
from symvc.kernel.normal_form import Simplifier
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import (
    FALSE,
    TRUE,
    TWO,
    ZERO,
    Term,
    iter_subterms,
    make_and,
    make_or,
    make_term,
    ne,
    substitute,
)
from symvc.kernel.theorem import RuleError, Theorem

Z3_RLIMIT = 100_000


class _EmptyScope:
    """A scope for the normal form that has no hypotheses."""

    def __init__(self) -> None:
        self.ranges, self.simplifier = RangeAnalysis(), Simplifier(self)

    def prove_quickly(self, formula: Term) -> Theorem | None:
        return self.ranges.derive_relation(formula)

    def enter_binder(self, index: Term, condition: Term) -> NoReturn:
        raise UndecidedError


def make_simplifier() -> Simplifier:
    return _EmptyScope().simplifier


def is_valid(formula: Term) -> bool:
    """Return whether the residual `formula` is shown to hold for all values of its free symbols."""
    if formula.op in ("true", "false"):
        return formula is TRUE
    if formula.op in ("and", "forall"):
        return all(map(is_valid, formula.args if formula.op == "and" else formula.args[1:]))
    with suppress(RuleError, UndecidedError):
        if make_simplifier().derive_trivial(formula):
            return True
    return derive_by_arithmetic((), _strip_quantifiers(formula), Z3_RLIMIT) is not None


def _strip_quantifiers(formula: Term) -> Term:
    """Free the symbols of the quantifiers in positive position. No two different quantifiers bind the same symbol."""
    if formula.op in ("and", "or"):
        return make_term(formula.op, *map(_strip_quantifiers, formula.args))
    return _strip_quantifiers(formula.args[1]) if formula.op == "forall" else formula


def join_formulas(op: str, reducers: Iterable[Callable[[], Term]]) -> Term:
    """Return the "and" or the "or" of the formulas that `reducers` return.

    An operand that raises UndecidedError or UndefinedError is ignored only if another one determines the result.
    """
    absorbing, neutral = (FALSE, TRUE) if op == "and" else (TRUE, FALSE)
    operands, is_decided = [], True
    for reducer in reducers:
        try:
            operand = reducer()
        except UndecidedError, UndefinedError:
            is_decided = False
            continue
        if operand is absorbing:
            return absorbing
        if operand is not neutral:
            operands.append(operand)
    if not is_decided:
        raise UndecidedError
    return make_and(*operands) if op == "and" else make_or(*operands)


@lru_cache(maxsize=256)
def select_local_branches(
    body: Term, symbols: tuple[Term, ...], point: tuple[Term, ...], is_first_order: bool
) -> tuple[Term, Term]:
    """Return a term without `abs`, `max` or `min` of `symbols`, and a condition on `symbols`.

    If the condition holds at `point`, the term is analytic there, and equals `body` nearby; or, if `is_first_order`,
    has the same value and Frechet derivative there.
    """
    at_point = dict(zip(symbols, point, strict=True))
    conditions: list[tuple[Term, Term]] = []
    results: dict[Term, Term] = {}
    for term in iter_subterms(body):
        args = [results[arg] for arg in term.args]
        if not args or term.free.isdisjoint(symbols):
            result = term
        elif term.op in ("abs", "max", "min"):
            result, *others = (args[0], -args[0]) if term.op == "abs" else args
            for other in others:
                is_less = make_term("indicator", substitute(result < other, at_point))
                weight = 1 - is_less if term.op == "min" else is_less
                conditions.append((term, ne(result, other)))
                result = weight * other + (1 - weight) * result
        else:
            result = make_term(term.op, *args, data=term.data)
        results[term] = result
    exempt = set(_iter_squared_positive_parts(body)) if is_first_order else set()
    regularity = [get_regularity_condition(results[body], symbol, smooth=True) for symbol in symbols]
    return results[body], make_and(*(condition for term, condition in conditions if term not in exempt), *regularity)


def _iter_squared_positive_parts(body: Term) -> Iterator[Term]:
    """Yield each `max(0, u)` that occurs only squared. The square has the derivative 0 where u is 0."""
    subterms: Sequence[Term] = list(iter_subterms(body))
    for term in subterms:
        is_positive_part = term.op == "max" and len(term.args) == 2 and ZERO in term.args and term is not body
        if is_positive_part and all(parent is term**TWO for parent in subterms if term in parent.args):
            yield term
