"""Expectations that are conditioned on the past of an iteration, which the kernel does not have.

A step whose expectations all have one condition is read with the past fixed, and with plain expectations.
"""

from collections.abc import Iterator

from symvc.documents.formulas.surface_terms import (
    PROBABILITY_OPS,
    get_symbol,
    is_index,
    is_name,
    make_expectation,
    match_pattern,
)
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.discourse.unfolding import is_recurrence
from symvc.elaboration.translation.randomness import collect_outer_variables
from symvc.kernel.trees import iter_subterms, substitute
from symvc.syntax.surface import RELATIONS, Node, is_statement, make_node, make_tex_list, map_arguments

NO_CONDITION = make_tex_list()


def get_condition(expectation: Node) -> Node:
    """Return the list of what `expectation` is conditioned on: the names after its bar, or the t of E_t."""
    _, subscript, given = expectation.args
    if given.args and not any(map(is_statement, given.args)):
        return given
    is_time = len(subscript.args) == 1 and is_index(subscript.args[0]) and bool(subscript.free)
    return (
        subscript
        if is_time and not given.args and subscript.args[0].free.isdisjoint(_get_indices(expectation))
        else NO_CONDITION
    )


def _get_indices(expectation: Node) -> frozenset[Node]:
    """Return the i of E_i, which is a random index and not a time."""
    return frozenset(name for name in expectation.args[1].free if name.name in "ijI")


def list_conditions(formula: Node) -> set[Node]:
    return {get_condition(part) for part in iter_subterms(formula) if part.op in PROBABILITY_OPS}


def remove_conditions(formula: Node) -> Node:
    formula = map_arguments(formula, remove_conditions)
    if formula.op not in PROBABILITY_OPS or (condition := get_condition(formula)) is NO_CONDITION:
        return formula
    subscript = NO_CONDITION if condition is formula.args[1] else formula.args[1]
    return make_node(formula.op, formula.args[0], subscript, NO_CONDITION)


def list_iterates(context: StepContext) -> frozenset[Node]:
    recurrences = (fact for fact in context.facts if fact.is_definition and fact.generic and is_recurrence(fact))
    return frozenset(name for fact in recurrences for name in fact.subjects)


def fixes_past(claim: Node, context: StepContext) -> bool:
    """Return whether the expectations in `claim` have one condition, or an iterate stands both in and outside them."""
    conditions = list_conditions(claim)
    if len(conditions) != 1:
        return False
    averaged = frozenset().union(*(part.free for part in iter_subterms(claim) if part.op in PROBABILITY_OPS))
    iterates = (part for part in iter_subterms(claim) if is_name(part) and get_symbol(part) in list_iterates(context))
    outer = _list_outer_names(claim)
    is_mixed = any(
        iterate in outer and get_symbol(iterate) in averaged and iterate.args and iterate.args[-1].free
        for iterate in iterates
    )
    return conditions != {NO_CONDITION} or is_mixed


def _list_outer_names(term: Node) -> set[Node]:
    if term.op in PROBABILITY_OPS:
        return set()
    return {term}.union(*map(_list_outer_names, term.args))


def list_fixed_names(claim: Node, context: StepContext) -> frozenset[Node]:
    given = (get_symbol(item) for condition in list_conditions(claim) for item in condition.args if is_name(item))
    return list_iterates(context) | collect_outer_variables(claim) | set(given)


def iter_averaged_forms(hypothesis: Node, generic: frozenset[Node], claim: Node) -> Iterator[Node]:
    """Yield what a step with plain expectations may assume in place of `hypothesis`, which is like E[g | w] = m.

    These are the mean of each side, and for an equation, the mean of its inner product with each operand in `claim`.
    """
    if hypothesis.op not in RELATIONS or hypothesis.args[0].op != "tex.E":
        return
    left, right = hypothesis.args
    operand, condition = left.args[0], get_condition(left)
    if not PROBABILITY_OPS.isdisjoint(right.ops):
        return
    is_random = any(part.op == "apply" for part in iter_subterms(right))
    yield make_node(hypothesis.op, make_expectation(operand), make_expectation(right) if is_random else right)
    if hypothesis.op != "eq" or not is_name(operand):
        return
    for first, second in _iter_inner_products(claim):
        values: dict[Node, Node] = {}
        if match_pattern(operand, first, generic, values) and get_symbol(operand) not in second.free:
            times = {
                arg for part in iter_subterms(second) if part.op == "apply" for arg in part.args[1:] if is_index(arg)
            }
            if times <= set(first.args[1:]) and condition is not NO_CONDITION:
                factor = substitute(
                    second, {value: variable for variable, value in values.items() if value.op == "var"}
                )
                sides = (make_expectation(make_node("tex.inner", side, factor)) for side in (operand, right))
                yield make_node("eq", *sides)


def _iter_inner_products(claim: Node) -> Iterator[tuple[Node, Node]]:
    for part in iter_subterms(claim):
        if part.op == "tex.inner" and len(part.args) == 2:
            yield from ((part.args[0], part.args[1]), (part.args[1], part.args[0]))
        elif part.op == "mul" and len(part.args) > 1 and part.args[-2].op == "tex.transpose":
            yield from ((part.args[-2].args[0], part.args[-1]), (part.args[-1], part.args[-2].args[0]))
