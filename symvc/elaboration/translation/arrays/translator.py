"""Translate resolved formulas, which may have both arrays and expectations, into kernel terms."""

from symvc.documents.formulas.declarations import FUNCTION_PROPERTIES
from symvc.documents.formulas.surface_terms import split_binder
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.shapes.constraints import POINT_BINDERS
from symvc.elaboration.translation.arrays.index_ranges import IndexRanges
from symvc.elaboration.translation.probability_translator import Bindings, ProbabilityTranslator
from symvc.elaboration.translation.randomness import RandomnessModel
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.linear_algebra.operators import LINEAR_ALGEBRA_OPERATORS
from symvc.kernel.probability.language import RandomBinding, is_random
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import INTEGER, Term, make_fresh_variable, make_term, make_variable
from symvc.syntax import surface
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import Node


class ArrayTranslator(ProbabilityTranslator):
    def __init__(self, claim: Node, context: StepContext, random_model: RandomnessModel, ranges: IndexRanges) -> None:
        super().__init__(claim, context, random_model)
        self.ranges = ranges
        self.has_constant_mean = False  # the body of an expectation has nothing random

    def translate_formula(self, term: Node, bindings: Bindings) -> Term:
        if term.op in LINEAR_ALGEBRA_OPERATORS or (
            term.op == "tex.over" and term.data in (*POINT_BINDERS, *FUNCTION_PROPERTIES)
        ):
            return self.translate_number(term, bindings)
        if term.op == "every":
            index, body, *limits = term.args
            variable = to_kernel_term(index)
            translated = self.translate_formula(body, {**bindings, index: variable})
            return make_term("every", variable, translated, *self._translate_limits(limits, bindings))
        return super().translate_formula(term, bindings)

    def translate_number(self, term: Node, bindings: Bindings) -> Term:
        """Translate a number or an array."""
        match term.op:
            case "tex.array":
                return self._translate_array(term.args[0], term.data, bindings)
            case "tex.convex_set":
                return make_variable(term.args[0].name, term.data)
            case "tex.over" if term.data in (*POINT_BINDERS, *FUNCTION_PROPERTIES):
                member, body, operands = split_binder(term)
                variable = self._make_bound_variable(term, bindings)
                translated = self.translate_number(body, {**bindings, member: variable})
                return make_term(
                    term.data, variable, translated, *(self.translate_number(arg, bindings) for arg in operands.args)
                )
            case "tex.over" if term.data == "sum" and split_binder(term)[2] is surface.TRUE:
                member, body, _ = split_binder(term)
                index = make_variable(member.name, INTEGER)
                summand = self.translate_number(body, {**bindings, member: index})
                return _make_sum(index, summand, *self.ranges.find_sum_limits(index, summand))
            case "sum":
                index = to_kernel_term(term.args[0])
                summand = self.translate_number(term.args[1], {**bindings, term.args[0]: index})
                return _make_sum(index, summand, *self._translate_limits(term.args[2:], bindings))
        return super().translate_number(term, bindings)

    def _translate_array(self, name: Node, sort: MatrixSort, bindings: Bindings) -> Term:
        value = self._translate_name(name, bindings)
        if value.op == "var":
            return value if is_matrix(value) else make_variable(value.name, sort)
        if value.op != "apply":
            raise UnsupportedNotationError("a vector of this law")
        return make_term("matrix_apply", *value.args, data=sort)

    def _make_bound_variable(self, binder: Node, bindings: Bindings) -> Term:
        member, contents = binder.args
        variable = make_variable(
            member.name.rstrip("'") if member.name.endswith("''") else member.name, contents.args[2].data
        )
        taken = [make_variable(name.name) for name in binder.free]
        taken += (value for name, value in bindings.items() if name in binder.free and isinstance(value, Term))
        return make_fresh_variable(variable, taken)

    def _enter_binder(self, term: Node, bindings: Bindings) -> tuple[Term, Term, Node, Bindings]:
        if len(term.args[1].args) < 3:
            return super()._enter_binder(term, bindings)
        member, body, condition = split_binder(term)
        inner_bindings = {**bindings, member: (variable := self._make_bound_variable(term, bindings))}
        return variable, self.translate_formula(condition, inner_bindings), body, inner_bindings

    def _make_mean(self, body: Term, *random_bindings: RandomBinding) -> Term:
        self.has_constant_mean |= not any(map(is_random, body.free)) and "element" not in body.ops
        if not is_matrix(body):
            return super()._make_mean(body, *random_bindings)
        for variable, law in reversed(random_bindings):
            body = make_term("matrix_expect", variable, body, law)
        return body


def _make_sum(index: Term, summand: Term, lo: Term, hi: Term) -> Term:
    return make_term("matrix_sum" if is_matrix(summand) else "sum", index, summand, lo, hi)
