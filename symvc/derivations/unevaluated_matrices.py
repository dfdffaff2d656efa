"""Give SymPy's matrix expressions the operators of a wrapped matrix, while the body of a derivation runs.

SymPy's own operators simplify even with evaluation off, and then wrongly: `A - 2*B` becomes `A + 2*B`. No option
disables that, so they are replaced for the duration of the body. Threads that evaluate as usual keep SymPy's.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sympy
from sympy.core.parameters import global_parameters

from symvc.probability.matrix_operators import MatrixOperators
from symvc.probability.wrappers import WrapperBuilder

_OPERATOR_NAMES = [name for name in vars(sympy.MatrixExpr) if callable(vars(MatrixOperators).get(name))]
# By class and name. SymPy's functions, such as `trace`, simplify through `doit`.
_ORIGINAL_METHODS: frozendict[tuple[type, str], Any] = frozendict(
    {(sympy.MatrixExpr, name): vars(sympy.MatrixExpr)[name] for name in _OPERATOR_NAMES}
    | {(owner, "doit"): owner.doit for owner in (sympy.MatAdd, sympy.MatMul, sympy.MatPow)}
)


def _make_replacement(owner: type, name: str) -> Callable[..., Any]:
    def call_method(self: Any, *others: object, **hints: object) -> Any:
        if global_parameters.evaluate:
            return _ORIGINAL_METHODS[owner, name](self, *others, **hints)
        if name == "doit":
            return self
        builder = WrapperBuilder()
        return getattr(builder.wrap_term(builder.convert_expression(self)), name)(*others)

    return call_method


@contextmanager
def keep_matrices_unevaluated() -> Iterator[None]:
    """The caller must hold the lock on user code."""
    previous_methods = {(owner, name): vars(owner)[name] for owner, name in _ORIGINAL_METHODS}
    try:
        for owner, name in _ORIGINAL_METHODS:
            setattr(owner, name, _make_replacement(owner, name))
        yield
    finally:
        for (owner, name), method in previous_methods.items():
            setattr(owner, name, method)
