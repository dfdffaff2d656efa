"""Translate a goal and its facts to a polynomial problem, in which roots and opaque terms are variables."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from math import floor, gcd, lcm

from flint import fmpq, fmpq_mpoly

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_product_sign, derive_sum_sign, make_sign_relation
from symvc.automation.polynomial_forms import get_bases
from symvc.automation.refutation.point_sampler import is_constant_bound
from symvc.automation.tactics.arithmetic.abstraction import find_related_facts, iter_range_facts
from symvc.automation.tactics.inequalities.problem import (
    Constraint,
    Exponents,
    PolynomialProblem,
    get_coefficients,
    get_ring,
    make_horner_term,
    make_schematic_variables,
    restate_polynomial,
)
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles.polynomials import Poly, exponent_to_rational
from symvc.kernel.terms import Term, eq, get_relation_difference, mul, ne, substitute
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, derive_assumption

MAX_VARIABLES, MAX_DEGREE, MAX_TERMS = 10, 36, 1500
STRICT_MARGIN = fmpq(1, 256)  # relative to the smallest coefficient

type Prover = Callable[[PolynomialProblem], Theorem | None]


def prove_as_polynomial(context: Context, goal: Term, prove: Prover) -> Theorem | None:
    """Prove the inequality `goal` by applying `prove` to its numerator."""
    translation = context.get_or_compute((_Translation, goal), lambda: _Translation(context, goal))
    problem = translation.problem
    if problem is None:
        return None
    theorem = _prove_strictly(problem, prove) if goal.op == "lt" else prove(problem)
    return theorem and translation.divide_by_denominators(theorem)


def _prove_strictly(problem: PolynomialProblem, prove: Prover) -> Theorem | None:
    """Prove `0 < target` by subtracting a small positive polynomial: its terms with the most positive variables."""
    is_positive = [sign is not None and sign.conclusion.op == "lt" for sign in problem.signs]
    coefficients, ring = get_coefficients(problem.target), problem.target.context()
    monomials = [e for e in coefficients if all(flag or not x for flag, x in zip(is_positive, e, strict=True))]
    monomials = [e for e in monomials if e.count(0) == min(other.count(0) for other in monomials)]
    weight = STRICT_MARGIN * min(map(abs, coefficients.values()))
    margin = ring.from_dict(dict.fromkeys(monomials or [(0,) * ring.nvars()], weight))
    theorem = prove(replace(problem, target=problem.target - margin))
    positive = theorem and problem.derive_sign("lt", problem.to_term(margin))
    return theorem and positive and derive_sum_sign(theorem, positive)


class _Translation:
    """Each variable of the problem is `base ** steps[base]`. A sum in a denominator is a temporary variable."""

    def __init__(self, context: Context, goal: Term) -> None:
        self.context, self.goal = context, goal
        self.poly = self._to_poly(goal)
        self.problem: PolynomialProblem | None = None
        facts = self._select_facts()
        polys = [self.poly, *(self._to_poly(fact.conclusion) for fact in facts)]
        self.sums: dict[Term, Poly] = {}  # the bases that are sums or numbers: denominators and radicands
        for poly in polys:  # the loop appends to `polys`
            for base in get_bases(poly):
                if base.op in ("add", "num") and base not in self.sums:
                    self.sums[base] = context.simplifier.to_poly(base)
                    polys.append(self.sums[base])
        self.steps = self._choose_steps(polys)
        if not self.poly or not 0 < len(self.steps) <= MAX_VARIABLES:
            return
        self.ring = get_ring(len(self.steps))
        self.values = [base ** exponent_to_rational(step) for base, step in self.steps.items()]
        self.sum_polynomials = [self._to_polynomial(poly) for poly in self.sums.values()]
        self.terms = self._to_laurent_terms(self.poly)
        self.denominators: dict[int, tuple[int, Theorem]] = {}  # by variable: the power that clears it, and its sign
        if None not in self.sum_polynomials and (target := self._clear_denominators()):
            signs = [context.prove_quickly(0 < value) or context.prove_quickly(0 <= value) for value in self.values]
            problem = PolynomialProblem(target, self.values, signs, ())
            self.problem = replace(problem, constraints=self._translate_facts(problem, facts))

    def _to_poly(self, relation: Term) -> Poly:
        return self.context.simplifier.to_poly(get_relation_difference(relation))

    def _select_facts(self) -> list[Theorem]:
        context = self.context
        facts = [fact for fact in find_related_facts(context, self.goal) if fact.conclusion.op in ("lt", "le", "eq")]
        bases = dict.fromkeys(
            b for f in (self.goal, *(f.conclusion for f in facts)) for b in get_bases(self._to_poly(f))
        )
        variables = frozenset().union(*(base.free for base in bases))
        bounds = [f for formula, f in context.facts.items() if is_constant_bound(formula) and formula.free <= variables]
        bounds += [f for base in bases if base.op not in ("var", "add", "num") for f in iter_range_facts(context, base)]
        return facts + [f for f in bounds if f.conclusion.op != "ne" and len(self._to_poly(f.conclusion)) > 1]

    def _choose_steps(self, polys: Iterable[Poly]) -> dict[Term, Fraction]:
        """Return the greatest common divisor of the exponents of each base, or of all if that keeps homogeneity."""
        exponents: dict[Term, list[Fraction]] = {}
        for poly in polys:
            for monomial in poly:
                spend_effort(3 * len(monomial))
                for base, exponent in monomial:
                    if base not in self.sums or exponent.denominator > 1:
                        exponents.setdefault(base, []).extend(map(Fraction, [exponent, *[1] * (base in self.sums)]))
        steps = {base: _compute_gcd(exponents[base]) for base in sorted(exponents, key=lambda b: (b.size, str(b)))}
        is_homogeneous = not self.sums and len({sum(e for _, e in monomial) for monomial in self.poly}) == 1
        if is_homogeneous and all(self.context.ranges.get_range(base).is_nonnegative for base in steps):
            return dict.fromkeys(steps, _compute_gcd(list(steps.values())))
        return steps

    def _to_laurent_terms(self, poly: Poly) -> dict[Exponents, fmpq]:
        """Return the terms of `poly` in the variables of the problem, followed by one variable for each sum."""
        spend_effort(4 * len(poly) * (len(self.steps) + len(self.sums)))
        terms = {}
        for monomial, coefficient in poly.items():
            powers = dict(monomial)
            sum_exponents = [floor(powers.get(base, 0)) for base in self.sums]
            powers.update((base, powers.get(base, 0) % 1) for base in self.sums)
            terms[*(powers.get(base, 0) // step for base, step in self.steps.items()), *sum_exponents] = coefficient
        return terms

    def _to_polynomial(self, poly: Poly) -> fmpq_mpoly | None:
        terms, count = self._to_laurent_terms(poly), len(self.steps)
        if any(min(e) < 0 or any(e[count:]) or sum(e) > MAX_DEGREE for e in terms):
            return None
        return self.ring.from_dict({exponents[:count]: coefficient for exponents, coefficient in terms.items()})

    def _get_all_polynomials(self) -> list[fmpq_mpoly]:
        return [*self.ring.gens(), *self.sum_polynomials]

    def _get_all_values(self) -> list[Term]:
        return [*self.values, *(make_horner_term(get_coefficients(p), self.values) for p in self.sum_polynomials)]

    def _clear_denominators(self) -> fmpq_mpoly | None:
        """Return the goal times its denominators. One of unknown sign gets an even power."""
        for index, value in enumerate(self._get_all_values()):
            if (power := -min(exponents[index] for exponents in self.terms)) <= 0:
                continue
            if positive := self.context.prove_quickly(0 < value):
                self.denominators[index] = power, positive
            elif nonzero := self.context.prove_quickly(ne(0, value)):
                self.denominators[index] = power + power % 2, nonzero
            else:
                return None
        terms, polynomials = self._get_numerator_terms(), self._get_all_polynomials()
        degrees = [int(polynomial.total_degree()) for polynomial in polynomials]
        degree = max(sum(e * d for e, d in zip(exponents, degrees, strict=True)) for exponents in terms)
        if degree > MAX_DEGREE or degree * (len(self.values) - 1) > 2 * MAX_DEGREE:
            return None
        numerator = get_ring(len(polynomials)).from_dict(terms).compose(*polynomials)
        spend_effort(len(terms) * len(numerator) // 10)
        return numerator if len(numerator) <= MAX_TERMS else None

    def _get_numerator_terms(self) -> dict[Exponents, fmpq]:
        shifts = {index: power for index, (power, _) in self.denominators.items()}
        return {tuple(x + shifts.get(i, 0) for i, x in enumerate(e)): value for e, value in self.terms.items()}

    def _translate_facts(self, problem: PolynomialProblem, facts: Iterable[Theorem]) -> list[Constraint]:
        constraints: list[Constraint] = []
        for fact in facts:
            polynomial, relation = self._to_polynomial(self._to_poly(fact.conclusion)), fact.conclusion.op
            if polynomial is None or any(polynomial == other for other, _ in constraints):
                continue
            if relation == "eq" or not problem.is_termwise_nonnegative(polynomial):
                restated = make_sign_relation("eq" if relation == "eq" else "le", problem.to_term(polynomial))
                if theorem := self.context.restate(fact, restated):
                    constraints.append(Constraint(polynomial, theorem))
        radicands = dict(zip(self.sums, self.sum_polynomials, strict=True))
        for root, (base, step) in zip(self.ring.gens(), self.steps.items(), strict=True):
            if base in radicands:
                definition = root**step.denominator - radicands[base]
                if theorem := self.context.simplifier.derive_trivial(eq(0, problem.to_term(definition))):
                    constraints.append(Constraint(definition, theorem))
        return constraints

    def divide_by_denominators(self, theorem: Theorem) -> Theorem | None:
        """Prove the goal from the sign of its numerator. The division treats each sum as a variable."""
        values = self._get_all_values()
        variables = make_schematic_variables(len(values))
        signs = [sign for _, sign in self.denominators.values()]
        assumptions = [make_sign_relation(s.conclusion.op, variables[i]) for i, (_, s) in self.denominators.items()]
        schematic = self.context.make_root(map(derive_assumption, assumptions))
        numerator = make_horner_term(self._get_numerator_terms(), variables)
        reciprocal = mul(*(variables[index] ** -power for index, (power, _) in self.denominators.items()))
        if not (positive := schematic.prove_quickly(0 < reciprocal)):
            return None
        product = derive_product_sign(derive_assumption(make_sign_relation(self.goal.op, numerator)), positive)
        quotient = make_sign_relation(self.goal.op, make_horner_term(self.terms, variables))
        if not (rule := schematic.restate(product, quotient)):
            return None
        bindings = dict(zip(variables, values, strict=True))
        theorem = restate_polynomial(theorem, substitute(numerator, bindings))
        return self.context.restate(apply_cut(apply_instantiation(rule, bindings), theorem, *signs), self.goal)


def _compute_gcd(values: list[Fraction]) -> Fraction:
    return Fraction(gcd(*(value.numerator for value in values)), lcm(*(value.denominator for value in values)))
