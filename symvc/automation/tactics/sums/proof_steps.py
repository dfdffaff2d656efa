"""Proof-building helpers: side conditions, the kernel's rules for sums, rewriting, and adding inequalities."""

from collections.abc import Sequence
from functools import reduce

from symvc.automation import logic, sum_rules
from symvc.automation.abstraction import Abstraction
from symvc.automation.context import Context, ProofMethod
from symvc.automation.logic import prove_fully
from symvc.automation.order_rules import A, B, apply_schema, apply_transitivity, derive_sum_sign, make_sign_relation
from symvc.automation.proof_steps import apply_equation, discharge_premises, prove_rewritten_goal
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.automation.tactics.sums.aggregates import collect_like_terms, simplify_in_context
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.kernel.terms import (
    Term,
    eq,
    get_conjuncts,
    get_relation_difference,
    make_term,
    make_variable,
    negate_formula,
)
from symvc.kernel.theorem import Theorem, apply_modus_ponens, apply_rewrite, apply_weakening, derive_conjunction


class CaseSplitRequired(Exception):
    """A proof method requires `formula`, which holds only in some cases."""

    def __init__(self, formula: Term) -> None:
        self.formula = formula


def require_theorem(theorem: Theorem | None) -> Theorem:
    if theorem is None:
        raise NotApplicableError
    return theorem


def prove_side_condition(context: Context, formula: Term) -> Theorem:
    """Prove `formula`. Raise `CaseSplitRequired` if it holds only in some cases, or else `NotApplicableError`."""
    if theorem := context.prove_quickly(formula):
        return theorem
    truths = context.evaluator.evaluate_formula(formula)
    if False not in truths and (theorem := context.prove(formula)):
        return theorem
    is_unrefuted_strict = formula.op in ("lt", "ne") and False not in truths
    if is_unrefuted_strict and context.prove_quickly(0 <= get_relation_difference(formula)):
        truths = [True, False]  # no sample point lies on the boundary
    is_contingent = not truths or (True in truths and False in truths)
    if is_contingent and formula.op in ("lt", "le", "ne") and not context.prove_quickly(negate_formula(formula)):
        raise CaseSplitRequired(formula)
    raise NotApplicableError


def prove_side_conditions(context: Context, formula: Term) -> Theorem:
    """Prove each conjunct of `formula` as a side condition."""
    return derive_conjunction(*(prove_side_condition(context, conjunct) for conjunct in get_conjuncts(formula)))


def simplify_equation(context: Context, theorem: Theorem) -> Theorem:
    right = theorem.conclusion.args[1]
    equality = context.simplifier.derive_trivial(eq(right, simplify_in_context(context, right)))
    return theorem if equality is None else apply_transitivity(theorem, equality)


def require_premises(context: Context, rule: Theorem, method: ProofMethod = prove_fully) -> Theorem:
    """Discharge the premises of `rule` as side conditions, or raise. `method` proves the quantified ones."""

    def prove_premise(context: Context, premise: Term) -> Theorem | None:
        if premise.op == "forall":
            return logic.prove_forall(context, premise.args[0], premise.args[1], method)
        return context.mark_side_condition(prove_side_condition(context, premise))

    return require_theorem(discharge_premises(context, rule, method=prove_premise))


def derive_equation(context: Context, rule: Theorem, method: ProofMethod = prove_fully) -> Theorem:
    """Return the last conjunct that `rule` concludes, as a side condition. Cache those about convergence."""
    theorem = require_premises(context, rule, method)
    *others, last = (apply_weakening(theorem, part) for part in get_conjuncts(theorem.conclusion))
    for other in others:
        if other.conclusion.op == "converges":
            context.proved[other.conclusion] = context.mark_side_condition(other)
            continue
        # One series converges if and only if the other does.
        premise, consequence = other.conclusion.args
        if premise not in context.proved:
            premise, consequence = consequence, premise
        implication = apply_weakening(other, make_term("implies", premise, consequence))
        convergence = apply_modus_ponens(implication, require_theorem(context.prove(premise)))
        context.proved[consequence] = context.mark_side_condition(convergence)
    return context.mark_side_condition(require_premises(context, last))


def equate_termwise(context: Context, left: Term, right: Term, method: ProofMethod = prove_fully) -> Theorem:
    """Prove that the aggregates `left` and `right` are equal. `method` proves the equality of their terms."""
    return derive_equation(context, sum_rules.derive_congruence(left, right), method)


def to_difference_form(theorem: Theorem) -> Theorem:
    """Derive `0 R b - a` from `a R b`."""
    relation, (left, right) = theorem.conclusion.op, theorem.conclusion.args
    return apply_schema(make_sign_relation(relation, B - A), {A: left, B: right}, (make_term(relation, A, B), theorem))


def rewrite_right_side(theorem: Theorem, *equations: Theorem) -> Theorem:
    """Rewrite the right side of `theorem` with each of `equations`, in order."""
    for equality in equations:
        left, right = theorem.conclusion.args
        theorem = apply_rewrite(theorem, equality, eq(left, apply_equation(right, equality)))
    return theorem


def prove_by_rewriting(
    context: Context, goal: Term, equations: Sequence[Theorem], method: ProofMethod = prove_fully
) -> Theorem | None:
    """Prove `goal` by rewriting it with `equations`, in order, and applying `method` to the result."""
    return prove_rewritten_goal(goal, equations, lambda rewritten: method(context, rewritten))


def prove_by_adding(context: Context, goal: Term, *signs: Theorem) -> Theorem:
    """Prove `goal`, whose relation difference is the sum of the terms whose signs `signs` establish."""
    theorem = reduce(derive_sum_sign, signs)
    # The sums only have to cancel, which is faster to check with variables substituted for them.
    abstraction = Abstraction(lambda term: term.op in AGGREGATE_OPS, lambda _, index: make_variable(f"#s{index}"))
    if not AGGREGATE_OPS.isdisjoint(theorem.conclusion.ops | goal.ops):
        abstract_theorem = context.restate(abstraction.assume_fact(theorem), abstraction.abstract_term(goal))
        if abstract_theorem:
            return abstraction.concretize_theorem(abstract_theorem, theorem)
    return require_theorem(context.restate(theorem, goal))


def collect_and_prove(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` after collecting its like terms."""
    collected_goal = context.get_or_compute(("collected", goal), lambda: collect_like_terms(context, goal))
    if collected_goal.size >= goal.size or context.to_sign_form(collected_goal) is not context.to_sign_form(goal):
        return context.prove(goal)
    return context.restate(context.prove(collected_goal), goal)
