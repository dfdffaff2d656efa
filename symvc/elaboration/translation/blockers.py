"""Find the reasons not to trust a counterexample: the text may constrain a quantity in words that were not parsed.

The main indicator is an *unmatched* quantity, one that occurs on one side only. Algebra rarely introduces or eliminates
a quantity, so the step probably depends on a fact about it.
"""

from collections.abc import Iterable, Sequence
from textwrap import shorten

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS, PROPERTIES
from symvc.documents.formulas.surface_terms import get_symbol, is_name, is_plain
from symvc.documents.prose.syntax import Mood
from symvc.elaboration.discourse.facts import DocumentStep, Fact, StepContext
from symvc.elaboration.discourse.unfolding import is_recurrence
from symvc.elaboration.translation.applicability import list_operands
from symvc.elaboration.translation.conventions import BoundedVariables
from symvc.elaboration.translation.obligations import RefutationBlocker, choose_strongest_blocker
from symvc.elaboration.translation.side_conditions import is_analytic_identity
from symvc.kernel.terms import Term
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.surface import RELATIONS, Node

ARROW_OPS = ("implies", "iff")
RESTRICTIONS = ("mentioned", "bounded", "underspecified")


def find_underspecified(
    step: DocumentStep, claim: Node, context: StepContext, definitions: Sequence[Fact]
) -> RefutationBlocker:
    """Return a blocker if a name in `claim` is underspecified. `claim` is the step with `definitions` unfolded."""
    if step.is_explicit_claim:
        return RefutationBlocker()
    names = claim.free | step.readings[0].free
    # Uncertainty about a name extends to the names that a hypothesis relates to it.
    relations = [fact for fact in context.facts if not fact.kind and not fact.steps and not fact.is_definition]
    related = names.union(*(f.names for f in relations if is_plain(f.formula) and not f.names.isdisjoint(names)))
    uncertain = {name for fact in definitions if not fact.is_stated for name in fact.subjects}
    certain = {name for fact in definitions if fact.is_stated and fact.mood is Mood.LET for name in fact.subjects}
    operands = {get_symbol(operand) for operand in list_operands(claim)}
    ranges = BoundedVariables.from_hypotheses(fact.formula for fact in relations)
    blockers = [RefutationBlocker(step.blocking_reason)]
    if any(fact.is_value and not fact.is_stated and fact.mood is not Mood.UNCERTAIN for fact in definitions):
        blockers.append(RefutationBlocker("it uses a value from earlier text, which may have changed"))
    for fact in context.facts:
        if ALL_NAMES in fact.subjects and fact.kind in MARKS:
            is_exempt = fact.kind != "tied" and not claim.free and not uncertain
            is_exempt |= _is_unaffected_by_mark(claim, fact.kind) or (fact.is_transient_mark and claim.op in ARROW_OPS)
            is_exempt |= fact.kind == "mentioned" and not step.is_standalone
            reason = "" if is_exempt else "words that may bear on it were not understood"
            blockers.append(RefutationBlocker(reason, unless_always_false=fact.kind != "tied" and not uncertain))
        elif fact.kind in PROPERTIES:
            for name in (name for name in related if any(name.name == subject.name for subject in fact.subjects)):
                blockers.append(
                    RefutationBlocker(f"what the text says of {name.name} could not be used", unless_always_false=True)
                )
        elif fact.subjects and fact.subjects <= related and is_name(fact.formula.args[0]):
            name = get_symbol(fact.formula.args[0])
            reason = f"what the text says of {name.name} was not understood"
            is_dependent = fact.kind == "defined" and any(
                v.name == o.name for v in names for o in fact.formula.args[1:]
            )
            is_half_ranged = fact.kind == "parameter" and name not in ranges.above | step.quantified
            is_restricted = (fact.kind in RESTRICTIONS or is_half_ranged) and name not in certain
            is_restricted &= not _is_unaffected_by_mark(
                claim, fact.kind if name in names and not is_half_ranged else "mentioned"
            )
            if (fact.kind in ("tied", "chosen") and name in names) or is_dependent:
                blockers.append(RefutationBlocker(reason))
            elif is_restricted or fact.kind in ("tied", "chosen") or (fact.kind == "member" and name in operands):
                blockers.append(RefutationBlocker(reason, unless_always_false=name not in uncertain))
            elif fact.is_definition and is_recurrence(fact) and _is_summed(name, claim):
                blockers.append(RefutationBlocker(f"the terms of {name.name} are tied together by a recurrence"))
    return choose_strongest_blocker(*blockers)


def _is_unaffected_by_mark(claim: Node, kind: str) -> bool:
    """Return whether a mark of `kind` cannot make `claim` true. No bound makes a false analytic identity true."""
    if is_analytic_identity(claim):
        return kind in ("mentioned", "bounded")
    return claim.op in ARROW_OPS and kind == "mentioned"


def _is_summed(sequence: Node, claim: Node) -> bool:
    return any(part.op in ("sum", "product", "tex.over") and sequence in part.free for part in iter_subterms(claim))


