"""Rewrite the notation that must be understood before definitions are unfolded: gradients, eigenvalues and sets."""

import re
from collections.abc import Sequence

from symvc.documents.formulas.relations import translate_membership
from symvc.documents.formulas.spaces import get_dimensions, get_entry_range, make_space
from symvc.documents.formulas.spelling import Spelling, get_stem
from symvc.documents.formulas.surface_terms import (
    VALUE_FUNCTION,
    get_symbol,
    instantiate_term,
    is_index,
    is_name,
    make_binder,
    split_binder,
)
from symvc.elaboration.discourse.facts import StepContext
from symvc.elaboration.discourse.unfolding import list_point_sequences
from symvc.kernel.trees import FUNCTION, INTEGER, substitute
from symvc.syntax.surface import DOTS, ONE, TRUE, Node, make_and, make_node, make_tex_list, make_variable, map_arguments

ARGUMENT = make_variable("v''")  # the variable of a function that is differentiated or described
COORDINATE = make_variable("axis", INTEGER)
DERIVATIVES = frozendict(nabla="gradient", hessian="hessian")
EXTREME_VALUES = ("lambda_max", "lambda_min", "sigma_max", "sigma_min")
PROJECTION_NAME = re.compile(r"(?P<stem>Pi|[pP]roj|P_cal|P)(?:_(?P<set>[A-Z]\w*))?")


def make_function(name: str, *operands: Node) -> Node:
    return make_node("tex.function", *operands, data=name)


def make_function_binder(kind: str, body: Node, *operands: Node) -> Node:
    """Return the operator or property `kind` of `body`, as a function of ARGUMENT."""
    return make_node("tex.over", ARGUMENT, make_tex_list(body, make_tex_list(*operands)), data=kind)


def list_point_positions(call: Node) -> list[int]:
    """Return the positions in `call.args` of the arguments that may be points, and are not indices or labels."""
    arguments = list(enumerate(call.args))[1 + (call.args[0] is VALUE_FUNCTION) :]
    unlabelled = [(position, arg) for position, arg in arguments if arg.op != "var" or not arg.name[0].isupper()]
    points = [position for position, argument in unlabelled if not _is_index_like(argument)]
    return points or [len(call.args) - 1]


def _is_index_like(argument: Node) -> bool:
    return is_index(argument) or (argument.op == "apply" and get_symbol(argument).name in ("i", "j", "I"))


def replace_argument(call: Node, position: int, argument: Node) -> Node:
    return make_node("apply", *call.args[:position], argument, *call.args[position + 1 :])


