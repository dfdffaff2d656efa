"""Translate a step that conditions on random variables or on a filtration.

All random names are functions of one outcome, so they may depend on each other in any way. That can lose a proof which
needs independence, but never create one. A name of which the text states a law or independence blocks refutation.
"""

import re
from collections.abc import Iterator, Sequence
from typing import override

from symvc.documents.formulas.relations import list_member_terms
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, find_index_variables, get_symbol, is_name
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.translation.independence import is_stated_constant
from symvc.elaboration.translation.probability_translator import Bindings, ProbabilityTranslator
from symvc.elaboration.translation.randomness import (
    OUTCOME_SORT,
    RANDOM_KINDS,
    RandomnessModel,
    list_random_conditions,
)
from symvc.kernel.probability.language import RandomBinding, make_expectation, make_random_binding, make_variance
from symvc.kernel.terms import FUNCTION, INTEGER, ONE, ZERO, Term, get_sort_key, iter_subterms, make_term
from symvc.kernel.trees import make_fresh_variable, substitute
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.probability.conditioning import make_history
from symvc.syntax.surface import DOTS, Node, is_statement

EVENT_NAME = re.compile(r"[ABCE]|Omega|(?![FGH]_cal).*_cal")
OUTCOME = make_random_binding("w", OUTCOME_SORT)


def _is_sigma_algebra(name: Node) -> bool:
    return Spelling.SET.matches(name.name)


def _iter_conditioned_names(formulas: Sequence[Node]) -> Iterator[Node]:
    """Yield each name that `formulas` condition on, or whose conditional expectation they take."""
    for part in iter_subterms(*formulas):
        if conditions := list_random_conditions(part):
            yield from (get_symbol(item) for item in (part.args[0], *conditions) if is_name(item) and item is not DOTS)


class JointRandomnessModel(RandomnessModel):
    def __init__(self, claim: Node, context: StepContext) -> None:
        super().__init__(claim, context)
        self.conditioned = set(_iter_conditioned_names([claim, *(fact.formula for fact in context.facts)]))
        if any(part.args[1].args for part in self.probability_terms):
            raise UnsupportedNotationError("conditioning together with a subscript on E or P")
        for name in sorted(claim.free, key=get_sort_key):
            if self.get_declarations(name, *RANDOM_KINDS[1:], "tuple"):
                self.blocking_reasons.append(f"what the text says of the law of {name.name} was not used")

    @override
    def _infer_randomness(self, name: Node) -> bool:
        if _is_sigma_algebra(name) and name not in self.events:
            return False
        return (name in self.conditioned and name not in self.bound) or super()._infer_randomness(name)

    @override
    def is_iid(self, family: Node) -> bool:
        return False

    @override
    def is_independent(self, family: Node) -> bool:
        return False

    @override
    def is_signs(self, name: Node) -> bool:
        return False

    @override
    def get_own_binding(self, name: Node, law: Node | None = None) -> RandomBinding | None:
        return None

    @override
    def list_dependencies(self, name: Node) -> list[RandomBinding]:
        return [OUTCOME]


