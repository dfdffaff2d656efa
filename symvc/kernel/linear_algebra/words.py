"""Noncommutative polynomials: the representation of the normal form of a matrix.

A *letter* is a matrix that is not a sum, a product or a multiple. A *word* is a product of letters, and the empty word
is an identity matrix. A *monomial* is a sorted product of numbers. A number is a polynomial whose words are all empty.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from flint import fmpq

from symvc.kernel.linear_algebra.language import (
    add_matrices,
    get_shape,
    make_identity,
    make_zero,
    multiply_matrices,
    scale,
)
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import Term, add, is_number, make_number, mul

type Word = tuple[Term, ...]
type Monomial = tuple[Term, ...]
type Polynomial = dict[tuple[Monomial, Word], fmpq]

UNIT = fmpq(1)


def make_word_polynomial(word: Word = ()) -> Polynomial:
    return {((), word): UNIT}


def make_atom_polynomial(atom: Term) -> Polynomial:
    return {((atom,), ()): UNIT}


def add_polynomials(polynomials: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for polynomial in polynomials:
        for key, coefficient in polynomial.items():
            total[key] = total[key] + coefficient if key in total else coefficient
    return {key: coefficient for key, coefficient in total.items() if coefficient}


@lru_cache(maxsize=4096)
def _get_skeleton_key(term: Term) -> int:
    """Return a key that ignores numeric arguments, so that `x[t]` and `x[t + 1]` are ordered alike."""
    if is_number(term):
        return 0
    return hash((zlib.crc32(term.op.encode()), *map(_get_skeleton_key, term.args))) if term.args else term.key


def get_word_key(word: Word) -> tuple[int, list[int], list[int]]:
    return len(word), [_get_skeleton_key(letter) for letter in word], [letter.key for letter in word]


def sort_summands(polynomial: Polynomial) -> list[tuple[Monomial, Word, fmpq]]:
    keys = sorted(polynomial, key=lambda key: (get_word_key(key[1]), [atom.key for atom in key[0]]))
    return [(monomial, word, polynomial[monomial, word]) for monomial, word in keys]


def find_unit_boundaries(word: Word) -> list[int]:
    """Return each position in the nonempty `word`, from 0 to its length, at which the dimension is 1."""
    dimensions = [get_shape(word[0]).rows, *(get_shape(letter).columns for letter in word)]
    return [position for position, dimension in enumerate(dimensions) if dimension == 1]


def monomial_to_number(coefficient: fmpq, monomial: Monomial) -> Term:
    return mul(make_number(coefficient), *(atom ** len(list(copies)) for atom, copies in groupby(monomial)))


def word_to_matrix(word: Word, rows: Dimension) -> Term:
    return multiply_matrices(*word) if word else make_identity(rows)


def polynomial_to_number(polynomial: Polynomial) -> Term:
    return add(*(monomial_to_number(coefficient, monomial) for monomial, _, coefficient in sort_summands(polynomial)))


def polynomial_to_matrix(polynomial: Polynomial, shape: MatrixSort) -> Term:
    summands = [
        scale(monomial_to_number(coefficient, monomial), word_to_matrix(word, shape.rows))
        for monomial, word, coefficient in sort_summands(polynomial)
    ]
    return add_matrices(*summands) if summands else make_zero(shape)
