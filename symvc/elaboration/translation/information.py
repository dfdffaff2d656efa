"""Interpret a step about distributions, as one about positive probabilities on a finite set."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS
from symvc.documents.formulas.measures import (
    NOT_A_NUMBER,
    get_density_name,
    get_measure_kind,
    has_measure,
    is_distribution_name,
)
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, get_symbol, is_name, iter_numeric_variables
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.discourse.unfolding import describe_assumed
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN, list_operands
from symvc.elaboration.translation.blockers import find_underspecified
from symvc.elaboration.translation.information_terms import (
    JOINT,
    OUTCOME,
    OUTCOME_COUNT,
    InformationTranslator,
)
from symvc.elaboration.translation.obligations import Interpretation, RefutationBlocker, choose_strongest_blocker
from symvc.elaboration.translation.problem_builder import (
    IMPLICIT_ORIGIN,
    HypothesisOrigins,
    ProblemBuilder,
    TranslationAssumptions,
)
from symvc.kernel import terms
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import Term, make_term
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term
from symvc.syntax.surface import RELATIONS, TRUE, Node, make_node

FINITE_MODEL = "the distributions are on a finite set, with positive probabilities"
USUAL_MEANING = "its entropies and divergences have their usual definitions"
LAW_OPS = PROBABILITY_OPS | {"tex.distributed"}
INFINITE_LAWS = ("Normal", "Uniform", "Exponential", "ChiSquared", "Poisson", "Geometric")
SORT_KINDS = ("random", "event", "set", "function")  # these declarations restrict no value
OTHER_PROBABILITY_SIGNS = (r"\mathbb{P}", r"\Pr", r"\mathbf{P}")


class InformationInterpreter:
    def __init__(self, builder: ProblemBuilder, reading: Node) -> None:
        self.builder, self.step, self.reading = builder, builder.step, reading
        self.context, self.parts = self.step.context, list(iter_subterms(reading))
        self.declarations = [fact for fact in self.context.facts if fact.kind == "distribution"]
        self.measures = [part for part in self.parts if get_measure_kind(part)]
        self.names = self._find_distributions()
        self.log_bases = self.context.get_declarations(ALL_NAMES, "log_base", "unknown_base")

    def _find_distributions(self) -> set[str]:
        """Return the names that are declared to be distributions, or that a measure compares and no range bounds."""
        declared = {get_density_name(name.name) for fact in self.declarations for name in fact.subjects}
        numbers = {x for x in iter_numeric_variables(self.reading) if x.name[0].islower()}
        ranges = (fact for fact in self.context.facts if fact.is_range or fact.is_definition)
        bounded = {name for fact in ranges for name in fact.subjects if name.name[0].islower()}
        operands = (x for measure in self.measures for x in iter_subterms(measure) if is_distribution_name(x))
        compared = {get_symbol(x) for x in operands if x not in numbers and get_symbol(x) not in bounded}
        is_binary = any(x.name == "kl" for x in self.reading.free)
        compared = {x for x in compared if x.name[0].isupper() or not is_binary}
        if "tex.P" in self.reading.ops and (self.measures or declared):
            declared.add("p")
        calls = (part.args[0] for part in self.parts if part.op == "apply" and is_distribution_name(part))
        compared |= {x for x in calls if self.measures and x.name[0].isupper()}
        laws = (part.args[1] for part in self.parts if part.op == "tex.sim" and self.measures)
        compared |= {get_symbol(law) for law in laws if is_distribution_name(law)}
        return declared | {get_density_name(x.name) for x in compared}

    def interpret(self, ordinary: Interpretation) -> Interpretation:
        """Extend `ordinary`, in which distributions were unknown functions, and so nothing about them is refuted."""
        has_distribution = any(get_density_name(name.name) in self.names for name in self.reading.free)
        if not (self.measures or has_distribution) or self.reading.op not in RELATIONS or self._is_redefined():
            return ordinary
        # These can still show that the step follows from an earlier one that is not established.
        blocker = RefutationBlocker("a distribution is not a free number", is_uninformative=True)
        queries = tuple(replace(x, blocker=blocker, signs=(), side_conditions=()) for x in ordinary.refutation_queries)
        try:
            extension = self._build_interpretation()
        except UnsupportedNotationError, SortError:
            is_product = any(
                x.name.isupper() and x.name.lower() in self.names for x in list_operands(self.reading) if not x.args
            )
            if is_product and len(self.step.readings) > 1:  # this reading takes Q(A) to be Q times A
                return Interpretation()
            is_described = bool(self.declarations) or self._has_infinite_support()
            return replace(ordinary, refutation_queries=queries) if is_described else ordinary
        self.builder.unsupported_notation = ""
        return Interpretation(extension.obligations + ordinary.obligations, queries + extension.refutation_queries)

    def _has_infinite_support(self) -> bool:
        """Return whether the text contradicts FINITE_MODEL, in words or by a named distribution."""
        return bool(self.context.get_declarations(ALL_NAMES, "continuous_outcomes")) or any(
            fact.formula.op == "tex.distributed" and fact.formula.data in INFINITE_LAWS for fact in self.context.facts
        )

    def _is_redefined(self) -> bool:
        """Return whether the text defines a measure by a formula in numbers, or by one that no measure has."""
        symbols = {x.args[0] for measure in self.measures for x in iter_subterms(measure) if x.op == "apply"}
        symbols |= {x for x in self.reading.free if x.name == "H"}
        for fact in (fact for fact in self.context.facts if fact.is_definition):
            name, body = fact.formula.args
            if get_symbol(name) in symbols and not is_distribution_name(name) and not has_measure(body):
                has_logarithm = not body.ops.isdisjoint({"log", "logbase"}) or get_measure_kind(name) == "TV"
                if body.ops.isdisjoint({"sum", "tex.over", "tex.E"}) or not has_logarithm:
                    return True
        return False

    def _create_translator(self, is_binary: bool = False) -> InformationTranslator:
        lengths = {fact.formula.args[1] for fact in self.declarations if fact.formula.args[1:]}
        lengths = lengths or {part.args[3] for part in self.parts if part.op == "sum"}
        has_variables = any(get_measure_kind(measure) in ("H", "I") for measure in self.measures)
        size = OUTCOME_COUNT
        if len(lengths) == 1 and (length := lengths.pop()).op == "var" and not has_variables:
            size = terms.make_variable(length.name, INTEGER)
        bases = [to_kernel_term(base) for fact in self.log_bases[-1:] for base in fact.formula.args[1:]]
        return InformationTranslator(
            self.context, self.names, size, terms.TWO if is_binary else next(iter(bases), None)
        )

    def _translate(self, translator: InformationTranslator, formula: Node) -> Term:
        size = translator.outcomes.hi
        return terms.substitute(translator.translate(formula), {terms.make_variable(size.name): size})

    def _build_interpretation(self) -> Interpretation:
        step, builder = self.step, self.builder
        has_other_probability = "tex.P" in self.reading.ops and any(x in step.written for x in OTHER_PROBABILITY_SIGNS)
        if has_other_probability or any(fact.kind == "unknown_base" for fact in self.log_bases[-1:]):
            raise UnsupportedNotationError("this notation")
        translator = self._create_translator()
        claim = self._translate(translator, self.reading)
        hypotheses, unused = self._translate_hypotheses(translator, claim)
        if translator.sequences and self._has_infinite_support():
            builder.unsupported_notation = "distributions that may not be on a finite set"
            raise UnsupportedNotationError(builder.unsupported_notation)
        outcomes, definitions = translator.outcomes, list(translator.unfolder.used_definitions)
        for p in translator.sequences:
            signs = make_term("every", OUTCOME, make_term("gt", p, terms.ZERO), outcomes.lo, outcomes.hi)
            hypotheses |= dict.fromkeys((signs, make_term("eq", outcomes.make_sum(p), terms.ONE)), IMPLICIT_ORIGIN)
            hypotheses[make_term("ge", outcomes.hi, terms.ONE)] = IMPLICIT_ORIGIN
        texts = [FINITE_MODEL] * bool(translator.sequences) + [USUAL_MEANING] * bool(self.measures)
        presumptions = dict.fromkeys(texts, CONVENTION_ORIGIN)
        ranged = frozenset({outcomes.hi, *(x for x in claim.free if x.sort == FUNCTION)})
        translation = TranslationAssumptions(presumptions | describe_assumed(definitions), {}, ranged)
        builder.definitions |= dict.fromkeys(definitions)
        blocker = self._find_blocker(claim, definitions, unused)
        variants = [variant for variant in self._iter_variants() if variant is not claim]
        ranges = dict.fromkeys(_iter_function_ranges(claim, translator, hypotheses), CONVENTION_ORIGIN)
        query = builder.build_refutation_query(claim, hypotheses | ranges, translation, blocker, variants=variants)
        return Interpretation((builder.build_obligation(claim, hypotheses, translation),), (query,))

    def _translate_hypotheses(
        self, translator: InformationTranslator, claim: Term
    ) -> tuple[HypothesisOrigins, list[Fact]]:
        """Return the hypotheses, and the facts that may restrict the step and were not translated."""
        hypotheses: HypothesisOrigins = {}
        unused, sequences = [], {x.name for x in claim.free if x.sort == FUNCTION}
        for fact in (fact for fact in self.context.facts if not (fact.kind or fact.steps or fact.is_definition)):
            formula = fact.formula if fact.guard is TRUE else make_node("implies", fact.guard, fact.formula)
            is_sign = formula.op in ("lt", "le", "gt", "ge") and any(
                side.op == "num" and side.data == 0 for side in formula.args
            )
            has_event = any(name.name.isupper() and name.name.lower() not in self.names for name in formula.free)
            if is_sign and not has_event and any(get_density_name(name.name) in self.names for name in fact.subjects):
                continue
            if formula.op == "eq" and get_measure_kind(formula.args[0]) and formula.args[1].op in ("sum", "tex.over"):
                continue  # it recalls the definition
            unused.append(fact)
            with suppress(UnsupportedNotationError, SortError):
                hypothesis = self._translate(translator, formula)
                if any(x.sort != FUNCTION and x.name in sequences for x in hypothesis.free):
                    continue  # it bounds the values of a random variable or a function, as if that were one number
                hypotheses[hypothesis] = fact
                if not fact.generic:
                    unused.pop()
        # The moments of a random variable that the step lacks do not restrict its numbers.
        capitals = {name for name in self.reading.free if name.name[0].isupper()}
        is_relevant = bool(translator.sequences)
        return hypotheses, [
            x for x in unused if is_relevant or LAW_OPS.isdisjoint(x.formula.ops) or x.formula.free & capitals
        ]

    def _iter_variants(self) -> Iterator[Term]:
        """Yield the claim under the other conventions: bits, the L1 distance, and half of the Hellinger sum."""
        kinds = set(map(get_measure_kind, self.measures))
        if kinds & {"KL", "H", "I"} and not self.log_bases and r"\ln" not in self.step.written:
            yield self._translate(self._create_translator(is_binary=True), _to_base_two(self.reading))
        translator = self._create_translator()
        if "hellinger" in kinds:
            translator.hellinger_factor = make_term("div", terms.ONE, terms.TWO)
            yield self._translate(translator, self.reading)
        if "tex.norm" in self.reading.ops:
            translator.variation_factor, translator.hellinger_factor = terms.TWO, terms.ONE
            yield self._translate(translator, self.reading)

    def _find_blocker(self, claim: Term, definitions: list[Fact], unused: list[Fact]) -> RefutationBlocker:
        if unused:
            return RefutationBlocker("a hypothesis on it could not be used", is_uninformative=True)
        # A law, an independence or a value that the text gives a random variable or an event is not translated.
        described = (x for x in self.context.facts if x.kind not in (*MARKS, "", "distribution") or x.is_definition)
        letters = {name.name for name in self.reading.free if name.name[0].isupper()} - {"H", "I"}
        for fact in (x for x in described if x not in definitions and x.kind not in SORT_KINDS):
            if any(name.name in letters | self.names for name in fact.subjects) and not get_measure_kind(
                fact.formula.args[0]
            ):
                return RefutationBlocker("a hypothesis on it could not be used", is_uninformative=True)
        variables = [x for x in self.parts if is_name(x) and get_symbol(x).name in letters and x.op == "apply"]
        indexed = any(is_distribution_name(x) and x.args[1].op == "num" for x in variables) and not self.declarations
        context = StepContext(tuple(x for x in self.context.facts if NOT_A_NUMBER not in x.formula.args))
        numbers = [{x for x in side.free if x.sort != FUNCTION} - {OUTCOME_COUNT} for side in claim.args]
        is_described = bool(self.declarations) or any(x.kind == "random" for x in self.context.facts)
        has_mixed_notation = terms.make_variable(JOINT, FUNCTION) in claim.free and bool(self.names)
        symbols = [measure.args[0] for measure in self.measures if measure.op == "apply"]
        reasons = (
            "its distributions may be the laws of its random variables" if has_mixed_notation else "",
            "its measure may be another function" if self.context.find_declarations(symbols, ["function"]) else "",
            "its distributions may be particular ones" if indexed or ("sum" in claim.ops and not is_described) else "",
            "a number on one side only may be defined in words" if self._has_unexplained(numbers) else "",
            "it may be a condition" if self.step.is_standalone and not self.step.is_announced else "",
        )
        blocker = find_underspecified(self.step, self.reading, context, definitions)
        return choose_strongest_blocker(blocker, *map(RefutationBlocker, reasons))

    def _has_unexplained(self, numbers: list[set[Term]]) -> bool:
        quantified = {name.name for name in self.step.quantified}
        sizes = {fact.formula.args[1].name for fact in self.declarations if fact.formula.args[1:]}
        return any(variable.name not in quantified | sizes for variable in numbers[0] ^ numbers[1])


def _iter_function_ranges(claim: Term, translator: InformationTranslator, given: HypothesisOrigins) -> Iterator[Term]:
    """Yield that each function with no hypothesis is a loss in (0, 1], which the text may have left unsaid."""
    constrained = {variable for hypothesis in given for variable in hypothesis.free}
    for function in terms.get_free_variables(claim):
        if function.sort == FUNCTION and function.name[0].islower() and function not in constrained:
            value = make_term("apply", function, OUTCOME)
            yield make_term("every", OUTCOME, terms.make_and(value > 0, value <= 1), *translator.outcomes[1:])


def _to_base_two(term: Node) -> Node:
    term = make_node(term.op, *map(_to_base_two, term.args), data=term.data) if term.args else term
    return make_node("logbase", term.args[0], Node.make_number(2)) if term.op == "log" else term
