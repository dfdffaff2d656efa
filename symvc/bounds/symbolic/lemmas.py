"""Lemmas for operations on both sides of a relation. Each is proved once, for schematic variables.

A `sense` is "lt", "le", "gt", "ge" or "eq". A lemma's hypotheses are its side conditions.
"""

from functools import cache

from symvc.automation.context import Context
from symvc.automation.function_rules import derive_exp_monotonicity, derive_exp_tangent, derive_lambert_equation
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.budget import DeadlineExceeded, suspend_effort_count
from symvc.kernel.terms import (
    HALF,
    INTEGER,
    MINUS_ONE,
    Term,
    eq,
    exp,
    log,
    make_and,
    make_implies,
    make_number,
    make_or,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_instantiation,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)
from symvc.printing.written_form import MIRRORED

A, B, C = make_variable("#a"), make_variable("#b"), make_variable("#c")
N = make_variable("#n", INTEGER)
CONVERSE = frozendict(MIRRORED, eq="eq")
LESS_OPS = ("lt", "le")


def make_relation(left: Term, sense: str, right: Term) -> Term:
    return make_term(CONVERSE[sense], right, left) if sense in ("gt", "ge") else make_term(sense, left, right)


def _make_iff(left: Term, right: Term) -> Term:
    return make_term("iff", left, right)


def _prove_lemma(conclusion: Term, *premises: Term | Theorem, integers: bool = False) -> Theorem:
    facts = [derive_assumption(premise) if isinstance(premise, Term) else premise for premise in premises]
    with suspend_effort_count():
        theorem = derive_by_arithmetic(facts, conclusion, 10**7, integers)
    if theorem is None:
        raise DeadlineExceeded  # Z3 fails on these lemmas only if it is interrupted
    return theorem


def _restate_lemma(context: Context, theorem: Theorem, goal: Term) -> Theorem:
    with suspend_effort_count():
        restated = context.restate(theorem, goal)
    assert restated is not None
    return restated


@cache
def get_scaling_lemma(sense: str, sign: int) -> Theorem:
    scaled = make_relation(C * A, sense if sign > 0 else CONVERSE[sense], C * B)
    return _prove_lemma(_make_iff(make_relation(A, sense, B), scaled), 0 < C if sign > 0 else C < 0)


@cache
def get_exp_lemma(sense: str) -> Theorem:
    if sense in ("gt", "ge"):
        return derive_exp_monotonicity(B, A, CONVERSE[sense])
    return derive_exp_monotonicity(A, B, sense)


@cache
def get_power_lemma(sense: str, n: int) -> Theorem:
    """Raise both sides to the power `n`. Only an even `n` requires nonnegative sides."""
    conditions = () if n % 2 else (0 <= A, 0 <= B)
    return _prove_lemma(_make_iff(make_relation(A, sense, B), make_relation(A**n, sense, B**n)), *conditions)


@cache
def get_abs_lemma(sense: str) -> Theorem:
    sides = make_relation(A, CONVERSE[sense], -B), make_relation(A, sense, B)
    join = make_and if sense in LESS_OPS else make_or
    equivalence = _make_iff(make_relation(make_term("abs", A), sense, B), join(*sides))
    return _prove_lemma(equivalence, 0 <= B) if sense == "eq" else _prove_lemma(equivalence)


@cache
def get_extremum_lemma(sense: str, op: str) -> Theorem:
    """Split an inequality on a maximum or a minimum. `sense` must not be "eq"."""
    join = make_and if (sense in LESS_OPS) == (op == "max") else make_or
    cases = join(make_relation(A, sense, B), make_relation(C, sense, B))
    return _prove_lemma(_make_iff(make_relation(make_term(op, A, C), sense, B), cases))


@cache
def get_floor_lemma(sense: str) -> Theorem:
    """Eliminate floor from an inequality with an integer. `sense` must not be "eq"."""
    threshold = N if sense in ("lt", "ge") else N + 1
    unrounded = A < threshold if sense in LESS_OPS else threshold <= A
    return _prove_lemma(_make_iff(make_relation(make_term("floor", A), sense, N), unrounded), integers=True)


@cache
def get_positive_root_lemma(sense: str) -> Theorem:
    root = B + (B**2 + C) ** HALF
    equivalence = _make_iff(make_relation(A**2 - 2 * B * A, sense, C), make_relation(A, sense, root))
    return _prove_lemma(equivalence, 0 < A, 0 <= C)


