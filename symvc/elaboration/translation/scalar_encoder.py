"""Build the interpretation of a step for the scalar prover."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from symvc.documents.formulas.declarations import ALL_NAMES
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, is_plain, split_binder
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.discourse.unfolding import Unfolder, describe_assumed
from symvc.elaboration.sorts import SortTable
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN, Applicability
from symvc.elaboration.translation.arrays.statements import ArrayStatements
from symvc.elaboration.translation.blockers import (
    find_underspecified,
    find_unmatched_quantities,
)
from symvc.elaboration.translation.calculus import find_stationarity_condition, list_one_sided_variants
from symvc.elaboration.translation.obligations import (
    Interpretation,
    RefutationBlocker,
    RefutationQuery,
    choose_strongest_blocker,
)
from symvc.elaboration.translation.premises import ClaimStatusLookup, Premise, list_premises, select_relevant_premises
from symvc.elaboration.translation.problem_builder import (
    HypothesisOrigins,
    ProblemBuilder,
    TranslationAssumptions,
    list_existence_conventions,
    merge_hypotheses,
)
from symvc.elaboration.translation.rounding import make_tolerance_claim, to_printed_precision
from symvc.elaboration.translation.scalar_translator import ScalarTranslator, interpret_probabilities
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import Term
from symvc.kernel.trees import iter_subterms
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import ONE, TRUE, TWO, Node, make_node, map_arguments

ANTECEDENT_ORIGIN = "the left of the arrow"


class ScalarEncoder:
    """Encodes one reading of a step as scalar problems.

    `opaque_definitions` are not unfolded, so their names are treated as numbers. A number that is computed from
    vectors or matrices is opaque; `arrays` is None if the step can have none.
    """

    def __init__(
        self,
        builder: ProblemBuilder,
        reading: Node,
        context: StepContext,
        get_claim_status: ClaimStatusLookup,
        applicability: Applicability,
        arrays: ArrayStatements | None,
        opaque_definitions: Collection[Fact] = (),
    ) -> None:
        self.builder, self.step, self.get_claim_status = builder, builder.step, get_claim_status
        self.applicability, self.arrays, self.opaque_definitions = applicability, arrays, opaque_definitions
        self.context = replace(context, facts=tuple(fact for fact in context.facts if fact not in opaque_definitions))
        self.unfolder = Unfolder(self.context.facts)
        self.claim = self.unfolder(reading)
        self.used_definitions, self.conditions = list(self.unfolder.used_definitions), dict(self.unfolder.conditions)
        self.sorts = SortTable(self.claim, self.context)
        self.is_restated = False  # an assumed hypothesis is the claim itself
        self.direct_premises, self.indirect_premises = self._select_premises(self.context)
        premises = (premise.formula for premise in (*self.direct_premises, *self.indirect_premises))
        self.translator = ScalarTranslator(self.claim, premises, self.sorts)
        if arrays is not None and arrays.list_array_names():  # the argument of a function may be an array
            self.translator.real_functions = frozenset()
        self.has_dropped_premise = False

    def _select_premises(self, context: StepContext) -> tuple[list[Premise], list[Premise]]:
        premises = []
        has_limits = "sum" in self.claim.ops
        for premise in list_premises(context, self.unfolder, self.get_claim_status):
            if premise.is_circular(self.claim):
                self.is_restated = True
            elif has_limits and _has_sum_without_limits(premise.formula):  # it takes the limits of the claim's sum
                premises.append(replace(premise, fact=premise.fact.as_assumed))
            else:
                premises.append(premise)
        stated = (fact.formula for fact in context.facts if fact.kind == "member" and fact.is_stated)
        members = frozenset(make_node("tex.in", *formula.args) for formula in stated)
        return select_relevant_premises(self.claim, premises, members)

    def _translate_formula(self, formula: Node) -> Term:
        return to_kernel_term(self.translator.translate_formula(self._hide_arrays(formula)))

    def _hide_arrays(self, formula: Node) -> Node:
        return formula if self.arrays is None else self.arrays.hide_arrays(formula)

    def _translate_premises(self, premises: Iterable[Premise]) -> HypothesisOrigins:
        hypotheses = []
        for premise in premises:
            try:
                hypotheses.append((self._translate_formula(premise.formula), premise.fact))
            except UnsupportedNotationError, SortError:
                self.has_dropped_premise = True
        nonempty = ((to_kernel_term(ONE <= size), CONVENTION_ORIGIN) for size in self.translator.sizes.values())
        return merge_hypotheses(hypotheses, nonempty)

    def _describe_translation(self) -> TranslationAssumptions:
        presumptions = self.applicability.presumptions | describe_assumed(self.used_definitions)
        if self.arrays is not None:
            presumptions |= dict.fromkeys(self.arrays.list_conventions(), CONVENTION_ORIGIN)
        required: HypothesisOrigins = {}
        for condition, definition in self.conditions.items():
            if condition.free <= self.claim.free | self.step.readings[0].free and is_plain(condition):
                required[self._translate_formula(self.unfolder(condition))] = definition.as_assumed
            elif not condition.free <= definition.generic:
                presumptions[self.unfolder.describe_domain(definition)] = definition.as_assumed
        return TranslationAssumptions(presumptions, required, self._find_symbols("tex.P", "tex.Var"))

    def _find_symbols(self, *ops: str) -> frozenset[Term]:
        """Return the opaque symbols that stand for applications of `ops`."""
        patterns = self.translator.opaque_terms.patterns
        return frozenset(to_kernel_term(symbol) for symbol, pattern in patterns.items() if pattern.op in ops)

    def build_interpretation(self, proofs_only: bool) -> Interpretation:
        """Return the interpretation, or raise UnsupportedNotationError. Its first obligation has only the direct
        premises.
        """
        is_approximation = self.claim.op == "tex.approx"
        if is_approximation:
            goal = map_arguments(self.claim, lambda side: self.translator.translate_number(self._hide_arrays(side)))
        else:
            goal = self.translator.translate_formula(self._hide_arrays(self.claim))
        rounded = to_printed_precision(goal) if is_approximation or not self.step.is_explicit_claim else None
        if is_approximation and (goal.free or rounded is None):
            return Interpretation()
        goals = [candidate for candidate in (None if is_approximation else goal, rounded) if candidate is not None]
        translation = self._describe_translation()
        direct_hypotheses = self._translate_premises(
            candidate
            for candidate in self.direct_premises
            if candidate.is_accepted and not (candidate.fact.steps and is_plain(candidate.formula))
        )
        weakest = make_tolerance_claim(goal) if is_approximation else goals[-1]
        tests = (
            () if proofs_only else tuple(self._build_refutation_queries(goal, weakest, direct_hypotheses, translation))
        )
        all_hypotheses = self._translate_premises(
            candidate for candidate in (*self.direct_premises, *self.indirect_premises) if candidate.is_accepted
        )
        problems = [(to_kernel_term(goal), given) for goal in goals for given in (direct_hypotheses, all_hypotheses)]
        if not problems[0][0].free.isdisjoint(self._find_symbols("tex.P", "tex.Var")):
            problems.append(self._interpret_probabilities(problems[0][0], all_hypotheses))
        proofs = (self.builder.build_obligation(claim, given, translation) for claim, given in problems)
        return Interpretation(tuple(dict.fromkeys(proofs)), tests)

    def _interpret_probabilities(self, goal: Term, hypotheses: HypothesisOrigins) -> tuple[Term, HypothesisOrigins]:
        """Return the problem in a form for which the kernel derives the range of each probability and variance."""
        interpret = partial(interpret_probabilities, opaque_terms=self.translator.opaque_terms)
        claim, given = interpret(goal), {interpret(formula): origin for formula, origin in hypotheses.items()}
        return claim, merge_hypotheses(given, list_existence_conventions(claim) if "variance" in claim.ops else {})

    def _build_refutation_queries(
        self, goal: Node, weakest: Node, hypotheses: HypothesisOrigins, translation: TranslationAssumptions
    ) -> Iterator[RefutationQuery]:
        open_claims = self._translate_premises(
            candidate for candidate in self.direct_premises if not candidate.is_accepted
        )
        is_approximation = goal.op == "tex.approx"
        claim = to_kernel_term(weakest if is_approximation else goal)
        blocker = self._find_blocker(claim, hypotheses)
        if self.step.is_explicit_claim:
            yield self.builder.build_refutation_query(to_kernel_term(weakest), hypotheses, translation, blocker)
            return
        given = merge_hypotheses(hypotheses, open_claims)
        expired_facts = tuple(_to_equation(fact) for fact in self.context.expired if not fact.steps)
        expired = (
            self._translate_premises(self._select_premises(StepContext(expired_facts))[0]) if expired_facts else {}
        )
        expired = {
            candidate: origin
            for candidate, origin in expired.items()
            if candidate not in given and candidate.free <= claim.free
        }
        if goal.op in ("implies", "iff") and goal.args[0].op == "eq":
            # Random points rarely satisfy an equation, but the sampler solves one that is a hypothesis.
            premise, result = claim.args
            query = self.builder.build_refutation_query(
                result, given | {premise: ANTECEDENT_ORIGIN}, translation, blocker, expired
            )
            yield replace(query, is_lenient=True)
        query = self.builder.build_refutation_query(
            to_kernel_term(weakest),
            given,
            translation,
            blocker,
            expired,
            map(to_kernel_term, self._iter_variants(goal)),
        )
        yield replace(query, is_lenient=is_approximation)

    def _find_blocker(self, goal: Term, hypotheses: HypothesisOrigins) -> RefutationBlocker:
        if not PROBABILITY_OPS.isdisjoint(self.claim.ops):
            return RefutationBlocker("an expectation or a probability is not a free number", is_uninformative=True)
        if self.translator.real_functions:
            return RefutationBlocker("the text may say more of its functions", is_uninformative=True)
        if self.has_dropped_premise:
            return RefutationBlocker("a hypothesis on it could not be used", is_uninformative=True)
        operands = self.translator.opaque_terms.patterns
        for symbol, operand in operands.items():
            if operand.op.startswith("tex.") and to_kernel_term(symbol) in goal.free:
                return RefutationBlocker(f"{symbol.name} is not a free number", is_uninformative=True)
        opaque = {symbol for symbol, operand in operands.items() if not is_plain(operand)}
        opaque |= {name for fact in self.opaque_definitions for name in fact.subjects}
        fixed = frozenset(
            v for fact in self.used_definitions for v in self.unfolder(fact.formula.args[1]).free - fact.generic
        )
        fixed |= {v for v, operand in operands.items() if operand.free <= fixed and v not in opaque}
        return choose_strongest_blocker(
            find_underspecified(self.step, self.claim, self.context, self.used_definitions),
            RefutationBlocker() if self.step.is_explicit_claim else find_stationarity_condition(self.claim),
            find_unmatched_quantities(
                self.step,
                goal,
                list(hypotheses),
                frozenset(map(to_kernel_term, fixed)),
                set(map(to_kernel_term, opaque)),
            ),
            RefutationBlocker("" if self.step.is_explicit_claim else self.applicability.blocking_reason),
            RefutationBlocker(
                "it restates an earlier line" if self.is_restated and not self.step.is_explicit_claim else ""
            ),
        )

    def _iter_variants(self, goal: Node) -> Iterator[Node]:
        if self.step.is_restatement:
            yield make_node("implies", *goal.args)
            yield make_node("implies", *goal.args[::-1])
        yield from list_one_sided_variants(goal)
        source = self.step.written
        has_base = bool(self.context.get_declarations(ALL_NAMES, "log_base"))
        has_any_base = not has_base and r"\log" in source and r"\ln" not in source and goal.ops.isdisjoint({"exp", "e"})
        has_power_of_two = any(part.op == "pow" and part.args[0] is TWO for part in iter_subterms(goal))
        if has_any_base and (goal.op == "eq" or not goal.free or has_power_of_two):
            yield _to_base_two(make_tolerance_claim(goal) if goal.op == "tex.approx" else goal)


def _has_sum_without_limits(formula: Node) -> bool:
    return any(
        part.op == "tex.over" and part.data == "sum" and split_binder(part)[2] is TRUE
        for part in iter_subterms(formula)
    )


def _to_equation(fact: Fact) -> Fact:
    return replace(fact, formula=make_node("eq", *fact.formula.args)) if fact.is_definition else fact


def _to_base_two(term: Node) -> Node:
    term = map_arguments(term, _to_base_two)
    return make_node("logbase", term.args[0], TWO) if term.op == "log" else term
