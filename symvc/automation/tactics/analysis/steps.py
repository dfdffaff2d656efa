"""Derived steps that the tactics of analysis share. A step that does not apply raises `StepFailed`."""

from collections.abc import Callable, Hashable

from symvc.automation.context import Context
from symvc.automation.order_rules import A, B, C, apply_schema
from symvc.kernel.budget import spend_effort
from symvc.kernel.oracles.polynomials import Powers, powers_to_term, sort_powers
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.terms import (
    FALSE,
    Term,
    eq,
    get_conjuncts,
    iter_subterms,
    make_number,
    make_term,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    RuleError,
    Theorem,
    apply_case_split,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_rewrite,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)

MAX_REWRITES, MAX_REWRITTEN_SIZE = 60, 5000

type EquationFinder = Callable[[Context, Term], Theorem | None]


class StepFailed(RuleError):
    """A step does not apply, or its condition was not proved."""

    def __init__(self, message: str = "the step does not apply") -> None:
        super().__init__(message)


def expect[Value](value: Value | None) -> Value:
    if value is None:
        raise StepFailed
    return value


def attempt[**Arguments, Result](
    step: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result | None:
    """Return the result of `step`, or None if it or a rule of the kernel does not apply."""
    try:
        return step(*args, **kwargs)
    except RuleError:
        return None


def cache_success[Result](context: Context, key: Hashable, compute: Callable[[], Result | None]) -> Result | None:
    """Return the result of `compute`, which descendants of `context` reuse. A failure is retried with more depth."""
    results: list[Result] = context.inherit_or_compute(key, list)
    if results:
        return results[0]
    search = context.search
    failure: dict[str, int] = context.get_or_compute(("failure", key), dict)
    if failure and (failure["depth"] >= (search.depth or 0) or not failure["reached_limit"]):
        search.depth_limit_reached |= bool(failure["reached_limit"])
        return None
    outer_limit_reached, search.depth_limit_reached = search.depth_limit_reached, False
    failure.update(depth=search.depth or 0, reached_limit=False)  # set first, to prevent recursion on the same key
    try:
        result = attempt(compute)
        failure["reached_limit"] = search.depth_limit_reached
    except BaseException:
        failure.clear()
        raise
    finally:
        search.depth_limit_reached |= outer_limit_reached
    if result is not None:
        results.append(result)
    return result


def discharge(context: Context, rule: Theorem, *known: Theorem) -> Theorem:
    """Return the consequent of `rule`. Each conjunct of its antecedent is a conjunct of `known`, or is proved."""
    if rule.conclusion.op != "implies":
        return rule
    sources = {part: theorem for theorem in known for part in get_conjuncts(theorem.conclusion)}
    parts = []
    for part in get_conjuncts(rule.conclusion.args[0]):
        if part in sources:
            parts.append(apply_weakening(sources[part], part))
        else:
            parts.append(context.mark_side_condition(expect(_prove_vacuously(context, part) or context.prove(part))))
    return apply_modus_ponens(rule, derive_conjunction(*parts))


def _prove_vacuously(context: Context, goal: Term) -> Theorem | None:
    """Prove `goal` if it is quantified over an open interval that is empty."""
    if goal.op != "forall" or goal.args[1].op != "implies" or goal.args[0] in context.used_variables:
        return None
    x, (guard, consequence) = goal.args[0], goal.args[1].args
    if guard.op != "and" or [bound.op for bound in guard.args] != ["lt", "lt"]:
        return None
    (lo, first), (second, hi) = (bound.args for bound in guard.args)
    if first is not x or second is not x or not (order := context.prove_quickly(hi <= lo)):
        return None
    above, below = map(derive_assumption, guard.args)
    ranges = RangeAnalysis(context.ranges)
    ranges.add_fact(above)
    ranges.add_fact(below)
    contradiction = ranges.derive_relation(FALSE) or apply_schema(
        FALSE, {A: lo, B: hi, C: x}, (A < C, above), (C < B, below), (B <= A, order)
    )
    return apply_generalisation(x, apply_discharge(guard, apply_weakening(contradiction, consequence)))


def get_conjunct(theorem: Theorem, position: int) -> Theorem:
    return apply_weakening(theorem, get_conjuncts(theorem.conclusion)[position])


def derive_negation(formula: Term, contradiction: Theorem) -> Theorem:
    """Derive the negation of `formula` from a proof of FALSE that assumes it."""
    negation = negate_formula(formula)
    return apply_case_split(formula, apply_weakening(contradiction, negation), derive_assumption(negation))


def find_sign(context: Context, term: Term) -> int:
    """Return 1 or -1 if `term` is proved to have that sign, and otherwise 0."""
    sign = context.evaluator.estimate_sign(term) if term.op != "num" else 1 if term.data > 0 else -1
    return next((s for s in ((sign,) if sign else (1, -1)) if context.prove(0 < s * term)), 0)


def factor_term(context: Context, term: Term) -> Term:
    """Return `term` in factored form. Unlike in the normal form, a factor cancels against its negative."""
    _, coefficient, powers = context.simplifier.derive_factorization(term)
    merged: Powers = {}
    for base, exponent in sorted(sort_powers(powers.items()), key=lambda pair: (pair[1].denominator == 1, pair[1] > 0)):
        if base.op == "add" and exponent.denominator == 1 and (opposite := context.normalize(-base)) in merged:
            coefficient, base = -coefficient if exponent % 2 else coefficient, opposite
        merged[base] = merged.get(base, 0) + exponent
    return make_number(coefficient) * powers_to_term(pair for pair in merged.items() if pair[1])


def rewrite_right_side(theorem: Theorem, equation: Theorem) -> Theorem:
    """Apply `equation` to the right side of the relation that `theorem` states."""
    (left, right), (old, new) = theorem.conclusion.args, equation.conclusion.args
    return apply_rewrite(theorem, equation, make_term(theorem.conclusion.op, left, substitute(right, {old: new})))


def derive_rewriting(context: Context, term: Term, ops: frozenset[str], find_equation: EquationFinder) -> Theorem:
    """Derive that `term` equals a normal form in which `find_equation` rewrites no subterm with one of `ops`."""
    theorem, irreducible = context.simplifier.derive_normal_form(term), set()
    for _ in range(MAX_REWRITES):
        current, equation = theorem.conclusion.args[1], None
        for part in iter_subterms(current, under_binders=False) if current.size < MAX_REWRITTEN_SIZE else ():
            if part.op in ops and part not in irreducible:
                if equation := attempt(find_equation, context, part):
                    break
                irreducible.add(part)
        if equation is None:
            break
        spend_effort(current.size)
        theorem = rewrite_right_side(theorem, equation)
        theorem = expect(context.restate(theorem, eq(term, context.normalize(theorem.conclusion.args[1]))))
    return theorem
