"""Induction for a function that is described only by lemmas: on one argument, generalized over the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from symvc.automation.context import Context
from symvc.automation.lemmas import instantiate_lemmas
from symvc.automation.matching import match_exactly
from symvc.automation.patterns import make_pattern
from symvc.automation.tactics.sums.decorators import run_attempts
from symvc.automation.tactics.sums.proof_steps import require_theorem
from symvc.automation.tactics.sums.rational_functions import NotApplicableError
from symvc.automation.uninterpreted import find_applications, get_function_symbol, has_function_symbol
from symvc.kernel.axioms import derive_induction
from symvc.kernel.terms import (
    INTEGER,
    Term,
    get_conjuncts,
    make_and,
    make_forall,
    make_implies,
    make_number,
    negate_formula,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_case_split,
    apply_cut,
    apply_discharge,
    apply_generalisation,
    apply_modus_ponens,
    apply_specialisation,
    derive_assumption,
    derive_conjunction,
)


def prove_by_recurrence(context: Context, goal: Term) -> Theorem | None:
    if context.depth or not goal.free.isdisjoint(context.search.display_variables):
        return None  # already inside such an induction, or inside a sum
    return run_attempts(context, goal, (plan.prove_goal for plan in _iter_plans(context, goal)))


def _iter_plans(context: Context, goal: Term) -> Iterator[RecurrenceInduction]:
    for entry in find_applications(goal, under_binders=False):
        integer_variables = [part for part in dict.fromkeys(entry.args) if part.op == "var" and part.sort == INTEGER]
        for n in integer_variables if get_function_symbol(entry) in context.search.index.rigid_symbols else ():
            if (minimum := context.ranges.get_range(n).lo) is not None:
                variables = (n, *(v for v in integer_variables if v is not n))
                yield RecurrenceInduction(context, goal, entry, variables, make_number(minimum.ceil()))


@dataclass(frozen=True)
class RecurrenceInduction:
    context: Context
    goal: Term
    entry: Term
    variables: tuple[Term, ...]  # the first is the one to induct on
    base: Term

    @cached_property
    def fresh_variables(self) -> dict[Term, Term]:
        """A map from each of `variables` to a fresh variable that occurs in no hypothesis."""
        renaming: dict[Term, Term] = {}
        for variable in self.variables:
            renaming[variable] = self.context.make_fresh_variable(variable, self.goal, *renaming.values())
            self.context.search.display_variables[renaming[variable]] = variable
        return renaming

    @cached_property
    def conditions(self) -> Term:
        """The conjunction of the hypotheses that constrain `variables`."""
        symbols = self.context.search.index.rigid_symbols
        facts = (fact for fact in self.context.facts if not has_function_symbol(fact, symbols))
        unquantified = (fact for fact in facts if "forall" not in fact.ops)
        return make_and(*(fact for fact in unquantified if not fact.free.isdisjoint(self.variables)))

    def instantiate_at(self, term: Term, n: Term) -> Term:
        return substitute(term, {**self.fresh_variables, self.variables[0]: n})

    def make_statement(self, n: Term) -> Term:
        formula = make_implies(self.instantiate_at(self.conditions, n), self.instantiate_at(self.goal, n))
        for other in reversed(self.variables[1:]):
            formula = make_forall(self.fresh_variables[other], formula)
        return formula

    def prove_goal(self) -> Theorem | None:
        n, *others = self.variables
        k, context = self.fresh_variables[n], self.context
        hypothesis = self.make_statement(k)
        step_context = self._assume_conjuncts(self.base <= k, hypothesis, self.instantiate_at(self.conditions, k + 1))
        step = self._generalize_theorem(self._prove_step(step_context, k), k + 1)
        step = apply_generalisation(k, apply_discharge(make_and(self.base <= k, hypothesis), step))
        base_context = self._assume_conjuncts(self.instantiate_at(self.conditions, self.base))
        base_case = _prove_with_lemmas(base_context, self.instantiate_at(self.goal, self.base))
        context.annotate(base_case, t"The base case is {base_case.conclusion}.")
        rule = derive_induction(hypothesis, k, self.base)
        theorem = apply_modus_ponens(rule, derive_conjunction(self._generalize_theorem(base_case, self.base), step))
        theorem = require_theorem(context.discharge_condition(apply_specialisation(theorem, n)))
        for other in others:
            theorem = apply_specialisation(theorem, other)
        if theorem.conclusion is not self.goal:
            theorem = require_theorem(context.discharge_condition(theorem, quickly=True))
        quantifier_text = (part for other in others for part in (", for all ", other))
        return context.annotate(theorem, "Induct on ", n, ", starting from ", self.base, *quantifier_text, ".")

    def _assume_conjuncts(self, *formulas: Term) -> Context:
        return self.context.with_assumptions(*(part for formula in formulas for part in get_conjuncts(formula)))

    def _generalize_theorem(self, theorem: Theorem, n: Term) -> Theorem:
        theorem = apply_discharge(self.instantiate_at(self.conditions, n), theorem)
        for other in reversed(self.variables[1:]):
            theorem = apply_generalisation(self.fresh_variables[other], theorem)
        return theorem

    def _prove_step(self, context: Context, k: Term) -> Theorem:
        """Prove the induction step. Cases in which a condition of the recurrence fails follow from other lemmas."""
        goal = self.instantiate_at(self.goal, k + 1)
        conditions, earlier_entries = self._find_recurrence(context, k)
        for condition in conditions:
            if not context.prove_quickly(condition):
                boundary_case = _prove_with_lemmas(context.with_assumptions(negate_formula(condition)), goal)
                context.annotate(boundary_case, t"If {negate_formula(condition)}, the hypothesis is not needed.")
                main_case = self._prove_step(context.with_assumptions(condition), k)
                return apply_case_split(condition, main_case, boundary_case)
        hypotheses = list(filter(None, (self._instantiate_hypothesis(context, k, entry) for entry in earlier_entries)))
        step = _prove_with_lemmas(context.with_theorems(*hypotheses), goal)
        assumed = make_and(*(hypothesis.conclusion for hypothesis in hypotheses))
        return require_theorem(context.annotate(apply_cut(step), t"For the step, assume {assumed}."))

    def _find_recurrence(self, context: Context, k: Term) -> tuple[list[Term], list[Term]]:
        """Return the conditions of the first lemma that relates the next entry to other entries, and those entries."""
        next_entry = self.instantiate_at(self.entry, k + 1)
        for pattern in map(make_pattern, context.search.index.find_scalar_lemmas(next_entry)):
            entries = find_applications(make_and(pattern.claim, *pattern.hypotheses), under_binders=False)
            if entries[1:] and (substitution := next(match_exactly(entries[0], next_entry), None)):
                parts = get_conjuncts(make_and(*pattern.hypotheses))
                conditions = [substitution.apply_to(part) for part in parts if not find_applications(part)]
                return conditions, list(map(substitution.apply_to, entries[1:]))
        raise NotApplicableError

    def _instantiate_hypothesis(self, context: Context, k: Term, entry: Term) -> Theorem | None:
        if get_function_symbol(entry) != get_function_symbol(self.entry) or len(entry.args) != len(self.entry.args):
            return None
        values = dict(zip(self.entry.args, entry.args, strict=True))
        theorem = derive_assumption(self.make_statement(k))
        for other in self.variables[1:]:
            theorem = apply_specialisation(theorem, context.normalize(values[other]))
        if not theorem.hypotheses <= {self.make_statement(k)}:
            return None  # a value is not syntactically an integer
        return context.discharge_condition(theorem, quickly=True)


def _prove_with_lemmas(context: Context, goal: Term) -> Theorem:
    return apply_cut(require_theorem(context.with_theorems(*instantiate_lemmas(context, goal)).prove(goal)))
