"""Build obligations from claims, hypotheses and conventions, and record the origin of each hypothesis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from symvc.documents.prose.syntax import Mood
from symvc.elaboration.discourse.facts import DocumentStep, Fact
from symvc.elaboration.translation import side_conditions
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.conventions import BoundedVariables, find_forced_integers, list_conventions
from symvc.elaboration.translation.obligations import Obligation, RefutationBlocker, RefutationQuery, add_hypotheses
from symvc.kernel.definedness import get_definedness_condition
from symvc.kernel.linear_algebra.language import has_linear_algebra
from symvc.kernel.lowering import lower_term
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    INTEGER,
    REAL,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    make_term,
    substitute,
)
from symvc.printing.text import to_text
from symvc.syntax.sequences import rename_clashing_sequences

IMPLICIT_ORIGIN = "by its meaning"
type Origin = Fact | str
type HypothesisOrigins = dict[Term, Origin]


def is_stated(origin: Origin) -> bool:
    return origin == IMPLICIT_ORIGIN if isinstance(origin, str) else origin.is_stated


def merge_hypotheses(*groups: Mapping[Term, Origin] | Iterable[tuple[Term, Origin]]) -> HypothesisOrigins:
    """Merge `groups`. For a hypothesis with several origins, prefer one that states it."""
    merged: HypothesisOrigins = {}
    for group in groups:
        for hypothesis, origin in group.items() if isinstance(group, Mapping) else group:
            if hypothesis not in merged or (is_stated(origin) and not is_stated(merged[hypothesis])):
                merged[hypothesis] = origin
    return merged


@dataclass(frozen=True)
class TranslationAssumptions:
    """The assumptions on which the translation of a claim into the kernel's language depends."""

    presumptions: Mapping[str, Origin] = frozendict()
    required: Mapping[Term, Origin] = frozendict()
    fully_ranged: frozenset[Term] = frozenset()  # no side condition is tried on these variables


def list_existence_conventions(claim: Term) -> HypothesisOrigins:
    """Return `side == side`, which states that it is defined, for each side of `claim` that may not be."""
    sides = [side for side in claim.args if side.free] if claim.op in (*RELATIONS, "matrix_eq") else []
    partial_sides = (side for side in sides if get_definedness_condition(lower_term(side)) is not TRUE)
    return {
        make_term("eq" if is_number(side) else "matrix_eq", side, side): CONVENTION_ORIGIN for side in partial_sides
    }


@dataclass
class ProblemBuilder:
    step: DocumentStep
    origins: dict[str, Origin] = field(default_factory=dict)  # of each hypothesis and presumption, by its text
    definitions: dict[Fact, None] = field(default_factory=dict)  # those that were unfolded
    unsupported_notation: str = ""  # notation in the step that the provers do not support

    def _find_declared(self, kind: str) -> set[str]:
        return {name.name for fact in self.step.context.facts if fact.kind == kind for name in fact.subjects}

    def build_obligation(
        self, claim: Term, hypotheses: HypothesisOrigins, translation: TranslationAssumptions
    ) -> Obligation:
        integers = {
            term: origin for term, origin in hypotheses.items() if term.op == "integer" and not term.args[0].args
        }
        hypotheses = {term: origin for term, origin in hypotheses.items() if term not in integers}
        goal = make_term("and", claim, *translation.required)
        hypotheses = _select_connected(
            goal, _eliminate_intermediate_variables(goal, hypotheses, {term.args[0] for term in integers})
        )
        stated = [term for term, origin in hypotheses.items() if is_stated(origin)]
        free = get_free_variables(goal, *hypotheses)
        integers = {term: origin for term, origin in integers.items() if term.args[0] in free}
        forced = {make_term("integer", term): IMPLICIT_ORIGIN for term in find_forced_integers(claim, *stated)}
        sorted_names = {term.args[0].name for term, origin in integers.items() if is_stated(origin)}
        reals, counts = self._find_declared("real"), self._find_declared("count")
        conventions = list_conventions(goal, list(hypotheses), reals | (sorted_names - counts), counts)
        hypotheses = merge_hypotheses(integers, hypotheses, forced, dict.fromkeys(conventions, CONVENTION_ORIGIN))
        renamed = rename_clashing_sequences(free)
        hypotheses = {substitute(term, renamed): origin for term, origin in hypotheses.items()}
        required = {substitute(term, renamed): origin for term, origin in translation.required.items()}
        for hypothesis, origin in (required | hypotheses).items():
            if is_stated(origin) or to_text(hypothesis) not in self.origins:
                self.origins[to_text(hypothesis)] = origin
        self.origins |= translation.presumptions
        ranges = BoundedVariables.from_hypotheses(stated)
        return Obligation(
            add_hypotheses(
                Problem(substitute(claim, renamed)), *(term for term in hypotheses if is_stated(hypotheses[term]))
            ),
            tuple(term for term in hypotheses if not is_stated(hypotheses[term])),
            tuple(required),
            tuple(translation.presumptions),
            reasons=tuple(term for term, origin in hypotheses.items() if _is_checkable_reason(term, origin, ranges)),
            ranged=frozenset({term.name for term in ranges.below | ranges.above if term.op == "var"} | reals),
            quantified=frozenset(name.name for name in self.step.quantified),
        )

    def build_refutation_query(
        self,
        claim: Term,
        hypotheses: HypothesisOrigins,
        translation: TranslationAssumptions,
        blocker: RefutationBlocker,
        expired: HypothesisOrigins | None = None,
        variants: Iterable[Term] = (),
    ) -> RefutationQuery:
        obligation = self.build_obligation(claim, hypotheses, translation)
        problem, reals = obligation.problem, self._find_declared("real")
        ranges = BoundedVariables.from_hypotheses(add_hypotheses(Problem(problem.claim), *hypotheses).given)
        unranged = side_conditions.list_unranged_variables(
            problem, ranges, reals | {v.name for v in translation.fully_ranged}
        )
        bounded = BoundedVariables.from_hypotheses(problem.given).below
        exact = reals | obligation.quantified
        if self.step.is_explicit_claim:
            unranged, exact, reals = (
                [],
                {variable.name for variable in claim.free},
                {variable.name for variable in claim.free},
            )
        if len(unranged) > side_conditions.MAX_UNRANGED and not side_conditions.is_analytic_identity(claim):
            blocker = RefutationBlocker(blocker.reason or "the text gives no range for most of its variables")
        for hypothesis, origin in (expired or {}).items():
            self.origins.setdefault(to_text(hypothesis), origin)
        return RefutationQuery(
            obligation,
            blocker,
            tuple(
                side_conditions.make_bound_hypothesis(variable, problem.claim, "gt", ZERO)
                for variable in unranged
                if variable not in bounded
            ),
            tuple(
                side_conditions.iter_candidate_side_conditions(
                    problem.claim, unranged[: side_conditions.MAX_UNRANGED], ranges, exact, reals
                )
            ),
            tuple(expired or ()),
            variants=tuple(variants),
        )


