"""Derive the sign of a product from the signs of its factors."""

from collections.abc import Callable, Iterable
from math import prod

from symvc.automation.context import Context, ProofMethod
from symvc.automation.order_rules import (
    A,
    B,
    C,
    apply_schema,
    derive_at_least_one,
    derive_product_sign,
    derive_sum_sign,
    derive_zero_product,
    make_sign_relation,
)
from symvc.automation.polynomial_forms import get_bases, split_linear_part
from symvc.automation.proof_steps import restate_in_sign_form
from symvc.automation.tactics.arithmetic.powers import square_fact, take_logarithms
from symvc.kernel.oracles.polynomials import Exponent, poly_to_term, powers_to_term, sort_powers
from symvc.kernel.ranges import RangeAnalysis, decompose_linear
from symvc.kernel.terms import ONE, Term, make_number, make_term, ne
from symvc.kernel.theorem import Theorem, apply_case_split, apply_rewrite, derive_assumption, is_integer_valued

KNOWN_SIGNS_SUFFIX = ", whose factors have plain signs."


class SignFactorization:
    """A term as `unit * core`, where `unit` is the nonnegative product of the factors of known sign."""

    def __init__(self, context: Context, term: Term, is_strict: bool) -> None:
        self.context, self.is_strict = context, is_strict
        self.equation, self.coefficient, powers = context.simplifier.derive_factorization(term)
        self.known_factors: list[tuple[Term, Exponent, int]] = []
        self.unknown_factors: list[tuple[Term, Exponent]] = []
        self.sign_theorems: list[Theorem] = []
        for base, exponent in sort_powers(powers.items()):
            is_only_factor = len(powers) == 1 and exponent == 1
            prove_sign = context.ranges.derive_relation if is_only_factor else context.prove_quickly
            if sign := self._determine_sign(base, exponent, prove_sign):
                self.known_factors.append((base, exponent, sign))
            else:
                self.unknown_factors.append((base, exponent))

    def _determine_sign(self, base: Term, exponent: Exponent, prove_sign: Callable[[Term], Theorem | None]) -> int:
        if base.op in ("exp", "num"):
            return 1
        if not self.is_strict and (exponent.denominator != 1 or exponent % 2 == 0):
            return 1
        relation = "lt" if self.is_strict or exponent < 0 else "le"
        for sign in (1, -1):
            if theorem := prove_sign(make_sign_relation(relation, base if sign > 0 else -base)):
                self.sign_theorems.append(theorem)
                return sign if exponent % 2 else 1
        return 0

    @property
    def sign(self) -> int:
        return prod(sign for _, _, sign in self.known_factors) * (1 if self.coefficient > 0 else -1)

    @property
    def core(self) -> Term:
        return self.context.normalize(self.sign * powers_to_term(self.unknown_factors))

    @property
    def unit(self) -> Term:
        powers = ((base, exponent) for base, exponent, _ in self.known_factors)
        return make_number(self.coefficient * self.sign) * powers_to_term(powers)

    def make_ranges(self, extra_theorems: Iterable[Theorem] = ()) -> RangeAnalysis:
        ranges = RangeAnalysis(self.context.ranges)
        for theorem in (*self.sign_theorems, *extra_theorems):
            ranges.add_fact(theorem)
        return ranges


def prove_by_factors(context: Context, goal: Term, method: ProofMethod) -> Theorem | None:
    """Prove `goal` from the signs of its factors. Return None on failure or if it has no nontrivial factorization."""
    factorization = factorize_goal(context, goal)
    if factorization is None:
        return None
    if goal.op == "eq":
        for base, exponent in factorization.unknown_factors:
            is_zero = make_sign_relation("eq", base)
            if exponent > 0 and not context.evaluator.is_refuted(is_zero) and (theorem := method(context, is_zero)):
                return _combine_signs(context, factorization, [theorem], goal)
        return None
    sign_goals = _make_sign_goals(context, factorization, goal.op)
    if sign_goals is not None:
        theorems = []
        for formula in sign_goals:
            if not (theorem := method(context, formula)):
                return None
            theorems.append(theorem)
        return _combine_signs(context, factorization, theorems, goal)
    if not factorization.known_factors:
        return None
    unit_sign = make_sign_relation("lt" if factorization.is_strict else "le", factorization.unit)
    unit = factorization.make_ranges().derive_relation(unit_sign)
    core = unit and method(context, make_sign_relation(goal.op, factorization.core))
    return context.restate(unit and core and derive_product_sign(core, unit), goal)


