"""Translate a step for the scalar prover. A subterm such as R(h) or E[X] becomes an opaque constant.

A proof then holds for all values of these constants. A counterexample may be spurious, which `blockers` decides.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.relations import translate_membership
from symvc.documents.formulas.surface_terms import (
    get_symbol,
    instantiate_term,
    is_index,
    is_name,
    make_binder,
    split_binder,
)
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation import calculus
from symvc.elaboration.translation.opaque_terms import OpaqueTerms, make_pattern
from symvc.elaboration.translation.randomness import OUTCOME_SORT
from symvc.kernel.probability.language import make_application, make_probability, make_random_binding, make_variance
from symvc.kernel.terms import Term
from symvc.kernel.trees import INTEGER, iter_subterms, make_fresh_variable, substitute
from symvc.syntax.conversion import UnsupportedNotationError, to_surface_node
from symvc.syntax.surface import (
    CALCULUS_BINDERS,
    CONNECTIVES,
    INFINITY,
    ONE,
    RANGE_BINDERS,
    TRUE,
    ZERO,
    Node,
    is_statement,
    make_node,
    make_tex_list,
    make_variable,
    map_arguments,
)

type Indices = tuple[Node, ...]  # the bound variables in scope

NON_NUMERIC_OPS = {"tex.dots": "dots", "tex.O": "O(...)", "tex.pm": "the sign ±", "tex.words": "words in a formula"}
NON_NUMERIC_OPS |= {"tex.list": "a list", "tex.tuple": "a tuple", "tex.event": "an event", "oo": "∞"}
NON_NUMERIC_OPS |= dict.fromkeys(("tex.set", "tex.cup", "tex.cap", "tex.setminus"), "a set")


class ScalarTranslator:
    def __init__(self, claim: Node, premises: Iterable[Node], sorts: SortTable) -> None:
        self.sorts, self.opaque_terms = sorts, OpaqueTerms(claim, sorts.context)
        self.sizes: dict[Node, Node] = {}  # of the sets that are taken to be finite
        parts = list(iter_subterms(claim, *premises))
        self.real_functions = calculus.find_real_functions(claim)
        self.domains = {part.args[1] for part in parts if part.op == "tex.in"}
        indices = {part.args[0] for part in parts if part.op in Node.binders - CALCULUS_BINDERS}
        calls = [part for part in parts if part.op == "apply" and all(map(is_index, part.args[1:]))]
        computed = Counter(get_symbol(call) for call in calls if any(arg.args for arg in call.args[1:]))
        self.sequences = {get_symbol(call) for call in calls if call.free & indices or computed[get_symbol(call)] > 2}
        self.limits = {part.args[0].name: part.args[2:] for part in parts if part.op in ("sum", "product")}
        for fact in (fact for fact in sorts.context.facts if fact.kind == "length"):
            self.limits.setdefault(get_symbol(fact.formula.args[0]).name, (ONE, fact.formula.args[1]))

    def translate_formula(self, term: Node, scope: Indices = ()) -> Node:
        if term.op == "tex.over" and term.data == "forall":
            return self._translate_binder(term.data, *split_binder(term), scope)
        if term.op == "tex.in" and (expanded := translate_membership(*term.args)) is not None and expanded.op != "is":
            return self.translate_formula(expanded, scope)
        if term.op.startswith("tex.") or not is_statement(term):
            raise UnsupportedNotationError("a relation that is not between numbers")
        if term.op == "every":
            return self.translate_number(term, scope)
        if (relation := calculus.translate_infinite_relation(term, self._bind_scope(scope))) is not None:
            return relation
        translate = self.translate_formula if term.op in CONNECTIVES else self.translate_number
        return map_arguments(term, lambda arg: translate(arg, scope))

    def translate_number(self, term: Node, scope: Indices = ()) -> Node:
        if description := NON_NUMERIC_OPS.get(term.op):
            raise UnsupportedNotationError(description)
        if term.op in RANGE_BINDERS:
            index, body, *limits = term.args
            lo, hi = (limit if limit is INFINITY else self.translate_number(limit, scope) for limit in limits)
            translate = self.translate_formula if term.op == "every" else self.translate_number
            return make_node(term.op, index, translate(body, (*scope, index)), lo, hi)
        with suppress(UnsupportedNotationError):  # it is then an opaque constant
            if term.op in CALCULUS_BINDERS:
                return calculus.translate_calculus(term, self.sorts, self._bind_scope(scope))
            if term.op == "tex.cases":
                translate_condition = self._bind_scope(scope, is_formula=True)
                return calculus.translate_cases(term, self._bind_scope(scope), translate_condition)
        if term.op == "tex.over" and term.data in ("sum", "product"):
            return self._translate_binder(term.data, *split_binder(term), scope)
        if term.op == "tex.over" and term.data in ("setof", "union", "intersection"):
            raise UnsupportedNotationError("a set")
        if term.op == "abs" and (term.args[0] in self.domains or self.sorts.is_set(term.args[0])):
            return self._translate_size(term.args[0], scope)
        if term.op == "indicator":
            return make_node("indicator", self._translate_event(term.args[0], scope))
        if self._is_sequence_element(term) or self._is_real_call(term):
            return make_node("apply", term.args[0], *(self.translate_number(arg, scope) for arg in term.args[1:]))
        if term.op == "tex.norm":
            return make_node("abs", self._abstract_term(term, scope))
        if term.op == "apply" or term.op.startswith("tex."):
            return self._abstract_term(term, scope)
        return map_arguments(term, lambda arg: self.translate_number(arg, scope))

    def _bind_scope(self, scope: Indices, is_formula: bool = False) -> calculus.Translate:
        translate = self.translate_formula if is_formula else self.translate_number
        return lambda term, variables: translate(term, (*scope, *variables))

    def _is_real_call(self, term: Node) -> bool:
        """Return whether `term` applies one of `real_functions` to a number."""
        if term.op != "apply" or term.args[0] not in self.real_functions or len(term.args) != 2:
            return False
        parts = iter_subterms(term.args[1])
        return not any(part.op.startswith("tex.") for part in parts)

    def _is_sequence_element(self, term: Node) -> bool:
        return term.op == "apply" and term.args[0] in self.sequences and all(map(is_index, term.args[1:]))

    def _translate_event(self, event: Node, scope: Indices) -> Node:
        try:
            return self.translate_formula(event, scope)
        except UnsupportedNotationError:
            return make_node("gt", self._abstract_term(make_node("tex.event", event), scope), ZERO, data="event")

    def _abstract_term(self, term: Node, scope: Indices) -> Node:
        for op in ("tex.O", "tex.words"):
            if op in term.ops and term.op != "tex.P":
                raise UnsupportedNotationError(NON_NUMERIC_OPS[op])
        indices = list(dict.fromkeys(index for index in scope if index in term.free))
        return self._apply_pattern(make_pattern(term, indices), indices)

    def _apply_pattern(self, pattern: Node, indices: list[Node]) -> Node:
        symbol = self.opaque_terms.get_symbol(pattern, (INTEGER,) * len(indices))
        return make_node("apply", symbol, *indices) if indices else symbol

    def _translate_size(self, collection: Node, scope: Indices) -> Node:
        size = make_node("abs", collection)
        if not collection.free.isdisjoint(scope):
            return make_node("abs", self._abstract_term(size, scope))
        if collection.data == "setof":
            member = split_binder(collection)[0]
            return self._translate_binder("sum", member, ONE, make_node("tex.in", member, collection), scope)
        name = self.opaque_terms.get_symbol(size, (), f"|{format_notation(collection)}|").name
        return self.sizes.setdefault(collection, make_variable(name, INTEGER))

    def _translate_binder(self, kind: str, member: Node, body: Node, condition: Node, scope: Indices) -> Node:
        """Translate a sum, a product or a quantifier over a range. The members of a finite set are numbered from 1."""
        op, index = "every" if kind == "forall" else kind, make_variable(member.name, INTEGER)
        element, domain = index, condition.args[-1] if condition.op == "tex.in" else TRUE
        if condition.op == "tex.span":
            limits = condition.args[1:]
        elif condition is TRUE:
            calls = (part for part in iter_subterms(body) if part.op == "apply" and member in part.args)
            names = (name.name for name in (member, *map(get_symbol, calls)) if name.name in self.limits)
            limits = self.limits.get(next(names, "")) or (ONE, self._translate_size(make_variable(member.name), ()))
        elif (is_name(domain) or domain.data == "setof") and domain.free.isdisjoint(scope):
            while domain.data == "setof":
                variable, predicate, membership = split_binder(domain)
                body = _restrict_body(op, body, instantiate_term(predicate, {variable: member}))
                domain = membership.args[1]
            element = self._apply_pattern(make_tex_list(domain), [index])
            limits = (ONE, self._translate_size(domain, ()))
        elif op == "every":
            raise UnsupportedNotationError("a quantifier over this range")
        else:
            return self._abstract_term(make_binder(kind, member, body, condition), scope)
        return self.translate_number(make_node(op, index, substitute(body, {member: element}), *limits), scope)


def _restrict_body(op: str, body: Node, predicate: Node) -> Node:
    """Return a body for the binder `op` that has no effect, and need not be defined, where `predicate` is false."""
    if op == "every":
        return make_node("implies", predicate, body)
    if op == "sum" and body is ONE:
        return make_node("indicator", predicate)
    index = make_fresh_variable(make_variable("k", INTEGER), [body, predicate])
    return make_node(op, index, body, ONE, make_node("indicator", predicate))


def interpret_probabilities(term: Term, opaque_terms: OpaqueTerms) -> Term:
    """Replace each opaque P[...] and Var[...] in `term` by the kernel's operator on an opaque random variable."""
    symbol = term.args[0] if term.op == "apply" else term
    pattern = opaque_terms.patterns.get(to_surface_node(symbol)) if symbol.op == "var" else None
    if pattern is None or pattern.op not in ("tex.P", "tex.Var"):
        arguments = [interpret_probabilities(argument, opaque_terms) for argument in term.args]
        return Term.make(term.op, *arguments, data=term.data) if arguments else term
    binding = make_random_binding("w", OUTCOME_SORT)
    operand = opaque_terms.get_symbol(make_tex_list(pattern), (OUTCOME_SORT,), format_notation(pattern.args[0]))
    value = make_application(operand.name, *term.args[1:], binding.variable)
    if pattern.op == "tex.Var":
        return make_variance(value, binding)
    return make_probability(Term.make("gt", value, Term.make_number(0), data="event"), binding)