class ConditioningTranslator(ProbabilityTranslator):
    def __init__(self, claim: Node, context: StepContext) -> None:
        super().__init__(claim, context)
        self.random_model = JointRandomnessModel(claim, context)
        # After m(X) := E[Y | X], unfolding m(Z) gives E[Y | Z], which is another function.
        definitions = [fact.formula for fact in context.facts if fact.is_definition]
        self.conditioned_parameters = {
            name
            for formula in definitions
            for name in _iter_conditioned_names([formula])
            if name in formula.args[0].args
        }

    @override
    def translate_claim(self, term: Node) -> Term:
        self._presume_constants(term)
        return super().translate_claim(term)

    @override
    def translate_hypothesis(self, term: Node, generic: frozenset[Node], guard: Node) -> Term:
        """State a fact about each time for the times in the claim, as well as for the range of its sums."""
        self._presume_constants(term)
        formula = Node.make_and(guard, term)
        indices = generic & find_index_variables(formula)
        if len(indices) != 1 or not (term.ops | guard.ops).isdisjoint({"sum", "product", "tex.over"}):
            return super().translate_hypothesis(term, generic, guard)
        (index,) = indices
        claim = self.random_model.claim
        times = [time for time in sorted(find_index_variables(claim) & claim.free, key=get_sort_key) if time is index]
        fresh_index = make_fresh_variable(Node.make_variable("j", index.sort), [formula, claim])
        if not self._sums_over_time() or not Spelling.SAMPLE_INDEX.matches(fresh_index.name):
            return super().translate_hypothesis(term, generic - set(times), guard)
        term, guard = (substitute(part, {index: fresh_index}) for part in (term, guard))
        return super().translate_hypothesis(term, generic - {index} | {fresh_index}, guard)

    @override
    def _register_binding(self, binding: RandomBinding) -> Term:
        if binding != OUTCOME:  # a conditional expectation would hold it fixed
            raise UnsupportedNotationError("conditioning together with a function of a whole sample")
        return super()._register_binding(binding)

    @override
    def _translate_name(self, term: Node, bindings: Bindings) -> Term:
        """A random function, such as an estimate, depends on the outcome even if its arguments do too."""
        value, name = super()._translate_name(term, bindings), get_symbol(term)
        if value.op == "apply" and self.random_model.is_random(name) and OUTCOME.variable not in value.args:
            return make_term("apply", *value.args, self._register_binding(OUTCOME))
        return value

    def _sums_over_time(self) -> bool:
        return "sum" in self.random_model.claim.ops

    def _presume_constants(self, formula: Node) -> None:
        """Record each name that is modelled as a constant. With conditioning, a name outside E may well be random."""
        model, indices = self.random_model, find_index_variables(formula) | self.random_model.sample_size.free
        if not PROBABILITY_OPS.isdisjoint(formula.ops) or any(map(model.is_random, formula.free)):
            for name in sorted(formula.free - indices, key=get_sort_key):
                if not (model.is_random(name) or _is_sigma_algebra(name) or is_stated_constant(model, name)):
                    model.presumptions[f"{name.name} is not random"] = None

    @override
    def translate_formula(self, term: Node, bindings: Bindings) -> Term:
        is_measurability = term.op == "eq" and term.args[0].op == "tex.E" and term.args[0].args[0] is term.args[1]
        if is_measurability and list_random_conditions(term.args[0]) and term is not self.random_model.claim:
            labels = make_term("labels", OUTCOME.variable, self.translate_number(term.args[1], bindings))
            return make_term("determined", labels, *self._translate_keys(term.args[0], bindings))
        return super().translate_formula(term, bindings)

    @override
    def _translate_expectation(self, term: Node, bindings: Bindings) -> Term:
        if term.args[1].args:
            raise UnsupportedNotationError("conditioning together with a subscript on E or P")
        if not list_random_conditions(term):
            return super()._translate_expectation(term, bindings)
        if term.op == "tex.P":
            event = self.translate_formula(Node.make_and(*list_member_terms(term.args[0])), bindings)
            body = make_term("indicator", event)
        else:
            body = self.translate_number(term.args[0], bindings)
        law = make_term(
            "posterior", OUTCOME.law, self._register_binding(OUTCOME), *self._translate_keys(term, bindings)
        )
        make_moment = make_variance if term.op == "tex.Var" else make_expectation
        return make_moment(body, RandomBinding(OUTCOME.variable, law))

    def _translate_keys(self, term: Node, bindings: Bindings) -> list[Term]:
        conditions = term.args[2].args
        if DOTS in conditions:
            return [self._translate_run(conditions, bindings)]
        if any(map(is_statement, conditions)):
            raise UnsupportedNotationError("conditioning on both an event and a random variable")
        return [self._translate_key(condition, bindings) for condition in conditions]

    def _translate_run(self, conditions: Sequence[Node], bindings: Bindings) -> Term:
        """Translate X_1, ..., X_k."""
        first, last = conditions[0], conditions[-1]
        is_run = len(conditions) == 3 and first.op == last.op == "apply" and len(first.args) == len(last.args) == 2
        if not is_run or first.args[0] is not last.args[0] or self.translate_number(first.args[1], bindings) is not ONE:
            raise UnsupportedNotationError("conditioning on this list")
        entry = self.translate_number(last, bindings)
        return self._make_history(entry.args[0].name, ONE, last.args[1], bindings)

    def _translate_key(self, condition: Node, bindings: Bindings) -> Term:
        if not is_name(condition):
            raise UnsupportedNotationError("conditioning on this expression")
        name, model = get_symbol(condition), self.random_model
        is_event = name in model.events or model.get_declarations(name, "event") or EVENT_NAME.match(name.name)
        if is_event or model.is_fixed(name):
            raise UnsupportedNotationError("conditioning on what may be an event or a parameter")
        if not _is_sigma_algebra(name):
            if self.conditioned_parameters and condition.op == "var" and name not in self.conditioned_parameters:
                raise UnsupportedNotationError("a function that is defined by conditioning, at another argument")
            if not model.get_declarations(name, *RANDOM_KINDS):
                model.presumptions[f"{name.name} is a random variable"] = None
                model.blocking_reasons.append(f"the text does not say what {name.name} is")
            return make_term("labels", OUTCOME.variable, self.translate_number(condition, bindings))
        if condition.op == "var":  # any sigma-algebra may be taken to be that of one random variable
            model.presumptions[f"{name.name} is a sigma-algebra"] = None
            model.blocking_reasons.append(f"the text may say more of {name.name} than was understood")
            function = OUTCOME.variable.make_variable(name.name, FUNCTION)
            return make_term("labels", OUTCOME.variable, make_term("apply", function, OUTCOME.variable))
        if len(condition.args) != 2:
            raise UnsupportedNotationError("a filtration with several indices")
        model.presumptions[f"{name.name} is a filtration whose times are 0, 1, 2..."] = None
        return self._make_history(name.name, ZERO, condition.args[1], bindings)

    def _make_history(self, name: str, first: Term, time: Node, bindings: Bindings) -> Term:
        last = self.translate_number(time, bindings)
        has_fraction = "div" in time.ops or any(
            part.op == "num" and part.sort != INTEGER for part in iter_subterms(last)
        )
        if "element" in last.ops or has_fraction or (not time.free and "neg" in time.ops):
            raise UnsupportedNotationError("conditioning on a time that is random, negative or fractional")
        self.random_model.blocking_reasons.append(f"the text may say more of {name} at other times")
        if time.op == "add" and "neg" in time.ops and time.args[0] in self.random_model.claim.free - bindings.keys():
            self.positive_times[self.translate_number(time.args[0], bindings)] = (
                None  # F_{k-1} suggests that k is at least 1
            )
        return make_history(name, OUTCOME.variable, first, last)
