"""Shapes whose dimensions are found by unification. A number has the shape 1 x 1, and a vector has one column."""

from dataclasses import dataclass, field

from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.syntax.conversion import UnsupportedNotationError
from symvc.syntax.surface import Node


class ShapeError(UnsupportedNotationError):
    """A formula is ill shaped. The message is a noun phrase."""


class Axis:
    """One dimension. Until it has a `value`, `is_long` says that it is not the 1 of a number or a vector."""

    def __init__(self, value: Dimension | None = None) -> None:
        self._parent: Axis | None = None
        self._value, self._is_long = value, value not in (None, 1)

    def _find_root(self) -> Axis:
        axis = self
        while axis._parent is not None:
            axis = axis._parent
        return axis

    @property
    def value(self) -> Dimension | None:
        return self._find_root()._value

    @property
    def is_long(self) -> bool:
        return self._find_root()._is_long

    @property
    def is_one(self) -> bool:
        return self.value == 1

    @property
    def is_open(self) -> bool:
        return not (self.is_long or self.is_one)

    def can_unify(self, other: Axis) -> bool:
        if self.value is not None and other.value is not None:
            return self.value == other.value
        return not ((self.is_one and other.is_long) or (self.is_long and other.is_one))

    def unify(self, other: Axis) -> bool:
        """Make the axes equal, or return False if they conflict."""
        if not self.can_unify(other):
            return False
        root, other_root = self._find_root(), other._find_root()
        if root is not other_root:
            root._value = root._value or other_root._value
            root._is_long |= other_root._is_long
            other_root._parent = root
        return True

    def lengthen(self) -> bool:
        """Exclude the dimension 1, or return False if that is its value."""
        if not self.is_one:
            self._find_root()._is_long = True
        return self.is_long


@dataclass(frozen=True)
class Shape:
    rows: Axis = field(default_factory=Axis)
    columns: Axis = field(default_factory=Axis)

    @classmethod
    def make_number(cls) -> Shape:
        return cls(Axis(1), Axis(1))

    @classmethod
    def make_column(cls) -> Shape:
        """Return the shape of a vector or a number."""
        return cls(Axis(), Axis(1))

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def is_number(self) -> bool:
        return self.rows.is_one and self.columns.is_one

    @property
    def is_array(self) -> bool:
        return self.rows.is_long or self.columns.is_long

    @property
    def is_vector(self) -> bool:
        return self.rows.is_long and self.columns.is_one

    @property
    def is_matrix(self) -> bool:
        return self.rows.is_long and self.columns.is_long

    @property
    def is_open(self) -> bool:
        """Whether it may still be either a number or an array."""
        return not (self.is_number or self.is_array)

    @property
    def sort(self) -> MatrixSort:
        return MatrixSort(self.rows.value or 1, self.columns.value or 1)

    def unify(self, other: Shape) -> bool:
        if not (self.rows.can_unify(other.rows) and self.columns.can_unify(other.columns)):
            return False
        return self.rows.unify(other.rows) and self.columns.unify(other.columns)

    def lengthen(self) -> None:
        """Make it a matrix, as far as its axes allow."""
        self.rows.lengthen()
        self.columns.lengthen()

    def describe(self) -> str:
        if not self.is_array:
            return "a real number"
        noun = "vector" if self.columns.is_one else "row vector" if self.rows.is_one else "matrix"
        if self.rows.value is None or self.columns.value is None:
            return f"a {noun}"
        return f"a {noun} of shape {self.rows.value} x {self.columns.value}"


@dataclass
class ShapedNode:
    """An occurrence of a node. Equal nodes may differ in shape, as 0, I and bound variables do."""

    node: Node
    shape: Shape
    args: tuple[ShapedNode, ...] = ()
    # Of a product: the indices of its array factors, in runs that are multiplied in order. Two runs in `dot_product`
    # are vectors, of which the product is the inner one.
    runs: tuple[tuple[int, ...], ...] = ()
    is_dot_product: bool = False
    scope: frozendict[Node, Shape] = frozendict()  # of a name: the shapes of the bound variables

    @property
    def has_array(self) -> bool:
        return self.shape.is_array or any(arg.has_array for arg in self.args)
