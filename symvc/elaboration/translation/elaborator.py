"""Build the interpretations of one step: for each reading, with definitions unfolded or not, for one prover or both."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symvc.documents.formulas.declarations import make_declaration
from symvc.documents.formulas.measures import has_measure
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, is_plain, iter_numeric_variables
from symvc.elaboration.discourse.calculus import expand_function_names, expand_primes
from symvc.elaboration.discourse.facts import DocumentStep, Fact, StepContext
from symvc.elaboration.discourse.unfolding import Unfolder
from symvc.elaboration.shapes.unification import ShapeError
from symvc.elaboration.translation import learning
from symvc.elaboration.translation.applicability import Applicability, ApplicabilityChecker
from symvc.elaboration.translation.arrays.encoder import ArrayEncoder
from symvc.elaboration.translation.arrays.statements import ArrayStatements, may_have_arrays
from symvc.elaboration.translation.calculus import resolve_special_functions
from symvc.elaboration.translation.dependence import describe_implicit_dependence, list_captured_definitions
from symvc.elaboration.translation.obligations import INTERNAL_ERROR_REASON, Interpretation
from symvc.elaboration.translation.premises import ClaimStatus, ClaimStatusLookup
from symvc.elaboration.translation.probability_encoder import ProbabilityEncoder
from symvc.elaboration.translation.probability_translator import has_related_extremum, needs_probability_prover
from symvc.elaboration.translation.problem_builder import ProblemBuilder
from symvc.elaboration.translation.scalar_encoder import ScalarEncoder
from symvc.elaboration.translation.side_conditions import order_parameters
from symvc.kernel.sorts import SortError
from symvc.kernel.trees import REAL, iter_subterms
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.surface import Node, is_order_statement
lazy from symvc.elaboration.translation.information import InformationInterpreter
lazy from symvc.elaboration.translation.orders import OrderInterpreter

# The provers do not support these, though the algebra around them may still prove a step.
UNSUPPORTED_OPERATORS = {"integral": "an integral", "nabla": "a gradient"}
UNSUPPORTED_OPERATORS |= dict.fromkeys(("lim", "limsup", "liminf"), "a limit") | {"leibniz": "a derivative"}


class StepElaborator(ProblemBuilder):
    def __init__(self, step: DocumentStep, get_claim_status: ClaimStatusLookup, proofs_only: bool = False) -> None:
        super().__init__(step)
        self.get_claim_status, self.proofs_only = get_claim_status, proofs_only
        self.proofs_only |= step.is_inline and not step.is_asserted
        self.failure = ""
        self._array_readings: set[Node] = set()  # those whose claim has a vector or a matrix
        self._has_matrix = False
        try:
            interpretations = {reading: self._interpret_notation(reading) for reading in step.readings}
        except Exception as error:  # an internal error must not prevent the report on the other steps
            interpretations, self.failure = {}, f"{INTERNAL_ERROR_REASON}: {error!r}"
        # If X^T may be the transpose of a matrix, its reading as a power decides nothing.
        readings = [reading for reading in interpretations if reading in self._array_readings or not self._has_matrix]
        self.interpretations = tuple(
            dict.fromkeys(interpretations[reading] for reading in readings if interpretations[reading].obligations)
        )

    def _interpret_notation(self, reading: Node) -> Interpretation:
        if is_order_statement(reading) or self.step.regime.constants:
            return OrderInterpreter(self, reading).interpret(self._interpret_reading)
        interpretation = self._interpret_reading(reading)
        has_distribution = any(fact.kind == "distribution" for fact in self.step.context.facts)
        if (has_distribution or has_measure(reading)) and not self.step.is_inline:
            return InformationInterpreter(self, reading).interpret(interpretation)
        return interpretation

    def _interpret_reading(self, parsed_reading: Node) -> Interpretation:
        original_reading = expand_primes(parsed_reading, self.step.written, self.step.context.facts)
        original_reading = expand_function_names(original_reading, self.step.context.facts)
        original_reading = resolve_special_functions(original_reading, self.step.context)
        reading = learning.expand_weighted_sums(original_reading, self.step.context)
        facts = (*self.step.context.facts, *learning.iter_minimizer_facts(reading, self.step.context))
        facts = tuple(trusted_fact for fact in facts for trusted_fact in _weaken_by_status(fact, self.get_claim_status))
        facts += tuple(general for fact in facts if (general := _generalize_indices(fact, reading)) is not fact)
        stale_values = [fact for fact in facts if _is_stale_value(fact, reading)]
        context = StepContext(
            tuple(fact for fact in facts if fact not in stale_values), (*self.step.context.expired, *stale_values)
        )
        arrays = ArrayStatements(self.step, reading, context) if may_have_arrays(reading, context) else None
        array_names = arrays.list_array_names() if arrays is not None else frozendict()
        self._has_matrix |= any(array_names.values())
        if self.step.is_inline and not array_names:
            return Interpretation()
        if dependence := _find_implicit_dependence(reading, context):
            self.unsupported_notation = dependence
            return Interpretation()
        checks = [
            ApplicabilityChecker(self.step, claim, context, array_names).check_claim()
            for claim in dict.fromkeys((Unfolder(context.facts)(reading), reading))
        ]
        if unsupported_notation := next(
            (check.unsupported_notation for check in checks if check.unsupported_notation), ""
        ):
            self.unsupported_notation = unsupported_notation
            return Interpretation()
        applicability = checks[0]
        if reading is not original_reading:
            applicability.presumptions |= learning.describe_assumed_weights(context)
        if arrays is None:
            return self._interpret_numbers(reading, context, applicability, arrays)
        if array_names:
            self._array_readings.add(parsed_reading)
        return self._interpret_arrays(reading, applicability, arrays)

    def _interpret_arrays(self, reading: Node, applicability: Applicability, arrays: ArrayStatements) -> Interpretation:
        """Interpret a step whose claim or hypotheses may have vectors or matrices."""
        context = arrays.context
        try:
            encoder = ArrayEncoder(self, arrays, self.get_claim_status)
            has_array_claim = encoder.has_array_claim
        except ShapeError as error:
            self.unsupported_notation = self.unsupported_notation or str(error)
            return Interpretation()
        except UnsupportedNotationError as error:
            encoder, has_array_claim = None, arrays.shaped_claim.has_array
            if has_array_claim:
                self.unsupported_notation = self.unsupported_notation or str(error)
        if not has_array_claim:
            scalar = self._interpret_numbers(reading, context, applicability, arrays)
            if encoder is None or not encoder.array_hypotheses:
                return scalar
            scalar = order_parameters(scalar, (item.symbols for item in encoder.array_hypotheses))
        else:  # the algebra around its norms and products may be all that the step needs
            opaque = ScalarEncoder(self, reading, context, self.get_claim_status, applicability, arrays)
            self.definitions |= dict.fromkeys(opaque.used_definitions)
            scalar = self._try_build(lambda _: opaque.build_interpretation(proofs_only=True), is_optional=True)
        if encoder is None:
            return scalar
        typed = self._try_build(partial(encoder.build_interpretation, applicability), is_optional=not has_array_claim)
        if has_array_claim and (folded := arrays.list_bulky_definitions()):
            if not set(folded).isdisjoint(list_captured_definitions(reading, context.facts)):
                return scalar + typed
            abstract = ArrayStatements(self.step, reading, context, folded)
            scalar += self._try_build(lambda _: self._interpret_folded(abstract, applicability), is_optional=True)
        return scalar + typed

    def _interpret_folded(self, arrays: ArrayStatements, applicability: Applicability) -> Interpretation:
        encoder = ArrayEncoder(self, arrays, self.get_claim_status)
        return encoder.build_interpretation(applicability, proofs_only=True)

    def _interpret_numbers(
        self, reading: Node, context: StepContext, applicability: Applicability, arrays: ArrayStatements | None
    ) -> Interpretation:
        self.unsupported_notation = self.unsupported_notation or next(
            filter(None, map(_describe_unsupported, iter_subterms(reading))), ""
        )
        encoder = ScalarEncoder(self, reading, context, self.get_claim_status, applicability, arrays)
        self.definitions |= dict.fromkeys(encoder.used_definitions)
        interpretation = self._try_build(encoder.build_interpretation)
        is_probabilistic = needs_probability_prover(encoder.claim)
        if is_probabilistic or any(has_related_extremum(fact.formula, encoder.claim) for fact in context.facts):
            probabilistic = self._try_build(
                ProbabilityEncoder(
                    self, reading, context, self.get_claim_status, applicability, arrays
                ).build_interpretation
            )
            interpretation += probabilistic if is_probabilistic else Interpretation(probabilistic.obligations)
        if not encoder.used_definitions or not PROBABILITY_OPS.isdisjoint(reading.ops):
            return interpretation
        # A name may be all that the step needs: its range to prove it, and its being a number to refute it.
        definitions = [fact for fact in context.facts if fact.is_definition and fact.formula.args[1].data != "setof"]
        captured = list_captured_definitions(reading, context.facts)
        definitions = [fact for fact in definitions if fact not in captured]
        constrained = {
            name for fact in context.facts if not fact.is_definition and not fact.steps for name in fact.names
        }
        both_sides = frozenset.intersection(*(side.free for side in reading.args))
        if all(
            name in constrained or name in both_sides
            for fact in encoder.used_definitions
            for name in fact.subjects & reading.free
        ):
            folded = self._try_build(
                ScalarEncoder(
                    self, reading, context, self.get_claim_status, applicability, arrays, definitions
                ).build_interpretation
            )
            interpretation = (
                Interpretation(
                    tuple(replace(trusted_fact, assumed=(), is_partial=True) for trusted_fact in folded.obligations[:1])
                )
                + interpretation
            )
        if opaque := [
            fact
            for fact in encoder.used_definitions
            if fact in definitions and not is_plain(encoder.unfolder(fact.formula.args[1]))
        ]:
            interpretation += self._try_build(
                ScalarEncoder(
                    self, reading, context, self.get_claim_status, applicability, arrays, opaque
                ).build_interpretation
            )
        return interpretation

    def _try_build(self, build: Callable[[bool], Interpretation], is_optional: bool = False) -> Interpretation:
        """Return what `build` does, or nothing. Unless it `is_optional`, a failure is why the step is not checked."""
        try:
            return build(self.proofs_only)
        except UnsupportedNotationError as error:
            reason = str(error)
        except SortError as error:
            reason = f"this notation: {error}"
        if not is_optional:
            self.unsupported_notation = self.unsupported_notation or reason
        return Interpretation()


def _find_implicit_dependence(claim: Node, context: StepContext) -> str:
    """Describe a name that would wrongly be a constant under a binder of `claim` or of a hypothesis, or return ""."""
    unfolder = Unfolder(context.facts)
    hypotheses = (fact.formula for fact in context.facts if not (fact.steps or fact.kind))
    formulas = (claim, *(formula for formula in hypotheses if not formula.ops.isdisjoint(Node.binders)))
    descriptions = (describe_implicit_dependence(formula, unfolder(formula), context.facts) for formula in formulas)
    return next(filter(None, descriptions), "")


def _weaken_by_status(fact: Fact, get_claim_status: ClaimStatusLookup) -> Iterator[Fact]:
    """Yield `fact` unless its source claim is unusable, and block refutation unless that claim is established."""
    status = ClaimStatus.PROVED if fact.source is None else get_claim_status(fact.source)
    if status is not ClaimStatus.UNUSABLE:
        yield fact if status is ClaimStatus.PROVED else fact.as_assumed
    is_inline = fact.source is not None and fact.source.steps[0].is_inline
    if status in (ClaimStatus.OPEN, ClaimStatus.UNUSABLE) and not is_inline:
        yield Fact(make_declaration("tied", fact.formula.args[0]), fact.offset)


def _generalize_indices(fact: Fact, claim: Node) -> Fact:
    """Generalize `fact` over the indices that `claim` sums over: `p_a > 0` then holds for every a."""
    if fact.steps or fact.kind or fact.is_definition:
        return fact
    summed = {part.args[0].name for part in iter_subterms(claim) if part.op in ("sum", "product")}
    indices = {
        v for v in fact.formula.free - claim.free - set(iter_numeric_variables(fact.formula)) if v.name in summed
    }
    indices = {v for v in indices - fact.generic if v.sort == REAL}
    return replace(fact, generic=fact.generic | indices, is_stated=False) if indices else fact


def _describe_unsupported(term: Node) -> str:
    return UNSUPPORTED_OPERATORS.get(
        term.data if term.op in ("tex.over", "tex.function") else term.op.removeprefix("tex."), ""
    )


def _is_stale_value(fact: Fact, claim: Node) -> bool:
    """Return whether `fact` is an earlier choice of value for a variable on both sides of `claim`.

    Such a step is meant for all values of the variable.
    """
    if not fact.is_definition or (name := fact.formula.args[0]).op != "var":
        return False
    value = fact.formula.args[1]
    is_chosen = not value.free or (claim.op in ("implies", "iff") and value.free <= claim.free)
    return is_chosen and not fact.is_stated and all(name in side.free for side in claim.args)
