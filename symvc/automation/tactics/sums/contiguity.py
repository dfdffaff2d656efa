"""Contiguous relations between binomials, or powers of any sign, whose arguments differ by constants."""

from collections.abc import Iterator
from itertools import product

from symvc.automation.context import Context
from symvc.automation.order_rules import derive_zero_product
from symvc.automation.tactics.sums.binomial_shifts import derive_binomial_shift, make_shift_equation
from symvc.automation.tactics.sums.decorators import tactic
from symvc.automation.tactics.sums.proof_steps import (
    prove_by_rewriting,
    prove_side_condition,
    require_premises,
    require_theorem,
    to_difference_form,
)
from symvc.automation.term_analysis import split_integer_offset
from symvc.kernel.axioms import derive_power_of_abs, derive_power_of_product
from symvc.kernel.terms import Term, eq, iter_subterms, make_number, make_term, mul, ne, substitute
from symvc.kernel.theorem import Theorem, is_integer_valued
from symvc.library.schemas import instantiate_entry

MAX_SHIFT = 12
ContiguousFamily = dict[Term, tuple[int, int]]  # maps each member to the constant offsets of its two arguments


@tactic
def prove_by_contiguity(context: Context, goal: Term) -> Theorem | None:
    if not (equations := _derive_contiguous_relations(context, goal, is_required=False)):
        return None
    kind = "binomial coefficient" if "binomial" in equations[-1].conclusion.ops else "power"
    theorem = prove_by_rewriting(context, goal, equations)
    explanation = f"Write each {kind} as a multiple of its neighbour: "
    return context.annotate(theorem, explanation, equations[-1].conclusion, ".")


def prove_identity(context: Context, goal: Term) -> Theorem | None:
    """Prove an equation that should hold by algebra, such as the verification of a certificate."""

    def close_goal(context: Context, goal: Term) -> Theorem | None:
        return context.simplifier.derive_trivial(goal) or context.prove(goal)

    equations = _derive_contiguous_relations(context, goal, is_required=True)
    theorem = prove_by_rewriting(context, goal, equations, close_goal)
    return theorem and context.mark_side_condition(theorem)


def _derive_contiguous_relations(context: Context, goal: Term, is_required: bool) -> list[Theorem]:
    equations = []
    signed_bases = {power.args[0] for power in _find_unnormalized_powers(context, goal)}
    for power in (part for part in iter_subterms(goal, under_binders=False) if part.op == "pow" and part.args[1].free):
        if power.args[0].op == "abs" and power.args[0].args[0] in signed_bases and is_integer_valued(power.args[1]):
            equations.append(derive_power_of_abs(power.args[0].args[0], power.args[1]))
            goal = substitute(goal, {power: equations[-1].conclusion.args[1]})
    for power in _find_unnormalized_powers(context, goal):
        if power.args[0].op in ("mul", "pow"):
            theorem = require_premises(context, derive_power_of_product(*power.args))
            if theorem.conclusion.args[1] is not power:
                equations.append(theorem)
                goal = substitute(goal, {power: theorem.conclusion.args[1]})
    for (base, exponent), family in _group_families(context, _find_unnormalized_powers(context, goal)).items():
        equations += _iter_power_equations(context, base, exponent, family, is_required)
    subterms = iter_subterms(goal, under_binders=False)
    binomials = [part for part in subterms if part.op == "binomial" and is_integer_valued(part.args[1])]
    for (n, k), family in _group_families(context, binomials).items():
        if any("binomial" in context.normalize(member).ops for member in family):
            equations += _iter_binomial_equations(context, n, k, family, is_required)
    return [context.mark_side_condition(relation) for relation in equations]


def _find_unnormalized_powers(context: Context, goal: Term) -> list[Term]:
    """Return the integer powers in `goal` that the normal form leaves unchanged."""
    powers = (part for part in iter_subterms(goal, under_binders=False) if part.op == "pow" and part.args[1].free)
    integer_powers = (power for power in powers if is_integer_valued(power.args[1]))
    return [power for power in integer_powers if context.simplifier.get_unresolved_conditions(power)]


def _group_families(context: Context, atoms: list[Term]) -> dict[tuple[Term, Term], ContiguousFamily]:
    families: dict[tuple[Term, Term], ContiguousFamily] = {}
    for atom in atoms:
        first, second = map(context.normalize, atom.args)
        a, upper_shift = split_integer_offset(first) if atom.op == "binomial" else (first, 0)
        b, lower_shift = split_integer_offset(second)
        if b.free and max(abs(upper_shift), abs(lower_shift)) <= MAX_SHIFT:
            families.setdefault((a, b), {})[atom] = upper_shift, lower_shift
    return {key: family for key, family in families.items() if len(set(family.values())) > 1}


def _iter_power_equations(
    context: Context, x: Term, n: Term, family: ContiguousFamily, is_required: bool
) -> Iterator[Theorem]:
    min_shift = min(shift for _, shift in family.values())
    if not (context.prove_quickly(0 <= n + min_shift) or context.prove_quickly(ne(0, x))):
        if not is_required:
            return
        may_be_negative = context.evaluator.is_refuted(0 <= n + min_shift)
        prove_side_condition(context, ne(0, x) if may_be_negative else 0 <= n + min_shift)
    for member, (_, shift) in family.items():
        if shift > min_shift:
            rule = instantiate_entry("power_add", x=x, n=n + min_shift, m=make_number(shift - min_shift))
            theorem = require_premises(context, rule)
            yield require_theorem(context.restate(theorem, eq(member, theorem.conclusion.args[1])))


def _iter_binomial_equations(
    context: Context, n: Term, k: Term, family: ContiguousFamily, is_required: bool
) -> Iterator[Theorem]:
    """Yield equations that express `family` in terms of one binomial coefficient.

    That is a member of the family if no divisor can vanish, and otherwise a coefficient in a later row of Pascal's
    triangle.
    """
    lower_shifts, differences = [b for _, b in family.values()], [a - b for a, b in family.values()]
    extremes = product((min(lower_shifts), max(lower_shifts)), (min(differences), max(differences)))
    corners = [(b + c, b) for b, c in extremes]
    for a, b in (*family.values(), *corners):
        equations = [make_shift_equation(n + a, k + b, upper - a, lower - b) for upper, lower in family.values()]
        divisors = [divisor for equation in equations for divisor in _get_divisors(equation)]
        if all(context.prove_quickly(ne(0, divisor)) for divisor in divisors):
            break
    else:
        if not is_required:
            return
        for divisor in divisors:
            prove_side_condition(context, ne(0, divisor))
    for member, (upper_shift, lower_shift) in family.items():
        if (upper_shift, lower_shift) != (a, b):
            theorem = derive_binomial_shift(context, n + a, k + b, upper_shift - a, lower_shift - b)
            inverse = mul(*(divisor**-1 for divisor in _get_divisors(theorem.conclusion)))
            solved = eq(member, make_term("mul", inverse, theorem.conclusion.args[1]))
            yield require_theorem(context.restate(derive_zero_product(to_difference_form(theorem), inverse), solved))


def _get_divisors(equation: Term) -> list[Term]:
    left = equation.args[0]
    return [factor for factor in left.args if factor.op != "binomial"] if left.op == "mul" else []
