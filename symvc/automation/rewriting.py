"""Rewrite with lemmas, under binders and in monotone positions.

An equation applies at any position. An inequality applies where the goal increases or decreases with the subterm. The
result is a list of facts about the outermost subterms, from which the arithmetic tactics prove the goal.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from symvc.automation import logic
from symvc.automation.abstraction import Abstraction
from symvc.automation.congruence import get_binder_condition, get_body, lift_relation
from symvc.automation.context import Context
from symvc.automation.lemmas import MAX_MATCHES, PREMISE_DEPTH, add_lemma_instances, complete_substitution
from symvc.automation.matching import Substitution, match_exactly
from symvc.automation.patterns import LemmaPattern, derive_instance, make_pattern
from symvc.automation.term_analysis import AVERAGE_OPERATORS, get_argument_polarity
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import (
    BINDERS,
    FALSE,
    ONE,
    RELATIONS,
    Term,
    get_conjuncts,
    iter_subterms,
    make_term,
    make_variable,
    mul,
    replace_body,
)
from symvc.kernel.theorem import RuleError, Theorem, apply_weakening

ORDER_RELATIONS = frozenset({"lt", "le", "eq"})


def prove_with_lemmas(context: Context, goal: Term) -> Theorem | None:
    """Prove the scalar `goal` with lemma instances at its subterms, including those under its quantifiers and sums."""
    if goal.op == "forall":
        variable, body = goal.args
        return logic.prove_forall(context, variable, body, _prove_with_new_instances)
    if goal.op in ("and", "implies"):
        theorem = logic.prove_by_decomposition(context, goal, prove_with_lemmas)
        return theorem or context.prove(goal)
    if goal.ops.isdisjoint(BINDERS):  # the facts of `context` already include the instances at its subterms
        return context.prove(goal) or _prove_by_monotonicity(context, goal, derive_rewrites(context, goal))
    return _prove_from_bounds(context, goal, derive_rewrites(context, goal)) or context.prove(goal)


def _prove_with_new_instances(context: Context, goal: Term) -> Theorem | None:
    return context.prove_quickly(goal) or prove_with_lemmas(add_lemma_instances(context, goal), goal)


def _prove_from_bounds(context: Context, goal: Term, bounds: Sequence[Theorem]) -> Theorem | None:
    if not bounds:
        return None
    return _prove_by_monotonicity(context, goal, bounds) or context.with_theorems(*bounds).prove(goal)


def _prove_by_monotonicity(context: Context, goal: Term, bounds: Sequence[Theorem]) -> Theorem | None:
    """Prove `goal` with a variable for each side of `bounds`, so that normalization cannot take the sides apart."""

    def make_side_variable(_side: Term, count: int) -> Term:
        return context.make_fresh_variable(make_variable(f"u_{count}"), goal)

    sides = dict.fromkeys(side for bound in bounds for side in bound.conclusion.args if side.args)
    abstraction = Abstraction(sides.__contains__, make_side_variable)
    abstract_goal = abstraction.abstract_term(goal)
    if abstract_goal is goal:
        return None
    signs = (context.prove_quickly(0 < side) or context.prove_quickly(0 <= side) for side in sides)
    facts = [*bounds, *filter(None, signs)]
    assumptions = [abstraction.abstract_term(fact.conclusion) for fact in facts]
    theorem = context.with_assumptions(*assumptions).prove(abstract_goal)
    if theorem is None:
        return None
    theorem = context.with_reasons(abstraction.concretize_theorem(theorem, *facts), *bounds)
    return context.annotate(theorem, t"By monotonicity, {goal}.")


def derive_rewrites(context: Context, goal: Term) -> list[Theorem]:
    """Return the bounds that the lemmas give on subterms of the relation `goal`, in the direction that it needs."""
    search = context.search

    def rewrite_goal() -> list[Theorem]:
        lemmas = [*search.index.find_scalar_lemmas(goal), *search.index.find_probabilistic_lemmas(goal)]
        rewriter = _Rewriter(list(map(make_pattern, lemmas)), goal)
        facts: list[Theorem] = []
        with search.disable_tactics("rewriting"), search.use_depth(None if search.depth is None else PREMISE_DEPTH):
            rewriter.rewrite_term(context, goal, -1, facts)
        return facts

    if not search.index.lemmas or goal.op not in ORDER_RELATIONS or search.disabled & {"rewriting", "lemmas"}:
        return []
    return context.get_or_compute(("rewrites", goal), rewrite_goal)


class _Rewriter:
    def __init__(self, patterns: Sequence[LemmaPattern], goal: Term) -> None:
        self.goal = goal
        self.rules = [
            (pattern, relation)
            for pattern in patterns
            for relation in get_conjuncts(pattern.claim)
            if relation.op in ORDER_RELATIONS
        ]

    def rewrite_term(self, context: Context, term: Term, sign: int, facts: list[Theorem]) -> Term:
        """Return a term that is at least `term` if `sign` is 1, at most `term` if it is -1, and equal if it is 0.

        That follows by monotonicity from the theorems that are appended to `facts`.
        """
        if not term.args:
            return term
        step = next(self._iter_steps(context, term, sign), None)
        if step is None and term.op in AVERAGE_OPERATORS:
            step = self._rewrite_binder(context, term, sign)
        if step is not None:
            facts.append(step[1])
            return step[0]
        if term.op in BINDERS:
            return term
        args = [
            self.rewrite_term(context, arg, sign * _get_polarity(context, term, position), facts)
            for position, arg in enumerate(term.args)
        ]
        return make_term(term.op, *args, data=term.data)

    def _rewrite_binder(self, context: Context, binder: Term, sign: int) -> tuple[Term, Theorem] | None:
        if not any(self._can_match(part) for part in iter_subterms(get_body(binder))):
            return None
        fresh_binder = context.rename_bound_variable(binder, self.goal)
        variable, body = fresh_binder.args[0], get_body(fresh_binder)
        inner = context.enter_binder(variable, get_binder_condition(fresh_binder))
        facts: list[Theorem] = []
        new_body = self.rewrite_term(inner, body, sign, facts)
        if not facts:
            return None
        with suppress(RuleError, SortError), context.search.disable_tactics("lemmas"):
            pointwise = _prove_from_bounds(inner, _make_relation(body, sign, new_body), facts)
            lifted = pointwise and lift_relation(context, fresh_binder, pointwise)
            new_binder = replace_body(fresh_binder, new_body)
            if lifted:
                return new_binder, apply_renaming(lifted, _make_relation(binder, sign, new_binder))
        return None

    def _can_match(self, term: Term) -> bool:
        return any(side.op == term.op for _, relation in self.rules for side in relation.args if side.args)

    def _iter_steps(self, context: Context, term: Term, sign: int) -> Iterator[tuple[Term, Theorem]]:
        """Yield each replacement for `term` that one lemma gives, with the theorem that relates them."""
        for pattern, relation in self.rules:
            for position, side in enumerate(relation.args):
                has_direction = relation.op == "eq" or sign == (-1 if position else 1)
                if side.op != term.op or not has_direction:
                    continue
                for match in islice(match_exactly(side, term), MAX_MATCHES):
                    with suppress(RuleError, SortError):
                        if step := self._apply_rule(context, pattern, relation, position, term, match):
                            yield step

    def _apply_rule(
        self, context: Context, pattern: LemmaPattern, relation: Term, position: int, term: Term, match: Substitution
    ) -> tuple[Term, Theorem] | None:
        statement = pattern.theorem.conclusion
        targets = [*iter_subterms(term, self.goal, *context.facts, under_binders=False)]
        substitution = complete_substitution(match, [*relation.args, *pattern.hypotheses], statement, targets)
        if substitution.find_unassigned(statement) or not (instance := derive_instance(context, pattern, substitution)):
            return None
        parts = get_conjuncts(instance.conclusion)
        for part in parts:  # the lemma also states that its terms are defined
            if part.op not in RELATIONS and not context.lookup_theorem(part):
                context.cache_theorem(apply_weakening(instance, part))
        conclusion = substitution.apply_to(relation)
        replacement = conclusion.args[1 - position]
        sides = (replacement, term) if position else (term, replacement)
        stated = next((part for part in parts if canonicalize_term(part) is canonicalize_term(conclusion)), FALSE)
        theorem = context.restate(apply_weakening(instance, stated), make_term(relation.op, *sides))
        return (replacement, theorem) if theorem else None


def _make_relation(term: Term, sign: int, replacement: Term) -> Term:
    if sign == 0:
        return make_term("eq", term, replacement)
    return term <= replacement if sign > 0 else replacement <= term


def _get_polarity(context: Context, term: Term, position: int) -> int:
    """Return 1 if `term` increases with its argument at `position`, -1 if it decreases, and 0 if neither is known."""
    if term.op == "mul":
        cofactor = mul(*term.args[:position], *term.args[position + 1 :])
        if context.prove_quickly(cofactor <= 0):
            return -1
    if term.op == "pow" and position == 1 and context.prove_quickly(term.args[0] <= ONE):
        return -1
    if term.op == "pow" and position == 0 and context.prove_quickly(term.args[1] <= 0):
        return -1
    return get_argument_polarity(term, position)
