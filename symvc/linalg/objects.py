"""The public constructors. A size is a SymPy symbol or a positive integer."""

from typing import Any

from symvc.errors import SymvcError
from symvc.probability.wrappers import WrapperBuilder
from symvc.syntax.linear_algebra import objects, operators


def Vector(name: str | list[Any], dimension: object = None) -> Any:
    """Return an arbitrary vector, or the vector with a list of entries."""
    if isinstance(name, list):
        return Matrix(name)
    if dimension is None:
        raise SymvcError(f"the vector {name} needs a dimension, as in Vector('x', d)")
    return objects.declare_vector(WrapperBuilder(), name, dimension)


def Matrix(name: str | list[Any], rows: object = None, columns: object = None, **flags: bool) -> Any:
    """Return an arbitrary matrix, or the matrix with a list of rows.

    Flags: `symmetric`, `positive_semidefinite`, `positive_definite`, `orthogonal`, `idempotent` and `invertible`.
    """
    if isinstance(name, list):
        if rows is not None or columns is not None or flags:
            raise SymvcError("a matrix with explicit entries takes no other argument")
        return operators.make_explicit_matrix(WrapperBuilder(), name)
    if rows is None or columns is None:
        raise SymvcError(f"the matrix {name} needs two sizes, as in Matrix('A', m, n)")
    return objects.declare_matrix(WrapperBuilder(), name, rows, columns, **flags)


def VectorFunction(name: str, dimension: object) -> objects.MatrixFunction:
    """Return a sequence of vectors, `w[t]`, or a map to vectors, `phi(x)`."""
    return objects.declare_vector_function(WrapperBuilder(), name, dimension)


def MatrixFunction(name: str, rows: object, columns: object, **flags: bool) -> objects.MatrixFunction:
    """Return a sequence of matrices, or a map to matrices. The flags of `Matrix` apply to every value."""
    return objects.MatrixFunction(WrapperBuilder(), name, rows, columns, **flags)


def Function(name: str, domain: object = None, **properties: object) -> objects.RealFunction:
    """Return a real function, whose `properties` concern its last argument.

    They are `convex=True`, `differentiable=True`, `strongly_convex=mu`, `smooth=L` and `lipschitz=G`.
    """
    return objects.RealFunction(WrapperBuilder(), name, domain, **properties)


def RandomVector(
    name: str, dimension: object, mean: object = None, covariance: object = None, independent: bool = False
) -> Any:
    """Return a random vector, independent of all other variables if `independent` is set."""
    return objects.declare_random_vector(WrapperBuilder(), name, dimension, mean, covariance, independent)


def RandomMatrix(
    name: str, rows: object, columns: object, mean: object = None, independent: bool = False, **flags: bool
) -> Any:
    return objects.declare_random_matrix(WrapperBuilder(), name, rows, columns, mean, independent, **flags)


def ConvexSet(name: str, dimension: object, columns: object = None) -> Any:
    """Return an arbitrary nonempty closed convex set of vectors, or of matrices if `columns` is given."""
    return objects.declare_convex_set(WrapperBuilder(), name, dimension, columns)
