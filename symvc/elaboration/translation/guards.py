"""Evaluate the conditions on an index under which a general fact is instantiated for one term of a claim."""

from collections import Counter
from collections.abc import Sequence

from symvc.documents.formulas.surface_terms import ORDER_RELATIONS, is_index
from symvc.kernel.trees import substitute
from symvc.syntax.surface import INFINITY, ONE, TRUE, Node

type Binder = tuple[Node, Node]  # a bound variable, and the condition on it


def evaluate_condition(condition: Node, binders: Sequence[Binder]) -> bool | None:
    """Return whether `condition` holds throughout the ranges of `binders`, or None if its form does not tell."""
    if condition is TRUE or any(condition is binder_condition for _, binder_condition in binders):
        return True
    if condition.op == "integer":
        return True if is_index(condition.args[0]) and _is_bound(condition, binders) else None
    if condition.op not in ORDER_RELATIONS:
        return None
    low, high = condition.args[::-1] if condition.op in ("gt", "ge") else condition.args
    for index, limits in reversed(binders):
        slope = _linearize(high)[index] - _linearize(low)[index]
        if slope and limits is TRUE:
            return True  # a sum with no limits runs over the indices that the text gives
        if slope and limits.op == "tex.span" and (endpoint := limits.args[1 if slope > 0 else 2]) is not INFINITY:
            low, high = substitute(low, {index: endpoint}), substitute(high, {index: endpoint})
    difference = _linearize(high)
    difference.subtract(_linearize(low))
    if any(coefficient for term, coefficient in difference.items() if term is not ONE):
        return None
    return difference[ONE] > 0 if condition.op in ("lt", "gt") else difference[ONE] >= 0


def _is_bound(condition: Node, binders: Sequence[Binder]) -> bool:
    return condition.free <= {index for index, _ in binders}


def _linearize(term: Node) -> Counter[Node]:
    """Return the integer coefficient of each summand of `term`. That of ONE is its constant part."""
    coefficients: Counter[Node] = Counter()
    if term.op == "num" and term.data.q == 1:
        coefficients[ONE] = int(term.data.p)
    elif term.op == "neg":
        coefficients.subtract(_linearize(term.args[0]))
    elif term.op == "add":
        for summand in term.args:
            coefficients.update(_linearize(summand))
    else:
        coefficients[term] = 1
    return coefficients