def find_unmatched_quantities(
    step: DocumentStep, claim: Term, hypotheses: Sequence[Term], fixed: frozenset[Term], opaque: set[Term]
) -> RefutationBlocker:
    """Return a blocker if `claim` may be a condition, or may depend on an unparsed fact about an unmatched quantity.

    `fixed` are the variables of the definitions that were used, and `opaque` are abstraction variables.
    """
    if step.is_explicit_claim or not claim.free:
        return RefutationBlocker()
    if claim.op not in (*RELATIONS, "implies", "iff"):
        return RefutationBlocker("it is not a single relation")
    left, right = claim.args
    reading = step.readings[0]
    unmatched = (left.free ^ right.free if claim.op != "implies" else right.free - left.free) - fixed
    unmatched |= (left.free - right.free) & opaque if claim.op == "implies" else frozenset()
    reason = f"the text may say more of {_format_names(unmatched)} than was understood"
    if unmatched & opaque:
        return RefutationBlocker(reason, is_uninformative=True)
    if step.is_standalone and claim.op in RELATIONS:
        if isolated_sides := [
            side
            for side, source_side in zip(claim.args, reading.args, strict=True)
            if is_name(source_side)
            and side in unmatched
            and not (step.is_asserted and _is_threshold(claim, hypotheses))
        ]:
            return RefutationBlocker(f"it may be a condition on {_format_names(isolated_sides)}", is_uninformative=True)
        if claim.op == "eq" and "equation" in step.cues:
            return RefutationBlocker("it may be an equation to solve", unless_always_false=True)
        if not step.is_asserted and ("condition" in step.cues or not step.is_announced):
            return RefutationBlocker("it may be a condition", unless_always_false=True)
        if "argument" in step.cues and (claim.op != "eq" or unmatched):
            return RefutationBlocker("it may rest on an argument in words", unless_always_false=True)
    if "chance" in step.cues and claim.op in RELATIONS and (step.is_standalone or unmatched or claim.op != "eq"):
        return RefutationBlocker("it may hold only on some event", unless_always_false=True)
    if not unmatched:
        return RefutationBlocker()
    if claim.op in ("implies", "iff"):
        return (
            RefutationBlocker()
            if all(_is_linked(v, claim, hypotheses, any_relation=claim.op != "iff") for v in unmatched)
            else RefutationBlocker(reason)
        )
    is_safe = _are_fully_specified(step, claim, hypotheses, unmatched) and not (
        opaque & claim.free and unmatched & right.free
    )
    return RefutationBlocker() if is_safe else RefutationBlocker(reason, unless_always_false=True)


def _are_fully_specified(
    step: DocumentStep, claim: Term, hypotheses: Sequence[Term], unmatched: frozenset[Term]
) -> bool:
    left, right = claim.args
    unlinked = {v for v in unmatched if not _is_linked(v, claim, hypotheses, any_relation=claim.op != "eq")}
    if not unlinked:
        return not step.is_standalone or step.is_asserted or any(v.sort == FUNCTION for v in unmatched)
    ranges = BoundedVariables.from_hypotheses(hypotheses)
    names = {v.name for v in step.quantified}
    is_ranged = all(v in ranges.below or v.name in names for v in unlinked)
    is_universal = all(v.name in names for v in unlinked) or "universal" in step.cues
    if not is_ranged:
        return False
    if (unmatched & left.free and unmatched & right.free) or (right.free and right.free <= unmatched):
        return False
    if step.is_standalone and not is_universal and not unlinked <= _collect_summed_variables(claim):
        return False
    return len(unlinked) == 1 or is_universal or (not right.free and claim.op != "eq")


def _collect_summed_variables(claim: Term) -> frozenset[Term]:
    return frozenset().union(*(part.free for part in iter_subterms(claim) if part.op in ("sum", "product")))


def _is_threshold(claim: Term, hypotheses: Sequence[Term]) -> bool:
    """Return whether one hypothesis relates all variables of `claim`, as a bound on a sample size does."""
    return len(claim.free) > 2 and any(hypothesis.free == claim.free for hypothesis in hypotheses)


def _is_linked(variable: Term, claim: Term, hypotheses: Sequence[Term], any_relation: bool) -> bool:
    """Return whether a hypothesis fixes `variable` or relates it to the other side of `claim`."""
    other = next(side for side in claim.args if variable not in side.free)
    for hypothesis in (candidate for candidate in hypotheses if variable in candidate.free):
        relation = next(
            part for part in reversed(list(iter_subterms(hypothesis))) if part.op in (*RELATIONS, "integer")
        )
        if relation.op == "eq" or (any_relation and not hypothesis.free.isdisjoint(other.free)):
            return True
    return False


def _format_names(variables: Iterable[Term | Node]) -> str:
    return ", ".join(shorten(name, 30, placeholder="...") for name in sorted(v.name for v in variables)[:3])
