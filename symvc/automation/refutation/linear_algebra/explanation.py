"""Describe a countermodel so that a reader can repeat the computation."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from flint import arb, fmpq

from symvc.automation.refutation.linear_algebra.maximizers import ApproximateEvaluator
from symvc.automation.refutation.linear_algebra.structure import ProblemStructure
from symvc.kernel.definedness import encode_truth, get_definedness_condition
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.linear_algebra.countermodel import MatrixCountermodel
from symvc.kernel.linear_algebra.evaluator import MatrixEvaluator, flatten_value
from symvc.kernel.linear_algebra.language import is_matrix
from symvc.kernel.linear_algebra.models import Ball, Box, MatrixModel, get_coordinate
from symvc.kernel.linear_algebra.residuals import make_simplifier
from symvc.kernel.linear_algebra.values import Number
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles import balls
from symvc.kernel.probability.models import ModelAtom
from symvc.kernel.sorts import MatrixSort
from symvc.kernel.terms import (
    FALSE,
    FUNCTION,
    RELATIONS,
    Sort,
    Term,
    coerce_term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_term,
    make_variable,
    substitute,
)
from symvc.printing.prose import ProseLine, make_prose_line
from symvc.printing.written_form import to_written_form

COMPARISONS = frozenset({*RELATIONS, "matrix_eq", "loewner_le", "loewner_lt", "loewner_ge", "loewner_gt"})
NORM_NAMES = frozendict({1: "the l1 norm", 2: "the Euclidean norm", None: "the maximum norm"})
PARAMETER_NAMES = "xyzuvw"
MAX_EXACT_SIZE, DIGITS = 12, 6  # a longer irrational value is printed in decimal

type Fragments = list[str | Term]


def describe_search(model_count: int) -> ProseLine:
    if model_count:
        return make_prose_line(f"No proof was found. None of {model_count:,} small models refutes the claim.")
    return make_prose_line("No proof was found. No small model was found that meets the hypotheses.")


def explain_countermodel(countermodel: MatrixCountermodel) -> tuple[dict[str, Term], tuple[ProseLine, ...]]:
    """Return the value of each number, matrix and function by its name, and sentences for everything else."""
    model = countermodel.model
    with balls.WorkingPrecision(PRECISIONS[0]):
        evaluator = ApproximateEvaluator(model, countermodel.find_maximizer)
        witness = {name: coerce_term(size) for name, size in model.dimensions.items()}
        lines = list(_describe_norms(model))
        for variable in get_free_variables(*model.values):
            if is_number(variable) or is_matrix(variable):
                witness[variable.name] = _value_to_term(model.values[variable])
            else:
                lines.append(_describe_variable(model, variable))
        for head, key in sorted(model.tables, key=_get_row_order):
            name, value = _describe_row(evaluator, head, key)
            witness[name] = value
        for head in model.recurrences:
            condition = f" at indices above {model.horizon}" if model.index_positions.get(head) else ""
            lines.append(make_prose_line(make_variable(head.args[0].name), f" follows its definition{condition}."))
        with suppress(UndecidedError, UndefinedError, KeyError):
            lines += _describe_failure(evaluator, countermodel)
    return witness, tuple(lines)


def _number_to_term(number: Number) -> Term:
    term = coerce_term(number)
    return to_written_form(term if term.free or term.op == "num" else make_simplifier().normalize_term(term))


def _value_to_term(value: Any) -> Term:
    entries = list(map(_number_to_term, flatten_value(value)))
    if type(value) is not tuple:
        return entries[0]
    return make_term("explicit_matrix", *entries, data=MatrixSort(len(value), len(value[0])))


def _format_element(element: Any) -> str:
    if not isinstance(element, ModelAtom):
        return f"({', '.join(_format_element(entry) for entry in element if entry is not None)})"
    if element.sort.kind == "toss":
        return str(1 - 2 * element.number)
    prefix = "omega" if element.sort.kind == "outcome" else str(element.sort.of)[0].lower()
    return f"{prefix}_{element.number + 1}"


def _get_row_order(cell: tuple[Term, tuple[Hashable, ...]]) -> tuple[Any, ...]:
    head, key = cell
    return head.args[0].name, [(0, x) if type(x) is fmpq else (1, repr(x)) for x in key]


def _describe_row(evaluator: MatrixEvaluator, head: Term, key: tuple[Hashable, ...]) -> tuple[str, Term]:
    """Return a name such as `x[1]` or `f(x)` for a row of a function, and its value."""
    model = evaluator.model
    sequence_names = {sequence.args[0].name for sequence in model.index_positions}  # `x[1]` must not be ambiguous
    names = (
        f"{name}{"'" * primes}"
        for primes in count()
        for name in PARAMETER_NAMES
        if name not in sequence_names or primes
    )
    indices, arguments = [], []
    coordinates: list[Term] = []
    for position, (parameter, actual) in enumerate(zip(head.args[1:], key, strict=True)):
        if position in model.index_positions.get(head, ()):
            indices.append(f"{model.horizon + 1}, ..." if actual is None else str(actual))
        elif actual is not None:
            arguments.append(_format_element(actual))
        else:
            arguments.append(name := next(names))
            coordinates += _make_coordinates(name, evaluator.make_value(parameter, fmpq))
    name = head.args[0].name + (f"[{', '.join(indices)}]" if indices else "")
    renaming = {get_coordinate(position): coordinate for position, coordinate in enumerate(coordinates)}
    entries = [substitute(coerce_term(entry), renaming) for entry in flatten_value(model.tables[head, key])]
    value = _value_to_term(evaluator.make_value(head, entries.__getitem__))
    return name + (f"({', '.join(arguments)})" if arguments else ""), value


def _make_coordinates(name: str, value: Any) -> list[Term]:
    if type(value) is not tuple:
        return [make_variable(name)]
    function, is_vector = make_variable(name, FUNCTION), len(value[0]) == 1
    positions = [(i,) if is_vector else (i, j) for i, row in enumerate(value, 1) for j, _ in enumerate(row, 1)]
    return [make_term("apply", function, *map(coerce_term, position)) for position in positions]


def _describe_norms(model: MatrixModel) -> Iterator[ProseLine]:
    for name, (exponent, factor) in model.norms.items():
        multiple = "" if factor == 1 else f"{factor} times "
        yield make_prose_line(f"The norm{f' {name}' if name else ''} is {multiple}{NORM_NAMES[exponent]}.")


def _describe_variable(model: MatrixModel, variable: Term) -> ProseLine:
    value, name, sort = model.values[variable], make_variable(variable.name), variable.sort
    if isinstance(value, Ball):
        return make_prose_line(t"{name} is the ball of radius {value.radius} around {_value_to_term(value.center)}.")
    if isinstance(value, Box):
        intervals = (
            f"{'(-oo' if lo is None else f'[{lo}'}, {'oo)' if hi is None else f'{hi}]'}" for lo, hi in value.ranges
        )
        return make_prose_line(name, f" is {' x '.join(intervals)}.")
    if isinstance(sort, Sort) and sort.kind == "law":
        weights = zip(value, map(_format_element, model.get_elements(sort.of)), strict=True)
        return make_prose_line(f"Put probability {', '.join(f'{weight} on {point}' for weight, point in weights)}.")
    return make_prose_line(name, f" is {_format_element(value)}.")


def _describe_failure(evaluator: MatrixEvaluator, countermodel: MatrixCountermodel) -> Iterator[ProseLine]:
    claim = countermodel.problem.claim
    atom = _find_false_atom(evaluator, claim)
    if atom.op not in COMPARISONS:
        goals = (goal.atom for goal in ProblemStructure(countermodel.problem).goals)
        known_goals = (
            goal for goal in goals if all(x.sort == FUNCTION or x in evaluator.model.values for x in goal.free)
        )
        atom = next((goal for goal in known_goals if goal.op in RELATIONS and _is_false(evaluator, goal)), atom)
    if _is_false(evaluator, get_definedness_condition(lower_term(atom))):
        subterms = iter_subterms(atom, under_binders=False)
        undefined = next(x for x in subterms if _is_false(evaluator, get_definedness_condition(lower_term(x))))
        yield make_prose_line(t"There, {undefined} is undefined.")
    elif atom.op in COMPARISONS:
        left, right = (_format_side(evaluator, evaluator.evaluate_term(lower_term(side))) for side in atom.args)
        prefix: Fragments = ["The left side is "] if atom is claim else ["In ", atom, ", the left side is "]
        yield make_prose_line(*prefix, *left, ", and the right side is ", *right, ".")
    elif atom.op in ("psd", "pd", "symmetric", "orthogonal"):
        matrix = _value_to_term(evaluator.evaluate_term(lower_term(atom.args[0])))
        yield make_prose_line(t"There, {atom.args[0]} is {matrix}, so {atom} is false.")
    else:
        yield make_prose_line(t"There, {atom} is false.")


def _is_false(evaluator: MatrixEvaluator, formula: Term) -> bool:
    try:
        return evaluator.reduce_formula(formula) is FALSE
    except UndecidedError, UndefinedError, KeyError:
        return False


def _find_false_atom(evaluator: MatrixEvaluator, claim: Term) -> Term:
    """Return the smallest part of the written `claim` that fails, with its quantified variables as in the model."""
    parts: tuple[Term, ...] = ()
    if claim.op == "and":
        parts = get_conjuncts(claim)
    elif claim.op == "implies" or (claim.op in ("forall", "every") and claim.args[0] in evaluator.model.values):
        parts = claim.args[1:2]
    false_part = next((part for part in parts if _is_false(evaluator, encode_truth(lower_term(part)))), None)
    return claim if false_part is None else _find_false_atom(evaluator, false_part)


def _format_side(evaluator: MatrixEvaluator, value: Any) -> Fragments:
    term = _value_to_term(value)
    if type(value) is tuple or term.op == "num" or not isinstance(value, Term):
        return [term]
    decimal = f"about {arb(evaluator.constants.evaluate_term(value)).str(DIGITS, radius=False)}"
    return [term, f" ({decimal})"] if term.size <= MAX_EXACT_SIZE else [decimal]
