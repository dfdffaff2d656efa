"""The facts that one formula or one described term asserts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symvc.documents.formulas.declarations import LAST_SET, make_declaration
from symvc.documents.formulas.relations import (
    MEMBERSHIPS,
    find_definition,
    get_parameters,
    get_run_length,
    list_conventional_bounds,
    list_member_terms,
    split_relation,
)
from symvc.documents.formulas.spaces import get_dimensions
from symvc.documents.formulas.surface_terms import (
    ORDER_RELATIONS,
    find_index_variables,
    get_symbol,
    instantiate_term,
    is_name,
    is_plain,
    iter_numeric_variables,
    split_binder,
)
from symvc.documents.prose.distributions import AMBIGUOUS
from symvc.documents.prose.meanings import describe_law
from symvc.documents.prose.syntax import HYPOTHESIZING, Mood
from symvc.elaboration.discourse.facts import Fact
from symvc.kernel.trees import REAL, get_conjuncts
from symvc.syntax.surface import RELATIONS, TRUE, Node, is_statement, make_and, make_node

SET_OPS = ("tex.set", "tex.setof")
# In these moods, "w_i > 0" speaks of every i, and "f(x) = x" defines f.
DECLARING_MOODS = frozenset({Mood.LET, Mood.WHERE, Mood.NARRATIVE, Mood.FOR_ALL, Mood.UNCERTAIN})


@dataclass(frozen=True)
class FactBuilder:
    offset: int
    mood: Mood
    is_stated: bool = True
    is_introduced: Callable[[Node], bool] = lambda _: False  # whether the text has given a name its own meaning
    may_define: bool = True

    def create_fact(self, formula: Node, generic: frozenset[Node] = frozenset()) -> Fact:
        return Fact(formula, self.offset, self.mood, self.is_stated, generic)

    def build_facts(self, term: Node) -> Iterator[Fact]:
        if term.op == "tex.over" and term.data == "forall":
            yield from self._build_universal(term)
        elif term.op == AMBIGUOUS:
            yield from replace(self, is_stated=False).build_facts(term.args[0])
        elif term.op == "tex.distributed":
            yield from self._generalize_fact(self.create_fact(term))
        elif term.op == "is":
            yield from self._build_declaration(term)
        elif not is_statement(term) and term.op != "integer":
            return
        elif term.op in ("eq", "tex.in", "tex.define") and _is_optimizer(*term.args):
            yield from self._build_optimizer(*term.args)
        elif term.op == "and" and term.args[0].op in ("eq", "tex.define") and self.may_define:
            first, *others = term.args  # in `a = b = c`, the second link is a claim
            yield from self.build_facts(first)
            for link in others:
                is_hypothesis = link.op in ORDER_RELATIONS or self.mood in (Mood.SUPPOSE, Mood.IF)
                builder = self if is_hypothesis else replace(self, is_stated=False, may_define=False)
                yield from builder.build_facts(link)
        elif self.may_define and (definition := self._find_definition(term)) is not None:
            yield from self.build_definition(definition)
        elif self._is_assignment(term):
            yield self.create_fact(make_declaration("tied", term.args[0]))
        else:
            yield from self._build_relations(term)

    def _is_assignment(self, term: Node) -> bool:
        """Return whether `term` is like `x <- 2x`, or like `x = 2x` outside a hypothesis."""
        if term.op == "tex.gets":
            return is_name(term.args[0])
        is_equation = self.mood in (Mood.SUPPOSE, Mood.IF) or not self.may_define
        if term.op not in ("eq", "tex.define") or (is_equation and term.op == "eq"):
            return False
        return term.args[0].op == "var" and term.args[0] in term.args[1].free

    def _find_definition(self, term: Node) -> Node | None:
        if term.op == "eq" and term.args[1].op == "tex.set" and is_name(term.args[0]):
            name, events = term.args[0], term.args[1].args
            if events and all(is_statement(event) or event.op == "tex.event" for event in events):
                return make_node("tex.define", name, make_node("tex.event", make_and(*events)))
        definition = find_definition(term)
        if definition is None or term.op != "eq" or self.mood in (Mood.LET, Mood.WHERE):
            return definition
        name, body = definition.args
        if self.mood in HYPOTHESIZING:  # "suppose f(x) = x" is about one x, and "if x = y" about a known x
            return definition if name.op == "var" and not self.is_introduced(name) else None
        is_marked = "_" in get_symbol(name).name or get_symbol(name) in body.free
        return definition if self.mood in DECLARING_MOODS or is_marked else None

    def build_definition(self, definition: Node) -> Iterator[Fact]:
        name, body = definition.args
        parameters = get_parameters(definition)
        if (length := get_run_length(body)) is not None and body.op in ("tex.tuple", "tex.set"):
            for member in list_member_terms(body)[:2]:
                yield self.create_fact(make_declaration("tuple", name, member))
                yield self.create_fact(make_declaration("part", member, name))
                yield self.create_fact(make_declaration("length", member, length))
        elif not _is_usable(body):
            kind = "set" if body.op in SET_OPS or body.data == "setof" else "tied"
            members = body.data == "setof" and bool(get_dimensions(split_binder(body)[2].args[1]))
            yield self.create_fact(make_declaration(kind, name, *[body] * (members or body.op == "tex.setof")))
            if members:
                yield self.create_fact(make_declaration("last_set", LAST_SET, name))
        elif name.op == "apply" and not parameters & body.free and body.op in ("var", "num", "decimal"):
            yield from self._build_relations(make_node("eq", name, body))  # f(0) = 1 is a fact about f
        else:
            yield self.create_fact(definition, parameters)

    def _build_declaration(self, declaration: Node) -> Iterator[Fact]:
        if declaration.data != "law":
            yield self.create_fact(declaration)
            return
        for term in describe_law(*declaration.args):
            yield from (
                [self.create_fact(term)] if term.op == "is" else replace(self, may_define=False).build_facts(term)
            )

    def _build_optimizer(self, name: Node, optimum: Node) -> Iterator[Fact]:
        member, body, guard = split_binder(optimum)
        optimality = make_node("le" if optimum.data == "argmin" else "ge", instantiate_term(body, {member: name}), body)
        yield replace(self.create_fact(optimality, frozenset({member}) | find_index_variables(optimality)), guard=guard)
        yield self.create_fact(
            make_declaration("minimizer" if optimum.data == "argmin" else "maximizer", name, optimum)
        )
        if guard.op == "tex.in":
            yield from self._build_relations(instantiate_term(guard, {member: name}))

    def _build_universal(self, term: Node) -> Iterator[Fact]:
        member, body, guard = split_binder(term)
        inner = replace(self, is_introduced=lambda name: name is not member and self.is_introduced(name))
        for fact in inner.build_facts(body):
            if fact.kind or member not in fact.formula.free:
                yield fact
            else:
                yield replace(fact, generic=fact.generic | {member}, guard=make_and(expand_guard(guard), fact.guard))

    def _build_relations(self, term: Node) -> Iterator[Fact]:
        for part in split_relation(term):
            if part.op in ("is", "tex.over"):
                yield from replace(self, may_define=False).build_facts(part)
            elif self.mood in HYPOTHESIZING or not _is_law(part):
                yield from self._generalize_fact(self.create_fact(part))
        for bound in list_conventional_bounds(term):
            yield self.create_fact(bound).as_assumed

    def _generalize_fact(self, fact: Fact) -> Iterator[Fact]:
        """A free index or point usually stands for every one. That is stated only where a name is declared."""
        implicit = find_index_variables(fact.formula) | _find_points(fact.formula)
        # A time t may be the current one.
        is_declaration = self.mood in DECLARING_MOODS and all(index.name in "ij" for index in implicit)
        is_declaration |= not self.may_define
        if (
            is_declaration
            and implicit == find_index_variables(fact.formula)
            and not any(map(self.is_introduced, implicit))
        ):
            yield replace(fact, generic=implicit)
            return
        yield fact
        if implicit:
            yield replace(fact, generic=implicit, is_stated=False)


def expand_guard(guard: Node) -> Node:
    """Return `guard` with its ranges and memberships as inequalities, where it has any."""
    parts: list[Node] = []
    for part in get_conjuncts(guard):
        if part.op == "tex.span":
            index, low, high = part.args
            parts += split_relation(make_and(make_node("integer", index), low <= index, index <= high))
        elif part is not TRUE:
            parts += split_relation(part)
    memberships = (
        make_node("tex.in", *part.args) if part.op == "is" and part.data in MEMBERSHIPS else part for part in parts
    )
    return make_and(*(part for part in memberships if part.op != "is"))


def _is_optimizer(name: Node, value: Node) -> bool:
    return is_name(name) and value.op == "tex.over" and value.data in ("argmin", "argmax")


def _is_usable(body: Node) -> bool:
    """Return whether `body` is a number, an event, or the members of a named set that pass a test."""
    if body.op == "tex.over" and body.data == "setof":
        universe = split_binder(body)[2].args[1]
        return universe.op == "var" and "_bb" not in universe.name
    return body.op not in (*SET_OPS, "tex.tuple")


def _find_points(formula: Node) -> frozenset[Node]:
    """Return the z of `0 <= f(z) <= 1`, which stands for any point."""
    arguments = {variable for variable in formula.free - set(iter_numeric_variables(formula)) if variable.sort == REAL}
    points = {variable for variable in arguments if variable.name in ("x", "y", "z")}
    is_range = formula.op in ORDER_RELATIONS and not all(
        side.free for side in formula.args
    )  # of a loss, for every h too
    return frozenset(points | {variable for variable in arguments if variable.name == "h" and points and is_range})


def _is_law(formula: Node) -> bool:
    """Return whether `formula` is like `1 + x <= e^x`: a reason that the prover can confirm, which limits nothing."""
    return formula.op in RELATIONS and is_plain(formula) and formula.args[0].free == formula.args[1].free
