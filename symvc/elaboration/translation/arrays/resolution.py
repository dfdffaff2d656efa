"""Resolve overloaded notation by shapes. The result is a surface term with the kernel's operators for arrays.

An array name becomes tex.array(name), whose data is its sort, and a set becomes tex.convex_set(name) likewise.
"""

from collections.abc import Sequence

from symvc.documents.formulas.declarations import ALL_NAMES, FUNCTION_PROPERTIES, MATRIX_NORMS, VECTOR_NORMS
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.spaces import get_cone_property, is_whole_space
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import VALUE_FUNCTION, get_symbol, is_index, make_expectation, split_binder
from symvc.elaboration.discourse.facts import Fact
from symvc.elaboration.shapes.constraints import POINT_BINDERS, TRANSPOSE_LETTER, is_identity
from symvc.elaboration.shapes.names import get_key
from symvc.elaboration.shapes.table import ShapeTable
from symvc.elaboration.shapes.unification import Shape, ShapedNode
from symvc.elaboration.translation.applicability import CONVENTION_ORIGIN
from symvc.elaboration.translation.arrays.notation import COORDINATE
from symvc.kernel.sorts import CONVEX_SET, Dimension, MatrixSort
from symvc.kernel.trees import FUNCTION
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.surface import (
    INFINITY,
    ONE,
    TRUE,
    TWO,
    ZERO,
    Node,
    make_node,
    make_number,
    make_tex_list,
    make_variable,
    multiply_factors,
)

LOEWNER_OPS = {
    "tex.preceq": "loewner_le",
    "tex.prec": "loewner_lt",
    "tex.succeq": "loewner_ge",
    "tex.succ": "loewner_gt",
}
LINEAR_OPS = frozendict(add="matrix_add", neg="matrix_neg", div="matrix_div", sqrt="matrix_sqrt")
MATRIX_OPERATORS = frozendict(
    tr="trace",
    det="det",
    lambda_max="max_eigenvalue",
    lambda_min="min_eigenvalue",
    eigenvalue="eigenvalue",
    sigma_max="operator_norm",
    symmetric="symmetric",
    orthogonal="orthogonal",
)
NORM_NAME = "arbitrary"
SEQUENCE_LAWS = ("signs", "iid", "independent")


def make_dimension_node(dimension: Dimension) -> Node:
    return make_node("dimension", data=dimension) if isinstance(dimension, str) else make_number(dimension)


def _subtract(left: Node, right: Node) -> Node:
    return make_node("matrix_add", left, make_node("matrix_neg", right))


