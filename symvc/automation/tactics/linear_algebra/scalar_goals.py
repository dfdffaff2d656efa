"""Pass a goal whose atoms are abstracted to the scalar or the probability strategy."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from symvc.automation.context import Context
from symvc.automation.lemmas import add_lemma_instances
from symvc.automation.proof_steps import prove_rewritten_goal
from symvc.automation.search_state import ROUND_DEPTHS, SearchState
from symvc.automation.tactics.arithmetic.algebraic import is_algebraic, prove_directly
from symvc.automation.tactics.arithmetic.strategy import create_context
from symvc.automation.tactics.linear_algebra.abstraction import AtomAbstraction
from symvc.automation.tactics.linear_algebra.atoms import is_atom, is_atom_or_expectation, list_atoms
from symvc.kernel.budget import run_with_effort_limit
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.linear_algebra.normal_form import MatrixNormalizer
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.schemas import apply_schema_instantiation
from symvc.kernel.terms import BINDERS, RELATIONS, TRUE, Term, eq, get_conjuncts, make_and, make_implies
from symvc.kernel.theorem import Theorem, apply_discharge, apply_modus_ponens, derive_assumption, derive_conjunction
lazy from symvc.automation.rewriting import prove_with_lemmas
lazy from symvc.automation.tactics.probability.lemmas import add_nonrelational_lemmas
lazy from symvc.automation.tactics.probability.strategy import PROBABILITY

DIRECT_RLIMIT = 12_000  # Z3's resource limit for a polynomial goal


def get_root(context: Context) -> Context:
    return get_root(context.parent) if context.parent else context


class ScalarView:
    """The numeric `facts`, with the atoms in them and in `terms` abstracted.

    The scalar context does not know `explicit_facts`, but a method of `prove_with` may assume their abstractions.
    Unless `keeps_expectations` is set, expectations are abstracted too, and the facts about outcomes are left out.
    """

    def __init__(
        self,
        context: Context,
        facts: Sequence[Theorem],
        terms: Sequence[Term],
        explicit_facts: Sequence[Theorem] = (),
        keeps_expectations: bool = False,
    ) -> None:
        self._root = get_root(context)
        formulas = [*terms, *(fact.conclusion for fact in (*facts, *explicit_facts))]
        ranges = (context.ranges.derive_relation(int(a.op == "dimension") <= a) for a in _list_ranged(formulas))
        facts = [*facts, *filter(None, ranges)]
        formulas += [fact.conclusion for fact in facts]
        self._abstraction = AtomAbstraction(formulas, is_atom if keeps_expectations else is_atom_or_expectation)
        self.abstract_term = self._abstraction.abstract_term
        self._is_probabilistic = keeps_expectations or is_probabilistic(*map(self.abstract_term, terms))
        self.facts = {
            formula: fact
            for fact in facts
            if not is_probabilistic(formula := self.abstract_term(fact.conclusion)) or self._is_probabilistic
        }
        self._explicit_facts = {self.abstract_term(fact.conclusion): fact for fact in explicit_facts}

    @cached_property
    def scalar_context(self) -> Context:
        return self._root.get_or_compute(("scalar", self._is_probabilistic, *self.facts), self._create_scalar_context)

    def _create_scalar_context(self) -> Context:
        lemmas = [lemma for lemma in self._root.search.index.lemmas if not has_linear_algebra(lemma.statement.claim)]
        if self._is_probabilistic:
            return Context(PROBABILITY, SearchState(lemmas)).with_assumptions(*self.facts)
        return create_context(*self.facts, search=SearchState(lemmas))

    def prove_quickly(self, goal: Term) -> Theorem | None:
        return self.prove_with(goal, self.scalar_context.prove_quickly)

    def prove(self, goal: Term, effort: int) -> Theorem | None:
        return self.prove_with(goal, lambda abstract_goal: self.search_proof(abstract_goal, effort))

    def search_proof(self, abstract_goal: Term, effort: int) -> Theorem | None:
        """Prove a goal that is already abstracted, within `effort`."""
        with suppress(RecursionError):  # from sampling sequences that the facts define in terms of each other
            return run_with_effort_limit(effort, lambda: self._search_proof(abstract_goal))
        return None

    def _search_proof(self, goal: Term) -> Theorem | None:
        """Prove `goal`, first with each atom replaced by the sum or the expectation that a fact equates it with."""
        definitions: dict[Term, Theorem] = {}
        for formula in (formula for formula in self.facts if formula.op == "eq"):
            for name, value in (formula.args, formula.args[::-1]):
                if name in goal.free - value.free and not value.ops.isdisjoint(BINDERS):
                    definitions.setdefault(name, apply_renaming(derive_assumption(formula), eq(name, value)))
        if not definitions:
            return self._search_directly(goal)
        attempts = [
            list(definitions.values()),
            *([[d] for d in definitions.values()] if self._is_probabilistic else ()),
            [],
        ]
        theorems = (prove_rewritten_goal(goal, equations, self._search_directly) for equations in attempts)
        return next(filter(None, theorems), None)

    def _search_directly(self, goal: Term) -> Theorem | None:
        context = self.scalar_context
        if self._is_probabilistic:
            return add_nonrelational_lemmas(context, goal).prove(goal)
        if theorem := context.prove_quickly(goal):
            return theorem
        assumption = make_and(*self.facts)
        if is_algebraic(assumption, goal) and (theorem := prove_directly(assumption, goal, DIRECT_RLIMIT)):
            return theorem
        if not context.search.index.scalar_lemmas:
            return context.search.run_iterative_deepening(lambda: context.prove(goal), ROUND_DEPTHS)
        with_lemmas = add_lemma_instances(context, goal)
        return context.search.run_iterative_deepening(lambda: prove_with_lemmas(with_lemmas, goal), ROUND_DEPTHS)

    def prove_with(self, goal: Term, method: Callable[[Term], Theorem | None]) -> Theorem | None:
        """Prove the abstraction of `goal` by `method`, from the keys of `facts`, and substitute the atoms back."""
        theorem = method(self.abstract_term(goal))
        if theorem is None:
            return None
        used = {
            formula: fact
            for formula, fact in (self.facts | self._explicit_facts).items()
            if not theorem.hypotheses.isdisjoint((formula, *get_conjuncts(formula)))
        }
        schema = apply_discharge(make_and(*used), theorem)
        premises = derive_conjunction(*used.values())
        instance = apply_schema_instantiation(schema, self._abstraction.values)
        normalizer = self._root.get_or_compute("plain normalizer", MatrixNormalizer)
        implication = normalizer.derive_restatement(instance, make_implies(premises.conclusion, goal))
        return implication if premises.conclusion is TRUE else apply_modus_ponens(implication, premises)


def prove_numerically(context: Context, goal: Term, facts: Sequence[Theorem], effort: int) -> Theorem | None:
    """Prove `goal` from `facts` by the scalar tactics, and then, if they have expectations, by those of probability."""
    if not is_probabilistic(goal, *(fact.conclusion for fact in facts)):
        return ScalarView(context, facts, [goal]).prove(goal, effort)
    theorem = ScalarView(context, facts, [goal]).prove(goal, effort // 4) if goal.op in RELATIONS else None
    return theorem or ScalarView(context, facts, [goal], keeps_expectations=True).prove(goal, effort)


def _list_ranged(formulas: Iterable[Term]) -> list[Term]:
    """Return the atoms whose sign the operator table gives."""
    return [atom for atom in list_atoms(*formulas) if atom.op == "dimension" or atom.op.endswith("_norm")]
