"""Named dimensions. In a problem, the name of a dimension denotes that constant, and is not a variable."""

from collections.abc import Iterable

from symvc.errors import SymvcError
from symvc.kernel.linear_algebra.language import get_dimension_names, has_linear_algebra, make_size
from symvc.kernel.lowering import lower_term
from symvc.kernel.sorts import Dimension
from symvc.kernel.terms import (
    BINDERS,
    INTEGER,
    ZERO,
    Term,
    get_free_variables,
    is_number,
    iter_subterms,
    make_variable,
    substitute,
)
from symvc.printing.text import to_text


def to_dimension(size: Term) -> Dimension:
    """Return the dimension that `size` denotes. Raise SymvcError unless it is a name or a positive integer."""
    value = lower_term(size)
    if value.op == "num" and value.sort == INTEGER and value.data >= 1:
        return int(value.data.p)
    if value.op == "dimension":
        return str(value.data)
    if value.op == "var" and is_number(value):
        return value.name
    raise SymvcError(f"a dimension is a name or a positive integer, not {to_text(size)}")


def list_dimension_variables(*terms: Term) -> list[Term]:
    """Return a variable for each dimension of `terms`. It has the assumptions of its symbol even if it is not free."""
    names = get_dimension_names(*filter(has_linear_algebra, terms))
    return [make_variable(name, INTEGER) for name in sorted(names)]


def is_trivial_size_bound(formula: Term) -> bool:
    """Return whether `formula` only says that a dimension is positive."""
    return formula.op == "gt" and formula.args[0].op == "dimension" and formula.args[1] is ZERO


def resolve_dimensions(formulas: list[Term], declared_terms: Iterable[Term] = ()) -> list[Term]:
    """Replace each variable that names a dimension of `formulas` or of `declared_terms` by that dimension."""
    terms = [term for term in (*formulas, *declared_terms) if has_linear_algebra(term)]
    for binder in iter_subterms(*terms):
        name = binder.args[0].name if binder.op in BINDERS and is_number(binder.args[0]) else None
        if name and name in get_dimension_names(binder.args[1]):
            raise SymvcError(f"'{name}' is a dimension, so it cannot be an index or a bound variable")
    names = get_dimension_names(*terms)
    sizes = {v: make_size(v.name) for v in get_free_variables(*formulas) if v.name in names and is_number(v)}
    return [substitute(formula, sizes) for formula in formulas] if sizes else formulas
