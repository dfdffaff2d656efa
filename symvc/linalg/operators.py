"""The public operators. Each is the function of the same name in text, with a builder for SymPy objects."""

import inspect
from collections.abc import Callable
from typing import Any

import sympy

from symvc.probability.wrappers import WrapperBuilder
from symvc.syntax.linear_algebra.functions import LINEAR_ALGEBRA_FUNCTIONS


def _export(name: str, docstring: str) -> Callable[..., Any]:
    function = LINEAR_ALGEBRA_FUNCTIONS[name]

    def call_function(*arguments: object, **keywords: object) -> Any:
        return function(WrapperBuilder(), *arguments, **keywords)

    signature = inspect.signature(function)
    vars(call_function)["__signature__"] = signature.replace(parameters=list(signature.parameters.values())[1:])
    call_function.__name__ = call_function.__qualname__ = name
    call_function.__doc__ = docstring
    return call_function


def Sum(body: object, *limits: object) -> Any:
    """Return SymPy's `Sum`, as a matrix that has `.T` and subscripts."""
    builder = WrapperBuilder()
    return builder.wrap_term(builder.convert_expression(sympy.Sum(body, *limits)))


Identity = _export("Identity", "The identity matrix of a dimension.")
ZeroMatrix = _export("ZeroMatrix", "The zero matrix of a shape.")
Basis = _export("Basis", "`Basis(i, d)`: the i-th standard basis vector, counted from 1.")
Ball = _export("Ball", "The closed Euclidean ball with a center and a radius.")
WholeSpace = _export("WholeSpace", "The set of all vectors of a dimension.")

Inverse = _export("Inverse", "The inverse, which is defined where the determinant is not zero.")
Transpose = _export("Transpose", "The transpose.")
Trace = _export("Trace", "The trace.")
Determinant = _export("Determinant", "The determinant.")
det = _export("det", "The determinant.")
component = _export("component", "`component(x, i)` or `component(A, i, j)`: an entry, counted from 1.")
inner = _export("inner", "The Euclidean inner product; for matrices, the Frobenius inner product.")
norm = _export("norm", "The Euclidean or Frobenius norm. `norm(x, p)` is a p-norm, and `norm(x, A)` is sqrt(x.T*A*x).")
entrywise_norm = _export("entrywise_norm", "The p-norm of the entries of a matrix.")
operator_norm = _export("operator_norm", "The largest singular value.")
named_norm = _export("named_norm", '`named_norm(x, "N")`: the arbitrary norm of that name.')
dual_norm = _export("dual_norm", '`dual_norm(x, "N")`: the dual of the norm of that name.')
max_eigenvalue = _export("max_eigenvalue", "The largest eigenvalue of a symmetric matrix.")
min_eigenvalue = _export("min_eigenvalue", "The smallest eigenvalue of a symmetric matrix.")
eigenvalue = _export("eigenvalue", "`eigenvalue(A, i)`: the i-th largest eigenvalue of a symmetric matrix.")
projection = _export("projection", "`projection(K, x)`: the point of the convex set K that is nearest to x.")

contains = _export("contains", "`contains(K, x)`: the formula that x is in K.")
psd = _export("psd", "The formula that a matrix is symmetric and positive semidefinite.")
pd = _export("pd", "The formula that a matrix is symmetric and positive definite.")
symmetric = _export("symmetric", "The formula that a matrix equals its transpose.")
orthogonal = _export("orthogonal", "The formula that the transpose of a matrix is its inverse.")
integrable = _export("integrable", "The formula that a random matrix has an expectation.")

# In each of these, `f` is a function, or an expression followed by its variable.
Gradient = _export("Gradient", "`Gradient(f, point)`. For an expression, `point` defaults to its variable.")
grad = _export("grad", "`grad(f, point)`, or `grad(f, t, point)` for the function `f(t, x)` of x.")
Hessian = _export("Hessian", "`Hessian(f, point)`. For an expression, `point` defaults to its variable.")
has_gradient = _export("has_gradient", "`has_gradient(f, point)`: f is differentiable at the point.")
has_hessian = _export("has_hessian", "`has_hessian(f, point)`: f is twice differentiable at the point.")
convex = _export("convex", "`convex(f)`: f is convex on the whole space.")
strongly_convex = _export("strongly_convex", "`strongly_convex(f, mu)`: f(x) - mu*norm(x)**2/2 is convex.")
smooth = _export("smooth", "`smooth(f, L)`: f has an L-Lipschitz gradient.")
lipschitz = _export("lipschitz", "`lipschitz(f, G)`: f is G-Lipschitz.")
subgradient = _export("subgradient", "`subgradient(f, point, g)`: g is a subgradient of f at the point.")
minimizer = _export("minimizer", "`minimizer(f, point[, K])`: the point minimizes f, over the set K if given.")
bregman = _export("bregman", "`bregman(f, x, y)`: f(x) - f(y) - inner(grad(f, y), x - y).")
conjugate = _export("conjugate", "`conjugate(f, y)`: the supremum of inner(y, x) - f(x) over x.")
