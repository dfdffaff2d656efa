"""Instantiate the schemas about vectors and matrices, whose dimensions are inferred from the values."""

from collections.abc import Mapping
from functools import lru_cache

from symvc.kernel.linear_algebra.dimensions import apply_dimension_instantiation
from symvc.kernel.schemas import Lambda, apply_schema_instantiation
from symvc.kernel.sorts import Dimension, MatrixSort, TermSort
from symvc.kernel.terms import Term, iter_subterms, make_fresh_variable
from symvc.kernel.theorem import Theorem, require
from symvc.library import schemas

type Dimensions = dict[str, Dimension]


def unify_shapes(pattern: TermSort, actual: TermSort, dimensions: Dimensions) -> bool:
    """Extend `dimensions` so that the sort `pattern` becomes `actual`, and return whether that is possible."""
    if not isinstance(pattern, MatrixSort) or not isinstance(actual, MatrixSort):
        return not isinstance(pattern, MatrixSort) and not isinstance(actual, MatrixSort)
    return pattern.kind == actual.kind and all(
        (dimensions.setdefault(size, value) if isinstance(size, str) else size) == value
        for size, value in zip(pattern[:2], actual[:2], strict=True)
    )


def instantiate_matrix_entry(
    name: str, values: Mapping[str, Term | Lambda], known_dimensions: Dimensions | None = None, norm: str = ""
) -> Theorem:
    """Like `instantiate_entry`, but a bound variable needs no value. `norm` replaces the name of a named norm."""
    schema, _ = schemas.load_schema(name)
    sorts, dimensions = _get_sorts(schema), dict(known_dimensions or {})
    for key, value in values.items():
        actual = value.body.sort if isinstance(value, Lambda) else value.sort
        require(unify_shapes(sorts[key], actual, dimensions), t"the value {value} of {key} in {name} has a wrong shape")
    instance, variables = _instantiate_dimensions(schema, frozendict(dimensions), norm)
    used = [variable for value in values.values() for variable in value.free]
    assignment = {variables[key]: value for key, value in values.items()}
    for variable in variables.values():
        if variable not in assignment and variable not in instance.conclusion.free:
            assignment[variable] = fresh_variable = make_fresh_variable(variable, used)
            used.append(fresh_variable)
    return apply_schema_instantiation(instance, assignment)


@lru_cache(maxsize=256)
def _get_sorts(schema: Theorem) -> dict[str, TermSort]:
    """Return the sort of each variable of `schema` by its name, or of the values of a function into matrices."""
    parts = list(iter_subterms(schema.conclusion))
    sorts = {part.name: part.sort for part in parts if part.op == "var"}
    return sorts | {part.args[0].name: part.sort for part in parts if part.op == "matrix_apply"}


@lru_cache(maxsize=512)
def _instantiate_dimensions(
    schema: Theorem, dimensions: frozendict[str, Dimension], norm: str
) -> tuple[Theorem, dict[str, Term]]:
    instance = apply_dimension_instantiation(schema, dimensions, norm)
    return instance, {part.name: part for part in iter_subterms(instance.conclusion) if part.op == "var"}
