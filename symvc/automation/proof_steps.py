"""Small derived steps that tactics share."""

from collections.abc import Callable, Sequence

from symvc.automation.context import Context, ProofMethod
from symvc.automation.order_rules import A, apply_schema
from symvc.automation.term_analysis import list_outer_subterms
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.terms import BINDERS, FORMULAS, Term, eq, get_conjuncts, make_term, substitute
from symvc.kernel.theorem import (
    Theorem,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_rewrite,
    apply_weakening,
    derive_conjunction,
)


def discharge_premises(
    context: Context, rule: Theorem, *known: Theorem, method: ProofMethod = Context.prove
) -> Theorem | None:
    """Return the consequent of `rule`, if each conjunct of its antecedent is in `known` or `method` proves it.

    Quantified conjuncts are the most expensive, so they are tried last.
    """
    if rule.conclusion.op != "implies":
        return rule
    known_by_formula, parts = {theorem.conclusion: theorem for theorem in known}, []
    for part in sorted(get_conjuncts(rule.conclusion.args[0]), key=lambda part: part.op == "forall"):
        if (theorem := known_by_formula.get(part) or method(context, part)) is None:
            return None
        parts.append(theorem)
    return apply_modus_ponens(rule, derive_conjunction(*parts))


def generalize_under_condition(variable: Term, condition: Term, theorem: Theorem) -> Theorem:
    return apply_generalisation(variable, apply_discharge(condition, theorem))


def get_first_conjunct(theorem: Theorem) -> Theorem:
    return apply_weakening(theorem, get_conjuncts(theorem.conclusion)[0])


def split_conjunction(theorem: Theorem | None) -> list[Theorem]:
    return [apply_weakening(theorem, part) for part in get_conjuncts(theorem.conclusion)] if theorem else []


def restate_in_sign_form(context: Context, theorem: Theorem) -> Theorem | None:
    return context.restate(theorem, context.to_sign_form(theorem.conclusion))


def derive_rule_equation(context: Context, rule: Theorem) -> Theorem | None:
    """Discharge the premises of `rule`, and return its first conclusion, which is an equation."""
    theorem = discharge_premises(context, rule)
    return theorem and get_first_conjunct(theorem)


def apply_equation(term: Term, equation: Theorem) -> Term:
    """Return `term` with the left side of `equation` replaced by its right side."""
    left, right = equation.conclusion.args
    return substitute(term, {left: right})


def reverse_equation(equation: Theorem) -> Theorem:
    return apply_renaming(equation, make_term("eq", *equation.conclusion.args[::-1]))


def prove_rewritten_goal(
    goal: Term, equations: Sequence[Theorem], prove: Callable[[Term], Theorem | None]
) -> Theorem | None:
    """Prove `goal` by rewriting it with each of `equations` in order, and passing the result to `prove`."""
    if not equations:
        return prove(goal)
    theorem = prove_rewritten_goal(apply_equation(goal, equations[0]), equations[1:], prove)
    return theorem and apply_rewrite(theorem, equations[0], goal)


def has_quantifier(formula: Term) -> bool:
    parts = list_outer_subterms(formula, lambda term: term.op == "indicator")
    return any(part.op == "determined" or (part.op in BINDERS and part.op in FORMULAS) for part in parts)


def prove_alpha_equivalent(term: Term, other: Term) -> Theorem:
    """Prove `term == other`, where they differ only in the names of bound variables and the order of operands."""
    return apply_renaming(apply_schema(eq(A, A), {A: term}), eq(term, other))