def factorize_goal(context: Context, goal: Term) -> SignFactorization | None:
    arguments = goal.args[1], goal.op != "le"
    factorization = context.get_or_compute(("factors", *arguments), lambda: SignFactorization(context, *arguments))
    is_trivial = not factorization.known_factors and [exponent for _, exponent in factorization.unknown_factors] == [1]
    return None if is_trivial or not factorization.coefficient else factorization


def _make_sign_goals(context: Context, factorization: SignFactorization, relation: str) -> list[Term] | None:
    """Return a sign subgoal for each factor of unknown sign, or None if one changes sign at the sample points."""
    sign_goals, product_sign = [], factorization.sign
    for base, exponent in factorization.unknown_factors:
        if relation == "ne" or exponent % 2 == 0:
            sign_goals.append(ne(0, base))
            continue
        if exponent.denominator != 1:
            sign = 1
        else:
            sign = product_sign if len(factorization.unknown_factors) == 1 else context.evaluator.estimate_sign(base)
        if not sign:
            return None
        product_sign *= sign
        sign_goals.append(make_sign_relation(relation, context.normalize(sign * base)))
    return sign_goals if product_sign > 0 or relation == "ne" else None


def _combine_signs(
    context: Context, factorization: SignFactorization, theorems: list[Theorem], goal: Term
) -> Theorem | None:
    product = factorization.equation.conclusion.args[1]
    if any(theorem.conclusion.op == "ne" for theorem in theorems):
        theorem = _combine_nonzero_factors(context, factorization, theorems, goal)
    else:
        theorem = factorization.make_ranges(theorems).derive_relation(make_sign_relation(goal.op, product))
        theorem = theorem and apply_rewrite(theorem, factorization.equation, goal)
    if theorem is None:
        return None
    nontrivial_signs = [s for s in factorization.sign_theorems if s.rule != "ranges" and s.conclusion.size > 12]
    theorem = context.with_reasons(theorem, *theorems, *nontrivial_signs)
    if not theorems and not nontrivial_signs:
        return context.annotate(theorem, t"The difference of the sides is {product}{KNOWN_SIGNS_SUFFIX}")
    if len(theorems) == 1 and not nontrivial_signs and not factorization.unit.free:
        return theorem
    if len(theorems) == 1 and not nontrivial_signs:
        return context.annotate(theorem, t"Clearing factors of known sign, it suffices that {theorems[0].conclusion}.")
    return context.annotate(theorem, t"The difference of the sides is {product}. Each factor keeps its sign.")


def _combine_nonzero_factors(
    context: Context, factorization: SignFactorization, theorems: list[Theorem], goal: Term
) -> Theorem | None:
    """Prove `goal` by multiplying the factors' theorems one at a time, because an interval cannot express `!= 0`."""
    product = factorization.make_ranges().derive_relation(0 < factorization.unit)
    for (base, exponent), theorem in zip(factorization.unknown_factors, theorems, strict=True):
        if theorem.conclusion.op == "ne" and exponent % 2 == 0 and -40 <= exponent <= 40:
            theorem = apply_schema(0 < A ** int(exponent), {A: base}, (ne(0, A), theorem))
        elif exponent.denominator == 1 and exponent != 1 and -40 <= exponent <= 40:
            relation = theorem.conclusion.op
            premise = make_sign_relation(relation, A), theorem
            power_sign = make_sign_relation(relation, A ** int(exponent))
            theorem = apply_schema(power_sign, {A: theorem.conclusion.args[1]}, premise)
        product = product and derive_product_sign(product, theorem)
    return context.restate(product, goal)


