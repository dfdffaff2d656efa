"""Measure-preserving changes of variable: flipping signs, and swapping points with a ghost sample."""

from collections.abc import Iterator
from functools import partial

from symvc.automation.congruence import lift_relation
from symvc.automation.context import Context
from symvc.automation.order_rules import apply_transitivity
from symvc.automation.proof_steps import (
    apply_equation,
    discharge_premises,
    get_first_conjunct,
    prove_alpha_equivalent,
    prove_rewritten_goal,
    reverse_equation,
)
from symvc.automation.tactics.probability.normal_form import derive_normal_form
from symvc.automation.tactics.probability.universals import iter_value_lists
from symvc.automation.term_analysis import get_atoms
from symvc.kernel.probability import expectation as rules
from symvc.kernel.probability.language import RADEMACHER_LAW, RADEMACHER_SORT, make_sample_binding, unpack_expectations
from symvc.kernel.terms import (
    INTEGER,
    MINUS_ONE,
    ONE,
    Term,
    iter_subterms,
    make_term,
    make_variable,
    replace_body,
    substitute,
)
from symvc.kernel.theorem import Theorem


def prove_by_sign_flip(context: Context, goal: Term, must_cancel: bool = False) -> Theorem | None:
    sign_expectations = [atom for atom in get_atoms(goal) if _binds_signs(atom)]
    if "flip" in context.search.disabled or len(sign_expectations) < 2 or (must_cancel and len(sign_expectations) > 2):
        return None
    index = context.make_fresh_variable(make_variable("i", INTEGER), goal)
    for factor in _iter_flip_factors(context, goal, index):
        for atom in sign_expectations[: 1 if must_cancel else None]:
            derive_flip = partial(_derive_sign_flip, context, atom, index, factor)
            equation = context.get_or_compute(("sign flip", atom, factor), derive_flip)
            if equation and not (must_cancel and _has_remaining_expectation(context, goal, equation)):
                with context.search.disable_tactics("flip"):
                    if theorem := _prove_after_rewrite(context, goal, atom, equation):
                        return theorem
    return None


def _has_remaining_expectation(context: Context, goal: Term, equation: Theorem) -> bool:
    return "expect" in derive_normal_form(context, apply_equation(goal.args[1], equation)).conclusion.args[1].ops


def _binds_signs(mean: Term) -> bool:
    return any(binding.law.args[:1] == (RADEMACHER_LAW,) for binding in unpack_expectations(mean)[0])


def _derive_sign_flip(context: Context, mean: Term, index: Term, factor: Term) -> Theorem | None:
    fresh_mean = context.rename_bound_variable(mean, factor, index)
    if fresh_mean.args[2].args[:1] == (RADEMACHER_LAW,):
        equation = discharge_premises(context, rules.derive_sign_flip(fresh_mean, index, factor))
    else:
        inner = _derive_sign_flip(context, fresh_mean.args[1], index, factor)
        equation = inner and lift_relation(context, fresh_mean, inner)
    return equation and apply_transitivity(prove_alpha_equivalent(mean, fresh_mean), equation)


def _iter_flip_factors(context: Context, goal: Term, index: Term) -> Iterator[Term]:
    """Yield each label with values -1 and 1 that depends only on the index, with both signs, and then -1."""
    labels: dict[Term, None] = {}
    for application in (part for part in iter_subterms(goal) if part.op == "apply"):
        bound = list(application.free - goal.free)
        is_sign = [MINUS_ONE, ONE] in iter_value_lists(context, application)
        if is_sign and [variable.sort for variable in bound] == [INTEGER]:
            labels[substitute(application, {bound[0]: index})] = None
    yield from (signed for label in labels for signed in (-label, label))
    yield MINUS_ONE


def prove_by_ghost_swap(context: Context, goal: Term) -> Theorem | None:
    if "swap" in context.search.disabled or "coin" not in goal.ops:
        return None
    for atom in get_atoms(goal):
        inner = atom.args[1] if atom.op == "expect" and atom.args[2].op == "iid" else atom
        if inner is not atom and inner.op == "expect" and inner.args[2] is atom.args[2] and "coin" not in atom.ops:
            with context.search.disable_tactics("swap"):
                equation = _introduce_signs(context, context.rename_bound_variable(atom, goal))
                if theorem := equation and _prove_after_rewrite(context, goal, atom, equation):
                    return theorem
    return None


def _introduce_signs(context: Context, mean: Term) -> Theorem | None:
    """Prove that `mean` equals its average over random swaps, since it is invariant under each swap."""
    mean = replace_body(mean, context.rename_bound_variable(mean.args[1], mean, mean.args[0]))
    signs, law = make_sample_binding("sigma", RADEMACHER_SORT, mean.args[2].args[1])
    signs = context.make_fresh_variable(signs, mean)
    swapped = discharge_premises(context, rules.derive_point_swap(mean, signs))
    constant = make_term("expect", signs, mean, law)
    congruence = swapped and lift_relation(context, constant, swapped)
    linearity = get_first_conjunct(rules.derive_expectation_linearity(constant, mean, []))
    return congruence and apply_transitivity(reverse_equation(linearity), congruence)


def _prove_after_rewrite(context: Context, goal: Term, atom: Term, equation: Theorem) -> Theorem | None:
    equation = apply_transitivity(prove_alpha_equivalent(atom, equation.conclusion.args[0]), equation)
    return prove_rewritten_goal(goal, [equation], context.prove)
