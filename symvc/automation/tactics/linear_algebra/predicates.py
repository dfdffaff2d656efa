"""Goals that are not about numbers: matrix equations, definiteness, membership and properties of functions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from symvc.automation.context import Context
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.tactics.linear_algebra.algebra import get_algebra
from symvc.automation.tactics.linear_algebra.convexity import find_segment_weight, get_function_values
from symvc.automation.tactics.linear_algebra.entries import LOOKUP, SPECULATION, apply_entry, try_entry
from symvc.automation.tactics.linear_algebra.letter_equations import (
    conclude_matrix_equation,
    derive_derivative_facts,
    is_unnamed_function,
)
from symvc.kernel.linear_algebra.language import get_shape, make_inner_product, subtract_matrices
from symvc.kernel.schemas import Lambda
from symvc.kernel.terms import TRUE, Term, add, eq, make_term, make_variable
from symvc.kernel.theorem import TRUE_THEOREM, RuleError, Theorem


def prove_by_normal_form(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` if its normal form is true, or is that of a fact."""
    algebra = get_algebra(context)
    normal = algebra.normalize(goal)
    if normal is TRUE:
        return algebra.restate(TRUE_THEOREM, goal)
    known = [*context.facts.values(), *algebra.derived_facts, *context.proved.values()]
    for fact in known:
        if fact.conclusion.op == goal.op and algebra.normalizer.normalize(fact.conclusion) is normal:
            return algebra.restate(fact, goal)
    return None


def prove_matrix_equation(context: Context, goal: Term) -> Theorem | None:
    left, right = goal.args
    test = context.make_fresh_variable(make_variable("Z", get_shape(left)), goal)
    if orthogonality := context.prove(eq(make_inner_product(test, subtract_matrices(left, right)), 0)):
        return get_algebra(context).restate(conclude_matrix_equation(orthogonality, test, left, right), goal)
    if SPECULATION in context.search.disabled:
        return None
    for inverse, value in (goal.args, goal.args[::-1]):
        if inverse.op == "inverse" and (
            theorem := try_entry(context, "inverse_unique", {"A": inverse.args[0], "B": value})
        ):
            return get_algebra(context).restate(split_conjunction(theorem)[1], goal)
    return apply_entry(context, "inner_self_definite", {"x": left, "y": right})


def prove_by_entries(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` by the entries that conclude its operator."""
    algebra = get_algebra(context)
    for theorem in _iter_conclusions(context, goal):
        with suppress(RuleError):
            if theorem:
                return algebra.restate(theorem, goal)
    return None


def _iter_conclusions(context: Context, goal: Term) -> Iterator[Theorem | None]:
    algebra = get_algebra(context)
    match goal.op, goal.args:
        case "psd", (matrix,):
            if definite := prove_by_normal_form(context, make_term("pd", matrix)):
                context.cache_theorem(definite)
                yield apply_entry(context, "pd_is_psd", {"A": matrix})
            if LOOKUP not in context.search.disabled:
                yield apply_entry(context, "psd_criterion", {"A": matrix})
        case "pd", (matrix,):
            yield apply_entry(context, "pd_criterion", {"A": matrix})
        case "contains", (region, point):
            yield from _iter_memberships(context, region, algebra.normalize(point))
        case "has_gradient" | "has_hessian", (variable, body, point) if not is_unnamed_function(variable, body):
            yield next(
                iter(derive_derivative_facts(context, make_term(goal.op.removeprefix("has_"), *goal.args))[0]), None
            )
        case "has_gradient", (_, _, point):
            for fact in (formula for formula in context.facts if formula.op == "smooth"):
                yield try_entry(
                    context, "smooth_differentiable", get_function_values(fact) | {"y": point, "L": fact.args[2]}
                )
        case _ if (
            SPECULATION in context.search.disabled and is_unnamed_function(*goal.args[:2]) and goal.op != "convex"
        ):
            return
        case "convex", (variable, body):
            if body.op == "add":
                first, rest = (Lambda((variable,), part) for part in (body.args[0], add(*body.args[1:])))
                with suppress(RuleError):
                    yield apply_entry(context, "convex_sum", {"f": first, "g": rest, "x": variable})
            yield apply_entry(context, "convex_criterion", get_function_values(goal))
            if get_shape(variable).columns == 1 and SPECULATION not in context.search.disabled:
                yield apply_entry(context, "convex_hessian_criterion", get_function_values(goal))
        case "smooth" | "lipschitz", (_, _, constant):
            yield apply_entry(context, f"{goal.op}_criterion", get_function_values(goal) | {"L": constant})
        case "subgradient", (_, _, point, slope):
            yield apply_entry(context, "subgradient_criterion", get_function_values(goal) | {"y": point, "g": slope})
        case "minimizer", (_, _, point, region):
            yield apply_entry(context, "minimizer_criterion", get_function_values(goal) | {"y": point, "K": region})


def _iter_memberships(context: Context, region: Term, point: Term) -> Iterator[Theorem | None]:
    algebra = get_algebra(context)
    if region.op == "whole_space":
        yield try_entry(context, "whole_space_contains", {"y": point})
    for fact in (formula for formula in context.facts if formula.op == "minimizer"):
        yield try_entry(
            context, "minimizer_contains", get_function_values(fact) | {"y": fact.args[2], "K": fact.args[3]}
        )
    if region.op == "ball":
        yield apply_entry(context, "ball_criterion", {"c": region.args[0], "r": region.args[1], "y": point})
    formulas = [*context.facts, *(fact.conclusion for fact in algebra.derived_facts)]
    members = [algebra.normalize(formula.args[1]) for formula in formulas if formula.op == "contains"]
    for y, z in permutations([member for member in members if member.sort == point.sort and member is not point], 2):
        if (weight := find_segment_weight(algebra, point, y, z)) is not None:
            yield try_entry(context, "convex_set_combination", {"K": region, "y": y, "z": z, "t": weight})
