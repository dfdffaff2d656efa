"""Sort-checked terms, over the operators of `signature.py`. `trees.py` has the interning and the substitution.

Parsers build the *written* form with `make_term`, which preserves the input. `lowering.lower_term` converts it
to the *core* form, the only one that the kernel reasons about. Python's operators build core terms.
"""

from functools import lru_cache
from typing import Any

from flint import fmpq

from symvc.kernel.signature import OPERATORS, infer_sort
from symvc.kernel.sorts import BOOL, NUMERIC_SORTS, VARIABLE_KINDS, SortError, TermSort, get_kind
from symvc.kernel.sorts import FUNCTION as FUNCTION
from symvc.kernel.sorts import INTEGER as INTEGER
from symvc.kernel.sorts import REAL as REAL
from symvc.kernel.sorts import Sort as Sort
from symvc.kernel.trees import Tree
from symvc.kernel.trees import get_conjuncts as get_conjuncts
from symvc.kernel.trees import get_free_variables as get_free_variables
from symvc.kernel.trees import get_sort_key as get_sort_key
from symvc.kernel.trees import iter_subterms as iter_subterms
from symvc.kernel.trees import make_fresh_variable as make_fresh_variable
from symvc.kernel.trees import negate_formula as negate_formula
from symvc.kernel.trees import rename_bound_variable as rename_bound_variable
from symvc.kernel.trees import substitute as substitute

BINDERS = frozenset(op for op, operator in OPERATORS.items() if operator.is_binder)
FORMULAS = frozenset(op for op, operator in OPERATORS.items() if operator.result == BOOL)
RELATIONS = frozenset({"lt", "le", "eq", "ne", "gt", "ge"})
MAX_CACHED_ARITY = 8

type Operand = Term | int | fmpq


class Term(Tree):
    """A term of the kernel's language. Its sort is INTEGER if it is an integer by its syntax alone."""

    __slots__ = ()
    binders = BINDERS

    @staticmethod
    def check_node(op: str, args: tuple[Term, ...], data: Any) -> TermSort:
        """Return the sort of a new term. Raise SortError unless it fits the operator table."""
        if op == "num" and type(data) is fmpq and not args:
            return INTEGER if data.q == 1 else REAL
        if op == "var" and type(data) is tuple and not args and get_kind(data[1]) in VARIABLE_KINDS:
            return Tree.check_node(op, args, data)
        sort = infer_sort(op, args)
        operator = OPERATORS[op]
        if not (operator.accepts_data(data) if operator.accepts_data else data is None):
            raise SortError(f"'{op}' does not accept the data {data!r}")
        if operator.infer:
            return operator.infer(data, *args)
        if operator.is_integer and sort == INTEGER:
            return INTEGER if operator.is_integer(*args) else REAL
        if data is None and len(args) <= MAX_CACHED_ARITY:
            Term.cached_sorts[op, *(arg.sort for arg in args)] = sort
        return sort


make_term, make_number, make_variable, coerce_term = Term.make, Term.make_number, Term.make_variable, Term.coerce
add, mul, power, make_and, make_or = Term.add, Term.mul, Term.power, Term.make_and, Term.make_or
make_implies = Term.make_implies


def is_number(term: Term) -> bool:
    return term.sort in NUMERIC_SORTS


ZERO, ONE, TWO, MINUS_ONE, HALF = make_number(0), make_number(1), make_number(2), make_number(-1), make_number(1, 2)
PI, INFINITY, TRUE, FALSE = make_term("pi"), make_term("oo"), make_term("true"), make_term("false")
MINUS_INFINITY = make_term("minus_oo")


def exp(argument: Term) -> Term:
    return make_term("exp", argument)


def log(argument: Term) -> Term:
    return make_term("log", argument)


def eq(left: Operand, right: Operand) -> Term:
    return make_term("eq", coerce_term(left), coerce_term(right))


def ne(left: Operand, right: Operand) -> Term:
    return make_term("ne", coerce_term(left), coerce_term(right))


@lru_cache(maxsize=2048)
def get_relation_difference(relation: Term) -> Term:
    """Return the right side minus the left side of a core `relation`, which compares this difference with zero."""
    left, right = relation.args
    return right if left is ZERO else right - left


def make_forall(variable: Term, body: Term) -> Term:
    return TRUE if body is TRUE else make_term("forall", variable, body)


def replace_body(binder: Term, body: Term) -> Term:
    if binder.op == "sup":
        body = make_term("where", binder.args[1].args[0], body)
    return make_term(binder.op, binder.args[0], body, *binder.args[2:])


def make_between(index: Term, lo: Term, hi: Term) -> Term:
    return lo <= index if hi is INFINITY else make_and(lo <= index, index <= hi)


def get_guard_bounds(index: Term, body: Term) -> tuple[Term | None, Term | None]:
    """Return a lower and an upper bound that the guard of a quantifier's `body` sets on the integer `index`.

    A bound that the guard does not state is None.
    """
    guards = get_conjuncts(body.args[0]) if body.op in ("where", "implies") and index.sort == INTEGER else ()
    sides = [guard.args for guard in guards if guard.op == "le"]
    return (
        next((lo for lo, right in sides if right is index and index not in lo.free), None),
        next((hi for left, hi in sides if left is index and index not in hi.free), None),
    )
