"""Solve the shape of a product whose factors are known to be numbers or arrays."""

from collections.abc import Sequence
from itertools import pairwise

from symvc.documents.formulas.printing import format_notation
from symvc.elaboration.shapes.unification import Shape, ShapedNode, ShapeError


def solve_product(product: ShapedNode, allows_dot_product: bool) -> None:
    """Set the runs of `product` and unify its shape, or raise ShapeError."""
    shapes = {index: factor.shape for index, factor in enumerate(product.args) if factor.shape.is_array}
    indices = tuple(shapes)
    junctions = [right for left, right in pairwise(indices) if shapes[left].is_vector and shapes[right].rows.is_long]
    if (
        allows_dot_product
        and len(junctions) == 1
        and shapes[indices[-1]].columns.is_one
        and shapes[indices[0]].rows.is_long
    ):
        split = indices.index(junctions[0])
        product.runs, product.is_dot_product = (indices[:split], indices[split:]), True
        left, right = (_multiply_run(product, run) for run in product.runs)
        if not left.unify(right):
            raise _make_error(product, left, right)
        result = Shape.make_number()
    else:
        product.runs = _split_runs(shapes)
        results = [_multiply_run(product, run) for run in product.runs]
        result = next((shape for shape in results if not shape.is_number), Shape.make_number())
    if not product.shape.unify(result):
        uses = f"{result.describe()} and {product.shape.describe()}"
        raise ShapeError(f"{format_notation(product.node)} as both {uses}")


def _split_runs(shapes: dict[int, Shape]) -> tuple[tuple[int, ...], ...]:
    """Split off each run such as x^T A y, which is a number. The other factors form the last run."""
    numbers: list[tuple[int, ...]] = []
    stack: list[list[int]] = []
    for index, shape in shapes.items():
        if not stack or (shape.rows.is_one and not shapes[stack[-1][-1]].columns.is_one):
            stack.append([])
        stack[-1].append(index)
        if shapes[stack[-1][0]].rows.is_one and shape.columns.is_one:
            numbers.append(tuple(stack.pop()))
    remaining = tuple(index for run in stack for index in run)
    return (*numbers, remaining) if remaining else tuple(numbers)


def _multiply_run(product: ShapedNode, run: Sequence[int]) -> Shape:
    shapes = [product.args[index].shape for index in run]
    for left, right in pairwise(shapes):
        if not left.columns.unify(right.rows):
            raise _make_error(product, left, right)
    return Shape(shapes[0].rows, shapes[-1].columns)


def _make_error(product: ShapedNode, left: Shape, right: Shape) -> ShapeError:
    return ShapeError(f"{format_notation(product.node)}, which multiplies {left.describe()} by {right.describe()}")
