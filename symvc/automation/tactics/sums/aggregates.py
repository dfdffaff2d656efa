"""Accessors for sums and products, and goals as linear combinations of them. An *aggregate* is a sum or a product."""

from collections.abc import Callable
from dataclasses import dataclass

from symvc.automation.context import Context
from symvc.automation.order_rules import make_sign_relation
from symvc.automation.sum_rules import AGGREGATE_OPS
from symvc.kernel import ranges
from symvc.kernel.terms import (
    INFINITY,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    add,
    get_relation_difference,
    iter_subterms,
    make_between,
    make_number,
    make_term,
    make_variable,
    mul,
    ne,
    substitute,
)

MAX_EXPANDED_TERMS = 40  # the normal form expands a sum with at most this many terms


def find_aggregates(*terms: Term) -> list[Term]:
    """Return the outermost sums and products in `terms`."""
    parts = iter_subterms(*(term for term in terms if not term.ops.isdisjoint(AGGREGATE_OPS)), under_binders=False)
    return [part for part in parts if part.op in AGGREGATE_OPS]


def find_unexpanded_aggregates(context: Context, term: Term) -> list[Term]:
    return [aggregate for aggregate in find_aggregates(term) if get_expanded_length(context, aggregate) is None]


def get_expanded_length(context: Context, aggregate: Term) -> int | None:
    _, _, lo, hi = aggregate.args
    count = None if hi is INFINITY else context.normalize(hi - lo + 1)
    if count is None or count.op != "num" or count.data > MAX_EXPANDED_TERMS:
        return None
    return max(0, int(count.data))


def get_term_at(aggregate: Term, position: Term) -> Term:
    return substitute(aggregate.args[1], {aggregate.args[0]: position})


def replace_limits(aggregate: Term, lo: Term, hi: Term) -> Term:
    return make_term(aggregate.op, *aggregate.args[:2], lo, hi)


def make_body_context(context: Context, aggregate: Term) -> Context:
    index, _, lo, hi = aggregate.args
    return context.enter_binder(index, make_between(index, lo, hi))


def make_fresh_index(context: Context, template: Term, *avoid: Term) -> Term:
    """Return a conventionally named index that is not a variable or a summation index in `context` or `avoid`."""
    bound_indices = [part.args[0] for part in iter_subterms(*avoid) if part.op in AGGREGATE_OPS]
    candidates = (make_variable(name, template.sort) for name in (template.name, *"kjil") if "#" not in name)
    indices = (context.make_fresh_variable(candidate, *avoid, *bound_indices) for candidate in candidates)
    return min(indices, key=lambda index: len(index.name))


@dataclass(frozen=True)
class AtomCombination:
    """A term as a weighted sum of atoms plus a remainder."""

    weights: dict[Term, Term]
    remainder: Term


def to_atom_combination(term: Term, is_atom: Callable[[Term], bool]) -> AtomCombination:
    """Write `term` as a linear combination of its atoms. In a product, all atoms but one become part of the weight."""
    weights: dict[Term, list[Term]] = {}
    remainder = []

    def has_atom(part: Term) -> bool:
        return is_atom(part) or (part.op in ("add", "mul") and any(map(has_atom, part.args)))

    def visit_subterm(part: Term, weight: Term) -> None:
        if is_atom(part):
            weights.setdefault(part, []).append(weight)
        elif part.op == "pow" and part.args[1].op == "num" and part.args[1].data == 2 and is_atom(part.args[0]):
            visit_subterm(part.args[0], weight * part.args[0])
        elif not has_atom(part):
            remainder.append(weight * part)
        elif part.op == "add":
            for arg in part.args:
                visit_subterm(arg, weight)
        else:
            position = max(position for position, arg in enumerate(part.args) if has_atom(arg))
            visit_subterm(part.args[position], mul(weight, *part.args[:position], *part.args[position + 1 :]))

    visit_subterm(term, ONE)
    return AtomCombination({atom: add(*parts) for atom, parts in weights.items()}, add(*remainder))


def to_sum_combination(context: Context, goal: Term) -> AtomCombination:
    return to_atom_combination(
        get_relation_difference(goal), lambda part: part.op == "sum" and get_expanded_length(context, part) is None
    )


def simplify_in_context(context: Context, term: Term) -> Term:
    """Return an equal term that is more readable after a substitution, preserving binomial coefficients."""
    if term.op in RELATIONS:
        return make_term(term.op, *(simplify_in_context(context, side) for side in term.args))
    if term.op in ("add", "mul"):
        parts = [simplify_in_context(context, arg) for arg in term.args]
        term = add(*parts) if term.op == "add" else ZERO if ZERO in parts else mul(*parts)
    elif term.op in ("pow", "binomial", "factorial", "exp", "log", "apply", "abs"):
        term = make_term(term.op, *(simplify_in_context(context, arg) for arg in term.args))
    if not term.args or not term.ops.isdisjoint(AGGREGATE_OPS):
        return term
    normal = context.normalize(term)
    return normal if normal.size <= term.size and normal.ops <= term.ops | {"num", "mul"} else term


def collect_like_terms(context: Context, goal: Term) -> Term:
    """Return `goal` as `0 R g` with like terms cancelled, leaving its sums and binomials in written form."""

    def cancel_terms(term: Term) -> Term:
        weights, constant = ranges.decompose_linear(simplify_in_context(context, term))
        addends = [make_number(weight) * part for part, weight in weights.items()]
        return simplify_in_context(context, add(*addends, make_number(constant)))

    form = to_atom_combination(
        get_relation_difference(goal),
        lambda part: part.op in AGGREGATE_OPS and get_expanded_length(context, part) is None,
    )
    weighted = ((cancel_terms(weight), aggregate) for aggregate, weight in form.weights.items())
    nonzero_terms = (weight * aggregate for weight, aggregate in weighted if context.normalize(weight) is not ZERO)
    return make_sign_relation(goal.op, add(*nonzero_terms, cancel_terms(form.remainder)))


def list_divisor_conditions(term: Term) -> list[Term]:
    powers = (part.args for part in iter_subterms(term, under_binders=False) if part.op == "pow")
    return [ne(0, base) for base, exponent in powers if exponent.op == "num" and exponent.data < 0]
