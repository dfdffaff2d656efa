"""Spell out declarations as formulas and definitions: "f is L-smooth", "P is the projection onto K"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symvc.documents.formulas.declarations import FUNCTION_PROPERTIES, LAST_SET, MATRIX_PROPERTIES
from symvc.documents.formulas.relations import GENERIC_INDEX
from symvc.documents.formulas.spaces import get_dimensions, get_entry_range, is_real_line, is_whole_space
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import (
    find_index_variables,
    get_symbol,
    instantiate_term,
    is_index,
    is_name,
    make_binder,
    match_pattern,
    split_binder,
)
from symvc.documents.prose.array_meanings import describe_matrix
from symvc.elaboration.discourse.facts import Fact, StepContext
from symvc.elaboration.translation.arrays.notation import (
    ARGUMENT,
    NotationRewriter,
    find_projection_set,
    list_point_positions,
    make_function,
    make_function_binder,
    replace_argument,
)
from symvc.kernel.trees import FUNCTION, INTEGER, iter_subterms, make_fresh_variable, substitute
from symvc.syntax.surface import DOTS, ONE, TRUE, TWO, ZERO, Node, make_and, make_node, make_variable

POINT, OTHER_POINT, OTHER_INDEX = make_variable("p''"), make_variable("q''"), make_variable("j")


def subtract(left: Node, right: Node) -> Node:
    return make_node("add", left, make_node("neg", right))


def make_call(function: Node, point: Node) -> Node:
    """Return the function that is described as f, f_t, f(x) or f(., z), applied to `point`."""
    if not is_name(function):
        return substitute(function, {DOTS: point})
    if function.op == "var":
        return make_node("apply", make_variable(function.name, FUNCTION), point)
    if DOTS in function.args:
        return replace_argument(function, function.args.index(DOTS), point)
    position = list_point_positions(function)[0]
    argument = function.args[position]
    if argument.op == "var" and argument.name[0].islower() and not is_index(argument):
        return replace_argument(function, position, point)
    return make_node("apply", *function.args, point)


class PropertyExpander:
    def __init__(self, context: StepContext, rewriter: NotationRewriter) -> None:
        self.context, self.rewriter = context, rewriter
        self.sets = rewriter.sets | {fact.formula.args[1] for fact in context.facts if fact.kind == "member"}
        self.unexpanded: list[Fact] = []  # the properties that have no formula

    def expand_declaration(self, fact: Fact) -> Iterator[Fact]:
        """Yield what `fact` states. What it says of x_t is assumed of every t, and is stated if it describes a run."""
        subject = fact.formula.args[0]
        if subject.op == "var" and subject.sort == FUNCTION and fact.kind in MATRIX_PROPERTIES:
            is_whole = self.context.get_declarations(make_variable(subject.name), "matrix")
            subject = make_variable(subject.name) if is_whole else make_node("apply", subject, GENERIC_INDEX)
        for formula, is_stated in self._iter_formulas(fact, subject, *fact.formula.args[1:]):
            indices = find_index_variables(subject) | (formula.free - fact.formula.free) & {OTHER_INDEX}
            generic = indices | (formula.free & {POINT, OTHER_POINT})
            expanded = replace(fact, formula=formula, generic=generic, is_stated=fact.is_stated and is_stated)
            runs = self.context.get_declarations(get_symbol(subject), "length")
            if indices and not any(run.offset == fact.offset for run in runs) and not expanded.is_definition:
                yield replace(expanded, generic=generic - indices)
                expanded = expanded.as_assumed
            yield expanded

    def iter_optimizer_instances(self, fact: Fact, terms: Sequence[Node]) -> Iterator[Fact]:
        """Yield `fact`, which says that a call such as prox(v) is a minimiser, for each such call in `terms`."""
        call = fact.formula.args[0]
        parameters = frozenset(arg for arg in call.args[1:] if arg.op == "var" and not is_index(arg))
        for part in iter_subterms(*terms):
            values: dict[Node, Node] = {}
            if part.op == "apply" and match_pattern(call, part, parameters, values):
                yield replace(fact, formula=substitute(fact.formula, values))

    def _iter_formulas(self, fact: Fact, subject: Node, *details: Node) -> Iterator[tuple[Node, bool]]:
        """Yield each formula, with whether the declaration entails it."""
        match fact.kind:
            case "convex" if subject in self.sets:
                pass
            case kind if kind in FUNCTION_PROPERTIES:
                yield from self._describe_function(kind, subject, *details)
            case kind if kind in MATRIX_PROPERTIES:
                yield describe_matrix(kind, subject), kind not in ("projector", "full_rank")
            case "orthogonal" | "orthonormal":
                yield from ((formula, True) for formula in self._describe_orthogonality(fact, subject, *details))
            case "member":
                yield make_node("tex.in", subject, *details), True
            case "vector" | "matrix" if details and get_entry_range(details[0]) is not None:
                yield make_node("tex.in", subject, *details), True
            case "diameter" | "diameter_equal":
                members = make_and(*(make_node("tex.in", point, subject) for point in (POINT, OTHER_POINT)))
                distance = make_node("tex.norm", subtract(POINT, OTHER_POINT))
                yield make_node("implies", members, distance <= details[0]), True
            case "minimizer" | "maximizer":
                yield from self._describe_optimizer(fact, subject, *details)
            case "projection":
                yield from self._define_projection(fact, subject, details[0])
            case "rows" | "columns":
                yield from self._define_by_lines(fact, subject, *details)
            case "rank":
                yield from self._describe_rank(fact, subject, details[0])
            case "eigenvectors":
                yield from self._describe_eigenvectors(fact, subject, *details)
            case "eigenvalues":
                yield from self._define_eigenvalues(fact, subject, *details)
            case "conjugate" if is_name(details[0]):
                objective = subtract(make_node("tex.inner", POINT, OTHER_POINT), make_call(details[0], OTHER_POINT))
                supremum = make_binder("sup", OTHER_POINT, objective, self._restrict_to_domain(details[0], OTHER_POINT))
                yield make_node("tex.define", make_call(subject, POINT), supremum), True
            case "bregman" if is_name(details[0]):
                yield _define_divergence(subject, details[0]), True
            case "conjugate" | "bregman":
                self.unexpanded.append(fact)

    def get_domain(self, function: Node) -> Node | None:
        """Return the declared domain of `function`, unless it is a whole space."""
        for fact in reversed(self.context.find_declarations([get_symbol(function)], ["map"])):
            for domain in fact.formula.args[1:2]:
                if not (
                    is_whole_space(domain) or is_real_line(domain) or self.context.get_declarations(domain, "space")
                ):
                    return domain
        return None

    def _restrict_to_domain(self, function: Node, point: Node) -> Node:
        domain = self.get_domain(function)
        return TRUE if domain is None else make_node("tex.in", point, domain)

    def _describe_function(self, kind: str, function: Node, *parameters: Node) -> Iterator[tuple[Node, bool]]:
        """A function on a subset is only assumed to extend to the whole space with its property."""
        body = make_call(function, ARGUMENT)
        codomains = (fact.formula.args[2:] for fact in self.context.find_declarations([get_symbol(function)], ["map"]))
        is_finite = all(
            "oo" not in space.ops
            for spaces in codomains
            for space in spaces
            if space.op != "tex.tuple" or space.data[1] == "]"
        )
        is_stated = self.get_domain(function) is None and len(list_point_positions(body)) == 1 and is_finite
        if kind.endswith("differentiable"):
            orders = ("has_gradient", "has_hessian")[: 1 + kind.startswith("twice")]
            yield from ((make_function_binder(order, body, POINT), is_stated) for order in orders)
        elif kind == "concave":
            yield make_function_binder("convex", make_node("neg", body)), is_stated
        else:
            yield make_function_binder(kind, body, *parameters), is_stated

    def _describe_orthogonality(self, fact: Fact, subject: Node, *group: Node) -> Iterator[Node]:
        name = get_symbol(subject)
        if Spelling.MATRIX.matches(name.name) and not self.context.get_declarations(name, "vector"):
            is_square = fact.kind == "orthogonal"
            yield (
                make_function("orthogonal", subject) if is_square else describe_matrix("orthonormal_columns", subject)
            )
            return
        if fact.kind == "orthonormal":
            yield make_node("eq", make_node("tex.norm", subject, TWO), ONE)
        yield from (make_node("tex.perp", subject, other) for other in group[group.index(subject) + 1 :])
        if GENERIC_INDEX in subject.free:
            other = instantiate_term(subject, {GENERIC_INDEX: OTHER_INDEX})
            yield make_node(
                "implies", make_node("ne", GENERIC_INDEX, OTHER_INDEX), make_node("tex.perp", subject, other)
            )
        elif len(group) == 1:
            self.unexpanded.append(fact)

    def _describe_optimizer(self, fact: Fact, point: Node, *details: Node) -> Iterator[tuple[Node, bool]]:
        is_stated = bool(details)
        if not details:  # "its minimizer"
            functions = {f.formula.args[0] for f in self.context.facts if f.kind in FUNCTION_PROPERTIES} - self.sets
            if len(functions) != 1:
                self.unexpanded.append(fact)
                return
            details = tuple(functions)
        if details[0].op == "tex.over":
            variable, objective, condition = split_binder(self.rewriter.restore_sequences(details[0]))
            body, condition = (substitute(part, {variable: ARGUMENT}) for part in (objective, condition))
            functions = {part for part in body.free if part.sort == FUNCTION}
            domains = [domain for function in functions if (domain := self.get_domain(function)) is not None]
            is_stated &= condition is not TRUE or not domains
            if condition is TRUE and len(domains) == 1:
                condition = make_node("tex.in", ARGUMENT, domains[0])
        else:
            body = make_call(details[0], ARGUMENT)
            domain = details[1] if len(details) > 1 else self.get_domain(details[0])
            condition = TRUE if domain is None else make_node("tex.in", ARGUMENT, domain)
        body = body if fact.kind == "minimizer" else make_node("neg", body)
        is_membership = condition.op == "tex.in" and condition.args[0] is ARGUMENT
        domain = (
            self.rewriter.expand_set(condition.args[1])
            if is_membership
            else make_binder("setof", ARGUMENT, condition, TRUE)
        )
        if (target := _match_distance(body)) is not None and condition is not TRUE:
            projection = make_function("projection", domain, target)
            if point.op == "apply" and point.args[-1] is target and target.op == "var":
                yield (
                    make_node(
                        "tex.define",
                        replace_argument(point, len(point.args) - 1, POINT),
                        make_function("projection", domain, POINT),
                    ),
                    True,
                )
            else:
                yield make_node("eq", point, projection), True
        elif domain.op == "var" and not self.context.get_declarations(domain, "convex", "closed", "space"):
            values = (substitute(body, {ARGUMENT: member}) for member in (point, POINT))
            yield make_node("tex.in", point, domain), True
            yield make_node("implies", make_node("tex.in", POINT, domain), make_node("le", *values)), is_stated
        else:
            yield make_function_binder("minimizer", body, point, make_function("domain", domain)), is_stated

    def _define_projection(self, fact: Fact, name: Node, domain: Node) -> Iterator[tuple[Node, bool]]:
        is_stated = True
        if domain is LAST_SET and (subscript := find_projection_set(name)) is not None:
            domain = subscript
        elif domain is LAST_SET:
            earlier = (
                other for other in self.context.get_declarations(LAST_SET, "last_set") if other.serial < fact.serial
            )
            sets = list(dict.fromkeys(other.formula.args[1] for other in earlier))
            domain, is_stated = sets[-1] if sets else LAST_SET, len(sets) == 1
        is_map = find_projection_set(name) is not None or get_symbol(name).name in ("Pi", "pi", "proj", "Proj")
        if domain is LAST_SET or not (is_map or domain in self.rewriter.sets):  # it may be a matrix
            self.unexpanded.append(fact)
            return
        projection = self.rewriter.make_projection(domain, POINT)
        yield make_node("tex.define", make_call(name, POINT), projection), is_stated
        if name.op == "var":  # Pi_K(x), for the Pi of the prose
            yield (
                make_node(
                    "tex.define", make_node("apply", make_variable(name.name, FUNCTION), domain, POINT), projection
                ),
                is_stated,
            )

    def _describe_rank(self, fact: Fact, matrix: Node, rank: Node) -> Iterator[tuple[Node, bool]]:
        """A rank is translated only if it is the number of columns or of rows."""
        declarations = self.context.get_declarations(matrix, "matrix")
        shapes = [get_dimensions(space) for other in declarations for space in other.formula.args[1:]]
        if shapes and rank in shapes[-1]:
            yield describe_matrix("full_column_rank" if rank is shapes[-1][1] else "full_row_rank", matrix), True
        else:
            self.unexpanded.append(fact)

    def _describe_eigenvectors(self, fact: Fact, vector: Node, *matrices: Node) -> Iterator[tuple[Node, bool]]:
        """Assume that each eigenvector belongs to the eigenvalue with its index, among those listed last."""
        listings = [other.formula.args for other in self.context.facts if other.kind == "eigenvalues"]
        listings = [args for args in listings if args[1] in matrices or not matrices]
        if not listings or vector.args[1:] != listings[-1][0].args[1:]:
            self.unexpanded.append(fact)
            return
        value, matrix, _ = listings[-1]
        yield make_node("eq", make_node("mul", matrix, vector), make_node("mul", value, vector)), False

    def _define_by_lines(self, fact: Fact, matrix: Node, vector: Node, *counts: Node) -> Iterator[tuple[Node, bool]]:
        """Define a matrix as the sum of the outer products of basis vectors and its rows, or its columns."""
        spaces = (
            space for other in self.context.get_declarations(matrix, "matrix") for space in other.formula.args[1:]
        )
        counts += tuple(get_dimensions(space)[fact.kind == "columns"] for space in spaces)
        counts += tuple(other.formula.args[1] for other in self.context.find_declarations(vector.free, ["length"]))
        if not counts:
            self.unexpanded.append(fact)
            return
        (variable,) = find_index_variables(vector)
        index = make_fresh_variable(variable, [matrix, counts[0]], INTEGER)
        factors = [make_function("basis", index, counts[0]), substitute(vector, {variable: index})]
        column, row = factors if fact.kind == "rows" else factors[::-1]
        summand = make_node("mul", column, make_node("tex.transpose", row))
        yield make_node("tex.define", matrix, make_node("sum", index, summand, ONE, counts[0])), True

    def _define_eigenvalues(self, fact: Fact, element: Node, matrix: Node, order: Node) -> Iterator[tuple[Node, bool]]:
        index = element.args[-1]
        lengths = [other.formula.args[1] for other in self.context.get_declarations(get_symbol(element), "length")]
        if index.op != "var" or (order.data < 0 and not lengths):
            self.unexpanded.append(fact)
            return
        rank = make_node("add", lengths[-1], ONE, make_node("neg", index)) if order.data < 0 else index
        yield make_node("tex.define", element, make_function("eigenvalue", matrix, rank)), order is not ZERO


def _match_distance(objective: Node) -> Node | None:
    """Return the point whose Euclidean distance from ARGUMENT, or a multiple of its square, is `objective`."""
    if objective.op == "mul" and len(objective.args) == 2 and objective.args[0] is make_node("div", ONE, TWO):
        objective = objective.args[1]
    if objective.op == "pow" and objective.args[1] is TWO:
        objective = objective.args[0]
    if objective.op != "tex.norm" or objective.args[1:] not in ((), (TWO,)):
        return None
    difference = objective.args[0]
    if difference.op != "add" or len(difference.args) != 2 or difference.args[1].op != "neg":
        return None
    sides = {difference.args[0], difference.args[1].args[0]}
    others = [side for side in sides if ARGUMENT not in side.free]
    return others[0] if ARGUMENT in sides and others else None


def _define_divergence(name: Node, potential: Node) -> Node:
    labels = [argument for argument in name.args[1:] if argument is potential]
    call = make_node("apply", make_variable(get_symbol(name).name, FUNCTION), *labels, POINT, OTHER_POINT)
    gradient = make_function_binder("gradient", make_call(potential, ARGUMENT), OTHER_POINT)
    tangent = make_node("tex.inner", gradient, subtract(POINT, OTHER_POINT))
    values = (make_call(potential, POINT), make_node("neg", make_call(potential, OTHER_POINT)))
    return make_node("tex.define", call, make_node("add", *values, make_node("neg", tangent)))
