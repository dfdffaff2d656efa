"""Declare vectors, matrices, convex sets, functions of them and random ones. Each flag becomes a hypothesis."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_dimension_names, get_shape, is_matrix, transpose
from symvc.kernel.sorts import CONVEX_SET, MatrixSort, get_kind
from symvc.kernel.terms import (
    FUNCTION,
    ZERO,
    Term,
    is_number,
    make_forall,
    make_fresh_variable,
    make_term,
    make_variable,
)
from symvc.printing.text import to_text
from symvc.syntax.linear_algebra.dimensions import to_dimension
from symvc.syntax.linear_algebra.overloading import SCALAR_SHAPE, describe_term, make_operation, unwrap_scalar
from symvc.syntax.probability.builder import TermBuilder, validate_name
from symvc.syntax.probability.random_variables import make_generic_variable, make_outcome, wrap_random_variable

MATRIX_PROPERTIES: frozendict[str, Callable[[Term], Term]] = frozendict(
    symmetric=partial(make_term, "symmetric"),
    positive_semidefinite=partial(make_term, "psd"),
    positive_definite=partial(make_term, "pd"),
    orthogonal=partial(make_term, "orthogonal"),
    idempotent=lambda matrix: make_term("matrix_eq", make_term("matrix_mul", matrix, matrix), matrix),
    invertible=lambda matrix: make_term("ne", make_term("det", matrix), ZERO),
)
FUNCTION_FLAGS = ("convex", "differentiable")
FUNCTION_CONSTANTS = ("strongly_convex", "smooth", "lipschitz")
FUNCTION_KEYWORDS = ("domain", *FUNCTION_FLAGS, *FUNCTION_CONSTANTS)


def convert_shape(builder: TermBuilder, rows: object, columns: object = None) -> MatrixSort:
    """Return the shape of a matrix, or of a vector if `columns` is None."""
    column_count = 1 if columns is None else to_dimension(builder.convert_number(columns))
    return MatrixSort(to_dimension(builder.convert_number(rows)), column_count)


def _make_properties(matrix: Term, flags: Mapping[str, object]) -> list[Term]:
    shape = get_shape(matrix)
    for flag, value in flags.items():
        if flag not in MATRIX_PROPERTIES or value is not True:
            raise SymvcError(f"cannot assume {flag}={value!r}; any of {', '.join(MATRIX_PROPERTIES)} may be True")
        if shape.rows != shape.columns:
            raise SymvcError(f"{flag}=True needs a square matrix, not the shape {shape.rows} x {shape.columns}")
    return [MATRIX_PROPERTIES[flag](matrix) for flag in flags]


def _quantify(variables: Sequence[Term], formula: Term) -> Term:
    for variable in reversed(variables):
        formula = make_forall(variable, formula)
    return formula


def _make_generic_variables(arguments: Sequence[Term], avoid: Sequence[Term]) -> list[Term]:
    """Return a variable for each of `arguments`, named like no variable or dimension of `avoid`."""
    avoid = [*avoid, *map(make_variable, get_dimension_names(*arguments, *avoid))]
    variables: list[Term] = []
    for argument in arguments:
        template = make_variable("t") if is_number(argument) else make_generic_variable(argument, "")
        variables.append(make_fresh_variable(template, [*avoid, *variables]))
    return variables


def declare_vector(builder: TermBuilder, name: str, dimension: object) -> Any:
    return builder.wrap_term(make_variable(validate_name(name), convert_shape(builder, dimension)))


def declare_matrix(builder: TermBuilder, name: str, rows: object, columns: object, **flags: object) -> Any:
    variable = make_variable(validate_name(name), convert_shape(builder, rows, columns))
    builder.add_declarations(_make_properties(variable, flags))
    return builder.wrap_term(variable)


def declare_convex_set(builder: TermBuilder, name: str, dimension: object, columns: object = None) -> Any:
    sort = convert_shape(builder, dimension, columns)._replace(kind=CONVEX_SET)
    return builder.wrap_term(make_variable(validate_name(name), sort))


def declare_random_matrix(
    builder: TermBuilder,
    name: str,
    rows: object,
    columns: object,
    mean: object = None,
    independent: bool = False,
    **flags: object,
) -> Any:
    outcome = make_outcome(validate_name(name), independent)
    shape = convert_shape(builder, rows, columns)
    matrix = make_term("matrix_apply", make_variable(name, FUNCTION), outcome.variable, data=shape)
    builder.add_declarations([make_forall(outcome.variable, fact) for fact in _make_properties(matrix, flags)])
    if mean is not None:
        expectation = make_term("matrix_expect", outcome.variable, matrix, outcome.law)
        builder.add_declarations([make_operation("eq", expectation, builder.convert_expression(mean))])
    return wrap_random_variable(builder, matrix, outcome)


def declare_random_vector(
    builder: TermBuilder,
    name: str,
    dimension: object,
    mean: object = None,
    covariance: object = None,
    independent: bool = False,
) -> Any:
    if covariance is not None:
        vector = builder.unwrap_term(declare_random_matrix(type(builder)(), name, dimension, None, None, independent))
        outcome = make_outcome(name, independent)
        expectation = make_term("matrix_expect", outcome.variable, vector, outcome.law)
        centered = make_term("matrix_add", vector, make_term("matrix_neg", expectation))
        product = make_term("matrix_mul", centered, transpose(centered))
        moment = make_term("matrix_expect", outcome.variable, product, outcome.law)
        builder.add_declarations([make_operation("eq", moment, builder.convert_expression(covariance))])
    return declare_random_matrix(builder, name, dimension, None, mean, independent)


class IndexedFunction:
    """A function whose arguments may also be written as subscripts, as in `w[t]`."""

    __iter__ = None  # otherwise iteration would fall back to __getitem__ and never terminate

    def __init__(self, builder: TermBuilder, name: str) -> None:
        self.name, self.builder_type = validate_name(name), type(builder)
        self.variable = make_variable(name, FUNCTION)

    def __repr__(self) -> str:
        return f"the function {self.name}"

    def __getitem__(self, arguments: object) -> Any:
        return self(*arguments) if isinstance(arguments, tuple) else self(arguments)

    def __call__(self, *arguments: object) -> Any:
        if not arguments:
            raise SymvcError(f"{self} needs at least one argument")
        builder = self.builder_type()
        terms = [builder.convert_argument(argument) for argument in arguments]
        for term in terms:
            if get_kind(term.sort) == CONVEX_SET:
                raise SymvcError(f"{self} cannot take {describe_term(term)}")
        return builder.wrap_term(self.apply(builder, terms))

    def apply(self, builder: TermBuilder, arguments: Sequence[Term]) -> Term:
        """Return the value at `arguments`, and add the declared properties to `builder`."""
        raise NotImplementedError


class MatrixFunction(IndexedFunction):
    """A sequence of matrices, or a map to matrices. Every value has the properties in `flags`."""

    def __init__(self, builder: TermBuilder, name: str, rows: object, columns: object, **flags: object) -> None:
        super().__init__(builder, name)
        self.sizes, self.flags = (rows, columns), flags
        self.apply(builder, [ZERO])  # validates the sizes and the flags

    def apply(self, builder: TermBuilder, arguments: Sequence[Term]) -> Term:
        shape = convert_shape(builder, *self.sizes)
        variables = _make_generic_variables(arguments, [make_variable(self.name, shape)])
        generic_value = make_term("matrix_apply", self.variable, *variables, data=shape)
        builder.add_declarations(_quantify(variables, fact) for fact in _make_properties(generic_value, self.flags))
        return make_term("matrix_apply", self.variable, *arguments, data=shape)


def declare_vector_function(builder: TermBuilder, name: str, dimension: object) -> MatrixFunction:
    return MatrixFunction(builder, name, dimension, None)


class RealFunction(IndexedFunction):
    """A real function. Its `properties` concern its last argument, whatever the values of the others."""

    def __init__(self, builder: TermBuilder, name: str, domain: object = None, **properties: object) -> None:
        super().__init__(builder, name)
        for key, value in properties.items():
            if key not in FUNCTION_CONSTANTS and (key not in FUNCTION_FLAGS or value is not True):
                raise SymvcError(
                    f"cannot assume {key}={value!r}; a function of vectors takes domain=d, convex=True, "
                    "differentiable=True, strongly_convex=mu, smooth=L and lipschitz=G"
                )
            if key in FUNCTION_CONSTANTS and isinstance(value, bool):
                raise SymvcError(f"{key} takes a constant, as in {key}=L, not {value}")
        if isinstance(domain, tuple | list) and len(domain) != 2:
            raise SymvcError(f"the domain of {name} is a dimension, or a pair of them for a function of a matrix")
        self.sizes = tuple(domain) if isinstance(domain, tuple | list) else () if domain is None else (domain,)
        self.properties = properties
        self.get_existence_hypotheses()  # validates the domain and the constants

    def get_domain(self, builder: TermBuilder) -> MatrixSort | None:
        return convert_shape(builder, *self.sizes) if self.sizes else None

    def get_existence_hypotheses(self) -> list[Term]:
        """Return the hypotheses for a problem that never applies the function. They may restrict its constants."""
        builder = self.builder_type()
        self.apply(builder, [unwrap_scalar(make_variable("x", self.get_domain(builder) or SCALAR_SHAPE))])
        return list(builder.declarations)

    def apply(self, builder: TermBuilder, arguments: Sequence[Term]) -> Term:
        *parameters, point = arguments
        shape, domain = get_shape(point) if is_matrix(point) else SCALAR_SHAPE, self.get_domain(builder)
        if domain not in (None, shape) or not (is_matrix(point) or is_number(point)):
            expected = f"the shape {domain.rows} x {domain.columns}" if domain else "a vector"
            raise SymvcError(f"{self} expects {expected} as its last argument, found {describe_term(point)}")
        constants = {
            key: builder.convert_number(value) for key, value in self.properties.items() if key in FUNCTION_CONSTANTS
        }
        index_names = {parameter.name for parameter in parameters if parameter.op == "var"}
        for key, constant in constants.items():
            if shared := min((v.name for v in constant.free if v.name in index_names), default=None):
                raise SymvcError(
                    f"the constant in {key}= cannot depend on '{shared}', an argument of {self.name}; "
                    f"give ForAll({key}({self.name}({shared}, x), x, {to_text(constant)}), ({shared}, 1, T))"
                )
        *variables, x = _make_generic_variables(
            [*parameters, make_variable("x", shape)], [self.variable, *constants.values()]
        )
        body = make_operation("apply", self.variable, *variables, x)
        for key in self.properties:
            if key == "differentiable":
                fact = make_forall(x, make_term("has_gradient", x, body, x))
            else:
                fact = make_term(key, x, body, *([constants[key]] if key in constants else []))
            builder.add_declarations([_quantify(variables, fact)])
        return make_term("apply", self.variable, *arguments)
