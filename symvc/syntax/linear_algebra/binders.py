"""Gradients and the properties of functions.

Each operator takes a function, and then its own arguments. The function is an expression followed by its variable,
as in `convex(norm(x), x)`, or a callable, as in `convex(f)`.
"""

from collections.abc import Sequence
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_shape, is_matrix, make_zero
from symvc.kernel.linear_algebra.operators import LOCAL_BINDERS
from symvc.kernel.sorts import CONVEX_SET, MatrixSort
from symvc.kernel.terms import TRUE, ZERO, Term, is_number, make_fresh_variable, make_term, make_variable, substitute
from symvc.syntax.linear_algebra.objects import RealFunction
from symvc.syntax.linear_algebra.operators import convert_matrix, convert_set
from symvc.syntax.linear_algebra.overloading import SCALAR_SHAPE, to_number
from symvc.syntax.probability.builder import TermBuilder

# The parameters that follow the function. "constant" is a number, "set" is a convex set, and the others are points.
BINDER_PARAMETERS: frozendict[str, tuple[str, ...]] = frozendict(
    dict.fromkeys(sorted(LOCAL_BINDERS), ("point",)),
    convex=(),
    strongly_convex=("constant",),
    smooth=("constant",),
    lipschitz=("constant",),
    subgradient=("point", "g"),
    minimizer=("point", "set"),
    bregman=("point", "center"),
    conjugate=("point",),
)
_PLACEHOLDER_NAME = "#"  # no user's variable has this name


def apply_binder(op: str, builder: TermBuilder, function: object, *arguments: object) -> Any:
    parameters = BINDER_PARAMETERS[op]
    if callable(function):
        # In grad(f, t, x), the extra arguments are the first arguments of f.
        fixed_count = max(0, len(arguments) - len(parameters))
        fixed_arguments, arguments = arguments[:fixed_count], arguments[fixed_count:]
        shape = _infer_domain(builder, op, function, arguments)
        variable, body = _expand_callable(builder, function, fixed_arguments, shape)
    elif arguments:
        variable, body = _bind_variable(builder, op, function, arguments[0])
        arguments = arguments if op in LOCAL_BINDERS and len(arguments) == 1 else arguments[1:]
    else:
        raise SymvcError("expected a declared Function, or an expression and then its variable")
    shape = get_shape(variable)
    has_default_set = op == "minimizer" and len(arguments) == 1
    if len(arguments) + has_default_set != len(parameters):
        raise SymvcError(f"expected the arguments ({', '.join(('body', 'variable', *parameters))})")
    terms = [_convert_parameter(builder, *pair, shape) for pair in zip(parameters, arguments, strict=False)]
    if has_default_set:
        terms.append(make_term("whole_space", data=shape._replace(kind=CONVEX_SET)))
    return builder.wrap_term(make_term(op, variable, body, *terms))


def _infer_domain(builder: TermBuilder, op: str, function: object, arguments: Sequence[object]) -> MatrixSort:
    if isinstance(function, RealFunction) and (domain := function.get_domain(builder)):
        return domain
    if not arguments or "point" not in BINDER_PARAMETERS[op]:
        raise SymvcError(f"the domain of {function} is unknown; declare it with domain=d, or write f(x), x")
    point = builder.convert_expression(arguments[0])
    return get_shape(point) if is_matrix(point) else SCALAR_SHAPE


def _expand_callable(
    builder: TermBuilder, function: Any, fixed_arguments: Sequence[object], shape: MatrixSort
) -> tuple[Term, Term]:
    placeholder = make_variable(_PLACEHOLDER_NAME, shape)
    try:
        value = function(*fixed_arguments, builder.wrap_term(placeholder))
    except TypeError as error:
        raise SymvcError(f"expected a real function of a vector: {error}") from None
    body = builder.convert_number(value)
    variable = make_fresh_variable(make_variable("x", shape), [body])
    return variable, substitute(body, {placeholder: variable})


def _bind_variable(builder: TermBuilder, op: str, expression: object, source: object) -> tuple[Term, Term]:
    """Return the variable `source` as a matrix, and `expression` in terms of it."""
    if builder.convert_expression(source).op != "var":
        raise SymvcError(f"expected a variable after the expression, found {source}; or declare a Function")
    variable, condition = builder.convert_symbol(source)
    if condition is not TRUE and op not in LOCAL_BINDERS:
        raise SymvcError(f"{op} concerns the whole space, but '{variable.name}' is declared with a restriction")
    body = builder.convert_number(expression)
    if not is_number(variable):
        return variable, body
    vector = make_variable(variable.name, SCALAR_SHAPE)
    return vector, substitute(body, {variable: to_number(vector)})


def _convert_parameter(builder: TermBuilder, parameter: str, source: object, shape: MatrixSort) -> Term:
    if parameter == "constant":
        return builder.convert_number(source)
    if parameter == "set":
        return convert_set(builder, source)
    term = builder.convert_expression(source)
    if term is ZERO:
        return make_zero(shape)
    if is_number(term) and shape == SCALAR_SHAPE:
        return make_term("explicit_matrix", term, data=shape)
    return convert_matrix(builder, source)
