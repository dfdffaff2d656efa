"""The facts available at one point of a proof, with the caches that depend on them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from string.templatelib import Template

from symvc.automation.batch_evaluator import BatchEvaluator
from symvc.automation.order_rules import make_sign_relation
from symvc.automation.refutation.point_sampler import PointSampler, is_constant_bound
from symvc.automation.search_state import SearchState
from symvc.automation.term_analysis import get_conventional_name, is_scalar
from symvc.automation.uninterpreted import INTERPRETED_OPS, has_function_symbol
from symvc.kernel.analysis.language import has_calculus
from symvc.kernel.budget import spend_effort
from symvc.kernel.normal_form import Simplifier
from symvc.kernel.probability.binding import apply_renaming
from symvc.kernel.probability.canonical import canonicalize_term
from symvc.kernel.ranges import RangeAnalysis
from symvc.kernel.sorts import TermSort
from symvc.kernel.terms import (
    BINDERS,
    FUNCTION,
    INTEGER,
    RELATIONS,
    Term,
    get_conjuncts,
    get_relation_difference,
    make_fresh_variable,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import (
    Theorem,
    apply_cut,
    apply_modus_ponens,
    apply_specialisation,
    apply_weakening,
    derive_assumption,
)
lazy from symvc.automation.refutation.sequence_sampling import extend_sequence_sample, sample_with_sequences

SAMPLE_COUNT, MIN_SAMPLE_COUNT = 28, 10
RESERVED_PREFIXES = "$#?%"  # of the variables of canonical forms, normal forms, patterns and matches

type ProofMethod = Callable[[Context, Term], Theorem | None]


@dataclass(frozen=True)
class Strategy:
    """The entry points of the tactics for one family of operators. A context calls them without importing them."""

    prove: Callable[[Context, Term, int], Theorem | None]  # the last argument is the cost of the subgoal
    prove_quickly: ProofMethod
    reduce_fact: Callable[[Context, Theorem], tuple[Theorem, ...]]


class Context:
    def __init__(
        self, strategy: Strategy, search: SearchState | None = None, parent: Context | None = None, depth: int = 0
    ) -> None:
        self.strategy = strategy
        self.search: SearchState = search or SearchState()
        self.parent, self.depth = parent, depth
        self.facts: dict[Term, Theorem] = {}  # none is a conjunction
        self.proved: dict[Term, Theorem] = dict(parent.proved) if parent else {}
        # Every variable in a hypothesis.
        self.used_variables: frozenset[Term] = parent.used_variables if parent else frozenset()
        self.ranges: RangeAnalysis = RangeAnalysis(parent.ranges if parent else None)
        self.simplifier: Simplifier = Simplifier(self, parent.simplifier if parent else None, depth)
        self._cache: dict[Hashable, object] = {}
        self._quick_failures: set[Term] = set()
        self._canonical_theorems: dict[Term, Theorem] = {}  # the theorems that are not scalar, by canonical form
        self._shares_sample_points = False
        # Facts that are proved, and too slow to evaluate at sample points.
        self._derived_facts: frozenset[Term] = parent._derived_facts if parent else frozenset()
        self._relations: dict[Term, tuple[Theorem, ...]] = {}  # for each fact, its reduced forms
        self._is_reducing = self._is_reduced = False

    # Child contexts

    def with_assumptions(self, *formulas: Term) -> Context:
        parts = [part for formula in formulas for part in get_conjuncts(formula)]
        if not parts:
            return self
        return self.get_or_compute(
            ("assuming", formulas), lambda: self.with_facts([*self.facts.values(), *map(derive_assumption, parts)])
        )

    def enter_binder(self, index: Term, condition: Term) -> Context:
        """Return the context inside a sum or universal quantifier. `index` must not be in `used_variables`."""

        def make_child() -> Context:
            is_fold_index = index.name.startswith("#")  # the normal form names an index after its depth
            assumptions = map(derive_assumption, get_conjuncts(condition))
            child = self.with_facts([*self.facts.values(), *assumptions], self.depth + is_fold_index)
            child.used_variables |= {index}
            child._instantiate_facts(index)
            return child

        return self.get_or_compute(("under", index, condition), make_child)

    def with_theorems(self, *theorems: Theorem) -> Context:
        """Return a child context with additional facts that were proved in this context."""

        def make_child() -> Context:
            child = self.with_facts([*self.facts.values(), *theorems])
            child._shares_sample_points = all(theorem.conclusion.ops <= INTERPRETED_OPS for theorem in theorems)
            child._derived_facts |= {
                fact.conclusion for fact in theorems if not fact.conclusion.ops.isdisjoint(BINDERS)
            }
            return child

        return self.get_or_compute(("knowing", *(theorem.conclusion for theorem in theorems)), make_child)

    def with_facts(self, theorems: Iterable[Theorem], depth: int | None = None) -> Context:
        """Return a child context whose facts are exactly `theorems`. Variable ranges are inherited."""
        child = Context(self.strategy, self.search, self, self.depth if depth is None else depth)
        spend_effort(30)
        new_facts = []
        for theorem in theorems:
            if self.facts.get(theorem.conclusion) is theorem:
                child.facts[theorem.conclusion] = theorem
            else:
                child.used_variables = child.used_variables.union(
                    theorem.conclusion.free, *(hypothesis.free for hypothesis in theorem.hypotheses)
                )
                new_facts += [apply_weakening(theorem, part) for part in get_conjuncts(theorem.conclusion)]
        for fact in sorted(new_facts, key=lambda fact: len(fact.conclusion.free)):
            formula = fact.conclusion
            child.ranges.add_fact(fact if is_scalar(formula) else apply_renaming(fact, canonicalize_term(formula)))
        for fact in new_facts:
            child.facts[fact.conclusion] = child.cache_theorem(fact)
        # A bound on one variable may now bound another.
        for formula, fact in child.facts.items():
            if new_facts and 1 < len(formula.free) <= 4 and formula.size < 12 and is_scalar(formula):
                child.ranges.add_fact(fact)
        return child

    def make_root(self, theorems: Iterable[Theorem]) -> Context:
        """Return a context of the same search that knows only `theorems`, and inherits no ranges or theorems."""
        return Context(self.strategy, self.search, depth=self.depth).with_facts(theorems)

    def _instantiate_facts(self, index: Term) -> None:
        """Add the instances at `index` of the scalar facts that are quantified over integers."""
        for formula, fact in list(self.facts.items()):
            if formula.op == "forall" and formula.args[0].sort == index.sort == INTEGER and is_scalar(formula):
                for instance in self.instantiate_fact(fact, index):
                    self.facts[instance.conclusion] = self.cache_theorem(instance)
                    self.ranges.add_fact(instance)
                    self._is_reduced = False
                    self._quick_failures.clear()

    # Caches

    def get_or_compute[Cached](self, key: Hashable, compute: Callable[[], Cached]) -> Cached:
        """Return the cached value for `key`, calling `compute` on a miss. Iterative deepening repeats requests."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]  # type: ignore[return-value]

    def inherit_or_compute[Cached](self, key: Hashable, compute: Callable[[], Cached]) -> Cached:
        """Like `get_or_compute`, but reuse an ancestor's value. For results that more hypotheses seldom improve."""
        owner = next((context for context in self._iter_ancestors() if context._cache.get(key)), self)
        return owner.get_or_compute(key, compute)

    def cache_theorem(self, theorem: Theorem) -> Theorem:
        self.proved[theorem.conclusion] = theorem
        if not is_scalar(theorem.conclusion):
            self._canonical_theorems[canonicalize_term(theorem.conclusion)] = theorem
        return theorem

    def lookup_theorem(self, goal: Term) -> Theorem | None:
        """Return a cached proof of `goal`. One that is not scalar may differ in the names of its bound variables."""
        theorem = self.proved.get(goal)
        if theorem is not None or is_scalar(goal):
            return theorem
        key = canonicalize_term(goal)
        for context in self._iter_ancestors():
            if key in context._canonical_theorems:
                return apply_renaming(context._canonical_theorems[key], goal)
        return None

    def _iter_ancestors(self) -> Iterator[Context]:
        context: Context | None = self
        while context is not None:
            yield context
            context = context.parent

    # Variables

    def make_fresh_variable(self, like: Term, *avoid: Term, sort: TermSort | None = None) -> Term:
        return make_fresh_variable(like, [*self.used_variables, *avoid], sort)

    def rename_bound_variable(self, binder: Term, *avoid: Term) -> Term:
        """Return `binder` with a bound variable that is fresh for this context and for `avoid`."""
        old, body, *rest = binder.args
        name = get_conventional_name(old) if old.name[0] in RESERVED_PREFIXES else old.name
        new = self.make_fresh_variable(make_variable(name, old.sort), binder, *avoid)
        return binder if new is old else make_term(binder.op, new, substitute(body, {old: new}), *rest)

    # Proving

    def prove_quickly(self, formula: Term) -> Theorem | None:
        """Prove `formula` with the inexpensive methods only."""
        theorem = self.lookup_theorem(formula)
        if theorem is None and formula not in self._quick_failures:
            self._quick_failures.add(formula)  # added first, to prevent recursion on the same goal
            try:
                theorem = self.strategy.prove_quickly(self, formula)
            except BaseException:
                self._quick_failures.discard(formula)
                raise
            if theorem is not None:
                self.cache_theorem(theorem)
        return theorem

    def prove(self, formula: Term, cost: int = 0) -> Theorem | None:
        """Prove `formula` with all tactics. The `cost` of a speculative subgoal reduces its depth budget."""
        theorem = self.lookup_theorem(formula) or self.strategy.prove(self, formula, cost)
        return theorem and self.cache_theorem(theorem)

    def instantiate_fact(self, fact: Theorem, value: Term) -> list[Theorem]:
        """Return the conjuncts of the universal `fact` at `value`, if its guard is proved quickly."""
        instance = apply_specialisation(fact, value)
        for integrality_goal in instance.hypotheses - fact.hypotheses:
            if not (integrality := self.prove_quickly(integrality_goal)):
                return []
            instance = apply_cut(instance, integrality)
        if instance.conclusion.op == "implies":
            if not (condition := self.prove_quickly(instance.conclusion.args[0])):
                return []
            instance = apply_modus_ponens(instance, condition)
        return [apply_weakening(instance, part) for part in get_conjuncts(instance.conclusion)]

    def discharge_condition(self, implication: Theorem, quickly: bool = False) -> Theorem | None:
        """Prove the antecedent of the kernel rule `implication` and return its consequent."""
        if implication.conclusion.op != "implies":
            return implication
        condition = (self.prove_quickly if quickly else self.prove)(implication.conclusion.args[0])
        return condition and apply_modus_ponens(implication, self.mark_side_condition(condition))

    def restate(self, theorem: Theorem | None, goal: Term) -> Theorem | None:
        return theorem and self.simplifier.derive_restatement(theorem, goal)

    def normalize(self, term: Term) -> Term:
        return self.simplifier.normalize_term(term)

    def to_sign_form(self, relation: Term) -> Term:
        """Return `relation` as `0 R g`, with g in normal form."""
        return make_sign_relation(relation.op, self.normalize(get_relation_difference(relation)))

    # Explaining

    def annotate(self, theorem: Theorem | None, *parts: Template | str | Term) -> Theorem | None:
        """Attach an explanation line to `theorem`. The lines of its premises are printed after it."""
        if theorem is not None:
            theorem = apply_cut(theorem) if theorem in self.search.side_conditions else theorem
            self.search.annotations.setdefault(theorem, []).insert(0, parts)
        return theorem

    def with_reasons(self, theorem: Theorem, *reasons: Theorem) -> Theorem:
        """Return a copy of `theorem` that is explained only by `reasons`, such as facts that the range analysis
        absorbed.
        """
        return apply_cut(self.mark_side_condition(theorem), *reasons)

    def mark_side_condition(self, theorem: Theorem) -> Theorem:
        """Return a copy of `theorem` marked as a side condition, which the explanation omits."""
        copy = apply_cut(theorem)
        self.search.side_conditions.add(copy)
        return copy

    # Data derived from the facts

    @cached_property
    def sampler(self) -> PointSampler:
        # Sampled values of a function would not meet the hypotheses on its derivatives and integrals.
        constrained = (v for fact in self.facts if has_calculus(fact) for v in fact.free if v.sort == FUNCTION)
        rigid = self.search.index.rigid_symbols.union(constrained)
        facts = (fact for fact in self.facts if fact not in self._derived_facts and not has_calculus(fact))
        hypotheses = [fact for fact in facts if not has_function_symbol(fact, rigid)]
        return PointSampler(hypotheses, self.ranges, rigid)

    @cached_property
    def evaluator(self) -> BatchEvaluator:
        if self.parent is not None and self._shares_sample_points:
            return self.parent.evaluator
        if any("apply" in fact.ops for fact in self.facts):
            parent = self.parent
            if parent is not None and any("apply" in fact.ops for fact in parent.facts):
                return extend_sequence_sample(parent.evaluator, parent.facts, self.sampler)
            return sample_with_sequences(self.sampler, self.facts)
        evaluator = self.sampler.sample(SAMPLE_COUNT)
        if len(evaluator) >= MIN_SAMPLE_COUNT:
            return evaluator
        return self.sampler.sample(SAMPLE_COUNT * SAMPLE_COUNT // (len(evaluator) + 6))

    def iter_relations(self) -> Iterator[Theorem]:
        """Yield the facts other than constant bounds on a variable, as `0 R g` without factors of known sign."""
        self.reduce_facts()
        return (reduced for reduced_forms in [*self._relations.values()] for reduced in reduced_forms)

    def reduce_facts(self) -> None:
        if self._is_reduced or self._is_reducing:
            return
        self._is_reducing = True
        try:
            for formula, fact in self.facts.items():
                if self.depth and not formula.ops.isdisjoint({"sum", "product"}):
                    continue  # simplifying it would recurse into a sum again
                if formula.op in RELATIONS and not is_constant_bound(formula) and formula not in self._relations:
                    reduced = self._get_inherited_reduction(formula)
                    self._relations[formula] = self.strategy.reduce_fact(self, fact) if reduced is None else reduced
                    for relation in self._relations[formula]:
                        self.ranges.add_fact(relation)
                        self.proved.setdefault(relation.conclusion, relation)
                    self._quick_failures.clear()
            self._is_reduced = True
        finally:
            self._is_reducing = False

    def _get_inherited_reduction(self, formula: Term) -> tuple[Theorem, ...] | None:
        """Return the parent's reduced forms of `formula`, or None if more hypotheses might reduce it further."""
        if self.parent is None or formula not in self.parent.facts:
            return None
        self.parent.reduce_facts()
        reduced = self.parent._relations.get(formula)
        if reduced is None or self.parent.simplifier.get_unresolved_conditions(get_relation_difference(formula)):
            return None
        return None if any(relation.conclusion.args[1].op == "mul" for relation in reduced) else reduced
