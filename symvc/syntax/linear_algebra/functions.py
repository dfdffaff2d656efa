"""The functions of linear algebra that text may call. A name that the user declares takes precedence."""

from collections.abc import Callable
from functools import partial

from symvc.syntax.linear_algebra import objects, operators
from symvc.syntax.linear_algebra.binders import BINDER_PARAMETERS, apply_binder

_UNARY_OPERATORS = {
    "Inverse": "inverse",
    "Transpose": "transpose",
    "Trace": "trace",
    "trace": "trace",
    "Determinant": "det",
    **{op: op for op in ("det", "operator_norm", "max_eigenvalue", "min_eigenvalue")},
    **{op: op for op in ("psd", "pd", "symmetric", "orthogonal")},
}
_BINDERS = {
    **{op: op for op in BINDER_PARAMETERS if op not in ("gradient", "hessian")},
    "Gradient": "gradient",
    "grad": "gradient",
    "Hessian": "hessian",
}

# Each takes a builder, and then the arguments in the text. One whose next parameter is `name` declares that name.
LINEAR_ALGEBRA_FUNCTIONS: frozendict[str, Callable[..., object]] = frozendict(
    {
        "Vector": objects.declare_vector,
        "Matrix": objects.declare_matrix,
        "MatrixSymbol": objects.declare_matrix,
        "VectorFunction": objects.declare_vector_function,
        "MatrixFunction": objects.MatrixFunction,
        "RandomVector": objects.declare_random_vector,
        "RandomMatrix": objects.declare_random_matrix,
        "ConvexSet": objects.declare_convex_set,
        "Identity": operators.make_identity_matrix,
        "ZeroMatrix": operators.make_zero_matrix,
        "Basis": operators.make_basis_vector,
        "Ball": operators.make_ball,
        "WholeSpace": operators.make_whole_space,
        "inner": operators.apply_inner_product,
        "component": operators.apply_component,
        "norm": operators.apply_norm,
        "entrywise_norm": operators.apply_entrywise_norm,
        "eigenvalue": operators.apply_eigenvalue,
        "integrable": operators.apply_integrable,
        **{op: partial(operators.apply_named_norm, op) for op in ("named_norm", "dual_norm")},
        **{op: partial(operators.apply_to_set, op) for op in ("projection", "contains")},
        **{name: partial(operators.apply_unary, op) for name, op in _UNARY_OPERATORS.items()},
        **{name: partial(apply_binder, op) for name, op in _BINDERS.items()},
    }
)
