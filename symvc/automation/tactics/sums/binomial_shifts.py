"""The relation between two binomial coefficients whose arguments differ by constants, derived from unit steps."""

from functools import cache

from symvc.automation.context import Context, Strategy
from symvc.automation.order_rules import derive_sum_sign, derive_zero_product
from symvc.automation.tactics.sums.proof_steps import require_theorem, to_difference_form
from symvc.kernel.budget import suspend_effort_count
from symvc.kernel.schemas import apply_schema_instantiation
from symvc.kernel.terms import INTEGER, Term, eq, make_term, make_variable, mul
from symvc.kernel.theorem import Theorem
from symvc.library.schemas import instantiate_entry

X, K = make_variable("#x"), make_variable("#k", INTEGER)
STEP_ENTRIES = {(1, 0): "binomial_next_row", (0, 1): "binomial_next_column", (1, 1): "binomial_absorption"}


def make_shift_equation(n: Term, k: Term, n_shift: int, k_shift: int) -> Term:
    """Relate binomial(n + n_shift, k + k_shift) to binomial(n, k) by the factors in which their factorials differ."""
    left, right = _make_shift_factors(n, k, n_shift, k_shift)
    return eq(make_term("binomial", n + n_shift, k + k_shift) * left, make_term("binomial", n, k) * right)


def derive_binomial_shift(context: Context, n: Term, k: Term, n_shift: int, k_shift: int) -> Theorem:
    """Derive `make_shift_equation` for the last four arguments, if `k` is an integer."""
    return apply_schema_instantiation(_prove_shift_schema(context.strategy, n_shift, k_shift), {X: n, K: k})


def _make_shift_factors(n: Term, k: Term, n_shift: int, k_shift: int) -> tuple[Term, Term]:
    left: list[Term] = []
    right: list[Term] = []
    for start, shift, is_in_numerator in ((n, n_shift, True), (k, k_shift, False), (n - k, n_shift - k_shift, False)):
        factors = [start + i for i in range(1, shift + 1)] or [start - i for i in range(-shift)]
        (right if is_in_numerator == (shift > 0) else left).extend(factors)
    return mul(*left), mul(*right)


@cache
def _prove_shift_schema(strategy: Strategy, n_shift: int, k_shift: int) -> Theorem:
    """Prove the shift equation for X and K from a shorter shift, by a last step that cancels none of its factors."""
    n_step = (n_shift > 0) - (n_shift < 0)
    k_step = (k_shift > 0) - (k_shift < 0) if n_shift * k_shift > 0 or n_shift == 0 else 0
    goal, simplifier = make_shift_equation(X, K, n_shift, k_shift), Context(strategy).simplifier
    with suspend_effort_count():
        if (n_step, k_step) == (0, 0):
            return require_theorem(simplifier.derive_trivial(goal))
        a, b = n_shift - n_step, k_shift - k_step
        rule = instantiate_entry(STEP_ENTRIES[abs(n_step), abs(k_step)], x=X + min(a, n_shift), k=K + min(b, k_shift))
        step = require_theorem(simplifier.derive_restatement(rule, make_shift_equation(X + a, K + b, n_step, k_step)))
        if (a, b) == (0, 0):
            return step
        previous = _prove_shift_schema(strategy, a, b)
        combination = derive_sum_sign(
            derive_zero_product(to_difference_form(step), _make_shift_factors(X, K, a, b)[0]),
            derive_zero_product(to_difference_form(previous), _make_shift_factors(X + a, K + b, n_step, k_step)[1]),
        )
        return require_theorem(simplifier.derive_restatement(combination, goal))
