"""Select the facts that are relevant to one claim, unfold their definitions and instantiate the general ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from symvc.documents.formulas.declarations import ALL_NAMES, MARKS
from symvc.documents.formulas.surface_terms import (
    PROBABILITY_OPS,
    collect_atoms,
    get_symbol,
    instantiate_term,
    is_plain,
    iter_numeric_variables,
    make_binder,
    match_pattern,
    split_binder,
)
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.discourse.unfolding import Unfolder, is_recurrence
from symvc.elaboration.translation.guards import Binder, evaluate_condition
from symvc.kernel.trees import FUNCTION, get_conjuncts, iter_subterms
from symvc.syntax.surface import (
    CALCULUS_BINDERS,
    RANGE_BINDERS,
    RELATIONS,
    TRUE,
    Node,
    make_and,
    make_node,
)

MAX_INSTANCES = 8  # of one fact
MAX_PREMISES = 24
MAX_ESTABLISHED_CLAIMS, MAX_OPEN_CLAIMS = 8, 3  # of the earlier claims

NONRESTRICTING_KINDS = frozenset(
    {"real", "number", "parameter", "count", "length", "size", "euclidean", "log_base", "variable"}
    | {"appeal", "continued", "last_set", "initial", "space"}
)


class ClaimStatus(Enum):
    """The status of an earlier claim, which determines how later steps may use it."""

    PROVED = auto()
    CITED = auto()
    CONDITIONAL = auto()
    OPEN = auto()
    UNUSABLE = auto()  # refuted, disclaimed by the text, or not yet checked


type ClaimStatusLookup = Callable[[Fact], ClaimStatus]


@dataclass(frozen=True)
class Premise:
    formula: Node
    fact: Fact  # its origin, which says whether it is stated or only assumed
    is_accepted: bool = True  # False for an open claim, which is tried only once no proof is found without it
    generic: frozenset[Node] = frozenset()
    guard: Node = TRUE
    is_checked: bool = False  # it is a claim that the kernel proved

    def is_circular(self, claim: Node) -> bool:
        """Return whether it would prove `claim` only by repeating it."""
        return self.formula is claim and not self.is_checked and (bool(self.fact.steps) or not self.fact.is_stated)


def list_premises(context: StepContext, unfolder: Unfolder, get_claim_status: ClaimStatusLookup) -> list[Premise]:
    """Return the premises of `context`, newest first, so that truncation drops the oldest."""
    premises = []
    in_force = {
        (fact.formula, fact.generic, fact.guard) for fact in context.facts if fact.is_stated and fact.kind not in MARKS
    }
    for fact in reversed(context.facts):
        if fact.kind or (fact.is_definition and not is_recurrence(fact)):
            continue
        if fact.is_stated and unfolder.has_assumed_definition(
            make_node("and", fact.formula.args[-1] if fact.is_definition else fact.formula, fact.guard)
        ):
            fact = fact.as_assumed
        if fact.is_definition:
            equation = make_node("eq", fact.formula.args[0], unfolder(fact.formula.args[1]))
            premises.append(Premise(equation, fact, True, fact.generic, unfolder(fact.guard)))
        elif not fact.steps:
            premises.append(Premise(unfolder(fact.formula), fact, True, fact.generic, unfolder(fact.guard)))
        elif (status := get_claim_status(fact)) is not ClaimStatus.UNUSABLE:
            # A claim holds under the hypotheses of its own position, so those that have expired must be proved again.
            hypotheses = _list_hypotheses(fact, status)
            expired = [
                hypothesis
                for hypothesis in hypotheses
                if (hypothesis.formula, hypothesis.generic, hypothesis.guard) not in in_force
            ]
            conditions = [hypothesis.formula for hypothesis in expired if _is_condition(hypothesis, fact)]
            is_stated = status in (ClaimStatus.PROVED, ClaimStatus.CITED) and len(conditions) == len(expired)
            origin, guard = fact if is_stated else fact.as_assumed, unfolder(make_and(fact.guard, *conditions))
            is_checked = status in (ClaimStatus.PROVED, ClaimStatus.CONDITIONAL)
            is_accepted = status is not ClaimStatus.OPEN
            premises.append(Premise(unfolder(fact.formula), origin, is_accepted, fact.generic, guard, is_checked))
    return premises


@lru_cache(maxsize=256)
def _list_hypotheses(claim: Fact, status: ClaimStatus) -> list[Fact]:
    """Return the facts that `claim` may rest on. A proof used only stated ones, and no unparsed words."""
    hypotheses = [fact for fact in claim.hypotheses if fact.kind not in NONRESTRICTING_KINDS]
    if status is ClaimStatus.PROVED:
        hypotheses = [fact for fact in hypotheses if fact.is_stated and fact.kind not in MARKS]
    names = {name.name for name in (ALL_NAMES, *claim.formula.free, *claim.steps[0].readings[0].free)}
    for _ in range(3):
        related = (fact for fact in hypotheses if any(name.name in names for name in fact.names))
        names |= {name.name for fact in related for name in fact.formula.free - fact.generic}
    constrained = {name for fact in hypotheses if not fact.is_definition and not fact.kind for name in fact.names}
    return [
        fact
        for fact in hypotheses
        if any(name.name in names for name in fact.names)
        and (not fact.is_definition or is_recurrence(fact) or not fact.subjects.isdisjoint(constrained))
    ]


def _is_condition(hypothesis: Fact, claim: Fact) -> bool:
    is_relation = not hypothesis.kind and not hypothesis.is_definition and hypothesis.guard is TRUE
    return is_relation and not hypothesis.generic and hypothesis.names <= claim.formula.free


def iter_instances(premise: Premise, claim: Node, members: frozenset[Node]) -> Iterator[Premise]:
    """Yield `premise` for the terms of `claim`. `members` are the memberships that the text states."""
    patterns = [part for part in iter_subterms(premise.formula) if _is_atom(part) and part.free & premise.generic]
    if not patterns:
        yield from _instantiate_premise(premise, {}, (), members)
        return
    covering_patterns = [pattern for pattern in patterns if premise.generic & premise.formula.free <= pattern.free]
    patterns, instances = covering_patterns or patterns, dict[Premise, None]()
    for term, binders in _list_occurrences(claim):
        if len(instances) >= 2 * MAX_INSTANCES:
            break
        for pattern in patterns:
            values: dict[Node, Node] = {}
            if match_pattern(pattern, term, premise.generic, values) and _can_instantiate(premise, values, binders):
                instances |= dict.fromkeys(_instantiate_premise(premise, values, binders, members))
    yield from instances


def _instantiate_premise(
    premise: Premise, values: dict[Node, Node], binders: Sequence[Binder], members: frozenset[Node]
) -> Iterator[Premise]:
    """Yield the instances of `premise` for `values`.

    That an index is in its range, or a hypothesis in its class, is usually implicit. One instance assumes it.
    """
    formula, bound = (
        instantiate_term(premise.formula, values),
        premise.generic - set(iter_numeric_variables(premise.formula)),
    )
    explicit, implicit, is_violated = list[Node](), list[Node](), False
    for condition in get_conjuncts(premise.guard):
        concrete = instantiate_term(condition, values)
        holds = True if concrete in members else evaluate_condition(concrete, binders)
        is_violated |= holds is False
        if not holds:
            is_implicit = not bound.isdisjoint(condition.free) and not premise.fact.steps
            (implicit if is_implicit or concrete.op == "tex.in" else explicit).append(concrete)

    def create_instance(conditions: Sequence[Node], fact: Fact) -> Premise:
        closed = _quantify_over_binders(Node.make_implies(make_and(*conditions), formula), binders)
        return replace(premise, formula=closed, fact=fact, generic=frozenset(), guard=TRUE)

    if all(condition.op != "tex.in" for condition in implicit):
        yield create_instance([*explicit, *implicit], premise.fact)
    is_routine = all(condition.op in ("tex.in", "integer", "le", "ge", "lt", "gt") for condition in implicit)
    is_routine &= not any(map(_is_subset_membership, implicit))
    if (
        implicit
        and is_routine
        and not is_violated
        and all(guard.op != "integer" or guard.args[0].op != "div" for guard in implicit)
    ):
        yield create_instance(explicit, premise.fact.as_assumed)


def _is_subset_membership(condition: Node) -> bool:
    return condition.op == "tex.in" and condition.args[1].data == "setof"


def _is_atom(term: Node) -> bool:
    return term.op in ("apply", "abs", "tex.norm", "tex.inner", "tex.over", *PROBABILITY_OPS)


def _can_instantiate(premise: Premise, values: dict[Node, Node], binders: Sequence[Binder]) -> bool:
    """Return whether `values` are allowed: a bound for each fixed h does not apply to an h chosen from the sample."""
    if PROBABILITY_OPS.isdisjoint(premise.formula.ops):
        return True
    bound = {member for member, _ in binders}
    as_numbers = set(iter_numeric_variables(premise.formula))
    return all(
        value is variable or value in bound or variable in as_numbers or value.op == "num"
        for variable, value in values.items()
    )


@lru_cache(maxsize=16)
def _list_occurrences(term: Node) -> tuple[tuple[Node, tuple[Binder, ...]], ...]:
    return tuple(dict.fromkeys(_iter_occurrences(term, ())))


def _iter_occurrences(term: Node, binders: tuple[Binder, ...]) -> Iterator[tuple[Node, tuple[Binder, ...]]]:
    if _is_atom(term):
        yield term, binders
    if term.op == "tex.over":
        member, body, condition = split_binder(term)
        yield from _iter_occurrences(body, (*binders, (member, condition)))
        if _is_subset_membership(condition):  # the sum is translated as one over the whole set
            variable, _, membership = split_binder(condition.args[1])
            yield from _iter_occurrences(body, (*binders, (member, instantiate_term(membership, {variable: member}))))
    elif term.op in RANGE_BINDERS:
        member, body, *limits = term.args
        yield from _iter_occurrences(body, (*binders, (member, make_node("tex.span", member, *limits))))
    elif term.op not in PROBABILITY_OPS:  # the probability translator handles their arguments
        for arg in term.args:
            yield from _iter_occurrences(arg, binders)


def _quantify_over_binders(formula: Node, binders: Sequence[Binder]) -> Node:
    for member, condition in reversed(binders):
        formula = make_binder("forall", member, formula, condition) if member in formula.free else formula
    return formula


@lru_cache(maxsize=4096)
def _collect_formula_atoms(formula: Node) -> frozenset[Node]:
    if formula.op == "tex.over" and formula.data == "forall":
        member, body, _ = split_binder(formula)
        return frozenset(get_symbol(atom) if member in atom.free else atom for atom in _collect_formula_atoms(body)) - {
            member
        }
    atoms = collect_atoms(formula)
    sums = {atom for atom in atoms if atom.op == "tex.over" and atom.data in ("sum", "product")}
    return (atoms - sums).union(*map(_collect_sum_atoms, sums))


def _collect_sum_atoms(summation: Node) -> frozenset[Node]:
    member, body, condition = split_binder(summation)
    return _collect_formula_atoms(make_binder("forall", member, body, condition)) | (condition.free - {member})


def select_relevant_premises(
    claim: Node, premises: Sequence[Premise], members: frozenset[Node]
) -> tuple[list[Premise], list[Premise]]:
    """Return the direct premises, which mention only atoms of the claim and plain numbers, and the indirect ones."""

    def instantiate_premises(term: Node, general: Iterable[Premise]) -> list[Premise]:
        return [candidate for premise in general for candidate in iter_instances(premise, term, members)]

    summed = {part.args[0].name for part in iter_subterms(claim) if part.op in Node.binders - CALCULUS_BINDERS} - {
        v.name for v in claim.free
    }
    premises = drop_oldest_claims([candidate for candidate in premises if _is_relevant(candidate, claim)])
    candidates = list(dict.fromkeys(instantiate_premises(claim, premises)))
    candidates = [
        candidate
        for candidate in candidates
        if not any(v.name in summed for v in iter_numeric_variables(candidate.formula))
    ]
    candidates = [candidate for candidate in candidates if not _is_restatement(candidate.formula, claim)]
    reached, direct = _collect_formula_atoms(claim), dict[Premise, None]()
    reached |= set(map(get_symbol, reached))
    for _ in range(3):
        for candidate in candidates:
            atoms = _collect_formula_atoms(candidate.formula)
            is_inside = all(q in reached or get_symbol(q) in reached for q in atoms)
            is_scalar = all(q.op == "var" and q.sort != FUNCTION for q in atoms - reached) and not candidate.fact.steps
            if atoms and (is_inside or (is_scalar and atoms & reached)):
                direct[candidate], reached = None, reached | atoms
    indirect = dict[Premise, None]()
    for _ in range(2):
        for candidate in candidates:
            atoms = _collect_formula_atoms(candidate.formula)
            if candidate not in direct and any(
                q.op != "var" or q.sort == FUNCTION or q in candidate.fact.subjects for q in atoms & reached
            ):
                indirect[candidate] = None
        reached = reached.union(*(_collect_formula_atoms(candidate.formula) for candidate in indirect))
        candidates += instantiate_premises(
            make_and(*(candidate.formula for candidate in indirect)), (p for p in premises if p.generic)
        )[:40]
    indirect |= {
        candidate: None
        for candidate in candidates
        if indirect and candidate not in direct and _collect_formula_atoms(candidate.formula) <= reached
    }
    return list(direct)[:MAX_PREMISES], list(indirect)[:MAX_PREMISES]


def _is_relevant(premise: Premise, claim: Node) -> bool:
    """Return whether `premise` is relevant. An earlier claim about plain numbers is only if it shares a side with
    `claim`.
    """
    formula = premise.formula
    if not premise.fact.steps or formula.op not in RELATIONS:
        return True
    if not is_plain(formula):
        is_shared = formula.free <= claim.free or any(
            side.free and side in iter_subterms(claim) for side in formula.args
        )
        return is_shared or not (formula.free.isdisjoint(claim.free) or is_plain(claim))
    if not premise.is_accepted:
        return formula.args[0].free != formula.args[1].free and not formula.free.isdisjoint(claim.free)
    return any(side.free and side.free <= claim.free and side in iter_subterms(claim) for side in formula.args)


def drop_oldest_claims(premises: Sequence[Premise]) -> list[Premise]:
    """Return `premises` without the earlier claims beyond MAX_ESTABLISHED_CLAIMS and MAX_OPEN_CLAIMS."""
    established = [premise for premise in premises if premise.fact.steps and premise.is_accepted][
        MAX_ESTABLISHED_CLAIMS:
    ]
    still_open = [premise for premise in premises if premise.fact.steps and not premise.is_accepted][MAX_OPEN_CLAIMS:]
    return [premise for premise in premises if premise not in established and premise not in still_open]


def _is_restatement(premise: Node, claim: Node) -> bool:
    """Return whether `premise` may be a side of the rearrangement `claim`, which must be checked without it."""
    if claim.op not in ("implies", "iff") or premise.op not in RELATIONS or not is_plain(premise):
        return False
    return len(premise.free) > 1 and any(premise.free >= side.free for side in claim.args)
