"""Solve the shapes of the formulas of one step together.

Declarations and operators come first. Spelling decides only what they leave open, and that is a convention.
"""

from collections.abc import Iterator
from itertools import count

from symvc.documents.formulas.declarations import ALL_NAMES
from symvc.documents.formulas.printing import format_notation
from symvc.documents.formulas.spelling import Spelling
from symvc.documents.formulas.surface_terms import get_symbol, is_index, is_name
from symvc.elaboration.shapes.constraints import FormulaConstraints, is_identity
from symvc.elaboration.shapes.names import NameKey, NameShapes, get_key
from symvc.elaboration.shapes.products import solve_product
from symvc.elaboration.shapes.unification import Axis, Shape, ShapedNode, ShapeError
from symvc.elaboration.sorts import SortTable
from symvc.syntax.surface import Node

FRESH_DIMENSION = "dim"


class ShapeTable:
    def __init__(self, sorts: SortTable) -> None:
        self.sorts, self.context, self.names = sorts, sorts.context, NameShapes(sorts.context)
        self.conventions: dict[NameKey, str] = {}  # the defaults that were applied, in words
        self.fresh_dimensions: list[str] = []
        self._unsolved: list[FormulaConstraints] = []

    def add_formula(
        self, formula: Node, generic: frozenset[Node] = frozenset(), allows_dot_product: bool = True
    ) -> FormulaConstraints:
        """Add `formula`, which `solve` completes. Where formulas conflict, the later one gets the error."""
        self._unsolved.append(constraints := FormulaConstraints(self.names, allows_dot_product))
        constraints.collect(formula, generic)
        return constraints

    def infer_formula(self, formula: Node, generic: frozenset[Node] = frozenset()) -> ShapedNode:
        """Return the shapes of `formula` after `solve`, or raise ShapeError."""
        constraints = self.add_formula(formula, generic)
        self.solve()
        return get_root(constraints)

    def solve(self) -> None:
        formulas = [formula for formula in self._unsolved if formula.error is None]
        self._unsolved = []
        occurrences = [name for formula in formulas for name in formula.occurrences]
        self._solve_products(formulas)
        for variable in (variable for formula in formulas for variable in formula.bound):
            self._apply_declared_shape(variable)
        self._solve_products(formulas)
        for operand in (operand for formula in formulas for operand in formula.transposed):
            if operand.shape.is_open:
                operand.shape.rows.lengthen()
        for name in occurrences:
            self._apply_spelling(name)
        self._solve_products(formulas, applies_defaults=True)
        for operand in (operand for formula in formulas for operand in formula.likely_vectors):
            self._prefer_vector(operand)
        self._solve_products(formulas, applies_defaults=True)
        while numeric := [(formula, p) for formula in formulas for p in formula.products if p.shape.is_number]:
            self._solve_product(*numeric[0])
            self._solve_products(formulas, applies_defaults=True)
        for name in occurrences:
            self._apply_scope_default(name, any(other.shape.is_matrix for other in occurrences))
        self._solve_products(formulas, applies_defaults=True)
        for name in occurrences:
            if name.shape.is_array and self._may_be_matrix(name.node):
                name.shape.lengthen()
        for formula in formulas:
            self._complete_formula(formula)

    def _may_be_matrix(self, name: Node) -> bool:
        symbol = get_symbol(name)
        if is_identity(name, self.names):
            return True
        is_whole = len(name.args) < 3 and all(map(is_index, name.args[1:]))  # A_{ij} is an entry
        return is_whole and Spelling.MATRIX.matches(symbol.name) and not self.sorts.is_number(symbol)

    def _add_convention(self, name: ShapedNode, noun: str) -> None:
        key = get_key(name.node)
        is_known = key in self.names.declared or self.sorts.is_number(name.node) or is_identity(name.node, self.names)
        if not is_known and name.node not in name.scope:
            self.conventions.setdefault(key, f"{format_notation(name.node)} is {noun}")

    def _apply_declared_shape(self, variable: ShapedNode) -> None:
        """A bound variable has the shape that the text declares for its letter, unless a use says otherwise."""
        key = get_key(variable.node)
        if key in self.names.declared and self.names.shapes[key].is_array:
            variable.shape.unify(self.names.shapes[key])

    def _apply_spelling(self, name: ShapedNode) -> None:
        symbol, shape = get_symbol(name.node), name.shape
        is_whole = len(name.node.args) < 3 and all(map(is_index, name.node.args[1:]))
        if not shape.is_open or not is_whole or self.sorts.is_number(symbol):
            return
        if self.context.get_declarations(symbol, "matrices") and not self.sorts.is_set(symbol):
            shape.lengthen()
        elif Spelling.VECTOR.matches(symbol.name):
            shape.rows.lengthen()
            self._add_convention(name, "a matrix" if self._may_be_matrix(name.node) else "a vector")

    def _prefer_vector(self, operand: ShapedNode) -> None:
        shape = operand.shape
        if shape.is_open:
            shape.rows.lengthen()
        if shape.rows.is_long and shape.columns.is_open:
            shape.columns.unify(Axis(1))
            for name in filter(lambda name: self._may_be_matrix(name.node), _iter_leading_names(operand)):
                self._add_convention(name, "a vector")

    def _apply_scope_default(self, name: ShapedNode, has_matrix: bool) -> None:
        """Among matrices, a capital letter that nothing shows to be a number is one more."""
        if name.shape.is_open and self._may_be_matrix(name.node) and name.node not in name.scope:
            is_stated = any(fact.is_stated for fact in self.context.get_declarations(ALL_NAMES, "matrices"))
            if is_stated or (has_matrix and is_identity(name.node, self.names)):
                name.shape.lengthen()

    def _solve_products(self, formulas: list[FormulaConstraints], applies_defaults: bool = False) -> None:
        """Solve the products whose factors are decided, and with `applies_defaults`, all that involve an array."""
        while pending := [(formula, product) for formula in formulas for product in formula.products]:
            ready = [pair for pair in pending if not any(factor.shape.is_open for factor in pair[1].args)]
            if not ready and applies_defaults:
                ready = [pair for pair in pending if any(part.shape.is_array for part in (pair[1], *pair[1].args))]
                ready = sorted(ready, key=lambda pair: sum(factor.shape.is_open for factor in pair[1].args))[:1]
            if not ready:
                return
            for formula, product in ready:
                self._solve_product(formula, product)

    def _solve_product(self, formula: FormulaConstraints, product: ShapedNode) -> None:
        formula.products[:] = [other for other in formula.products if other is not product]
        self._decide_factors(product, formula.allows_dot_product)
        try:
            solve_product(product, formula.allows_dot_product)
        except ShapeError as error:
            formula.error = formula.error or error

    def _decide_factors(self, product: ShapedNode, allows_dot_product: bool) -> None:
        """Decide for each open factor of `product` whether it is a number."""
        factors = product.args
        if not any(part.shape.is_array for part in (product, *factors)):
            for factor in factors:
                factor.shape.unify(Shape.make_number())
            return
        for index, factor in enumerate(factors):
            if not factor.shape.is_open:
                continue
            before, after = (
                [f.shape for f in part if f.shape.is_array] for part in (factors[:index], factors[index + 1 :])
            )
            is_last = not any(other.shape.is_open for other in factors[index + 1 :])
            is_capital = factor.shape.columns.is_open and any(
                self._may_be_matrix(n.node) for n in _iter_leading_names(factor)
            )
            follows_row = bool(before) and before[0].rows.is_one and not before[-1].columns.is_one
            if follows_row and (is_capital or not (after or product.shape.columns.is_long)):
                is_array = True
            elif before and not after and not before[-1].columns.is_one:  # A x
                is_array = is_capital or (is_last and not product.shape.columns.is_long)
            elif not before and not after:
                is_array = is_last or is_capital
            elif not before and after[0].rows.is_one:  # x y^T, as opposed to c y^T
                is_array = product.shape.rows.is_long and not after[-1].columns.is_one
            elif product.shape.is_number and [shape.is_vector for shape in (*before, *after)] == [True]:
                is_array = is_last and allows_dot_product
            else:
                is_array = is_capital and not (before and before[-1].columns.is_one)
            if is_array and is_capital and (after or not is_last):
                factor.shape.lengthen()
            elif is_array:
                factor.shape.rows.lengthen()
            elif factor.shape.unify(Shape.make_number()):
                for name in _iter_leading_names(factor):
                    self._add_convention(name, "a real number")

    def _complete_formula(self, formula: FormulaConstraints) -> None:
        while formula.products:
            self._solve_product(formula, formula.products[0])
            self._solve_products([formula], applies_defaults=True)
        if formula.root is not None:
            self._close_shapes(formula.root)
        for operand in (operand for operand in formula.transposed if not operand.has_array):
            formula.error = formula.error or ShapeError(f"the transpose of the number {format_notation(operand.node)}")

    def _close_shapes(self, shaped: ShapedNode) -> None:
        for arg in shaped.args:
            self._close_shapes(arg)
        self.close_shape(shaped.shape)

    def close_shape(self, shape: Shape) -> None:
        """Give each axis of `shape` a value: a fresh name if it is long, and otherwise 1."""
        for axis in (shape.rows, shape.columns):
            if axis.value is None:
                axis.unify(Axis(self._make_fresh_dimension() if axis.is_long else 1))

    def _make_fresh_dimension(self) -> str:
        names = (f"{FRESH_DIMENSION}{number}" if number > 1 else FRESH_DIMENSION for number in count(1))
        used = {*self.fresh_dimensions, *self.names.dimensions}
        self.fresh_dimensions.append(next(name for name in names if name not in used))
        return self.fresh_dimensions[-1]


def get_root(constraints: FormulaConstraints) -> ShapedNode:
    """Return the shapes of a formula that has been solved, or raise ShapeError."""
    if constraints.error is not None or constraints.root is None:
        raise constraints.error or ShapeError("this formula")
    return constraints.root


def _iter_leading_names(shaped: ShapedNode) -> Iterator[ShapedNode]:
    """Yield the names that have the shape of `shaped`, since it is their sum, quotient, power or expectation."""
    if is_name(shaped.node):
        yield shaped
    elif shaped.node.op in ("add", "neg"):
        yield from (name for arg in shaped.args for name in _iter_leading_names(arg))
    elif shaped.node.op in ("div", "pow", "sqrt", "tex.E", "sum"):
        yield from _iter_leading_names(shaped.args[shaped.node.op == "sum"])