def _make_w_exp_w(w: Term) -> Term:
    return w * exp(w)


def _prove_positive(power: Term) -> Theorem:
    theorem = create_context().ranges.derive_relation(0 < power)
    assert theorem is not None
    return theorem


@cache
def _get_monotonicity_lemma() -> Theorem:
    """Prove that a*exp(a) decreases up to a = -1 and then increases, from the tangents of exp at two points."""
    facts = derive_exp_tangent(A, C), derive_exp_tangent(C, A), _prove_positive(exp(A)), _prove_positive(exp(C))
    at_a, at_c = _make_w_exp_w(A), _make_w_exp_w(C)
    increasing = _prove_lemma(make_implies(make_and(A < C, -1 <= A), at_a < at_c), *facts)
    decreasing = _prove_lemma(make_implies(make_and(A < C, C <= -1), at_c < at_a), *facts)
    congruence = _prove_lemma(make_implies(eq(A, C), eq(at_a, at_c)), derive_exp_monotonicity(A, C, "eq"))
    sign = _prove_lemma(make_implies(A <= 0, at_a <= 0), _prove_positive(exp(A)))
    return derive_conjunction(increasing, decreasing, congruence, sign)


def _prove_branch_lemma(equivalence: Term, roots: list[Term], *conditions: Term) -> Theorem:
    """Prove `equivalence` by abstracting each product w*exp(w) with a variable, which makes it linear."""
    facts = [*map(derive_assumption, conditions), _prove_positive(exp(MINUS_ONE)), *map(derive_lambert_equation, roots)]
    for root in roots:
        facts += [apply_instantiation(_get_monotonicity_lemma(), {A: a, C: c}) for a, c in ((A, root), (root, A))]
    abstractions = {_make_w_exp_w(w): make_variable(f"#{index}") for index, w in enumerate([A, *roots])}
    premises = [substitute(fact.conclusion, abstractions) for fact in facts]
    schema = _prove_lemma(substitute(equivalence, abstractions), *premises)
    instance = apply_instantiation(schema, {variable: product for product, variable in abstractions.items()})
    return apply_cut(instance, *facts)


@cache
def get_single_branch_lemma(sense: str) -> Theorem:
    root = make_term("lambertw", B, data=0)
    equivalence = _make_iff(make_relation(_make_w_exp_w(A), sense, B), make_relation(A, sense, root))
    return _prove_branch_lemma(equivalence, [root], 0 < B)


@cache
def get_upper_branch_lemma(sense: str) -> Theorem:
    root = make_term("lambertw", B, data=0)
    equivalence = _make_iff(make_relation(_make_w_exp_w(A), sense, B), make_relation(A, sense, root))
    return _prove_branch_lemma(equivalence, [root], -1 <= A, -exp(MINUS_ONE) <= B)


@cache
def get_two_branch_lemma(sense: str) -> Theorem:
    """a*exp(a) takes each value between -1/e and 0 twice."""
    upper, lower = (make_term("lambertw", B, data=branch) for branch in (0, -1))
    sides = make_relation(A, sense, upper), make_relation(A, CONVERSE[sense], lower)
    join = make_and if sense in LESS_OPS else make_or
    equivalence = _make_iff(make_relation(_make_w_exp_w(A), sense, B), join(*sides))
    return _prove_branch_lemma(equivalence, [upper, lower], -exp(MINUS_ONE) <= B, B < 0)


@cache
def get_log_tangent_lemma(sense: str) -> Theorem:
    """b >= a*log(b) + c holds for b >= 2a*log(2a) + 2c, because the logarithm lies below its tangent at 2a."""
    tangent = derive_exp_tangent(log(B), log(2 * A))
    tangent_bound = apply_weakening(tangent, tangent.conclusion.args[0])
    tangent_bound = _restate_lemma(create_context(0 < A, 0 < B), tangent_bound, 2 * A * (1 + log(B) - log(2 * A)) <= B)
    claim = make_term("implies", 2 * A * log(2 * A) + 2 * C <= B, make_term(sense, A * log(B) + C, B))
    return _prove_lemma(claim, tangent_bound, 0 < A)


@cache
def get_equal_split_lemma(sense: str, count: int) -> Theorem:
    """a + b is below c if a is below c/`count` and b is below the remainder of c."""
    parts = make_and(make_term(sense, A, C / count), make_term(sense, B, make_number(count - 1, count) * C))
    return _prove_lemma(make_term("implies", parts, make_term(sense, A + B, C)))