def reduce_fact(context: Context, fact: Theorem) -> tuple[Theorem, ...]:
    """Return `fact` as theorems `0 R g` in normal form, without factors of known sign."""
    relation = fact.conclusion.op
    normalized = restate_in_sign_form(context, fact)
    if normalized is None or not normalized.conclusion.free:
        return (normalized,) if normalized else ()
    term = normalized.conclusion.args[1]
    factorization = SignFactorization(context, term, is_strict=True)
    if not factorization.coefficient:
        return (normalized,)
    if relation == "ne":
        bases = (base for base, exponent in factorization.unknown_factors if exponent > 0)
        return tuple(filter(None, (_derive_nonzero_factor(context, normalized, factorization, base) for base in bases)))
    if not factorization.unknown_factors and factorization.sign > 0 and relation != "eq":
        signs = (restate_in_sign_form(context, sign) for sign in factorization.sign_theorems)
        return tuple(sign for sign in signs if sign and not _is_single_variable_bound(sign.conclusion.args[1]))
    if not factorization.unknown_factors:
        return (normalized,)
    scaled = None
    if factorization.known_factors:
        inverse = factorization.make_ranges().derive_relation(0 < ONE / factorization.unit)
        scaled = inverse and derive_product_sign(normalized, inverse)
    reduced = context.restate(scaled, make_sign_relation(relation, factorization.core)) or normalized
    core = reduced.conclusion.args[1]
    if branches := _split_extremum_fact(context, reduced):
        return (*(reduced_branch for branch in branches for reduced_branch in reduce_fact(context, branch)), reduced)
    if relation == "lt" and is_integer_valued(core):
        return (context.restate(derive_at_least_one(reduced), 0 <= context.normalize(core - 1)) or reduced,)
    other_form = take_logarithms(context, reduced) if "exp" in core.ops else None
    other_form = other_form or (square_fact(context, reduced) if "pow" in core.ops else None)
    return (reduced, other_form) if other_form else (reduced,)


def _split_extremum_fact(context: Context, fact: Theorem) -> list[Theorem]:
    """Split an upper bound on a maximum or absolute value, or a lower bound on a minimum, into one fact per branch."""
    poly = context.simplifier.to_poly(fact.conclusion.args[1])
    for base in get_bases(poly) if fact.conclusion.op in ("lt", "le") else ():
        linear = split_linear_part(poly, base) if base.op in ("abs", "max", "min") and len(base.args) <= 3 else None
        if not linear or linear.exponent != 1:
            continue
        direction = -1 if base.op == "min" else 1
        if coefficient_sign := context.prove_quickly(0 <= -direction * poly_to_term(linear.coefficient)):
            bindings, branch_facts = dict(zip((A, B, C), base.args, strict=False)), []
            for branch in (A, -A) if base.op == "abs" else bindings:
                excess = apply_schema(0 <= direction * (make_term(base.op, *bindings) - branch), bindings)
                theorem = derive_sum_sign(fact, derive_product_sign(excess, coefficient_sign))
                branch_facts.append(restate_in_sign_form(context, theorem))
            return list(filter(None, branch_facts))
    return []


def _is_single_variable_bound(term: Term) -> bool:
    """Return whether the sign of `term` only bounds one variable."""
    return [part.op for part in decompose_linear(term)[0]] == ["var"]


def _derive_nonzero_factor(
    context: Context, fact: Theorem, factorization: SignFactorization, base: Term
) -> Theorem | None:
    """Derive `base != 0` from the `fact` that a product with the factor `base` is nonzero."""
    term = fact.conclusion.args[1]
    if term is base:
        return fact
    factors = [*factorization.unknown_factors, *((b, e) for b, e, _ in factorization.known_factors)]
    powers = [(b, e - 1 if b is base else e) for b, e in factors]
    cofactor = make_number(factorization.coefficient) * powers_to_term((b, e) for b, e in powers if e)
    base_is_zero = make_sign_relation("eq", base)
    product_is_zero = derive_zero_product(derive_assumption(base_is_zero), cofactor)
    if not (term_is_zero := context.restate(product_is_zero, make_sign_relation("eq", term))):
        return None
    premises = (make_sign_relation("eq", A), term_is_zero), (ne(0, A), fact)
    contradiction = apply_schema(ne(0, B), {A: term, B: base}, *premises)
    return apply_case_split(base_is_zero, contradiction, derive_assumption(ne(0, base)))
