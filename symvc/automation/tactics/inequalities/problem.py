"""A polynomial inequality over FLINT's polynomials, and the kernel steps that connect it with terms.

Search uses FLINT alone. In a proof, a term stands for a polynomial if it expands to it, which Z3 checks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symvc.automation.order_rules import A, B, C, apply_schema, make_sign_relation
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import spend_effort
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import Term, eq, make_number, make_term, make_variable
from symvc.kernel.theorem import RuleError, Theorem

IDENTITY_RLIMIT = 3_000_000

type Exponents = tuple[int, ...]


class Constraint(NamedTuple):
    polynomial: fmpq_mpoly
    theorem: Theorem  # `0 R t`, where t stands for `polynomial`

    @property
    def is_equality(self) -> bool:
        return self.theorem.conclusion.op == "eq"


@dataclass(frozen=True)
class PolynomialProblem:
    """The goal `0 <= target`. A proof of it is a theorem `0 <= t`, for any term t that stands for `target`."""

    target: fmpq_mpoly
    values: Sequence[Term]  # the term for each variable
    signs: Sequence[Theorem | None]  # for each variable, `0 <= value` or `0 < value`, if known
    constraints: Sequence[Constraint]

    def to_term(self, polynomial: fmpq_mpoly) -> Term:
        return make_horner_term(get_coefficients(polynomial), self.values)

    def derive_sign(self, relation: str, term: Term) -> Theorem | None:
        """Derive `0 R term` from the signs of the variables."""
        ranges = RangeAnalysis()
        for sign in filter(None, self.signs):
            ranges.add_fact(sign)
        return ranges.derive_relation(make_sign_relation(relation, term))

    def is_termwise_nonnegative(self, polynomial: fmpq_mpoly) -> bool:
        return all(
            coefficient > 0 and all(sign or e % 2 == 0 for sign, e in zip(self.signs, exponents, strict=True))
            for exponents, coefficient in get_coefficients(polynomial).items()
        )

    def cancel_factor(self, theorem: Theorem, positive: Theorem) -> Theorem:
        """Prove the goal from `0 < m` and `0 <= t`, where t stands for m times `target`."""
        factor, target = positive.conclusion.args[1], self.to_term(self.target)
        product = restate_polynomial(theorem, make_term("mul", factor, target))
        return apply_schema(0 <= C, {B: factor, C: target}, (0 <= B * C, product), (0 < B, positive))


def get_ring(variable_count: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", variable_count))


def make_schematic_variables(count: int) -> list[Term]:
    return [make_variable(f"#v{index}") for index in range(count)]


def get_coefficients(polynomial: fmpq_mpoly) -> dict[Exponents, fmpq]:
    spend_effort(2 + 2 * len(polynomial))
    return {tuple(map(int, exponents)): coefficient for exponents, coefficient in polynomial.terms()}


def split_by_degree(polynomial: fmpq_mpoly) -> dict[int, fmpq_mpoly]:
    """Return the homogeneous components of `polynomial`, by increasing degree."""
    components: dict[int, dict[Exponents, fmpq]] = {}
    for exponents, coefficient in get_coefficients(polynomial).items():
        components.setdefault(sum(exponents), {})[exponents] = coefficient
    return {degree: polynomial.context().from_dict(components[degree]) for degree in sorted(components)}


def is_homogeneous(polynomial: fmpq_mpoly) -> bool:
    return len({sum(exponents) for exponents in get_coefficients(polynomial)}) <= 1


def make_horner_term(coefficients: Mapping[Exponents, fmpq], values: Sequence[Term]) -> Term:
    """Return the polynomial at `values`, nested by variable so that the term stays small.

    Each value remains a subterm, so range analysis can use its sign.
    """
    spend_effort(8)
    if not values or not coefficients:
        return make_number(coefficients.get((), fmpq(0)))
    groups: dict[int, dict[Exponents, fmpq]] = {}
    for exponents, coefficient in coefficients.items():
        groups.setdefault(exponents[0], {})[exponents[1:]] = coefficient
    summands = []
    for exponent, group in groups.items():
        cofactor = make_horner_term(group, values[1:])
        summands.append(make_term("mul", values[0] ** exponent, cofactor) if exponent else cofactor)
    return make_term("add", *summands) if summands[1:] else summands[0]


def restate_polynomial(theorem: Theorem, term: Term) -> Theorem:
    """Derive `0 R term` from `0 R t`, where t and `term` are equal after expansion."""
    relation, original = theorem.conclusion.op, theorem.conclusion.args[1]
    if original is term:
        return theorem
    spend_effort(2 * (original.size + term.size))
    identity = derive_by_arithmetic([], eq(original, term), IDENTITY_RLIMIT)
    if identity is None:
        raise RuleError(t"Z3 did not confirm that {original} equals {term}")
    premises = (make_sign_relation(relation, A), theorem), (eq(A, B), identity)
    return apply_schema(make_sign_relation(relation, B), {A: original, B: term}, *premises)
