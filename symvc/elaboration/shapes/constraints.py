"""Collect what the operators of one formula force on the shapes of their operands."""

from dataclasses import dataclass, field

from symvc.documents.formulas.declarations import FUNCTION_PROPERTIES
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.relations import LOEWNER_RELATIONS
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import (
    VALUE_FUNCTION,
    get_symbol,
    is_index,
    iter_numeric_variables,
    split_binder,
)
from symvc.elaboration.shapes.names import NameShapes, get_key
from symvc.elaboration.shapes.unification import Axis, Shape, ShapedNode, ShapeError
from symvc.syntax.surface import CALCULUS_BINDERS, CONNECTIVES, RANGE_BINDERS, ZERO, Node, make_variable

type Scope = frozendict[Node, Shape]

TRANSPOSE_LETTER = make_variable("T")
SPECTRAL_FUNCTIONS = ("tr", "det", "lambda_max", "lambda_min", "eigenvalue")  # of a square matrix
MATRIX_FUNCTIONS = ("sigma_max", "sigma_min")
MATRIX_NORM_LABELS = ("F", "op")
# The condition of these binders is a list: a point, if they have one, and then their other operands.
POINT_BINDERS = ("gradient", "hessian", "has_gradient", "has_hessian", "subgradient", "minimizer")


