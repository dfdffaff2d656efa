"""Build the interpretation of a step for the prover of linear algebra."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symvc.documents.formulas.spaces import is_whole_space
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, get_symbol
from symvc.elaboration.discourse.unfolding import describe_assumed
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN, Applicability
from symvc.elaboration.translation.arrays import conditioning
from symvc.elaboration.translation.arrays.blockers import ContextInspector
from symvc.elaboration.translation.arrays.dimensions import DimensionBinder
from symvc.elaboration.translation.arrays.hypotheses import HypothesisTranslator
from symvc.elaboration.translation.arrays.index_ranges import IndexRanges
from symvc.elaboration.translation.arrays.model_issues import ModelInspector
from symvc.elaboration.translation.arrays.randomness import ArrayRandomnessModel, declare_sign_coordinates
from symvc.elaboration.translation.arrays.resolution import ArrayResolver
from symvc.elaboration.translation.arrays.selection import (
    ResolvedPremise,
    resolve_premise,
    select_claims,
    select_hypotheses,
)
from symvc.elaboration.translation.arrays.statements import ArrayStatements, ShapedPremise
from symvc.elaboration.translation.arrays.translator import ArrayTranslator
from symvc.elaboration.translation.independence import list_presumptions
from symvc.elaboration.translation.obligations import Interpretation, RefutationBlocker
from symvc.elaboration.translation.premises import ClaimStatusLookup
from symvc.elaboration.translation.probability_translator import iter_boundedness_hypotheses
from symvc.elaboration.translation.problem_builder import (
    HypothesisOrigins,
    Origin,
    ProblemBuilder,
    TranslationAssumptions,
    list_existence_conventions,
    merge_hypotheses,
)
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.probability.language import is_probabilistic
from symvc.kernel.terms import Term, is_number, iter_subterms
from symvc.kernel.trees import FUNCTION
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import Node, is_scalar, make_variable

DUAL_LABEL = make_variable("*")


class ArrayEncoder:
    """Raises UnsupportedNotationError if the claim has notation that the kernel lacks."""

    def __init__(
        self, builder: ProblemBuilder, statements: ArrayStatements, get_claim_status: ClaimStatusLookup
    ) -> None:
        self.builder, self.step, self.statements = builder, builder.step, statements
        self.get_claim_status, self.context = get_claim_status, statements.context
        self.resolver = self._create_resolver()
        self.claim = self._remove_conditions(self.resolver.resolve(statements.shaped_claim))
        resolved = [
            self._resolve(item) for shaped in statements.hypotheses for item in self._adapt_conditioning(shaped)
        ]
        independent = [item for item in resolved if not item.premise.is_circular(statements.claim)]
        self.is_restated = len(independent) < len(resolved)  # an assumed hypothesis is the claim itself
        self.hypotheses = select_hypotheses(self.claim, independent, statements)

    @property
    def has_array_claim(self) -> bool:
        return "tex.array" in self.claim.ops or self.statements.shaped_claim.has_array

    @property
    def array_hypotheses(self) -> list[ResolvedPremise]:
        return [item for item in self.hypotheses if item.formula is not None and "tex.array" in item.formula.ops]

    def _create_resolver(self) -> ArrayResolver:
        norms = (part for part in iter_subterms(self.statements.claim) if part.op == "tex.norm")
        vector_norms = (part for part in norms if not any(name.name[0].isupper() for name in part.args[0].free))
        return ArrayResolver(self.statements.table, any(DUAL_LABEL in norm.args for norm in vector_norms))

    def _remove_conditions(self, formula: Node) -> Node:
        return conditioning.remove_conditions(formula) if self.statements.fixes_past else formula

    def _resolve(self, shaped: ShapedPremise) -> ResolvedPremise:
        if "tex.perp" in shaped.premise.formula.ops and not PROBABILITY_OPS.isdisjoint(self.claim.ops):
            return ResolvedPremise(shaped.premise, None)  # it may say that they are independent
        item = resolve_premise(shaped, self._create_resolver())
        if item.formula is None or not self.statements.fixes_past or PROBABILITY_OPS.isdisjoint(item.formula.ops):
            return item
        # A hypothesis on the mean at time t is about the same past as the claim only for the claim's own t.
        is_same = conditioning.list_conditions(item.premise.formula) == conditioning.list_conditions(
            self.statements.claim
        )
        generic = frozenset(name for name in item.premise.generic if name not in self.claim.free)
        premise = replace(item.premise, generic=generic, fact=item.fact if is_same else item.fact.as_assumed)
        return replace(item, premise=premise, formula=self._remove_conditions(item.formula))

    def _adapt_conditioning(self, shaped: ShapedPremise) -> Iterator[ShapedPremise]:
        """Yield `shaped`, and its plain forms if it has a conditional expectation and the claim has plain ones."""
        yield shaped
        premise, statements = shaped.premise, self.statements
        is_conditional = any(condition.args for condition in conditioning.list_conditions(premise.formula))
        if is_conditional and not statements.fixes_past and not PROBABILITY_OPS.isdisjoint(statements.claim.ops):
            for formula in conditioning.iter_averaged_forms(premise.formula, premise.generic, statements.claim):
                averaged = statements.add_premise(replace(premise, formula=formula, fact=premise.fact.as_assumed))
                statements.table.solve()
                yield averaged

    def _create_translator(self) -> ArrayTranslator:
        statements = self.statements
        arrays = statements.list_array_names()
        # A vector with random coordinates is written in terms of them, and remains only in the subscript of an E.
        vectors = (name for name in self.claim.free if name.sort != FUNCTION and name.name in arrays)
        constants = frozenset(filter(self.resolver.has_random_coordinates, vectors))
        if statements.fixes_past:
            constants |= conditioning.list_fixed_names(statements.claim, self.context)
        context = declare_sign_coordinates(statements.table)
        formulas = [item.premise.formula for item in self.hypotheses]
        model = ArrayRandomnessModel(self.claim, context, statements.table, formulas, constants)
        return ArrayTranslator(self.claim, context, model, self._create_ranges())

    def _create_ranges(self) -> IndexRanges:
        ranges = IndexRanges()
        for fact in self.context.facts:
            if fact.kind == "length" and is_scalar(length := self.statements.unfolder(fact.formula.args[1])):
                ranges.record_length(get_symbol(fact.formula.args[0]).name, to_kernel_term(length))
            elif fact.kind == "initial" and is_scalar(fact.formula.args[0]):
                ranges.record_starts([to_kernel_term(fact.formula.args[0])])
        for part in iter_subterms(self.statements.claim):
            if part.op == "sum" and all(map(is_scalar, part.args[2:])):
                ranges.record_sum(part.args[0].name, *map(to_kernel_term, part.args[2:]))
        return ranges

    def _select_claims(self) -> list[ResolvedPremise]:
        claims = [self._resolve(shaped) for shaped in self.statements.list_claims(self.get_claim_status)]
        selected = list(select_claims(self.claim, claims, self.hypotheses))
        independent = [item for item in selected if not item.premise.is_circular(self.statements.claim)]
        self.is_restated |= len(independent) < len(selected)
        return independent

    def build_interpretation(self, applicability: Applicability, proofs_only: bool) -> Interpretation:
        translator, builder = self._create_translator(), self.builder
        goal = translator.translate_claim(self.claim)
        if translator.has_constant_mean:
            raise UnsupportedNotationError("an expectation in which nothing is known to be random")
        claims, translation = self._select_claims(), HypothesisTranslator(translator, goal)
        hypotheses = translation.translate_premises(item for item in self.hypotheses if item.premise.is_accepted)
        established = translation.translate_premises(item for item in claims if item.premise.is_accepted)
        # The author may have an expired hypothesis or an open claim in mind.
        premises = (*self.hypotheses, *claims)
        doubtful = translation.translate_premises(item for item in premises if not item.premise.is_accepted)
        hypotheses = merge_hypotheses(hypotheses, translation.iter_conventions(hypotheses | doubtful))
        dimensions = DimensionBinder(self.statements, (goal, *hypotheses, *established, *doubtful))
        assumptions = self._describe_translation(applicability, translator, dimensions, (goal, hypotheses | doubtful))
        builder.definitions |= dict.fromkeys(self.statements.used_definitions)
        existence = list_existence_conventions(goal) if is_probabilistic(goal) else {}
        bounds: HypothesisOrigins = dict.fromkeys(iter_boundedness_hypotheses(goal, hypotheses), CONVENTION_ORIGIN)
        goal = dimensions.bind_term(goal)
        given = dimensions.bind_hypotheses(hypotheses, established, existence, bounds)
        proof = builder.build_obligation(goal, given, assumptions)
        if proofs_only:
            return Interpretation((proof,))
        doubtful_proof = builder.build_obligation(goal, dimensions.bind_hypotheses(given, doubtful), assumptions)
        given = dimensions.bind_hypotheses(hypotheses, doubtful, dimensions.list_square_conventions(goal))
        blocker = self._find_blocker(applicability, translation, goal, list(given))
        query = builder.build_refutation_query(goal, dimensions.bind_hypotheses(given, existence), assumptions, blocker)
        return Interpretation(tuple(dict.fromkeys((proof, doubtful_proof))), (query,))

    def _find_blocker(
        self, applicability: Applicability, translation: HypothesisTranslator, goal: Term, hypotheses: Sequence[Term]
    ) -> RefutationBlocker:
        inspector = ModelInspector(self.statements, translation.translator.random_model, goal, hypotheses)
        if issue := inspector.find_issue(translation.dropped):
            return RefutationBlocker(issue, is_uninformative=True)
        reasons = [*self.resolver.blocking_reasons]
        reasons += (reason for item in self.hypotheses for reason in item.blocking_reasons)
        if not self.step.is_explicit_claim:
            reasons += (ContextInspector(self.statements, goal, hypotheses).find_issue(), applicability.blocking_reason)
            reasons.append("it restates an earlier line" if self.is_restated else "")
        return RefutationBlocker(next(filter(None, reasons), ""))

    def _describe_translation(
        self,
        applicability: Applicability,
        translator: ArrayTranslator,
        dimensions: DimensionBinder,
        problem: tuple[Term, HypothesisOrigins],
    ) -> TranslationAssumptions:
        statements, (goal, hypotheses) = self.statements, problem
        presumptions: dict[str, Origin] = {**applicability.presumptions, **self.resolver.presumptions}
        presumptions |= describe_assumed(statements.used_definitions)
        presumptions |= dict.fromkeys(statements.presumptions, CONVENTION_ORIGIN) | dimensions.list_presumptions()
        for condition, definition in statements.conditions.items():
            if condition.op != "tex.in" or not is_whole_space(condition.args[1]):
                presumptions[statements.unfolder.describe_domain(definition)] = definition.as_assumed
        if statements.fixes_past:
            presumptions["the expectation is over the last step, with the earlier iterates fixed"] = CONVENTION_ORIGIN
        if translator.random_model.probability_terms:
            presumptions |= dict(list_presumptions(translator.random_model))
            for name in statements.table.names.dimensions:
                presumptions.pop(f"{name} is not random", None)
        ranged = {name for name in goal.free if not is_number(name)}
        ranged.update(*(hypothesis.free for hypothesis in hypotheses if has_linear_algebra(hypothesis)))
        return TranslationAssumptions(presumptions, fully_ranged=frozenset(ranged))