def _is_checkable_reason(hypothesis: Term, origin: Origin, ranges: BoundedVariables[Term]) -> bool:
    """Return whether it is like "since p(1 - p) <= 1/8", where the text states the whole range of p."""
    if isinstance(origin, str) or origin.mood is not Mood.REASON or origin.is_range:
        return False
    return len(hypothesis.free) == 1 and hypothesis.free <= ranges.below & ranges.above


def _eliminate_intermediate_variables(
    claim: Term, hypotheses: HypothesisOrigins, integers: set[Term]
) -> HypothesisOrigins:
    """Eliminate the variables that `claim` lacks and that are only bounded: `a <= x <= b` becomes `a <= b`."""
    for variable in (v for v in get_free_variables(*hypotheses) if v not in claim.free and v.sort in (REAL, INTEGER)):
        constraints = [formula for formula in hypotheses if variable in formula.free]
        pairs = [(*pair, formula) for formula in constraints for pair in _to_bounds(formula)]
        lows = [(low, formula) for low, high, formula in pairs if high is variable and variable not in low.free]
        highs = [(high, formula) for low, high, formula in pairs if low is variable and variable not in high.free]
        if {formula for _, formula in (*lows, *highs)} != set(constraints) or (variable in integers and lows and highs):
            continue
        direct = {
            make_term("lt" if {one.op, other.op} & {"lt", "gt"} else "le", low, high): min(
                (hypotheses[other], hypotheses[one]) if high.free else (hypotheses[one], hypotheses[other]),
                key=is_stated,
            )
            for low, one in lows
            for high, other in highs
            if low is not high and (low.free or high.free)
        }
        hypotheses = merge_hypotheses(
            {formula: origin for formula, origin in hypotheses.items() if formula not in constraints}, direct
        )
    return hypotheses


def _to_bounds(relation: Term) -> list[tuple[Term, ...]]:
    """Return the (lower, upper) pairs of `relation`: one for an inequality, both orders for an equation."""
    upward, downward = relation.op in ("lt", "le", "eq"), relation.op in ("gt", "ge", "eq")
    return [*[relation.args] * upward, *[relation.args[::-1]] * downward]


def _select_connected(claim: Term, hypotheses: HypothesisOrigins) -> HypothesisOrigins:
    if has_linear_algebra(claim, *hypotheses):  # those have been selected, and may share only a dimension
        return hypotheses
    reached = claim.free
    for _ in range(4):
        reached = reached.union(*(formula.free for formula in hypotheses if formula.free & reached))
    return {formula: origin for formula, origin in hypotheses.items() if formula.free & reached}
