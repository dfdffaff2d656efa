"""Recognize algebraic claims. Passing one directly to Z3 is usually faster than preprocessing it."""

from flint import arb

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.context import Context
from symvc.automation.refutation.point_sampler import is_constant_bound, make_ranges
from symvc.automation.tactics.arithmetic.abstraction import POLYNOMIAL_OPS, get_degree, iter_atoms
from symvc.kernel.arithmetic import SmtQuery, derive_by_arithmetic
from symvc.kernel.terms import INTEGER, TRUE, Term, get_conjuncts, get_free_variables
from symvc.kernel.theorem import Theorem, derive_assumption
lazy from symvc.automation.tactics.inequalities.strategy import prove_inequality

ALGEBRAIC_OPS = POLYNOMIAL_OPS | {"var", "floor"}
RADICAL_OPS = frozenset({"and", "lt", "le", "eq", "ne", "true", "num", "var", "add", "mul", "pow"})
MAX_DEGREE, MAX_SIZE, MAX_UNKNOWNS = 8, 1000, 8


def is_algebraic(assumption: Term, goal: Term) -> bool:
    unknowns = assumption.free | goal.free
    if not unknowns or not (assumption.ops | goal.ops) <= ALGEBRAIC_OPS or assumption.size + goal.size > MAX_SIZE:
        return False
    if max(get_degree(assumption), get_degree(goal)) > (MAX_DEGREE if len(unknowns) <= MAX_UNKNOWNS else 1):
        return False
    return "pow" not in assumption.ops | goal.ops or all(atom.op != "pow" for atom in iter_atoms(assumption, goal))


def is_multivariate_inequality(assumption: Term, goal: Term) -> bool:
    """Return whether `goal` compares algebraic functions of three or more variables, on which Z3 can take seconds."""
    is_inequality = len(goal.free) >= 3 and get_conjuncts(goal)[-1].op in ("lt", "le")
    return is_inequality and (assumption.ops | goal.ops) <= RADICAL_OPS and all(not a.args for a in iter_atoms(goal))


def prove_multivariate_inequality(context: Context, goal: Term) -> Theorem | None:
    return prove_inequality(context, goal, is_numerical=False) if is_multivariate_inequality(TRUE, goal) else None


def prove_directly(assumption: Term, goal: Term, effort: int) -> Theorem | None:
    hypotheses = [derive_assumption(hypothesis) for hypothesis in get_conjuncts(assumption)]
    return derive_by_arithmetic(hypotheses, goal, effort, integers="floor" in goal.ops)


def _has_simple_solution(assumption: Term) -> bool:
    """Return whether `assumption` holds with all variables equal to 1, or with consecutive integers in either order."""
    variables = get_free_variables(assumption)
    columns = {x: [arb(1), arb(rank + 1), arb(len(variables) - rank)] for rank, x in enumerate(variables)}
    return True in BatchEvaluator(range(3), columns).evaluate_formula(assumption)


def is_trivially_satisfiable(assumption: Term) -> bool:
    hypotheses = get_conjuncts(assumption)
    if all(map(is_constant_bound, hypotheses)):
        return not make_ranges(hypotheses).is_contradictory
    if _has_simple_solution(assumption):
        return True
    is_real = "floor" not in assumption.ops and all(x.sort != INTEGER for x in assumption.free)
    return is_real and SmtQuery(hypotheses).check_sat(4000).strip() == "sat"
