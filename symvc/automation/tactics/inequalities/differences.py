"""Successive difference substitution, for a polynomial in nonnegative variables.

Each case takes one variable as the smallest, and writes the others as that variable plus a nonnegative difference. A
case is closed when no coefficient is negative. Cases that are equal by symmetry share one proof.
"""

from dataclasses import dataclass, field

from flint import fmpq_mpoly

from symvc.automation.order_rules import A, apply_schema, weaken_relation
from symvc.automation.tactics.inequalities.problem import (
    PolynomialProblem,
    get_coefficients,
    get_ring,
    is_homogeneous,
    make_schematic_variables,
    restate_polynomial,
)
from symvc.kernel.budget import spend_effort
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import ONE, make_and, make_implies
from symvc.kernel.theorem import Theorem, apply_cut, apply_discharge, apply_instantiation, derive_assumption

MAX_VARIABLES, MAX_ROUNDS = 7, 5
MAX_TERMS = 1500  # of one case
FEW_TOTAL_TERMS, MAX_TOTAL_TERMS = 2500, 9000  # of all cases; the kernel's work is proportional


@dataclass
class _Case:
    """`0 <= polynomial`. Subcase j takes variable j as the smallest of the first `len(subcases)` variables."""

    polynomial: fmpq_mpoly
    subcases: list[_Case] = field(default_factory=list)
    theorem: Theorem | None = None


def prove_by_few_differences(problem: PolynomialProblem) -> Theorem | None:
    return prove_by_differences(problem, FEW_TOTAL_TERMS)


def prove_by_differences(problem: PolynomialProblem, max_total_terms: int = MAX_TOTAL_TERMS) -> Theorem | None:
    """Prove `problem` without its constraints. A variable with the value 1 makes the target homogeneous."""
    indices = [index for index, degree in enumerate(problem.target.degrees()) if degree > 0]
    signs = [sign for index in indices if (sign := problem.signs[index])]
    if len(signs) < len(indices):
        return None
    coefficients = {tuple(e[i] for i in indices): value for e, value in get_coefficients(problem.target).items()}
    if not is_homogeneous(problem.target) and (one := RangeAnalysis().derive_relation(0 <= ONE)):
        degree = int(problem.target.total_degree())
        coefficients = {(*e, degree - sum(e)): value for e, value in coefficients.items()}
        signs.append(one)
    if not 2 <= len(signs) <= MAX_VARIABLES:
        return None
    root = _Case(get_ring(len(signs)).from_dict(coefficients))
    if not _CaseSearch(max_total_terms).split_case(root, len(signs), MAX_ROUNDS * (len(signs) - 1)):
        return None
    values = {x: sign.conclusion.args[1] for x, sign in zip(make_schematic_variables(len(signs)), signs, strict=True)}
    return apply_cut(apply_instantiation(_prove_case(root), values), *(weaken_relation(sign, "le") for sign in signs))


@dataclass
class _CaseSearch:
    remaining_terms: int

    def split_case(self, case: _Case, unordered_count: int, depth: int) -> bool:
        """Add subcases to `case` until each is closed. The first `unordered_count` variables have no order yet."""
        coefficients = get_coefficients(case.polynomial)
        negative_terms = [exponents for exponents, coefficient in coefficients.items() if coefficient < 0]
        if not negative_terms:
            return True
        is_false = any(max(exponents) == sum(exponents) for exponents in negative_terms)  # at a unit vector
        if is_false or not depth:
            return False
        variables = case.polynomial.context().gens()
        count = unordered_count if unordered_count > 1 else len(variables)
        for smallest in range(count):
            images = list(variables)
            for position, index in enumerate(_rotate_indices(smallest, count)):
                images[index] = variables[position] + (variables[count - 1] if index != smallest else 0)
            polynomial = case.polynomial.compose(*images)
            spend_effort(20 + 4 * len(polynomial))
            self.remaining_terms -= len(polynomial)
            if len(polynomial) > MAX_TERMS or self.remaining_terms < 0:
                return False
            subcase = next((other for other in case.subcases if other.polynomial == polynomial), None)
            if subcase is None:
                subcase = _Case(polynomial)
                if not self.split_case(subcase, count - 1, depth - 1):
                    return False
            case.subcases.append(subcase)
        return True


def _rotate_indices(last: int, count: int) -> list[int]:
    return [(last + 1 + offset) % count for offset in range(count)]


def _prove_case(case: _Case) -> Theorem:
    """Prove `case` for schematic variables that are assumed to be nonnegative."""
    if case.theorem:
        return case.theorem
    variables = make_schematic_variables(case.polynomial.context().nvars())
    problem = PolynomialProblem(case.polynomial, variables, [derive_assumption(0 <= x) for x in variables], ())
    target = problem.to_term(case.polynomial)
    premises = []
    for smallest, subcase in enumerate(case.subcases):
        *others, _ = indices = _rotate_indices(smallest, len(case.subcases))
        differences = [variables[index] - variables[smallest] for index in others]
        values = dict(zip(variables[: len(indices)], [*differences, variables[smallest]], strict=True))
        theorem = restate_polynomial(apply_instantiation(_prove_case(subcase), values), target)
        condition = make_and(*(0 <= difference for difference in differences))
        premises.append((make_implies(condition, 0 <= A), apply_discharge(condition, theorem)))
    case.theorem = None if premises else problem.derive_sign("le", target)
    case.theorem = case.theorem or apply_schema(0 <= A, {A: target}, *premises)
    return case.theorem
