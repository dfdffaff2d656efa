"""The hypotheses and conventions of a step whose variables have named distributions or are sub-Gaussian."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from symvc.documents.prose.distributions import LAW_MARK
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.problem_builder import Origin
from symvc.kernel.terms import (
    FUNCTION,
    ZERO,
    Term,
    eq,
    get_conjuncts,
    is_number,
    iter_subterms,
    make_term,
    replace_body,
)
from symvc.syntax.surface import Node


def split_law_hypothesis(hypothesis: Term, origin: Origin) -> Iterator[tuple[Term, Origin]]:
    """Yield the parts of `hypothesis`. A condition on a compound parameter, such as 0 < a**2, is only assumed."""
    if hypothesis.op == "every":
        index, formula, *limits = hypothesis.args
        for part, part_origin in split_law_hypothesis(formula, origin):
            yield (make_term("every", index, part, *limits) if index in part.free else part), part_origin
        return
    for part in (part for part in get_conjuncts(hypothesis) if part.free):
        is_compound = part.op in ("lt", "le") and any(side.args and side.op != "apply" for side in part.args)
        yield part, CONVENTION_ORIGIN if is_compound else origin


def remove_law_marks(context: StepContext, names: Collection[Node]) -> StepContext:
    """Return `context` without the marks that stand in for the distributions of `names`."""
    facts = (f for f in context.facts if f.formula.args[1:] != (LAW_MARK,) or f.formula.args[0] not in names)
    return replace(context, facts=tuple(facts))


def list_centring_conventions(hypotheses: Sequence[Term]) -> Iterator[tuple[Term, Origin]]:
    """Yield that each sub-Gaussian variable has mean 0, as many authors require, unless its mean is given."""
    bounds = [hypothesis for hypothesis in hypotheses if {"forall", "exp", "expect"} <= hypothesis.ops]
    equations = [hypothesis for hypothesis in hypotheses if "eq" in hypothesis.ops and hypothesis not in bounds]
    for bound in bounds:
        for mean in iter_subterms(bound):
            if mean.op != "expect" or mean.args[1].op != "apply" or mean in iter_subterms(*equations):
                continue
            if mean.free <= bound.free:
                yield eq(mean, ZERO), CONVENTION_ORIGIN
            elif bound.op == "every":
                yield replace_body(bound, eq(mean, ZERO)), CONVENTION_ORIGIN


def is_determined_by_laws(goal: Term, hypotheses: Sequence[Term]) -> bool:
    """Return whether `goal` is about fully specified distributions only, so that it cannot be a condition."""
    laws = [hypothesis for hypothesis in hypotheses if hypothesis.op == "distributed"]
    variables = goal.free.union(*(law.free for law in laws))
    functions = {variable for variable in variables if variable.sort == FUNCTION}
    is_single = len(laws) == 1 and functions == {laws[0].args[1].args[0]}
    return is_single and not any(map(is_number, variables))