@dataclass
class FormulaConstraints:
    """The shapes of one formula, and the occurrences on which a default or a product must still be solved."""

    names: NameShapes
    allows_dot_product: bool = True
    root: ShapedNode | None = None
    error: ShapeError | None = None
    occurrences: list[ShapedNode] = field(default_factory=list)  # of names
    products: list[ShapedNode] = field(default_factory=list)
    transposed: list[ShapedNode] = field(default_factory=list)
    likely_vectors: list[ShapedNode] = field(default_factory=list)
    bound: list[ShapedNode] = field(default_factory=list)

    def collect(self, formula: Node, generic: frozenset[Node] = frozenset()) -> None:
        try:
            scope: Scope = frozendict({variable: self._bind_variable(variable).shape for variable in generic})
            self.root = self._visit(formula, scope)
        except ShapeError as error:
            self.error = error

    def _bind_variable(self, variable: Node) -> ShapedNode:
        is_declared_matrix = (shape := self.names.shapes.get(get_key(variable))) is not None and shape.is_matrix
        is_open = is_declared_matrix or Spelling.MATRIX.matches(variable.name) or variable.name.endswith("''")
        self.bound.append(ShapedNode(variable, Shape() if is_open else Shape.make_column()))
        return self.bound[-1]

    def _unify(self, operand: ShapedNode, shape: Shape, parent: Node) -> None:
        if not operand.shape.unify(shape):
            uses = f"{operand.shape.describe()} and {shape.describe()} (in {format_notation(parent)})"
            raise ShapeError(f"{format_notation(operand.node)} as both {uses}")

    def _require_numbers(self, parent: Node, *operands: ShapedNode) -> Shape:
        for operand in operands:
            self._unify(operand, Shape.make_number(), parent)
        return Shape.make_number()

    def _require_array(self, operand: ShapedNode, parent: Node) -> None:
        if not (operand.shape.is_array or operand.shape.rows.lengthen() or operand.shape.columns.lengthen()):
            raise ShapeError(f"{format_notation(parent)}, in which {format_notation(operand.node)} is a real number")

    def _require_square(self, operand: ShapedNode, parent: Node) -> None:
        if not operand.shape.rows.unify(operand.shape.columns):
            described = f"{format_notation(operand.node)} is {operand.shape.describe()}"
            raise ShapeError(f"{format_notation(parent)}, in which {described} and not a square matrix")

    def _require_equal(self, parent: Node, first: ShapedNode, *others: ShapedNode) -> Shape:
        for other in others:
            if not other.shape.unify(first.shape):
                raise ShapeError(
                    f"{format_notation(parent)}, which has {first.shape.describe()} and {other.shape.describe()}"
                )
        return first.shape

    def _visit(self, node: Node, scope: Scope) -> ShapedNode:
        if node.op in ("var", "apply"):
            return self._visit_name(node, scope)
        if node.op in RANGE_BINDERS:
            index, body, *limits = node.args
            inner = self._visit(body, scope | {index: Shape.make_number()})
            args = (ShapedNode(index, Shape.make_number()), inner, *(self._visit(limit, scope) for limit in limits))
            self._require_numbers(node, *args[2:])
            return ShapedNode(node, inner.shape if node.op == "sum" else self._require_numbers(node, inner), args)
        if node.op == "tex.over":
            return self._visit_binder(node, scope)
        opaque_positions = self._list_label_positions(node)
        args = tuple(
            ShapedNode(arg, Shape.make_number()) if position in opaque_positions else self._visit(arg, scope)
            for position, arg in enumerate(node.args)
        )
        shaped = ShapedNode(node, self._constrain_operator(node, args), args)
        if node.op == "mul":
            self.products.append(shaped)
        return shaped

    def _list_label_positions(self, node: Node) -> tuple[int, ...]:
        """Return the positions of the arguments of `node` that are sets, laws or labels, and have no shape."""
        match node.op:
            case "tex.E" | "tex.P" | "tex.Var" | "tex.notin":
                return (1,)
            case "tex.in" if node.args[1].data != "subdifferential":
                return (1,)
            case "tex.function" if node.data in ("projection", "domain"):
                return (0,)
            case "tex.norm" | "tex.inner" if len(node.args) > 1 + (node.op == "tex.inner"):
                return () if self._is_weight(node.args[-1]) else (len(node.args) - 1,)
        return ()

    def _is_weight(self, subscript: Node) -> bool:
        """Return whether the subscript of a norm or an inner product is a matrix."""
        if subscript.op not in ("var", "apply"):
            return any(Spelling.MATRIX.matches(name.name) for name in subscript.free) or "tex.over" in subscript.ops
        known = self.names.shapes.get(get_key(subscript))
        if known is not None and known.is_matrix:
            return True
        name = get_symbol(subscript).name
        is_label = subscript in self.names.spaces or Spelling.NORM_LABEL.matches(name)
        is_label |= Spelling.HILBERT_SPACE.matches(name) and not self.names.context.get_declarations(
            subscript, "matrices"
        )
        return Spelling.MATRIX.matches(name) and not is_label

    def _visit_name(self, node: Node, scope: Scope) -> ShapedNode:
        if node in scope:
            shaped = ShapedNode(node, scope[node])
        elif is_identity(node, self.names):
            axis = self.names.make_axis(node.args[1]) if node.args else Axis()
            shaped = ShapedNode(node, Shape(axis, axis))
        elif node.op == "var":
            shaped = ShapedNode(node, self.names.get_shape(get_key(node)))
        else:
            key, arguments = get_key(node), [self._visit(argument, scope) for argument in node.args[1:]]
            is_member_call = node.args[0] is VALUE_FUNCTION
            for position, argument in enumerate(arguments if not is_member_call else ()):
                argument.shape.unify(self.names.get_argument_shape(key, position))
            is_call = not all(map(is_index, node.args[1:]))
            shape = Shape() if is_member_call else self.names.get_shape(key, is_call)
            if Spelling.DIAGONAL.matches(key[0]) and not arguments[0].shape.is_matrix:
                shape.rows.unify(shape.columns)
                shape.lengthen()
            shaped = ShapedNode(node, shape, (ShapedNode(node.args[0], Shape.make_number()), *arguments))
        shaped.scope = scope
        self.occurrences.append(shaped)
        return shaped

    def _visit_binder(self, node: Node, scope: Scope) -> ShapedNode:
        variable, body, condition = split_binder(node)
        member = self._bind_variable(variable)
        inner, operands = (self._visit(part, scope | {variable: member.shape}) for part in (body, condition))
        shape = inner.shape if node.data == "sum" else Shape.make_number()
        if node.data in (*POINT_BINDERS, *FUNCTION_PROPERTIES):
            self._require_numbers(node, inner)
            if node.data not in ("minimizer", "lipschitz"):  # these are also said of functions of a hypothesis
                self.likely_vectors.append(member)
            points = operands.args[: 2 if node.data == "subgradient" else 1] if node.data in POINT_BINDERS else ()
            self._require_equal(node, member, *points)
            self._require_numbers(node, *operands.args[len(points) :])
            if node.data == "minimizer":
                member.shape.unify(self.names.get_member_shape(condition.args[1].args[0]))
            shape = {"gradient": member.shape, "hessian": Shape(member.shape.rows, member.shape.rows)}.get(
                node.data, shape
            )
        elif node.data in ("argmin", "argmax"):
            shape = member.shape
        elif node.data in ("sup", "inf", "max", "min", "product"):
            self._require_numbers(node, inner)
        return ShapedNode(node, shape, (member, ShapedNode(node.args[1], Shape.make_number(), (inner, operands))))

    def _constrain_operator(self, node: Node, args: tuple[ShapedNode, ...]) -> Shape:
        """Constrain `args`, and return the shape of `node`. A formula has the shape of a number."""
        match node.op:
            case "num" if node is ZERO:
                return Shape()
            case "mul":
                return Shape()
            case "add" | "neg":
                return self._require_equal(node, *args)
            case "div":
                self._require_numbers(node, args[1])
                return args[0].shape
            case "tex.E":
                return args[0].shape
            case "pow" if node.args[1] is TRANSPOSE_LETTER:  # a power of a square matrix has that shape too
                return args[0].shape.transposed
            case "pow" | "sqrt":
                self._require_numbers(node, *args[1:])
                self._require_square(args[0], node)
                return args[0].shape
            case "tex.transpose":
                self.transposed.append(args[0])
                return args[0].shape.transposed
            case "eq" | "ne":
                self._require_equal(node, *args)
            case "tex.perp":  # between random variables, it says that they are independent
                args[0].shape.unify(args[1].shape)
            case "tex.norm" | "tex.inner":
                self._constrain_metric(node, args)
            case "tex.in" if node.args[1].data != "subdifferential":
                args[0].shape.unify(self.names.get_member_shape(node.args[1]))
            case "tex.Var":
                return self._constrain_covariance(node, args[0], args[0])
            case "tex.cases":
                return self._require_equal(node, *args[::2])
            case "tex.matrix":
                return self._constrain_explicit_matrix(node, args)
            case "tex.function":
                return self._constrain_function(node, args)
            case op if op in CALCULUS_BINDERS:
                self._require_numbers(node, *args)
            case op if op in LOEWNER_RELATIONS:
                self._require_equal(node, *args)
                self._require_square(args[0], node)
                self._require_array(args[0], node)
            case op if not op.startswith("tex.") and op not in (*CONNECTIVES, "indicator"):
                self._require_numbers(node, *args)
        return Shape.make_number()

    def _constrain_metric(self, node: Node, args: tuple[ShapedNode, ...]) -> None:
        count = 1 if node.op == "tex.norm" else 2
        operand = args[0]
        if not operand.shape.is_array and any(map(self.names.is_function, iter_numeric_variables(operand.node))):
            return  # a norm of functions is opaque
        self._require_equal(node, *args[:count])
        self._require_array(operand, node)
        subscript = args[count] if len(args) > count else None
        if subscript is not None and self._is_weight(subscript.node):
            self._unify(subscript, Shape(operand.shape.rows, operand.shape.rows), node)
        elif subscript is not None and subscript.node in self.names.spaces:
            self._unify(operand, self.names.get_member_shape(subscript.node), node)
        if subscript is not None and subscript.node.op == "var" and subscript.node.name in MATRIX_NORM_LABELS:
            operand.shape.lengthen()
        else:
            self.likely_vectors.append(operand)

    def _constrain_covariance(self, node: Node, left: ShapedNode, right: ShapedNode) -> Shape:
        for operand in (left, right):
            self._unify(operand, Shape.make_column(), node)
        return Shape(left.shape.rows, right.shape.rows)

    def _constrain_explicit_matrix(self, node: Node, rows: tuple[ShapedNode, ...]) -> Shape:
        if len({len(row.args) for row in rows}) != 1 or "tex.dots" in node.ops:
            raise ShapeError("a matrix whose entries are not all written")
        self._require_numbers(node, *(entry for row in rows for entry in row.args))
        return Shape(Axis(len(rows)), Axis(len(rows[0].args)))

    def _constrain_function(self, node: Node, args: tuple[ShapedNode, ...]) -> Shape:
        if node.data in (*SPECTRAL_FUNCTIONS, "symmetric", "orthogonal", "square"):
            self._require_square(args[0], node)
            self._require_array(args[0], node)
            self._require_numbers(node, *args[1:])
        elif node.data in MATRIX_FUNCTIONS:
            args[0].shape.lengthen()
        elif node.data == "projection":
            args[1].shape.unify(self.names.get_member_shape(node.args[0]))
            self._require_array(args[1], node)
            self.likely_vectors.append(args[1])
            return args[1].shape
        elif node.data == "coordinate":
            self._unify(args[0], Shape.make_column(), node)
            self._require_array(args[0], node)
        elif node.data == "basis":
            return Shape(self.names.make_axis(node.args[1]), Axis(1))
        elif node.data == "Cov" and len(args) <= 2:
            return self._constrain_covariance(node, args[0], args[-1])
        elif node.data in ("nabla", "hessian"):  # it has no point at which to be evaluated
            return Shape()
        return Shape.make_number()


def is_identity(node: Node, names: NameShapes) -> bool:
    """Return whether `node` is like I or I_n, and the text gives that letter no other meaning."""
    name = get_symbol(node)
    if not Spelling.IDENTITY.matches(name.name) or len(node.args) > 2:
        return False
    facts = (fact for fact in names.context.facts if name in fact.subjects)
    if any(
        fact.is_definition or fact.is_range or fact.kind in ("random", "member", "set", "weighted") for fact in facts
    ):
        return False
    return not node.args or node.args[1].op == "num" or node.args[1] in names.dimensions.values()