class NotationRewriter:
    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.presumptions: dict[str, None] = {}  # on which the rewritten terms rest
        self._described = {name.name for fact in context.facts if fact.is_definition for name in fact.subjects}
        self._described |= {name.name for fact in context.facts if fact.kind == "projection" for name in fact.subjects}
        self.sets = {name for fact in context.facts if fact.kind in ("set", "closed") for name in fact.subjects}
        self.sequences = list_point_sequences(context.facts)

    def restore_sequences(self, term: Node) -> Node:
        """Undo the reading of x_t as a coordinate of x under a binder of x, as in the arg min of ||x - x_t||."""
        if VALUE_FUNCTION not in term.free:
            return term
        term = map_arguments(term, self.restore_sequences)
        if term.op != "apply" or term.args[0] is not VALUE_FUNCTION or term.args[1].op != "var":
            return term
        name, indices = term.args[1].name, term.args[2:]
        is_time = any(variable.name in ("s", "t") for index in indices for variable in index.free)
        is_element = all(map(is_index, indices)) and (is_time or name in self.sequences)
        return make_node("apply", make_variable(name, FUNCTION), *indices) if is_element else term

    def rewrite(self, term: Node) -> Node:
        return self._rewrite_term(self.restore_sequences(term))

    def _rewrite_term(self, term: Node) -> Node:
        if term.op == "tex.in":
            return self._rewrite_membership(self._rewrite_term(term.args[0]), term.args[1])
        term = map_arguments(term, self._rewrite_term)
        match term.op:
            case "tex.function" if term.data in DERIVATIVES and (split := self._split_function(term)):
                return make_function_binder(DERIVATIVES[term.data], *split)
            case "apply" if get_symbol(term).name not in self._described:
                return self._rewrite_call(term)
            case "tex.transpose" if term.args[0].op == "tex.tuple" and DOTS not in term.args[0].args:
                return make_node("tex.matrix", *map(make_tex_list, term.args[0].args))
        return term

    def _split_function(self, derivative: Node) -> tuple[Node, Node] | None:
        """Return the function of `derivative` as a term in ARGUMENT, and its point. None if they are not written."""
        operand, *subscripts = derivative.args
        variables = [item for subscript in subscripts for item in subscript.args]
        if len(variables) > 1 or any(not is_name(variable) for variable in variables):
            return None
        if operand.op != "apply":
            if not variables or variables[0].op != "var" or variables[0] not in operand.free:
                return None
            # A defined name in the operand may hide the variable.
            is_opaque = any(name.name in self._described and name.sort != FUNCTION for name in operand.free)
            return (
                None
                if is_opaque
                else (instantiate_term(operand, {variables[0]: ARGUMENT}, self.sequences), variables[0])
            )
        positions = list_point_positions(operand)
        if variables:
            stem = get_stem(get_symbol(variables[0]))
            named = [p for p in range(1, len(operand.args)) if any(get_stem(v) == stem for v in operand.args[p].free)]
            is_plain = len(named) == 1 and is_name(operand.args[named[0]])
            if not is_plain or get_stem(get_symbol(operand.args[named[0]])) != stem:
                is_explicit = variables[0].op == "var" and variables[0] in operand.free and len(positions) > 1
                return (substitute(operand, {variables[0]: ARGUMENT}), variables[0]) if is_explicit else None
            positions = named
        if len(positions) > 1:
            self.presumptions[f"{get_symbol(operand).name} is differentiated in its first argument"] = None
        if is_index(operand.args[-1]) and operand.args[-1].free:  # the gradient of f_t, at no point
            return None
        return replace_argument(operand, positions[0], ARGUMENT), operand.args[positions[0]]

    def _rewrite_call(self, call: Node) -> Node:
        name, operand = get_symbol(call).name, call.args[-1]
        may_be_matrix = not is_index(operand) or (operand.op == "var" and Spelling.MATRIX.matches(operand.name))
        may_be_matrix &= (
            any(Spelling.MATRIX.matches(v.name) for v in operand.free)
            or "tex.transpose" in operand.ops
            or "tex.over" in operand.ops
        )
        if name in EXTREME_VALUES and len(call.args) == 2 and may_be_matrix:
            return make_function(name, operand)
        if name == "lambda" and len(call.args) == 3 and may_be_matrix:
            self.presumptions["eigenvalues are listed in decreasing order"] = None
            return make_function("eigenvalue", operand, call.args[1])
        domain = find_projection_set(call)
        is_projection = (
            domain in self.sets
            if name.startswith("P") and not name.startswith(("Pi", "Proj"))
            else "roj" in name or domain in self.sets
        )
        if domain is not None and is_projection:
            self.presumptions[f"{name} is the Euclidean projection"] = None
            return self.make_projection(domain, operand)
        return call

    def make_projection(self, domain: Node, point: Node) -> Node:
        return make_function("projection", self.expand_set(domain), point)

    def expand_set(self, domain: Node) -> Node:
        """Return the set-builder term that defines `domain`, or else `domain`."""
        for fact in reversed(self.context.get_declarations(domain, "set")):
            for value in fact.formula.args[1:]:
                if value.op == "tex.setof" and value.args[0].op == "var":
                    return make_binder("setof", value.args[0], value.args[1], TRUE)
                if value.data == "setof":
                    return value
        return domain

    def _rewrite_membership(self, member: Node, domain: Node) -> Node:
        if domain.data == "subdifferential":
            if (split := self._split_function(map_arguments(domain, self.rewrite))) is None:
                return make_node("tex.in", member, domain)
            return make_function_binder("subgradient", *split, member)
        if (expanded := self.expand_set(domain)) is not domain:
            variable, predicate, universe = split_binder(expanded)
            return self.rewrite(instantiate_term(make_and(universe, predicate), {variable: member}, self.sequences))
        if len(dimensions := get_dimensions(domain)) == 1 and (entries := get_entry_range(domain)) is not None:
            bounds = translate_membership(make_function("coordinate", member, COORDINATE), entries)
            if bounds is not None and bounds.op != "is":
                each = make_node("every", COORDINATE, bounds, ONE, dimensions[0])
                return make_and(make_node("tex.in", member, make_space(*dimensions)), each)
        return make_node("tex.in", member, domain)


def find_projection_set(name: Node) -> Node | None:
    """Return the K of Pi_K or Pi_K(x), if `name` is spelled like a projection."""
    match = PROJECTION_NAME.fullmatch(get_symbol(name).name)
    if match is None:
        return None
    labels: Sequence[Node] = [arg for arg in name.args[1:2] if arg.op == "var" and arg.name[0].isupper()]
    if match["set"] and not labels:
        return make_variable(match["set"])
    return labels[0] if labels and len(name.args) <= 3 else None
