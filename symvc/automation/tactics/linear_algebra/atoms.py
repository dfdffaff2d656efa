"""Atoms: the numbers, such as traces and norms, that the scalar tactics cannot look into."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from symvc.kernel.linear_algebra.language import LINEAR_ALGEBRA_OPS, has_linear_algebra, is_matrix
from symvc.kernel.sorts import BOOL, MatrixSort
from symvc.kernel.terms import BINDERS, HALF, Term, is_number


class Occurrence(NamedTuple):
    atom: Term
    binders: tuple[Term, ...]  # those whose body contains the atom, outermost first

    @property
    def bound_variables(self) -> frozenset[Term]:
        return self.atom.free.intersection(binder.args[0] for binder in self.binders)


def is_atom(term: Term) -> bool:
    if not is_number(term):
        return False
    if term.op == "indicator":
        return not is_numeric_formula(term.args[0])
    return term.op in LINEAR_ALGEBRA_OPS or any(map(is_matrix, term.args))


@lru_cache(maxsize=4096)
def is_numeric_formula(formula: Term) -> bool:
    """Return whether `formula` has no matrix outside its atoms."""
    if not has_linear_algebra(formula):
        return True
    if formula.op in LINEAR_ALGEBRA_OPS or any(isinstance(arg.sort, MatrixSort) for arg in formula.args):
        return False
    return all(is_numeric_formula(arg) for arg in formula.args if arg.sort == BOOL)


def is_atom_or_expectation(term: Term) -> bool:
    return term.op == "expect" or is_atom(term)


@lru_cache(maxsize=4096)
def list_occurrences(term: Term, is_opaque: Callable[[Term], bool] = is_atom) -> tuple[Occurrence, ...]:
    """Return the outermost subterms of `term` for which `is_opaque` is true."""
    if is_opaque(term):
        return (Occurrence(term, ()),)
    occurrences = []
    for position, arg in enumerate(term.args) if has_linear_algebra(term) or "expect" in term.ops else ():
        outer = (term,) if position == 1 and term.op in BINDERS else ()
        occurrences += [Occurrence(atom, (*outer, *binders)) for atom, binders in list_occurrences(arg, is_opaque)]
    return tuple(dict.fromkeys(occurrences))


def list_atoms(*terms: Term) -> list[Term]:
    """Return the outermost atoms of `terms` that have no bound variable."""
    occurrences = (occurrence for term in terms for occurrence in list_occurrences(term))
    return list(dict.fromkeys(occurrence.atom for occurrence in occurrences if not occurrence.bound_variables))


def has_bound_atom(term: Term) -> bool:
    return any(occurrence.bound_variables for occurrence in list_occurrences(term))


def is_parameter(term: Term) -> bool:
    """Return whether the number `term` depends on no matrix."""
    return (term.ops & LINEAR_ALGEBRA_OPS) <= {"dimension"}


def is_square_root(term: Term) -> bool:
    return term.op == "pow" and term.args[1] is HALF
