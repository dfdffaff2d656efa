"""Replace names by their definitions in the text."""

from collections import defaultdict
from collections.abc import Iterable

from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.surface_terms import get_symbol, instantiate_term, is_call, is_name, match_pattern
from symvc.elaboration.discourse.calculus import bind_subscripted_variables, restrict_guard
from symvc.elaboration.discourse.facts import Fact
from symvc.kernel.trees import FUNCTION, rename_bound_variable
from symvc.syntax.surface import CALCULUS_BINDERS, DOTS, TRUE, Node, make_node, make_variable, map_arguments

POINT_KINDS = ("vector", "matrix", "member", "minimizer", "maximizer", "initial")
MAX_UNFOLDED_SIZE = 400  # nodes; a larger term keeps its name


class Unfolder:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.definitions: dict[Node, list[Fact]] = defaultdict(list)
        facts = list(facts)
        for fact in facts:
            if fact.is_definition:
                self.definitions[get_symbol(fact.formula.args[0])].insert(0, fact)
        self._point_sequences = list_point_sequences(facts)
        for definitions in self.definitions.values():  # an initial value comes before its recurrence
            definitions.sort(key=lambda fact: bool(fact.generic) and fact.subjects <= fact.formula.args[1].free)
        self._names = {name.name for name in self.definitions}
        self.used_definitions: dict[Fact, None] = {}
        self.conditions: dict[Node, Fact] = {}  # under which the definitions that were used hold
        self._cache: dict[tuple[Node, frozenset[Fact], frozenset[Node]], Node] = {}

    def __call__(self, term: Node) -> Node:
        return bind_subscripted_variables(self._unfold_cached(term, frozenset(), frozenset()))

    def has_assumed_definition(self, term: Node) -> bool:
        """Return whether unfolding `term` may use a definition that is only assumed, or only holds under a guard."""
        visited, names = set[Node](), list(term.free)
        while names:
            if (name := names.pop()) not in visited:
                visited.add(name)
                for fact in self.definitions.get(name, ()):
                    if not fact.is_stated or fact.guard is not TRUE:
                        return True
                    names += fact.formula.args[1].free - fact.generic
        return False

    @staticmethod
    def describe_domain(definition: Fact) -> str:
        return f"{format_notation(definition.formula.args[0])} is used where {format_notation(definition.guard)}"

    def _unfold_cached(self, term: Node, active: frozenset[Fact], bound: frozenset[Node]) -> Node:
        """A definition is not used inside itself, so a recurrence unfolds once."""
        if not any(v.name in self._names for v in term.free - bound):
            return term
        if (term, active, bound) not in self._cache:
            self._cache[term, active, bound] = self._unfold_term(term, active, bound)
        return self._cache[term, active, bound]

    def _unfold_term(self, term: Node, active: frozenset[Fact], bound: frozenset[Node]) -> Node:
        if term.op in CALCULUS_BINDERS:
            return self._unfold_calculus(term, active, bound)
        if term.op in Node.binders:
            member, body, *limits = self._avoid_capture(term).args
            unfolded_body = self._unfold_cached(body, active, bound | {member})
            return make_node(
                term.op,
                member,
                unfolded_body,
                *(self._unfold_cached(limit, active, bound) for limit in limits),
                data=term.data,
            )
        for fact in (
            self.definitions.get(get_symbol(term), ()) if is_name(term) and get_symbol(term) not in bound else ()
        ):
            name, body = fact.formula.args
            values: dict[Node, Node] = {}
            if fact not in active and len(active) < 20 and match_pattern(name, term, fact.generic, values):
                if get_symbol(name) in body.free and any(value.args for value in values.values()):
                    continue  # w_k is given by w_{k-1}, which is then left as it is
                values = {parameter: self._unfold_cached(value, active, bound) for parameter, value in values.items()}
                # A sequence that only another definition mentions is not the coordinates of a parameter.
                unrelated = {v.name for v in values if make_variable(v.name, FUNCTION) not in body.free}
                unfolded = self._unfold_cached(body, active | {fact}, fact.generic)
                unfolded = instantiate_term(unfolded, values, unrelated | self._point_sequences)
                if unfolded.size <= MAX_UNFOLDED_SIZE:
                    self.used_definitions[fact] = None
                    if fact.guard is not TRUE:
                        self.conditions[instantiate_term(fact.guard, values)] = fact
                    return unfolded
        for fact in self.definitions.get(make_variable(term.name, FUNCTION), ()) if term.op == "var" else ():
            if DOTS in fact.formula.args[0].args and term not in bound and fact not in active:  # g for g(z_1, ..., z_n)
                return self._unfold_cached(fact.formula.args[0], active, bound)
        if term.op == "apply":
            return make_node("apply", term.args[0], *(self._unfold_cached(arg, active, bound) for arg in term.args[1:]))
        return map_arguments(term, lambda arg: self._unfold_cached(arg, active, bound))

    def _unfold_calculus(self, term: Node, active: frozenset[Fact], bound: frozenset[Node]) -> Node:
        """Unfold the body of `term` only if the domain of each definition can be stated by the limits.

        The variable is captured, since after y = x^2, dy/dx is meant to be 2x.
        """
        x, body, *limits = term.args
        unfolded_limits = [self._unfold_cached(limit, active, bound) for limit in limits]
        binder = make_node(term.op, x, body, *unfolded_limits, data=term.data)
        outer_state = self.conditions, self._cache
        self.conditions, self._cache = {}, {}
        unfolded_body, guards = self._unfold_cached(body, active, bound | {x}), self.conditions
        self.conditions, self._cache = outer_state
        conditions = [(restrict_guard(binder, guard), fact) for guard, fact in guards.items()]
        if any(condition is None for condition, _ in conditions):
            return binder
        self.conditions |= {c: fact for c, fact in conditions if c is not None and c is not TRUE}
        return make_node(term.op, x, unfolded_body, *unfolded_limits, data=term.data)

    def _avoid_capture(self, binder: Node) -> Node:
        """Rename the index of `binder` if it is free in a definition. Under an infimum, the capture is intended."""
        member, body, *_ = binder.args
        facts = (fact for name in body.free for fact in self.definitions.get(name, ()) if member not in fact.generic)
        return binder if binder.op == "tex.over" else rename_bound_variable(binder, *(f.formula.args[1] for f in facts))


def list_point_sequences(facts: Iterable[Fact]) -> set[str]:
    """Return the sequences of points or vectors. Their elements x_i are not the coordinates of a variable x."""
    described = (fact for fact in facts if fact.kind in POINT_KINDS or (fact.is_definition and is_recurrence(fact)))
    return {name.name for fact in described for name in fact.subjects if name.sort == FUNCTION}


def describe_definition(definition: Fact) -> str:
    return " := ".join(map(format_notation, definition.formula.args))


def describe_assumed(definitions: Iterable[Fact]) -> dict[str, Fact]:
    return {describe_definition(fact): fact for fact in definitions if not fact.is_stated}


def is_recurrence(fact: Fact) -> bool:
    """Whether the definition leaves some terms of its sequence open, as one of w_{t+1} or of w_1 does."""
    name, body = fact.formula.args
    is_partial = not is_call(name) and any(arg.op != "var" for arg in name.args[1:])
    return is_partial or get_symbol(name) in body.free
