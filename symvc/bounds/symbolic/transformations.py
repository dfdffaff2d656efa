"""Transformations of one formula into another, each with a kernel proof in one direction or in both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symvc.automation.context import Context
from symvc.bounds.symbolic.assumptions import DEFAULT_EFFORT, prove_or_fail, require_proof
from symvc.kernel.arithmetic import derive_by_arithmetic
from symvc.kernel.terms import Term, make_and, make_or, make_term
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_discharge,
    apply_modus_ponens,
    apply_weakening,
    derive_assumption,
    derive_conjunction,
)


@dataclass(frozen=True)
class Transformation:
    before: Term
    after: Term
    forward: Theorem | None  # `after`, under the hypothesis `before`; None if `after` is only sufficient
    backward: Theorem
    steps: tuple[tuple[str, Term], ...] = ()  # for display: each justification, with the resulting formula

    def compose(self, following: Transformation) -> Transformation:
        assert self.after is following.before
        forward = self.forward and following.forward and apply_cut(following.forward, self.forward)
        backward = apply_cut(self.backward, following.backward)
        return Transformation(self.before, following.after, forward, backward, self.steps + following.steps)

    def with_justification(self, justification: str) -> Transformation:
        return replace(self, steps=((justification, self.after),))


def make_identity(formula: Term) -> Transformation:
    return Transformation(formula, formula, derive_assumption(formula), derive_assumption(formula))


def transform_by_algebra(context: Context, before: Term, after: Term) -> Transformation:
    def derive(fact: Term, goal: Term) -> Theorem:
        return context.restate(derive_assumption(fact), goal) or prove_or_fail(context.with_assumptions(fact), goal)

    if before is after:
        return make_identity(before)
    return Transformation(before, after, derive(before, after), derive(after, before))


def transform_by_theorem(theorem: Theorem, reverse: bool = False) -> Transformation:
    """Build a transformation from a theorem `before <=> after`, or `after => before`."""
    left, right = theorem.conclusion.args
    if theorem.conclusion.op == "implies":
        return Transformation(right, left, None, apply_modus_ponens(theorem, derive_assumption(left)))
    before, after = (right, left) if reverse else (left, right)
    forward, backward = (
        apply_modus_ponens(apply_weakening(theorem, make_term("implies", fact, goal)), derive_assumption(fact))
        for fact, goal in ((before, after), (after, before))
    )
    return Transformation(before, after, forward, backward)


def transform_by_logic(before: Term, after: Term, *facts: Theorem) -> Transformation:
    """Build a transformation between formulas that differ only in subformulas which `facts` decide."""
    forward = _deduce(after, derive_assumption(before), *facts)
    backward = _deduce(before, derive_assumption(after), *facts)
    return Transformation(before, after, forward, backward)


def transform_operands(formula: Term, transformations: Sequence[Transformation]) -> Transformation:
    """Transform a conjunction or a disjunction, given a transformation of each operand."""
    after = (make_and if formula.op == "and" else make_or)(*(item.after for item in transformations))

    def combine_proofs(fact: Term, goal: Term, steps: list[tuple[Term, Theorem]]) -> Theorem:
        if formula.op == "and":
            parts = [apply_cut(proof, apply_weakening(derive_assumption(fact), part)) for part, proof in steps]
            return apply_weakening(derive_conjunction(*parts), goal)
        return _deduce(goal, derive_assumption(fact), *(apply_discharge(part, proof) for part, proof in steps))

    forwards = [(item.before, item.forward) for item in transformations if item.forward]
    forward = combine_proofs(formula, after, forwards) if len(forwards) == len(transformations) else None
    backward = combine_proofs(after, formula, [(item.after, item.backward) for item in transformations])
    return Transformation(formula, after, forward, backward)


def _deduce(goal: Term, *premises: Theorem) -> Theorem:
    return require_proof(derive_by_arithmetic(premises, goal, DEFAULT_EFFORT))
