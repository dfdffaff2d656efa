"""Positivstellensatz certificates: the target as a sum of squares, each times a product of constraints."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from operator import add
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from symvc.automation.order_rules import derive_product_sign, derive_sum_sign, derive_zero_product, weaken_relation
from symvc.automation.semidefinite import Decomposition, LinearForm, find_decomposition
from symvc.automation.tactics.inequalities.problem import (
    Constraint,
    Exponents,
    PolynomialProblem,
    get_coefficients,
    is_homogeneous,
    make_horner_term,
    restate_polynomial,
)
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import spend_effort
from symvc.kernel.terms import ZERO, make_term
from symvc.kernel.theorem import RuleError, Theorem, apply_case_split, apply_cut, derive_assumption

MAX_MONOMIALS = 1500
MAX_SOLVER_SIZE = 120_000  # the sum over the blocks of the squared number of unknowns
MAX_PAIRED_CONSTRAINTS, MAX_MULTIPLIER_EXPONENT = 6, 3
ORIGIN_RLIMIT = 20_000
TEST_POINT_COUNT = 100
TEST_VALUES = tuple(fmpq(n, 60) for n in (0, 1, 12, 30, 45, 60, 90, 180, 600, 60_000))


class _Block(NamedTuple):
    """Squares of polynomials in `monomials`, times `factors` and the nonnegative variables that `parity` selects."""

    factors: tuple[Constraint, ...]
    parity: Exponents
    monomials: list[Exponents]


def prove_by_squares(problem: PolynomialProblem) -> Theorem | None:
    """Look for a certificate of the target, and then of the target times powers of a positive polynomial."""
    if _has_counterexample(problem):
        return None
    ring = problem.target.context()
    is_cone = all(map(is_homogeneous, (problem.target, *(polynomial for polynomial, _ in problem.constraints))))
    base = sum((x ** (1 if all(problem.signs) else 2) for x in ring.gens()), ring.constant(int(not is_cone)))
    for multiplier in (base**exponent for exponent in range(MAX_MULTIPLIER_EXPONENT + 1)):
        target = problem.target * multiplier
        if comb(int(target.total_degree()) + ring.nvars() - is_cone, ring.nvars() - is_cone) > MAX_MONOMIALS:
            return None
        template = _Template(problem, target, is_cone)
        if sum(comb(len(block.monomials) + 1, 2) ** 2 for block in template.blocks) > MAX_SOLVER_SIZE:
            return None
        if decomposition := template.find_decomposition():
            theorem = template.derive_sum(decomposition)
            return theorem if multiplier == 1 else _cancel_multiplier(problem, theorem, multiplier)
    return None


def _has_counterexample(problem: PolynomialProblem) -> bool:
    """Test a few points. A true goal is often false once its transcendental terms are independent variables."""
    random = Random(0)
    for _ in range(TEST_POINT_COUNT):
        spend_effort(5 * len(problem.values) + len(problem.target) // 4)
        point = [random.choice(TEST_VALUES) * (1 if sign else random.choice((-1, 1))) for sign in problem.signs]
        satisfied = (
            c.polynomial(*point) == 0 if c.is_equality else c.polynomial(*point) >= 0 for c in problem.constraints
        )
        if problem.target(*point) < 0 and all(satisfied):
            return True
    return False


class _Template:
    """The unknown parts of a certificate for `target`. If `is_cone`, every polynomial is homogeneous."""

    def __init__(self, problem: PolynomialProblem, target: fmpq_mpoly, is_cone: bool) -> None:
        self.problem, self.target, self.is_cone = problem, target, is_cone
        inequalities = [constraint for constraint in problem.constraints if not constraint.is_equality]
        pairs = combinations(inequalities, 2) if len(inequalities) <= MAX_PAIRED_CONSTRAINTS else ()
        self.degree = max(int(p.total_degree()) for p in (target, *(p for p, _ in problem.constraints if not is_cone)))
        if not is_cone and not all(problem.signs):
            self.degree += self.degree % 2
        self.invariant_masks: list[int] = []  # a basis over GF(2) of the parities of the problem's monomials
        for polynomial in (target, *(polynomial for polynomial, _ in problem.constraints)):
            for exponents in get_coefficients(polynomial):
                if mask := self._get_symmetry_class(exponents):
                    self.invariant_masks.append(mask)
        products = [(), *combinations(inequalities, 1), *pairs]
        self.blocks = [block for factors in products for block in self._make_blocks(factors)]
        self.multiples = [
            (constraint, exponents)
            for constraint in problem.constraints
            if constraint.is_equality
            for exponents in self._iter_cofactors([constraint])
        ]

    def _iter_cofactors(self, factors: Sequence[Constraint]) -> Iterator[Exponents]:
        """Yield the monomials that can multiply the product of `factors` within the degree of the certificate."""
        degree = self.degree - sum(int(polynomial.total_degree()) for polynomial, _ in factors)
        indices = range(len(self.problem.values))
        for total in range(max(degree, 0) if self.is_cone else 0, degree + 1):
            for chosen in combinations_with_replacement(indices, total):
                spend_effort(3)
                yield tuple(map(chosen.count, indices))

    def _make_blocks(self, factors: tuple[Constraint, ...]) -> list[_Block]:
        cofactors = list(self._iter_cofactors(factors))
        if not self.problem.constraints:  # each square lies in the Newton polytope of the target
            support = list(get_coefficients(self.target))
            for index in range(len(self.problem.values)):
                lo, hi = min(e[index] for e in support), max(e[index] for e in support)
                cofactors = [exponents for exponents in cofactors if lo <= exponents[index] <= hi]
        blocks: dict[tuple[Exponents, int], _Block] = {}
        for exponents in cofactors:
            parity, half = tuple(e % 2 for e in exponents), tuple(e // 2 for e in exponents)
            if all(sign or not bit for sign, bit in zip(self.problem.signs, parity, strict=True)):
                key = parity, self._get_symmetry_class(half)
                blocks.setdefault(key, _Block(factors, parity, [])).monomials.append(half)
        return list(blocks.values())

    def _get_symmetry_class(self, exponents: Exponents) -> int:
        """Return a key that is equal for monomials on which each sign symmetry of the problem acts alike."""
        mask = sum(e % 2 << index for index, e in enumerate(exponents) if not self.problem.signs[index])
        for invariant in self.invariant_masks:
            mask = min(mask, mask ^ invariant)
        return mask

    def find_decomposition(self) -> Decomposition | None:
        matrices = []
        for factors, parity, monomials in self.blocks:
            weight = prod((p for p, _ in factors), start=self.target.context().term(exp_vec=parity))
            form = _shift_form(get_coefficients(weight), (0,) * len(parity))
            rows = [_shift_form(form, monomial) for monomial in monomials]
            matrices.append([[_shift_form(row, monomial) for monomial in monomials] for row in rows])
        equalities = [_shift_form(get_coefficients(polynomial), e) for (polynomial, _), e in self.multiples]
        return find_decomposition(get_coefficients(self.target), matrices, equalities)

    def derive_sum(self, decomposition: Decomposition) -> Theorem:
        problem, theorems = self.problem, []
        for (factors, parity, monomials), squares in zip(self.blocks, decomposition.squares, strict=True):
            total = ZERO
            for weight, vector in squares:
                total += weight * make_horner_term({monomials[i]: x for i, x in vector.items()}, problem.values) ** 2
            monomial = make_horner_term({parity: fmpq(1)}, problem.values)
            if not (sign := problem.derive_sign("le", make_term("mul", total, monomial))):
                raise RuleError(t"range analysis did not confirm that {total} is nonnegative")
            theorems.append(reduce(derive_product_sign, (theorem for _, theorem in factors), sign))
        for ((_, theorem), exponents), value in zip(self.multiples, decomposition.multipliers, strict=True):
            if value:
                theorems.append(derive_zero_product(theorem, make_horner_term({exponents: value}, problem.values)))
        return weaken_relation(_sum_theorems(theorems), "le")


def _sum_theorems(theorems: Sequence[Theorem]) -> Theorem:
    """Add `theorems` as a balanced tree, which limits the depth of the term."""
    middle = len(theorems) // 2
    return (
        derive_sum_sign(_sum_theorems(theorems[:middle]), _sum_theorems(theorems[middle:])) if middle else theorems[0]
    )


def _shift_form(form: LinearForm[Exponents], monomial: Exponents) -> LinearForm[Exponents]:
    spend_effort(1 + len(form))
    return {tuple(map(add, exponents, monomial, strict=True)): coefficient for exponents, coefficient in form.items()}


def _cancel_multiplier(problem: PolynomialProblem, theorem: Theorem, multiplier: fmpq_mpoly) -> Theorem | None:
    """Prove `problem` from `0 <= multiplier * target`. The multiplier is positive, except perhaps at the origin."""
    factor, target = problem.to_term(multiplier), problem.to_term(problem.target)
    if_positive = problem.cancel_factor(theorem, derive_assumption(0 < factor))
    if positive := problem.derive_sign("lt", factor):
        return apply_cut(if_positive, positive)
    premises = [derive_assumption(factor <= 0), *filter(None, problem.signs)]
    at_origin = derive_by_arithmetic(premises, 0 <= target, ORIGIN_RLIMIT)
    return at_origin and apply_case_split(0 < factor, restate_polynomial(if_positive, target), at_origin)
