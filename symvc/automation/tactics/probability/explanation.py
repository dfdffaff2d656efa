"""Describe a proof or a finite countermodel in prose."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from flint import fmpq

from symvc.automation.expectation_rules import SIGN_ENTRIES
from symvc.automation.search_state import LemmaInstance
from symvc.automation.term_analysis import get_conventional_name, is_scalar
from symvc.kernel.evaluator import PRECISIONS, UndecidedError, UndefinedError
from symvc.kernel.lowering import lower_term
from symvc.kernel.oracles import balls
from symvc.kernel.probability.language import RADEMACHER_SORT
from symvc.kernel.probability.models import Countermodel, FiniteModel, ModelAtom, ModelEvaluator
from symvc.kernel.problem import Problem
from symvc.kernel.terms import (
    BINDERS,
    FUNCTION,
    RELATIONS,
    Sort,
    Term,
    get_conjuncts,
    get_free_variables,
    is_number,
    iter_subterms,
    make_fresh_variable,
    make_number,
    make_term,
    make_variable,
    substitute,
)
from symvc.kernel.theorem import Theorem
from symvc.printing.prose import ProseLine, make_prose_line

RULE_DESCRIPTIONS = {
    "linearity of expectation": "Expectation is linear.",
    "independence": "The entries of a sample are independent, and have one distribution.",
    "expectation_of_sum": "Expectation is linear.",
    "sign_expectation": "A sign is 1 or -1, with even odds.",
    "cauchy_schwarz_expectation": "Apply the Cauchy-Schwarz inequality.",
    "density": "An expectation is an integral against the density, or a sum against the mass function.",
    "tail integral": "An integral of probabilities is an expectation, by Tonelli's theorem.",
    "fubini": "Independent draws can be averaged in either order.",
    "tower": "Apply the tower property.",
    "pull out": "What is known comes out of a conditional expectation.",
    "one point changes": "Changing one point changes one term.",
    "swap points with the ghost sample": "Swapping a point with its ghost leaves the joint distribution alone.",
    "flip the signs": "Flipping signs leaves their distribution alone.",
    "scale the supremum": "Constants and positive factors come out of a supremum.",
    "bound each value": "To bound a supremum, bound each of its values.",
    "a supremum is an upper bound": "A supremum is at least each of its values.",
    "one member for each dichotomy": "One member can stand for all that give the same labels.",
    "the growth function": "A sample has no more dichotomies than the growth function allows.",
}
SIDE_CONDITIONS = frozenset({"integrable", "bounded"})
ELEMENT_PREFIXES = {"space": "p", "outcome": "omega"}  # z_1, z_2... are the entries of a sample
POINTWISE_DESCRIPTION = "Compare the two sides at each outcome, and take the expectation."
MAX_LINES, MAX_SIZE = 12, 90
type Fragments = list[str | Term]


def explain_proof(theorem: Theorem, instances: Mapping[Theorem, LemmaInstance]) -> tuple[ProseLine, ...]:
    lines: dict[Any, ProseLine] = {}
    seen, pending = set(), [theorem]
    while pending:
        step = pending.pop()
        if step in seen or step.conclusion.op in SIDE_CONDITIONS:
            continue
        seen.add(step)
        if step in instances and not is_scalar(step.conclusion):  # a scalar instance may have abstraction variables
            conclusion = _restore_bound_names(get_conjuncts(step.conclusion)[-1])
            lines[conclusion] = make_prose_line(t"By {instances[step].name}, {conclusion}.")
            continue
        if _get_instantiated_rule(step) in SIGN_ENTRIES.values():
            pointwise = get_conjuncts(step.conclusion.args[0])[-1].args[1]
            if pointwise.size <= MAX_SIZE:
                lines[pointwise] = make_prose_line(t"Take the expectation of {_restore_bound_names(pointwise)}.")
            else:
                lines[POINTWISE_DESCRIPTION] = make_prose_line(POINTWISE_DESCRIPTION)
            continue
        if description := RULE_DESCRIPTIONS.get(step.rule):
            lines[description] = make_prose_line(description)
        pending += reversed(step.premises)
    return tuple(lines.values())[:MAX_LINES] or (make_prose_line("This follows from the hypotheses, by algebra."),)


def _get_instantiated_rule(step: Theorem) -> str:
    """Return the rule or the library entry that `step` applies or instantiates."""
    while step.rule == "instantiate":
        step = step.premises[0]
    return step.rule


def _restore_bound_names(term: Term) -> Term:
    """Return `term` with conventional names for its bound variables, instead of a lemma's or the normal form's."""
    if term.op in BINDERS:
        old, body, *rest = term.args
        new = make_fresh_variable(make_variable(get_conventional_name(old), old.sort), [term])
        term = make_term(term.op, new, substitute(body, {old: new}), *rest)
    return make_term(term.op, *map(_restore_bound_names, term.args), data=term.data) if term.args else term


def explain_countermodel(countermodel: Countermodel) -> tuple[dict[str, Term], tuple[ProseLine, ...]]:
    """Return the values of the numeric variables, and sentences that describe the rest of the model and both sides."""
    model, lines = countermodel.model, []
    for sort, size in model.sizes.items():
        if sort.kind == "class":
            members = _join_items([_atom_to_term(member)] for member in model.get_elements(sort))
            verb = " has the members " if size > 1 else " has the member "
            lines.append(make_prose_line("The class ", make_variable(str(sort.of)), verb, *members, "."))
    for variable in get_free_variables(*model.values):
        value, sort = model.values[variable], variable.data[1]
        if isinstance(sort, Sort) and sort.kind == "law":
            points = zip(model.get_elements(sort.of), value, strict=True)
            weights = _join_items([make_number(weight), " on ", _atom_to_term(point)] for point, weight in points)
            opening: Fragments = ["Put probability "]
            if isinstance(sort.of, Sort) and sort.of.kind == "space":
                opening = ["The distribution ", make_variable(variable.name), " puts "]
            lines.append(make_prose_line(*opening, *weights, "."))
        elif isinstance(sort, Sort):
            lines.append(make_prose_line(make_variable(variable.name), " is ", *_format_value(value), "."))
    lines += _describe_tables(model, _find_event_functions(countermodel.problem))
    numbers = {v.name: make_number(model.values[v]) for v in get_free_variables(*model.values) if is_number(v)}
    return numbers, (*lines, _describe_sides(countermodel))


def _atom_to_term(atom: ModelAtom) -> Term:
    if atom.sort == RADEMACHER_SORT:
        return make_number(1 - 2 * atom.number)
    prefix = ELEMENT_PREFIXES.get(atom.sort.kind) or str(atom.sort.of)[0].lower()
    return make_variable(f"{prefix}_{atom.number + 1}")


def _format_value(value: Any) -> Fragments:
    if isinstance(value, ModelAtom | fmpq):
        return [_atom_to_term(value) if isinstance(value, ModelAtom) else make_number(value)]
    return ["(", *_join_items(map(_format_value, value), ", "), ")"]


def _join_items(items: Iterable[Fragments], last_separator: str = " and ") -> Fragments:
    item_list = list(items)
    fragments: Fragments = []
    for index, item in enumerate(item_list):
        if index:
            fragments.append(last_separator if index == len(item_list) - 1 else ", ")
        fragments += item
    return fragments


def _find_event_functions(problem: Problem) -> set[Term]:
    """Return the functions that encode events. An event holds where its function is positive."""
    marked = (part.args[0] for part in iter_subterms(problem.claim, *problem.given) if part.op == "gt" and part.data)
    return {term.args[0] for term in marked if term.op == "apply"}


def _describe_tables(model: FiniteModel, events: set[Term]) -> Iterator[ProseLine]:
    """Yield one sentence per function, or per member of a class."""
    lines: dict[tuple[Term, Term], list[Fragments]] = {}
    for (function, arguments), value in sorted(model.tables.items(), key=lambda row: (row[0][0].name, repr(row[0][1]))):
        subject, first = make_variable(function.name), arguments[0] if arguments else None
        if isinstance(first, ModelAtom) and first.sort == Sort("class", function.name) and arguments[1:]:
            subject, arguments = _atom_to_term(first), arguments[1:]
        argument_text = _format_value(arguments[0] if len(arguments) == 1 else arguments)
        value_text = ["true" if value > 0 else "false"] if function in events else _format_value(value)
        lines.setdefault((function, subject), []).append([*value_text, " at ", *argument_text])
    for (function, subject), rows in lines.items():
        yield make_prose_line(subject, " is " if function.sort == FUNCTION else " picks ", *_join_items(rows), ".")


def _describe_sides(countermodel: Countermodel) -> ProseLine:
    claim = countermodel.problem.claim
    with balls.WorkingPrecision(PRECISIONS[0]):
        evaluator = ModelEvaluator(countermodel.model, PRECISIONS[0])
        try:
            if claim.op not in RELATIONS:
                return make_prose_line("Then the claim is false.")
            left, right = (_format_number(evaluator.evaluate_term(lower_term(side))) for side in claim.args)
        except UndefinedError, UndecidedError:
            return make_prose_line("Then the claim is not defined.")
    return make_prose_line("Then the left side is ", *left, ", and the right side is ", *right, ".")


def _format_number(value: Any) -> Fragments:
    return [make_number(value)] if type(value) is fmpq else [f"about {value.str(6, radius=False)}"]
