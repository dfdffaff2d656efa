"""Resolve the hypotheses of a step on arrays, and select those that are connected to its claim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import PROBABILITY_OPS, get_symbol, is_name
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.shapes.table import get_root
from symvc.elaboration.translation.arrays.resolution import ArrayResolver
from symvc.elaboration.translation.arrays.statements import ArrayStatements, ShapedPremise
from symvc.elaboration.translation.premises import Premise
from symvc.kernel.trees import FUNCTION, iter_subterms
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.surface import Node

MAX_ESTABLISHED_CLAIMS, MAX_OPEN_CLAIMS = 8, 3


@dataclass(frozen=True)
class ResolvedPremise:
    premise: Premise
    formula: Node | None  # None if it could not be resolved
    blocking_reasons: tuple[str, ...] = ()
    defined: Node | None = None  # the sequence of which it is the recurrence

    @property
    def fact(self) -> Fact:
        return self.premise.fact

    @property
    def symbols(self) -> frozenset[Node]:
        return (self.premise.formula if self.formula is None else self.formula).free - self.premise.generic

    @property
    def objects(self) -> frozenset[Node]:
        """Its symbols that are not numbers."""
        if self.formula is None:
            return frozenset(name for name in self.symbols if not Spelling.SUBSCRIPT.matches(name.name))
        return list_objects(self.formula) & self.symbols


def list_objects(formula: Node) -> frozenset[Node]:
    """Return the arrays, sets, sequences and functions that are free in the resolved `formula`."""
    wrapped = (part.args[0] for part in iter_subterms(formula) if part.op in ("tex.array", "tex.convex_set"))
    return formula.free & {*map(get_symbol, wrapped), *(name for name in formula.free if name.sort == FUNCTION)}


def resolve_premise(shaped: ShapedPremise, resolver: ArrayResolver) -> ResolvedPremise:
    """Resolve `shaped`. If that rests on a convention, the premise is only assumed."""
    premise = shaped.premise
    try:
        formula = resolver.resolve(get_root(shaped.constraints))
    except UnsupportedNotationError:
        return ResolvedPremise(premise, None)
    if resolver.presumptions:
        premise = replace(premise, fact=premise.fact.as_assumed)
    defined = get_symbol(shaped.premise.fact.formula.args[0]) if shaped.is_recurrence else None
    return ResolvedPremise(premise, formula, tuple(resolver.blocking_reasons), defined)


def select_hypotheses(
    claim: Node, hypotheses: Sequence[ResolvedPremise], statements: ArrayStatements
) -> list[ResolvedPremise]:
    """Return those of `hypotheses` that a chain of shared symbols connects to the resolved `claim`."""
    general = {item.premise.formula for item in hypotheses if item.premise.generic}
    candidates = [
        item
        for item in hypotheses
        if item.premise.generic
        or item.premise.formula not in general
        or (item.fact.is_stated and _has_only_known_indices(item, claim))
    ]
    counts = {*statements.table.names.dimensions.values()}
    counts |= {fact.formula.args[1] for fact in statements.context.facts if fact.kind == "length"}
    counts |= {name for name in claim.free if Spelling.GENERIC_INDEX.matches(name.name)}
    if PROBABILITY_OPS.isdisjoint(claim.ops):  # a bound on a random variable makes it integrable
        candidates = [item for item in candidates if not _is_slack_bound(item, claim, candidates)]
    selected: dict[ResolvedPremise, None] = {}
    reached = claim.free | set(statements.table.names.dimensions.values())
    while new := [
        item for item in candidates if item not in selected and _is_connected(item, reached, claim.free - counts)
    ]:
        selected |= dict.fromkeys(new)
        reached = reached.union(*(item.symbols for item in new))
    return [item for item in candidates if item in selected]


def _has_only_known_indices(item: ResolvedPremise, claim: Node) -> bool:
    return all(name in claim.free for name in item.symbols if Spelling.GENERIC_INDEX.matches(name.name))


def _is_connected(item: ResolvedPremise, reached: frozenset[Node], parameters: frozenset[Node]) -> bool:
    if item.defined is not None:
        return item.defined in reached
    if item.formula is None:
        names = {name.name for name in reached}
        return any(name.name in names for name in item.objects) or (
            not item.objects and not item.symbols.isdisjoint(reached)
        )
    if not item.objects:
        return not item.symbols.isdisjoint(reached)
    return not item.objects.isdisjoint(reached) or not item.symbols.isdisjoint(parameters)


def _is_slack_bound(item: ResolvedPremise, claim: Node, hypotheses: Iterable[ResolvedPremise]) -> bool:
    """Return whether `item` is like ||x|| <= R, where nothing else depends on how large R is."""
    formula = item.premise.formula
    formula = formula.args[1] if formula.op == "implies" else formula
    if formula.op != "le" or not item.objects or item.formula is None:
        return False
    bound = formula.args[1]
    bound = bound.args[0] if bound.op == "pow" and bound.args[1].op == "num" else bound
    if bound.op != "var" or bound in claim.free or bound in formula.args[0].free or bound in item.objects:
        return False
    others = (other.premise.formula for other in hypotheses if other.premise.formula is not item.premise.formula)
    return all(_is_sign_condition(other) for other in others if bound in other.free)


def _is_sign_condition(formula: Node) -> bool:
    low, high = (
        formula.args[::-1]
        if formula.op in ("gt", "ge")
        else formula.args
        if formula.op in ("lt", "le")
        else (formula, formula)
    )
    return not low.free and is_name(high)


def select_claims(
    claim: Node, claims: Sequence[ResolvedPremise], hypotheses: Sequence[ResolvedPremise]
) -> Iterator[ResolvedPremise]:
    """Yield the newest earlier claims that share an object with `claim`, and have none beyond its `hypotheses`."""
    own = list_objects(claim)
    known = own.union(*(item.objects for item in hypotheses))
    remaining = {True: MAX_ESTABLISHED_CLAIMS, False: MAX_OPEN_CLAIMS}
    for item in claims:
        is_shared = (
            not item.objects.isdisjoint(own) if own and item.objects else not item.symbols.isdisjoint(claim.free)
        )
        is_known = item.formula is None or item.objects <= known or not item.premise.is_accepted
        if is_shared and is_known and remaining[item.premise.is_accepted]:
            remaining[item.premise.is_accepted] -= 1
            yield item
