"""Reduce words modulo matrix equations, by a bounded noncommutative Gröbner basis. Nothing here is trusted.

Each polynomial carries the combination of the input equations that it equals, which is the certificate.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symvc.automation.tactics.linear_algebra.coefficients import UNIT_COEFFICIENT, Coefficient, accumulate
from symvc.kernel.budget import spend_effort
from symvc.kernel.linear_algebra.language import get_shape
from symvc.kernel.linear_algebra.words import Word, get_word_key

MAX_RULES, MAX_OVERLAP_LENGTH, MAX_OVERLAPS, MAX_REDUCTION_STEPS = 40, 7, 120, 150

type WordPolynomial = dict[Word, Coefficient]
type Combination = dict[tuple[int, Word, Word], Coefficient]  # by (input index, left factor, right factor)


class Equation(NamedTuple):
    polynomial: WordPolynomial  # it is zero
    combination: Combination


def _get_order_key(word: Word) -> tuple[object, ...]:
    """Order words by weight. Vectors are light, so that `A*B + x*x.T*B` is a rule for `A*B`, which occurs in traces."""
    weight = sum(2 if 1 in get_shape(letter)[:2] else 5 for letter in word)
    return weight, *get_word_key(word)


def _add_multiple(total: Equation, equation: Equation, factor: Coefficient, left: Word, right: Word) -> None:
    accumulate(total.polynomial, {left + word + right: c for word, c in equation.polynomial.items()}, factor)
    shifted = {(index, left + a, b + right): c for (index, a, b), c in equation.combination.items()}
    accumulate(total.combination, shifted, factor)


class RewriteSystem:
    def __init__(self, is_nonzero: Callable[[Coefficient], bool]) -> None:
        self._is_nonzero = is_nonzero
        self.rules: dict[Word, Equation] = {}  # by leading word, whose coefficient is 1
        self._pending: deque[Equation] = deque()

    def add_equation(self, index: int, polynomial: WordPolynomial) -> None:
        """Add the input equation `polynomial == 0`, which certificates call `index`."""
        self._pending.append(Equation(polynomial, {(index, (), ()): UNIT_COEFFICIENT}))

    def complete(self) -> None:
        for _ in range(MAX_OVERLAPS):
            if not self._pending or len(self.rules) >= MAX_RULES:
                break
            equation = self._pending.popleft()
            self._reduce_equation(equation)
            lead = max(equation.polynomial, key=_get_order_key, default=())
            if lead and self._is_nonzero(equation.polynomial[lead]):
                monic = Equation({}, {})
                _add_multiple(monic, equation, UNIT_COEFFICIENT / equation.polynomial[lead], (), ())
                self._add_rule(lead, monic)
        self._pending.clear()

    def _add_rule(self, lead: Word, rule: Equation) -> None:
        for other in [other for other in self.rules if _find_subword(other, lead) is not None]:
            self._pending.appendleft(self.rules.pop(other))
        self.rules[lead] = rule
        for other in self.rules:
            for first, second in dict.fromkeys([(lead, other), (other, lead)]):
                self._pending.extend(self._iter_overlaps(first, second))

    def _iter_overlaps(self, first: Word, second: Word) -> Iterator[Equation]:
        for length in range(1, min(len(first), len(second))):
            if first[-length:] == second[:length] and len(first) + len(second) - length <= MAX_OVERLAP_LENGTH:
                difference = Equation({}, {})
                _add_multiple(difference, self.rules[first], UNIT_COEFFICIENT, (), second[length:])
                _add_multiple(difference, self.rules[second], -UNIT_COEFFICIENT, first[:-length], ())
                yield difference

    def _reduce_equation(self, equation: Equation) -> None:
        for _ in range(MAX_REDUCTION_STEPS):
            words = sorted(equation.polynomial, key=_get_order_key, reverse=True)
            matches = ((word, lead, _find_subword(word, lead)) for word in words for lead in self.rules)
            word, lead, start = next((match for match in matches if match[2] is not None), ((), (), None))
            if start is None:
                return
            factor = -equation.polynomial[word]
            _add_multiple(equation, self.rules[lead], factor, word[:start], word[start + len(lead) :])

    def reduce_trace(self, word: Word) -> Combination:
        """Return a combination of the inputs whose trace, added to that of `word`, leaves only irreducible words."""
        remainder = Equation({word: UNIT_COEFFICIENT}, {})
        for _ in range(MAX_REDUCTION_STEPS):
            if not remainder.polynomial:
                break
            word = max(remainder.polynomial, key=_get_order_key)
            coefficient = remainder.polynomial.pop(word)
            spend_effort(2 + len(word) * len(self.rules) // 4)
            rotations = (word[start:] + word[:start] for start in range(len(word)))
            matches = (
                (rotation, lead) for rotation in rotations for lead in self.rules if rotation[: len(lead)] == lead
            )
            if match := next(matches, None):
                rotation, lead = match
                accumulate(remainder.polynomial, {rotation: coefficient})
                _add_multiple(remainder, self.rules[lead], -coefficient, (), rotation[len(lead) :])
        return remainder.combination


def _find_subword(word: Word, subword: Word) -> int | None:
    return next((start for start in range(len(word)) if word[start : start + len(subword)] == subword), None)
