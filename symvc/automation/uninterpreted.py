"""Uninterpreted functions: sequences, and any function symbol without algebraic rules."""

from collections.abc import Collection

from symvc.kernel.signature import OPERATORS
from symvc.kernel.terms import BINDERS, RELATIONS, Term, iter_subterms

type FunctionSymbol = Term | str
INTERPRETED_OPS = frozenset(op for op, operator in OPERATORS.items() if operator.ball)
INTERPRETED_OPS |= {"num", "var", "oo", "minus_oo", "sum", "product", "indicator", "piecewise"} | RELATIONS
INTERPRETED_OPS |= {"and", "or", "not", "implies", "iff", "true", "false", "integer", "forall", "converges"}


def find_applications(term: Term, under_binders: bool = True) -> list[Term]:
    """Return the subterms of `term` that apply an uninterpreted function."""
    if term.ops <= INTERPRETED_OPS:
        return []
    parts = iter_subterms(term, under_binders=under_binders)
    return [part for part in parts if part.op not in INTERPRETED_OPS and part.op not in BINDERS]


def get_function_symbol(application: Term) -> FunctionSymbol:
    return application.args[0] if application.op == "apply" else application.op


def has_function_symbol(term: Term, symbols: Collection[FunctionSymbol]) -> bool:
    return any(symbol in term.ops if isinstance(symbol, str) else symbol in term.free for symbol in symbols)
