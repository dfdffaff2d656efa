"""A canonical form for terms that differ only in the names of bound variables and the order of operands."""

from functools import lru_cache

from symvc.kernel.terms import (
    BINDERS,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    get_sort_key,
    make_fresh_variable,
    make_term,
    make_variable,
    mul,
    substitute,
)

COMMUTATIVE_OPS = frozenset({"add", "mul", "max", "min", "eq", "ne"})


@lru_cache(maxsize=20_000)
def get_binder_height(term: Term) -> int:
    """Return the maximum nesting depth of binders in `term`."""
    if term.ops.isdisjoint(BINDERS):
        return 0
    return max(map(get_binder_height, term.args)) + (term.op in BINDERS)


@lru_cache(maxsize=20_000)
def canonicalize_term(term: Term) -> Term:
    """Return the canonical form of `term`. A bound variable is named by its binder's height, which is
    context-independent.
    """
    if not term.args:
        return term
    if term.op in BINDERS:
        old_variable, body, *other_args = term.args
        new_variable = make_fresh_variable(make_variable(f"${get_binder_height(term)}", old_variable.sort), [term])
        return make_term(
            term.op,
            new_variable,
            canonicalize_term(substitute(body, {old_variable: new_variable})),
            *map(canonicalize_term, other_args),
            data=term.data,
        )
    args = list(map(canonicalize_term, term.args))
    if term.op in ("eq", "ne") and ZERO in args:
        args = [ZERO, _canonicalize_sign(args[args[0] is ZERO])]
    elif term.op in COMMUTATIVE_OPS:
        args.sort(key=lambda arg: (arg.op != "num", arg.key))
    elif term.op == "abs":
        args = [_canonicalize_sign(args[0])]
    return make_term(term.op, *args, data=term.data)


def _canonicalize_sign(term: Term) -> Term:
    summands = term.args if term.op == "add" else (term,)
    return min(
        (canonicalize_term(add(*(mul(sign, summand) for summand in summands))) for sign in (ONE, MINUS_ONE)),
        key=get_sort_key,
    )
