"""Build the interpretation of a step for the probability prover."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import (
    PROBABILITY_OPS,
    VALUE_FUNCTION,
    find_index_variables,
    get_symbol,
    iter_numeric_variables,
)
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.discourse.unfolding import Unfolder, describe_assumed
from symvc.elaboration.translation import learning
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN, Applicability
from symvc.elaboration.translation.arrays.statements import ArrayStatements
from symvc.elaboration.translation.blockers import find_underspecified
from symvc.elaboration.translation.distributions import (
    is_determined_by_laws,
    list_centring_conventions,
    remove_law_marks,
    split_law_hypothesis,
)
from symvc.elaboration.translation.guards import evaluate_condition
from symvc.elaboration.translation.independence import list_presumptions
from symvc.elaboration.translation.obligations import Interpretation, RefutationBlocker, RefutationQuery
from symvc.elaboration.translation.premises import (
    MAX_PREMISES,
    ClaimStatusLookup,
    Premise,
    drop_oldest_claims,
    list_premises,
)
from symvc.elaboration.translation.probability_translator import (
    ProbabilityTranslator,
    iter_boundedness_hypotheses,
    needs_probability_prover,
)
from symvc.elaboration.translation.problem_builder import (
    IMPLICIT_ORIGIN,
    Origin,
    ProblemBuilder,
    TranslationAssumptions,
    list_existence_conventions,
    merge_hypotheses,
)
from symvc.elaboration.translation.randomness import has_random_condition, list_random_conditions
from symvc.kernel.sorts import SortError
from symvc.kernel.terms import (
    FUNCTION,
    RELATIONS,
    Term,
    get_conjuncts,
    get_sort_key,
    iter_subterms,
    make_term,
)
from symvc.syntax import surface
from symvc.syntax.conversion import UnsupportedNotationError, to_kernel_term, to_surface_node
from symvc.syntax.surface import Node
lazy from symvc.elaboration.translation.conditioning import ConditioningTranslator

SIGNATURE_OPS = frozenset({"e", "exp", "pow", "abs", "tex.over", "sum"})


def _conditions_on_sequence(formula: Node, claim: Node) -> bool:
    """Return whether `formula` has the conditional expectation of a term of a sequence that is in `claim`."""
    bodies = (part.args[0] for part in iter_subterms(formula) if list_random_conditions(part))
    return any(body.op == "apply" and body.args[0] in claim.free for body in bodies)


class ProbabilityEncoder:
    def __init__(
        self,
        builder: ProblemBuilder,
        reading: Node,
        context: StepContext,
        get_claim_status: ClaimStatusLookup,
        applicability: Applicability,
        arrays: ArrayStatements | None,
    ) -> None:
        self.builder, self.step, self.applicability, self.arrays = builder, builder.step, applicability, arrays
        if needs_probability_prover(unfolded := Unfolder(context.facts)(reading)):
            context = learning.add_risk_definitions(unfolded, context)
        self.unfolder = Unfolder(context.facts)
        self.claim = self.unfolder(reading)
        self.used_definitions, self.conditions = (
            list(self.unfolder.used_definitions),
            list(self.unfolder.conditions.values()),
        )
        builder.definitions |= self.unfolder.used_definitions
        related = [fact.formula for fact in context.facts if not fact.steps and fact.formula.free & self.claim.free]
        has_conditioning = has_random_condition(self.claim) or any(
            _conditions_on_sequence(formula, self.claim) for formula in related
        )
        self.translator = (ConditioningTranslator if has_conditioning else ProbabilityTranslator)(self.claim, context)
        self.random_model = self.translator.random_model
        self._law_names = {v for laws in self.random_model.laws.values() for law in laws for v in law.free}
        self.has_external_dependence = False  # a hypothesis relates its random variables to others
        self.premises = list_premises(context, self.unfolder, get_claim_status)
        # The author may still have an expired hypothesis in mind, so a counterexample must meet it.
        expired = StepContext(tuple(fact for fact in context.expired if not fact.steps and not fact.is_definition))
        self.premises += (
            replace(premise, is_accepted=False) for premise in list_premises(expired, self.unfolder, get_claim_status)
        )

    def build_interpretation(self, proofs_only: bool) -> Interpretation:
        """Return the interpretation, or raise UnsupportedNotationError."""
        translator = self.translator
        goal = translator.translate_claim(self.claim)
        stated: list[tuple[Term, Origin]] = list(translator.iter_class_ranges(goal))
        established, open_claims = list[tuple[Term, Origin]](), list[tuple[Term, Origin]]()
        model_issues, context_issues = list(self.random_model.blocking_reasons), list[str]()
        distributed: set[Node] = set()  # the names whose distributions are among the hypotheses
        for premise in self._select_premises():
            if premise.is_circular(self.claim):
                context_issues.append("it restates an earlier line")
                continue
            try:
                hypothesis = self._translate_premise(premise)
            except UnsupportedNotationError, SortError:
                if not premise.fact.steps:
                    model_issues.append("a hypothesis on it could not be used")
                continue
            group = open_claims if not premise.is_accepted else established if premise.fact.steps else stated
            if premise.formula.op != "tex.distributed":
                group.append(hypothesis)
            elif (subject := premise.formula.args[0]) not in distributed:  # the newest one replaces the others
                group += split_law_hypothesis(*hypothesis)
                distributed.add(subject)
            else:
                model_issues.append(f"the text gives {get_symbol(subject).name} several distributions")
        hypotheses = merge_hypotheses(stated)
        open_claims += list_centring_conventions(list(hypotheses))
        model_issues += self._iter_model_issues(list(hypotheses))
        context_issues += [
            find_underspecified(
                self.step, self.claim, remove_law_marks(translator.context, distributed), self.used_definitions
            ).reason,
            self.applicability.blocking_reason,
            *self._iter_context_issues(goal, list(hypotheses)),
        ]
        hypotheses = merge_hypotheses(
            hypotheses,
            {size >= 1: CONVENTION_ORIGIN for size in (*translator.cardinalities, *translator.positive_times)},
            {make_term("fixed", point): IMPLICIT_ORIGIN for point in translator.fixed_points},
            list_existence_conventions(goal),
        )
        blocker = RefutationBlocker(
            next(filter(None, (*model_issues, *context_issues)), ""), is_uninformative=bool(model_issues)
        )
        translation = self._describe_translation()
        queries: tuple[RefutationQuery, ...] = ()
        if not proofs_only:
            queries = (
                self.builder.build_refutation_query(
                    goal, merge_hypotheses(hypotheses, open_claims), translation, blocker
                ),
            )
        bounds = dict.fromkeys(iter_boundedness_hypotheses(goal, hypotheses), CONVENTION_ORIGIN)
        proof = self.builder.build_obligation(goal, merge_hypotheses(hypotheses, established, bounds), translation)
        is_vague = not any(map(self.random_model.is_declared, self.claim.free)) or len(model_issues) > 1
        return Interpretation((proof,), queries, is_vague)

    def _describe_translation(self) -> TranslationAssumptions:
        presumptions: dict[str, Origin] = {**self.applicability.presumptions, **describe_assumed(self.used_definitions)}
        presumptions |= {self.unfolder.describe_domain(fact): fact.as_assumed for fact in self.conditions}
        return TranslationAssumptions(presumptions | dict(list_presumptions(self.random_model)))

    def _translate_premise(self, premise: Premise) -> tuple[Term, Origin]:
        """Translate `premise`. A fact about a sequence is stated for all elements of the sample."""
        if self.arrays is not None and self.arrays.has_array(premise.formula):
            raise UnsupportedNotationError("a hypothesis on vectors or matrices")
        # No model can be checked against all real values, so an open claim limits only the present ones.
        generic = (
            premise.generic if premise.is_accepted else premise.generic - set(iter_numeric_variables(premise.formula))
        )
        binders = [
            (index, Node.make("tex.span", index, surface.ONE, self.random_model.sample_size))
            for index in generic & find_index_variables(premise.formula)
        ]
        conditions, fact = [], premise.fact
        for condition in get_conjuncts(premise.guard):
            holds = evaluate_condition(condition, binders)
            is_on_index = any(index in condition.free for index, _ in binders)
            member = condition.args[0] if condition.op == "tex.in" else condition
            if member.op == "var" and Spelling.MEMBER.matches(member.name) and self._is_member(member):
                conditions.append(condition)
            elif holds is None and (is_on_index or condition.op == "tex.in"):
                fact = fact.as_assumed
            elif not holds:
                conditions.append(condition)
        return self.translator.translate_hypothesis(
            premise.formula, frozenset(generic), Node.make_and(*conditions)
        ), fact

    def _is_member(self, name: Node) -> bool:
        return self.translator.classes.get_class(name) is not None

    def _collect_signatures(self, formula: Node) -> set[tuple[object, ...]]:
        """Return a signature of each E, P and sup in `formula`. An earlier claim is relevant only if it shares one."""
        return {
            (part.op, part.ops & SIGNATURE_OPS, frozenset(v.name for v in part.free if self.random_model.is_random(v)))
            for part in iter_subterms(formula)
            if part.op in PROBABILITY_OPS or part.op == "tex.over"
        }

    def _select_premises(self) -> list[Premise]:
        """Return the premises that introduce no random variable or function that the claim lacks."""
        random_model, selected, signatures = (
            self.random_model,
            dict[Premise, None](),
            self._collect_signatures(self.claim),
        )
        premises = drop_oldest_claims(
            [p for p in self.premises if not p.fact.steps or signatures & self._collect_signatures(p.formula)]
        )
        reached = {*map(random_model.get_group_key, self.claim.free), *self.translator.classes.letter_classes}
        for premise in premises * 2:
            free = premise.formula.free - premise.generic
            new_variables = [v for v in free if random_model.get_group_key(v) not in reached]
            is_about_random = any(map(random_model.is_random, free))
            is_foreign = any(
                random_model.is_random(v) or (v.sort == FUNCTION and not is_about_random) for v in new_variables
            )
            is_foreign |= all(map(random_model.is_signs, free))  # the values of signs are built in
            if len(new_variables) < len(free) and not is_foreign and not (premise.fact.steps and new_variables):
                selected[premise] = None
                reached |= set(map(random_model.get_group_key, free))
            elif (
                new_variables
                and not premise.fact.steps
                and any(random_model.is_random(v) for v in free if v not in new_variables)
            ):
                self.has_external_dependence = True
        return list(selected)[:MAX_PREMISES]

    def _iter_model_issues(self, hypotheses: Sequence[Term]) -> Iterator[str]:
        """Yield the reasons why the text may exclude a finite model."""
        random_model = self.random_model
        names = sorted(self.claim.free - self._law_names - {VALUE_FUNCTION}, key=get_sort_key)
        yield from filter(None, (self._find_name_issue(name, hypotheses) for name in names))
        if not any(random_model.is_declared(name) or random_model.get_declarations(name, "class") for name in names):
            yield "the text does not say what is random in it, or what its functions are"
        is_pointwise = has_random_condition(self.claim) or any(map(random_model.is_fixed, names))
        if self.translator.fixed_points and not is_pointwise:
            yield "a random quantity stands outside every expectation"
        if len({random_model.get_own_binding(family) for family in random_model.families}) < len(random_model.families):
            yield "the model of its random variables may allow a dependence that the text rules out"
        if self.has_external_dependence:
            yield "the text ties its random variables to others"

    def _iter_context_issues(self, goal: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
        """Yield the reasons why the step may depend on a hypothesis that the text omits."""
        random_model = self.random_model
        if goal.op not in RELATIONS:
            yield "it is not a single relation"
        if self.step.is_explicit_claim or goal.op not in RELATIONS:
            return
        left, right = (side.free for side in self.claim.args)
        constrained = {v for hypothesis in hypotheses for v in hypothesis.free}
        linked = {v for hypothesis in hypotheses if "element" in hypothesis.ops for v in hypothesis.free}
        linked |= {v for hypothesis in hypotheses if hypothesis.op == "eq" for v in hypothesis.free}
        linked |= constrained & {
            to_kernel_term(v) for side in self.claim.args if PROBABILITY_OPS & side.ops for v in side.free
        }
        for name in sorted(
            (left ^ right) - set(map(to_surface_node, linked)) - random_model.sample_size.free - self._law_names,
            key=get_sort_key,
        ):
            is_number = name.sort != FUNCTION and not self._is_member(name) and not self.translator.sorts.is_set(name)
            if (
                is_number
                and not random_model.is_random(name)
                and not random_model.is_random(Node.make_variable(name.name, FUNCTION))
            ):
                yield f"the text may say more of {name.name} than was understood"
        for function in sorted((goal.args[0].free ^ goal.args[1].free) - constrained, key=get_sort_key):
            if function.sort == FUNCTION:
                yield f"the text may say more of {function.name} than was understood"
        is_condition = not (left and right) and not is_determined_by_laws(goal, hypotheses)
        if self.step.is_standalone and (is_condition or "chance" in self.step.cues):
            yield "it may be a hypothesis"

    def _find_name_issue(self, name: Node, hypotheses: Sequence[Term]) -> str:
        random_model = self.random_model
        if random_model.get_declarations(name, "uniform", "defined"):
            return f"what the text says of {name.name} was not understood"
        if random_model.is_random(name) and not random_model.is_declared(name):
            return f"the text does not say what {name.name} is"
        if name.sort != FUNCTION or name in random_model.events:
            return ""
        if random_model.is_random(name):
            return (
                ""
                if random_model.get_own_binding(name)
                else f"the text does not say how the terms of {name.name} are related"
            )
        is_known = (
            self._is_member(name)
            or random_model.get_declarations(name, "real", "fixed")
            or any(to_kernel_term(name) in g.free for g in hypotheses)
        )
        return "" if is_known else f"the text may say more of {name.name} than was understood"
