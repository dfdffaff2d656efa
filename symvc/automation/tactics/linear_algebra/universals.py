"""Instantiate quantified facts at the indices and the points that a goal mentions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from symvc.automation.context import Context
from symvc.automation.tactics.linear_algebra.subterms import iter_operand_pairs, list_free_subterms
from symvc.kernel.linear_algebra.language import has_linear_algebra, is_matrix
from symvc.kernel.terms import ZERO, Term, add, get_conjuncts, get_guard_bounds, is_number, iter_subterms
from symvc.kernel.theorem import Theorem

MAX_ROUNDS, MAX_VALUES, MAX_INSTANCES = 3, 6, 40
INDEXED_OPS = frozenset({"apply", "matrix_apply", "eigenvalue", "basis", "contains", "projection", "entry"})

type Slot = tuple[object, ...]  # an operator or a function, and the position of an argument


class Pattern(NamedTuple):
    """An occurrence of the quantified variable plus `offset` as an argument."""

    slot: Slot
    offset: Term


def _iter_arguments(term: Term) -> Iterator[tuple[Slot, Term]]:
    if term.op in ("apply", "matrix_apply"):
        yield from (((term.args[0], position), arg) for position, arg in enumerate(term.args) if position)
    elif term.op in INDEXED_OPS:
        yield (term.op, term.data, *term.args[:-1]), term.args[-1]
    elif term.op in ("gradient", "hessian", "has_gradient", "has_hessian", "subgradient"):
        variable, body, point = term.args[:3]
        slots = (slot for part in iter_subterms(body) for slot, arg in _iter_arguments(part) if arg is variable)
        yield from ((slot, point) for slot in slots)


@lru_cache(maxsize=1024)
def _list_patterns(universal: Term) -> list[Pattern]:
    variable, body = universal.args
    patterns = []
    for slot, argument in (pair for part in iter_subterms(body) for pair in _iter_arguments(part)):
        if argument is variable:
            patterns.append(Pattern(slot, ZERO))
        elif argument.op == "add" and variable in argument.args:
            offset = add(*(arg for arg in argument.args if arg is not variable))
            patterns += [Pattern(slot, offset)] * (not offset.free)
    return list(dict.fromkeys(patterns))


@lru_cache(maxsize=2048)
def _list_arguments(formula: Term) -> list[tuple[Slot, Term]]:
    pairs = (pair for part in iter_subterms(formula) for pair in _iter_arguments(part))
    return [(slot, _fold_constants(argument)) for slot, argument in pairs if argument.free <= formula.free]


def _fold_constants(term: Term) -> Term:
    return add(*term.args) if term.op == "add" else term


def relates_consecutive_terms(universal: Term) -> bool:
    slots = [pattern.slot for pattern in _list_patterns(universal)]
    return len(set(slots)) < len(slots)


def is_recurrence(universal: Term) -> bool:
    """Return whether `universal` relates two terms of a sequence by an equation."""
    body = universal.args[1]
    conclusions = get_conjuncts(body.args[1] if body.op == "implies" else body)
    return any(part.op in ("eq", "matrix_eq") for part in conclusions) and relates_consecutive_terms(universal)


def _list_values(universal: Term, formulas: Sequence[Term], is_eager: bool) -> list[Term]:
    """Return the values at which `universal` mentions a subterm of `formulas`.

    Unless `is_eager`, a recurrence is instantiated only where `formulas` have all of its terms of the sequence.
    """
    variable, patterns = universal.args[0], _list_patterns(universal)
    matches: dict[Term, set[Pattern]] = {}
    for slot, argument in (pair for formula in formulas for pair in _list_arguments(formula)):
        if argument.sort == variable.sort or (is_number(argument) and is_number(variable)):
            for pattern in (pattern for pattern in patterns if pattern.slot == slot):
                value = argument if pattern.offset is ZERO else argument - pattern.offset
                matches.setdefault(value, set()).add(pattern)
    if is_recurrence(universal):
        sequence = [p for p in patterns if sum(other.slot == p.slot for other in patterns) > 1]
        latest = max(sequence, key=lambda pattern: pattern.offset.data if pattern.offset.op == "num" else 0)
        required = {latest} if is_eager else {pattern for pattern in sequence if pattern.slot == latest.slot}
        return [value for value, matched in matches.items() if required <= matched][:MAX_VALUES]
    if not matches and "pow" in universal.ops and (first := get_guard_bounds(*universal.args)[0]) is not None:
        return [first]  # one instance of a bound on a norm shows the sign of the bound
    if not patterns:
        matches |= {
            other: set()
            for other in formulas[0].free
            if other.sort == variable.sort and other.name.rstrip("'") == variable.name
        }
    if is_matrix(variable) and (is_eager or not matches):
        traces = (term for term in list_free_subterms(*formulas) if term.op == "trace")
        operands = (operand for trace in traces for pair in iter_operand_pairs(trace) for operand in pair)
        matches |= {operand: set() for operand in operands if operand.sort == variable.sort}
    return list(matches)[:MAX_VALUES]


def add_instances(context: Context, goal: Term, is_eager: bool = False) -> Context:
    """Return `context` with instances of its quantified facts that are about the subterms of `goal`."""
    return context.get_or_compute(("instances", goal, is_eager), lambda: _add_instances(context, goal, is_eager))


def _add_instances(context: Context, goal: Term, is_eager: bool) -> Context:
    universals = [fact for formula, fact in context.facts.items() if formula.op == "forall"]
    if not universals:
        return context
    formulas = [goal, *(formula for formula in context.facts if formula.op != "forall" and has_linear_algebra(formula))]
    instances: dict[Term, Theorem] = {}
    visited: set[tuple[Theorem, Term]] = set()
    for round_index in range(MAX_ROUNDS):
        known_count = len(instances)
        for fact in universals:
            if is_recurrence(fact.conclusion) and round_index:
                continue
            is_unfolding = is_eager and is_recurrence(fact.conclusion)
            for value in _list_values(fact.conclusion, [goal] if is_unfolding else formulas, is_eager):
                if (fact, value) not in visited and len(instances) < MAX_INSTANCES:
                    visited.add((fact, value))
                    for instance in context.instantiate_fact(fact, value):
                        instances.setdefault(instance.conclusion, instance)
                        universals += [instance] * (instance.conclusion.op == "forall")
        formulas += [formula for formula in list(instances)[known_count:] if formula.op in ("eq", "matrix_eq")]
    new = [fact for formula, fact in instances.items() if formula.op != "forall" and formula not in context.facts]
    return context.with_theorems(*new) if new else context
