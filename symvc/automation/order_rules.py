"""Derived rules for order relations. Each is proved once for schematic variables and then instantiated."""

from collections.abc import Mapping
from functools import cache

from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import DeadlineExceeded, suspend_effort_count
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import FALSE, INTEGER, ZERO, Term, eq, make_and, make_term, make_variable, negate_formula
from symvc.kernel.theorem import Theorem, apply_cut, apply_instantiation, derive_assumption

A, B, C = make_variable("#a"), make_variable("#b"), make_variable("#c")
N = make_variable("#n", INTEGER)


@cache
def _prove_schema(conclusion: Term, premises: tuple[Term, ...]) -> Theorem:
    assumptions, ranges = [derive_assumption(premise) for premise in premises], RangeAnalysis()
    with suspend_effort_count():
        for premise in assumptions:
            ranges.add_fact(premise)
        theorem = ranges.derive_relation(conclusion) or derive_by_arithmetic(assumptions, conclusion, 10**6)
    if theorem is None:
        raise DeadlineExceeded  # the schemas are trivial, so Z3 fails only if interrupted
    return theorem


def apply_schema(conclusion: Term, values: Mapping[Term, Term], *premises: tuple[Term, Theorem]) -> Theorem:
    """Derive `conclusion` with `values` substituted for the schematic variables.

    Each of `premises` pairs a schematic formula with a theorem of its instance.
    """
    schema = _prove_schema(conclusion, tuple(premise for premise, _ in premises))
    return apply_cut(apply_instantiation(schema, values), *(theorem for _, theorem in premises))


def derive_floor_bounds(x: Term) -> Theorem:
    return apply_schema(make_and(make_term("floor", A) <= A, A < make_term("floor", A) + 1), {A: x})


def derive_at_least_one(positive: Theorem) -> Theorem:
    """Derive `1 <= n` from `0 < n`, where n is syntactically integer-valued."""
    return apply_schema(1 <= N, {N: positive.conclusion.args[1]}, (0 < N, positive))


def make_sign_relation(relation: str, term: Term) -> Term:
    return make_term(relation, ZERO, term)


def _combine_signs(op: str, relation: str, first: Theorem, second: Theorem) -> Theorem:
    p, q = first.conclusion, second.conclusion
    premises = (make_sign_relation(p.op, A), first), (make_sign_relation(q.op, B), second)
    return apply_schema(make_sign_relation(relation, make_term(op, A, B)), {A: p.args[1], B: q.args[1]}, *premises)


def _compose_relations(first: Theorem, second: Theorem) -> str:
    relations = {first.conclusion.op, second.conclusion.op}
    return "lt" if "lt" in relations else "le" if "le" in relations else "eq"


def derive_sum_sign(first: Theorem, second: Theorem) -> Theorem:
    """Derive the sign of `a + b` from `0 R a` and `0 R b`."""
    return _combine_signs("add", _compose_relations(first, second), first, second)


def derive_product_sign(first: Theorem, second: Theorem) -> Theorem:
    """Derive the sign of `a * b` from `0 R a` and `0 R b`."""
    relations = {first.conclusion.op, second.conclusion.op}
    return _combine_signs("mul", next(op for op in ("eq", "le", "ne", "lt") if op in relations), first, second)


def derive_zero_product(zero: Theorem, factor: Term) -> Theorem:
    return apply_schema(eq(0, make_term("mul", A, B)), {A: zero.conclusion.args[1], B: factor}, (eq(0, A), zero))


def apply_transitivity(first: Theorem, second: Theorem) -> Theorem:
    """Derive the relation between a and c from `a R b` and `b R c`."""
    p, q = first.conclusion, second.conclusion
    values = {A: p.args[0], B: p.args[1], C: q.args[1]}
    return apply_schema(
        make_term(_compose_relations(first, second), A, C),
        values,
        (make_term(p.op, A, B), first),
        (make_term(q.op, B, C), second),
    )


def weaken_relation(theorem: Theorem, relation: str) -> Theorem:
    """Derive the weaker `relation` from `a < b` or `a = b`."""
    formula = theorem.conclusion
    if formula.op == relation:
        return theorem
    return apply_schema(
        make_term(relation, A, B), {A: formula.args[0], B: formula.args[1]}, (make_term(formula.op, A, B), theorem)
    )


def apply_antisymmetry(below: Theorem, above: Theorem) -> Theorem:
    """Derive `a = b` from `a <= b` and `b <= a`."""
    a, b = below.conclusion.args
    return apply_schema(eq(A, B), {A: a, B: b}, (A <= B, below), (B <= A, above))


def derive_strict_inequality(weak: Theorem, disequality: Theorem) -> Theorem:
    """Derive `a < b` from `a <= b` and `a != b`."""
    a, b = weak.conclusion.args
    return apply_schema(A < B, {A: a, B: b}, (A <= B, weak), (make_term("ne", A, B), disequality))


def derive_contradiction(relation: Theorem, negation: Theorem) -> Theorem:
    """Derive FALSE from `a R b` and its negation."""
    a, b = relation.conclusion.args
    schematic = make_term(relation.conclusion.op, A, B)
    return apply_schema(FALSE, {A: a, B: b}, (schematic, relation), (negate_formula(schematic), negation))