class ArrayResolver:
    """Resolves one formula, and raises UnsupportedNotationError if it has notation with no kernel operator."""

    def __init__(self, table: ShapeTable, uses_dual_norm: bool) -> None:
        self.table, self.names, self.context = table, table.names, table.context
        self.presumptions: dict[str, Fact | str] = {}
        self.blocking_reasons: list[str] = []  # why a counterexample to the result would not be trusted
        self.vector_norm = next(reversed(self.context.get_declarations(ALL_NAMES, *VECTOR_NORMS)), None)
        self.is_euclidean = self.vector_norm.kind == "euclidean" if self.vector_norm else not uses_dual_norm

    def _presume(self, text: str, origin: Fact | str = CONVENTION_ORIGIN, is_blocking: bool = False) -> None:
        self.presumptions[text] = origin
        if is_blocking:
            self.blocking_reasons.append(f"it is not certain that {text}")

    def resolve(self, shaped: ShapedNode) -> Node:
        node, shape = shaped.node, shaped.shape
        match node.op:
            case "var" | "apply":
                return self._resolve_name(shaped)
            case "num" if shape.is_array:
                return make_node("zero_matrix", data=shape.sort)
            case "mul":
                return self._resolve_product(shaped)
            case "tex.over":
                return self._resolve_binder(shaped)
            case "tex.norm" | "tex.inner":
                return self._resolve_metric(shaped)
            case "tex.in" | "tex.notin" if shaped.args[0].shape.is_array:
                membership = self._resolve_membership(shaped.args[0], node.args[1])
                return membership if node.op == "tex.in" else make_node("not", membership)
            case "tex.function":
                return self._resolve_function(shaped)
            case "tex.E" | "tex.P" | "tex.Var":
                return self._resolve_expectation(shaped)
            case "tex.matrix":
                entries = [self.resolve(entry) for row in shaped.args for entry in row.args]
                return make_node("explicit_matrix", *entries, data=shape.sort) if shape.is_array else entries[0]
            case "tex.in" | "tex.notin":
                return make_node(node.op, self.resolve(shaped.args[0]), node.args[1])
        args = [self.resolve(arg) for arg in shaped.args]
        if not any(arg.shape.is_array for arg in shaped.args):
            return (
                args[0] if node.op == "tex.transpose" else make_node(node.op, *args, data=node.data) if args else node
            )
        return self._resolve_operator(shaped, args)

    def _resolve_operator(self, shaped: ShapedNode, args: Sequence[Node]) -> Node:
        node = shaped.node
        match node.op:
            case op if op in LINEAR_OPS:
                return make_node(LINEAR_OPS[op], *args)
            case op if op in LOEWNER_OPS:
                is_definite = node.args[1] is ZERO and op.startswith("tex.succ")
                return (
                    make_node("psd" if op == "tex.succeq" else "pd", args[0])
                    if is_definite
                    else make_node(LOEWNER_OPS[op], *args)
                )
            case "sum" | "tex.list":
                return make_node(node.op, *args)
            case "eq":
                return make_node("matrix_eq", *args)
            case "ne":
                return make_node("not", make_node("matrix_eq", *args))
            case "tex.perp" if shaped.args[0].shape.sort == shaped.args[1].shape.sort:
                return make_node("eq", make_node("inner", *args), ZERO)
            case "tex.transpose":
                return make_node("transpose", *args)
            case "pow" if node.args[1] is TRANSPOSE_LETTER and self._is_transpose(shaped):
                return make_node("transpose", args[0])
            case "pow":
                return (
                    make_node("inverse", args[0])
                    if args[1] is make_node("neg", ONE)
                    else make_node("matrix_power", *args)
                )
        raise UnsupportedNotationError("this operation on vectors or matrices")

    def _is_transpose(self, power: ShapedNode) -> bool:
        """A^T is a power only if A is square and the text has a number T."""
        sort = power.shape.sort
        if sort.rows != sort.columns or not self.table.sorts.is_number(TRANSPOSE_LETTER):
            return True
        self._presume(f"{format_notation(power.node)} is a power, and not a transpose", is_blocking=True)
        return False

    def _resolve_name(self, shaped: ShapedNode) -> Node:
        node, shape = shaped.node, shaped.shape
        if shape.is_array and node not in shaped.scope and (constant := self._resolve_constant(shaped)) is not None:
            return constant
        if shape.is_number and node.op == "apply" and (entry := self._resolve_entry(shaped)) is not None:
            return entry
        arguments = [self.resolve(argument) for argument in shaped.args[1:]]
        name = make_node("apply", node.args[0], *arguments) if arguments else node
        if convention := self.table.conventions.get(get_key(node)):
            self._presume(convention)
        is_matrix_function = any(argument.shape.is_matrix for argument in shaped.args[1:])
        if shape.is_number and is_matrix_function and get_key(node) not in self.names.declared:
            self._presume(f"{format_notation(node)} is a real number")
        return make_node("tex.array", name, data=shape.sort) if shape.is_array else name

    def _resolve_constant(self, shaped: ShapedNode) -> Node | None:
        """Resolve I, the vector of ones, e_i, and a vector whose coordinates have a declared law."""
        node, sort = shaped.node, shaped.shape.sort
        symbol = get_symbol(node)
        if is_identity(node, self.names):
            if self.context.get_declarations(symbol, "matrix", "underspecified", "tied", "defined"):
                self._presume(f"{symbol.name} is the identity matrix", is_blocking=True)
            return make_node("identity", data=sort)
        if not shaped.shape.is_vector:
            return None
        is_described = any(symbol in fact.subjects and fact.kind != "vector" for fact in self.context.facts)
        if symbol.name in ("e", "e_bf") and len(node.args) == 2 and not is_described:
            self._presume(f"{format_notation(node)} is a standard basis vector", is_blocking=True)
            return make_node("basis", self.resolve(shaped.args[1]), data=sort.rows)
        summand = make_node("basis", COORDINATE, data=sort.rows)
        if node.op == "var" and self.has_random_coordinates(node):
            summand = make_node("scale", make_node("apply", make_variable(node.name, FUNCTION), COORDINATE), summand)
        elif symbol.name not in ("1_bf", "1_bb"):
            return None
        return make_node("sum", COORDINATE, summand, ONE, make_dimension_node(sort.rows))

    def has_random_coordinates(self, vector: Node) -> bool:
        sequence = make_variable(vector.name, FUNCTION)
        is_sequence = (shape := self.names.shapes.get((vector.name, 1))) is None or not shape.is_array
        declarations = self.context.get_declarations(sequence, *SEQUENCE_LAWS) + self.context.get_declarations(
            vector, "signs"
        )
        return is_sequence and bool(declarations)

    def _resolve_entry(self, shaped: ShapedNode) -> Node | None:
        """Resolve x_i, A_{ij} and x_{tj} as an entry of the array that has the other indices."""
        node = shaped.node
        symbol, arguments = get_symbol(node), shaped.args[1:]
        is_member_call = symbol is VALUE_FUNCTION
        if len(arguments) == 1 and (digits := format_notation(arguments[0].node)).isdecimal() and len(digits) == 2:
            parent = self._find_parent(shaped, ())  # A_{12}
            if parent is not None and parent.shape.is_matrix:
                return make_node("component", self.resolve(parent), *(make_number(int(digit)) for digit in digits))
        for index_count in (1, 2)[: len(arguments) - is_member_call]:
            others, indices = arguments[:-index_count], arguments[-index_count:]
            if not all(_is_coordinate_index(index.node) for index in indices) or (is_member_call and len(others) > 1):
                continue
            parent = others[0] if is_member_call else self._find_parent(shaped, others)
            if parent is None or not (parent.shape.is_vector if index_count == 1 else parent.shape.is_matrix):
                continue
            if parent.node.op == "var" and self.has_random_coordinates(parent.node):
                return None
            positions = [*(self.resolve(index) for index in indices), ONE][:2]
            return make_node("component", self.resolve(parent), *positions)
        return None

    def _find_parent(self, entry: ShapedNode, indices: Sequence[ShapedNode]) -> ShapedNode | None:
        symbol = get_symbol(entry.node)
        for name in (symbol.name, f"{symbol.name}_bf"):
            function = make_variable(name, FUNCTION)
            node = make_node("apply", function, *(index.node for index in indices)) if indices else make_variable(name)
            shape = entry.scope.get(node) or self.names.shapes.get(get_key(node))
            if shape is not None and shape.is_array:
                self.table.close_shape(shape)
                if name != symbol.name or (not indices and self.context.get_declarations(symbol, "length")):
                    self._presume(f"{format_notation(entry.node)} is an entry of {format_notation(node)}")
                args = (ShapedNode(function, Shape.make_number()), *indices) if indices else ()
                return ShapedNode(node, shape, args, scope=entry.scope)
        return None

    def _resolve_product(self, shaped: ShapedNode) -> Node:
        factors = [self.resolve(factor) for factor in shaped.args]
        numbers = [node for node, factor in zip(factors, shaped.args, strict=True) if not factor.shape.is_array]
        products = [
            factors[run[0]] if len(run) == 1 else make_node("matrix_mul", *(factors[i] for i in run))
            for run in shaped.runs
        ]
        if shaped.is_dot_product:
            return multiply_factors([*numbers, make_node("inner", *products)])
        array = products.pop() if shaped.shape.is_array else None
        numbers += (make_node("as_number", product) for product in products)
        if array is None:
            return multiply_factors(numbers)
        return make_node("scale", multiply_factors(numbers), array) if numbers else array

    def _resolve_binder(self, shaped: ShapedNode) -> Node:
        node, (member, contents) = shaped.node, shaped.args
        body, condition = contents.args
        is_function = node.data in (*POINT_BINDERS, *FUNCTION_PROPERTIES)
        if is_function and not member.shape.is_array:
            raise UnsupportedNotationError("a derivative or a property of a function of a number")
        if node.data in ("smooth", "lipschitz", "strongly_convex") and not self.is_euclidean:
            raise UnsupportedNotationError("a property of a function in a norm that is not Euclidean")
        if node.data == "minimizer":
            point, domain = condition.args
            operands = make_tex_list(self.resolve(point), self._resolve_set(domain.node.args[0], member.shape.sort))
        else:
            operands = self.resolve(condition)
        # The sort of the variable is the last item, since the body may not mention it.
        sorts = [make_node("zero_matrix", data=member.shape.sort)] if member.shape.is_array else []
        return make_node("tex.over", member.node, make_tex_list(self.resolve(body), operands, *sorts), data=node.data)

    def _resolve_expectation(self, shaped: ShapedNode) -> Node:
        node, body = shaped.node, shaped.args[0]
        given = make_tex_list(*(self.resolve(item) for item in shaped.args[2].args))
        if node.op == "tex.Var" and body.shape.is_array and not given.args:
            return self._make_covariance(self.resolve(body), self.resolve(body))
        return make_node(node.op, self.resolve(body), node.args[1], given)

    def _make_covariance(self, left: Node, right: Node) -> Node:
        deviations = [_subtract(vector, make_expectation(vector)) for vector in (left, right)]
        return make_expectation(make_node("matrix_mul", deviations[0], make_node("transpose", deviations[1])))

    def _resolve_function(self, shaped: ShapedNode) -> Node:
        name = shaped.node.data
        if name == "projection":
            if not self.is_euclidean:
                self._presume("the projection is Euclidean", is_blocking=True)
            return make_node(
                "projection", self._resolve_set(shaped.node.args[0], shaped.shape.sort), self.resolve(shaped.args[1])
            )
        if name in ("nabla", "hessian"):
            raise UnsupportedNotationError("a gradient whose variable or point is not written")
        args = [self.resolve(arg) for arg in shaped.args]
        if name in MATRIX_OPERATORS:
            return make_node(MATRIX_OPERATORS[name], *args)
        if name == "basis":
            return make_node("basis", args[0], data=shaped.shape.sort.rows)
        if name == "square":
            return TRUE
        if name == "coordinate":
            return make_node("component", *args, ONE)
        if name == "Cov" and shaped.shape.is_matrix:
            return self._make_covariance(args[0], args[-1])
        if any(arg.shape.is_array for arg in shaped.args) and name not in ("sigma_min", "dim"):
            raise UnsupportedNotationError(f"{name} of a vector or a matrix")
        return make_node("tex.function", *args, data=name)

    def _resolve_membership(self, member: ShapedNode, domain: Node) -> Node:
        point = self.resolve(member)
        if cone_property := get_cone_property(domain):
            return make_node(cone_property, point)
        if is_whole_space(domain) or domain in self.names.spaces:
            return TRUE
        if domain.op != "var":
            raise UnsupportedNotationError("this set of vectors")
        if self.context.get_declarations(domain, "convex", "closed") or self._is_projected_on(domain):
            return make_node("contains", self._resolve_set(domain, member.shape.sort), point)
        self.blocking_reasons.append(f"the text does not say what the set {domain.name} is")
        return make_node("gt", make_node("apply", make_variable(domain.name, FUNCTION), point), ZERO)

    def _is_projected_on(self, domain: Node) -> bool:
        facts = (fact for fact in self.context.facts if fact.kind == "projection")
        return any(domain in fact.formula.free for fact in facts)

    def _resolve_set(self, domain: Node, member_sort: MatrixSort) -> Node:
        """Resolve a set that must be closed and convex."""
        sort = member_sort._replace(kind=CONVEX_SET)
        if is_whole_space(domain) or domain in self.names.spaces:
            return make_node("whole_space", data=sort)
        if domain.data == "setof":
            variable, predicate, universe = split_binder(domain)
            is_unrestricted = (
                universe is TRUE or is_whole_space(universe.args[1]) or universe.args[1] in self.names.spaces
            )
            if is_unrestricted and predicate is TRUE:
                return make_node("whole_space", data=sort)
            norms = [make_node("tex.norm", variable, TWO), *[make_node("tex.norm", variable)] * self.is_euclidean]
            if (
                is_unrestricted
                and predicate.op == "le"
                and predicate.args[0] in norms
                and variable not in predicate.args[1].free
            ):
                radius = self.resolve(self.table.infer_formula(predicate.args[1]))
                return make_node("ball", make_node("zero_matrix", data=member_sort), radius)
        if domain.op != "var":
            raise UnsupportedNotationError("this set of vectors")
        kinds = {fact.kind for fact in self.context.get_declarations(domain, "convex", "closed") if fact.is_stated}
        if len(kinds) < 2:
            is_unknown = not self.context.get_declarations(domain, "convex", "closed", "set")
            self._presume(f"{domain.name} is closed and convex", is_blocking=is_unknown)
        return make_node("tex.convex_set", domain, data=sort)

    def _resolve_metric(self, shaped: ShapedNode) -> Node:
        """Resolve a norm or an inner product by its subscript."""
        is_norm = shaped.node.op == "tex.norm"
        operands, subscripts = shaped.args[: 2 - is_norm], shaped.args[2 - is_norm :]
        arrays, shape = [self.resolve(operand) for operand in operands], operands[0].shape
        if not shape.is_array:
            raise UnsupportedNotationError("a norm or an inner product of functions")
        euclidean = make_node("norm" if is_norm else "inner", *arrays)
        is_abstract = any(shape.rows.value == space.name for space in self.names.spaces)
        if not subscripts:
            return self._resolve_plain_norm(arrays[0], shape) if is_norm and not is_abstract else euclidean
        subscript = subscripts[0].node
        label = subscript.name if subscript.op == "var" else ""
        if subscripts[0].shape.is_array:
            weight = self.resolve(subscripts[0])
            for fact in self.context.get_declarations(ALL_NAMES, "other_weighted_norm"):
                self._presume(f"{format_notation(shaped.node)} has its usual meaning", fact, is_blocking=True)
            weighted = make_node("inner", arrays[0], make_node("matrix_mul", weight, arrays[-1]))
            return make_node("weighted_norm", arrays[0], weight) if is_norm else weighted
        if (
            subscript in self.names.spaces
            or label == "F"
            or (subscript is TWO and not shape.is_matrix and not is_abstract)
        ):
            return euclidean
        if Spelling.HILBERT_SPACE.matches(label) and shape.is_vector and not is_abstract:
            self._presume(f"{label} is a Hilbert space, with the only norm of the step", is_blocking=True)
            return euclidean
        if (
            is_norm
            and not is_abstract
            and (norm := self._resolve_labelled_norm(arrays[0], shape, subscript)) is not None
        ):
            return norm
        raise UnsupportedNotationError(f"the subscript of {format_notation(shaped.node)}")

    def _resolve_labelled_norm(self, array: Node, shape: Shape, subscript: Node) -> Node | None:
        label = subscript.name if subscript.op == "var" else ""
        if shape.is_matrix:
            gram = make_node("matrix_mul", make_node("transpose", array), array)
            if label == "*":
                return make_node("trace", make_node("matrix_sqrt", gram))
            return make_node("operator_norm", array) if subscript is TWO or label == "op" else None
        if label == "*":
            return (
                self._resolve_plain_norm(array, shape)
                if self.is_euclidean
                else self._make_named_norm("dual_norm", array)
            )
        if subscript is not INFINITY and not all(Spelling.EXPONENT.matches(v.name) for v in subscript.free):
            return None
        if subscript is ZERO or not subscript.ops <= {"var", "num", "oo", "add", "neg", "mul", "div"}:
            return None
        return make_node("max_norm", array) if subscript is INFINITY else make_node("p_norm", array, subscript)

    def _resolve_plain_norm(self, array: Node, shape: Shape) -> Node:
        if shape.is_matrix:
            fact = next(reversed(self.context.get_declarations(ALL_NAMES, *MATRIX_NORMS)), None)
            kind = "operator_norm" if fact is None else fact.kind
            if fact is None or not fact.is_stated:
                self._presume(
                    f"the norm of a matrix is the {kind.replace('_', ' ')}", fact or CONVENTION_ORIGIN, fact is None
                )
            return make_node("operator_norm" if kind == "operator_norm" else "norm", array)
        if not self.is_euclidean:
            return self._make_named_norm("named_norm", array)
        if self.vector_norm is None or not self.vector_norm.is_stated:
            self._presume("the norm is Euclidean", self.vector_norm or CONVENTION_ORIGIN)
        return make_node("norm", array)

    def _make_named_norm(self, op: str, array: Node) -> Node:
        if self.vector_norm is None or self.vector_norm.kind != "any_norm":
            self.blocking_reasons.append("the text may say which norm it is")
        return make_node(op, array, data=NORM_NAME)


def _is_coordinate_index(index: Node) -> bool:
    is_time = any(name.name[0] in "st" for name in index.free)
    return (is_index(index) or (index.op == "var" and index.name in "dp")) and not is_time
