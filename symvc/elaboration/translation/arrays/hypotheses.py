"""Translate the premises of a step on arrays, and quantify the general ones over their ranges."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from symvc.documents.formulas.declarations import PARAMETRIC_PROPERTIES
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, get_symbol, iter_numeric_variables
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.arrays.index_ranges import iter_accesses, split_offset
from symvc.elaboration.translation.arrays.selection import ResolvedPremise
from symvc.elaboration.translation.arrays.translator import ArrayTranslator
from symvc.elaboration.translation.conventions import BoundedVariables
from symvc.elaboration.translation.problem_builder import IMPLICIT_ORIGIN, HypothesisOrigins, Origin, merge_hypotheses
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.probability.language import is_random
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import (
    FUNCTION,
    INTEGER,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    get_free_variables,
    get_sort_key,
    iter_subterms,
    make_forall,
    make_implies,
    make_or,
    make_term,
    make_variable,
    substitute,
)
from symvc.syntax import surface
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import Node


class OpenFormula(NamedTuple):
    """A premise before its `variables` are quantified."""

    item: ResolvedPremise
    formula: Term
    variables: tuple[Term, ...]
    is_weakened: bool  # a guard was left out, so it is only assumed


class HypothesisTranslator:
    def __init__(self, translator: ArrayTranslator, goal: Term) -> None:
        self.translator, self.ranges, self.goal = translator, translator.ranges, goal
        self.dropped: list[ResolvedPremise] = []  # those that could not be translated
        self.ranges.record_starts([goal])

    def translate_premises(self, premises: Iterable[ResolvedPremise]) -> HypothesisOrigins:
        formulas = []
        for item in premises:
            try:
                formulas.append(self._translate_premise(item))
            except UnsupportedNotationError, SortError:
                self.dropped.append(item)
        self.ranges.record_starts(formula.formula for formula in formulas if not formula.item.fact.steps)
        formulas.sort(key=lambda formula: formula.item.defined is None)  # a recurrence gives its sequence a range
        return merge_hypotheses(pair for formula in formulas for pair in self._close_formula(formula))

    def _translate_premise(self, item: ResolvedPremise) -> OpenFormula:
        translator, model = self.translator, self.translator.random_model
        if item.formula is None or (not model.probability_terms and not PROBABILITY_OPS.isdisjoint(item.formula.ops)):
            raise UnsupportedNotationError("this hypothesis")
        known = set(map(model.get_group_key, model.claim.free))
        foreign = (name for name in item.symbols if model.is_random(name) and model.get_group_key(name) not in known)
        if any(model.get_own_binding(name) is not None for name in foreign):  # its independence would be presumed
            raise UnsupportedNotationError("a hypothesis on another random variable")
        formula, is_weakened = _remove_abstract_memberships(item.formula)
        is_weakened &= formula is not surface.TRUE
        if any(map(model.is_signs, item.symbols)) and all(
            model.is_signs(name) and model.is_random(name) for name in item.objects
        ):
            formula = surface.TRUE if PROBABILITY_OPS.isdisjoint(formula.ops) else formula  # their values are built in
        formula = (
            translator.remove_iid_indices(formula, item.premise.generic) if PROBABILITY_OPS & formula.ops else formula
        )
        sorts = {part.args[0]: part.data for part in iter_subterms(formula) if part.op == "tex.array"}
        bindings = {
            name: make_variable(
                name.name.removesuffix("''"), sorts.get(name) or (INTEGER if self._is_index(name, formula) else REAL)
            )
            for name in sorted(item.premise.generic & formula.free, key=get_sort_key)
        }
        taken = {name.name for name in formula.free - bindings.keys()}
        bindings = {name: make_variable(name.name, v.sort) if v.name in taken else v for name, v in bindings.items()}
        return OpenFormula(item, translator.translate_formula(formula, bindings), tuple(bindings.values()), is_weakened)

    def _is_index(self, name: Node, formula: Node) -> bool:
        if Node.make("integer", name) in iter_subterms(formula):
            return True
        calls = (part for part in iter_subterms(formula) if part.op in ("apply", "component", "eigenvalue"))
        return Spelling.SUBSCRIPT.matches(name.name) and any(
            name in arg.free for call in calls for arg in call.args[1:]
        )

    def _close_formula(self, open_formula: OpenFormula) -> Iterator[tuple[Term, Origin]]:
        """Yield the premise for all values of its variables, and for those indices that the claim has too."""
        item, formula, variables, is_weakened = open_formula
        origin = item.fact.as_assumed if is_weakened else item.fact
        for point in sorted(filter(is_random, formula.free), key=get_sort_key):
            formula = make_forall(point, formula)
        indices = [variable for variable in variables if variable.sort == INTEGER and variable in formula.free]
        for variable in (variable for variable in variables if variable.sort != INTEGER and variable in formula.free):
            formula = _quantify_under_guard(variable, formula, indices)
        if formula is TRUE:
            return
        free = {index: make_variable(index.name) for index in indices}
        if indices and formula.op != "implies" and all(name in self.goal.free for name in free.values()):
            yield substitute(formula, free), origin
        for index in indices:
            formula = self.ranges.quantify(index, formula, item.defined.name if item.defined is not None else "")
        yield formula, origin

    def iter_conventions(self, hypotheses: Collection[Term]) -> Iterator[tuple[Term, Origin]]:
        """Yield the hypotheses that the notation implies, and those that authors omit."""
        for point in sorted(filter(is_random, self.goal.free), key=get_sort_key):
            yield make_term("fixed", point), IMPLICIT_ORIGIN
        yield from self._iter_sign_values(hypotheses)
        yield from ((condition, CONVENTION_ORIGIN) for condition in self._iter_weight_conditions(hypotheses))
        yield from ((condition, CONVENTION_ORIGIN) for condition in self._iter_index_conditions())
        bounded = BoundedVariables.from_hypotheses(term for term in hypotheses if not has_linear_algebra(term)).below
        free = get_free_variables(self.goal, *hypotheses)
        for fact in (fact for fact in self.translator.context.facts if fact.kind in PARAMETRIC_PROPERTIES):
            parameter = to_kernel_term(fact.formula.args[1]) if fact.formula.args[1].op == "var" else ONE
            if parameter in free and parameter not in bounded:
                yield ZERO < parameter, CONVENTION_ORIGIN

    def _iter_weight_conditions(self, hypotheses: Collection[Term]) -> Iterator[Term]:
        """Yield that the matrix of each weighted norm is positive definite, if it is a name that has no sign."""
        signs = (part for part in iter_subterms(*hypotheses) if part.op in ("pd", "psd"))
        signed = frozenset().union(*(sign.free for sign in signs))
        for norm in (part for part in iter_subterms(self.goal) if part.op == "weighted_norm"):
            weight = norm.args[1].args[0] if norm.args[1].op == "inverse" else norm.args[1]
            if weight.op == "var" and weight in self.goal.free - signed:
                yield make_term("psd" if weight is norm.args[1] and "inverse" not in self.goal.ops else "pd", weight)

    def _iter_index_conditions(self) -> Iterator[Term]:
        """Yield that the free indices of the claim are integers, and lie in the ranges of their sequences."""
        indices = {
            split_offset(access.argument)[0]
            for access in iter_accesses(self.goal)
            if access.extent or access.name in self.ranges.domains
        }
        for variable in get_free_variables(self.goal):
            if variable in indices and variable.sort == REAL:
                yield make_term("integer", variable)
        yield from self.ranges.list_claim_conditions(self.goal)

    def _iter_sign_values(self, hypotheses: Iterable[Term]) -> Iterator[tuple[Term, Origin]]:
        """Yield that each sign that no expectation averages is 1 or -1."""
        free = get_free_variables(self.goal, *hypotheses)
        for fact in (fact for fact in self.translator.context.facts if fact.kind == "signs"):
            symbol = get_symbol(fact.formula.args[0])
            variable, index = make_variable(symbol.name, symbol.sort), make_variable("i", INTEGER)
            if variable in free:
                value = make_term("apply", variable, index) if symbol.sort == FUNCTION else variable
                values = make_or(eq(value, -ONE), eq(value, ONE))
                yield self.ranges.quantify(index, values) if symbol.sort == FUNCTION else values, fact


def _quantify_under_guard(variable: Term, formula: Term, indices: Iterable[Term]) -> Term:
    """Quantify `formula` over `variable`, and keep the conditions on `indices` alone outside."""
    if formula.op != "implies" or not indices:
        return make_forall(variable, formula)
    conditions = get_conjuncts(formula.args[0])
    inner = Term.make_and(*(condition for condition in conditions if variable in condition.free))
    outer = Term.make_and(*(condition for condition in conditions if variable not in condition.free))
    return make_implies(outer, make_forall(variable, make_implies(inner, formula.args[1])))


def _remove_abstract_memberships(formula: Node) -> tuple[Node, bool]:
    """Remove `x in X` where x is a point that is only passed to functions. Return also whether it was a guard."""

    def is_abstract(condition: Node, body: Node) -> bool:
        if condition.op != "tex.in" or condition.args[1].op != "var" or condition.args[1].name.endswith("_bb"):
            return False
        return condition.args[0] not in iter_numeric_variables(body)

    if is_abstract(formula, surface.TRUE):
        return surface.TRUE, False
    if formula.op != "implies":
        return formula, False
    guard, body = formula.args
    conditions = get_conjuncts(guard)
    kept = [condition for condition in conditions if not is_abstract(condition, body)]
    return Node.make_implies(Node.make_and(*kept), body), len(kept) < len(conditions)
