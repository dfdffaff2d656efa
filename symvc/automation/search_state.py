"""The state that all contexts of one proof share.

Arithmetic goals are searched by iterative deepening: each speculative step consumes depth budget, and each round starts
with a larger budget.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from string.templatelib import Template
from typing import Any, NamedTuple

from symvc.automation.abstraction import Abstraction
from symvc.automation.lemma_index import get_lemma_index
from symvc.kernel.problem import Lemma
from symvc.kernel.terms import Term
from symvc.kernel.theorem import Theorem

ROUND_DEPTHS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13)
type Attempt = Callable[[], Theorem | None]


class LemmaInstance(NamedTuple):
    name: str
    claim: Term


class SearchState:
    def __init__(self, lemmas: Sequence[Lemma] = ()) -> None:
        self.index = get_lemma_index(tuple(lemmas))
        self.depth: int | None = None  # None between searches
        self.depth_limit_reached = False  # whether the depth budget cut off an attempt
        self.annotations: dict[Theorem, list[tuple[Template | str | Term, ...]]] = {}
        self.claims: set[Term] = set()  # conjuncts of the goal other than definedness conditions
        self.side_conditions: set[Theorem] = set()
        self.display_variables: dict[Term, Term] = {}  # segment variable -> the variable that it is displayed as
        self.reciprocal_variables: set[Term] = set()  # variables defined as 1/x; never inverted again
        self.lemma_instances: dict[Theorem, LemmaInstance] = {}  # for the explanation
        self.reasons: dict[Theorem, str] = {}  # the words that introduce an instance of a schema
        self.unproved_premises: dict[str, Term] = {}  # by lemma name
        self.disabled: frozenset[Hashable] = frozenset()  # tactics, lemmas and facts that must not be used recursively
        # Goals with atoms, such as expectations, that are abstracted to variables for the arithmetic tactics.
        self.is_thorough = False  # whether each abstracted goal gets more effort
        self.abstraction_limit_reached = False  # whether an abstracted goal stopped at an effort or depth limit
        self.atom_abstraction: Abstraction | None = None
        self.normal_atoms: set[Term] = set()  # atoms in normal form
        self.nesting = 0  # the number of goals in progress
        # For named distributions. Each takes a context and an expectation, and proves its value or its existence.
        self.evaluate_expectation: Callable[[Any, Term], Theorem | None] | None = None
        self.prove_integrability: Callable[[Any, Term], Theorem | None] | None = None
        self.failure_count = 0
        self.on_failure: Callable[[int], None] | None = None  # called with failure_count; may look for a countermodel
        self.is_false: Callable[[Sequence[Term], Term], bool] | None = None  # in a small model of the assumptions

    def record_unproved_premise(self, name: str, premise: Term) -> None:
        """Record `premise` if it is from the first instance of the lemma `name`, which is the closest match."""
        if name not in self.unproved_premises and all(name != used.name for used in self.lemma_instances.values()):
            self.unproved_premises[name] = premise

    @contextmanager
    def use_depth(self, depth: int | None) -> Iterator[None]:
        """Give the enclosed search a depth budget of its own, so that its result can be cached across rounds."""
        outer = self.depth, self.depth_limit_reached
        self.depth = depth
        try:
            yield
        finally:
            self.depth, self.depth_limit_reached = outer

    @contextmanager
    def disable_tactics(self, *tactics: Hashable) -> Iterator[None]:
        outer, self.disabled = self.disabled, self.disabled.union(tactics)
        try:
            yield
        finally:
            self.disabled = outer

    def run_with_cost(self, cost: int, attempt: Attempt) -> Theorem | None:
        """Run `attempt` with the depth budget reduced by `cost`. If no search is running, start one."""
        depth = self.depth
        if depth is None:
            return self.run_iterative_deepening(attempt)
        if cost > depth:
            self.depth_limit_reached = True
            return None
        self.depth = depth - cost
        try:
            return attempt()
        finally:
            self.depth = depth

    def run_iterative_deepening(self, attempt: Attempt, rounds: Iterable[int] = ROUND_DEPTHS) -> Theorem | None:
        try:
            for self.depth in rounds:
                self.depth_limit_reached = False
                theorem = attempt()
                if theorem is not None or not self.depth_limit_reached:
                    return theorem
            return None
        finally:
            self.depth = None

    def try_in_order(self, attempts: Iterable[Attempt]) -> Theorem | None:
        """Return the first theorem that `attempts`, ordered best first, produce. Later attempts get a smaller depth
        budget.
        """
        for rank, attempt in enumerate(attempts):
            cost = (rank + 1) // 2 if rank < 4 else 2
            if self.depth is not None and cost > self.depth:
                self.depth_limit_reached = True
                break
            if theorem := self.run_with_cost(cost, attempt):
                return theorem
        return None

    def scale_effort(self, base_effort: int) -> int:
        """Return the effort limit for an oracle: `base_effort` scaled by the remaining depth budget."""
        return base_effort << min(self.depth or 0, 10)
