"""Edit the tables of a sampled model so that its variables are adapted and have the conditional means that are assumed.

Random tables seldom meet such hypotheses. The caller evaluates the hypotheses again, so an edit may fail.
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from flint import fmpq

from symvc.kernel.evaluator import PRECISIONS
from symvc.kernel.probability.models import FiniteModel, ModelEvaluator
from symvc.kernel.terms import ZERO, Term, is_number, iter_subterms

type Bindings = tuple[tuple[Term, Any], ...]


def repair_processes(model: FiniteModel, hypotheses: Sequence[Term], goal: Term, is_tree: bool) -> None:
    """If `is_tree`, first make each filtration that of a binary tree, whose root is at time 0."""
    for history in iter_subterms(goal, *hypotheses) if is_tree else ():
        if history.op == "history" and history.args[2] is ZERO:
            _make_binary_tree(model, *history.args[1].args)
    for op in ("determined", "posterior"):
        for hypothesis in hypotheses:
            for formula, bindings in _iter_instances(model, hypothesis, ()) if op in hypothesis.ops else ():
                if formula.op == op:
                    _copy_within_cells(model, formula, bindings)
                elif formula.op == "eq" and op == "posterior":
                    _set_conditional_mean(model, formula, bindings)


def _make_binary_tree(model: FiniteModel, outcome: Term, application: Term) -> None:
    points = model.get_elements(outcome.sort)
    depth = (len(points) - 1).bit_length()
    for time in range(depth + 1):
        for point in points:
            _get_tables(model)[application.args[0], (fmpq(time), point)] = fmpq(point.number >> (depth - time))


def _get_tables(model: FiniteModel) -> dict[Any, Any]:
    return cast(dict[Any, Any], model.tables)


def _make_evaluator(model: FiniteModel, bindings: Bindings) -> ModelEvaluator:
    """Return a new evaluator, since one that exists has cached values from before the last edit."""
    evaluator = ModelEvaluator(model, PRECISIONS[0])
    for variable, value in bindings:
        evaluator = evaluator.bind_index(variable, value)
    return evaluator


def _iter_instances(model: FiniteModel, formula: Term, bindings: Bindings) -> Iterator[tuple[Term, Bindings]]:
    """Yield the atomic formulas that `formula` requires. The latest time comes first, as in backward induction."""
    evaluator = _make_evaluator(model, bindings)
    match formula.op, formula.args:
        case "forall", (variable, body):
            for inner in reversed(list(evaluator.iter_bindings(formula))):
                value = int(inner.evaluate_rational(variable).p) if is_number(variable) else inner.bindings[variable]
                yield from _iter_instances(model, body, (*bindings, (variable, value)))
        case "implies", (condition, consequence):
            if evaluator.evaluate_formula(condition):
                yield from _iter_instances(model, consequence, bindings)
        case "and", parts:
            for part in parts:
                yield from _iter_instances(model, part, bindings)
        case _:
            yield formula, bindings


def _set_value(evaluator: ModelEvaluator, application: Term, value: fmpq) -> None:
    function, *arguments = application.args
    row = tuple(evaluator.evaluate_rational(a) if is_number(a) else evaluator.evaluate_element(a) for a in arguments)
    _get_tables(evaluator.model)[function, row] = value


def _copy_within_cells(model: FiniteModel, formula: Term, bindings: Bindings) -> None:
    labels, *keys = formula.args
    outcome, application = labels.args
    evaluator = _make_evaluator(model, bindings)
    values: dict[tuple[fmpq, ...], fmpq] = {}
    for point in model.get_elements(outcome.sort) if application.op == "apply" else ():
        inner = evaluator.bind_index(outcome, point)
        value = values.setdefault(evaluator.evaluate_keys(keys, point), inner.evaluate_rational(application))
        _set_value(inner, application, value)


def _set_conditional_mean(model: FiniteModel, equation: Term, bindings: Bindings) -> None:
    mean, target = equation.args if equation.args[0].op == "expect" else equation.args[::-1]
    if mean.op != "expect" or mean.args[2].op != "posterior":
        return
    variable, body, law = mean.args
    evaluator = _make_evaluator(model, bindings)
    if target.op == "apply" and "element" in target.ops:
        _set_value(evaluator, target, evaluator.evaluate_rational(mean))
    elif body.op == "apply":
        shift = evaluator.evaluate_rational(target) - evaluator.evaluate_rational(mean)
        for point, _ in evaluator.evaluate_law(law):
            inner = evaluator.bind_index(variable, point)
            _set_value(inner, body, inner.evaluate_rational(body) + shift)
