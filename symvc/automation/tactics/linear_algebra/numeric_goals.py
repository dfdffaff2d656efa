"""A relation between numbers in normal form, with the facts that may prove it."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from symvc.automation.context import Context
from symvc.automation.proof_steps import split_conjunction
from symvc.automation.tactics.linear_algebra import gram
from symvc.automation.tactics.linear_algebra.algebra import DEFAULT_MODE, Mode, get_algebra
from symvc.automation.tactics.linear_algebra.atoms import (
    has_bound_atom,
    is_numeric_formula,
    is_parameter,
    is_square_root,
    list_atoms,
    list_occurrences,
)
from symvc.automation.tactics.linear_algebra.combination import (
    SIGN_EFFORT,
)
from symvc.automation.tactics.linear_algebra.entries import SPECULATION
from symvc.automation.tactics.linear_algebra.linear_forms import LinearForm
from symvc.automation.tactics.linear_algebra.scalar_goals import ScalarView, prove_numerically
from symvc.automation.tactics.linear_algebra.subterms import (
    iter_operand_pairs,
    list_free_subterms,
)
from symvc.kernel.terms import RELATIONS, TRUE, ZERO, Term, get_relation_difference, is_number, iter_subterms
from symvc.kernel.theorem import TRUE_THEOREM, Theorem

MAX_PREMISE_FACT_SIZE = 25
MAX_SCALAR_FACTS = 14
ORDER_RELATIONS = ("lt", "le", "eq")


class NumericGoal:
    """The numeric formula `goal` in `context`, under one choice of normal form."""

    def __init__(self, context: Context, goal: Term, mode: Mode = DEFAULT_MODE) -> None:
        self.context, self.goal = context, goal
        self.algebra = get_algebra(context, mode)
        self.linearizer = self.algebra.linearizer
        # The proof of a premise that may be false uses only short hypotheses.
        size_limit = MAX_PREMISE_FACT_SIZE if SPECULATION in context.search.disabled else math.inf
        self._hypotheses = {
            f: fact for f, fact in context.facts.items() if f.size <= size_limit or f.op in ("psd", "pd")
        }
        self.facts = [fact for formula, fact in self._hypotheses.items() if is_numeric_formula(formula)]
        self.weights: list[Term] = []  # the positive semidefinite matrices that occur
        self.instances: list[Theorem] = []  # of library entries

    @property
    def normal(self) -> Term:
        return self.algebra.normalize(self.goal)

    def normalize_facts(self, facts: Iterable[Theorem]) -> list[Theorem]:
        """Return the numeric conjuncts of `facts` in normal form, without duplicates and identities."""
        parts = [part for fact in facts for part in _list_numeric_conjuncts(fact)]
        for part in parts:  # first, since each may teach the algebra an equation that changes the others
            self.algebra.normalize(part.conclusion)
        normal: dict[Term, Theorem] = {}
        for fact in map(self.algebra.normalize_fact, parts):
            normal.setdefault(fact.conclusion, fact)
        return [fact for formula, fact in normal.items() if not _is_identity(formula)]

    def list_subterms(self, *others: Term) -> list[Term]:
        """Return the subterms of the goal, the numeric hypotheses and `others`, as written and in normal form.

        Any other hypothesis counts as a whole, if it is a definiteness or a membership without another inverse.
        """
        formulas = [self.goal, *(fact.conclusion for fact in self.facts if fact.conclusion.op != "forall"), *others]
        subterms = list_free_subterms(
            *(form for formula in formulas for form in (formula, self.algebra.normalize(formula)))
        )
        predicates = [*self._hypotheses, *(fact.conclusion for fact in self.algebra.derived_facts)]
        predicates = [formula for formula in predicates if formula.op in ("psd", "pd", "contains")]
        inverses = {term for term in subterms if term.op == "inverse"}
        return subterms + [
            normal
            for normal in map(self.algebra.normalizer.normalize, predicates)
            if inverses.issuperset(term for term in list_free_subterms(normal) if term.op == "inverse")
        ]

    def list_goal_subterms(self) -> list[Term]:
        return list_free_subterms(self.goal, self.normal)

    def list_square_signs(self, subterms: Sequence[Term]) -> list[Theorem]:
        """Return that each squared norm among `subterms` is not negative."""
        pairs = (pair for term in subterms if term.op == "trace" for pair in iter_operand_pairs(term))
        vectors = dict.fromkeys(
            u for u, v in pairs if self.algebra.normalizer.normalize(u) is self.algebra.normalizer.normalize(v)
        )
        return list(filter(None, (gram.derive_square_sign(self.context, vector) for vector in vectors)))

    def add_instances(self, theorems: Iterable[Theorem | None]) -> bool:
        """Add `theorems` to the instances, and return whether any of them is new."""
        known = {instance.conclusion for instance in self.instances}
        new = {t.conclusion: t for t in theorems if t is not None and t.conclusion not in known}
        self.instances += new.values()
        return bool(new)

    def get_target(self) -> LinearForm:
        normal = self.normal
        return self.linearizer.to_form(get_relation_difference(normal)) if normal.op in RELATIONS else {}

    @property
    def side_facts(self) -> list[Theorem]:
        """The facts about parameters alone."""
        derived = (fact for fact in self.normalize_facts(self.instances) if is_parameter(fact.conclusion))
        return [*self._parameter_hypotheses, *(fact for fact in derived if fact.conclusion.free)]

    @cached_property
    def _parameter_hypotheses(self) -> list[Theorem]:
        """The hypotheses on parameters alone, with the signs that a bound on a norm implies."""
        facts = [fact for fact in self.normalize_facts(self.facts) if fact.conclusion.op != "forall"]
        parameter_facts = [fact for fact in facts if is_parameter(fact.conclusion)]
        for fact in facts:
            formula = fact.conclusion
            if formula.op not in ORDER_RELATIONS or not formula.args[1].free or not is_parameter(formula.args[1]):
                continue
            if not is_parameter(formula.args[0]):
                parameter_facts += filter(None, [self._derive_bound_sign(fact)])
        return parameter_facts

    def _derive_bound_sign(self, fact: Theorem) -> Theorem | None:
        """Derive that the right side of `fact` is not negative, if its left side is a norm or a square."""
        left, right = fact.conclusion.args
        if theorem := self.context.prove_quickly(0 <= right):
            return theorem
        signs = self.list_radicand_signs([left])
        if not signs and not is_evidently_nonnegative(left):
            return None
        return ScalarView(self.context, [fact, *signs], []).prove(0 <= right, SIGN_EFFORT)

    def list_radicand_signs(self, terms: Sequence[Term]) -> list[Theorem]:
        """Return the known signs of the radicands, denominators and factors in `terms`."""
        parts = {part for term in terms for part in iter_subterms(term)}
        written = self.list_subterms(*(fact.conclusion for fact in self.instances if "pow" in fact.conclusion.ops))
        facts = self.normalize_facts([*self.facts, *self.instances, *self.list_square_signs(written)])
        bases = {part.args[0] for part in parts if part.op == "pow"} | set(terms)
        return [
            f
            for f in facts
            if f.conclusion.op in RELATIONS and ZERO in f.conclusion.args and not bases.isdisjoint(f.conclusion.args)
        ]

    def prove_from_parameters(self, effort: int) -> Theorem | None:
        """Pass the goal to the scalar tactics with the facts about parameters only, so that no other fact distracts."""
        facts = [fact for fact in self.normalize_facts(self.facts) if is_parameter(fact.conclusion)]
        normal = self.normal
        return self.algebra.restate(prove_numerically(self.context, normal, facts, effort), self.goal)

    def prove_by_scalar_tactics(self, effort: int, extra_facts: Sequence[Theorem] = ()) -> Theorem | None:
        """Pass the goal to the scalar tactics, with the hypotheses that are connected to it and `extra_facts`."""
        if self.normal is TRUE:
            return self.algebra.restate(TRUE_THEOREM, self.goal)
        facts = self.normalize_facts([*extra_facts, *self.facts])
        extra_count = len(self.normalize_facts(extra_facts))
        normal = self.normal
        facts = [*facts[:extra_count], *_select_connected(normal, facts[:extra_count], facts[extra_count:])]
        atoms = set(list_atoms(normal, *(fact.conclusion for fact in facts)))
        signs = self.list_square_signs(self.list_subterms(*(fact.conclusion for fact in extra_facts)))
        known = {fact.conclusion for fact in facts}
        for fact in self.normalize_facts([*map(self.context.mark_side_condition, signs), *self.instances]):
            is_relevant = atoms.issuperset(list_atoms(fact.conclusion)) and fact.conclusion not in known
            facts += [fact] * (is_relevant and len(facts) < len(known) + MAX_SCALAR_FACTS)
        theorem = prove_numerically(self.context, normal, facts, effort)
        return self.algebra.restate(theorem, self.goal)


def _is_identity(formula: Term) -> bool:
    return formula is TRUE or (formula.op == "le" and formula.args[0] is formula.args[1])


def is_evidently_nonnegative(term: Term) -> bool:
    return is_square_root(term) or term.op.endswith("_norm") or term.op == "abs"


def _select_connected(goal: Term, given: Sequence[Theorem], facts: Sequence[Theorem]) -> list[Theorem]:
    """Return the `facts` about parameters, and those that share an unknown with `goal` or `given`, in two rounds."""

    def list_unknowns(formula: Term) -> frozenset[Term]:
        atoms = [occurrence.atom for occurrence in list_occurrences(formula)]
        indices = frozenset().union(*(atom.free for atom in atoms))
        variables = (variable for variable in formula.free if not is_number(variable) or variable not in indices)
        return frozenset((*variables, *(atom for atom in atoms if atom.op != "dimension")))

    reached = set().union(*map(list_unknowns, (goal, *(fact.conclusion for fact in given))))
    has_binders = has_bound_atom(goal) or any(has_bound_atom(fact.conclusion) for fact in given)
    has_binders |= any(has_bound_atom(fact.conclusion) and fact.conclusion.op != "forall" for fact in facts)
    usable = [fact for fact in facts if has_binders or fact.conclusion.op != "forall" or is_parameter(fact.conclusion)]
    for _ in range(2):
        selected = [
            f for f in usable if is_parameter(f.conclusion) or not reached.isdisjoint(list_unknowns(f.conclusion))
        ]
        reached = reached.union(*(list_unknowns(f.conclusion) for f in selected if not is_parameter(f.conclusion)))
    return selected


@lru_cache(maxsize=1024)
def _list_numeric_conjuncts(fact: Theorem) -> list[Theorem]:
    return [part for part in split_conjunction(fact) if is_numeric_formula(part.conclusion)]
